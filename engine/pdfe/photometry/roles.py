"""Guess what each column is for, and find the columns and classes that a user names."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from pdfe.core.validation import quoted
from pdfe.errors import InputError
from pdfe.photometry.bands import band_columns, numeric_columns, pair_errors
from pdfe.photometry.names import BANDS, BandName

MAX_CLASSES = 50
_PREFERRED_KINDS = ("dered", "", "psf", "meanpsf", "model", "cmodel", "auto")
_LABELS = (
    r"class",
    r"(spec|sp|obj|object|source|true|main)_?(class|type|cl)|class_?(name|label|sp|spec)|spcl|classification",
    r"label|target|category|otype|is_?(qso|quasar)|qso|quasar",
    r"type",
)
_QUASAR = re.compile(r"(qso|quasar)s?", re.IGNORECASE)
_QUASAR_AMONG_WORDS = re.compile(r"(?<![a-z])(?<!non.)(?<!not.)(qso|quasar)s?(?![a-z])", re.IGNORECASE)
_REDSHIFT = re.compile(r"redshift|z|z_?(spec|sp|s|best|helio|vi|phot|ph)|(spec|photo?)_?(z|redshift)")
_ID = re.compile(r"(.*(obj|source|target|fiber|spec|[\W_]))?id|id_.*|.*name|designation|recno|seq|index|cntr")
_POSITION = re.compile(
    r"_?(ra|dec?|alpha|delta|glon|glat|elon|elat|ecl_lon|ecl_lat)[._]?(j?2000|icrs|deg|mean|\d\d)?|l|b"
)
_SAMPLE_ROWS = 20_000


@dataclass(frozen=True)
class Roles:
    bands: tuple[str, ...]  # one column per band, blue to red
    errors: dict[str, str]  # column: its column of errors
    label: str | None
    target: Any  # the value of `label` that marks quasars, or None
    redshift: str | None
    ids: tuple[str, ...]
    positions: tuple[str, ...]
    numeric: tuple[str, ...]  # whatever can be a variable: all numeric columns but the ids


def guess_roles(catalogue: pd.DataFrame) -> Roles:
    """What the names and values of the columns suggest. Redshifts, ids and positions are never bands.

    >>> roles = guess_roles(pd.DataFrame({"z": [1.2], "rmag": [19.1], "gmag": [19.4], "e_gmag": [0.02]}))
    >>> roles.bands, roles.errors, roles.redshift
    (('gmag', 'rmag'), {'gmag': 'e_gmag'}, 'z')
    """
    bands, numeric = band_columns(catalogue), numeric_columns(catalogue)
    others = [column for column in catalogue.columns if isinstance(column, str) and column not in bands]
    ids = [
        column for column in others if _ID.fullmatch(column.lower()) or _has_long_integers(catalogue[column])
    ]
    redshifts = [column for column in others if column in numeric and _REDSHIFT.fullmatch(column.lower())]
    label = _guess_label(catalogue, others)
    return Roles(
        bands=_one_per_band(bands),
        errors=pair_errors(catalogue, bands),
        label=label,
        target=None if label is None else guess_target(catalogue[label]),
        redshift=min(redshifts, key=lambda column: "ph" in column.lower(), default=None),
        ids=tuple(ids),
        positions=tuple(column for column in others if _POSITION.fullmatch(column.lower())),
        numeric=tuple(column for column in numeric if column not in ids),
    )


def guess_target(labels: pd.Series) -> Any:
    """The class that is named like quasars, or True or 1 among yes-or-no labels; otherwise None."""
    classes = labels.value_counts().index.tolist()
    for matches in (_QUASAR.fullmatch, _QUASAR_AMONG_WORDS.search):
        if quasars := [name for name in classes if matches(str(name).strip())]:
            return quasars[0].strip()
    return max(classes) if set(classes) == {0, 1} else None


def find_class(labels: pd.Series, name: str) -> Any:
    """The class that `name` means, whatever its letter case. QSO and quasar mean the same."""
    classes = labels.value_counts().index.tolist()
    for label in classes:
        spellings = {str(label).lower(), f"{label:g}" if isinstance(label, float) else None}
        if name.strip().lower() in spellings or (_QUASAR.fullmatch(name) and _QUASAR.fullmatch(str(label))):
            return label
    raise InputError(f"Column {labels.name!r} has no class {name!r}. It has {quoted(classes[:10])}.")


def find_column(columns: Iterable[str], name: str) -> str:
    """The column called `name`, in another letter case if need be."""
    columns = [str(column) for column in columns]
    alike = [column for column in columns if column.lower() == name.lower()]
    if name in alike or len(alike) == 1:
        return name if name in alike else alike[0]
    nearest = alike or get_close_matches(name, columns, cutoff=0.5)
    hint = f"Did you mean {quoted(nearest)}?" if nearest else f"Its first columns are {quoted(columns[:12])}."
    raise InputError(f"The catalogue has no column {name!r}. {hint}")


def find_filters(catalogue: pd.DataFrame, names: Iterable[str]) -> list[str]:
    """The columns that `names` mean. A band's letter finds its magnitudes, so z is never the redshift."""
    bands, roles = band_columns(catalogue), guess_roles(catalogue)
    by_letter = {bands[column].band: column for column in roles.bands}
    columns = []
    for name in names:
        column = (
            name if name in bands else by_letter.get(name.lower()) or find_column(catalogue.columns, name)
        )
        if column == roles.redshift and column.lower() == "z" and bands:
            raise InputError(f"Column {column!r} holds redshifts, and there is no z band. Leave it out.")
        columns.append(column)
    return columns


def _one_per_band(bands: dict[str, BandName]) -> tuple[str, ...]:
    """Of several kinds of magnitude, the most complete set is taken, and filled up from the others."""
    set_sizes = Counter(name.pattern for name in bands.values())

    def preference(column: str) -> tuple[int, int]:
        name = bands[column]
        return -set_sizes[name.pattern], (*_PREFERRED_KINDS, name.kind).index(name.kind)

    chosen: dict[str, str] = {}
    for column in sorted(bands, key=preference):
        chosen.setdefault(bands[column].band, column)
    return tuple(chosen[band] for band in BANDS if band in chosen)


def _guess_label(catalogue: pd.DataFrame, columns: list[str]) -> str | None:
    """A column of few values: best one that names quasars, then by how usual its name is."""
    ranks = {}
    for column in columns:
        name = re.sub(r"\W+", "_", column.lower())
        usual = [rank for rank, pattern in enumerate(_LABELS) if re.fullmatch(pattern, name)]
        values = catalogue[column]
        if not usual and is_numeric_dtype(values):
            continue
        sample = values.iloc[:: max(1, len(values) // _SAMPLE_ROWS)].dropna()
        if sample.empty or not pd.api.types.is_scalar(sample.iloc[0]):
            continue
        classes = sample.unique()
        if len(classes) > MAX_CLASSES or (is_float_dtype(values) and (sample % 1).any()):
            continue
        names_quasars = any(_QUASAR.fullmatch(str(label).strip()) for label in classes)
        if usual or names_quasars:
            ranks[column] = (usual != [0], not names_quasars, min(usual, default=len(_LABELS)))
    return min(ranks, key=ranks.__getitem__, default=None)


def _has_long_integers(column: pd.Series) -> bool:
    if not pd.api.types.is_integer_dtype(column):
        return False
    first = column.head(100).dropna()
    return bool(len(first) and first.min() > 2**40)
