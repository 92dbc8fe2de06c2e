"""Many covers, pooled into one density for each row and calibrated on the rows that each left out.

Each round fits one cover of each of three families. The first starts from a tree's strips, which lie where
the tilt or the scale changes. The second starts from many small neighbourhoods, which follow thin sequences
in colour, and the third from a few large ones. They err differently, so their average beats each.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pdfe.conditional.axis import Axis
from pdfe.conditional.covers import Cover, cut_around_rows, cut_by_tree, filled_in, fit_cover, scales
from pdfe.conditional.kernels import add_roots
from pdfe.conditional.pooling import Pooling, Trial, Votes, calibrate
from pdfe.conditional.predictions import Predictions
from pdfe.core.validation import Floats, Ints
from pdfe.core.weights import effective_rows
from pdfe.density.curve import fit_curve
from pdfe.work import map_threads, quietly

Rounds = Sequence[Sequence[Cover]]

FOLDS = 5
_STEPS, _COARSE_STEPS = 5, 10  # more would make the covers alike, and their average no better than one
_MOST_ROWS = 30_000  # for one cover; each draws its own
_MOST_HELD_OUT = 3000  # of each fold
_LEAST_STRIP_ROWS = 24
_LEVELS = 1001


@dataclass(frozen=True, eq=False)
class Ensemble:
    """Covers, and how they are pooled."""

    rounds: Rounds
    axis: Axis
    pooling: Pooling
    levels: Floats  # evenly spaced quantiles of the log density of held-out rows' inputs

    def predict(self, inputs: Floats, noise: Floats) -> tuple[Predictions, Floats]:
        """The densities at a block of coordinates with extra variances, and the inputs' log density."""
        votes, logs = _ask(self.rounds, self.axis, inputs, noise)
        return self.pooling.densities(votes, self.axis), logs.mean(axis=0)


def fit_ensemble(
    rows: Floats, values: Floats, weights: Floats, axis: Axis, count: int, rng: np.random.Generator
) -> Ensemble:
    """Fit `count` rounds to shuffled coordinates, whose last column stands for `values`."""
    folds = np.arange(len(rows)) % FOLDS
    by_gaps = np.lexsort(np.isnan(rows).T)  # the kernels prepare the strips once for each run of equal gaps
    rows, values, weights, folds = rows[by_gaps], values[by_gaps], weights[by_gaps], folds[by_gaps]
    filled = filled_in(rows, weights, rng)

    def fit_round(task: tuple[int, np.random.Generator]) -> list[Cover]:
        index, stream = task
        seen = np.sort(stream.permutation(np.flatnonzero(folds != index % FOLDS))[:_MOST_ROWS])
        return _fit_round(rows[seen], filled[seen], weights[seen], stream)

    rounds = map_threads(fit_round, enumerate(rng.spawn(count)))
    shares = np.concatenate([cover.strips.shares for cover in rounds[0]])
    widths = np.concatenate([scales(cover.strips) for cover in rounds[0]])
    axis = axis.resolving(0.7 * np.quantile(widths, 0.1, weights=shares, method="inverted_cdf"))

    def held_out(fold: int) -> tuple[Ints, Votes, Floats]:
        unseen = np.flatnonzero(folds == fold)
        unseen = unseen[:: 1 + len(unseen) // _MOST_HELD_OUT]
        inputs = rows[unseen, :-1]
        return unseen, *_ask(rounds[fold::FOLDS], axis, inputs, np.zeros_like(inputs))

    with quietly():
        unseen, votes, logs = zip(*map_threads(held_out, range(min(FOLDS, len(rounds)))), strict=True)
        trials = [Trial(each, values[at], weights[at]) for at, each in zip(unseen, votes, strict=True)]
        pooling = calibrate(trials, axis, fit_curve(rows[:, -1].copy(), weights))
    held_weights, marks = weights[np.concatenate(unseen)], np.linspace(0, 1, _LEVELS)
    used = np.flatnonzero(pooling.shares)
    kept = [[covers[family] for family in used] for covers in rounds]
    levels = np.quantile(
        np.concatenate(logs, axis=1)[used].mean(axis=0), marks, weights=held_weights, method="inverted_cdf"
    )
    return Ensemble(kept, axis, replace(pooling, shares=pooling.shares[used]), levels)


def _fit_round(rows: Floats, filled: Floats, weights: Floats, rng: np.random.Generator) -> list[Cover]:
    """A cover of each family. The tree finds out how many strips the rows call for."""
    weights = weights * effective_rows(weights) / weights.sum()
    steps = _STEPS + (2 if np.isnan(rows).any() else 0)
    by_tree = fit_cover(rows, filled, weights, cut_by_tree(filled, weights), steps, rng)
    many = max(1.6 * len(by_tree.strips.shares), weights.sum() ** (1 / 3))
    many = max(min(many, weights.sum() / _LEAST_STRIP_ROWS), 1)
    few = math.ceil(math.sqrt(many) * rng.uniform(0.7, 1.5))
    fine = fit_cover(rows, filled, weights, cut_around_rows(filled, int(many), rng), steps, rng)
    coarse = fit_cover(rows, filled, weights, cut_around_rows(filled, few, rng), _COARSE_STEPS, rng)
    return [by_tree, fine, coarse]


def _ask(rounds: Rounds, axis: Axis, inputs: Floats, noise: Floats) -> tuple[Votes, Floats]:
    """What the covers say of each row, and each family's mean log density of its inputs."""
    order = np.lexsort([*np.isnan(inputs).T, noise.any(axis=1)])
    rows = np.pad(inputs[order], [(0, 0), (0, 1)], constant_values=np.nan)
    noise = np.pad(noise[order], [(0, 0), (0, 1)])
    logs = np.zeros((len(rounds[0]), len(rows)))
    sums = np.zeros((*logs.shape, axis.count), np.float32)
    first, step = axis.first, axis.step
    for covers in rounds:
        for family, cover in enumerate(covers):
            logs[family] += add_roots(cover.strips, rows, noise, cover.shape, first, step, sums[family])
    back, brightness = np.argsort(order), np.ma.median(np.ma.masked_invalid(inputs), axis=1).filled(0)
    return Votes(sums[:, back] / np.float32(len(rounds)), brightness), logs[:, back] / len(rounds)
