"""Draw a `Chart` for print, through HoloViews' matplotlib backend. It needs no browser."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock
from typing import Any

import holoviews as hv
import matplotlib as mpl
import numpy as np
from holoviews.plotting.mpl import MPLRenderer
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pdfe.plots import chart as marks
from pdfe.plots.chart import Chart, Key, Mark
from pdfe.plots.style import resolve

_POINTS_PER_PIXEL = 0.75
_JOURNAL: Any = {
    "font.size": 10,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "xtick.direction": "in",
    "ytick.direction": "in",
    "xtick.top": True,
    "ytick.right": True,
    "xtick.minor.visible": True,
    "ytick.minor.visible": True,
}
_one_at_a_time = Lock()  # matplotlib's settings and HoloViews' options are global


@contextmanager
def journal_figure(path: str | Path, size: tuple[float, float] = (6.0, 4.4)) -> Iterator[Figure]:
    """A matplotlib figure in the export style, saved at the end in the format of `path`'s suffix."""
    with _one_at_a_time, mpl.rc_context(_JOURNAL):
        figure = Figure(figsize=size, layout="constrained")
        yield figure
        figure.savefig(path, dpi=300)


def literal(text: str) -> str:
    """matplotlib would take $…$ for TeX."""
    return text.replace("$", r"\$")


def save_chart(
    chart: Chart, path: str | Path, note: str = "", size: tuple[float, float] = (6.0, 4.4)
) -> None:
    """Write a PNG, SVG or PDF of `size` inches, with `note` in its lower right corner."""
    with journal_figure(path, size) as figure:
        axes = figure.add_subplot()
        if elements := [element for mark in chart.marks.values() for element in _elements(mark)]:
            overlay = hv.Overlay(elements).opts(backend="matplotlib", aspect="auto", show_legend=False)
            MPLRenderer.get_plot(overlay, fig=figure, axis=axes)
        _frame(axes, chart)
        if keys := chart.legend():
            handles, labels = [_handle(key) for key in keys], [literal(key.label) for key in keys]
            figure.legend(handles, labels, loc="outside upper center", ncols=3, frameon=False, fontsize=9)
        if image := chart.colour_bar():
            colours = LinearSegmentedColormap.from_list("", [resolve(stop) for stop in image.colours])
            figure.colorbar(
                ScalarMappable(Normalize(*image.span()), colours), ax=axes, label=literal(image.label)
            )
        figure.text(0.995, 0.008, literal(note), ha="right", va="bottom", fontsize=7, color="0.4")


def _frame(axes: Any, chart: Chart) -> None:
    for name, axis, limits in zip("xy", (chart.x, chart.y), chart.limits(), strict=True):
        axes.set(**{f"{name}scale": "log" if axis.log else "linear", f"{name}label": literal(axis.label)})
        if axis.ticks is not None:
            ruler = getattr(axes, f"{name}axis")
            ruler.set_ticks(list(axis.ticks), [literal(text) for text in axis.ticks.values()])
            ruler.set_ticks([], minor=True)
        axes.set(**{f"{name}lim": limits})
    axes.set(aspect="auto", title="")
    axes.spines[:].set_visible(chart.framed)
    axes.tick_params(which="both", top=True, right=True)


def _handle(key: Key) -> Line2D | Patch:
    if key.shape == "area":
        return Patch(facecolor=key.colour, alpha=key.alpha)
    if key.shape == "dot":
        return Line2D([], [], color=key.colour, marker="o", markersize=4, linestyle="none")
    return Line2D([], [], color=key.colour, linestyle=key.shape)


def _elements(mark: Mark) -> Iterator[hv.Element]:
    """One element for each colour of the mark."""
    single = isinstance(mark.colour, str)
    for colour in dict.fromkeys([mark.colour] if single else mark.colour):
        chosen = slice(None) if single else np.asarray(mark.colour) == colour
        element, look = _element(mark, chosen, resolve(str(colour)))
        if len(element):
            yield element.opts(
                backend="matplotlib", **look, **({"alpha": mark.alpha} if mark.alpha < 1 else {})
            )


def _element(mark: Mark, chosen: Any, colour: str) -> tuple[hv.Element, dict[str, Any]]:
    def pick(*columns: Any) -> tuple[Any, ...]:
        return tuple(np.array(column, ndmin=1)[chosen] for column in columns)

    outline = getattr(mark, "outline", None)
    fill = {"facecolor": colour, "edgecolor": resolve(outline) if outline else "none", "linewidth": 0.6}
    pen: dict[str, Any] = {"color": colour}
    if isinstance(mark, marks.Line | marks.Lines | marks.Rule):
        pen |= {"linewidth": mark.width * _POINTS_PER_PIXEL, "linestyle": mark.dash}
    match mark:
        case marks.Points():
            areas = (np.broadcast_to(mark.size, np.shape(mark.x)) * _POINTS_PER_PIXEL) ** 2
            dots = hv.Points(pick(mark.x, mark.y, areas), vdims="area")
            return dots, {"color": colour, "s": "area", "linewidth": 0}
        case marks.Line():
            return hv.Curve(pick(mark.x, mark.y)), pen
        case marks.Lines() | marks.Polygons():
            paths = [np.column_stack([mark.xs[i], mark.ys[i]]) for i in np.arange(len(mark.xs))[chosen]]
            return (hv.Path(paths), pen) if isinstance(mark, marks.Lines) else (hv.Polygons(paths), fill)
        case marks.Boxes():
            left, right, bottom, top = pick(*mark.sides())
            return hv.Rectangles((left, bottom, right, top)), fill
        case marks.Rule():
            return (hv.HLines(*pick(mark.y)) if mark.x is None else hv.VLines(*pick(mark.x))), pen
        case marks.Text():
            labels = hv.Labels(pick(mark.x, mark.y, [literal(text) for text in mark.text]), vdims="text")
            place = {
                "horizontalalignment": mark.align,
                "verticalalignment": mark.baseline.replace("middle", "center"),
            }
            return labels, place | {"color": colour, "size": mark.size * _POINTS_PER_PIXEL}
        case marks.Image():
            bounds = (mark.x[0], mark.y[0], mark.x[1], mark.y[1])
            return hv.RGB(mark.rgba(dark=False)[::-1] / 255, bounds=bounds, vdims=list("RGBA")), {}
    raise TypeError(f"Cannot draw a {type(mark).__name__}.")
