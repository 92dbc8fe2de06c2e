import numpy as np

from tests.catalogues import FIRST_ID, small_catalogue


def opened(explore, frame):
    explorer = explore(frame, tab="Catalogue")
    return explorer.store, explorer.view("Catalogue")


def correct(view, column, role):
    view.column.value = column
    view.role.value = role


def test_rows_left_out_are_counted_by_cause(explore):
    frame = small_catalogue()
    frame.loc[:6, ["g", "r"]], frame.loc[5:9, "class"], frame.loc[20:21, "redshift"] = -9999, None, np.nan
    store, view = opened(explore, frame)
    store.cuts = {"redshift": (-1, 9)}
    causes = view.left_out.frame
    assert causes["rows"].tolist() == [7, 3, 2]
    assert causes["cause"].tolist()[1:] == ["class is missing", "redshift is missing"]


def test_guesses_can_be_corrected(explore):
    store, view = opened(explore, small_catalogue().rename(columns={"err_g": "wobble", "class": "kind"}))
    assert not store.analysis.has_errors
    correct(view, "wobble", "errors")
    assert store.analysis.variables.errors == ("wobble", "err_r")
    view.owner.value = "u"
    assert store.analysis.roles.errors["u"] == "wobble" and not store.analysis.has_errors
    correct(view, "r", "redshift")
    assert store.analysis.roles.redshift == "r" and store.analysis.filters == ("g",)
    assert dict(view.columns.frame[["column", "taken for"]].to_numpy())["wobble"] == "errors of u"


def test_the_markers_of_a_corrected_band_are_missing(explore):
    frame = small_catalogue()[["class", "g", "r"]].rename(columns={"g": "one", "r": "two"})
    frame.loc[:29, ["one", "two"]], frame.loc[30:39, ["one", "two"]] = -9999, 99
    store, view = opened(explore, frame)
    for column in ("one", "two"):
        correct(view, column, "band")
    assert view.columns.frame["missing"].tolist() == [0, 40, 40]
    assert store.analysis.selection().X.stack().dropna().between(10, 30).all()


def test_a_band_that_is_corrected_and_corrected_back_keeps_its_place(explore):
    store, view = opened(explore, small_catalogue())
    correct(view, "g", "errors")
    correct(view, "g", "band")
    assert store.catalogue.roles.bands == ("u", "g", "r", "i")


def test_ids_reach_the_browser_as_text_and_headings_escaped(explore):
    _, view = opened(explore, small_catalogue().rename(columns={"redshift": "<b>z</b>"}))
    grid = view.rows.body
    assert grid.value.iloc[0, 0] == str(FIRST_ID) and grid.disabled
    assert "&lt;b&gt;z&lt;/b&gt;" in grid.titles.values()


def test_extinction_is_removed_unless_that_is_declined(explore):
    frame = small_catalogue().assign(extinction_g=0.3, extinction_r=0.2)[
        ["class", "g", "r", "extinction_g", "extinction_r"]
    ]
    store, view = opened(explore, frame)
    for removes, dimming in (True, 0.3), (False, 0), (True, 0.3):
        view.extinction.value = removes
        assert np.allclose(store.analysis.selection().X["g"], frame["g"] - dimming)
