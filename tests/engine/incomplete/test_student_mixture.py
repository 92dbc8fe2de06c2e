from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import multivariate_t

from pdfe.core.missing import NOT_DETECTED, is_undetected
from pdfe.errors import InputError
from pdfe.incomplete.kernels import FREEDOM
from pdfe.incomplete.learning import Sample, adapt, place_kernels
from pdfe.incomplete.mixture import StudentMixture


def random_mixture(rng, count, width):
    roots = rng.normal(size=(count, width, width + 2))
    return StudentMixture(
        centre=rng.normal(20, 1, width),
        spread=rng.uniform(0.5, 2, width),
        weights=rng.dirichlet(np.full(count, 5)),
        means=rng.normal(0, 3, (count, width)),
        shapes=roots @ roots.mT / width,
        dropouts=rng.uniform(0.01, 0.4, (count, width)),
    )


def fitted(values, weights=None):
    rows = Sample.of(values, np.ones(len(values)) if weights is None else weights)
    return adapt(place_kernels([rows]), rows)


def by_scipy(mixture, row):
    known, total = ~np.isnan(row), 0.0
    parts = zip(mixture.weights, mixture.means, mixture.shapes, mixture.dropouts, strict=True)
    for weight, mean, shape, dropout in parts:
        mean, shape = mixture.centre + mixture.spread * mean, shape * np.outer(mixture.spread, mixture.spread)
        term = weight * dropout[is_undetected(row)].prod() * (1 - dropout[known]).prod()
        if known.any():
            term *= multivariate_t(mean[known], shape[np.ix_(known, known)], df=FREEDOM).pdf(row[known])
        total += term
    return np.log(total)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 20), st.integers(1, 8))
def test_every_pattern_has_the_exact_marginal(seed, count, width):
    rng = np.random.default_rng(seed)
    mixture = random_mixture(rng, count, width)
    rows = mixture.sample(4, rng)
    rows[rng.random(rows.shape) < 0.3] = np.nan
    assert mixture.log_density(rows) == pytest.approx([by_scipy(mixture, row) for row in rows], abs=1e-8)


def test_the_shares_of_the_patterns_are_those_of_the_draws():
    rng = np.random.default_rng(0)
    mixture = random_mixture(rng, 3, 3)
    undetected = is_undetected(mixture.sample(40_000, rng))
    for pattern in product([False, True], repeat=3):
        drawn = (undetected == pattern).all(axis=1).mean()
        assert mixture.share(np.array(pattern)) == pytest.approx(drawn, abs=0.008)


def test_an_average_of_mixtures_in_different_units_is_the_average_of_their_densities():
    rng = np.random.default_rng(1)
    first, second = random_mixture(rng, 2, 3), random_mixture(rng, 3, 3)
    rows = first.sample(20, rng)
    expected = 0.25 * np.exp(first.log_density(rows)) + 0.75 * np.exp(second.log_density(rows))
    assert np.exp(StudentMixture.average([first, second], [1, 3]).log_density(rows)) == pytest.approx(
        expected
    )


def test_a_fit_recovers_a_mixture_from_rows_of_which_none_is_complete():
    rng = np.random.default_rng(2)
    truth = random_mixture(rng, 3, 4)
    rows, fresh = truth.sample(6000, rng), truth.sample(4000, rng)
    rows[np.arange(6000), rng.integers(4, size=6000)] = np.nan
    assert 0 < np.mean(truth.log_density(fresh) - fitted(rows).log_density(fresh)) < 0.08


def test_a_class_borrows_a_band_in_which_it_was_never_observed():
    rng = np.random.default_rng(3)
    rows = rng.normal(size=(3000, 1)) + 0.1 * rng.normal(size=(3000, 2))
    lacking = Sample.of(rows[:100] * [1, np.nan], np.ones(100))
    mixture = adapt(place_kernels([lacking, Sample.of(rows[100:], np.ones(2900))]), lacking)
    on_the_locus, off_it = mixture.log_density(np.array([[0.5, 0.5], [0.5, -0.5]]))
    assert on_the_locus > off_it + 5


def test_kernels_do_not_settle_on_rounded_values():
    rows = np.random.default_rng(4).normal(0, 2, (4000, 2)).round()
    on_a_value, between = fitted(rows).log_density(np.array([[0.0, 0.0], [0.5, 0.5]]))
    assert on_a_value - between < 0.5


def test_wild_values_have_a_finite_density():
    mixture = random_mixture(np.random.default_rng(5), 4, 16)
    rows = np.full((2, 16), 1e300)
    rows[1, 1:] = NOT_DETECTED
    assert np.isfinite(mixture.log_density(rows)).all()


def test_a_column_without_measurements_is_refused():
    rows = np.random.default_rng(6).normal(size=(100, 2))
    rows[:, 1] = NOT_DETECTED
    with pytest.raises(InputError, match="Column 1 is constant or empty"):
        fitted(rows)
