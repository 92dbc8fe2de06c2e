import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pdfe
from pdfe_app.components import Note
from pdfe_app.state import Catalogue
from tests import figures
from tests.figures import cards, marks, press, same_as_script, widget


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
def open_tab(explore):
    def open_table(frame, **settings):
        explorer = explore(frame)
        explorer.view("Errors").param.update(**settings)
        return figures.open_tab(explorer, "Errors")

    return open_table


def unlabelled():
    return table().drop(columns="class")


def test_one_class_gets_its_true_width_back_and_the_script_agrees(open_tab):
    view = open_tab(table(), population="QSO")
    curves, shown = marks(view, "edr-distribution"), cards(view)
    assert curves["before"].y.max() < 2
    assert curves["after"].y.max() == pytest.approx(1 / (0.1 * np.sqrt(2 * np.pi)), rel=0.3)
    assert shown["edr-before"].chart.limits() == shown["edr-after"].chart.limits()
    assert [shown[key].chart.title.split()[0] for key in ("edr-before", "edr-after")] == ["Before", "After"]
    assert f"{same_as_script(view)[1]['using'].auc:.3f}" in marks(view, "edr-roc")["used"].label


@pytest.mark.parametrize("settings", [{"h": 0.256}, {"form": "published"}])
def test_the_roc_uses_the_form_and_the_width_on_screen(open_tab, settings):
    view = open_tab(table(400), **settings)
    classifier = view.result.compared[1].classifier
    assert {(each.form, each.h) for each in classifier.densities_.values()} == {(view.form, view.h)}


def test_the_roc_of_a_large_catalogue_keeps_a_rare_target_whole(monkeypatch):
    monkeypatch.setattr("pdfe.inspection.noise.COMPARED_ROWS", 150)
    frame = table()
    frame = frame.drop(frame.index[frame["class"] == "QSO"][100:])
    ignoring, using = pdfe.compare_errors(pdfe.Analysis(frame), h=0.016)
    assert (using.truth.sum(), len(using.truth)) == (30, 75)
    assert_array_equal(ignoring.test, using.test)


def test_scrubbing_and_new_axes_fit_nothing(open_tab, monkeypatch):
    view = open_tab(unlabelled())
    last = marks(view, "edr-distribution")["after"].y
    monkeypatch.setattr(pdfe.EDR, "fit", lambda *_, **__: pytest.fail("fitted again"))
    view.iteration = 0
    curves, points = marks(view, "edr-distribution"), marks(view, "edr-pulled")
    assert_array_equal(curves["after"].y, curves["before"].y)
    assert_allclose(points["moved"].y, points["observed"].y)
    view.param.update(iteration=None, x="g-r", y="(none)")
    assert_allclose(marks(view, "edr-distribution")["after"].y, last)
    assert "edr-regression" not in cards(view) and "classes" in cards(view)["edr-roc"].message


def test_a_catalogue_without_errors_is_offered_noise_and_shows_its_truth(open_tab):
    view = open_tab(table().drop(columns=["e_g", "e_r"]))
    assert not cards(view) and any("for g, r" in note.text for note in view.panel.select(Note))
    press(view, "Add noise and remove it")
    assert cards(view)["edr-after"].simulated and len(marks(view, "edr-after")["truth"].x)
    same_as_script(view)


def test_another_catalogue_opens_without_the_noise_and_at_the_last_step(open_tab, tmp_path):
    view = open_tab(unlabelled(), noise=True, iteration=0, h=0.016)
    unlabelled()[:200].to_csv(path := tmp_path / "other.csv", index=False)
    view.store.load(Catalogue.read([path]))
    assert cards(view)["edr-after"].title == "After deconvolution" and not cards(view)["edr-after"].simulated


def test_noise_for_other_columns_follows_their_scale():
    frame = pd.DataFrame(np.random.default_rng(0).normal(0, [1e-17, 1e6], (300, 2)), columns=["size", "mass"])
    noisy = pdfe.with_noise(pdfe.Analysis(frame, list(frame))).catalogue
    assert_allclose((noisy[list(frame)] - frame).std() / frame.std(), 0.3, atol=0.05)


def test_a_pair_can_be_corrected(open_tab):
    view = open_tab(unlabelled().rename(columns={"e_r": "wobble"}), form="published")
    assert not cards(view)
    widget(view, "Errors of").value = "r"
    widget(view, "are in").value = "wobble"
    assert view.store.catalogue.roles.errors == {"g": "e_g", "r": "wobble"}
    assert cards(view)["edr-before"].caption.startswith("700 rows")


def test_rows_that_lack_a_band_count(open_tab):
    frame = unlabelled()
    frame.loc[:99, "g"] = np.nan
    view = open_tab(frame, h=0.016)
    assert cards(view)["edr-before"].caption.startswith("700 rows")
    assert np.isfinite(marks(view, "edr-pulled")["observed"].y).all()


def test_negative_errors_name_their_column(open_tab):
    frame = unlabelled()
    frame.loc[3, "e_r"] = -0.2
    assert "e_r" in open_tab(frame).problem.text


@pytest.mark.parametrize("settings", [{"form": "published"}, {"source": "three_peaks"}, {"h": 0.016}])
def test_the_density_on_screen_goes_to_grid_and_strips(open_tab, settings):
    view = open_tab(unlabelled(), iteration=3, **settings)
    press(view, "Send to Grid & strips")
    handed = view.store.handed
    assert view.store.tab == "Grid & strips" and "step 3" in handed.name
    exec(handed.script, names := {})
    pd.testing.assert_frame_equal(names["X"], handed.X)


def test_the_draws_stay_when_the_strips_are_straightened(explore):
    explorer = explore(unlabelled())
    explorer.view("Errors").h = 0.016
    press(figures.open_tab(explorer, "Errors"), "Send to Grid & strips")
    grid = figures.open_tab(explorer, "Grid & strips", estimator="paper")
    assert grid.result.strips.straight and len(grid.result.strips.X) == 5000
    same_as_script(grid)
