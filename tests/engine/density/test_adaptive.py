import numpy as np
import pytest
from scipy import stats

from pdfe import AdaptiveProduct, MaxEntDensity, ProductArray
from pdfe.errors import InputError


def wave(n, seed):
    """A curved ridge whose width varies, and its exact log density."""
    noise = np.random.default_rng(seed).normal(size=(n, 3))
    x = noise[:, 0]
    y = 2 * np.sin(1.5 * x) + 0.4 * noise[:, 1]
    z = y + 0.5 * np.exp(0.5 * x) * noise[:, 2]
    return np.column_stack([x, y, z]), stats.norm.logpdf(noise).sum(axis=1) - np.log(0.4 * 0.5) - 0.5 * x


def test_is_far_closer_to_a_curved_truth_than_the_paper_and_a_kde():
    (X, _), (points, truth) = wave(5000, 0), wave(2000, 1)
    ours = truth.mean() - AdaptiveProduct().fit(X).score(points)
    assert 0 < ours < 0.3 * (truth.mean() - ProductArray().fit(X).score(points))
    assert ours < 0.3 * (truth - stats.gaussian_kde(X.T).logpdf(points.T)).mean()


def test_strong_correlation_costs_nothing():
    truth = stats.multivariate_normal(np.zeros(6), 0.9999 + 0.0001 * np.eye(6))
    points = truth.rvs(5000, random_state=1)
    assert (
        truth.logpdf(points).mean() - AdaptiveProduct().fit(truth.rvs(10_000, random_state=0)).score(points)
        < 0.01
    )


def test_a_linear_trend_needs_one_tilted_strip():
    x, noise = np.random.default_rng(0).normal(size=(2, 20_000))
    model = AdaptiveProduct(order=[0, 1]).fit(np.column_stack([x, 3 * x + 1 + noise]))
    (strip,) = model.conditionals_[1].partitions[0].strips
    np.testing.assert_allclose(strip.quantile([[-1, 0], [2, 0]], 0.5), [-2, 7], atol=0.05)


def test_the_scale_follows_the_radius_in_a_multivariate_cauchy():
    truth = stats.multivariate_t(np.zeros(4), df=1)
    points = truth.rvs(5000, random_state=1)
    assert (
        truth.logpdf(points).mean() - AdaptiveProduct().fit(truth.rvs(5000, random_state=0)).score(points)
        < 0.04
    )


def test_few_heavy_tailed_rows_get_closer_marginals_than_a_free_fit_gives():
    truth = stats.cauchy(5, 0.1)
    points, gains = truth.rvs(size=5000, random_state=99), []
    for seed in range(10):
        X = truth.rvs(size=(100, 2), random_state=seed)
        marginal = AdaptiveProduct().fit(X).marginals_[0]
        gains.append(marginal.logpdf(points).mean() - MaxEntDensity().fit(X[:, 0]).score(points))
    assert np.mean(gains) > 0.01


def test_is_the_mean_of_its_chains():
    X, _ = wave(1000, 0)
    model = AdaptiveProduct().fit(X)
    products = [np.prod([link.pdf(X) for link in chain], axis=0) for chain in model.chains_]
    assert len({tuple(link.variable for link in chain) for chain in model.chains_}) == 6
    np.testing.assert_allclose(model.pdf(X), np.mean(products, axis=0))


def test_fewer_orders_are_the_first_of_the_default_ones():
    X, _ = wave(6000, 0)
    every, two = AdaptiveProduct().fit(X), AdaptiveProduct(max_orders=2).fit(X)
    products = [np.prod([link.pdf(X) for link in chain], axis=0) for chain in every.chains_[:2]]
    np.testing.assert_allclose(two.pdf(X), np.mean(products, axis=0))
    assert [link.variable for link in two.chains_[1]] == [2, 1, 0]


@pytest.mark.parametrize("most", [0, 1.5, "2"])
def test_max_orders_is_checked(most):
    with pytest.raises(InputError, match="whole number"):
        AdaptiveProduct(max_orders=most).fit(wave(50, 0)[0])
