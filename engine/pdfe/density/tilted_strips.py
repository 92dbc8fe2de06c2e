"""Fit one conditional with tilted strips: choose its frame, and grow its trees."""

from typing import NamedTuple

import numpy as np

from pdfe.core.validation import Floats, Ints
from pdfe.core.weights import effective_rows
from pdfe.density import growth
from pdfe.density.conditional import Conditional, Partition
from pdfe.density.frame import AXES, Frame
from pdfe.density.routing import Tilts, Tree
from pdfe.density.strip_curves import fit_strip_curves
from pdfe.density.tilt import LIMITS, LOCATION, LOG_SCALE, VALUE, WEIGHT
from pdfe.density.training import Training
from pdfe.work import checkpoint

_CAUTION, _LEAST_MARGIN = 0.48, 4.5
# How far blending reaches past a cut, in typical strip widths. With several axes, wide ramps overlap.
_RAMP_ONE_AXIS, _RAMP = 1.0, 0.45


class _Start(NamedTuple):
    frame: Frame
    location: Floats  # a first tilt that outliers have not pulled


def fit_conditional(training: Training, variable: int, given: tuple[int, ...], trees: int) -> Conditional:
    """The conditional of `variable`, averaged over at most `trees` trees. The rows must be shuffled."""
    start = _choose_start(training, variable, given)
    bar = _bar(effective_rows(training.weights), len(given))
    partitions = []
    for seed in range(trees):
        checkpoint()
        partitions.append(_partition(start, training.columns, training.weights, bar, seed))
        if len(partitions[0].counts) == 1:  # nothing to cut, so every tree would be this one
            break
    return Conditional(tuple(partitions), training.limits[variable])


def _choose_start(training: Training, variable: int, given: tuple[int, ...]) -> _Start:
    """Variables with very heavy tails go through asinh, if a single strip then fits better."""
    heavy = training.heavy[[*given, variable]]
    plain = _robust_start(training, variable, given, np.zeros_like(heavy))
    if not heavy.any():
        return plain
    columns, weights = training.columns[:, :4096], training.weights[:4096]

    def merit(start: _Start) -> float:
        partition = _partition(start, columns, weights, bar=np.inf, seed=0)
        mean = np.average(Conditional((partition,)).block_logpdf(columns), weights=weights)
        return float(effective_rows(weights) * mean - 2 * partition.curves[0].n_terms)

    return max([plain, _robust_start(training, variable, given, heavy)], key=merit)


def _robust_start(training: Training, variable: int, given: tuple[int, ...], warped: np.ndarray) -> _Start:
    """Whiten by a centre and a scatter that outliers have not pulled."""
    chosen = [*given, variable]
    scaling = (variable, given, training.medians[chosen], training.spreads[chosen], warped)
    centres, scatter = training.warped_scatter if warped.any() else training.scatter
    centre, factor = centres[chosen], np.linalg.cholesky(scatter[np.ix_(chosen, chosen)])
    inverse = np.tril(np.linalg.inv(factor))
    whitening = np.column_stack([-inverse[:-1] @ centre, inverse[:-1, :-1]])
    return _Start(Frame(*scaling, whitening), np.concatenate([centre[-1:], factor[-1, :-1], [0.0]]))


def _partition(start: _Start, columns: Floats, weights: Floats, bar: float, seed: int) -> Partition:
    frame = start.frame
    data = frame.features(columns, spare_rows=2)
    data[VALUE], data[WEIGHT] = frame.scaled(columns, -1), weights
    grown = growth.grow(data, start.location, bar, seed)
    nodes, tilts, rows = grown.nodes, grown.tilts, len(weights)
    leaves = np.flatnonzero(nodes[:, growth.FIRST_CHILD] == 0)
    leaves = leaves[np.argsort(nodes[leaves, growth.START])]
    bounds = np.append(nodes[leaves, growth.START], rows)
    counts = np.diff(bounds)
    return Partition(
        frame=frame,
        tree=_tree(grown, leaves, len(frame.given)),
        tilts=Tilts(tilts[leaves, LOCATION], tilts[leaves, LOG_SCALE], tilts[leaves, LIMITS, :2]),
        curves=fit_strip_curves(grown.residuals, data[WEIGHT], bounds, len(frame.given)),
        counts=counts,
        centres=frame.given_values(np.add.reduceat(data[:VALUE][AXES], bounds[:-1], axis=1) / counts),
        coarse=np.zeros(len(leaves), bool),
    )


def _bar(rows: float, given: int) -> float:
    """The gain that a cut needs: what chance would give, and a margin that grows with the cuts on offer."""
    freedom = given + 4  # a side's own tilt, scale and shape
    return float(freedom + max(_LEAST_MARGIN, _CAUTION * np.log(rows)) * np.sqrt(freedom))


def _tree(grown: growth.Grown, leaves: Ints, given: int) -> Tree:
    """The grown nodes as a tree whose strips are `leaves`, which are in the order of their rows."""
    nodes = grown.nodes
    inner = np.flatnonzero(nodes[:, growth.FIRST_CHILD])
    references = np.empty(len(nodes), np.int64)
    references[inner], references[leaves] = np.arange(len(inner)), ~np.arange(len(leaves))
    children = nodes[inner, growth.FIRST_CHILD]
    firsts, lasts = np.searchsorted(
        nodes[leaves, growth.START], nodes[inner][:, [growth.START, growth.STOP]].T
    )
    reach = _RAMP_ONE_AXIS if given == 1 else _RAMP
    ramps = reach * grown.spreads[inner] / (lasts - firsts) ** (1 / given)
    return Tree(
        root=int(references[0]),
        depth=int(nodes[:, growth.DEPTH].max()),
        nodes=np.column_stack([references[inner], references[children], references[children + 1]]),
        directions=grown.cuts[inner],
        marks=np.outer(ramps, [-1, 0, 1]),
    )
