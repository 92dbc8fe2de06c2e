"""The one description of a catalogue: what each column is for. And the columns that a user's names mean."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any

import pandas as pd

from pdfe.core.validation import Table, quoted
from pdfe.errors import InputError
from pdfe.photometry.bands import Band
from pdfe.photometry.classes import guess_label, guess_target
from pdfe.photometry.columns import REDSHIFT_NAME, find_photometry, numeric_columns
from pdfe.photometry.corrections import BAND_ROLES, Corrections, Details, checked
from pdfe.photometry.names import parse_band
from pdfe.photometry.passbands import wavelength
from pdfe.photometry.units import Stated
from pdfe.photometry.vectors import as_frame

_PREFERRED_KINDS = ("", "psf", "meanpsf", "model", "cmodel", "auto")
_GAIA = ("G", "bp", "rp")
_ID = re.compile(r"(.*(obj|source|target|fiber|spec|[\W_]))?id|id_.*|.*name|designation|recno|seq|index|cntr")
_POSITION = re.compile(
    r"_?(ra|dec?|alpha|delta|glon|glat|elon|elat|ecl_lon|ecl_lat)[._]?(j?2000|icrs|deg|mean|\d\d)?|l|b"
    r"|(coord|target)_(ra|dec)|right_ascension|declination"
)


@dataclass(frozen=True)
class Roles:
    """What each column of a catalogue is for. To change it, give `guess_roles` corrections."""

    bands: tuple[str, ...]  # one column per band, blue to red
    errors: dict[str, str]  # column: its column of errors
    label: str | None
    target: Any  # the value of `label` that marks quasars, or None
    redshift: str | None
    ids: tuple[str, ...]
    positions: tuple[str, ...]
    numeric: tuple[str, ...]  # whatever can be a variable: all numeric columns but the ids
    photometry: dict[str, Band] = field(default_factory=dict, repr=False)  # every magnitude and flux
    corrections: Corrections = field(default_factory=dict, repr=False)

    @property
    def fluxes(self) -> dict[str, float | None]:
        """Each column of fluxes, with its zero point if that is known."""
        return {column: band.zero_point for column, band in self.photometry.items() if band.is_flux}

    @property
    def unknown_zero_points(self) -> tuple[str, ...]:
        """Those of `bands` that cannot be used until their zero point is given."""
        return tuple(column for column in self.bands if self.fluxes.get(column, 0) is None)

    @property
    def extinctions(self) -> dict[str, str]:
        """For each band that has one, the column of extinction or transmission that it is corrected by."""
        return {column: band.extinction for column, band in self.photometry.items() if band.extinction}

    def role_of(self, column: str) -> str:
        """One of band, flux, errors, class, redshift, id, position and other."""
        members = {
            "class": [self.label],
            "flux": self.fluxes,
            "band": self.bands,
            "errors": self.errors.values(),
            "redshift": [self.redshift],
            "id": self.ids,
            "position": self.positions,
        }
        said = checked(self.corrections, None).get(column, {}).get("role")
        found = (role for role, columns in members.items() if column in columns)
        return "errors" if said == "errors" else next(found, "other")


def guess_roles(catalogue: Table, corrections: Corrections | None = None) -> Roles:
    """What the columns' units, names and values suggest. Redshifts, ids and positions are never bands.

    Parameters
    ----------
    catalogue : a DataFrame or an astropy table.
    corrections : maps a column to its role, or to any of `role`, `band`, `errors`, `extinction` and
        `zero_point`. The column "*" gives every flux its zero point, or with `"extinction": None` leaves
        every band uncorrected.

    Returns
    -------
    Roles

    Examples
    --------
    >>> catalogue = pd.DataFrame({"z": [1.2], "rmag": [19.1], "gmag": [19.4], "e_gmag": [0.02], "m355": [20]})
    >>> roles = guess_roles(catalogue)
    >>> roles.bands, roles.errors, roles.redshift
    (('gmag', 'rmag'), {'gmag': 'e_gmag'}, 'z')
    >>> guess_roles(catalogue, {"m355": "band"}).bands
    ('m355', 'gmag', 'rmag')
    """
    catalogue = as_frame(catalogue)
    catalogue = catalogue.loc[:, ~catalogue.columns.duplicated()]
    details = checked(corrections, catalogue.columns)
    photometry, errors = find_photometry(catalogue, details)
    numeric = {*numeric_columns(catalogue), *photometry}
    named = [column for column in catalogue.columns if isinstance(column, str)]
    said = {column: details.get(column, {}).get("role") for column in named}
    free = [column for column in named if not said[column] and column not in photometry]

    def given(role: str) -> list[str]:
        return [column for column in named if said[column] == role]

    def guessed(name: re.Pattern[str], *ucds: str) -> list[str]:
        return [
            each for each in free if name.fullmatch(each.lower()) or Stated.of(catalogue, each).means(*ucds)
        ]

    ids = {
        *given("id"),
        *guessed(_ID, "meta.id"),
        *(each for each in free if _has_long_integers(catalogue[each])),
    }
    positions = {*given("position"), *guessed(_POSITION, "pos.eq.ra", "pos.eq.dec")}
    redshifts = [column for column in guessed(REDSHIFT_NAME, "src.redshift") if column in numeric]
    redshift = min(given("redshift") or redshifts, key=_is_estimate, default=None)
    label = next(iter(given("class")), None) or guess_label(catalogue, free)
    if stray := _error_of_redshift(redshift, photometry, errors, details):
        errors[str(redshift)] = errors.pop(stray.column)
        photometry[stray.column] = replace(stray, errors=None)
    return Roles(
        bands=_blue_to_red(photometry, [column for column in named if said[column] in BAND_ROLES]),
        errors=errors,
        label=label,
        target=None if label is None else guess_target(catalogue[label]),
        redshift=redshift,
        ids=tuple(column for column in named if column in ids),
        positions=tuple(column for column in named if column in positions),
        numeric=tuple(column for column in named if column in numeric and column not in ids),
        photometry=photometry,
        corrections=deepcopy(dict(corrections or {})),
    )


def as_roles(catalogue: Table, roles: Roles | Corrections | None) -> Roles:
    """`roles` if they are a description already, or else the catalogue's with those corrections."""
    return roles if isinstance(roles, Roles) else guess_roles(catalogue, roles)


