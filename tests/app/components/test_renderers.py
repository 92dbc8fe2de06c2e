import numpy as np
import pytest
from matplotlib.image import imread

from pdfe.plots.chart import Axis, Boxes, Chart, Image, Line, Lines, Points, Polygons, Rule, Text
from pdfe.plots.export import save_chart
from pdfe_app.components.screen import Canvas

RED, BLUE = "#ff0000", "#0000ff"
SQUARE = [0.6, 0.9, 0.9, 0.6], [0.6, 0.6, 0.9, 0.9]
IN_THE_UPPER_RIGHT = {
    "points": Points([0.2, 0.8], [0.2, 0.8], size=[9, 14], colour=[BLUE, RED]),
    "line": Line([0.6, 0.7, np.nan, 0.8, 0.9], [0.8, 0.8, np.nan, 0.8, 0.9], colour=RED),
    "lines": Lines([[0.1, 0.2], SQUARE[0]], [[0.1, 0.2], SQUARE[1]], colour=[BLUE, RED]),
    "polygons": Polygons([SQUARE[0]], [SQUARE[1]], colour=RED),
    "boxes": Boxes([0.1, 0.6], [0.2, 0.9], [0.1, 0.6], [0.2, 0.9], colour=[BLUE, RED]),
    "text": Text([0.8], [0.8], ["$_$"], size=20, colour=RED),
    "image": Image(np.array([[0, np.nan], [0, 1]]), (0, 1), (0, 1), colours=(BLUE, RED)),
}
UNIT = Axis("$x_{$", (0, 1))


@pytest.mark.parametrize("name", IN_THE_UPPER_RIGHT)
def test_export_puts_each_mark_in_its_place_and_colour(name, tmp_path):
    save_chart(Chart({name: IN_THE_UPPER_RIGHT[name]}, UNIT, UNIT), tmp_path / "plot.png", size=(2, 2))
    pixels = imread(tmp_path / "plot.png")
    rows, columns = np.nonzero((pixels[..., 0] > 0.9) & (pixels[..., 1:3] < 0.1).all(axis=-1))
    assert pixels.shape[:2] == (600, 600)
    assert len(rows) and rows.mean() < 200 and columns.mean() > 400


@pytest.mark.parametrize(("suffix", "start"), [("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_export_writes_vector_formats(suffix, start, tmp_path):
    marks = {**IN_THE_UPPER_RIGHT, "rule": Rule(x=0.5, label="_$"), "none": Points([], [])}
    save_chart(
        Chart(marks, Axis("x", ticks={0.5: "$"}), Axis("y", (0.1, 1), log=True)), tmp_path / f"a.{suffix}"
    )
    assert (tmp_path / f"a.{suffix}").read_bytes().startswith(start)


def canvas():
    return Canvas("plot", (False, False), on_zoom=print)


def test_a_redraw_touches_only_the_marks_that_changed():
    screen, changed = canvas(), []
    screen.draw(Chart({**IN_THE_UPPER_RIGHT, "rule": Rule(x=0.2)}), dark=False)
    renderers = list(screen.plot.renderers)
    for renderer in renderers:
        renderer.data_source.on_change("data", lambda attr, old, new: changed.append(list(new["x"])))
    screen.draw(Chart({**IN_THE_UPPER_RIGHT, "rule": Rule(x=0.7)}), dark=False)
    assert changed == [[0.7]] and screen.plot.renderers == renderers


def test_zoom_lasts_until_the_axes_show_other_quantities():
    screen = canvas()
    screen.draw(Chart({}, Axis("g", (0, 10))), dark=False)
    screen.plot.x_range.update(start=2, end=3)
    screen.draw(Chart({}, Axis("g", (0, 20))), dark=True)
    assert (screen.plot.x_range.start, screen.plot.x_range.end) == (2, 3)
    screen.draw(Chart({}, Axis("u", (0, 30))), dark=True)
    assert (screen.plot.x_range.start, screen.plot.x_range.end) == (0, 30)
