"""The kernel density estimate that the paper compares itself with."""

from collections.abc import Sequence
from functools import reduce
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from pdfe.core.base import Density
from pdfe.core.validation import Floats, Table, column_labels
from pdfe.core.weights import effective_rows
from pdfe.density.training import weighted_rows
from pdfe.errors import InputError
from pdfe.work import blocks, checkpoint, map_threads

_VALUES_PER_BLOCK = 1 << 19
_LEAST_EXPONENT = -100.0  # farther kernels add nothing, and numbers near underflow are slow


class SilvermanKDE(Density):
    """A Gaussian at every row, as wide in each variable as Silverman's rule of thumb says (eq. 15).

    >>> SilvermanKDE().fit([[0, 0], [1, 2], [2, 4]]).bandwidths_.round(3)
    array([0.833, 1.665])
    """

    def fit(self, X: Table, y: None = None, sample_weight: Table | None = None) -> Self:
        """Fit the density.

        Parameters
        ----------
        X : array-like or table of shape (n, d)
        y : ignored
        sample_weight : array-like of shape (n,), optional
            How much each row counts. Only the ratios matter, and a zero leaves its row out.

        Returns
        -------
        self
        """
        rows, names, weights = weighted_rows(X, sample_weight, lambda width: 2)
        n, d = effective_rows(weights), rows.shape[1]
        deviations = rows - rows[0] - np.average(rows - rows[0], axis=0, weights=weights)
        if not (spread := np.sqrt(np.average(deviations**2, axis=0, weights=weights) * n / (n - 1))).all():
            raise InputError(
                f"Column {column_labels(names, d)[spread.argmin()]!r} is constant: leave it out."
            )
        self._remember_columns(names, d)
        self.bandwidths_ = spread * (4 / ((d + 2) * n)) ** (1 / (d + 4))
        self.centres_ = rows / self.bandwidths_
        self.weights_ = weights
        return self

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
        points = self._points(X) / self.bandwidths_
        out = np.empty(len(points))

        def evaluate(block: slice) -> None:
            exponents = -0.5 * cdist(points[block], self.centres_, "sqeuclidean")
            nearest = exponents.max(axis=1, keepdims=True)
            exponents -= nearest
            out[block] = nearest[:, 0] + np.log(np.einsum("ij,j->i", _kernels(exponents), self.weights_))

        map_threads(evaluate, blocks(len(points), max(_VALUES_PER_BLOCK // len(self.centres_), 1)))
        return out - np.log(self._normaliser())

    def on_grid(self, axes: Sequence[Floats]) -> Floats:
        """The density at every combination of the values in `axes`, one axis per variable.

        Each kernel is a product over the variables, so the sum over rows is a product of two matrices.
        """
        shape = [len(axis) for axis in axes]
        half = len(axes) // 2
        total = np.zeros((np.prod(shape[:half], dtype=int), np.prod(shape[half:], dtype=int)))
        for block in blocks(len(self.centres_), max(_VALUES_PER_BLOCK // max(total.shape), 1)):
            checkpoint()
            factors = [
                _kernels(-0.5 * np.subtract.outer(column, axis / width) ** 2)
                for column, axis, width in zip(self.centres_[block].T, axes, self.bandwidths_, strict=True)
            ]
            ones = np.ones((len(factors[0]), 1))
            weighted = reduce(_row_outer, factors[:half], self.weights_[block, None])
            total += weighted.T @ reduce(_row_outer, factors[half:], ones)
        return total.reshape(shape) / self._normaliser()

    def sample(self, n_samples: int = 1, random_state: int | np.random.Generator | None = 0) -> Floats:
        """Draw rows from the density.

        Parameters
        ----------
        n_samples : int
        random_state : int, Generator or None

        Returns
        -------
        ndarray of shape (n_samples, d)
        """
        rng = np.random.default_rng(random_state)
        return (
            rng.normal(rng.choice(self.centres_, n_samples, p=self.weights_ / self.weights_.sum()))
            * self.bandwidths_
        )

    def _normaliser(self) -> float:
        return float(self.weights_.sum() * np.prod(np.sqrt(2 * np.pi) * self.bandwidths_))


def _kernels(exponents: Floats) -> Floats:
    return np.exp(np.maximum(exponents, _LEAST_EXPONENT, out=exponents), out=exponents)


def _row_outer(left: Floats, right: Floats) -> Floats:
    return (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)
