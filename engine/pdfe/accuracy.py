"""How far an estimated density lies from a known one.

>>> from pdfe.distributions import make
>>> truth, guess = make("gmm1", 2, k=0.6), make("gmm1", 2, k=0.5)
>>> mse(truth, guess.pdf) < zero_mse(truth)
True
"""

from collections.abc import Callable

import numpy as np

from pdfe.core.validation import Floats
from pdfe.distributions import Distribution
from pdfe.errors import InputError

MAX_GRID_VARIABLES = 7
_DECILES = np.arange(1, 10) / 10


def quantile_grid(truth: Distribution, X: Floats | None = None) -> Floats:
    """Every combination of the variables' deciles (eq. 14), shape (9^d, d).

    The paper estimates the deciles from the sample `X`; without one they are exact.
    """
    if truth.d > MAX_GRID_VARIABLES:
        raise InputError(f"The 9^d grid is limited to {MAX_GRID_VARIABLES} variables. Use kl_divergence.")
    deciles = truth.quantiles(_DECILES) if X is None else np.quantile(X, _DECILES, axis=0).T
    return np.stack(np.meshgrid(*deciles, indexing="ij"), axis=-1).reshape(-1, truth.d)


def mse(truth: Distribution, pdf: Callable[[Floats], Floats], X: Floats | None = None) -> float:
    """The mean squared error of `pdf` on `quantile_grid(truth, X)` (eq. 13)."""
    grid = quantile_grid(truth, X)
    return float(np.mean((truth.pdf(grid) - pdf(grid)) ** 2))


def zero_mse(truth: Distribution, X: Floats | None = None) -> float:
    """The error of guessing zero everywhere. An MSE means little unless it is well below this."""
    return mse(truth, lambda grid: np.zeros(len(grid)), X)


def kl_divergence(
    truth: Distribution, logpdf: Callable[[Floats], Floats], n_samples: int = 20_000, random_state: int = 0
) -> float:
    """The mean of log(truth / estimate), in nats, over new draws from `truth`."""
    # A stream of its own: no plain seed, as used for the training rows, gives these draws.
    rng = np.random.default_rng(np.random.SeedSequence(random_state, spawn_key=(1,)))
    held_out = truth.sample(n_samples, rng)
    return float(np.mean(truth.logpdf(held_out) - logpdf(held_out)))
