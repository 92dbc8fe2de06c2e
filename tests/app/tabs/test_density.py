import re

import numpy as np
import pandas as pd
import pytest

from pdfe_app.tabs.density.view import MODES
from tests.catalogues import AWKWARD, small_catalogue
from tests.figures import cards, marks, open_tab, same_as_script, widget, zoom


def vertices(line):
    points = np.column_stack([line.x, line.y])
    return points[np.isfinite(points).all(axis=1)]


@pytest.mark.parametrize(("count", "label"), [(1, "class"), (2, None), (4, None), (10, "class")])
def test_every_mode_draws_or_says_why_not(explore, count, label):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(900, count)).cumsum(axis=1)).add_prefix("v")
    explorer = explore(
        frame.assign(**{"class": np.where(frame["v0"] + rng.normal(size=900) > 0, "QSO", "STAR")})
    )
    view = open_tab(explorer, "Density", columns=list(frame), label=label, estimator="paper")
    for view.mode in MODES.values():
        assert not view.problem.text
        too_few = count < 3 and view.mode in ("slices", "bubbles")
        assert {"three variables" in card.message for card in cards(view).values()} == {too_few}
    assert marks(view, "corner")["titles"].text == list(frame)


@pytest.mark.parametrize("mode", ["marginal", "slices"])
def test_the_boundary_lies_where_the_classifier_changes_its_mind(explorer, mode):
    view = open_tab(explorer, "Density", columns=["u", "g"] if mode == "marginal" else ["u", "g", "r", "i"])
    view.param.update(mode=mode, x="g", y="u")
    boundary = vertices(marks(view, "densities")["boundary"])
    held = {
        name: float(value)
        for name, value in re.findall(r"(\w) = ([\d.]+)", cards(view)["densities"].chart.title)
    }
    classifier = view.setup.analysis.evaluation().classifier
    ratio = classifier.ratio(pd.DataFrame(boundary, columns=["g", "u"]).assign(**held))
    assert len(boundary) > 20
    assert np.median(np.abs(ratio - classifier.threshold_)) < 0.01


def test_choosing_a_variable_that_is_on_another_axis_swaps_them(explorer):
    view = open_tab(explorer, "Density", columns=["u", "g", "r"])
    widget(view, "y axis").value = "u"
    chart = cards(view)["densities"].chart
    assert (chart.x.label, chart.y.label) == ("g (mag)", "u (mag)")
    explorer.store.columns = ["u", "i"]
    assert [widget(view, f"{axis} axis").value for axis in "xy"] == ["i", "u"]


def test_one_class_alone_gets_every_contour_labelled(explorer):
    view = open_tab(explorer, "Density", colours=True)
    view.param.update(only="QSO", dots=True)
    drawn = marks(view, "densities")
    assert "STAR contours" not in drawn
    assert drawn["QSO labels"].text == ["95%", "80%", "50%", "20%"]
    assert len(drawn["rows 0"].x) == (small_catalogue()["class"] == "QSO").sum()


def test_the_boundary_follows_the_threshold_of_classify_and_nothing_is_fitted_again(explorer):
    view = open_tab(explorer, "Density", columns=["u", "g"])
    densities = view.result.maps.densities
    open_tab(explorer, "Classify").param.update(rule="manual", threshold=0.9)
    open_tab(explorer, "Density")
    boundary = pd.DataFrame(vertices(marks(view, "densities")["boundary"]), columns=["u", "g"])
    assert np.median(view.setup.analysis.evaluation().classifier.ratio(boundary)) == pytest.approx(
        0.9, abs=0.01
    )
    assert view.result.maps.densities is densities
    assert "ratio = 0.90" in same_as_script(view)[0]


@pytest.mark.parametrize("mode", MODES.values())
def test_the_script_remakes_the_numbers_and_figures_on_screen(explore, mode):
    explorer = explore(small_catalogue(1200).rename(columns=AWKWARD).replace({"STAR": "a", "GALAXY": "b"}))
    view = open_tab(explorer, "Density", columns=[*AWKWARD.values()])
    view.param.update(mode=mode, percentile=30, hidden=40, dots=True, azimuth=10, zoom=2)
    if mode == "corner":
        view.only = "a"
        zoom(cards(view)["corner"])
    printed = same_as_script(view)[0].splitlines()
    on_screen = " ".join(card.caption + str(card.legend) for card in cards(view).values())
    assert len(printed) == (2 if mode == "slices" else 1)
    assert all(line in on_screen for line in printed) or mode in ("corner", "bubbles")


def test_an_exported_slice_says_where_it_was_cut(explorer, tmp_path):
    view = open_tab(explorer, "Density", columns=["u", "g", "r", "i"])
    view.mode = "slices"
    card = cards(view)["densities"]
    card.export(path := tmp_path / "slice.svg")
    assert card.title.startswith("Slice at r = 19.") and f"{card.title}; i = 19." in path.read_text()


def test_names_reach_the_3d_plot_as_text(explore):
    view = open_tab(
        explore(small_catalogue(1200).rename(columns=AWKWARD)), "Density", columns=[*AWKWARD.values()]
    )
    view.mode = "bubbles"
    assert cards(view)["bubbles"].body.figure["layout"]["scene"]["xaxis"]["title"]["text"] == "‹b›u‹/b›"
