"""Every figure of every tab that follows the sidebar, for few filters and for many."""

from xml.etree import ElementTree

import pytest

from pdfe_app.components import Figure
from tests.catalogues import small_catalogue
from tests.figures import cards, open_tab, zoom

PAGES = {
    "Grid & strips": [{}],
    "Density": [{"mode": mode} for mode in ("marginal", "slices", "bubbles", "corner")],
    "Classify": [{}],
    "Filters": [{}],
    "Errors": [{"h": 0.032}],
}


def drawing(card, path):
    card.export(path)
    return [element.get("d") for element in ElementTree.parse(path).iter() if element.get("d")]


@pytest.mark.parametrize("count", [1, 2, 3, 5])
def test_every_figure_exports_whole_and_zoomed(explore, count, tmp_path):
    frame = small_catalogue(500)
    frame = frame.assign(z=frame["i"] - small_catalogue(500, seed=1)["err_i"] * 3, err_z=0.05)
    bands = list("ugriz")
    explorer = explore(frame.drop(columns=[*bands[count:], *(f"err_{band}" for band in bands[count:])]))
    exported = 0
    for tab, pages in PAGES.items():
        view = open_tab(explorer, tab, columns=bands[:count])
        for settings in pages:
            view.param.update(**settings)
            assert not view.problem.text
            for card in [card for card in cards(view).values() if card.chart is not None]:
                whole = drawing(card, tmp_path / "whole.svg")
                if isinstance(card, Figure):
                    zoom(card)
                else:
                    view.zoom = 2
                assert drawing(card, tmp_path / "zoomed.svg") != whole
                card.press("Reset")
                exported += 1
    assert exported >= {1: 14, 2: 22}.get(count, 25)
