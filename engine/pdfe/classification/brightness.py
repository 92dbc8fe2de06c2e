"""The magnitude by which a prior goes, and how the training rows were spread over it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from pdfe.classification.class_densities import ClassDensities
from pdfe.classification.guard import Guard, credence
from pdfe.core.validation import Floats, quoted
from pdfe.errors import InputError
from pdfe.photometry.variables import Variables
from pdfe.work import map_threads

_DRAWS = 30_000
_STEP = 0.5  # magnitudes
_CELLS_PER_STEP = 10


@dataclass(frozen=True, eq=False)
class Brightness:
    """One column of a classifier, as the measure of how bright each row is."""

    densities: ClassDensities
    guard: Guard
    band: int

    @cached_property
    def span(self) -> tuple[float, float]:
        """The trained range."""
        return float(self.guard.trained.low[self.band]), float(self.guard.trained.high[self.band])

    @property
    def step(self) -> float:
        """The distance over which the classes' shares can be taken to change evenly."""
        return _STEP if self.guard.trained.are_magnitudes[self.band] else (self.span[1] - self.span[0]) / 16

    def of(self, values: Floats) -> Floats:
        """Each row's magnitude. Where the band is missing, that of a typical object with its other bands."""
        magnitudes, locus = values[:, self.band].copy(), self.guard.locus
        if self.band in locus.bands and (missing := np.isnan(magnitudes)).any():
            offsets = np.ma.masked_invalid(values[missing][:, locus.bands] - locus.centre)
            (centre,) = locus.centre[locus.bands == self.band]
            magnitudes[missing] = (centre + offsets.mean(axis=1)).filled(np.nan)
        return np.where(np.isnan(magnitudes), np.mean(self.span), magnitudes)

    @cached_property
    def grid(self) -> Floats:
        """Evenly spaced magnitudes over the trained range."""
        cell = self.step / _CELLS_PER_STEP
        return np.arange(self.span[0], self.span[1] + cell, cell)

    @cached_property
    def counts(self) -> Floats:
        """Each density's share of its objects near each point of `grid`, shape (densities, points)."""
        cell = self.step / _CELLS_PER_STEP
        edges = np.append(self.grid - cell / 2, self.grid[-1] + cell / 2)
        draws = map_threads(lambda density: density.sample(_DRAWS, 0), self.densities.densities.values())
        counts = np.array([np.histogram(self.of(rows), edges)[0] for rows in draws], np.float64)
        return (gaussian_filter1d(counts, 2.0) + 0.1) / _DRAWS

    def log_counts(self, magnitudes: Floats) -> Floats:
        """The log of `counts` at these magnitudes, shape (densities, n)."""
        return np.array([np.interp(magnitudes, self.grid, logs) for logs in np.log(self.counts)])

    def given(self, values: Floats, logs: Floats) -> Floats:
        """The densities' `logs` at these rows, as densities among objects of the same magnitude."""
        slid = self.guard.slide(values)
        return logs - self.log_counts(self.of(slid.values)) * credence(slid.distance)


def find_band(band: Any, variables: Variables | None, width: int) -> int:
    """The position of a column that is given by its name, its band's, or its position."""
    names: list[Any] = list(variables.columns if variables else range(width))
    others = [each and each.name for each in variables.column_bands] if variables else []
    for choices in (names, others, range(width)):
        if str(band) in (texts := [str(choice) for choice in choices]):
            return texts.index(str(band))
    raise InputError(f"The prior goes by {band!r}, but the model's columns are {quoted(names)}.")


def usual_band(guard: Guard, values: Floats | None = None) -> int:
    """The magnitude that is measured most often, and of those the middle one."""
    bands = guard.locus.bands if len(guard.locus.bands) else np.arange(len(guard.trained.low))
    missing = np.zeros(len(bands)) if values is None else np.isnan(values[:, bands]).mean(axis=0)
    best = bands[missing <= missing.min() + 0.01]
    return int(best[np.abs(best - bands[len(bands) // 2]).argmin()])
