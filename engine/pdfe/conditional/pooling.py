"""Pool the covers' densities, and make the result as sharp as held-out rows say that it should be.

The pool is the square of the mean square root. It keeps a peak that only some covers see, which a geometric
mean would lose, and is narrower than a plain mean. It is then raised to a power, which may differ between a
density's core and its tails, and between bright rows and faint ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from scipy.ndimage import gaussian_filter1d

from pdfe.conditional.axis import Axis
from pdfe.conditional.kernels import Singles
from pdfe.conditional.predictions import Predictions
from pdfe.core.validation import Floats
from pdfe.core.weights import effective_rows
from pdfe.density.curve import Curve, fit_curve
from pdfe.work import map_threads

TRAITS, DEGREES = 5, 5
_CORE = 2.0  # nats below the peak, where the tails begin
_DEEPEST = 12.0
_POWERS = (0.5, 2.0)
_PRIOR_ROWS = 20.0  # rows' worth of belief that no power is needed
_BACKGROUND = 5e-4  # the share of each density that is the variable's marginal, so that nothing is ruled out
_PIT_MARKS = 257


class Votes(NamedTuple):
    """What the covers say of n rows."""

    roots: Singles  # (families, n, nodes): each family's mean of the square roots of its masses
    brightness: Floats  # the median of a row's coordinates


class Trial(NamedTuple):
    """Rows that the covers which voted did not see."""

    votes: Votes
    values: Floats
    weights: Floats


@dataclass(frozen=True, eq=False)
class Pooling:
    """The calibrated way from votes to densities."""

    shares: Floats  # the weight of each family
    powers: Floats  # (2, TRAITS): those of the core and the tails, as linear in a row's traits
    texture: Floats  # at each node, the held-out rows that lay there over those that were expected
    correction: Floats  # the density of held-out rows' cumulative probabilities, from 0 to 1
    trends: Floats  # (DEGREES, TRAITS): how that density's Legendre series varies with a row's traits
    marginal: Floats  # the density at the axis's nodes, whatever the inputs

    def densities(self, votes: Votes, axis: Axis) -> Predictions:
        profile = _Profile(votes, self.shares, axis)
        plain = Predictions.normalised(axis.nodes, profile.masses(self.powers) * (axis.slopes * self.texture))
        marks = np.linspace(-1, 1, len(self.correction))
        series = (profile.traits[:, None] * self.trends).sum(axis=2)
        factors = self.correction * np.maximum(1 + legendre.legval(marks, series.T), 0.3)
        nearest = (plain.cumulative * (len(marks) - 1) + 0.5).astype(np.intp)
        heights = (plain.densities + _BACKGROUND * self.marginal) * np.take_along_axis(
            factors, nearest, axis=1
        )
        return Predictions.normalised(axis.nodes, heights)


class _Profile:
    """The logarithm of the pool below its peak, as the sum of a core and tails, and each row's traits."""

    def __init__(self, votes: Votes, shares: Floats, axis: Axis) -> None:
        pool = (shares.astype(np.float32)[:, None, None] * votes.roots).sum(axis=0)
        pool += np.float32(1e-12)
        pool /= pool.max(axis=1, keepdims=True)
        pool *= pool
        logs = np.log(pool + np.float32(np.exp(-_DEEPEST)))
        self.core = np.maximum(logs, np.float32(-_CORE))
        self.tails = logs - self.core
        width = np.clip(np.log(pool.sum(axis=1) * axis.step / 0.3), -3, 3)
        brightness = np.clip(votes.brightness, -2.5, 2.5)
        faintness = np.maximum(brightness[:, None] - [0, 0.7], 0)
        self.traits = np.column_stack([np.ones(len(pool)), width, brightness, faintness])

    def masses(self, powers: Floats) -> Singles:
        """Each node's probability."""
        core, tails = np.clip((self.traits[:, None] * powers).sum(axis=2), *_POWERS).astype(np.float32).T
        masses = np.exp(core[:, None] * self.core + tails[:, None] * self.tails)
        masses /= masses.sum(axis=1, keepdims=True)
        return masses


def calibrate(trials: Sequence[Trial], axis: Axis, marginal: Curve) -> Pooling:
    """Choose the families' weights and the powers by likelihood, then even out what bias is left."""
    heights = marginal.pdf(axis.coordinates(axis.nodes)) * axis.slopes
    background = Predictions.normalised(axis.nodes, heights[None]).densities[0]
    shares = _best_shares(trials, axis)
    profiles = map_threads(lambda trial: _Profile(trial.votes, shares, axis), trials)
    powers = _best_powers(trials, profiles, axis)
    texture = _texture(trials, [profile.masses(powers) for profile in profiles], axis)
    pooling = Pooling(shares, powers, texture, np.ones(2), np.zeros((DEGREES, TRAITS)), background)
    pit = np.concatenate(
        map_threads(lambda trial: pooling.densities(trial.votes, axis).cdf(trial.values), trials)
    )
    weights = np.concatenate([trial.weights for trial in trials])
    curve = fit_curve(pit, weights / weights.mean()).pdf(np.linspace(0.002, 0.998, _PIT_MARKS))
    trust = effective_rows(weights) / (effective_rows(weights) + 500)
    trends = _trends(pit, np.vstack([profile.traits for profile in profiles]), weights)
    # Only a few covers left out any one row. What they disagree on is chance, which all of them average out.
    pools = (np.tensordot(shares, trial.votes.roots, 1) for trial in trials)
    disagreement = max(1 - np.mean([np.square(pool).sum(axis=1).mean() for pool in pools]), 0)
    sharper = powers * (1 + 0.3 * disagreement)
    return replace(pooling, powers=sharper, correction=1 + trust * (curve - 1), trends=trends)


