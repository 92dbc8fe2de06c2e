"""FITS tables, read and written in batches, which astropy's own table reader and writer cannot do."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from astropy.io import fits

from pdfe.errors import InputError
from pdfe.tables.columns import as_plain, from_numpy, with_units
from pdfe.tables.source import BATCH_BYTES, BATCH_ROWS, Source
from pdfe.work import blocks

_BLOCK, _MAX_COLUMNS = 2880, 999
_INTEGERS = {2: "I", 4: "J", 8: "K"}


def fits_tables(path: Path) -> list[Source]:
    sources = []
    with fits.open(path) as hdus:
        for index, hdu in enumerate(hdus):
            if isinstance(hdu, fits.BinTableHDU | fits.TableHDU):
                start = hdus.fileinfo(index)["datLoc"]
                if start + hdu.size > path.stat().st_size:
                    raise EOFError("its table is incomplete")
                read = partial(_read, path, type(hdu), hdu.header, start)
                sources.append(Source(hdu.name, hdu.header["NAXIS2"], read))
    return sources


def _read(path: Path, kind: Any, header: fits.Header, start: int, whole: bool) -> Iterator[pa.Table]:
    """Each batch of rows is given to astropy as a table of its own."""
    rows, width, heap = header["NAXIS2"], header["NAXIS1"], header.get("PCOUNT", 0)
    # Cells of varying length point into a heap after the last row, so such a table cannot be cut.
    size = rows if heap else min(BATCH_ROWS, BATCH_BYTES // max(width, 1))
    header = header.copy()
    with path.open("rb") as file:
        file.seek(start)
        for block in blocks(rows, max(size, 1)) or [slice(0, 0)]:
            header["NAXIS2"] = block.stop - block.start
            content = file.read(header["NAXIS2"] * width + heap)
            padding = bytes(-len(content) % _BLOCK)
            hdu = kind.fromstring(
                header.tostring().encode() + content + padding, uint=True, character_as_bytes=True
            )
            yield with_units(
                (
                    column.name,
                    from_numpy(_masked(hdu.data, position, column, kind is fits.TableHDU)),
                    column.unit,
                )
                for position, column in enumerate(hdu.columns)
            )


def _masked(data: fits.FITS_rec, position: int, column: fits.Column, is_text: bool) -> np.ndarray:
    values = np.asarray(data.field(position))
    stored = np.asarray(data)[data.dtype.names[position]]
    if is_text:
        missing = np.isin(np.strings.strip(stored), [b"", str(column.null or "").strip().encode()])
    elif values.dtype.kind == "b" and stored.shape == values.shape and "X" not in column.format:
        missing = stored == 0
    elif column.null is not None and stored.dtype.kind in "iu" and stored.shape == values.shape:
        # The standard compares before TZERO is added; astropy's writer means after.
        missing = (stored == column.null) | (values == column.null)
    else:
        missing = np.isnan(values) if values.dtype.kind == "f" else np.zeros(values.shape, bool)
    return np.ma.masked_array(values, missing)


def write_fits(schema: pa.Schema, batches: Iterator[pa.Table], path: Path) -> None:
    """The header needs the row count and the longest text, so the batches wait in a temporary file."""
    if len(schema) > _MAX_COLUMNS:
        raise InputError(f"FITS holds at most {_MAX_COLUMNS} columns, not {len(schema)}. Write Parquet.")
    plain = _plain(schema.empty_table()).schema
    rows, widths, has_gaps = 0, [1] * len(plain), [False] * len(plain)
    with TemporaryFile(dir=path.parent) as spool, path.open("wb") as file:
        with pa.ipc.new_stream(spool, plain) as waiting:
            for batch in map(_plain, batches):
                waiting.write_table(batch)
                rows += len(batch)
                for index, column in enumerate(batch.columns):
                    has_gaps[index] |= column.null_count > 0
                    if column.type == pa.string():
                        widths[index] = max(widths[index], pc.max(pc.binary_length(column)).as_py() or 0)
        with warnings.catch_warnings(
            action="ignore", category=fits.verify.VerifyWarning
        ):  # names like [Fe/H]
            columns = [_describe(*each) for each in zip(schema, plain.types, widths, has_gaps, strict=True)]
            header = fits.BinTableHDU.from_columns(columns).header
        header["NAXIS2"] = rows
        file.write((fits.PrimaryHDU().header.tostring() + header.tostring()).encode())
        spool.seek(0)
        for batch in pa.ipc.open_stream(spool):
            stored = [_stored(*each) for each in zip(batch.columns, widths, has_gaps, strict=True)]
            file.write(np.rec.fromarrays(stored).tobytes())
        file.write(bytes(-file.tell() % _BLOCK))


def _plain(batch: pa.Table) -> pa.Table:
    return pa.table([as_plain(column) for column in batch.columns], batch.column_names)


def _integer_type(kind: pa.DataType, has_gaps: bool) -> np.dtype:
    """FITS integers are signed. One size up leaves room for unsigned values and for a null marker."""
    spare = has_gaps or pa.types.is_unsigned_integer(kind)
    return np.dtype(f">i{min(8, max(2, kind.byte_width * (2 if spare else 1)))}")


def _describe(field: pa.Field, kind: pa.DataType, width: int, has_gaps: bool) -> fits.Column:
    name, unit = (_ascii(text) for text in (field.name, (field.metadata or {}).get(b"unit", b"").decode()))
    column = partial(fits.Column, name[:68], unit=unit or None)
    if pa.types.is_integer(kind):
        stored = _integer_type(kind, has_gaps)
        null = np.iinfo(stored).min if has_gaps else None
        return column(_INTEGERS[stored.itemsize], null=null, bzero=2**63 if kind == pa.uint64() else None)
    return column({pa.bool_(): "L", pa.string(): f"{width}A", pa.float64(): "D"}.get(kind, "E"))


def _ascii(text: str) -> str:
    return text.encode("unicode_escape").decode()


def _stored(column: pa.Array, width: int, has_gaps: bool) -> np.ndarray:
    if column.type == pa.string():
        return column.fill_null("").cast(pa.binary()).to_numpy(zero_copy_only=False).astype(f"S{width}")
    if column.type == pa.bool_():
        return pc.if_else(column, ord("T"), ord("F")).fill_null(0).to_numpy().astype(np.uint8)
    if column.type == pa.uint64():
        return (column.fill_null(0).to_numpy() ^ np.uint64(2**63)).astype(">u8")
    if pa.types.is_integer(column.type):
        stored = _integer_type(column.type, has_gaps)
        return column.cast(pa.int64()).fill_null(np.iinfo(stored).min).to_numpy().astype(stored)
    return column.to_numpy(zero_copy_only=False).astype(">f8" if column.type == pa.float64() else ">f4")
