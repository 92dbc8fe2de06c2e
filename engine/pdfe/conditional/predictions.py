"""One density for each of many rows, and what can be read from it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pdfe.core.validation import Floats, Ints
from pdfe.errors import InputError

_LEAST_ODDS = 0.02
_VALLEY = 0.5  # between two peaks, the density falls below this share of the lower one


class Peaks(NamedTuple):
    """Each row's best value, and its rival."""

    best: Floats
    second: Floats  # NaN if there is no other peak
    odds: Floats  # the probability under the second peak over that under the best, or 0


@dataclass(frozen=True, eq=False)
class Predictions:
    """For each row, a density that is linear between `nodes` and zero outside them.

    Parameters
    ----------
    nodes : ndarray of shape (g,)
        Rising values of the predicted variable.
    densities : ndarray of shape (n, g)
        Each row integrates to one.

    Examples
    --------
    >>> triangle = Predictions(np.array([0.0, 1.0, 2.0]), np.array([[0.0, 1.0, 0.0]]))
    >>> triangle.cdf(0.5).tolist(), triangle.interval(0.75).tolist()
    ([0.125], [[0.5, 1.5]])
    """

    nodes: Floats
    densities: Floats

    @classmethod
    def normalised(cls, nodes: Floats, heights: Floats) -> "Predictions":
        """The densities that are proportional to `heights`, which are overwritten."""
        heights /= (heights * _widths(nodes)).sum(axis=1, keepdims=True)
        return cls(nodes, heights)

    @classmethod
    def mixture(cls, parts: Iterable["Predictions"], shares: Floats) -> "Predictions":
        """The mean of `parts`, with weights of shape (n, parts)."""
        parts = list(parts)
        # A density steps to zero at its ends.
        outside = [np.nextafter(part.nodes[[0, -1]], [-np.inf, np.inf]) for part in parts]
        nodes = np.unique(np.concatenate([*outside, *(part.nodes for part in parts)]))[1:-1]
        heights = np.zeros((len(shares), len(nodes)))
        for part, share in zip(parts, shares.T, strict=True):
            heights += share[:, None] * part.pdf(nodes)
        return cls.normalised(nodes, heights)

    def __len__(self) -> int:
        return len(self.densities)

    @cached_property
    def cumulative(self) -> Floats:
        """The probability below each node, shape (n, g)."""
        cumulative = np.zeros_like(self.densities)
        cells = self.densities[:, :-1] + self.densities[:, 1:]
        cells *= 0.5 * np.diff(self.nodes)
        np.cumsum(cells, axis=1, out=cumulative[:, 1:])
        return cumulative

    def pdf(self, grid: Floats) -> Floats:
        """Every row's density at every point of `grid`, shape (n, points)."""
        cells, part = self._locate(grid)
        inside = (grid >= self.nodes[0]) & (grid <= self.nodes[-1])
        left, right = self.densities.take(cells, axis=1), self.densities.take(cells + 1, axis=1)
        return left * (inside * (1 - part)) + right * (inside * part)

    def binned(self, edges: Floats) -> Floats:
        """Every row's mean density between neighbouring `edges`, shape (n, bins)."""
        cells, part = self._locate(edges)
        left, right = self.densities.take(cells, axis=1), self.densities.take(cells + 1, axis=1)
        within = part * np.diff(self.nodes)[cells] * (left + 0.5 * part * (right - left))
        return np.maximum(np.diff(self.cumulative.take(cells, axis=1) + within, axis=1), 0) / np.diff(edges)

    def at(self, values: ArrayLike) -> Floats:
        """Each row's density at its own value, shape (n,)."""
        values = self._one_each(values)
        cells, part = self._locate(values)
        left, right = self._ends(cells)
        return (left + part * (right - left)) * ((values >= self.nodes[0]) & (values <= self.nodes[-1]))

    def cdf(self, values: ArrayLike) -> Floats:
        """Each row's probability below its own value, or below one value for all, shape (n,)."""
        cells, part = self._locate(self._one_each(values))
        left, right = self._ends(cells)
        within = part * (left + 0.5 * part * (right - left)) * np.diff(self.nodes)[cells]
        return np.minimum(self.cumulative[np.arange(len(self)), cells] + within, 1.0)

    def quantile(self, levels: ArrayLike) -> Floats:
        """The inverse of `cdf`, shape (n,)."""
        levels = self._one_each(levels)
        cells = np.count_nonzero(self.cumulative[:, 1:-1] < levels[:, None], axis=1)
        (left, right), widths = self._ends(cells), np.diff(self.nodes)[cells]
        rest = (levels - self.cumulative[np.arange(len(self)), cells]) / widths
        root = np.sqrt(np.maximum(left**2 + 2 * (right - left) * rest, 0))
        return self.nodes[cells] + widths * np.clip(2 * rest / (left + root + 1e-300), 0, 1)

    def interval(self, level: float) -> Floats:
        """The ends of the central interval that holds `level` of the probability, shape (n, 2)."""
        if not 0 < level < 1:
            raise InputError(f"An interval holds a share between 0 and 1, such as 0.68, not {level}.")
        return np.column_stack([self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)])

    def losses(self, truth: ArrayLike) -> Floats:
        """Each row's CDE loss, ∫p² - 2 p(truth), shape (n,)."""
        left, right = self.densities[:, :-1], self.densities[:, 1:]
        squared = ((left * (left + right) + right * right) * np.diff(self.nodes)).sum(axis=1) / 3
        return squared - 2 * self.at(truth)

    def best(self) -> Floats:
        """The top of each row's main peak, shape (n,).

        A narrow spike may be the highest point and hold little. So this finds the window, about as wide as a
        peak, that holds the most probability, and then closes in on the median of what lies in it.
        """
        levels = np.linspace(0.06, 0.94, 12)
        marks = np.array([self.quantile(level) for level in levels])
        # As wide as the whole density would be if it were everywhere at its highest.
        width = np.diff(marks, axis=0).min(axis=0) / (levels[1] - levels[0])
        reach = 0.5 * np.minimum(width, marks[-2] - marks[1])
        held = [self.cdf(mark + 2 * reach) - self.cdf(mark - 2 * reach) for mark in marks]
        best = marks[np.argmax(held, axis=0), np.arange(len(self))]
        for window in (2 * reach, 1.5 * reach, reach):
            best = self.quantile(0.5 * (self.cdf(best - window) + self.cdf(best + window)))
        return best

    def peaks(self) -> Peaks:
        """The best value, and the highest peak that a valley parts from it."""
        best, rows, places = self.best(), np.arange(len(self)), np.arange(len(self.nodes))
        start = self._locate(best)[0]
        densities, above = self.densities, places >= start[:, None]
        # The least density on the way from the best value to each node.
        rightwards = np.minimum.accumulate(np.where(above, densities, np.inf), axis=1)
        leftwards = np.minimum.accumulate(np.where(above, np.inf, densities)[:, ::-1], axis=1)[:, ::-1]
        valleys = np.where(above, rightwards, leftwards)
        parted = valleys < _VALLEY * np.minimum(densities, densities[rows, start, None])
        second = np.where(parted, densities, 0).argmax(axis=1)
        between = (places >= np.minimum(start, second)[:, None]) & (
            places <= np.maximum(start, second)[:, None]
        )
        below = self.cumulative[rows, np.where(between, densities, np.inf).argmin(axis=1)]
        beyond = np.clip(np.where(second > start, 1 - below, below), 0, 1 - 1e-9)
        odds = beyond / (1 - beyond)
        found = parted[rows, second] & (odds >= _LEAST_ODDS)
        return Peaks(best, np.where(found, self.nodes[second], np.nan), np.where(found, odds, 0.0))

    def _one_each(self, values: ArrayLike) -> Floats:
        return np.broadcast_to(np.asarray(values, np.float64), len(self))

    def _locate(self, values: Floats) -> tuple[Ints, Floats]:
        """The cell of each value, and how far through it the value lies."""
        cells = np.clip(np.searchsorted(self.nodes, values, "right") - 1, 0, len(self.nodes) - 2)
        inside = np.clip(values, self.nodes[0], self.nodes[-1])
        return cells, (inside - self.nodes[cells]) / np.diff(self.nodes)[cells]

    def _ends(self, cells: Ints) -> tuple[Floats, Floats]:
        rows = np.arange(len(self))
        return self.densities[rows, cells], self.densities[rows, cells + 1]


def _widths(nodes: Floats) -> Floats:
    """The trapezoid rule's weights."""
    halves = np.diff(nodes, prepend=nodes[0], append=nodes[-1]) / 2
    return halves[:-1] + halves[1:]
