"""Quasars against stars and galaxies on every subset of u g r i z, beside LightGBM on the same rows."""

import time
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

import pdfe
from benchmarks.harness import Run, benchmark, timed
from benchmarks.trees import fit_trees, with_colours
from pdfe.classification.evaluation import TEST_SHARE, split_test_rows
from pdfe.classification.labelled import Labelled
from pdfe.classification.rows import Rows
from pdfe.core.validation import Ints

FILTERS, LABEL, TARGET = ("u", "g", "r", "i", "z"), "class", "QSO"
ESTIMATORS = ["AdaptiveProduct", "LightGBM", "ProductArray"]


def lightgbm_auc(magnitudes: pd.DataFrame, labels: Any, train: Ints, test: Ints) -> float:
    X, y = with_colours(magnitudes), np.asarray(labels == TARGET)
    return float(roc_auc_score(y[test], fit_trees(X[train], y[train]).predict(X[test])))


def rank(X: pd.DataFrame, y: Any, density: Any) -> tuple[list[Any], dict[str, float]]:
    start = time.perf_counter()
    arrivals = [(row, time.perf_counter() - start) for row in pdfe.rank_filters(X, y, TARGET, density)]
    return [row for row, _ in arrivals], {"first row, s": arrivals[0][1], "all subsets, s": arrivals[-1][1]}


def summarise(run: Run, table: pd.DataFrame, rows: list[Any]) -> None:
    lead = table["difference"]
    worst_gain = pdfe.filter_gains(rows).sort_values("gain").iloc[0]
    results = [
        ("mean lead over LightGBM", "above 0", lead.mean(), f"ahead on {(lead > 0).sum()} of {len(lead)}"),
        ("least lead over LightGBM", "-0.002", lead.min(), lead.idxmin()),
        ("five filters", "0.963", table["AdaptiveProduct"].iloc[-1], ""),
        (
            "least gain from a filter",
            "-0.002",
            worst_gain.gain,
            "{filter} to {added_to}".format(**worst_gain),
        ),
        ("ProductArray on g, r", "0.92", table["ProductArray"]["g, r"], ""),
    ]
    run.table(
        "Test AUC", pd.DataFrame(results, columns=["", "goal", "measured", "where"]), {"measured": ".4f"}
    )


def plot(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(9, 3.8))
    axes = figure.subplots()
    ordered = table.sort_values("LightGBM")
    for name, marker in zip(ESTIMATORS, "o_x", strict=True):
        axes.plot(ordered.index.str.replace(", ", ""), ordered[name], marker, label=name, markersize=7)
    axes.tick_params(axis="x", rotation=90)
    axes.set(xlabel="filters", ylabel="test AUC")
    axes.legend(loc="lower right", frameon=False)
    return figure


def main(run: Run) -> None:
    catalogue = pdfe.read_catalogue(run.catalogue)
    chosen = pdfe.select_rows(
        catalogue.head(20_000) if run.quick else catalogue, pdfe.Variables(FILTERS), LABEL
    )
    X, y = chosen.X, chosen.y
    for density in (None, pdfe.ProductArray()):  # compile
        list(pdfe.rank_filters(X.iloc[:3000, :3], y[:3000], TARGET, density))

    rows, our_time = rank(X, y, None)
    paper_rows, paper_time = rank(X, y, pdfe.ProductArray())
    sides = [part.positions for part in split_test_rows(Labelled.of(Rows(X.to_numpy()), y), TARGET)]
    tree_time, trees = timed(lambda: [lightgbm_auc(X[list(row.filters)], y, *sides) for row in rows])

    table = pd.DataFrame(
        {
            "AdaptiveProduct": [row.auc for row in rows],
            "95% interval": [f"±{(row.auc_high - row.auc_low) / 2:.4f}" for row in rows],
            "LightGBM": trees,
            "difference": np.subtract([row.auc for row in rows], trees),
            "ProductArray": [row.auc for row in paper_rows],
        },
        pd.Index([row.name for row in rows], name="filters"),
    )
    run.note(f"{len(X):,} rows, {np.sum(y == TARGET):,} of them quasars; {TEST_SHARE:.0%} are test rows.")
    summarise(run, table, rows)
    times = [our_time, {"all subsets, s": tree_time}, paper_time]
    run.table("Ranking time", [{"": name} | time for name, time in zip(ESTIMATORS, times, strict=True)])
    run.figure("classification", plot(table), "Test AUC of each subset of filters")
    run.table("Every subset", table.reset_index(), dict.fromkeys(ESTIMATORS, ".4f") | {"difference": "+.4f"})


if __name__ == "__main__":
    with benchmark("classification", page="classification", catalogues=1) as run:
        main(run)
