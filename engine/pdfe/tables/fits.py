"""Read FITS tables in batches, which astropy's own table reader cannot do."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from astropy.io import fits

from pdfe.tables.cells import NO_NUMBER
from pdfe.tables.columns import decoded, from_numpy
from pdfe.tables.metadata import as_header, astropy_info, column_info, described_table, provenance_in
from pdfe.tables.source import Source, batch_rows
from pdfe.work import blocks

BLOCK = 2880
KEYWORDS = {"unit": "TUNIT", "ucd": "TUCD", "description": "TCOMM"}
_ASTROPY_MARKS = [f"--{word}-ASTROPY-SERIALIZED-COLUMNS--" for word in ("BEGIN", "END")]
_ASTROPY_NULL = 999_999


def fits_tables(path: Path) -> list[Source]:
    sources = []
    with fits.open(path) as hdus:
        for index, hdu in enumerate(hdus):
            if isinstance(hdu, fits.BinTableHDU | fits.TableHDU):
                start = hdus.fileinfo(index)["datLoc"]
                if start + hdu.size > path.stat().st_size:
                    raise EOFError("its table is incomplete")
                read = partial(_read, path, type(hdu), hdu.header, start)
                rows = hdu.header["NAXIS2"]
                sources.append(Source(hdu.name, None if rows == 1 else rows, read))
    return sources


def _read(path: Path, kind: Any, header: fits.Header, start: int, whole: bool) -> Iterator[pa.Table]:
    """Each batch of rows is given to astropy as a table of its own."""
    rows, width, heap = header["NAXIS2"], header["NAXIS1"], header.get("PCOUNT", 0)
    infos, provenance = _infos(header), as_header(provenance_in(header))
    values_of = _text_values if kind is fits.TableHDU else _binary_values
    header = header.copy()
    with path.open("rb") as file:
        file.seek(start)
        # Cells of varying length point into a heap after the last row, so such a table cannot be cut.
        for block in blocks(rows, max(rows, 1) if heap else batch_rows(width)) or [slice(0, 0)]:
            header["NAXIS2"] = block.stop - block.start
            content = file.read(header["NAXIS2"] * width + heap)
            padding = bytes(-len(content) % BLOCK)
            hdu = kind.fromstring(
                header.tostring().encode() + content + padding, uint=True, character_as_bytes=True
            )
            columns = [values_of(hdu.data, position, column) for position, column in enumerate(hdu.columns)]
            if rows == 1 and _is_column_oriented(columns):
                columns = [values[0] for values in columns]
            table = described_table(zip(hdu.columns.names, map(from_numpy, columns), infos, strict=True))
            yield table.replace_schema_metadata(provenance or None)


def _is_column_oriented(columns: list[np.ndarray]) -> bool:
    """TOPCAT's colfits is a single row, each of whose cells holds a whole column."""
    return all(values.ndim > 1 for values in columns) and len({values.shape[1] for values in columns}) == 1


def _infos(header: fits.Header) -> list[dict[str, str]]:
    comments, stated = list(header.get("COMMENT", [])), {}
    if all(mark in comments for mark in _ASTROPY_MARKS):
        first, last = map(comments.index, _ASTROPY_MARKS)
        # A line that goes on in the next card has a backslash for its 71st character.
        text = "".join(card[:70] if len(card) == 71 else f"{card}\n" for card in comments[first + 1 : last])
        stated = astropy_info(text.splitlines())
    return [
        column_info({key: header.get(f"{word}{number}") for key, word in KEYWORDS.items()})
        | column_info(stated.get(header.get(f"TTYPE{number}"), {}))
        for number in range(1, header["TFIELDS"] + 1)
    ]


def _text_values(data: fits.FITS_rec, position: int, column: fits.Column) -> np.ndarray:
    cells = np.strings.strip(np.asarray(data)[data.dtype.names[position]])
    markers = ["", str(column.null or "").strip(), *([] if "A" in column.format else NO_NUMBER)]
    missing = np.isin(cells, [marker.encode() for marker in markers])
    if "A" not in column.format:
        cells = np.where(missing, b"0", np.strings.replace(cells, b"D", b"E") if len(cells) else cells)
        cells = cells.astype(np.int64 if "I" in column.format else np.float64)
        cells = cells * (column.bscale or 1) + (column.bzero or 0)
    return np.ma.masked_array(cells, missing)


def _binary_values(data: fits.FITS_rec, position: int, column: fits.Column) -> np.ndarray:
    stored = np.asarray(data)[data.dtype.names[position]]
    if column.format.repeat == 0:
        return np.empty((len(stored), 0))
    values = np.asarray(data.field(position))
    if values.dtype == object and "A" in column.format:  # text of varying length comes letter by letter
        return np.array(["".join(map(decoded, letters)) for letters in values], str)
    if values.dtype.kind == "b" and stored.shape == values.shape and "X" not in column.format:
        missing = stored == 0
    elif column.null is not None and stored.dtype.kind in "iu" and stored.shape == values.shape:
        missing = (values if _is_scaled_null(column.null, stored.dtype) else stored) == column.null
    else:
        missing = np.isnan(values) if values.dtype.kind == "f" else np.zeros(values.shape, bool)
    return np.ma.masked_array(values, missing)


def _is_scaled_null(null: int, stored: np.dtype) -> bool:
    """TNULL is a stored value, but astropy means one after TZERO. Its files show by their choice of null."""
    limits = np.iinfo(stored)
    return null == _ASTROPY_NULL % 2**limits.bits or not limits.min <= null <= limits.max
