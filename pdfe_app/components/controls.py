"""Panel's widgets in the page's style, and ways to change a widget without telling its owner."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any
from weakref import WeakSet

import param
from panel import widgets

from pdfe_app.components.base import source

_QUIET: WeakSet[Any] = WeakSet()
_NONE = ...  # stands for None in a menu, which Panel would show as a blank until its first change


def on_edit(widget: Any, action: Callable[[Any], object], name: str = "value") -> None:
    """Call `action` with each new value, except under `quiet`."""
    widget.param.watch(
        lambda event: widget in _QUIET or action(None if event.new is _NONE else event.new), name
    )


@contextmanager
def quiet(*parts: Any) -> Iterator[None]:
    """Changes to `parts` in this block reach the browser, but not the actions given to `on_edit`."""
    loud = set(parts) - set(_QUIET)
    _QUIET.update(loud)
    try:
        yield
    finally:
        _QUIET.difference_update(loud)


def display(widget: widgets.Select, options: list[Any] | dict[str, Any], value: Any) -> None:
    """Show new choices and the one in force, and tell nobody."""
    if isinstance(options, dict):
        options = {label: _NONE if option is None else option for label, option in options.items()}
    with quiet(widget):
        widget.param.update(options=options, value=_NONE if value is None else value)


def button(
    label: str, action: Callable[[], object], filled: bool = False, kind: str = "", **params: Any
) -> widgets.Button:
    """A button. A `filled` one stands out as the next thing to do; one of `kind="link"` is bare text."""
    style = _style("filled" if filled else kind, params)
    return widgets.Button(label=label, on_click=lambda _: action(), **style)


def menu(label: str, width: int | None = 140, kind: str = "", **params: Any) -> widgets.Select:
    """A drop-down with no parameter behind it: see `display` and `on_edit`."""
    return widgets.Select(label=label, **_style(f"field {kind}", _widening(width) | params))


def select(parameter: Any, label: str, width: int | None = 140, **params: Any) -> widgets.Select:
    """A drop-down of a `Selector`. If the choices depend on the data, pass another kind and `display`."""
    if isinstance(parameter, param.Selector) and None not in parameter.objects:
        style = _style("field", _widening(width) | params)
        # The parameter's doc would become a tooltip, in Markdown, which fails with linkify-it-py 3.
        return widgets.Select.from_param(parameter, label=label, description=None, **style)
    on_edit(widget := menu(label, width, **params), lambda new: setattr(parameter.owner, parameter.name, new))
    return widget


def segments(parameter: param.Parameter, **params: Any) -> widgets.RadioButtonGroup:
    """Two to four choices side by side."""
    return widgets.RadioButtonGroup.from_param(parameter, description=None, **_style("segments", params))


def switch(parameter: param.Parameter, label: str) -> widgets.Switch:
    return widgets.Switch.from_param(parameter, label=label, **_style("switch", {"margin": (0, 4)}))


def free_switch(label: str, action: Callable[[bool], object], **params: Any) -> widgets.Switch:
    on_edit(widget := widgets.Switch(label=label, **_style("switch", params)), action)
    return widget


def slider(parameter: param.Number, label: str, width: int) -> Any:
    kind = widgets.IntSlider if isinstance(parameter, param.Integer) else widgets.FloatSlider
    decimals = -int(Decimal(str(parameter.step or 1)).as_tuple().exponent)
    return kind.from_param(parameter, label=label, **_slider_style(width, decimals, {}))


def free_slider(
    label: str, action: Callable[[Any], object], width: int, decimals: int = 0, **params: Any
) -> Any:
    """A slider with no parameter behind it; of whole numbers unless it has `decimals`."""
    kind = widgets.FloatSlider if decimals else widgets.IntSlider
    on_edit(widget := kind(label=label, **_slider_style(width, decimals, params)), action)
    return widget


def text(label: str, **params: Any) -> widgets.TextInput:
    """A box for a few words, with no parameter behind it."""
    return widgets.TextInput(label=label, max_length=60, **_style("field", params))


class NumberBox(widgets.TextInput):
    """A box for a number or for nothing, which Panel's FloatInput would show as "NaN".

    `accept` gets each new `number`. If it raises a ValueError, or the text is no number, the old one returns.
    """

    def __init__(
        self,
        label: str,
        accept: Callable[[Any], object],
        width: int | None = 110,
        kind: str = "",
        **params: Any,
    ) -> None:
        super().__init__(label=label, width=width, **_style(f"field {kind}", params))
        self.number: float | None = None
        self._accept = accept
        on_edit(self, self._read)

    def display(self, number: float | None) -> None:
        """Show a number, and tell nobody."""
        with quiet(self):
            self.number, self.value = number, "" if number is None else f"{number:.15g}"

    def _read(self, text: str) -> None:
        old = self.number
        try:
            self.number = float(text) if text.strip() else None
            if not math.isfinite(self.number or 0):
                raise ValueError(text)
            self._accept(self.number)
        except ValueError:
            self.display(old)


def number(parameter: Any, label: str, share: bool = False, **params: Any) -> NumberBox:
    """A box for a parameter. For a `share`, a number above 1 is read as per cent."""
    owner, name = parameter.owner, parameter.name

    def accept(typed: float | None) -> None:
        setattr(owner, name, typed / 100 if share and typed and typed > 1 else typed)
        box.display(getattr(owner, name))

    box = NumberBox(label, accept, **params)
    box.display(getattr(owner, name))
    owner.param.watch(lambda event: box.display(event.new), name)
    return box


def _style(classes: str, params: dict[str, Any]) -> dict[str, Any]:
    margin = (4, 0) if "field" in classes else 0  # room for the label on the border
    style = {"css_classes": classes.split(), "stylesheets": [source("widgets.css")], "margin": margin}
    return style | params


def _widening(width: int | None) -> dict[str, Any]:
    """A menu is at least `width` wide, and grows for long names."""
    return {"width": None, "min_width": width, "max_width": 300}


def _slider_style(width: int, decimals: int, params: dict[str, Any]) -> dict[str, Any]:
    style = {"width": width - 26, "margin": (0, 13), "tooltips": False, "format": f"{0:.{decimals}f}"}
    return _style("slider", style | params)
