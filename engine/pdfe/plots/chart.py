"""A plot as plain data, so that it is described once for the screen, for export and for scripts.

Chart({"curve": Line(x, y, colour=BLUE, label="estimate")}, Axis("g (mag)"), Axis("density"))
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pdfe.core.overview import Span, span, thinned
from pdfe.core.validation import Floats
from pdfe.plots.call import Call
from pdfe.plots.rows import Rows
from pdfe.plots.style import INK, SELECTED, VIRIDIS, resolve

Numbers: TypeAlias = Any  # an array, a Series or a list
Dash: TypeAlias = Literal["solid", "dashed", "dotted"]
Marker: TypeAlias = Literal["circle", "up", "down", "left", "right"]
_MOST_LIT = 5000


@dataclass(frozen=True, eq=False)
class Mark:
    """Something drawn. With a `label` it enters the legend; `tips` holds one hover text per item."""

    _: KW_ONLY
    colour: str | Sequence[str] = INK  # one per item for Points, Lines, Boxes, Polygons and Text
    alpha: float = 1.0
    label: str = ""
    tips: Sequence[str] | None = None

    def extent(self) -> tuple[Numbers, Numbers]:
        """The x and y values that automatic axes must include."""
        return [], []


@dataclass(frozen=True, eq=False)
class _AtPoints(Mark):
    x: Numbers
    y: Numbers

    def extent(self) -> tuple[Numbers, Numbers]:
        return self.x, self.y


@dataclass(frozen=True, eq=False)
class Points(_AtPoints):
    size: float | Numbers = 3.0  # diameter in pixels
    marker: Marker = "circle"  # the others are triangles that point that way, for limits


@dataclass(frozen=True, eq=False)
class Line(_AtPoints):
    """NaN lifts the pen, so one Line can hold many strokes of one colour: see `joined`."""

    width: float = 2.0
    dash: Dash = "solid"


@dataclass(frozen=True, eq=False)
class Text(_AtPoints):
    text: Sequence[str]
    size: float = 11.0
    align: Literal["left", "center", "right"] = "center"
    baseline: Literal["top", "middle", "bottom"] = "middle"


@dataclass(frozen=True, eq=False)
class _Paths(Mark):
    xs: Sequence[Numbers]
    ys: Sequence[Numbers]

    def extent(self) -> tuple[Numbers, Numbers]:
        return np.concatenate([[], *self.xs]), np.concatenate([[], *self.ys])


@dataclass(frozen=True, eq=False)
class Lines(_Paths):
    width: float = 1.5
    dash: Dash = "solid"


@dataclass(frozen=True, eq=False)
class Polygons(_Paths):
    outline: str | None = None


@dataclass(frozen=True, eq=False)
class Boxes(Mark):
    """Rectangles. A single number stands for all of them."""

    left: Numbers
    right: Numbers
    bottom: Numbers
    top: Numbers
    outline: str | None = None

    def sides(self) -> list[Floats]:
        sides = np.broadcast_arrays(self.left, self.right, self.bottom, self.top)
        return [np.array(side, np.float64, ndmin=1) for side in sides]

    def extent(self) -> tuple[Numbers, Numbers]:
        return np.append(self.left, self.right), np.append(self.bottom, self.top)


@dataclass(frozen=True, eq=False)
class Rule(Mark):
    """Lines across the whole plot, at one or several `x`, or else at `y`."""

    x: Numbers = None
    y: Numbers = None
    width: float = 1.0
    dash: Dash = "dashed"


@dataclass(frozen=True, eq=False)
class Image(Mark):
    """`values[row, column]`, the first row at the bottom, between the outer edges `x` and `y`.

    `colours` are evenly spaced between the `limits`; NaN is transparent. A `label` adds a colour bar.
    Values of shape (rows, columns, 4) are bytes of red, green, blue and opacity, and are drawn as they are.
    """

    values: NDArray[Any]
    x: Span
    y: Span
    colours: Sequence[str] = VIRIDIS
    limits: Span | None = None

    def extent(self) -> tuple[Numbers, Numbers]:
        return self.x, self.y

    def span(self) -> Span:
        return self.limits or span(self.values, pad=0)

    def rgba(self, dark: bool) -> NDArray[np.uint8]:
        """The pixels, shape (rows, columns, 4)."""
        if self.values.ndim == 3:
            return self.values
        stops = [bytes.fromhex(resolve(colour, dark)[1:].ljust(8, "f")) for colour in self.colours]
        places = np.linspace(*self.span(), len(stops))
        channels = [np.interp(self.values, places, channel) for channel in zip(*stops, strict=True)]
        return np.nan_to_num(np.stack(channels, axis=-1)).round().astype(np.uint8)


def band(x: Numbers, low: Numbers, high: Numbers, alpha: float = 0.2, **style: Any) -> Polygons:
    """The area between two curves."""
    x, low, high = np.broadcast_arrays(x, low, high)
    return Polygons([np.append(x, x[::-1])], [np.append(low, high[::-1])], alpha=alpha, **style)


def steps(edges: Numbers, heights: Numbers, floor: float = 0.0) -> tuple[Floats, Floats]:
    """The outline of a histogram, for `Line(*steps(...))`; `bars` fills it."""
    return np.repeat(edges, 2), np.concatenate([[floor], np.repeat(heights, 2), [floor]])


def bars(edges: Numbers, heights: Numbers, floor: float = 0.0, alpha: float = 0.3, **style: Any) -> Polygons:
    x, y = steps(edges, heights, floor)
    return Polygons([x], [y], alpha=alpha, **style)


def segments(x0: Numbers, y0: Numbers, x1: Numbers, y1: Numbers, **style: Any) -> Line:
    """Straight strokes from (x0, y0) to (x1, y1). A single number stands for all of them."""
    x0, y0, x1, y1, gap = np.broadcast_arrays(x0, y0, x1, y1, [np.nan])
    return Line(np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel(), **style)


def joined(strokes: Iterable[Numbers]) -> Floats:
    """One coordinate of several strokes, for a single `Line`."""
    return np.concatenate([[], *(np.append(stroke, np.nan) for stroke in strokes)])


@dataclass(frozen=True)
class Axis:
    """Without a `range` it fits the marks; a descending one flips it. `ticks` replaces the numbers."""

    label: str = ""
    range: Span | None = None
    log: bool = False
    ticks: Mapping[float, str] | None = None

    def limits(self, extents: Iterable[Numbers]) -> Span:
        if self.range is not None:
            return float(self.range[0]), float(self.range[1])
        values = np.concatenate([[], *(np.asarray(extent, np.float64).ravel() for extent in extents)])
        if not self.log:
            return span(values)
        low, high = span(np.log10(values[values > 0]))
        return 10**low, 10**high


class Key(NamedTuple):
    """An entry of the legend."""

    label: str
    shape: Literal["area"] | Marker | Dash
    colour: str
    alpha: float


@dataclass(frozen=True, eq=False)
class Chart:
    """Marks by name, drawn in order. With the same names, a redraw sends only what changed.

    `title` says what the axes cannot, such as where a slice was cut. `size` is that of an export, in inches.
    A plot of objects has their `rows`, for a lasso. `call` is how a public function was asked for this chart.
    """

    marks: Mapping[str, Mark]
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""
    size: tuple[float, float] = (6.0, 4.4)
    rows: Rows | None = None
    call: Call | None = None

    def adding(self, **marks: Mark) -> "Chart":
        return replace(self, marks={**self.marks, **marks})

    def lit(self, positions: Numbers) -> "Chart":
        """With the catalogue's rows at `positions` marked, if this is a plot of objects and any are on it."""
        if self.rows is None or not len(positions) or "selection" in self.marks:  # it may mark its own
            return self
        if not len((rows := self.rows.among(positions)).x):
            return self
        shown, label = thinned(len(rows.x), _MOST_LIT), f"{len(rows.x):,} selected"
        return self.adding(selection=Points(rows.x[shown], rows.y[shown], 4.5, colour=SELECTED, label=label))

    @property
    def framed(self) -> bool:
        """A chart without any ticks is a sheet of panels, which draw their own frames."""
        return not (self.x.ticks == self.y.ticks == {})

    def limits(self) -> tuple[Span, Span]:
        marks = self.marks.values()
        return (
            self.x.limits(mark.extent()[0] for mark in marks),
            self.y.limits(mark.extent()[1] for mark in marks),
        )

    def legend(self, dark: bool = False) -> list[Key]:
        keys = {}
        for mark in self.marks.values():
            if mark.label and isinstance(mark.colour, str) and not isinstance(mark, Image):
                shape: Any = mark.marker if isinstance(mark, Points) else getattr(mark, "dash", "area")
                alpha = max(mark.alpha, 0.35) if shape == "area" else 1.0
                keys[mark.label] = Key(mark.label, shape, resolve(mark.colour, dark), alpha)
        return list(keys.values())

    def colour_bar(self) -> Image | None:
        return next((mark for mark in self.marks.values() if isinstance(mark, Image) and mark.label), None)
