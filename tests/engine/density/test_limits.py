"""Piles at hard limits, and draws that could be real rows."""

import numpy as np
import pytest

import pdfe
from pdfe import AdaptiveProduct, MaxEntDensity, ProductArray


def redshifts(n=4000, strays=0):
    """A redshift and a magnitude. A fifth of the rows are stars, at exactly zero."""
    rng = np.random.default_rng(0)
    z = np.where(rng.random(n) < 0.2, 0, rng.gamma(1.5, 0.4, n))
    z[:strays] = -0.01 * rng.random(strays)
    return np.column_stack([z, 19 + z + rng.normal(size=n)])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("estimator", [MaxEntDensity, ProductArray, AdaptiveProduct])
def test_a_pile_at_a_limit_does_not_spill_over_it(estimator, sign):
    X = sign * redshifts()[:, : 1 if estimator is MaxEntDensity else 2]
    model = estimator().fit(X)
    drawn = sign * model.sample(50_000).reshape(50_000, -1)[:, 0]
    assert drawn.min() >= 0
    assert np.mean(drawn < 0.1) == pytest.approx(np.mean(sign * X[:, 0] < 0.1), abs=0.03)
    at_it, beyond = model.logpdf(sign * np.array([[0, 19], [-0.01, 19]])[:, : X.shape[1]])
    assert -100 < beyond < at_it - 15


@pytest.mark.parametrize("estimator", [MaxEntDensity, AdaptiveProduct])
def test_a_few_rows_past_the_pile_do_not_open_the_limit(estimator):
    X = redshifts(strays=4)[:, : 1 if estimator is MaxEntDensity else 2]
    model = estimator().fit(X)
    assert np.mean(model.sample(50_000).reshape(50_000, -1)[:, 0] < 0) < 0.005
    assert model.logpdf(X[:4]).min() > -12


def test_a_density_between_two_limits_integrates_to_one_and_is_saved(tmp_path):
    X = redshifts(strays=4).clip(max=[1.2, np.inf])
    model = AdaptiveProduct().fit(X)
    z, magnitude = np.arange(-0.2, 1.4, 0.002) + 0.001, np.arange(12, 27, 0.1)
    grid = np.stack(np.meshgrid(z, magnitude), axis=-1).reshape(-1, 2)
    assert model.pdf(grid).sum() * 0.002 * 0.1 == pytest.approx(1, abs=3e-3)
    assert model.sample(20_000)[:, 0].max() <= 1.2
    pdfe.save(model, tmp_path / "model.pdfe")
    np.testing.assert_array_equal(pdfe.load(tmp_path / "model.pdfe").logpdf(X), model.logpdf(X))


@pytest.mark.parametrize("estimator", [ProductArray, AdaptiveProduct])
def test_draws_stay_near_the_range_of_the_rows(estimator):
    rng = np.random.default_rng(0)
    X = 20 + rng.normal(size=(3000, 1)) + (0.1 * rng.standard_t(3, (3000, 4))).cumsum(axis=1)
    drawn = estimator().fit(X).sample(100_000)
    assert X.min() - 2 < drawn.min() < drawn.max() < X.max() + 2
