"""The test distributions of Farmer, Allen & Jacobs (2023), with exact densities and samplers.

>>> truth = make("gmm3", d=3, k=0.6)
>>> truth.sample(5).shape
(5, 3)
>>> round(float(make("cauchy_frank").pdf([[0, 0]])[0]) * np.pi**2, 6)
1.0
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special, stats

from pdfe.core.validation import MAX_VARIABLES, Floats, Table, as_matrix, quoted
from pdfe.density.copulas import Clayton, Copula, Frank, Gaussian, Gumbel
from pdfe.errors import InputError

TITLES = {
    "gmm1": "One Gaussian",
    "gmm2": "Two modes, slight overlap",
    "gmm3": "Two modes, heavy overlap",
    "gmm4": "Three modes",
    "gmm5": "Four modes, each variable different",
    "cauchy_gaussian": "Cauchy, Gaussian copula",
    "cauchy_t": "Cauchy, t copula",
    "cauchy_frank": "Cauchy, Frank copula",
    "cauchy_clayton": "Cauchy, Clayton copula",
    "cauchy_gumbel": "Cauchy, Gumbel copula",
}
NAMES = tuple(TITLES)

# Table 1: the weight of each mode, by its position along the diagonal.
_DIAGONAL_MODES = {
    "gmm1": {0: 1.0},
    "gmm2": {0: 0.4, 5: 0.6},
    "gmm3": {0: 0.4, -3: 0.6},
    "gmm4": {0: 0.4, 5: 0.3, -3: 0.3},
}
_FOUR_MODES = [[0, 0, 0, 0], [0, 5, 0, 0], [0, 0, -3, 0], [5, 0, 0, -3]]
_ARCHIMEDEAN: dict[str, Callable[[float], Copula]] = {
    "cauchy_frank": Frank,
    "cauchy_clayton": Clayton,
    "cauchy_gumbel": Gumbel,
}


@dataclass(frozen=True, eq=False)
class Distribution(ABC):
    """A known distribution of `d` variables."""

    d: int

    def logpdf(self, X: Table) -> Floats:
        """The log density at each row of `X`, shape (n,)."""
        points, _ = as_matrix(X)
        if points.shape[1] != self.d:
            raise InputError(f"This distribution has {self.d} variables, but X has {points.shape[1]}.")
        return np.reshape(self._logpdf(points), -1)

    def pdf(self, X: Table) -> Floats:
        """The density at each row of `X`, shape (n,)."""
        return np.exp(self.logpdf(X))

    def sample(self, n_samples: int = 1, random_state: int | np.random.Generator | None = 0) -> Floats:
        """Independent draws, shape (n_samples, d)."""
        return self._sample(n_samples, np.random.default_rng(random_state)).reshape(n_samples, self.d)

    def quantiles(self, q: Floats) -> Floats:
        """Each variable's marginal quantiles, shape (d, len(q)). Cauchy margins unless overridden."""
        return np.tile(stats.cauchy.ppf(q), (self.d, 1))

    @abstractmethod
    def _logpdf(self, points: Floats) -> Floats: ...

    @abstractmethod
    def _sample(self, count: int, rng: np.random.Generator) -> Floats: ...


@dataclass(frozen=True, eq=False)
class GaussianMixture(Distribution):
    """Gaussians of unit variance that share one correlation matrix (eq. 9 and 10)."""

    weights: Floats
    means: Floats
    correlation: Floats

    def quantiles(self, q: Floats) -> Floats:
        def excess(x: float, centres: Floats, level: float) -> float:
            return float(self.weights @ special.ndtr(x - centres) - level)

        return np.array(
            [[optimize.brentq(excess, -50, 50, (centres, level)) for level in q] for centres in self.means.T]
        )

    def _logpdf(self, points: Floats) -> Floats:
        mode = stats.multivariate_normal(cov=self.correlation)
        terms = [np.log(w) + mode.logpdf(points - m) for w, m in zip(self.weights, self.means, strict=True)]
        return np.logaddexp.reduce(terms)

    def _sample(self, count: int, rng: np.random.Generator) -> Floats:
        centres = rng.choice(self.means, count, p=self.weights)
        return centres + rng.multivariate_normal(np.zeros(self.d), self.correlation, count, method="cholesky")


@dataclass(frozen=True, eq=False)
class MultivariateCauchy(Distribution):
    """Cauchy margins under a t copula with one degree of freedom, which together are a multivariate t."""

    correlation: Floats

    def _logpdf(self, points: Floats) -> Floats:
        return stats.multivariate_t(shape=self.correlation, df=1).logpdf(points)

    def _sample(self, count: int, rng: np.random.Generator) -> Floats:
        return stats.multivariate_t(shape=self.correlation, df=1).rvs(count, random_state=rng)


@dataclass(frozen=True, eq=False)
class CauchyCopula(Distribution):
    """Standard Cauchy margins joined by a copula (eq. 11 and 12)."""

    copula: Copula

    def _logpdf(self, points: Floats) -> Floats:
        return self.copula.logpdf(stats.cauchy.logcdf(points)) + stats.cauchy.logpdf(points).sum(axis=1)

    def _sample(self, count: int, rng: np.random.Generator) -> Floats:
        return stats.cauchy.ppf(self.copula.sample(count, rng))


def dimensions(name: str) -> range:
    """The numbers of variables that `name` is defined for."""
    if name not in TITLES:
        raise InputError(f"There is no distribution {name!r}. Choose from {quoted(NAMES)}.")
    if name == "gmm5":
        return range(4, 5)
    return range(2, 3) if name in _ARCHIMEDEAN else range(1, MAX_VARIABLES + 1)


def make(name: str, d: int | None = None, k: float = 0.0) -> Distribution:
    """The distribution `name` (one of `NAMES`) of `d` variables: by default 2, and 4 for "gmm5".

    `k` is the correlation between every pair of variables within a mode, or in the Gaussian or t copula.
    Frank, Clayton and Gumbel copulas get the Kendall's tau of a Gaussian copula, (2/π) arcsin k. The paper
    does not say so, but that reading reproduces the KDE columns of its Table 3, which at n = 10⁶ are the
    error of an estimate of zero.
    """
    allowed = dimensions(name)
    d = max(2, allowed[0]) if d is None else d
    if d not in allowed:
        span = allowed[0] if len(allowed) == 1 else f"{allowed[0]} to {allowed[-1]}"
        raise InputError(f"{name!r} is defined for {span} variables, not {d}.")
    if not 0 <= k < 1:
        raise InputError(f"The correlation k must be at least 0 and below 1, not {k}.")
    correlation = k + (1 - k) * np.eye(d)
    if name == "gmm5":
        return GaussianMixture(d, np.full(4, 0.25), np.array(_FOUR_MODES, float), correlation)
    if modes := _DIAGONAL_MODES.get(name):
        return GaussianMixture(d, np.array([*modes.values()]), np.outer([*modes], np.ones(d)), correlation)
    if name == "cauchy_t":
        return MultivariateCauchy(d, correlation)
    if name == "cauchy_gaussian" or k == 0:  # at k = 0 each Archimedean family is independence
        return CauchyCopula(d, Gaussian(correlation))
    return CauchyCopula(d, _ARCHIMEDEAN[name](2 / np.pi * np.arcsin(k)))
