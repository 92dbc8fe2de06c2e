"""A density for each class, and the two things read off them: their ratio and their sum."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pdfe.classification.rows import Rows
from pdfe.core.base import Density
from pdfe.core.validation import Floats
from pdfe.errors import InputError
from pdfe.incomplete.density import Gaps, IncompleteDensity
from pdfe.incomplete.levels import CommonScale
from pdfe.incomplete.mixture import StudentMixture
from pdfe.photometry.variables import Variables

_LOWEST_LOG = -1e300  # stands for log 0, and survives subtraction


@dataclass(frozen=True, eq=False)
class ClassDensities:
    """Fitted densities and their shares of the objects, by name, the target first."""

    densities: dict[Any, IncompleteDensity]
    shares: dict[Any, float]
    by_band: dict[int, Any] = field(default_factory=dict, repr=False)  # what was worked out for priors

    @classmethod
    def fit(
        cls,
        estimators: Mapping[Any, Density],
        classes: Mapping[Any, Rows],
        shares: dict[Any, float],
        shared: Sequence[StudentMixture] | None,
    ) -> "ClassDensities":
        """Fit its estimator to the rows of each class, which may borrow from the `shared` kernels."""
        densities = {}
        for name, rows in classes.items():
            model = IncompleteDensity(estimators[name], _combinations(rows.variables))
            try:
                densities[name] = model.fit(rows.magnitudes, None, rows.weights, rows.errors, shared)
            except InputError as error:
                raise InputError(f"In class {name!r}: {error}") from None
        return cls(densities, shares)

    @classmethod
    def around(
        cls,
        fitted: Mapping[Any, Density],
        gaps: Mapping[Any, Gaps],
        shares: dict[Any, float],
        variables: Variables | None,
    ) -> "ClassDensities":
        """From the parts that are saved."""
        combinations = _combinations(variables)
        densities = {
            name: IncompleteDensity.around(density, combinations, gaps.get(name))
            for name, density in fitted.items()
        }
        return cls(densities, shares)

    def logs(self, rows: Rows) -> Floats:
        """Each density's logarithm at each row, shape (densities, n). It is 0 in a row without a band."""
        logs, usable = np.zeros((len(self.densities), len(rows))), ~rows.are_empty
        if usable.any():
            rows, at = (rows, slice(None)) if usable.all() else (rows[usable], usable)
            logs[:, at] = [each.logpdf(rows.magnitudes, rows.errors) for each in self.densities.values()]
        return np.maximum(logs, _LOWEST_LOG, out=logs)

    @cached_property
    def common_scale(self) -> CommonScale:
        """On which `log_total` can be compared between rows with different gaps."""
        return CommonScale(list(self.densities.values()), list(self.shares.values()))

    def log_total(self, logs: Floats) -> Floats:
        """The log density of all objects."""
        return _log_mixture(logs, list(self.shares.values()))

    def log_others(self, logs: Floats) -> Floats:
        """The log density of the objects that are not of the target class."""
        return _log_mixture(logs[1:], list(self.shares.values())[1:])


def mix_log_ratio(logs: Floats, shares: dict[Any, float]) -> Floats:
    """logs: (densities, n), the target first. The others are mixed by their shares."""
    return logs[0] - _log_mixture(logs[1:], list(shares.values())[1:])


def _combinations(variables: Variables | None) -> dict[str, Floats] | None:
    return None if variables is None else dict(zip(variables.names, variables.matrix, strict=True))


def _log_mixture(logs: Floats, shares: list[float]) -> Floats:
    return np.logaddexp.reduce(logs + np.log(np.array(shares) / np.sum(shares))[:, None])
