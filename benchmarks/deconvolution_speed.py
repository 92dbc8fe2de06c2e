"""The time of one pooled step beside astroML's and pyGMMis's, and the time and memory of a whole fit."""

import tracemalloc

import numpy as np
import pygmmis
from astroML.density_estimation import XDGMM

import pdfe
from benchmarks.harness import benchmark, timed
from pdfe.deconvolution import pooled
from pdfe.deconvolution.noise import read_noise
from pdfe.deconvolution.noisy import add_noise
from pdfe.deconvolution.rows import Units
from pdfe.work import threads

KERNELS = 16


def magnitudes(n):
    """Five bands of simulated objects, with errors from 0.05 to 0.5."""
    true = pdfe.sample_catalogue()[[f"true_{band}" for band in "ugriz"]]
    data = add_noise(true.sample(n, replace=True, random_state=0), 0.05, 0.5)
    return data.observed.to_numpy(), data.errors


def step_seconds(X, errors, repeats):
    """Every program starts from the same kernels, and evaluates each for every row."""
    covariances, d = errors[:, :, None] ** 2 * np.eye(X.shape[1]), X.shape[1]
    rows = Units(np.zeros(d), np.ones(d)).observe(X, read_noise(covariances, X, [*range(d)]))
    start = pooled.scatter(KERNELS, rows, np.cov(X.T), np.random.default_rng(0))

    def ours():
        return timed(lambda: [*pooled.iterate(start, [rows] * 10, 1e-4 * np.eye(d))], 5)[0] / 10

    def astroml():
        model = XDGMM(KERNELS)
        model.alpha, model.mu, model.V = start
        model._EMstep(X, covariances)

    def gmmis(steps):
        model = pygmmis.GMM(KERNELS, d)
        model.amp[:], model.mean[:], model.covar[:] = start
        return timed(lambda: pygmmis.fit(model, X, covariances, init_method="none", tol=0, maxiter=steps))[0]

    seconds = {"EDR": ours()}
    with threads(1):
        seconds["EDR, one thread"] = ours()
    seconds["pyGMMis"] = (gmmis(1 + 3 * repeats) - gmmis(1)) / (3 * repeats)  # without starting its processes
    seconds["astroML"] = timed(astroml, repeats)[0]
    return seconds


def fit_row(n):
    X, errors = magnitudes(n)
    seconds, model = timed(lambda: pdfe.EDR().fit(X, errors=errors), 3 if n <= 10**4 else 1)
    scoring = timed(lambda: model.logpdf(X[: 10**5], errors[: 10**5]))[0]
    tracemalloc.start()
    pdfe.EDR().fit(X, errors=errors)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "rows": n,
        "fit, s": seconds,
        "peak memory, MB": peak / 1e6,
        "candidates tried": len(model.choices_),
        "kernels in the average": len(model.kernels_.weights),
        "rows scored per s": min(n, 10**5) / scoring,
    }


def main():
    with benchmark("deconvolution_speed", page="deconvolution") as run:
        X, errors = magnitudes(100)
        pdfe.EDR().fit(X, errors=errors)
        n = 2000 if run.quick else 10**4
        seconds = step_seconds(*magnitudes(n), repeats=1 if run.quick else 3)
        run.table(
            f"One step: {n:,} rows, 5 variables, {KERNELS} kernels",
            [
                {"program": name, "seconds": each, "times EDR's": each / seconds["EDR"]}
                for name, each in seconds.items()
            ],
        )
        sizes = [10**4] if run.quick else [10**3, 10**4, 10**5, 10**6]
        run.table("A default fit of 5 variables, with its selection", map(fit_row, sizes))


if __name__ == "__main__":
    main()
