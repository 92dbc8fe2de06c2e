import numpy as np
import pandas as pd
import pytest
from astropy.coordinates import SkyCoord
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

import pdfe
from pdfe.core.missing import is_undetected
from sample_data.draw import draw

BANDS = list("ugriz")


@pytest.fixture(scope="module")
def sample():
    return pdfe.sample_catalogue()


def test_the_bundled_file_is_what_the_script_draws(sample):
    pd.testing.assert_frame_equal(sample, draw(), atol=2e-4)


@pytest.mark.parametrize("band", BANDS)
def test_errors_describe_the_noise_and_grow_towards_the_faint_end(sample, band):
    pulls = (sample[band] - sample[f"true_{band}"]) / sample[f"err_{band}"]
    assert stats.kstest(pulls, "norm").statistic < 0.015
    assert stats.spearmanr(sample[f"true_{band}"], sample[f"err_{band}"]).statistic > 0.9


def test_redshifts_suit_their_classes(sample):
    redshift = sample.groupby("class")["redshift"]
    assert redshift.get_group("STAR").abs().max() < 0.005
    assert redshift.get_group("GALAXY").between(0, 2).all()
    assert redshift.get_group("QSO").between(0, 7).all()


def test_quasars_lose_their_ultraviolet_excess_beyond_redshift_three(sample):
    quasars = sample[sample["class"] == "QSO"]
    colour = quasars["u"] - quasars["g"]
    assert colour[quasars["redshift"].between(0.8, 2)].median() < 0.4
    assert colour[quasars["redshift"] > 3].median() > 1.5


@pytest.mark.parametrize(("bands", "real_auc"), [("gr", 0.929), ("ugriz", 0.966)])
def test_classes_overlap_about_as_much_as_in_dr17(sample, bands, real_auc):
    magnitudes = sample[list(bands)].to_numpy()
    X, y = np.hstack([magnitudes, np.diff(magnitudes)]), sample["class"] == "QSO"
    model = HistGradientBoostingClassifier(max_iter=40, random_state=0).fit(X[:20_000], y[:20_000])
    assert roc_auc_score(y[20_000:], model.decision_function(X[20_000:])) == pytest.approx(real_auc, abs=0.01)


def test_faint_bands_are_non_detections_although_they_keep_their_numbers(sample):
    assert sample[BANDS].notna().all(axis=None)
    undetected = is_undetected(pdfe.Variables.describe(sample, BANDS).magnitudes(sample))
    np.testing.assert_array_equal(undetected, sample[[f"undetected_{band}" for band in BANDS]])
    assert 0.15 < undetected[:, 0].mean() < 0.25  # a fifth of DR17 is below detection in u
    assert undetected.any(axis=0).all()
    assert sample["u"][undetected[:, 0]].min() > sample["u"].median()


def test_stars_lie_nearer_to_the_milky_way_than_quasars(sample):
    assert pdfe.guess_roles(sample).positions == ("ra", "dec")
    latitude = pd.Series(SkyCoord(sample["ra"], sample["dec"], unit="deg").galactic.b.deg)
    medians = latitude.groupby(sample["class"]).median()
    assert medians["STAR"] + 5 < medians["QSO"] == pytest.approx(medians["GALAXY"], abs=1)
