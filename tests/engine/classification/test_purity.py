import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

from pdfe.classification.purity import HeldOut
from pdfe.classification.roc import trace_roc

PRIOR, SHIFT = 0.02, 3


def held_out(seed, rows=6000):
    """Scores that are unit Gaussians, the target's moved by SHIFT."""
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < 0.2
    return HeldOut.of(trace_roc(truth, rng.normal(size=rows) + SHIFT * truth), truth, None)


def true_purity(threshold):
    found, false = (
        PRIOR * stats.norm.sf(logit(threshold), SHIFT),
        (1 - PRIOR) * stats.norm.sf(logit(threshold)),
    )
    return found / (found + false)


def test_the_highest_purity_on_offer_holds_nine_times_in_ten_and_is_not_timid():
    offers = [(each.highest_purity(PRIOR), each) for each in map(held_out, range(60))]
    true = np.array([true_purity(each.threshold_for_purity(purity, PRIOR)) for purity, each in offers])
    granted = np.array([purity for purity, _ in offers])
    assert (true >= granted).mean() >= 0.95
    assert np.median(true - granted) < 0.15


@pytest.mark.parametrize("threshold", expit([1.5, 3.0]))
def test_the_stated_range_covers_the_true_purity(threshold):
    stated = [held_out(seed).expected(threshold, PRIOR) for seed in range(40)]
    assert np.mean([each.low <= true_purity(threshold) <= each.high for each in stated]) >= 0.9
    plenty = held_out(0, rows=400_000).expected(threshold, PRIOR)
    assert plenty.purity == pytest.approx(true_purity(threshold), abs=0.015)
    assert stated[0].completeness == pytest.approx(stats.norm.sf(logit(threshold), SHIFT), abs=0.04)


def test_a_threshold_that_selects_nothing_has_no_purity():
    assert "not known" in str(held_out(0).expected(1.0, PRIOR))
