"""Score one file into another, batch by batch, in memory that does not grow with its rows."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from pdfe.classification.classifier import DensityClassifier
from pdfe.errors import InputError
from pdfe.photometry.matching import Match
from pdfe.photometry.vectors import band_elements
from pdfe.scoring.rows import out_of_the_way, scorer_for
from pdfe.scoring.scorer import reasons_in
from pdfe.tables.export import write_batches
from pdfe.tables.formats import open_table
from pdfe.tables.frames import to_frame
from pdfe.tables.vectors import split_vectors

Progress = Callable[[int, int | None, str], None]  # so many done, of so many, and of what
STAMP = b"pdfe.scored"  # the key in a Parquet part's metadata that says what it was made from


@dataclass
class Tally:
    """What a run did. Rows in parts that an earlier run finished are not counted."""

    counts: Counter[str] = field(default_factory=Counter)
    match: Match | None = None
    kept_parts: int = 0

    @property
    def rows(self) -> int:
        return self.counts["rows"]

    @property
    def candidates(self) -> int:
        return self.counts["candidates"]

    @property
    def reasons(self) -> Counter[str]:
        return reasons_in(self.counts)

    def add(self, other: "Tally") -> None:
        self.counts += other.counts
        self.match = self.match or other.match


@dataclass(frozen=True)
class Job:
    """How each file is scored. It travels to the workers."""

    model: DensityClassifier
    filters: Sequence[str] | None
    table: str | None
    only_candidates: bool

    def run(
        self, catalogue: Path, output: Path, stamp: bytes = b"", progress: Progress | None = None
    ) -> Tally:
        tally = Tally()
        with open_table(catalogue, self.table) as source:

            def scored() -> Iterator[pa.Table]:
                for batch in batches:
                    try:
                        batch = self._score(split_vectors(batch, band_elements(batch)), tally)
                    except InputError as error:
                        raise InputError(f"Cannot score {catalogue.name}: {error}") from None
                    yield batch.replace_schema_metadata({STAMP: stamp} if stamp else None)
                    if progress:
                        progress(tally.rows, source.rows, "rows")

            # Reading and writing use one core each, so they run beside the scoring.
            with _ahead(source.read(False)) as batches, _ahead(scored()) as results:
                write_batches(results, output)
        return tally

    def _score(self, batch: pa.Table, tally: Tally) -> pa.Table:
        scorer = scorer_for(self.model, self.filters)
        match = tally.match = tally.match or scorer.match(to_frame(batch))
        scores = scorer.score(to_frame(batch.select(match.columns)), match)
        selected = scorer.selected(scores)
        tally.counts += scorer.count(scores)
        batch = batch.rename_columns(out_of_the_way(batch.column_names, scorer.added))
        for name in scores.column_names:
            batch = batch.append_column(name, scores[name])
        return batch.filter(selected) if self.only_candidates else batch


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
