import numpy as np
import pytest
from sklearn import metrics

from pdfe import DensityClassifier, Evaluation, evaluate
from pdfe.errors import InputError


@pytest.fixture
def result(normal, three_classes):
    return evaluate(DensityClassifier(normal, "QSO"), *three_classes(6000))


def test_test_rows_are_a_share_of_each_class_that_no_density_saw(result, three_classes):
    X, y = three_classes(6000)
    for name, density in result.classifier.densities_.items():
        assert not np.isin(X[result.test, 0], density.rows_[:, 0]).any()
        assert (y[result.test] == name).sum() == pytest.approx(0.3 * (y == name).sum(), abs=1)
    np.testing.assert_array_equal(result.ratio, result.classifier.ratio(X[result.test]))
    np.testing.assert_array_equal(result.truth, y[result.test] == "QSO")


@pytest.mark.parametrize("threshold", [None, 0.0, 0.8])
def test_measures_agree_with_scikit_learn(result, threshold):
    measures = result.at(threshold, prior=0.02)
    truth, chosen = result.truth, result.ratio >= measures.threshold
    for name in ("accuracy", "precision", "recall", "f1"):
        assert getattr(measures, name) == pytest.approx(getattr(metrics, f"{name}_score")(truth, chosen))
    assert metrics.confusion_matrix(truth, chosen).tolist() == [
        [measures.tn, measures.fp],
        [measures.fn, measures.tp],
    ]
    weights = np.where(truth, 0.02 / truth.sum(), 0.98 / (~truth).sum())
    assert measures.purity == pytest.approx(metrics.precision_score(truth, chosen, sample_weight=weights))


def test_an_empty_selection_has_no_purity(result):
    measures = result.at(1.0)
    assert (measures.tp, measures.f1) == (0, 0)
    assert np.isnan([measures.precision, measures.purity]).all()


def test_auc_tells_apart_rows_whose_ratios_round_to_one(result):
    labels = np.array(["STAR", "QSO", "STAR", "QSO"])
    saturated = Evaluation.of(result.classifier, np.arange(4), labels, np.array([50.0, 60, 70, 80]))
    assert saturated.auc == 0.75


def test_a_threshold_for_purity_keeps_its_promise_on_new_rows(normal):
    rng = np.random.default_rng(0)
    y = rng.random(400_000) < 0.3
    X = rng.normal(size=(len(y), 1)) + 3 * y[:, None]
    result = evaluate(DensityClassifier(normal), X[:60_000], y[:60_000])

    chosen = result.classifier.ratio(X[60_000:]) >= result.threshold_for_purity(0.8, prior=0.02)

    found, false = 0.02 * chosen[y[60_000:]].mean(), 0.98 * chosen[~y[60_000:]].mean()
    assert 0.79 < found / (found + false) < 0.92


def test_a_lucky_top_row_does_not_pass_for_purity(result):
    labels = np.array(["STAR", "QSO"] * 100)
    lucky = Evaluation.of(result.classifier, np.arange(200), labels, np.linspace(-3, 3, 200))
    assert lucky.threshold_for_purity(0.9, prior=0.02) is None


def test_completeness_is_the_recall_in_each_bin(result, three_classes):
    by = three_classes(6000)[0][:, 0]
    by[::7] = np.nan
    table = result.completeness(by, 0.5, bins=5)
    for row in table.itertuples():
        inside = result.truth & (by[result.test] >= row.left) & (by[result.test] <= row.right)
        assert row.completeness == (result.ratio[inside] >= 0.5).mean()
    assert len(table) == 5
    assert table.eval("low <= completeness <= high").all()
    assert result.completeness(np.full(6000, np.nan)).empty


def test_one_row_of_the_target_cannot_be_both_fitted_and_tested(normal):
    with pytest.raises(InputError, match="1 of the target"):
        evaluate(DensityClassifier(normal), np.arange(100.0), np.arange(100) == 0)


def test_the_test_rows_are_a_fair_sample_of_data_simulated_from_the_same_seed():
    x = np.random.default_rng(0).random(1000)
    result = evaluate(DensityClassifier(), x, np.arange(1000) % 2, random_state=0)
    assert x[result.test].mean() == pytest.approx(0.5, abs=0.06)
