"""The lesson's worked example: a Gaussian cloud as in the paper's Figure 1, and the models fitted to it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import norm

import pdfe
from pdfe import distributions, grids
from pdfe.core.validation import Floats
from pdfe.density.product_array import default_strips
from pdfe.plots.chart import Span, span
from pdfe.plots.strip_map import StripMap

LABELS = ("x₁", "x₂")
WIDE = 0  # the strip on which the last steps dwell: an outer one
_LEAST_ROWS = 50  # in a strip, on average, so that each keeps a fit of its own
_MOST_STRIPS = 30


def most_strips(n: int) -> int:
    return min(n // _LEAST_ROWS, _MOST_STRIPS)


class Cell(NamedTuple):
    """A cell's centre, along the first and the second variable of the order, and the two factors there."""

    first: float
    second: float
    marginal: float
    conditional: float
    product: float


class _WholeGrid(StripMap):
    @cached_property
    def limits(self) -> tuple[Span, Span]:
        x, y = (span(self.model.grid_lines_[column], pad=0.03) for column in self.model.order_)
        return x, y


@dataclass(frozen=True)
class Example:
    """`n` rows with correlation `k`, cut into `m` strips; `order` lists the marginal's column first."""

    n: int
    k: float
    m: int
    order: tuple[int, int]

    @classmethod
    def of(cls, n: int, k: float, m: int | None = None, first: int = 0) -> "Example":
        return cls(n, k, min(m or default_strips(n, 2), most_strips(n)), (first, 1 - first))

    @cached_property
    def truth(self) -> distributions.Distribution:
        return distributions.make("gmm1", 2, self.k)

    @cached_property
    def X(self) -> Floats:
        return self.truth.sample(self.n)

    @cached_property
    def model(self) -> Any:
        return pdfe.ProductArray(self.order, self.m).fit(self.X)

    @cached_property
    def strips(self) -> StripMap:
        return _WholeGrid.of(self.model, self.X)

    @cached_property
    def tilted(self) -> Any:
        return pdfe.AdaptiveProduct(self.order).fit(self.X)

    @property
    def lines(self) -> list[Floats]:
        """The grid lines, in order. Here and below, the first variable runs along x."""
        return [self.model.grid_lines_[column] for column in self.order]

    @property
    def centres(self) -> list[Floats]:
        return [self.model.centrelines_[column] for column in self.order]

    @property
    def marginals(self) -> list[Any]:
        return [self.model.marginals_[column] for column in self.order]

    def points(self, first: Any, second: Any) -> Floats:
        """Rows for the model, from values of the first and the second variable."""
        return np.column_stack([values.ravel() for values in np.broadcast_arrays(first, second)])[
            :, self.order
        ]

    def rows(self, strip: int) -> Floats:
        """The first and the second variable of a strip's rows, shape (2, rows)."""
        return self.strips.rows(strip)[:, self.order].T

    def cell(self, strip: int, place: int) -> Cell:
        first, second = self.centres[0][strip], self.centres[1][place]
        point = self.points(first, second)
        factors = [conditional.pdf(point)[0] for conditional in self.model.conditionals_]
        return Cell(first, second, factors[0], factors[1], self.model.pdf(point)[0])

    def cell_at(self, x: float, y: float) -> tuple[int, int]:
        return int(np.searchsorted(self.lines[0][1:-1], x)), int(np.searchsorted(self.lines[1][1:-1], y))

    def array(self) -> Floats:
        """The paper's product array, indexed by strip and place."""
        return self.density(*self.centres).values

    def density(self, x: Floats, y: Floats) -> grids.Grid:
        return grids.Grid((x, y), self.model.pdf(self.points(x[:, None], y)).reshape(len(x), len(y)))

    def integral(self) -> float:
        axis = np.linspace(-10, 10, 501)
        return float(self.density(axis, axis).values.sum() * (axis[1] - axis[0]) ** 2)

    def moved_by_swapping(self) -> float:
        """The share of the probability that lies elsewhere when the other variable comes first."""
        draws = self.model.sample(20_000)
        swapped = pdfe.ProductArray(self.order[::-1], self.m).fit(self.X)
        return float(np.mean(np.maximum(1 - swapped.pdf(draws) / self.model.pdf(draws), 0)))

    def slid(self, tilt: float) -> Floats:
        """Where the wide strip's rows meet its centreline, when they slide along lines of slope `tilt`."""
        first, second = self.rows(WIDE)
        return second - tilt * (first - self.centres[0][WIDE])

    def true_conditional(self, second: Floats) -> Floats:
        """Along the wide strip's centreline."""
        return norm.pdf(second, self.k * self.centres[0][WIDE], self.true_spread)

    @property
    def true_spread(self) -> float:
        return float(np.sqrt(1 - self.k**2))

    def fitted_tilt(self) -> float:
        """The slope of the adaptive estimator's own strip, at the wide strip's centreline."""
        ends = self.points(self.centres[0][WIDE] + np.array([-0.05, 0.05]), 0.0)
        partition = self.tilted.conditionals_[1].partitions[0]
        low, high = partition.strips[partition.locate(ends)[0]].quantile(ends, 0.5)
        return float(high - low) / 0.1
