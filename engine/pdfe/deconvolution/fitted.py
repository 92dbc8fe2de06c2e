"""What a fitted deconvolution can be asked. It answers in the user's units."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from pdfe.core.base import Density
from pdfe.core.validation import Floats, Table, as_matrix, column_labels, quoted
from pdfe.deconvolution.mixture import Mixture
from pdfe.deconvolution.noise import read_noise
from pdfe.deconvolution.pairing import follow_columns
from pdfe.deconvolution.rows import StandardRows, Units
from pdfe.errors import InputError


class Estimate(NamedTuple):
    """Means and standard deviations of true values."""

    mean: Floats
    deviation: Floats

    def band(self, deviations: float = 2.0) -> tuple[Floats, Floats]:
        """The mean less and plus so many standard deviations."""
        return self.mean - deviations * self.deviation, self.mean + deviations * self.deviation


class DeconvolvedDensity(Density):
    """A mixture of Gaussians for the true values, with the steps that led to it."""

    iterations_: list[Mixture]  # in standard units
    units_: Units

    @property
    def n_iter_(self) -> int:
        return len(self.iterations_) - 1

    @property
    def kernels_(self) -> Mixture:
        weights, means, covariances = self.iterations_[-1]
        centre, spread = self.units_.centre, self.units_.spread
        return Mixture(weights, centre + means * spread, covariances * np.outer(spread, spread))

    def logpdf(self, X: Table, errors: Table | None = None) -> Floats:
        """The log density of true values or, with `errors`, of observations with those errors.

        Parameters
        ----------
        X : array-like or table of shape (n, d)
            Missing values are integrated out.
        errors : array-like or table, optional
            As for `fit`.

        Returns
        -------
        ndarray of shape (n,)
        """
        rows = self._observe(X, errors)
        return self.iterations_[-1].log_density(rows)

    def deconvolve(self, X: Table, errors: Table) -> Estimate:
        """Each object's likely true values, given its observation and the fitted density.

        Parameters
        ----------
        X : array-like or table of shape (n, d)
            Missing values are filled in.
        errors : array-like or table
            As for `fit`.

        Returns
        -------
        Estimate
            `mean` and `deviation`, both of shape (n, d).
        """
        rows = self._observe(X, errors)
        mean, variance = self.iterations_[-1].true_values(rows)
        return Estimate(
            self.units_.centre + mean * self.units_.spread, np.sqrt(variance) * self.units_.spread
        )

    def regression(self, column: int | str, X: Table) -> Estimate:
        """The true value of one column, given the true values of the others.

        Parameters
        ----------
        column : int or str
        X : array-like or table of shape (n, d - 1)
            The other columns.

        Returns
        -------
        Estimate
            `mean` and `deviation`, both of shape (n,). Its `band()` is two deviations either side.
        """
        (position,) = self._positions([column])
        names = self._names
        given, _ = as_matrix(X, names and [*names[:position], *names[position + 1 :]])
        if given.shape[1] != self.n_features_in_ - 1:
            raise InputError(f"Give the {self.n_features_in_ - 1} other variables, not {given.shape[1]}.")
        mean, deviation = self.deconvolve(np.insert(given, position, np.nan, axis=1), errors=None)
        return Estimate(mean[:, position], deviation[:, position])

    def sample(self, n_samples: int = 1, random_state: int | np.random.Generator | None = 0) -> Floats:
        """Draw true values.

        Parameters
        ----------
        n_samples : int
        random_state : int, Generator or None
            The seed. None gives other draws on every call.

        Returns
        -------
        ndarray of shape (n_samples, d)
        """
        check_is_fitted(self)
        draws = self.iterations_[-1].sample(n_samples, np.random.default_rng(random_state))
        return self.units_.centre + draws * self.units_.spread

    def at(self, iteration: int) -> Self:
        """The estimate as it stood earlier in the fit. Nothing is fitted again.

        Parameters
        ----------
        iteration : int
            From 0, the density of the rows as they were observed, to `n_iter_`.

        Returns
        -------
        EDR
        """
        check_is_fitted(self)
        if not 0 <= iteration <= self.n_iter_:
            raise InputError(f"The iterations run from 0 to {self.n_iter_}, not to {iteration}.")
        earlier = copy(self)
        earlier.iterations_ = self.iterations_[: iteration + 1]
        return earlier

    def marginal(self, columns: Sequence[int | str]) -> Self:
        """The exact estimate of some columns alone.

        Parameters
        ----------
        columns : sequence of int or str

        Returns
        -------
        EDR
            With all its iterations.
        """
        kept, names = self._positions(columns), self._names
        return self._mapped(np.eye(self.n_features_in_)[kept], names and [names[index] for index in kept])

    def combine(self, variables: Mapping[str, ArrayLike]) -> Self:
        """The exact estimate of weighted sums of the columns, such as colours.

        Parameters
        ----------
        variables : mapping from name to d weights
            After a fit of u, g and r, the colours are `{"u-g": [1, -1, 0], "g-r": [0, 1, -1]}`.

        Returns
        -------
        EDR
            With all its iterations.
        """
        check_is_fitted(self)
        if not variables or any(np.shape(each) != (self.n_features_in_,) for each in variables.values()):
            raise InputError(f"Give each new variable {self.n_features_in_} weights, one for each column.")
        matrix = np.array([*variables.values()], np.float64)
        if np.linalg.matrix_rank(matrix) < len(matrix):
            raise InputError(f"Variables {quoted([*variables])} are linearly dependent. Leave one out.")
        return self._mapped(matrix, list(variables))

    @property
    def _names(self) -> list[str] | None:
        return list(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None

    def _mapped(self, matrix: Floats, names: list[str] | None) -> Self:
        scaled, new = matrix * self.units_.spread, copy(self)
        new.units_ = Units(matrix @ self.units_.centre, np.linalg.norm(scaled, axis=1))
        new.iterations_ = [each.mapped(scaled / new.units_.spread[:, None]) for each in self.iterations_]
        new._remember_columns(names, len(matrix))
        return new

    def _observe(self, X: Table, errors: Table | None) -> StandardRows:
        values = self._points(X, finite=False)
        names = self._names
        labels = column_labels(names, values.shape[1])
        return self.units_.observe(values, read_noise(follow_columns(errors, X, names), values, labels))

    def _positions(self, columns: Sequence[int | str]) -> list[int]:
        check_is_fitted(self)
        names = self._names or []
        kept = [names.index(column) if column in names else column for column in columns]
        if not kept or len(set(kept)) < len(kept) or not set(kept) <= set(range(self.n_features_in_)):
            raise InputError(f"Choose different columns among {quoted(names or range(self.n_features_in_))}.")
        return kept  # type: ignore[return-value]
