"""The default estimator."""

from collections.abc import Sequence
from itertools import permutations
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np

from pdfe.core.validation import Table
from pdfe.density.chain import ChainDensity, Order, resolve_order
from pdfe.density.conditional import Conditional, Partition
from pdfe.density.curve import Curve
from pdfe.density.strip_curves import fit_strip_curves
from pdfe.density.tilted_strips import fit_conditional
from pdfe.density.training import Training, prepare
from pdfe.errors import InputError
from pdfe.work import map_threads

_SCANT_ROWS = 500
_FEW_ROWS = 5000  # up to here, averaging more is cheap and gains most
_MANY_ROWS = 200_000
_GAUSSIAN_SPREAD = 0.6745  # half the interquartile range of a standard Gaussian


class _Link(NamedTuple):
    """What decides a conditional."""

    variable: int
    given: tuple[int, ...]
    trees: int

    @classmethod
    def of(cls, variable: int, given: Sequence[int], trees: int) -> "_Link":
        return cls(variable, tuple(sorted(given)), trees if given else 1)


class AdaptiveProduct(ChainDensity):
    """A product of conditionals over tilted strips, which are cut where the data ask for it.

    Inside a strip the variable's location and scale follow the earlier variables, and a maximum-entropy curve
    describes what is left. A tree cuts the strips, and the result is averaged over trees and variable orders.
    There is nothing to tune.

    Parameters
    ----------
    order : column indices or names, optional
        From the marginal to the most conditioned variable. By default several orders are averaged.
    max_orders : int, optional
        Average over no more orders than this, with one tree each. Fewer are quicker to fit and to score, and
        a little less accurate. By default there are four to eight, from four variables on.

    Attributes
    ----------
    chains_ : a list of Conditional for each order
    conditionals_ : the first chain, in `order_`
    marginals_ : a Curve per column

    Examples
    --------
    >>> import numpy as np
    >>> x, noise = np.random.default_rng(0).normal(size=(2, 5000))
    >>> model = AdaptiveProduct().fit(np.column_stack([x, x**2 + 0.1 * noise]))
    >>> on_the_curve, off_it = model.pdf([[1.0, 1.0], [1.0, 2.0]])
    >>> bool(on_the_curve > 100 * off_it)
    True
    """

    def __init__(self, order: Order = None, max_orders: int | None = None) -> None:
        self.order = order
        self.max_orders = max_orders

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
        SharedFits(X, sample_weight).fill(self)
        return self


class SharedFits:
    """Fits of one table in several orders. A conditional that more than one of them needs is fitted once."""

    def __init__(self, X: Table, sample_weight: Table | None = None) -> None:
        self.training = prepare(X, shuffle=True, sample_weight=sample_weight)
        self.training.require_independent()
        self._links: dict[_Link, Conditional] = {}

    def fill(self, model: AdaptiveProduct) -> None:
        """Give `model` its fitted state."""
        width, rows = self.training.columns.shape
        orders, trees = _averaging(model, self.training.names, width, rows)
        chains = [
            [_Link.of(order[level], order[:level], trees) for level in range(width)] for order in orders
        ]
        marginals = [_Link.of(column, (), trees) for column in range(width)]
        wanted = {link for chain in [*chains, marginals] for link in chain}
        slowest_first = sorted(wanted - self._links.keys(), key=lambda link: -len(link.given))
        self._links.update(zip(slowest_first, map_threads(self._fit, slowest_first), strict=True))

        model._remember_columns(self.training.names, width)
        model.marginals_ = [self._links[link].partitions[0].curves[0] for link in marginals]
        model.chains_ = [[self._links[link] for link in chain] for chain in chains]

    def _fit(self, link: _Link) -> Conditional:
        if link.given:
            return fit_conditional(self.training, *link)
        curve = _marginal(self.training, link.variable)
        return Conditional((Partition.whole(link.variable, curve, len(self.training.weights)),))


def _marginal(training: Training, index: int) -> Curve:
    """Few rows show little of heavy tails, so those start from a Student t, as a strip's curve does."""
    width, rows = training.columns.shape
    if width == 1 or rows > _SCANT_ROWS or not training.heavy[index] or training.limits[index]:
        return training.marginal(index)
    centre, scale = training.medians[index], training.spreads[index] / _GAUSSIAN_SPREAD
    residuals = (training.columns[index] - centre) / scale
    curves = fit_strip_curves(residuals, training.weights, np.array([0, rows]), given=0)
    return curves.widened(np.array([scale]))[0].shifted(centre)


def _averaging(
    model: AdaptiveProduct, names: list[str] | None, width: int, rows: int
) -> tuple[list[tuple[int, ...]], int]:
    """The orders to average over, and the trees per conditional: more where the orders are few."""
    most = model.max_orders
    if most is not None and not (isinstance(most, Integral) and most >= 1):
        raise InputError(f"max_orders must be a whole number of 1 or more, not {most!r}.")
    orders = _orders(width, rows) if model.order is None else [resolve_order(model.order, names, width)]
    if most is not None and most < len(orders):
        return orders[:most], 1
    if len(orders) > 2:
        return orders, 2 if rows <= _FEW_ROWS else 1
    return orders, 4 if rows <= _MANY_ROWS else 2


def _orders(width: int, rows: int) -> list[tuple[int, ...]]:
    """Orders that differ as much as they can, each beside its reverse, and the columns' own first."""
    forward = tuple(range(width))
    orders = [forward, forward[1::2] + forward[::2]]
    if width <= 3:
        orders += permutations(forward)
    elif rows <= _FEW_ROWS:
        orders += [order[width // 2 :] + order[: width // 2] for order in orders]
    return list(dict.fromkeys(each for order in orders for each in (order, order[::-1])))
