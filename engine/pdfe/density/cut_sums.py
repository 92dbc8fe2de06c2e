"""The sums over a strip's rows from which every cut on offer can be judged.

They only choose among cuts, so single precision serves, once the axes are whitened within the strip.
"""

import math

import numpy as np

from pdfe.core.jit import inner
from pdfe.core.lanes import LANES, add_lanes
from pdfe.core.linalg import cholesky, solve_upper
from pdfe.core.validation import Floats

DIRECTIONS = 6  # tried in each strip, unless there is only one axis
MARKS = 7  # cuts tried along each direction
SHAPES = 4  # polynomials of the residual
SQUARED_WEIGHT, SKEW, TAILS = -3, -2, -1  # the last of the sums
_PROBES = 48  # rows whose positions give the marks
_CHUNK = 256


@inner
def whiten(data: Floats, start: int, factor: Floats, rows: float, terms: np.ndarray) -> None:
    """Fill the first rows of `terms` with the features, made uncorrelated and of size one by `factor`."""
    size, count = len(factor), terms.shape[1]
    exact = np.empty(_CHUNK)
    inverse, column = np.empty((size, size)), np.empty(size)
    for j in range(size):
        for k in range(size):
            column[k] = math.sqrt(rows) if k == j else 0.0
        solve_upper(factor, column, size)
        for k in range(size):
            inverse[j, k] = column[k]
    for first in range(0, count, _CHUNK):
        length, here, there = (
            np.uint64(min(_CHUNK, count - first)),
            np.uint64(first),
            np.uint64(start + first),
        )
        for j in range(size):
            for i in range(length):
                exact[i] = inverse[j, 0]
            for k in range(1, j + 1):
                coefficient = inverse[j, k]
                for i in range(length):
                    exact[i] += coefficient * data[k, there + i]
            for i in range(length):
                terms[j, here + i] = exact[i]


@inner
def shape_scores(residuals: Floats, weights: Floats, rows: float, scores: np.ndarray) -> float:
    """Fill `scores` with polynomials of degree 1 to 4 in the softly clipped residuals, orthonormal over the
    rows. Returns the mean fourth power of the first."""
    clipped = np.empty(len(residuals))
    m1 = m2 = m3 = m4 = m5 = m6 = m7 = m8 = 0.0
    for i in range(len(residuals)):
        clipped[i] = x = residuals[i] / math.sqrt(1.0 + residuals[i] ** 2 * (1 / 9))
        first, square = weights[i] * x, x * x
        third = first * square
        fifth = third * square
        m1, m2, m3, m4 = m1 + first, m2 + first * x, m3 + third, m4 + third * x
        m5, m6, m7, m8 = m5 + fifth, m6 + fifth * x, m7 + fifth * square, m8 + fifth * square * x
    moments = (rows, m1, m2, m3, m4, m5, m6, m7, m8)
    factor, series = np.empty((SHAPES + 1, SHAPES + 1)), np.empty(SHAPES + 1)
    for j in range(SHAPES + 1):
        for k in range(j + 1):
            factor[j, k] = moments[j + k] / rows
    cholesky(factor, SHAPES + 1)
    for shape in range(SHAPES):
        for k in range(SHAPES + 1):
            series[k] = k == shape + 1
        solve_upper(factor, series, SHAPES + 1)
        c0, c1, c2, c3, c4 = series[0], series[1], series[2], series[3], series[4]
        for i in range(len(clipped)):
            x = clipped[i]
            scores[shape, i] = c0 + x * (c1 + x * (c2 + x * (c3 + x * c4)))
    mean = m1 / rows
    return ((m4 - 4 * mean * m3 + 6 * mean**2 * m2) / rows - 3 * mean**4) / factor[1, 1] ** 4


@inner
def project(direction: np.ndarray, terms: np.ndarray, first: int, count: int, along: np.ndarray) -> None:
    here = np.uint64(first)
    for i in range(np.uint64(count)):
        along[i] = 0
    for k in range(1, len(direction)):
        coefficient = direction[k]
        if coefficient != 0:
            for i in range(np.uint64(count)):
                along[i] += coefficient * terms[k, here + i]


