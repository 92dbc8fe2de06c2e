import numpy as np
import pytest

from pdfe_app.state import Catalogue
from tests.catalogues import AWKWARD, small_catalogue
from tests.figures import cards, marks, open_tab, same_as_script, zoom


@pytest.mark.parametrize(("estimator", "level"), [("adaptive", 2), ("paper", 1), ("paper", 0)])
def test_the_script_remakes_the_strip_on_screen(explore, estimator, level):
    explorer = explore(small_catalogue(1200).rename(columns=AWKWARD).replace({"STAR": "<i>'star'</i>"}))
    view = open_tab(explorer, "Grid & strips", columns=[*AWKWARD.values()], estimator=estimator)
    view.param.update(population="", level=level, strip=1)
    zoom(cards(view)["grid"])
    title, numbers = same_as_script(view)[0].splitlines()
    card = cards(view)["strip" if level else "grid"]
    assert numbers in card.caption and (title == card.title or not level)
    assert "xlim=" in view.script()


def test_the_sample_is_marked_as_simulated_and_shows_its_non_detections_as_limits(explorer):
    explorer.store.load(Catalogue.sample())
    view = open_tab(explorer, "Grid & strips", columns=["u", "g"])
    limits, measured = marks(view, "grid")["limits right"], marks(view, "grid")["rows 0"]
    assert len(set(limits.x)) == 1 and np.mean(measured.x < limits.x[0]) > 0.95
    assert "not detected" in str(cards(view)["grid"].legend)
    assert view.script().count("Simulated data") == 4


def test_with_a_tool_for_selecting_a_click_on_a_strip_selects_its_rows(explorer):
    view = open_tab(explorer, "Grid & strips", columns=["g", "r"], estimator="paper")
    frame, selection = small_catalogue(), explorer.store.selection
    low, high = view.result.strips.model.grid_lines_[0][2:4]
    cards(view)["grid"].listeners.on_tap((low + high) / 2, 19)
    assert view.strip == 3 and not len(selection.positions)
    selection.tool = "lasso"
    cards(view)["grid"].listeners.on_tap((low + high) / 2, 19)
    assert (
        selection.positions.tolist() == frame.query("`class` == 'QSO' and @low <= g < @high").index.tolist()
    )
    assert cards(view)["grid"].legend[-1]["label"] == f"{len(selection.positions)} selected"
