"""Estimate the classes' shares at each magnitude from objects without labels.

The shares are those that make the objects most likely, given each class's colours at that magnitude.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from pdfe.classification.brightness import Brightness
from pdfe.classification.priors import MagnitudePrior
from pdfe.classification.rows import Rows
from pdfe.core.validation import Floats, Ints
from pdfe.errors import InputError
from pdfe.photometry.depth import FARTHEST_SLIDE

LEAST_ROWS = 100
_ROWS_PER_STEP = 8000
# How much the log odds of a class may change, and bend, from one step of magnitude to the next.
_SLOPE, _BEND = 1.0, 0.15
_LEAST_SHARE = 1e-6


@dataclass(frozen=True, eq=False)
class SkySample:
    """A catalogue's rows in bounded memory: at most a few thousand at each step of magnitude.

    Each row's own values decide whether it is kept, so the order and the batches do not matter.
    """

    rows: Rows
    steps: Ints  # of each row
    totals: Ints  # the rows seen, by step

    @classmethod
    def of(cls, rows: Rows, brightness: Brightness) -> "SkySample":
        knots, rows = _knots(brightness), rows[~rows.are_empty]
        steps = np.searchsorted((knots[1:] + knots[:-1]) / 2, brightness.of(rows.magnitudes))
        return cls(rows, steps, np.bincount(steps, minlength=len(knots)))._thinned()

    def __add__(self, other: "SkySample") -> "SkySample":
        first, second = self.rows, other.rows
        errors = None if first.errors is None else np.concatenate([first.errors, second.errors])
        rows = replace(first, magnitudes=np.concatenate([first.magnitudes, second.magnitudes]), errors=errors)
        return SkySample(rows, np.append(self.steps, other.steps), self.totals + other.totals)._thinned()

    def _thinned(self) -> "SkySample":
        lots = np.zeros(len(self.rows))
        for index, column in enumerate(self.rows.magnitudes.T):
            lots += np.nan_to_num(column) * 1e4 * np.exp(index / 7 + 1)
        order = np.argsort(self.steps + lots % 1 / 2)
        steps = self.steps[order]
        kept = order[np.arange(len(order)) - np.searchsorted(steps, steps) < _ROWS_PER_STEP]
        return SkySample(self.rows[kept], self.steps[kept], self.totals)


def fit_prior(sample: SkySample, brightness: Brightness, band: str | int) -> MagnitudePrior:
    """The shares that make the `sample` most likely. Rows that get no score have no say."""
    verdicts = brightness.guard.assess(brightness.densities, sample.rows)
    usable = ~verdicts.refused
    if usable.sum() < LEAST_ROWS:
        raise InputError(
            f"Estimating a prior takes at least {LEAST_ROWS} rows that can be scored, but there are "
            f"{usable.sum():,}. Give the prior yourself."
        )
    values, steps = sample.rows.magnitudes[usable], sample.steps[usable]
    kept, scored = (np.bincount(each, minlength=len(sample.totals)) for each in (sample.steps, steps))
    occupied = slice(steps.min(), steps.max() + 1)
    knots, counts = _knots(brightness)[occupied], (sample.totals * scored / np.maximum(kept, 1))[occupied]
    likelihoods = softmax(brightness.given(values, verdicts.logs[:, usable]), axis=0)
    shares = _likeliest_shares(likelihoods, brightness.of(values), knots)
    rounded = [[float(f"{share:.4g}") for share in row] for row in shares.clip(_LEAST_SHARE, 0.9999)]
    by_class = dict(zip(brightness.densities.shares, rounded, strict=True))
    return MagnitudePrior(band, knots.tolist(), by_class, counts.round().tolist())


def _knots(brightness: Brightness) -> Floats:
    """Whole steps over the magnitudes at which a row can be scored."""
    reach = FARTHEST_SLIDE if brightness.guard.trained.are_magnitudes[brightness.band] else 0
    low, high = (brightness.span + np.array([-reach, reach])) / brightness.step
    return np.arange(np.floor(low), np.ceil(high) + 1) * brightness.step


def _likeliest_shares(likelihoods: Floats, magnitudes: Floats, knots: Floats) -> Floats:
    """Shares (classes, knots) whose logs are linear between knots, and smooth where the rows say little."""
    count = len(knots)
    places = np.interp(magnitudes, knots, np.arange(count))
    left = places.astype(np.int64)
    right, beyond = np.minimum(left + 1, count - 1), places - left
    slopes, bends = (np.diff(np.eye(count), order, axis=0) for order in (1, 2))
    roughness = slopes.T @ slopes / _SLOPE**2 + bends.T @ bends / _BEND**2 + np.eye(count) / 10**2

    def loss(flat: Floats) -> tuple[float, Floats]:
        logs = flat.reshape(-1, count)
        shares = softmax(logs[:, left] * (1 - beyond) + logs[:, right] * beyond, axis=0)
        joint = shares * likelihoods
        totals, penalty = joint.sum(axis=0), logs @ roughness
        slope = [
            np.bincount(left, excess * (1 - beyond), count) + np.bincount(right, excess * beyond, count)
            for excess in shares - joint / totals
        ]
        return (penalty * logs).sum() / 2 - np.log(totals).sum(), (penalty + slope).ravel()

    # Knots with few rows would otherwise take the search thousands of steps.
    rows = np.bincount(np.round(places).astype(np.int64), minlength=count)
    stretch = np.linalg.inv(np.linalg.cholesky(roughness + np.diag(0.05 * rows)))

    def stretched_loss(flat: Floats) -> tuple[float, Floats]:
        value, slope = loss(flat.reshape(-1, count) @ stretch)
        return value, (slope.reshape(-1, count) @ stretch.T).ravel()

    best = minimize(stretched_loss, np.zeros(len(likelihoods) * count), jac=True, method="L-BFGS-B").x
    return softmax(best.reshape(-1, count) @ stretch, axis=0)
