"""The paper's estimator."""

import math
from numbers import Integral
from typing import Self

import numpy as np

from pdfe.core.validation import Floats, Table
from pdfe.core.weights import effective_rows
from pdfe.density.chain import ChainDensity, Order, resolve_order
from pdfe.density.conditional import Conditional, Partition
from pdfe.density.curve import Curve
from pdfe.density.frame import Frame
from pdfe.density.straight_strips import Layer, split_into_layers, straight_partition, strip_codes
from pdfe.density.training import prepare
from pdfe.errors import InputError
from pdfe.work import map_threads

MAX_STRIPS = 100
_FENCE = 7  # interquartile ranges


def default_strips(rows: int, variables: int) -> int:
    """Equation 4: about 100 rows in a strip."""
    if variables == 1:
        return 2
    return min(max(math.ceil((rows / 100) ** (1 / (variables - 1)) - 1e-9), 2), MAX_STRIPS)


def _grid_lines(marginal: Curve, rows: int, strips: int) -> Floats:
    """Equation 5. The authors' fence holds the outer lines, or one wild row would drag a centreline away."""
    outer = min(1 / rows, 0.5 / strips)
    lines = marginal.ppf(np.clip(np.arange(strips + 1) / strips, outer, 1 - outer))
    first, third = marginal.ppf([0.25, 0.75])
    fence = _FENCE * (third - first)
    lines[0] = max(lines[0], min(first, lines[1]) - fence)
    lines[-1] = min(lines[-1], max(third, lines[-2]) + fence)
    return lines


class ProductArray(ChainDensity):
    """The product array of conditionals of Farmer, Allen & Jacobs (2023), section 2.2.

    Grid lines cut each variable into strips of equal probability. Each conditional is fitted in every
    occupied cell of the earlier variables, and is interpolated linearly between centrelines.

    Parameters
    ----------
    order : column indices or names, optional
        From the marginal to the most conditioned variable. By default, the columns' own order.
    strips : int, optional
        Strips per axis, 2 to 100. By default, the paper's equation 4.

    Attributes
    ----------
    grid_lines_, centrelines_, marginals_ : one entry per column
    conditionals_ : list of Conditional, in `order_`

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(500, 2))
    >>> model = ProductArray().fit(X)
    >>> [len(lines) for lines in model.grid_lines_], int(model.conditionals_[1].partitions[0].counts.sum())
    ([6, 6], 500)
    """

    def __init__(self, order: Order = None, strips: int | None = None) -> None:
        self.order = order
        self.strips = strips

    def fit(self, X: Table, y: None = None, sample_weight: Table | None = None) -> Self:
        """Fit the density.

        Parameters
        ----------
        X : array-like or table of shape (n, d)
        y : ignored
        sample_weight : array-like of shape (n,), optional
            How much each row counts. Only the ratios matter, and a zero leaves its row out.

        Returns
        -------
        self
        """
        if self.strips is not None and not (
            isinstance(self.strips, Integral) and 2 <= self.strips <= MAX_STRIPS
        ):
            raise InputError(
                f"Strips per axis must be a whole number from 2 to {MAX_STRIPS}, not {self.strips!r}."
            )
        training = prepare(X, sample_weight=sample_weight)
        columns = training.columns
        width, rows = columns.shape
        training.require_independent()
        order = resolve_order(self.order, training.names, width)
        effective = round(effective_rows(training.weights))
        strips = int(self.strips or default_strips(effective, width))

        def cut(index: int) -> tuple[Curve, Floats, np.ndarray]:
            marginal = training.marginal(index)
            lines = _grid_lines(marginal, effective, strips)
            return marginal, lines, strip_codes(columns[index], lines)

        marginals, lines, codes = map(list, zip(*map_threads(cut, range(width)), strict=True))

        def group(level: int) -> list[Layer]:
            given = [codes[index] for index in order[:level]]
            return split_into_layers(columns[order[level]], training.weights, given, strips)

        chain = [Conditional((Partition.whole(order[0], marginals[order[0]], rows),))]
        slowest_first = map_threads(group, range(width - 1, 0, -1))
        for level in range(1, width):
            frame = Frame.plain(order[level], order[:level])
            partition = straight_partition(
                frame, slowest_first.pop(), [lines[index] for index in frame.given]
            )
            chain.append(Conditional((partition,), training.limits[frame.variable]))
        self._remember_columns(training.names, width)
        self.marginals_, self.grid_lines_ = marginals, lines
        self.chains_ = [chain]
        return self

    @property
    def centrelines_(self) -> list[Floats]:
        return [(lines[1:] + lines[:-1]) / 2 for lines in self.grid_lines_]
