"""What a classifier does where its knowledge ends."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import roc_auc_score
from sklearn.mixture import GaussianMixture

import pdfe

BANDS = ["u", "g", "r", "i"]


def sky(n, seed, brightest=17, faintest=21):
    """Narrow stars and broad quasars, whose colours do not depend on their brightness."""
    rng = np.random.default_rng(seed)
    quasar = rng.random(n) < 0.3
    along = rng.normal(0, 0.3, (n, 1))
    stars = [1.5, 0.6, 0.25] + along * [1, 0.6, 0.3] + rng.normal(0, 0.06, (n, 3))
    quasars = [0.5, 0.3, 0.15] + rng.standard_t(4, (n, 3)) * [0.35, 0.2, 0.12]
    ug, gr, ri = np.where(quasar[:, None], quasars, stars).T
    r = rng.uniform(brightest, faintest, n)
    table = pd.DataFrame({"u": r + gr + ug, "g": r + gr, "r": r, "i": r - ri})
    return table, np.where(quasar, "QSO", "STAR")


@pytest.fixture(scope="module", params=[False, True], ids=["magnitudes", "colours"])
def model(request):
    variables = pdfe.Variables(BANDS, colours=True) if request.param else None
    return pdfe.DensityClassifier(target="QSO", variables=variables).fit(*sky(9000, 0))


@pytest.mark.parametrize("span", [(21.3, 23), (15, 16.7)])
def test_rows_beyond_the_trained_depth_are_classed_by_their_colours(model, span):
    table, y = sky(3000, 1, *span)
    scored = pdfe.score_catalogue(model, table)
    assert scored["extrapolated"].all()
    assert scored["reason"].notna().mean() < 0.02
    inside, inside_y = sky(3000, 1)
    best = roc_auc_score(inside_y == "QSO", model.log_ratio(inside))
    assert roc_auc_score(y == "QSO", model.log_ratio(table)) > best - 0.02


def test_the_edge_is_no_cliff(model):
    r = np.linspace(20.5, 21.5, 2001)[:, None]
    ratio = model.ratio(pd.DataFrame(r + np.array([1.4, 0.4, 0, -0.18]), columns=BANDS))
    assert np.abs(np.diff(ratio)).max() < 0.02


def test_the_further_a_row_lies_past_the_depth_the_less_its_colours_say(model):
    r = np.array([[21.5], [22.5], [23.5]])
    log_ratio = model.log_ratio(pd.DataFrame(r + np.array([0.8, 0.3, 0, -0.15]), columns=BANDS))
    assert log_ratio[0] > log_ratio[1] > log_ratio[2] > log_ratio[0] / 2 > 0


def test_rows_like_the_trainings_keep_their_score_and_have_uniform_typicality(model):
    scored = pdfe.score_catalogue(model, sky(10_000, 2)[0])
    assert scored["reason"].notna().mean() <= 0.002
    assert scored["extrapolated"].mean() < 0.01
    assert stats.kstest(scored["typicality"], "uniform").statistic < 0.04


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda stars: stars + 9, "over 3 mag fainter"),
        (lambda stars: stars * 0 + 30, "over 3 mag fainter"),
        (lambda stars: stars - 9, "over 3 mag brighter"),
        (lambda stars: 10 ** (9 - 0.4 * stars), ""),
        *[
            (lambda stars, band=band, by=by: stars.assign(**{band: stars[band] + by}), "")
            for band in BANDS
            for by in (-6, 6)
        ],
    ],
)
def test_spoilt_stars_do_not_become_candidates(model, spoil, reason):
    table, y = sky(1000, 3)
    spoilt = spoil(table[y == "STAR"])
    scored = pdfe.score_catalogue(model, spoilt, filters=BANDS)
    assert (scored["predicted"] == "QSO").mean() <= 0.01
    assert not reason or scored["reason"].str.startswith(reason).all()
    refused = spoilt[scored["reason"].notna() & scored["typicality"].notna()]
    assert (model.predict(refused) != "QSO").all()
    assert (model.predict_proba(refused)[:, 0] < 0.3).all()


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 59), min_size=1, max_size=40))
def test_a_rows_scores_do_not_depend_on_its_company(model, picked):
    table = sky(60, 4, 15, 25)[0]
    table.loc[::7, "g"] += 5
    table.loc[::11, "u"] = 99
    whole, part = (pdfe.score_catalogue(model, rows) for rows in (table, table.iloc[picked]))
    pd.testing.assert_frame_equal(part, whole.iloc[picked], rtol=1e-10, check_dtype=False)


def test_other_variables_are_marked_beyond_their_range_and_not_moved():
    rng = np.random.default_rng(0)
    y = rng.random(3000) < 0.5
    table = pd.DataFrame({"size": rng.uniform(0, 1, 3000) + 0.2 * y, "speed": rng.uniform(0, 1, 3000)})
    model = pdfe.DensityClassifier(GaussianMixture()).fit(table, y)
    scored = pdfe.score_catalogue(model, pd.DataFrame({"size": [0.6, 1.3, 1.4, 50], "speed": 0.5}))
    assert scored["extrapolated"].tolist() == [False, True, True, True]
    assert scored["ratio"][2] > scored["ratio"][1]
    assert scored["reason"].fillna("").tolist() == ["", "", "", "no class explains it"]
