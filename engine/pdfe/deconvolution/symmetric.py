"""Logarithms and exponentials of stacks of small symmetric matrices, shape (M, d, d).

A fit takes thousands of them. At this size Jacobi's rotations are quicker than a call to LAPACK.
"""

import math

import numpy as np

from pdfe.core.jit import inner, kernel
from pdfe.core.validation import Floats


def positive_with_logarithms(matrices: Floats) -> tuple[Floats, Floats]:
    """The matrices made positive definite, and the logarithms of those.

    Rounding can push the least eigenvalue of a very long kernel below zero.
    """
    return _positive_with_logarithms(_square(matrices))


def exponentials(matrices: Floats) -> Floats:
    return _exponentials(_square(matrices))


def _square(matrices: Floats) -> Floats:
    if matrices.ndim != 3 or matrices.shape[1] != matrices.shape[2]:
        raise ValueError(f"Expected a stack of square matrices, not the shape {matrices.shape}.")
    return np.ascontiguousarray(matrices, np.float64)


@inner
def _diagonalise(matrix: Floats, values: Floats, vectors: Floats) -> None:
    """Fill `values` with the eigenvalues, and the rows of `vectors` with their vectors. Spoils `matrix`."""
    d = len(matrix)
    for a in range(d):
        for b in range(d):
            vectors[a, b] = a == b
    for _ in range(30):
        rotated = False
        for p in range(d):
            for q in range(p):
                entry, gap = matrix[p, q], matrix[q, q] - matrix[p, p]
                if entry * entry <= 1e-22 * abs(matrix[p, p] * matrix[q, q]) + 1e-200:
                    continue
                rotated = True
                tangent = 2.0 * entry / (gap + math.copysign(math.sqrt(gap * gap + 4.0 * entry * entry), gap))
                cosine = 1.0 / math.sqrt(1.0 + tangent * tangent)
                sine = tangent * cosine
                first, second = matrix[p, p] - tangent * entry, matrix[q, q] + tangent * entry
                for k in range(d):
                    one, other = matrix[p, k], matrix[q, k]
                    matrix[p, k], matrix[q, k] = cosine * one - sine * other, sine * one + cosine * other
                    one, other = vectors[p, k], vectors[q, k]
                    vectors[p, k], vectors[q, k] = cosine * one - sine * other, sine * one + cosine * other
                matrix[p, p], matrix[q, q], matrix[p, q], matrix[q, p] = first, second, 0.0, 0.0
                for k in range(d):
                    matrix[k, p], matrix[k, q] = matrix[p, k], matrix[q, k]
        if not rotated:
            break
    for a in range(d):
        values[a] = matrix[a, a]


@inner
def _compose(values: Floats, vectors: Floats, out: Floats) -> None:
    for a in range(len(values)):
        for b in range(a + 1):
            total = 0.0
            for k in range(len(values)):
                total += values[k] * vectors[k, a] * vectors[k, b]
            out[a, b] = out[b, a] = total


@kernel
def _positive_with_logarithms(matrices: Floats) -> tuple[Floats, Floats]:
    positive, logarithms, d = matrices.copy(), matrices.copy(), matrices.shape[1]
    values, vectors = np.empty(d), np.empty((d, d))
    for j in range(len(matrices)):
        _diagonalise(logarithms[j], values, vectors)
        least = 1e-12
        for k in range(d):
            least = max(least, 1e-10 * values[k])
        for k in range(d):
            values[k] = max(values[k], least)
        _compose(values, vectors, positive[j])
        for k in range(d):
            values[k] = math.log(values[k])
        _compose(values, vectors, logarithms[j])
    return positive, logarithms


@kernel
def _exponentials(matrices: Floats) -> Floats:
    out, d = matrices.copy(), matrices.shape[1]
    values, vectors = np.empty(d), np.empty((d, d))
    for j in range(len(matrices)):
        _diagonalise(out[j], values, vectors)
        for k in range(d):
            values[k] = math.exp(values[k])
        _compose(values, vectors, out[j])
    return out
