"""Find the column of classes and the target among them, and spell each class one way."""

import re
from typing import Any
from unicodedata import normalize

import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from pdfe.core.validation import quoted
from pdfe.errors import InputError
from pdfe.photometry.units import Stated

MAX_CLASSES = 50
_LABELS = (
    r"class",
    r"(spec|sp|obj|object|source|true|main)_?(class|type|cl)|class_?(name|label|sp|spec)|spcl|classification",
    r"label|target|category|otype|is_?(qso|quasar)|qso|quasar",
    r"type",
)
_QUASAR = re.compile(r"(qso|quasar)s?", re.IGNORECASE)
_QUASAR_AMONG_WORDS = re.compile(r"(?<![a-z])(?<!non.)(?<!not.)(qso|quasar)s?(?![a-z])", re.IGNORECASE)
_SAMPLE_ROWS = 20_000
_ROWS_FOR_A_FIT, _ROWS_FOR_A_TEST = 20, 100


def guess_label(catalogue: pd.DataFrame, columns: list[str]) -> str | None:
    """A column of few values: best one that names quasars, then by how usual its name is."""
    ranks = {}
    for column in columns:
        name = re.sub(r"\W+", "_", column.lower())
        usual = [rank for rank, pattern in enumerate(_LABELS) if re.fullmatch(pattern, name)]
        values = catalogue[column]
        if Stated.of(catalogue, column).means("src.class"):
            usual.append(len(_LABELS) - 1)
        if not usual and is_numeric_dtype(values):
            continue
        sample = values.iloc[:: max(1, len(values) // _SAMPLE_ROWS)].dropna()
        if sample.empty or not pd.api.types.is_scalar(sample.iloc[0]):
            continue
        classes = sample.unique()
        if len(classes) > MAX_CLASSES or (is_float_dtype(values) and (sample % 1).any()):
            continue
        names_quasars = any(_QUASAR.fullmatch(_as_text(label).strip()) for label in classes)
        if usual or names_quasars:
            is_plainly_class = 0 in usual and not is_numeric_dtype(values)  # numbers may be a morphology
            ranks[column] = (not is_plainly_class, not names_quasars, min(usual, default=len(_LABELS)))
    return min(ranks, key=ranks.__getitem__, default=None)


def guess_target(labels: pd.Series) -> Any:
    """The class that is named like quasars, or True or 1 among yes-or-no labels; otherwise None."""
    classes = labels.value_counts().index.tolist()
    for matches in (_QUASAR.fullmatch, _QUASAR_AMONG_WORDS.search):
        if quasars := [name for name in classes if matches(_as_text(name).strip())]:
            return _as_text(quasars[0]).strip()
    return max(classes) if set(classes) == {0, 1} else None


def first_target(labels: pd.Series) -> Any:
    """A target to start with: quasars, or else the rarest class, among those with enough rows for a fit.

    >>> first_target(pd.Series(["bll"] * 600 + ["fsrq"] * 400 + ["css"]))
    'fsrq'
    """
    counts = one_spelling(labels).value_counts()

    def with_rows(least: int) -> list[Any]:
        return counts.index[counts >= min(least, counts.iloc[:2].min())].tolist()

    quasars = guess_target(counts.index.to_series())
    return (
        quasars
        if quasars in with_rows(_ROWS_FOR_A_FIT)
        else next(reversed(with_rows(_ROWS_FOR_A_TEST)), None)
    )


def find_class(labels: pd.Series, name: str) -> Any:
    """The class that `name` means, whatever its letter case. QSO and quasar mean the same."""
    classes = labels.value_counts().index.tolist()
    for label in classes:
        spellings = {str(label).lower(), f"{label:g}" if isinstance(label, float) else None}
        if name.strip().lower() in spellings or (_QUASAR.fullmatch(name) and _QUASAR.fullmatch(str(label))):
            return label
    raise InputError(f"Column {labels.name!r} has no class {name!r}. It has {quoted(classes[:10])}.")


def one_spelling(labels: pd.Series) -> pd.Series:
    """Labels that differ in letter case or padding are one class, under its commonest spelling."""
    if is_numeric_dtype(labels):
        return labels
    commonest: dict[str, str | None] = {"": None}

    def spelling(text: str) -> str | None:
        return commonest.setdefault(normalize("NFKC", text).strip().casefold(), text.strip())

    spellings = {
        label: spelling(_as_text(label)) if isinstance(label, str | bytes) else label
        for label in labels.value_counts().index
    }
    unchanged = all(label == spelled for label, spelled in spellings.items())
    return labels if unchanged else labels.map(spellings)


def _as_text(label: object) -> str:
    """FITS files hold their text as bytes."""
    return label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)
