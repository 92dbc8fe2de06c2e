import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from pdfe import DensityClassifier
from pdfe.errors import InputError


def test_ratio_mixes_the_other_classes_by_their_shares(normal, three_classes):
    X, y = three_classes(3000)
    pdf = {c: stats.norm.pdf(X, X[y == c].mean(0), X[y == c].std(0)).prod(axis=1) for c in set(y)}
    others = sum(pdf[c] * (y == c).sum() for c in ("GALAXY", "STAR")) / (y != "QSO").sum()

    model = DensityClassifier(normal, "QSO").fit(X, y)

    np.testing.assert_allclose(model.ratio(X), pdf["QSO"] / (pdf["QSO"] + others))
    joint = np.column_stack([pdf[c] * (y == c).mean() for c in model.classes_])
    np.testing.assert_allclose(model.predict_proba(X), joint / joint.sum(axis=1, keepdims=True))


def test_threshold_is_the_exact_maximum_of_j_on_rows_the_densities_did_not_see(normal, three_classes):
    X, y = three_classes(900)
    model = DensityClassifier(normal, "QSO", refit=False).fit(X, y)
    seen = np.concatenate([density.rows_[:, 0] for density in model.densities_.values()])
    unseen = ~np.isin(X[:, 0], seen)
    ratio, truth = model.ratio(X[unseen]), y[unseen] == "QSO"

    def j(threshold):
        return (ratio[truth] >= threshold).mean() - (ratio[~truth] >= threshold).mean()

    assert unseen.sum() == 300
    assert j(model.threshold_) == pytest.approx(max(map(j, ratio))) == model.held_out_j_
    refitted = DensityClassifier(normal, "QSO").fit(X, y)
    assert refitted.threshold_ == model.threshold_
    assert sum(len(density.rows_) for density in refitted.densities_.values()) == 900


@pytest.mark.parametrize("kind", [str, object, "category", "string"])
def test_predictions_are_class_names(normal, three_classes, kind):
    X, y = three_classes(2000)
    model = DensityClassifier(normal, "QSO").fit(X, pd.Series(y).astype(kind))
    assert model.predict([[4, 0], [0, 0], [-4, 1]]).tolist() == ["GALAXY", "QSO", "STAR"]
    np.testing.assert_array_equal(model.predict(X) == "QSO", model.ratio(X) >= model.threshold_)


@pytest.mark.parametrize("kind", [bool, object, "boolean"])
def test_boolean_labels_need_no_target(normal, three_classes, kind):
    X, y = three_classes(2000)
    model = DensityClassifier(normal).fit(X, pd.Series(y == "GALAXY").astype(kind))
    assert model.predict(X).dtype == bool
    assert model.predict_proba([[4, 0]])[0, 1] > 0.99


def test_prior_moves_the_probability_but_not_the_ratio(normal, three_classes):
    X, y = three_classes(2000)
    plain, rare = (DensityClassifier(normal, "QSO", prior).fit(X, y) for prior in (None, 0.01))
    ratio = plain.ratio(X)
    np.testing.assert_array_equal(rare.ratio(X), ratio)
    np.testing.assert_allclose(rare.predict_proba(X)[:, 1], ratio / (ratio + 99 * (1 - ratio)))
    np.testing.assert_allclose(rare.probability(rare.log_ratio(X)), rare.predict_proba(X)[:, 1])


@pytest.mark.filterwarnings("ignore:overflow")
def test_points_where_every_density_vanishes_get_numbers(normal, three_classes):
    model = DensityClassifier(normal, "QSO").fit(*three_classes(500))
    far = [[1e3, 0], [1e200, -1e200]]
    assert np.isfinite(model.log_ratio(far)).all()
    np.testing.assert_allclose(model.predict_proba(far).sum(axis=1), 1)


def test_classes_far_apart_get_a_threshold_of_one_half(normal, three_classes):
    X, y = three_classes(600)
    assert DensityClassifier(normal, "QSO").fit(X + 99 * (y == "QSO")[:, None], y).threshold_ == 0.5


@pytest.mark.parametrize(
    ("rare", "members"),
    [
        (["WD"], {"STAR": ["STAR", "WD"]}),
        (["WD"] * 30 + ["CV"] * 20, {"STAR": ["STAR"], "WD + 1 more": ["WD", "CV"]}),
    ],
)
def test_rare_classes_share_a_density(normal, three_classes, rare, members):
    X, y = three_classes(2000)
    y[np.flatnonzero(y == "GALAXY")[: len(rare)]] = rare
    model = DensityClassifier(normal, "QSO").fit(X, y)
    assert model.members_ == {"QSO": ["QSO"], "GALAXY": ["GALAXY"]} | members
    assert model.predict_proba(X).shape == (2000, len(set(y)))
    assert sum(model.shares_.values()) == pytest.approx(1)


def test_each_object_is_scored_with_its_own_errors(normal):
    rng = np.random.default_rng(0)
    y, errors = rng.random(20_000) < 0.5, rng.uniform(0, 2, (20_000, 1))
    X = 2 * y[:, None] + rng.normal(size=errors.shape) + rng.normal(0, errors)
    model = DensityClassifier(normal).fit(X, y, errors=errors)
    # Between N(2, s²) and N(0, s²) the log ratio at 2 is 2/s².
    np.testing.assert_allclose(model.log_ratio([[2], [2]], errors=[[0], [3]]), [2, 0.2], rtol=0.08)


