"""The classes' densities in one or two variables, with the decision boundary (the paper's Figure 7)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdfe.classification.maps import ClassMap
from pdfe.core.validation import Floats
from pdfe.plots.chart import Axis, Boxes, Chart, Line, Mark, Points, Polygons, Text, band, joined
from pdfe.plots.contours import contours, level_lines, place_labels
from pdfe.plots.style import SERIES

MOST_CLASSES = len(SERIES)


@dataclass(frozen=True)
class Look:
    """What the plots of one model share: axis labels, the colours of the classes to draw, any threshold."""

    labels: Sequence[str]
    palette: Mapping[Any, str]  # the target first
    threshold: float | None = None

    @property
    def classes(self) -> list[Any]:
        """In the order of drawing, so that the target lies on top."""
        return list(self.palette)[:MOST_CLASSES][::-1]

    @property
    def enclosed(self) -> tuple[float, ...]:
        """More contours would be a tangle where classes overlap."""
        return (0.9, 0.5) if len(self.palette) > 1 else (0.95, 0.8, 0.5, 0.2)


def strokes(paths: Iterable[Floats], **style: Any) -> Line:
    return Line(*_joined(paths), **style)


def layers(groups: Iterable[Iterable[Floats]], **style: Any) -> Polygons:
    """One translucent polygon, in many pieces, for each group of outlines."""
    polygons = [_joined(paths) for paths in groups]
    return Polygons([x for x, _ in polygons], [y for _, y in polygons], **style)


def _joined(paths: Iterable[Floats]) -> tuple[Floats, Floats]:
    paths = list(paths)
    return joined(path[:, 0] for path in paths)[:-1], joined(path[:, 1] for path in paths)[:-1]


def map_chart(
    found: ClassMap, columns: Sequence[int], look: Look, objects: Mapping[Any, Floats] | None = None
) -> Chart:
    """Contours of two variables. `objects` holds rows of all variables to draw as dots, by class."""
    classes = look.classes
    boundary = [] if look.threshold is None else level_lines(found.axes, found.ratio(), look.threshold)
    traced = {name: contours(found.grids[name], look.enclosed) for name in classes}
    labelled = [contour.lines for name in classes[::-1] for contour in traced[name]]
    in_turn = iter(place_labels(labelled, boundary, found.axes))  # the target chooses first
    placed = {name: [next(in_turn) for _ in look.enclosed] for name in classes[::-1]}
    fills: dict[str, Mark] = {}
    lines: dict[str, Mark] = {}
    labels: dict[str, Mark] = {}
    for name in classes:
        colour, dots = look.palette[name], (objects or {}).get(name, np.empty((0, len(look.labels))))
        areas = [contour.areas for contour in traced[name]]
        fills[f"{name} fill"] = layers(areas, colour=colour, alpha=0.06 if objects else 0.18)
        lines[f"{name} objects"] = Points(
            dots[:, columns[0]], dots[:, columns[1]], size=2.5, colour=colour, alpha=0.55
        )
        gapped = [line for _, own in placed[name] for line in own]
        lines[f"{name} contours"] = strokes(gapped, width=1.4, colour=colour, label=str(name))
        spots = {
            share: spot
            for share, (spot, _) in zip(look.enclosed, placed[name], strict=True)
            if spot is not None
        }
        across, up = np.reshape([*spots.values()], (-1, 2)).T
        labels[f"{name} labels"] = Text(
            across, up, [f"{share:.0%}" for share in spots], size=12, colour=colour
        )
    key = "" if look.threshold is None else f"decision boundary, ratio = {look.threshold:.2f}"
    lines["boundary"] = strokes(boundary, width=1.8, dash="dashed", label=key)
    x, y = (_axis(found, slot, look.labels[column]) for slot, column in enumerate(columns))
    return Chart(fills | lines | labels, x, y)


def curves_chart(found: ClassMap, column: int, look: Look) -> Chart:
    """The densities of one variable, over the ranges in which it would select the target."""
    (x,) = found.axes
    selected = np.zeros(len(x), bool) if look.threshold is None else found.ratio() >= look.threshold
    edges = np.append(x, x[-1] + (x[1] - x[0])) - (x[1] - x[0]) / 2
    left, right = edges[np.diff(selected, prepend=False, append=False)].reshape(-1, 2).T
    top = 1.08 * max(found.grids[name].values.max() for name in look.classes)
    label = "selected" if look.threshold is not None else ""
    marks: dict[str, Mark] = {"selected": Boxes(left, right, 0, 0.025 * top, alpha=0.75, label=label)}
    for name in look.classes:
        y, colour = found.grids[name].values, look.palette[name]
        marks[f"{name} fill"] = band(x, 0, y, alpha=0.14, colour=colour)
        marks[f"{name} curve"] = Line(x, y, colour=colour, label=str(name))
    return Chart(marks, _axis(found, 0, look.labels[column]), Axis("probability density", (0, top)))


def _axis(found: ClassMap, slot: int, label: str) -> Axis:
    return Axis(label, (found.axes[slot][0], found.axes[slot][-1]))
