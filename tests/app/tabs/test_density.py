import numpy as np
import pandas as pd
import pytest

from pdfe_app.components import Card
from pdfe_app.tabs.density.view import MODES
from tests.catalogues import AWKWARD, small_catalogue


def open_density(explorer, **choices):
    explorer.store.choose(**choices)
    explorer.store.tab = "Density"
    return explorer.view("Density")


def cards(view):
    return [card for card in view.panel.select(Card) if card.visible]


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
    view = open_density(explorer, columns=list(frame), label=label, estimator="paper")
    for view.mode in MODES.values():
        assert not view.problem.text
        too_few = count < 3 and view.mode in ("slices", "bubbles")
        assert {"three variables" in card.message for card in cards(view)} == {too_few}
    assert view.result.charts["corner"].marks["titles"].text == list(frame)


@pytest.mark.parametrize("mode", ["marginal", "slices"])
def test_the_boundary_lies_where_the_classifier_changes_its_mind(explorer, mode):
    view = open_density(explorer, columns=["u", "g"] if mode == "marginal" else ["u", "g", "r", "i"])
    view.param.update(mode=mode, x="g", y="u")
    boundary = vertices(view.result.charts["map"].marks["boundary"])
    held = {} if mode == "marginal" else dict(zip("ri", view.result.at[2:], strict=True))
    classifier = view.setup.evaluation().classifier
    ratio = classifier.ratio(pd.DataFrame(boundary, columns=["g", "u"]).assign(**held))
    assert len(boundary) > 20
    assert np.median(np.abs(ratio - classifier.threshold_)) < 0.01


def test_choosing_a_variable_that_is_on_another_axis_swaps_them(explorer):
    view = open_density(explorer, columns=["u", "g", "r"])
    view._axes[1].value = "u"
    chart = view.result.charts["map"]
    assert (chart.x.label, chart.y.label) == ("g (mag)", "u (mag)")
    explorer.store.columns = ["u", "i"]
    assert [widget.value for widget in view._axes[:2]] == ["i", "u"]


def test_one_class_alone_gets_every_contour_labelled(explorer):
    view = open_density(explorer, colours=True)
    view.param.update(only="QSO", dots=True)
    marks = view.result.charts["map"].marks
    assert "STAR contours" not in marks
    assert marks["QSO labels"].text == ["95%", "80%", "50%", "20%"]
    assert len(marks["QSO objects"].x) == (small_catalogue()["class"] == "QSO").sum()


@pytest.mark.parametrize("mode", MODES.values())
def test_the_script_prints_the_numbers_on_screen_and_each_card_exports(explore, mode, capsys, tmp_path):
    view = open_density(explore(small_catalogue(1200).rename(columns=AWKWARD)), columns=[*AWKWARD.values()])
    view.param.update(mode=mode, percentile=30, hidden=40)
    exec(view.script(), {})
    boundary, *others = capsys.readouterr().out.splitlines()
    on_screen = " ".join(card.caption + str(card.legend) for card in cards(view))
    assert all(line in on_screen for line in [boundary] * ("map" in view.result.charts) + others)
    assert len(others) == {"slices": 1, "bubbles": 4}.get(mode, 0)
    for card in cards(view):
        card.write(path := tmp_path / "figure.svg")
        assert "=1+1" in path.read_text() or card.key == "along-x"


def test_names_reach_the_3d_plot_as_text(explore):
    view = open_density(explore(small_catalogue(1200).rename(columns=AWKWARD)), columns=[*AWKWARD.values()])
    view.mode = "bubbles"
    assert view._scene.figure["layout"]["scene"]["xaxis"]["title"]["text"] == "‹b›u‹/b›"
