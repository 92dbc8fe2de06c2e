"""Apply a prior by magnitude: to a classifier's scores, and to the rows that were held out.

Each class keeps its colours at every magnitude, and gets the prior's numbers there in place of the training
rows'. XDQSO does the same with known number counts (Bovy et al. 2011).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_softmax, logsumexp

from pdfe.classification.brightness import Brightness
from pdfe.classification.class_densities import ClassDensities
from pdfe.classification.fitting import Trial
from pdfe.classification.guard import Verdicts
from pdfe.classification.priors import MagnitudePrior
from pdfe.classification.purity import HeldOut
from pdfe.classification.roc import trace_roc
from pdfe.core.validation import Floats, Ints, quoted
from pdfe.errors import InputError

_LOG_STEP, _LOWEST_LOG = 0.25, -16.0
_CELLS_PER_STEP = 4


@dataclass(frozen=True, eq=False)
class ScoreCounts:
    """Held-out rows counted in cells of magnitude, class and scores, which is all that a new prior needs."""

    band: int
    magnitudes: Floats  # (cells,)
    groups: Ints  # the density of the cell's class
    logs: Floats  # (densities, cells), less the highest
    weights: Floats  # summed
    squares: Floats  # of the weights, summed

    @classmethod
    def of(cls, brightness: Brightness, trial: Trial) -> "ScoreCounts":
        rows, groups, verdicts = trial
        cell = brightness.step / _CELLS_PER_STEP
        logs = np.maximum(verdicts.logs - verdicts.logs.max(axis=0), _LOWEST_LOG)
        logs[0, verdicts.refused] = 4 * _LOWEST_LOG  # no prior makes them candidates
        magnitudes = np.clip(brightness.of(rows.magnitudes), *brightness.span)
        cells = np.vstack([groups, np.round(magnitudes / cell), np.round(logs / _LOG_STEP)]).astype(np.int64)
        keys = np.random.default_rng(0).integers(2**62, size=len(cells)) @ cells
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        weights = np.ones(len(keys)) if rows.weights is None else rows.weights
        cells = cells[:, firsts]
        sums, squares = (np.bincount(places, each).astype(np.float64) for each in (weights, weights**2))
        centres = cells.astype(np.float64)
        return cls(brightness.band, centres[1] * cell, cells[0], centres[2:] * _LOG_STEP, sums, squares)

    def held_out(self, densities: ClassDensities, reweighting: "Reweighting | None") -> HeldOut | None:
        """What the rows promise under a prior. None if it goes by another band."""
        logs, factors = self.logs, np.ones(len(self.groups))
        if reweighting is not None:
            if reweighting.brightness.band != self.band:
                return None
            logs = reweighting.logs_at(self.magnitudes, logs)
            factors = reweighting.weights(self.magnitudes, self.groups)
        truth, weights, squares = self.groups == 0, self.weights * factors, self.squares * factors**2
        effective = (float(weights[side].sum() ** 2 / squares[side].sum()) for side in (truth, ~truth))
        return HeldOut.thinned(trace_roc(truth, logs[0] - densities.log_others(logs), weights), *effective)


@dataclass(frozen=True, eq=False)
class Reweighting:
    """A prior by magnitude, for the densities of one classifier."""

    prior: MagnitudePrior
    brightness: Brightness

    def __post_init__(self) -> None:
        names = [str(name) for name in self.brightness.densities.shares]
        named = self.prior.shares if isinstance(self.prior.shares, Mapping) else ()
        if unknown := [name for name in named if str(name) not in names]:
            raise InputError(f"The prior has shares of {quoted(unknown)}, but the model of {quoted(names)}.")

    @cached_property
    def share(self) -> float:
        """The target's share of all the objects in the trained range."""
        grid = self.brightness.grid
        return float(np.average(np.exp(self.log_shares(grid)[0]), weights=self._objects(grid)))

    def log_shares(self, magnitudes: Floats) -> Floats:
        """The log of each density's share of the objects of these magnitudes, shape (densities, n)."""
        given, knots = self._given, self.prior.magnitudes
        logs = self._log_training(magnitudes)
        if rest := [place for place in range(len(logs)) if place not in given]:
            left = np.maximum(1 - np.sum([*given.values()], axis=0), 1e-9)
            logs[rest] += np.interp(magnitudes, knots, np.log(left)) - logsumexp(logs[rest], axis=0)
        for place, shares in given.items():
            logs[place] = np.interp(magnitudes, knots, np.log(shares))
        return log_softmax(logs, axis=0)

    def verdicts(self, values: Floats, plain: Verdicts) -> Verdicts:
        """The verdicts on rows, with the densities of the classes as the prior has them."""
        joint = self.brightness.given(values, plain.logs) + self.log_shares(self.brightness.of(values))
        logs = joint - self._log_overall[:, None]
        return plain.with_logs(logs, self.brightness.densities.log_others(logs))

    def weights(self, magnitudes: Floats, groups: Ints) -> Floats:
        """How much more common the prior makes each training row of these magnitudes and classes."""
        magnitudes = np.clip(magnitudes, *self.brightness.span)
        logs = self.log_shares(magnitudes) - self._log_training(magnitudes)
        return self._objects(magnitudes) * np.exp(logs[groups, np.arange(len(groups))])

    def logs_at(self, magnitudes: Floats, logs: Floats) -> Floats:
        """The densities' `logs` as the prior has them, for rows of these magnitudes in the trained range."""
        joint = logs - self.brightness.log_counts(magnitudes) + self.log_shares(magnitudes)
        return joint - self._log_overall[:, None]

    @cached_property
    def _given(self) -> dict[int, Floats]:
        """The prior's shares by the position of their density."""
        if not isinstance(shares := self.prior.shares, Mapping):
            return {0: np.array(shares)}
        names = [str(name) for name in self.brightness.densities.shares]
        return {names.index(str(name)): np.array(each) for name, each in shares.items()}

    @cached_property
    def _log_overall(self) -> Floats:
        """The shares by which the classifier will multiply the densities again."""
        others = np.array([*self.brightness.densities.shares.values()][1:])
        return np.log([self.share, *((1 - self.share) * others / others.sum())])

    def _log_training(self, magnitudes: Floats) -> Floats:
        shares = np.array([*self.brightness.densities.shares.values()])
        return self.brightness.log_counts(magnitudes) + np.log(shares)[:, None]

    def _objects(self, magnitudes: Floats) -> Floats:
        """How many objects of these magnitudes are to be scored, on any scale."""
        knots, counts = np.array(self.prior.magnitudes), self.prior.counts
        if counts is None or len(knots) == 1:
            return np.exp(logsumexp(self._log_training(magnitudes), axis=0))
        widths = np.gradient(knots)
        ends = [knots[0] - widths[0] / 2, *knots, knots[-1] + widths[-1] / 2]
        per_magnitude = np.pad(np.divide(counts, widths), 1, mode="edge")
        # Never quite none, so that a catalogue beyond the trained range still has a share.
        return np.interp(magnitudes, ends, per_magnitude, left=0, right=0) + 1e-9 * per_magnitude.max()
