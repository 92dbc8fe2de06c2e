"""How one factor of a density is built from strips. Strips are numbered from 0, and labelled from 1."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pdfe.core.overview import Span, thinned
from pdfe.core.validation import Floats
from pdfe.errors import InputError
from pdfe.inspection.strips import Piece, StripMap
from pdfe.plots.base import figure
from pdfe.plots.chart import (
    Axis,
    Boxes,
    Chart,
    Line,
    Mark,
    Points,
    Polygons,
    band,
    joined,
    segments,
)
from pdfe.plots.dots import MOST_DOTS, dots, rows_of
from pdfe.plots.style import ACCENT, INK, MUTED, Palette

_MARGIN = 0.13  # of each axis, kept for the marginal density
_MOST_CENTRELINES = 30  # more would only darken a straight grid


@figure
def strip_grid(strips: StripMap, strip: int | None = None, palette: Mapping[Any, str] | None = None) -> Chart:
    """The rows, the strips that cut them, and the marginals along the axes (the paper's Figure 1).

    Parameters
    ----------
    strips : StripMap
    strip : int, optional
        The strip to light, counted from 0 on the left.
    palette : mapping, optional
        A colour for each class.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> strips = pdfe.StripMap.of(pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]))
    >>> figure = pdfe.plots.strip_grid(strips, strip=0)
    """
    if not strips.given:
        raise InputError("The first factor has no strips. Choose a later level, or draw its strip_density.")
    shown, plane = strips.objects[thinned(len(strips.objects), MOST_DOTS)], [strips.across, strips.variable]
    palette = palette or Palette(pd.Series(shown.classes).value_counts().index)
    chart = empty_grid(strips, *strips.limits)
    marks = {**dots(shown, plane, palette), **chart.marks, **({} if strip is None else _lit(strips, strip))}
    return Chart(marks, chart.x, chart.y, rows=rows_of(strips.objects, plane))


def empty_grid(strips: StripMap, x: Span, y: Span) -> Chart:
    """The strips and the marginals, around the ranges `x` and `y`."""
    marks = _straight_lines(strips) if strips.straight else _tilted_lines(strips)
    along_x, above = _margin(strips.model.marginals_[strips.across], x, y)
    along_y, beside = _margin(strips.model.marginals_[strips.variable], y, x)
    marks["marginals"] = Polygons(
        [along_x, beside], [above, along_y], colour=MUTED, alpha=0.3, outline=MUTED, label="marginals"
    )
    across, up = strips.labels[strips.across], strips.labels[strips.variable]
    return Chart(marks, Axis(across, (beside[0], x[1])), Axis(up, (above[0], y[1])))


def _straight_lines(strips: StripMap) -> dict[str, Mark]:
    x, y = (strips.model.grid_lines_[column] for column in (strips.across, strips.variable))
    upright, level = segments(x, y[0], x, y[-1]), segments(x[0], y, x[-1], y)
    faint: dict[str, Any] = {"colour": MUTED, "alpha": float(np.clip(9 / len(x), 0.16, 0.6))}
    marks: dict[str, Mark] = {
        "grid": Line(
            np.append(upright.x, level.x), np.append(upright.y, level.y), 1, label="grid lines", **faint
        )
    }
    if len(centres := strips.model.centrelines_[strips.across]) <= _MOST_CENTRELINES:
        pen: dict[str, Any] = {"alpha": 0.7, "width": 1, "dash": "dotted"}
        marks["centrelines"] = segments(centres, y[0], centres, y[-1], label="centrelines", **pen)
    return marks


def _tilted_lines(strips: StripMap) -> dict[str, Mark]:
    pieces, (bottom, top) = strips.outline, strips.limits[1]
    marks: dict[str, Mark] = {}
    if len(strips.given) == 1:
        cuts = [piece.x[0] for piece in pieces[1:]]
        marks["grid"] = segments(cuts, bottom, cuts, top, colour=MUTED, alpha=0.35, width=1, label="cuts")
        marks["bands"] = _bands(pieces, colour=INK, alpha=0.08, label="90% of a strip")
    medians = joined(piece.x for piece in pieces), joined(piece.quantiles[1] for piece in pieces)
    return marks | {"centrelines": Line(*medians, width=1.4, alpha=0.85, label="centrelines")}


def _lit(strips: StripMap, number: int) -> dict[str, Mark]:
    pieces, members, tiled = strips.pieces(number), strips.members(number), len(strips.given) == 1
    rows = strips.X[members[thinned(len(members), 150 if tiled else 1000)]]
    left, right = np.reshape([piece.x[[0, -1]] for piece in pieces if tiled], (-1, 2)).T
    return {
        "strip": Boxes(left, right, *strips.limits[1], colour=ACCENT, alpha=0.18),
        "strip rows": Points(rows[:, strips.across], rows[:, strips.variable], 3, colour=ACCENT, alpha=0.8),
        "strip band": _bands(pieces, colour=ACCENT, alpha=0.25, outline=ACCENT, label=f"strip {number + 1}"),
    }


def _bands(pieces: Sequence[Piece], **style: Any) -> Polygons:
    areas = [band(piece.x, piece.quantiles[0], piece.quantiles[2]) for piece in pieces]
    return Polygons([area.xs[0] for area in areas], [area.ys[0] for area in areas], **style)


def _margin(curve: Any, along: Span, other: Span) -> tuple[Floats, Floats]:
    """The outline of a marginal density that stands just outside the low end of the `other` axis."""
    places = np.linspace(*along, 200)
    density, room = curve.pdf(places), _MARGIN * (other[1] - other[0])
    return np.pad(places, 1, "edge"), other[0] - room + 0.95 * room * np.pad(density / density.max(), 1)
