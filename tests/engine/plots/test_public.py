import inspect

import holoviews as hv
import numpy as np
import pytest

import pdfe
from pdfe import plots
from pdfe.distributions import make

FIGURES = [name for name in plots.__all__ if hasattr(getattr(plots, name), "chart")]


@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_describes_its_parameters_its_result_and_an_example(name):
    function = getattr(plots, name)
    parameters = function.__doc__.partition("Parameters")[2].partition("Returns")[0]
    assert all(parameter in parameters for parameter in inspect.signature(function).parameters)
    assert "holoviews.Overlay" in function.__doc__ and f"plots.{name}(" in function.__doc__


def test_a_figure_holds_its_data_and_composes_like_any_other():
    evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]).evaluation()
    figure = plots.roc(evaluation)
    curve = next(element for element in figure if element.label.startswith("AUC"))
    assert np.trapezoid(curve["y"], curve["x"]) == pytest.approx(evaluation.auc, abs=0.002)
    assert len(hv.render(figure + plots.ratios(evaluation), backend="matplotlib").axes) == 2


def test_bubbles_are_seen_from_the_eye():
    maps = pdfe.ClassMaps({"all": make("gmm1", 3, 0.9)})  # a cigar along (1, 1, 1)
    end_on, side_on = (plots.bubbles.chart(maps, azimuth=turn, elevation=35) for turn in (45, -45))
    assert np.ptp(end_on.marks["bubbles 0"].x) < 0.5 * np.ptp(side_on.marks["bubbles 0"].x)


def test_a_figure_that_cannot_be_drawn_says_why():
    maps = pdfe.ClassMaps({"all": make("gmm1", 2)})
    with pytest.raises(pdfe.InputError, match="3 variables"):
        plots.class_slice(maps)
    with pytest.raises(pdfe.InputError, match="no variable 'q'"):
        plots.class_densities(maps, ["q"])
