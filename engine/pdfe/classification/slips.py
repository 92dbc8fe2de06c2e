"""Notice a row that would be an ordinary object of another class, but for one gross error.

A satellite trail in one band, or a wrong zero point in all, carries a star far from every class. Out there
the class with the broadest density wins, and that is often the target.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pdfe.core.validation import Floats, Ints

LEAST_SLIP = 3.5  # magnitudes; real colours stray by less
ALL_BANDS = -1
_FITTED_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Locus:
    """The line along which objects lie in the space of their magnitudes.

    `centre` is their median, and row j of `slopes` predicts band j from the offsets of the other bands.
    """

    bands: Ints  # the columns that are magnitudes
    centre: Floats
    slopes: Floats

    @classmethod
    def of(cls, values: Floats, are_magnitudes: NDArray[np.bool_]) -> "Locus":
        """Fit rows of shape (n, d), in which gaps are NaN."""
        bands = np.flatnonzero(are_magnitudes)
        magnitudes = values[:: len(values) // _FITTED_ROWS + 1, bands]
        centre = (
            np.ma.median(np.ma.masked_invalid(magnitudes), axis=0).filled(0) if len(bands) else np.empty(0)
        )
        offsets = _filled(magnitudes - centre)[0]
        slopes = np.zeros((len(bands), len(bands)))
        for band in range(len(bands) if len(bands) > 1 else 0):
            others = np.arange(len(bands)) != band
            slopes[band, others] = _robust_slopes(offsets[:, others], offsets[:, band])
        return cls(bands, centre, slopes)

    def repairs(self, values: Floats, extrapolated: NDArray[np.bool_]) -> tuple[Ints, Ints, Floats]:
        """Each way of undoing a slip: the row's position, the column or ALL_BANDS, and the repaired row."""
        offsets, brightness = _filled(values[:, self.bands] - self.centre)
        strays = offsets - np.einsum("nk,jk->nj", offsets, self.slopes)
        comparable = np.isfinite(values[:, self.bands])
        comparable &= comparable.sum(axis=1, keepdims=True) > 1
        rows, slots = np.nonzero(comparable & (np.abs(strays) > LEAST_SLIP))
        one_band = values[rows]
        one_band[np.arange(len(rows)), self.bands[slots]] -= strays[rows, slots]
        moved = np.flatnonzero(extrapolated & (np.abs(brightness) > LEAST_SLIP))
        all_bands = values[moved]
        all_bands[:, self.bands] -= brightness[moved, None]
        columns = np.append(self.bands[slots], np.full(len(moved), ALL_BANDS))
        return np.append(rows, moved), columns, np.concatenate([one_band, all_bands])


def _filled(offsets: Floats) -> tuple[Floats, Floats]:
    """The offsets with each row's mean in its gaps, and that mean."""
    measured = np.isfinite(offsets)
    mean = np.where(measured, offsets, 0).sum(axis=1) / np.maximum(measured.sum(axis=1), 1)
    return np.where(measured, offsets, mean[:, None]), mean


def _robust_slopes(given: Floats, wanted: Floats) -> Floats:
    """Least squares through the origin, reweighted so that failed measurements do not pull it."""
    weights = np.ones(len(wanted))
    for _ in range(4):
        weighted = given.T * weights
        slopes = np.linalg.lstsq(weighted @ given, weighted @ wanted)[0]
        misses = np.abs(given @ slopes - wanted)
        weights = 1 / (1 + (misses / (2 * np.median(misses) + 1e-9)) ** 2)
    return np.asarray(slopes, np.float64)
