"""Open a table in any format, which is told from the content: names such as .xml and .dat say little."""

import bz2
import gzip
import lzma
import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import ZipFile

import pyarrow as pa

from pdfe.core.validation import quoted
from pdfe.errors import Cancelled, InputError, SeveralTables
from pdfe.tables.columns import distinct_names, from_numpy, split_vectors, with_units
from pdfe.tables.source import BATCH_BYTES, BATCH_ROWS, Source
from pdfe.tables.text import text_tables

_HEAD_BYTES = 2**16
_OTHER_FILES = {
    rb"\s*\Z": "it is empty.",
    rb"\xd0\xcf\x11\xe0": "it is a workbook; save the sheet as CSV.",
    rb"\x89HDF": "HDF5 is not supported; save the table as FITS or Parquet.",
    rb"\xff\xfe|\xfe\xff": "it is UTF-16 text; save it as UTF-8.",
    rb"(?i)\s*<(!doctype html|html)": "it is a web page, perhaps an error message, and not a table.",
    rb"(?s)%PDF|\s*(<\?xml|\{|\[\s*[\[{])|.*\x00": "it is not a CSV, text, FITS, VOTable or Parquet table.",
}


@contextmanager
def open_table(path: Path, table: str | int | None = None, max_bytes: int | None = None) -> Iterator[Source]:
    """The file's table, or the one that `table` names or numbers from 1. Every fault is an `InputError`."""
    with ExitStack() as stack:
        with _explained(path, "compressed"):
            plain = _unpacked(path, stack, max_bytes)
            kind, find_tables = _recognise(plain)
        with _explained(path, kind):
            sources = find_tables(plain)
            if not sources:
                raise InputError("it holds no table with rows of numbers.")
        source = _choose(path, sources, table)

        def read(whole: bool) -> Iterator[pa.Table]:
            batches = map(split_vectors, source.read(whole))
            names = None
            while True:
                with _explained(path, kind):
                    if (batch := next(batches, None)) is None:
                        return
                    if batch.column_names != (names := names or batch.column_names):
                        raise InputError("the vectors in one of its columns differ in length.")
                yield batch

        yield replace(source, read=read)


