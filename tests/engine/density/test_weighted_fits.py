"""Weights and copies, in every estimator."""

import numpy as np
import pytest
from scipy import stats

from pdfe import AdaptiveProduct, MaxEntDensity, ProductArray
from pdfe.density.kde import SilvermanKDE
from pdfe.errors import InputError

every_estimator = pytest.mark.parametrize(
    "estimator", [MaxEntDensity, ProductArray, AdaptiveProduct, SilvermanKDE]
)


def bent(n, seed, estimator=None):
    X = np.random.default_rng(seed).normal(size=(n, 3))
    X[:, 1] = np.abs(X[:, 0]) + 0.4 * X[:, 1]
    X[:, 2] = X[:, 1] + X[:, 2] * np.exp(0.4 * X[:, 0])
    return X[:, :1] if estimator is MaxEntDensity else X


@every_estimator
def test_ones_change_nothing_and_zero_leaves_a_row_out(estimator):
    X, kept = bent(900, 0, estimator).round(2), np.arange(900) % 3 > 0
    expected = estimator().fit(X[kept]).logpdf(X)
    np.testing.assert_array_equal(estimator().fit(X[kept], sample_weight=np.ones(600)).logpdf(X), expected)
    spoilt = np.where(kept[:, None], X, np.nan)
    np.testing.assert_array_equal(estimator().fit(spoilt, sample_weight=0.1 * kept).logpdf(X), expected)


@every_estimator
def test_neither_the_scale_of_the_weights_nor_the_order_of_the_rows_matters(estimator):
    X, weights = bent(900, 0, estimator), np.random.default_rng(1).uniform(0.1, 3, 900)
    expected = estimator().fit(X, sample_weight=weights).logpdf(X)
    other = estimator().fit(X[::-1], sample_weight=1e200 * weights[::-1])
    np.testing.assert_allclose(other.logpdf(X), expected, atol=1e-6)


@every_estimator
def test_weights_undo_a_thinning(estimator):
    X, points = bent(8000, 0, estimator), bent(2000, 1, estimator)
    chance = np.where(X[:, 0] > 0, 0.15, 1)
    kept = np.random.default_rng(2).random(len(X)) < chance
    as_few = estimator().fit(X[: round(0.15 * len(X))]).score(points)
    assert estimator().fit(X[kept]).score(points) < as_few - 0.1
    assert estimator().fit(X[kept], sample_weight=1 / chance[kept]).score(points) > as_few - 0.02


def test_a_few_heavy_rows_are_not_taken_for_structure():
    truth = stats.multivariate_normal(np.zeros(3))
    X, points = truth.rvs(6000, random_state=0), truth.rvs(3000, random_state=1)
    model = AdaptiveProduct().fit(X, sample_weight=np.where(np.arange(6000) < 300, 200, 1))
    heavy_alone = AdaptiveProduct().fit(X[:300])
    assert model.score(points) > heavy_alone.score(points) - 0.01


def test_confidence_counts_rows_by_their_weights():
    x = np.random.default_rng(0).normal(size=3000)
    model = MaxEntDensity().fit(x, sample_weight=np.exp(0.5 * x))
    assert model.ppf(0.5) == pytest.approx(0.5, abs=0.06)
    assert model.confidence_ > 0.05 > model.curve_.confidence(x)


def test_a_weighted_kde_equals_scipys():
    x, weights = np.random.default_rng(0).gamma(2, size=(2, 300))
    model, points = SilvermanKDE().fit(x, sample_weight=weights), np.linspace(-1, 9, 20)
    expected = stats.gaussian_kde(x, "silverman", weights).pdf(points)
    np.testing.assert_allclose([model.pdf(points), model.on_grid([points])], [expected, expected])
    tilted = SilvermanKDE().fit(x, sample_weight=x)
    assert tilted.sample(20_000).mean() == pytest.approx(np.average(x, weights=x), abs=0.05)


@every_estimator
def test_all_the_weight_on_one_row_is_refused(estimator):
    with pytest.raises(InputError, match="weight is on one row"):
        estimator().fit(bent(50, 0, estimator), sample_weight=[1e6] + [1] * 49)


@pytest.mark.parametrize("estimator", [ProductArray, AdaptiveProduct, SilvermanKDE])
def test_copies_of_rows_do_not_sharpen_a_fit(estimator):
    X = bent(1000, 0).round(4)
    repeated = np.repeat(X, np.random.default_rng(1).integers(1, 5, len(X)), axis=0)
    np.testing.assert_allclose(estimator().fit(repeated).logpdf(X), estimator().fit(X).logpdf(X))


def test_copies_of_a_lone_variable_do_not_sharpen_its_fit():
    x, grid = np.random.default_rng(0).normal(20, 1, 1000).round(5), np.linspace(17, 23, 50)
    once, four_times = MaxEntDensity().fit(x), MaxEntDensity().fit(np.repeat(x, 4))
    assert four_times.n_terms_ == once.n_terms_
    np.testing.assert_allclose(four_times.pdf(grid), once.pdf(grid), atol=2e-3)


@pytest.mark.parametrize("decimals", [1, 2, 3])
def test_fluxes_of_rounded_magnitudes_keep_their_shape(decimals):
    fluxes = np.exp(np.random.default_rng(0).normal(0, 0.5, 4000).round(decimals))
    levels = np.array([0.1, 0.5, 0.9])
    np.testing.assert_allclose(
        MaxEntDensity().fit(fluxes).ppf(levels), stats.lognorm(0.5).ppf(levels), rtol=0.04
    )


@pytest.mark.parametrize("width", [1, 2])
def test_rounded_values_that_tie_by_chance_all_count(width):
    X = np.random.default_rng(0).normal(size=(5000, width)).round(1)
    assert AdaptiveProduct().fit(X).sample(20_000).std(axis=0) == pytest.approx(1, abs=0.04)
