import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pdfe
from pdfe import plots
from pdfe.inspection.objects import Objects
from pdfe.plots.rows import Rows


def test_a_non_detection_is_a_limit_that_is_open_towards_the_faint_side():
    table = pd.DataFrame({"u": [21, 22, 99, 21, 99, -9999], "g": [20, 21, 20.5, 99, 99, 20]})
    objects = Objects.of(pdfe.Analysis(table, ["u", "g"], colours=True))
    by_position = dict(zip(objects.positions.tolist(), objects.bounds.tolist(), strict=True))
    assert objects.names == ("g", "u-g")
    assert [by_position[row] for row in (0, 2, 3)] == [[0, 0], [0, 1], [1, -1]]
    assert objects.values[2] == pytest.approx([20.5, 22 - 20.5], abs=0.05)
    assert np.isnan(objects.values[objects.positions >= 4, 1]).all()
    assert objects.complete().positions.tolist() == [0, 1]


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.integers(0, 1000), st.integers(3, 12))
def test_a_lasso_takes_the_rows_that_a_ray_test_finds(seed, corners):
    rng = np.random.default_rng(seed)
    (x, y), (xs, ys) = rng.normal(size=(2, 300)), rng.normal(size=(2, corners))
    x[0] = np.nan
    inside = np.zeros(300, bool)
    for x0, y0, x1, y1 in zip(xs, ys, np.roll(xs, 1), np.roll(ys, 1), strict=True):
        inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) * (x1 - x0) / (y1 - y0))
    assert Rows(x, y, np.arange(300) * 2).inside(xs, ys).tolist() == (np.flatnonzero(inside) * 2).tolist()


def test_rows_that_are_not_drawn_can_be_selected_and_lit():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(8000, 2)), columns=["a", "b"])
    chart = plots.strip_grid.chart(pdfe.StripMap.of(pdfe.Analysis(table, ["a", "b"], cuts={"b": (-1, None)})))
    chosen = chart.rows.inside([0, 9, 9, 0], [-9, -9, 9, 9])
    assert chosen.tolist() == table.query("a > 0 and b >= -1").index.tolist()
    assert chart.lit(chosen).marks["selection"].x.tolist() == table["a"][chosen].tolist()
