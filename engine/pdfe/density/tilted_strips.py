"""Fit one conditional with tilted strips: choose its frame, and grow its trees."""

from typing import NamedTuple

import numpy as np

from pdfe.core.validation import Floats, Ints
from pdfe.density import growth
from pdfe.density.conditional import Conditional, Partition
from pdfe.density.curve import Curves
from pdfe.density.frame import AXES, Frame
from pdfe.density.routing import Tilts, Tree
from pdfe.density.tilt import LIMITS, LOCATION, LOG_SCALE
from pdfe.density.training import Training
from pdfe.work import checkpoint

_MAX_NODES = 16_384
_RANDOM_DIRECTIONS = 5  # tried for each cut
_DRAWS = 251  # sets of random directions, used in turn
_CAUTION = 0.48
# How far blending reaches past a cut, in typical strip widths. With several axes, wide ramps overlap.
_RAMP_ONE_AXIS, _RAMP = 1.0, 0.45


class _Start(NamedTuple):
    frame: Frame
    location: Floats  # a first tilt that outliers have not pulled


def fit_conditional(training: Training, variable: int, given: tuple[int, ...], trees: int) -> Conditional:
    """The conditional of `variable`, averaged over at most `trees` trees. The rows must be shuffled."""
    start = _choose_start(training, variable, given)
    partitions = []
    for seed in range(trees):
        checkpoint()
        partitions.append(
            _grow(start, training.columns, np.random.default_rng([seed, len(given)]), _MAX_NODES)
        )
        if len(partitions[0].counts) == 1:  # nothing to cut, so every tree would be this one
            break
    return Conditional(tuple(partitions))


def _choose_start(training: Training, variable: int, given: tuple[int, ...]) -> _Start:
    """Variables with very heavy tails go through asinh, if a single strip then fits better."""
    heavy = training.heavy[[*given, variable]]
    plain = _robust_start(training, variable, given, np.zeros_like(heavy))
    if not heavy.any():
        return plain
    columns = training.columns[:, :4096]

    def merit(start: _Start) -> float:
        partition = _grow(start, columns, np.random.default_rng(0), most_nodes=1)
        return Conditional((partition,)).block_logpdf(columns).sum() - 2 * partition.curves[0].n_terms

    return max([plain, _robust_start(training, variable, given, heavy)], key=merit)


def _robust_start(training: Training, variable: int, given: tuple[int, ...], warped: np.ndarray) -> _Start:
    """Whiten by the scatter of a multivariate t, fitted to the first rows."""
    chosen = [*given, variable]
    size = len(chosen)
    scaling = (variable, given, training.medians[chosen], training.spreads[chosen], warped)
    unwhitened = Frame(*scaling, np.eye(size)[1:])
    points = np.array([unwhitened.scaled(training.columns[:, :1024], slot) for slot in range(size)])
    distances = (points**2).sum(axis=0)
    for _ in range(4):
        weights = 1 / (5 + distances)
        centre = points @ weights / weights.sum()
        centred = points - centre[:, None]
        scatter = (centred * weights) @ centred.T / weights.sum()
        factor = np.linalg.cholesky(scatter + 1e-12 * np.diag(1 + scatter.diagonal()))
        inverse = np.tril(np.linalg.inv(factor))
        distances = ((inverse @ centred) ** 2).sum(axis=0)
    whitening = np.column_stack([-inverse[:-1] @ centre, inverse[:-1, :-1]])
    return _Start(Frame(*scaling, whitening), np.concatenate([centre[-1:], factor[-1, :-1], [0.0]]))


def _grow(start: _Start, columns: Floats, rng: np.random.Generator, most_nodes: int) -> Partition:
    frame = start.frame
    data = np.vstack([frame.features(columns), frame.scaled(columns, -1)])
    size, rows = len(data) - 1, data.shape[1]
    room = min(most_nodes, rows // 5 + 1)
    nodes, tilts = np.zeros((room, 4), np.int64), np.zeros((room, 3, size))
    cuts, residuals = np.zeros((room, growth.DIRECTION + size)), np.empty(rows)
    nodes[0, growth.STOP], tilts[0, LOCATION] = rows, start.location
    normals = rng.normal(size=(_DRAWS, _RANDOM_DIRECTIONS, len(frame.given)))
    bar = _bar(rows, len(frame.given))
    nodes = nodes[: growth.grow(data, nodes, tilts, cuts, residuals, normals, rng.random(_DRAWS), bar)]

    leaves = np.flatnonzero(nodes[:, growth.FIRST_CHILD] == 0)
    leaves = leaves[np.argsort(nodes[leaves, growth.START])]
    bounds = np.append(nodes[leaves, growth.START], rows)
    counts = np.diff(bounds)
    return Partition(
        frame=frame,
        tree=_tree(nodes, cuts, leaves, len(frame.given)),
        tilts=Tilts(tilts[leaves, LOCATION], tilts[leaves, LOG_SCALE], tilts[leaves, LIMITS, :2]),
        curves=Curves.fit([(residuals, bounds)]),
        counts=counts,
        centres=frame.given_values(np.add.reduceat(data[:-1][AXES], bounds[:-1], axis=1) / counts),
        coarse=np.zeros(len(leaves), bool),
    )


def _bar(rows: int, given: int) -> float:
    """The gain that a cut needs: what chance would give, and a margin that grows with the cuts on offer."""
    freedom = given + 4  # a side's own tilt, scale and shape
    return freedom + _CAUTION * np.log(rows) * np.sqrt(freedom)


def _tree(nodes: Ints, cuts: Floats, leaves: Ints, given: int) -> Tree:
    """The grown nodes as a tree whose strips are `leaves`, which are in the order of their rows."""
    inner = np.flatnonzero(nodes[:, growth.FIRST_CHILD])
    references = np.empty(len(nodes), np.int64)
    references[inner], references[leaves] = np.arange(len(inner)), ~np.arange(len(leaves))
    children = nodes[inner, growth.FIRST_CHILD]
    firsts, lasts = np.searchsorted(
        nodes[leaves, growth.START], nodes[inner][:, [growth.START, growth.STOP]].T
    )
    reach = _RAMP_ONE_AXIS if given == 1 else _RAMP
    ramps = reach * cuts[inner, growth.SPREAD] / (lasts - firsts) ** (1 / given)
    return Tree(
        root=int(references[0]),
        depth=int(nodes[:, growth.DEPTH].max()),
        nodes=np.column_stack([references[inner], references[children], references[children + 1]]),
        directions=cuts[inner, growth.DIRECTION :],
        marks=cuts[inner, growth.POSITION, None] + np.outer(ramps, [-1, 0, 1]),
    )
