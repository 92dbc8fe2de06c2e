from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pdfe
from pdfe.storage.archive import to_bytes
from tests.engine.saved_models.make import scores

FROZEN = Path(__file__).parents[1] / "saved_models"


def recorded_scores(path):
    tables = [pd.read_csv(each) for each in path.parent.glob("*scores.csv")]
    (table,) = [table for table in tables if path.stem in table]
    return table


@pytest.mark.parametrize(
    "path", sorted(FROZEN.rglob("*.pdfe")), ids=lambda path: str(path.relative_to(FROZEN))
)
def test_a_frozen_file_gives_its_scores_and_can_be_saved_again(tmp_path, path):
    expected, model = recorded_scores(path), pdfe.load(path)
    if isinstance(model, pdfe.DensityClassifier):  # beyond the trained range, version 1 had no guard
        inside = ~model.assess(expected).extrapolated
        assert inside.mean() > 0.7
        expected = expected[inside]
    np.testing.assert_allclose(scores(model, expected), expected[path.stem], rtol=1e-5, atol=1e-5)
    if f"{path.stem} class" in expected:
        assert model.predict(expected).tolist() == expected[f"{path.stem} class"].tolist()
    pdfe.save(model, tmp_path / "again")
    assert to_bytes(pdfe.load(tmp_path / "again")) == to_bytes(model)


def test_a_version_1_classifier_gains_the_guard():
    model, table = pdfe.load(FROZEN / "five_bands.pdfe"), recorded_scores(FROZEN / "five_bands.pdfe")
    scored = pdfe.score_catalogue(model, table[["u", "g", "r", "i", "z"]] + 12)
    assert scored["extrapolated"].all()
    assert scored["reason"].str.contains("fainter").all()
    assert model.typicality(table).mean() == pytest.approx(0.5, abs=0.15)


def test_version_1_keeps_its_settings():
    cut = pdfe.load(FROZEN / "with_cuts.pdfe")
    assert cut.cuts == {"r": (None, 20.5), "u-g": (-1, np.inf)}
    assert cut.variables.names == ("g", "u-g", "g-r")
    numbered = pdfe.load(FROZEN / "integer_labels.pdfe")
    assert (numbered.target, numbered.prior, numbered.classes_.tolist()) == (3, 0.1, [1, 3, 6])
    assert numbered.density.get_params() == {"order": (1, 0), "strips": 3}
    assert pdfe.load(FROZEN / "boolean_labels.pdfe").target_ is True
    assert list(pdfe.load(FROZEN / "five_bands.pdfe").feature_names_in_) == ["u", "g", "r", "i", "z"]
