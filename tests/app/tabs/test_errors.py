import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pdfe
from pdfe_app.state import Catalogue, Store
from pdfe_app.tabs.errors.view import ErrorsView


def table(n=700):
    """Two classes whose g-r is 0 or 1, give or take 0.1, seen through errors of about 0.2 in each band."""
    rng = np.random.default_rng(0)
    quasar, r = rng.random(n) < 0.5, rng.normal(20, 0.5, n)
    g, errors = r + rng.normal(~quasar, 0.1), rng.uniform(0.05, 0.35, (2, n))
    g, r = rng.normal([g, r], errors)
    return pd.DataFrame(
        {"class": np.where(quasar, "QSO", "STAR"), "g": g, "r": r, "e_g": errors[0], "e_r": errors[1]}
    )


@pytest.fixture
def open_tab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def open_table(frame, **settings):
        frame.to_csv("rows.csv", index=False)
        view = ErrorsView(Store(Catalogue.read([tmp_path / "rows.csv"])))
        view.param.update(**settings)
        view.set_visible(True)
        return view

    return open_table


def unlabelled():
    return table().drop(columns="class")


def marks(view, card):
    return view._cards[card].chart.marks


def run(script):
    exec(script, names := {})
    return names


def test_one_class_gets_its_true_width_back_and_the_script_agrees(open_tab):
    view = open_tab(table(), population="QSO")
    curves = marks(view, "distribution")
    assert curves["before"].y.max() < 2
    assert curves["after"].y.max() == pytest.approx(1 / (0.1 * np.sqrt(2 * np.pi)), rel=0.3)
    assert view._cards["before"].chart.limits() == view._cards["after"].chart.limits()
    names = run(view.script())
    assert_array_equal(names["film"].distribution(names["step"]).marks["after"].y, curves["after"].y)
    assert f"{names['using'].auc:.3f}" in marks(view, "roc")["used"].label


def test_the_roc_of_a_large_catalogue_keeps_a_rare_target_whole(open_tab, monkeypatch):
    monkeypatch.setattr("pdfe_app.tabs.errors.work.ROC_ROWS", 150)
    frame = table()
    frame = frame.drop(frame.index[frame["class"] == "QSO"][100:])
    view = open_tab(frame, h=0.016)
    ignoring, using = view.result.job.evaluations()
    assert (using.truth.sum(), len(using.truth)) == (30, 75)
    names = run(view.script())
    assert (names["ignoring"].auc, names["using"].auc) == (ignoring.auc, using.auc)


def test_scrubbing_and_new_axes_fit_nothing(open_tab, monkeypatch):
    view = open_tab(unlabelled())
    last = marks(view, "distribution")["after"].y
    monkeypatch.setattr(pdfe.EDR, "fit", lambda *_, **__: pytest.fail("fitted again"))
    view.iteration = 0
    curves, points = marks(view, "distribution"), marks(view, "pulled")
    assert_array_equal(curves["after"].y, curves["before"].y)
    assert_allclose(points["moved"].y, points["observed"].y)
    view.param.update(iteration=None, x="g-r", y="(none)")
    assert_allclose(marks(view, "distribution")["after"].y, last)
    assert not view._cards["regression"].visible and "needs classes" in view._cards["roc"].message


def test_a_catalogue_without_errors_is_offered_noise_and_shows_its_truth(open_tab):
    view = open_tab(table().drop(columns=["e_g", "e_r"]))
    assert view._offer.visible and "g, r" in view._reason.text
    view.noise = True
    assert not view._offer.visible and view._cards["after"].simulated
    assert marks(view, "after")["truth"].xs
    names = run(view.script())
    assert_array_equal(names["model"].kernels_.means, view.result.film.model.kernels_.means)
    assert f"{names['ignoring'].auc:.3f}" in marks(view, "roc")["ignored"].label


def test_noise_for_other_columns_follows_their_scale(open_tab):
    frame = pd.DataFrame(np.random.default_rng(0).normal(0, [1e-17, 1e6], (300, 2)), columns=["flux", "mass"])
    view = open_tab(frame, noise=True, form="published")
    data = run(view.script())["data"]
    assert_allclose((data.observed - data.true).std() / frame.std(), 0.3, atol=0.05)


def test_a_pair_can_be_corrected(open_tab):
    view = open_tab(unlabelled().rename(columns={"e_r": "wobble"}), form="published")
    assert view.result.film is None
    view._band.value = "r"
    view._pair.value = "wobble"
    assert view.store.catalogue.roles.errors == {"g": "e_g", "r": "wobble"}
    assert view.result.rows == 700


def test_rows_that_lack_a_band_count(open_tab):
    frame = unlabelled()
    frame.loc[:99, "g"] = np.nan
    view = open_tab(frame, h=0.016)
    assert view.result.rows == 700
    assert np.isfinite(marks(view, "pulled")["observed"].y).all()


def test_negative_errors_name_their_column(open_tab):
    frame = unlabelled()
    frame.loc[3, "e_r"] = -0.2
    assert "e_r" in open_tab(frame).problem.text


@pytest.mark.parametrize("settings", [{"form": "published"}, {"source": "three_peaks"}, {"h": 0.016}])
def test_the_density_on_screen_goes_to_grid_and_strips(open_tab, settings):
    view = open_tab(unlabelled(), iteration=3, **settings)
    view._send_to_strips()
    guest = view.store.handed
    assert view.store.tab == "Grid & strips" and "step 3" in guest.name
    pd.testing.assert_frame_equal(run(guest.script)["X"], guest.X)
