"""Fit one variable: place the edges, try a linear and two squeezing maps, and keep the likeliest.

Nothing is sorted. Each pass bins the rows, so the cost is linear and the row order is immaterial.
"""

import math

import numpy as np

from pdfe.core.jit import inner, kernel
from pdfe.core.linalg import effective_weights, quick_log
from pdfe.core.validation import Floats, Ints
from pdfe.density import curve_table as ct
from pdfe.density.chebyshev import chebyshev_basis, fit_series

SQUEEZE_PENALTY = 2.0  # nats by which a squeezing map must beat the linear one
FLOOR_ROWS = 0.3  # rows' worth of flat density under every fit, so that no gap is ruled out
OUTERMOST = 5
MAX_CELLS = 4096


@inner
def _extreme(values: Floats, sign: float) -> tuple[float, float]:
    """The least of sign · values, and the mean spacing of the few values next to it."""
    kept = min(OUTERMOST, len(values))
    least = np.full(kept, math.inf)
    bar = math.inf
    for i in range(len(values)):
        value = sign * values[i]
        if value < bar:
            slot = kept - 1
            while slot > 0 and least[slot - 1] > value:
                least[slot] = least[slot - 1]
                slot -= 1
            least[slot] = value
            bar = least[kept - 1]
    return sign * least[0], (bar - least[0]) / max(kept - 1, 1)


@inner
def _quartiles(values: Floats, weights: Floats, rows: float, low: float, high: float) -> tuple[float, float]:
    """The median and the interquartile range, from histograms that zoom in until they resolve them."""
    cells = 64
    marks = np.empty(3)
    for _ in range(60):
        counts = np.zeros(cells + 2)
        step = (high - low) / cells
        per_step = 1.0 / step
        for i in range(len(values)):
            counts[np.uint32(min(max((values[i] - low) * per_step + 1.0, 0.0), cells + 1.0))] += weights[i]
        cell, seen = 0, 0.0
        for quarter in range(3):
            wanted = 0.25 * (quarter + 1) * rows
            while seen + counts[cell] < wanted:
                seen += counts[cell]
                cell += 1
            marks[quarter] = low + (cell - 1 + (wanted - seen) / counts[cell]) * step
        if marks[2] - marks[0] > 3.0 * step or step < 1e-15 * max(abs(low), abs(high)):
            break
        low, high = marks[0] - step, marks[2] + step
    return marks[1], marks[2] - marks[0]


@inner
def _is_linear(header: Floats) -> bool:
    return header[ct.SQUEEZE] * (header[ct.HIGH] - header[ct.LOW]) < 1e-3


@inner
def bin_rows(values: Floats, weights: Floats, header: Floats, counts: Floats) -> None:
    """Fill `counts`, sharing each row's weight between its two nearest nodes."""
    centre, squeeze, w_low, cells = header[ct.CENTRE], header[ct.SQUEEZE], header[ct.W_LOW], header[ct.CELLS]
    per_w, linear = 1.0 / header[ct.W_STEP], _is_linear(header)
    positions = np.empty(min(len(values), 512))
    for g in range(len(counts)):
        counts[g] = 0.0
    for start in range(0, len(values), len(positions)):
        part, weight = values[start : start + len(positions)], weights[start:]
        for i in range(len(part)):
            w = 0.5 * (part[i] - centre) * squeeze if linear else ct.to_w(part[i], centre, squeeze)[0]
            positions[i] = min(max((w - w_low) * per_w, 0.0), cells - 1e-9)
        for i in range(len(part)):
            cell = np.uint32(positions[i])
            beyond = weight[i] * (positions[i] - cell)
            counts[cell] += weight[i] - beyond
            counts[cell + np.uint32(1)] += beyond


@inner
def _log_slopes(values: Floats, weights: Floats, rows: float, header: Floats) -> float:
    """The weighted sum of log(dw/dx) over the rows."""
    centre, squeeze = header[ct.CENTRE], header[ct.SQUEEZE]
    if _is_linear(header):
        return rows * math.log(0.5 * squeeze)
    total = 0.0
    for i in range(len(values)):
        total += weights[i] * quick_log(ct.to_w(values[i], centre, squeeze)[1])
    return total + rows * math.log(squeeze)


