"""The tabs that draw densities, on fluxes with gaps and weights."""

import numpy as np
import pytest

from tests.catalogues import small_catalogue
from tests.figures import cards, marks, open_tab, same_as_script


@pytest.fixture
def survey(explore):
    """Fluxes in nanomaggies, a tenth of them not observed in g, with the bright half counted four times."""
    frame = small_catalogue(900)
    for band in "ugr":
        frame[f"FLUX_{band.upper()}"] = flux = 10 ** (0.4 * (22.5 - frame[band]))
        frame[f"FLUX_IVAR_{band.upper()}"] = (0.05 * flux) ** -2
    frame.loc[::10, "FLUX_G"] = np.nan
    frame["w"] = np.where(frame["r"] < 19.5, 4.0, 1.0)
    explorer = explore(frame.filter(regex="class|FLUX|^w$"))
    explorer.store.choose(columns=["FLUX_G", "FLUX_R"], weights="w")
    return explorer


def mean(curve):
    return np.average(curve.x, weights=curve.y)


WEIGHTED_MEAN = 19.5 - 0.6 * np.sqrt(2 / np.pi)


def test_the_strips_leave_out_the_gaps_and_say_so(survey):
    view = open_tab(survey, "Grid & strips")
    view.population = ""
    grid = cards(view)["grid"]
    assert grid.chart.x.label == "g (mag)" and "leave out 90 " in grid.caption
    same_as_script(view)


def test_the_densities_are_of_weighted_magnitudes(survey):
    view = open_tab(survey, "Density")
    view.dots = True
    assert mean(marks(view, "along-y")["GALAXY curve"]) == pytest.approx(WEIGHTED_MEAN, abs=0.15)


@pytest.mark.parametrize("noise", [False, True])
def test_the_deconvolution_is_of_weighted_magnitudes(survey, noise):
    survey.view("Errors").param.update(x="g", y="r", h=0.032, noise=noise)
    view = open_tab(survey, "Errors")
    assert mean(marks(view, "edr-distribution")["after"]) == pytest.approx(WEIGHTED_MEAN, abs=0.15)
    assert cards(view)["edr-before"].caption.startswith("900 rows") and cards(view)["edr-roc"].chart
