"""Estimators on trial: draw from a known distribution, fit, and measure error and time (Figures 3 to 5).

>>> trial = run_trial("gmm1", d=2, n=2000, k=0.9)
>>> errors = trial.scores.set_index("estimator")["mse"]
>>> bool(errors["adaptive"] < errors["kde"] < errors["zero"])
True
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from pdfe import accuracy, distributions, grids
from pdfe.core.base import Density
from pdfe.core.validation import Floats
from pdfe.density.adaptive import AdaptiveProduct
from pdfe.density.kde import SilvermanKDE
from pdfe.density.product_array import ProductArray
from pdfe.errors import InputError
from pdfe.work import checkpoint

ESTIMATORS = {"adaptive": AdaptiveProduct, "paper": ProductArray, "kde": SilvermanKDE}
TIMED_POINTS = 1000


@dataclass(frozen=True, eq=False)
class Trial:
    """`scores` has a row for each of `ESTIMATORS`, and one for guessing "zero" everywhere.

    Its columns are estimator, mse (eq. 13), kl (nats), fit_seconds and score_seconds (per `TIMED_POINTS`).
    """

    truth: distributions.Distribution
    X: Floats
    models: dict[str, Density]
    scores: pd.DataFrame

    @cached_property
    def sections(self) -> dict[str, grids.Grid]:
        """The `cross_sections` that the figures share."""
        return self.cross_sections()

    @cached_property
    def peak(self) -> Floats:
        """About where the truth is highest."""
        candidates = self.truth.sample(20_000).round()
        return candidates[self.truth.logpdf(candidates).argmax()] + 0.0  # no negative zeros

    def cross_sections(self, cells: int = 120) -> dict[str, grids.Grid]:
        """The "truth" and each estimate along the first two variables, through `peak`."""
        low, high = self.truth.quantiles(np.array([0.1, 0.9]))[:2].T
        at = self.peak
        # A cross-section can be far narrower than the marginals, so look for it before framing it.
        survey = grids.cross_section(self.truth, [0, 1], at, list(np.linspace(low - 2.5, high + 2.5, 200).T))
        bulk = survey.points[survey.values.ravel() >= survey.levels([0.9])[0]]
        margin = 0.15 * np.ptp(bulk, axis=0)
        axes = tuple(np.linspace(bulk.min(axis=0) - margin, bulk.max(axis=0) + margin, cells).T)

        def section(density: Any) -> grids.Grid:
            if isinstance(density, SilvermanKDE):
                return grids.Grid(axes, density.on_grid([*axes, *at[2:, None]]).reshape(cells, cells))
            return grids.cross_section(density, [0, 1], at, axes)

        return {name: section(density) for name, density in {"truth": self.truth, **self.models}.items()}


def run_trial(name: str, d: int = 2, n: int = 10_000, k: float = 0.0, seed: int = 0) -> Trial:
    """Fit each estimator to the same `n` draws from `distributions.make(name, d, k)`."""
    truth = distributions.make(name, d, k)
    X = truth.sample(n, seed)
    _load_kernels()
    models, rows = {}, []
    for estimator, make in ESTIMATORS.items():
        checkpoint()
        start = perf_counter()
        models[estimator] = model = make().fit(X)
        rows.append({"estimator": estimator, "fit_seconds": perf_counter() - start} | _score(truth, X, model))
    rows.append({"estimator": "zero", "mse": accuracy.zero_mse(truth, X)})
    return Trial(
        truth, X, models, pd.DataFrame(rows)[["estimator", "mse", "kl", "fit_seconds", "score_seconds"]]
    )


@cache
def _load_kernels() -> None:
    """Or the first trial's times would include loading them."""
    X = distributions.make("gmm2").sample(300)
    for make in ESTIMATORS.values():
        make().fit(X).logpdf(X)


def _score(truth: distributions.Distribution, X: Floats, model: Density) -> dict[str, float]:
    def pdf(grid: Floats) -> Floats:
        if isinstance(model, SilvermanKDE):
            return model.on_grid([np.unique(column) for column in grid.T]).ravel()
        return model.pdf(grid)

    scores = {"mse": accuracy.mse(truth, pdf, X)}

    def timed_logpdf(points: Floats) -> Floats:
        start = perf_counter()
        values = model.logpdf(points)
        scores["score_seconds"] = (perf_counter() - start) * TIMED_POINTS / len(points)
        return values

    # Each new point costs the KDE a pass over all rows.
    new_points = TIMED_POINTS if isinstance(model, SilvermanKDE) else 20_000
    scores["kl"] = accuracy.kl_divergence(truth, timed_logpdf, new_points)
    return scores


def sweep(
    name: str,
    vary: Mapping[str, Sequence[float]],
    d: int = 2,
    n: int = 10_000,
    k: float = 0.0,
    seeds: Sequence[int] = (0,),
) -> Iterator[pd.DataFrame]:
    """Change one of "d", "n" and "k" at a time, through its values in `vary`, and yield each trial's scores.

    They gain the columns varied, d, n, k and seed. Every setting is tried with one seed before the next seed.
    """
    if not set(vary) <= {"d", "n", "k"}:
        raise InputError(f"A sweep can vary 'd', 'n' and 'k', not {sorted(vary)}.")
    for seed in seeds:
        for varied, values in vary.items():
            for value in values:
                settings: dict[str, Any] = {"d": d, "n": n, "k": k, "seed": seed, varied: value}
                yield run_trial(name, **settings).scores.assign(varied=varied, **settings)
