"""Held-out KL divergence of AdaptiveProduct, scipy's gaussian_kde and a Gaussian mixture, at n = 10,000."""

from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import gaussian_kde

from benchmarks.harness import benchmark
from benchmarks.mixtures import fit_mixture
from benchmarks.unlike import UNLIKE
from pdfe import AdaptiveProduct, distributions


def from_paper(name, k, n, d, rng):
    truth = distributions.make(name, d, k)
    X = truth.sample(n, rng)
    return X, truth.logpdf(X)


def measure(draw, d, with_mixture):
    rng = np.random.default_rng(d)
    (X, _), (points, truth) = draw(10_000, d, rng), draw(4000, d, rng)
    ours = truth.mean() - AdaptiveProduct().fit(X).score(points)
    kde = np.mean(truth - gaussian_kde(X.T).logpdf(points.T))
    row = {"ours": ours, "KDE": kde, "ours / KDE": ours / kde}
    if with_mixture:
        row["mixture"] = truth.mean() - fit_mixture(X).score(points)
    return row


def main() -> None:
    with benchmark("divergence", page="accuracy") as run:
        names = ["gmm1", "gmm2", "gmm3", "gmm4", "cauchy_gaussian", "cauchy_t"]
        cases = [(name, k, partial(from_paper, name, k)) for name in names for k in (0.0, 0.6, 0.9)]
        cases += [(name, None, draw) for name, draw in UNLIKE.items()]
        rows = pd.DataFrame(
            {"distribution": name, "k": k, "d": d}
            | measure(draw, d, with_mixture=d == 4 and k in (0.6, None))
            for name, k, draw in cases
            if not run.quick or k in (0.6, None)
            for d in ([4] if run.quick else range(3, 7))
        )
        worst = rows.groupby("distribution")["ours / KDE"].max().rename("ours / KDE, worst of every d and k")
        shown = rows.dropna(subset="mixture").drop(columns=["k", "d"]).join(worst, on="distribution")
        run.table("KL divergence in nats, at d = 4 and k = 0.6; the last column spans d = 3 to 6", shown)


if __name__ == "__main__":
    main()
