"""A card that shows a DataFrame one page at a time. Every cell travels as text, so 64-bit ids stay whole."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import param

import pdfe
from pdfe_app.components.base import Element, source
from pdfe_app.components.card import Card
from pdfe_app.store import Store

TABLE_FORMATS = ("CSV", "FITS", "Parquet")
_MOST_CELLS = 2000


class TableRows(Element):
    page = param.Dict({})

    _esm = source("dom.js", "table.js")
    _stylesheets: ClassVar = [source("base.css", "table.css")]


class Table(Card):
    """`specs` maps a column to its format spec. `on_click(row position, column name)` makes rows clickable;
    the name is None when the keyboard chose the row.
    """

    _needs_width = True

    def __init__(
        self,
        store: Store,
        title: str,
        caption: str = "",
        *,
        specs: Mapping[str, str] | None = None,
        on_click: Callable[[int, str | None], None] | None = None,
        **params: Any,
    ) -> None:
        body = TableRows(sizing_mode="stretch_both")
        params = {"formats": TABLE_FORMATS, "write": self.export, "message": " ", **params}
        super().__init__(store, title, caption, body=body, **params)
        self.frame = self._exported = pd.DataFrame()
        self._specs, self._on_click = specs or {}, on_click
        self._marked: Collection[int] = ()
        self._sort: tuple[Any, bool] | None = None  # the column, and whether it ascends
        self._order = np.arange(0)
        self._first = 0
        body.on_msg(lambda event: self._on_request(event.data))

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
            self._exported, self._marked = frame if export is None else export, marked
            if frame is not self.frame:
                self.frame, self._first = frame, 0
                self._arrange()
            self._send_page()

    def export(self, path: Path) -> None:
        pdfe.write_table(self._exported, path)

    @property
    def _page_size(self) -> int:
        return int(np.clip(_MOST_CELLS // max(self.frame.shape[1], 1), 10, 50))

    def _on_request(self, request: dict[str, Any]) -> None:
        if "turn" in request:
            first = self._first + request["turn"] * self._page_size
            self._first = first if 0 <= first < len(self.frame) else self._first
        elif "sort" in request:
            name = self.frame.columns[request["sort"]]
            self._sort, self._first = (name, self._sort != (name, True)), 0
            self._arrange()
        elif self._on_click is not None and request["click"] < len(self.frame):
            column = request["column"]
            self._on_click(request["click"], None if column is None else self.frame.columns[column])
        self._send_page()

    def _arrange(self) -> None:
        if self._sort is None or self._sort[0] not in self.frame:
            self._sort, self._order = None, np.arange(len(self.frame))
        else:
            column = self.frame[self._sort[0]].reset_index(drop=True)
            self._order = column.sort_values(ascending=self._sort[1], kind="stable").index.to_numpy()

    def _send_page(self) -> None:
        positions = self._order[self._first : self._first + self._page_size].tolist()
        texts = [
            [_text(value, self._specs.get(str(name))) for value in column.tolist()]
            for name, column in self.frame.iloc[positions].items()
        ]
        orders = {self._sort[0]: "ascending" if self._sort[1] else "descending"} if self._sort else {}
        self.body.page = {
            "columns": [
                {"name": str(name), "numeric": kind.kind in "iuf", "order": orders.get(name, "none")}
                for name, kind in self.frame.dtypes.items()
            ],
            "rows": [
                {"position": position, "cells": cells, "marked": position in self._marked}
                for position, *cells in zip(positions, *texts, strict=True)
            ],
            "first": self._first,
            "total": len(self.frame),
            "clickable": self._on_click is not None,
        }


def _text(value: Any, spec: str | None) -> str:
    if pd.isna(value) is True:
        return ""
    return format(value, spec or ".7g") if spec or isinstance(value, float) else str(value)
