from threading import Event

import numpy as np
import pandas as pd
import pytest

import pdfe
from pdfe.core.subsets import count_subsets
from pdfe.errors import Cancelled, InputError
from pdfe.work import watch


def catalogue(n, shifts, seed=0):
    """Independent unit Gaussians, in which the target is moved by `shifts`."""
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.3
    X = rng.normal(size=(n, len(shifts))) + np.outer(y, shifts)
    return pd.DataFrame(X, columns=list("acdeflmnop"[: len(shifts)])), y


@pytest.mark.parametrize(("estimator", "colours"), [(None, False), (None, True), ("ProductArray", True)])
def test_each_row_agrees_with_an_evaluation_of_that_subset(estimator, colours):
    X, y = catalogue(2000, [1, 0, 2])
    density = estimator and getattr(pdfe, estimator)()
    rows = list(pdfe.rank_filters(X, y, density=density, colours=colours))
    assert [row.name for row in rows] == ["a", "c", "d", "a, c", "a, d", "c, d", "a, c, d"]
    for row in rows:
        variables = pdfe.Variables(row.filters, colours)
        alone = pdfe.evaluate(pdfe.DensityClassifier(density, variables=variables), X, y)
        assert row.auc == alone.auc
        assert row.measures == pytest.approx(alone.at(), nan_ok=True)
        assert row.auc_low < row.auc < row.auc_high


def test_the_best_of_many_useless_subsets_is_not_flattered(normal):
    tables = [
        pdfe.ranking_table(pdfe.rank_filters(*catalogue(500, [0] * 4, seed), density=normal))
        for seed in range(20)
    ]
    assert np.mean([table.auc.max() for table in tables]) > 0.54
    assert np.mean([table.auc[0] for table in tables]) == pytest.approx(0.5, abs=0.02)


def test_past_eight_filters_the_best_subset_is_extended(normal):
    X, y = catalogue(4000, [0, 0, 1, 0, 0, 0, 0, 0, 0, 1.5])
    rows = list(pdfe.rank_filters(X, y, density=normal))
    assert len(rows) == count_subsets(10) == 55
    assert all("p" in row.filters for row in rows[10:])
    assert all("d" in row.filters for row in rows[19:])


def test_gains_and_ties_tell_a_useful_filter_from_noise(normal):
    rows = list(pdfe.rank_filters(*catalogue(6000, [1, 0, 1]), density=normal))
    gains = pdfe.filter_gains(rows).set_index(["filter", "added_to"])
    assert gains.low["d", "a"] > 0.05
    assert abs(gains.gain["c", "a, d"]) < 0.002
    assert gains.high["c", "a, d"] - gains.low["c", "a, d"] < (rows[-1].auc_high - rows[-1].auc_low) / 3
    table = pdfe.ranking_table(rows)
    assert table.ties_best[0]
    assert set(table.filters[table.ties_best]) <= {"a, d", "a, c, d"}


def test_rows_arrive_one_at_a_time_until_cancelled(normal):
    cancel = Event()
    with watch(cancel=cancel):
        rows = pdfe.rank_filters(*catalogue(500, [1, 1]), density=normal)
        assert next(rows).filters == ("a",)
        cancel.set()
        with pytest.raises(Cancelled):
            next(rows)


def test_too_few_rows_to_hold_out_are_named(normal):
    with pytest.raises(InputError, match="too few rows"):
        list(pdfe.rank_filters(*catalogue(60, [1, 1]), density=normal))


def test_an_interrupted_ranking_resumes_with_the_same_rows_and_steady_progress():
    X, y = catalogue(1500, [1, 0, 2])
    whole, shares = list(pdfe.rank_filters(X, y)), []
    with watch(shares.append):
        resumed = list(pdfe.rank_filters(X, y, finished=whole[:4]))
    assert resumed[:4] == whole[:4]
    assert [row.auc for row in resumed] == [row.auc for row in whole]
    assert shares == pytest.approx(np.arange(1, 8) / 7)


def test_subsets_that_cannot_be_fitted_say_why_and_the_rest_are_ranked():
    X, y = catalogue(600, [1, 2])
    table = pdfe.ranking_table(pdfe.rank_filters(X.assign(total=X["a"] + X["c"]), y))
    assert table["auc"].notna().tolist() == [True] * 6 + [False]
    assert table["filters"].iloc[-1] == "a, c, total"
    assert "linearly dependent" in table["reason"].iloc[-1]
    assert set(table["test_rows"].dropna()) == {180}


def test_a_small_class_is_ranked_in_as_many_filters_as_it_can_fill(normal):
    table = pdfe.ranking_table(pdfe.rank_filters(*catalogue(220, [1, 1, 1]), density=normal))
    assert table["auc"].notna().tolist() == (table["n_filters"] < 3).tolist()
    assert "too few rows" in table["reason"].iloc[-1]
