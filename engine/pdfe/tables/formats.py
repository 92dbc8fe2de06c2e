"""Open a table in any format, which is told from the content: names such as .xml and .dat say little."""

import bz2
import gzip
import lzma
import re
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from fnmatch import fnmatch
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import pyarrow as pa

from pdfe.core.validation import quoted
from pdfe.errors import Cancelled, InputError, NoTable, SeveralTables
from pdfe.tables.columns import distinct_names, renamed, with_masks_applied
from pdfe.tables.source import BATCH_BYTES, Source
from pdfe.tables.text import text_tables

_HEAD_BYTES = 2**16
_OTHER_FILES = {
    rb"\s*\Z": "it is empty.",
    rb"\xd0\xcf\x11\xe0": "it is a workbook; save the sheet as CSV.",
    rb"\xff\xfe|\xfe\xff": "it is UTF-16 text; save it as UTF-8.",
    rb"(?i)\s*<(!doctype html|html)": "it is a web page, perhaps an error message, and not a table.",
    rb"(?s)%PDF|\s*(<\?xml|\{|\[\s*[\[{])|[^\x00]*+\x00": "it is not a CSV, FITS or any other kind of table.",
}
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError, BadZipFile)


@contextmanager
def open_table(path: Path, table: str | int | None = None, max_bytes: int | None = None) -> Iterator[Source]:
    """The file's table, or the one that `table` names or numbers from 1. Every fault is an `InputError`."""
    with ExitStack() as stack:
        with _explained(path, "compressed"):
            plain = _unpacked(path, stack, max_bytes)
            kind, find_tables = _recognise(plain, path.with_name("ReadMe"))
        with _explained(path, kind):
            sources = find_tables(plain)
            if not sources:
                raise NoTable("it holds no table with rows of numbers.")
        source = _choose(path, sources, table)

        def read(whole: bool) -> Iterator[pa.Table]:
            batches = source.read(whole)
            while True:
                with _explained(path, kind):
                    if (batch := next(batches, None)) is None:
                        return
                    batch = with_masks_applied(renamed(batch, distinct_names(batch.column_names)))
                yield batch

        yield replace(source, read=read, notes=tuple(f"{path.name} {note}" for note in source.notes))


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
            detail = str(error).strip().partition("\n")[0].rstrip(".")[:200]
            fault = "is damaged or cut short" if isinstance(error, _DAMAGE) else "was refused by its reader"
            cause = f"this {kind} file {fault} ({detail})."
        raise (NoTable if isinstance(error, NoTable) else InputError)(
            f"Cannot read {path.name}: {cause}"
        ) from error


def _unpacked(path: Path, stack: ExitStack, max_bytes: int | None) -> Path:
    def require_size(size: int) -> None:
        if max_bytes is not None and size > max_bytes:
            raise InputError(f"it holds more than the limit of {max_bytes / 1e6:,.0f} MB.")

    require_size(path.stat().st_size)
    head = _head(path)
    packing = next((opener for magic, opener in _PACKINGS.items() if re.match(magic, head)), None)
    if packing is None:
        return path
    plain = Path(stack.enter_context(TemporaryDirectory(prefix="pdfe-"))) / path.stem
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


def _recognise(path: Path, readme: Path) -> tuple[str, Callable[[Path], list[Source]]]:
    head = _head(path)
    for signature, kind, find_tables in _FORMATS:
        if re.search(signature, head):
            return kind, find_tables
    for signature, cause in _OTHER_FILES.items():
        if re.match(signature, head):
            raise NoTable(cause)
    if _describes(readme, path.name):
        return "CDS", lambda path: _typed("cds")(path, readme)
    return "text", text_tables


def _describes(readme: Path, name: str) -> bool:
    """The CDS keeps the widths and names of its tables' columns in a ReadMe beside them."""
    text = readme.read_text("latin-1") if readme.is_file() else ""
    listed = " ".join(re.findall(r"(?im)^Byte-by-byte Description of file: *(.*)", text))
    return any(fnmatch(name, pattern) for pattern in re.split(r"[,\s]+", listed))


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


def _finder(module: str, function: str, *arguments: str) -> Callable[..., list[Source]]:
    """A format's library is imported only when a file needs it."""
    return lambda *paths: getattr(import_module(f"pdfe.tables.{module}"), function)(*arguments, *paths)


_typed = partial(_finder, "typed_text", "typed_tables")

_PACKINGS: dict[bytes, Callable[[Path], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ": lzma.open,
    rb"PK\x03\x04": _open_zipped,
}
_FORMATS: list[tuple[bytes, str, Callable[[Path], list[Source]]]] = [
    (rb"\ASIMPLE  =", "FITS", _finder("fits", "fits_tables")),
    (rb"\APAR1", "Parquet", _finder("parquet", "parquet_tables")),
    (rb"\A\x89HDF", "HDF5", _finder("hdf5", "hdf5_tables")),
    (rb"(?s)\A\s*<.*VOTABLE|\A\s*<VOTABLE", "VOTable", _finder("votable", "votable_tables")),
    (rb"\A\s*# %ECSV", "ECSV", _typed("ecsv")),
    (rb"\A(\\.*\n|\s*\n)*\|.*\|\s*\n(\|.*\|\s*\n)* ", "IPAC", _typed("ipac")),
    (rb"(?m)^Byte-by-byte Description", "journal table", _typed("mrt")),
    (rb"\A# +1 [A-Z_]+ .*\n# +\d+ [A-Z]", "SExtractor", _typed("sextractor")),
]
