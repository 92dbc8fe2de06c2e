"""The frame around every figure and table: title, legend, caption and downloads."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import param
from panel.custom import Child, Children

from pdfe_app.components.base import Element, source
from pdfe_app.state import Store


class Card(Element):
    """Any `body` in a frame. `write(path)` makes the download in each of `formats`, by the path's suffix.

    `key` names the downloads and the plotted data. `span` is (columns, rows) on a `board`. `simulated` is for
    data that do not come from the catalogue; otherwise the card follows the catalogue.
    """

    title = param.String("")
    caption = param.String("")
    message = param.String("", doc="Shown in place of the body, such as why there is nothing to show.")
    legend = param.List([])
    formats = param.List([])
    simulated = param.Boolean(False, allow_refs=True)
    zoomed = param.Boolean(False)
    body = Child()
    controls = Children()  # type: ignore[assignment]

    needs_width: ClassVar[bool] = False  # whether it takes a whole row of a narrow window
    css = "card.css"
    _esm = source("dom.js", "card.js")

    def __init__(
        self,
        store: Store,
        title: str,
        caption: str = "",
        *,
        body: Any,
        key: str = "",
        formats: Sequence[str] = (),
        write: Callable[[Path], object] | None = None,
        on_reset: Callable[[], object] | None = None,
        span: tuple[int, int] = (1, 1),
        simulated: bool | None = None,
        **params: Any,
    ) -> None:
        place = {"grid-column": f"span {span[0]}", "grid-row": f"span {span[1]}"}
        place["--wrapped-column"] = "1 / -1" if span[1] > 1 or self.needs_width else "auto"
        super().__init__(
            title=title,
            caption=caption,
            body=body,
            formats=list(formats),
            simulated=store.param.simulated if simulated is None else simulated,
            styles=place | {"width": "100%", "height": "100%"},
            **params,
        )
        self.store, self.write, self._on_reset = store, write, on_reset
        self.on_msg(lambda event: self.press(event.data))
        self.key = key or slug(title)

    def press(self, tool: str) -> None:
        """Do what the button in the corner says: "Reset", or one of the `formats`."""
        if tool == "Reset" and self._on_reset is not None:
            self._on_reset()
        elif tool in self.formats and self.write is not None:
            self.store.download(f"{self.key}.{tool.lower()}", self.write)


def slug(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))
