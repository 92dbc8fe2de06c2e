"""Turn a user's table into columns that have a density: finite, varying, independent, and without ties."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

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
from pdfe.errors import InputError
from pdfe.work import blocks, map_threads

_SPARE_ROWS = 4  # beyond one per variable
_HEAVY_TAIL = 7.0  # the central 96% spans 3 interquartile ranges of a Gaussian, and 16 of a Cauchy


@dataclass(frozen=True, eq=False)
class Training:
    """The rows to fit, by column."""

    columns: Floats  # (d, n)
    names: list[str] | None
    medians: Floats
    spreads: Floats  # half the interquartile range
    heavy: np.ndarray  # which columns have very heavy tails

    def require_independent(self, chosen: list[int]) -> None:
        labels = column_labels(self.names, len(self.columns))
        require_independent([self.columns[index] for index in chosen], [labels[index] for index in chosen])


def require_independent(columns: Iterable[Floats], labels: list[object]) -> None:
    """Refuse columns of which one is a linear combination of others: they span no volume."""
    thinned = np.array([column[:: 1 + len(column) // 4096] for column in columns])
    low, middle, high = np.quantile(thinned, [0.1, 0.5, 0.9], axis=1, keepdims=True)
    spreads = np.where(high > low, high - low, np.ptp(thinned, axis=1, keepdims=True) + 1e-300)
    rows = np.vstack([(thinned - middle) / spreads, np.ones(thinned.shape[1])])
    rows /= np.abs(rows).max(axis=0)  # keeps a relation exact, and stops an outlier from faking one
    variances, directions = np.linalg.eigh(np.einsum("in,jn->ij", rows, rows))
    if variances[0] < 1e-11 * variances[-1]:
        guilty = [label for label, part in zip(labels, directions[:-1, 0], strict=True) if abs(part) > 1e-3]
        raise InputError(f"Columns {quoted(guilty)} are linearly dependent. Leave one of them out.")


def prepare(X: Table, shuffle: bool = False) -> Training:
    """Check `X` and spread its ties. With `shuffle`, the first rows are a fair sample of all.

    The result is the same whatever order the rows came in.
    """
    matrix, names = as_matrix(X)
    require_shape(matrix, least_rows=matrix.shape[1] + _SPARE_ROWS)
    require_finite(matrix, names)
    rows, width = matrix.shape
    labels = column_labels(names, width)
    columns = np.empty((width, rows))
    map_threads(lambda block: np.copyto(columns[:, block], matrix[block].T), blocks(rows, 32_768))

    def summarise(index: int) -> tuple[float, float, bool, bool]:
        return _summarise(np.sort(columns[index]), labels[index])

    medians, spreads, heavy, tied = map(np.array, zip(*map_threads(summarise, range(width)), strict=True))
    if shuffle or tied.any():
        columns = np.take(columns, _shuffled_order(columns, medians, spreads), axis=1)
    map_threads(
        lambda index: _spread_ties(columns[index], spreads[index], index), np.flatnonzero(tied).tolist()
    )
    return Training(columns, names, medians, spreads, heavy)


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


def _shuffled_order(columns: Floats, medians: Floats, spreads: Floats) -> Ints:
    """A seeded shuffle of the rows as sorted along an irrational direction, on which only duplicates tie."""
    key = np.zeros(columns.shape[1])
    for index, column in enumerate(columns):
        key += (column - medians[index]) * (np.exp(index / 7) / spreads[index])
    return np.argsort(key)[np.random.default_rng(0).permutation(len(key))]


def _spread_ties(column: Floats, spread: float, seed: int) -> None:
    """Space each run of equal values evenly over the rounding step, in place."""
    shuffle = np.random.default_rng(seed + 1).permutation(len(column))  # or ties would correlate the columns
    order = shuffle[np.argsort(column[shuffle], kind="stable")]
    values, starts, counts = np.unique(column[order], return_index=True, return_counts=True)
    step = np.quantile(np.diff(values), 0.5, method="lower")
    # One common value among continuous ones has no step: it gets a width that a fit can resolve.
    widths = np.maximum(step, 0.5 * spread * counts / len(column))
    places = (np.arange(len(column)) - np.repeat(starts, counts) + 0.5) / np.repeat(counts, counts)
    column[order] += (places - 0.5) * np.repeat(widths, counts)
