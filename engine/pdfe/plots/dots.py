"""Objects as dots, and non-detections as triangles that point towards the truth."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pdfe.inspection.objects import Objects
from pdfe.plots.chart import Mark, Marker, Points
from pdfe.plots.rows import Rows
from pdfe.plots.style import MUTED

MOST_DOTS = 3000
# For each direction, the axis on which the value is a limit, and its bound there.
_LIMITS: dict[Marker, tuple[int, int]] = {"right": (0, 1), "left": (0, -1), "up": (1, 1), "down": (1, -1)}


def dots(
    objects: Objects, columns: list[int], palette: Mapping[Any, str], named: bool = True
) -> dict[str, Mark]:
    """A mark for each class of the `palette` that is there, in the legend if `named`, then the limits."""
    (x, y), bounds = objects.values[:, columns].T, objects.bounds[:, columns]
    measured = ~bounds.any(axis=1)
    classes = np.full(len(x), None) if objects.classes is None else objects.classes
    present = set(pd.unique(classes))
    groups = {str(name): (classes == name, colour) for name, colour in palette.items() if name in present}
    if rest := present - set(palette):
        groups["others" if groups else "rows"] = pd.Series(classes).isin(rest).to_numpy(), MUTED
    marks: dict[str, Mark] = {}
    colours = np.full(len(x), MUTED, object)
    for place, (name, (members, colour)) in enumerate(groups.items()):
        shown, colours[members] = members & measured, colour
        label = name if named else ""
        marks[f"rows {place}"] = Points(x[shown], y[shown], 2.5, colour=colour, alpha=0.55, label=label)
    for marker, (axis, bound) in _LIMITS.items():
        if (shown := (bounds[:, axis] == bound) & np.isfinite(x + y)).any():
            marks[f"limits {marker}"] = Points(
                x[shown], y[shown], 6, marker, colour=[*colours[shown]], alpha=0.7
            )
            marks["limits"] = Points([], [], marker=marker, colour=MUTED, label="not detected")
    return marks


def rows_of(objects: Objects | None, columns: list[int]) -> Rows | None:
    """Where all the objects lie on the plot, if they come from the catalogue."""
    if objects is None or objects.positions is None:
        return None
    x, y = columns
    plane = objects.names[x], objects.names[y]
    return Rows(objects.values[:, x], objects.values[:, y], objects.positions, plane)