def find_column(columns: Iterable[str], name: str) -> str:
    """The column called `name`, in another letter case if need be."""
    columns = [str(column) for column in columns]
    alike = [column for column in columns if column.lower() == name.lower()]
    if name in alike or len(alike) == 1:
        return name if name in alike else alike[0]
    nearest = alike or get_close_matches(name, columns, cutoff=0.5)
    hint = f"Did you mean {quoted(nearest)}?" if nearest else f"Its first columns are {quoted(columns[:12])}."
    raise InputError(f"The catalogue has no column {name!r}. {hint}")


def find_filters(
    catalogue: Table, names: Iterable[str], roles: Roles | Corrections | None = None
) -> list[str]:
    """The columns that `names` mean. A band's letter finds its magnitudes, so z is never the redshift."""
    catalogue = as_frame(catalogue)
    roles = as_roles(catalogue, roles)
    by_band = {roles.photometry[column].name: column for column in reversed(roles.bands)}
    by_letter = {band.lower(): column for band, column in by_band.items()} | by_band
    columns = []
    for name in names:
        column = name if name in roles.photometry else by_letter.get(name) or by_letter.get(name.lower())
        column = column or find_column(catalogue.columns, name)
        if column == roles.redshift and column.lower() == "z" and roles.bands:
            raise InputError(f"Column {column!r} holds redshifts, and there is no z band. Leave it out.")
        columns.append(column)
    return columns


def by_preference(bands: Iterable[Band]) -> list[Band]:
    """The most complete set of columns first. Among equals: magnitudes, dereddened ones, plain ones."""
    bands = list(bands)
    names = {band.column: parse_band(band.column) for band in bands}
    sets = {
        band.column: (name.pattern if (name := names[band.column]) else "", band.is_flux) for band in bands
    }
    set_sizes = Counter(sets.values())

    def preference(band: Band) -> tuple[int, bool, bool, int]:
        kind = name.kind if (name := names[band.column]) else band.column
        rank = (*_PREFERRED_KINDS, kind).index(kind)
        return -set_sizes[sets[band.column]], band.is_flux, not band.is_dereddened, rank

    return sorted(bands, key=preference)


def _blue_to_red(photometry: Mapping[str, Band], corrected: list[str]) -> tuple[str, ...]:
    """One column for each band, from the best set and filled up from the others, and all the `corrected`."""
    ranked = by_preference(band for band in photometry.values() if band.name)
    has_fluxes = bool(ranked) and ranked[0].is_flux and ranked[0].name not in _GAIA
    chosen: dict[str, str] = {}
    for band in ranked:
        # A survey of fluxes lists Gaia's magnitudes for the few stars that calibrate it.
        is_own = band.name not in _GAIA if has_fluxes else not band.is_flux or ranked[0].is_flux
        if is_own:
            chosen.setdefault(band.name, band.column)
    places, place = {}, 0.0
    for column, band in photometry.items():
        if column in corrected or column in chosen.values():
            places[column] = place = (
                wavelength(band.name) or place
            )  # unknown: after its neighbour in the file
    return tuple(sorted(places, key=places.__getitem__))


def _error_of_redshift(
    redshift: str | None, photometry: Mapping[str, Band], errors: Mapping[str, str], details: Details
) -> Band | None:
    """The z band, if it alone has errors and the redshift has none: a lone `zerr` is the redshift's."""
    with_errors = [band for band in photometry.values() if band.errors]
    if redshift is None or redshift in errors or len(photometry) < 2 or len(with_errors) != 1:
        return None
    band = with_errors[0]
    is_guess = "errors" not in details.get(band.column, {})
    return band if is_guess and re.fullmatch("z_?err(or)?", str(band.errors).lower()) else None


def _is_estimate(redshift: str) -> bool:
    return bool(re.search("ph|peak", redshift.lower()))


def _has_long_integers(column: pd.Series) -> bool:
    if not pd.api.types.is_integer_dtype(column):
        return False
    first = column.head(100).dropna()
    return bool(len(first) and first.min() > 2**40)
