"""LightGBM as an astronomer would use it: on the magnitudes and every colour, with NaN for gaps."""

from itertools import combinations

import lightgbm
import numpy as np
from numpy.typing import ArrayLike

from pdfe.classification.labels import split
from pdfe.core.validation import Floats


def with_colours(magnitudes: ArrayLike) -> Floats:
    columns = np.asarray(magnitudes, np.float64).T
    return np.column_stack([*columns, *(blue - red for blue, red in combinations(columns, 2))])


def fit_trees(X: Floats, is_target: ArrayLike, weights: Floats | None = None) -> lightgbm.Booster:
    """The number of trees comes from held-out rows, and they are then fitted again to all, as ours are."""
    y, weights = np.asarray(is_target, int), np.ones(len(X)) if weights is None else weights
    seen, unseen = (lightgbm.Dataset(X[rows], y[rows], weight=weights[rows]) for rows in split(y, 0.2, 0))
    settings = {"objective": "binary", "learning_rate": 0.05, "verbose": -1, "seed": 0}
    stop = lightgbm.early_stopping(30, verbose=False)
    pilot = lightgbm.train(settings, seen, 2000, valid_sets=[unseen], callbacks=[stop])
    return lightgbm.train(settings, lightgbm.Dataset(X, y, weight=weights), pilot.best_iteration)