def test_named_columns_are_matched_by_name_after_pickling(normal, three_classes):
    X, y = three_classes(500)
    table = pd.DataFrame(X, columns=["g", "r"])
    model = pickle.loads(pickle.dumps(DensityClassifier(normal, "QSO").fit(table, y)))
    np.testing.assert_array_equal(model.ratio(table[["r", "g"]].assign(name="x")), model.ratio(X))


def test_works_with_scikit_learns_densities_and_scorers(three_classes):
    X, y = three_classes(1500)
    model = DensityClassifier(GaussianMixture(), "QSO")
    assert cross_val_score(model, X, y, cv=2, scoring="roc_auc_ovr").min() > 0.9


@pytest.mark.parametrize(
    ("settings", "spoil", "cause"),
    [
        ({}, lambda y: y, "choose a target among 'GALAXY', 'QSO', 'STAR'"),
        ({"target": "qso"}, lambda y: y, "No row has the target class 'qso'"),
        ({"target": "QSO"}, lambda y: [None, *y[1:]], "missing in 1 rows"),
        ({"target": "QSO"}, lambda y: np.ma.masked_equal(y == "STAR", True), "class is missing"),
        ({"target": "QSO"}, lambda y: y[1:], "300 rows but 299"),
        ({"target": "QSO"}, lambda y: ["QSO"] * 300, "only one class"),
        ({}, lambda y: np.linspace(0, 1, 300), "continuous"),
        ({"target": "QSO", "prior": 1}, lambda y: y, "between 0 and 1"),
    ],
)
def test_bad_input_is_named(normal, three_classes, settings, spoil, cause):
    X, y = three_classes(300)
    with pytest.raises(InputError, match=cause):
        DensityClassifier(normal, **settings).fit(X, spoil(y))


def test_errors_are_refused_by_a_density_that_would_ignore_them(three_classes):
    X, y = three_classes(300)
    with pytest.raises(InputError, match="cannot use errors"):
        DensityClassifier(GaussianMixture(), "QSO").fit(X, y, errors=np.ones_like(X))


def test_a_large_catalogue_gets_a_near_ideal_threshold_from_a_small_pilot(normal):
    rng = np.random.default_rng(0)
    y = rng.random(200_000) < 0.2
    model = DensityClassifier(normal).fit(rng.normal(size=len(y)) + 2 * y, y)
    cut = 1 + np.log(model.threshold_ / (1 - model.threshold_)) / 2
    assert stats.norm.sf(cut, 2) - stats.norm.sf(cut) > stats.norm.sf(-1) - stats.norm.sf(1) - 0.005


def test_the_default_density_nearly_matches_the_true_ratio(three_classes):
    model = DensityClassifier(target="QSO").fit(*three_classes(10_000))
    X, y = three_classes(10_000, seed=1)
    qso, galaxy, star = (stats.multivariate_normal(centre).pdf(X) for centre in ([0, 0], [2, 0], [-2, 1]))
    best = roc_auc_score(y == "QSO", qso / (0.6 * galaxy + 0.25 * star))
    assert roc_auc_score(y == "QSO", model.log_ratio(X)) > best - 0.003


def test_a_class_that_cannot_be_fitted_is_named(three_classes):
    X, y = three_classes(1000)
    X[y == "STAR", 1] = 3
    with pytest.raises(InputError, match="In class 'STAR': Column 'r' is constant"):
        DensityClassifier(target="QSO").fit(pd.DataFrame(X, columns=["g", "r"]), y)


# These use classes of two to six rows, or mostly of one value. A Gaussian fits those, and strips do not.
TOO_FEW_FOR_STRIPS = [
    "check_dict_unchanged",
    "check_dont_overwrite_parameters",
    "check_estimators_dtypes",
    "check_f_contiguous_array_estimator",
    "check_fit2d_1feature",
    "check_fit2d_predict1d",
    "check_methods_sample_order_invariance",
    "check_methods_subset_invariance",
    "check_n_features_in_after_fitting",
    "check_positive_only_tag_during_fit",
    "check_sample_weights_not_an_array",
    "check_sample_weights_pandas_series",
    "check_sample_weights_shape",
]


def expected_failures(classifier):
    reasons = {
        "check_sample_weights_not_overwritten": "strips need more rows, and GaussianMixture takes no weights",
        "check_sample_weight_equivalence_on_dense_data": "a repeated row counts once",
    }
    if classifier.density:
        return reasons | {"check_fit1d": "a sequence is one variable"}
    return reasons | dict.fromkeys(TOO_FEW_FOR_STRIPS, "too few rows")


@parametrize_with_checks(
    [DensityClassifier(), DensityClassifier(GaussianMixture())], expected_failed_checks=expected_failures
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_errors_move_with_columns_that_are_matched_by_name(normal, three_classes):
    X, y = three_classes(500)
    table, errors = pd.DataFrame(X, columns=["g", "r"]), np.tile([0.1, 0.6], (500, 1))
    model = DensityClassifier(normal, "QSO").fit(table, y, errors)
    np.testing.assert_array_equal(model.ratio(table[["r", "g"]], errors[:, ::-1]), model.ratio(table, errors))
