"""Rows with their errors: checked, and put in the standard units that the kernels work in."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pdfe.core.validation import Floats, Ints, Table, as_matrix
from pdfe.errors import InputError

# The variance that stands in for an infinite one. It is exact to rounding, and sixteen still multiply.
_UNKNOWN = 1e16
_FARTHEST = 1e100  # beyond this, a squared distance would overflow


@dataclass(frozen=True)
class StandardRows:
    """`values` (n, d), and `noise` as variances (n, d, 1) or covariances (n, d, d).

    `offset` (n,) turns a row's log density into that of its measured values alone, in the user's units.
    """

    values: Floats
    noise: Floats
    offset: Floats

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> "StandardRows":
        return StandardRows(self.values[rows], self.noise[rows], self.offset[rows])

    @property
    def variances(self) -> Floats:
        return variances_of(self.noise)

    @property
    def measured(self) -> Any:
        return self.variances < _UNKNOWN

    def duplicates(self) -> Ints:
        """A number for each row, shared by rows of equal values, whatever the order of the rows."""
        key = sum(column * np.exp(index / 7) for index, column in enumerate(self.values.T))
        return np.unique(key, return_inverse=True)[1]

    def at_face_value(self) -> "StandardRows":
        """The same rows taken as exact, without the values whose errors dwarf the whole distribution."""
        variances = self.variances
        vague = ~self.measured | (variances > np.maximum(9.0, np.median(variances, axis=0)))
        return StandardRows(np.where(vague, 0.0, self.values), _UNKNOWN * vague[:, :, None], self.offset)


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
        return StandardRows(np.ascontiguousarray(values), np.ascontiguousarray(noise), offset)


def variances_of(noise: Floats) -> Floats:
    return noise[:, :, 0] if noise.shape[2] == 1 else np.einsum("nii->ni", noise)


def read_noise(errors: Table | None, values: Floats, labels: list[object]) -> Floats:
    """Users' `errors` as variances (n, d, 1) or covariances (n, d, d), infinite where a value is missing."""
    n, d = values.shape
    errors = 0.0 if errors is None else errors
    if np.ndim(errors) == 3 and np.shape(errors) == (n, d, d):
        noise = as_matrix(np.ma.asarray(errors).reshape(n, d * d))[0].reshape(n, d, d).copy()
        sizes, names = variances_of(noise), None
    else:
        sizes, names = _deviations(errors, n, d)
        noise = np.square(sizes)[:, :, None]
    missing = np.isnan(values) | np.isnan(sizes) | np.isposinf(sizes)
    for column, label in enumerate(labels):
        present = ~missing[:, column]
        if count := np.count_nonzero(present & (sizes[:, column] < 0)):
            source = f"Column {names[column]!r}, the error of" if names else "The error of column"
            raise InputError(
                f"{source} {label!r}{',' if names else ''} is negative in {count:,} of {n:,} rows. "
                "If that marks a missing value, write NaN there."
            )
        if count := np.count_nonzero(present & np.isinf(values[:, column])):
            raise InputError(
                f"Column {label!r} is infinite in {count:,} rows. Write NaN for a missing value."
            )
    variances_of(noise)[missing] = np.inf
    if noise.shape[2] > 1:
        _require_covariances(noise, labels)
    return noise


def _deviations(errors: Table, n: int, d: int) -> tuple[Floats, list[str] | None]:
    if np.ndim(errors) <= 2:
        deviations, names = as_matrix(errors)
        if deviations.shape == (n, d):
            return deviations, names
        if np.ndim(errors) < 2 and deviations.size in (1, d):
            return np.broadcast_to(deviations.T, (n, d)), None
    raise InputError(
        f"The errors have shape {np.shape(errors)}. Give standard deviations of shape {(n, d)}, like the "
        f"values, or covariance matrices of shape {(n, d, d)}."
    )


def _require_covariances(noise: Floats, labels: list[object]) -> None:
    variances = variances_of(noise)
    known = np.isfinite(variances)
    scale = np.sqrt(np.where(known & (variances > 0), variances, 1.0))
    correlations = np.where(known[:, :, None] & known[:, None, :], noise, 0.0)
    correlations /= scale[:, :, None] * scale[:, None, :]
    problem = InputError(f"The error matrices of {labels} must be symmetric and positive semi-definite.")
    if not (np.abs(correlations - correlations.transpose(0, 2, 1)) < 1e-5).all():
        raise problem
    try:
        np.linalg.cholesky(correlations + 1e-5 * np.eye(len(labels)))
    except np.linalg.LinAlgError:
        raise problem from None
