"""The default estimator."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations
from typing import Self

from pdfe.core.validation import Table
from pdfe.density.chain import ChainDensity, Order, resolve_order
from pdfe.density.conditional import Conditional, Partition
from pdfe.density.curve import Curve
from pdfe.density.tilted_strips import fit_conditional
from pdfe.density.training import prepare
from pdfe.work import map_threads

_FEW_ROWS = 5000  # up to here, averaging more is cheap and gains most
_MANY_ROWS = 200_000


class AdaptiveProduct(ChainDensity):
    """A product of conditionals over tilted strips, which are cut where the data ask for it.

    Inside a strip the variable's location and scale follow the earlier variables, and a maximum-entropy curve
    describes what is left. A tree cuts the strips, and the result is averaged over trees and variable orders.
    There is nothing to tune.

    Parameters
    ----------
    order : column indices or names, optional
        From the marginal to the most conditioned variable. By default several orders are averaged.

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

    def __init__(self, order: Order = None) -> None:
        self.order = order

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
        fits = SubsetFits(X, sample_weight)
        fits.fill(self, list(range(len(fits.training.columns))))
        return self


class SubsetFits:
    """Fits of subsets of one table's columns. A conditional that several subsets need is fitted once."""

    def __init__(self, X: Table, sample_weight: Table | None = None) -> None:
        self.training = prepare(X, shuffle=True, sample_weight=sample_weight)
        self._marginals: dict[int, Curve] = {}
        self._conditionals: dict[tuple[int, tuple[int, ...], int], Conditional] = {}

    def fit(self, columns: Sequence[int]) -> AdaptiveProduct:
        """A model of X[:, columns]."""
        model = AdaptiveProduct()
        self.fill(model, [int(column) for column in columns])
        return model

    def fill(self, model: AdaptiveProduct, columns: list[int]) -> None:
        """Give `model` its fitted state."""
        training = self.training
        training.require_independent(columns)
        names = training.names and [training.names[column] for column in columns]
        width, rows = len(columns), training.columns.shape[1]
        orders = _orders(width, rows) if model.order is None else [resolve_order(model.order, names, width)]
        chains = [[columns[slot] for slot in order] for order in orders]
        trees = _trees(rows, len(orders))
        links = [
            [(chain[level], tuple(sorted(chain[:level])), trees) for level in range(1, width)]
            for chain in chains
        ]

        absent = [column for column in columns if column not in self._marginals]
        self._marginals.update(zip(absent, map_threads(training.marginal, absent), strict=True))
        wanted = {link for chain in links for link in chain if link not in self._conditionals}
        slowest_first = sorted(wanted, key=lambda link: -len(link[1]))
        fitted = map_threads(lambda link: fit_conditional(training, *link), slowest_first)
        self._conditionals.update(zip(slowest_first, fitted, strict=True))

        model._remember_columns(names, width)
        model.marginals_ = [self._marginals[column] for column in columns]
        model.chains_ = [
            [Conditional((Partition.whole(order[0], model.marginals_[order[0]], rows),))]
            + [_renumbered(self._conditionals[link], columns) for link in chain]
            for order, chain in zip(orders, links, strict=True)
        ]


def _renumbered(conditional: Conditional, columns: list[int]) -> Conditional:
    """The conditional with its variables counted among `columns`."""
    variable, *given = map(columns.index, (conditional.variable, *conditional.given))
    frame = replace(conditional.partitions[0].frame, variable=variable, given=tuple(given))
    return Conditional(
        tuple(replace(partition, frame=frame) for partition in conditional.partitions), conditional.limits
    )


def _orders(width: int, rows: int) -> list[tuple[int, ...]]:
    """Orders that differ as much as they can, the columns' own first."""
    forward = tuple(range(width))
    if width <= 3:
        return list(permutations(forward))
    woven = forward[1::2] + forward[::2]
    orders = [forward, woven]
    if rows <= _FEW_ROWS:
        orders += [order[width // 2 :] + order[: width // 2] for order in orders]
    return list(dict.fromkeys(orders + [order[::-1] for order in orders]))


def _trees(rows: int, orders: int) -> int:
    """Trees per conditional: more where there are few orders to average over."""
    if orders > 2:
        return 2 if rows <= _FEW_ROWS else 1
    return 4 if rows <= _MANY_ROWS else 2
