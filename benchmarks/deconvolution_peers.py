"""Other programs for extreme deconvolution, each with its settings chosen on held-out noisy rows."""

from contextlib import suppress

import numpy as np
import pygmmis
from astroML.density_estimation import XDGMM
from sklearn.mixture import GaussianMixture

from pdfe.deconvolution.mixture import Mixture
from pdfe.deconvolution.noise import read_noise
from pdfe.deconvolution.rows import Units


def mean_log_density(mixture, X, errors=None):
    return mixture.log_density(_rows(X, errors)).mean()


def xdgmm(X, errors, components, steps):
    model = XDGMM(components, max_iter=steps, random_state=0).fit(X, _covariances(errors))
    return Mixture(model.alpha, model.mu, model.V)


def gmmis(X, errors, components, w):
    """From the first start that leaves no component singular. `w` is the least width of a component."""
    for seed in range(5):
        np.random.seed(seed)  # noqa: NPY002 (pyGMMis's k-means draws from the global state)
        model, rng = pygmmis.GMM(components, X.shape[1]), np.random.RandomState(seed)
        with suppress(np.linalg.LinAlgError):
            pygmmis.fit(model, X, _covariances(errors), init_method="kmeans", w=w, rng=rng)
            return Mixture(model.amp.copy(), model.mean.copy(), model.covar.copy())
    raise RuntimeError(f"pyGMMis found no fit of {components} components.")


def replayed_xdgmm(X, errors, components, steps):
    """XDGMM's start and its steps, taken by our kernel, for tables on which XDGMM needs hours."""
    start = GaussianMixture(components, max_iter=10, random_state=0).fit(X)
    mixture, rows = Mixture(start.weights_, start.means_, start.covariances_), _rows(X, errors)
    for _ in range(steps):
        mixture = mixture.pooled(rows)
    return mixture


def choose(fit, X, errors, sizes, name, options):
    """The components and the option `name` that make a quarter of the rows likeliest, fitted to the rest.

    Sizes are tried in turn under the first option until one is no better, and then the other options.
    """
    held = len(X) // 4

    def held_out(settings):
        return mean_log_density(fit(X[held:], errors[held:], **settings), X[:held], errors[:held])

    best, highest = None, -np.inf
    for size in sizes:
        if not (score := held_out(settings := {"components": size, name: options[0]})) > highest:
            break
        best, highest = settings, score
    for option in options[1:]:
        if (score := held_out(settings := best | {name: option})) > highest:
            best, highest = settings, score
    return best


def _rows(X, errors):
    d = X.shape[1]
    return Units(np.zeros(d), np.ones(d)).observe(X, read_noise(errors, X, [*range(d)]))


def _covariances(errors):
    return errors[:, :, None] ** 2 * np.eye(errors.shape[1])
