"""A run over several files, which picks up where an earlier one stopped."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa

from pdfe.core.atomic import remove_leftovers, require_free
from pdfe.errors import InputError
from pdfe.scoring.inputs import Inputs
from pdfe.scoring.job import Job, Progress
from pdfe.scoring.parts import EARLIER_OUTPUT, Part, Stamp, Task, part_names, read_part, record_of, write_part
from pdfe.scoring.tally import Tally
from pdfe.tables.export import write_batches
from pdfe.tables.folders import passed_over_notes
from pdfe.tables.formats import open_table
from pdfe.tables.metadata import as_header
from pdfe.tables.stacking import common_schema, conform


class Run:
    """Brings a folder to hold one finished part for each input, and no other."""

    def __init__(self, job: Job, inputs: Inputs, folder: Path, settings: str) -> None:
        self._job, self._inputs, self._folder, self._settings = job, inputs, folder, settings
        self._tasks = {}
        for member, name in zip(inputs.members, part_names(inputs), strict=True):
            is_named = member.path in inputs.named
            self._tasks[folder / name] = Task(
                member, folder / name, Stamp.of(settings, member), is_named, is_named
            )
        self._parts: dict[Path, Part] = {}
        self._schema = pa.schema([])
        self._removed = 0

    def clear_out(self, overwrite: bool) -> None:
        """Keep the parts that still hold and remove the rest. Nothing goes until it is clear that all may."""
        catalogues = {Path(task.stamp.catalogue) for task in self._tasks.values()}
        if clashing := catalogues & set(self._tasks):
            raise InputError(
                f"The output would replace the catalogue {min(clashing)}; choose another folder."
            )
        stale = []
        for path in sorted(set(self._folder.glob("*.parquet")) - catalogues):
            part, task = read_part(path), self._tasks.get(path)
            if part and task and part.stamp == task.stamp:
                self._take(path, part)
            elif part and part.stamp.settings == self._settings:
                if (catalogue := Path(part.stamp.catalogue)) not in catalogues and catalogue.exists():
                    require_free(path, overwrite, f"holds the scores of {catalogue}, which is no input now")
                self._removed += catalogue not in catalogues
                stale.append(path)
            elif part or task:
                require_free(path, overwrite, "was not made from this model with these options")
                stale.append(path)
        for path in stale:
            path.unlink()

    def finish(self, scheduler: str | None, progress: Progress | None) -> Tally:
        tally = Tally(kept_parts=len(self._parts), removed_parts=self._removed)
        self._folder.mkdir(exist_ok=True)
        try:
            self._write(
                [task for path, task in self._tasks.items() if path not in self._parts], scheduler, progress
            )
            if all(part.is_rescored for part in self._parts.values()):  # then the outputs are what was meant
                passed_over = self._inputs.passed_over
                outputs = [
                    task
                    for task in self._tasks.values()
                    if passed_over.get(task.member.path) == EARLIER_OUTPUT
                ]
                self._write([replace(task, may_be_output=True) for task in outputs], scheduler, progress)
        finally:
            remove_leftovers(self._folder, self._tasks)
            if not any(self._folder.iterdir()):
                self._folder.rmdir()
        if not self._parts:
            notes = passed_over_notes(self._inputs.passed_over, self._inputs.root)
            raise InputError(" ".join([f"There is no table to score in {self._inputs.root}.", *notes[:3]]))
        for path in self._in_order():
            tally.add(self._parts[path].tally)
        return tally

    def stacked(self) -> Iterator[pa.Table]:
        """The rows of all parts, under one schema."""
        schema = self._common_schema()
        for path in self._in_order():
            yield from _conformed(path, schema)

    def align(self) -> None:
        """Give all parts the same columns: pandas and Arrow would read the folder by those of the first."""
        schema = self._common_schema()
        for path, part in self._parts.items():
            if not part.schema.equals(schema):
                write_batches(_conformed(path, schema), path, last_words=partial(record_of, part))

    def _common_schema(self) -> pa.Schema:
        """With the scores last."""
        fields = common_schema(self._parts[path].schema for path in self._in_order())
        ordered = sorted(fields, key=lambda field: field.name in self._job.scorer.added)
        return pa.schema(ordered, as_header(self._job.provenance))

    def _in_order(self) -> list[Path]:
        return [path for path in self._tasks if path in self._parts]

    def _write(self, tasks: list[Task], scheduler: str | None, progress: Progress | None) -> None:
        write = partial(write_part, self._job)
        if scheduler is None or not tasks:
            results: Iterator[tuple[Task, str | None]] = map(write, tasks)
        else:
            from pdfe.scoring.cluster import run_on_cluster

            results = run_on_cluster(scheduler, write, tasks)
        for done, (task, reason) in enumerate(results, len(self._tasks) - len(tasks) + 1):
            if reason:
                self._inputs.passed_over[task.member.path] = reason
            elif part := read_part(task.part):
                self._inputs.passed_over.pop(task.member.path, None)
                self._take(task.part, part)
            else:
                raise InputError(
                    f"A worker wrote {task.part}, but it is not here. They must share its folder."
                )
            if progress:
                progress(done, len(self._tasks), "files")

    def _take(self, path: Path, part: Part) -> None:
        """A part whose units differ from the others' stops the run at once, and does not stay."""
        try:
            self._schema = common_schema([self._schema, part.schema])
        except InputError as error:
            path.unlink()
            raise InputError(f"Cannot add {Path(part.stamp.catalogue).name}. {error}") from None
        self._parts[path] = part


def _conformed(part: Path, schema: pa.Schema) -> Iterator[pa.Table]:
    with open_table(part) as source:
        yield from (conform(batch, schema) for batch in source.read(False))
