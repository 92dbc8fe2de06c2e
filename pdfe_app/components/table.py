"""A card that shows a DataFrame in Panel's Tabulator, one page at a time."""

import re
from collections.abc import Callable, Collection, Mapping
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import pyarrow as pa
from bokeh.models.widgets.tables import CellFormatter, NumberFormatter, ScientificFormatter, StringFormatter

import pdfe
from pdfe.core.validation import Ints
from pdfe_app.components.base import source
from pdfe_app.components.card import Card
from pdfe_app.state import Store

TABLE_FORMATS = ("CSV", "FITS", "VOT", "Parquet")
_MOST_CELLS = 1200  # on a page


class Table(Card):
    """`specs` maps a column to a format such as ",", ".3f", ".1%" or ".5g".

    `on_click(row position, column name)` makes rows clickable.
    """

    needs_width = True

    def __init__(
        self,
        store: Store,
        title: str,
        caption: str = "",
        *,
        specs: Mapping[str, str] | None = None,
        on_click: Callable[[int, Any], None] | None = None,
        page_rows: int | None = None,
        **params: Any,
    ) -> None:
        body = pn.widgets.Tabulator(
            disabled=True,
            selectable=False,
            show_index=False,
            pagination="remote",
            layout="fit_data_fill",
            sizing_mode="stretch_both",
            margin=0,
            css_classes=["clickable"] if on_click else [],
            stylesheets=[source("table.css")],
        )
        params = {"formats": TABLE_FORMATS, "write": self.export, "message": " ", **params}
        super().__init__(store, title, caption, body=body, **params)
        self.frame = self._exported = pd.DataFrame()
        self._specs, self._page_rows = specs or {}, page_rows
        self._headings: list[tuple[Any, bool]] = []
        if on_click is not None:
            body.on_click(lambda event: on_click(event.row, self.frame.columns[int(event.column[1:])]))

    def show(  # type: ignore[override]
        self,
        frame: pd.DataFrame | str,
        caption: str | None = None,
        marked: Collection[int] = (),
        export: pd.DataFrame | None = None,
    ) -> None:
        """Show `frame` with the `marked` rows lit, or a sentence. Downloads hold `export`, if given."""
        message = frame if isinstance(frame, str) else ""
        self.param.update(message=message, caption=self.caption if caption is None else caption)
        if not isinstance(frame, str):
            self._exported = frame if export is None else export
            if frame is not self.frame:
                self.frame, self.body.selection = frame, []
                self._fill()
            self.body.selection = [int(position) for position in marked]

    def export(self, path: Path) -> None:
        pdfe.write_table(self._exported, path)

    def _fill(self) -> None:
        """A field is named for its kind and place, such as "f0". The catalogue's names are escaped titles."""
        columns = (_cells(column) for _, column in self.frame.items())
        cells = {f"{values.dtype.kind}{place}": values for place, values in enumerate(columns)}
        shown = pd.DataFrame(cells, copy=False)
        page_size = self._page_rows or int(np.clip(_MOST_CELLS // max(len(cells), 1), 10, 50))
        changes: dict[str, Any] = {"value": shown, "page_size": page_size, "page": 1}
        headings = [(name, kind.kind in "if") for name, kind in zip(self.frame, shown.dtypes, strict=True)]
        if headings != self._headings:
            self._headings, fields = headings, dict(zip(cells, headings, strict=True))
            changes |= {
                "sorters": [],
                "titles": {field: escape(str(name)) for field, (name, _) in fields.items()},
                "formatters": {field: self._formatter(*heading) for field, heading in fields.items()},
                "header_align": {field: "right" for field, (_, numeric) in fields.items() if numeric},
            }
        # Tabulator measures only the first rows that it gets, and would clip longer text that comes later.
        texts = zip(cells, headings, strict=True)
        widths = {
            field: _width([name, *cells[field][:200]]) for field, (name, numeric) in texts if not numeric
        }
        if widths != self.body.widths:
            changes["widths"] = widths
        self.body.param.update(changes)
        self.styles = self.styles | {"--pager": "block" if len(shown) > page_size else "none"}

    def _formatter(self, name: Any, numeric: bool) -> CellFormatter:
        if not numeric:
            return StringFormatter(null_format="", nan_format="")
        spec = self._specs.get(name, ".6g")
        digits = int(re.sub(r"\D", "", spec) or 0)
        style: dict[str, Any] = {"text_align": "right", "nan_format": "", "null_format": ""}
        if spec.endswith(("g", "e")):
            return ScientificFormatter(precision=digits, power_limit_low=-6, power_limit_high=10, **style)
        return NumberFormatter(format=f"0,{0:.{digits}f}" + ("%" if spec.endswith("%") else ""), **style)


class ObjectTable(Table):
    """Rows of the catalogue. It lights those that are selected, and a click selects one."""

    def __init__(self, store: Store, title: str, caption: str = "", **params: Any) -> None:
        super().__init__(store, title, caption, on_click=self.pick, **params)
        self._positions: Ints | None = None
        store.selection.param.watch(self._light, "positions")
        self.body.param.watch(self._light, ["page", "sorters"], precedence=1)

    def show_rows(self, frame: pd.DataFrame, caption: str, positions: Ints | None, **more: Any) -> None:
        """`positions` are the rows' in the catalogue, or None if they belong to another."""
        self._positions = None
        self.show(frame, caption, **more)
        self._positions = positions
        self._light()

    def pick(self, row: int, _: Any = None) -> None:
        if self._positions is not None:
            self.store.selection.pick([position := int(self._positions[row])])
            self.store.selection.highlighted = position

    def _light(self, *_: Any) -> None:
        """Only on the open page, since Tabulator goes through its marked rows one by one."""
        if self._positions is not None:
            first = (self.body.page - 1) * self.body.page_size
            rows = self.body.current_view.index[first : first + self.body.page_size].to_numpy()
            self.body.selection = rows[self._are_lit(self._positions[rows])].tolist()

    def _are_lit(self, positions: Ints) -> Any:
        return np.isin(positions, self.store.selection.positions)


def _width(texts: list[Any]) -> int:
    """The pixels for the longest of them, in which a space or a comma is half a letter."""
    letters = max(len(text) - len(re.findall("[ ,.]", text)) / 2 for text in map(str, texts))
    return min(round(8 * letters) + 16, 420)


def _cells(column: pd.Series) -> Any:
    """Numbers as numbers, and all else as text: long ids too, which a browser would round."""
    is_id = column.dtype.kind in "iu" and bool((column.abs() >= 10**10).any())
    if column.dtype.kind in "iuf" and not is_id:
        # A copy, since Panel writes a page back when it hears of its own change after a hold.
        return column.to_numpy(np.float64, na_value=np.nan, copy=True)
    text = pd.Series(pa.array(column).cast(pa.string()), dtype="string") if is_id else column.astype("string")
    return text.fillna("").array
