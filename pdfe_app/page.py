"""The page of one browser tab: header, sidebar, and whichever view is open."""

from typing import Any

import panel as pn

from pdfe.errors import InputError
from pdfe_app import bokeh_tuning, compiling, memory, settings, theme
from pdfe_app.analysis import Catalogue
from pdfe_app.components import Problem, controls, stack
from pdfe_app.components.header import Header
from pdfe_app.components.layout import frame, split
from pdfe_app.components.share import Share
from pdfe_app.runner import Runner
from pdfe_app.sidebar.sections import sidebar
from pdfe_app.store import Store
from pdfe_app.tabs import TABS, View, view_class

TITLE = "PDFe Explorer"


class Explorer:
    """A store and its views. A view is made when it is first asked for."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.views: dict[str, View] = {}
        self.notice, self._compiling = (Problem("notice", margin=(0, 0, 8, 0)) for _ in range(2))
        self._waiting: dict[str, Any] | None = None  # settings whose catalogue has yet to be loaded
        self.main = stack(self._compiling, self.notice)
        store.param.watch(self._on_catalogue, "catalogue", precedence=3)
        store.param.watch(lambda _: None if self._waiting else self.notice.show(""), "setup")
        store.runner.param.watch(
            lambda event: self._compiling.show(compiling.NOTICE * event.new), "compiling"
        )

    def view(self, tab: str) -> View:
        if tab not in self.views:
            self.views[tab] = view_class(tab)(self.store)
        return self.views[tab]

    def open(self, tab: str) -> View:
        current = self.view(tab)
        with bokeh_tuning.one_update():
            for view in self.views.values():
                if view is not current and view.is_visible:
                    view.set_visible(False)
            current.set_visible(True)
            if current.panel not in self.main.objects:
                current.panel.css_classes = [f"tab-{tab.split()[0].lower()}"]
                self.main.append(current.panel)
        return current

    def script(self) -> str:
        view = self.view(self.store.tab)
        return "# This tab has no result yet.\n" if view.result is None else view.script()

    def settings(self) -> str:
        return settings.dump(self.store, self.views)

    def restore(self, text: str) -> None:
        """Apply the settings of a link or a file, and say what could not be used."""
        try:
            self._restore(settings.parse(text))
        except InputError as error:
            self.notice.show(str(error))

    def _restore(self, given: dict[str, Any]) -> None:
        self._waiting = None
        refused = settings.restore(given, self.store, self.view)
        name = given.get("catalogue", self.store.catalogue.name)
        if name != self.store.catalogue.name:
            self._waiting = given
            message = (
                f"These settings were made for {name!s:.80}, and will be applied again when you load it."
            )
        else:
            message = ""
        if refused:
            message += (
                f" Left out, since they do not fit here: {'; '.join(refused[:8])}. The rest was restored."
            )
        self.notice.show(message.strip())

    def _on_catalogue(self, event: Any) -> None:
        if self._waiting is not None and event.old.frame is not event.new.frame:
            given, self._waiting = self._waiting, None
            if given["catalogue"] == event.new.name:
                self._restore(given)
            else:
                self.notice.show("")

    def page(self) -> pn.Column:
        store = self.store
        self.open(store.tab)
        store.param.watch(lambda event: self.open(event.new), "tab", precedence=2)
        header = Header(label=TITLE, logo=theme.LOGO, options=list(TABS), sizing_mode="stretch_width")
        controls.bind(header, store.param.tab)
        controls.bind(header, store.param.dark, "dark")
        share = Share(self.script, self.settings, self.restore)
        return frame(split(header, share, columns="1fr max-content"), sidebar(store), self.main)


def _send_without_delay(document: Any) -> None:
    """Bokeh writes a change in several small frames, which TCP would hold back for up to 40 ms."""
    for connection in document.session_context.session._subscribed_connections:
        connection._socket.set_nodelay(True)


def session_page(catalogue: Catalogue | None = None) -> pn.Column:
    """The page for the visitor who is connecting, open on `catalogue` or else on the sample."""
    document: Any = pn.state.curdoc
    bokeh_tuning.apply()
    runner = Runner(document)
    document.on_event("document_ready", lambda _: _send_without_delay(document))
    document.on_session_destroyed(lambda _: runner.close(), lambda _: memory.release_soon())
    document.title, document.template = TITLE, theme.TEMPLATE
    document.template_variables.update(theme.VARIABLES)
    explorer = Explorer(Store(catalogue or Catalogue.sample(), runner))
    for link in pn.state.session_args.get("settings", [])[:1]:
        explorer.restore(link.decode(errors="replace"))
    return explorer.page()
