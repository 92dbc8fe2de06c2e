"""CSS layouts, which cost the browser less than nested rows and columns."""

from typing import Any, ClassVar

import panel as pn

from pdfe_app.components.base import Bare

_GAP = 8
_CHROME = 52 + 2 * _GAP + 1  # the header, and the padding around a tab
_CENTRED = ":host > * { align-self: center !important; }"
_WRAPPING = """@media (max-width: 1100px) {
  :host { grid-template-columns: repeat(auto-fit, minmax(min(290px, 100%), 1fr)) !important; }
  :host { grid-auto-flow: dense; }
  :host > * { grid-column: var(--wrapped-column) !important; }
}"""


class _Box(Bare, pn.Column):
    _stylesheets: ClassVar = [
        ".scroll-button { display: none !important; }",  # or it would take a grid cell
        ":host > * { flex-shrink: 0 !important; }",
    ]

    def _compute_sizing_mode(self, children: Any, props: Any) -> dict[str, Any]:
        return {}  # Panel would make room for all children one below the other

    def _process_param_change(self, params: dict[str, Any]) -> dict[str, Any]:
        """A grid's own `display` would overrule the one by which Bokeh hides it."""
        if "display" in self.styles and params.keys() & {"visible", "styles"}:
            params = params | {"styles": self.styles | ({} if self.visible else {"display": "none"})}
        return super()._process_param_change(params)


def _box(children: tuple[Any, ...], styles: dict[str, str], **params: Any) -> pn.Column:
    return _Box(*children, styles={"gap": f"{_GAP}px", "width": "100%", **styles}, **{"margin": 0, **params})


def stack(*children: Any, **params: Any) -> pn.Column:
    """One below the other."""
    return _box(children, {}, **params)


def toolbar(*children: Any, line: int = 44, **params: Any) -> pn.Column:
    """Side by side, wrapping when the room runs out. One `line` is that many pixels high."""
    styles = {
        "flex-flow": "row wrap",
        "min-height": f"{line}px",
        "column-gap": "12px",
    }
    return _box(children, styles, stylesheets=[_CENTRED], **params)


def board(
    *cards: Any, columns: str = "1fr 1fr", rows: int = 2, above: int = 52, least: int = 240
) -> pn.Column:
    """A grid that fills the window with `rows` rows of at least `least` pixels; further rows scroll.

    `above` is the height taken by what stands over it: by default one `toolbar`. A parent's CSS variable
    `--taken` adds to that. In a narrow window, as beside another program, the cards wrap instead.
    """
    taken = f"{_CHROME + above + (rows - 1) * _GAP}px - var(--taken, 0px)"
    height = f"max({least}px, (100vh - {taken}) / {rows})"
    return _box(cards, _grid(columns) | {"grid-auto-rows": height}, stylesheets=[_WRAPPING])


def split(*children: Any, columns: str = "1fr 1fr", **params: Any) -> pn.Column:
    """Side by side in fixed shares of the width."""
    return _box(children, _grid(columns), stylesheets=[_CENTRED], **params)


def frame(header: pn.Column, sidebar: pn.Column, main: pn.Column) -> pn.Column:
    """The whole window. The sidebar and the main part scroll on their own."""
    scrolling = {"height": "100%", "overflow": "hidden auto"}
    header.styles |= {"grid-column": "span 2", "background": "var(--header)", "padding": "0 8px 0 4px"}
    sidebar.styles |= scrolling | {
        "--behind": "var(--paper)",
        "background": "var(--paper)",
        "border-right": "1px solid var(--faint)",
        "padding": "12px 14px",
        "visibility": "var(--sidebar-visibility, visible)",
    }
    main.styles |= scrolling | {"padding": f"{_GAP}px", "gap": "0"}
    rows = {"grid-template-rows": "auto minmax(0, 1fr)", "height": "100vh", "gap": "0"}
    return _box((header, sidebar, main), _grid("var(--sidebar-width,272px) 1fr") | rows)


def _grid(columns: str) -> dict[str, str]:
    tracks = " ".join(f"minmax(0, {width})" for width in columns.split())
    return {"display": "grid", "grid-template-columns": tracks}
