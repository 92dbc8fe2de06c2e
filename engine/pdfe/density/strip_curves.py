"""The curves of a tree's strips. Their residuals have one location and scale, and mostly one shape.

So a small strip does not start from nothing. The residuals of all strips together bend a Student t into the
tree's common curve, and each strip's own bend that again. A penalty on each term holds back what few rows
cannot show. A strip that is large, has a hard edge or still fits badly is also fitted freely.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from pdfe.core.jit import inner, kernel
from pdfe.core.linalg import dot, effective_weights, quick_log
from pdfe.core.validation import Floats, Ints
from pdfe.density import curve_table as ct
from pdfe.density.chebyshev import bend, chebyshev_basis, order_score
from pdfe.density.curve import Curves
from pdfe.density.curve_fit import bin_rows, fit_curves, require_groups

_CELLS, _TERMS = 64, 12
_WIDTH, _REACH = 1.8, 200.0  # of the map and of the table, in units of the residuals' scale
_DEGREES = (100, 12, 5, 2, 1)  # of the Student t's on offer
_COMMON_FREEDOM, _OWN_FREEDOM = 0.6, 3.0  # the size expected of the first λ; later ones are smaller
_FLOOR_ROWS = 0.1  # rows' worth of flat density under every curve
_MANY_ROWS = 700
_BAD_SCORE = 1.5
_HARD_EDGE = 2.5  # rows that the curve expects beyond the strip's last one
MISFIT, ROWS, FREEDOM = range(3)


class _Grid(NamedTuple):
    header: Floats
    basis: Floats
    starts: Floats  # (candidates, nodes): the log probability of each node under each Student t


def fit_strip_curves(residuals: Floats, weights: Floats, bounds: Ints, given: int) -> Curves:
    """A curve for each strip, whose rows are bounds[k] : bounds[k + 1], tilted along `given` variables."""
    starts, stops = bounds[:-1], bounds[1:]
    require_groups(residuals, weights, starts, stops)
    smooth, notes = _fit_smoothly(residuals, weights, bounds, *_grid())
    tables = list(smooth)
    doubtful = np.flatnonzero((notes[MISFIT] > 0) | (notes[ROWS] > _MANY_ROWS))
    if len(doubtful):
        free, offsets = fit_curves(residuals, weights, starts[doubtful], stops[doubtful])
        gains = _gains(free, offsets, smooth[doubtful], residuals, weights, starts[doubtful], stops[doubtful])
        # The edges and the map of a free curve count as terms.
        costs = 1.5 * free[offsets[:-1] + ct.TERMS] + 3.8 - 1.2 * notes[FREEDOM, doubtful]
        for index in np.flatnonzero(gains * notes[ROWS, doubtful] > costs):
            tables[doubtful[index]] = free[offsets[index] : offsets[index + 1]]
    curves = Curves(np.concatenate(tables), np.cumsum([0, *map(len, tables)]))
    # A tilt lies closer to the rows that it was fitted to than to new ones.
    return curves.widened(1 + 0.5 * (given + 1) / notes[ROWS])


@cache
def _grid() -> _Grid:
    edge = ct.to_w(_REACH, 0.0, 1 / _WIDTH)[0]
    header = np.array([0, 1 / _WIDTH, -_REACH, _REACH, _REACH, _REACH, -edge, 2 * edge / _CELLS, _CELLS, 0])
    w = np.linspace(-edge, edge, _CELLS + 1)
    residual, stretch = _WIDTH * 2 * w / (1 - w**2), (1 + w**2) / (1 - w**2) ** 2
    degrees, scales = np.reshape(np.meshgrid(_DEGREES, np.exp(np.arange(-0.5, 0.3, 0.04))), (2, -1, 1))
    logs = np.log(stretch) - (degrees + 1) / 2 * np.log1p((residual / scales) ** 2 / degrees)
    logs -= np.log(np.trapezoid(np.exp(logs)))[:, None]
    return _Grid(header, chebyshev_basis(_CELLS + 1), logs)


@inner
def _misfits(counts: Floats, shares: Floats, rows: float) -> bool:
    """Whether the order statistics are off, or the rows end where the curve runs on."""
    for first, step in ((0, 1), (_CELLS, -1)):
        node, expected = first, 0.0
        while counts[node] == 0.0:
            node, expected = node + step, expected + rows * shares[node]
        if expected + 0.5 * rows * shares[node] > _HARD_EDGE:
            return True
    return order_score(counts, shares, rows) > _BAD_SCORE


@kernel
def _fit_smoothly(
    residuals: Floats, weights: Floats, bounds: Ints, header: Floats, basis: Floats, starts: Floats
) -> tuple[Floats, Floats]:
    """A table for each strip, and notes on it: MISFIT, its effective ROWS, and the curve's FREEDOM."""
    strips, nodes = len(bounds) - 1, _CELLS + 1
    tables, notes = np.empty((strips, ct.HEADER + nodes)), np.empty((3, strips))
    counts, all_counts, worth = np.empty((strips, nodes)), np.zeros(nodes), np.empty(len(residuals))
    for k in range(strips):
        rows = slice(bounds[k], bounds[k + 1])
        notes[ROWS, k] = effective_weights(weights[rows], worth[rows])
        bin_rows(residuals[rows], worth[rows], header, counts[k])
        for g in range(nodes):
            all_counts[g] += counts[k, g]
    best, best_likelihood = 0, -np.inf
    for index in range(len(starts)):
        likelihood = dot(all_counts, starts[index])
        if likelihood > best_likelihood:
            best, best_likelihood = index, likelihood
    shares, common = np.empty(nodes), np.empty(nodes)
    common_freedom = bend(all_counts, basis, starts[best], _TERMS, _COMMON_FREEDOM, shares)
    for g in range(nodes):
        common[g] = quick_log((shares[g] if 0 < g < _CELLS else 2.0 * shares[g]) + 1e-12)
    for k in range(strips):
        own_freedom = bend(counts[k], basis, common, _TERMS, _OWN_FREEDOM, shares) if strips > 1 else 0.0
        notes[FREEDOM, k] = own_freedom + common_freedom / strips
        notes[MISFIT, k] = _misfits(counts[k], shares, notes[ROWS, k])
        ct.tabulate(header, shares, _FLOOR_ROWS / notes[ROWS, k], tables[k])
        tables[k, ct.TERMS] = _TERMS
    return tables, notes


@kernel
def _gains(
    free: Floats, offsets: Ints, smooth: Floats, values: Floats, weights: Floats, starts: Ints, stops: Ints
) -> Floats:
    """The mean log density of each group's rows under its free curve, less that under its smooth one."""
    gains = np.empty(len(starts))
    for k in range(len(starts)):
        group, weight = values[starts[k] : stops[k]], weights[starts[k] : stops[k]]
        one, other = np.empty(len(group)), np.empty(len(group))
        ct.fill_densities(free[offsets[k] : offsets[k + 1]], group, one)
        ct.fill_densities(smooth[k], group, other)
        gain = total = 0.0
        for i in range(len(group)):
            gain += weight[i] * quick_log((one[i] + ct.LEAST_DENSITY) / (other[i] + ct.LEAST_DENSITY))
            total += weight[i]
        gains[k] = gain / total
    return gains
