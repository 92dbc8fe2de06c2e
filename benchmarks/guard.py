"""Where a classifier's knowledge ends: faint rows, spoilt rows, repeated rows, and promised purity."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score

import pdfe
from benchmarks.classification import FILTERS, LABEL, TARGET
from benchmarks.harness import Run, benchmark
from benchmarks.trees import fit_trees, with_colours

BANDS = list(FILTERS)
PRIOR = 0.02


def auc(model: pdfe.DensityClassifier, rows: pd.DataFrame) -> float:
    """Of the output of scoring, in which a row without a score ranks last."""
    ratio = pdfe.score_catalogue(model, rows[BANDS])["ratio"].fillna(-1)
    return float(roc_auc_score(rows[LABEL] == TARGET, ratio))


def fit(rows: pd.DataFrame) -> pdfe.DensityClassifier:
    return pdfe.Analysis(rows, FILTERS).classifier()


def beyond_the_depth(train: pd.DataFrame, fresh: pd.DataFrame) -> Iterator[dict[str, Any]]:
    everything = pd.concat([train, fresh])
    for band, limit in (("r", 21), ("i", 20.2), ("g", 21.5)):
        bright, faint = everything[everything[band] < limit], everything[everything[band] >= limit]
        model, trees = fit(bright), fit_trees(with_colours(bright[BANDS]), bright[LABEL] == TARGET)
        truth = faint[LABEL] == TARGET
        yield {
            "trained on": f"{band} < {limit}",
            "log_ratio": roc_auc_score(truth, model.log_ratio(faint[BANDS])),
            "scored table": auc(model, faint),
            "LightGBM": roc_auc_score(truth, trees.predict(with_colours(faint[BANDS]))),
            "without a score": model.assess(faint[BANDS]).refused.mean(),
        }


def spoilt_stars(train: pd.DataFrame, fresh: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for name, limit in (("all rows", np.inf), ("r < 21", 21)):
        model, fresh_rows = fit(train[train["r"] < limit]), fresh[fresh["r"] < limit]
        stars = fresh_rows.loc[fresh_rows[LABEL] == "STAR", BANDS]

        def share(rows: pd.DataFrame, model: pdfe.DensityClassifier = model) -> float:
            return float((pdfe.score_catalogue(model, rows, BANDS)["predicted"] == TARGET).mean())

        artefacts = {
            f"{band} {by:+}": share(stars.assign(**{band: stars[band] + by}))
            for band in BANDS
            for by in (-6, 6)
        }
        verdicts = model.assess(fresh_rows[BANDS])
        yield {
            "trained on": name,
            "unspoilt": share(stars),
            "9 mag fainter": share(stars + 9),
            "nanomaggies": share(10 ** (9 - 0.4 * stars)),
            "6 mag in one band": np.mean(list(artefacts.values())),
            "its worst case": "{} ({:.1%})".format(*max(artefacts.items(), key=lambda item: item[1])),
            "fresh rows without a score": verdicts.refused.mean(),
            "their typicality, KS": stats.kstest(verdicts.typicality, "uniform").statistic,
        }


def repeated_rows(train: pd.DataFrame, fresh: pd.DataFrame) -> Iterator[dict[str, Any]]:
    rng, objects = np.random.default_rng(0), train.head(10_000)
    for name, copies in (
        ("once", 1),
        ("three times", 3),
        ("one to four times", rng.integers(1, 5, len(objects))),
    ):
        rows = objects.iloc[rng.permutation(np.repeat(np.arange(len(objects)), copies))]
        result = pdfe.Analysis(rows, FILTERS).evaluation()
        yield {"each object": name, "reported": result.auc, "fresh": auc(result.classifier, fresh)}


def promised_purity(catalogue: pd.DataFrame, splits: int) -> str:
    granted, measured = np.zeros((2, splits))
    for seed in range(splits):
        shuffled = catalogue.sample(frac=1, random_state=seed)
        known, fresh = shuffled.iloc[:20_000], shuffled.iloc[20_000:]
        analysis = pdfe.Analysis(known, FILTERS, prior=PRIOR)
        granted[seed] = analysis.evaluation().highest_purity()
        model = analysis.replace(rule=pdfe.ForPurity(granted[seed])).classifier()
        selected, truth = model.predict(fresh[BANDS]) == TARGET, fresh[LABEL] == TARGET
        found, false = PRIOR * selected[truth].mean(), (1 - PRIOR) * selected[~truth].mean()
        measured[seed] = found / (found + false)
    return (
        f"With 20,000 rows and a prior of {PRIOR}, the highest purity on offer held on the other rows in "
        f"{(measured >= granted).sum()} of {splits} splits. At the median it was {np.median(granted):.0%}, "
        f"and those rows gave {np.median(measured):.0%}."
    )


def main(run: Run) -> None:
    catalogue = pdfe.select_rows(pdfe.read_catalogue(run.catalogue), pdfe.Variables(FILTERS), LABEL).rows
    train = catalogue.sample(frac=0.7, random_state=0)
    fresh = catalogue.drop(train.index)
    shares = ("without a score", "unspoilt", "9 mag fainter", "nanomaggies", "6 mag in one band")
    formats = dict.fromkeys(shares, ".1%") | {"fresh rows without a score": ".2%"}
    formats |= dict.fromkeys(("reported", "fresh"), ".4f")
    run.table("AUC on the fainter rows", beyond_the_depth(train, fresh), formats)
    run.table("Share of spoilt stars that become candidates", spoilt_stars(train, fresh), formats)
    run.table("AUC with 10,000 objects, repeated", repeated_rows(train, fresh), formats)
    run.note(promised_purity(catalogue, 2 if run.quick else 20))


if __name__ == "__main__":
    with benchmark("guard", page="guard", catalogues=1) as run:
        main(run)
