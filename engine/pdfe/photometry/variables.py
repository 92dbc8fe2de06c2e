"""Which columns a model sees, as magnitudes or as colours, and with what errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from pdfe.core.validation import MAX_VARIABLES, Floats, Table, as_matrix, quoted
from pdfe.errors import InputError


@dataclass(frozen=True)
class Variables:
    """A catalogue's columns, or with `colours` the middle one and the differences of neighbours.

    `errors` names the column of standard deviations that belongs to each of `columns`.

    >>> Variables(["u", "g", "r"], colours=True).names
    ('g', 'u-g', 'g-r')
    """

    columns: Sequence[str]
    colours: bool = False
    errors: Sequence[str] | None = None

    def __post_init__(self) -> None:
        # Tuples, so that equal choices are equal and can be keys.
        object.__setattr__(self, "columns", tuple(self.columns))
        object.__setattr__(self, "errors", None if self.errors is None else tuple(self.errors))
        if not 1 <= len(self.columns) <= MAX_VARIABLES:
            raise InputError(f"Choose 1 to {MAX_VARIABLES} variables, not {len(self.columns)}.")
        if repeated := sorted({name for name in self.columns if self.columns.count(name) > 1}):
            raise InputError(f"Column {quoted(repeated)} is chosen twice.")
        if self.errors is not None and len(self.errors) != len(self.columns):
            raise InputError(f"Name one error column for each of {quoted(self.columns)}.")

    @property
    def names(self) -> tuple[str, ...]:
        if not self.colours:
            return tuple(self.columns)
        return (self.columns[self._magnitude], *(f"{blue}-{red}" for blue, red in pairwise(self.columns)))

    @property
    def matrix(self) -> Floats:
        """The linear map from columns to variables: a row of values is `matrix @ row of columns`."""
        identity = np.eye(len(self.columns))
        return (
            np.vstack([identity[self._magnitude], identity[:-1] - identity[1:]]) if self.colours else identity
        )

    def values(self, catalogue: Table) -> pd.DataFrame:
        """The variables of each row, under `names`. One that needs a missing value is NaN."""
        values = _numbers(catalogue, self.columns)
        if self.colours:
            with np.errstate(invalid="ignore"):
                values = np.column_stack([values[:, self._magnitude], values[:, :-1] - values[:, 1:]])
        index = catalogue.index if isinstance(catalogue, pd.DataFrame) else None
        return pd.DataFrame(values, index=index, columns=list(self.names), copy=False)

    def uncertainties(self, catalogue: Table) -> Floats:
        """Standard deviations, (n, d); for colours, which share bands, covariance matrices, (n, d, d).

        A variable that needs a missing value or a missing error has an infinite one.
        """
        if self.errors is None:
            raise InputError(f"No error columns are paired with {quoted(self.columns)}.")
        deviations = np.hstack([_numbers(catalogue, [name]) for name in self.errors])
        if (negative := (deviations < 0).any(axis=0)).any():
            raise InputError(f"Column {self.errors[int(negative.argmax())]!r} holds negative errors.")
        unknown = ~(np.isfinite(deviations) & np.isfinite(_numbers(catalogue, self.columns)))
        if not self.colours:
            return np.where(unknown, np.inf, deviations)
        matrix = self.matrix
        covariances = (matrix * np.where(unknown, 0, deviations)[:, None, :] ** 2) @ matrix.T
        rows, lost = np.nonzero(unknown @ (matrix != 0).T)
        covariances[rows, lost, :] = covariances[rows, :, lost] = 0
        covariances[rows, lost, lost] = np.inf
        return covariances

    @property
    def _magnitude(self) -> int:
        return len(self.columns) // 2


def _numbers(catalogue: Table, columns: Sequence[str]) -> Floats:
    values, _ = as_matrix(catalogue, columns)
    if values.shape[1] != len(columns):
        raise InputError(f"Expected the columns {quoted(columns)}, but got {values.shape[1]} without names.")
    return values
