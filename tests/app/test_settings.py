import json
from pathlib import Path
from urllib.parse import parse_qs

import pytest
from astropy.io import fits
from astropy.table import Table

import pdfe
from pdfe_app.page import Explorer
from pdfe_app.state import Catalogue, Store
from pdfe_app.tabs import TABS
from tests.catalogues import small_catalogue

FIXTURES = Path(__file__).with_name("fixtures")


def change_things(explorer):
    store = explorer.store
    store.choose(columns=["r", "u", "g"], colours=True, target="STAR", cuts={"r-u": (None, -0.5)})
    store.choose(weights="err_u", within={"i": (18, None)})
    store.param.update(estimator="paper", strips=4, tab="Classify", dark=True)
    store.correct("r", errors="err_i")
    explorer.view("Classify").param.update(rule="manual", threshold=0.8, prior=0.02)
    explorer.view("Grid & strips").param.update(level=2, strip=3)


def test_settings_restore_the_view(explore):
    first, second = explore(), explore()
    change_things(first)
    second.restore(first.settings())
    assert second.settings() == first.settings() and not second.notice.text
    assert second.view("Classify").tiles.text == first.view("Classify").tiles.text


def test_settings_undo_what_was_changed_since(explorer):
    before = explorer.settings()
    change_things(explorer)
    explorer.restore(before)
    assert explorer.settings() == before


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
        {"roles": {"g": "magic"}, "version": 2},
        {"roles": {"nowhere": "band"}, "version": 2},
        {"weights": "class"},
        {"cuts": {"x-y": [0, 1]}},
        {"live": False},
        {"views": {"Classify": {"threshold": 7}}},
        {"views": {"Classify": {"store": None}}},
        {"views": {"Nowhere": {}}},
        {"views": []},
        {"columns": ["u", "nowhere", {}, "i"]},
    ],
    ids=str,
)
def test_a_bad_value_is_reported_and_the_rest_is_kept(read, bad):
    explorer = Explorer(Store(read()))
    explorer.restore(json.dumps({"version": 1, "columns": ["u", "i"], "colours": True} | bad))
    analysis = explorer.store.analysis
    assert (analysis.filters, analysis.colours, analysis.target, analysis.cuts) == (
        ("u", "i"),
        True,
        "QSO",
        {},
    )
    assert "Left out" in explorer.notice.text


@pytest.mark.parametrize(
    "text", ["", "[1]", '{"version":1,"colu', '{"version":3,"columns":["u"]}', "[" * 9999]
)
def test_unreadable_settings_change_nothing(read, text):
    explorer = Explorer(Store(read()))
    before = explorer.settings()
    explorer.restore(text)
    assert explorer.settings() == before and explorer.notice.text


def test_every_corrected_role_travels(explore):
    frame = small_catalogue().rename(columns={"u": "one", "i": "two"})
    first, second = explore(frame, "Catalogue"), explore(frame, "Catalogue")
    for column, role in {"one": "band", "two": "band", "redshift": "other", "err_u": "id"}.items():
        first.store.correct(column, role=role)
    second.restore(first.settings())
    assert second.store.analysis.roles == first.store.analysis.roles and not second.notice.text


def test_settings_wait_for_their_files_in_any_order_and_after_any_other(explore, read, tmp_path):
    paths = [tmp_path / f"{name}.csv" for name in ("QSO", "STAR", "GALAXY")]
    for path in paths:
        rows = small_catalogue().rename(columns={"u": "umag"})
        rows[rows.pop("class") == path.stem].to_csv(path, index=False)
    first, second = explore(tab="Catalogue"), explore(tab="Catalogue")
    first.store.load(Catalogue.read(paths))
    first.store.choose(columns=["umag", "i"], cuts={"umag": (None, 21)})
    second.restore(first.settings())
    second.store.load(read(name="another.csv"))
    assert "QSO.csv" in second.notice.text
    second.store.load(Catalogue.read(paths[::-1]))
    assert second.settings() == first.settings() and not second.notice.text
    assert second.store.analysis.selection().X.equals(first.store.analysis.selection().X)


def test_settings_wait_for_their_table(explore, tmp_path):
    table = Table.from_pandas(small_catalogue(300))
    tables = [fits.BinTableHDU(table, name=name) for name in ("NORTH", "SOUTH")]
    fits.HDUList([fits.PrimaryHDU(), *tables]).writeto(path := tmp_path / "both.fits")
    explorer = explore(tab="Catalogue")
    explorer.store.load(Catalogue.read([path], "NORTH"))
    settings = explorer.settings()
    explorer.store.load(Catalogue.read([path], "SOUTH"))
    explorer.restore(settings)
    assert "table NORTH" in explorer.notice.text


def test_a_settings_file_of_version_1_opens_whole(explorer):
    text = (FIXTURES / "settings-1.json").read_text()
    explorer.restore(text)
    assert not explorer.notice.text
    assert explorer.store.analysis == pdfe.Analysis(
        explorer.store.catalogue.frame,
        ["r", "u", "g"],
        colours=True,
        target="STAR",
        cuts={"r-u": (None, -0.5), "i": (17, 22)},
        estimator="paper",
        strips=4,
        roles={"r": {"errors": "err_i"}, "redshift": "other"},
        rule=pdfe.AtThreshold(0.8),
        prior=0.02,
    )
    assert json.loads(explorer.settings())["views"] == json.loads(text)["views"]
    assert (explorer.store.tab, explorer.store.dark) == ("Classify", True)


def test_a_link_of_version_1_opens_whole(explore):
    explorer = explore(tab="Catalogue")
    explorer.store.load(Catalogue.sample())
    explorer.restore(parse_qs((FIXTURES / "link-1.txt").read_text().strip()[1:])["settings"][0])
    choices = {"cuts": {"r": (None, 21)}, "rule": pdfe.ForPurity(0.8), "prior": 0.1}
    assert explorer.store.analysis == pdfe.Analysis(explorer.store.catalogue.frame, ["u", "g"], **choices)
    assert not explorer.notice.text and explorer.view("Classify").detail == "Misclassified"


def test_a_settings_file_of_version_2_opens_whole(explorer):
    text = (FIXTURES / "settings-2.json").read_text()
    explorer.restore(text)
    assert not explorer.notice.text
    analysis = explorer.store.analysis
    assert (analysis.filters, analysis.weights, analysis.within) == (
        ("r", "u", "g"),
        "err_u",
        {"i": (18, None)},
    )
    assert (analysis.rule, analysis.prior) == (pdfe.AtThreshold(0.8), 0.02)
    assert explorer.store.selection.positions.tolist() == [3, 5, 8]
    assert json.loads(explorer.settings())["views"] == json.loads(text)["views"]
