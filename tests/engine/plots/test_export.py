import holoviews as hv
import numpy as np
import pytest
from matplotlib.image import imread

from pdfe import plots
from pdfe.errors import InputError
from pdfe.plots.chart import Axis, Chart, Image, Points, Rule, Text
from pdfe.plots.elements import to_holoviews
from tests.marks import IN_THE_UPPER_RIGHT, RED

UNIT = Axis("$x_{$", (0, 1))
EVERYTHING = Chart(
    {
        **IN_THE_UPPER_RIGHT,
        "rule": Rule(x=0.5, label="_$"),
        "none": Points([], []),
        "bar": Image(np.eye(2), (0, 0.2), (0.1, 0.3), label="$"),
    },
    Axis("x", ticks={0.5: "$"}),
    Axis("y", (0.1, 1), log=True),
    title="{a} $_$",
)


def red_pixels(path):
    pixels = imread(path)
    return np.nonzero((pixels[..., 0] > 0.9) & (pixels[..., 1:3] < 0.1).all(axis=-1))


@pytest.mark.parametrize("name", IN_THE_UPPER_RIGHT)
def test_export_puts_each_mark_in_its_place_and_colour(name, tmp_path):
    plots.save(Chart({name: IN_THE_UPPER_RIGHT[name]}, UNIT, UNIT), tmp_path / "plot.png", size=(2, 2))
    rows, columns = red_pixels(tmp_path / "plot.png")
    assert imread(tmp_path / "plot.png").shape[:2] == (600, 600)
    assert len(rows) and rows.mean() < 200 and columns.mean() > 400


def test_a_descending_range_flips_the_axis(tmp_path):
    chart = Chart({"dot": IN_THE_UPPER_RIGHT["limits"]}, Axis("RA", (1, 0), ticks={0.5: "a"}), UNIT)
    plots.save(chart, tmp_path / "plot.png", size=(2, 2))
    assert red_pixels(tmp_path / "plot.png")[1].mean() < 300


def test_a_zoomed_export_leaves_out_the_text_beside_it(tmp_path):
    chart = Chart({"title": Text([0.52], [0.3], ["neighbour"], align="left", colour=RED)}, UNIT, UNIT)
    plots.save(chart, tmp_path / "whole.png", size=(2, 2))
    plots.save(chart, tmp_path / "zoomed.png", size=(2, 2), xlim=(0, 0.5))
    assert len(red_pixels(tmp_path / "whole.png")[0]) and not len(red_pixels(tmp_path / "zoomed.png")[0])


@pytest.mark.parametrize(("suffix", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml"), ("png", b"\x89PNG")])
def test_our_save_and_that_of_holoviews_write_each_format(suffix, start, tmp_path):
    plots.save(EVERYTHING, ours := tmp_path / f"ours.{suffix}")
    hv.save(to_holoviews(EVERYTHING), theirs := tmp_path / f"theirs.{suffix}")
    assert ours.read_bytes().startswith(start) and theirs.read_bytes().startswith(start)


def test_bokeh_draws_every_kind_of_mark_without_a_warning(caplog):
    plot = hv.render(to_holoviews(EVERYTHING), backend="bokeh")
    assert (plot.y_range.start, plot.y_range.end) == (0.1, 1)
    assert len(plot.renderers) >= len(EVERYTHING.marks) and not caplog.records


def test_another_suffix_is_refused(tmp_path):
    with pytest.raises(InputError, match="png"):
        plots.save(EVERYTHING, tmp_path / "plot.txt")
