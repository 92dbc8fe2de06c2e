"""Draw a `Chart` with Bokeh, in place: a redraw sends only the marks that changed, and keeps the zoom."""

from collections.abc import Callable
from typing import Any

import numpy as np
from bokeh import events, models
from bokeh.core.validation import silence
from bokeh.core.validation.warnings import MISSING_RENDERERS
from bokeh.models.renderers.glyph_renderer import GlyphRenderer

from pdfe.plots.chart import Axis, Chart, Mark, Span
from pdfe.plots.style import FAINT, FONT, INK, MUTED, bokeh_text, resolve
from pdfe_app.components.glyphs import describe

silence(MISSING_RENDERERS)  # a plot waits for its first result

_NO_PATH = {"xs": np.empty(0), "ys": np.empty(0), "colour": "#00000000", "tip": ""}


class Canvas:
    """One Bokeh plot. Its data sources are named "`name`/mark"."""

    def __init__(
        self,
        name: str,
        logs: tuple[bool, bool],
        on_zoom: Callable[[bool], None],
        on_tap: Callable[[float, float], None] | None = None,
        drag: bool = False,
    ) -> None:
        self.logs = logs
        self._name = name
        self._layers: dict[tuple[str, type], _Layer] = {}
        self._order: list[_Layer] = []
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
        self.plot.on_event(events.RangesUpdate, lambda _: on_zoom(self.zoomed))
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

    @property
    def zoomed(self) -> bool:
        return any(scale.zoomed for scale in self._scales)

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

    def _layer(self, name: str, mark: Mark, dark: bool) -> "_Layer":
        if (layer := self._layers.get((name, type(mark)))) is None or not layer.draw(mark, dark):
            layer = self._layers[name, type(mark)] = _Layer(f"{self._name}/{name}", mark, dark)
        return layer


class _Layer:
    """One mark's renderer. It remembers what it shows, since even setting an equal value costs Bokeh time."""

    def __init__(self, name: str, mark: Mark, dark: bool) -> None:
        self._shown: tuple[Mark, bool] | None = (mark, dark)
        self._kind, self.data, self._look = describe(mark, dark)
        self._source = models.ColumnDataSource(self.data, name=name)
        self._glyph = self._kind(**self._look)
        self.renderer = GlyphRenderer(
            data_source=self._source,
            glyph=self._glyph,
            selection_glyph=None,
            nonselection_glyph=None,
        )

    def draw(self, mark: Mark, dark: bool) -> bool:
        """False if the mark needs another kind of glyph."""
        if (mark, dark) != self._shown:
            kind, data, look = describe(mark, dark)
            if kind is not self._kind:
                return False
            self._fill(data)
            self._glyph.update(
                **{name: value for name, value in look.items() if value != self._look.get(name)}
            )
            self._shown, self._look = (mark, dark), look
        return True

    def clear(self) -> None:
        self._shown = None
        self._fill({field: [] for field in self.data})

    def _fill(self, data: dict[str, Any]) -> None:
        # BokehJS may paint new paths with the index of the old ones, and throws if there are fewer.
        if "xs" in data and (short := len(self.data["xs"]) - len(data["xs"])) > 0:
            data = {field: [*values, *[_NO_PATH[field]] * short] for field, values in data.items()}
        if self.data.keys() != data.keys() or not all(_same(self.data[field], data[field]) for field in data):
            self.data = self._source.data = data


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
            minor_tick_in=3,
            minor_tick_out=0,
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
            minor_tick_line_color=muted,
        )
        self.grid.grid_line_color = resolve(FAINT, dark) if axis.ticks is None else None


def _same(old: Any, new: Any) -> bool:
    if len(old) != len(new):
        return False
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray):
        return old.tobytes() == new.tobytes()
    return all(_same(a, b) if isinstance(a, np.ndarray) else a == b for a, b in zip(old, new, strict=True))
