import pytest

import pdfe
from tests.catalogues import small_catalogue
from tests.figures import open_tab, same_as_script


def opened(explore, frame=None, **choices):
    explorer = explore(frame, tab="Catalogue")
    explorer.store.choose(**choices)
    explorer.store.tab = "Filters"
    return explorer.view("Filters")


@pytest.fixture
def view(explore):
    return opened(explore, small_catalogue(1200).drop(columns=["i", "err_i"]))


def test_the_table_is_sorted_by_a_column_that_it_shows(view):
    assert view.ranking.table.frame["training AUC"].is_monotonic_decreasing


def test_choosing_a_row_fits_nothing_again(view):
    before = view.result[0].ranked
    names = [subset.name for subset in before]
    view.choose_row(names.index("u"), "test AUC")
    assert view.store.setup.analysis.filters == ("u",)
    assert view.result[0].ranked == before  # subsets are equal only to themselves
    assert [key.label for key in view.ranking.rocs.chart.legend()] == [names[0], "u"]


def test_another_target_or_cut_is_ranked_afresh(view):
    view.filters = ["u", "g"]
    aucs = [view.ranking.table.frame["test AUC"].max()]
    for choice in ({"target": "STAR"}, {"cuts": {"r": (None, 19.5)}}):
        view.store.choose(**choice)
        aucs.append(view.ranking.table.frame["test AUC"].max())
    assert len(set(aucs)) == 3


def test_a_column_that_is_no_band_stays_in_the_ranking_when_a_row_drops_it(explore):
    frame = small_catalogue(900)[["class", "g", "r", "err_u"]].rename(columns={"err_u": "size"})
    view = opened(explore, frame, columns=["g", "size"])
    view.choose_row([subset.name for subset in view.result[0].ranked].index("g"), "filters")
    assert view.result[0].analysis.filters == ("g", "r", "size")


def test_a_filter_that_cannot_be_fitted_is_listed_with_its_reason(explore):
    view = opened(explore, small_catalogue(900)[["class", "g"]].assign(r=20.0))
    table = view.ranking.table.frame
    assert table["filters"][0] == "g" and "'r'" in table["not ranked because"][1]
    same_as_script(view)


def test_both_estimators_stand_side_by_side(view):
    view.param.update(filters=["g", "r"], compare=True)
    paper = pdfe.Analysis(view.store.catalogue.frame, ["g", "r"], estimator="paper").evaluation()
    assert view.ranking.table.frame.set_index("filters")["paper's"]["g, r"] == paper.auc
    assert [key.label for key in view.ranking.sizes.chart.legend()] == ["Adaptive", "As in the paper"]


def test_the_filter_that_follows_the_redshift_ranks_first_by_redshift(explore):
    frame = small_catalogue(1200)[["class", "redshift", "g", "r"]]
    frame["g"] = 18 + 2 * frame["redshift"] + 0.1 * frame["r"]
    explorer = explore(frame, tab="Catalogue")
    explorer.view("Filters").page = "redshift"
    view = open_tab(explorer, "Filters")
    table = view.redshifts.table.frame
    assert table["filters"].tolist()[::2] == ["g, r", "r"] and table["CDE loss"].is_monotonic_increasing
    assert f"{table['CDE loss'][0]:.4f}" in same_as_script(view)[0]
    view.choose_row(1, "filters")
    assert view.store.columns == ["g"]
