"""Write tables as CSV, FITS or Parquet, batch by batch."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pdfe.core.atomic import replacing
from pdfe.errors import InputError
from pdfe.tables.columns import as_plain, from_frame

# What a spreadsheet would run. A signed number or angle, such as -07:46:27, is no formula.
_FORMULA = r"^([=@\t\r]|[+-].*[^-+\d\s.:dhms])"


def write_table(table: pd.DataFrame, path: str | Path) -> None:
    """Write `table`, without its index, in the format that the suffix names. An existing file is replaced."""
    write_batches([from_frame(table)], Path(path))


def write_batches(batches: Iterable[pa.Table], path: Path) -> None:
    """Write at least one batch, all of one schema. `path` appears only when it is complete."""
    require_format(path)
    write, batches = _WRITERS[_suffix(path)], iter(batches)
    with replacing(path) as temporary:
        first = next(batches)
        write(first.schema, chain([first], batches), temporary)


def has_table_suffix(path: Path) -> bool:
    return _suffix(path) in _WRITERS


def require_format(path: Path) -> None:
    if not has_table_suffix(path):
        raise InputError(f"The name {path.name} must end in one of {', '.join(_WRITERS)}.")


def _suffix(path: Path) -> str:
    return "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else path.suffixes[-1:]).lower()


def _write_parquet(schema: pa.Schema, batches: Iterator[pa.Table], path: Path) -> None:
    from pyarrow.parquet import ParquetWriter

    # Measurements hardly repeat, and looking for repeats would take most of the time.
    repetitive = [field.name for field in schema if not pa.types.is_floating(field.type)]
    with ParquetWriter(path, schema, use_dictionary=repetitive) as writer:
        for batch in batches:
            writer.write_table(batch)


def _write_csv(
    schema: pa.Schema, batches: Iterator[pa.Table], path: Path, packing: str | None = None
) -> None:
    from pyarrow.csv import WriteOptions, write_csv

    names = _inert(pa.array(schema.names)).to_pylist()
    with pa.output_stream(path, compression=packing) as stream:
        for index, batch in enumerate(batches):
            cells = pa.table([_inert(as_plain(column)) for column in batch.columns], names)
            write_csv(cells, stream, WriteOptions(include_header=index == 0))


def _inert(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """An apostrophe before each text that a spreadsheet would take for a formula."""
    return pc.replace_substring_regex(cells, _FORMULA, r"'\1") if cells.type == pa.string() else cells


def _write_fits(schema: pa.Schema, batches: Iterator[pa.Table], path: Path) -> None:
    from pdfe.tables.fits import write_fits

    write_fits(schema, batches, path)


_WRITERS: dict[str, Callable[[pa.Schema, Iterator[pa.Table], Path], None]] = {
    ".csv": _write_csv,
    ".csv.gz": lambda schema, batches, path: _write_csv(schema, batches, path, "gzip"),
    ".fits": _write_fits,
    ".fit": _write_fits,
    ".parquet": _write_parquet,
    ".pq": _write_parquet,
}
