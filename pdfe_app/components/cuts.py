"""Ranges of columns, a line for each."""

from collections.abc import Callable, Sequence
from functools import partial

import panel as pn

from pdfe.photometry.cuts import Cuts
from pdfe_app.components import controls
from pdfe_app.components.base import Note
from pdfe_app.components.layout import split, stack


class Ranges(pn.viewable.Viewer):
    """`changed` gets {name: (lowest, highest)} after each edit. `label` names the menu that adds a line."""

    def __init__(self, label: str, changed: Callable[[Cuts], object]) -> None:
        super().__init__()
        self._label, self._changed = label, changed
        self._names: Sequence[str] = ()
        self._lines: dict[str, pn.Row] = {}
        self.boxes: dict[str, list[controls.NumberBox]] = {}
        self.menu = controls.menu(f"Add a {label.lower()}", 118, "adder unlabelled", margin=0, max_width=118)
        self.lines = stack(visible=False)
        controls.on_edit(self.menu, self._on_menu)

    def __panel__(self) -> pn.Column:
        return stack(self.lines, self.menu)

    @property
    def ranges(self) -> Cuts:
        limits = {name: (low.number, high.number) for name, (low, high) in self.boxes.items()}
        return {name: pair for name, pair in limits.items() if pair != (None, None)}

    def display(self, names: Sequence[str], ranges: Cuts) -> None:
        """Offer `names` and show `ranges`, and tell nobody. A line that is still empty stays."""
        self._names = names
        for name in list(self.boxes):
            if name not in ranges and (name in self.ranges or name not in names):
                del self.boxes[name], self._lines[name]
        for name, limits in ranges.items():
            for box, limit in zip(self.boxes.get(name) or self._add(name), limits, strict=True):
                box.display(limit)
        self._arrange()

    def _add(self, name: str) -> list[controls.NumberBox]:
        low, high = self.boxes[name] = [
            controls.NumberBox(f"{end} {name}", self._on_edit, 62, "unlabelled", placeholder=end, margin=0)
            for end in ("lowest", "highest")
        ]
        text = Note(f"≤ {name} ≤", sizing_mode="stretch_width", styles={"text-align": "center"})
        remove = controls.button("✕", partial(self._remove, name), kind="link")
        self._lines[name] = split(low, text, high, remove, columns="62px 1fr 62px 18px")
        return self.boxes[name]

    def _remove(self, name: str) -> None:
        del self.boxes[name], self._lines[name]
        self._arrange()
        self._changed(self.ranges)

    def _on_edit(self, _: float | None) -> None:
        self._changed(self.ranges)

    def _on_menu(self, name: str | None) -> None:
        if name is not None:
            self._add(name)
            self._arrange()

    def _arrange(self) -> None:
        if (lines := list(self._lines.values())) != self.lines.objects:
            self.lines.param.update(objects=lines, visible=bool(lines))
        free = {name: name for name in self._names if name not in self.boxes}
        controls.display(self.menu, {self._label: None} | free, None)
