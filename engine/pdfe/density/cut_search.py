"""Find the cut that most improves a strip's fit, from binned sums rather than by refitting.

A side may differ from the whole strip in its tilt, its scale, and two measures of shape.
"""

import math

import numpy as np

from pdfe.core.jit import inner, lean
from pdfe.core.linalg import cholesky, combine, dot, solve_upper
from pdfe.core.validation import Floats
from pdfe.density.frame import EXTRA_FEATURES, RADIUS
from pdfe.density.tilt import weighted_fit

MARKS = 7  # cuts tried along each direction
_PROBES = 48  # rows whose positions give the marks
_CHUNK = 256


@inner
def shape_scores(residuals: Floats) -> Floats:
    """Polynomials of degree 0 to 4 in the softly clipped residuals, orthonormal over the rows."""
    rows = len(residuals)
    scores = np.empty((5, rows))
    for degree in range(5):
        score = scores[degree]
        if degree == 0:
            for i in range(rows):
                score[i] = 1.0
        elif degree == 1:
            for i in range(rows):
                score[i] = residuals[i] / math.sqrt(1.0 + residuals[i] ** 2 / 9.0)
        else:
            for i in range(rows):
                score[i] = scores[1, i] * scores[degree - 1, i]
        for lower in range(degree):
            overlap = dot(score, scores[lower]) / rows
            for i in range(rows):
                score[i] -= overlap * scores[lower, i]
        scale = 1.0 / math.sqrt(dot(score, score) / rows + 1e-12)
        for i in range(rows):
            score[i] *= scale
    return scores


@inner
def candidate_directions(
    data: Floats, start: int, scores: Floats, location: Floats, normals: Floats
) -> Floats:
    """Along the tilt, the radius, the trend of the spread, and one random direction per row of `normals`."""
    size = len(location)
    given = size - EXTRA_FEATURES
    if given == 1:
        directions = np.zeros((1, size))
        directions[0, 1] = 1.0
        return directions
    directions = np.zeros((3 + len(normals), size))
    gram = np.empty((size, size))
    directions[0, RADIUS] = 1.0
    weighted_fit(data, start, scores[0], scores[2], gram, directions[1])
    for k in range(1, size - 1):
        directions[2, k] = location[k]
        for index in range(len(normals)):
            directions[3 + index, k] = normals[index, k - 1]
    for index in range(1, len(directions)):
        if index != 2:
            solve_upper(gram, directions[index], size)  # random ones become even in the strip's own spread
        directions[index, 0] = 0.0
    return directions


@inner
def _marks(data: Floats, start: int, rows: int, directions: Floats, phase: float) -> Floats:
    """Evenly spaced quantiles of a few rows along each direction, all shifted by `phase`."""
    marks = np.empty((len(directions), MARKS))
    probes = np.empty(min(rows, _PROBES))
    for index in range(len(directions)):
        combine(directions[index], data, start, probes)
        for i in range(1, len(probes)):
            value, slot = probes[i], i
            while slot > 0 and probes[slot - 1] > value:
                probes[slot] = probes[slot - 1]
                slot -= 1
            probes[slot] = value
        for mark in range(MARKS):
            below = int((mark + phase) / MARKS * (len(probes) - 1))
            marks[index, mark] = 0.5 * (probes[below] + probes[below + 1])
    return marks


@inner
def _binned_sums(data: Floats, start: int, scores: Floats, directions: Floats, marks: Floats) -> Floats:
    """Per direction, running sums up to each mark and over all rows: of the products of (1, axes, residual)
    with each other, as a lower triangle, and then of the two shape scores."""
    rows, size = scores.shape[1], directions.shape[1]
    width = (size * (size + 1) // 2 + 2 + 3) // 4 * 4
    sums = np.zeros((len(directions), MARKS + 1, width))
    products, along, bins = np.zeros((_CHUNK, width)), np.empty(_CHUNK), np.empty(_CHUNK, np.int64)
    terms = np.empty((size, _CHUNK))
    for first in range(0, rows, _CHUNK):
        count = min(_CHUNK, rows - first)
        slot = 0
        for j in range(size):
            axis = 0 < j < size - 1
            source = data[j, start + first :] if axis else scores[min(j, 1), first:]
            origin = data[j, start] if axis else 0.0
            for i in range(count):
                terms[j, i] = source[i] - origin
            for k in range(j + 1):
                for i in range(count):
                    products[i, np.uint64(slot)] = terms[j, i] * terms[k, i]
                slot += 1
        for k in range(2):
            for i in range(count):
                products[i, width - 1 - k] = scores[3 + k, first + i]
        for index in range(len(directions)):
            combine(directions[index], data, start + first, along[:count])
            for i in range(count):
                passed = 0
                for mark in range(MARKS):
                    passed += along[i] >= marks[index, mark]
                bins[i] = passed
            for i in range(count):
                chosen = np.uint64(bins[i])
                for k in range(0, width, 4):
                    at = np.uint64(k)
                    for lane in (np.uint64(0), np.uint64(1), np.uint64(2), np.uint64(3)):
                        sums[index, chosen, at + lane] += products[i, at + lane]
    for index in range(len(directions)):
        for mark in range(MARKS):
            for k in range(width):
                sums[index, mark + 1, k] += sums[index, mark, k]
    return sums


@lean
def _unexplained(sums: Floats, gram: Floats) -> float:
    """The sum of squared residuals that a new tilt would leave."""
    size, slot = len(gram), 0
    for j in range(size):
        for k in range(j + 1):
            gram[j, k] = sums[slot]
            slot += 1
    cholesky(gram, size)
    pivot = gram[size - 1, size - 1]
    return max(pivot * pivot if pivot < math.inf else 0.0, 1e-6 * sums[0])


@inner
def best_cut(
    data: Floats, start: int, scores: Floats, directions: Floats, phase: float, least_rows: float
) -> tuple[float, int, float]:
    """The greatest gain (twice the log likelihood ratio), and the direction and position that give it."""
    rows, size = scores.shape[1], directions.shape[1]
    marks = _marks(data, start, rows, directions, phase)
    sums = _binned_sums(data, start, scores, directions, marks)
    gram, right = np.empty((size, size)), np.empty(sums.shape[2])
    whole = _unexplained(sums[0, MARKS], gram)
    fourth = 0.0
    for i in range(rows):
        fourth += scores[1, i] ** 4 / rows
    variance_noise = max(0.5 * (fourth - 1.0), 0.2)  # one for a Gaussian
    best_gain, best_index, best_position = 0.0, 0, 0.0
    for index in range(len(directions)):
        for mark in range(MARKS):
            left = sums[index, mark]
            if min(left[0], rows - left[0]) < least_rows:
                continue
            for k in range(len(right)):
                right[k] = sums[index, MARKS, k] - left[k]
            left_squares, right_squares = _unexplained(left, gram), _unexplained(right, gram)
            left_free, right_free = left[0] - size + 1, right[0] - size + 1
            free = left_free + right_free
            pooled = (left_squares + right_squares) / free
            gain = free * math.log(whole / (left_squares + right_squares))
            gain -= left_free * math.log(left_squares / left_free / pooled) / variance_noise
            gain -= right_free * math.log(right_squares / right_free / pooled) / variance_noise
            gain += (left[-1] ** 2 + left[-2] ** 2) * rows / (left[0] * right[0])
            if gain > best_gain + 1e-6:  # rounding must not choose between cuts that part the same rows
                best_gain, best_index, best_position = gain, index, marks[index, mark]
    return best_gain, best_index, best_position
