"""The classes' densities in one or two variables, with the decision boundary (the paper's Figure 7)."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pdfe.core.overview import thinned
from pdfe.errors import InputError
from pdfe.inspection.maps import ALL_ROWS, ClassMap, ClassMaps
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Boxes, Chart, Line, Mark, Text, band
from pdfe.plots.contours import contours, layers, place_labels, strokes
from pdfe.plots.dots import dots, rows_of
from pdfe.plots.style import BLUE, SERIES, Palette

Colours = Mapping[Any, str]
_MOST_DOTS = 4500


@figure
def class_densities(
    maps: ClassMaps,
    variables: Sequence[str] | None = None,
    objects: bool = False,
    only: Any = None,
    palette: Colours | None = None,
) -> Chart:
    """Each class's density, with the other variables integrated out, and what the threshold selects.

    Parameters
    ----------
    maps : ClassMaps
    variables : sequence of str, optional
        One name for curves, or two for contours. By default, the first two.
    objects : bool
        Whether to draw as many rows of each class under the contours, with non-detections as limits.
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
    >>> figure = pdfe.plots.class_densities(maps, ["g", "r"], objects=True)
    """
    columns, colours = chosen_columns(maps, variables, 2, least=1), class_colours(maps, only, palette)
    if len(columns) == 1:
        return _curves(maps, maps.marginal(columns), colours)
    chart = _contour_map(maps, maps.marginal(columns), colours, fill=0.06 if objects else 0.18)
    if (rows := maps.objects) is None:
        return chart
    rows = rows if only is None else rows.of_class(only)
    chart = replace(chart, rows=rows_of(rows, columns))
    if not objects:
        return chart
    groups = [np.flatnonzero(rows.classes == name) for name in colours if rows.classes is not None]
    groups = groups or [np.arange(len(rows))]
    shown = rows[np.concatenate([each[thinned(len(each), _MOST_DOTS // len(groups))] for each in groups])]
    return replace(chart, marks={**dots(shown, columns, colours, named=False), **chart.marks})


@figure
def class_slice(
    maps: ClassMaps,
    variables: Sequence[str] | None = None,
    percentile: float = 50,
    only: Any = None,
    palette: Colours | None = None,
) -> Chart:
    """The exact densities in a plane through a typical point, and the classifier's own boundary there.

    Parameters
    ----------
    maps : ClassMaps
    variables : sequence of str, optional
        Those on x and y, and the one along which the plane moves. By default, the first three.
    percentile : float
        The per cent of all objects that lie below the plane.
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
    >>> figure = pdfe.plots.class_slice(maps, ["u", "g", "r"], percentile=20)
    """
    *plane, along = chosen_columns(maps, variables, 3)
    at = maps.locus(along, percentile / 100)
    values = {column: f"{name} = {at[column]:.10g}" for column, name in enumerate(maps.names)}
    rest = ", ".join(text for column, text in values.items() if column not in (*plane, along))
    chart = _contour_map(maps, maps.cross_section(plane, at), class_colours(maps, only, palette))
    return replace(chart, title=f"Slice at {values[along]}" + (f"; {rest}" if rest else ""))


def chosen_columns(maps: ClassMaps, variables: Sequence[str] | None, most: int, least: int = 3) -> list[int]:
    columns = maps.columns(maps.names[:most] if variables is None else variables)
    if not least <= len(columns) <= most:
        raise InputError(f"This figure takes {most} variables, not {len(columns)}.")
    return columns


def class_colours(maps: ClassMaps, only: Any, palette: Colours | None) -> dict[Any, str]:
    """The colours of the classes to draw, in the order of drawing, so that the target lies on top."""
    if only is not None and only not in maps.densities:
        raise InputError(f"The class {only!r} has no density of its own.")
    palette = palette or Palette(maps.densities)
    names = list(maps.densities)[: len(SERIES)] if only is None else [only]
    return {name: BLUE if name == ALL_ROWS else palette[name] for name in names[::-1]}


def enclosed_shares(classes: int) -> tuple[float, ...]:
    """More contours would be a tangle where classes overlap."""
    return (0.9, 0.5) if classes > 1 else (0.95, 0.8, 0.5, 0.2)


def _contour_map(maps: ClassMaps, found: ClassMap, colours: Colours, fill: float = 0.18) -> Chart:
    shares = enclosed_shares(len(colours))
    boundary = [] if maps.threshold is None else found.boundary(maps.threshold)
    traced = {name: contours(found.grids[name], shares) for name in colours}
    target_first = list(colours)[::-1]
    lines = [contour.lines for name in target_first for contour in traced[name]]
    in_turn = iter(place_labels(lines, boundary, found.axes))
    placed = {name: [next(in_turn) for _ in shares] for name in target_first}
    fills: dict[str, Mark] = {}
    outlines: dict[str, Mark] = {}
    labels: dict[str, Mark] = {}
    for name, colour in colours.items():
        fills[f"{name} fill"] = layers((each.areas for each in traced[name]), colour=colour, alpha=fill)
        gapped = [line for _, own in placed[name] for line in own]
        outlines[f"{name} contours"] = strokes(gapped, width=1.4, colour=colour, label=str(name))
        spots = {
            share: spot for share, (spot, _) in zip(shares, placed[name], strict=True) if spot is not None
        }
        across, up = np.reshape([*spots.values()], (-1, 2)).T
        labels[f"{name} labels"] = Text(across, up, [f"{share:.0%}" for share in spots], 12, colour=colour)
    key = "" if maps.threshold is None else f"decision boundary, ratio = {maps.threshold:.2f}"
    outlines["boundary"] = strokes(boundary, width=1.8, dash="dashed", label=key)
    return Chart(fills | outlines | labels, *_axes(maps, found))


def _curves(maps: ClassMaps, found: ClassMap, colours: Colours) -> Chart:
    """The densities of one variable, over the ranges in which it alone would select the target."""
    (x,) = found.axes
    top = 1.08 * max(found.grids[name].values.max() for name in colours)
    marks: dict[str, Mark] = {}
    if maps.threshold is not None:
        edges = np.append(x, x[-1] + (x[1] - x[0])) - (x[1] - x[0]) / 2
        changes = np.diff(found.ratio() >= maps.threshold, prepend=False, append=False)
        left, right = edges[changes].reshape(-1, 2).T
        marks["selected"] = Boxes(left, right, 0, 0.025 * top, alpha=0.75, label="selected")
    for name, colour in colours.items():
        marks[f"{name} fill"] = band(x, 0, found.grids[name].values, alpha=0.14, colour=colour)
        marks[f"{name} curve"] = Line(x, found.grids[name].values, colour=colour, label=str(name))
    return Chart(marks, _axes(maps, found)[0], Axis("probability density", (0, top)))


def _axes(maps: ClassMaps, found: ClassMap) -> list[Any]:
    return [
        Axis(maps.labels[j], (axis[0], axis[-1])) for j, axis in zip(found.columns, found.axes, strict=True)
    ]
