import numpy as np
import pytest
from scipy import stats

from pdfe.core.base import Density


class Normal(Density):
    """A Gaussian fit that remembers its rows, and takes the errors out of its variances."""

    def fit(self, X, y=None, errors=None):
        self.rows_ = np.asarray(X)
        self.noise_ = 0 if errors is None else np.mean(errors**2, axis=0)
        self.mean_, self.variance_ = self.rows_.mean(axis=0), self.rows_.var(axis=0) - self.noise_
        return self

    def logpdf(self, X, errors=None):
        spread = np.sqrt(self.variance_ + (0 if errors is None else errors**2))
        return stats.norm.logpdf(np.asarray(X), self.mean_, spread).sum(axis=1)


@pytest.fixture
def normal():
    return Normal()


@pytest.fixture
def three_classes():
    """Unit Gaussians in two variables: QSO at the origin, GALAXY and STAR on either side of it."""

    def draw(n, seed=0):
        rng = np.random.default_rng(seed)
        y = rng.choice(["GALAXY", "QSO", "STAR"], n, p=[0.6, 0.15, 0.25])
        centres = {"GALAXY": [2, 0], "QSO": [0, 0], "STAR": [-2, 1]}
        return rng.normal(size=(n, 2)) + [centres[name] for name in y], y

    return draw
