"""Turn a user's table into columns that have a density: finite, varying, independent, and without ties."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdfe.core.copies import without_copies
from pdfe.core.validation import (
    Floats,
    Ints,
    Table,
    as_matrix,
    column_labels,
    quoted,
    require_finite,
    require_shape,
)
from pdfe.core.weights import as_weights, effective_rows
from pdfe.density.curve import Curve, fit_curve
from pdfe.density.frame import FARTHEST_GIVEN
from pdfe.density.ties import Limit, merge_repeats, spread_ties
from pdfe.errors import InputError
from pdfe.work import blocks, map_threads

_SPARE_ROWS = 4  # beyond one per variable
_LEAST_WEIGHT = 1e-15  # of the mean; less is lost in every sum
_HEAVY_TAIL = 7.0  # the central 96% spans 3 interquartile ranges of a Gaussian, and 16 of a Cauchy


@dataclass(frozen=True, eq=False)
class Training:
    """The rows to fit, by column."""

    columns: Floats  # (d, n)
    names: list[str] | None
    medians: Floats
    spreads: Floats  # half the interquartile range
    heavy: np.ndarray  # which columns have very heavy tails
    weights: Floats  # (n,), above zero
    limits: list[tuple[Limit, ...]]  # per column

    @cached_property
    def scatter(self) -> tuple[Floats, Floats]:
        """The centre and scatter of a multivariate t, in units of the spreads from the medians."""
        return _robust_scatter(self._first_rows().clip(-FARTHEST_GIVEN, FARTHEST_GIVEN), self.weights)

    @cached_property
    def warped_scatter(self) -> tuple[Floats, Floats]:
        """`scatter`, with the heavy-tailed columns through asinh."""
        points = self._first_rows()
        plain = points.clip(-FARTHEST_GIVEN, FARTHEST_GIVEN)
        return _robust_scatter(np.where(self.heavy[:, None], np.arcsinh(points), plain), self.weights)

    def _first_rows(self) -> Floats:
        return (self.columns[:, :1024] - self.medians[:, None]) / self.spreads[:, None]

    def marginal(self, index: int) -> Curve:
        """The density of one column."""
        curve = fit_curve(self.columns[index], self.weights)
        for limit in self.limits[index]:
            curve = curve.ending_at(limit)
        return curve

    def require_independent(self) -> None:
        """Refuse columns of which one is a linear combination of others."""
        require_independent(self.columns, column_labels(self.names, len(self.columns)))


def _robust_scatter(points: Floats, row_weights: Floats) -> tuple[Floats, Floats]:
    distances = (points**2).sum(axis=0)
    for _ in range(4):
        weights = row_weights[: len(distances)] / (5 + distances)
        centre = points @ weights / weights.sum()
        centred = points - centre[:, None]
        scatter = (centred * weights) @ centred.T / weights.sum()
        scatter += 1e-12 * np.diag(1 + scatter.diagonal())
        distances = ((np.linalg.inv(np.linalg.cholesky(scatter)) @ centred) ** 2).sum(axis=0)
    return centre, scatter


def require_independent(columns: Iterable[Floats], labels: list[object]) -> None:
    """Refuse columns of which one is a linear combination of others: they span no volume."""
    thinned = np.array([column[:: 1 + len(column) // 4096] for column in columns])
    low, middle, high = np.sort(thinned).T[np.array([1, 5, 9]) * thinned.shape[1] // 10, :, None]
    spreads = np.where(high > low, high - low, np.ptp(thinned, axis=1, keepdims=True) + 1e-300)
    rows = np.vstack([(thinned - middle) / spreads, np.ones(thinned.shape[1])])
    rows /= np.abs(rows).max(axis=0)  # keeps a relation exact, and stops an outlier from faking one
    variances, directions = np.linalg.eigh(np.einsum("in,jn->ij", rows, rows))
    if variances[0] < 1e-11 * variances[-1]:
        guilty = [label for label, part in zip(labels, directions[:-1, 0], strict=True) if abs(part) > 1e-3]
        raise InputError(f"Columns {quoted(guilty)} are linearly dependent. Leave one of them out.")


def weighted_rows(
    X: Table, sample_weight: Table | None, least_rows: Callable[[int], int]
) -> tuple[Floats, list[str] | None, Floats]:
    """The checked rows of `X` without copies or rows of no weight, the columns' names, and the weights.

    `least_rows(number of variables)` is how many must remain.
    """
    matrix, names = as_matrix(X)
    least = least_rows(matrix.shape[1])
    weights = as_weights(sample_weight, len(matrix))
    if not (counted := weights > _LEAST_WEIGHT).all():
        matrix, weights = matrix[counted], weights[counted]
    require_shape(matrix, least)
    require_finite(matrix, names)
    lone = matrix.shape[1] == 1
    kept, kept_weights = merge_repeats(matrix[:, 0], weights) if lone else without_copies(matrix, weights)
    if least <= len(kept) < len(matrix):  # a handful of distinct rows is coarse rounding
        matrix, weights = matrix[kept], as_weights(kept_weights, len(kept))
    if effective_rows(weights) < 2:
        raise InputError("Nearly all the weight is on one row, which has no density. Check the weights.")
    return matrix, names, weights


def prepare(X: Table, shuffle: bool = False, sample_weight: Table | None = None) -> Training:
    """Check `X`, keep one of each row's copies, and spread the ties that remain.

    With `shuffle`, the first rows are a fair sample of all. The result is the same whatever order the rows
    came in.
    """
    matrix, names, weights = weighted_rows(X, sample_weight, lambda width: width + _SPARE_ROWS)
    rows, width = matrix.shape
    labels = column_labels(names, width)
    columns = np.empty((width, rows))
    map_threads(lambda block: np.copyto(columns[:, block], matrix[block].T), blocks(rows, 32_768))

    def summarise(index: int) -> tuple[float, float, bool, bool]:
        return _summarise(np.sort(columns[index]), labels[index])

    medians, spreads, heavy, tied = map(np.array, zip(*map_threads(summarise, range(width)), strict=True))
    if shuffle or tied.any():
        order = _shuffled_order(columns, weights, medians, spreads)
        columns, weights = np.take(columns, order, axis=1), weights[order]

    def untie(index: int) -> tuple[Limit, ...]:
        return spread_ties(columns[index], spreads[index], index) if tied[index] else ()

    return Training(columns, names, medians, spreads, heavy, weights, map_threads(untie, range(width)))


def _summarise(ordered: Floats, label: object) -> tuple[float, float, bool, bool]:
    rows = len(ordered)
    if ordered[0] == ordered[-1]:
        raise InputError(f"Column {label!r} is constant, so it has no density. Leave it out.")
    median, first, third = ordered[rows // 2], ordered[(rows - 1) // 4], ordered[~((rows - 1) // 4)]
    low, high = ordered[rows // 50], ordered[~(rows // 50)]
    commonest = np.searchsorted(ordered, median, "right") - np.searchsorted(ordered, median, "left")
    if 2 * commonest > rows:
        raise InputError(
            f"Column {label!r} is {median:g} in {commonest:,} of {rows:,} rows, so it has no density. "
            "Leave out the column, or those rows."
        )
    run = max(2, rows // 1000)  # shorter runs of one value are finer than any fit resolves
    tied = bool((ordered[run:] == ordered[:-run]).any())
    return median, (third - first) / 2, high - low > _HEAVY_TAIL * (third - first), tied


def _shuffled_order(columns: Floats, weights: Floats, medians: Floats, spreads: Floats) -> Ints:
    """A seeded shuffle of the rows as sorted along an irrational direction, on which only duplicates tie."""
    key = np.log(weights) / np.pi
    for index, column in enumerate(columns):
        key += (column - medians[index]) * (np.exp(index / 7) / spreads[index])
    return np.argsort(key)[np.random.default_rng(0).permutation(len(key))]
