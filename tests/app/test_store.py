import numpy as np
import pytest

from pdfe_app.state import Catalogue
from tests.catalogues import small_catalogue


def test_opens_on_g_and_r_and_the_quasars(explorer):
    analysis = explorer.store.analysis
    assert (analysis.filters, analysis.label, analysis.target) == (("g", "r"), "class", "QSO")


def test_never_starts_with_columns_that_leak_the_label(read):
    names = {"redshift": "z", "u": "ra", "g": "dec", "r": "size", "i": "shape"}
    frame = small_catalogue().rename(columns=names).filter(regex="^(?!err)")
    assert read(frame).first_columns() == ["size", "shape"]


def test_starts_with_a_target_that_can_be_fitted(explore):
    frame = small_catalogue().replace({"QSO": "fsrq"})
    frame.loc[0, "class"] = "css"
    assert explore(frame, "Catalogue").store.target == "fsrq"


def test_without_live_a_change_waits_for_estimate(explore):
    explorer = explore(tab="Catalogue")
    store, view = explorer.store, explorer.view("Catalogue")
    store.live = False
    store.columns = ["u", "g"]
    assert store.pending and view.setup.analysis.filters == ("g", "r")
    store.estimate()
    assert not store.pending and view.setup.analysis.filters == ("u", "g")


def test_a_hidden_tab_computes_only_when_it_is_opened(explorer):
    store, grid = explorer.store, explorer.view("Grid & strips")
    store.tab = "Catalogue"
    store.columns = ["u", "g"]
    assert grid.setup.analysis.filters == ("g", "r") and "Classify" not in explorer.views
    store.tab = "Grid & strips"
    assert grid.setup.analysis.filters == ("u", "g")


@pytest.mark.parametrize(
    "change", [{"columns": ["g", "u", "r"]}, {"colours": False}, {"columns": ["r"]}], ids=str
)
def test_a_cut_on_a_colour_outlasts_its_colour(explore, change):
    explorer, frame = explore(tab="Catalogue"), small_catalogue()
    store, cuts = explorer.store, explorer.sidebar.cuts
    store.param.update(columns=["u", "g", "r"], colours=True)
    cuts.menu.value = "u-g"
    cuts.boxes["u-g"][1].value = "0.6"
    store.param.update(change)
    assert len(store.analysis.selection().X) == (frame["u"] - frame["g"] <= 0.6).sum()
    assert cuts.ranges == {"u-g": (None, 0.6)}


def test_a_reversed_cut_is_named_and_uses_no_rows(explorer):
    explorer.store.cuts = {"r": (23, 22)}
    assert "reversed" in explorer.view("Grid & strips").problem.text
    assert "0 of 2,400 rows used" in explorer.sidebar.summary.text


def test_a_failure_keeps_the_old_result_and_names_its_cause(explore):
    explorer = explore(small_catalogue().assign(flat=1.5))
    view = explorer.view("Grid & strips")
    explorer.store.columns = ["g", "flat"]
    assert "flat" in view.problem.text and view.setup.analysis.filters == ("g", "r")
    explorer.store.columns = ["g", "i"]
    assert not view.problem.text


def test_a_file_that_cannot_be_fitted_costs_nothing_and_its_error_passes(explore, tmp_path):
    explorer = explore(tab="Catalogue")
    store, upload = explorer.store, explorer.sidebar.upload
    store.cuts = {"r": (None, 20)}
    before = explorer.settings()
    (path := tmp_path / "failed.csv").write_text("Error: the query timed out after 600\n")
    upload.load("Reading", lambda: Catalogue.read([path]))
    assert upload.error.text and explorer.settings() == before
    store.colours = True
    assert not upload.error.text


def test_weights_and_a_range_for_the_target_reach_the_analysis(explore):
    frame = small_catalogue().assign(w=np.arange(2400) % 3)
    explorer = explore(frame, "Classify")
    within = explorer.sidebar.within
    explorer.store.weights = "w"
    within.menu.value = "redshift"
    within.boxes["redshift"][0].value = "1"
    selection = explorer.view("Classify").analysis.selection()
    assert selection.weights.sum() == frame["w"].sum()
    assert (selection.y == selection.target).sum() == len(
        frame.query("`class` == 'QSO' and redshift >= 1 and w > 0")
    )


def test_an_unknown_zero_point_is_asked_for(explore):
    frame = small_catalogue()
    fluxes = frame[["class"]].assign(**{f"f_{band}": 10 ** (-0.4 * (frame[band] - 25)) for band in "gr"})
    explorer = explore(fluxes)
    box, view = explorer.sidebar.zero_point.box, explorer.view("Grid & strips")
    assert box.visible and "zero point" in view.problem.text
    box.value = "25"
    assert not view.problem.text
    bright = frame["g"] < 20  # fainter fluxes are softened
    assert np.allclose(explorer.store.analysis.selection().X[bright], frame[["g", "r"]][bright], atol=0.02)
