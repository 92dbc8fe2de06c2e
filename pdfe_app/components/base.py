"""What the page's own small components share."""

from pathlib import Path
from typing import Any, ClassVar

import param
from bokeh.model import DataModel
from markupsafe import escape
from panel.custom import JSComponent

_HERE = Path(__file__).parent


def source(*names: str | Path) -> str:
    return "\n".join((_HERE / name).read_text("utf-8") for name in names)


class Bare:
    """Leaves out what Panel does for each component, and this page has no use for."""

    _debounce = 0  # Panel otherwise sits on each change for 50 ms
    _design: Any
    _stylesheets: ClassVar[list[Any]]

    def __init__(self, *args: Any, **params: Any) -> None:
        # Panel reads every Parameter object, which makes param copy them all for each instance.
        type(self)._param__private.disable_instance_params = True  # type: ignore[attr-defined]
        super().__init__(*args, **params)

    def _update_design(self, *_: Any) -> None:
        self._design = None

    def _preprocess(self, *_: Any) -> None:
        """It walks the whole page after each change, in search of links and HoloViews panes."""

    def _process_param_change(self, params: dict[str, Any]) -> dict[str, Any]:
        """Panel adds the style sheets of its loading spinner, for the browser to parse in each component."""
        others = {name: value for name, value in params.items() if name != "stylesheets"}
        properties = super()._process_param_change(others)  # type: ignore[misc]
        if "stylesheets" in params:
            properties["stylesheets"] = [*self._stylesheets, *params["stylesheets"]]
        return properties


class Element(Bare, JSComponent):
    """Plain DOM. Unlike Panel's text panes, it changes without making Bokeh lay out every plot again.

    A browser learns the kinds of component once, when it connects. So define subclasses in a module that the
    page imports at the start, such as this package, and give them names without a leading underscore.
    """

    _stylesheets: ClassVar = [source("base.css")]
    _bundle_path = None  # or Panel searches the disk for one, several times for each component
    __abstract = True

    def __init__(self, **params: Any) -> None:
        super().__init__(**{"margin": 0, **params})

    def _get_properties(self, doc: Any) -> dict[str, Any]:
        """A named bundle is loaded as it is. Otherwise the browser translates each copy from TypeScript."""
        return super()._get_properties(doc) | {"bundle": type(self).__name__}

    @classmethod
    def _patch_datamodel_ref(cls, data: Any, ref: str) -> None:
        """Panel walks all that the data holds, plots included. The children tag their own."""
        if isinstance(data, DataModel) and (tag := f"__ref:{ref}") not in data.tags:
            data.tags.append(tag)


class Note(Element):
    """Text. A `str` is shown as it is; only a `markupsafe.Markup` counts as HTML.

    `kind` is one of the classes in base.css: "body", "hint", "heading", "error", "formula".
    """

    html = param.String("")
    kind = param.String("body")

    _esm = """
    export function render({model, el}) {
      const draw = () => { el.innerHTML = model.html; el.className = `note ${model.kind}` }
      model.on(["html", "kind"], draw)
      draw()
    }"""

    def __init__(self, text: str = "", kind: str = "body", **params: Any) -> None:
        super().__init__(html=str(escape(text)), kind=kind, **params)

    def show(self, text: str) -> None:  # type: ignore[override]
        self.html = str(escape(text))


class Problem(Note):
    """What went wrong, or with `kind="notice"` what to know. It takes no room while it is empty."""

    def __init__(self, kind: str = "error", **params: Any) -> None:
        super().__init__(kind=kind, visible=False, sizing_mode="stretch_width", **params)

    def show(self, text: str) -> None:  # type: ignore[override]
        super().show(text)
        self.visible = bool(text)
