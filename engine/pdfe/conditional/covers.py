"""Fit one cover: a set of overlapping, tilted strips, and the curve that they share.

The rows hold the inputs and then the predicted variable, each scaled to a spread of about one.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.ndimage import maximum_filter1d
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from pdfe.conditional.kernels import SHAPE_REACH, Singles, Strips, gather, residuals
from pdfe.core.validation import MAX_VARIABLES, Floats, Ints
from pdfe.density.curve import Curve, fit_curve
from pdfe.density.tilted_strips import fit_conditional
from pdfe.density.training import prepare

_NEIGHBOURS = 5
_BORROWED_ROWS = 0.25  # how much of its neighbours' covariance a strip takes
_LEAST_VARIANCE = 1e-7
_DOUBT = 20.0  # a strip of so many rows reaches twice the variance that they show
_TAIL = 3.0  # rows so many scales off a strip's tilt start a strip of their own
_HALVED_ROWS = 40
_CURVE_ROWS = 3000


@dataclass(frozen=True, eq=False)
class Cover:
    """Overlapping strips, and the density of a row's distance from a strip's tilt, in units of its scale."""

    strips: Strips
    curve: Curve

    @cached_property
    def shape(self) -> Singles:
        """The curve as the kernels take it."""
        return self.curve.pdf(np.linspace(-SHAPE_REACH, SHAPE_REACH, 1025)).astype(np.float32)


def filled_in(rows: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    """The rows with each gap drawn from one Gaussian, which is good enough to start strips from."""
    if not np.isnan(rows).any():
        return rows
    size, filled = rows.shape[1], np.empty_like(rows)
    strips = Strips(np.ones(1), np.zeros((size, 1)), np.eye(size)[:, :, None].copy())
    for stride in [1 + len(rows) // 3000] * 25 + [1]:
        some = np.ascontiguousarray(rows[::stride])
        sums = gather(strips, some, weights[::stride].copy(), rng.normal(size=some.shape), filled)
        strips = _strips_from(sums, np.ones((1, 1)))
    return filled


def cut_by_tree(filled: Floats, weights: Floats) -> Ints:
    """Number the rows by a tree's tilted strips, parted again at their curves' valleys and tails."""
    filled = filled[:, -MAX_VARIABLES:]  # all that a tree takes; the strips then follow every input
    inputs = filled.shape[1] - 1
    training = prepare(filled, shuffle=True, sample_weight=weights)
    partition = fit_conditional(training, inputs, tuple(range(inputs)), trees=1).partitions[0]
    strips = partition.locate(filled)
    location, scale = partition.place(partition.frame.features(filled.T), strips)
    offsets = (partition.frame.scaled(filled.T, -1) - location) / scale

    marks = np.linspace(-_TAIL, _TAIL, 61)
    curves = np.array([strip.curve.pdf(marks) for strip in partition.strips])
    peak_before = np.maximum.accumulate(curves, axis=1)
    peak_after = np.maximum.accumulate(curves[:, ::-1], axis=1)[:, ::-1]
    lowest = -curves == maximum_filter1d(-curves, 7, axis=1)
    parts = lowest & (1.5 * curves < np.minimum(peak_before, peak_after))
    parts[:, [0, -1]] = True
    pieces = np.pad(parts.cumsum(axis=1), [(0, 0), (1, 0)])[strips, np.searchsorted(marks, offsets)]
    return _halved(strips * len(marks) + pieces, filled[:, -1])


def _halved(groups: Ints, values: Floats) -> Ints:
    """Number the groups anew, with each large one cut at its median value."""
    by_group = pd.Series(values).groupby(groups)
    upper = (values > by_group.transform("median")) & (by_group.transform("size") > _HALVED_ROWS)
    return np.unique(2 * groups + upper.to_numpy(), return_inverse=True)[1]


def cut_around_rows(filled: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Number the rows by the nearest of `count` of them, in a random metric that stresses the last column."""
    inputs = filled[:, :-1]
    size = inputs.shape[1]
    variances, axes = np.linalg.eigh(np.atleast_2d(np.cov(inputs.T)))
    turn = np.linalg.qr(rng.normal(size=(size, size)))[0]
    metric = (axes / (variances + 1e-5) ** 0.4) @ turn * rng.lognormal(0, 0.6, size)
    points = np.column_stack([inputs @ metric, filled[:, -1] * 2.5 * 4 ** rng.random()])
    seeds = points[rng.choice(len(points), count, replace=False)]
    return np.unique(cdist(points, seeds, "sqeuclidean").argmin(axis=1), return_inverse=True)[1]


