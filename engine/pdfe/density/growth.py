"""Grow one tree of tilted strips: cut a strip for as long as a cut gains more than chance would."""

import numpy as np

from pdfe.core.jit import inner, int64, kernel
from pdfe.core.linalg import combine
from pdfe.core.validation import Floats, Ints
from pdfe.density.cut_search import best_cut, candidate_directions, shape_scores
from pdfe.density.frame import EXTRA_FEATURES
from pdfe.density.tilt import LOCATION, LOG_SCALE, fit_tilt, typical_size

START, STOP, DEPTH, FIRST_CHILD = range(4)
POSITION, SPREAD, DIRECTION = range(3)
MAX_DEPTH = 40
FIRST_LOOK = 1024  # rows
LAST_LOOK = 32_768  # what so many rows don't show gains under 0.001 nats a row; only one axis is worth more


@inner
def _split(data: Floats, start: int, along: Floats) -> int:
    """Move the rows with a negative `along` to the front, keeping their order, and count them."""
    spare = np.empty(len(along) + 1)
    lefts = np.uint64(0)
    for k in range(1, len(data)):
        feature = data[k, start:]
        lefts = rights = np.uint64(0)
        for i in range(len(along)):
            value, before = feature[i], along[i] < 0.0
            feature[lefts], spare[rights] = value, value
            lefts += np.uint64(before)
            rights += np.uint64(not before)
        for i in range(rights):
            feature[lefts + np.uint64(i)] = spare[i]
    return int64(lefts)


@kernel
def grow(
    data: Floats, nodes: Ints, tilts: Floats, cuts: Floats, residuals: Floats, normals: Floats,
    phases: Floats, bar: float,
) -> int:  # fmt: skip
    """Cut node 0 and its children in turn, while `nodes` has room. Returns the number of nodes.

    A cut must gain `bar`.
    `data` is reordered so that each node is a range of it, and `residuals` are those of the final strips.
    A row of `cuts` holds POSITION, SPREAD and then the direction. `normals` and `phases` are random draws.
    """
    size = len(data) - 1
    given = size - EXTRA_FEATURES
    least_rows = 8.0 + 3.0 * given
    last_look = LAST_LOOK if given > 1 else data.shape[1]
    node, count = 0, 1
    while node < count:
        start, rows = nodes[node, START], nodes[node, STOP] - nodes[node, START]
        can_cut = rows >= 2 * least_rows and count + 2 <= len(nodes) and nodes[node, DEPTH] < MAX_DEPTH
        gain, direction, position = 0.0, cuts[node, DIRECTION:], 0.0
        # A plain case shows in the first rows, which are a fair sample. Only a doubtful one needs them all.
        seen = min(rows, FIRST_LOOK)
        while True:
            part = residuals[start : start + seen]
            fit_tilt(data, start, 1 if node else 4, tilts[node], part)
            if can_cut and seen <= last_look:
                scores = shape_scores(part)
                draw = node % len(phases)
                candidates = candidate_directions(data, start, scores, tilts[node, LOCATION], normals[draw])
                gain, index, position = best_cut(data, start, scores, candidates, phases[draw], least_rows)
                direction = candidates[index]
            if seen == rows or gain > (2.0 * bar if seen < last_look else bar):
                break
            seen = min(rows, 8 * seen, last_look) if seen < last_look else rows
        if gain > bar:
            along = np.empty(rows)
            combine(direction, data, start, along)
            for i in range(rows):
                along[i] -= position
            cuts[node, POSITION], cuts[node, SPREAD] = position, typical_size(along)
            middle = start + _split(data, start, along)
            nodes[node, FIRST_CHILD] = count
            for child in range(count, count + 2):
                nodes[child, START] = start if child == count else middle
                nodes[child, STOP] = middle if child == count else start + rows
                nodes[child, DEPTH] = nodes[node, DEPTH] + 1
                for k in range(size):
                    cuts[node, DIRECTION + k] = direction[k]
                    tilts[child, LOCATION, k] = tilts[node, LOCATION, k]
                    tilts[child, LOG_SCALE, k] = tilts[node, LOG_SCALE, k]
            count += 2
        node += 1
    return count
