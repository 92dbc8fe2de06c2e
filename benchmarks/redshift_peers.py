"""Other ways to p(z). Each is tuned on a quarter of the training rows, and then fitted to all of them.

Each `fit_...(X, z, grid, quick)` returns a function from rows to their densities on the grid.
"""

import warnings
from collections.abc import Callable
from functools import partial

import flexcode
import numpy as np
from flexcode.regression_models import XGBoost
from quantile_forest import RandomForestQuantileRegressor
from scipy.ndimage import gaussian_filter1d
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from pdfe.conditional.predictions import Predictions
from pdfe.core.validation import Floats

Densities = Callable[[Floats], Floats]


def loss(densities: Floats, grid: Floats, z: Floats) -> float:
    return float(Predictions.normalised(grid, densities + 1e-12).losses(z).mean())


def _split(rows: int) -> list[np.ndarray]:
    return np.split(np.random.default_rng(1138).permutation(rows), [round(0.75 * rows)])


def fit_flexzboost(X: Floats, z: Floats, grid: Floats, quick: bool) -> Densities:
    """The defaults of pz-rail-flexzboost 2.0: 35 cosines, depth 8, 20 bump thresholds and 15 sharpenings."""
    seen, unseen = _split(len(z))
    settings = {"max_depth": 8, "objective": "reg:squarederror"} | ({"n_estimators": 5} if quick else {})
    model = flexcode.FlexCodeModel(XGBoost, 35, "cosine", grid[0], grid[-1], settings)
    model.fit(X[seen], z[seen])

    def densities(rows: Floats) -> Floats:
        return model.predict(rows, n_grid=len(grid))[0]

    def loss_at(name: str, value: float) -> float:
        setattr(model, name, value)
        return loss(densities(X[unseen]), grid, z[unseen])

    model.tune(X[unseen], z[unseen])
    for name, values in {
        "bump_threshold": np.linspace(0.02, 0.35, 2 if quick else 20),
        "sharpen_alpha": np.linspace(0.7, 2.1, 2 if quick else 15),
    }.items():
        setattr(model, name, min(values, key=partial(loss_at, name)))
    model.fit(X, z)
    return densities


def fit_quantile_forest(X: Floats, z: Floats, grid: Floats, quick: bool) -> Densities:
    """200 quantiles of each row, binned and smoothed. The leaf size and the smoothing are tuned."""
    seen, unseen = _split(len(z))
    levels, step = list((np.arange(200) + 0.5) / 200), grid[1] - grid[0]

    def fit(rows: np.ndarray | slice, leaf: int) -> RandomForestQuantileRegressor:
        settings = {"min_samples_leaf": leaf, "max_samples_leaf": None, "max_features": 0.5}
        forest = RandomForestQuantileRegressor(10 if quick else 100, n_jobs=-1, random_state=0, **settings)
        return forest.fit(X[rows], z[rows])

    def counts(forest: RandomForestQuantileRegressor, rows: Floats) -> Floats:
        cells = np.rint((forest.predict(rows, levels) - grid[0]) / step).clip(0, len(grid) - 1).astype(int)
        cells += len(grid) * np.arange(len(rows))[:, None]
        return np.bincount(cells.ravel(), minlength=len(rows) * len(grid)).reshape(len(rows), -1) * 1.0

    losses = {}
    for leaf in (3, 8):
        held_out = counts(fit(seen, leaf), X[unseen])
        for width in (0.5, 1, 1.5, 2, 3, 5):
            losses[leaf, width] = loss(gaussian_filter1d(held_out, width), grid, z[unseen])
    leaf, width = min(losses, key=losses.__getitem__)
    forest = fit(slice(None), leaf)
    return lambda rows: gaussian_filter1d(counts(forest, rows), width)


def fit_mixture(X: Floats, z: Floats, grid: Floats, quick: bool) -> Densities:
    """A Gaussian mixture over the inputs and z, cut at each row. The number of components is tuned."""
    seen, unseen = _split(len(z))
    joint = np.column_stack([X, z])
    centre, spread = joint.mean(axis=0), joint.std(axis=0)
    joint, nodes = (joint - centre) / spread, (grid - centre[-1]) / spread[-1]

    def fit(rows: np.ndarray | slice, components: int) -> GaussianMixture:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return GaussianMixture(components, reg_covar=1e-4, random_state=0).fit(joint[rows])

    def densities(mixture: GaussianMixture, rows: Floats) -> Floats:
        # The factors are upper triangular, so the last column alone holds z.
        factors, inputs = mixture.precisions_cholesky_, (rows - centre[:-1]) / spread[:-1]
        whitened = (inputs - mixture.means_[:, None, :-1]) @ factors[:, :-1]
        heights = np.log(mixture.weights_) + np.log(np.diagonal(factors, 0, 1, 2)).sum(axis=1)
        shares = softmax(heights[:, None] - 0.5 * (whitened[:, :, :-1] ** 2).sum(axis=2), axis=0)
        total = np.zeros((len(rows), len(grid)))
        for share, offset, mean, factor in zip(
            shares, whitened[:, :, -1], mixture.means_, factors, strict=True
        ):
            near = share > 1e-5
            distances = offset[near, None] + (nodes - mean[-1]) * factor[-1, -1]
            total[near] += share[near, None] * np.exp(-0.5 * distances**2)
        return total

    tried = (3, 6) if quick else (20, 40, 60, 90)
    best = min(tried, key=lambda count: loss(densities(fit(seen, count), X[unseen]), grid, z[unseen]))
    return partial(densities, fit(slice(None), best))


PEERS = {
    "FlexZBoost": fit_flexzboost,
    "quantile forest": fit_quantile_forest,
    "Gaussian mixture": fit_mixture,
}
