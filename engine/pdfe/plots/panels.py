"""Small multiples of the classes' densities: the corner plot, and a series of slices (the paper's Figure 2).

Each is one chart, in which the panel at (column, row) lies in the unit square with that lower left corner.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pdfe.core.overview import Span
from pdfe.core.validation import Floats
from pdfe.inspection.maps import ClassMap, ClassMaps
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Chart, Mark, Text
from pdfe.plots.contours import contours, layers, strokes
from pdfe.plots.densities import Colours, chosen_columns, class_colours, enclosed_shares
from pdfe.plots.style import MUTED
from pdfe.work import map_threads

SLICE_PERCENTILES = (5, 20, 40, 60, 80, 95)
_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0, 0]])


class _Sheet:
    """Collects the panels' paths and texts into one mark of each kind."""

    def __init__(self, colours: Colours, size: tuple[float, float], most_ticks: int, characters: int) -> None:
        """`size` is a panel's part of its square; about `characters` fit along its bottom."""
        self.colours, self.size, self.characters = colours, np.array(size), characters
        self.most_ticks, self.shares = most_ticks, enclosed_shares(len(colours))
        self.paths: dict[Hashable, list[Floats]] = defaultdict(list)
        self.texts: dict[str, list[tuple[float, float, str]]] = defaultdict(list)

    def panel(self, corner: tuple[int, int], found: ClassMap) -> None:
        self.paths["frames"].append(corner + _SQUARE * self.size)
        top = 1.08 * max(found.grids[name].values.max() for name in self.colours)
        low, high = np.array([*(axis[[0, -1]] for axis in found.axes), (0, top)][:2]).T

        def add(key: Hashable, paths: list[Floats]) -> None:
            self.paths[key] += [corner + (path - low) / (high - low) * self.size for path in paths]

        for name in self.colours:
            grid = found.grids[name]
            if len(found.axes) == 1:
                curve = np.column_stack([*grid.axes, grid.values])
                add((name, "lines"), [curve])
                add((name, self.shares[0]), [np.vstack([(low[0], 0), curve, (high[0], 0)])])
            else:
                for contour in contours(grid, self.shares):
                    add((name, "lines"), contour.lines)
                    add((name, contour.enclosed), contour.areas)

    def ticks(self, corner: tuple[int, int], axis: Floats, slot: int, numbered: bool = True) -> None:
        """Along the panel's bottom for slot 0, or its left side for slot 1."""
        along, inward = np.eye(2)[slot], np.eye(2)[1 - slot]
        ticks = round_numbers((axis[0], axis[-1]), self.most_ticks).items()
        stride = 1 if slot else 1 + sum(len(number) + 1 for _, number in ticks) // self.characters
        for count, (share, number) in enumerate(ticks):
            foot = corner + along * share * self.size
            self.paths["frames"].append(np.array([foot, foot + 0.03 * inward]))
            if numbered and count % stride == stride // 2:
                x, y = foot - 0.025 * inward
                self.texts["xy"[slot] + " numbers"].append((x, y, number))

    def chart(self, x: Axis, y: Axis, font: float = 11) -> Chart:
        marks: dict[str, Mark] = {}
        for name in self.colours:
            marks[f"{name} fill"] = layers(
                (self.paths[name, share] for share in self.shares),
                colour=self.colours[name],
                alpha=0.18,
            )
        for name in self.colours:
            pen = {"width": 1.1, "colour": self.colours[name], "label": str(name)}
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


@figure
def corner(maps: ClassMaps, only: Any = None, palette: Colours | None = None) -> Chart:
    """Every pair of variables, under each variable's own density.

    Parameters
    ----------
    maps : ClassMaps
    only : optional
        The one class to draw.
    palette : mapping, optional
        A colour for each class.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> maps = pdfe.ClassMaps.of(pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]))
    >>> figure = pdfe.plots.corner(maps)
    """
    count, colours = len(maps.names), class_colours(maps, only, palette)
    pairs = [(x, y) for x in range(count) for y in range(x, count)]
    cells = 120 if count < 4 else 80 if count < 7 else 48
    found = map_threads(lambda pair: maps.marginal(sorted(set(pair)), cells), pairs)
    sheet = _Sheet(colours, (0.96, 0.94), most_ticks=5 if count < 7 else 4, characters=130 // count)
    for (x, y), panel in zip(pairs, found, strict=True):
        place = x, count - 1 - y
        sheet.panel(place, panel)
        sheet.ticks(place, panel.axes[0], 0, numbered=y == count - 1)
        if x == y:
            sheet.texts["titles"].append((x + 0.48, place[1] + 0.96, maps.labels[x]))
        else:
            sheet.ticks(place, panel.axes[1], 1, numbered=x == 0)
    x_axis, y_axis = (
        Axis(range=(-0.055 * count, count), ticks={}),
        Axis(range=(-0.07 * count, 1.04 * count), ticks={}),
    )
    side = float(np.clip(2 * count + 1, 4, 8))
    return replace(sheet.chart(x_axis, y_axis, font=12 if count < 7 else 10), size=(side, side))


@figure
def slice_series(
    maps: ClassMaps, variables: Sequence[str] | None = None, only: Any = None, palette: Colours | None = None
) -> Chart:
    """Six slices, from the 5th to the 95th percentile of a third variable (the paper's Figure 2).

    Parameters
    ----------
    maps : ClassMaps
    variables : sequence of str, optional
        Those on x and y, and the one along which the slices are taken. By default, the first three.
    only : optional
        The one class to draw.
    palette : mapping, optional
        A colour for each class.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> maps = pdfe.ClassMaps.of(pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["u", "g", "r"]))
    >>> figure = pdfe.plots.slice_series(maps)
    """
    *columns, along = chosen_columns(maps, variables, 3)
    points = [maps.locus(along, percentile / 100) for percentile in SLICE_PERCENTILES]
    found = map_threads(lambda at: maps.cross_section(columns, at, cells=56), points)
    sheet = _Sheet(class_colours(maps, only, palette), (0.8, 0.74), most_ticks=6, characters=24)
    for number, (at, panel) in enumerate(zip(points, found, strict=True)):
        place = number % 2, 2 - number // 2
        sheet.panel(place, panel)
        for slot, axis in enumerate(panel.axes):
            sheet.ticks(place, axis, slot)
        sheet.texts["titles"].append(
            (place[0] + 0.4, place[1] + 0.75, f"{maps.labels[along]} = {at[along]:.10g}")
        )
    x, y = (maps.labels[column] for column in columns)
    chart = sheet.chart(Axis(x, (-0.22, 1.86), ticks={}), Axis(y, (-0.14, 2.9), ticks={}))
    return replace(chart, size=(6.0, 7.5))


def round_numbers(limits: Span, most: int) -> dict[float, str]:
    """Ticks for an axis that a chart draws itself: each one's text, by its share of the way along."""
    from matplotlib.ticker import MaxNLocator  # the page starts without waiting for matplotlib

    values = MaxNLocator(most, steps=[1, 2, 5, 10], min_n_ticks=1).tick_values(*limits)
    shares = (np.asarray(values) - limits[0]) / (limits[1] - limits[0])
    return {
        share: f"{value:.10g}" for share, value in zip(shares, values, strict=True) if 0.06 < share < 0.94
    }


def panel_at(x: float, y: float, rows: int) -> tuple[int, int]:
    """The column, and the row from the top, of the panel at a point of the chart."""
    return int(max(x, 0)), max(0, rows - 1 - int(max(y, 0)))
