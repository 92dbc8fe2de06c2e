"""What both forms promise about awkward input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from astropy.table import Table
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.model_selection import KFold, cross_validate
from sklearn.utils.estimator_checks import parametrize_with_checks

import pdfe
from pdfe.deconvolution.noisy import add_noise
from pdfe.errors import InputError

DATA = add_noise(pd.DataFrame(np.random.default_rng(0).gamma(3, size=(300, 2)), columns=["g", "r"]), 0, 1)
X, E = DATA.observed, DATA.errors


@pytest.fixture(params=["pooled", "published"])
def edr(request):
    return pdfe.EDR(request.param)


@pytest.mark.parametrize(("scale", "offset"), [(1e-17, 0), (0.01, 0), (1, 1e9), (1e12, 0)])
def test_units_do_not_matter(edr, scale, offset):
    plain = edr.fit(X, errors=E).logpdf(X)
    moved = X * [scale, 1] + [offset, 0]
    assert_allclose(edr.fit(moved, errors=E * [scale, 1]).logpdf(moved) + np.log(scale), plain, atol=1e-3)


def test_row_order_does_not_matter(edr):
    plain = edr.fit(X, errors=E).logpdf(X)
    assert_allclose(edr.fit(X[::-1], errors=E[::-1]).logpdf(X), plain, atol=1e-8)


def test_deviations_and_diagonal_covariances_agree(edr):
    plain = edr.fit(X, errors=E).logpdf(X, errors=E)
    covariances = E[:, :, None] ** 2 * np.eye(2)
    assert_allclose(edr.fit(X, errors=covariances).logpdf(X, errors=covariances), plain, atol=1e-6)


def test_errors_follow_their_columns_when_those_are_matched_by_name(edr):
    expected = edr.fit(X, errors=E).logpdf(X, errors=E)
    swapped = X[["r", "g"]]
    for errors in (
        E[:, ::-1],
        pd.DataFrame(E[:, ::-1], columns=["e_r", "e_g"]),
        E[:, ::-1, None] ** 2 * np.eye(2),
    ):
        assert_allclose(edr.logpdf(swapped, errors=errors), expected)
    assert_allclose(edr.logpdf(Table.from_pandas(swapped), errors=E[:, ::-1].astype(">f8")), expected)
    assert_allclose(edr.logpdf(X.assign(extra=0.0), errors=E), expected)


def test_errors_named_like_the_columns_are_matched_by_name(edr):
    expected = edr.fit(X, errors=E).logpdf(X, errors=E)
    errors = pd.DataFrame(E, columns=["g", "r"])[["r", "g"]]
    assert_allclose(edr.fit(X, errors=errors).logpdf(X, errors=errors), expected)


def test_far_points_have_finite_log_densities(edr):
    logs = edr.fit(X, errors=E).logpdf([[3, 3], [50, 3], [1e6, -1e6], [1e300, 0]])
    assert np.isfinite(logs).all() and (np.diff(logs) < 0).all()


def test_one_absurd_row_leaves_the_others_their_density(edr):
    plain = edr.fit(X, errors=0.3).logpdf(X).mean()
    edr.fit(np.vstack([X, [1e200, 0]]), errors=0.3)
    assert edr.logpdf(X.to_numpy()).mean() == pytest.approx(plain, abs=0.1)


def test_no_rows_give_no_densities(edr):
    assert edr.fit(X, errors=E).logpdf(X[:0], errors=E[:0]).shape == (0,)


@pytest.mark.parametrize(
    "copies", [np.full(300, 5), np.r_[600, np.ones(299, int)], np.r_[50, 50, np.zeros(298, int)]]
)
def test_duplicate_rows_with_zero_errors_fit(edr, copies):
    rows = np.repeat(X.to_numpy(), copies, axis=0)
    edr.fit(rows, errors=np.zeros_like(rows))
    assert np.isfinite(edr.logpdf(X)).all()
    assert_allclose(edr.sample(5000).mean(axis=0), X[copies > 0].mean(), atol=0.2)


@pytest.mark.parametrize("error", [0, 1e4, 1e8])
def test_one_error_for_all_fits(edr, error):
    assert_allclose(edr.fit(X, errors=error).sample(4000).mean(axis=0), X.mean(), atol=0.6)


def test_step_zero_is_the_observed_rows_however_large_their_errors(edr):
    faint = (X.index < 30)[:, None] & [True, False]
    observed = X + 30 * faint
    before = edr.fit(observed, errors=np.where(faint, 10, E)).at(0)
    assert (before.sample(20_000)[:, 0] > 20).mean() == pytest.approx(0.1, abs=0.02)


def test_values_with_huge_errors_do_not_widen_the_estimate(edr):
    rng = np.random.default_rng(0)
    errors = np.where(rng.random(E.shape) < 0.2, 1e4, E)
    draws = edr.fit(DATA.true + rng.normal(0, errors), errors=errors).sample(5000)
    assert_allclose(draws.std(axis=0), DATA.true.std(), rtol=0.2)


def test_cross_validation_scores_each_fold_with_its_errors():
    edr, folds = pdfe.EDR(n_kernels=2, h=0.05), KFold(3)
    with config_context(enable_metadata_routing=True):
        scores = cross_validate(edr, X, cv=folds, params={"errors": E})["test_score"]
    for score, (seen, unseen) in zip(scores, folds.split(X), strict=True):
        edr.fit(X.iloc[seen], errors=E[seen])
        assert score == pytest.approx(edr.logpdf(X.iloc[unseen], E[unseen]).mean())


def test_cross_validation_is_refused_when_it_withholds_the_errors():
    with pytest.raises(InputError, match="enable_metadata_routing"):
        cross_validate(pdfe.EDR(n_kernels=1, h=0.05), X, cv=2, params={"errors": E}, error_score="raise")


def test_a_missing_value_is_filled_in(edr):
    holed = X.assign(r=X["r"].mask(X.index < 30))
    mean, deviation = edr.fit(holed, errors=E).deconvolve(holed, E)
    assert mean[:30, 1].mean() == pytest.approx(3, abs=0.5)
    assert deviation[:30, 1].min() > deviation[30:, 1].mean()


def test_a_pickle_keeps_the_iterations(edr):
    copy = pickle.loads(pickle.dumps(edr.fit(X, errors=E)))
    assert_array_equal(copy.at(1).pdf(X), edr.at(1).pdf(X))


@pytest.mark.parametrize(
    ("values", "errors", "message"),
    [
        (X, E * [1, -1], "error of column 'r' is negative in 300"),
        (X, pd.DataFrame(E * [-1, 1], columns=["e_g", "e_r"]), "'e_g'.*'g'.* negative"),
        (X, -(E[:, :, None] * np.eye(2)), "'g' is negative"),
        (X, np.tile([[1.0, 2.0], [2.0, 1.0]], (300, 1, 1)), "positive semi-definite"),
        (X, np.tile([[1.0, 0.5], [0.0, 1.0]], (300, 1, 1)), "symmetric"),
        (X, E[:, :1], r"shape \(300, 1\).*\(300, 2\)"),
        (X, E * [1, np.inf], "'r' has no value with a finite error"),
        (X, 1e9, "errors of column 'g', 1e.09 or more, dwarf its spread"),
        (X, E * [1, 1e100], "errors of column 'r'.* dwarf"),
        (X, 1e200, "'g' has no value with a finite error"),
        (X.assign(r=7.0), E, "'r' is constant"),
        (X.assign(r=X["r"].mask(X.index == 0, np.inf)), E, "'r' is infinite in 1 "),
        (X.assign(colour=X["g"] - X["r"]), None, "'g', 'r', 'colour' are linearly dependent"),
        (X[:3], E[:3], "at least 6 rows"),
    ],
)
def test_bad_input_is_named(edr, values, errors, message):
    with pytest.raises(InputError, match=message):
        edr.fit(values, errors=errors)


def test_errors_in_the_place_of_labels_are_not_silently_ignored(edr):
    with pytest.raises(InputError, match="errors=E"):
        edr.fit(X, E)


@pytest.mark.parametrize(
    "settings",
    [
        {"form": "xd"},
        {"h": 0},
        {"n_kernels": 1.5},
        {"per_object": True},
        {"form": "published", "n_kernels": 3},
    ],
)
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=[*settings][-1]):
        pdfe.EDR(**settings).fit(X)


@parametrize_with_checks(
    [pdfe.EDR(n_kernels=2, h=0.05), pdfe.EDR("published", h=0.3)],
    expected_failed_checks=lambda _: {
        "check_estimators_empty_data_messages": "our own wording",
        "check_all_zero_sample_weights_error": "its table has more than 16 variables",
        "check_sample_weight_equivalence_on_dense_data": "copies of a row count once",
    },
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
