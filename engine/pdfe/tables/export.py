"""Write a table in the format that its name's suffix asks for."""

from collections.abc import Iterable
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from pdfe.core.atomic import replacing
from pdfe.errors import InputError
from pdfe.tables.frames import to_arrow

# A format's library is imported only when a file needs it.
_WRITERS: dict[str, tuple[str, ...]] = {
    ".csv": ("text_writers", "write_plain_csv"),
    ".csv.gz": ("text_writers", "write_plain_csv", "gzip"),
    ".ecsv": ("text_writers", "write_ecsv"),
    **dict.fromkeys([".fits", ".fit"], ("fits_writer", "write_fits")),
    **dict.fromkeys([".parquet", ".pq"], ("parquet", "write_parquet")),
    **dict.fromkeys([".vot", ".votable", ".xml"], ("text_writers", "write_votable")),
}


def write_table(table: Any, path: str | Path) -> None:
    """Write a table as CSV, ECSV, FITS, Parquet or VOTable. An existing file is replaced.

    Parameters
    ----------
    table : DataFrame, astropy table or Arrow table
        An index is written only if it has a name. Units, UCDs, descriptions and provenance in a DataFrame's
        `attrs` go into every format but CSV. A non-detection is written as 99.
    path : str or Path
        Its suffix sets the format: .csv, .csv.gz, .ecsv, .fits, .parquet or .vot.

    Returns
    -------
    None

    Examples
    --------
    >>> import pdfe, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pdfe.write_table(pdfe.sample_catalogue().head(3), f"{folder}/three.vot")
    ...     len(pdfe.read_catalogue(f"{folder}/three.vot"))
    3
    """
    write_batches([to_arrow(table)], Path(path).expanduser())


def write_batches(batches: Iterable[pa.Table], path: Path, **options: Any) -> None:
    """Write at least one batch, all of one schema. `path` appears only when it is complete."""
    require_format(path)
    module, function, *arguments = _WRITERS[_suffix(path)]
    write, batches = getattr(import_module(f"pdfe.tables.{module}"), function), iter(batches)
    with replacing(path) as temporary:
        first = next(batches)
        write(first.schema, chain([first], batches), temporary, *arguments, **options)


def require_format(path: Path) -> None:
    if _suffix(path) not in _WRITERS:
        raise InputError(f"The name {path.name} must end in one of {', '.join(_WRITERS)}.")


def holds_vectors(path: Path) -> bool:
    return not _suffix(path).startswith(".csv")


def _suffix(path: Path) -> str:
    return "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else path.suffixes[-1:]).lower()
