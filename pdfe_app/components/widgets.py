"""The browser's own buttons, menus and sliders, which start and redraw far quicker than a toolkit's."""

from collections.abc import Callable
from typing import Any, ClassVar

import param

from pdfe_app.components.base import Element, source


def drawn_by(function: str) -> str:
    """The module of a widget that `function` in widgets.js draws."""
    return f"{source('dom.js', 'widgets.js')}\nexport const render = {function}"


class Widget(Element):
    label = param.String("")
    disabled = param.Boolean(False)
    hint = param.String("", doc="Shown while the pointer rests on the widget.")

    _stylesheets: ClassVar = [source("base.css", "widgets.css")]
    __abstract = True


class Button(Widget):
    filled = param.Boolean(False, doc="Stand out as the next thing to do.")

    _esm = drawn_by("button")

    def __init__(self, label: str, action: Callable[[], object], **params: Any) -> None:
        super().__init__(label=label, **params)
        self.on_msg(lambda _: action())


class Switch(Widget):
    value = param.Boolean(False)

    _esm = drawn_by("toggle")


class Ranged(Widget):
    value = param.Parameter(None)
    start = param.Parameter(None)
    end = param.Parameter(None)
    step = param.Parameter(1)

    __abstract = True


class Slider(Ranged):
    decimals = param.Integer(0)

    _esm = drawn_by("slider")


class NumberBox(Ranged):
    """An empty box has the value None."""

    placeholder = param.String("")

    _esm = drawn_by("numberBox")


class Choice(Widget):
    """One `value` among `options`: a list, or a dict by label. The browser knows only the labels."""

    options = param.Parameter(())
    value = param.Parameter(None)
    labels = param.List([])
    chosen = param.String("")

    _rename: ClassVar = {"options": None, "value": None}
    __abstract = True

    @property
    def by_label(self) -> dict[str, Any]:
        options = self.options
        return options if isinstance(options, dict) else {str(option): option for option in options}

    @param.depends("options", "value", watch=True, on_init=True)
    def _show_value(self) -> None:
        chosen = next((label for label, value in self.by_label.items() if value == self.value), "")
        self.param.update(labels=list(self.by_label), chosen=chosen)

    @param.depends("chosen", watch=True)
    def _take_chosen(self) -> None:
        self.value = self.by_label.get(self.chosen, self.value)  # the options may have changed meanwhile


class Select(Choice):
    _esm = drawn_by("select")


class Segments(Choice):
    _esm = drawn_by("segments")
