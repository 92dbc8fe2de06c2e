"""Text tables that declare their columns: ECSV, IPAC, SExtractor, and those of journals and the CDS."""

from functools import partial
from pathlib import Path

from astropy.io import ascii

from pdfe.tables.cells import NO_NUMBER
from pdfe.tables.columns import from_astropy
from pdfe.tables.source import Source, held_source


def typed_tables(dialect: str, path: Path, readme: Path | None = None) -> list[Source]:
    if readme:  # which tells its tables apart by their files' names
        read = partial(ascii.read, str(path), format=dialect, guess=False, readme=str(readme))
    else:
        read = partial(
            ascii.read, path.read_text("utf-8-sig").rstrip("\n").split("\n"), format=dialect, guess=False
        )
    markers = [(marker, "0") for marker in NO_NUMBER]
    try:
        # astropy would blank the markers in text columns too, so they are named only if a number needs it.
        table = read(fill_values=markers) if dialect == "sextractor" else read()
    except ValueError:
        table = read(fill_values=markers)
    return [held_source("", from_astropy(table))]
