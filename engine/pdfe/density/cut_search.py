"""Find the cut that most improves a strip's fit, from binned sums rather than by refitting.

A side may differ from the whole strip in its tilt, its scale, and two measures of shape.
"""

import math

import numpy as np

from pdfe.core.jit import inner
from pdfe.core.linalg import quick_log, solve_upper
from pdfe.core.validation import Floats
from pdfe.density import cut_sums
from pdfe.density.cut_sums import DIRECTIONS, MARKS, SHAPES, SKEW, SQUARED_WEIGHT, TAILS
from pdfe.density.frame import EXTRA_FEATURES

_LEAST_PIVOT = 1e-5  # of a sum of squares; less is the noise of single precision


@inner
def _turn_to_curvature(
    terms: np.ndarray, weights: Floats, size: int, one: np.ndarray, other: np.ndarray
) -> None:
    """Turn two random directions towards those along which the residual's mean and its spread curve most."""
    weighted, turned = np.empty(len(weights), np.float32), np.empty(size, np.float32)
    for shape, direction in enumerate((one, other)):
        for _ in range(2 - shape):
            cut_sums.project(direction, terms, 0, len(weights), weighted)
            for i in range(len(weights)):
                weighted[i] *= np.float32(weights[i]) * terms[size + shape, i]
            length = 1e-30
            for k in range(1, size - 1):
                total = np.float32(0)
                for i in range(len(weights)):
                    total += weighted[i] * terms[k, i]
                turned[k], length = total, length + float(abs(total))
            for k in range(1, size - 1):
                direction[k] = turned[k] / length


@inner
def _directions(
    terms: np.ndarray, weights: Floats, factor: Floats, location: Floats, normals: Floats
) -> np.ndarray:
    """In whitened features: the radius, the trend of the spread, the tilt, and one per row of `normals`."""
    size = len(location)
    directions = np.zeros((1 if size == EXTRA_FEATURES + 1 else DIRECTIONS, size), np.float32)
    if len(directions) == 1:
        directions[0, 1] = 1.0
        return directions
    for k in range(1, size):
        if factor[k, k] == math.inf:
            continue
        trend = tilt = 0.0
        for i in range(len(weights)):
            trend += weights[i] * (terms[k, i] * terms[size + 1, i])
        for j in range(k, size - 1):
            tilt += factor[j, k] * location[j]
        directions[0, k], directions[1, k], directions[2, k] = factor[size - 1, k], trend, tilt
        for index in range(len(normals) if k < size - 1 else 0):
            directions[3 + index, k] = normals[index, k - 1]
    _turn_to_curvature(terms, weights, size, directions[3], directions[4])
    return directions


@inner
def _sides(bins: Floats) -> Floats:
    """The sums left of every cut, then right of every cut, then over the strip. Shape (sums, 2 cuts + 1)."""
    cuts = len(bins) * MARKS
    sides = np.empty((bins.shape[2], 2 * cuts + 1))
    for k in range(len(sides)):
        for index in range(len(bins)):
            left = right = 0.0
            for mark in range(MARKS):
                left, right = left + bins[index, mark, k], right + bins[index, MARKS - mark, k]
                sides[k, np.uint64(index * MARKS + mark)] = left
                sides[k, np.uint64(cuts + index * MARKS + MARKS - 1 - mark)] = right
        sides[k, 2 * cuts] = sides[k, 0] + sides[k, cuts]
    return sides


@inner
def _unexplained(sides: Floats, size: int) -> Floats:
    """The sum of squared residuals that a new tilt would leave on each side, by eliminating the axes from
    the triangles of all sides at once."""
    count = sides.shape[1]
    floors, ratios, inverse = np.empty((size, count)), np.empty(count), np.empty(count)
    for j in range(size):
        for i in range(count):
            floors[j, i] = _LEAST_PIVOT * sides[j * (j + 3) // 2, i]
    for pivot in range(size - 1):
        diagonal = sides[pivot * (pivot + 3) // 2]
        for i in range(count):
            inverse[i] = 1.0 / (diagonal[i] if diagonal[i] > floors[pivot, i] else math.inf)
        for j in range(pivot + 1, size):
            row = j * (j + 1) // 2
            for i in range(count):
                ratios[i] = sides[row + pivot, i] * inverse[i]
            for k in range(pivot + 1, j + 1):
                for i in range(count):
                    sides[row + k, i] -= ratios[i] * sides[k * (k + 1) // 2 + pivot, i]
    for i in range(count):
        ratios[i] = max(sides[(size - 1) * (size + 2) // 2, i], 10.0 * _LEAST_PIVOT * sides[0, i])
    return ratios


@inner
def _gains(sides: Floats, size: int, fourth: float, least_rows: float) -> Floats:
    """Twice the log likelihood ratio of each cut, on the scale of the sides' effective rows."""
    squares = _unexplained(sides, size)
    cuts = sides.shape[1] // 2
    per_noise = 1.0 / max(0.5 * (fourth - 1.0), 0.2)  # of a variance; one for a Gaussian
    gains = np.empty(cuts)
    for left in range(cuts):
        right = np.uint64(cuts + left)
        left_weight, right_weight = sides[0, left], sides[0, right]
        left_rows = left_weight**2 / sides[SQUARED_WEIGHT, left]
        right_rows = right_weight**2 / sides[SQUARED_WEIGHT, right]
        left_free = left_weight * (1.0 - (size - 1) / left_rows)
        right_free = right_weight * (1.0 - (size - 1) / right_rows)
        free, both = left_free + right_free, squares[left] + squares[right]
        gain = free * quick_log(squares[2 * cuts] / both)
        gain -= left_free * quick_log(squares[left] * free / (left_free * both)) * per_noise
        gain -= right_free * quick_log(squares[right] * free / (right_free * both)) * per_noise
        contrast = 1.0 / left_weight + 1.0 / right_weight
        gain += (sides[SKEW, left] ** 2 + sides[TAILS, left] ** 2) * contrast
        gain *= contrast / (1.0 / left_rows + 1.0 / right_rows)
        gains[left] = gain if (left_rows > least_rows - 0.5) & (right_rows > least_rows - 0.5) else 0.0
    return gains


@inner
def best_cut(
    data: Floats, start: int, weights: Floats, rows: float, residuals: Floats, factor: Floats,
    location: Floats, normals: Floats, phase: float, least_rows: float, cut: Floats,
) -> float:  # fmt: skip
    """The greatest gain. `cut` is filled so that cut @ features is zero on the cut that gives it.

    `factor` and `location` are from the strip's tilt. `normals` and `phase` are random draws.
    """
    size = len(location)
    terms = np.empty((size + SHAPES, len(residuals)), np.float32)
    cut_sums.whiten(data, start, factor, rows, terms)
    fourth = cut_sums.shape_scores(residuals, weights, rows, terms[size:])
    directions = _directions(terms, weights, factor, location, normals)
    marks = cut_sums.place_marks(terms, directions, phase)
    gains = _gains(_sides(cut_sums.binned_sums(terms, weights, directions, marks)), size, fourth, least_rows)
    best, best_gain = 0, 0.0
    for index in range(len(gains)):
        if gains[index] > 1.0001 * best_gain:  # rounding must not choose between cuts that part the same rows
            best, best_gain = index, gains[index]
    for k in range(size):
        cut[k] = directions[best // MARKS, k] * math.sqrt(rows)
    solve_upper(factor, cut, size)
    cut[0] -= marks[best // MARKS, best % MARKS]
    return best_gain
