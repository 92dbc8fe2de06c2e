"""Columns reduced to what formats other than Parquet can hold: numbers, flags, text, and arrays of them."""

import json
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pdfe.tables.columns import decoded, distinct_names
from pdfe.tables.frames import is_bytes
from pdfe.tables.vectors import is_list

_CONTROL = re.compile(rb"[\x00-\x08\x0b-\x1f]")


def plain_table(table: pa.Table) -> pa.Table:
    """The fields of records become columns of their own."""
    table = table.flatten()
    columns = [_plain(column) for column in table.columns]
    fields = [
        pa.field(name, column.type, metadata=field.metadata)
        for name, field, column in zip(distinct_names(table.column_names), table.schema, columns, strict=True)
    ]
    return pa.table(columns, schema=pa.schema(fields, table.schema.metadata))


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return _plain(column.cast(kind.value_type))
    if pa.types.is_null(kind) or pa.types.is_float16(kind):
        return column.cast(pa.float32())
    if is_bytes(kind):
        return column.cast(pa.binary())
    if is_list(kind) and is_number(kind.value_type):
        return column if pa.types.is_fixed_size_list(kind) else column.cast(pa.list_(kind.value_type))
    if pa.types.is_fixed_size_list(kind) and (is_number(cell_type(kind)) or cell_type(kind) == pa.string()):
        return column
    return column if is_number(kind) else as_text(column)


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or kind in (pa.float32(), pa.float64(), pa.bool_())


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Arrays and records as JSON, and bytes that are no text with escapes such as \\xff."""
    if is_bytes(column.type):
        cells = [
            None if cell is None else decoded(_CONTROL.sub(_escape, cell)) for cell in column.to_pylist()
        ]
    elif pa.types.is_nested(column.type) or isinstance(column.type, pa.BaseExtensionType):
        cells = [None if cell is None else json.dumps(cell, default=str) for cell in column.to_pylist()]
    else:
        return column.cast(pa.string())
    return pa.chunked_array([cells], pa.string())


def _escape(found: re.Match[bytes]) -> bytes:
    return b"\\x%02x" % found[0][0]


def cell_type(kind: pa.DataType) -> pa.DataType:
    """The type of the elements of an array of fixed shape; any other type is its own."""
    return cell_type(kind.value_type) if pa.types.is_fixed_size_list(kind) else kind


def cell_shape(kind: pa.DataType) -> tuple[int, ...]:
    return (kind.list_size, *cell_shape(kind.value_type)) if pa.types.is_fixed_size_list(kind) else ()


def elements(column: pa.Array) -> pa.Array:
    """All the elements in a column's cells, in order. A missing array of fixed size is so many gaps."""
    kind = column.type
    if pa.types.is_fixed_size_list(kind) and column.null_count:
        column = column.fill_null(pa.scalar([None] * kind.list_size, kind))
    return elements(column.flatten()) if is_list(kind) else column


def to_masked(column: pa.Array) -> np.ma.MaskedArray:
    """A plain column as astropy takes it. Arrays of varying length are objects."""
    cells = elements(column)
    if cells.type in (pa.string(), pa.binary()):
        values = np.array(as_text(cells).fill_null("").to_pylist(), str)
    else:
        values = cells.fill_null(pa.scalar(0).cast(cells.type)).to_numpy(zero_copy_only=False, writable=True)
    masked = np.ma.masked_array(values, cells.is_null().to_numpy(zero_copy_only=False))
    if not pa.types.is_list(column.type):
        return masked.reshape(len(column), *cell_shape(column.type))
    ends = np.cumsum(list_lengths(column))
    arrays = (masked[start:end] for start, end in zip([0, *ends], ends, strict=False))
    return np.ma.masked_array(np.fromiter(arrays, object, len(column)), False)


def list_lengths(column: pa.Array) -> np.ndarray:
    return pc.list_value_length(column).fill_null(0).to_numpy()
