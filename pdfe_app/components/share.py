"""The header's Show Python and Share buttons, with their dialogs."""

from collections.abc import Callable
from typing import Any

from pdfe_app.components.base import Element, source


class Share(Element):
    """`script` and `settings` give the texts to show; `restore` takes that of a settings file."""

    css = "share.css"
    _esm = source("dom.js", "share.js")

    def __init__(
        self, script: Callable[[], str], settings: Callable[[], str], restore: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._texts, self._restore = {"script": script, "settings": settings}, restore
        self.on_msg(lambda event: self._answer(event.data))

    def _answer(self, request: dict[str, Any]) -> None:
        if "restore" in request:
            self._restore(request["restore"])
        else:
            self.send({request["show"]: self._texts[request["show"]]()})
