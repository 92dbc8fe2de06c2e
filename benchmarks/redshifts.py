"""Photometric redshifts against FlexZBoost, a quantile forest and a Gaussian mixture.

python -m benchmarks.redshifts DC2_TRAINING DC2_VALIDATION DR7_QUASARS_AND_STARS DR17_CLASSES
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import pdfe
from benchmarks.harness import Run, benchmark, timed
from benchmarks.redshift_peers import PEERS
from pdfe.conditional.evaluation import Outcomes
from pdfe.conditional.predictions import Predictions
from pdfe.core.validation import Floats

OURS = "ours"
TRAINING_ROWS, TEST_ROWS = 10_000, 15_000  # of each SDSS catalogue; DC2 is used whole
GRID_POINTS = 300
FORMATS = {"CDE loss": ".2f", "±": ".2f", "σ_NMAD": ".4f", "outliers": ".1%", "PIT KS": ".3f"}
FORMATS |= dict.fromkeys(["in 68%", "in 95%", "faint, 68%", "faint, 95%"], ".1%")


@dataclass(frozen=True)
class Case:
    name: str
    training: pd.DataFrame
    test: pd.DataFrame

    @classmethod
    def of_class(cls, name: str, path: Path, label: str) -> "Case":
        catalogue = pdfe.read_catalogue(path)
        rows = catalogue[catalogue["class"] == label].sample(frac=1, random_state=1)
        return cls(name, rows[:TRAINING_ROWS], rows[TRAINING_ROWS : TRAINING_ROWS + TEST_ROWS])

    def features(self, variables: pdfe.Variables) -> list[Floats]:
        """The peers' inputs: one magnitude and the colours, with a gap filled by its band's faint limit."""
        training, test = (variables.magnitudes(rows) for rows in (self.training, self.test))
        limits, colours = np.nanquantile(training, 0.97, axis=0), replace(variables, colours=True)
        return [colours.combine(np.where(np.isnan(each), limits, each)) for each in (training, test)]


def compare(run: Run, case: Case) -> tuple[pdfe.ConditionalDensity, list[dict]]:
    roles = pdfe.guess_roles(case.training)
    variables = pdfe.Variables.describe(case.training, roles.bands)
    z, truth = (rows[roles.redshift].to_numpy(float) for rows in (case.training, case.test))
    grid, (X, test_X) = np.linspace(z.min(), z.max(), GRID_POINTS), case.features(variables)

    pdfe.ConditionalDensity(variables, rounds=1).fit(case.training[:500], z[:500]).pdf(case.test[:5], grid)
    seconds, model = timed(
        lambda: pdfe.ConditionalDensity(variables).fit(case.training, case.training[roles.redshift])
    )
    methods = {OURS: (seconds, partial(model.pdf, case.test, grid))}
    for name, fit in PEERS.items():
        seconds, densities = timed(partial(fit, X, z, grid, run.quick))
        methods[name] = (seconds, partial(densities, test_X))

    qualities, speeds = [], []
    for name, (fit_seconds, predict) in methods.items():
        seconds, densities = timed(predict)
        found = Predictions.normalised(grid, densities + 1e-12)
        outcomes = Outcomes(
            truth,
            np.ones(len(truth)),
            found.best(),
            found.cdf(truth),
            found.losses(truth),
            test_X[:, 0],
            True,
        )
        qualities.append({"method": name} | _measures(outcomes))
        speeds.append({"catalogue": case.name, "method": name, "fit, s": fit_seconds, "p(z), s": seconds})
    run.table(f"{case.name}: {len(z):,} rows to fit, {len(truth):,} to test", qualities, FORMATS)
    ours, rival = (next(row for row in speeds if row["method"] == name) for name in (OURS, "FlexZBoost"))
    run.note(
        f"Our CDE loss is {qualities[0]['CDE loss'] / qualities[1]['CDE loss']:.2f} times FlexZBoost's, "
        f"the fit {rival['fit, s'] / ours['fit, s']:.1f} times as fast, "
        f"and p(z) {rival['p(z), s'] / ours['p(z), s']:.1f} times."
    )
    return model, speeds


def _measures(outcomes: Outcomes) -> dict[str, float]:
    overall, faintest = outcomes.quality(), outcomes.by_magnitude(5).iloc[-1]
    figures = [overall.cde_loss, outcomes.losses.std() / np.sqrt(overall.rows), overall.sigma_nmad]
    figures += [overall.outliers, overall.pit_ks, overall.coverage68, overall.coverage95]
    return dict(zip(FORMATS, [*figures, faintest["coverage68"], faintest["coverage95"]], strict=True))


def score_many(run: Run, model: pdfe.ConditionalDensity, rows: pd.DataFrame) -> None:
    """The time and the peak memory of `pdfe score`, with whole densities."""
    count = 2000 if run.quick else 1_000_000
    with tempfile.TemporaryDirectory() as name:
        saved, catalogue, output = (
            Path(name) / each for each in ("z.pdfe", "rows.parquet", "densities.hdf5")
        )
        pdfe.save(model, saved)
        pdfe.write_table(rows.sample(count, replace=True, random_state=0), catalogue)
        start, peak = time.perf_counter(), 0
        command = [sys.executable, "-m", "pdfe_app.cli", "score", saved, catalogue, "-o", output]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        if process.returncode:
            raise RuntimeError("pdfe score failed")
        seconds = time.perf_counter() - start
    run.note(
        f"`pdfe score` wrote the whole p(z) of {count:,} DC2 rows in {seconds:.0f} s and {peak / 1e6:.0f} MB."
    )


def main() -> None:
    with benchmark("redshifts", page="redshifts", catalogues=4) as run:
        training, validation, dr7, dr17 = run.catalogues
        cases = [
            Case("DC2", pdfe.read_catalogue(training), pdfe.read_catalogue(validation)),
            Case.of_class("DR7 quasars", dr7, "QSO"),
            Case.of_class("DR17 galaxies", dr17, "GALAXY"),
        ]
        if run.quick:
            cases = [
                replace(
                    case,
                    training=case.training.sample(600, random_state=0),
                    test=case.test.sample(300, random_state=0),
                )
                for case in cases
            ]
        models, speeds = zip(*(compare(run, case) for case in cases), strict=True)
        run.table(
            "Seconds to fit, with tuning, and for p(z) of the test rows",
            [row for each in speeds for row in each],
        )
        score_many(run, models[0], cases[0].test)


if __name__ == "__main__":
    main()
