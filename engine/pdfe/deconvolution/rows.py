"""Rows with their errors, in the standard units that the kernels work in."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pdfe.core.validation import Floats, Ints
from pdfe.core.weights import effective_rows
from pdfe.deconvolution.noise import variances_of
from pdfe.errors import InputError

# The variance that stands in for an infinite one. It is exact to rounding, and sixteen still multiply.
_UNKNOWN = 1e16
_FARTHEST = 1e100  # beyond this, a squared distance would overflow


@dataclass(frozen=True)
class StandardRows:
    """`values` (n, d), and `noise` as variances (n, d, 1) or covariances (n, d, d).

    `offset` (n,) turns a row's log density into that of its measured values alone, in the user's units.
    `weights` (n,) sum to the number of equally weighted rows that these are worth.
    """

    values: Floats
    noise: Floats
    offset: Floats
    weights: Floats

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "StandardRows":
        return StandardRows(self.values[rows], self.noise[rows], self.offset[rows], self.weights[rows])

    @property
    def variances(self) -> Floats:
        return variances_of(self.noise)

    @property
    def measured(self) -> Any:
        return self.variances < _UNKNOWN

    @property
    def informative(self) -> Any:
        """Which values are measured, with errors that do not dwarf the whole distribution."""
        return self.measured & (self.variances <= np.maximum(9.0, np.median(self.variances, axis=0)))

    def strays(self) -> Any:
        """Which rows, if any, are among a very few that lie far beyond all others."""
        distance = (np.abs(self.values) / np.sqrt(1 + self.variances)).max(axis=1)
        return distance > max(20, 3 * np.quantile(distance, 0.998, method="lower"))

    def weighted(self, weights: Floats) -> "StandardRows":
        return replace(self, weights=weights * (effective_rows(weights) / weights.sum()))

    def duplicates(self) -> Ints:
        """A number for each row, shared by rows of equal values, whatever the order of the rows."""
        key = sum(column * np.exp(index / 7) for index, column in enumerate(self.values.T))
        return np.unique(key, return_inverse=True)[1]

    def as_exact(self, kept: Any) -> "StandardRows":
        """The same rows with the values that are `kept`, shape (n, d), taken as exact, and no others."""
        return replace(self, values=np.where(kept, self.values, 0.0), noise=_UNKNOWN * ~kept[:, :, None])


@dataclass(frozen=True)
class Units:
    """Each variable's median and spread, which standard units take as 0 and 1."""

    centre: Floats
    spread: Floats

    @classmethod
    def of(cls, values: Floats, noise: Floats, labels: list[object]) -> "Units":
        centre, spread = np.empty((2, len(labels)))
        for index, (column, variances) in enumerate(zip(values.T, variances_of(noise).T, strict=True)):
            measured = np.isfinite(variances)
            if not measured.any():
                raise InputError(f"Column {labels[index]!r} has no value with a finite error. Leave it out.")
            if np.ptp(column[measured]) == 0:
                raise InputError(f"Column {labels[index]!r} is constant, so it has no density. Leave it out.")
            better = column[variances <= np.median(variances[measured])]
            low, centre[index], high = np.quantile(better, [0.25, 0.5, 0.75])
            spread[index] = (high - low) / 1.349 or column[measured].std()
            if (least := variances[measured].min()) >= _UNKNOWN * spread[index] ** 2:
                raise InputError(
                    f"The errors of column {labels[index]!r}, {np.sqrt(least):.3g} or more, dwarf its spread "
                    f"of {spread[index]:.3g}, so it holds no information. Check their units."
                )
        return cls(centre, spread)

    def observe(self, values: Floats, noise: Floats) -> StandardRows:
        """Standardise the result of `read_noise` and its values."""
        full = noise.shape[2] > 1
        values = np.clip((values - self.centre) / self.spread, -_FARTHEST, _FARTHEST)
        noise = noise / self.spread[:, None] / (self.spread if full else self.spread[:, None])
        offset = np.full(len(values), -np.log(self.spread).sum())
        rows, columns = np.nonzero(variances_of(noise) >= _UNKNOWN)
        # Such a value's density is its noise's alone; a missing one has none.
        variance, value = variances_of(noise)[rows, columns], values[rows, columns]
        own = -0.5 * (np.log(2 * np.pi * variance) + value**2 / variance)
        own = np.where(np.isfinite(variance), own, np.log(self.spread[columns]))
        np.add.at(offset, rows, own + 0.5 * np.log(2 * np.pi * _UNKNOWN))
        values[rows, columns] = 0.0
        if full:
            noise[rows, columns, :] = noise[rows, :, columns] = 0.0
        noise[rows, columns, columns if full else 0] = _UNKNOWN
        return StandardRows(
            np.ascontiguousarray(values), np.ascontiguousarray(noise), offset, np.ones(len(values))
        )
