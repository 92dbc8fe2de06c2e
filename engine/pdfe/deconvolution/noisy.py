"""A table with its errors and, where it is known, its truth."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pdfe.core.validation import Floats, Table, as_matrix
from pdfe.errors import InputError
from pdfe.photometry.variables import Variables


@dataclass(frozen=True, eq=False)
class NoisyTable:
    """`errors` are standard deviations (n, d), or covariances (n, d, d) after `combine`."""

    observed: pd.DataFrame
    errors: Floats
    true: pd.DataFrame | None = None
    curve: Callable[[Floats], Floats] | None = None  # the true density of one variable, or regression of two

    @classmethod
    def of(cls, catalogue: pd.DataFrame, variables: Variables) -> "NoisyTable":
        """The columns behind `variables` with their errors. A simulation's `true_g` is the truth of `g`."""
        columns = replace(variables, colours=False)
        observed, truths = columns.values(catalogue), [f"true_{name}" for name in columns.names]
        known = set(truths) <= set(catalogue.select_dtypes("number"))
        true = Variables(truths).values(catalogue).set_axis(observed.columns, axis=1) if known else None
        return cls(observed, columns.uncertainties(catalogue), true)

    def __len__(self) -> int:
        return len(self.observed)

    def __getitem__(self, rows: Any) -> "NoisyTable":
        true = None if self.true is None else self.true.iloc[rows]
        return NoisyTable(self.observed.iloc[rows], self.errors[rows], true, self.curve)

    def subset(self, most: int) -> "NoisyTable":
        """At most this many of the rows that lack no value, the same ones on every call."""
        known = np.isfinite(self.observed).all(axis=1) & np.isfinite(self.errors.reshape(len(self), -1)).all(
            1
        )
        return self[np.sort(np.random.default_rng(0).permutation(np.flatnonzero(known))[:most])]

    def combine(self, variables: Mapping[str, ArrayLike]) -> "NoisyTable":
        """New variables from complete rows, each given as its weight on every column: [1, -1] is a colour."""
        matrix = np.array([*variables.values()], np.float64)

        def mapped(table: pd.DataFrame) -> pd.DataFrame:
            return pd.DataFrame(table.to_numpy() @ matrix.T, table.index, list(variables))

        weighted = matrix @ self.errors if self.errors.ndim == 3 else matrix * self.errors[:, None, :] ** 2
        true = None if self.true is None else mapped(self.true)
        return NoisyTable(mapped(self.observed), weighted @ matrix.T, true, self.curve)


def add_noise(X: Table, low: ArrayLike, high: ArrayLike, random_state: int = 0) -> NoisyTable:
    """Give each value a Gaussian error whose standard deviation is uniform between `low` and `high`.

    Each is one number, or one for each column.
    """
    low, high = np.asarray(low, np.float64), np.asarray(high, np.float64)
    if not np.all((low >= 0) & (low <= high) & np.isfinite(high)):
        raise InputError("The least noise must be zero or more, and no larger than the most.")
    values, names = as_matrix(X)
    rng = np.random.default_rng(random_state)
    errors = rng.uniform(low, high, values.shape)
    true = pd.DataFrame(values, X.index if isinstance(X, pd.DataFrame) else None, names)
    return NoisyTable(true + rng.normal(0, errors), errors, true)
