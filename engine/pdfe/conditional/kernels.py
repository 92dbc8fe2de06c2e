"""Share rows out among overlapping strips.

A strip has a share of the rows, a centre and a covariance over the inputs and the predicted variable, which
comes last. The covariance says how far the strip extends and how it is tilted. Arrays have the strips on
their last axis, so that every loop runs along them and vectorises. A missing input is NaN.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdfe.core.jit import inner, kernel
from pdfe.core.validation import Floats, Ints

Singles = NDArray[np.float32]

SHAPE_REACH = 5.0  # a strip's curve is tabulated this many scales to either side
_NEGLIGIBLE = 5.5  # nats below the likeliest strip


class Strips(NamedTuple):
    """Strips that overlap, and together hold all the rows."""

    shares: Floats  # (strips,)
    centres: Floats  # (variables, strips)
    covariances: Floats  # (variables, variables, strips)


class _View(NamedTuple):
    """The strips as seen through the variables that one row has, and room to work in."""

    order: Ints  # the variables that the row has, then the others from last to first
    exact: Floats  # the Cholesky factors of the covariances in that order, with the diagonal inverted
    factors: Singles  # the same in single precision
    centres: Singles
    heights: Singles  # the log of each strip's share times its density at its centre, less a constant
    whitened: Singles  # the row's offset from each strip
    logs: Singles
    near: Ints  # the strips that hold a share of the row
    parts: Floats  # and those shares


@inner
def _empty_view(strips: Strips) -> _View:
    size, count = strips.centres.shape
    return _View(
        np.empty(size, np.int64),
        np.empty((size, size, count)),
        np.empty((size, size, count), np.float32),
        np.empty((size, count), np.float32),
        np.empty(count, np.float32),
        np.empty((size, count), np.float32),
        np.empty(count, np.float32),
        np.empty(count, np.int64),
        np.empty(count),
    )


@inner
def _same_view(rows: Floats, noise: Floats, row: int) -> bool:
    """Whether a row has the gaps and the noise of the one before."""
    same = row > 0
    for j in range(rows.shape[1] if same else 0):
        same &= math.isnan(rows[row, j]) == math.isnan(rows[row - 1, j])
        same &= noise[row, j] == noise[row - 1, j]
    return same


@inner
def _round(doubles: Floats, singles: Singles) -> None:
    for k in range(len(doubles)):
        singles[k] = doubles[k]


@inner
def _look(strips: Strips, row: Floats, noise: Floats, view: _View) -> int:
    """Fill `view` for rows with the gaps of `row`, and variances `noise` on top. Counts its variables."""
    order, exact = view.order, view.exact
    size, count = strips.centres.shape
    known, last = 0, size - 1
    for j in range(size):
        if math.isnan(row[j]):
            order[last], last = j, last - 1
        else:
            order[known], known = j, known + 1
    heights = strips.shares.copy()
    for j in range(size):
        for i in range(j + 1):
            entry, source, pivot = exact[j, i], strips.covariances[order[j], order[i]], exact[i, i]
            for k in range(count):
                entry[k] = source[k]
            for before in range(i):
                one, other = exact[j, before], exact[i, before]
                for k in range(count):
                    entry[k] -= one[k] * other[k]
            if i < j:
                for k in range(count):
                    entry[k] *= pivot[k]
            else:
                extra = noise[order[j]]
                for k in range(count):
                    entry[k] = 1.0 / math.sqrt(max(entry[k] + extra, 1e-14))
                for k in range(count if j < known else 0):
                    heights[k] *= entry[k]
            _round(entry, view.factors[j, i])
        _round(strips.centres[order[j]], view.centres[j])
    usual = -0.5 * known  # about the mean log density of rows with these gaps, so that all rows compare
    for k in range(count):
        heights[k] = math.log(heights[k])
        usual += strips.shares[k] * heights[k]
    heights -= usual
    _round(heights, view.heights)
    return known


@inner
def _share_out(row: Floats, known: int, view: _View) -> tuple[int, float]:
    """Fill `near` and `parts`. Returns their length, and the row's log density less the usual one."""
    whitened, factors, centres, logs = view.whitened, view.factors, view.centres, view.logs
    count = len(logs)
    for k in range(count):
        logs[k] = view.heights[k]
    for j in range(known):
        value = np.float32(row[view.order[j]])
        for k in range(count):
            whitened[j, k] = value - centres[j, k]
        for i in range(j):
            for k in range(count):
                whitened[j, k] -= factors[j, i, k] * whitened[i, k]
        for k in range(count):
            whitened[j, k] *= factors[j, j, k]
            logs[k] -= np.float32(0.5) * whitened[j, k] * whitened[j, k]
    peak, passed = logs[0], 0
    for k in range(count):  # against the peak so far, which passes few that the true peak would not
        if logs[k] >= peak - np.float32(_NEGLIGIBLE):
            view.near[passed], peak, passed = k, max(peak, logs[k]), passed + 1
    kept, total = 0, 0.0
    for k in view.near[:passed]:
        if logs[k] >= peak - np.float32(_NEGLIGIBLE):
            view.near[kept], view.parts[kept] = k, math.exp(logs[k] - peak)
            total, kept = total + view.parts[kept], kept + 1
    for slot in range(kept):
        view.parts[slot] /= total
    return kept, peak + math.log(total)


