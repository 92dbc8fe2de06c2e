"""Read a file whole, or a folder as one table: loose files, a Hive dataset or a HATS catalogue."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from pdfe.errors import InputError, InputWarning, NoTable
from pdfe.tables.cells import as_values
from pdfe.tables.formats import open_table
from pdfe.tables.metadata import notes_of, with_notes
from pdfe.tables.stacking import stack

_TABLE_NAME = re.compile(
    r"\.(csv|tsv|ecsv|fits?|fts|parq(uet)?|pq|vot(able)?|hdf5?|h5|tbl)(\.(gz|bz2|xz|zip))?$", re.IGNORECASE
)
_PARTITION = re.compile(r"([^=]+)=")


@dataclass(frozen=True)
class Member:
    """A file to read. `partition` is one row, with what its folders' names say of all its rows."""

    path: Path
    partition: pa.Table | None = None

    @property
    def claims_to_be_table(self) -> bool:
        """If so, failing to use it is an error. Any other file may be a log or a note with numbers in it."""
        return bool(_TABLE_NAME.search(self.path.name))

    def completed(self, batch: pa.Table) -> pa.Table:
        for name in self.partition.column_names if self.partition else ():
            if self.partition and name not in batch.column_names:
                batch = batch.append_column(name, pa.repeat(self.partition[name][0], len(batch)))
        return batch


@dataclass
class Listing:
    """A folder's files, and for each that was passed over the reason."""

    members: list[Member] = field(default_factory=list)
    passed_over: dict[Path, str] = field(default_factory=dict)


def read_table(path: Path, table: str | int | None = None, max_bytes: int | None = None) -> pa.Table:
    """All the rows of a file or a folder. Its notes, such as the files passed over, are also warned of."""
    rows = _read_folder(path, table, max_bytes) if path.is_dir() else _read(Member(path), table, max_bytes)
    for note in notes_of(rows.schema):
        warnings.warn(note, InputWarning, stacklevel=2)
    return rows


def _read(member: Member, table: str | int | None, max_bytes: int | None) -> pa.Table:
    with open_table(member.path, table, max_bytes) as source:
        rows = pa.concat_tables(source.read(True), promote_options="permissive")
    if not len(rows):
        raise NoTable(f"Cannot read {member.path.name}: it holds no table with rows.")
    return with_notes(member.completed(rows), list(source.notes))


def _read_folder(folder: Path, table: str | int | None, max_bytes: int | None) -> pa.Table:
    listing, tables = list_folder(folder), []
    for member in listing.members:
        try:
            tables.append(_read(member, table, max_bytes))
        except InputError as error:
            if member.claims_to_be_table and not isinstance(error, NoTable):
                raise
            listing.passed_over[member.path] = cause_of(error)
    if not tables:
        raise NoTable(f"The directory {folder} holds no table.")
    rows = stack(tables)
    return with_notes(rows, notes_of(rows.schema) + passed_over_notes(listing.passed_over, folder))


def cause_of(error: InputError) -> str:
    """An error's message without the "Cannot read NAME: " before it."""
    return str(error).split(": ", 1)[-1]


def passed_over_notes(passed_over: dict[Path, str], root: Path) -> list[str]:
    """One sentence for each reason."""
    names: dict[str, list[str]] = {}
    for path, reason in passed_over.items():
        names.setdefault(reason, []).append(path.relative_to(root).as_posix())
    return [f"Passed over {', '.join(each)}: {reason}" for reason, each in names.items()]


def list_folder(folder: Path) -> Listing:
    """Every file under `folder`, through links too, each once and in order of name."""
    listing = Listing()
    paths = list(_walk(folder, set(), listing.passed_over, is_root=True))
    partitions = _partitions([path.relative_to(folder) for path in paths])
    listing.members = [Member(path, partition) for path, partition in zip(paths, partitions, strict=True)]
    return listing


def _walk(path: Path, seen: set[Path], passed_over: dict[Path, str], is_root: bool = False) -> Iterator[Path]:
    if path.resolve() in seen:
        return
    seen.add(path.resolve())
    if path.is_file():
        yield path
    elif not path.is_dir():
        passed_over[path] = "it is a broken link, or no ordinary file."
    elif not is_root and _hats_properties(path).get("dataproduct_type") in ("margin", "index"):
        passed_over[path] = "it is a HATS margin or index, which repeats the objects of another catalogue."
    else:
        for entry in _entries(path):
            if not entry.name.startswith((".", "_")) or (entry.is_dir() and "=" in entry.name):
                yield from _walk(entry, seen, passed_over)
            elif entry.name.startswith("_") and (entry.is_dir() or _TABLE_NAME.search(entry.name)):
                passed_over[entry] = "a name that starts with _ marks a dataset's own records."


def _entries(folder: Path) -> list[Path]:
    """Of a HATS catalogue only the tiles. Beside them are maps, statistics and a sample of the same rows."""
    entries, properties = sorted(folder.iterdir()), _hats_properties(folder)
    if (folder / "collection.properties").is_file() and "hats_primary_table_url" in properties:
        return [folder / Path(properties["hats_primary_table_url"]).name]
    if any(folder.glob("dataset/Norder=*")):
        return [folder / "dataset"]
    return [entry for entry in entries if entry.name.startswith("Norder=")] or entries


def _hats_properties(folder: Path) -> dict[str, str]:
    for path in (folder / name for name in ("collection.properties", "hats.properties", "properties")):
        if path.is_file():
            return dict(re.findall(r"(?m)^(\w+) *= *(\S*)", path.read_text("latin-1")))
    return {}


def _partitions(paths: list[Path]) -> list[pa.Table | None]:
    """For each file, the values in its folders' names such as `field=north`, typed alike for all files."""
    found = (_PARTITION.match(name) for path in paths for name in path.parent.parts)
    if not (keys := list(dict.fromkeys(match[1] for match in found if match))):
        return [None] * len(paths)
    from pyarrow.dataset import HivePartitioning, get_partition_keys

    hive = HivePartitioning(pa.schema([(key, pa.string()) for key in keys]))
    rows = [get_partition_keys(hive.parse(f"/{path.as_posix()}")) for path in paths]
    cells = {key: pa.chunked_array([[row.get(key) for row in rows]], pa.string()) for key in keys}
    values = {key: as_values(column, decimal_comma=False) for key, column in cells.items()}
    table = pa.table({key: cells[key] if values[key].type == pa.string() else values[key] for key in keys})
    return [table.slice(index, 1) for index in range(len(paths))]
