import numpy as np
import pytest

from pdfe.core.missing import NOT_DETECTED, is_undetected
from pdfe.photometry.depth import TrainedRange


def test_sliding_keeps_colours_gaps_and_other_columns():
    trained = TrainedRange(np.array([15.0, 15, 15, 0]), np.array([23.0, 22, 21, 5]), np.arange(4) < 3)
    slid = trained.slide(np.array([[NOT_DETECTED, 23, 22.5, 1], [16, 14, 14.5, 1], [20, 20, 20, 9]]))
    np.testing.assert_array_equal(slid.values, [[np.nan, 21.5, 21, 1], [17, 15, 15.5, 1], [20, 20, 20, 9]])
    assert is_undetected(slid.values[0, 0])
    assert (slid.distance.tolist(), slid.extrapolated.all()) == ([1.5, -1, 0], True)


def test_draws_that_spill_over_a_magnitude_limit_give_the_limit():
    rng = np.random.default_rng(0)
    r = 21 - rng.exponential(1.5, 30_000)
    draws = np.column_stack([r + rng.normal(1, 0.5, len(r)), r + 0.03 * rng.standard_t(3, len(r))])
    assert np.quantile(draws[:, 1], 0.999) > 21.08
    high = TrainedRange.of_draws(draws, [True, True]).high
    assert high == pytest.approx([np.quantile(draws[:, 0], 0.999), 21], abs=0.03)


def test_draws_that_thin_out_give_their_own_end():
    draws = np.random.default_rng(0).normal(20, 0.3, (30_000, 2))
    assert TrainedRange.of_draws(draws, [True, True]).high == pytest.approx(20 + 3.09 * 0.3, abs=0.06)
