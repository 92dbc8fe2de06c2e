"""Checked rows, with all that must stay with them when they are split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdfe.core.validation import Floats, Ints
from pdfe.errors import InputError
from pdfe.photometry.variables import Variables


@dataclass(frozen=True, eq=False)
class Rows:
    """What a classifier knows of each row."""

    magnitudes: Floats  # (n, d): the columns before any colours are formed, magnitudes or not
    variables: Variables | None = None  # None for an array without names
    errors: Floats | None = None  # of the variables: deviations (n, d) or covariances (n, d, d)
    weights: Floats | None = None

    def __len__(self) -> int:
        return len(self.magnitudes)

    def __getitem__(self, rows: Ints | NDArray[np.bool_] | slice) -> "Rows":
        errors, weights = (None if each is None else each[rows] for each in (self.errors, self.weights))
        return Rows(self.magnitudes[rows], self.variables, errors, weights)

    @property
    def columns(self) -> list[Any]:
        """The name of each column of `magnitudes`, or else its position."""
        return list(self.variables.columns if self.variables else range(self.magnitudes.shape[1]))

    @property
    def names(self) -> list[str] | None:
        """The names of the variables."""
        return list(self.variables.names) if self.variables else None

    @property
    def are_magnitudes(self) -> Sequence[bool]:
        return self.variables.are_magnitudes if self.variables else [False] * self.magnitudes.shape[1]

    @property
    def are_empty(self) -> NDArray[np.bool_]:
        """Which rows have no measured column."""
        empty = np.isnan(self.magnitudes[:, 0])
        empty[empty] = np.isnan(self.magnitudes[empty]).all(axis=1)
        return empty

    def only(self, columns: Sequence[int]) -> "Rows":
        """The same rows in some of their columns."""
        columns, variables, errors = list(columns), self.variables, self.errors
        if errors is not None and errors.ndim == 3:
            raise InputError("Colours with errors cannot be ranked. Rank the magnitudes.")
        if variables is not None:
            variables = replace(variables, columns=[variables.columns[at] for at in columns], errors=None)
        errors = None if errors is None else errors[:, columns]
        return Rows(np.ascontiguousarray(self.magnitudes[:, columns]), variables, errors, self.weights)
