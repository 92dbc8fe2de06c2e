"""What the components share: their style sheets, text, and the base of those that Panel does not have."""

from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import panel as pn
from markupsafe import Markup
from panel.custom import JSComponent

_HERE = Path(__file__).parent


@cache
def source(*names: str | Path) -> str:
    """The text of files in this folder, or at absolute paths."""
    return "\n".join((_HERE / name).read_text("utf-8") for name in names)


class Element(JSComponent):
    """A component of our own. A subclass sets `_esm`, as Panel's guide shows, and `css`, its style sheet.

    A browser learns the kinds of component when it connects. So import subclasses from this package or from
    a tab's `__init__.py`, and give them names without a leading underscore.
    """

    css: ClassVar[str | Path] = "base.css"

    def __init__(self, **params: Any) -> None:
        sheets = [source(*dict.fromkeys(["base.css", self.css]))]
        super().__init__(**{"margin": 0, "stylesheets": sheets, **params})

    def send(self, message: Any) -> None:
        """Hand `message` to the script's "msg:custom" listener."""
        self._send_msg(message)


class Note(pn.pane.HTML):
    """Text. A `str` is shown as it is; only a `markupsafe.Markup` counts as HTML.

    `kind` is a class of note.css: "hint", "heading", "error", "notice", "formula", "tiles".
    """

    priority = False  # never chosen by `pn.panel`

    def __init__(self, text: str = "", kind: str = "body", **params: Any) -> None:
        super().__init__(**{"margin": 0, "disable_math": True, "stylesheets": [source("note.css")], **params})
        self.kind = kind
        self.show(text)

    def show(self, text: str) -> None:  # type: ignore[override]
        self.text = text
        self.object = str(Markup('<div class="note {}">{}</div>').format(self.kind, text))


class Problem(Note):
    """What went wrong, or with `kind="notice"` what to know. It takes no room while it is empty."""

    def __init__(self, kind: str = "error", **params: Any) -> None:
        super().__init__(kind=kind, sizing_mode="stretch_width", **params)

    def show(self, text: str) -> None:  # type: ignore[override]
        super().show(text)
        self.visible = bool(text)
