"""The sums over every pair of a row and a Gaussian kernel.

Each pair has its own covariance T = kernel + noise to invert. The matrices are too small to vectorise, so
a block of rows is eliminated at once, and the innermost loop of every function runs across rows.

Shapes: `values` (n, d); `noise` (n, d, 1) variances or (n, d, d) covariances; and a mixture's `weights` (M,),
`means` (M, d) and `covariances` (M, d, d). All are in standard units.
"""

import numpy as np

from pdfe.core.jit import inner, kernel
from pdfe.core.validation import Floats, Ints
from pdfe.deconvolution.rows import StandardRows

LANES = 128  # rows in a block: enough to hide the cost of starting a loop, few enough to stay in cache
_LEAST_PIVOT = 1e-14

Kernels = tuple[Floats, Floats, Floats]


def log_densities(rows: StandardRows, mixture: Kernels, groups: Ints, kernel_groups: Ints) -> Floats:
    """The log density of each row under the mixture convolved with that row's noise, shape (n,)."""
    _require_shapes(rows, mixture)
    if len(groups) and (len(groups), len(kernel_groups)) != (len(rows), len(mixture[0])):
        raise ValueError("Give a group for every row and every kernel, or for none.")
    return _log_densities(rows.values, rows.noise, *mixture, groups, kernel_groups)


def kernel_sums(rows: StandardRows, mixture: Kernels) -> Floats:
    """Each kernel's sums over rows, weighted by its shares of the rows' weights.

    With y = T⁻¹r, the sums (M, d + 1, d + 1) hold yy' - T⁻¹, bordered by y, with the shares in the corner.
    """
    _require_shapes(rows, mixture)
    return _kernel_sums(rows.values, rows.noise, rows.weights, *mixture)


def row_moments(rows: StandardRows, mixture: Kernels) -> Floats:
    """The mean and the mean square of each row's true value, given the row and the mixture: (n, 2, d)."""
    _require_shapes(rows, mixture)
    return _row_moments(rows.values, rows.noise, *mixture)


def _require_shapes(rows: StandardRows, mixture: Kernels) -> None:
    (n, d), count = rows.values.shape, max(len(mixture[0]), 1)
    fitting = [(n,), (count,), (count, d), (count, d, d)]
    if [part.shape for part in (rows.weights, *mixture)] != fitting or rows.noise.shape not in [
        (n, d, 1),
        (n, d, d),
    ]:
        raise ValueError("The shapes of the rows and the mixture do not agree.")


@inner
def _load(values: Floats, noise: Floats, start: int, block: Floats) -> int:
    """Transpose rows into `block` (d + 1, d + 1, LANES): their noise, bordered by their values."""
    count, d = min(LANES, len(values) - start), values.shape[1]
    block[:] = 0.0
    for i in range(count):
        for a in range(d):
            block[d, a, i] = values[start + i, a]
            if noise.shape[2] == 1:
                block[a, a, i] = noise[start + i, a, 0]
            else:
                for b in range(a + 1):
                    block[a, b, i] = noise[start + i, a, b]
    return count


@inner
def _sweep(block: Floats, mean: Floats, covariance: Floats, invert: bool, out: Floats) -> None:
    """Gauss-Jordan elimination of T, bordered by r = value - mean, in the lower triangle of `out`.

    Leaves -r'T⁻¹r in out[d, d] and 1/det T in out[0, d]; with `invert`, also -T⁻¹ in out[:d, :d] and T⁻¹r in
    out[d, :d]. `out` is (d + 2, d + 1, LANES): the last row is scratch.
    """
    d = len(mean)
    for a in range(d):
        for b in range(a + 1):
            entry = covariance[a, b]
            for i in range(LANES):
                out[a, b, i] = block[a, b, i] + entry
        entry = mean[a]
        for i in range(LANES):
            out[d, a, i] = block[d, a, i] - entry
    for i in range(LANES):
        out[d, d, i] = 0.0
        out[0, d, i] = 1.0
    for k in range(d):
        for i in range(LANES):
            inverse = 1.0 / max(out[k, k, i], _LEAST_PIVOT)
            out[k, k, i] = -inverse
            out[0, d, i] *= inverse
        first = 0 if invert else k + 1
        for a in range(first, d + 1):
            if a == k:
                continue
            row, column = max(a, k), min(a, k)
            for i in range(LANES):
                entry = out[row, column, i]
                out[d + 1, a, i] = entry
                out[row, column, i] = -entry * out[k, k, i]
            for b in range(first, a + 1):
                if b != k:
                    for i in range(LANES):
                        out[a, b, i] -= out[row, column, i] * out[d + 1, b, i]


@inner
def _exp(x: float) -> float:
    """exp(x) for x <= 0, as exp(x / 1024) ** 1024. Unlike the C library's, it vectorises."""
    t = max(x, -400.0) / 1024
    y = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * (1 / 720 + t / 5040))))))
    for _ in range(10):
        y *= y
    return y if x > -400.0 else 0.0


