"""The page of one browser tab or notebook cell: header, sidebar, and whichever view is open."""

from functools import cached_property
from typing import Any

import panel as pn

from pdfe.errors import InputError
from pdfe_app import compiling
from pdfe_app.components import Problem, controls, split, stack
from pdfe_app.components.frame import Frame
from pdfe_app.components.layout import Grid
from pdfe_app.components.share import Share
from pdfe_app.components.sidebar import Sidebar
from pdfe_app.state import Store, settings
from pdfe_app.tabs import TABS, View, view_class


class Explorer(pn.viewable.Viewer):
    """A store and its views, `height` high in CSS's words. A view is made when it is first asked for."""

    def __init__(self, store: Store, height: str = "100vh") -> None:
        super().__init__()
        self.store, self._height = store, height
        self.views: dict[str, View] = {}
        self.notice, first_run = (Problem("notice") for _ in range(2))
        self._waiting: dict[str, Any] | None = None  # settings whose catalogue has yet to be loaded
        dismiss = controls.button("Dismiss", lambda: self._notify(""), kind="link")
        self._notices = stack(split(self.notice, dismiss, columns="1fr max-content"), visible=False)
        self._main = stack(first_run, self._notices, styles={"min-height": "100%"})
        store.param.watch(self._on_catalogue, "catalogue", precedence=3)
        store.param.watch(self._on_setup, "setup")
        store.runner.param.watch(
            lambda event: first_run.show(compiling.NOTICE if event.new else ""), "compiling"
        )

    def __panel__(self) -> Frame:
        return self.frame

    @cached_property
    def frame(self) -> Frame:
        store = self.store
        self.sidebar = Sidebar(store)
        self._open(store.tab)
        store.param.watch(lambda event: self._open(event.new), "tab", precedence=2)
        return Frame(
            store,
            tabs=list(TABS),
            tools=Share(self.script, self.settings, self.restore),
            sidebar=Grid(objects=[self.sidebar]),
            main=Grid(objects=[self._main]),
            sizing_mode="stretch_both",
            styles={"--height": self._height},
        )

    def view(self, tab: str) -> View:
        if tab not in self.views:
            self.views[tab] = view_class(tab)(self.store)
        return self.views[tab]

    def script(self) -> str:
        view = self.view(self.store.tab)
        if view.result is None:
            return "# This tab has no result yet.\n"
        script, selection = view.script(), self.store.selection.code()
        lacks_selection = "\nanalysis = " in script and selection not in script
        return script + selection if lacks_selection else script

    def settings(self) -> str:
        return settings.dump(self.store, self.views)

    def restore(self, text: str) -> None:
        """Apply the settings of a link or a file, and say what could not be used."""
        try:
            self._restore(settings.parse(text))
        except InputError as error:
            self._notify(str(error))

    def _open(self, tab: str) -> None:
        current = self.view(tab)
        with pn.io.hold():
            for view in self.views.values():
                if view is not current and view.is_visible:
                    view.set_visible(False)
            current.set_visible(True)
            if current.panel not in self._main.objects:
                current.panel.css_classes = [*current.panel.css_classes, f"tab-{tab.split()[0].lower()}"]
                self._main.append(current.panel)

    def _restore(self, given: dict[str, Any]) -> None:
        self._waiting = None
        if isinstance(views := given.get("views", {}), dict):  # a view that they omit is at its defaults
            given = given | {"views": {tab: {} for tab in self.views} | views}
        refused = settings.restore(given, self.store, list(TABS), self.view)
        waits, sentences = not settings.are_for(given, self.store.catalogue), []
        if waits:
            name = settings.catalogue_name(given)
            sentences.append(
                f"These settings were made for {name:.120}, and will be applied when you load it."
            )
        if refused:
            values = "; ".join(refused[:8])
            sentences.append(f"Left out, since they do not fit here: {values}. The rest was restored.")
        self._notify(" ".join(sentences), given if waits else None)

    def _notify(self, message: str, waiting: dict[str, Any] | None = None) -> None:
        self._waiting = waiting
        self.notice.show(message)
        self._notices.visible = bool(message)

    def _on_setup(self, _: Any) -> None:
        if self._waiting is None:
            self._notify("")

    def _on_catalogue(self, event: Any) -> None:
        if self._waiting is not None and settings.are_for(self._waiting, event.new):
            self._restore(self._waiting)
