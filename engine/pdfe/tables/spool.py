"""A header needs facts that only the last row settles, so the batches wait in a temporary file."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from pdfe.tables.plain import elements, list_lengths, plain_table


@dataclass
class Facts:
    """What holds for all the elements of one plain column."""

    field: pa.Field
    cell: pa.DataType
    has_gaps: bool = False
    lowest: int = 0  # of integers, and of 0
    highest: int = 0
    width: int = 1  # of the longest text, in bytes
    is_ascii: bool = True
    is_raw: bool = False  # bytes that would not survive as padded text
    longest: int = 0  # of arrays of varying length
    shortest: int | None = None

    def observe(self, column: pa.Array) -> None:
        cells = elements(column)
        self.has_gaps |= cells.null_count > 0
        if pa.types.is_list(column.type) and len(column):
            lengths = list_lengths(column)
            self.longest = max(self.longest, int(lengths.max()))
            self.shortest = min(int(lengths.min()), self.longest if self.shortest is None else self.shortest)
        if cells.null_count == len(cells):
            return
        if pa.types.is_integer(self.cell):
            lowest, highest = pc.min_max(cells).as_py().values()
            self.lowest, self.highest = min(self.lowest, lowest), max(self.highest, highest)
        elif self.cell in (pa.string(), pa.binary()):
            self.width = max(self.width, pc.max(pc.binary_length(cells)).as_py())
        if self.cell == pa.string():
            self.is_ascii &= pc.all(pc.string_is_ascii(cells)).as_py()
        elif self.cell == pa.binary():
            self.is_ascii = False
            self.is_raw |= pc.any(pc.match_substring_regex(cells, r"\x00|\s$")).as_py()


@dataclass
class Spool:
    rows: int
    facts: list[Facts]
    file: IO[bytes]

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The plain batches, from the first. None is empty."""
        self.file.seek(0)
        return (batch for batch in pa.ipc.open_stream(self.file) if len(batch))


@contextmanager
def spooled(schema: pa.Schema, batches: Iterator[pa.Table], folder: Path) -> Iterator[Spool]:
    empty = plain_table(schema.empty_table())
    facts = [Facts(field, elements(pa.array([], field.type)).type) for field in empty.schema]
    with TemporaryFile(dir=folder) as file:
        spool = Spool(0, facts, file)
        with pa.ipc.new_stream(file, empty.schema) as waiting:
            for batch in (part for table in batches for part in plain_table(table).to_batches(2**16)):
                waiting.write_batch(batch)
                spool.rows += len(batch)
                for each, column in zip(facts, batch.columns, strict=True):
                    each.observe(column)
        yield spool
