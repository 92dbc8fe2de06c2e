"""The decorator that makes a public figure of a function that describes a `Chart`."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from inspect import signature
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol

from pdfe.plots.call import Call
from pdfe.plots.chart import Chart

if TYPE_CHECKING:
    from holoviews import Overlay

Arguments = ParamSpec("Arguments")


class FigureFunction(Protocol[Arguments]):
    """A call gives the figure for HoloViews. `chart`, with the same arguments, gives it as plain data."""

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> "Overlay": ...

    def chart(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Chart: ...


def figure(describe: Callable[Arguments, Chart]) -> FigureFunction[Arguments]:
    parameters = signature(describe).parameters

    @wraps(describe)
    def draw(*args: Arguments.args, **kwargs: Arguments.kwargs) -> "Overlay":
        from pdfe.plots.elements import to_holoviews  # the page starts without waiting for HoloViews

        return to_holoviews(describe(*args, **kwargs))

    def chart(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Chart:
        given = {name: value for name, value in kwargs.items() if value is not parameters[name].default}
        return replace(describe(*args, **kwargs), call=Call(describe.__name__, args, given))

    public: Any = draw
    public.chart = chart
    public.__signature__ = signature(describe).replace(return_annotation="holoviews.Overlay")
    return public
