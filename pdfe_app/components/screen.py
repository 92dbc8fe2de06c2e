"""Draw a `Chart` with Bokeh, in place: a redraw sends only the marks that changed, and keeps the zoom."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from bokeh import events, models
from bokeh.core.validation import silence
from bokeh.core.validation.warnings import MISSING_RENDERERS
from panel import state

from pdfe.plots.chart import Axis, Chart, Mark, Span
from pdfe.plots.style import FAINT, FONT, INK, MUTED, bokeh_text, resolve
from pdfe_app.components.glyphs import Layer

silence(MISSING_RENDERERS)  # a plot waits for its first result

Gesture: TypeAlias = Literal["zoom", "lasso", "box"]
_TOOLS: dict[Gesture, Callable[[], Any]] = {
    "zoom": models.BoxZoomTool,
    "lasso": partial(models.LassoSelectTool, renderers=[], continuous=False),
    "box": partial(models.BoxSelectTool, renderers=[]),
}


class Listeners(NamedTuple):
    """All places are in data units. With `drag`, `on_tap` also follows a drag in place of a zoom."""

    on_zoom: Callable[[], None]
    on_region: Callable[[Any, Any], object]  # gets the x and the y of a polygon's corners
    on_tap: Callable[[float, float], None] | None = None
    drag: bool = False


class Canvas:
    """One Bokeh plot. Its data sources are named "`name`/mark"."""

    def __init__(self, name: str, logs: tuple[bool, bool], listeners: Listeners) -> None:
        on_zoom, self._on_region, on_tap, drag = listeners
        self.logs = logs
        self._name = name
        self._gesture: Gesture | None = None if drag else "zoom"
        self._layers: dict[tuple[str, type], Layer] = {}
        self._order: list[Layer] = []
        self._frame: tuple[bool, bool] | None = None
        self._scales = [_Scale(log, dimension) for dimension, log in enumerate(logs)]
        self._hover = models.HoverTool(tooltips="@tip", renderers=[])
        x, y = self._scales
        wheel = models.WheelZoomTool(modifiers={"ctrl": True})
        tools: list[Any] = [self._hover, wheel, *([] if drag else [models.BoxZoomTool()])]
        self.plot = models.Plot(
            name=name,
            sizing_mode="stretch_both",
            x_range=x.range,
            y_range=y.range,
            x_scale=x.scale,
            y_scale=y.scale,
            below=[x.axis],
            left=[y.axis],
            center=[x.grid, y.grid],
            title=None,
            toolbar=models.Toolbar(tools=tools, active_scroll=wheel),
            toolbar_location=None,
            context_menu=None,
            background_fill_color=None,
            border_fill_color=None,
            min_border_top=6,
            min_border_right=12,
        )
        self.plot.on_event(events.RangesUpdate, lambda _: on_zoom())
        self.plot.on_event(events.SelectionGeometry, self._on_geometry)
        if on_tap is not None:
            for click in events.Tap, events.DoubleTap:  # a quick second click is reported only as the latter
                self.plot.on_event(click, lambda tap: on_tap(tap.x, tap.y))  # type: ignore[attr-defined]
            if drag:
                self.plot.on_event(events.Pan, self._latest_only(on_tap))

    def _latest_only(self, action: Callable[[float, float], None]) -> Callable[[Any], None]:
        """A drag sends places faster than they can be drawn, so those that are overtaken are skipped."""
        waiting: list[tuple[float, float]] = []

        def note(event: Any) -> None:
            if not waiting and self.plot.document is not None:
                self.plot.document.add_timeout_callback(lambda: action(*waiting.pop()), 10)
            waiting[:] = [(event.x, event.y)]

        return note

    def on_resize(self, action: Callable[[], None]) -> None:
        """In a notebook it waits for the pointer: there a property's callback would hold up later changes."""
        if state.curdoc is None or state.curdoc.session_context is None:
            self.plot.on_event(events.MouseEnter, lambda _: action())
            return
        for side in "inner_width", "inner_height":
            self.plot.on_change(side, lambda attr, old, new: action())

    def use(self, gesture: Gesture) -> None:
        """Choose what a drag does."""
        if self._gesture in (gesture, None):
            return
        self._gesture, toolbar = gesture, self.plot.toolbar
        toolbar.update(tools=[*toolbar.tools[:-1], tool := _TOOLS[gesture]()], active_drag=tool)

    def _on_geometry(self, event: Any) -> None:
        shape = event.geometry
        if event.final and shape["type"] == "rect":
            self._on_region(
                [shape[x] for x in ("x0", "x1", "x1", "x0")], [shape[y] for y in ("y0", "y0", "y1", "y1")]
            )
        elif event.final and shape["type"] == "poly" and len(shape["x"]) > 2:
            self._on_region(shape["x"], shape["y"])

    @property
    def view(self) -> tuple[Span, Span]:
        return self._scales[0].view, self._scales[1].view

    @property
    def pixels(self) -> tuple[int, int] | None:
        size = self.plot.properties_with_values(include_defaults=False)
        width, height = size.get("inner_width", 0), size.get("inner_height", 0)
        return (width, height) if min(width, height) > 20 else None

    @property
    def zoom(self) -> dict[str, Span]:
        """The `xlim` and `ylim` that the user has zoomed to."""
        scales = zip(("xlim", "ylim"), self._scales, strict=True)
        return {name: scale.view for name, scale in scales if scale.zoomed}

    def reset(self) -> None:
        for scale in self._scales:
            scale.reset()

    def draw(self, chart: Chart, dark: bool) -> None:
        if any(s.label != axis.label for s, axis in zip(self._scales, (chart.x, chart.y), strict=True)):
            self.reset()  # a zoom on other quantities means nothing here
        for scale, axis, limits in zip(self._scales, (chart.x, chart.y), chart.limits(), strict=True):
            scale.draw(axis, limits, dark)
        if self._frame != (frame := (chart.framed, dark)):
            self._frame, self.plot.outline_line_color = frame, resolve(FAINT, dark) if chart.framed else None
            for scale in self._scales:
                scale.axis.axis_line_alpha = float(chart.framed)
        drawn = [self._layer(name, mark, dark) for name, mark in chart.marks.items()]
        # Changing the list of renderers is slow, so a mark that is gone only loses its data.
        for layer in self._order:
            if layer not in drawn:
                layer.clear()
        if drawn != [layer for layer in self._order if layer in drawn]:
            self._layers = {key: layer for key, layer in self._layers.items() if layer in drawn}
            self._order, self.plot.renderers = drawn, [layer.renderer for layer in drawn]
        with_tips: Any = [layer.renderer for layer in self._order if "tip" in layer.data]
        if with_tips != self._hover.renderers:
            self._hover.renderers = with_tips

    def _layer(self, name: str, mark: Mark, dark: bool) -> Layer:
        if (layer := self._layers.get((name, type(mark)))) is None or not layer.draw(mark, dark):
            layer = self._layers[name, type(mark)] = Layer(f"{self._name}/{name}", mark, dark)
        return layer


