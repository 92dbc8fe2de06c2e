"""Grow one tree of tilted strips: cut a strip for as long as a cut gains more than chance would."""

from functools import cache
from typing import NamedTuple

import numpy as np

from pdfe.core.jit import inner, kernel
from pdfe.core.linalg import combine, effective_weights
from pdfe.core.validation import Floats, Ints
from pdfe.density.cut_search import best_cut
from pdfe.density.cut_sums import DIRECTIONS
from pdfe.density.frame import EXTRA_FEATURES
from pdfe.density.tilt import LOCATION, LOG_SCALE, WEIGHT, fit_tilt, typical_size

START, STOP, DEPTH, FIRST_CHILD = range(4)
MAX_DEPTH = 40
MAX_NODES = 65_536
FIRST_LOOK = 1024  # rows
LAST_LOOK = 32_768  # what so many rows don't show gains under 0.001 nats a row; only one axis is worth more
_RANDOM_DIRECTIONS = DIRECTIONS - 3
_DRAWS = 251  # sets of random directions, used in turn


class Grown(NamedTuple):
    """A tree as it was grown, with a row for each node. Node 0 is the root."""

    nodes: Ints  # START and STOP of its rows, DEPTH, and FIRST_CHILD or 0
    tilts: Floats  # (nodes, 3, q), as in `tilt.py`
    cuts: Floats  # (nodes, q): cut @ features is negative in the first child
    spreads: Floats  # the typical size of cut @ features
    residuals: Floats  # of each row, in its strip


def grow(data: Floats, location: Floats, bar: float, seed: int) -> Grown:
    """Grow a tree on shuffled `data` (see `tilt.py`), and reorder that so that each node is a range of it.

    `location` is a first tilt, and a cut must gain `bar`.
    """
    size, rows = len(data) + WEIGHT - 1, data.shape[1]
    if size <= EXTRA_FEATURES or not rows or not np.isfinite(data.sum()):
        raise ValueError("A tree needs finite rows and a given variable.")
    room = min(MAX_NODES, rows // 5 + 1)
    grown = Grown(
        np.zeros((room, 4), np.int64),
        np.zeros((room, 3, size)),
        np.zeros((room, size)),
        np.zeros(room),
        np.empty(rows),
    )
    grown.nodes[0, STOP], grown.tilts[0, LOCATION] = rows, location
    count = _grow(data, *grown, *_draws(seed, size - EXTRA_FEATURES), float(bar))
    return Grown(
        grown.nodes[:count], grown.tilts[:count], grown.cuts[:count], grown.spreads[:count], grown.residuals
    )


@cache
def _draws(seed: int, given: int) -> tuple[Floats, Floats]:
    rng = np.random.default_rng([seed, given])
    return rng.normal(size=(_DRAWS, _RANDOM_DIRECTIONS, given)), rng.random(_DRAWS)


@inner
def _split(data: Floats, start: int, along: Floats) -> int:
    """Move the rows with a negative `along` to the front, keeping their order, and count them."""
    count, lefts = len(along), 0
    for i in range(count):
        lefts += along[i] < 0.0
    sources = np.empty(count, np.uint32)
    left, right = 0, lefts
    for i in range(count):
        before = along[i] < 0.0
        sources[np.uint64(left if before else right)] = i
        left, right = left + before, right + (not before)
    for k in range(1, len(data)):
        feature = data[k, start:]
        for i in range(count):
            along[i] = feature[sources[i]]
        for i in range(count):
            feature[i] = along[i]
    return lefts


@kernel
def _grow(
    data: Floats, nodes: Ints, tilts: Floats, cuts: Floats, spreads: Floats, residuals: Floats,
    normals: Floats, phases: Floats, bar: float,
) -> int:  # fmt: skip
    """Cut node 0 and its children in turn, while `nodes` has room. Returns the number of nodes."""
    size = tilts.shape[2]
    given = size - EXTRA_FEATURES
    least_rows = 8.0 + 3.0 * given
    last_look = LAST_LOOK if given > 1 else data.shape[1]
    spare = np.empty(data.shape[1])
    waiting, depth, count = np.zeros(MAX_DEPTH + 2, np.int64), 1, 1
    while depth:  # depth first, so that a strip's rows stay in the cache
        depth -= 1
        node = waiting[depth]
        start, rows = nodes[node, START], nodes[node, STOP] - nodes[node, START]
        can_cut = bar < np.inf and count + 2 <= len(nodes) and nodes[node, DEPTH] < MAX_DEPTH
        # A plain case shows in the first rows, which are a fair sample. Only a doubtful one needs them all.
        seen, gain = min(rows, FIRST_LOOK), 0.0
        while True:
            part, weights = residuals[start : start + seen], spare[:seen]
            effective = effective_weights(data[WEIGHT, start:], weights)
            factor = fit_tilt(data, start, weights, effective, 1 if node else 4, tilts[node], part)
            if can_cut and effective > 2 * least_rows - 0.5 and seen <= last_look:
                draw = node % len(phases)
                gain = best_cut(
                    data, start, weights, effective, part, factor, tilts[node, LOCATION], normals[draw],
                    phases[draw], least_rows, cuts[node],
                )  # fmt: skip
            if seen == rows or gain > (2.0 * bar if seen < last_look else bar):
                break
            seen = min(rows, 8 * seen, last_look) if seen < last_look else rows
        if not gain > bar:
            continue
        along = spare[:rows]
        combine(cuts[node], data, start, along)
        spreads[node] = typical_size(along[:seen], data[WEIGHT, start:])
        middle = start + _split(data, start, along)
        if not start < middle < start + rows:  # the search saw a gap that rounding made
            waiting[depth], nodes[node, DEPTH], depth = node, MAX_DEPTH, depth + 1
            continue
        nodes[node, FIRST_CHILD] = count
        for child in range(count, count + 2):
            nodes[child, START] = start if child == count else middle
            nodes[child, STOP] = middle if child == count else start + rows
            nodes[child, DEPTH] = nodes[node, DEPTH] + 1
            for k in range(size):
                tilts[child, LOCATION, k] = tilts[node, LOCATION, k]
                tilts[child, LOG_SCALE, k] = tilts[node, LOG_SCALE, k]
            waiting[depth], depth = child, depth + 1
        count += 2
    return count
