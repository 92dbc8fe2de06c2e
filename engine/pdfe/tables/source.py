"""What every format's reader gives: a table that can be read in batches."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow as pa

BATCH_ROWS = 2**17
BATCH_BYTES = 2**24


@dataclass(frozen=True)
class Source:
    """One table of a file.

    `read(whole)` yields at least one batch, all of one schema. `whole` says that the caller keeps them all,
    so that a reader need not spend time on saving memory.
    """

    name: str
    rows: int | None  # None where only reading would tell
    read: Callable[[bool], Iterator[pa.Table]]
