"""Blank the numbers that stand for a missing value, throughout a catalogue."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from pdfe.core.missing import is_undetected
from pdfe.core.validation import Floats
from pdfe.photometry.bands import Band
from pdfe.photometry.cells import magnitude_error_cells, read_numbers
from pdfe.photometry.columns import numeric_columns
from pdfe.photometry.names import says_magnitude, without_error_word
from pdfe.photometry.roles import Roles, guess_roles


def without_markers(catalogue: pd.DataFrame, roles: Roles | None = None) -> pd.DataFrame:
    """The catalogue with NaN for the markers in its magnitudes and their errors, and in fluxes with errors.

    Parameters
    ----------
    catalogue : it is left as it is.
    roles : what its columns are; `guess_roles(catalogue)` by default.

    Returns
    -------
    The same columns in the same units. A non-detection is `NOT_DETECTED`.

    >>> without_markers(pd.DataFrame({"gmag": [19.5, 99], "ra": [99, -99]})).to_dict("list")
    {'gmag': [19.5, nan], 'ra': [99, -99]}
    """
    bands = (roles or guess_roles(catalogue)).photometry.values()
    cleaned = blank_bands(catalogue, [band for band in bands if band.errors or not band.is_flux])
    for column in numeric_columns(cleaned):
        if says_magnitude(column) and without_error_word(column)[1]:
            _replace(cleaned, column, magnitude_error_cells(cleaned, column))
    return cleaned


def blank_bands(catalogue: pd.DataFrame, bands: Iterable[Band]) -> pd.DataFrame:
    """The catalogue without markers in `bands` and their errors."""
    cleaned = catalogue.copy(deep=False)
    for band in bands:
        if band.is_absent:
            continue
        values = band.cells(catalogue)
        if band.is_flux and (limits := is_undetected(values)).any():
            # A tagged cell is written to files as 99, which is a flux like any other. So a flag says it.
            values = np.where(limits, np.nan, values)
            if not is_numeric_dtype(catalogue[band.column]):
                cleaned[f"l_{band.column}"] = limits
        _replace(cleaned, band.column, values)
        if not band.is_flux and band.errors in catalogue and is_numeric_dtype(catalogue[band.errors]):
            errors = magnitude_error_cells(catalogue, str(band.errors))
            if (unmeasured := np.isnan(values) & (errors <= 0)).any():
                errors = np.where(unmeasured, np.nan, errors)
            _replace(cleaned, str(band.errors), errors)
    return cleaned


def _replace(catalogue: pd.DataFrame, column: str, values: Floats) -> None:
    """A column that loses no cell stays as it is, and one in single precision stays so."""
    old = catalogue[column]
    if is_numeric_dtype(old):
        gaps = np.flatnonzero(np.isnan(values))
        if not gaps.size or read_numbers(old)[0][gaps].tobytes() == values[gaps].tobytes():
            return
    is_single = is_float_dtype(old) and old.dtype.itemsize == 4
    catalogue[column] = values.astype(np.float32) if is_single else values
