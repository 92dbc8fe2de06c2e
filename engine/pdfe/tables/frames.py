"""Tables in memory: from whatever holds them to Arrow, and from Arrow to pandas."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pdfe.core.missing import is_undetected
from pdfe.errors import InputError
from pdfe.tables.columns import decoded, distinct_names, from_astropy, from_numpy, renamed, with_masks_applied
from pdfe.tables.metadata import to_attrs, with_attrs

UNDETECTED_MARKER = 99.0  # no format has a second kind of gap, and this is how catalogues write one


def to_arrow(table: Any) -> pa.Table:
    """A DataFrame, an astropy table, an array of records, a dict of columns or any Arrow table, in Arrow."""
    if isinstance(table, pd.DataFrame):
        return from_frame(table)
    if isinstance(table, dict):
        return from_frame(pd.DataFrame(table))
    if hasattr(table, "__arrow_c_stream__") and not isinstance(table, pd.Series):
        table = pa.table(table)
    elif hasattr(table, "colnames"):
        table = from_astropy(table)
    elif isinstance(table, np.ndarray) and table.dtype.names:
        table = pa.table({name: from_numpy(np.ma.asarray(table[name])) for name in table.dtype.names})
    else:
        raise InputError(
            f"Expected a table with named columns, such as a DataFrame, not {type(table).__name__}."
        )
    return with_masks_applied(renamed(table, distinct_names(table.column_names)))


def to_frame(table: pa.Table, copy: bool = True) -> pd.DataFrame:
    """Integers and flags with gaps get pandas' nullable types, since floats would round 64-bit ids.

    Without `copy`, editing the frame may change `table` too.
    """
    frame = pd.DataFrame({name: _series(table[name], copy) for name in table.column_names}, copy=False)
    frame.attrs = to_attrs(table.schema)
    return frame


def _editable(column: pa.ChunkedArray, copy: bool) -> np.ndarray:
    """Arrow hands out its own memory as read-only, and pandas would keep it so."""
    if (values := column.to_numpy()).flags.writeable:
        return values
    chunk = column.chunk(0) if column.num_chunks == 1 and len(column) else None
    if copy or chunk is None or not (buffer := chunk.buffers()[1]).is_mutable:
        return values.copy()
    return np.frombuffer(buffer, values.dtype, len(chunk), chunk.offset * values.itemsize)


def _series(column: pa.ChunkedArray, copy: bool) -> pd.Series | np.ndarray:
    if pa.types.is_null(column.type):
        column = column.cast(pa.float64())
    if pa.types.is_decimal(column.type):
        column = column.cast(pa.float64() if column.type.scale else pa.string())
    if is_bytes(column.type):
        with suppress(pa.ArrowInvalid):  # FITS text that astropy has saved as Parquet
            column = column.cast(pa.binary()).cast(pa.string())
    if column.null_count and pa.types.is_boolean(column.type):
        return column.to_pandas(types_mapper=lambda _: pd.BooleanDtype())
    if column.null_count and pa.types.is_integer(column.type):
        nullable = pd.api.types.pandas_dtype(str(column.type).replace("u", "U").replace("i", "I"))
        return column.to_pandas(types_mapper=lambda _: nullable)
    if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
        return _editable(column, copy)
    return column.to_pandas().copy()


def is_bytes(kind: pa.DataType) -> bool:
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_fixed_size_binary(kind)


def from_frame(frame: pd.DataFrame) -> pa.Table:
    """The named levels of the index come first, unless they are columns too."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    columns = [(name, frame.index.get_level_values(name).to_series()) for name in levels] + list(
        frame.items()
    )
    names = distinct_names(str(name) for name, _ in columns)
    return with_attrs(pa.table([_array(column) for _, column in columns], names), frame.attrs)


def _array(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf":
        values = column.to_numpy(column.dtype.newbyteorder("="))
        if values.dtype.kind == "f" and (undetected := is_undetected(values)).any():
            values = np.where(undetected, UNDETECTED_MARKER, values)
        return pa.array(values, from_pandas=True)
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # objects of several types
        return pa.array(column.astype("string"), from_pandas=True)


def with_text_decoded(frame: pd.DataFrame) -> pd.DataFrame:
    """FITS leaves bytes in a DataFrame where text is meant. Without any, the same frame is returned."""
    result = frame
    for position, dtype in enumerate(frame.dtypes):
        if isinstance(dtype, np.dtype) and dtype.kind in "OS":
            column = frame.iloc[:, position]
            if pd.api.types.infer_dtype(column, skipna=True) == "bytes":
                result = frame.copy(deep=False) if result is frame else result
                result.isetitem(position, column.astype(object).map(decoded).str.rstrip())
    return result
