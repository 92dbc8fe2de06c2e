"""A fitted one-dimensional density as one flat array, and the kernels that read it.

Between the edges LOW and HIGH, x is mapped to w = t / (1 + √(1 + t²)) with t = (x - CENTRE) · SQUEEZE, and
the density of w is linear between equally spaced nodes. A tiny SQUEEZE makes the map linear; a large one
gives Cauchy tails. Beyond an edge the density falls as (1 + distance / REACH)⁻³, so it is nowhere zero.
"""

import math

import numpy as np

from pdfe.core.jit import inner, kernel
from pdfe.core.validation import Floats, Ints

# The header. The density of w at each of CELLS + 1 nodes follows it.
CENTRE, SQUEEZE, LOW, HIGH, LOW_REACH, HIGH_REACH, W_LOW, W_STEP, CELLS, TERMS, HEADER = range(11)
LEAST_DENSITY = 1e-300  # keeps the logarithm finite however far out a point lies


@inner
def to_w(x: float, centre: float, squeeze: float) -> tuple[float, float]:
    """w and dw/dt."""
    t = (x - centre) * squeeze
    root = math.sqrt(1.0 + t * t)
    slope = 1.0 / (root * (1.0 + root))
    return t * root * slope, slope


@inner
def fill_densities(curve: Floats, x: Floats, out: Floats) -> None:
    """Fill `out` with the density at each `x`."""
    centre, squeeze, low, high = curve[CENTRE], curve[SQUEEZE], curve[LOW], curve[HIGH]
    w_low, per_w, last = curve[W_LOW], 1.0 / curve[W_STEP], len(curve) - HEADER - 1 - 1e-9
    table = curve[HEADER:]
    positions = np.empty(len(x))
    for i in range(len(x)):  # apart from the look-up, so that the square roots vectorise
        w, out[i] = to_w(min(max(x[i], low), high), centre, squeeze)
        positions[i] = min(last, max(0.0, (w - w_low) * per_w))  # in this order, NaN becomes 0
    for i in range(len(x)):
        cell = np.uint32(positions[i])
        left = table[cell]
        out[i] *= (left + (positions[i] - cell) * (table[cell + np.uint32(1)] - left)) * squeeze
        beyond = max(low - x[i], x[i] - high)
        if beyond > 0.0:
            out[i] /= (1.0 + beyond / curve[LOW_REACH if x[i] < low else HIGH_REACH]) ** 3


@kernel
def _densities(curve: Floats, x: Floats) -> Floats:
    out = np.empty(len(x))
    fill_densities(curve, x, out)
    return out


@inner
def tail_masses(curve: Floats) -> tuple[float, float]:
    """The probability below LOW and above HIGH."""
    below = curve[HEADER] * to_w(curve[LOW], curve[CENTRE], curve[SQUEEZE])[1] * curve[LOW_REACH]
    above = curve[-1] * to_w(curve[HIGH], curve[CENTRE], curve[SQUEEZE])[1] * curve[HIGH_REACH]
    return 0.5 * curve[SQUEEZE] * below, 0.5 * curve[SQUEEZE] * above


@inner
def tabulate(header: Floats, shares: Floats, floor: float, curve: Floats) -> float:
    """Fill `curve` from each node's probability under the trapezoid rule, over a flat `floor` of that mass.

    Returns the mass, tails included, by which it had to be divided.
    """
    cells, per_step = len(shares) - 1, 1.0 / header[W_STEP]
    for k in range(HEADER):
        curve[k] = header[k]
    for g in range(cells + 1):
        curve[HEADER + g] = ((shares[g] if 0 < g < cells else 2.0 * shares[g]) + floor / cells) * per_step
    below, above = tail_masses(curve)
    total = 1.0 + floor + below + above
    for g in range(cells + 1):
        curve[HEADER + g] /= total
    return total


