"""The table of the Objects tab, and stepping through it."""

from pathlib import Path
from typing import Any

import numpy as np

import pdfe
from pdfe.core.validation import Ints
from pdfe.errors import InputError
from pdfe.inspection.census import Census
from pdfe_app.components import ObjectTable
from pdfe_app.state import Store

SELECTED = "selected"
LISTS = {
    "All rows": "all",
    "Selected": SELECTED,
    "Candidates": "candidates",
    "Misclassified": "misclassified",
    "Least typical": "least typical",
}
_CAPTIONS = {
    "all": "{:,} rows.",
    SELECTED: "{:,} selected.",
    "candidates": "{:,} candidates, the likeliest first.",
    "misclassified": "{:,} training rows taken or missed wrongly, the surest first.",
    "least typical": "The {:,} least typical, the rarest first.",
}
_FIRST = ("predicted", "probability", "typicality")
_MOST_SHOWN = 2000
_PAGE_ROWS = 7  # as many as fit, so that the row on the card is always in sight


class Listing(ObjectTable):
    """One of `LISTS`. `positions` are its rows' in the catalogue."""

    def __init__(self, store: Store, **params: Any) -> None:
        specs = {"probability": ".3f", "typicality": ".4f"}
        super().__init__(store, "Objects", specs=specs, page_rows=_PAGE_ROWS, **params)
        self.positions: Ints = np.empty(0, np.int64)
        self._head = self.positions
        self.is_picking = False
        self._census: Census | None = None
        self._kind = ""
        store.selection.param.watch(self._light, "highlighted")
        self.body.param.watch(self._show_first, "sorters", precedence=2)

    def draw(self, census: Census, kind: str) -> None:
        try:
            positions = self.store.selection.positions if kind == SELECTED else census.listed(kind)
        except InputError as error:
            self.withhold(str(error))
            return
        if census is self._census and positions is self.positions:
            return
        self._census, self._kind, self.positions = census, kind, positions
        if not len(positions):
            self.show(
                "Draw a lasso or a box in any plot of objects." if kind == SELECTED else "There are none.", ""
            )
            return
        self._show_first()

    def withhold(self, reason: str) -> None:
        self._census, self.positions = None, self.positions[:0]
        self.show(reason, "")

    def _show_first(self, *_: Any) -> None:
        """The whole list is sorted here, and Tabulator gets only its head: it copies all that it holds."""
        if (census := self._census) is None or not len(positions := self.positions):
            return
        table, roles = census.table, census.quantities.roles
        first = [*roles.ids[:1], census.analysis.label, *(name for name in _FIRST if name in census.scores)]
        columns = list(dict.fromkeys([*(name for name in first if name in table), *table.columns]))
        for sorter in self.body.sorters[:1] if columns == list(self.frame) else ():
            values = table[columns[int(sorter["field"][1:])]].iloc[positions].reset_index(drop=True)
            positions = positions[values.sort_values(ascending=sorter["dir"] == "asc", kind="stable").index]
        caption = _CAPTIONS[self._kind].format(len(positions))
        if len(positions) > _MOST_SHOWN:
            caption += f" Here are the first {_MOST_SHOWN:,}; a download has all."
        self._head = positions[:_MOST_SHOWN]
        self.show_rows(table.iloc[self._head][columns], caption, self._head)

    def export(self, path: Path) -> None:
        assert self._census
        pdfe.write_table(self._census.table.iloc[self.positions], path)

    def pick(self, row: int, _: Any = None) -> None:
        """In the list of the selected rows, a click that made a new selection would leave only itself."""
        selection = self.store.selection
        if self._kind == SELECTED and selection.mode != "subtract":
            selection.highlighted = int(self._head[row])
            return
        self.is_picking = True
        try:
            super().pick(row)
        finally:
            self.is_picking = False

    def _are_lit(self, positions: Ints) -> Any:
        """The row on the card, and the selected ones unless the list has no others."""
        is_highlighted = positions == self.store.selection.highlighted
        return is_highlighted if self._kind == SELECTED else is_highlighted | super()._are_lit(positions)

    def step(self, by: int, position: int | None) -> None:
        """Highlight the row after or before that at `position`, as the table is sorted, or else the first."""
        if not len(self.positions):
            return
        order = self._head[self.body.current_view.index]
        now = np.flatnonzero(order == position)
        place = int(np.clip(now[0] + by, 0, len(order) - 1)) if len(now) else 0
        self.body.page = place // self.body.page_size + 1
        self.store.selection.highlighted = int(order[place])
