"""Sums over every pair of a row and a Student-t kernel, for rows that lack some of their values.

A kernel's precision matrix gives the marginal of any pattern after an elimination among the absent bands
alone, so the cost follows the rows and not the patterns. The innermost loops run across kernels, which come
last in every array, so a row's result never depends on its neighbours.

Shapes: `values` and `undetected` (n, d); `scales` (K,), each kernel's weight over the root of its
determinant; `means` and `dropouts` (d, K); `precisions` (d, d, K).
"""

import numpy as np
from numpy.typing import NDArray

from pdfe.core.jit import inner, kernel
from pdfe.core.validation import Floats, Ints

FREEDOM = 8  # tails heavy enough for photometry, whose errors vary from row to row


@inner
def _invert(block: Floats, size: int, shares: Floats) -> None:
    """Gauss-Jordan elimination of a matrix A bordered by y, in block[: size + 1, : size + 1].

    Leaves -A⁻¹ in its place and A⁻¹y in the border, takes y'A⁻¹y from the corner, and divides `shares` by
    the root of det A. Only the lower triangle counts, and the last row of `block` is scratch.
    """
    count = len(shares)
    for pivot in range(size):
        for k in range(count):
            inverse = 1.0 / block[pivot, pivot, k]
            block[pivot, pivot, k] = -inverse
            shares[k] *= np.sqrt(inverse)
        for a in range(size + 1):
            if a == pivot:
                continue
            edge, kept = block[max(a, pivot), min(a, pivot)], block[-1, a]
            diagonal = block[pivot, pivot]
            for k in range(count):
                kept[k] = edge[k]
                edge[k] *= -diagonal[k]
            for b in range(a + 1):
                if b != pivot:
                    entry, other = block[a, b], block[-1, b]
                    for k in range(count):
                        entry[k] -= edge[k] * other[k]


