import pandas as pd
import pytest

from pdfe_app.components import Card
from pdfe_app.state import HandedRows
from pdfe_app.tabs import TABS
from tests.catalogues import AWKWARD, small_catalogue


@pytest.fixture
def awkward(explore):
    frame = small_catalogue(1200).rename(columns=AWKWARD).replace({"STAR": "<i>'star'</i>"})
    explorer = explore(frame)
    explorer.store.choose(columns=list(AWKWARD.values()), cuts={"=1+1": (None, 23)})
    return explorer


def run(script, capsys):
    exec(script, names := {})
    return capsys.readouterr().out, names


@pytest.mark.parametrize("tab", TABS)
def test_every_tab_has_a_script_that_runs_and_cards_that_export(awkward, tab, capsys, tmp_path):
    awkward.store.tab = tab
    view = awkward.view(tab)
    assert not view.problem.text
    assert run(awkward.script(), capsys)[0]
    for card in view.panel.select(Card):
        if card.formats and card.visible and not card.message:
            card.write(path := tmp_path / f"{card.key}.{card.formats[1].lower()}")
            assert path.stat().st_size > 1000


@pytest.mark.parametrize("estimator", ["adaptive", "paper"])
def test_the_script_of_the_grid_finds_the_strip_on_screen(awkward, capsys, estimator):
    awkward.store.estimator = estimator
    view = awkward.view("Grid & strips")
    view.param.update(population="", level=2, strip=1)
    title, numbers = run(awkward.script(), capsys)[0].strip().split(": ")
    assert title == view._strip.title and numbers in view._strip.caption


def test_rows_from_another_tab_bring_their_own_script(explorer, capsys):
    script = "import pdfe\nX = pdfe.sample_catalogue()[['true_u', 'true_g']][:500]"
    X = run(script, capsys)[1]["X"]
    explorer.store.show_strips(HandedRows("Deconvolved", X, script))
    names = run(explorer.script(), capsys)[1]
    pd.testing.assert_frame_equal(names["X"], X)
    assert f"{names['strip'].count} rows" in explorer.view("Grid & strips")._strip.caption
    explorer.store.columns = ["u", "r"]
    assert explorer.view("Grid & strips").result.names == ["u", "r"]
