"""Freeze one model of each kind in the current format: `python -m tests.engine.saved_models.make`.

They stand for files that users keep. Once a format has been released, its files are not made again.
Version 1's lie in this folder, and each later version's in a folder of its own.
"""

from pathlib import Path

import pdfe
from pdfe.density.kde import SilvermanKDE
from pdfe.storage.archive import VERSION

BANDS = ["u", "g", "r", "i", "z"]
COLOURS = pdfe.Variables(["u", "g"], colours=True)
WITH_ERRORS = pdfe.Variables(["u", "g"], colours=True, errors=["err_u", "err_g"])
BY_MAGNITUDE = pdfe.MagnitudePrior("g", [18, 22], [0.01, 0.1])
MODELS = {
    "maxent": lambda rows: pdfe.MaxEntDensity().fit(rows["g"]),
    "product_array": lambda rows: pdfe.ProductArray().fit(rows[["u", "g"]]),
    "adaptive": lambda rows: pdfe.AdaptiveProduct().fit(rows[["u", "g"]]),
    "edr_published": lambda rows: pdfe.EDR("published").fit(rows[["g"]][:60], errors=rows[["err_g"]][:60]),
    "classifier": lambda rows: classifier(pdfe.AdaptiveProduct(order=(0, 1)), COLOURS, rows),
    "edr_classifier": lambda rows: classifier(pdfe.EDR(n_kernels=2, h=0.05), WITH_ERRORS, rows),
    "kde": lambda rows: SilvermanKDE().fit(rows[["u", "g"]]),
    "with_cuts": lambda rows: classifier(None, COLOURS, rows, cuts={"g": (None, 30.0)}),
    "boolean_labels": lambda rows: pdfe.DensityClassifier().fit(rows[["g", "r"]], rows["class"] == "QSO"),
    "with_gaps": lambda rows: pdfe.Analysis(with_dropouts(rows), ["u", "g"], prior=BY_MAGNITUDE).classifier(),
    "conditional": lambda rows: pdfe.ConditionalDensity(rounds=1).fit(rows[["u", "g"]], rows["redshift"]),
    "conditional_by_class": lambda rows: pdfe.ConditionalByClass(
        pdfe.DensityClassifier(target="QSO"), pdfe.ConditionalDensity(rounds=1)
    ).fit(rows[["u", "g"]], rows["redshift"], rows["class"]),
}


def complete_rows():
    return pdfe.select_rows(pdfe.sample_catalogue(), pdfe.Variables(BANDS)).rows


def with_dropouts(rows):
    return rows.assign(u=rows["u"].mask(rows["u"] > 22, 99))


def classifier(density, variables, rows, **settings):
    return pdfe.DensityClassifier(density, "QSO", 0.02, variables, **settings).fit(rows, rows["class"])


def fitted(name, rows):
    return MODELS[name](rows)


def scores(model, rows):
    if hasattr(model, "interval"):
        return model.cdf(rows, 0.5)
    return model.log_ratio(rows) if hasattr(model, "log_ratio") else model.logpdf(rows)


if __name__ == "__main__":
    folder, sample = Path(__file__).parent / f"version_{VERSION}", complete_rows()
    folder.mkdir()  # fails if this version is frozen already
    expected = sample.tail(12)[[*BANDS, *(f"err_{band}" for band in BANDS)]]
    for name in MODELS:
        pdfe.save(model := fitted(name, sample.head(400)), folder / f"{name}.pdfe")
        expected[name] = scores(model, expected)
    expected.to_csv(folder / "scores.csv", index=False)