@inner
def _expected(view: _View, known: int, slot: int, strip: int) -> float:
    """Where a strip's tilt puts the variable order[slot], which the row lacks."""
    value = float(view.centres[slot, strip])
    for i in range(known):
        value += view.factors[slot, i, strip] * view.whitened[i, strip]
    return value


@kernel
def gather(strips: Strips, rows: Floats, weights: Floats, normals: Floats, out: Floats) -> Floats:
    """For each strip, the weighted sums of the products of (variables, 1) over its share of the rows.

    Gaps are filled by a draw from the strip, made from `normals`. `out` gets each row as it was last filled.
    """
    size, count = strips.centres.shape
    sums = np.zeros((count, (size + 1) ** 2))
    view, no_noise, known = _empty_view(strips), np.zeros(rows.shape), 0
    filled, products = np.ones(size + 1), np.empty((size + 1) ** 2)
    for row in range(len(rows)):
        if not _same_view(rows, no_noise, row):
            known = _look(strips, rows[row], no_noise[row], view)
        for j in range(size):
            filled[j] = rows[row, j]
        for index in range(_share_out(rows[row], known, view)[0]):
            strip = view.near[index]
            for slot in range(known, size):
                value = (
                    _expected(view, known, slot, strip) + normals[row, slot] / view.exact[slot, slot, strip]
                )
                for i in range(known, slot):
                    value += view.exact[slot, i, strip] * normals[row, i]
                filled[view.order[slot]] = value
            if index == 0 or known < size:
                for j in range(size + 1):
                    for i in range(size + 1):
                        products[j * (size + 1) + i] = filled[j] * filled[i]
            part = view.parts[index] * weights[row]
            for j in range(len(products)):
                sums[strip, j] += part * products[j]
        for j in range(size):
            out[row, j] = filled[j]
    return sums.reshape((count, size + 1, size + 1))


@kernel
def add_roots(
    strips: Strips, rows: Floats, noise: Floats, shape: Singles, first: float, step: float, out: Singles
) -> Floats:
    """Add to `out` the square root of each row's density of its last variable, which is NaN, at the nodes
    first + step · (0, 1, …). `shape` is the strips' curve. Returns the log densities of the rows' inputs."""
    view, known, nodes = _empty_view(strips), 0, out.shape[1]
    masses, logs = np.zeros(nodes, np.float32), np.empty(len(rows))
    per_scale = (len(shape) - 1) / (2.0 * SHAPE_REACH)
    for row in range(len(rows)):
        if not _same_view(rows, noise, row):
            known = _look(strips, rows[row], noise[row], view)
        count, logs[row] = _share_out(rows[row], known, view)
        for index in range(count):
            strip = view.near[index]
            centre = min(max((_expected(view, known, known, strip) - first) / step, 0.0), nodes - 1.0)
            scale = max(1.0 / (view.exact[known, known, strip] * step), 0.6)
            start = max(int(centre - SHAPE_REACH * scale + 1.0), 0)
            reached = masses[start : min(int(centre + SHAPE_REACH * scale) + 1, nodes)]
            height, stride = np.float32(view.parts[index] / scale), per_scale / scale
            # Positions in the table have 16 binary places.
            position = np.uint64(65536.0 * max((start - centre) * stride + 0.5 * len(shape), 0.0))
            advance = np.uint64(65536.0 * stride)
            for node in range(len(reached)):
                reached[node] += height * shape[position >> np.uint64(16)]
                position += advance
        for node in range(nodes):
            out[row, node] += np.sqrt(masses[node])
            masses[node] = 0.0
    return logs


@kernel
def residuals(strips: Strips, rows: Floats, values: Floats, draws: Floats) -> Floats:
    """Each of `values` less the tilt, over the scale, in a strip that is drawn by how well it explains it."""
    view, no_noise, known = _empty_view(strips), np.zeros(rows.shape), 0
    out = np.zeros(len(rows))
    for row in range(len(rows)):
        if not _same_view(rows, no_noise, row):
            known = _look(strips, rows[row], no_noise[row], view)
        total, draw = 0.0, draws[row]
        for index in range(_share_out(rows[row], known, view)[0]):
            strip = view.near[index]
            per_scale = view.exact[known, known, strip]
            residual = (values[row] - _expected(view, known, known, strip)) * per_scale
            weight = view.parts[index] * per_scale / (1.0 + residual**2 / 15.0) ** 8 + 1e-300
            total += weight
            chance = weight / total
            if draw < chance:
                out[row], draw = residual, draw / chance
            else:
                draw = (draw - chance) / (1.0 - chance)
    return out
