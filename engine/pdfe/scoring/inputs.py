"""The files that a run is given, and the rows by which each one's columns are matched to the model."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from os.path import commonpath
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from pdfe.errors import InputError
from pdfe.photometry.names import parse_band
from pdfe.photometry.vectors import band_elements
from pdfe.tables.folders import Member, list_folder
from pdfe.tables.source import Source
from pdfe.tables.vectors import Elements, split_vectors

_SAMPLE_ROWS = 10_000


@dataclass
class Inputs:
    root: Path  # the folder that holds them all
    members: list[Member] = field(default_factory=list)
    named: set[Path] = field(default_factory=set)  # those given by name, and not found in a folder
    passed_over: dict[Path, str] = field(default_factory=dict)


def find_inputs(catalogues: Iterable[str | Path]) -> Inputs:
    """Each file once, however many names and links lead to it."""
    paths = [Path(catalogue).expanduser().resolve() for catalogue in catalogues]
    if not paths:
        raise InputError("Name at least one catalogue.")
    inputs = Inputs(Path(commonpath([path if path.is_dir() else path.parent for path in paths])))
    members: dict[Path, Member] = {}
    for path in paths:
        if path.is_dir():
            listing = list_folder(path)
            members |= {member.path.resolve(): member for member in listing.members}
            inputs.passed_over |= listing.passed_over
        elif path.exists():
            members.setdefault(path, Member(path))
            inputs.named.add(members[path].path)
        else:
            raise InputError(f"Cannot read {path}: no such file or folder.")
    inputs.members = list(members.values())
    return inputs


def first_rows(batches: Iterator[pa.Table]) -> pa.Table:
    """The next batches, until they are enough to tell what each column holds."""
    first = [next(batches)]
    while sum(map(len, first)) < _SAMPLE_ROWS and (batch := next(batches, None)) is not None:
        first.append(batch)
    return pa.concat_tables(first, promote_options="permissive")


def telling_sample(first: pa.Table, source: Source, member: Member) -> tuple[pa.Table, Elements]:
    """The first rows with their vectors split, and later ones for each band that is blank in those."""
    elements = band_elements(first)
    sample = [split_vectors(first, elements)]
    blank = [name for name in sample[0].column_names if parse_band(name) and _is_blank(sample[0][name])]
    for batch in source.read(False) if blank and len(first) >= _SAMPLE_ROWS else ():
        batch = split_vectors(member.completed(batch), elements)
        if filled := [name for name in blank if not _is_blank(batch[name])]:
            sample.append(batch)
        if not (blank := [name for name in blank if name not in filled]):
            break
    return pa.concat_tables(sample, promote_options="permissive"), elements


def _is_blank(column: pa.ChunkedArray) -> bool:
    """Empty, or one number throughout, as where a marker fills it."""
    if not pa.types.is_floating(column.type):
        return column.null_count == len(column)
    low, high = pc.min_max(column.cast(pa.float64())).as_py().values()
    return low is None or not low < high
