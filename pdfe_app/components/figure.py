"""Cards that show a `Chart`, export what they show, and give the Python that does the same."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import panel as pn

from pdfe import plots
from pdfe.core.overview import Span
from pdfe.plots.chart import Chart
from pdfe.plots.export import FORMATS
from pdfe.plots.style import resolve
from pdfe_app.components.card import Card, slug
from pdfe_app.components.screen import Canvas, Listeners
from pdfe_app.state import Store

_LONGEST_LINE = 100


class ChartCard(Card):
    """The legend, the downloads and the script of a chart that something else draws."""

    def __init__(self, store: Store, title: str, caption: str = "", **params: Any) -> None:
        self.chart: Chart | None = None
        super().__init__(
            store, title, caption, **{"formats": FORMATS, "write": self.export, "message": " ", **params}
        )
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
        if (chart := self._shown) is not None:
            plots.save(chart, path, **self._export_options())

    def code(self, call: str = "", **variables: Any) -> str:
        """Python that saves what `export` would, or nothing if there is no chart.

        Without a `call` it repeats the one that made the chart, with the names that `variables` give.
        """
        if self.chart is None:
            return ""
        if not call and self.chart.call is not None:
            call = f"plots.{self.chart.call.code(variables)}"
        if self.is_lit:
            call = call.replace("(", ".chart(", 1) + ".lit(region.contains(analysis.quantities))"
        options = "".join(f", {name}={value!r}" for name, value in self._export_options().items())
        if len(line := f'plots.save({call}, "{self.key}.pdf"{options})\n') <= _LONGEST_LINE:
            return line
        return f'figure = {call}\nplots.save(figure, "{self.key}.pdf"{options})\n'

    @property
    def is_lit(self) -> bool:
        """Whether the selection is marked on top of the chart."""
        return self._shown is not self.chart

    @property
    def _shown(self) -> Chart | None:
        return self.chart

    def _export_options(self) -> dict[str, Any]:
        return {"note": "Simulated data"} if self.simulated else {}

    def _draw(self) -> None:
        if (chart := self.chart) is not None:
            self.legend = _legend(chart, self.store.dark)


class Figure(ChartCard):
    """A chart on a Bokeh canvas.

    `on_tap(x, y)` gets clicks in data units; with `drag`, it also follows a drag in place of a zoom.
    `on_view(xlim, ylim)` hears of each zoom and resize. A plot of objects, which is a chart with `rows`,
    lights the store's selection, and a lasso or box in it changes that.
    """

    def __init__(
        self,
        store: Store,
        title: str,
        caption: str = "",
        *,
        key: str = "",
        on_tap: Callable[[float, float], None] | None = None,
        drag: bool = False,
        on_view: Callable[[Span, Span], object] | None = None,
        **params: Any,
    ) -> None:
        key = key or slug(title)
        self._on_view, self._tab = on_view, store.tab
        self.listeners = Listeners(self._on_zoom, self._on_region, on_tap, drag)
        self._canvas = Canvas(key, (False, False), self.listeners)
        if on_view is not None:
            self._canvas.on_resize(self._on_zoom)
        body = pn.pane.Bokeh(self._canvas.plot, sizing_mode="stretch_both", margin=0)
        super().__init__(store, title, caption, body=body, key=key, on_reset=self._reset, **params)
        store.selection.param.watch(self._on_selection, ["positions", "tool"], precedence=2)

    @property
    def pixels(self) -> tuple[int, int] | None:
        """The width and height within the axes, once a browser has drawn them."""
        return self._canvas.pixels

    @property
    def zoom(self) -> dict[str, Span]:
        """The `xlim` and `ylim` that the user has zoomed to."""
        return self._canvas.zoom

    @property
    def _shown(self) -> Chart | None:
        return self.chart and self.chart.lit(self.store.selection.positions)

    def _on_selection(self, *_: Any) -> None:
        """A tab that is out of sight draws again when it is opened."""
        if self.chart is not None and self.chart.rows is not None and self._tab == self.store.tab:
            self._draw()

    def _export_options(self) -> dict[str, Any]:
        return self._canvas.zoom | super()._export_options()

    def _draw(self) -> None:
        if (chart := self._shown) is None:
            return
        dark, self._tab = self.store.dark, self.store.tab
        if (logs := (chart.x.log, chart.y.log)) != self._canvas.logs:
            self._canvas = Canvas(self.key, logs, self.listeners)
        self._canvas.draw(chart, dark)
        self._canvas.use("zoom" if chart.rows is None else self.store.selection.tool)
        if self.body.object is not self._canvas.plot:
            self.body.object = self._canvas.plot
        self.param.update(legend=_legend(chart, dark), zoomed=bool(self._canvas.zoom))
        pn.io.push_notebook(self.body)  # a notebook does not notice changes to Bokeh's own models

    def _on_zoom(self) -> None:
        self.zoomed = bool(self._canvas.zoom)
        if self._on_view is not None:
            self._on_view(*self._canvas.view)

    def _on_region(self, xs: Any, ys: Any) -> None:
        if self.chart is not None and self.chart.rows is not None:
            self.store.selection.lasso(self.chart.rows, xs, ys)

    def _reset(self) -> None:
        self._canvas.reset()
        self._on_zoom()


def figures_code(cards: Iterable[ChartCard], **variables: Any) -> str:
    """The lines of a script that save the visible `cards`. See `ChartCard.code`."""
    shown = [card for card in cards if card.visible]
    selection = next((card.store.selection.code() for card in shown if card.is_lit), "")
    return selection + "".join(card.code(**variables) for card in shown)


def _legend(chart: Chart, dark: bool) -> list[dict[str, Any]]:
    legend = [key._asdict() for key in chart.legend(dark)]
    if image := chart.colour_bar():
        low, high = (f"{limit:.3g}" for limit in image.span())
        stops = ", ".join(resolve(stop, dark) for stop in image.colours)
        legend.append({"label": image.label, "shape": "bar", "colour": stops, "low": low, "high": high})
    return legend
