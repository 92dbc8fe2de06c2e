import numpy as np
import pandas as pd
import pytest

from pdfe import distributions, plots
from pdfe_app.state import Catalogue, Store
from pdfe_app.tabs.lab import view as lab
from tests.figures import cards, marks, same_as_script, widget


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
    assert widget(view, "Variables").value == d and not view.problem.text
    truth = marks(view, "lab-truth")["density"]
    row, column = 40, 70
    assert (truth.values > 0.01 * truth.values.max()).mean() > 0.04
    x, y = (
        np.interp(at + 0.5, (0, len(truth.values)), side) for at, side in ((column, truth.x), (row, truth.y))
    )
    expected = distributions.make(name, d, 0.6).pdf([[x, y, *view.result.trial.peak[2:]]])
    assert truth.values[row, column] == pytest.approx(expected[0])
    for estimate, error in (("lab-estimate", "lab-error"), ("lab-kde", "lab-kde-error")):
        values = marks(view, estimate)["density"].values
        np.testing.assert_array_equal(marks(view, error)["error"].values, values - truth.values)


def test_the_script_remakes_the_maps(view):
    view.param.update(distribution="cauchy_frank", seed=4, estimator="paper")
    same_as_script(view)


def test_the_script_of_the_trends_measures_the_same_errors(view, tmp_path):
    view.param.update(page="trends", distribution="cauchy_frank", seed=4)
    exec(view.script(), names := {})  # its times are its own
    pd.testing.assert_frame_equal(names["scores"][["mse", "kl"]], view.result.scores[["mse", "kl"]])
    assert {path.stem for path in tmp_path.glob("*.pdf")} == {
        key for key, card in cards(view).items() if card.chart
    }


def test_a_blank_map_of_the_kde_is_explained(view):
    assert "blank" not in cards(view)["lab-kde"].caption
    view.param.update(distribution="cauchy_t", n=10_000)
    assert "outliers" in cards(view)["lab-kde"].caption


def test_a_trend_averages_its_samples():
    scores = pd.DataFrame(
        {"varied": "n", "estimator": "kde", "n": [100, 300, 100, 300], "d": 2, "mse": [1, 2, 3, 6]}
    ).assign(fit_seconds=1, score_seconds=[1, 1, 1, 3])
    assert plots.trial_trend.chart(scores, "n", "mse").marks["kde"].y.tolist() == [2, 4]
    assert plots.trial_trend.chart(scores, "n", "seconds").marks["kde"].y.tolist() == [2, 3]
