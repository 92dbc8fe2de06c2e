import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from pdfe.conditional.predictions import Predictions


def random_predictions(seed):
    rng = np.random.default_rng(seed)
    return Predictions.normalised(np.cumsum(rng.uniform(0.1, 1, 12)), rng.uniform(0.01, 1, (4, 12)))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.floats(0, 1))
def test_quantile_inverts_cdf(seed, level):
    predictions = random_predictions(seed)
    assert predictions.cdf(predictions.quantile(level)) == pytest.approx(level, abs=1e-9)


def test_loss_and_bins_agree_with_quadrature():
    predictions = random_predictions(0)
    grid = np.linspace(*predictions.nodes[[0, -1]], 20_001)
    density = predictions.pdf(grid)
    assert predictions.losses(grid[500]) == pytest.approx(
        np.trapezoid(density**2, grid) - 2 * density[:, 500], abs=1e-6
    )
    first_half = np.trapezoid(density[:, :10_001], grid[:10_001]) / (grid[10_000] - grid[0])
    assert predictions.binned(grid[::10_000])[:, 0] == pytest.approx(first_half, abs=1e-6)


def test_a_mixture_of_narrow_and_wide_densities_keeps_their_shares():
    narrow = Predictions(np.array([0.5, 0.501]), np.array([[1000.0, 1000.0]]))
    wide = Predictions(np.array([0.0, 2.0]), np.array([[0.5, 0.5]]))
    mixed = Predictions.mixture([narrow, wide], np.array([[0.3, 0.7]]))
    assert [mixed.cdf(value)[0] for value in (0.5, 0.501, 1)] == pytest.approx([0.175, 0.47535, 0.65])


def test_the_best_value_is_not_a_high_spike_that_holds_little():
    nodes = np.linspace(0, 3, 3001)
    heights = 0.07 * norm.pdf(nodes, 0.5, 0.005) + 0.93 * norm.pdf(nodes, 2, 0.1)
    best, second, odds = Predictions.normalised(nodes, np.array([heights, norm.pdf(nodes, 1, 0.1)])).peaks()
    assert best == pytest.approx([2, 1], abs=0.01)
    assert second == pytest.approx([0.5, np.nan], abs=0.01, nan_ok=True)
    assert odds == pytest.approx([0.07 / 0.93, 0], abs=1e-3)
