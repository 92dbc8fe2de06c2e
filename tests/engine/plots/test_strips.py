import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

import pdfe
from pdfe import StripMap, plots
from pdfe.plots.strip_curves import ridge_at


@pytest.fixture(scope="module")
def X():
    """b is 2a plus noise of width 0.3."""
    a, noise, c = np.random.default_rng(0).normal(size=(3, 6000))
    return np.column_stack([a, 2 * a + 0.3 * noise, c + a])


def test_tilted_centrelines_follow_the_trend(X):
    chart = plots.strip_grid.chart(StripMap(pdfe.AdaptiveProduct(order=[0, 1, 2]).fit(X), X))
    line = chart.marks["centrelines"]
    assert np.nanmax(np.abs(line.y - 2 * line.x)) < 0.15


def test_a_tilted_strip_shows_its_rows_slid_to_the_centre(X):
    strips = StripMap(pdfe.AdaptiveProduct(order=[0, 1, 2]).fit(X), X)
    marks = plots.strip_density.chart(strips, strips.middle).marks
    truth = norm(2 * strips.strips[strips.middle].centre[0], 0.3)
    assert marks["density"].y == pytest.approx(truth.pdf(marks["density"].x), abs=0.12)
    edges, heights = marks["histogram"].xs[0][::2], marks["histogram"].ys[0][1:-1:2]
    assert np.cumsum(heights * np.diff(edges)) == pytest.approx(truth.cdf(edges[1:]), abs=0.04)


def test_a_click_finds_the_straight_strip_between_its_grid_lines(X):
    model = pdfe.ProductArray(strips=8).fit(X)
    strips, lines = StripMap(model, X), model.grid_lines_[0]
    for number, x in enumerate(model.centrelines_[0]):
        assert strips.number_at(x, 0) == number
    lit = plots.strip_grid.chart(strips, 3).marks
    assert [lit["strip"].left[0], lit["strip"].right[0]] == pytest.approx(lines[3:5], abs=0.002)
    assert lines[3] <= lit["strip rows"].x.min() <= lit["strip rows"].x.max() <= lines[4]


def test_where_strips_overlap_a_click_finds_that_of_the_nearest_row(X):
    strips = StripMap(pdfe.ProductArray(strips=4).fit(X), X, level=2, across="x₁")
    for row in range(20):
        found = strips.strips[strips.number_at(X[row, 0], X[row, 2])]
        assert found.index == found.partition.locate(X[[row]])[0]


def test_a_stand_in_strip_lights_bins_and_tests_the_rows_that_it_was_fitted_to(X):
    strips = StripMap(pdfe.ProductArray(strips=12).fit(X), X, level=2)
    stand_ins = [number for number, strip in enumerate(strips.strips) if strip.coarse]
    assert stand_ins
    for number, strip in enumerate(strips.strips):
        assert len(strips.members(number)) == len(strips.residuals(number)) == strip.count
    number = stand_ins[0]
    lit = plots.strip_grid.chart(strips, number).marks["strip rows"]
    assert len(lit.x) == strips.strips[number].count > (strips.numbers == number).sum()
    refitted = pdfe.MaxEntDensity().fit(lit.y)
    curve = plots.strip_density.chart(strips, number).marks["density"]
    assert curve.y == pytest.approx(refitted.pdf(curve.x), abs=0.01)


def test_a_click_on_a_ridge_finds_that_ridge_among_more_strips_than_are_drawn(X):
    strips = StripMap(pdfe.ProductArray(strips=57).fit(X[:, :2]), X[:, :2])
    chart = plots.strip_ridges.chart(strips)
    ridges = chart.marks["ridges"]
    for number, x, y in zip(strips.profiled[::-1], ridges.xs, ridges.ys, strict=True):
        assert ridge_at(chart, x[y.argmax()], y.max() - 0.3) == number
    assert {ridge_at(chart, x[0], height) for height in np.arange(-2, 65, 0.5)} == set(strips.profiled)


def test_weighted_rows_are_binned_as_they_were_fitted(X):
    table = pd.DataFrame(X[:, :1], columns=["a"]).assign(w=np.where(X[:, 0] > 0, 4.0, 1.0))
    strips = StripMap.of(pdfe.Analysis(table, ["a"], weights="w"))
    assert np.mean(strips.residuals(0) > strips.strips[0].residuals([[0.0]])) == pytest.approx(0.8, abs=0.02)
