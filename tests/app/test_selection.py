import json

import numpy as np
import pytest

import pdfe
from pdfe.plots.rows import Rows
from tests.figures import cards

BOX = [18.0, 20.0, 20.0, 18.0], [17.0, 17.0, 19.7, 19.7]


def plotted(store, where=slice(None), plane=("g", "r")):
    """The rows of a plot of r against g."""
    frame = store.catalogue.frame
    positions = np.arange(len(frame))[where]
    x, y = frame[["g", "r"]].to_numpy()[positions].T
    return Rows(x, y, positions, plane)


def in_box(frame):
    return set(np.flatnonzero(frame.g.between(18, 20) & frame.r.between(17, 19.7)))


def test_a_selection_is_added_to_and_subtracted_from(explorer):
    store, selection = explorer.store, explorer.store.selection
    boxed = in_box(store.catalogue.frame)
    selection.lasso(plotted(store), *BOX)
    assert set(selection.positions) == boxed and isinstance(selection.region, pdfe.Lasso)
    selection.mode = "add"
    selection.pick(range(50))
    selection.mode = "subtract"
    selection.pick(range(40, 200))
    expected = (boxed | set(range(50))) - set(range(40, 200))
    assert set(selection.positions) == set(np.flatnonzero(selection.region.contains(store.catalogue.frame)))
    assert set(selection.positions) == expected
    selection.pick(sorted(expected))
    assert selection.region is None and selection.rows.empty


@pytest.mark.parametrize("plane", [("g", "r"), ("redshift", "g"), ("no", "such"), None])
def test_a_lasso_takes_only_the_rows_of_its_plot_whatever_the_axes_are(explore, plane):
    first, second = explore(), explore()
    frame = first.store.catalogue.frame
    is_quasar = (frame["class"] == "QSO").to_numpy()
    first.store.selection.lasso(plotted(first.store, is_quasar, plane), *BOX)
    second.restore(first.settings())
    assert set(second.store.selection.positions) == in_box(frame) & set(np.flatnonzero(is_quasar))
    assert ("lasso" in first.settings()) == (plane == ("g", "r"))


def test_a_cut_and_a_class_travel_in_the_settings_and_the_script(explore):
    first, second = explore(tab="Classify"), explore()
    store = first.store
    store.selection.lasso(plotted(store), *BOX)
    store.make_class('it\'s "boxed"')
    store.selection.pick(range(100))
    store.selection.invert()
    store.cut_to_selection()
    second.restore(first.settings())
    assert second.settings() == first.settings() and not second.notice.text
    names = {}
    exec(first.script(), names)
    assert names["selected"].index.tolist() == list(range(100, len(store.catalogue.frame)))
    assert set(names["analysis"].selection().positions).isdisjoint(range(100))
    model, frame = second.store.analysis.classifier(), store.catalogue.frame
    assert model.target_ == 'it\'s "boxed"'
    assert np.array_equal(names["model"].log_ratio(frame), model.log_ratio(frame))
    store.drop_class(model.target_)
    assert store.analysis.classifier().target_ == "QSO"


def test_other_tabs_light_the_selection_and_export_it(explorer):
    store, grid = explorer.store, explorer.view("Grid & strips")
    store.selection.lasso(cards(grid)["grid"].chart.rows, *BOX)
    frame = store.catalogue.frame
    assert set(store.selection.positions) == in_box(frame) & set(np.flatnonzero(frame["class"] == "QSO"))
    drawn = cards(grid)["grid"].body.object.select_one({"name": "grid/selection"}).data
    assert drawn["x"].tolist() == store.selection.rows.g.tolist()
    names = {}
    exec(explorer.script(), names)
    assert names["figure"].marks["selection"].x.tolist() == drawn["x"].tolist()


def test_many_gestures_still_make_settings_that_open(explore):
    first, second = explore(), explore()
    first.store.selection.mode = "add"
    for shift in np.linspace(0, 1, 80):
        first.store.selection.lasso(plotted(first.store), np.add(BOX[0], shift), BOX[1])
    second.restore(first.settings())
    assert np.array_equal(second.store.selection.positions, first.store.selection.positions)


def test_a_bad_selection_in_a_link_is_left_out_with_a_word(explorer):
    rows = ["rows", pdfe.RowList([1], 5).packed, 5]
    explorer.restore(json.dumps({"version": 2, "selection": rows, "inside": 3, "named": {"a": ["~"]}}))
    assert all(name in explorer.notice.text for name in ("selection", "inside", "named: a"))
    assert explorer.store.selection.region is None


def test_another_catalogue_starts_without_a_selection(explorer, read):
    store = explorer.store
    store.selection.pick(range(300))
    store.make_class("")
    store.cut_to_selection()
    store.load(read(name="other.csv"))
    assert not (len(store.selection.positions) or store.selection.named or store.classes or store.inside)