def fit_cover(
    rows: Floats, filled: Floats, weights: Floats, start: Ints, steps: int, rng: np.random.Generator
) -> Cover:
    """Let the strips that `start` numbers overlap, by `steps` of expectation-maximisation."""
    padded = np.column_stack([filled, np.ones(len(rows))])
    members = csr_array((weights, (start, np.arange(len(rows)))))
    sums = np.stack([members @ (padded * column[:, None]) for column in padded.T], axis=1)
    sums = sums[np.bincount(start) >= min(4, np.bincount(start).max())]
    neighbours = _neighbours(sums, filled)
    strips, has_gaps = _strips_from(sums, neighbours), np.isnan(rows).any()
    for _ in range(steps):
        normals = rng.normal(size=rows.shape) if has_gaps else rows
        strips = _strips_from(gather(strips, rows, weights, normals, np.empty_like(rows)), neighbours)
    strips = _widened(strips, len(rows))

    some = np.sort(rng.permutation(len(rows))[:_CURVE_ROWS])
    inputs, values = rows[some], rows[some, -1]
    inputs[:, -1] = np.nan
    offsets = residuals(strips, inputs, values, rng.random(len(some)))
    return Cover(strips, fit_curve(offsets, weights[some]))


def scales(strips: Strips) -> Floats:
    """How far the predicted variable scatters about each strip's tilt."""
    return np.asarray(np.linalg.cholesky(strips.covariances.T)[:, -1, -1], np.float64)


def _neighbours(sums: Floats, filled: Floats) -> Floats:
    """Weights, shape (strips, strips), that fall off past each strip's nearest few."""
    centres = sums[:, -1, :-1] / sums[:, -1, -1:]
    scatter = np.cov(filled.T) + 1e-5 * np.eye(filled.shape[1])
    whitened = centres @ np.linalg.cholesky(np.linalg.inv(scatter))
    squares = cdist(whitened, whitened, "sqeuclidean")
    rank = min(_NEIGHBOURS, len(sums) - 1)
    return np.exp(-squares / (np.partition(squares, rank, axis=1)[:, [rank]] + 1e-12))


def _strips_from(sums: Floats, neighbours: Floats) -> Strips:
    counts = sums[:, -1, -1] + 1e-9
    centres = sums[:, -1, :-1] / counts[:, None]
    scatters = sums[:, :-1, :-1] - counts[:, None, None] * centres[:, :, None] * centres[:, None, :]
    nearby = np.einsum("kj,jab->kab", neighbours / (neighbours * counts).sum(axis=1, keepdims=True), scatters)
    covariances = (scatters + _BORROWED_ROWS * nearby) / (counts + _BORROWED_ROWS)[:, None, None]
    covariances += _LEAST_VARIANCE * np.eye(centres.shape[1])
    return Strips(counts / counts.sum(), centres.T.copy(), covariances.T.copy())


def _widened(strips: Strips, rows: int) -> Strips:
    """Extend the strips that few rows have placed, and leave their tilts and scales alone."""
    factors = 1 + _DOUBT / np.maximum(strips.shares * rows, _DOUBT)
    covariances = strips.covariances * factors
    covariances[-1, -1] -= (factors - 1) * scales(strips) ** 2
    return strips._replace(covariances=covariances)