@inner
def _shares(
    block: Floats, weights: Floats, means: Floats, covariances: Floats, swept: Floats, shares: Floats,
    log_density: Floats, groups: Ints, kernel_groups: Ints,
) -> None:  # fmt: skip
    """Each kernel's share of each row into shares[0] (M, LANES), and the rows' log densities.

    `swept` has room for one sweep, or for all M, which are then inverted and kept. If groups are given, a
    row gets nothing from the kernels of its own group.
    """
    count, d = means.shape
    keep = len(swept) == count
    nearest, total = np.full(LANES, -np.inf), np.zeros(LANES)
    for j in range(count):
        out = swept[j if keep else 0]
        _sweep(block, means[j], covariances[j], keep, out)
        for i in range(len(groups)):
            if groups[i] == kernel_groups[j]:
                out[d, d, i] = -np.inf
        weight = weights[j]
        for i in range(LANES):
            shares[0, j, i] = weight * np.sqrt(out[0, d, i])
            shares[1, j, i] = 0.5 * out[d, d, i]
            nearest[i] = max(nearest[i], 0.5 * out[d, d, i])
    for j in range(count):
        for i in range(LANES):
            shares[0, j, i] *= _exp(shares[1, j, i] - nearest[i])
            total[i] += shares[0, j, i]
    for i in range(len(log_density)):
        log_density[i] = np.log(total[i]) + nearest[i] - 0.5 * d * np.log(2 * np.pi)
    for i in range(LANES):
        total[i] = 1.0 / total[i] if i < len(log_density) else 0.0
    for j in range(count):
        for i in range(LANES):
            shares[0, j, i] *= total[i]


@kernel
def _log_densities(
    values: Floats, noise: Floats, weights: Floats, means: Floats, covariances: Floats, groups: Ints,
    kernel_groups: Ints,
) -> Floats:  # fmt: skip
    n, d = values.shape
    block, swept = np.empty((d + 1, d + 1, LANES)), np.empty((1, d + 2, d + 1, LANES))
    shares, result = np.empty((2, len(weights), LANES)), np.empty(n)
    for start in range(0, n, LANES):
        rows = slice(start, start + _load(values, noise, start, block))
        _shares(block, weights, means, covariances, swept, shares, result[rows], groups[rows], kernel_groups)
    return result


@kernel
def _kernel_sums(
    values: Floats, noise: Floats, row_weights: Floats, weights: Floats, means: Floats, covariances: Floats
) -> Floats:
    n, d = values.shape
    count, no_groups = len(weights), np.empty(0, np.int64)
    block, swept = np.empty((d + 1, d + 1, LANES)), np.empty((count, d + 2, d + 1, LANES))
    shares, log_density = np.empty((2, count, LANES)), np.empty(n)
    sums = np.zeros((count, d + 1, d + 1))
    for start in range(0, n, LANES):
        rows = slice(start, start + _load(values, noise, start, block))
        _shares(block, weights, means, covariances, swept, shares, log_density[rows], no_groups, no_groups)
        block_weights = row_weights[rows]
        for j in range(count):
            for i in range(len(block_weights)):
                shares[0, j, i] *= block_weights[i]
            for a in range(d + 1):
                total = 0.0
                for i in range(LANES):
                    total += shares[0, j, i] * (swept[j, d, a, i] if a < d else 1.0)
                sums[j, d, a] += total
                sums[j, a, d] = sums[j, d, a]
            for a in range(d):
                for b in range(a + 1):
                    total = 0.0
                    for i in range(LANES):
                        total += shares[0, j, i] * (swept[j, d, a, i] * swept[j, d, b, i] + swept[j, a, b, i])
                    sums[j, a, b] += total
                    sums[j, b, a] = sums[j, a, b]
    return sums


@kernel
def _row_moments(
    values: Floats, noise: Floats, weights: Floats, means: Floats, covariances: Floats
) -> Floats:
    n, d = values.shape
    count, no_groups = len(weights), np.empty(0, np.int64)
    block, swept = np.empty((d + 1, d + 1, LANES)), np.empty((1, d + 2, d + 1, LANES))
    shares, log_density, result = np.empty((2, count, LANES)), np.empty(n), np.empty((n, 2, d))
    out, mean, variance = swept[0], np.empty(LANES), np.empty(LANES)
    for start in range(0, n, LANES):
        rows = slice(start, start + _load(values, noise, start, block))
        _shares(block, weights, means, covariances, swept, shares, log_density[rows], no_groups, no_groups)
        sums = np.zeros((2, d, LANES))
        for j in range(count):
            _sweep(block, means[j], covariances[j], True, out)
            for c in range(d):
                for i in range(LANES):
                    mean[i], variance[i] = means[j, c], covariances[j, c, c]
                for a in range(d):
                    factor = covariances[j, c, a]
                    if factor == 0.0:  # factorised kernels
                        continue
                    for i in range(LANES):
                        mean[i] += factor * out[d, a, i]
                    for b in range(a + 1):
                        both = factor * covariances[j, c, b] * (1.0 if a == b else 2.0)
                        for i in range(LANES):
                            variance[i] += both * out[a, b, i]
                for i in range(LANES):
                    sums[0, c, i] += shares[0, j, i] * mean[i]
                    sums[1, c, i] += shares[0, j, i] * (variance[i] + mean[i] * mean[i])
        for i in range(rows.stop - start):
            for c in range(d):
                result[start + i, 0, c], result[start + i, 1, c] = sums[0, c, i], sums[1, c, i]
    return result
