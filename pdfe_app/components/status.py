"""What the page is working on, and the way to stop it."""

import panel as pn
from markupsafe import Markup

from pdfe_app.components import controls
from pdfe_app.components.base import Note
from pdfe_app.components.layout import split
from pdfe_app.state import Store

_LINE = Markup('<div class="status" role="status" aria-busy="{}">{}<progress value="{}"></progress></div>')


class Status(pn.viewable.Viewer):
    """It keeps its size, so that the page is not laid out again for each job."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self._text = Note(kind="hint", sizing_mode="stretch_width", height=34)
        self._cancel = controls.button("Cancel", store.runner.cancel, kind="link")
        store.runner.param.watch(self._update, ["label", "progress"])
        store.param.watch(self._update, "pending")
        self._update()

    def __panel__(self) -> pn.Row:
        return split(self._text, self._cancel, columns="1fr max-content")

    def _update(self, *_: object) -> None:
        runner = self.store.runner
        idle = "The plots are stale: press Estimate." if self.store.pending else ""
        busy, text = ("true", f"{runner.label}…") if runner.label else ("false", idle)
        self._text.show(_LINE.format(busy, text, runner.progress or 0))
        self._cancel.styles = {"visibility": "visible" if runner.label else "hidden"}