@inner
def _weigh(
    row: Floats, undetected: NDArray[np.bool_], scales: Floats, means: Floats, precisions: Floats,
    dropouts: Floats, absent: Ints, offsets: Floats, block: Floats, shares: Floats,
) -> int:  # fmt: skip
    """Each kernel's term of the row's density into `shares`, but for a constant. Counts the `absent` bands.

    `offsets` gets the row less each mean, and `block` what `_invert` leaves of the absent bands' precisions,
    with 1 / (1 + squared distance / FREEDOM) in the corner.
    """
    d, count = means.shape
    size = 0
    for k in range(count):
        shares[k] = scales[k]
    for a in range(d):
        value = row[a]
        if np.isnan(value):
            absent[size] = a
            size += 1
            if undetected[a]:
                for k in range(count):
                    shares[k] *= dropouts[a, k]
        else:
            for k in range(count):
                offsets[a, k] = value - means[a, k]
                shares[k] *= 1.0 - dropouts[a, k]
    corner, slot = block[size, size], 0
    corner[:] = 0.0
    for a in range(d):
        missing = np.isnan(row[a])
        pull = block[size, slot] if missing else block[-1, 0]
        pull[:] = 0.0
        for b in range(d if missing else a):
            if not np.isnan(row[b]):
                for k in range(count):
                    pull[k] += precisions[a, b, k] * offsets[b, k]
        if missing:
            for b in range(slot + 1):
                other = absent[b]
                for k in range(count):
                    block[slot, b, k] = precisions[a, other, k]
            slot += 1
        else:
            for k in range(count):
                corner[k] += offsets[a, k] * (2.0 * pull[k] + precisions[a, a, k] * offsets[a, k])
    _invert(block, size, shares)
    power = FREEDOM + d - size
    for k in range(count):
        corner[k] = FREEDOM / (FREEDOM + max(corner[k], 0.0))
    if power % 2:
        for k in range(count):
            shares[k] *= np.sqrt(corner[k])
    for _ in range(power // 2):
        for k in range(count):
            shares[k] *= corner[k]
    return size


@kernel
def densities(
    values: Floats, undetected: NDArray[np.bool_], scales: Floats, means: Floats, precisions: Floats,
    dropouts: Floats,
) -> Floats:  # fmt: skip
    """Each row's density, but for the constant of a Student-t in as many variables as it has, shape (n,)."""
    d, count = means.shape
    absent, offsets = np.empty(d, np.int64), np.empty((d, count))
    block, shares, result = np.empty((d + 2, d + 1, count)), np.empty(count), np.empty(len(values))
    for i in range(len(values)):
        _weigh(values[i], undetected[i], scales, means, precisions, dropouts, absent, offsets, block, shares)
        total = 0.0
        for k in range(count):
            total += shares[k]
        result[i] = total
    return result


@kernel
def expected_sums(
    values: Floats, undetected: NDArray[np.bool_], weights: Floats, scales: Floats, means: Floats,
    precisions: Floats, dropouts: Floats,
) -> tuple[Floats, Floats]:  # fmt: skip
    """The E step: each kernel's sums over its share of the rows.

    The first, (d + 1, d + 1, K), is the lower triangle of the second moments about the kernel's mean,
    bordered by the first moments and the total, with far rows counting less. The second, (3, d, K), counts
    the rows in which each band is measured, not detected and not observed.
    """
    d, count = means.shape
    absent, offsets = np.empty(d, np.int64), np.ones((d + 1, count))
    block, shares, pull = np.empty((d + 2, d + 1, count)), np.empty(count), np.empty(count)
    moments, states = np.zeros((d + 1, d + 1, count)), np.zeros((3, d, count))
    for i in range(len(values)):
        row = values[i]
        size = _weigh(row, undetected[i], scales, means, precisions, dropouts, absent, offsets, block, shares)
        total = 1e-300
        for k in range(count):
            total += shares[k]
        factor, nearness = weights[i] / total, block[size, size]
        for k in range(count):
            shares[k] *= factor
            nearness[k] *= shares[k] * (1.0 + (d - size) / FREEDOM)
        for slot in range(size):
            a = absent[slot]
            for k in range(count):
                offsets[a, k] = -block[size, slot, k]
            for other in range(slot + 1):
                b = absent[other]
                for k in range(count):
                    moments[a, b, k] -= shares[k] * block[slot, other, k]
        for a in range(d + 1):
            for k in range(count):
                pull[k] = nearness[k] * offsets[a, k]
            for b in range(a + 1):
                for k in range(count):
                    moments[a, b, k] += pull[k] * offsets[b, k]
        for a in range(d):
            state = 1 if undetected[i, a] else 2 if np.isnan(row[a]) else 0
            for k in range(count):
                states[state, a, k] += shares[k]
    return moments, states


@kernel
def log_peaks(
    values: Floats, undetected: NDArray[np.bool_], weights: Floats, scales: Floats, means: Floats,
    precisions: Floats, dropouts: Floats,
) -> Floats:  # fmt: skip
    """For each row's pattern of gaps, the log of its chance plus the mean log height of the kernels."""
    d, count = means.shape
    absent, offsets = np.empty(d, np.int64), np.empty((d, count))
    block, shares, result = np.empty((d + 2, d + 1, count)), np.empty(count), np.empty(len(values))
    for i in range(len(values)):
        row = values[i] * 0.0  # only the gaps count
        size = _weigh(row, undetected[i], scales, means, precisions, dropouts, absent, offsets, block, shares)
        total = heights = 0.0
        for k in range(count):
            chance = weights[k]
            for a in range(d):
                chance *= (
                    dropouts[a, k] if undetected[i, a] else 1.0 if np.isnan(row[a]) else 1 - dropouts[a, k]
                )
            fall = 0.5 * (FREEDOM + d - size) * np.log(block[size, size, k])
            heights += chance * (np.log(shares[k] / chance) - fall)
            total += chance
        result[i] = np.log(total) + heights / total
    return result
