"""`pdfe score` at survey size: time, memory, and a Dask cluster that loses a worker."""

import os
import signal
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq

import pdfe
from benchmarks.commands import run_pdfe
from benchmarks.harness import Run, benchmark, timed
from benchmarks.smooth import BANDS, SmoothModel


def write_survey(objects: SmoothModel, path: Path, rows: int, seed: int = 0) -> Path:
    """Row groups of a million, as pandas and pyarrow write them by default."""
    group = min(rows, 10**6)
    groups = (pa.table(objects.draw(group, seed + number)) for number in range(rows // group))
    with pq.ParquetWriter(path, (first := next(groups)).schema) as writer:
        writer.write_table(first)
        for table in groups:
            writer.write_table(table)
    return path


def one_process(run: Run, objects: SmoothModel, model: Path, folder: Path) -> None:
    large = 10**5 if run.quick else 10**6
    run_pdfe("score", model, write_survey(objects, folder / "warm.parquet", 1000), "-o", folder / "warm.csv")
    results = []
    for suffix, rows in [(".parquet", large), (".parquet", 10 * large), (".fits", large), (".csv", large)]:
        catalogue, output = folder / f"{rows}{suffix}", folder / f"scored{suffix}"
        if suffix == ".parquet":
            write_survey(objects, catalogue, rows)
        else:
            pdfe.write_table(objects.draw(rows), catalogue)
        cost = run_pdfe("score", model, catalogue, "-o", output, "--overwrite")
        results.append(
            {"format": suffix[1:], "rows": rows, "file, MB": catalogue.stat().st_size / 1e6}
            | {"seconds": cost.seconds, "CPU seconds": cost.cpu_seconds, "peak memory, MB": cost.megabytes}
        )
    run.table("One file in, one file out", results)


def cluster(run: Run, objects: SmoothModel, model: Path, folder: Path) -> None:
    from distributed import Client, LocalCluster

    files, rows = 20, 10**4 if run.quick else 10**5
    (survey := folder / "survey").mkdir()
    for number in range(files):
        write_survey(objects, survey / f"{number:02}.parquet", rows, number)
    classifier, results = pdfe.load(model), []

    def score(title: str, name: str, **options: object) -> None:
        seconds, tally = timed(lambda: pdfe.score_files(classifier, survey, folder / name, **options))
        same = pq.read_table(folder / name).equals(pq.read_table(folder / "alone"))
        results.append({"run": title, "rows": tally.rows, "seconds": seconds, "same output": same})

    score("one process", "alone")
    score("again, all parts finished", "alone")
    settings = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, **settings) as local, Client(local) as client:
        address, victim = local.scheduler_address, next(iter(client.run(os.getpid).values()))

        def kill_midway(done: int, total: int, unit: str) -> None:
            if done == total // 2:
                os.kill(victim, signal.SIGKILL)

        score("two new workers", "two", scheduler=address)
        score("two workers, one killed midway", "killed", scheduler=address, progress=kill_midway)
    run.table(f"A folder of {files} Parquet files", results)


if __name__ == "__main__":
    with benchmark("scoring", page="scoring", catalogues=1) as run, TemporaryDirectory() as name:
        folder, objects = Path(name), SmoothModel(pdfe.read_catalogue(run.catalogue))
        run_pdfe("fit", run.catalogue, "--filters", ",".join(BANDS), "-o", model := folder / "model.pdfe")
        one_process(run, objects, model, folder)
        cluster(run, objects, model, folder)
