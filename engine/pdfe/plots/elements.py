"""A `Chart` as HoloViews elements, styled for both the matplotlib and the Bokeh backend."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import holoviews as hv
import numpy as np
from matplotlib.colors import to_hex

from pdfe.plots import chart as marks
from pdfe.plots.chart import Chart, Mark
from pdfe.plots.journal import JOURNAL, finish_axes
from pdfe.plots.style import MATPLOTLIB_MARKERS, TRIANGLE_ANGLES, bokeh_text, matplotlib_text, resolve

Options: TypeAlias = dict[str, Any]

_POINTS_PER_PIXEL = 0.75
_PIXELS_PER_INCH = 96

if hv.Store.renderers:  # the user has chosen a backend, which stays the current one
    import holoviews.plotting.bokeh
    import holoviews.plotting.mpl
else:  # matplotlib comes first, since it writes PNG, SVG and PDF without a browser
    hv.extension("matplotlib", "bokeh", logo=False)


def to_holoviews(chart: Chart) -> hv.Overlay:
    elements = [element for mark in chart.marks.values() for element in _elements(mark)]
    overlay = hv.Overlay(elements or [hv.Curve([])])
    width, height = chart.size
    overlay.opts(
        backend="matplotlib",
        **_axes(chart, matplotlib_text),
        aspect="auto",
        fig_inches=chart.size,
        fig_rcparams=JOURNAL,
        show_legend=False,
        hooks=[lambda plot, _: finish_axes(plot.handles["axis"], chart)],
    )
    return overlay.opts(
        backend="bokeh",
        **_axes(chart, bokeh_text),
        frame_width=round(0.85 * width * _PIXELS_PER_INCH),
        frame_height=round(0.85 * height * _PIXELS_PER_INCH),
        legend_position="right",
        show_frame=chart.framed,
        hooks=[partial(_name_ticks, chart)],
    )


def _axes(chart: Chart, literal: Any) -> Options:
    options: Options = {"title": literal(chart.title).replace("{", "{{").replace("}", "}}")}
    for name, axis, (start, end) in zip("xy", (chart.x, chart.y), chart.limits(), strict=True):
        options[f"{name}label"] = literal(axis.label)
        options[f"{name}lim"] = min(start, end), max(start, end)
        options[f"invert_{name}axis"] = start > end
        options[f"log{name}"] = axis.log
    return options


def _name_ticks(chart: Chart, plot: Any, _: Any) -> None:
    for ruler, axis in ((plot.state.xaxis, chart.x), (plot.state.yaxis, chart.y)):
        ruler.axis_line_alpha = float(chart.framed)
        if axis.ticks is not None:
            ruler.ticker = list(axis.ticks)
            ruler.major_label_overrides = {place: bokeh_text(text) for place, text in axis.ticks.items()}


def _elements(mark: Mark) -> Iterator[hv.Element]:
    """One element for each colour of the mark."""
    single = isinstance(mark.colour, str)
    for colour in dict.fromkeys([mark.colour] if single else mark.colour):
        chosen = slice(None) if single else np.asarray(mark.colour) == colour
        element, in_matplotlib, in_bokeh = _element(mark, chosen, resolve(str(colour)))
        if len(element):
            opacity = {"alpha": mark.alpha} if mark.alpha < 1 else {}
            in_legend = bool(mark.label) and not isinstance(mark, marks.Image)
            element = element.relabel(mark.label).opts(backend="matplotlib", **in_matplotlib, **opacity)
            yield element.opts(backend="bokeh", **in_bokeh, **opacity, show_legend=in_legend)


def _element(mark: Mark, chosen: Any, colour: str) -> tuple[hv.Element, Options, Options]:
    """The `chosen` items of a mark, with their options for matplotlib and for Bokeh."""

    def pick(*columns: Any) -> tuple[Any, ...]:
        return tuple(np.array(column, ndmin=1)[chosen] for column in columns)

    match mark:
        case marks.Points():
            sizes = np.broadcast_to(mark.size, np.shape(mark.x))
            return hv.Points(pick(mark.x, mark.y, sizes), vdims="size"), *_dots(mark.marker, colour)
        case marks.Line():
            return hv.Curve(pick(mark.x, mark.y)), *_pens(mark, colour)
        case marks.Rule():
            rules = hv.HLines(*pick(mark.y)) if mark.x is None else hv.VLines(*pick(mark.x))
            return rules, *_pens(mark, colour)
        case marks.Lines() | marks.Polygons():
            paths = [np.column_stack([mark.xs[i], mark.ys[i]]) for i in np.arange(len(mark.xs))[chosen]]
            paths = [path for path in paths if len(path)]
            if isinstance(mark, marks.Lines):
                return hv.Path(paths), *_pens(mark, colour)
            return hv.Polygons(paths), *_fills(colour, mark.outline)
        case marks.Boxes():
            left, right, bottom, top = pick(*mark.sides())
            return hv.Rectangles((left, bottom, right, top)), *_fills(colour, mark.outline)
        case marks.Text():
            return hv.Labels(pick(mark.x, mark.y, mark.text), vdims="text"), *_fonts(mark, colour)
        case marks.Image():
            return _image(mark)
    raise TypeError(f"Cannot draw a {type(mark).__name__}.")


def _dots(marker: marks.Marker, colour: str) -> tuple[Options, Options]:
    area = (hv.dim("size") * _POINTS_PER_PIXEL) ** 2
    shape = {} if marker == "circle" else {"marker": "triangle", "angle": TRIANGLE_ANGLES[marker]}
    return (
        {"color": colour, "s": area, "linewidth": 0, "marker": MATPLOTLIB_MARKERS[marker]},
        {"color": colour, "size": "size", "line_width": 0, **shape},
    )


def _pens(mark: marks.Line | marks.Lines | marks.Rule, colour: str) -> tuple[Options, Options]:
    return (
        {"color": colour, "linewidth": mark.width * _POINTS_PER_PIXEL, "linestyle": mark.dash},
        {"color": colour, "line_width": mark.width, "line_dash": mark.dash},
    )


def _fills(colour: str, outline: str | None) -> tuple[Options, Options]:
    edge = outline and resolve(outline)
    return (
        {"facecolor": colour, "edgecolor": edge or "none", "linewidth": 0.6},
        {"fill_color": colour, "line_color": edge},
    )


def _fonts(mark: marks.Text, colour: str) -> tuple[Options, Options]:
    place = {
        "horizontalalignment": mark.align,
        "verticalalignment": mark.baseline.replace("middle", "center"),
    }
    in_bokeh = {"text_align": mark.align, "text_baseline": mark.baseline, "text_font_size": f"{mark.size}px"}
    return place | {"color": colour, "size": mark.size * _POINTS_PER_PIXEL}, in_bokeh | {"text_color": colour}


def _image(mark: marks.Image) -> tuple[hv.Element, Options, Options]:
    bounds = (mark.x[0], mark.y[0], mark.x[1], mark.y[1])
    if mark.values.ndim == 3:
        return hv.RGB(mark.values[::-1] / 255, bounds=bounds, vdims=list("RGBA")), {}, {}
    ramp = replace(mark, values=np.linspace(*mark.span(), 256)[None]).rgba(dark=False)[0] / 255
    scale = {"cmap": [to_hex(colour, keep_alpha=True) for colour in ramp], "clim": mark.span()}
    bar = {"colorbar": bool(mark.label), "clabel": bokeh_text(mark.label)}
    return hv.Image(mark.values[::-1], bounds=bounds), scale, scale | bar
