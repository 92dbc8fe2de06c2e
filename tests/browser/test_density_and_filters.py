"""The Density and Filters tabs, on the plotted data."""

import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.path import Path

import pdfe
from benchmarks.driver import link
from tests.catalogues import small_catalogue


@pytest.fixture
def opened(new_tab, tmp_path):
    def open_tab(tab, **settings):
        small_catalogue().to_csv(tmp_path / "mine.csv", index=False)
        app = new_tab(link(catalogue="mine.csv", **settings))
        app.upload(tmp_path / "mine.csv")
        app.open(tab)
        return app

    return open_tab


def pieces(x, y):
    points = np.column_stack([x, y]).astype(float)
    return [
        piece[np.isfinite(piece[:, 0])] for piece in np.split(points, np.flatnonzero(np.isnan(points[:, 0])))
    ]


def test_contours_hold_their_share_of_new_objects_and_slices_follow_the_slider(opened):
    app = opened("Density")
    quasars = small_catalogue(20_000, seed=1).query("`class` == 'QSO'")[["g", "r"]]
    fill = app.plotted("densities", "QSO fill")
    inside = [
        np.any([Path(piece).contains_points(quasars) for piece in pieces(x, y)], axis=0).mean()
        for x, y in zip(fill["xs"], fill["ys"], strict=True)
    ]
    assert inside == pytest.approx([0.9, 0.5], abs=0.07)

    app.press("Slices")
    app.press("Add a variable")
    app.tap("cross-sections", 1.4, 0.4)
    faintest = np.quantile(small_catalogue()["r"], 0.95)
    title = app.card("Slice at r").get_attribute("aria-label")
    assert float(title.split("=")[1]) == pytest.approx(faintest, abs=0.15)
    assert np.nanmean(app.plotted("densities", "QSO contours")["y"]) == pytest.approx(faintest + 0.3, abs=0.2)
    app.slider("Slice at percentile").press("Home")
    app.until(lambda: np.nanmean(app.plotted("densities", "QSO contours")["y"]) < 18.5)

    app.press("Corner")
    app.tap("corner", 1.5, 0.5)
    assert app.card("Density of g").is_visible() and app.card("Density of r").is_visible()


def test_the_cut_off_hides_bubbles_and_the_keyboard_turns_them(opened):
    app = opened("Density", columns=["u", "g", "r"])
    app.press("3-D")
    turntable, scene = app.page.get_by_role("application"), app.page.locator(".js-plotly-plot")

    def bubbles():
        return scene.evaluate("(plot) => Array.from(plot.data?.at(-1).x ?? [])")

    many = app.until(bubbles)
    assert np.mean(many) == pytest.approx(20, abs=0.3)  # the quasars' u
    app.slider("Probability cut off, %").press("End")
    app.until(lambda: len(bubbles()) < len(many) / 5)
    hidden = re.findall(r"(\d+)% hidden", app.card("three variables").inner_text())
    assert np.mean([*map(int, hidden)]) == pytest.approx(90, abs=1.5)

    turntable.press("ArrowLeft")
    azimuth = "({layout: {scene: {camera: {eye}}}}) => Math.round(Math.atan2(eye.y, eye.x) * 180 / Math.PI)"
    app.until(lambda: scene.evaluate(azimuth) == -25)


def test_a_ranked_row_is_pinned_and_then_chosen(opened, tmp_path):
    app = opened("Filters", views={"Filters": {"filters": ["u", "g", "r"]}})
    frame = small_catalogue()
    rows = list(pdfe.Analysis(frame, ["u", "g", "r"]).ranked_subsets())
    table, shown = pdfe.ranking_table(rows), app.rows("Ranking of 7 subsets")
    assert [row[1].removesuffix(" ≈") for row in shown] == table["filters"].tolist()
    assert [float(row[3]) for row in shown] == pytest.approx(table["auc"], abs=1e-4)
    np.testing.assert_allclose(app.plotted("sizes", "subsets 0")["y"], [row.auc for row in rows])

    cells = app.card("Ranking of").locator(".tabulator-row").nth(table["filters"].tolist().index("u"))
    cells = cells.locator("[tabulator-field]:visible")
    cells.first.click()
    app.settle()
    np.testing.assert_allclose(app.plotted("subset-rocs", "curve 1")["y"], rows[0].roc.tpr)
    cells.nth(1).click()
    app.until(lambda: app.page.locator(".formula").first.text_content() == "ρ(u)")
    app.settle()
    saved = pd.read_csv(app.download(app.card("Ranking of").get_by_role("button", name="CSV"), tmp_path))
    np.testing.assert_allclose(saved["auc"], table["auc"])

    app.press("Add g")
    app.press("Variable order")
    study = pdfe.compare_orders(frame[["u", "g"]])
    np.testing.assert_allclose(app.plotted("orders", "orders")["x"], study.table()["log_density"][::-1])
