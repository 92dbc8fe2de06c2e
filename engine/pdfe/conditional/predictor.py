"""What can be asked of a model that gives a density for each row."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pdfe.conditional.predictions import Predictions
from pdfe.conditional.rows import read_inputs, read_values
from pdfe.core.base import Estimator
from pdfe.core.validation import Floats, Table
from pdfe.errors import InputError
from pdfe.photometry.cuts import Cuts
from pdfe.photometry.matching import variables_for
from pdfe.photometry.variables import Variables
from pdfe.work import blocks, map_threads

BLOCK_ROWS = 512
SUMMARY = ("best", "median", "low68", "high68", "low95", "high95", "second", "second_odds")


class Assessment(NamedTuple):
    """What a model makes of a block of n rows."""

    predictions: Predictions
    typicality: Floats
    extrapolated: NDArray[np.bool_]
    refusals: dict[str, NDArray[np.bool_]]  # by reason; such a row's density is not to be trusted
    shares: Floats  # (n, classes): the probability of each class. A model without classes has one
    parts: Sequence[Predictions]  # the density within each

    def between(self, low: float, high: float, part: int = 0) -> Floats:
        """The probability of being of one class and lying in a range."""
        return self.shares[:, part] * np.maximum(self.parts[part].cdf(high) - self.parts[part].cdf(low), 0)


def summarise(predictions: Predictions) -> Floats:
    """The columns of `SUMMARY`, shape (n, 8)."""
    best, second, odds = predictions.peaks()
    intervals = [predictions.interval(level) for level in (0.68, 0.95)]
    return np.column_stack([best, predictions.quantile(0.5), *intervals, second, odds])


class Predictor(Estimator):
    """Subclasses give `fit` and `assess`. Rows are taken in blocks, so memory follows the result's size.

    In every method, X is a table with the fitted columns or an array of shape (n, d), and may have gaps.
    `errors` are its standard deviations; a model with `variables` finds them in X by itself.
    """

    variables_: Variables | None  # how tables are read; None after a fit to an array
    cuts: Cuts | None
    predicted_: str
    n_rows_: int
    left_out_: dict[str, int]

    @property
    def span(self) -> tuple[float, float]:
        """The range outside which every density is zero."""
        raise NotImplementedError

    def assess(self, inputs: Floats, errors: Floats | None) -> Assessment:
        """The densities of a block of rows that `read` has checked, and how far they can be trusted.

        Parameters
        ----------
        inputs, errors : ndarray of shape (n, d)
            `errors` may be None.

        Returns
        -------
        Assessment
        """
        raise NotImplementedError

    def read(self, X: Table, errors: Table | None = None) -> tuple[Floats, Floats | None]:
        """X and its errors as arrays of shape (n, d), for `assess`.

        Parameters
        ----------
        X, errors : as for `pdf`

        Returns
        -------
        inputs : ndarray
        errors : ndarray or None
        """
        check_is_fitted(self)
        if (variables := self.variables_) is None:
            return read_inputs(self._points(X, finite=False), errors, None)
        try:
            variables = variables_for(variables, X)
        except InputError:  # errors help, but are not needed
            variables = variables_for(replace(variables, errors=None), X)
        return read_inputs(X, errors, variables)

    def map_blocks(
        self, inputs: Floats, errors: Floats | None, work: Callable[[Assessment, slice], NDArray]
    ) -> NDArray:
        """Stack what `work` makes of each block's assessment and its place among the rows.

        Parameters
        ----------
        inputs, errors : as from `read`
        work : callable
            Takes an `Assessment` and a slice, and gives an entry for each row. It runs in threads.

        Returns
        -------
        ndarray
        """

        def run(rows: slice) -> NDArray:
            return work(self.assess(inputs[rows], None if errors is None else errors[rows]), rows)

        head, *rest = blocks(len(inputs), BLOCK_ROWS) or [slice(0, 0)]
        first = run(head)
        out = np.empty((len(inputs), *first.shape[1:]), first.dtype)
        out[head] = first
        map_threads(lambda rows: np.copyto(out[rows], run(rows)), rest)
        return out

    def pdf(self, X: Table, grid: ArrayLike, errors: Table | None = None) -> Floats:
        """Each row's density at each point of a grid.

        Parameters
        ----------
        X : table or array of shape (n, d)
        grid : array-like of shape (g,)
        errors : array-like of shape (n, d), optional

        Returns
        -------
        ndarray of shape (n, g)
        """
        points = np.atleast_1d(np.asarray(grid, np.float64))
        if points.ndim > 1 or np.isnan(points).any():
            raise InputError("The grid must be one row of numbers. For a value for each row, use logpdf.")
        return self._each(X, errors, lambda predictions: predictions.pdf(points))

    def logpdf(self, X: Table, y: ArrayLike, errors: Table | None = None) -> Floats:
        """The log of each row's density at its own value.

        Parameters
        ----------
        X, errors : as for `pdf`
        y : number or array-like of shape (n,)

        Returns
        -------
        ndarray of shape (n,)
            Finite, even outside the limits.
        """
        return np.log(np.maximum(self._each_at(X, y, errors, Predictions.at), 1e-300))

    def cdf(self, X: Table, y: ArrayLike, errors: Table | None = None) -> Floats:
        """The probability that each row's value is at most `y`.

        Parameters
        ----------
        X, errors : as for `pdf`
        y : number or array-like of shape (n,)

        Returns
        -------
        ndarray of shape (n,)
        """
        return self._each_at(X, y, errors, Predictions.cdf)

    def quantile(self, X: Table, level: ArrayLike, errors: Table | None = None) -> Floats:
        """The inverse of `cdf`.

        Parameters
        ----------
        X, errors : as for `pdf`
        level : number or array-like of shape (n,)
            From 0 to 1; 0.5 gives the median.

        Returns
        -------
        ndarray of shape (n,)
        """
        if not np.all((np.asarray(level) >= 0) & (np.asarray(level) <= 1)):
            raise InputError("Probabilities must lie between 0 and 1.")
        return self._each_at(X, level, errors, Predictions.quantile)

    def predict(self, X: Table, errors: Table | None = None) -> Floats:
        """The best single value for each row: the middle of the peak that holds the most probability.

        Parameters
        ----------
        X, errors : as for `pdf`

        Returns
        -------
        ndarray of shape (n,)
        """
        return self._each(X, errors, Predictions.best)

    def interval(self, X: Table, level: float = 0.68, errors: Table | None = None) -> Floats:
        """The central interval of each row.

        Parameters
        ----------
        X, errors : as for `pdf`
        level : float
            The probability inside it. Half of the rest lies on each side.

        Returns
        -------
        ndarray of shape (n, 2)
            The lower and upper ends.
        """
        return self._each(X, errors, lambda predictions: predictions.interval(level))

    def sample(
        self,
        X: Table,
        n_samples: int | None = None,
        random_state: int | np.random.Generator | None = 0,
        errors: Table | None = None,
    ) -> Floats:
        """Draw values from each row's density.

        Parameters
        ----------
        X, errors : as for `pdf`
        n_samples : int, optional
        random_state : int, Generator or None

        Returns
        -------
        ndarray of shape (n,), or (n, n_samples) if that is given
        """
        inputs, deviations = self.read(X, errors)
        levels = np.random.default_rng(random_state).random((len(inputs), n_samples or 1))

        def draw(block: Assessment, rows: slice) -> Floats:
            return np.column_stack([block.predictions.quantile(each) for each in levels[rows].T])

        draws = self.map_blocks(inputs, deviations, draw)
        return draws[:, 0] if n_samples is None else draws

    def summary(self, X: Table, errors: Table | None = None) -> pd.DataFrame:
        """The numbers that describe each row's density.

        Parameters
        ----------
        X, errors : as for `pdf`

        Returns
        -------
        DataFrame
            `best`, `median`, the ends `low68`, `high68`, `low95` and `high95`, the `second` peak or NaN, and
            `second_odds`: the probability on its side of the valley over that on the other.
        """
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(self._each(X, errors, summarise), index, list(SUMMARY))

    def typicality(self, X: Table, errors: Table | None = None) -> Floats:
        """The share of held-out training rows whose inputs are less probable than each row's.

        Parameters
        ----------
        X, errors : as for `pdf`

        Returns
        -------
        ndarray of shape (n,)
            Uniform from 0 to 1 on rows like the training's, and near 0 on others.
        """
        return self.map_blocks(*self.read(X, errors), lambda block, _: block.typicality)

    def score(self, X: Table, y: ArrayLike) -> float:
        """The mean of `logpdf`, for scikit-learn's model selection.

        Parameters
        ----------
        X, y : as for `logpdf`

        Returns
        -------
        float
        """
        return float(self.logpdf(X, y).mean())

    def _facts(self) -> dict[str, str]:
        predicts = "{}, from {:.3g} to {:.3g}".format(self.predicted_, *self.span)
        return super()._facts() | {"predicts": predicts, "rows": f"{self.n_rows_:,}"}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        return tags

    def _each(self, X: Table, errors: Table | None, work: Callable[[Predictions], Floats]) -> Floats:
        return self.map_blocks(*self.read(X, errors), lambda block, _: work(block.predictions))

    def _each_at(
        self, X: Table, y: ArrayLike, errors: Table | None, work: Callable[[Predictions, Floats], Floats]
    ) -> Floats:
        inputs, deviations = self.read(X, errors)
        values = read_values(np.full(len(inputs), y) if np.ndim(y) == 0 else y, len(inputs))
        return self.map_blocks(inputs, deviations, lambda block, rows: work(block.predictions, values[rows]))
