"""Every class's density on one grid, and the decision boundary through them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit

from pdfe import grids
from pdfe.classification.class_densities import mix_log_ratio
from pdfe.classification.classifier import DensityClassifier
from pdfe.core.validation import Floats
from pdfe.grids import Bubbles, Grid
from pdfe.work import map_threads

_DRAWS, _POOLED_DRAWS = 100_000, 30_000
_TAIL = 0.004  # of the draws, left off each end of an axis
_OCCUPIED = 0.97  # outside every class's contour of this share, a boundary would only be extrapolation


@dataclass(frozen=True, eq=False)
class ClassMap:
    """The classes' densities on the same axes, the target first."""

    grids: dict[Any, Grid]
    shares: dict[Any, float]

    @property
    def axes(self) -> tuple[Floats, ...]:
        return next(iter(self.grids.values())).axes

    def ratio(self) -> Floats:
        """The density ratio in each cell; NaN where no class has probability to speak of."""
        values = np.array([grid.values for grid in self.grids.values()])
        logs = np.log(values.reshape(len(values), -1).clip(np.finfo(float).tiny))
        ratio = expit(mix_log_ratio(logs, self.shares)).reshape(values.shape[1:])
        occupied = [grid.values > grid.levels([_OCCUPIED * grid.coverage])[0] for grid in self.grids.values()]
        return np.where(np.any(occupied, axis=0), ratio, np.nan)

    def mixture(self) -> dict[Any, float]:
        """Each class's share of the objects on this grid."""
        masses = {name: self.shares[name] * float(grid.values.sum()) for name, grid in self.grids.items()}
        return {name: mass / (sum(masses.values()) or 1) for name, mass in masses.items()}

    def cutoff(self, hidden: float) -> float:
        """The density with the share `hidden` of the probability below it, on average over the classes."""
        coverage = float(np.mean([grid.coverage for grid in self.grids.values()]))
        pooled = Grid(self.axes, np.array([grid.values for grid in self.grids.values()]), coverage)
        return float(np.nan_to_num(pooled.levels([1 - hidden])[0]))

    def bubbles(self, cutoff: float) -> dict[Any, Bubbles]:
        return {name: grids.bubbles(grid, cutoff) for name, grid in self.grids.items()}


class ClassMaps:
    """Marginals and slices of fitted densities of the same variables, on axes that suit them all.

    Columns are given by position.
    """

    def __init__(self, densities: Mapping[Any, Any], shares: Mapping[Any, float]) -> None:
        self.densities, self.shares = dict(densities), dict(shares)
        self.draws = {name: grids.draw(density, _DRAWS) for name, density in densities.items()}
        # Equal numbers for the axes, so that no rare class is cut off; the real mixture for finding slices.
        self._each = np.concatenate([rows[: _POOLED_DRAWS // len(shares)] for rows in self.draws.values()])
        self._mixed = np.concatenate(
            [self.draws[name][: int(_POOLED_DRAWS * shares[name])] for name in shares]
        )
        low, high = np.array(grids.span(self._each, 2)).T
        self._bulk = self._each[((low < self._each) & (self._each < high)).all(axis=1)][::4]
        self._orders, self._widths = np.argsort(self._mixed.T), np.ptp(self._bulk, axis=0)

    @classmethod
    def of(cls, classifier: DensityClassifier) -> "ClassMaps":
        return cls(classifier.densities_, classifier.shares_)

    def marginal(self, columns: Sequence[int], cells: int | None = None) -> ClassMap:
        """The densities of one to three columns, with the others integrated out."""
        axes = grids.span(self._each[:, columns], cells, _TAIL)
        return self._of_each(
            lambda name: grids.marginal(self.densities[name], columns, axes, self.draws[name])
        )

    def locus(self, column: int, share: float) -> Floats:
        """A typical point whose `column` lies above `share` of all objects. A slice there is not empty."""
        order = self._orders[column]
        place, reach = share * len(order), min(0.03, share, 1 - share) * len(order)
        point = np.median(self._mixed[order[max(0, int(place - reach) - 1) : int(place + reach) + 1]], axis=0)
        step = 10 ** np.floor(np.log10(self._widths / 300))  # round values make short titles
        return np.round(point / step) * step + 0.0

    def cross_section(self, columns: Sequence[int], at: Floats, cells: int = 64) -> ClassMap:
        """The exact densities along `columns`, with the others held as in the point `at`.

        Among correlated variables a slice is far smaller than the marginal. So the window is as wide as the
        scatter about a regression on the held variables, and moves with them.
        """
        bulk = self._bulk
        held = np.delete((bulk - at) / self._widths, columns, axis=1)
        slopes = np.linalg.lstsq(np.column_stack([held, np.ones(len(held))]), bulk[:, columns])[0][:-1]
        axes = grids.span(bulk[:, columns] - held @ slopes, cells, _TAIL)
        return self._of_each(lambda name: grids.cross_section(self.densities[name], columns, at, axes))

    def _of_each(self, grid: Callable[[Any], Grid]) -> ClassMap:
        return ClassMap(
            dict(zip(self.densities, map_threads(grid, self.densities), strict=True)), self.shares
        )
