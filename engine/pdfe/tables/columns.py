"""Columns on their way between NumPy, pandas and Arrow, in which every format is read and written."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pdfe.errors import InputError

_LONGEST_VECTOR = 32  # longer ones, such as spectra, stay whole
_SDSS_VECTOR = re.compile(r"(psf|c?model|petro|fiber)_?(mag|flux)|dered|extinction|^mags?$", re.IGNORECASE)


def from_numpy(values: np.ndarray) -> pa.Array:
    """A column as astropy gives it, masked, big-endian or with an array in each cell."""
    if values.ndim > 1:
        cells = from_numpy(values.reshape(values.shape[0] * values.shape[1], *values.shape[2:]))
        return pa.FixedSizeListArray.from_arrays(cells, values.shape[1])
    data, missing = np.asarray(np.ma.getdata(values)), np.ma.getmaskarray(values)
    if data.dtype.kind == "O" and any(isinstance(cell, np.ndarray) for cell in data):
        return pa.array([None if cell is None else np.ma.asarray(cell).ravel().tolist() for cell in data])
    if data.dtype.kind in "SUOc":
        text = pc.utf8_trim_whitespace(pa.array(_characters(data), mask=missing).cast(pa.string()))
        return pc.if_else(pc.equal(text, ""), None, text)
    return pa.array(data.astype(data.dtype.newbyteorder("=")), mask=missing)


def _characters(data: np.ndarray) -> np.ndarray:
    if data.dtype.kind != "S":
        return data.astype(str)
    # FITS text ought to be ASCII, which Arrow takes as it is, many times faster than NumPy decodes it.
    return data if data.tobytes().isascii() else np.strings.decode(data, "utf-8", "backslashreplace")


def with_units(columns: Iterable[tuple[str, pa.Array, Any]]) -> pa.Table:
    """A table of (name, values, unit)."""
    columns = list(columns)
    fields = [
        pa.field(name, values.type, metadata={"unit": str(unit)} if unit else None)
        for name, values, unit in columns
    ]
    return pa.table([values for _, values, _ in columns], schema=pa.schema(fields))


def split_vectors(table: pa.Table) -> pa.Table:
    """A column for each element of a vector: PSFMAG_u to PSFMAG_z in SDSS tables, else NAME_1, NAME_2..."""
    table = table.flatten()
    sdss = any(
        _vector_length(column) == 5 and _SDSS_VECTOR.search(name)
        for name, column in zip(table.column_names, table.columns, strict=True)
    )

    def split(field: pa.Field, column: pa.ChunkedArray) -> Iterator[tuple[pa.Field, pa.ChunkedArray]]:
        if not (length := _vector_length(column)):
            yield field, column
        for index in range(length):
            suffix = "ugriz"[index] if sdss and length == 5 else index + 1
            element = pc.list_element(column, index)
            yield from split(
                pa.field(f"{field.name}_{suffix}", element.type, metadata=field.metadata), element
            )

    parts = [part for pair in zip(table.schema, table.columns, strict=True) for part in split(*pair)]
    names = distinct_names(field.name for field, _ in parts)
    fields = [field.with_name(name) for name, (field, _) in zip(names, parts, strict=True)]
    return pa.table([column for _, column in parts], schema=pa.schema(fields))


def _vector_length(column: pa.ChunkedArray) -> int:
    """The length that all cells share, or 0 if the column is not one of short vectors."""
    length = 0
    if pa.types.is_fixed_size_list(column.type):
        length = column.type.list_size
    elif pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        lengths = pc.unique(pc.list_value_length(column)).drop_null().to_pylist()
        length = lengths[0] if len(lengths) == 1 else 0
    return length if length <= _LONGEST_VECTOR else 0


def distinct_names(names: Iterable[str]) -> list[str]:
    """Unnamed columns become col1, col2... by position, and a second z becomes z_2."""
    distinct: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        name = candidate = name.strip() or f"col{position}"
        copy = 1
        while candidate in distinct:
            copy += 1
            candidate = f"{name}_{copy}"
        distinct[candidate] = None
    return list(distinct)


def to_frame(table: pa.Table) -> pd.DataFrame:
    """Integers and flags with gaps get pandas' nullable types, since floats would round 64-bit ids."""

    def series(column: pa.ChunkedArray) -> pd.Series:
        if pa.types.is_decimal(column.type):
            column = column.cast(pa.float64() if column.type.scale else pa.string())
        if pa.types.is_binary(column.type) or pa.types.is_fixed_size_binary(column.type):
            with suppress(pa.ArrowInvalid):  # FITS text that astropy has saved as Parquet
                column = column.cast(pa.binary()).cast(pa.string())
        if column.null_count and pa.types.is_boolean(column.type):
            return column.to_pandas(types_mapper=lambda _: pd.BooleanDtype())
        if column.null_count and pa.types.is_integer(column.type):
            nullable = pd.api.types.pandas_dtype(str(column.type).replace("u", "U").replace("i", "I"))
            return column.to_pandas(types_mapper=lambda _: nullable)
        return column.to_pandas()

    return pd.DataFrame({name: series(table[name]) for name in table.column_names}, copy=False)


def from_frame(frame: pd.DataFrame) -> pa.Table:
    def array(column: pd.Series) -> pa.Array:
        try:
            return pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):  # objects of several types
            return pa.array(column.astype("string"), from_pandas=True)

    return pa.table([array(column) for _, column in frame.items()], distinct_names(map(str, frame.columns)))


def as_plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers and flags as they are, and anything else as text, for formats that know no more than that."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return as_plain(column.cast(kind.value_type))
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_boolean(kind):
        return column
    if pa.types.is_nested(kind):
        cells = [None if cell is None else str(cell) for cell in column.to_pylist()]
        return pa.chunked_array([cells], pa.string())
    return column.cast(pa.string())


def common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """The columns of all, matched whatever their letter case, each in a type that holds all its values."""
    fields: dict[str, pa.Field] = {}
    for schema in schemas:
        for field in schema:
            name = _counterpart(field.name, list(fields), schema.names) or field.name
            fields[name] = _wider(fields.get(name, field), field.with_name(name))
    return pa.schema(fields.values())


def _wider(first: pa.Field, second: pa.Field) -> pa.Field:
    if {first.type, second.type} != {pa.int64(), pa.uint64()}:
        try:
            both = [pa.schema([first]), pa.schema([second])]
            return pa.unify_schemas(both, promote_options="permissive")[0].with_nullable(True)
        except pa.ArrowException:
            pass
    return pa.field(first.name, pa.string())


def conform(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """`table` in the shape of a `common_schema`, empty in the columns that it lacks."""
    columns = []
    for field in schema:
        name = _counterpart(field.name, table.column_names, schema.names)
        try:
            columns.append(table[name].cast(field.type) if name else pa.nulls(len(table), field.type))
        except pa.ArrowException:
            raise InputError(f"Column {name!r} holds a different kind of value in each file.") from None
    return pa.table(columns, schema=schema)


def _counterpart(name: str, candidates: list[str], neighbours: list[str]) -> str | None:
    """Gmag is not gmag where a table has both."""
    alike = (other for other in candidates if other.lower() == name.lower() and other not in neighbours)
    return name if name in candidates else next(alike, None)