def _trends(pit: Floats, traits: Floats, weights: Floats) -> Floats:
    """Regress the PIT's Legendre moments on the traits, and keep of each what chance does not explain."""
    weights = weights * effective_rows(weights) / weights.sum()
    means, norms = np.average(traits[:, 1:], axis=0, weights=weights), np.sqrt(2 * np.arange(DEGREES) + 1)
    centred, moments = traits[:, 1:] - means, legendre.legvander(2 * pit - 1, DEGREES - 1) * norms
    evidence = (centred.T * weights) @ moments
    slopes = np.linalg.solve((centred.T * weights) @ centred + _PRIOR_ROWS * np.eye(TRAITS - 1), evidence)
    slopes *= norms * np.maximum(1 - (TRAITS - 1) / ((slopes * evidence).sum(axis=0) + 1e-12), 0)
    return np.vstack([-means @ slopes, slopes]).T


def _at_values(table: Singles, values: Floats, axis: Axis) -> Floats:
    """Each row of `table`, shape (..., n, nodes), interpolated at its own value."""
    (cells, beyond), rows = axis.locate(values), np.arange(len(values))
    return table[..., rows, cells] * (1 - beyond) + table[..., rows, cells + 1] * beyond


def _best_shares(trials: Sequence[Trial], axis: Axis) -> Floats:
    """The families' weights, in tenths."""
    families = len(trials[0].votes.roots)
    mixes = np.array([mix for mix in product(range(11), repeat=families) if sum(mix) == 10]) / 10
    merits = np.zeros(len(mixes))
    for votes, values, weights in trials:
        overlaps = np.einsum("ang,bng->abn", votes.roots, votes.roots)
        totals = np.einsum("sa,sb,abn->sn", mixes, mixes, overlaps) + 1e-30
        masses = (mixes @ _at_values(votes.roots, values, axis)) ** 2 / totals
        merits += np.log(masses + _BACKGROUND / axis.count) @ weights
    return mixes[merits.argmax()]


def _best_powers(trials: Sequence[Trial], profiles: Sequence[_Profile], axis: Axis) -> Floats:
    """The log likelihood is concave in the powers, so a few of Newton's steps find them."""
    plain = np.zeros((2, TRAITS))
    plain[:, 0] = 1
    powers = plain.copy()

    def derivatives(index: int) -> tuple[Floats, Floats]:
        profile, (_, values, weights) = profiles[index], trials[index]
        masses, parts = profile.masses(powers), np.stack([profile.core, profile.tails])
        weighted = parts * masses
        means = weighted.sum(axis=2, dtype=np.float64)
        covariances = np.einsum("ang,bng->abn", weighted, parts) - means[:, None] * means
        # A row that the background explains says nothing of the powers.
        own = _at_values(masses, values, axis)
        weights = weights * own / (own + _BACKGROUND / axis.count)
        gradient = (_at_values(parts, values, axis) - means) * weights @ profile.traits
        curvature = np.einsum("abn,ni,nj->aibj", covariances * weights, profile.traits, profile.traits)
        return gradient.ravel(), curvature.reshape(plain.size, plain.size)

    for _ in range(3):
        gradient, curvature = map(sum, zip(*map_threads(derivatives, range(len(trials))), strict=True))
        pull = _PRIOR_ROWS * (plain - powers).ravel()
        step = np.linalg.solve(curvature + _PRIOR_ROWS * np.eye(plain.size), gradient + pull)
        powers += (step * min(1, 0.4 / (np.abs(step).max() + 1e-12))).reshape(plain.shape)
    return powers


def _texture(trials: Sequence[Trial], masses: Sequence[Singles], axis: Axis) -> Floats:
    """Detail of the marginal that strips smooth away, such as walls of galaxies or the edge at a limit.

    It is smoothed as much as predicts each fold best from the others, and dropped if that gains nothing.
    """
    expected = np.array([trial.weights @ each for trial, each in zip(trials, masses, strict=True)])
    found = np.zeros_like(expected)
    for counts, (_, values, weights) in zip(found, trials, strict=True):
        cells, beyond = axis.locate(values)
        np.add.at(counts, [cells, cells + 1], [weights * (1 - beyond), weights * beyond])

    def ratio(found: Floats, expected: Floats, width: float) -> Floats:
        return (gaussian_filter1d(found, width) + _PRIOR_ROWS) / (
            gaussian_filter1d(expected, width) + _PRIOR_ROWS
        )

    def gain(width: float) -> float:
        ratios = ratio(found.sum(axis=0) - found, expected.sum(axis=0) - expected, width)
        return float((found * np.log(ratios) - expected * (ratios - 1)).sum())

    width = max((0.5, 1, 2, 4, 8), key=gain)
    return ratio(found.sum(axis=0), expected.sum(axis=0), width) if gain(width) > 0 else np.ones(axis.count)