@inner
def _fit_on_map(
    values: Floats, weights: Floats, rows: float, header: Floats, basis: Floats
) -> tuple[Floats, float]:
    """The curve for the map and edges in `header`, and its penalised log likelihood."""
    w_low = ct.to_w(header[ct.LOW], header[ct.CENTRE], header[ct.SQUEEZE])[0]
    w_span = ct.to_w(header[ct.HIGH], header[ct.CENTRE], header[ct.SQUEEZE])[0] - w_low
    cells = basis.shape[1] - 1
    while True:
        header[ct.W_LOW], header[ct.W_STEP], header[ct.CELLS] = w_low, w_span / cells, cells
        counts = np.empty(cells + 1)
        bin_rows(values, weights, header, counts)
        fullest = 0.0
        for count in counts:
            fullest = max(fullest, count)
        if fullest < 10.0 + 8.0 * rows / (basis.shape[1] - 1) or 4 * cells > min(MAX_CELLS, 4 * rows):
            break
        cells *= 4  # a peak is too narrow for this grid
    if cells >= basis.shape[1]:
        basis = chebyshev_basis(cells + 1)
    shares, terms, merit = fit_series(counts, basis)
    header[ct.TERMS] = terms
    curve = np.empty(ct.HEADER + cells + 1)
    total = ct.tabulate(header, shares, FLOOR_ROWS / rows, curve)
    return curve, merit + _log_slopes(values, weights, rows, header) - rows * math.log(w_span * total)


@inner
def _fit_curve(values: Floats, weights: Floats, rows: float, basis: Floats) -> Floats:
    """`weights` sum to `rows`, the effective number of rows."""
    least, low_gap = _extreme(values, 1.0)
    greatest, high_gap = _extreme(values, -1.0)
    resolution = max(1e-15 * max(abs(least), abs(greatest)), 1e-290)
    median, spread = _quartiles(values, weights, rows, least - resolution, greatest + resolution)
    spread = max(spread, 1e-14 * abs(median), 1e-80 * (greatest - least), 1e-290)
    low_gap, high_gap = max(low_gap, spread / rows), max(high_gap, spread / rows)
    header = np.empty(ct.HEADER)
    header[ct.CENTRE] = median
    # Where rows stay dense up to an edge it is a hard one; where they thin out, the curve may run on.
    header[ct.LOW] = least - low_gap * min(max(0.5 * low_gap * rows / spread, 0.5), 6.0)
    header[ct.HIGH] = greatest + high_gap * min(max(0.5 * high_gap * rows / spread, 0.5), 6.0)
    header[ct.LOW_REACH], header[ct.HIGH_REACH] = 2.0 * low_gap, 2.0 * high_gap
    span = header[ct.HIGH] - header[ct.LOW]
    best, best_merit = header, -math.inf
    if span < 30.0 * spread:
        header[ct.SQUEEZE] = 1e-4 / span
        best, best_merit = _fit_on_map(values, weights, rows, header, basis)
        # Squeezing only helps tails that reach further than a Gaussian's.
        if span < spread * (1.6 * math.sqrt(2.0 * math.log(rows)) - 0.3) and best[ct.TERMS] <= 8:
            return best
    for width in (1.5, 0.5):
        header[ct.SQUEEZE] = 1.0 / (width * spread)
        curve, merit = _fit_on_map(values, weights, rows, header, basis)
        if merit - SQUEEZE_PENALTY <= best_merit:
            break
        best, best_merit = curve, merit - SQUEEZE_PENALTY
    return best


@kernel
def _fit_curves(values: Floats, weights: Floats, starts: Ints, stops: Ints) -> tuple[Floats, Ints]:
    offsets = np.zeros(len(starts) + 1, np.int64)
    packed, used = np.empty(0), 0
    basis = np.empty((0, 0))
    for k in range(len(starts)):
        group = values[starts[k] : stops[k]]
        worth = np.empty(len(group))
        rows = effective_weights(weights[starts[k] :], worth)
        nodes = max(12 << int(math.log2(rows + 0.5) / 3.0), 48) + 1  # doubles for eight times the rows
        if nodes != basis.shape[1]:
            basis = chebyshev_basis(nodes)
        curve = _fit_curve(group, worth, rows, basis)
        if used + len(curve) > len(packed):
            smaller, packed = packed, np.empty(2 * used + len(curve))
            for i in range(used):
                packed[i] = smaller[i]
        for i in range(len(curve)):
            packed[used + i] = curve[i]
        used += len(curve)
        offsets[k + 1] = used
    return packed[:used], offsets


def fit_curves(values: Floats, weights: Floats, starts: Ints, stops: Ints) -> tuple[Floats, Ints]:
    """Fit each group values[starts[k] : stops[k]]. Returns the curves end to end, and their offsets."""
    require_groups(values, weights, starts, stops)
    return _fit_curves(values, weights, starts, stops)


def require_groups(values: Floats, weights: Floats, starts: Ints, stops: Ints) -> None:
    """Refuse groups that would take a kernel outside its arrays."""
    first, last = starts.min(), stops.max()
    if first < 0 or last > min(len(values), len(weights)) or (stops - starts).min() < 1:
        raise ValueError("Each group must be a range of the values, with a row or more.")
    if not (
        np.isfinite(values[first:last]).all()
        and 1e-100 < weights[first:last].min() <= weights[first:last].max() < 1e100
    ):
        raise ValueError("The values must be finite, and the weights above zero.")
