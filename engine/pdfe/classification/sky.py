"""Estimate the classes' shares at each magnitude from objects without labels.

The shares are those that make the objects most likely, given each class's colours at that magnitude.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import BSpline
from scipy.optimize import minimize
from scipy.special import expit, softmax

from pdfe.classification.brightness import Brightness
from pdfe.classification.priors import MagnitudePrior
from pdfe.classification.rows import Rows
from pdfe.core.validation import Floats, Ints
from pdfe.errors import InputError
from pdfe.photometry.depth import FARTHEST_SLIDE

LEAST_ROWS = 100
_ROWS_PER_STEP = 8000
# The usual size of a class's log odds, of their change in a step of magnitude, and of the change in that.
# Number counts are near power laws, so they bend little. The other classes may bend more: a catalogue's
# selection can mix them unevenly, and they are common enough to show it.
_LEVEL, _SLOPE, _TARGET_BEND, _OTHER_BEND = 10.0, 1.0, 0.05, 0.3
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
    occupied = slice(max(steps.min() - 1, 0), steps.max() + 2)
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
    """The shares, shape (classes, knots), that are likeliest and yet smooth where the rows say little.

    The unknowns are curves that are linear between the knots: the target's log odds, and the log of each
    other class's part of the rest.
    """
    classes, count = len(likelihoods), len(knots)
    between = BSpline.design_matrix(magnitudes.clip(knots[0], knots[-1]), np.pad(knots, 1, "edge"), 1)
    slopes, bends = (np.diff(np.eye(count), order, axis=0) for order in (1, 2))
    roughness = np.array(
        [
            np.eye(count) / _LEVEL**2 + slopes.T @ slopes / _SLOPE**2 + bends.T @ bends / bend**2
            for bend in [_TARGET_BEND, *[_OTHER_BEND] * (classes - 1)]
        ]
    )
    # In these units the loss is about as steep in every direction, and the search is short.
    units = np.linalg.inv(np.linalg.cholesky(roughness + np.diag(0.05 * between.sum(axis=0))))

    def curves_of(point: Floats) -> Floats:
        return np.einsum("ck,ckj->cj", point.reshape(classes, count), units)

    def loss(point: Floats) -> tuple[float, Floats]:
        curves = curves_of(point)
        shares = _shares(curves @ between.T)
        totals = (shares * likelihoods).sum(axis=0)
        posterior = shares * likelihoods / totals
        shares[1:] *= posterior[1:].sum(axis=0) / shares[1:].sum(axis=0)
        pull = np.einsum("ck,ckj->cj", curves, roughness)
        slope = np.einsum("cj,ckj->ck", (shares - posterior) @ between + pull, units)
        return (pull * curves).sum() / 2 - np.log(totals).sum(), slope.ravel()

    return _shares(curves_of(minimize(loss, np.zeros(classes * count), jac=True, method="L-BFGS-B").x))


def _shares(curves: Floats) -> Floats:
    odds = curves[0].clip(-30, 30)
    return np.vstack([expit(odds), expit(-odds) * softmax(curves[1:], axis=0)])
