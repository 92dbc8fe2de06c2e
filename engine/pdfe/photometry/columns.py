"""Find a catalogue's magnitudes and fluxes: by corrections, then units, then names, then values."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype

from pdfe.core.missing import is_undetected
from pdfe.errors import InputError
from pdfe.photometry.bands import Band
from pdfe.photometry.candidates import candidate_bands
from pdfe.photometry.cells import read_numbers
from pdfe.photometry.corrections import BAND_ROLES, EVERY_BAND, Details
from pdfe.photometry.names import (
    BandName,
    parse_band,
    says_colour,
    says_magnitude,
    says_vega,
    without_error_word,
)
from pdfe.photometry.pairing import pair_errors, pair_extinctions
from pdfe.photometry.passbands import AB_MINUS_VEGA
from pdfe.photometry.typical import (
    BRIGHTEST,
    FAINTEST,
    HIGHEST_REDSHIFT,
    is_band_not_redshift,
    is_mostly_numbers,
    shared_zero_point,
    typical_value,
)
from pdfe.photometry.units import Stated, zero_point_by_name

REDSHIFT_NAME = re.compile(
    r"(\w+_)?redshift|z_?[1-3]?|z_?(spec|sp|s|best|helio|vi|phot|ph|peak|true)|(spec|photo?|true)_?(z|redshift)"
)
_SMALLEST = 2  # below it, a column holds corrections or differences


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
    columns = [column for column in catalogue.columns if isinstance(column, str)]
    roles = {column: details.get(column, {}).get("role") for column in columns}
    names = candidate_bands(catalogue, details)
    if by_name:
        numeric, typical = columns, dict.fromkeys(names, np.nan)
    else:
        numeric = _numeric_or_nearly(catalogue, names, roles)
        names = {column: name for column, name in names.items() if column in numeric}
        typical = {column: typical_value(catalogue[column]) for column in names}
    bands = {
        column: name
        for column, name in names.items()
        if roles[column] in BAND_ROLES or _holds_band(catalogue, column, names, typical, by_name)
    }
    undecided = [column for column in numeric if column in bands or roles[column] in (None, "redshift")]
    given = {column: entry["errors"] for column, entry in details.items() if "errors" in entry}
    errors = pair_errors(catalogue, undecided, bands) | given
    extinctions = pair_extinctions(undecided, bands)

    found = {}
    for column in numeric:
        if name := bands.get(column):
            band = Band(column, name.band, errors.get(column), extinctions.get(column), name.is_dereddened)
            band = _with_extinction_as_said(band, details)
            if name.is_flux:
                found[column] = replace(
                    band, is_flux=True, zero_point=_zero_point(catalogue, band, name, details)
                )
            else:
                found[column] = replace(band, zero_is_real=typical[column] < BRIGHTEST)
        elif not roles[column] and _is_magnitude_without_band(catalogue, column):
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
        return not _is_empty(catalogue[column]) or any(BRIGHTEST <= other <= FAINTEST for other in alike)
    return name.is_bare and len(alike) > 1 and value < FAINTEST


def _is_empty(column: pd.Series) -> bool:
    """Whether it has rows, but neither markers nor non-detections in them."""
    return bool(len(column) and column.isna().all() and not is_undetected(read_numbers(column)[0]).any())


def _numeric_or_nearly(
    catalogue: pd.DataFrame, names: Mapping[str, BandName], roles: Mapping[str, str | None]
) -> list[str]:
    """The numeric columns, and the bands and errors that a limit or a stray cell has turned into text."""
    numeric = set(numeric_columns(catalogue))
    for column in roles.keys() - numeric:
        is_error = (name := parse_band(column)) and name.is_error
        if (column in names or is_error) and is_mostly_numbers(catalogue[column]):
            numeric.add(column)
        elif roles[column] in BAND_ROLES:
            raise InputError(f"Column {column!r} holds no numbers, so it cannot be a band.")
    return [column for column in roles if column in numeric]


def _with_extinction_as_said(band: Band, details: Details) -> Band:
    said = details.get(EVERY_BAND, {}) | details.get(band.column, {})
    if "extinction" not in said:
        return band
    if said["extinction"] is None:
        return replace(band, extinction=None, keeps_extinction=True)
    return replace(band, extinction=said["extinction"], is_dereddened=False)


def _zero_point(catalogue: pd.DataFrame, band: Band, name: BandName, details: Details) -> float | None:
    like_legacy = bool(
        re.search("(flux|uv)_ivar|mw_transmission", f"{band.errors} {band.extinction}".lower())
    )
    by_authority = (
        details.get(band.column, {}).get("zero_point"),
        details.get(EVERY_BAND, {}).get("zero_point"),
        Stated.of(catalogue, band.column).zero_point,
        zero_point_by_name(name, like_legacy),
    )
    return next((float(each) for each in by_authority if each is not None), None)


def _with_shared_zero_point(catalogue: pd.DataFrame, band: Band, bands: Mapping[str, Band]) -> Band:
    """A file that gives a band both as fluxes and as magnitudes states its zero point by that."""
    if not band.is_flux or band.zero_point is not None:
        return band
    for other in bands.values():
        is_twin = (other.name, other.is_dereddened, other.is_flux) == (band.name, band.is_dereddened, False)
        if is_twin and (zero_point := shared_zero_point(catalogue[band.column], catalogue[other.column])):
            to_ab = AB_MINUS_VEGA.get(band.name, 0) if says_vega(other.column) else 0
            return replace(band, zero_point=zero_point + to_ab)
    return band


def _is_magnitude_without_band(catalogue: pd.DataFrame, column: str) -> bool:
    is_measurement = says_magnitude(column) and not without_error_word(column)[1] and not says_colour(column)
    return is_measurement and is_float_dtype(catalogue[column])
