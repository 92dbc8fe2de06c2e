"""The front class: it checks the input, picks a form, and answers in the user's units."""

from collections.abc import Mapping, Sequence
from copy import copy
from numbers import Integral, Real
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pdfe.core.base import Density
from pdfe.core.validation import (
    Floats,
    Table,
    as_matrix,
    column_labels,
    quoted,
    require_shape,
)
from pdfe.deconvolution import published, selection
from pdfe.deconvolution.mixture import Mixture
from pdfe.deconvolution.pairing import follow_columns
from pdfe.deconvolution.rows import StandardRows, Units, read_noise
from pdfe.density.training import require_independent
from pdfe.errors import InputError

FORMS = ("pooled", "published")


class Estimate(NamedTuple):
    """Means and standard deviations of true values."""

    mean: Floats
    deviation: Floats

    def band(self, deviations: float = 2.0) -> tuple[Floats, Floats]:
        return self.mean - deviations * self.deviation, self.mean + deviations * self.deviation


class EDR(Density):
    """The density of true values, from observations that each have their own Gaussian errors.

    Empirical Deconvolution by Regularization, after Ruiz, López-de-Teruel and Garrido, "Kernel Density
    Estimation from Heterogeneous Indirect StandardRows".

    Parameters
    ----------
    form : "pooled" shares full-covariance kernels among the objects, and scales to millions of rows.
        "published" is the paper's, with one kernel per object, for up to 5,000 rows.
    h : the smoothing added at each step, as a fraction of the data's spread. None chooses it: on held-out
        rows if pooled, by leave-one-out likelihood if published.
    n_kernels : the pooled form's number of kernels in each of the fits that it averages. None chooses it.
    per_object : the published form scales h for each object, wider where objects are sparse.

    Attributes
    ----------
    kernels_ : the estimate's `weights`, `means` and `covariances`.
    h_, n_kernels_ : as given or chosen. If pooled, those of the candidate with the largest share.
    n_iter_ : the number of steps. `at(0)` is the estimate that ignores the errors; `at(n_iter_)` is this one.
    choices_ : every candidate that the pooled form tried, with its held-out likelihood and its share.

    >>> rng = np.random.default_rng(0)
    >>> errors = rng.uniform(0, 3, 3000)
    >>> model = EDR().fit(rng.normal(0, 1, 3000) + rng.normal(0, errors), errors=errors)
    >>> round(model.at(0).sample(10_000).std()), round(model.sample(10_000).std())
    (2, 1)
    """

    def __init__(
        self,
        form: str = "pooled",
        h: float | None = None,
        n_kernels: int | None = None,
        per_object: bool = False,
    ) -> None:
        self.form = form
        self.h = h
        self.n_kernels = n_kernels
        self.per_object = per_object

    def fit(self, X: Table, y: None = None, errors: Table | None = None) -> Self:
        """Fit observations X, shape (n, d), with `errors` in the order of X's columns.

        They are standard deviations, shaped like X or broadcast to it, or covariance matrices (n, d, d).
        None is zero. A value is missing if it is NaN, or if its error is NaN or infinite.
        """
        self._check_settings()
        values, names = as_matrix(X)
        if errors is None and y is not None and np.ndim(y) >= np.ndim(X):
            raise InputError(
                "Pass the errors by name, as in fit(X, errors=E): the second argument is ignored."
            )
        require_shape(values, least_rows=values.shape[1] + 4)
        if self.form == "published":
            published.require_practical(len(values))
        labels = column_labels(names, values.shape[1])
        noise = read_noise(follow_columns(errors, X, names), values, labels)
        units = Units.of(values, noise, labels)
        rows = units.observe(values, noise)
        complete = rows.values[rows.measured.all(axis=1)]
        if len(np.unique(complete[:, 0])) > 2 * len(labels):  # fewer points lie in a plane by chance
            require_independent(complete.T, labels)
        if self.form == "published":
            self.iterations_, self.h_ = published.fit(rows, self.h, self.per_object)
            self.choices_: list[selection.Choice] = []
            self.n_kernels_ = len(rows)
        else:
            self.iterations_, self.choices_ = selection.fit(rows, self.n_kernels, self.h)
            self.n_kernels_, self.h_ = self.choices_[0].n_kernels, self.choices_[0].h
        self.units_ = units
        self._remember_columns(names, values.shape[1])
        return self

    @property
    def n_iter_(self) -> int:
        return len(self.iterations_) - 1

    @property
    def kernels_(self) -> Mixture:
        weights, means, covariances = self.iterations_[-1]
        centre, spread = self.units_.centre, self.units_.spread
        return Mixture(weights, centre + means * spread, covariances * np.outer(spread, spread))

    def logpdf(self, X: Table, errors: Table | None = None) -> Floats:
        """The log density of true values at X or, with `errors`, of observations with those errors.

        Missing values are integrated out.
        """
        rows = self._observe(X, errors)
        return self.iterations_[-1].log_density(rows)

    def deconvolve(self, X: Table, errors: Table) -> Estimate:
        """Each object's deconvolved position and its spread, both of shape (n, d)."""
        rows = self._observe(X, errors)
        mean, variance = self.iterations_[-1].true_values(rows)
        return Estimate(
            self.units_.centre + mean * self.units_.spread, np.sqrt(variance) * self.units_.spread
        )

    def regression(self, column: int | str, X: Table) -> Estimate:
        """The mean and deviation of `column`, given true values X of the other columns, shape (n, d - 1)."""
        (position,) = self._positions([column])
        names = self._names
        given, _ = as_matrix(X, names and [*names[:position], *names[position + 1 :]])
        if given.shape[1] != self.n_features_in_ - 1:
            raise InputError(f"Give the {self.n_features_in_ - 1} other variables, not {given.shape[1]}.")
        mean, deviation = self.deconvolve(np.insert(given, position, np.nan, axis=1), errors=None)
        return Estimate(mean[:, position], deviation[:, position])

    def sample(self, n_samples: int = 1, random_state: int | np.random.Generator | None = 0) -> Floats:
        """Draws of true values, shape (n_samples, d)."""
        check_is_fitted(self)
        draws = self.iterations_[-1].sample(n_samples, np.random.default_rng(random_state))
        return self.units_.centre + draws * self.units_.spread

    def at(self, iteration: int) -> Self:
        """The estimate as it stood after this many steps. Nothing is fitted again."""
        check_is_fitted(self)
        if not 0 <= iteration <= self.n_iter_:
            raise InputError(f"The iterations run from 0 to {self.n_iter_}, not to {iteration}.")
        earlier = copy(self)
        earlier.iterations_ = self.iterations_[: iteration + 1]
        return earlier

    def marginal(self, columns: Sequence[int | str]) -> Self:
        """The exact estimate of `columns` alone, with all its iterations."""
        kept, names = self._positions(columns), self._names
        return self._mapped(np.eye(self.n_features_in_)[kept], names and [names[index] for index in kept])

    def combine(self, variables: Mapping[str, ArrayLike]) -> Self:
        """The exact estimate of new variables, each given as its weight on every column.

        After a fit of u, g and r, `combine({"u-g": [1, -1, 0], "g-r": [0, 1, -1]})` is that of the colours.
        """
        check_is_fitted(self)
        if not variables or any(np.shape(each) != (self.n_features_in_,) for each in variables.values()):
            raise InputError(f"Give each new variable {self.n_features_in_} weights, one for each column.")
        matrix = np.array([*variables.values()], np.float64)
        if np.linalg.matrix_rank(matrix) < len(matrix):
            raise InputError(f"Variables {quoted([*variables])} are linearly dependent. Leave one out.")
        return self._mapped(matrix, list(variables))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _names(self) -> list[str] | None:
        return list(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None

    def _mapped(self, matrix: Floats, names: list[str] | None) -> Self:
        scaled, new = matrix * self.units_.spread, copy(self)
        new.units_ = Units(matrix @ self.units_.centre, np.linalg.norm(scaled, axis=1))
        new.iterations_ = [each.mapped(scaled / new.units_.spread[:, None]) for each in self.iterations_]
        new._remember_columns(names, len(matrix))
        return new

    def _check_settings(self) -> None:
        if self.form not in FORMS:
            raise InputError(f"The form is one of {quoted(FORMS)}, not {self.form!r}.")
        if self.h is not None and not (isinstance(self.h, Real) and 1e-6 <= self.h <= 100):
            raise InputError(f"h is a fraction of the data's spread, from 1e-6 to 100, not {self.h!r}.")
        if self.n_kernels is not None and not (
            isinstance(self.n_kernels, Integral) and 1 <= self.n_kernels <= 1024
        ):
            raise InputError(f"n_kernels is a whole number from 1 to 1024, not {self.n_kernels!r}.")
        if (self.n_kernels is not None) if self.form == "published" else self.per_object:
            raise InputError("n_kernels belongs to the pooled form, and per_object to the published one.")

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
