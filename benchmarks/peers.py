"""Held-out log density and speed on a real catalogue's magnitudes, beside other estimators."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.stats import gaussian_kde
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import train_test_split

import pdfe
from benchmarks.harness import benchmark, timed
from benchmarks.mixtures import choose_size
from pdfe.photometry.roles import guess_roles

SLOW_TO_SCORE = "gaussian_kde"


def estimators(components: int) -> dict[str, Callable]:
    """Each takes the training rows and returns a log density function."""
    return {
        "AdaptiveProduct": lambda X: pdfe.AdaptiveProduct().fit(X).logpdf,
        "ProductArray": lambda X: pdfe.ProductArray().fit(X).logpdf,
        f"GaussianMixture({components})": lambda X: (
            GaussianMixture(components, random_state=0).fit(X).score_samples
        ),
        SLOW_TO_SCORE: lambda X: partial(lambda kde, points: kde.logpdf(points.T), gaussian_kde(X.T)),
    }


def main() -> None:
    with benchmark("peers", page="speed", catalogues=1) as run:
        catalogue = pdfe.read_catalogue(run.catalogue)
        X = pdfe.select_rows(catalogue, pdfe.Variables(guess_roles(catalogue).bands)).X.to_numpy()
        train, test = train_test_split(X[:4000] if run.quick else X, test_size=0.25, random_state=0)
        search_seconds, components = timed(partial(choose_size, train))
        rows = []
        for name, fit in estimators(components).items():
            fit(train[:1000])(test[:10])
            points = test[:2000] if name == SLOW_TO_SCORE else test
            fit_seconds, logpdf = timed(partial(fit, train), repeats=3 if "Product" in name else 1)
            seconds, logs = timed(partial(logpdf, points), repeats=1 if name == SLOW_TO_SCORE else 5)
            rows.append(
                {
                    "estimator": name,
                    "held-out log density": np.mean(logs),
                    "rows scored": len(points),
                    "fit, s": fit_seconds,
                    "rows per second": len(points) / seconds,
                }
            )
        run.table(f"{len(train):,} rows of {X.shape[1]} magnitudes", rows, {"held-out log density": ".3f"})
        run.note(
            f"Choosing the mixture's size on held-out training rows took a further {search_seconds:.0f} s."
        )


if __name__ == "__main__":
    main()
