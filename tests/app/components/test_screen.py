from pdfe.plots.chart import Axis, Chart, Rule
from pdfe_app.components.screen import Canvas, Listeners
from tests.marks import IN_THE_UPPER_RIGHT


def canvas():
    return Canvas("plot", (False, False), Listeners(print, print))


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