@inner
def place_marks(terms: np.ndarray, directions: np.ndarray, phase: float) -> np.ndarray:
    """Evenly spaced quantiles of a few rows along each direction, all shifted by `phase`."""
    marks = np.empty((len(directions), MARKS), np.float32)
    count = min(terms.shape[1], _PROBES)
    probes, ordered = np.empty(count, np.float32), np.empty(count, np.float32)
    ranks = np.empty(count, np.int32)
    for index in range(len(directions)):
        project(directions[index], terms, 0, count, probes)
        for i in range(count):
            ranks[i], ordered[i] = 0, np.inf
        for j in range(count):  # counting the smaller ones has no branch to mispredict, as a sort has
            probe = probes[j]
            for i in range(count):
                ranks[i] += probe < probes[i]
        for i in range(count):
            ordered[ranks[i]] = probes[i]
        for mark in range(MARKS):
            below = int((mark + phase) / MARKS * (count - 1))
            marks[index, mark] = 0.5 * (ordered[below] + ordered[below + 1])  # infinite among ties
    return marks


@inner
def binned_sums(terms: np.ndarray, weights: Floats, directions: np.ndarray, marks: np.ndarray) -> Floats:
    """Weighted sums between the marks of each direction, shape (directions, MARKS + 1, sums).

    `terms` holds the whitened features and the shape scores. The sums are of the products of (1, axes,
    residual) with each other, as a lower triangle, and at the end SQUARED_WEIGHT, SKEW and TAILS.
    """
    size, count = len(terms) - SHAPES, terms.shape[1]
    width = -(-(size * (size + 1) // 2 + 3) // LANES) * LANES
    cells = len(directions) * (MARKS + 1) * width
    sums, chunk_sums = np.zeros(cells), np.zeros(cells, np.float32)
    products = np.zeros((min(count, _CHUNK), width), np.float32)
    weighted, along = np.empty(_CHUNK, np.float32), np.empty(_CHUNK, np.float32)
    places = np.empty((DIRECTIONS, _CHUNK + 16), np.int32)
    for first in range(0, count, _CHUNK):
        length, here = np.uint64(min(_CHUNK, count - first)), np.uint64(first)
        slot = np.uint64(0)
        for j in range(size):
            one = j if j < size - 1 else size  # the residual takes the radius's place
            for i in range(length):
                weighted[i] = np.float32(weights[here + i]) * terms[one, here + i]
            for k in range(j + 1):
                other = k if k < j else one
                for i in range(length):
                    products[i, slot] = weighted[i] * terms[other, here + i]
                slot += np.uint64(1)
        for i in range(length):
            weight = np.float32(weights[here + i])
            products[i, SQUARED_WEIGHT] = weight * weight
            products[i, SKEW] = weight * terms[SKEW, here + i]
            products[i, TAILS] = weight * terms[TAILS, here + i]
        for index in range(len(directions)):
            project(directions[index], terms, first, int(length), along)
            for i in range(length):
                passed = np.float32(index * (MARKS + 1))
                for mark in range(MARKS):
                    passed += np.float32(1) if along[i] >= marks[index, mark] else np.float32(0)
                places[index, i] = np.int32(passed * np.float32(width))
        for lane in range(0, width, LANES):
            for i in range(length):
                start = np.int64(i) * width + lane
                if len(directions) == 1:
                    add_lanes(chunk_sums, places[0, i] + lane, products, start)
                    continue
                for index in range(DIRECTIONS):  # innermost, so that no addition waits for the one before
                    add_lanes(chunk_sums, places[index, i] + lane, products, start)
        for cell in range(cells):
            sums[cell] += chunk_sums[cell]
            chunk_sums[cell] = 0
    return sums.reshape((len(directions), MARKS + 1, width))
