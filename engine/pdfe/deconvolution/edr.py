"""The front class: it checks the input, and fits it in one of two forms."""

from dataclasses import replace
from numbers import Integral, Real
from typing import ClassVar, Self

import numpy as np
from sklearn.utils import Tags

from pdfe.core.copies import without_copies
from pdfe.core.validation import Floats, Table, as_matrix, column_labels, quoted, require_shape
from pdfe.core.weights import as_weights
from pdfe.deconvolution import published, selection
from pdfe.deconvolution.fitted import DeconvolvedDensity
from pdfe.deconvolution.noise import read_noise, variances_of
from pdfe.deconvolution.pairing import follow_columns
from pdfe.deconvolution.rows import StandardRows, Units
from pdfe.density.training import require_independent
from pdfe.errors import InputError

FORMS = ("pooled", "published")
_FARTHEST = 1e5  # in spreads: a kernel that reached further would lose its width to rounding


class EDR(DeconvolvedDensity):
    """The density of true values, from observations that each have their own Gaussian errors.

    Empirical Deconvolution by Regularization, after Ruiz, López-de-Teruel and Garrido, "Kernel Density
    Estimation from Heterogeneous Indirect Observations".

    Parameters
    ----------
    form : {"pooled", "published"}
        "pooled" shares full-covariance kernels among the objects, and scales to millions of rows.
        "published" is the paper's, with one kernel per object, for up to 5,000 rows.
    h : float, optional
        The smoothing added at each step, as a fraction of the data's spread. By default it is chosen: on
        held-out rows if pooled, by leave-one-out likelihood if published.
    n_kernels : int, optional
        The pooled form's number of kernels in each of the fits that it averages. By default it is chosen.
    per_object : bool
        Whether the published form scales h for each object, wider where objects are sparse.

    Attributes
    ----------
    kernels_ : Mixture
        The estimate's `weights`, `means` and `covariances`.
    h_, n_kernels_ : float, int
        As given or chosen. If pooled, those of the candidate with the largest share.
    n_iter_ : int
        The number of steps. `at(0)` is the estimate that ignores the errors; `at(n_iter_)` is this one.
    choices_ : list of Choice
        Every candidate that the pooled form tried, with its held-out likelihood and its share.
    had_errors_ : bool
        Whether any of the fitted values had an error.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> errors = rng.uniform(0, 3, 3000)
    >>> model = EDR().fit(rng.normal(0, 1, 3000) + rng.normal(0, errors), errors=errors)
    >>> round(model.at(0).sample(10_000).std()), round(model.sample(10_000).std())
    (2, 1)
    """

    # With scikit-learn's metadata routing, each fold is fitted and scored with its own errors.
    __metadata_request__fit: ClassVar = {"errors": True}
    __metadata_request__score: ClassVar = {"errors": True}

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

    def fit(
        self, X: Table, y: None = None, errors: Table | None = None, sample_weight: Table | None = None
    ) -> Self:
        """Fit the density of the true values behind observations.

        Parameters
        ----------
        X : array-like or table of shape (n, d)
            A value is missing if it is NaN, or if its error is NaN or infinite. Copies of a row count once.
        y : None
            Ignored.
        errors : array-like or table, optional
            Standard deviations, shaped like X or broadcast to it, or covariance matrices of shape (n, d, d).
            A table's columns are paired with X's by name, such as `err_g` with `g`; an array's by position.
            By default the values are exact.
        sample_weight : array-like of shape (n,), optional
            How much each row counts. Only the ratios matter, and zero leaves a row out.

        Returns
        -------
        EDR
            This estimator, fitted.
        """
        self._check_settings()
        values, names = as_matrix(X)
        if errors is None and y is not None and np.asarray(y).ndim >= np.asarray(X).ndim:
            raise InputError(
                "Pass the errors by name, as in fit(X, errors=E): the second argument is ignored."
            )
        labels = column_labels(names, values.shape[1])
        require_shape(values, least_rows=len(labels) + 4)
        weights = as_weights(sample_weight, len(values))
        noise = read_noise(follow_columns(errors, X, names), values, labels)
        rows, units = _rows_to_fit(values, noise, weights, labels)
        if self.form == "published":
            published.require_practical(len(rows))
            self.iterations_, self.h_ = published.fit(rows, self.h, self.per_object)
            self.choices_: list[selection.Choice] = []
            self.n_kernels_ = len(rows)
        else:
            self.iterations_, self.choices_ = selection.fit(rows, self.n_kernels, self.h)
            self.n_kernels_, self.h_ = self.choices_[0].n_kernels, self.choices_[0].h
        self.units_, self.had_errors_ = units, bool(rows.variances[rows.measured].any())
        self._remember_columns(names, len(labels))
        return self

    def score(
        self, X: Table, y: None = None, sample_weight: Table | None = None, errors: Table | None = None
    ) -> float:
        """The mean log density of observations with their errors, as cross-validation needs it.

        Parameters
        ----------
        X : array-like or table of shape (n, d)
        y : None
            Ignored.
        sample_weight : array-like of shape (n,), optional
        errors : array-like or table, optional
            As for `fit`. For true values, pass 0.

        Returns
        -------
        float
        """
        if errors is None and getattr(self, "had_errors_", False):
            raise InputError(
                "This EDR was fitted with errors, but got none to score with. If the rows are exact, pass "
                "errors=0. Cross-validation passes the errors on only after "
                "sklearn.set_config(enable_metadata_routing=True)."
            )
        logs = self.logpdf(X, errors)
        return float(np.average(logs, weights=as_weights(sample_weight, len(logs))))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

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

    def _facts(self) -> dict[str, str]:
        errors = "removed" if getattr(self, "had_errors_", True) else "none were given"
        return super()._facts() | {"kernels": f"{self.n_kernels_:,}", "errors": errors}


def _rows_to_fit(
    values: Floats, noise: Floats, weights: Floats, labels: list[object]
) -> tuple[StandardRows, Units]:
    """One row for each object that has any weight, and the units that those rows are in."""
    if not weights.all():
        values, noise, weights = (array[weights > 0] for array in (values, noise, weights))
        require_shape(values, least_rows=len(labels) + 4)
    variances = variances_of(noise)
    telling = np.where(np.isfinite(variances), values, np.nan)
    if len(labels) == 1:  # one value may tie by chance, but hardly with its error too
        telling = np.hstack([telling, variances])
    kept, merged = without_copies(telling, weights)
    if merged is not None and len(kept) < len(values):
        values, noise, weights = values[kept], noise[kept], merged
    units = Units.of(values, noise, labels)
    rows = units.observe(values, noise).weighted(as_weights(weights, len(weights)))
    complete = rows.values[rows.measured.all(axis=1)]
    if len(np.unique(complete[:, 0])) > 2 * len(labels):  # fewer points lie in a plane by chance
        require_independent(complete.T, labels)
    return replace(rows, values=rows.values.clip(-_FARTHEST, _FARTHEST)), units
