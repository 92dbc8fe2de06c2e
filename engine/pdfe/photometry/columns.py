"""Find a catalogue's magnitudes and fluxes: by corrections, then units, then names, then values."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype

from pdfe.core.missing import is_undetected
from pdfe.core.validation import Floats
from pdfe.photometry.bands import Band
from pdfe.photometry.cells import NO_MAGNITUDE, is_marker, read_numbers
from pdfe.photometry.corrections import BAND_ROLES, EVERY_FLUX, Details
from pdfe.photometry.names import (
    BandName,
    parse_band,
    says_colour,
    says_inverse_variance,
    says_magnitude,
    says_transmission,
    says_vega,
    without_error_word,
)
from pdfe.photometry.pairing import pair_errors, pair_extinctions
from pdfe.photometry.passbands import AB_MINUS_VEGA
from pdfe.photometry.units import Stated, zero_point_between, zero_point_by_name

HIGHEST_REDSHIFT = 13  # of a typical row
BRIGHTEST, FAINTEST = 5, 40  # of a typical row
REDSHIFT_NAME = re.compile(
    r"(\w+_)?redshift|z_?[1-3]?|z_?(spec|sp|s|best|helio|vi|phot|ph|peak|true)|(spec|photo?|true)_?(z|redshift)"
)
_SMALLEST = 2  # below it, a column holds corrections or differences
_WIDEST_COLOUR = 6
_SAMPLE_ROWS, _STRAY_SHARE = 2000, 0.05


def numeric_columns(catalogue: pd.DataFrame) -> list[str]:
    return [
        name
        for name, dtype in catalogue.dtypes.items()
        if isinstance(name, str) and is_numeric_dtype(dtype) and not is_bool_dtype(dtype)
    ]


def find_photometry(
    catalogue: pd.DataFrame, details: Details, by_name: bool = False
) -> tuple[dict[str, Band], dict[str, str]]:
    """Every column of magnitudes or fluxes, and for any column that has one, its column of errors.

    With `by_name`, no value has a say in what a column is, so that any rows of a file give the same answer.
    """
    catalogue = catalogue.loc[:, ~catalogue.columns.duplicated()]
    numbers = set(numeric_columns(catalogue))
    names = _candidates(catalogue, details)
    typical = (
        dict.fromkeys(names, np.nan) if by_name else {each: typical_value(catalogue[each]) for each in names}
    )
    if not by_name:
        names = {
            column: name
            for column, name in names.items()
            if column in numbers or _is_numbers(catalogue[column])
        }
    bands = {
        column: name
        for column, name in names.items()
        if details.get(column, {}).get("role") in BAND_ROLES
        or _holds_band(catalogue, column, names, typical, by_name)
    }
    numeric = [
        column
        for column in catalogue.columns
        if column in numbers or column in bands or (isinstance(column, str) and _is_error_of_band(column))
    ]
    unassigned = [
        each for each in numeric if each in bands or details.get(each, {}).get("role") in (None, "redshift")
    ]
    errors = pair_errors(catalogue, unassigned, bands)
    given = {column: entry["errors"] for column, entry in details.items() if "errors" in entry}
    errors = {column: error for column, error in errors.items() if error not in given.values()} | given
    extinctions = pair_extinctions(numeric, bands)

    found = {}
    for column in numeric:
        if column in bands:
            helpers = errors.get(column), details.get(column, {}).get("extinction", extinctions.get(column))
            found[column] = _band(catalogue, column, bands[column], *helpers, typical[column], details)
        elif _is_magnitude_without_band(catalogue, column, details):
            is_small = not by_name and typical_value(catalogue[column]) < BRIGHTEST
            found[column] = Band(column, errors=errors.get(column), zero_is_real=is_small)
    found = {column: _with_shared_zero_point(catalogue, band, found) for column, band in found.items()}
    return found, {column: error for column, error in errors.items() if error}


@lru_cache(maxsize=1024)
def bands_by_name(columns: tuple[str, ...]) -> tuple[Band, ...]:
    """The magnitudes among `columns`, when nothing but these names is known."""
    found, _ = find_photometry(pd.DataFrame(columns=list(columns), dtype=float), {}, by_name=True)
    if columns in (("z",), ("Z",)):  # it may be a redshift, of which 0 is a value
        return (Band(columns[0], "z", keeps_extinction=True, zero_is_real=True),)
    magnitudes = [band for band in found.values() if not band.is_flux]
    bands = [replace(band, errors=None, extinction=None, keeps_extinction=True) for band in magnitudes]
    is_lone_letter = len(bands) == 1 < len(columns) and bands[0].column.lower() in ("b", "v", "y", "h", "k")
    return () if is_lone_letter else tuple(bands)


def is_band_not_redshift(z: float, others: list[float]) -> bool:
    """Whether a column z is the band, given its typical value and those of the bands named like it."""
    return not z <= HIGHEST_REDSHIFT or any(abs(z - other) < _WIDEST_COLOUR for other in others)


def typical_value(column: pd.Series) -> float:
    """The median of the values that cannot be markers; NaN without any; infinite if unlike magnitudes."""
    for stride in (max(1, len(column) // _SAMPLE_ROWS), 1):
        values = read_numbers(column.iloc[::stride])[0]
        if (real := values[np.isfinite(values) & ~_may_be_marker(values)]).size:
            median = float(np.median(real))
            strays = (np.abs(real) > FAINTEST + 5) | ((real < 0) & (median > BRIGHTEST))
            return np.inf if strays.mean() > _STRAY_SHARE else median
    return np.nan


def _may_be_marker(values: Floats) -> np.ndarray:
    """Markers, also less an extinction."""
    near = [np.abs(np.abs(values) - marker) <= 99 - NO_MAGNITUDE for marker in (99, 999, 9999)]
    return np.any([*near, is_marker(values), values == 0, values < -9999], axis=0)


def _candidates(catalogue: pd.DataFrame, details: Details) -> dict[str, BandName]:
    """The columns that may be bands, for all that their names, units and the corrections say."""
    columns = [column for column in catalogue.columns if isinstance(column, str)]
    lower = Counter(column.lower() for column in columns)
    has_ivar = {without_error_word(column)[0] for column in columns if says_inverse_variance(column)}
    found = {}
    for column in columns:
        entry, stated = details.get(column, {}), Stated.of(catalogue, column)
        role = entry.get("role", "band" if entry.keys() & {"band", "zero_point"} else None)
        name = parse_band(column) or _name_from_context(column, stated, lower)
        if role in BAND_ROLES:
            name = replace(name, is_error=False) if name else BandName(column, "", column)
        elif (
            role or not name or name.is_error or stated.is_other_quantity or is_bool_dtype(catalogue[column])
        ):
            continue
        is_flux = name.is_flux or column.lower() in has_ivar or "zero_point" in entry
        if role in ("magnitude", "flux") or stated.is_magnitude or stated.is_flux:
            is_flux = role == "flux" or (role != "magnitude" and stated.is_flux)
        is_other_system = lower[column.lower()] > 1 or (column == "G" and "bp" in lower)
        band = column if column in ("U", "G", "R", "I", "Z") and is_other_system else name.band
        if said := entry.get("band"):
            band = known.band if (known := parse_band(said)) else said
        found[column] = replace(name, band=band, is_flux=is_flux)
    return found


def _name_from_context(column: str, stated: Stated, columns: Mapping[str, int]) -> BandName | None:
    """A band that the name alone does not show."""
    name = column.lower()
    if name.startswith("f_") and f"e_{name[2:]}" in columns and not says_magnitude(name):  # EAZY's pairs
        return BandName(name[2:], "", "f_*", is_flux=True)
    if stated.is_flux and name.startswith("f") and (rest := parse_band(column[1:])):  # VizieR's FW1
        return replace(rest, pattern=f"f{rest.pattern}")
    if stated.means("phot.mag", "phot.flux") and (band := stated.nearest_band) and not says_colour(column):
        return BandName(band, name, name)
    return None


def _holds_band(
    catalogue: pd.DataFrame,
    column: str,
    names: Mapping[str, BandName],
    typical: Mapping[str, float],
    by_name: bool,
) -> bool:
    name, value, stated = names[column], typical[column], Stated.of(catalogue, column)
    if stated.means("phot") or stated.is_flux:
        return True
    if name.is_flux or says_magnitude(column):
        return name.is_flux or not abs(value) < _SMALLEST
    if stated.unit and not stated.is_magnitude:
        return False
    present = {str(other).lower() for other in catalogue.columns}
    partner = {"b": "l", "y": "x"}.get(name.band)
    if name.is_bare and partner in present:  # coordinates
        return False
    alike = [
        typical[other]
        for other in names
        if other != column
        and names[other].pattern == name.pattern
        and not (other.lower() == "y" and "x" in present)
    ]
    if REDSHIFT_NAME.fullmatch(column.lower()) and not stated.is_magnitude:
        if not alike:
            is_plain_z = re.fullmatch(r"z_?\d?", column.lower()) and "x" not in present
            return bool(is_plain_z) and HIGHEST_REDSHIFT < value < FAINTEST
        if not is_band_not_redshift(value, alike):
            return False
    if by_name or stated.is_magnitude or BRIGHTEST <= value <= FAINTEST:
        return True
    if np.isnan(value):  # an empty column is known by the company that it keeps
        has_markers = (
            catalogue[column].notna().any() or is_undetected(read_numbers(catalogue[column])[0]).any()
        )
        return has_markers or not len(catalogue) or any(BRIGHTEST <= other <= FAINTEST for other in alike)
    return name.is_bare and len(alike) > 1 and value < FAINTEST


def _band(
    catalogue: pd.DataFrame,
    column: str,
    name: BandName,
    errors: str | None,
    extinction: str | None,
    typical: float,
    details: Details,
) -> Band:
    is_declined = details.get(column, {}).get("extinction", "") is None
    band = Band(column, name.band, errors, extinction, name.is_dereddened and not extinction, is_declined)
    if not name.is_flux:
        return replace(band, zero_is_real=bool(typical < BRIGHTEST))
    like_legacy = says_inverse_variance(errors or "") or says_transmission(extinction or "")
    zero_points = (
        details.get(column, {}).get("zero_point"),
        details.get(EVERY_FLUX, {}).get("zero_point"),
        Stated.of(catalogue, column).zero_point,
        zero_point_by_name(name, like_legacy),
    )
    zero_point = next((float(each) for each in zero_points if each is not None), None)
    return replace(band, is_flux=True, zero_point=zero_point)


def _with_shared_zero_point(catalogue: pd.DataFrame, band: Band, bands: Mapping[str, Band]) -> Band:
    """A file that gives a band both as fluxes and as magnitudes states its zero point by that."""
    if not band.is_flux or band.zero_point is not None:
        return band
    for other in bands.values():
        if other.name == band.name and not other.is_flux and other.is_dereddened == band.is_dereddened:
            rows = slice(None, None, max(1, len(catalogue) // _SAMPLE_ROWS))
            fluxes, magnitudes = (
                read_numbers(catalogue[each.column].iloc[rows])[0] for each in (band, other)
            )
            magnitudes = np.where(_may_be_marker(magnitudes), np.nan, magnitudes)
            if (zero_point := zero_point_between(fluxes, magnitudes)) is not None:
                to_ab = AB_MINUS_VEGA.get(band.name, 0) if says_vega(other.column) else 0
                return replace(band, zero_point=zero_point + to_ab)
    return band


def _is_numbers(column: pd.Series) -> bool:
    """Whether a column of text is mostly numbers and limits, so that one stray cell does not hide a band."""
    cells = column.dropna().head(_SAMPLE_ROWS)
    if cells.empty or not pd.api.types.is_scalar(cells.iloc[0]):
        return False
    return bool(cells.astype("string").str.match(r"\W{0,3}\d").mean() > 0.5)


def _is_error_of_band(column: str) -> bool:
    return bool((name := parse_band(column)) and name.is_error)


def _is_magnitude_without_band(catalogue: pd.DataFrame, column: str, details: Details) -> bool:
    is_measurement = says_magnitude(column) and not without_error_word(column)[1] and not says_colour(column)
    return is_measurement and "role" not in details.get(column, {}) and is_float_dtype(catalogue[column])
