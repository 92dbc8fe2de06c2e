"""Columns on their way from NumPy and astropy to Arrow, in which every format is read and written."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pdfe.tables.metadata import as_header, described_table, provenance_in

MASK_SUFFIX = ".mask"


def from_numpy(values: np.ndarray) -> pa.Array:
    """A column as astropy gives it, masked, big-endian or with an array in each cell."""
    if 0 in values.shape[1:]:
        return pa.nulls(len(values))
    if values.dtype.names:
        return pa.StructArray.from_arrays(
            [from_numpy(values[name]) for name in values.dtype.names], values.dtype.names
        )
    if values.ndim > 1:
        cells = from_numpy(values.reshape(values.shape[0] * values.shape[1], *values.shape[2:]))
        return pa.FixedSizeListArray.from_arrays(cells, values.shape[1])
    data, missing = np.asarray(np.ma.getdata(values)), np.ma.getmaskarray(values)
    if data.dtype.kind == "O":
        return _from_objects(data, missing)
    if data.dtype.kind in "SUTc":
        return _unpadded(pa.array(_characters(data), mask=missing).cast(pa.string()))
    return pa.array(data.astype(data.dtype.newbyteorder("="), copy=False), mask=missing)


def _from_objects(data: np.ndarray, missing: np.ndarray) -> pa.Array:
    cells = [None if gap else cell for cell, gap in zip(data, missing, strict=True)]
    if arrays := [np.ma.asarray(cell).ravel() for cell in cells if isinstance(cell, np.ndarray)]:
        sizes = [cell.size if isinstance(cell, np.ndarray) else 0 for cell in cells]
        offsets, gaps = np.cumsum([0, *sizes], dtype=np.int32), pa.array([cell is None for cell in cells])
        filled = [array for array in arrays if array.size] or arrays
        return pa.ListArray.from_arrays(offsets, from_numpy(np.ma.concatenate(filled)), mask=gaps)
    cells = [decoded(cell) for cell in cells]
    try:
        values = pa.array(cells, from_pandas=True)
    except (pa.ArrowException, OverflowError):  # objects of several types
        values = pa.array([None if cell is None else str(cell) for cell in cells])
    return _unpadded(values.cast(pa.string())) if values.type in (pa.string(), pa.null()) else values


def decoded(cell: Any) -> Any:
    return cell.decode("utf-8", "backslashreplace") if isinstance(cell, bytes) else cell


def _characters(data: np.ndarray) -> Any:
    if data.dtype.kind != "S":
        return data.tolist() if data.dtype.kind == "T" else data.astype(str)
    # FITS text ought to be ASCII, which Arrow takes as it is, many times faster than NumPy decodes it.
    return data if data.tobytes().isascii() else np.strings.decode(data, "utf-8", "backslashreplace")


def _unpadded(text: pa.Array) -> pa.Array:
    text = pc.utf8_rtrim_whitespace(text)
    return pc.if_else(pc.equal(text, ""), None, text)


def from_astropy(table: Any) -> pa.Table:
    """A `Table` or `QTable`. Coordinates become their components, and times ISO text."""
    from astropy.table import Table, represent_mixins_as_columns
    from astropy.time import Time

    table = Table(table, copy=False)  # which turns quantities into columns with units
    for name in [name for name, column in table.columns.items() if isinstance(column, Time)]:
        table[name] = table[name].isot
    columns = (
        (
            column.name,
            from_numpy(column.data),
            {"unit": column.unit, "ucd": (column.meta or {}).get("ucd"), "description": column.description},
        )
        for column in represent_mixins_as_columns(table).itercols()
    )
    return described_table(columns).replace_schema_metadata(as_header(provenance_in(table.meta)) or None)


def with_masks_applied(table: pa.Table) -> pa.Table:
    """astropy may store the gaps of a column `x` in a column of flags, `x.mask`."""
    for name in table.column_names:
        owner = table.schema.get_field_index(name.removesuffix(MASK_SUFFIX))
        if name.endswith(MASK_SUFFIX) and owner >= 0:
            masked = _masked(table[owner].combine_chunks(), table[name].combine_chunks())
            if masked is not None:
                table = table.set_column(owner, table.field(owner), masked).drop_columns(name)
    return table


def _masked(values: pa.Array, mask: pa.Array) -> pa.Array | None:
    if pa.types.is_boolean(mask.type):
        return pc.if_else(mask.fill_null(False), pa.scalar(None, values.type), values)
    if pa.types.is_fixed_size_list(mask.type) and pa.types.is_fixed_size_list(values.type):
        cells = _masked(values.flatten(), mask.flatten())
        return None if cells is None else pa.FixedSizeListArray.from_arrays(cells, type=values.type)
    return None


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


def renamed(table: pa.Table, names: Iterable[str]) -> pa.Table:
    """With the metadata, which Arrow's own renaming drops."""
    fields = [field.with_name(name) for field, name in zip(table.schema, names, strict=True)]
    return pa.table(table.columns, schema=pa.schema(fields, table.schema.metadata))
