"""The lesson's worked example: a Gaussian cloud as in the paper's Figure 1, and the models fitted to it."""

from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from pdfe import distributions
from pdfe.conditional.estimator import ConditionalDensity
from pdfe.core.overview import span
from pdfe.core.validation import Floats
from pdfe.datasets.sample import sample_catalogue
from pdfe.density.adaptive import AdaptiveProduct
from pdfe.density.product_array import ProductArray, default_strips
from pdfe.grids import Grid
from pdfe.inspection.strips import StripMap

OUTER = 0  # the strip on which the last steps dwell, since it is wide
_LEAST_ROWS = 50  # in a strip, on average, so that each keeps a fit of its own
_MOST_STRIPS = 30


class Lesson:
    """Two correlated Gaussian variables, and the paper's estimator fitted to them.

    Parameters
    ----------
    n : int
        The number of rows.
    k : float
        Their correlation.
    strips : int, optional
        Strips per axis; by default as in the paper. They are kept to at least 50 rows each.
    first : {0, 1}
        The column whose marginal starts the product.

    Attributes
    ----------
    X, model : the rows, and their `ProductArray`, which has `m` strips.
    names, lines, centres, marginals, limits : one entry for each variable, the first variable first.

    Examples
    --------
    >>> round(Lesson(n=500, k=0.9).integral, 3)
    1.0
    """

    def __init__(self, n: int = 500, k: float = 0.9, strips: int | None = None, first: int = 0) -> None:
        self.n, self.k, self.order = n, k, (first, 1 - first)
        self.most_strips = min(n // _LEAST_ROWS, _MOST_STRIPS)
        self.m = min(strips or default_strips(n, 2), self.most_strips)
        self.truth, self.true_spread = distributions.make("gmm1", 2, k), float(np.sqrt(1 - k**2))
        self.X = self.truth.sample(n)
        self.model: Any = ProductArray(self.order, self.m).fit(self.X)
        self.strips = StripMap(self.model, self.X)
        self.names = [self.strips.names[column] for column in self.order]
        self.lines = [self.model.grid_lines_[column] for column in self.order]
        self.centres = [self.model.centrelines_[column] for column in self.order]
        self.marginals = [self.model.marginals_[column] for column in self.order]
        self.limits = [span(lines, pad=0.03) for lines in self.lines]

    def rows(self, strip: int) -> Floats:
        """A strip's rows.

        Parameters
        ----------
        strip : int

        Returns
        -------
        Their first and second variable, shape (2, rows).
        """
        return self.X[self.strips.members(strip)][:, self.order].T

    def slid(self, tilt: float, strip: int = OUTER) -> Floats:
        """Where a strip's rows meet its centreline.

        Parameters
        ----------
        tilt : float
            The slope of the lines along which they slide.
        strip : int

        Returns
        -------
        A value of the second variable for each row.
        """
        first, second = self.rows(strip)
        return second - tilt * (first - self.centres[0][strip])

    def density(self, first: Floats, second: Floats) -> Grid:
        """The estimate on a grid.

        Parameters
        ----------
        first, second : array
            The values of each variable.

        Returns
        -------
        Grid
        """
        values = self.model.pdf(self._points(first[:, None], second))
        return Grid((first, second), values.reshape(len(first), len(second)))

    def true_conditional(self, second: Floats) -> Floats:
        """The true density along the outer strip's centreline.

        Parameters
        ----------
        second : array
            Values of the second variable.

        Returns
        -------
        The density of each, given the first.
        """
        deviations = (second - self.k * self.centres[0][OUTER]) / self.true_spread
        return np.exp(-(deviations**2) / 2) / (np.sqrt(2 * np.pi) * self.true_spread)

    @cached_property
    def integral(self) -> float:
        """The estimate, summed on a fine grid."""
        axis = np.linspace(-10, 10, 501)
        return float(self.density(axis, axis).values.sum() * (axis[1] - axis[0]) ** 2)

    @cached_property
    def moved_by_swapping(self) -> float:
        """The share of the probability that lies elsewhere when the other variable comes first."""
        draws = self.model.sample(20_000)
        swapped = ProductArray(self.order[::-1], self.m).fit(self.X)
        return float(np.mean(np.maximum(1 - swapped.pdf(draws) / self.model.pdf(draws), 0)))

    @cached_property
    def fitted_tilt(self) -> float:
        """The slope of the adaptive estimator's own strip, at the outer strip's centreline."""
        ends = self._points(self.centres[0][OUTER] + np.array([-0.05, 0.05]), 0.0)
        partition = AdaptiveProduct(self.order).fit(self.X).conditionals_[1].partitions[0]
        low, high = partition.strips[partition.locate(ends)[0]].quantile(ends, 0.5)
        return float(high - low) / 0.1

    @property
    def quasars(self) -> pd.DataFrame:
        """The colour g-r and the redshift of the sample's quasars, for the last step."""
        return _quasars_and_model()[0]

    @property
    def redshift_model(self) -> ConditionalDensity:
        """The density of their redshift, given the colour."""
        return _quasars_and_model()[1]

    def _points(self, first: Any, second: Any) -> Floats:
        """Rows for the model, from values of the first and the second variable."""
        columns = [values.ravel() for values in np.broadcast_arrays(first, second)]
        return np.column_stack(columns)[:, self.order]


@cache
def _quasars_and_model() -> tuple[pd.DataFrame, ConditionalDensity]:
    rows = sample_catalogue().query("`class` == 'QSO' and not undetected_g and not undetected_r")
    quasars = pd.DataFrame({"g-r": rows["g"] - rows["r"], "redshift": rows["redshift"]})
    return quasars, ConditionalDensity().fit(quasars[["g-r"]].to_numpy(), quasars["redshift"])
