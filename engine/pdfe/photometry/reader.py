"""Read catalogues into a DataFrame."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pandas.api.types import is_string_dtype

from pdfe.errors import InputError
from pdfe.photometry.bands import without_markers
from pdfe.photometry.names import parse_band
from pdfe.photometry.roles import guess_roles, guess_target
from pdfe.tables.columns import common_schema, conform, to_frame
from pdfe.tables.formats import open_table


def read_catalogue(
    path: str | PathLike[str] | Iterable[str | PathLike[str]],
    table: str | int | None = None,
    max_bytes: int | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, whitespace, FITS, VOTable, ECSV, IPAC or Parquet table, compressed or not.

    Missing values are NaN or NA, also where magnitudes and their errors mark them by -9999, 99 or 0.

    Parameters
    ----------
    path : a file, or several, whose rows are stacked. Files that don't name their rows' classes get a
        column `class` that holds the file's name.
    table : which table to take from a file that has several: its name, or its number from 1. Without it,
        such a file raises `SeveralTables`, which lists them.
    max_bytes : refuse a file that is larger than this once unpacked.
    """
    paths = [Path(each).expanduser() for each in ([path] if isinstance(path, str | PathLike) else path)]
    if not paths:
        raise InputError("Name at least one catalogue.")
    tables = [_read_table(each, table, max_bytes) for each in paths]
    if len(tables) > 1:
        tables = _with_classes(tables, _class_names(paths))
    schema = common_schema(each.schema for each in tables)
    schema = pa.schema(
        field.with_type(pa.float64()) if field.type == pa.null() else field for field in schema
    )
    catalogue = to_frame(pa.concat_tables(conform(each, schema) for each in tables))
    _require_numbers_in_bands(catalogue)
    return without_markers(catalogue)


def _read_table(path: Path, name: str | int | None, max_bytes: int | None) -> pa.Table:
    with open_table(path, name, max_bytes) as source:
        table = pa.concat_tables(source.read(True), promote_options="permissive")
    if not len(table):
        raise InputError(f"Cannot read {path.name}: its table has no rows.")
    return table


def _class_names(paths: list[Path]) -> list[str]:
    """The files' names without their suffixes, or their folders' names where only those differ."""
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    return stems if len(set(stems)) > 1 else [path.resolve().parent.name for path in paths]


def _with_classes(tables: list[pa.Table], names: list[str]) -> list[pa.Table]:
    """Each file is a class, unless they look like pieces of one catalogue that has its own."""
    labelled = all(guess_roles(to_frame(table[:1000])).label for table in tables)
    if labelled and guess_target(pd.Series(names)) is None:
        return tables
    return [
        table
        if "class" in map(str.lower, table.column_names)
        else table.append_column("class", pa.repeat(name, len(table)))
        for table, name in zip(tables, names, strict=True)
    ]


def _require_numbers_in_bands(catalogue: pd.DataFrame) -> None:
    """One cell such as ">22.5" makes a column text, and the band would be passed over without a word."""
    numbers = {
        name: pd.to_numeric(column.head(1000).str.extract(r"^\W{0,2}?(-?[0-9]+\.?[0-9]*)")[0])
        for name, column in catalogue.items()
        if parse_band(str(name)) and is_string_dtype(column.dtype) and is_string_dtype(column.dropna())
    }
    numbers = {
        name: found
        for name, found in numbers.items()
        if 2 * found.count() > catalogue[name].head(1000).count()
    }
    for band in guess_roles(catalogue.head(1000).assign(**numbers)).bands if numbers else ():
        if band in numbers:
            cells = catalogue[band].dropna()
            strays = cells[pd.to_numeric(cells.str.replace(",", "."), errors="coerce").isna()]
            if strays.empty and not cells.str.contains(",").any():
                catalogue[band] = pd.to_numeric(catalogue[band])
                continue
            row, cell = next((strays if len(strays) else cells[cells.str.contains(",")]).items())
            raise InputError(
                f"Column {band!r} holds {cell!r} in row {row + 1}, which is not a plain number; "
                "correct that cell or leave it empty."
            )
