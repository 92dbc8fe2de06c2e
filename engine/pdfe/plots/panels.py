"""Small multiples of the classes' densities: the corner plot, and a series of slices (the paper's Figure 2).

Each is one chart, in which the panel at (column, row) lies in the unit square with that lower left corner.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from pdfe.classification.maps import ClassMap, ClassMaps
from pdfe.core.validation import Floats
from pdfe.plots.chart import Axis, Chart, Mark, Text
from pdfe.plots.contours import contours
from pdfe.plots.densities import Look, layers, strokes
from pdfe.plots.style import MUTED
from pdfe.work import map_threads

SLICE_PERCENTILES = (5, 20, 40, 60, 80, 95)
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])


class _Sheet:
    """Collects the panels' paths and texts into one mark of each kind."""

    def __init__(self, look: Look, size: tuple[float, float], most_ticks: int, characters: int) -> None:
        """`size` is a panel's part of its square; about `characters` fit along its bottom."""
        self.look, self.size, self.characters = look, np.array(size), characters
        self.locator = MaxNLocator(most_ticks, steps=[1, 2, 5, 10], min_n_ticks=1)
        self.paths: dict[Hashable, list[Floats]] = defaultdict(list)
        self.texts: dict[str, list[tuple[float, float, str]]] = defaultdict(list)

    def panel(self, corner: tuple[int, int], found: ClassMap) -> None:
        look = self.look
        self.paths["frames"].append(corner + _SQUARE * self.size)
        top = 1.08 * max(found.grids[name].values.max() for name in look.classes)
        low, high = np.array([*(axis[[0, -1]] for axis in found.axes), (0, top)][:2]).T

        def add(key: Hashable, paths: list[Floats]) -> None:
            self.paths[key] += [corner + (path - low) / (high - low) * self.size for path in paths]

        for name in look.classes:
            grid = found.grids[name]
            if len(found.axes) == 1:
                curve = np.column_stack([*grid.axes, grid.values])
                add((name, "lines"), [curve])
                add((name, look.enclosed[0]), [np.vstack([(low[0], 0), curve, (high[0], 0)])])
            else:
                for contour in contours(grid, look.enclosed):
                    add((name, "lines"), contour.lines)
                    add((name, contour.enclosed), contour.areas)

    def ticks(self, corner: tuple[int, int], axis: Floats, slot: int, numbered: bool = True) -> None:
        """Along the panel's bottom for slot 0, or its left side for slot 1."""
        along, inward = np.eye(2)[slot], np.eye(2)[1 - slot]
        values = self.locator.tick_values(axis[0], axis[-1])
        shares = (values - axis[0]) / np.ptp(axis)
        ticks = [
            (share, f"{value:.10g}")
            for share, value in zip(shares, values, strict=True)
            if 0.06 < share < 0.94
        ]
        stride = 1 if slot else 1 + sum(len(number) + 1 for _, number in ticks) // self.characters
        for count, (share, number) in enumerate(ticks):
            foot = corner + along * share * self.size
            self.paths["frames"].append(np.array([foot, foot + 0.03 * inward]))
            if numbered and count % stride == stride // 2:
                x, y = foot - 0.025 * inward
                self.texts["xy"[slot] + " numbers"].append((x, y, number))

    def chart(self, x: Axis, y: Axis, font: float = 11) -> Chart:
        marks: dict[str, Mark] = {}
        for name in self.look.classes:
            marks[f"{name} fill"] = layers(
                (self.paths[name, share] for share in self.look.enclosed),
                colour=self.look.palette[name],
                alpha=0.18,
            )
        for name in self.look.classes:
            pen = {"width": 1.1, "colour": self.look.palette[name], "label": str(name)}
            marks[f"{name} contours"] = strokes(self.paths[name, "lines"], **pen)
        marks["frames"] = strokes(self.paths["frames"], width=1, colour=MUTED)
        styles: dict[str, dict[str, Any]] = {
            "x numbers": {"baseline": "top", "colour": MUTED},
            "y numbers": {"align": "right", "colour": MUTED},
            "titles": {"baseline": "bottom"},
        }
        for kind, style in styles.items():
            across, up = np.reshape([text[:2] for text in self.texts[kind]], (-1, 2)).T
            marks[kind] = Text(across, up, [text[2] for text in self.texts[kind]], size=font, **style)
        return Chart(marks, x, y)


def corner_chart(maps: ClassMaps, look: Look) -> Chart:
    """Every pair of variables, under each variable's own density."""
    count = len(look.labels)
    pairs = [(x, y) for x in range(count) for y in range(x, count)]
    cells = 120 if count < 4 else 80 if count < 7 else 48
    found = map_threads(lambda pair: maps.marginal(sorted(set(pair)), cells), pairs)
    sheet = _Sheet(look, (0.96, 0.94), most_ticks=5 if count < 7 else 4, characters=130 // count)
    for (x, y), panel in zip(pairs, found, strict=True):
        corner = x, count - 1 - y
        sheet.panel(corner, panel)
        sheet.ticks(corner, panel.axes[0], 0, numbered=y == count - 1)
        if x == y:
            sheet.texts["titles"].append((x + 0.48, corner[1] + 0.96, look.labels[x]))
        else:
            sheet.ticks(corner, panel.axes[1], 1, numbered=x == 0)
    x_axis, y_axis = (
        Axis(range=(-0.055 * count, count), ticks={}),
        Axis(range=(-0.07 * count, 1.04 * count), ticks={}),
    )
    return sheet.chart(x_axis, y_axis, font=12 if count < 7 else 10)


def slices_chart(maps: ClassMaps, columns: Sequence[int], along: int, look: Look) -> Chart:
    """Slices at six values of the variable `along`, in reading order."""
    points = [maps.locus(along, percentile / 100) for percentile in SLICE_PERCENTILES]
    found = map_threads(lambda at: maps.cross_section(columns, at, cells=56), points)
    sheet = _Sheet(look, (0.8, 0.74), most_ticks=6, characters=24)
    for number, (at, panel) in enumerate(zip(points, found, strict=True)):
        corner = number % 2, 2 - number // 2
        sheet.panel(corner, panel)
        for slot, axis in enumerate(panel.axes):
            sheet.ticks(corner, axis, slot)
        sheet.texts["titles"].append(
            (corner[0] + 0.4, corner[1] + 0.75, f"{look.labels[along]} = {at[along]:.10g}")
        )
    x, y = (look.labels[column] for column in columns)
    return sheet.chart(Axis(x, (-0.22, 1.86), ticks={}), Axis(y, (-0.14, 2.9), ticks={}))


def panel_at(x: float, y: float, rows: int) -> tuple[int, int]:
    """The column, and the row from the top, of the panel at a point of the chart."""
    return int(max(x, 0)), max(0, rows - 1 - int(max(y, 0)))
