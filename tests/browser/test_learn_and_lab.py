import numpy as np
import pandas as pd
import pytest

import pdfe
from benchmarks.driver import link
from pdfe import distributions
from pdfe.trials import run_trial


def formulas(tab):
    return "".join(tab.page.locator(".formulas math").all_text_contents())


def step(tab, name):
    tab.page.get_by_role("navigation", name="Steps").get_by_role("button", name=name).click()
    tab.settle()


def test_a_student_predicts_clicks_a_cell_and_tilts_a_strip(new_tab, tmp_path):
    tab = new_tab(link(tab="Learn"))
    X = distributions.make("gmm1", 2, 0.9).sample(500)
    model = pdfe.ProductArray().fit(X)
    np.testing.assert_array_equal(tab.plotted("lesson-left", "rows")["x"], X[:, 0])
    assert not tab.plotted("lesson-left", "density")
    tab.press("Always")
    assert tab.page.get_by_text("Not quite.").is_visible()
    assert tab.plotted("lesson-left", "density")["image"][0].any()

    tab.press("Next")
    assert not tab.page.get_by_text("Not quite.").is_visible()
    np.testing.assert_array_equal(tab.plotted("lesson-right", "lines")["x"], model.grid_lines_[0])

    step(tab, "Multiply")
    centre = model.centrelines_[0][3], model.centrelines_[1][4]
    tab.tap("lesson-left", centre[0] + 0.1, centre[1] - 0.5)
    marginal, conditional = (factor.pdf([centre])[0] for factor in model.conditionals_)
    assert formulas(tab).endswith(f"={marginal:#.3g}×{conditional:#.3g}={model.pdf([centre])[0]:#.3g}")
    assert tab.plotted("lesson-right", "conditional readings")["y"] == pytest.approx([conditional])
    figure = tab.download(tab.card("The product array").get_by_role("button", name="PDF"), tmp_path)
    assert figure.read_bytes().startswith(b"%PDF")
    tab.slider("Cell").press("ArrowRight")
    tab.settle()
    assert tab.plotted("lesson-right", "marginal readings")["x"] == [model.centrelines_[0][4]]

    step(tab, "Tilt")
    level = tab.plotted("lesson-left", "slid")["y"]
    np.testing.assert_array_equal(level, X[X[:, 0] < model.grid_lines_[0][1], 1])
    tab.press("Reveal")
    assert tab.plotted("lesson-left", "slid")["y"].std() < 0.8 * level.std()


def test_a_remote_control_runs_the_whole_lesson_and_every_step_fits_the_window(new_tab):
    tab = new_tab(link(tab="Learn", views={"Learn": {"n": 800, "first": 1}}))
    assert len(tab.plotted("lesson-left", "rows")["x"]) == 800
    tab.page.set_viewport_size({"width": 1024, "height": 768})
    seen = set()
    for _ in range(9):
        seen.add(formulas(tab))
        tab.page.keyboard.press("PageDown")
        tab.settle()
        assert tab.page.locator(".options .right").count() == 1
        sheet = tab.page.locator(".sheet").bounding_box()
        assert sheet["y"] + sheet["height"] <= 768
        tab.page.keyboard.press("PageDown")
        tab.settle()
    assert len(seen) == 9


def test_the_lab_shows_and_exports_what_a_notebook_measures(new_tab, tmp_path):
    tab = new_tab(link(tab="Lab", views={"Lab": {"n": 1000}}))
    before = tab.plotted("lab-truth", "truth")["x"]
    tab.select("Distribution", "Cauchy, Clayton copula")
    assert not np.array_equal(tab.plotted("lab-truth", "truth")["x"], before, equal_nan=True)
    expected = run_trial("cauchy_clayton", 2, 1000, 0.6).scores
    assert [row[1] for row in tab.rows("Scores")] == [f"{value:.2f}" for value in np.log10(expected["mse"])]
    saved = tab.download(tab.card("Scores").get_by_role("button", name="CSV"), tmp_path)
    np.testing.assert_allclose(pd.read_csv(saved)["mse"], expected["mse"])

    tab.press("Trends")
    assert not tab.card("Scores").is_visible()
    assert tab.card("Error against d").get_by_text("only d = 2").is_visible()
    for estimator, mse in zip(expected["estimator"], expected["mse"], strict=True):
        trend = tab.plotted("lab-mse-n", estimator)
        assert trend["y"][trend["x"] == 1000] == pytest.approx([mse])
    error, seconds = tab.plotted("lab-mse-n", "adaptive"), tab.plotted("lab-seconds-k", "kde")
    assert error["x"][-1] == 100_000 and error["y"][-1] < error["y"][0] / 10
    assert len(seconds["y"]) == 7 and (seconds["y"] > 0).all()
