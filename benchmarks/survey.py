"""Photometry as surveys have it: missing bands, weights, small classes and the sky's own priors."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.metrics import log_loss, roc_auc_score

import pdfe
from benchmarks.harness import Run, benchmark
from benchmarks.trees import fit_trees, with_colours
from pdfe.classification.labels import split
from pdfe.core.copies import without_copies
from pdfe.core.missing import NOT_DETECTED
from pdfe.core.validation import Floats, Ints

BANDS = list("ugriz")
LEAST_SIGNAL = 5  # times the noise
DECIMALS = dict.fromkeys(["ours", "LightGBM", "saved model", "fitted without it"], ".4f")


def splits(y: Any, count: int, share: float = 0.3) -> Iterator[tuple[Ints, Ints]]:
    return (split(pd.factorize(np.asarray(y))[0], share, seed) for seed in range(count))


def log_odds(X: pd.DataFrame, y: Any, train: Ints, test: Ints, weights: Any = None) -> dict[str, Floats]:
    """Each method's log odds of the class "target" in the test rows. A row without a score counts too."""
    y = np.asarray(y)
    model = pdfe.DensityClassifier(target="target").fit(X.iloc[train], y[train], sample_weight=weights)
    trees = fit_trees(with_colours(X.iloc[train]), y[train] == "target", weights)
    return {
        "ours": model.log_ratio(X.iloc[test]) + logit(model.prior_),
        "LightGBM": trees.predict(with_colours(X.iloc[test]), raw_score=True),
    }


def averaged(results: list[dict[str, dict[str, float]]]) -> pd.DataFrame:
    """The mean of each figure over the splits, and the standard error of the difference."""
    table = pd.concat(map(pd.DataFrame, results))
    lead = (table["ours"] - table["LightGBM"]).groupby(level=0, sort=False)
    means = table.groupby(level=0, sort=False).mean()
    difference = [f"{mean:+.4f} ± {error:.4f}" for mean, error in zip(lead.mean(), lead.sem(), strict=True)]
    return means.assign(difference=difference).reset_index(names="")


def dropouts(run: Run, dr7: pd.DataFrame, count: int) -> None:
    noisy = dr7[[f"err_{band}" for band in BANDS]].to_numpy() > 1.0857 / LEAST_SIGNAL
    rows = dr7[~noisy.all(axis=1)]
    X = pd.DataFrame(np.where(noisy, NOT_DETECTED, dr7[BANDS])[~noisy.all(axis=1)], columns=BANDS)
    y, results = np.where(rows["class"] == "QSO", "target", "star"), []
    for train, test in splits(y, count):
        truth, incomplete = y[test] == "target", X.iloc[test].isna().any(axis=1).to_numpy()
        distant = truth & (rows["redshift"].to_numpy()[test] > 3.5)
        results.append(
            {
                name: {
                    "AUC, all rows": roc_auc_score(truth, odds),
                    "AUC, incomplete rows": roc_auc_score(truth[incomplete], odds[incomplete]),
                    "quasars above z = 3.5 with p > 0.5": (odds[distant] > 0).mean(),
                    "summed p of incomplete rows / count": expit(odds[incomplete]).sum()
                    / truth[incomplete].sum(),
                }
                for name, odds in log_odds(X, y, train, test).items()
            }
        )
    title = f"DR7 with S/N < {LEAST_SIGNAL} not detected: {X.isna().any(axis=1).mean():.0%} incomplete"
    run.table(title, averaged(results), DECIMALS)
    model = pdfe.DensityClassifier(target="target").fit(X.iloc[train], y[train])
    reasons = pdfe.score_catalogue(model, X.iloc[test])["reason"].value_counts()
    causes = "; ".join(f"{reason} ({count})" for reason, count in reasons.items())
    run.note(
        f"Of the last split's {len(test):,} test rows, {reasons.sum()} get no score: {causes or 'none'}."
    )


def ultraviolet(run: Run, galex: pd.DataFrame, count: int) -> None:
    values = galex[[*BANDS, "nuv_mag", "fuv_mag"]]
    kept = without_copies(values.to_numpy())[0]
    X = pd.DataFrame(np.where(values > 22, NOT_DETECTED, values)[kept], columns=values.columns)
    y = np.where(galex["class"].iloc[kept] == 1, "target", "star")
    results = [
        {
            name: {"AUC": roc_auc_score(y[test] == "target", odds)}
            for name, odds in log_odds(X, y, train, test).items()
        }
        for train, test in splits(y, count)
    ]
    title = (
        f"GALEX × SDSS cut at 22 mag: {X.isna().any(axis=1).mean():.0%} of {len(X):,} objects are incomplete"
    )
    run.table(title, averaged(results), DECIMALS)


def absent_bands(run: Run, catalogues: dict[str, pd.DataFrame]) -> None:
    results = []
    for name, rows in catalogues.items():
        ((train, test),) = splits(rows["class"], 1)
        X, y, truth = rows[BANDS].iloc[train], rows["class"].iloc[train], rows["class"].iloc[test] == "QSO"
        with TemporaryDirectory() as folder:
            pdfe.save(pdfe.DensityClassifier(target="QSO").fit(X, y), path := Path(folder, "model.pdfe"))
            saved = pdfe.load(path)
        for band in BANDS:
            lacking = rows[BANDS].iloc[test].assign(**{band: np.nan})
            fitted = pdfe.DensityClassifier(target="QSO").fit(X.drop(columns=band), y)
            ours, best = (roc_auc_score(truth, model.log_ratio(lacking)) for model in (saved, fitted))
            results.append((name, band, ours, best, ours - best))
    columns = ["catalogue", "without", "saved model", "fitted without it", "difference"]
    table = pd.DataFrame(results, columns=columns)
    run.table("AUC of a five-band model on rows that lack a band", table, DECIMALS | {"difference": "+.4f"})


