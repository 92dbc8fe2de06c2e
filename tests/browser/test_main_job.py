"""Load a catalogue, pick filters, see the strips and the ROC curve, and leave with candidates."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import pdfe
from benchmarks.driver import link
from tests.catalogues import FIRST_ID, small_catalogue


def points_are_rows_of(app, frame, x, y):
    points = app.plotted("grid", "rows 0")
    return len(points["x"]) > 0 and set(zip(points["x"], points["y"], strict=True)) <= set(
        zip(frame[x], frame[y], strict=True)
    )


def test_from_the_opening_result_to_a_list_of_candidates(app, tmp_path):
    assert points_are_rows_of(app, pdfe.sample_catalogue(), "g", "r")
    assert app.card("The strips of").get_by_text("simulated").is_visible()

    (frame := small_catalogue()).to_csv(tmp_path / "mine.csv.gz", index=False)
    app.upload(tmp_path / "mine.csv.gz")
    app.press("Add u")
    app.press("Remove r")
    app.page.get_by_role("button", name="Move g", exact=True).press("ArrowLeft")
    app.settle()
    assert app.page.locator(".formula").first.text_content() == "ρ(g) · ρ(u | g)"
    assert points_are_rows_of(app, frame, "g", "u")
    assert not app.card("The strips of").get_by_text("simulated").is_visible()

    app.press("Straight strips")
    quasars = frame[frame["class"] == "QSO"]
    lines = pdfe.ProductArray().fit(quasars[["g", "u"]]).grid_lines_[0]
    app.tap("grid", lines[1:3].mean(), 20)
    lit = app.plotted("grid", "strip")
    assert [*lit["left"], *lit["right"]] == pytest.approx(lines[1:3], abs=0.002)
    density = app.plotted("strip", "density")
    mean = np.trapezoid(density["x"] * density["y"], density["x"])
    assert mean == pytest.approx(quasars["u"][quasars["g"].between(*lines[1:3])].mean(), rel=0.01)

    app.press("Adaptive")
    app.open("Classify")
    analysis = pdfe.Analysis(frame, ["g", "u"])
    evaluation = analysis.evaluation()
    curve = app.plotted("roc", "curve")
    area = roc_auc_score(evaluation.truth, evaluation.log_ratio)
    assert np.trapezoid(curve["y"], curve["x"]) == pytest.approx(area, abs=0.002)
    app.drag("j", (0.5, 0.5), (0.9, 0.5))
    (threshold,) = app.plotted("ratios", "threshold")["x"]
    assert threshold == pytest.approx(0.9, abs=0.01)
    found = (evaluation.ratio[evaluation.truth] >= threshold).sum()
    assert app.plotted("confusion", "counts")["text"][0] == str(found)

    (others := small_catalogue(300, seed=1)[["objid", "u", "g"]]).to_parquet(tmp_path / "others.parquet")
    app.press("Candidates")
    app.upload(tmp_path / "others.parquet", button="Score another catalogue")
    wanted = others["objid"][analysis.classifier().ratio(others) >= threshold].tolist()
    assert int(app.rows("Candidates")[0][0]) in wanted and wanted[0] >= FIRST_ID
    saved = app.download(app.card("Candidates").get_by_role("button", name="FITS"), tmp_path)
    assert sorted(pdfe.read_catalogue(saved)["objid"]) == wanted
    figure = app.download(app.card("ROC curve").get_by_role("button", name="PDF"), tmp_path)
    assert figure.name == "roc.pdf" and figure.read_bytes().startswith(b"%PDF")
    model = app.download(app.page.get_by_role("button", name="Save model"), tmp_path)
    assert pdfe.load(model).threshold_ == threshold


def test_twenty_quick_changes_end_on_the_last_and_zoom_survives_a_redraw(app):
    for _ in range(9):
        app.page.get_by_role("button", name="Add i").click()
        app.page.get_by_role("button", name="Remove i").click()
    app.page.get_by_role("button", name="Add u").click()
    app.press("Remove r")
    assert points_are_rows_of(app, pdfe.sample_catalogue(), "u", "g")

    whole = app.view_range("grid")
    app.drag("grid", (20, 19.5), (22, 21.5))
    app.press("Straight strips")
    assert app.view_range("grid") == pytest.approx([20, 22, 19.5, 21.5], abs=0.1)
    app.press("Reset")
    assert app.view_range("grid") == whole


def test_leaving_in_the_middle_of_a_ranking_logs_no_error(app, server):
    for _ in range(3):
        app.page.get_by_role("tab", name="Filters").click()
        app.card("Ranking of").wait_for()
        app.load(server.url)
    assert "Traceback" not in server.log()


def test_a_link_restores_the_view_in_a_tab_that_shares_nothing(new_tab, tmp_path):
    views = {"Classify": {"rule": "manual", "threshold": 0.8, "prior": 7}}
    first = new_tab(link(columns=["u", "g"], tab="Classify", views=views))
    assert "prior = 7" in first.page.locator(".notice:visible").text_content()
    assert first.plotted("j", "threshold")["x"] == [0.8]
    first.slider("Threshold").press("ArrowRight")
    first.settle()
    first.press("Share")
    second = new_tab("?" + first.page.locator(".address").text_content().partition("?")[2])
    curve = first.plotted("roc", "curve")["y"]
    assert second.plotted("j", "threshold")["x"] == pytest.approx([0.802])
    assert np.array_equal(second.plotted("roc", "curve")["y"], curve)

    settings = first.download(first.page.get_by_role("button", name="Save file"), tmp_path)
    second.press("Remove u")
    assert not np.array_equal(second.plotted("roc", "curve")["y"], curve)
    assert np.array_equal(first.plotted("roc", "curve")["y"], curve)
    second.press("Share")
    second.page.locator("dialog input[type=file]").set_input_files(settings)
    second.settle()
    assert np.array_equal(second.plotted("roc", "curve")["y"], curve)


def test_without_live_cuts_and_a_dragged_order_wait_for_estimate(app):
    app.switch("Live")
    app.page.get_by_label("Add a range cut").select_option("r")
    app.type("lowest r", "19")
    app.type("highest r", "20.5")
    app.page.locator(".chosen").last.drag_to(app.page.locator(".chosen").first)
    app.settle()
    assert "stale" in app.page.locator(".status").text_content()
    assert points_are_rows_of(app, pdfe.sample_catalogue(), "g", "r")
    app.press("Estimate")
    assert points_are_rows_of(app, pdfe.sample_catalogue().query("19 <= r <= 20.5"), "r", "g")

    app.type("lowest r", "")
    app.press("Estimate")
    assert app.page.get_by_role("textbox", name="lowest r").input_value() == ""
    assert min(app.plotted("grid", "rows 0")["x"]) < 19
