"""How a tab arranges its widgets and cards."""

from collections.abc import Mapping
from typing import Any

import panel as pn
from panel.custom import Children

from pdfe_app.components.base import Element, source


class Grid(Element):
    """A CSS grid. Bokeh lays out each component of our own in it alone, without the rest of the page."""

    objects = Children()

    css = "grid.css"
    _esm = """export function render({model, el}) {
      el.className = "grid"
      el.append(...model.get_child("objects"))
    }"""


def stack(*children: Any, **params: Any) -> pn.Column:
    """One below the other. A `board` among them takes the height that is left."""
    is_tall = any({"board", "tall"} & set(getattr(child, "css_classes", ())) for child in children)
    return pn.Column(*children, **_style("tall" if is_tall else "stack", params))


def toolbar(*children: Any, line: int = 44, **params: Any) -> pn.Row:
    """Side by side, wrapping when the room runs out. One `line` is that many pixels high."""
    return pn.Row(*children, min_height=line, **_style("toolbar", params))


def split(*children: Any, columns: str = "1fr 1fr", **params: Any) -> pn.Row:
    """Side by side in fixed shares of the width."""
    return pn.Row(*children, styles={"--columns": _tracks(columns)}, **_style("split", params))


def board(*cards: Any, columns: str = "1fr 1fr", least: int = 240) -> Grid:
    """Cards in rows of at least `least` pixels, which share the free height. In a narrow window they wrap."""
    styles = {"--columns": _tracks(columns), "--least": f"{least}px"}
    return Grid(objects=list(cards), styles=styles, css_classes=["board"])


class Pages:
    """Boards of which one shows at a time, in `panel`. The browser gets each when it is first shown."""

    def __init__(self, boards: Mapping[str, Grid], first: str) -> None:
        self._boards = boards
        self.panel = stack(boards[first])

    def show(self, name: str) -> None:
        for other, cards in self._boards.items():
            cards.visible = other == name
        if self._boards[name] not in self.panel.objects:
            self.panel.append(self._boards[name])


def _style(kind: str, params: dict[str, Any]) -> dict[str, Any]:
    return {"margin": 0, "css_classes": [kind], "stylesheets": [source("layout.css")], **params}


def _tracks(columns: str) -> str:
    return " ".join(f"minmax(0, {width})" for width in columns.split())
