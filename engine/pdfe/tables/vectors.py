"""Columns with a short vector in each cell, split into one column for each element."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from pdfe.tables.columns import distinct_names

Elements = Mapping[str, Sequence[str]]  # for each column to split, the suffixes of its elements

_LONGEST_VECTOR = 32  # longer ones, such as spectra, stay whole


def is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def numbered_elements(table: pa.Table) -> dict[str, Sequence[str]]:
    """The suffixes 1, 2... for each column whose cells are short vectors of one length."""
    table = table.flatten()
    lengths = zip(table.column_names, map(_vector_length, table.columns), strict=True)
    return {name: _numbers(length) for name, length in lengths if length}


def split_vectors(table: pa.Table, elements: Elements) -> pa.Table:
    """`table` with NAME_1, NAME_2... in place of each column of `elements`, and with records flattened."""
    flat = table.flatten()
    parts = [
        part
        for field, column in zip(flat.schema, flat.columns, strict=True)
        for part in _split(field, column, elements.get(field.name, ()))
    ]
    names = distinct_names(field.name for field, _ in parts)
    fields = [field.with_name(name) for name, (field, _) in zip(names, parts, strict=True)]
    return pa.table([column for _, column in parts], schema=pa.schema(fields, table.schema.metadata))


def _split(
    field: pa.Field, column: pa.ChunkedArray, suffixes: Sequence[str]
) -> Iterator[tuple[pa.Field, pa.ChunkedArray]]:
    if not suffixes:
        yield field, column
        return
    if not pa.types.is_fixed_size_list(column.type):  # a cell may be shorter than those that set the length
        column = pc.list_slice(column, 0, len(suffixes), return_fixed_size_list=True)
    for index, suffix in enumerate(suffixes):
        element = pc.list_element(column, index)
        inner = _numbers(_vector_length(element) if pa.types.is_fixed_size_list(element.type) else 0)
        yield from _split(
            pa.field(f"{field.name}_{suffix}", element.type, True, field.metadata), element, inner
        )


def _numbers(length: int) -> list[str]:
    return [str(number + 1) for number in range(length)]


def _vector_length(column: pa.ChunkedArray) -> int:
    """The length that all filled cells share, or 0 if the column is not one of short vectors."""
    length = 0
    if pa.types.is_fixed_size_list(column.type):
        length = column.type.list_size
    elif is_list(column.type):
        lengths = set(pc.unique(pc.list_value_length(column)).to_pylist()) - {None, 0}
        length = lengths.pop() if len(lengths) == 1 else 0
    return length if length <= _LONGEST_VECTOR else 0
