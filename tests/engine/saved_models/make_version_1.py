"""How the files of `five_band_scores.csv` were made, by running this with release 0.1.0. Never run it again.

The other version 1 files, those of `scores.csv`, are the first six recipes of `make.py` under that release.
"""

from pathlib import Path

import numpy as np

import pdfe

BANDS = ["u", "g", "r", "i", "z"]

if __name__ == "__main__":
    from pdfe.kde import SilvermanKDE

    folder, sample = Path(__file__).parent, pdfe.sample_catalogue()
    rows, expected = sample.head(900), sample.tail(40)[BANDS]
    colours, cuts = pdfe.Variables(["u", "g", "r"], colours=True), {"r": (None, 20.5), "u-g": [-1, np.inf]}
    bright = pdfe.select_rows(rows, colours, "class", cuts).rows
    numbers = rows["class"].map({"GALAXY": 1, "QSO": 3, "STAR": 6}).to_numpy()
    paper = pdfe.ProductArray(order=np.array([1, 0]), strips=np.int64(3))
    models = {
        "with_cuts": pdfe.DensityClassifier(target="QSO", variables=colours, cuts=cuts).fit(
            bright, bright["class"]
        ),
        "five_bands": pdfe.DensityClassifier(target="QSO").fit(rows[BANDS], rows["class"]),
        "integer_labels": pdfe.DensityClassifier(paper, np.int64(3), np.float64(0.1)).fit(
            rows[["u", "g"]], numbers
        ),
        "boolean_labels": pdfe.DensityClassifier(SilvermanKDE(), refit=0).fit(rows[["u", "g"]], numbers == 3),
    }
    for name, model in models.items():
        assert not (folder / f"{name}.pdfe").exists()
        pdfe.save(model, folder / f"{name}.pdfe")
        expected[name], expected[f"{name} class"] = model.classify(expected)
    expected.to_csv(folder / "five_band_scores.csv", index=False)
