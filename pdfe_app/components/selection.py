"""The sidebar's part for the selection: how to make one, and what to do with it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import panel as pn

import pdfe
from pdfe_app.components import controls
from pdfe_app.components.base import Note
from pdfe_app.components.layout import split, stack
from pdfe_app.components.table import TABLE_FORMATS
from pdfe_app.state import Store

_WIDE: dict[str, Any] = {"sizing_mode": "stretch_width", "width": None}
_IN_SIGHT = {"position": "sticky", "bottom": "-12px", "z-index": "2", "background": "var(--paper)"}
_IN_SIGHT |= {"gap": "2px", "padding": "4px 0", "border-top": "1px solid var(--faint)"}


class SelectionTools(pn.viewable.Viewer):
    """It shows only what can be used: the actions need a selection, and the lines a name, cut or class."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.store, selection = store, store.selection
        self.title = controls.text("Name", placeholder="name", **_WIDE)
        self.menu = controls.menu("Use the selection", kind="unlabelled", **_WIDE)
        self.actions: dict[str, Callable[[], object]] = {
            "Invert": selection.invert,
            "Keep under this name": lambda: selection.keep_as(self._take_name()),
            "Make it a class": lambda: store.make_class(self._take_name()),
            "Cut to these rows": store.cut_to_selection,
            "Cut these rows out": partial(store.cut_to_selection, keep=False),
            **{f"Save as {kind}": partial(self.save, kind.lower()) for kind in TABLE_FORMATS},
        }
        self._offer()
        controls.on_edit(self.menu, self._on_menu)
        clear = controls.button("Clear", selection.clear, kind="link")
        self._current = stack(split(self.title, self.menu, clear, columns="4fr 3fr max-content"))
        self.lines = stack()
        selection.param.watch(self._show_count, "positions")
        selection.param.watch(self._show_lines, "named")
        store.param.watch(self._show_lines, ["inside", "classes"])
        self._show_count()
        self._show_lines()

    def __panel__(self) -> pn.Column:
        parameters = self.store.selection.param
        mode = controls.select(parameters.mode, "Select", **_WIDE)
        tools = split(controls.segments(parameters.tool, **_WIDE), mode, columns="7fr 4fr")
        return stack(tools, self._current, self.lines, styles=_IN_SIGHT)

    def save(self, suffix: str) -> None:
        frame, positions = self.store.catalogue.frame, self.store.selection.positions

        def write(path: Path) -> None:
            pdfe.write_table(frame.iloc[positions], path)

        self.store.download(f"selection.{suffix}", write)

    def _take_name(self) -> str:
        name, self.title.value = self.title.value, ""
        return name or ""

    def _offer(self) -> None:
        controls.display(self.menu, {"Use it": None} | {label: label for label in self.actions}, None)

    def _on_menu(self, label: str | None) -> None:
        if label is not None and self.store.selection.region is not None:
            self.actions[label]()
        self._offer()

    def _show_count(self, *_: Any) -> None:
        count = len(self.store.selection.positions)
        self.title.label, self._current.visible = f"{count:,} selected", bool(count)

    def _show_lines(self, *_: Any) -> None:
        store, selection = self.store, self.store.selection
        lines = [
            _line(name, partial(selection.choose, region), partial(selection.forget, name))
            for name, region in selection.named.items()
            if store.classes.get(name) != region
        ]
        lines += [
            _line(f"class: {name}", partial(selection.choose, region), partial(store.drop_class, name))
            for name, region in store.classes.items()
        ]
        if store.inside is not None:
            recall, remove = partial(selection.choose, store.inside), partial(store.choose, inside=None)
            lines.append(_line("cut to a selection", recall, remove))
        self.lines.param.update(objects=lines, visible=bool(lines))


def _line(text: str, recall: Callable[[], object], remove: Callable[[], object]) -> pn.Row:
    buttons = controls.button("Select", recall, kind="link"), controls.button("✕", remove, kind="link")
    return split(Note(text, **_WIDE), *buttons, columns="1fr max-content 18px")
