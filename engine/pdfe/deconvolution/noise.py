"""Users' errors, checked and turned into variances or covariances."""

import numpy as np

from pdfe.core.validation import Floats, Table, as_matrix
from pdfe.errors import InputError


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
        with np.errstate(over="ignore"):
            noise = np.square(sizes)[:, :, None]
    missing = np.isnan(values) | np.isnan(sizes) | (np.isinf(variances_of(noise)) & (sizes > 0))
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
