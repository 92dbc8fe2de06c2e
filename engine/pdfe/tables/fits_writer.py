"""Write a FITS table batch by batch, under a header that astropy makes."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from io import BytesIO
from math import prod
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from astropy.io import fits

from pdfe.errors import InputError
from pdfe.tables.columns import MASK_SUFFIX, distinct_names
from pdfe.tables.fits import BLOCK, KEYWORDS
from pdfe.tables.metadata import as_header, info_of, provenance_in
from pdfe.tables.plain import cell_shape, elements, list_lengths
from pdfe.tables.spool import Facts, spooled

_MAX_COLUMNS, _MAX_NAME = 999, 60
_CODES = {"u1": "B", "i2": "I", "i4": "J", "i8": "K", "f4": "E", "f8": "D"}


@dataclass(frozen=True)
class _Column:
    """How one column is stored."""

    name: str
    position: int  # in the batches
    facts: Facts
    dtype: np.dtype
    shape: tuple[int, ...] | None  # None for arrays of varying length, which go into the heap
    null: int | None = None
    zero: int = 0
    is_mask: bool = False

    @property
    def is_flag(self) -> bool:
        return self.is_mask or self.facts.cell == pa.bool_()

    @property
    def needs_mask(self) -> bool:
        """astropy would not see these gaps by a null value, but it does by a column of flags beside them."""
        has_no_null = self.null is None and self.dtype.kind in "iu"
        return self.facts.has_gaps and has_no_null and self.shape is not None

    def declared(self) -> fits.Column:
        is_text = self.dtype.kind == "S"
        code = "L" if self.is_flag else "A" if is_text else _CODES[self.dtype.str[1:]]
        if self.shape is None:
            return fits.Column(self.name, f"Q{code}({self.facts.longest})", null=self.null)
        axes = (*self.shape, self.dtype.itemsize) if is_text else self.shape
        dim = f"({','.join(map(str, reversed(axes)))})" if len(axes) > 1 or self.shape == (1,) else None
        form = f"{prod(axes)}{code}" if axes else code
        return fits.Column(self.name, form, null=self.null, bzero=self.zero or None, dim=dim)

    def source(self, batch: pa.RecordBatch) -> pa.Array:
        column = batch.column(self.position)
        if self.facts.is_raw:
            return pa.array([list(cell or b"") for cell in column.to_pylist()], pa.list_(pa.uint8()))
        return column

    def stored(self, column: pa.Array) -> np.ndarray:
        cells = elements(column)
        if self.is_flag:
            cells = pc.if_else(cells.is_null() if self.is_mask else cells, ord("T"), ord("F")).fill_null(0)
        elif self.dtype.kind == "S":
            cells = cells.cast(pa.binary()).fill_null(b"")
        elif self.zero:
            values = cells.fill_null(0).to_numpy()
            return (values - values.dtype.type(self.zero)).astype(self.dtype)  # wraps round, as is meant
        elif self.dtype.kind in "iu":
            cells = cells.cast(pa.int64(), safe=False).fill_null(self.null or 0)
        return cells.to_numpy(zero_copy_only=False).astype(self.dtype)


def write_fits(schema: pa.Schema, batches: Iterator[pa.Table], path: Path) -> None:
    _require_room(len(schema))
    with spooled(schema, batches, path.parent) as spool, path.open("wb") as file:
        columns = _columns(spool.facts)
        _require_room(len(columns))
        in_heap = [column for column in columns if column.shape is None]
        with warnings.catch_warnings(action="ignore"):  # of names like [Fe/H]
            header = _header(columns, as_header(provenance_in(schema.metadata)))
        header["NAXIS2"] = spool.rows
        file.write(fits.PrimaryHDU().header.tostring().encode())
        header_start = file.tell()
        file.write(header.tostring().encode())
        for batch in spool.batches():
            rows, header["PCOUNT"] = _rows(columns, batch, header["PCOUNT"])
            file.write(rows.tobytes())
        for batch in spool.batches() if in_heap else ():
            file.writelines(column.stored(column.source(batch)).tobytes() for column in in_heap)
        file.write(bytes(-file.tell() % BLOCK))
        file.seek(header_start)
        file.write(header.tostring().encode())


def _require_room(columns: int) -> None:
    if columns > _MAX_COLUMNS:
        raise InputError(f"FITS holds at most {_MAX_COLUMNS} columns, not {columns}. Write Parquet.")


def _rows(columns: list[_Column], batch: pa.RecordBatch, heap_size: int) -> tuple[np.ndarray, int]:
    """The batch's records, and the size of the heap with its arrays."""
    layout = [("", ">i8", 2) if each.shape is None else ("", each.dtype, each.shape) for each in columns]
    rows = np.empty(len(batch), layout)
    for key, column in zip(rows.dtype.names or (), columns, strict=True):
        source = column.source(batch)
        if column.shape is None:
            lengths = list_lengths(source).astype(np.int64)
            sizes = lengths * column.dtype.itemsize
            rows[key] = np.column_stack([lengths, heap_size + np.cumsum(sizes) - sizes])
            heap_size += int(sizes.sum())
        else:
            rows[key] = column.stored(source).reshape(rows[key].shape)
    return rows, heap_size


