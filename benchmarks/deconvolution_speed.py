"""The time and memory of a default EDR fit, by the number of rows."""

import tracemalloc

import pdfe
from benchmarks.harness import benchmark, timed
from pdfe.deconvolution.noisy import add_noise


def fit_row(truth, n):
    data = add_noise(truth.sample(n), 0.05, 0.5)
    X, errors = data.observed.to_numpy(), data.errors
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
        truth = pdfe.AdaptiveProduct().fit(pdfe.sample_catalogue()[[f"true_{band}" for band in "ugriz"]])
        pdfe.EDR(n_kernels=2).fit(truth.sample(100))  # compiles
        sizes = [10**3] if run.quick else [10**3, 10**4, 10**5, 10**6]
        run.table("A default fit of 5 variables, with its selection", (fit_row(truth, n) for n in sizes))


if __name__ == "__main__":
    main()
