"""A run over several files writes a Parquet part for each, which records what it was made from."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import read_schema

from pdfe.errors import InputError, NoTable
from pdfe.scoring.inputs import Inputs
from pdfe.scoring.job import Job
from pdfe.scoring.tally import Tally
from pdfe.tables.export import write_batches
from pdfe.tables.folders import Member, cause_of

EARLIER_OUTPUT = "it is the output of an earlier run."

_RECORD = "pdfe.scored"
_PACKINGS = (".gz", ".bz2", ".xz", ".zip")


@dataclass(frozen=True)
class Stamp:
    """Equal stamps give equal parts."""

    settings: str
    catalogue: str
    state: str

    @classmethod
    def of(cls, settings: str, member: Member) -> "Stamp":
        status, partition = member.path.stat(), member.partition and member.partition.to_pydict()
        return cls(settings, str(member.path.resolve()), f"{status.st_size} {status.st_mtime_ns} {partition}")


@dataclass(frozen=True)
class Part:
    """A finished part."""

    stamp: Stamp
    tally: Tally
    schema: pa.Schema
    is_rescored: bool  # its catalogue was an output itself


@dataclass(frozen=True)
class Task:
    member: Member
    part: Path
    stamp: Stamp
    is_named: bool  # by the user, and not found in a folder
    may_be_output: bool


def read_part(path: Path) -> Part | None:
    """None for any file that is not a finished part."""
    try:
        schema = read_schema(path)
        record = json.loads((schema.metadata or {})[_RECORD.encode()])
        tally = Tally(Counter(record["counts"]), record["columns"], record["assumed"], record["warnings"])
        return Part(Stamp(**record["stamp"]), tally, schema, record["is_rescored"])
    except (OSError, ValueError, LookupError, TypeError):
        return None


def record_of(part: Part) -> dict[str, str]:
    """The metadata from which `read_part` knows it again."""
    facts = {"stamp": asdict(part.stamp), "is_rescored": part.is_rescored}
    return {_RECORD: json.dumps(vars(part.tally) | facts)}


def write_part(job: Job, task: Task) -> tuple[Task, str | None]:
    """The task, and the reason if its file was passed over."""
    tally = Tally()
    try:
        with job.open(task.member) as file:
            if not len(file.first) and next(file.rest, None) is None:
                return task, "its table has no rows."
            if (is_output := job.is_output(file.first.schema)) and not task.may_be_output:
                return task, EARLIER_OUTPUT

            part = Part(task.stamp, tally, file.first.schema, is_output)
            with job.scored(file, tally) as batches:
                write_batches(batches, task.part, last_words=partial(record_of, part))
    except InputError as error:
        must_be_scored = task.member.claims_to_be_table and not isinstance(error, NoTable)
        if task.is_named or must_be_scored or tally.columns:
            raise
        return task, cause_of(error)
    return task, None


def part_names(inputs: Inputs) -> list[str]:
    """Each catalogue's path under the root, without its suffixes unless they tell it from another."""
    names = ["-".join(member.path.relative_to(inputs.root).parts) for member in inputs.members]
    stems = [Path(Path(name).stem if name.endswith(_PACKINGS) else name).stem for name in names]
    uses = Counter(stem.lower() for stem in stems)
    names = [stem if uses[stem.lower()] == 1 else name for name, stem in zip(names, stems, strict=True)]
    names = [name.lstrip("._") for name in names]  # or readers of the folder would take the part for hidden
    uses = Counter(name.lower() for name in names)
    return [
        f"{name}.parquet" if uses[name.lower()] == 1 else f"{name}-{number}.parquet"
        for number, name in enumerate(names, 1)
    ]
