"""What a column's values say of it as a whole. This decides what a column is, never what a cell is."""

import numpy as np
import pandas as pd

from pdfe.core.validation import Floats
from pdfe.photometry.cells import NO_MAGNITUDE, is_marker, read_numbers

HIGHEST_REDSHIFT = 13  # of a typical row
BRIGHTEST, FAINTEST = 5, 40  # likewise
_WIDEST_COLOUR = 6
_SAMPLE_ROWS, _STRAY_SHARE = 2000, 0.05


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


def is_mostly_numbers(column: pd.Series) -> bool:
    """Whether a column of text is mostly numbers and limits, so that one stray cell does not hide a band."""
    cells = column.dropna().head(_SAMPLE_ROWS)
    if cells.empty or not pd.api.types.is_scalar(cells.iloc[0]):
        return False
    return bool(cells.astype("string").str.match(r"\W{0,3}\d+([.,]\d|\s*$)").mean() > 0.5)


def shared_zero_point(fluxes: pd.Series, magnitudes: pd.Series) -> float | None:
    """The zero point on which the brighter half of the rows agree, if the two columns are one measurement."""
    stride = max(1, len(fluxes) // _SAMPLE_ROWS)
    flux, magnitude = (read_numbers(column.iloc[::stride])[0] for column in (fluxes, magnitudes))
    both = (flux > 0) & np.isfinite(magnitude) & ~_may_be_marker(magnitude)
    if not both.any():
        return None
    bright = both & (flux >= np.median(flux[both]))
    points = magnitude[bright] + 2.5 * np.log10(flux[bright])
    middle = float(np.median(points))
    return round(middle, 3) if np.quantile(np.abs(points - middle), 0.9) < 0.01 else None
