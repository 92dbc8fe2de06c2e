from threading import Event

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal, norm

import pdfe
from pdfe.deconvolution.examples import three_peaks
from pdfe.deconvolution.noisy import add_noise
from pdfe.errors import Cancelled
from pdfe.work import threads, watch

MEAN = np.array([20.0, 19.5, 19.0])
COVARIANCE = 0.95 + np.diag([0.05, 0.02, 0.08])  # like magnitudes: bright together, with narrow colours
TRUTH = multivariate_normal(MEAN, COVARIANCE)


@pytest.fixture(scope="module")
def data():
    return add_noise(pd.DataFrame(TRUTH.rvs(3000, 0), columns=["u", "g", "r"]), 0.05, 0.6)


@pytest.fixture(scope="module")
def model(data):
    return pdfe.EDR().fit(data.observed, errors=data.errors)


def divergence(model):
    fresh = TRUTH.rvs(5000, 1)
    return np.mean(TRUTH.logpdf(fresh) - model.logpdf(fresh))


def test_it_recovers_the_truth_and_starts_from_the_noisy_density(model):
    assert divergence(model) < 0.04
    assert divergence(model.at(0)) > 0.3


def test_three_peaks_are_far_closer_than_any_parzen_estimate():
    data, x = three_peaks(2000), np.linspace(-10, 14, 600)
    model, s = pdfe.EDR().fit(data.observed, errors=data.errors), data.observed["x"].to_numpy()
    parzen = min(
        np.sum((norm.pdf(x[:, None], s, h).mean(axis=1) - data.curve(x)) ** 2) for h in (0.1, 0.2, 0.4)
    )
    assert np.sum((model.pdf(x) - data.curve(x)) ** 2) < parzen / 4
    assert np.trapezoid(model.pdf(x), x) == pytest.approx(1, abs=2e-3)


def test_the_choice_is_reported(model):
    assert sum(choice.share for choice in model.choices_) == pytest.approx(1)
    assert len({choice.h for choice in model.choices_}) > 1
    assert len({choice.n_kernels for choice in model.choices_}) > 1
    assert (model.n_kernels_, model.h_) == model.choices_[0][:2]


def test_given_settings_are_kept_and_a_larger_h_is_smoother(data):
    sharp, smooth = (pdfe.EDR(h=h, n_kernels=4).fit(data.observed, errors=data.errors) for h in (0.01, 0.5))
    assert [choice[:2] for choice in smooth.choices_] == [(4, 0.5)]
    assert (smooth.sample(5000).std(axis=0) > 1.1 * sharp.sample(5000).std(axis=0)).all()


def test_noisy_observations_are_scored_by_the_convolved_density(model):
    errors = np.array([0.1, 0.5, 1.0])
    blurred = multivariate_normal(MEAN, COVARIANCE + np.diag(errors**2))
    fresh = blurred.rvs(3000, 2)
    assert np.abs(model.logpdf(fresh, errors=errors) - blurred.logpdf(fresh)).mean() < 0.1


def test_deconvolved_positions_are_closer_and_their_spreads_are_honest(data, model):
    mean, deviation = model.deconvolve(data.observed, data.errors)
    true = data.true.to_numpy()
    assert np.std(mean - true) < 0.7 * np.std(data.observed.to_numpy() - true)
    assert np.std((mean - true) / deviation) == pytest.approx(1, abs=0.06)


def test_regression_is_the_conditional_gaussian(model):
    given = pd.DataFrame(TRUTH.rvs(200, 3), columns=["u", "g", "r"])[["r", "u"]]
    slope = np.linalg.solve(COVARIANCE[::2, ::2], COVARIANCE[1, ::2])
    fit = model.regression("g", given)
    assert np.abs(fit.mean - MEAN[1] - (given[["u", "r"]] - MEAN[::2]) @ slope).mean() < 0.03
    assert fit.deviation.mean() == pytest.approx(
        np.sqrt(COVARIANCE[1, 1] - slope @ COVARIANCE[1, ::2]), rel=0.15
    )
    assert_allclose(np.diff(fit.band(), axis=0)[0], 4 * fit.deviation)


def test_a_marginal_is_the_integral(model):
    u = np.linspace(12, 28, 2001)
    joint = model.pdf(np.column_stack([u, np.full_like(u, 19.7), np.full_like(u, 19.1)]))
    assert model.marginal(["r", "g"]).pdf([[19.1, 19.7]])[0] == pytest.approx(np.trapezoid(joint, u))
    assert model.pdf([[np.nan, 19.7, 19.1]])[0] == pytest.approx(np.trapezoid(joint, u))


