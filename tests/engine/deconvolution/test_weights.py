"""How much a row counts: by its weight, and not by its copies."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

import pdfe
from pdfe.deconvolution.noisy import add_noise
from pdfe.errors import InputError

DATA = add_noise(np.random.default_rng(0).gamma(3, size=(300, 2)), 0, 1)
X, E = DATA.observed.to_numpy(), DATA.errors
WEIGHTS = np.random.default_rng(1).uniform(0.2, 3, 300)


@pytest.fixture(params=["pooled", "published"])
def logs(request):
    return lambda rows, errors, weights=None: (
        pdfe.EDR(request.param).fit(rows, errors=errors, sample_weight=weights).logpdf(X[:, : rows.shape[1]])
    )


def test_equal_weights_change_nothing(logs):
    assert_array_equal(logs(X, E, np.full(300, 0.3)), logs(X, E))


def test_a_weight_of_zero_leaves_the_row_out(logs):
    kept = np.arange(300) % 3 > 0
    assert_allclose(logs(X, E, WEIGHTS * kept), logs(X[kept], E[kept], WEIGHTS[kept]), atol=1e-6)


def test_the_scale_of_the_weights_and_the_order_of_the_rows_are_immaterial(logs):
    assert_allclose(logs(X[::-1], E[::-1], 1e6 * WEIGHTS[::-1]), logs(X, E, WEIGHTS), atol=1e-6)


@pytest.mark.parametrize("width", [1, 2])
def test_copies_count_once(logs, width):
    rows, errors = X[:, :width], E[:, :width]
    copied = np.repeat(np.arange(300), np.random.default_rng(0).integers(1, 5, 300))
    assert_allclose(logs(rows[copied], errors[copied]), logs(rows, errors), atol=1e-6)


@pytest.mark.parametrize("form", ["pooled", "published"])
def test_weights_undo_a_thinning(form):
    rng = np.random.default_rng(0)
    true = rng.normal(size=1800)
    chance = np.where(true > 0, 0.25, 1)
    kept = rng.random(len(true)) < chance
    data = add_noise(true[kept], 0.05, 0.3)
    model = pdfe.EDR(form).fit(data.observed, errors=data.errors, sample_weight=1 / chance[kept])
    assert model.pdf([-1, 1]) == pytest.approx(norm.pdf([-1, 1]), abs=0.05)


def test_ties_of_rounded_values_keep_their_mass():
    rounded = np.random.default_rng(0).normal(size=(3000, 2)).round()
    draws = pdfe.EDR(n_kernels=1).fit(rounded, errors=0.3).sample(10_000)
    assert_allclose(draws.std(axis=0), 1, atol=0.15)


def test_the_score_is_the_weighted_mean():
    model = pdfe.EDR(n_kernels=1, h=0.05).fit(X, errors=E)
    expected = model.logpdf(X, E) @ WEIGHTS / WEIGHTS.sum()
    assert model.score(X, errors=E, sample_weight=WEIGHTS) == pytest.approx(expected)


def test_too_few_rows_with_weight_are_refused():
    with pytest.raises(InputError, match="at least 6 rows"):
        pdfe.EDR().fit(X, sample_weight=np.arange(300) < 3)
