"""What one cell holds: a measurement, a non-detection or nothing. No rule here looks at any other row."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_complex_dtype, is_numeric_dtype

from pdfe.core.missing import NOT_DETECTED
from pdfe.core.validation import Floats
from pdfe.errors import InputError
from pdfe.photometry.names import limit_error_names, limit_flag_names, says_colour, says_inverse_variance
from pdfe.tables.cells import NO_NUMBER

NO_MAGNITUDE = 90  # ±99, -9999 and the like, also once an extinction has been subtracted from them
_NO_COLOUR = 40  # a marker, or a marker less a magnitude
_LARGE_MARKERS = (99, 99.9, 99.99, 99.999, 999, 999.9, 999.99, 1000, 9999, 9999.99, 99999)
_SMALL_MARKERS = (-1, -9, -9.9, -9.99, -9.999)
_LIMIT = r"[<>≤≥]=?\s*[-+]?\d+\.?\d*([eE][-+]?\d+)?"
_LIMIT_FLAGS = ("<", ">", "<=", ">=", "≤", "≥", "u", "ul", "t", "true", "y", "yes", "1", "1.0")


def read_numbers(column: pd.Series) -> tuple[Floats, NDArray[np.bool_]]:
    """The cells as floats, and which of them hold text that is no number. A limit is `NOT_DETECTED`.

    >>> read_numbers(pd.Series(["19.5", ">22.5", "faint", None]))
    (array([19.5,  nan,  nan,  nan]), array([False, False,  True, False]))
    """
    if is_numeric_dtype(column) and not is_complex_dtype(column):
        return column.to_numpy(np.float64, na_value=np.nan), np.zeros(len(column), bool)
    text = column.astype("string").str.strip().fillna("")
    values = pd.to_numeric(text, errors="coerce").to_numpy(np.float64, na_value=np.nan, copy=True)
    is_number = ~np.isnan(values)
    values[is_number] = text[is_number].to_numpy(object).astype(np.float64)  # pandas may miss the last digit
    is_limit = text.str.fullmatch(_LIMIT).to_numpy(bool)
    is_blank = text.isin(NO_NUMBER).to_numpy(bool)
    return np.where(is_limit, NOT_DETECTED, values), ~(is_number | is_limit | is_blank)


def numbers(table: pd.DataFrame, column: str) -> Floats:
    """`read_numbers` of a column that has to be there, once, and to hold nothing else."""
    if column not in table.columns:
        raise InputError(f"The table has no column {column!r}.")
    if isinstance(cells := table[column], pd.DataFrame):
        raise InputError(f"Column {column!r} appears twice.")
    values, unreadable = read_numbers(cells)
    if unreadable.any():
        stray = cells.iloc[int(unreadable.argmax())]
        raise InputError(f"Column {column!r} holds values that are not numbers, such as {stray!r}.")
    return values


def plain_cells(table: pd.DataFrame, column: str) -> Floats:
    """A column that is no band. Its numbers stand for themselves, unless it is a colour."""
    values = numbers(table, column)
    return np.where(np.abs(values) > _NO_COLOUR, np.nan, values) if says_colour(column) else values


def magnitude_cells(table: pd.DataFrame, column: str, zero_is_real: bool) -> Floats:
    """Magnitudes, with `NOT_DETECTED` for 99 and for limits, and NaN for the other markers."""
    values = numbers(table, column)
    if _all_between(values, 0, NO_MAGNITUDE) and not limit_columns(table.columns, column):
        return values
    unobserved = values <= -NO_MAGNITUDE
    if not zero_is_real:
        unobserved |= _among(values, (0, *_SMALL_MARKERS))
    undetected = (values >= NO_MAGNITUDE) | _flagged(table, column)
    if errors := _present(table.columns, limit_error_names(column)):
        undetected |= np.isfinite(values) & _is_null(read_numbers(table[errors[0]])[0])
    return np.where(unobserved, np.nan, np.where(undetected, NOT_DETECTED, values))


def flux_cells(table: pd.DataFrame, column: str, errors: str | None) -> Floats:
    """Fluxes, negative ones included, with NaN where a marker or the `errors` say that there is none."""
    values = numbers(table, column)
    unobserved = np.isinf(values) | _among(-values, _LARGE_MARKERS)
    if errors is None:
        unobserved |= values == 0
    else:
        spreads = numbers(table, errors)
        unobserved |= (spreads < 0) | ((values == 0) & ~(spreads > 0))
        unobserved |= spreads == (0 if says_inverse_variance(errors) else np.inf)
    return np.where(unobserved, np.nan, np.where(_flagged(table, column), NOT_DETECTED, values))


def magnitude_error_cells(table: pd.DataFrame, column: str) -> Floats:
    """A magnitude's errors, with NaN for markers."""
    values = numbers(table, column)
    if says_inverse_variance(column) or _all_between(values, 0, NO_MAGNITUDE):
        return values
    return np.where(is_marker(values), np.nan, values)


def is_marker(values: Floats) -> NDArray[np.bool_]:
    """Which values are among the numbers that catalogues write for a missing one, 0 apart."""
    return _among(np.abs(values), _LARGE_MARKERS) | _among(values, _SMALL_MARKERS)


def limit_columns(columns: Iterable[object], column: str) -> list[str]:
    """Those of `columns` that tell whether a cell of `column` is a limit."""
    return _present(columns, [*limit_flag_names(column), *limit_error_names(column)])


def _all_between(values: Floats, low: float, high: float) -> bool:
    """A quick way past the columns that hold no marker, which most are. NaN does not count."""
    return bool(
        low < np.fmin.reduce(values, initial=np.inf) and np.fmax.reduce(values, initial=-np.inf) < high
    )


def _is_null(errors: Floats) -> NDArray[np.bool_]:
    return np.isnan(errors) | is_marker(errors)


def _flagged(table: pd.DataFrame, column: str) -> NDArray[np.bool_]:
    flagged = np.zeros(len(table), bool)
    for name in _present(table.columns, limit_flag_names(column)):
        if name[2:] != column and name[2:] in table.columns:
            continue  # l_Gmag is not gmag's
        flags = table[name]
        if flags.dtype != bool:
            flags = flags.isin([flag for flag in flags.dropna().unique() if _means_limit(flag)])
        flagged |= flags.to_numpy(bool)
    return flagged


def _means_limit(flag: object) -> bool:
    return str(flag).strip().lower() in _LIMIT_FLAGS


def _present(columns: Iterable[object], names: list[str]) -> list[str]:
    return [column for column in columns if isinstance(column, str) and column.lower() in names]


def _among(values: Floats, markers: tuple[float, ...]) -> NDArray[np.bool_]:
    """Compared in single precision, in which FITS files hold 99.99."""
    found = (values >= min(markers) - 0.01) & (values <= max(markers) + 0.01)
    found[found] = np.isin(values[found].astype(np.float32), np.array(markers, np.float32))
    return found
