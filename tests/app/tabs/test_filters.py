import pytest

import pdfe
from pdfe.classification import ranking
from pdfe_app.tabs.filters import work as filters_work
from tests.catalogues import small_catalogue


@pytest.fixture
def view(explorer):
    explorer.view("Filters").filters = ["u", "g", "r"]
    explorer.store.tab = "Filters"
    return explorer.view("Filters")


def test_choosing_a_row_fits_nothing_again(view, monkeypatch):
    monkeypatch.setattr(ranking._Judge, "__call__", None)
    names = view._table.frame["filters"].tolist()
    view._on_click(names.index("u"), "AUC")
    assert view.store.setup.columns == ("u",)
    assert not view.problem.text
    assert view._table.frame["filters"].tolist() == names
    assert [key.label for key in view._roc.chart.legend()] == [names[0], "u"]


def test_another_target_or_cut_is_ranked_afresh(view):
    aucs = [view._table.frame["AUC"].max()]
    for choice in ({"target": "STAR"}, {"cuts": {"r": (None, 19.5)}}):
        view.store.choose(**choice)
        aucs.append(view._table.frame["AUC"].max())
    assert len(set(aucs)) == 3


def test_a_column_that_is_no_band_stays_in_the_ranking_when_a_row_drops_it(explore):
    explorer = explore(small_catalogue()[["class", "g", "r", "err_u"]].rename(columns={"err_u": "size"}))
    explorer.store.choose(columns=["g", "size"])
    explorer.store.tab = "Filters"
    view = explorer.view("Filters")
    view._on_click(view._table.frame["filters"].tolist().index("g"), None)
    assert view.result.filters == ["g", "r", "size"]


def test_both_estimators_stand_side_by_side(view):
    view.compare = True
    frame = small_catalogue()
    paper = pdfe.evaluate(
        pdfe.DensityClassifier(pdfe.ProductArray(), "QSO"), frame[["g", "r"]], frame["class"]
    )
    assert view._table.frame.set_index("filters")["paper's"]["g, r"] == pytest.approx(paper.auc)
    assert [key.label for key in view._sizes.chart.legend()] == ["Adaptive", "As in the paper"]


@pytest.mark.parametrize("filters", [["g"], ["u", "g", "r"]])
def test_the_script_prints_the_ranking_on_screen_even_when_rows_are_thinned(
    view, monkeypatch, capsys, filters
):
    monkeypatch.setattr(filters_work, "MOST_ROWS", 1500)
    view.param.update(compare=True, filters=filters)
    exec(view.script(), {})
    lines = capsys.readouterr().out.splitlines()[2:]
    assert all(f"{auc:.4f}" in line for auc, line in zip(view._table.frame["AUC"], lines, strict=False))
    assert len(lines) == 2 * len(view._table.frame) + 2


def test_the_script_prints_the_order_study_on_screen(view, capsys):
    view.page = "order"
    exec(view.script(), {})
    assert capsys.readouterr().out.splitlines()[-1] in view._orders.caption
    assert sorted(view._orders.chart.y.ticks.values()) == ["g, r", "r, g"]
