import pytest

from pdfe_app.components import Card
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
