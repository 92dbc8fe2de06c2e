"""Fit model.json to a real catalogue: `python -m sample_data.calibrate CATALOGUE.csv`.

The catalogue needs u g r i z, class and redshift. The mixtures describe magnitudes before noise (extreme
deconvolution), so that drawing from them and adding noise gives the real scatter once, not twice. This does
not use `pdfe.EDR`: the sample's true magnitudes must not come from the estimator that they are used to judge.
"""

import json
import sys

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.mixture import GaussianMixture

from pdfe.core.validation import Floats
from sample_data.draw import BANDS, MODEL, REDSHIFT_SCALE, typical_errors

COMPONENTS = {"GALAXY": 16, "QSO": 24, "STAR": 16}
MOST_ROWS = 14_000
STEPS = 12
# A component must summarise many objects. Smaller ones hold failed photometry.
LEAST_MEMBERS = 80


def deconvolve(observed: Floats, errors: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """Weights, means and covariances of a mixture that, with these errors added, explains `observed`."""
    # Started on redshift, r and the colours, since k-means on magnitudes would cut by brightness alone.
    features = np.column_stack([3 * observed[:, 0], observed[:, 3] / 2, np.diff(observed[:, 1:])])
    shares = GaussianMixture(count, random_state=0).fit(features).predict_proba(features).T
    means = np.array([np.average(observed, axis=0, weights=share) for share in shares])
    covariances = np.array([np.cov(observed.T, aweights=share) for share in shares])
    noise = errors[:, :, None] ** 2 * np.eye(6)

    for _ in range(STEPS):
        total = covariances[:, None] + noise
        precision = np.linalg.inv(total)
        offsets = observed - means[:, None]
        pull = np.einsum("knij,knj->kni", precision, offsets)
        log_density = -0.5 * (np.linalg.slogdet(total)[1] + (pull * offsets).sum(axis=2))
        shares = softmax(np.log(shares.mean(axis=1))[:, None] + log_density, axis=0)
        for k, share in enumerate(shares):
            denoised = means[k] + pull[k] @ covariances[k]
            explained = covariances[k] @ np.average(precision[k], axis=0, weights=share) @ covariances[k]
            means[k] = np.average(denoised, axis=0, weights=share)
            covariances[k] += np.cov(denoised.T, aweights=share, bias=True) - explained
    return shares.mean(axis=1), means, covariances


def fit_class(name: str, rows: pd.DataFrame) -> list[dict]:
    rows = rows.sample(min(len(rows), MOST_ROWS), random_state=0)
    magnitudes = rows[BANDS].to_numpy()
    observed = np.column_stack([np.arcsinh(rows["redshift"] / REDSHIFT_SCALE), magnitudes])
    errors = np.column_stack([np.zeros(len(rows)), typical_errors(magnitudes, name)])
    return [
        {
            "weight": round(weight, 4),
            "mean": mean.round(3).tolist(),
            "cholesky": np.linalg.cholesky(covariance)[np.tril_indices(6)].round(3).tolist(),
        }
        for weight, mean, covariance in zip(*deconvolve(observed, errors, COMPONENTS[name]), strict=True)
        if weight * len(rows) >= LEAST_MEMBERS
    ]


def calibrate(catalogue: pd.DataFrame) -> dict:
    usable = catalogue[catalogue[BANDS].gt(10).all(axis=1) & catalogue[BANDS].lt(30).all(axis=1)]
    # The pipeline's failures: a galaxy or quasar at rest.
    usable = usable[(usable["class"] == "STAR") | (usable["redshift"] > 0.005)]
    return {
        name: {"share": round(len(rows) / len(usable), 2), "components": fit_class(str(name), rows)}
        for name, rows in usable.groupby("class")
    }


if __name__ == "__main__":
    text = json.dumps(calibrate(pd.read_csv(sys.argv[1])))
    MODEL.write_text(text.replace('{"weight"', '\n{"weight"').replace(" \n", "\n") + "\n")
