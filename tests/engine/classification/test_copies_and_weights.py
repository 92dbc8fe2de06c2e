import numpy as np
import pytest
from sklearn import metrics

import pdfe
from pdfe.classification.roc import AucBootstrap
from pdfe.storage.archive import to_bytes


def test_repeated_rows_change_neither_the_model_nor_its_figures(three_classes):
    X, y = three_classes(1500)
    source = np.repeat(np.arange(1500), np.random.default_rng(0).integers(1, 5, 1500))
    plain, repeated = (
        pdfe.evaluate(pdfe.DensityClassifier(target="QSO"), X[rows], y[rows])
        for rows in (slice(None), source)
    )
    assert to_bytes(repeated.classifier) == to_bytes(plain.classifier)
    np.testing.assert_array_equal(source[repeated.test], plain.test)
    assert repeated.highest_purity() == plain.highest_purity()


def test_no_copy_of_a_test_row_is_fitted(normal, three_classes):
    X, y = three_classes(500)
    source = np.random.default_rng(0).permutation(np.tile(np.arange(500), 3))
    result = pdfe.evaluate(pdfe.DensityClassifier(normal, "QSO"), X[source], y[source])
    fitted = np.concatenate([density.rows_[:, 0] for density in result.classifier.densities_.values()])
    assert (len(fitted), len(result.test)) == (350, 150)
    assert not np.isin(X[source][result.test, 0], fitted).any()


def test_weights_of_one_change_nothing_and_zero_leaves_a_row_out(three_classes):
    X, y = three_classes(900)
    kept = np.arange(900) % 4 > 0
    model = pdfe.DensityClassifier(target="QSO")
    assert to_bytes(model.fit(X, y, sample_weight=7.0 * kept)) == to_bytes(model.fit(X[kept], y[kept]))


def test_weighted_figures_agree_with_scikit_learn(normal, three_classes):
    model = pdfe.DensityClassifier(normal, "QSO").fit(*three_classes(500))
    X, y = three_classes(800, seed=1)
    weights, truth = np.exp(X[:, 0] / 2), y == "QSO"
    result = pdfe.Evaluation.of(model, np.arange(800), y, model.log_ratio(X), weights)
    auc = metrics.roc_auc_score(truth, result.log_ratio, sample_weight=weights)
    assert result.auc == pytest.approx(auc)
    assert AucBootstrap(truth, weights)(result.log_ratio).mean() == pytest.approx(auc, abs=0.003)
    for name in ("accuracy", "precision", "recall"):
        expected = getattr(metrics, f"{name}_score")(truth, result.selected(), sample_weight=weights)
        assert getattr(result.at(), name) == pytest.approx(expected)
    found = np.average(result.selected()[truth], weights=weights[truth])
    assert result.completeness(np.zeros(800))["completeness"].item() == pytest.approx(found)