class _Scale:
    """One dimension of the plot: its range, axis and grid."""

    def __init__(self, log: bool, dimension: Any) -> None:
        self.label = ""
        self.range = models.Range1d(start=0.1, end=1)
        self.scale = models.LogScale() if log else models.LinearScale()
        self._home = (0.1, 1.0)
        self._numbers: Any = models.LogTicker() if log else models.BasicTicker(desired_num_ticks=5)
        self._ticks: Any = None
        self._style: Any = None
        kind: Any = models.LogAxis if log else models.LinearAxis
        self.axis = kind(
            ticker=self._numbers,
            axis_label_text_font=FONT,
            axis_label_text_font_size="13px",
            axis_label_text_font_style="normal",
            axis_label_standoff=4,
            major_label_text_font=FONT,
            major_label_text_font_size="12px",
            major_tick_in=5,
            major_tick_out=0,
            minor_tick_line_color=None,
        )
        self.grid = models.Grid(dimension=dimension, axis=self.axis, grid_line_alpha=0.5)

    @property
    def zoomed(self) -> bool:
        return (self.range.start, self.range.end) != self._home

    @property
    def view(self) -> Span:
        """The ends, rounded to far less than a pixel, for a script."""
        ends: Any = np.array([self.range.start, self.range.end])
        digits = 4 - int(np.log10(ends.min() if isinstance(self.scale, models.LogScale) else np.ptp(ends)))
        return round(float(ends[0]), digits), round(float(ends[1]), digits)

    def reset(self) -> None:
        self.range.update(start=self._home[0], end=self._home[1])

    def draw(self, axis: Axis, limits: Span, dark: bool) -> None:
        follows = limits != self._home and not self.zoomed
        self.label, self._home = axis.label, limits
        if follows:
            self.reset()
        if axis.ticks != self._ticks:
            self._ticks = axis.ticks
            named = {float(place): bokeh_text(text) for place, text in (axis.ticks or {}).items()}
            ticker = self._numbers if axis.ticks is None else models.FixedTicker(ticks=list(named))
            self.axis.update(ticker=ticker, major_label_overrides=named)
        if (style := (axis.label, axis.ticks is None, dark)) == self._style:
            return
        self._style, muted = style, resolve(MUTED, dark)
        self.axis.update(
            axis_label=bokeh_text(axis.label),
            axis_label_text_color=resolve(INK, dark),
            axis_line_color=muted,
            major_label_text_color=muted,
            major_tick_line_color=muted,
        )
        self.grid.grid_line_color = resolve(FAINT, dark) if axis.ticks is None else None