def weighted(run: Run, dr17: pd.DataFrame, count: int) -> None:
    X, y, results = dr17[BANDS], dr17["class"].replace("QSO", "target").to_numpy(), []
    chance = np.interp(dr17["r"], [19, 21], [1, 0.1])
    for seed, (train, test) in enumerate(splits(y, count)):
        train = train[np.random.default_rng(seed).random(len(train)) < chance[train]]
        test = test[dr17["r"].to_numpy()[test] > 20.5]
        truth = y[test] == "target"
        results.append(
            {
                name: {
                    "log loss, r > 20.5": log_loss(truth, expit(odds)),
                    "AUC, r > 20.5": roc_auc_score(truth, odds),
                }
                for name, odds in log_odds(X, y, train, test, 1 / chance[train]).items()
            }
        )
    run.table("DR17 thinned to a tenth from r = 19 to 21, and weighted back", averaged(results), DECIMALS)


def completeness_at(purity: float, truth: Any, odds: Floats) -> float:
    found = truth[np.argsort(-odds)].cumsum()
    return found[found >= purity * np.arange(1, len(found) + 1)].max(initial=0) / truth.sum()


def small_classes(run: Run, dr7: pd.DataFrame, count: int) -> None:
    results: list[dict[str, dict[str, float]]] = [{"ours": {}, "LightGBM": {}} for _ in range(count)]
    for name, low, high in (("2.2 < z < 3.5", 2.2, 3.5), ("z > 4", 4, np.inf)):
        is_target = (dr7["class"] == "QSO") & dr7["redshift"].between(low, high, "neither")
        labels = dr7["class"].mask(is_target, "target")
        for rivals, kept in (("stars", labels != "QSO"), ("stars and other quasars", labels.notna())):
            X, y = dr7[BANDS][kept], labels[kept].to_numpy()
            for result, (train, test) in zip(results, splits(y, count), strict=True):
                for method, odds in log_odds(X, y, train, test).items():
                    figure = f"{is_target.sum():,} at {name}, against {rivals}"
                    result[method][figure] = completeness_at(0.9, y[test] == "target", odds)
    run.table("Completeness at 90% purity of DR7 quasars", averaged(results), DECIMALS)


def sky_counts(run: Run, dr17: pd.DataFrame, count: int) -> None:
    tables, lists = [], []
    for seed, (train, test) in enumerate(splits(dr17["class"], count, share=0.5)):
        model = pdfe.DensityClassifier(target="QSO").fit(dr17[BANDS].iloc[train], dr17["class"].iloc[train])
        sky = dr17.iloc[test]
        bins, is_quasar = np.floor(sky["r"]).clip(16, 22), sky["class"] == "QSO"
        wanted, present = np.interp(bins, [16, 22], [0.01, 0.1]), is_quasar.groupby(bins).transform("mean")
        chance = wanted / (1 - wanted) * (1 - present) / present
        kept = ~is_quasar | (np.random.default_rng(seed).random(len(sky)) < chance)
        sky, bins, is_quasar = sky[BANDS][kept], bins[kept], is_quasar[kept]
        tuned = model.with_prior(pdfe.estimate_prior(model, sky), purity=0.7)
        found = {
            name: pdfe.score_catalogue(each, sky)["probability"]
            for name, each in (("estimated", tuned), ("training", model))
        }
        tables.append(pd.DataFrame({"true": is_quasar} | found).groupby(bins.rename("r")).sum())
        lists.append((tuned.expected().purity, is_quasar[tuned.predict(sky) == "QSO"].mean()))
    table = pd.concat(tables)
    holds = abs(table["estimated"] - table["true"]) <= np.maximum(
        0.2 * table["true"], 2 * np.sqrt(table["true"])
    )
    means = table.groupby("r").mean().rename(columns={"training": "at the training prior"})
    means["within 20% or 2√n"] = [f"{held} of {count}" for held in holds.groupby("r").sum()]
    means.index = pd.Index(["under 17", *(f"{r} to {r + 1}" for r in range(17, 22)), "over 22"], name="r")
    formats = dict.fromkeys(means.columns[:3], ",.0f")
    run.table(
        "Quasars in DR17 thinned to 1% to 10%, without labels: mean of the splits",
        means.reset_index(),
        formats,
    )
    stated, actual = np.mean(lists, axis=0)
    run.note(f"Lists made for 70% purity there state {stated:.1%}, and are {actual:.1%} pure.")


def main(run: Run) -> None:
    dr7, dr17, galex = (pd.read_csv(path) for path in run.catalogues)
    names = {
        f"{kind}_{band}": short + band
        for kind, short in (("psfMag", ""), ("psfMagErr", "err_"))
        for band in BANDS
    }
    dr7, dr17 = dr7.rename(columns={"z": "redshift"} | names), dr17[(dr17[BANDS] > 0).all(axis=1)]
    if run.quick:
        dr7, dr17 = dr7[:8000], dr17[:16_000]
    count = 2 if run.quick else 5
    run.note(
        f"Figures beside LightGBM's are means over {count} splits, with the standard error of the difference."
    )
    dropouts(run, dr7, count)
    ultraviolet(run, galex, count)
    absent_bands(run, {"DR7": dr7, "DR17": dr17})
    weighted(run, dr17, count)
    small_classes(run, dr7, count)
    sky_counts(run, dr17, count)


if __name__ == "__main__":
    with benchmark("survey", page="survey", catalogues=3) as run:
        main(run)
