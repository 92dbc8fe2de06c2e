"""Weights of rows: checked once, and counted by the rows that they are worth."""

import numpy as np

from pdfe.core.validation import Floats, Table, as_matrix
from pdfe.errors import InputError


def as_weights(sample_weight: Table | None, rows: int) -> Floats:
    """Check the weights of `rows` rows, and scale them so that those above zero average one.

    Parameters
    ----------
    sample_weight : array-like of shape (rows,), or None
        Finite, not negative, and not all zero. None gives every row a weight of one.
    rows : int

    Returns
    -------
    ndarray of shape (rows,)
        Equal weights become exactly one. Zeros stay, for the caller to leave those rows out.

    Examples
    --------
    >>> as_weights([10, 0, 30], 3).tolist()
    [0.5, 0.0, 1.5]
    """
    if sample_weight is None:
        return np.ones(rows)
    try:
        matrix = as_matrix(sample_weight)[0]
    except InputError:
        raise InputError("The weights must be numbers, one for each row.") from None
    if matrix.shape != (rows, 1):
        raise InputError(f"The weights have shape {np.shape(sample_weight)}, but there are {rows:,} rows.")
    weights = matrix[:, 0]
    if unusable := np.count_nonzero(~np.isfinite(weights)):
        raise InputError(f"The weight is missing or infinite in {unusable:,} rows. Leave those rows out.")
    if negative := np.count_nonzero(weights < 0):
        raise InputError(f"The weight is negative in {negative:,} rows. Weights must be zero or more.")
    if not weights.any():
        raise InputError("Every weight is zero, so there are no rows to fit.")
    weights = weights / weights.max()
    return weights / weights[weights > 0].mean()


def effective_rows(weights: Floats) -> float:
    """How many rows of equal weight would measure a mean as well as these do: (Σw)² / Σw².

    Parameters
    ----------
    weights : ndarray of shape (n,)

    Returns
    -------
    float

    Examples
    --------
    >>> effective_rows(np.array([1.0, 1.0, 0.0])), effective_rows(np.array([3.0, 1.0]))
    (2.0, 1.6)
    """
    return float(weights.sum() ** 2 / np.square(weights).sum())
