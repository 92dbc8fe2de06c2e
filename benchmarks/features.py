"""Every feature through Python and the command line, at three sizes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

import pdfe
from benchmarks.commands import run_pdfe
from benchmarks.harness import benchmark, timed
from benchmarks.smooth import BANDS, ERRORS, SmoothModel
from pdfe import grids

Features = Iterator[tuple[str, Callable[[], Any]]]
FORMATS = {"CSV": "csv", "FITS": "fits", "Parquet": "parquet"}


def in_python(rows: pd.DataFrame, folder: Path) -> Features:
    X, y, errors = rows[BANDS], rows["class"], rows[ERRORS]
    for title, suffix in FORMATS.items():
        path = folder / f"rows.{suffix}"
        yield f"write_table, {title}", lambda path=path: pdfe.write_table(rows, path)
        yield f"read_catalogue, {title}", lambda path=path: pdfe.read_catalogue(path)
    yield "guess_roles and select_rows", lambda: select(rows)
    yield "MaxEntDensity.fit", lambda: pdfe.MaxEntDensity().fit(X["g"])
    yield "ProductArray.fit", lambda: pdfe.ProductArray().fit(X)
    density, edr, classifier = pdfe.AdaptiveProduct(), pdfe.EDR(), pdfe.DensityClassifier(target="QSO")
    yield "AdaptiveProduct.fit", lambda: density.fit(X)
    yield "AdaptiveProduct.logpdf", lambda: density.logpdf(X)
    yield "AdaptiveProduct.sample", lambda: density.sample(len(X))
    yield "grids.marginal", lambda: grids.marginal(density, ["g", "r"])
    yield "compare_orders, three filters", lambda: pdfe.compare_orders(X[["g", "r", "i"]])
    yield "EDR.fit", lambda: edr.fit(X, errors=errors)
    yield "EDR.deconvolve", lambda: edr.deconvolve(X, errors)
    yield "DensityClassifier.fit", lambda: classifier.fit(X, y)
    yield "evaluate", lambda: pdfe.evaluate(classifier, X, y)
    yield "rank_filters, three filters", lambda: list(pdfe.rank_filters(X[["u", "g", "r"]], y, "QSO"))
    yield "score_catalogue", lambda: pdfe.score_catalogue(classifier, rows)
    yield "estimate_prior", lambda: pdfe.estimate_prior(classifier, rows)
    redshifts, galaxies = pdfe.ConditionalDensity(), rows[y == "GALAXY"]
    yield (
        "ConditionalDensity.fit, galaxies",
        lambda: redshifts.fit(galaxies[BANDS], galaxies["redshift"].abs()),
    )
    yield "its predict, a tenth of the rows", lambda: redshifts.predict(X[::10])
    yield "save", lambda: pdfe.save(classifier, folder / "model.pdfe")
    yield "load", lambda: pdfe.load(folder / "model.pdfe")


def select(rows: pd.DataFrame) -> Any:
    roles = pdfe.guess_roles(rows)
    return pdfe.select_rows(rows, pdfe.Variables(roles.bands), roles.label)


def on_the_command_line(rows: pd.DataFrame, folder: Path) -> Features:
    pdfe.write_table(rows, path := folder / "rows.csv")
    model, scored = folder / "model.pdfe", folder / "scored.fits"
    yield "pdfe --help", lambda: run_pdfe("--help")
    yield "pdfe rank, three filters", lambda: run_pdfe("rank", path, "--filters", "u,g,r")
    yield "pdfe fit", lambda: run_pdfe("fit", path, "-o", model, "--overwrite")
    yield "pdfe score, CSV to FITS", lambda: run_pdfe("score", model, path, "-o", scored, "--overwrite")


def seconds_by_size(
    features: Callable[[pd.DataFrame, Path], Features], tables: list[pd.DataFrame], folder: Path
) -> pd.DataFrame:
    columns = {
        f"{len(rows):,} rows": {name: timed(call)[0] for name, call in features(rows, folder)}
        for rows in tables
    }
    return pd.DataFrame(columns).rename_axis("feature").reset_index()


if __name__ == "__main__":
    with benchmark("features", page="features", catalogues=1) as run, TemporaryDirectory() as name:
        folder, objects = Path(name), SmoothModel(pdfe.read_catalogue(run.catalogue), [*BANDS, "redshift"])
        tables = [objects.draw(rows) for rows in ([10**3, 10**4] if run.quick else [10**3, 10**5, 10**6])]
        seconds_by_size(in_python, [objects.draw(3000)], folder)  # compiles the kernels
        run.table("Seconds in Python", seconds_by_size(in_python, tables, folder))
        run.table("Seconds on the command line", seconds_by_size(on_the_command_line, tables, folder))