@contextmanager
def _explained(path: Path, kind: str) -> Iterator[None]:
    """Each library has its own exceptions for a bad file, and warns of much that does not matter here."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (Cancelled, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, InputError):
            cause = str(error)
        elif isinstance(error, UnicodeError):
            cause = "it is not UTF-8 text; save it as UTF-8."
        elif isinstance(error, OSError) and error.filename and error.strerror:
            cause = f"{error.strerror.lower()}."
        else:
            detail = str(error).strip().partition("\n")[0].rstrip(".")[:120]
            cause = f"this {kind} file is damaged or cut short ({detail})."
        raise InputError(f"Cannot read {path.name}: {cause}") from error


def _unpacked(path: Path, stack: ExitStack, max_bytes: int | None) -> Path:
    def require_size(size: int) -> None:
        if max_bytes is not None and size > max_bytes:
            raise InputError(f"it holds more than the limit of {max_bytes / 1e6:,.0f} MB.")

    require_size(path.stat().st_size)
    head = _head(path)
    packing = next((opener for magic, opener in _PACKINGS.items() if head.startswith(magic)), None)
    if packing is None:
        return path
    plain = Path(stack.enter_context(TemporaryDirectory(prefix="pdfe-"))) / "table"
    with packing(path) as packed, plain.open("wb") as file:
        while block := packed.read(BATCH_BYTES):
            require_size(file.tell() + file.write(block))
    return plain


def _open_zipped(path: Path) -> IO[bytes]:
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
        if len(names) != 1:
            raise InputError("it is a workbook or a zip of several files; save it as CSV, or unpack it.")
        return archive.open(names[0])


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")


def _recognise(path: Path) -> tuple[str, Callable[[Path], list[Source]]]:
    head = _head(path)
    for signature, kind, find_tables in _FORMATS:
        if re.search(signature, head):
            return kind, find_tables
    for signature, cause in _OTHER_FILES.items():
        if re.match(signature, head):
            raise InputError(cause)
    return "text", text_tables


def _choose(path: Path, sources: list[Source], table: str | int | None) -> Source:
    names = distinct_names(source.name or f"table{number}" for number, source in enumerate(sources, 1))
    filled = {name: source for name, source in zip(names, sources, strict=True) if source.rows != 0}
    choices = f"{quoted(list(filled)[:8])}{', ...' if len(filled) > 8 else ''}"
    if table is None:
        if len(filled) > 1:
            raise SeveralTables(
                f"{path.name} holds {len(filled)} tables; choose one: {choices}.", tuple(filled)
            )
        return next(iter(filled.values()), sources[0])
    for keys in (names, [name.lower() for name in names], [str(number + 1) for number in range(len(names))]):
        for key in (str(table), str(table).lower()):
            if key in keys:
                return sources[keys.index(key)]
    raise SeveralTables(f"{path.name} has no table {table!r}; choose one: {choices}.", tuple(filled))


def _fits_tables(path: Path) -> list[Source]:
    from pdfe.tables.fits import fits_tables

    return fits_tables(path)


def _parquet_tables(path: Path) -> list[Source]:
    from pyarrow.parquet import ParquetFile, read_metadata

    metadata = read_metadata(path)

    def read(whole: bool) -> Iterator[pa.Table]:
        # Unbuffered, Arrow would hold a whole row group, which may be the whole file.
        with ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
            if whole or not metadata.num_rows:
                yield file.read()
                return
            rows = min(BATCH_ROWS, BATCH_BYTES // (4 * metadata.num_columns) + 1)
            yield from map(pa.table, file.iter_batches(rows, use_threads=False))

    return [Source("", metadata.num_rows, read)]


def _votable_tables(path: Path) -> list[Source]:
    from astropy.io.votable import parse

    # astropy would follow the link, to any address or local file.
    if re.search(rb"STREAM\s[^<]*href\s*=|<!ENTITY", path.read_bytes()):
        raise InputError("its rows are kept elsewhere, behind a link; save the table with its rows in it.")
    return [
        _from_astropy(
            table.name or table.ID or "", len(table.array), partial(table.to_table, use_names_over_ids=True)
        )
        for table in parse(path, verify="ignore").iter_tables()
        if table.fields
    ]


def _ascii_tables(dialect: str, path: Path) -> list[Source]:
    from astropy.io.ascii import read
    from astropy.table import represent_mixins_as_columns

    table = read(path.read_text("utf-8-sig").splitlines(), format=dialect, guess=False)
    return [_from_astropy("", len(table), partial(represent_mixins_as_columns, table))]


def _from_astropy(name: str, rows: int, make_table: Callable[[], Any]) -> Source:
    def read(whole: bool) -> Iterator[pa.Table]:
        yield with_units(
            (column.name, from_numpy(column.data), column.unit) for column in make_table().itercols()
        )

    return Source(name, rows, read)


_PACKINGS: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"PK\x03\x04": _open_zipped,
}
_FORMATS: list[tuple[bytes, str, Callable[[Path], list[Source]]]] = [
    (rb"\ASIMPLE  =", "FITS", _fits_tables),
    (rb"\APAR1", "Parquet", _parquet_tables),
    (rb"(?s)\A\s*<.*VOTABLE|\A\s*<VOTABLE", "VOTable", _votable_tables),
    (rb"\A\s*# %ECSV", "ECSV", partial(_ascii_tables, "ecsv")),
    (rb"\A(\\.*\n|\s*\n)*\|.*\|\s*\n(\|.*\|\s*\n)* ", "IPAC", partial(_ascii_tables, "ipac")),
    (rb"(?m)^Byte-by-byte Description", "journal table", partial(_ascii_tables, "mrt")),
    (rb"\A# +1 [A-Z_]+ .*\n# +\d+ [A-Z]", "SExtractor", partial(_ascii_tables, "sextractor")),
]
