"""A card that shows a `Chart`, and exports what it shows."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import panel as pn

from pdfe import plots
from pdfe.plots.chart import Chart
from pdfe.plots.style import resolve
from pdfe_app.components.card import Card, slug
from pdfe_app.components.screen import Canvas
from pdfe_app.state import Store

FIGURE_FORMATS = ("PNG", "SVG", "PDF")


class Figure(Card):
    """`on_tap(x, y)` gets clicks in data units; with `drag`, it also follows a drag in place of a zoom."""

    def __init__(
        self,
        store: Store,
        title: str,
        caption: str = "",
        *,
        key: str = "",
        on_tap: Callable[[float, float], None] | None = None,
        drag: bool = False,
        **params: Any,
    ) -> None:
        key = key or slug(title)
        self._new_canvas = partial(Canvas, key, on_zoom=self._on_zoom, on_tap=on_tap, drag=drag)
        self._canvas = self._new_canvas((False, False))
        self.chart: Chart | None = None
        body = pn.pane.Bokeh(self._canvas.plot, sizing_mode="stretch_both", margin=0)
        params = {"formats": FIGURE_FORMATS, "write": self.export, "message": " ", **params}
        super().__init__(store, title, caption, body=body, key=key, on_reset=self._reset, **params)
        store.param.watch(lambda _: self._draw(), "dark")

    def show(  # type: ignore[override]
        self, chart: Chart | str, caption: str | None = None, title: str | None = None
    ) -> None:
        """Draw `chart`, or say in a sentence why there is none."""
        self.chart = None if isinstance(chart, str) else chart
        self.param.update(
            message=chart if isinstance(chart, str) else "",
            caption=self.caption if caption is None else caption,
            title=title or self.title,
        )
        self._draw()

    def export(self, path: Path) -> None:
        """Write the chart as it is zoomed."""
        if self.chart is not None:
            plots.save(self.chart, path, **self._export_options)

    def code(self, call: str) -> str:
        """A line of Python that saves the figure of `call` as `export` would; none without a chart."""
        options = "".join(f", {name}={value!r}" for name, value in self._export_options.items())
        return f'plots.save({call}, "{self.key}.pdf"{options})\n' if self.chart else ""

    @property
    def _export_options(self) -> dict[str, Any]:
        note = {"note": "Simulated data"} if self.simulated else {}
        return self._canvas.zoom | note

    def _draw(self) -> None:
        if (chart := self.chart) is None:
            return
        dark, logs = self.store.dark, (chart.x.log, chart.y.log)
        if logs != self._canvas.logs:
            self._canvas = self._new_canvas(logs)
        self._canvas.draw(chart, dark)
        if self.body.object is not self._canvas.plot:
            self.body.object = self._canvas.plot
        legend = [key._asdict() for key in chart.legend(dark)]
        if image := chart.colour_bar():
            low, high = (f"{limit:.3g}" for limit in image.span())
            stops = ", ".join(resolve(stop, dark) for stop in image.colours)
            legend.append({"label": image.label, "shape": "bar", "colour": stops, "low": low, "high": high})
        self.param.update(legend=legend, zoomed=self._canvas.zoomed)

    def _on_zoom(self, zoomed: bool) -> None:
        self.zoomed = zoomed

    def _reset(self) -> None:
        self._canvas.reset()
        self.zoomed = False
