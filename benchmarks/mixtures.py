"""scikit-learn's Gaussian mixture, with its number of components chosen on held-out rows."""

import numpy as np
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import train_test_split

from pdfe.core.validation import Floats

SIZES = (1, 2, 3, 5, 8, 12, 20, 30, 50, 80, 120, 200)


def choose_size(X: Floats) -> int:
    """The size that scores best on a fifth of the rows. The search ends when two in a row do no better."""
    seen, unseen = train_test_split(X, test_size=0.2, random_state=0)
    scores: list[float] = []
    for size in SIZES:
        scores.append(GaussianMixture(size, random_state=0).fit(seen).score(unseen))
        if len(scores) - np.argmax(scores) > 2:
            break
    return SIZES[np.argmax(scores)]


def fit_mixture(X: Floats) -> GaussianMixture:
    return GaussianMixture(choose_size(X), random_state=0).fit(X)
