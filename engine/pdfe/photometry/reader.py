"""Read catalogues into a DataFrame."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from pdfe.errors import InputError
from pdfe.photometry.cells import read_numbers
from pdfe.photometry.classes import guess_target
from pdfe.photometry.markers import without_markers
from pdfe.photometry.roles import Roles, guess_roles
from pdfe.photometry.vectors import band_elements
from pdfe.tables.folders import read_table
from pdfe.tables.frames import to_frame
from pdfe.tables.stacking import stack
from pdfe.tables.vectors import split_vectors


def read_catalogue(
    path: str | PathLike[str] | Iterable[str | PathLike[str]],
    table: str | int | None = None,
    max_bytes: int | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, whitespace, FITS, VOTable, ECSV, IPAC, HDF5 or Parquet table, compressed or not.

    Missing values are NaN or NA, also where magnitudes mark them by -9999, 99, 0 or a limit such as >22.5.
    A non-detection is the NaN `NOT_DETECTED`. Fluxes and extinction are left for `Variables` to convert.

    Parameters
    ----------
    path : a file, a folder (HATS, Hive or loose files), or several, whose rows are stacked. Those that
        don't name their rows' classes get a column `class` that holds the file's name.
    table : which table to take from a file that has several: its name, or its number from 1. Without it,
        such a file raises `SeveralTables`, which lists them.
    max_bytes : refuse a file that is larger than this once unpacked.

    Returns
    -------
    A DataFrame, whose `attrs` hold the columns' "units" and "ucds" if the file states any.

    Examples
    --------
    >>> from pdfe.datasets.sample import sample_path
    >>> int(read_catalogue(sample_path())["r"].isna().sum())
    36
    """
    paths = [Path(each).expanduser() for each in ([path] if isinstance(path, str | PathLike) else path)]
    if not paths:
        raise InputError("Name at least one catalogue.")
    tables = [read_table(each, table, max_bytes) for each in paths]
    tables = [split_vectors(each, band_elements(each)) for each in tables]
    if len(tables) > 1:
        tables = _with_classes(tables, _class_names(paths))
    catalogue = to_frame(stack(tables), copy=False)
    roles = guess_roles(catalogue)
    _require_numbers(catalogue, roles, paths, [len(each) for each in tables])
    return without_markers(catalogue, roles)


def _class_names(paths: list[Path]) -> list[str]:
    """The files' names without their suffixes, or their folders' names where only those differ."""
    stems = [Path(path.name.removesuffix(".gz")).stem for path in paths]
    return stems if len(set(stems)) > 1 else [path.resolve().parent.name for path in paths]


def _with_classes(tables: list[pa.Table], names: list[str]) -> list[pa.Table]:
    """Each file is a class, unless they look like pieces of one catalogue. Even so it may be meant as one."""
    roles = [guess_roles(to_frame(table[:1000])) for table in tables]
    column = "class"
    if all(each.label for each in roles) and guess_target(pd.Series(names)) is None:
        if any(isinstance(each.target, str) or str(each.label).lower() == "class" for each in roles):
            return tables
        column = "file"
    return [
        table
        if column in map(str.lower, table.column_names)
        else table.append_column(column, pa.repeat(name, len(table)))
        for table, name in zip(tables, names, strict=True)
    ]


def _require_numbers(catalogue: pd.DataFrame, roles: Roles, paths: list[Path], lengths: list[int]) -> None:
    """One stray cell makes a column text. Name it, by its file and its row there."""
    starts = np.cumsum([0, *lengths])
    for band in roles.photometry.values():
        for column in filter(None, (band.column, band.errors if band.is_flux else None)):
            if (strays := read_numbers(catalogue[column])[1]).any():
                row = int(strays.argmax())
                file = int(np.searchsorted(starts, row, side="right")) - 1
                raise InputError(
                    f"In {paths[file].name}, column {column!r} holds {catalogue[column].iloc[row]!r} in row "
                    f"{row - starts[file] + 1}, which is not a plain number; "
                    "correct that cell or leave it empty."
                )
