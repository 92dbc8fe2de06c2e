"""The columns that may be bands, before any value is looked at."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
from pandas.api.types import is_bool_dtype

from pdfe.photometry.corrections import BAND_ROLES, Details
from pdfe.photometry.names import (
    BandName,
    parse_band,
    says_colour,
    says_inverse_variance,
    says_magnitude,
    without_error_word,
)
from pdfe.photometry.units import Stated


def candidate_bands(catalogue: pd.DataFrame, details: Details) -> dict[str, BandName]:
    """What the names, the units and the corrections say of each column that may be a band."""
    columns = [column for column in catalogue.columns if isinstance(column, str)]
    lower = Counter(column.lower() for column in columns)
    with_ivar = {without_error_word(column)[0] for column in columns if says_inverse_variance(column)}
    found = {}
    for column in columns:
        said, stated = details.get(column, {}), Stated.of(catalogue, column)
        name = _name_from_context(column, stated, lower) or parse_band(column)
        if said.get("role") in BAND_ROLES:
            name = replace(name, is_error=False) if name else BandName(column, "", column)
        elif "role" in said or stated.is_other_quantity or is_bool_dtype(catalogue[column]):
            continue
        if name is None or name.is_error:
            continue
        is_flux = name.is_flux or column.lower() in with_ivar
        if stated.is_magnitude or stated.is_flux:
            is_flux = stated.is_flux
        found[column] = _as_said(replace(name, is_flux=is_flux), said)
    return found


def _as_said(name: BandName, said: Mapping[str, Any]) -> BandName:
    if band := said.get("band"):
        name = replace(name, band=known.band if (known := parse_band(band)) else band)
    if said.get("role") == "magnitude":
        return replace(name, is_flux=False)
    return replace(name, is_flux=True) if said.get("role") == "flux" or "zero_point" in said else name


def _name_from_context(column: str, stated: Stated, columns: Mapping[str, int]) -> BandName | None:
    """A band that the name alone does not show. `columns` counts the catalogue's names in lower case."""
    name = column.lower()
    if column in ("U", "G", "R", "I", "Z") and (columns[name] > 1 or (column == "G" and "bp" in columns)):
        return BandName(column, "", "*")
    if column == "rpmag" and "gpmag" in columns:  # SDSS's PSF magnitude in VizieR, and not Gaia's RP
        return BandName("r", "psf", "*_psfmag")
    if parse_band(column):
        return None
    if name.startswith("f_") and f"e_{name[2:]}" in columns and not says_magnitude(name):  # EAZY's pairs
        return BandName(name[2:], "", "f_*", is_flux=True)
    if stated.is_flux and name.startswith("f") and (rest := parse_band(column[1:])):  # VizieR's FW1
        return replace(rest, pattern=f"f{rest.pattern}")
    if stated.means("phot.mag", "phot.flux") and (band := stated.nearest_band) and not says_colour(column):
        return BandName(band, name, name)
    return None
