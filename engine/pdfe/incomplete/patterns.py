"""Which bands a row has: as a number to group rows by, and in words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pdfe.core.missing import is_undetected
from pdfe.core.validation import Floats, Ints

NOT_ALL_OBSERVED = -1


def as_codes(cells: NDArray[np.bool_]) -> Ints:
    """A number for each row of `cells`, shape (n, d), with a bit for each band that is marked."""
    codes = np.zeros(len(cells), np.int64)
    for band, column in enumerate(cells.T):
        codes[column] += 1 << band
    return codes


def as_cells(code: int, width: int) -> NDArray[np.bool_]:
    """The inverse of `as_codes`, for one row."""
    return (code >> np.arange(width)) % 2 == 1


def dropout_patterns(values: Floats) -> Ints:
    """The code of each row's undetected bands, or `NOT_ALL_OBSERVED`. A complete row has 0."""
    gaps = as_codes(np.isnan(values))
    return np.where(gaps == as_codes(is_undetected(values)), gaps, NOT_ALL_OBSERVED)


def distinct_patterns(values: Floats) -> tuple[Ints, Ints]:
    """The position of one row for each pattern of gaps, and each row's place among those."""
    if not (gaps := np.isnan(values)).any():
        return np.arange(min(len(values), 1)), np.zeros(len(values), np.int64)
    codes = as_codes(gaps) << values.shape[1] | as_codes(is_undetected(values))
    return np.unique(codes, return_index=True, return_inverse=True)[1:]


def bands_used(values: Floats, names: Sequence[str]) -> tuple[list[str], Ints]:
    """Say which bands each row has. One that was not detected stands in brackets.

    Parameters
    ----------
    values : ndarray of shape (n, d)
    names : sequence of d strings

    Returns
    -------
    texts : list of str
        One for each pattern among the rows.
    places : ndarray of shape (n,)
        Each row's position in `texts`.

    Examples
    --------
    >>> from pdfe.core.missing import NOT_DETECTED
    >>> bands_used(np.array([[NOT_DETECTED, 21.3, np.nan, 20.4]]), ["u", "g", "r", "i"])[0]
    ['(u) g i']
    """
    measured, undetected = ~np.isnan(values), is_undetected(values)
    examples, places = distinct_patterns(values)
    texts = [
        " ".join(
            name if present else f"({name})"
            for name, present, limit in zip(names, measured[row], undetected[row], strict=True)
            if present or limit
        )
        for row in examples
    ]
    return texts, places
