"""Fitted one-dimensional densities, as Python sees them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pdfe.core.validation import Floats, Ints
from pdfe.core.weights import effective_rows
from pdfe.density import curve_table as ct
from pdfe.density.curve_fit import fit_curves
from pdfe.density.ties import Limit
from pdfe.errors import InputError
from pdfe.work import map_threads

_ROWS_PER_TASK = 16_384


class QuantileResiduals(NamedTuple):
    """The authors' diagnostic. Under a true density, `residual` stays mostly between `lower` and `upper`."""

    position: Floats
    residual: Floats
    lower: Floats
    upper: Floats


@dataclass(frozen=True, eq=False)
class Curve:
    """One fitted density. Its methods take any shape of array and return that shape."""

    table: Floats

    @property
    def n_terms(self) -> int:
        return int(self.table[ct.TERMS])

    def pdf(self, x: ArrayLike) -> Floats:
        return ct.densities(self.table, _flat(x)).reshape(np.shape(x))

    def logpdf(self, x: ArrayLike) -> Floats:
        return np.log(np.maximum(self.pdf(x), ct.LEAST_DENSITY))

    def cdf(self, x: ArrayLike) -> Floats:
        return ct.probabilities(self.table, _flat(x)).reshape(np.shape(x))

    def ppf(self, q: ArrayLike) -> Floats:
        levels = _flat(q)
        if ((levels < 0) | (levels > 1)).any():
            raise InputError("Probabilities must lie between 0 and 1.")
        only = Curves(self.table, np.array([0, len(self.table)]))
        return only.quantiles(np.zeros(len(levels), np.int64), levels).reshape(np.shape(q))

    def confidence(self, values: ArrayLike, weights: Floats | None = None) -> float:
        """The chance that a sample of this density has worse order statistics than `values`."""
        points = _flat(values)
        if weights is None or np.ptp(weights) == 0:
            points, shares = np.sort(points), np.full(len(points), 1 / len(points))
        else:
            order = np.argsort(points)
            points, shares = points[order], weights[order] / weights.sum()
        rows = effective_rows(shares)
        position = (rows * (shares.cumsum() - shares / 2) + 0.5) / (rows + 1)
        squares = (rows + 2) * (self.cdf(points) - position) ** 2 / (position * (1 - position))
        return _anderson_darling_tail(float((shares * squares).sum()))

    def quantile_residuals(self, values: ArrayLike, band: float = 0.98) -> QuantileResiduals:
        """√(n + 2) (F(x_(k)) - k / (n + 1)) for the sorted `values`, with a pointwise band."""
        from scipy.special import betaincinv

        uniform = self.cdf(np.sort(_flat(values)))
        n = len(uniform)
        position = np.arange(1, n + 1) / (n + 1)
        # The band is smooth, and its exact value is slow to compute at a million ranks.
        ranks = np.unique(np.round(1 + (n - 1) * np.sin(np.linspace(0, np.pi / 2, 800)) ** 2))
        lower = betaincinv(ranks, n + 1 - ranks, (1 - band) / 2) - ranks / (n + 1)
        lower = np.sqrt(n + 2) * np.interp(np.arange(1, n + 1), ranks, lower)
        return QuantileResiduals(position, np.sqrt(n + 2) * (uniform - position), lower, -lower[::-1])

    def reach(self) -> tuple[float, float]:
        """The edges, and the nearer three quarters of the tail beyond each."""
        return self.table[ct.LOW] - self.table[ct.LOW_REACH], self.table[ct.HIGH] + self.table[ct.HIGH_REACH]

    def plausible_range(self, rows: int) -> tuple[float, float]:
        """The range of a sample of `rows`, with a margin that is wide where they are few."""
        low, high = self.ppf([0.5 / rows, 1 - 0.5 / rows])
        margin = 4 * (high - low) / np.sqrt(rows)
        return low - margin, high + margin

    def shifted(self, offset: float) -> "Curve":
        """The density of the variable plus `offset`."""
        table = self.table.copy()
        table[[ct.CENTRE, ct.LOW, ct.HIGH]] += offset
        return Curve(table)

    def ending_at(self, limit: Limit) -> "Curve":
        """This curve with its edge drawn back to `limit`, and a tail beyond that is as thin as its leak."""
        table = self.table.copy()
        edge, reach = (ct.LOW, ct.LOW_REACH) if limit.side < 0 else (ct.HIGH, ct.HIGH_REACH)
        table[edge], table[reach] = limit.value, limit.leak * 0.1 * np.ptp(self.ppf([0.25, 0.75]))
        # The nodes stay equally spaced between the edges, so they are read off the old ones.
        cells = len(table) - ct.HEADER - 1
        low, high = (ct.to_w(table[end], table[ct.CENTRE], table[ct.SQUEEZE])[0] for end in (ct.LOW, ct.HIGH))
        old_nodes = table[ct.W_LOW] + table[ct.W_STEP] * np.arange(cells + 1)
        table[ct.HEADER :] = np.interp(np.linspace(low, high, cells + 1), old_nodes, table[ct.HEADER :])
        table[ct.W_LOW], table[ct.W_STEP] = low, (high - low) / cells
        table[ct.HEADER :] /= np.trapezoid(table[ct.HEADER :], dx=table[ct.W_STEP]) + sum(
            ct.tail_masses(table)
        )
        return Curve(table)


