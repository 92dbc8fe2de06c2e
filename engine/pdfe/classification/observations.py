"""Checked rows with their errors, so that code which splits rows need not care whether there are any."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from sklearn.base import clone

from pdfe.core.base import Density
from pdfe.core.validation import Floats, Ints, Table


@dataclass(frozen=True)
class Observations:
    """Values, shape (n, d), with their column names and errors where they have any."""

    values: Floats
    names: list[str] | None = None
    errors: Floats | None = None

    def __getitem__(self, rows: Ints) -> "Observations":
        return Observations(self.values[rows], self.names, None if self.errors is None else self.errors[rows])

    @property
    def table(self) -> Table:
        return (
            self.values if self.names is None else pd.DataFrame(self.values, columns=self.names, copy=False)
        )

    def fit(self, density: Density) -> Density:
        return clone(density).fit(self.table, **({} if self.errors is None else {"errors": self.errors}))

    def logpdf(self, density: Any) -> Floats:
        if self.errors is None:
            return density.score_samples(self.table)  # the name that scikit-learn's own densities share
        return density.logpdf(self.table, errors=self.errors)
