"""Fit mixtures to rows with gaps, by expectation and maximisation.

The kernels are first placed on the rows of all classes together, and then adapted to each class. So a class
borrows what its own rows cannot show: the shape of a kernel, or a band in which it was never measured.
Each step sees a bounded sample of the rows, so the cost hardly grows with the catalogue.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pdfe.core.missing import is_undetected
from pdfe.core.validation import Floats, column_labels
from pdfe.core.weights import effective_rows
from pdfe.errors import InputError
from pdfe.incomplete import kernels
from pdfe.incomplete.mixture import StudentMixture
from pdfe.work import map_threads

MEMBERS = 4  # mixtures from different starts, whose average sheds the luck of each
MOST_KERNELS = 48
# Equal for all classes, so that a non-detection which training never showed is no evidence.
LEAST_DROPOUT = 1e-4
_MOST_ROWS = 30_000
_PLACING_ROWS = np.geomspace(800, 6000, 24).astype(int).tolist()  # for each step
_ADAPTING_ROWS = (2000, 3000, 5000, 12_000)
_LEAST_VARIANCE = 1e-6


class Sample(NamedTuple):
    """Weighted rows in an order of their own, so that a fit does not depend on the order they came in."""

    values: Floats
    weights: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> "Sample":
        """At most `_MOST_ROWS` of the rows, with weights that sum to the number that they are worth."""
        key = weights + (is_undetected(values) * np.exp(-np.arange(values.shape[1]) / 3)).sum(axis=1)
        for index, column in enumerate(values.T):
            key += np.nan_to_num(column) * np.exp(index / 7)
        order = np.argsort(key)
        order = order[weights[order] > 0]
        rows, weights = _thin(weights[order], _MOST_ROWS, np.random.default_rng(0))
        return cls(values[order[rows]], weights * (effective_rows(weights) / weights.sum()))

    def thinned(self, size: int, rng: np.random.Generator) -> "Sample":
        rows, weights = _thin(self.weights, size, rng)
        return Sample(self.values[rows], weights)


def _thin(weights: Floats, size: int, rng: np.random.Generator) -> tuple[np.ndarray, Floats]:
    """Up to `size` positions at even steps of the summed weights, and weights with the same sum."""
    if len(weights) <= size:
        return np.arange(len(weights)), weights
    summed = weights.cumsum()
    marks = (np.arange(size) + rng.random(size)) * (summed[-1] / size)
    rows, counts = np.unique(np.searchsorted(summed[:-1], marks), return_counts=True)
    return rows, counts * (summed[-1] / size)


def place_kernels(classes: Sequence[Sample], names: Sequence[Any] | None = None) -> list[StudentMixture]:
    """Mixtures of the rows of all `classes`, for `adapt` to start from. Small classes count for more."""
    weights = np.concatenate([each.weights / np.sqrt(each.weights.sum()) for each in classes])
    rows = Sample.of(np.concatenate([each.values for each in classes]), weights)
    start, rounding = _one_kernel(rows, names)
    width = rows.values.shape[1]
    count = int(np.clip(rows.weights.sum() / (10 + 5 * width), 1, min(MOST_KERNELS, 12 * width)))
    count -= count % 16 if count > 16 else 0  # the kernels' loops are quickest in sixteens

    def fit(seed: int) -> StudentMixture:
        rng = np.random.default_rng(seed)
        mixture = _scatter(start, rows, count, rng)
        for size in _schedule(_PLACING_ROWS, count):
            mixture = _step(mixture, rows.thinned(size, rng), rounding)
        return mixture

    return map_threads(fit, range(MEMBERS))


def adapt(shared: Sequence[StudentMixture], rows: Sample) -> StudentMixture:
    """The mixture of one class. Where it has few rows, its kernels stay as they are in `shared`."""
    rounding = _rounding(rows.values, shared[0].spread)

    def fit(seed: int) -> StudentMixture:
        rng, mixture = np.random.default_rng(seed), shared[seed]
        for size in _schedule(_ADAPTING_ROWS, len(mixture.weights)):
            mixture = _step(mixture, rows.thinned(size, rng), rounding, prior=shared[seed])
        return mixture

    return StudentMixture.average(map_threads(fit, range(len(shared))), [1.0] * len(shared))


def _schedule(sizes: Sequence[int], count: int) -> Sequence[int]:
    """The rows for each step. A few kernels settle in half as many steps."""
    return sizes if count > 16 else sizes[1::2]


def _one_kernel(rows: Sample, names: Sequence[Any] | None) -> tuple[StudentMixture, Floats]:
    """A single kernel fitted to the rows, in units of their own, and their `_rounding`."""
    width = rows.values.shape[1]
    centre, spread = np.empty((2, width))
    for index, label in enumerate(column_labels(names, width)):
        measured = rows.values[~np.isnan(rows.values[:, index]), index]
        if len(np.unique(measured)) < 2:
            raise InputError(f"Column {label!r} is constant or empty, so it has no density. Leave it out.")
        low, centre[index], high = np.quantile(measured, [0.25, 0.5, 0.75])
        spread[index] = (high - low) / 1.349 or measured.std()
    rounding = _rounding(rows.values, spread)
    origin = np.zeros((1, width))
    mixture = StudentMixture(centre, spread, np.ones(1), origin, np.eye(width)[None], origin + 0.1)
    few = rows.thinned(1000, np.random.default_rng(0))
    for _ in range(12):
        mixture = _step(mixture, few, rounding)
    return mixture, rounding


def _rounding(values: Floats, spread: Floats) -> Floats:
    """The least variance of a kernel in each band, which keeps it from settling on one rounded value."""
    steps = np.zeros(len(spread))
    for index, column in enumerate(values.T):
        distinct = np.unique(measured := column[~np.isnan(column)])
        if 1 < len(distinct) < len(measured) / 2:
            steps[index] = np.median(np.diff(distinct))
    return np.maximum((steps / spread) ** 2 / 12, _LEAST_VARIANCE)


def _scatter(single: StudentMixture, rows: Sample, count: int, rng: np.random.Generator) -> StudentMixture:
    """Smaller copies of the `single` kernel on `count` of the rows, with gaps at their expected values."""
    chosen = rng.choice(len(rows.values), count, replace=False, p=rows.weights / rows.weights.sum())
    means, undetected = single.standardise(rows.values[chosen])
    (mean,), (shape,) = single.means, single.shapes
    for row in means:
        known = ~np.isnan(row)
        row[:] = mean + shape[:, known] @ np.linalg.solve(shape[np.ix_(known, known)], (row - mean)[known])
    return replace(
        single,
        weights=np.full(count, 1 / count),
        means=means,
        shapes=np.tile(shape / 2, (count, 1, 1)),
        dropouts=(undetected + single.dropouts) / 2,
    )


def _step(
    mixture: StudentMixture, rows: Sample, rounding: Floats, prior: StudentMixture | None = None
) -> StudentMixture:
    """One step. Each kernel also gets a few imaginary rows like the `prior`'s, or like the typical kernel."""
    width = len(mixture.centre)
    moments, (measured, undetected, unobserved) = kernels.expected_sums(
        *mixture.standardise(rows.values), rows.weights, *mixture.arrays
    )
    moments = moments.transpose(2, 0, 1)
    counts = measured[0] + undetected[0] + unobserved[0]
    totals, firsts = moments[:, -1, -1:], moments[:, -1, :-1]
    seconds = moments[:, :-1, :-1] + np.tril(moments[:, :-1, :-1], -1).mT
    if prior is None:
        prior = _typical(mixture, undetected.sum(axis=1) / ((measured + undetected).sum(axis=1) + 1e-9))

    # The prior's mean counts as one row, and its shape as two for each band.
    offsets = prior.means - mixture.means
    shifts = (firsts + offsets) / (totals + 1)
    scatter = seconds + _outer(offsets) - (totals + 1)[:, :, None] * _outer(shifts)
    shapes = (scatter + 2 * width * prior.shapes) / (counts + 2 * width)[:, None, None]
    dropouts = (undetected.T + 2 * prior.dropouts) / (measured.T + undetected.T + 2)
    weights = counts + prior.weights
    return replace(
        mixture,
        weights=weights / weights.sum(),
        means=mixture.means + shifts,
        shapes=shapes + np.diag(rounding),
        dropouts=np.clip(dropouts, LEAST_DROPOUT, 1 - LEAST_DROPOUT),
    )


def _typical(mixture: StudentMixture, dropouts: Floats) -> StudentMixture:
    """The kernels where they are, all with the geometric mean of their shapes."""
    sizes, axes = np.linalg.eigh(mixture.shapes)
    logs = (axes * np.log(np.maximum(sizes, _LEAST_VARIANCE))[:, None, :]) @ axes.mT
    sizes, axes = np.linalg.eigh(np.tensordot(mixture.weights, logs, 1))
    weights = np.full(len(mixture.weights), 0.5)
    return replace(mixture, weights=weights, shapes=(axes * np.exp(sizes)) @ axes.T, dropouts=dropouts)


def _outer(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None, :]
