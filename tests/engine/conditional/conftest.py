from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from scipy.stats import norm

import pdfe


def peaks(X):
    """The share of the first peak, and where both lie."""
    return expit(1.5 * X[:, :1]), 1 + 0.3 * X[:, 1:], 3 + 0.2 * np.sin(X[:, :1])


def draw(rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 2))
    share, first, second = peaks(X)
    noise = rng.normal(size=(rows, 1))
    return X, np.where(rng.random((rows, 1)) < share, first + 0.1 * noise, second + 0.2 * noise)[:, 0]


def truth(function, X, y):
    """The true `norm.pdf` or `norm.cdf` of each row at `y`, which broadcasts against (rows, 1)."""
    share, first, second = peaks(X)
    return share * getattr(norm, function)(y, first, 0.1) + (1 - share) * getattr(norm, function)(
        y, second, 0.2
    )


@pytest.fixture(scope="session")
def two_peaks():
    """A model of a known two-peaked conditional, and fresh rows."""
    X, y = draw(1500, seed=1)
    model = pdfe.ConditionalDensity(rounds=5).fit(*draw(6000, seed=0))
    return SimpleNamespace(model=model, X=X, y=y, truth=truth, draw=draw)


@pytest.fixture(scope="session")
def galaxies():
    """Colours follow the redshift. g - r tells it well, and i adds nothing."""
    rng = np.random.default_rng(0)
    redshift, r = rng.uniform(0, 1, 1500), rng.normal(20, 1, 1500)
    bands = {"g": r + redshift + rng.normal(0, 0.03, 1500), "r": r, "i": r + rng.normal(0, 0.3, 1500)}
    errors = {f"err_{band}": 0.02 for band in bands}
    return pd.DataFrame({**bands, **errors, "redshift": redshift})


@pytest.fixture(scope="session")
def photo_z(galaxies):
    variables = pdfe.Variables.describe(galaxies, ["g", "r", "i"])
    return pdfe.ConditionalDensity(variables, rounds=2).fit(galaxies, galaxies["redshift"])
