"""The boundary between users' arrays and kernels, which see finite, native, contiguous float64."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdfe.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Table: TypeAlias = Any  # an array, a list of rows, a DataFrame or an astropy table

MAX_VARIABLES = 16


def as_matrix(X: Table, columns: Sequence[str] | None = None) -> tuple[Floats, list[str] | None]:
    """`X` as an (n, d) array in which missing values are NaN, and its column names if it has any.

    A table with names gives `columns`, in that order. A single sequence of numbers is one column.
    """
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if isinstance(X, pd.Series):
        X = X.to_frame() if isinstance(X.name, str) and columns is None else pd.DataFrame(X.to_numpy())
    if isinstance(X, pd.DataFrame):
        return _frame_as_matrix(X, columns)
    if hasattr(X, "toarray"):
        raise InputError("Sparse input is not supported: convert it with .toarray().")
    values = np.ma.asarray(X)
    if np.iscomplexobj(values):
        raise InputError("Complex data not supported.")
    if values.ndim > 2:
        raise InputError(f"Expected rows of variables, but got an array of shape {values.shape}.")
    try:
        matrix = np.asarray(np.ma.filled(values.astype(np.float64, copy=False), np.nan))
    except ValueError as error:
        raise InputError(f"The values must be numbers: {error}.") from None
    return _for_kernels(matrix.reshape(-1, 1) if matrix.ndim < 2 else matrix), None


def _frame_as_matrix(frame: pd.DataFrame, columns: Sequence[str] | None) -> tuple[Floats, list[str] | None]:
    named = all(isinstance(name, str) for name in frame.columns)
    if named and columns is not None:
        if absent := [name for name in columns if name not in frame.columns]:
            raise InputError(f"The table has no column {quoted(absent)}. The model needs {quoted(columns)}.")
        frame = frame if list(columns) == list(frame.columns) else frame[list(columns)]
    if frame.columns.has_duplicates:
        raise InputError(f"Column {quoted(frame.columns[frame.columns.duplicated()])} appears twice.")
    if all(dtype == np.float64 for dtype in frame.dtypes):
        return np.array(frame.to_numpy(), np.float64, order="C"), list(frame.columns) if named else None
    matrix = np.empty(frame.shape)
    for index, (name, column) in enumerate(frame.items()):
        try:
            matrix[:, index] = column.to_numpy(np.float64, na_value=np.nan)
        except (TypeError, ValueError):
            raise InputError(f"Column {name!r} holds values that are not numbers.") from None
    return matrix, list(frame.columns) if named else None


def _for_kernels(matrix: Floats) -> Floats:
    return np.require(matrix, np.float64, ["C_CONTIGUOUS", "WRITEABLE", "ALIGNED", "ENSUREARRAY"])


def quoted(names: Sequence[object]) -> str:
    return ", ".join(repr(name) for name in names)


def column_labels(names: Sequence[str] | None, count: int) -> list[object]:
    """What messages call each column: its name, or else its position."""
    return list(names) if names is not None else list(range(count))


def require_finite(matrix: Floats, names: Sequence[str] | None) -> None:
    if np.isfinite(matrix).all():
        return
    counts = (~np.isfinite(matrix)).sum(axis=0)
    worst = int(counts.argmax())
    label = column_labels(names, matrix.shape[1])[worst]
    raise InputError(f"Column {label!r} is NaN or infinite in {counts[worst]:,} rows. Leave those rows out.")


def require_shape(matrix: Floats, least_rows: int) -> None:
    rows, width = matrix.shape
    if not 1 <= width <= MAX_VARIABLES:
        raise InputError(f"A density takes 1 to {MAX_VARIABLES} variables, but got {width}.")
    if rows < least_rows:
        variables = "one variable" if width == 1 else f"{width} variables"
        raise InputError(f"A fit of {variables} needs at least {least_rows} rows (n_samples = {rows}).")
