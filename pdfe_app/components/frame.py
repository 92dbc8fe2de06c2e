"""The window: the bar of tabs above the sidebar and the open tab."""

from typing import Any

import param
from panel.custom import Child

from pdfe_app.components import theme
from pdfe_app.components.base import Element, source
from pdfe_app.state import Store


class Frame(Element):
    """It shows and sets the store's `tab` and `dark`, and has the browser save the store's `file`."""

    tab = param.String("")
    dark = param.Boolean(False)
    tabs = param.List([])
    look = param.Dict({"title": theme.TITLE, "logo": theme.LOGO, "light": theme.LIGHT, "dark": theme.DARK})
    tools = Child()
    sidebar = Child()
    main = Child()

    css = "frame.css"
    _esm = source("dom.js", "frame.js")

    def __init__(self, store: Store, **params: Any) -> None:
        super().__init__(tab=store.tab, dark=store.dark, **params)
        for name in ("tab", "dark"):
            store.param.watch(lambda event: setattr(self, event.name, event.new), name)
            self.param.watch(lambda event: setattr(store, event.name, event.new), name)
        store.param.watch(self._save, "file")

    def _save(self, event: Any) -> None:
        if event.new is not None:
            self.send(event.new._asdict())
