"""A figure of every row, which is drawn anew for each zoom and size."""

from pathlib import Path
from typing import Any

import numpy as np
from panel.io import hold

from pdfe import plots
from pdfe.core.overview import Span
from pdfe.errors import InputError
from pdfe.plots.base import FigureFunction
from pdfe.plots.chart import Chart
from pdfe.plots.raster import Pixels, View
from pdfe_app.components import Figure
from pdfe_app.state import Store

_REACH = 12  # pixels from a click, within which a row is meant
_PRINT_DETAIL = 2  # an export has this many times the screen's pixels, each way


class CrowdFigure(Figure):
    """`pixels` is the likely size within the axes, until the browser tells. A click highlights a row."""

    def __init__(self, store: Store, title: str, pixels: Pixels, **params: Any) -> None:
        super().__init__(store, title, on_tap=self._highlight, on_view=self._follow, **params)
        self._size = pixels
        self._view: View | None = None
        self._request: tuple[FigureFunction, tuple[Any, ...], dict[str, Any]] | None = None

    def plot(self, function: FigureFunction, *arguments: Any, **options: Any) -> None:
        """Show `plots.sky` or `plots.plane`. The arguments are the census, and what names the axes."""
        earlier, self._request = self._request, None
        if earlier and (
            earlier[1][1:] != arguments[1:] or earlier[1][0].quantities is not arguments[0].quantities
        ):
            self.press("Reset")
        self._request = function, arguments, options
        self._render()

    def export(self, path: Path) -> None:
        plots.save(self._chart(_PRINT_DETAIL), path, **self._export_options())

    def code(self, call: str = "", **variables: Any) -> str:
        if self.chart is None or (made := self.chart.call) is None:
            return ""
        finer = made._replace(keywords=made.keywords | {"pixels": self._pixels(_PRINT_DETAIL)})
        return super().code(f"plots.{finer.code(variables)}")

    def _pixels(self, detail: int) -> Pixels:
        return detail * self._size[0], detail * self._size[1]

    def _chart(self, detail: int = 1) -> Chart:
        assert self._request
        function, arguments, options = self._request
        return function.chart(*arguments, **options, view=self._view, pixels=self._pixels(detail))

    def _render(self) -> None:
        try:
            chart = self._chart()
        except InputError as error:
            self.show(str(error), "")
        else:
            self.show(chart, _caption(chart))

    def _follow(self, x: Span, y: Span) -> None:
        size, view = self.pixels or self._size, (x, y) if self.zoom else None
        # The numbers' width depends on the drawing, so a slight change must not call for another.
        is_resized = not np.allclose(size, self._size, rtol=0.04)
        if is_resized or view != self._view:
            self._size, self._view = size if is_resized else self._size, view
            if self._request is not None:
                with hold():
                    self._render()

    def _highlight(self, x: float, y: float) -> None:
        if self.chart is not None and (rows := self.chart.rows) is not None:
            across, up = np.array(self._size) / np.ptp(self._view or self.chart.limits(), axis=1)
            distances = np.nan_to_num(np.hypot((rows.x - x) * across, (rows.y - y) * up), nan=np.inf)
            if distances.min() <= _REACH:
                self.store.selection.highlighted = int(rows.positions[distances.argmin()])


def _caption(chart: Chart) -> str:
    assert chart.rows
    x, y = chart.rows.x, chart.rows.y
    (left, right), (bottom, top) = np.sort(chart.limits())
    placed = np.count_nonzero(np.isfinite(x) & np.isfinite(y))
    within = np.count_nonzero((left <= x) & (x <= right) & (bottom <= y) & (y <= top))
    counts = {"beyond the axes": placed - within, "without a value": len(x) - placed}
    unseen = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return f"{unseen}." if unseen else f"All {placed:,} rows."
