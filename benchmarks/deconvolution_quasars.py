"""Real magnitudes with known noise added: the log density that each fit gives to untouched, held-out rows."""

import warnings
from functools import cache

import numpy as np
from sklearn.exceptions import ConvergenceWarning

import pdfe
from benchmarks import deconvolution_peers as peers
from benchmarks.harness import benchmark, timed
from pdfe.deconvolution.folds import USUAL_WIDTH
from pdfe.deconvolution.noisy import add_noise
from pdfe.deconvolution.selection import KERNEL_COUNTS

# For each peer: its fit, the sizes to try, and one more setting with its options.
XDGMM = ("XDGMM", peers.xdgmm, (2, 4, 8, 16, 32), "steps", (30, 10, 100))
PYGMMIS = ("pyGMMis", peers.gmmis, (2, 4, 8, 16, 32), "w", (0.03, 0.1, 0))
REPLAYED = (
    "XDGMM's steps, replayed by our code",
    peers.replayed_xdgmm,
    (16, 32, 64, 128),
    "steps",
    (100, 300),
)


def contest(X, errors, test, entrants):
    """A row for EDR and one for each peer."""

    @cache
    def fixed_edr(kernels):
        seconds, model = timed(lambda: pdfe.EDR(h=USUAL_WIDTH, n_kernels=kernels).fit(X, errors=errors))
        return seconds, model.logpdf(test).mean()

    def seconds_to_reach(score):
        """The time of the smallest EDR without a search that scores at least this."""
        reaching = (seconds for seconds, own in map(fixed_edr, KERNEL_COUNTS[:6]) if own >= score)
        return next(reaching, np.nan)

    def peer_row(name, fit, *search):
        choosing, settings = timed(lambda: peers.choose(fit, X, errors, *search))
        fitting, mixture = timed(lambda: fit(X, errors, **settings))
        score = peers.mean_log_density(mixture, test)
        chosen = ", ".join(f"{key} {value}" for key, value in settings.items())
        row = {"program": name, "chose": chosen, "log density": score}
        if fit is peers.replayed_xdgmm:  # its times would be ours
            return row
        times = {"choice and fit, s": choosing + fitting, "fit alone, s": fitting}
        return row | times | {"EDR as good, s": seconds_to_reach(score)}

    seconds, model = timed(lambda: pdfe.EDR().fit(X, errors=errors))
    chosen = f"an average of {len(model.kernels_.weights)} kernels"
    yield {
        "program": "EDR",
        "chose": chosen,
        "log density": model.logpdf(test).mean(),
        "choice and fit, s": seconds,
    }
    yield from (peer_row(*entrant) for entrant in entrants)
    yield {
        "program": "AdaptiveProduct, errors ignored",
        "log density": pdfe.AdaptiveProduct().fit(X).score(test),
    }


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)  # XDGMM's start is ten steps by design
    with benchmark("deconvolution_quasars", page="deconvolution", catalogues=1) as run:
        catalogue = pdfe.read_catalogue(run.catalogue)
        true = pdfe.select_rows(catalogue, pdfe.Variables(pdfe.guess_roles(catalogue).bands)).X
        test, training = np.split(np.random.default_rng(0).permutation(true.to_numpy()), [len(true) // 5])
        data = add_noise(training, 0.05, 0.5)
        X, errors = data.observed.to_numpy(), data.errors
        pdfe.EDR(n_kernels=2).fit(X[:100], errors=errors[:100])  # compiles
        contests = {1000: [XDGMM, PYGMMIS], 5000: [PYGMMIS], len(X): [REPLAYED]}
        for n, entrants in ({200: [XDGMM, PYGMMIS, REPLAYED]} if run.quick else contests).items():
            run.table(
                f"{n:,} noisy rows; mean log density of {len(test):,} untouched ones",
                contest(X[:n], errors[:n], test, entrants),
                formats={"log density": ".3f"},
            )


if __name__ == "__main__":
    main()
