"""Copulas for the test distributions. Densities take log u, which stays exact far into both tails."""

from typing import Protocol

import numpy as np
from scipy import integrate, optimize, special, stats

from pdfe.core.validation import Floats


class Copula(Protocol):
    def logpdf(self, log_u: Floats) -> Floats:
        """The log density at each row of exp(log_u), shape (n,)."""

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Rows with uniform margins."""


class Gaussian:
    def __init__(self, correlation: Floats) -> None:
        self.normal = stats.multivariate_normal(cov=correlation)

    def logpdf(self, log_u: Floats) -> Floats:
        z = special.ndtri_exp(log_u)
        return self.normal.logpdf(z) - stats.norm.logpdf(z).sum(axis=1)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        return special.ndtr(self.normal.rvs(count, random_state=rng))


class Frank:
    """Two variables with Kendall's tau > 0, and no dependence in the tails."""

    def __init__(self, tau: float) -> None:
        def excess(theta: float) -> float:
            debye = integrate.quad(lambda t: 1 / special.exprel(t), 0, theta)[0] / theta
            return 1 + 4 * (debye - 1) / theta - tau

        self.theta = optimize.brentq(excess, tau, 9 / (1 - tau))

    def logpdf(self, log_u: Floats) -> Floats:
        theta = self.theta
        low, high = np.sort(np.exp(log_u), axis=1).T
        gap = theta * (high - low)
        # The textbook denominator over exp(-theta * low): two positive terms, so nothing cancels.
        denominator = -np.expm1(-theta * high) - np.exp(-gap) * np.expm1(-theta * (1 - high))
        return np.log(-theta * np.expm1(-theta)) - gap - 2 * np.log(denominator)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        u, level = rng.random((2, count))
        odds = special.logit(level) + self.theta * u
        v = (np.logaddexp(0, odds) - np.logaddexp(0, odds - self.theta)) / self.theta
        return np.column_stack([u, v])


class Clayton:
    """Two variables with Kendall's tau > 0, tied most closely in the lower tail."""

    def __init__(self, tau: float) -> None:
        self.theta = 2 * tau / (1 - tau)

    def logpdf(self, log_u: Floats) -> Floats:
        theta = self.theta
        powers = np.logaddexp.reduce(-theta * log_u, axis=1)
        log_sum = powers + np.log1p(-np.exp(-powers))
        return np.log1p(theta) - (1 + theta) * log_u.sum(axis=1) - (2 + 1 / theta) * log_sum

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        theta = self.theta
        u, level = rng.random((2, count))
        excess = np.log(level ** (-theta / (1 + theta)) - 1) - theta * np.log(u)
        return np.column_stack([u, np.exp(-np.logaddexp(0, excess) / theta)])


class Gumbel:
    """Two variables with Kendall's tau > 0, tied most closely in the upper tail."""

    def __init__(self, tau: float) -> None:
        self.theta = 1 / (1 - tau)

    def logpdf(self, log_u: Floats) -> Floats:
        theta = self.theta
        logs = np.log(-log_u)
        log_norm = np.logaddexp.reduce(theta * logs, axis=1) / theta
        norm = np.exp(log_norm)
        margins = ((theta - 1) * logs - log_u).sum(axis=1)
        return margins - norm + (1 - 2 * theta) * log_norm + np.log(norm + theta - 1)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        # In polar form the share is uniform; the radius is Gamma(2) with chance 1/theta, else Gamma(1).
        share = rng.random(count)
        radius = rng.gamma(1 + (rng.random(count) < 1 / self.theta))
        return np.exp(-radius[:, None] * np.column_stack([share, 1 - share]) ** (1 / self.theta))
