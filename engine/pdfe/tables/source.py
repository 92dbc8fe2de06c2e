"""What every format's reader gives: a table that can be read in batches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow as pa

BATCH_ROWS = 2**17
BATCH_BYTES = 2**24
CUT_SHORT = "was cut short by the service that made it (QUERY_STATUS is OVERFLOW), so rows are missing."


@dataclass(frozen=True)
class Source:
    """One table of a file.

    `read(whole)` yields at least one batch, all of one schema. `whole` says that the caller keeps them all,
    so that a reader need not spend time on saving memory.
    """

    name: str
    rows: int | None  # None where only reading would tell
    read: Callable[[bool], Iterator[pa.Table]]
    notes: tuple[str, ...] = ()  # what the user should know, each to follow the file's name


def held_source(name: str, table: pa.Table, notes: tuple[str, ...] = ()) -> Source:
    """A table of a format that can only be read whole."""
    return Source(name, len(table), lambda whole: iter([table]), notes)


def batch_rows(row_bytes: int) -> int:
    return max(1, min(BATCH_ROWS, BATCH_BYTES // max(row_bytes, 1)))
