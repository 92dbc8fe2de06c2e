import pytest

from tests.catalogues import small_catalogue


def test_opens_on_g_and_r_and_the_quasars(explorer):
    setup = explorer.store.setup
    assert (setup.columns, setup.label, setup.target, setup.estimator) == (
        ("g", "r"),
        "class",
        "QSO",
        "adaptive",
    )


def test_never_starts_with_columns_that_leak_the_label(explore):
    frame = small_catalogue().rename(
        columns={"redshift": "z", "u": "ra", "g": "dec", "r": "size", "i": "flux"}
    )
    assert explore(frame.filter(regex="^(?!err)")).store.columns == ["size", "flux"]


def test_without_live_a_change_waits_for_estimate(explorer):
    store, view = explorer.store, explorer.view("Grid & strips")
    store.live = False
    store.columns = ["u", "g"]
    assert store.pending and view.result.names == ["g", "r"]
    store.estimate()
    assert not store.pending and view.result.names == ["u", "g"]


def test_a_hidden_tab_computes_only_when_it_is_opened(explorer):
    store, grid = explorer.store, explorer.view("Grid & strips")
    store.tab = "Catalogue"
    store.columns = ["u", "g"]
    assert grid.result.names == ["g", "r"] and "Classify" not in explorer.views
    store.tab = "Grid & strips"
    assert grid.result.names == ["u", "g"]


def test_a_cut_on_a_colour_rests_with_its_colour(explorer):
    store = explorer.store
    store.param.update(colours=True, cuts={"g-r": (None, 0.8)})
    assert store.setup.selection().X["g-r"].max() == pytest.approx(0.8, abs=0.01)
    store.colours = False
    assert not store.setup.selection().left_out


def test_a_failure_keeps_the_old_result_and_names_its_cause(explore):
    explorer = explore(small_catalogue().assign(flat=1.5))
    view = explorer.view("Grid & strips")
    explorer.store.columns = ["g", "flat"]
    assert "flat" in view.problem.text and view.result.names == ["g", "r"]
    explorer.store.columns = ["g", "i"]
    assert not view.problem.text
