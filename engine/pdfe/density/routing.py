"""Send rows down a tree of cuts to its strips. Near a cut, a row is shared between both sides.

Features have shape (q, n), with a row of ones first.
"""

from typing import NamedTuple

import numpy as np

from pdfe.core.jit import inner, kernel
from pdfe.core.linalg import shrink_factors
from pdfe.core.validation import Floats, Ints
from pdfe.density.curve import Curves
from pdfe.density.curve_table import fill_densities

RAMP_START, POSITION, RAMP_END = range(3)
CUT, LEFT, RIGHT = range(3)


class Tree(NamedTuple):
    """Cuts in feature space. A reference r ≥ 0 is to node r, and r < 0 to strip ~r."""

    root: int
    depth: int
    nodes: Ints  # (nodes, 3): CUT, LEFT, RIGHT
    directions: Floats  # (cuts, q)
    marks: Floats  # (cuts, 3): along the direction, RAMP_START, POSITION, RAMP_END


class Tilts(NamedTuple):
    """Per strip, the location and the log scale of the variable, both linear in the features."""

    locations: Floats  # (strips, q)
    log_scales: Floats  # (strips, q)
    limits: Floats  # (strips, 2): the log scale is held to the range that it had on the fitted rows


@inner
def _project(coefficients: Floats, features: Floats, rows: np.ndarray, out: Floats) -> None:
    for i in range(len(rows)):
        out[i] = coefficients[0]
    for k in range(1, len(coefficients)):
        coefficient = coefficients[k]
        if coefficient != 0.0:
            feature = features[k]
            for i in range(len(rows)):
                out[i] += coefficient * feature[rows[i]]


@inner
def _right_share(along: float, start: float, per_ramp: float) -> float:
    """The ramp: how much of a row at `along` goes to the right of a cut."""
    return min(max((along - start) * per_ramp, 0.0), 1.0)


def add_densities(
    tree: Tree, tilts: Tilts, curves: Curves, features: Floats, values: Floats, out: Floats
) -> None:
    """Add to `out` the conditional density of `values`, blended over the strips that each row reaches."""
    if features.shape != (tree.directions.shape[1], len(values)) or len(out) != len(values):
        raise ValueError("The features do not match the tree and the values.")
    _add_densities(tree, tilts, curves.tables, curves.offsets, features, values, out)


@kernel
def _add_densities(
    tree: Tree, tilts: Tilts, curves: Floats, offsets: Ints, features: Floats, values: Floats, out: Floats
) -> None:
    """Rows travel in lists, node by node, which keeps the loops free of unpredictable branches."""
    n = len(values)
    all_rows, all_weights = np.empty((tree.depth + 2) * n, np.uint32), np.empty((tree.depth + 2) * n)
    for i in range(n):
        all_rows[i], all_weights[i] = i, 1.0
    first, second = np.empty(n), np.empty(n)
    waiting = [(tree.root, 0, n)]
    while waiting:
        node, start, stop = waiting.pop()
        rows, weights = all_rows[start:stop], all_weights[start:stop]
        if node < 0:
            strip = ~node
            _project(tilts.locations[strip], features, rows, first)
            _project(tilts.log_scales[strip], features, rows, second)
            shrink_factors(second[: len(rows)], tilts.limits[strip, 0], tilts.limits[strip, 1])
            for i in range(len(rows)):
                first[i] = (values[rows[i]] - first[i]) * second[i]
                weights[i] *= second[i]
            fill_densities(curves[offsets[strip] : offsets[strip + 1]], first[: len(rows)], second)
            for i in range(len(rows)):
                out[rows[i]] += weights[i] * second[i]
            continue
        cut = tree.nodes[node, CUT]
        ramp_start = tree.marks[cut, RAMP_START]
        per_ramp = 1.0 / (tree.marks[cut, RAMP_END] - ramp_start)
        _project(tree.directions[cut], features, rows, first)
        for i in range(len(rows)):
            first[i] = _right_share(first[i], ramp_start, per_ramp)
        # The right list overwrites this one; the left one goes after it and is dealt with first.
        left_rows, left_weights = all_rows[stop:], all_weights[stop:]
        lefts = rights = np.uint64(0)
        for i in range(len(rows)):
            row, weight, share = rows[i], weights[i], first[i]
            left_rows[lefts], left_weights[lefts] = row, weight * (1.0 - share)
            rows[rights], weights[rights] = row, weight * share
            lefts += np.uint64(share < 1.0)
            rights += np.uint64(share > 0.0)
        if rights:
            waiting.append((tree.nodes[node, RIGHT], start, start + int(rights)))
        if lefts:
            waiting.append((tree.nodes[node, LEFT], stop, stop + int(lefts)))


def choose_strips(tree: Tree, features: Floats, draws: Floats) -> Ints:
    """One strip per row: drawn by the blending weights given a uniform draw per row, or, with no draws,
    the one on whose side of each cut the row lies."""
    if len(features) != tree.directions.shape[1] or len(draws) not in (0, features.shape[1]):
        raise ValueError("The features do not match the tree and the draws.")
    return _choose_strips(tree, features, draws)


@kernel
def _choose_strips(tree: Tree, features: Floats, draws: Floats) -> Ints:
    strips = np.empty(features.shape[1], np.int64)
    for i in range(len(strips)):
        node = tree.root
        draw = draws[i] if len(draws) else 0.0
        while node >= 0:
            cut = tree.nodes[node, CUT]
            along = 0.0
            for k in range(len(features)):
                along += tree.directions[cut, k] * features[k, i]
            right = along >= tree.marks[cut, POSITION]
            if len(draws):
                start = tree.marks[cut, RAMP_START]
                share = _right_share(along, start, 1.0 / (tree.marks[cut, RAMP_END] - start))
                right = draw < share or share == 1.0
                draw = draw / share if right else (draw - share) / (1.0 - share)  # uniform again
            node = tree.nodes[node, RIGHT if right else LEFT]
        strips[i] = ~node
    return strips


def strip_weights(tree: Tree, features: Floats) -> dict[int, float]:
    """The weight of each strip at one point, whose features have shape (q,)."""
    weights: dict[int, float] = {}
    waiting = [(tree.root, 1.0)]
    while waiting:
        node, weight = waiting.pop()
        if node < 0:
            weights[~node] = weights.get(~node, 0.0) + weight
            continue
        cut, left, right = tree.nodes[node].tolist()
        start, _, end = tree.marks[cut]
        share = float(_right_share(tree.directions[cut] @ features, start, 1 / (end - start)))
        waiting += [(child, weight * part) for child, part in [(right, share), (left, 1 - share)] if part > 0]
    return weights
