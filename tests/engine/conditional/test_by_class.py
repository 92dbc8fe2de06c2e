import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import pdfe


@pytest.fixture(scope="module")
def catalogue():
    """Stars have g - r about 0 and no redshift. Quasars have it about 1, and a redshift that follows it."""
    rng = np.random.default_rng(0)
    is_quasar, r = rng.random(3000) < 0.5, rng.normal(20, 1, 3000)
    colour = rng.normal(is_quasar, 0.5)
    redshift = np.where(is_quasar, 2.5 + 0.5 * colour + rng.normal(0, 0.2, 3000), 0)
    return pd.DataFrame(
        {"g": r + colour, "r": r, "redshift": redshift, "class": np.where(is_quasar, "QSO", "STAR")}
    )


@pytest.fixture(scope="module")
def model(catalogue):
    unfitted = pdfe.ConditionalByClass(
        pdfe.DensityClassifier(target="QSO"), pdfe.ConditionalDensity(rounds=3)
    )
    return unfitted.fit(catalogue[["g", "r"]], catalogue["redshift"], catalogue["class"])


def test_a_quasar_above_a_redshift_is_one_number(model):
    colour = np.array([0.0, 0.5, 1.0, 1.5])
    rows = pd.DataFrame({"g": 20 + colour, "r": 20.0})
    quasar = norm.pdf(colour, 1, 0.5) / (norm.pdf(colour, 1, 0.5) + norm.pdf(colour, 0, 0.5))
    distant = quasar * norm.sf(3, 2.5 + 0.5 * colour, 0.2)
    assert model.probability(rows, "QSO", above=3) == pytest.approx(distant, abs=0.06)
    assert model.probability(rows, "QSO") == pytest.approx(model.classifier_.predict_proba(rows)[:, 0])
    assert model.cdf(rows, 0.01) == pytest.approx(model.predict_proba(rows)[:, 1], abs=1e-6)
    with pytest.raises(pdfe.InputError, match="no class 'GALAXY'"):
        model.probability(rows, "GALAXY")


def test_scoring_adds_each_class_and_the_probability_asked_for(model, catalogue, tmp_path):
    pdfe.save(model, tmp_path / "both.pdfe")
    rows = catalogue.head(600)
    scored = pdfe.score_catalogue(pdfe.load(tmp_path / "both.pdfe"), rows, above=3)
    rows, scored = rows[scored["reason"].isna()], scored[scored["reason"].isna()]
    assert len(rows) > 590
    np.testing.assert_allclose(scored["probability_QSO_above"], model.probability(rows, "QSO", above=3))
    np.testing.assert_allclose(scored[["probability_QSO", "probability_STAR"]], model.predict_proba(rows))
    quasars = scored[scored["class"] == "QSO"]
    assert (quasars["redshift_if_QSO"] - quasars["redshift"]).std() < 0.25


def test_an_analysis_with_classes_tests_the_target_and_follows_the_prior(catalogue):
    analysis = pdfe.Analysis(catalogue.head(600), predict="redshift")
    assert set(catalogue["class"].iloc[analysis.evaluation().test]) == {"QSO"}
    even, rare = analysis.conditional(), analysis.replace(prior=0.01).conditional()
    assert rare.conditionals_ is even.conditionals_
    assert rare.probability([[20.5, 20]], "QSO") < 0.1 < even.probability([[20.5, 20]], "QSO")
    rising = analysis.replace(prior=pdfe.MagnitudePrior("r", [19, 21], [0.01, 0.9])).conditional()
    bright, faint = rising.probability([[19.5, 19], [21.5, 21]], "QSO")
    assert bright < 0.1 < 0.6 < faint
