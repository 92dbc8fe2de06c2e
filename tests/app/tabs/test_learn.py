import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

from pdfe import Lesson, MaxEntDensity
from pdfe_app.state import Catalogue, Store
from pdfe_app.tabs.learn.slide import Choices, number, typeset
from pdfe_app.tabs.learn.view import STEPS, LearnView
from tests.figures import cards, marks, same_as_script


@pytest.fixture
def view():
    view = LearnView(Store(Catalogue.sample()))
    view.set_visible(True)
    return view


def numbers(text):
    return set(re.findall(r"-?\d+(?:\.\d+)?", text))


def words(slide):
    return " ".join([*slide.formulas, slide.right.caption, slide.question.explanation])


@settings(derandomize=True, max_examples=4, deadline=None)
@given(st.integers(200, 3000), st.floats(0, 0.98), st.none() | st.integers(2, 99), st.sampled_from([0, 1]))
@example(200, 0.98, 99, 1)
@example(3000, 0.0, None, 0)
def test_every_step_holds_together_at_any_setting(n, k, m, first):
    lesson = Lesson(n, k, m, first)
    assert [strip.coarse for strip in lesson.strips.strips] == [False] * lesson.m
    for step in STEPS:
        slide = step.build(lesson, Choices(lesson.m - 1, 0, 2.0, "cauchy_t", revealed=True))
        assert not re.search(r"\b(nan|inf)\b", words(slide))
        assert np.isfinite([slide.left.chart.limits(), slide.right.chart.limits()]).all()
        for formula in slide.formulas:
            assert not re.search(r"[\\{}]", "".join(ElementTree.fromstring(typeset(formula)).itertext()))


@pytest.mark.parametrize("first", [0, 1])
def test_the_cells_show_the_product_of_separate_one_dimensional_fits(view, first):
    view.param.update(step=5, first=first, strip=4, place=5)
    x, y = view.result.lesson.X[:, [first, 1 - first]].T
    cells = marks(view, "lesson-left")["cells"]
    left, right, bottom, top = (side[3 * 5 + 4] for side in cells.sides())
    marginal = MaxEntDensity().fit(x).pdf([(left + right) / 2])[0]
    conditional = MaxEntDensity().fit(y[(left <= x) & (x < right)]).pdf([(bottom + top) / 2])[0]
    assert numbers(view.result.slide.formulas[1]) == set(
        map(number, [marginal, conditional, marginal * conditional])
    )
    assert marks(view, "lesson-left")["values"].text[3 * 5 + 4] == f"{marginal * conditional:.2f}"


def test_the_answers_marked_right_are_true():
    lesson = Lesson(500, 0.9)
    assert np.ptp([strip.count for strip in lesson.strips.strips]) < 30
    assert 0.02 < lesson.moved_by_swapping < 0.3
    assert lesson.integral == pytest.approx(1, abs=5e-4)
    assert lesson.slid(0).std() > 1.2 * lesson.true_spread
    assert lesson.fitted_tilt == pytest.approx(0.9, abs=0.1)
    assert lesson.slid(0.9).std() < 0.8 * min(lesson.slid(0).std(), lesson.slid(2).std())
    x, y = lesson.centres[0][0], np.linspace(-3, 0, 7)
    joint = lesson.truth.pdf(np.column_stack([np.full(7, x), y]))
    np.testing.assert_allclose(lesson.true_conditional(y), joint / stats.norm.pdf(x))


@pytest.mark.parametrize("step", range(1, len(STEPS) + 1))
def test_the_script_prints_the_slides_numbers_and_remakes_its_figures(view, step):
    view.param.update(step=step, revealed=True, n=700, k=0.8, first=1, strip=3, tilt=0.4)
    printed = numbers(same_as_script(view)[0])
    assert len(printed & numbers(words(view.result.slide))) >= (1 if step in (4, 7) else 2)


@pytest.mark.parametrize("k", [0, 0.2, 0.4, 0.6, 0.9])
def test_the_words_on_wide_strips_claim_only_what_the_plot_shows(view, k):
    view.param.update(step=6, revealed=True, k=k)
    text, slid = view.result.slide.question.explanation, marks(view, "lesson-left")["slid"].y
    assert ("no drift" in text) == (k < 0.3)
    if "taken for scatter" in text or k == 0.9:
        assert "taken for scatter" in text and slid.std() > np.sqrt(1 - k**2)


def test_a_choice_beyond_the_grid_falls_on_its_last_cell(view, tmp_path):
    view.param.update(step=5, strip=40, place=40, strips=3)
    outline, cells = marks(view, "lesson-left")["cell"], marks(view, "lesson-left")["cells"]
    assert (outline.x.min(), outline.y.min()) == (cells.left[-1], cells.bottom[-1])
    cards(view)["lesson-left"].export(tmp_path / "cells.svg")
    assert (tmp_path / "cells.svg").stat().st_size > 1000


def test_small_values_are_typeset_with_a_power_of_ten():
    assert [number(value) for value in (0.3, 0.01234, 1.5e-7)] == ["0.300", "0.0123", r"1.50 \cdot 10^{-7}"]


def test_the_last_step_shows_a_density_that_the_quasars_of_its_strip_follow(view):
    view.param.update(step=9, revealed=True, colour=0.3)
    curve, members = marks(view, "lesson-right")["density"], marks(view, "lesson-left")["members"].y
    below = np.interp(members, curve.x, np.cumsum(curve.y) * np.diff(curve.x)[0])
    assert len(members) > 100 and stats.kstest(below, "uniform").statistic < 0.12
