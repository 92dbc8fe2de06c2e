"""Widgets that are bound both ways to a parameter, and ways to change a widget without telling its owner."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import param

from pdfe_app.components.widgets import Choice, NumberBox, Segments, Select, Slider, Switch


def on_edit(widget: Any, action: Callable[[Any], object], name: str = "value") -> None:
    """Call `action` with each new value, except under `quiet`."""
    widget.param.watch(lambda event: getattr(widget, "_quiet", False) or action(event.new), name)


@contextmanager
def quiet(*widgets: Any) -> Iterator[None]:
    """Changes to `widgets` in this block reach the browser, but not the parameters or actions behind them."""
    loud = [widget for widget in widgets if not getattr(widget, "_quiet", False)]
    for widget in loud:
        widget._quiet = True
    try:
        yield
    finally:
        for widget in loud:
            widget._quiet = False


def display(widget: Choice, options: list[Any] | dict[str, Any], value: Any) -> None:
    """Show new choices and the one in force, and tell nobody."""
    with quiet(widget):
        widget.param.update(options=options, value=value)


def bind(widget: Any, parameter: Any, name: str = "value") -> Any:
    """Keep the widget's `name` and the parameter equal."""
    owner = parameter.owner

    def mirror(*_: Any) -> None:
        with quiet(widget):
            setattr(widget, name, getattr(owner, parameter.name))

    def accept(value: Any) -> None:
        if value is None and not parameter.allow_None and isinstance(widget, NumberBox):
            mirror()
        else:
            setattr(owner, parameter.name, value)

    mirror()
    on_edit(widget, accept, name)
    owner.param.watch(mirror, parameter.name)
    return widget


def _options(parameter: param.Parameter) -> dict[str, Any]:
    return parameter.get_range() if isinstance(parameter, param.Selector) else {}


def _range(parameter: param.Number) -> dict[str, Any]:
    return dict(zip(("start", "end"), parameter.get_soft_bounds(), strict=True), step=parameter.step or 1)


def select(parameter: param.Parameter, label: str, width: int | None = 140, **params: Any) -> Select:
    """A drop-down. Where the choices depend on the data, bind a plain parameter and call `display`."""
    return bind(Select(label=label, options=_options(parameter), width=width, **params), parameter)


def segments(parameter: param.Parameter, options: dict[str, Any] | None = None, **params: Any) -> Segments:
    """Two to four choices side by side."""
    return bind(Segments(options=options or _options(parameter), **params), parameter)


def slider(parameter: param.Number, label: str, width: int) -> Slider:
    decimals = -int(Decimal(str(parameter.step or 1)).as_tuple().exponent)
    return bind(Slider(label=label, width=width, decimals=decimals, **_range(parameter)), parameter)


def free_slider(label: str, action: Callable[[Any], object], **params: Any) -> Slider:
    """A slider with no parameter behind it."""
    on_edit(widget := Slider(label=label, **params), action)
    return widget


def number(parameter: param.Number, label: str, width: int = 110, **params: Any) -> NumberBox:
    return bind(NumberBox(label=label, width=width, **_range(parameter), **params), parameter)


def switch(parameter: param.Parameter, label: str) -> Switch:
    return bind(Switch(label=label), parameter)
