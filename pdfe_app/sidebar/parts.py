"""The sidebar's own controls."""

from pathlib import Path
from typing import Any, ClassVar

import param

from pdfe_app.components.base import Element, source

_HERE = Path(__file__).parent


class _Part(Element):
    _stylesheets: ClassVar = [source("base.css", _HERE / "parts.css")]
    __abstract = True

    def __init__(self, **params: Any) -> None:
        super().__init__(sizing_mode="stretch_width", **params)


class Chips(_Part):
    """The `chosen` columns in their order, the other `bands` one click away, and a menu of the `others`."""

    chosen = param.List([])
    bands = param.List([])
    others = param.List([])

    _esm = source("dom.js", _HERE / "chips.js")


class RangeCuts(_Part):
    """Each of `cuts` is [name, lowest or None, highest or None]."""

    cuts = param.List([])
    names = param.List([])

    _esm = source("dom.js", _HERE / "cuts.js")


class Status(_Part):
    """What the runner is doing, and a Cancel button, which sends a message."""

    label = param.String("", allow_refs=True)
    progress = param.Parameter(None, allow_refs=True)
    pending = param.Boolean(False, allow_refs=True)

    _esm = source("dom.js", _HERE / "status.js")
