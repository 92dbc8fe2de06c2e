import numpy as np
from numpy.testing import assert_allclose

import pdfe
from benchmarks.driver import link
from pdfe.deconvolution.examples import sine, three_peaks


def open_example(new_tab, **settings):
    return new_tab(link(tab="Errors", views={"Errors": settings}))


def shows(app, figure, mark, expected):
    """Wait until the browser's curve is the one that `expected(x)` gives."""

    def matches():
        line = app.plotted(figure, mark)
        return len(line.get("x", [])) and np.allclose(line["y"], expected(line["x"]), atol=1e-9)

    app.until(matches, seconds=60)


def test_scrubbing_and_playing_show_the_kept_iterations_and_refit_nothing(new_tab):
    data = three_peaks()
    model = pdfe.EDR().fit(data.observed, errors=data.errors)
    app = open_example(new_tab, source="three_peaks")
    shows(app, "edr-distribution", "after", model.pdf)
    app.settle()
    before, after = (app.plotted("edr-distribution", mark) for mark in ("before", "after"))
    truth, axes = data.curve(after["x"]), app.view_range("edr-distribution")
    assert_allclose(before["y"], model.at(0).pdf(before["x"]))
    assert np.sum((after["y"] - truth) ** 2) < 0.7 * np.sum((before["y"] - truth) ** 2)

    app.page.locator(".status").evaluate(
        "(status) => new MutationObserver(() => window.worked = true).observe(status, {attributes: true})"
    )
    app.slider("Iteration").press("Home")
    shows(app, "edr-distribution", "after", model.at(0).pdf)
    assert_allclose(app.plotted("edr-pulled", "moved")["x"], data.observed["x"])
    for step in (1, 2):
        app.slider("Iteration").press("ArrowRight")
        shows(app, "edr-distribution", "after", model.at(step).pdf)
    assert_allclose(app.plotted("edr-distribution", "before")["y"], before["y"])

    app.page.get_by_role("button", name="Play").click()
    shows(app, "edr-distribution", "after", model.pdf)
    app.page.get_by_role("button", name="Play").wait_for()
    assert app.view_range("edr-distribution") == axes
    assert not app.page.evaluate("window.worked")


def test_the_papers_sine_is_one_click_away_and_its_band_narrows(new_tab):
    data = sine()
    model = pdfe.EDR("published").fit(data.observed, errors=data.errors)
    app = open_example(new_tab, source="three_peaks", form="published")
    app.press("Figure 2")
    shows(app, "edr-after", "mean", lambda x: model.regression("y", x).mean)
    shows(app, "edr-before", "mean", lambda x: model.at(0).regression("y", x).mean)
    assert_allclose(app.plotted("edr-after", "moved")["y"], model.kernels_.means[:, 1], atol=1e-8)
    lower, upper = np.split(app.plotted("edr-after", "band")["ys"][0], 2)
    assert np.mean(upper - lower) < 0.7 * 4 * model.at(0).regression("y", data.true["x"]).deviation.mean()

    app.press("Send to Grid & strips")
    app.page.get_by_text("draws from the deconvolved density").wait_for()


def test_a_catalogue_without_errors_can_watch_known_noise_go(app, tmp_path):
    stars = pdfe.sample_catalogue().query("`class` == 'STAR'")[:1500]
    stars[["true_g", "true_r"]].set_axis(["g", "r"], axis=1).to_csv(tmp_path / "stars.csv", index=False)
    app.upload(tmp_path / "stars.csv")
    app.page.get_by_text("1,500 rows").first.wait_for()
    app.open("Errors")
    assert not app.page.locator(".card:visible").count()
    app.press("Add noise and remove it")
    app.until(lambda: len(app.plotted("edr-distribution", "after").get("x", [])))
    widths = {}
    for mark in ("before", "after"):
        curve = app.plotted("edr-distribution", mark)
        widths[mark] = np.sqrt(np.cov(curve["x"], aweights=curve["y"]))
    true = np.std(stars["true_g"] - stars["true_r"])
    assert abs(widths["after"] - true) < 0.05 < widths["before"] - true
    assert app.view_range("edr-before") == app.view_range("edr-after")
