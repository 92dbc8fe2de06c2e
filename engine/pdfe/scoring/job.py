"""Score one file, batch by batch, in memory that does not grow with its rows."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pdfe.errors import InputError
from pdfe.photometry.matching import Match
from pdfe.photometry.vectors import band_elements
from pdfe.scoring.inputs import first_rows, telling_sample
from pdfe.scoring.rows import out_of_the_way
from pdfe.scoring.scorer import Scorer
from pdfe.scoring.tally import Tally
from pdfe.tables.columns import renamed
from pdfe.tables.export import holds_vectors, write_batches
from pdfe.tables.folders import Member
from pdfe.tables.formats import open_table
from pdfe.tables.frames import to_frame
from pdfe.tables.metadata import as_header, provenance_in
from pdfe.tables.source import Source
from pdfe.tables.vectors import Elements, split_vectors

Progress = Callable[[int, int | None, str], None]  # so many done, of so many, and of what

_CLASSIFIED = {"ratio", "probability", "predicted", "reason"}  # the mark of an output without a header


@dataclass(frozen=True)
class Opened:
    """A file whose first rows have been read."""

    member: Member
    source: Source
    first: pa.Table
    rest: Iterator[pa.Table]


@dataclass(frozen=True)
class Job:
    """How each file is scored. It travels to the workers."""

    scorer: Scorer
    provenance: dict[str, str]
    table: str | None
    only_candidates: bool

    @contextmanager
    def open(self, member: Member) -> Iterator[Opened]:
        # The reading thread silences its libraries, and Python's filters are shared by all threads.
        with warnings.catch_warnings(), open_table(member.path, self.table) as source:
            batches = map(member.completed, source.read(False))
            yield Opened(member, source, first_rows(batches), batches)

    def is_output(self, schema: pa.Schema) -> bool:
        """Whether a table was written by a run such as this."""
        names = set(schema.names)
        has_header = "model" in provenance_in(schema.metadata) and "reason" in names
        return has_header or names >= _CLASSIFIED or names >= set(self.scorer.added)

    @contextmanager
    def scored(
        self, file: Opened, tally: Tally, progress: Progress | None = None
    ) -> Iterator[Iterator[pa.Table]]:
        """The file's batches with their scores, which are counted into `tally` as they are made."""
        sample, elements = telling_sample(file.first, file.source, file.member)
        with _naming(file.member.path):
            match = self.scorer.match(to_frame(sample))
        pairs = zip(self.scorer.variables.columns, match.variables.columns, strict=True)
        columns = {name: column for name, column in pairs if name not in match.absent}
        tally.add(Tally(columns=columns, assumed=list(match.notes), warnings=list(file.source.notes)))
        # Only the vectors that the model reads are split.
        elements = {
            name: ends for name, ends in elements.items() if any(name in read for read in match.columns)
        }

        def each(batches: Iterator[pa.Table]) -> Iterator[pa.Table]:
            for batch in _at_most(self.scorer.most_rows, batches):
                with _naming(file.member.path):
                    batch = self._with_scores(batch, match, elements, tally)
                yield batch
                if progress:
                    progress(tally.rows, file.source.rows, "rows")

        # Reading and writing use one core each, so they run beside the scoring.
        with _ahead(chain([file.first], file.rest)) as batches, _ahead(each(batches)) as results:
            yield results

    def frames(self, file: Opened) -> Iterator[tuple[pd.DataFrame, Match]]:
        """The columns that the model reads, batch by batch, and how they are to be read."""
        sample, elements = telling_sample(file.first, file.source, file.member)
        with _naming(file.member.path):
            match = self.scorer.match(to_frame(sample))
        for batch in chain([file.first], file.rest):
            yield to_frame(split_vectors(batch, elements).select(match.columns)), match

    def _with_scores(self, batch: pa.Table, match: Match, elements: Elements, tally: Tally) -> pa.Table:
        rows = to_frame(split_vectors(batch, elements).select(match.columns), copy=False)
        scores = self.scorer.score(rows, match)
        tally.counts.update(self.scorer.count(scores))
        moved = out_of_the_way(batch.column_names, self.scorer.added)
        batch = renamed(batch, (moved.get(name, name) for name in batch.column_names))
        schema = pa.schema([*batch.schema, *scores.schema], as_header(self.provenance))
        batch = pa.table([*batch.columns, *scores.columns], schema=schema)
        return batch.filter(self.scorer.selected(scores)) if self.only_candidates else batch


def write_output(batches: Iterable[pa.Table], output: Path) -> None:
    """CSV has no vectors, so there each element of a short one gets a column."""

    def split(batch: pa.Table) -> pa.Table:
        # Without rows, only vectors of a fixed size have a length, and so every batch is split alike.
        return split_vectors(batch, band_elements(batch[:0]))

    write_batches(batches if holds_vectors(output) else map(split, batches), output)


def _at_most(rows: int, batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    for batch in batches:
        for start in range(0, max(len(batch), 1), rows):
            yield batch.slice(start, rows)


@contextmanager
def _naming(catalogue: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (f"Cannot score {catalogue.name}: {error}", *error.args[1:])
        raise


@contextmanager
def _ahead(batches: Iterator[pa.Table]) -> Iterator[Iterator[pa.Table]]:
    """The same batches, each made in another thread while the one before it is in use."""
    context = copy_context()

    def make_next() -> pa.Table | None:
        return next(batches, None)

    def each() -> Iterator[pa.Table]:
        coming = pool.submit(context.run, make_next)
        while (batch := coming.result()) is not None:
            coming = pool.submit(context.run, make_next)
            yield batch

    with ThreadPoolExecutor(1) as pool:
        yield each()
