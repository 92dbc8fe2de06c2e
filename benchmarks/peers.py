"""Held-out log density and speed on a real catalogue's magnitudes, beside other estimators."""

from functools import partial

import numpy as np
from scipy.stats import gaussian_kde
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import train_test_split

import pdfe
from benchmarks.harness import benchmark, timed
from pdfe.photometry.roles import guess_roles

# Each takes the training rows and returns a log density function.
ESTIMATORS = {
    "AdaptiveProduct": lambda X: pdfe.AdaptiveProduct().fit(X).logpdf,
    "ProductArray": lambda X: pdfe.ProductArray().fit(X).logpdf,
    "GaussianMixture(60)": lambda X: GaussianMixture(60, random_state=0).fit(X).score_samples,
    "gaussian_kde": lambda X: partial(lambda kde, points: kde.logpdf(points.T), gaussian_kde(X.T)),
}
SLOW = {"GaussianMixture(60)", "gaussian_kde"}


def main() -> None:
    with benchmark("peers", page="speed", catalogues=1) as run:
        catalogue = pdfe.read_catalogue(run.catalogue)
        X = pdfe.select_rows(catalogue, pdfe.Variables(guess_roles(catalogue).bands)).X.to_numpy()
        train, test = train_test_split(X, test_size=0.25, random_state=0)
        rows = []
        for name, fit in ESTIMATORS.items():
            fit(train[:1000])(test[:10])
            points = test[:2000] if name == "gaussian_kde" else test
            fit_seconds, logpdf = timed(partial(fit, train), repeats=1 if name in SLOW else 3)
            seconds, logs = timed(partial(logpdf, points), repeats=1 if name == "gaussian_kde" else 5)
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


if __name__ == "__main__":
    main()