@inner
def node_probabilities(curve: Floats) -> Floats:
    """The CDF at each node."""
    table = curve[HEADER:]
    cumulative = np.empty(len(table))
    cumulative[0] = tail_masses(curve)[0]
    for g in range(1, len(table)):
        cumulative[g] = cumulative[g - 1] + 0.5 * (table[g - 1] + table[g]) * curve[W_STEP]
    return cumulative


@kernel
def _probabilities(curve: Floats, x: Floats) -> Floats:
    table, cumulative = curve[HEADER:], node_probabilities(curve)
    below, above = tail_masses(curve)
    out = np.empty(len(x))
    for i in range(len(x)):
        if x[i] < curve[LOW]:
            out[i] = below / (1.0 + (curve[LOW] - x[i]) / curve[LOW_REACH]) ** 2
        elif x[i] > curve[HIGH]:
            out[i] = 1.0 - above / (1.0 + (x[i] - curve[HIGH]) / curve[HIGH_REACH]) ** 2
        else:
            position = (to_w(x[i], curve[CENTRE], curve[SQUEEZE])[0] - curve[W_LOW]) / curve[W_STEP]
            cell = min(max(int(position), 0), len(table) - 2)
            part = position - cell
            mean = table[cell] + 0.5 * part * (table[cell + 1] - table[cell])
            out[i] = cumulative[cell] + part * mean * curve[W_STEP]
    return out


@kernel
def _quantiles(curves: Floats, offsets: Ints, which: Ints, levels: Floats) -> Floats:
    """Equal entries of `which` should be neighbours."""
    out = np.empty(len(levels))
    curve = cumulative = curves
    below = above = 0.0
    for i in range(len(levels)):
        if i == 0 or which[i] != which[i - 1]:
            curve = curves[offsets[which[i]] : offsets[which[i] + 1]]
            cumulative = node_probabilities(curve)
            below, above = tail_masses(curve)
        level = levels[i]
        if level < below:
            out[i] = curve[LOW] - curve[LOW_REACH] * (math.sqrt(below / level) - 1.0)
        elif 1.0 - level < above:
            out[i] = curve[HIGH] + curve[HIGH_REACH] * (math.sqrt(above / (1.0 - level)) - 1.0)
        else:
            cell, beyond = 0, len(cumulative) - 1
            while beyond - cell > 1:
                middle = (cell + beyond) // 2
                cell, beyond = (middle, beyond) if cumulative[middle] <= level else (cell, middle)
            left, right = curve[HEADER + cell], curve[HEADER + cell + 1]
            rest = (level - cumulative[cell]) / curve[W_STEP]
            part = 2.0 * rest / (left + math.sqrt(max(left * left + 2.0 * (right - left) * rest, 0.0)))
            w = curve[W_LOW] + (cell + part) * curve[W_STEP]
            x = curve[CENTRE] + 2.0 * w / (max(1.0 - w * w, 1e-300) * curve[SQUEEZE])
            out[i] = min(max(x, curve[LOW]), curve[HIGH])
    return out


def require_curves(curves: Floats, offsets: Ints) -> None:
    """Refuse `offsets` that do not part `curves` into tables of two nodes or more."""
    if offsets[0] < 0 or offsets[-1] > len(curves) or (np.diff(offsets) < HEADER + 2).any():
        raise ValueError("These are not the tables of fitted curves.")


def densities(curve: Floats, x: Floats) -> Floats:
    """The density at each `x`."""
    require_curves(curve, np.array([0, len(curve)]))
    return _densities(curve, x)


def probabilities(curve: Floats, x: Floats) -> Floats:
    """The CDF at each `x`."""
    require_curves(curve, np.array([0, len(curve)]))
    return _probabilities(curve, x)


def quantiles(curves: Floats, offsets: Ints, which: Ints, levels: Floats) -> Floats:
    """The quantile levels[i] of curve which[i]."""
    require_curves(curves, offsets)
    if which.shape != levels.shape or ((which < 0) | (which >= len(offsets) - 1)).any():
        raise ValueError("Each level needs the number of a curve.")
    order = np.argsort(which)
    out = np.empty(len(levels))
    out[order] = _quantiles(curves, offsets, which[order], levels[order])
    return out
