import json

import pytest

from pdfe_app.state import Catalogue
from pdfe_app.tabs import TABS
from tests.catalogues import small_catalogue


def change_things(explorer):
    store = explorer.store
    store.choose(columns=["r", "u", "g"], colours=True, target="STAR", cuts={"r-u": (None, -0.5)})
    store.param.update(estimator="paper", strips=4, tab="Classify", dark=True)
    store.correct_roles(errors={"r": "err_i"})
    explorer.view("Classify").param.update(rule="manual", threshold=0.8, prior=0.02)
    explorer.view("Grid & strips").param.update(level=2, strip=3)


def test_settings_restore_the_view(explore):
    first, second = explore(), explore()
    change_things(first)
    second.restore(first.settings())
    assert second.settings() == first.settings() and not second.notice.text
    assert second.view("Classify")._tiles.text == first.view("Classify")._tiles.text


def test_every_tab_can_read_its_own_settings(explorer):
    for tab in TABS:
        explorer.view(tab)
    explorer.restore(explorer.settings())
    assert not explorer.notice.text


def test_settings_hold_no_path(explorer, tmp_path):
    assert tmp_path.name not in explorer.settings() + explorer.script()


@pytest.mark.parametrize(
    "bad",
    [
        {"estimator": "magic"},
        {"strips": 1e9},
        {"tab": ["Classify"]},
        {"label": "nowhere"},
        {"target": {"a": 1}},
        {"cuts": {"r": [1, "x"]}},
        {"cuts": {"r": [float("nan"), 2]}},
        {"cuts": 7},
        {"errors": {"g": []}},
        {"live": False},
        {"views": {"Classify": {"threshold": 7}}},
        {"views": {"Classify": {"store": None}}},
        {"views": {"Nowhere": {}}},
        {"views": []},
        {"columns": ["u", "nowhere", {}, "i"]},
    ],
    ids=str,
)
def test_a_bad_value_is_reported_and_the_rest_is_kept(explorer, bad):
    explorer.restore(json.dumps({"version": 1, "columns": ["u", "i"], "colours": True} | bad))
    setup = explorer.store.setup
    assert (setup.columns, setup.colours, setup.target, setup.cuts) == (("u", "i"), True, "QSO", {})
    assert "Left out" in explorer.notice.text and not explorer.view("Grid & strips").problem.text


@pytest.mark.parametrize(
    "text", ["", "[1]", '{"version":1,"colu', '{"version":2,"columns":["u"]}', "[" * 9999]
)
def test_unreadable_settings_change_nothing(explorer, text):
    before = explorer.settings()
    explorer.restore(text)
    assert explorer.settings() == before and explorer.notice.text


def test_settings_wait_for_their_catalogue(explore):
    first = explore(small_catalogue().rename(columns={"u": "umag"}))
    first.store.columns = ["umag", "i"]
    second = explore()
    second.store.load(Catalogue.sample())
    second.restore(first.settings())
    assert "mine.csv" in second.notice.text
    second.store.load(first.store.catalogue)
    assert second.store.setup.columns == ("umag", "i") and not second.notice.text