def test_colours_with_their_correlated_errors_score_as_the_magnitudes_do(data, model):
    table = data.observed.assign(**dict(zip("abc", data.errors.T, strict=True)))
    colours = pdfe.Variables(["u", "g", "r"], colours=True, errors=["a", "b", "c"])
    X, errors = colours.values(table), colours.uncertainties(table)
    weights = dict(zip(colours.names, colours.matrix, strict=True))
    assert_allclose(data.combine(weights).errors, errors)
    assert_allclose(
        model.combine(weights).logpdf(X, errors), model.logpdf(data.observed, data.errors), atol=1e-8
    )
    in_magnitudes = dict(zip("ugr", np.linalg.inv(colours.matrix), strict=True))
    assert divergence(pdfe.EDR(n_kernels=4).fit(X, errors=errors).combine(in_magnitudes)) < 0.04


def test_rows_count_though_every_one_lacks_a_band(data):
    lost = np.eye(3, dtype=bool)[np.arange(len(data)) % 3]
    by_nan = pdfe.EDR(n_kernels=2).fit(data.observed.mask(lost), errors=data.errors)
    by_error = pdfe.EDR(n_kernels=2).fit(
        data.observed.mask(lost, -9999), errors=np.where(lost, np.inf, data.errors)
    )
    assert divergence(by_nan) < 0.1
    assert_array_equal(by_nan.kernels_.means, by_error.kernels_.means)


def test_exact_rows_with_gaps_need_no_errors(data):
    lost = np.random.default_rng(0).random(data.true.shape) < 0.3
    assert divergence(pdfe.EDR().fit(data.true.mask(lost))) < 0.03


def test_errors_of_ten_thousand_magnitudes_do_no_harm(data):
    rng = np.random.default_rng(0)
    errors = np.where(rng.random(data.errors.shape) < 0.2, 1e4, data.errors)
    assert divergence(pdfe.EDR(n_kernels=8).fit(data.true + rng.normal(0, errors), errors=errors)) < 0.08


def test_wild_rows_with_small_errors_do_no_harm(data):
    observed = data.observed.copy()
    observed.iloc[:3] = [[-9999, 19, 19], [1e12, 1e12, 1e12], [20, 99, 19]]
    assert divergence(pdfe.EDR().fit(observed, errors=data.errors)) < 0.04


def test_exact_rounded_values_give_no_comb():
    X = np.random.default_rng(0).normal(0, [1, 0.15], (4000, 2))
    model = pdfe.EDR(n_kernels=32).fit(np.column_stack([X[:, 0], X[:, 1].round(1)]))
    assert_allclose(model.marginal([1]).pdf([0, 0.05, 0.1]), norm.pdf([0, 0.05, 0.1], 0, 0.15), rtol=0.15)


def test_a_large_table_gives_one_result_on_any_number_of_threads():
    data = three_peaks(60_000)
    means = []
    for count in (1, 3):
        with threads(count):
            means.append(pdfe.EDR(n_kernels=16, h=0.01).fit(data.observed, errors=data.errors).kernels_.means)
    assert_array_equal(*means)


def test_a_large_table_of_five_bands_is_recovered_from_partial_batches():
    truth = multivariate_normal(cov=0.95 + 0.05 * np.eye(5))
    data, fresh = add_noise(truth.rvs(30_000, 0), 0.05, 0.5), truth.rvs(5000, 1)
    model = pdfe.EDR().fit(data.observed, errors=data.errors)
    assert np.mean(truth.logpdf(fresh) - model.logpdf(fresh)) < 0.03


def test_a_fit_reports_progress_and_can_be_cancelled(data):
    stop, shares = Event(), []
    with pytest.raises(Cancelled), watch(lambda share: (shares.append(share), stop.set()), stop):
        pdfe.EDR().fit(data.observed, errors=data.errors)
    assert len(shares) == 1 and 0 < shares[0] < 1


def test_classifying_with_errors_beats_ignoring_them():
    rng = np.random.default_rng(0)
    y = rng.random(4000) < 0.4
    errors = rng.choice([0.1, 2.0], (4000, 2))
    X = rng.normal(y[:, None], 0.4, (4000, 2)) + rng.normal(0, errors)
    best = norm.logpdf(X, 1, np.hypot(0.4, errors)).sum(axis=1) - norm.logpdf(
        X, 0, np.hypot(0.4, errors)
    ).sum(axis=1)
    classifier = pdfe.DensityClassifier(pdfe.EDR(n_kernels=4))
    aware = pdfe.evaluate(classifier, X, y, errors=errors)
    assert np.median(np.abs(aware.log_ratio - best[aware.test])) < 0.25
    assert aware.auc > pdfe.evaluate(pdfe.DensityClassifier(pdfe.EDR(n_kernels=16)), X, y).auc + 0.01
