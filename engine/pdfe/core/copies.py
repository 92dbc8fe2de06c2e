"""Find rows that repeat one object, as cross-matches and repeated spectra do.

Counted twice, an object passes for structure in a fit, and for a fresh row in a test.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from pdfe.core.validation import Floats, Ints

_TELLING_COLUMNS = 3  # a cross-match repeats one survey's columns beside different ones from another
_MOST_PARTIAL_COPIES = 20  # more rows than this that agree in only some columns share a placeholder
_CROWDED = 0.2  # the share of rows with a neighbour one rounding step away, past which ties mean nothing

Hashes = NDArray[np.uint64]


def group_copies(values: Floats) -> Ints:
    """For each row of `values`, shape (n, d), the position of the row that stands for it and its copies.

    Copies agree in every column, or in three neighbouring ones. Where values are rounded so coarsely that
    different objects would tie about as often, as they always may in one column, no row is a copy.

    >>> group_copies(np.array([[19.52, 18.71], [20.13, 20.04], [19.52, 18.71]])).tolist()
    [0, 1, 0]
    """
    rows, width = values.shape
    positions = np.arange(rows)
    if width < 2:
        return positions
    measured = np.isfinite(values.T)
    hashes = [_hash(column, seed) for seed, column in enumerate(values.T)]
    enough = np.flatnonzero(measured.sum(axis=0) >= min(width, _TELLING_COLUMNS))
    pairs = [_tied_pairs(values, hashes, range(width), enough, rows)]
    for first in range(width - _TELLING_COLUMNS + 1 if width > _TELLING_COLUMNS else 0):
        columns = range(first, first + _TELLING_COLUMNS)
        complete = np.flatnonzero(measured[columns].all(axis=0))
        pairs.append(_tied_pairs(values, hashes, columns, complete, _MOST_PARTIAL_COPIES))
    one, other = np.concatenate(pairs, axis=1)
    if not len(one):
        return positions
    tied, ends = np.unique(np.concatenate([one, other]), return_inverse=True)
    links = coo_array((np.ones(len(one)), np.split(ends, 2)), shape=(len(tied), len(tied)))
    groups = connected_components(links, directed=False)[1]
    # The least values stand for a group, so that the choice does not depend on the order of the rows.
    order = np.lexsort(values[tied].T)
    positions[tied] = tied[order[np.unique(groups[order], return_index=True)[1]]][groups]
    return positions


def without_copies(values: Floats, weights: Floats | None = None) -> tuple[Ints, Floats | None]:
    """The positions of one row for each object, and its weight: the mean over its copies."""
    return one_of_each(group_copies(values), weights)


def one_of_each(groups: Ints, weights: Floats | None = None) -> tuple[Ints, Floats | None]:
    """`without_copies` for the result of `group_copies`."""
    kept = np.flatnonzero(groups == np.arange(len(groups)))
    if weights is None or len(kept) == len(groups):
        return kept, weights
    return kept, np.bincount(groups, weights)[kept] / np.bincount(groups)[kept]


def _hash(column: Floats, seed: int) -> Hashes:
    """Bits that look random, and are equal for equal values. All gaps are equal."""
    bits = np.where(np.isfinite(column), column + 0.0, np.nan).view(np.uint64)
    for factor in np.random.default_rng(seed).integers(2**64, size=2, dtype=np.uint64):
        bits = (bits ^ (bits >> np.uint64(32))) * (factor | np.uint64(1))
    return bits


def _tied_pairs(values: Floats, hashes: list[Hashes], columns: range, rows: Ints, most: int) -> Ints:
    """Pairs of `rows`, shape (2, pairs), that agree in `columns`, if chance does not explain so many."""
    none = np.empty((2, 0), np.int64)
    keys = np.sum([hashes[column] for column in columns], axis=0)[rows]
    if np.diff(np.sort(keys)).all():
        return none
    groups, distinct = pd.factorize(keys)  # numbered in the order of their first rows
    firsts, sizes = np.flatnonzero(np.diff(np.maximum.accumulate(groups), prepend=-1)), np.bincount(groups)
    neighbours = max(
        _count_neighbours(distinct - hashes[column][rows[firsts]], values[rows[firsts], column])
        for column in (columns[0], columns[-1])
    )
    copies = (firsts[groups] != np.arange(len(rows))) & (sizes[groups] <= most)
    # By chance, two rows lie one step apart twice as often as they coincide.
    if neighbours > _CROWDED * len(distinct) or copies.sum() <= 1.5 * neighbours:
        return none
    return np.array([rows[copies], rows[firsts[groups[copies]]]])


def _count_neighbours(others: Hashes, column: Floats) -> int:
    """How many rows have another with the same `others` and the next value of `column`."""
    alike = pd.Index(others).duplicated(keep=False)
    ranks = np.searchsorted(np.unique(column), column[alike]).astype(np.uint64)
    return int((np.diff(np.sort(others[alike] + ranks)) == 1).sum())
