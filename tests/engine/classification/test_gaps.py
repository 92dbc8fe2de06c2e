"""The classifier on rows that lack bands, and on small classes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kstest
from sklearn.metrics import log_loss, roc_auc_score

import pdfe
from pdfe.core.missing import NOT_DETECTED
from pdfe.errors import InputError, InputWarning

BANDS, LIMIT = ["u", "g", "r"], 22.0


def draw(count, seed, quasars=0.3):
    """Half of the quasars are just like the stars, but for being 3 mag fainter in u."""
    rng = np.random.default_rng(seed)
    is_quasar = rng.random(count) < quasars
    is_distant = is_quasar & (rng.random(count) < 0.5)
    r, colour = rng.uniform(18, 21, count), rng.normal(0.6, 0.2, count) - 0.5 * (is_quasar & ~is_distant)
    u = r + 2 * colour + 3 * is_distant + rng.normal(0, 0.1, count)
    return pd.DataFrame({"u": u, "g": r + colour, "r": r}), is_quasar


def observed(rows):
    return rows.assign(u=rows["u"].where(rows["u"] < LIMIT, 99))


@pytest.fixture(scope="module")
def model():
    rows, y = draw(4000, 0)
    return pdfe.DensityClassifier().fit(observed(rows), y)


@pytest.fixture(scope="module")
def fresh():
    return draw(3000, 1)


def test_not_detected_is_evidence_and_not_observed_is_none(model):
    rows = pd.DataFrame({"u": [99, NOT_DETECTED, -9999, np.nan], "g": 19.6, "r": 19.0})
    undetected, tagged, unobserved, blank = model.predict_proba(rows)[:, 1]
    assert undetected == tagged > 0.9
    assert unobserved == blank == pytest.approx(0.15 / 0.85, abs=0.08)


def test_the_probabilities_of_incomplete_rows_add_up_to_their_count(model, fresh):
    rows, y = fresh
    dropouts = rows["u"] >= LIMIT
    assert model.predict_proba(observed(rows)[dropouts])[:, 1].sum() == pytest.approx(
        y[dropouts].sum(), rel=0.06
    )


def test_a_catalogue_without_a_band_scores_as_a_model_without_it_would(model, fresh):
    (rows, y), (training, classes) = fresh, draw(4000, 0)
    with pytest.warns(InputWarning, match="'u'"):
        without = roc_auc_score(y, model.log_ratio(rows[["g", "r"]]))
    fitted = pdfe.DensityClassifier().fit(training[["g", "r"]], classes)
    assert without == pytest.approx(roc_auc_score(y, fitted.log_ratio(rows)), abs=0.015)


@pytest.mark.parametrize("kept", ["dropouts", "without g"])
def test_typicality_is_uniform_on_incomplete_rows(model, fresh, kept):
    rows = observed(fresh[0])
    verdicts = model.assess(rows[rows["u"] == 99] if kept == "dropouts" else rows.assign(g=np.nan))
    assert kstest(verdicts.typicality, "uniform").statistic < 0.1
    assert verdicts.refused.mean() < 0.005


def test_impossible_colours_are_refused_in_an_incomplete_row(model):
    assert model.assess(pd.DataFrame({"u": [np.nan], "g": [18.5], "r": [20.9]})).refused.all()


def test_a_deeper_measurement_counts_as_the_non_detection_that_training_would_have_had(model):
    verdicts = model.assess(pd.DataFrame({"u": [23.5, 99, 26], "g": 19.6, "r": 19.0}))
    assert verdicts.log_ratio[0] == verdicts.log_ratio[1]
    assert verdicts.extrapolated.tolist() == [True, False, True]
    assert verdicts.refused.tolist() == [False, False, True]


def test_a_saved_model_scores_every_pattern_as_before(tmp_path, model, fresh):
    rows = observed(fresh[0])[:300].mask(np.random.default_rng(0).random((300, 3)) < 0.3)
    pdfe.save(model, tmp_path / "model.pdfe")
    pd.testing.assert_frame_equal(
        *(pdfe.score_catalogue(each, rows) for each in (model, pdfe.load(tmp_path / "model.pdfe")))
    )


def test_a_version_1_model_scores_rows_with_gaps():
    model = pdfe.load(Path(__file__).parents[1] / "saved_models" / "five_bands.pdfe")
    rows = pdfe.sample_catalogue()[-2000:]
    scored = pdfe.score_catalogue(model, rows[["u", "g", "r", "i"]])
    assert set(scored["bands_used"].dropna()) == {"u g r i"} and scored["reason"].notna().mean() < 0.01
    assert roc_auc_score(rows["class"] == "QSO", scored["ratio"].fillna(0)) > 0.9


@pytest.mark.parametrize("density", [None, pdfe.ProductArray(), pdfe.EDR(n_kernels=8, h=0.01)], ids=repr)
def test_each_estimator_takes_gaps_in_colours(density, fresh):
    rows, y = draw(1500, 0)
    model = pdfe.DensityClassifier(density, variables=pdfe.Variables(BANDS, colours=True), refit=False)
    assert roc_auc_score(fresh[1], model.fit(observed(rows), y).log_ratio(observed(fresh[0]))) > 0.93


def test_every_subset_is_ranked_on_all_the_test_rows():
    rows, y = draw(1000, 0)
    ranking = pdfe.ranking_table(pdfe.rank_filters(observed(rows)[["u", "r"]], y)).set_index("filters")
    assert ranking["test_rows"].tolist() == [300] * 3
    assert ranking["auc"]["u, r"] > 0.9 > ranking["auc"].drop("u, r").max()


def test_a_class_without_any_measurement_is_named():
    rows, y = draw(300, 0)
    with pytest.raises(InputError, match="No row of class True has a measured value"):
        pdfe.DensityClassifier().fit(rows.mask(pd.Series(y), axis=0), y)


def test_weights_of_one_change_nothing_and_zero_leaves_a_row_out(fresh):
    rows, y = draw(900, 0)
    weighted = pdfe.DensityClassifier().fit(observed(rows), y, sample_weight=np.arange(900) < 600)
    plain = pdfe.DensityClassifier().fit(observed(rows)[:600], y[:600])
    np.testing.assert_array_equal(*(each.log_ratio(observed(fresh[0])) for each in (weighted, plain)))


def test_a_small_class_gains_by_borrowing():
    sample = pdfe.sample_catalogue()[["u", "g", "r", "i", "z", "class"]]
    rows, y = sample.drop(columns="class"), (sample["class"] == "QSO").to_numpy()
    training = np.append(np.flatnonzero(y[:3000])[:80], np.flatnonzero(~y[:3000]))
    model = pdfe.DensityClassifier(prior=y.mean()).fit(rows.iloc[training], y[training])
    target, others = (each.logpdf(rows[-5000:]) for each in model.densities_.values())
    alone, borrowing = model.probability(target - others), model.predict_proba(rows[-5000:])[:, 1]
    assert log_loss(y[-5000:], borrowing) < log_loss(y[-5000:], alone)


def test_large_complete_classes_are_scored_by_their_own_densities_alone():
    rows, y = draw(11_000, 0, quasars=0.5)
    model = pdfe.DensityClassifier(refit=False).fit(rows[["g", "r"]], y)
    inside = rows[["g", "r"]][rows["r"].between(19, 20)][:100]
    target, others = (each.logpdf(inside) for each in model.densities_.values())
    np.testing.assert_array_equal(model.log_ratio(inside), target - others)


def test_a_dropout_that_training_seldom_had_is_not_typical():
    catalogue = pdfe.sample_catalogue().head(12_000)
    typicality = pdfe.Analysis(catalogue).classifier().typicality(catalogue)
    rare = catalogue["undetected_i"] | catalogue["undetected_r"]
    assert 5 < rare.sum() < 50
    assert typicality[rare].max() < 0.4 < np.median(typicality[catalogue["undetected_u"]])
