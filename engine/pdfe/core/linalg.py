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
    for i in range(size):
        for j in range(i + 1):
            rest = matrix[i, j]
            for k in range(j):
                rest -= matrix[i, k] * matrix[j, k]
            if j < i:
                matrix[i, j] = rest / matrix[j, j]
            else:
                matrix[i, i] = math.sqrt(rest) if rest > 1e-12 * abs(matrix[i, i]) else math.inf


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
    """Overwrite each value with exp(-value), after holding it between limits at most 24 apart.

    A series and seven squarings vectorise, where math.exp does not. They agree to a part in 10¹⁰.
    """
    middle = 0.5 * (low + high)
    factor = math.exp(-middle)
    for i in range(len(log_scales)):
        x = (middle - min(max(log_scales[i], low), high)) * (1 / 128)
        power = 1.0
        for k in range(7, 0, -1):
            power = 1.0 + power * x * (1.0 / k)
        for _ in range(7):
            power *= power
        log_scales[i] = factor * power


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
    """out = coefficients @ rows[:len(coefficients), start : start + len(out)]"""
    for i in range(len(out)):
        out[i] = 0.0
    for k in range(len(coefficients)):
        coefficient = coefficients[k]
        if coefficient != 0.0:
            row = rows[k, start:]
            for i in range(len(out)):
                out[i] += coefficient * row[i]
