"""Tilt one strip: a robust regression of the variable's location and log scale on the features.

`data` has shape (q + 2, n): the features of `frame.py`, then the variable, then the rows' weights.
A strip is a range of its columns. Its `weights` are scaled to sum to its effective number of rows.
"""

import math

import numpy as np

from pdfe.core.jit import inner
from pdfe.core.linalg import cholesky, combine, shrink_factors, solve_lower, solve_upper
from pdfe.core.validation import Floats
from pdfe.density.frame import EXTRA_FEATURES, RADIUS

VALUE, WEIGHT = -2, -1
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
        count = np.uint64(min(_CHUNK, len(targets) - first))
        here, there = np.uint64(first), np.uint64(start + first)
        for j in range(size):
            on_target = on_one = on_itself = 0.0
            for i in range(count):
                weighted[i] = product = weights[here + i] * data[j, there + i]
                on_target += product * targets[here + i]
                on_one += product
                on_itself += product * data[j, there + i]
            out[j] += on_target
            gram[j, j] += on_itself
            gram[j, 0] += on_one if j else 0.0
            for k in range(1, j):
                total = 0.0
                for i in range(count):
                    total += weighted[i] * data[k, there + i]
                gram[j, k] += total
    cholesky(gram, size)
    solve_lower(gram, out, size)


@inner
def typical_size(values: Floats, weights: Floats) -> float:
    """The square of the mean of √|value|, with wild values capped. Nearly a median, and far cheaper."""
    mean = math.inf
    while True:
        cap, total, weight, capped = 10.0 * mean, 0.0, 0.0, 0
        for i in range(len(values)):
            total += weights[i] * min(math.sqrt(abs(values[i])), cap)
            weight += weights[i]
        before, mean = mean, total / weight
        for i in range(len(values)):
            capped += abs(values[i]) > 100.0 * mean * mean
        if capped == 0 or not mean < 0.8 * before:
            return mean * mean


@inner
def _shrink(evidence: Floats, first: int, stop: int, chance: float) -> None:
    """Pull coefficients towards zero by the share of their evidence that `chance` explains (James-Stein)."""
    total = 1e-300
    for k in range(first, stop):
        total += evidence[k] * evidence[k]
    for k in range(first, stop):
        evidence[k] *= max(0.0, 1.0 - chance / total)


@inner
def _inverse_scales(data: Floats, start: int, tilt: Floats, shrinks: Floats) -> None:
    """Fill in one over each row's scale, and set the scale's limits."""
    combine(tilt[LOG_SCALE], data, start, shrinks)
    low, high, total = math.inf, -math.inf, 0.0
    for i in range(len(shrinks)):
        low, high, total = min(low, shrinks[i]), max(high, shrinks[i]), total + shrinks[i]
    tilt[LIMITS, 0] = max(low, total / len(shrinks) - 12.0)
    tilt[LIMITS, 1] = min(high, total / len(shrinks) + 12.0)
    shrink_factors(shrinks, tilt[LIMITS, 0], tilt[LIMITS, 1])


@inner
def _standardise(
    data: Floats, start: int, weights: Floats, tilt: Floats, residuals: Floats, shrinks: Floats
) -> None:
    """Fill in the residuals over their scale, and set the scale's level so that they are of size one."""
    combine(tilt[LOCATION], data, start, residuals)
    values = data[VALUE, start:]
    for i in range(len(residuals)):
        residuals[i] = (values[i] - residuals[i]) * shrinks[i]
    # Where rows lie exactly on a plane, the scale stops at a millionth of the variable's own.
    least = -14.0 - 0.5 * (tilt[LIMITS, 0] + tilt[LIMITS, 1])
    level = max(math.log(typical_size(residuals, weights) / _GAUSSIAN_SIZE + 1e-300), least)
    shrink = math.exp(-level)
    for i in range(len(residuals)):
        residuals[i] *= shrink
        shrinks[i] *= shrink
    tilt[LOG_SCALE, 0] += level
    tilt[LIMITS, 0] += level
    tilt[LIMITS, 1] += level


@inner
def fit_tilt(
    data: Floats, start: int, weights: Floats, rows: float, steps: int, tilt: Floats, residuals: Floats
) -> Floats:
    """Improve `tilt` on len(residuals) rows by Fisher scoring, and leave their standardised residuals.

    The rows of `tilt`, shape (3, q), are LOCATION, LOG_SCALE and LIMITS. Only the scale uses the radius.
    Returns the Cholesky factor of the features' weighted sums of products.
    """
    count, size = len(residuals), tilt.shape[1]
    location, log_scale = tilt[LOCATION, :RADIUS], tilt[LOG_SCALE]
    shrinks, spare, gram = np.empty(count), np.empty(count), np.empty((size, size))
    given = size - EXTRA_FEATURES
    noise = rows / max(rows - size, 1.0)
    for step in range(steps + 1):
        _inverse_scales(data, start, tilt, shrinks)
        _standardise(data, start, weights, tilt, residuals, shrinks)
        if step == steps:
            break
        for i in range(count):
            spare[i] = weights[i] * (DEGREES + 1.0) / (DEGREES + residuals[i] ** 2) * shrinks[i] ** 2
        weighted_fit(data, start, spare, data[VALUE, start : start + count], gram, location)
        _shrink(location, 1, size - 1, given * noise)
        solve_upper(gram, location, size - 1)

        _standardise(data, start, weights, tilt, residuals, shrinks)
        combine(log_scale, data, start, spare)
        total = squares = 0.0
        for i in range(count):
            score = residuals[i] ** 2 / (DEGREES + residuals[i] ** 2)
            score *= (DEGREES + 1.0) * (DEGREES + 3.0) / (2.0 * DEGREES)
            spare[i] += score
            total, squares = total + weights[i] * score, squares + weights[i] * score * score
        weighted_fit(data, start, weights, spare, gram, log_scale)
        chance = noise * (squares / rows - (total / rows) ** 2)
        _shrink(log_scale, 1, size - 1, (given + 2.0) * chance)
        _shrink(log_scale, size - 1, size, 3.0 * chance)
        solve_upper(gram, log_scale, size)
        log_scale[0] -= total / rows
    return gram
