"""Real magnitudes with known noise added: the log density that each fit gives to untouched, held-out rows."""

from contextlib import suppress

import numpy as np
import pygmmis
from astroML.density_estimation import XDGMM

import pdfe
from benchmarks.harness import benchmark
from pdfe.deconvolution.mixture import Mixture
from pdfe.deconvolution.noise import read_noise
from pdfe.deconvolution.noisy import add_noise
from pdfe.deconvolution.rows import Units

COMPONENTS = 16
MOST_ROWS_FOR_ASTROML = 1000  # it needs most of an hour for the whole catalogue


def observe(X, errors=None):
    d = X.shape[1]
    return Units(np.zeros(d), np.ones(d)).observe(X, read_noise(errors, X, [*range(d)]))


def contest(X, errors, test, steps):
    covariances, exact = errors[:, :, None] ** 2 * np.eye(X.shape[1]), observe(test)

    def astroml(steps):
        model = XDGMM(COMPONENTS, max_iter=steps, random_state=0).fit(X, covariances)
        return Mixture(model.alpha, model.mu, model.V)

    def gmmis():
        """From the first start that leaves none of its components singular."""
        for seed in range(5):
            np.random.seed(seed)  # noqa: NPY002 (pyGMMis's k-means draws from the global state)
            model = pygmmis.GMM(COMPONENTS, X.shape[1])
            with suppress(np.linalg.LinAlgError):
                pygmmis.fit(model, X, covariances, init_method="kmeans", rng=np.random.RandomState(seed))
                return model.logL(test).mean()
        return np.nan

    def replayed():
        """astroML's start and its steps, taken by our kernel."""
        mixture, rows, scores = astroml(0), observe(X, errors), []
        for _ in range(steps):
            mixture = mixture.pooled(rows)
            scores.append(mixture.log_density(exact).mean())
        return scores

    model = pdfe.EDR().fit(X, errors=errors)
    scores = replayed()
    return {
        "rows": len(X),
        "EDR": model.score(test),
        "AdaptiveProduct on the noisy rows": pdfe.AdaptiveProduct().fit(X).score(test),
        "pyGMMis": gmmis(),
        "XDGMM": astroml(steps).log_density(exact).mean() if len(X) <= MOST_ROWS_FOR_ASTROML else np.nan,
        "XDGMM replayed": scores[-1],
        "at its best step": max(scores),
    }


def main():
    with benchmark("deconvolution_quasars", page="deconvolution", catalogues=1) as run:
        catalogue = pdfe.read_catalogue(run.catalogue)
        true = pdfe.select_rows(catalogue, pdfe.Variables(pdfe.guess_roles(catalogue).bands)).X
        test, training = np.split(np.random.default_rng(0).permutation(true.to_numpy()), [len(true) // 5])
        data = add_noise(training, 0.05, 0.5)
        X, errors = data.observed.to_numpy(), data.errors
        sizes, steps = ([1000], 5) if run.quick else ([1000, len(X)], 100)
        run.table(
            f"Mean log density of {len(test):,} held-out rows; peers have {COMPONENTS} components",
            [contest(X[:n], errors[:n], test, steps) for n in sizes],
        )


if __name__ == "__main__":
    main()
