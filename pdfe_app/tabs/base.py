"""What every tab has in common: it computes only while visible, and shows its last result meanwhile."""

from functools import cached_property, partial
from typing import Any, ClassVar

import panel as pn

from pdfe_app.components import Problem, stack
from pdfe_app.state import CANCELLED, Setup, Store


class View(pn.viewable.Viewer):
    """A tab. A subclass gives `layout`, `compute`, `draw` and `script`.

    Its parameters are its settings, and go into links as JSON unless their name starts with an underscore.
    A change to one in `recompute` calls `compute`; a change to any other only calls `draw`.
    When another catalogue is loaded they return to their defaults, except those in `keeps`.
    """

    recompute: ClassVar[tuple[str, ...]] = ()
    keeps: ClassVar[tuple[str, ...]] = ()
    follows: ClassVar[tuple[str, ...]] = ("setup",)  # the store's parameters that call for a new result
    activity: ClassVar[str] = "Fitting"  # what the progress bar says

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store = store
        self.result: Any = None
        self.setup: Setup = store.setup  # the one that `result` came from
        self.is_visible = self._drawing = False
        self._outdated = True
        self.problem = Problem()
        self.param.watch(self._on_setting, list(self.param), precedence=1)
        store.param.watch(self._on_store, list({*self.follows, "setup", "pending"}), precedence=1)
        store.param.watch(self._on_catalogue, "catalogue")

    def layout(self) -> Any:
        """Make the widgets and cards. Called once, when the tab is first opened."""
        raise NotImplementedError

    def compute(self, setup: Setup) -> Any:
        """Return the `result`, or yield growing ones. Runs in a thread: touch no widget, set no parameter."""
        raise NotImplementedError

    def draw(self) -> None:
        """Show `result` under the current settings. Runs on the event loop, so it must be quick."""
        raise NotImplementedError

    def script(self) -> str:
        """Python that remakes what is on screen; `setup.prelude()` starts most."""
        raise NotImplementedError

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        """Its settings, before any change."""
        return {name: cls.param[name].default for name in cls.param if name != "name" and name[0] != "_"}

    @cached_property
    def panel(self) -> pn.Column:
        self._body = stack(self.layout())
        return stack(self.problem, self._body)

    def __panel__(self) -> pn.Column:
        self.set_visible(True)
        return self.panel

    def set_visible(self, visible: bool) -> None:
        self.is_visible = self.panel.visible = visible
        if not visible and self.store.runner.running(self):
            self.store.runner.drop(self)
            self._outdated = True
        elif visible and self._outdated:
            self.refresh()
        elif visible:
            self.redraw()

    def refresh(self) -> None:
        """Compute again: now if the tab is visible, or else when it is opened."""
        self._outdated = not self.is_visible
        if self.is_visible:
            setup = self.store.setup
            work, done = partial(self.compute, setup), partial(self._receive, setup)
            self.store.runner.submit(
                self, self.activity, work, done, self._fail, partial(self._mark, stale=True)
            )

    def redraw(self) -> None:
        if self.is_visible and self.result is not None and not self._drawing:
            self._drawing = True  # settings that `draw` itself corrects do not draw again
            try:
                with pn.io.hold():
                    self.draw()
            finally:
                self._drawing = False

    def _receive(self, setup: Setup, result: Any) -> None:
        self.setup, self.result = setup, result
        self.problem.show("")
        self._mark(stale=self._waits_for_estimate)
        self.redraw()

    def _fail(self, problem: str) -> None:
        self._outdated = True
        self._mark(stale=True)
        self.problem.show(f"{problem} Press Estimate to start again." if problem == CANCELLED else problem)

    @property
    def _waits_for_estimate(self) -> bool:
        return self.store.pending and "setup" in self.follows

    def _mark(self, stale: bool) -> None:
        self._body.styles = self._body.styles | {"opacity": "0.45" if stale else "1"}

    def _on_setting(self, *events: Any) -> None:
        if any(event.name in self.recompute for event in events):
            self.refresh()
        else:
            self.redraw()

    def _on_catalogue(self, event: Any) -> None:
        if event.new.frame is not event.old.frame and "setup" in self.follows:
            fresh = {name: value for name, value in self.defaults().items() if name not in self.keeps}
            was_visible, self.is_visible = self.is_visible, False  # the new `setup` is yet to come
            self.param.update(fresh)
            self.is_visible = was_visible

    def _on_store(self, *events: Any) -> None:
        estimated = any(event.name == "setup" for event in events)
        changed = any(event.name in self.follows and event.old is not event.new for event in events)
        if changed or (estimated and self._outdated):
            self.refresh()
        elif "panel" in vars(self):
            self._mark(stale=self._waits_for_estimate or self._outdated or self.store.runner.running(self))
