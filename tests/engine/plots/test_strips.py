import numpy as np
import pytest
from scipy.stats import norm

import pdfe
from pdfe.plots import strips as plots
from pdfe.plots.strip_map import StripMap

LABELS = ["a", "b", "c"]


@pytest.fixture(scope="module")
def X():
    """b is 2a plus noise of width 0.3."""
    a, noise, c = np.random.default_rng(0).normal(size=(3, 6000))
    return np.column_stack([a, 2 * a + 0.3 * noise, c + a])


def test_tilted_centrelines_follow_the_trend(X):
    chart = plots.grid_chart(StripMap.of(pdfe.AdaptiveProduct(order=[0, 1, 2]).fit(X), X), LABELS)
    line = chart.marks["centrelines"]
    assert np.nanmax(np.abs(line.y - 2 * line.x)) < 0.15


def test_a_tilted_strip_shows_its_rows_slid_to_the_centre(X):
    strips = StripMap.of(pdfe.AdaptiveProduct(order=[0, 1, 2]).fit(X), X)
    marks = plots.strip_chart(strips, strips.middle, LABELS).marks
    truth = norm(2 * strips.strips[strips.middle].centre[0], 0.3)
    assert marks["density"].y == pytest.approx(truth.pdf(marks["density"].x), abs=0.12)
    edges, heights = marks["histogram"].xs[0][::2], marks["histogram"].ys[0][1:-1:2]
    assert np.cumsum(heights * np.diff(edges)) == pytest.approx(truth.cdf(edges[1:]), abs=0.04)


def test_a_click_finds_the_straight_strip_between_its_grid_lines(X):
    model = pdfe.ProductArray(strips=8).fit(X)
    strips, lines = StripMap.of(model, X), model.grid_lines_[0]
    for number, x in enumerate(model.centrelines_[0]):
        assert strips.number_at(x, 0) == number
    lit = plots.with_strip_lit(plots.grid_chart(strips, LABELS), strips, 3).marks
    assert [lit["strip"].left[0], lit["strip"].right[0]] == pytest.approx(lines[3:5], abs=0.002)
    assert lines[3] <= lit["strip rows"].x.min() <= lit["strip rows"].x.max() <= lines[4]


def test_where_strips_overlap_a_click_finds_that_of_the_nearest_row(X):
    strips = StripMap.of(pdfe.ProductArray(strips=4).fit(X), X, level=2, across=0)
    for row in strips.shown[:20]:
        found = strips.strips[strips.number_at(X[row, 0], X[row, 2])]
        assert found.index == found.partition.locate(X[[row]])[0]
