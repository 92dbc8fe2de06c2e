"""Tilt one strip: a robust regression of the variable's location and log scale on the features.

`data` has shape (q + 1, n): the features of `frame.py`, and the variable last.
A strip is a range of its columns.
"""

import math

import numpy as np

from pdfe.core.jit import inner, lean
from pdfe.core.linalg import cholesky, combine, dot, shrink_factors, solve_lower, solve_upper
from pdfe.core.validation import Floats
from pdfe.density.frame import EXTRA_FEATURES, RADIUS

LOCATION, LOG_SCALE, LIMITS = range(3)
DEGREES = 6.0  # of the Student t whose weights make the regression robust
_CHUNK = 512
_GAUSSIAN_SIZE = 0.676  # `typical_size` of a standard Gaussian


@inner
def weighted_fit(
    data: Floats, start: int, weights: Floats, targets: Floats, gram: Floats, out: Floats
) -> None:
    """Least squares of `targets` on the features, left half solved: `gram` holds L, and `out` holds Lᵀ β.

    In that form each entry of `out` is the evidence for one feature beyond the earlier ones.
    """
    size = len(out)
    weighted = np.empty(_CHUNK)
    for j in range(size):
        out[j] = 0.0
        for k in range(size):
            gram[j, k] = 0.0
    for first in range(0, len(targets), _CHUNK):
        part = weighted[: min(_CHUNK, len(targets) - first)]
        weight = weights[first:]
        for j in range(size):
            feature = data[j, start + first :]
            for i in range(len(part)):
                part[i] = weight[i] * feature[i]
            out[j] += dot(part, targets[first:])
            for k in range(j + 1):
                gram[j, k] += dot(part, data[k, start + first :])
    cholesky(gram, size)
    solve_lower(gram, out, size)


@lean
def typical_size(values: Floats) -> float:
    """The square of the mean of √|value|, with wild values capped. Nearly a median, and far cheaper."""
    mean = math.inf
    while True:
        cap, total, capped = 10.0 * mean, 0.0, 0
        for i in range(len(values)):
            total += min(math.sqrt(abs(values[i])), cap)
        before, mean = mean, total / len(values)
        for i in range(len(values)):
            capped += abs(values[i]) > 100.0 * mean * mean
        if capped == 0 or not mean < 0.8 * before:
            return mean * mean


@lean
def _shrink(evidence: Floats, chance: float) -> None:
    """Pull coefficients towards zero by the share of their evidence that `chance` explains (James-Stein)."""
    kept = max(0.0, 1.0 - chance / (dot(evidence, evidence) + 1e-300))
    for k in range(len(evidence)):
        evidence[k] *= kept


@lean
def _standardise(
    data: Floats,
    start: int,
    location: Floats,
    log_scale: Floats,
    limits: Floats,
    residuals: Floats,
    shrinks: Floats,
) -> None:
    """Set the scale's level and limits; fill in the residuals over their scale, and the inverse scales."""
    rows = len(residuals)
    combine(location, data, start, residuals)
    combine(log_scale, data, start, shrinks)
    values = data[-1, start:]
    low, high, mean = math.inf, -math.inf, 0.0
    for i in range(rows):
        low, high, mean = min(low, shrinks[i]), max(high, shrinks[i]), mean + shrinks[i] / rows
    low, high = max(low, mean - 12.0), min(high, mean + 12.0)
    shrink_factors(shrinks, low, high)
    for i in range(rows):
        residuals[i] = (values[i] - residuals[i]) * shrinks[i]
    # Where rows lie exactly on a plane, the scale stops at a millionth of the variable's own.
    level = max(math.log(typical_size(residuals) / _GAUSSIAN_SIZE + 1e-300), -14.0 - mean)
    shrink = math.exp(-level)
    for i in range(rows):
        residuals[i] *= shrink
        shrinks[i] *= shrink
    log_scale[0] += level
    limits[0], limits[1] = low + level, high + level


@inner
def fit_tilt(data: Floats, start: int, steps: int, tilt: Floats, residuals: Floats) -> None:
    """Improve `tilt` on len(residuals) rows by Fisher scoring, and leave their standardised residuals.

    The rows of `tilt`, shape (3, q), are LOCATION, LOG_SCALE and LIMITS. Only the scale uses the radius.
    """
    rows, size = len(residuals), tilt.shape[1]
    location, log_scale, limits = tilt[LOCATION, :RADIUS], tilt[LOG_SCALE], tilt[LIMITS]
    shrinks, weights, targets = np.empty(rows), np.empty(rows), np.empty(rows)
    gram = np.empty((size, size))
    given = size - EXTRA_FEATURES
    noise = rows / max(rows - size, 1.0)
    for _ in range(steps):
        _standardise(data, start, location, log_scale, limits, residuals, shrinks)
        for i in range(rows):
            weights[i] = (DEGREES + 1.0) / (DEGREES + residuals[i] ** 2) * shrinks[i] ** 2
        weighted_fit(data, start, weights, data[-1, start : start + rows], gram, location)
        _shrink(location[1:], given * noise)
        solve_upper(gram, location, size - 1)

        _standardise(data, start, location, log_scale, limits, residuals, shrinks)
        combine(log_scale, data, start, targets)
        mean = square = 0.0
        for i in range(rows):
            score = (DEGREES + 1.0) * residuals[i] ** 2 / (DEGREES + residuals[i] ** 2)
            score *= (DEGREES + 3.0) / (2.0 * DEGREES)
            weights[i], targets[i] = 1.0, targets[i] + score
            mean, square = mean + score / rows, square + score * score / rows
        weighted_fit(data, start, weights, targets, gram, log_scale)
        _shrink(log_scale[1:RADIUS], (given + 2.0) * noise * (square - mean * mean))
        _shrink(log_scale[RADIUS:], 3.0 * noise * (square - mean * mean))
        solve_upper(gram, log_scale, size)
        log_scale[0] -= mean
    _standardise(data, start, location, log_scale, limits, residuals, shrinks)
