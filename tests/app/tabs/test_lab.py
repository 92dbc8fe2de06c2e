import numpy as np
import pandas as pd
import pytest

from pdfe import distributions
from pdfe.plots.lab import trend_chart
from pdfe_app.state import Catalogue, Store
from pdfe_app.tabs.lab import view as lab


@pytest.fixture
def view(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(lab, "_TREND_REACH", 1000)
    view = lab.LabView(Store(Catalogue.sample()))
    view.n = 300
    view.set_visible(True)
    return view


@pytest.mark.parametrize("name", distributions.NAMES)
def test_the_maps_show_the_truth_and_each_estimates_error(view, name):
    view.param.update(distribution=name, d=3, estimator="paper")
    d = {"gmm5": 4, "cauchy_frank": 2, "cauchy_clayton": 2, "cauchy_gumbel": 2}.get(name, 3)
    assert view._d.value == d and not view.problem.text
    truth = view._truth.chart.marks["density"]
    row, column = 40, 70
    assert (truth.values > 0.01 * truth.values.max()).mean() > 0.04
    x, y = (
        np.interp(at + 0.5, (0, len(truth.values)), side) for at, side in ((column, truth.x), (row, truth.y))
    )
    expected = distributions.make(name, d, 0.6).pdf([[x, y, *view.result.peak[2:]]])
    assert truth.values[row, column] == pytest.approx(expected[0])
    for estimate, error in ((view._estimate, view._error), (view._kde, view._kde_error)):
        values = estimate.chart.marks["density"].values
        np.testing.assert_array_equal(error.chart.marks["error"].values, values - truth.values)


@pytest.mark.parametrize("page", ["sample", "trends"])
def test_the_script_measures_the_same_errors(view, page):
    view.param.update(page=page, distribution="cauchy_frank", seed=4)
    exec(view.script(), names := {})
    scores = names["trial"].scores if page == "sample" else names["scores"]
    pd.testing.assert_frame_equal(scores[["mse", "kl"]], view.result.scores[["mse", "kl"]])


def test_a_trend_averages_its_samples():
    scores = pd.DataFrame(
        {"varied": "n", "estimator": "kde", "n": [100, 300, 100, 300], "d": 2, "mse": [1, 2, 3, 6]}
    ).assign(fit_seconds=1, score_seconds=[1, 1, 1, 3])
    assert trend_chart(scores, "n", "mse").marks["kde"].y.tolist() == [2, 4]
    assert trend_chart(scores, "n", "seconds").marks["kde"].y.tolist() == [2, 3]
