"""`read_catalogue` on clean files, beside pandas and astropy."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from astropy.table import Table

import pdfe
from benchmarks.harness import benchmark, timed
from benchmarks.smooth import SmoothModel

PEERS = {
    "csv": ("pandas", pd.read_csv),
    "parquet": ("pandas", pd.read_parquet),
    "fits": ("astropy", lambda path: Table.read(path).to_pandas()),
}


def compare(rows: pd.DataFrame, suffix: str, folder: Path) -> dict[str, Any]:
    pdfe.write_table(rows, path := folder / f"rows.{suffix}")
    peer, read = PEERS[suffix]
    ours, theirs = (timed(partial(each, path), repeats=5)[0] for each in (pdfe.read_catalogue, read))
    file = {"format": suffix, "rows": len(rows), "file, MB": path.stat().st_size / 1e6}
    return file | {"seconds": ours, "peer": peer, "peer's seconds": theirs, "ratio": ours / theirs}


if __name__ == "__main__":
    with benchmark("reading", page="scoring", catalogues=1) as run, TemporaryDirectory() as name:
        objects = SmoothModel(pdfe.read_catalogue(run.catalogue))
        small, large = (objects.draw(rows) for rows in ((10**3, 10**5) if run.quick else (10**5, 2 * 10**6)))
        cases = [(small, "csv"), *((large, suffix) for suffix in PEERS)]
        run.table("Reading a whole file", [compare(rows, suffix, Path(name)) for rows, suffix in cases])
