"""The compiled sums against the formulas, stated in plain NumPy."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.linalg import expm
from scipy.special import logsumexp, softmax

from pdfe.deconvolution.mixture import Mixture
from pdfe.deconvolution.noise import read_noise
from pdfe.deconvolution.rows import Units
from pdfe.deconvolution.symmetric import exponentials, positive_with_logarithms


def random_covariances(rng, count, d):
    roots = rng.normal(size=(count, d, d + 1))
    return roots @ roots.mT / d


def textbook(mixture, values, noise):
    """For each row and kernel: the log joint density, and the true value's mean and covariance."""
    logs, means, covariances = [], [], []
    for value, error in zip(values, noise, strict=True):
        seen = np.isfinite(value)
        total = (mixture.covariances + error)[:, seen][:, :, seen]
        residual = (value - mixture.means)[:, seen, None]
        gain = mixture.covariances[:, :, seen] @ np.linalg.inv(total)
        distance = (residual.mT @ np.linalg.solve(total, residual))[:, 0, 0]
        logs.append(np.log(mixture.weights) - (distance + np.linalg.slogdet(2 * np.pi * total)[1]) / 2)
        means.append(mixture.means + (gain @ residual)[:, :, 0])
        covariances.append(mixture.covariances - gain @ mixture.covariances[:, seen, :])
    return np.array(logs), np.array(means), np.array(covariances)


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(
    seed=st.integers(0, 1000),
    n=st.sampled_from([40, 127, 128, 129, 300]),
    d=st.sampled_from([1, 2, 3, 5, 16]),
    count=st.integers(1, 5),
    correlated=st.booleans(),
    missing=st.sampled_from([0, 0.3]),
)
def test_density_positions_and_pooled_step_follow_the_formulas(seed, n, d, count, correlated, missing):
    rng = np.random.default_rng(seed)
    mixture = Mixture(
        rng.dirichlet(np.full(count, 5)),
        0.5 * rng.normal(size=(count, d)),
        random_covariances(rng, count, d) + 0.3 * np.eye(d),
    )
    values = np.where(rng.random((n, d)) < missing, np.nan, 1.5 * rng.normal(size=(n, d)))
    errors = (
        random_covariances(rng, n, d)
        if correlated
        else rng.uniform(0, 2, (n, d)) * (rng.random((n, d)) < 0.8)
    )
    rows = Units(np.zeros(d), np.ones(d)).observe(values, read_noise(errors, values, [*range(d)]))

    logs, m, v = textbook(mixture, values, errors if correlated else errors[:, :, None] ** 2 * np.eye(d))
    w = softmax(logs, axis=1)
    assert_allclose(mixture.log_density(rows), logsumexp(logs, axis=1), atol=1e-8)

    mean, variance = mixture.true_values(rows)
    assert_allclose(mean, np.einsum("ij,ija->ia", w, m), atol=1e-8)
    assert_allclose(
        variance, np.einsum("ij,ija->ia", w, np.einsum("ijaa->ija", v) + m**2) - mean**2, atol=1e-8
    )

    weights = rng.uniform(0.1, 2, n)
    w *= weights[:, None] / weights.mean()
    pooled, shares = mixture.pooled(rows.weighted(weights)), w / w.sum(axis=0)
    centred = m - np.einsum("ij,ija->ja", shares, m)
    assert_allclose(pooled.weights, w.mean(axis=0), atol=1e-7)
    assert_allclose(pooled.means, np.einsum("ij,ija->ja", shares, m), atol=1e-6)
    scatter = v + centred[..., None] * centred[..., None, :]
    assert_allclose(pooled.covariances, np.einsum("ij,ijab->jab", shares, scatter), atol=1e-6)


def test_a_huge_error_keeps_its_own_density():
    mixture = Mixture(np.ones(1), np.zeros((1, 1)), np.ones((1, 1, 1)))
    errors = np.array([1e4, 1e7, 1e9, 1e30])
    values = 0.5 * errors[:, None]
    rows = Units(np.zeros(1), np.ones(1)).observe(values, read_noise(errors, values, [0]))
    assert_allclose(mixture.log_density(rows), -0.125 - np.log(np.sqrt(2 * np.pi) * errors), atol=1e-7)


@pytest.mark.parametrize("method", [Mixture.log_density, Mixture.true_values, Mixture.pooled])
def test_rows_of_another_width_never_reach_the_compiled_code(method):
    values = np.zeros((5, 2))
    rows = Units(np.zeros(2), np.ones(2)).observe(values, read_noise(None, values, [0, 1]))
    with pytest.raises(ValueError, match="do not agree"):
        method(Mixture(np.ones(1), np.zeros((1, 3)), np.eye(3)[None]), rows)


def test_draws_have_the_mixtures_mean_and_covariance():
    rng = np.random.default_rng(0)
    mixture = Mixture(np.array([0.2, 0.8]), rng.normal(size=(2, 3)), random_covariances(rng, 2, 3))
    draws, mean = mixture.sample(200_000, rng), mixture.weights @ mixture.means
    second = np.tensordot(
        mixture.weights, mixture.covariances + mixture.means[:, :, None] * mixture.means[:, None], 1
    )
    assert_allclose(draws.mean(axis=0), mean, atol=0.02)
    assert_allclose(np.cov(draws.T), second - np.outer(mean, mean), atol=0.04)


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(seed=st.integers(0, 1000), d=st.sampled_from([1, 2, 5, 16]))
def test_matrix_exponentials_are_scipys_and_logarithms_undo_them(seed, d):
    logarithms = random_covariances(np.random.default_rng(seed), 3, d) - 3 * np.eye(d)
    matrices = expm(logarithms)
    assert_allclose(exponentials(logarithms), matrices, atol=1e-9 * matrices.max())
    positive, undone = positive_with_logarithms(matrices)
    assert_allclose(positive, matrices, atol=1e-9 * matrices.max())
    assert_allclose(undone, logarithms, atol=1e-6)


def test_a_matrix_that_is_not_positive_is_made_so():
    positive, logarithms = positive_with_logarithms(np.array([[[1.0, 1.001], [1.001, 1.0]]]))
    assert np.linalg.eigvalsh(positive).min() > 0 and np.isfinite(logarithms).all()
