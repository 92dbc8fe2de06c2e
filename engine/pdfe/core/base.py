"""What the estimators share."""

from html import escape
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.utils import estimator_html_repr
from sklearn.utils.validation import check_is_fitted

from pdfe.core.validation import Floats, Table, as_matrix, require_finite
from pdfe.errors import InputError


class Estimator(BaseEstimator):
    """Remembers the columns that it was fitted on, and asks for the same ones later."""

    def _repr_html_(self) -> str:
        """What a notebook shows: a short summary, once it is fitted."""
        if not hasattr(self, "n_features_in_"):
            return estimator_html_repr(self)
        cell = '<td style="text-align: left">{}</td>'.format
        rows = (f"<tr>{cell(escape(name))}{cell(escape(text))}</tr>" for name, text in self._facts().items())
        # The classes keep MathJax from reading a column's name as TeX.
        table = f'<table class="tex2jax_ignore mathjax_ignore">{"".join(rows)}</table>'
        return f"<b>{type(self).__name__}</b>, fitted{table}"

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}

    def _facts(self) -> dict[str, str]:
        names = getattr(self, "feature_names_in_", [f"{self.n_features_in_} without names"])
        return {"variables": ", ".join(map(str, names))}

    def _remember_columns(self, names: list[str] | None, count: int) -> None:
        self.n_features_in_ = count
        if names is not None:
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    def _points(self, X: Table, finite: bool = True) -> Floats:
        """`X` as rows of the fitted columns. A table with names is matched by name."""
        check_is_fitted(self)
        matrix, names = as_matrix(X, getattr(self, "feature_names_in_", None))
        if matrix.shape[1] != self.n_features_in_:
            raise InputError(
                f"X has {matrix.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input. Reshape your data to one row per point."
            )
        if finite:
            require_finite(matrix, names)
        return matrix


class Density(DensityMixin, Estimator):
    """A fitted density. Subclasses give `fit`, `logpdf` and `sample(n_samples, random_state)`."""

    def logpdf(self, X: Table) -> Floats:
        """The logarithm of the density at each row.

        Parameters
        ----------
        X : array-like or table of shape (n, d)
            A table's columns are matched to the fitted ones by name.

        Returns
        -------
        ndarray of shape (n,)
        """
        raise NotImplementedError

    def pdf(self, X: Table, **kwargs: Any) -> Floats:
        """The density at each row.

        Parameters
        ----------
        X : array-like or table of shape (n, d)
            A table's columns are matched to the fitted ones by name.
        **kwargs
            Passed to `logpdf`.

        Returns
        -------
        ndarray of shape (n,)
        """
        return np.exp(self.logpdf(X, **kwargs))

    def score_samples(self, X: Table) -> Floats:
        """`logpdf`, under the name that scikit-learn's pipelines call.

        Parameters
        ----------
        X : array-like or table of shape (n, d)

        Returns
        -------
        ndarray of shape (n,)
        """
        return self.logpdf(X)

    def score(self, X: Table, y: None = None) -> float:
        """The mean log density of the rows. Higher is better.

        Parameters
        ----------
        X : array-like or table of shape (n, d)
        y : ignored

        Returns
        -------
        float
        """
        return float(self.logpdf(X).mean())
