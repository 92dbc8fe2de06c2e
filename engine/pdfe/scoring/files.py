"""Score one or many catalogue files, and pick up where an earlier run stopped."""

import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
from pyarrow.parquet import read_schema

from pdfe.classification.classifier import DensityClassifier
from pdfe.core.atomic import remove_leftovers, require_free
from pdfe.errors import InputError
from pdfe.scoring.job import STAMP, Job, Progress, Tally
from pdfe.scoring.rows import scorer_for
from pdfe.storage.archive import to_bytes
from pdfe.tables.export import require_format, write_batches
from pdfe.tables.folders import Member
from pdfe.tables.formats import open_table
from pdfe.tables.stacking import common_schema, conform


def score_files(
    model: DensityClassifier,
    catalogues: str | Path | Iterable[str | Path],
    output: str | Path,
    *,
    filters: Sequence[str] | None = None,
    table: str | None = None,
    only_candidates: bool = False,
    overwrite: bool = False,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Tally:
    """Write what `score_catalogue` gives for each row of `catalogues`, which are files or folders of files.

    An `output` with a table's suffix is one file. One without a suffix is a folder, with a Parquet part for
    each catalogue. A rerun keeps the parts that are finished. With the address of a Dask `scheduler`, its
    workers score the parts; they must see the files under the same paths.
    """
    added = scorer_for(model, filters).added
    job, output = Job(model, filters, table, only_candidates), Path(output).expanduser().resolve()
    paths = _files([catalogues] if isinstance(catalogues, str | Path) else catalogues, output)
    is_folder = output.is_dir() or not output.suffix
    if not is_folder:
        require_format(output)
        require_free(output, overwrite)
        if len(paths) == 1 and scheduler is None:
            tally = job.run(paths[0], output, progress=progress)
            remove_leftovers(output.parent, [output])
            return tally

    folder = output if is_folder else output.with_name(f".{output.name}.parts")
    parts = [folder / name for name in _part_names(paths)]
    if clashing := set(parts) & set(paths):
        raise InputError(f"The output would replace the catalogue {min(clashing)}; choose another folder.")
    settings = hashlib.sha256(to_bytes(model) + repr((filters, table, only_candidates)).encode()).hexdigest()
    tasks = [(path, part, _stamp(settings, path)) for path, part in zip(paths, parts, strict=True)]
    tasks = [(path, part, stamp) for path, part, stamp in tasks if not _is_finished(part, stamp)]
    folder.mkdir(exist_ok=True)
    for _, part, _ in tasks:
        require_free(part, overwrite or not is_folder, "was not made from this model and this catalogue")

    run_all = _run_here if scheduler is None else partial(_run_on_cluster, scheduler)
    tally = Tally(kept_parts=len(parts) - len(tasks))
    for done, finished in enumerate(run_all(job, tasks), tally.kept_parts + 1):
        tally.add(finished)
        if progress:
            progress(done, len(parts), "files")
    remove_leftovers(folder, parts)
    if not is_folder:
        write_batches(_stacked(parts, added), output)
        shutil.rmtree(folder)
    return tally


def _run_here(job: Job, tasks: list[tuple[Path, Path, bytes]]) -> Iterator[Tally]:
    return (job.run(*task) for task in tasks)


def _run_on_cluster(address: str, job: Job, tasks: list[tuple[Path, Path, bytes]]) -> Iterator[Tally]:
    from pdfe.scoring.cluster import run_on_cluster

    return run_on_cluster(address, job.run, tasks)


def _files(catalogues: Iterable[str | Path], output: Path) -> list[Path]:
    paths: list[Path] = []
    for path in (Path(catalogue).expanduser().resolve() for catalogue in catalogues):
        if not path.exists():
            raise InputError(f"Cannot read {path}: no such file or folder.")
        inside = [
            file
            for file in sorted(path.rglob("*"))
            if file.is_file() and Member(file).claims_to_be_table and not file.is_relative_to(output)
            if not any(name.startswith((".", "_")) for name in file.relative_to(path).parts)
        ]
        if path.is_dir() and not inside:
            raise InputError(f"The folder {path} holds no Parquet, FITS or CSV file besides the output.")
        paths += inside or [path]
    if output in paths:
        raise InputError(f"The output would replace the catalogue {output.name}; choose another name.")
    if not paths:
        raise InputError("Name at least one catalogue.")
    return list(dict.fromkeys(paths))


def _part_names(paths: list[Path]) -> list[str]:
    """Each catalogue's own name, with as much of its path as is needed to tell them apart."""
    root = os.path.commonpath([path.parent for path in paths])
    names = ["-".join(path.relative_to(root).parts) for path in paths]
    short = [Path(name.removesuffix(".gz")).stem for name in names]
    numbered = [f"{name}-{number}" for number, name in enumerate(short, 1)]
    return [f"{name}.parquet" for name in (short if len(set(short)) == len(short) else numbered)]


def _stamp(settings: str, catalogue: Path) -> bytes:
    """Kept in a part, to tell whether the model or the catalogue has changed since."""
    status = catalogue.stat()
    return f"{settings} {catalogue.name} {status.st_size} {status.st_mtime_ns}".encode()


def _is_finished(part: Path, stamp: bytes) -> bool:
    try:
        return (read_schema(part).metadata or {}).get(STAMP) == stamp
    except (OSError, pa.ArrowInvalid):
        return False


def _stacked(parts: list[Path], added: Sequence[str]) -> Iterator[pa.Table]:
    schema = common_schema(map(read_schema, parts))
    schema = pa.schema(sorted(schema, key=lambda field: field.name in added))
    for part in parts:
        with open_table(part) as source:
            yield from (conform(batch, schema) for batch in source.read(False))