@dataclass(frozen=True, eq=False)
class Curves:
    """Many curves end to end, as kernels want them: number k is tables[offsets[k] : offsets[k + 1]]."""

    tables: Floats
    offsets: Ints

    @classmethod
    def fit(cls, groupings: Iterable[tuple[Floats, Floats, Ints]]) -> "Curves":
        """Fit every group of each (values, weights, bounds). Group k is rows bounds[k] : bounds[k + 1]."""
        tasks = []
        for values, weights, bounds in groupings:
            firsts = np.flatnonzero(np.diff(bounds[:-1] // _ROWS_PER_TASK, prepend=-1))
            tasks += [
                (values, weights, bounds[a:b], bounds[a + 1 : b + 1])
                for a, b in pairwise([*firsts, len(bounds) - 1])
            ]
        tables, offsets = zip(*map_threads(lambda task: fit_curves(*task), tasks), strict=True)
        return cls(np.concatenate(tables), np.cumsum(np.concatenate([[0], *map(np.diff, offsets)])))

    def __getitem__(self, index: int) -> Curve:
        return Curve(self.tables[self.offsets[index] : self.offsets[index + 1]])

    def widened(self, factors: Floats) -> "Curves":
        """The densities of each curve's variable times its factor."""
        tables, starts = self.tables.copy(), self.offsets[:-1]
        tables[np.add.outer([ct.CENTRE, ct.LOW, ct.HIGH, ct.LOW_REACH, ct.HIGH_REACH], starts)] *= factors
        tables[starts + ct.SQUEEZE] /= factors
        return Curves(tables, self.offsets)

    def quantiles(self, which: Ints, levels: Floats) -> Floats:
        """The quantile levels[i] of curve which[i]."""
        return ct.quantiles(self.tables, self.offsets, which, levels)


def fit_curve(values: Floats, weights: Floats | None = None) -> Curve:
    """The density of finite `values` without ties, whose `weights` are above zero."""
    weights = np.ones(len(values)) if weights is None else weights
    return Curves.fit([(values, weights, np.array([0, len(values)]))])[0]


def _flat(x: ArrayLike) -> Floats:
    points = np.array(x, np.float64).ravel()
    if np.isnan(points).any():
        raise InputError("The points hold NaN. Leave those out.")
    return points


def _anderson_darling_tail(score: float) -> float:
    """The upper tail of the limit law, by the approximation of Marsaglia & Marsaglia (2004)."""
    if score <= 0:
        return 1.0
    if score < 2:
        series = np.polyval([0.00168691, -0.011672, 0.0347962, -0.0649821, 0.247105, 2.00012], score)
        return float(1 - np.exp(-1.2337141 / score) / np.sqrt(score) * series)
    exponent = np.polyval([-0.0003146, 0.008056, -0.082433, 0.43424, -2.30695, 1.0776], score)
    return float(-np.expm1(-np.exp(exponent)))
