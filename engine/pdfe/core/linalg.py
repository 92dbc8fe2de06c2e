"""Arithmetic for the insides of kernels, where a call to LAPACK or libm would cost more than the work."""

import math

import numpy as np

from pdfe.core.jit import inner
from pdfe.core.validation import Floats

_ROOT_HALF_BITS = int(np.sqrt(0.5).view(np.int64))
_LOG_TWO = math.log(2.0)


@inner
def cholesky(matrix: Floats, size: int) -> None:
    """Overwrite the lower triangle of matrix[:size, :size] with its factor L.

    A column that the earlier ones explain gets an infinite pivot, so that solves give it no weight.
    """
    for j in range(np.uint64(size)):
        rest = matrix[j, j]
        for k in range(j):
            rest -= matrix[j, k] * matrix[j, k]
        matrix[j, j] = math.sqrt(rest) if rest > 1e-12 * abs(matrix[j, j]) else math.inf
        per_pivot = 1.0 / matrix[j, j]
        for i in range(j + np.uint64(1), np.uint64(size)):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            matrix[i, j] = rest * per_pivot


@inner
def solve_lower(factor: Floats, vector: Floats, size: int) -> None:
    """Overwrite `vector` with L⁻¹ vector."""
    for i in range(size):
        rest = vector[i]
        for k in range(i):
            rest -= factor[i, k] * vector[k]
        vector[i] = rest / factor[i, i]


@inner
def solve_upper(factor: Floats, vector: Floats, size: int) -> None:
    """Overwrite `vector` with L⁻ᵀ vector."""
    for i in range(size - 1, -1, -1):
        rest = vector[i]
        for k in range(i + 1, size):
            rest -= factor[k, i] * vector[k]
        vector[i] = rest / factor[i, i]


@inner
def shrink_factors(log_scales: Floats, low: float, high: float) -> None:
    """Overwrite each value with exp(-value), after holding it between the limits."""
    for i in range(len(log_scales)):
        log_scales[i] = quick_exp(-min(max(log_scales[i], low), high))


@inner
def quick_log(value: float) -> float:
    """The logarithm of a positive number to 10⁻¹⁰, in steps that vectorise, where math.log does not."""
    bits = np.float64(value).view(np.int64)
    exponent = (bits - _ROOT_HALF_BITS) >> 52
    fraction = np.int64(bits - (exponent << 52)).view(np.float64)  # between √½ and √2
    ratio = (fraction - 1.0) / (fraction + 1.0)
    square = ratio * ratio
    series = 2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7 + square * (2 / 9 + square * (2 / 11)))))
    return float(np.int32(exponent) * _LOG_TWO + ratio * series)


@inner
def quick_exp(value: float) -> float:
    """exp of a number between -700 and 700, to a part in 10¹², in steps that vectorise."""
    exponent = np.rint(value * (1 / _LOG_TWO))
    x = value - exponent * _LOG_TWO
    square = x * x
    even = 1 + square * (
        1 / 2 + square * (1 / 24 + square * (1 / 720 + square * (1 / 40320 + square * (1 / 3628800))))
    )
    odd = 1 + square * (1 / 6 + square * (1 / 120 + square * (1 / 5040 + square * (1 / 362880))))
    return float((even + x * odd) * np.int64((np.int64(np.int32(exponent)) + 1023) << 52).view(np.float64))


@inner
def effective_weights(weights: Floats, out: Floats) -> float:
    """Fill `out` with the weights scaled to sum to the effective number of rows, and return that number."""
    total = squares = 0.0
    for i in range(len(out)):
        total, squares = total + weights[i], squares + weights[i] * weights[i]
    factor = total / squares
    for i in range(len(out)):
        out[i] = weights[i] * factor
    return max(total * factor, 1.0)


@inner
def dot(first: Floats, second: Floats) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@inner
def combine(coefficients: Floats, rows: Floats, start: int, out: Floats) -> None:
    """out = coefficients @ rows[:len(coefficients), start : start + len(out)], where rows[0] is all ones."""
    first, constant = np.uint64(start), coefficients[0]
    for i in range(len(out)):
        out[i] = constant
    for k in range(1, len(coefficients)):
        coefficient = coefficients[k]
        if coefficient != 0.0:
            for i in range(np.uint64(len(out))):
                out[i] += coefficient * rows[k, first + i]