def _columns(facts: list[Facts]) -> list[_Column]:
    names = distinct_names(_ascii(each.field.name)[:_MAX_NAME] for each in facts)
    columns = []
    for position, (name, each) in enumerate(zip(names, facts, strict=True)):
        columns.append(column := _column(name, position, each))
        if column.needs_mask:
            columns.append(
                replace(column, name=name + MASK_SUFFIX, dtype=np.dtype("u1"), zero=0, is_mask=True)
            )
    return columns


def _column(name: str, position: int, facts: Facts) -> _Column:
    shape: tuple[int, ...] | None = cell_shape(facts.field.type)
    if pa.types.is_list(facts.field.type):
        shape = (facts.longest,) if facts.shortest == facts.longest > 0 else None
    if facts.is_raw:
        return _Column(name, position, replace(facts, longest=facts.width), np.dtype("u1"), None)
    if pa.types.is_integer(facts.cell):
        dtype, null, zero = _integer_storage(facts, may_shift=shape is not None)
        return _Column(name, position, facts, dtype, shape, null, zero)
    code = {pa.bool_(): "u1", pa.float32(): ">f4", pa.float64(): ">f8"}.get(facts.cell, f"S{facts.width}")
    return _Column(name, position, facts, np.dtype(code), shape)


def _integer_storage(facts: Facts, may_shift: bool) -> tuple[np.dtype, int | None, int]:
    """The stored type, TNULL and TZERO. Readers disagree on what the two mean together, so none gets both."""
    size, is_unsigned = facts.cell.byte_width, pa.types.is_unsigned_integer(facts.cell)
    if is_unsigned and size == 1 and not facts.has_gaps:
        return np.dtype("u1"), None, 0
    if is_unsigned and may_shift and (size == 8 or not facts.has_gaps):
        return np.dtype(f">i{size}"), None, 2 ** (8 * size - 1)
    for width in (width for width in (2, 4, 8) if width >= size):
        limits = np.iinfo(dtype := np.dtype(f">i{width}"))
        if facts.highest <= limits.max and (limits.min < facts.lowest or not facts.has_gaps):
            return dtype, limits.min if facts.has_gaps else None, 0
    if is_unsigned:
        raise InputError(f"FITS cannot hold the arrays in column {facts.field.name!r}. Write Parquet.")
    return dtype, None, 0


def _header(columns: list[_Column], provenance: dict[str, str]) -> fits.Header:
    header = fits.BinTableHDU.from_columns([column.declared() for column in columns]).header
    for number, column in enumerate(columns, 1):
        if column.shape is None:  # astropy has put in the longest of no rows
            header[f"TFORM{number}"] = f"{column.declared().format[:2]}({column.facts.longest})"
        for key, text in ({} if column.is_mask else info_of(column.facts.field)).items():
            header[f"{KEYWORDS[key]}{number}"] = _ascii(text)
    for key, text in provenance.items():
        header[f"HIERARCH {key.upper().replace(' ', '_')}"] = _ascii(text)
    for comment in _astropy_comments([column for column in columns if not column.is_mask]):
        header.add_comment(comment)
    return header


def _astropy_comments(columns: list[_Column]) -> list[str]:
    """astropy finds descriptions and masks through comments, which a table of one row gets it to write."""
    descriptions = {column.name: info_of(column.facts.field).get("description") for column in columns}
    if not (told := [column for column in columns if column.needs_mask or descriptions[column.name]]):
        return []
    from astropy.table import MaskedColumn, Table

    sample = [
        MaskedColumn([0], column.name, [column.needs_mask], description=descriptions[column.name])
        for column in told
    ]
    Table(sample).write(written := BytesIO(), format="fits", serialize_method="data_mask")
    return list(fits.getheader(BytesIO(written.getvalue()), 1)["COMMENT"])


def _ascii(text: str) -> str:
    return "".join(letter if " " <= letter <= "~" else ascii(letter)[1:-1] for letter in text)
