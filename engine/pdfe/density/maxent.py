"""The estimator for one variable."""

from collections.abc import Callable
from typing import Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from pdfe.core.base import Density
from pdfe.core.validation import Floats, Table
from pdfe.density.curve import QuantileResiduals
from pdfe.density.training import prepare
from pdfe.errors import InputError


class MaxEntDensity(Density):
    """The density of one variable, as exp(Σ λ_j T_j) with Chebyshev polynomials T_j.

    Terms are added until the sample's order statistics look uniform under the fitted CDF and further terms
    gain too little likelihood. The model and the score follow Farmer, Allen & Jacobs (2023), section 2.1.

    Attributes
    ----------
    curve_ : Curve
    n_terms_ : int
    confidence_ : float
        The chance that a sample of the fitted density would score worse than the rows did.

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=10_000)
    >>> model = MaxEntDensity().fit(x)
    >>> model.n_terms_, float(model.pdf(0.0).round(1))
    (2, 0.4)
    """

    def fit(self, X: Table, y: None = None, sample_weight: Table | None = None) -> Self:
        """Fit the density.

        Parameters
        ----------
        X : array-like or table of shape (n,) or (n, 1)
        y : ignored
        sample_weight : array-like of shape (n,), optional
            How much each row counts. Only the ratios matter, and a zero leaves its row out.

        Returns
        -------
        self
        """
        training = prepare(X, sample_weight=sample_weight)
        if len(training.columns) > 1:
            raise InputError(
                f"MaxEntDensity takes one variable, not {len(training.columns)}. Use AdaptiveProduct."
            )
        self._remember_columns(training.names, 1)
        self.curve_ = training.marginal(0)
        self.n_terms_ = self.curve_.n_terms
        self.confidence_ = self.curve_.confidence(training.columns[0], training.weights)
        return self

    def logpdf(self, X: Table) -> Floats:
        """The logarithm of the density at each value.

        Parameters
        ----------
        X : number, or array-like of shape (n,) or (n, 1)

        Returns
        -------
        float, or ndarray of shape (n,)
        """
        return self._at(X, lambda x: self.curve_.logpdf(x))

    def cdf(self, X: Table) -> Floats:
        """The probability below each value.

        Parameters
        ----------
        X : number, or array-like of shape (n,) or (n, 1)

        Returns
        -------
        float, or ndarray of shape (n,)
        """
        return self._at(X, lambda x: self.curve_.cdf(x))

    def ppf(self, q: Table) -> Floats:
        """The quantiles: the value below which each probability lies.

        Parameters
        ----------
        q : number or array-like
            Probabilities from 0 to 1.

        Returns
        -------
        ndarray of the shape of `q`
        """
        check_is_fitted(self)
        return self.curve_.ppf(q)

    def sample(self, n_samples: int = 1, random_state: int | np.random.Generator | None = 0) -> Floats:
        """Draw values from the density.

        Its thin outer tails only keep ratios finite, so nothing is drawn from far out in them.

        Parameters
        ----------
        n_samples : int
        random_state : int, Generator or None

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        check_is_fitted(self)
        low, high = self.curve_.cdf(self.curve_.reach())
        return self.ppf(np.random.default_rng(random_state).uniform(low, high, n_samples))

    def quantile_residuals(self, X: Table) -> QuantileResiduals:
        """The authors' diagnostic: how far the sorted values lie from where the fit expects them.

        Parameters
        ----------
        X : array-like of shape (n,) or (n, 1)

        Returns
        -------
        QuantileResiduals
            `position` from 0 to 1, the scaled `residual`, and its 98% band from `lower` to `upper`.
        """
        values = self._points(X)
        return self.curve_.quantile_residuals(values)

    def _at(self, X: Table, function: Callable[[Floats], Floats]) -> Floats:
        result = function(self._points(X, finite=False)[:, 0])
        return result[0] if np.ndim(X) == 0 else result
