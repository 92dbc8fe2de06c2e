"""A density for each class, and the two things read off them: their ratio and their sum."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pdfe.classification.rows import Rows
from pdfe.core.base import Density
from pdfe.core.validation import Floats

_LOWEST_LOG = -1e300  # stands for log 0, and survives subtraction


@dataclass(frozen=True, eq=False)
class ClassDensities:
    """Fitted densities and their shares of the objects, by name, the target first."""

    densities: dict[Any, Density]
    shares: dict[Any, float]

    def logs(self, rows: Rows) -> Floats:
        """Each density's logarithm at each row, shape (densities, n)."""
        if not len(rows):
            return np.empty((len(self.densities), 0))
        return np.maximum([rows.logpdf(density) for density in self.densities.values()], _LOWEST_LOG)

    def log_total(self, logs: Floats) -> Floats:
        """The log density of all objects."""
        return _log_mixture(logs, list(self.shares.values()))

    def log_others(self, logs: Floats) -> Floats:
        """The log density of the objects that are not of the target class."""
        return _log_mixture(logs[1:], list(self.shares.values())[1:])


def mix_log_ratio(logs: Floats, shares: dict[Any, float]) -> Floats:
    """logs: (densities, n), the target first. The others are mixed by their shares."""
    return logs[0] - _log_mixture(logs[1:], list(shares.values())[1:])


def _log_mixture(logs: Floats, shares: list[float]) -> Floats:
    peak = logs.max(axis=0)
    return peak + np.log(
        sum(share * np.exp(log - peak) for share, log in zip(shares, logs, strict=True)) / sum(shares)
    )
