import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_curve

from pdfe.classification.roc import AucBootstrap, trace_roc, youden_threshold

scores = st.lists(st.floats(-800, 800) | st.sampled_from([-1.0, 0.0, 40.0]), min_size=1, max_size=12)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(scores, scores)
def test_no_threshold_has_a_higher_j(positives, negatives):
    truth = np.repeat([True, False], [len(positives), len(negatives)])
    log_ratio = np.array(positives + negatives)
    ratio = expit(log_ratio)

    def j(threshold):
        return (ratio[truth] >= threshold).mean() - (ratio[~truth] >= threshold).mean()

    assert j(youden_threshold(trace_roc(truth, log_ratio))) == pytest.approx(max(map(j, ratio)))


@settings(derandomize=True, deadline=None, max_examples=100)
@given(scores, scores)
def test_the_curve_is_scikit_learns(positives, negatives):
    truth = np.repeat([True, False], [len(positives), len(negatives)])
    log_ratio = np.array(positives + negatives)
    fpr, tpr, cuts = roc_curve(truth, log_ratio, drop_intermediate=False)
    np.testing.assert_allclose(trace_roc(truth, log_ratio), [fpr, tpr, expit(cuts)])


def test_scores_that_are_nan_are_refused():
    with pytest.raises(ValueError, match="NaN"):
        trace_roc(np.array([True, False, False]), np.array([1.0, np.nan, 0.0]))


@pytest.mark.parametrize("n", [300, 20_000])
def test_bootstrap_scatters_as_delongs_variance_says_even_with_ties(n):
    rng = np.random.default_rng(0)
    truth = rng.random(n) < 0.2
    score = np.round(rng.normal(size=n) + truth)
    beaten = stats.percentileofscore(score[~truth], score[truth], "mean") / 100
    beating = stats.percentileofscore(score[truth], score[~truth], "mean") / 100
    deviation = np.sqrt(beaten.var() / len(beaten) + beating.var() / len(beating))

    resampled = AucBootstrap(truth)(score)

    assert resampled.mean() == pytest.approx(beaten.mean(), abs=deviation / 5)
    assert resampled.std() == pytest.approx(deviation, rel=0.12)


def test_a_thinned_curve_keeps_its_ends_its_area_and_its_best_j():
    rng = np.random.default_rng(0)
    truth = rng.random(50_000) < 0.2
    roc = trace_roc(truth, rng.normal(size=50_000) + 2 * truth)
    thin = roc.thinned()
    assert len(thin.fpr) <= 502
    assert (thin.fpr[0], thin.fpr[-1], thin.j.max()) == (0, 1, roc.j.max())
    assert thin.auc == pytest.approx(roc.auc, abs=1e-4)
