"""The buttons that join the page to TOPCAT, and what then passes between the two."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from pdfe.core.validation import Ints
from pdfe_app.components import Note, Problem, controls
from pdfe_app.components.upload import MAX_UNPACKED_BYTES
from pdfe_app.samp import SampLink, SharedTable
from pdfe_app.samp_hub import local_file
from pdfe_app.state import Catalogue, Store


class Topcat:
    """Once both sides hold the table, the selection and the highlighted row follow each other.

    `table()` gives what to send: the catalogue, row for row, with any further columns.
    """

    def __init__(self, store: Store, table: Callable[[], pd.DataFrame]) -> None:
        self._store, self._table = store, table
        self._shared: SharedTable | None = None
        self._is_receiving = False
        self.link = SampLink(
            on_table=self._on_table,
            on_rows=partial(store.runner.hand_over, self._take_rows),
            on_highlight=partial(store.runner.hand_over, self._take_highlight),
            on_problem=partial(store.runner.hand_over, self._say),
            max_bytes=MAX_UNPACKED_BYTES,
        )
        self.notice = Problem("notice")
        self._connect = controls.button("Connect", self.toggle)
        self._send = controls.button("Send table", self.send_table, visible=False)
        self.buttons = [Note("TOPCAT:", "hint"), self._connect, self._send]
        store.selection.param.watch(self._send_rows, "positions")
        store.selection.param.watch(self._send_highlight, "highlighted")
        store.param.watch(self._on_catalogue, "catalogue", precedence=0)
        store.runner.on_close(self.link.disconnect)

    def toggle(self) -> None:
        if self.link.is_connected:
            self._share(None)
            self._do("Disconnecting", self.link.disconnect)
        else:
            self._do("Connecting", self.link.connect)

    def send_table(self) -> None:
        catalogue, table = self._store.catalogue, self._table()

        def sent(shared: SharedTable) -> None:
            if self._store.catalogue.frame is catalogue.frame:
                self._share(shared)
                self._send_rows()

        self._do("Sending the table", partial(self.link.send_table, table, catalogue.name), sent)

    def _do(self, label: str, work: Callable[[], Any], then: Callable[[Any], None] | None = None) -> None:
        def done(result: Any) -> None:
            self._say("")
            if then is not None:
                then(result)

        self._store.runner.submit((self, label), label, work, done, self._say)

    def _say(self, sentence: str) -> None:
        self.notice.show(sentence)
        self._connect.label = "Disconnect" if self.link.is_connected else "Connect"
        self._send.visible = self.link.is_connected
        if not self.link.is_connected:
            self._shared = None

    def _share(self, table: SharedTable | None) -> None:
        if self._shared is not None:
            self.link.forget(self._shared)
        self._shared = table

    def _send_rows(self, *_: Any) -> None:
        self.notice.show("")
        positions = self._store.selection.positions
        if self._shared and len(positions) and not self._is_receiving:
            self._do("Sending the selection", partial(self.link.send_rows, self._shared, positions))

    def _send_highlight(self, event: Any) -> None:
        if self._shared and event.new is not None and not self._is_receiving:
            self._do("Sending the row", partial(self.link.send_highlight, self._shared, event.new))

    def _on_table(self, table: SharedTable) -> None:
        """In the link's thread, so that the sender hears why a table is of no use."""
        path = local_file(table.urls[0])
        catalogue = Catalogue.of(table.frame, table.name, f"pdfe.read_catalogue({path and path.name!r})")
        catalogue.require_numbers()
        self._store.runner.hand_over(self._take_table, table, catalogue)

    def _take_table(self, table: SharedTable, catalogue: Catalogue) -> None:
        self._store.load(catalogue)
        self._share(table)

    def _take_rows(self, table: SharedTable, positions: Ints) -> None:
        self._receive(table, partial(self._store.selection.pick, positions))

    def _take_highlight(self, table: SharedTable, position: int) -> None:
        self._receive(table, partial(setattr, self._store.selection, "highlighted", position))

    def _receive(self, table: SharedTable, change: Callable[[], None]) -> None:
        """What came from the other side is not sent back."""
        self._is_receiving = True
        try:
            if table is self._shared:
                change()
        finally:
            self._is_receiving = False

    def _on_catalogue(self, event: Any) -> None:
        if event.new.frame is not event.old.frame:
            self._share(None)
