"""Seconds to fit and to score, beside LightGBM, on a real catalogue and on a million rows like it."""

from collections.abc import Callable
from functools import partial

import lightgbm
import numba
import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import pdfe
from benchmarks.harness import Run, benchmark, timed
from benchmarks.smooth import SmoothModel
from benchmarks.trees import with_colours
from pdfe.core.validation import Floats

FILTERS, LABEL, TARGET = ["u", "g", "r", "i", "z"], "class", "QSO"
TREES = 300

Scorer = Callable[[pd.DataFrame], Floats]


def fit_densities(rows: pd.DataFrame) -> Scorer:
    model = pdfe.DensityClassifier(target=TARGET).fit(rows[FILTERS], rows[LABEL])
    return lambda table: model.log_ratio(table[FILTERS])


def fit_trees(rows: pd.DataFrame) -> Scorer:
    threads = numba.config.NUMBA_NUM_THREADS  # as many as ours, whatever OMP_NUM_THREADS says
    settings = {
        "objective": "binary",
        "learning_rate": 0.05,
        "verbose": -1,
        "seed": 0,
        "num_threads": threads,
    }
    data = lightgbm.Dataset(with_colours(rows[FILTERS]), (rows[LABEL] == TARGET).to_numpy())
    model = lightgbm.train(settings, data, TREES)
    return lambda table: np.asarray(model.predict(with_colours(table[FILTERS]), num_threads=threads))


METHODS = {"DensityClassifier": fit_densities, "LightGBM": fit_trees}


def compare(train: pd.DataFrame, test: pd.DataFrame, repeats: int) -> pd.DataFrame:
    """Median seconds and the AUC of each method. They take turns, so that both meet the same load."""
    trials = []
    for _ in range(repeats):
        for name, fit in METHODS.items():
            fitting, scorer = timed(partial(fit, train))
            scoring, scores = timed(partial(scorer, test))
            trials.append((name, fitting, scoring, roc_auc_score(test[LABEL] == TARGET, scores)))
    return pd.DataFrame(trials, columns=["method", "fit, s", "score, s", "AUC"]).groupby("method").median()


def main(run: Run) -> None:
    chosen = pdfe.select_rows(pdfe.read_catalogue(run.catalogue), pdfe.Variables(FILTERS), LABEL)
    objects = chosen.X.assign(**{LABEL: chosen.y}).sample(frac=1, random_state=0)
    for fit in METHODS.values():  # compile
        fit(objects.head(12_000))(objects.head(100))
    real = len(objects) * 7 // 10
    large = 100_000 if run.quick else 1_000_000
    drawn = SmoothModel(objects).draw(large + large // 2)
    cases = [
        ("The catalogue", objects.iloc[:real], objects.iloc[real:], 1 if run.quick else 7),
        ("A smooth model of it", drawn.iloc[:large], drawn.iloc[large:], 1 if run.quick else 2),
    ]
    for title, train, test, repeats in cases:
        results = compare(train, test, repeats)
        ours, trees = (results.loc[name] for name in METHODS)
        run.table(
            f"{title}: {len(train):,} rows fitted, {len(test):,} scored",
            results.reset_index(),
            {"AUC": ".4f"},
        )
        run.note(
            f"Ours fits {trees['fit, s'] / ours['fit, s']:.1f} times as fast (goal 3) and scores "
            f"{trees['score, s'] / ours['score, s']:.1f} times as fast (goal 5). "
            f"Its AUC differs by {ours.AUC - trees.AUC:+.4f} (goal -0.001 or better)."
        )


if __name__ == "__main__":
    with benchmark("classifier_speed", page="speed", catalogues=1) as run:
        main(run)
