"""The plots of Grid & strips. `labels` holds an axis label for each column."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pdfe.core.overview import thinned
from pdfe.core.validation import Floats
from pdfe.plots.chart import (
    Axis,
    Boxes,
    Chart,
    Line,
    Mark,
    Points,
    Polygons,
    Rule,
    Span,
    band,
    bars,
    joined,
)
from pdfe.plots.strip_map import Piece, StripMap
from pdfe.plots.style import ACCENT, INK, MUTED

_MARGIN = 0.13  # of each axis, kept for the marginal density
MOST_RIDGES = 24


def grid_chart(
    strips: StripMap, labels: Sequence[str], classes: Any = None, palette: Mapping[Any, str] | None = None
) -> Chart:
    """The paper's Figure 1: rows, coloured by `classes` if given, grid lines, centrelines and marginals."""
    across, variable = strips.across, strips.variable
    x, y = strips.X[strips.shown][:, [across, variable]].T
    marks: dict[str, Mark] = {}
    if classes is None or palette is None:
        marks["rows 0"] = Points(x, y, size=2.5, colour=MUTED, alpha=0.5, label="rows")
    else:
        names = np.asarray(classes)[strips.shown]
        present = dict.fromkeys(names.tolist())
        for place, name in enumerate(name for name in palette if name in present):
            chosen, colour = names == name, palette[name]
            marks[f"rows {place}"] = Points(
                x[chosen], y[chosen], size=2.5, alpha=0.5, colour=colour, label=str(name)
            )
        if (rare := ~np.isin(names, list(palette))).any():
            marks["other rows"] = Points(x[rare], y[rare], size=2.5, colour=MUTED, alpha=0.5, label="others")
    (left, right), (bottom, top) = strips.limits
    if strips.straight:
        columns, rows = strips.model.grid_lines_[across], strips.model.grid_lines_[variable]
        strokes = [((at, at), rows[[0, -1]]) for at in columns] + [
            (columns[[0, -1]], (at, at)) for at in rows
        ]
        alpha = float(np.clip(9 / len(columns), 0.16, 0.6))
        marks["grid"] = _strokes(strokes, colour=MUTED, alpha=alpha, width=1, label="grid lines")
        centres = [((at, at), rows[[0, -1]]) for at in strips.model.centrelines_[across]]
        if len(centres) <= 30:  # more would only darken the grid
            marks["centrelines"] = _strokes(centres, alpha=0.7, width=1, dash="dotted", label="centrelines")
    else:
        cuts = [((piece.x[0],) * 2, (bottom, top)) for piece in strips.tiling[1:]]
        marks["grid"] = _strokes(cuts, colour=MUTED, alpha=0.35, width=1, label="cuts" if cuts else "")
        pieces = strips.tiling or [piece for n in strips.spread_over(40) for piece in strips.pieces(n)]
        marks["bands"] = _bands(strips.tiling, colour=INK, alpha=0.08, label="90% of a strip" if cuts else "")
        medians = [(piece.x, piece.quantiles[1]) for piece in pieces]
        marks["centrelines"] = _strokes(medians, width=1.4, alpha=0.85, label="centrelines")
    along_x, above = _margin(strips.model.marginals_[across], (left, right), (bottom, top))
    along_y, beside = _margin(strips.model.marginals_[variable], (bottom, top), (left, right))
    marks["marginals"] = Polygons(
        [along_x, beside], [above, along_y], colour=MUTED, alpha=0.3, outline=MUTED, label="marginals"
    )
    return Chart(marks, Axis(labels[across], (beside[0], right)), Axis(labels[variable], (above[0], top)))


def with_strip_lit(chart: Chart, strips: StripMap, number: int) -> Chart:
    pieces, rows = strips.pieces(number), strips.rows(number)
    rows = rows[thinned(len(rows), 150 if strips.tiling else 500)]
    ends = np.array([piece.x[[0, -1]] for piece in pieces if strips.tiling]).reshape(-1, 2)
    lit = {
        "strip": Boxes(ends[:, 0], ends[:, 1], *strips.limits[1], colour=ACCENT, alpha=0.18),
        "strip rows": Points(rows[:, strips.across], rows[:, strips.variable], 3, colour=ACCENT, alpha=0.8),
        "strip band": _bands(pieces, colour=ACCENT, alpha=0.25, outline=ACCENT, label=f"strip {number + 1}"),
    }
    return replace(chart, marks={**chart.marks, **lit})


def strip_chart(strips: StripMap, number: int, labels: Sequence[str]) -> Chart:
    """The strip's density at its centre, over its rows once they are slid there along the tilt."""
    strip, rows = strips.strips[number], strips.rows(number)
    low, high = strips.quantiles_at_centre(number, [0.005, 0.995])
    low, high = low - 0.1 * (high - low), high + 0.1 * (high - low)
    x, edges = (
        np.linspace(low, high, 300),
        np.linspace(low, high, int(np.clip(len(rows) ** 0.5 * 1.5, 10, 70))),
    )
    residuals, places = strip.residuals(rows), strip.residuals(strips.at_centre(number, edges))
    heights = np.histogram(residuals, places)[0] / len(rows) / np.diff(edges)
    density = strip.pdf(strips.at_centre(number, x))
    rug = np.interp(residuals[thinned(len(rows), 150)], places, edges, left=np.nan, right=np.nan)
    peak = max(heights.max(), density.max())
    marks: dict[str, Mark] = {
        "histogram": bars(edges, heights, colour=MUTED, label="rows"),
        "rows": _strokes([((at, at), (-0.07 * peak, -0.02 * peak)) for at in rug], width=1, alpha=0.4),
        "density": Line(x, density, colour=ACCENT, label="fitted density"),
    }
    if strips.straight and not strips.given:
        marks["grid"] = Rule(x=strips.model.grid_lines_[strips.variable], colour=MUTED, label="grid lines")
    return Chart(
        marks, Axis(labels[strips.variable], (low, high)), Axis("density", (-0.09 * peak, 1.06 * peak))
    )


def residual_chart(strips: StripMap, number: int) -> Chart:
    strip = strips.strips[number]
    check = strip.curve.quantile_residuals(strip.residuals(strips.rows(number)))
    kept = np.unique(np.linspace(0, len(check.position) - 1, 400).astype(int))
    position, residual, lower, upper = (values[kept] for values in check)
    marks = {
        "band": band(position, lower, upper, colour=MUTED, label="98% band"),
        "residuals": Line(position, residual, colour=ACCENT, width=1.5, label="residual"),
    }
    reach = max(1.5, float(np.ceil(np.abs(residual).max() * 2.1) / 2))
    return Chart(marks, Axis("quantile", (0, 1)), Axis("scaled residual", (-reach, reach)))


class Ridges(NamedTuple):
    """Some of the strips' densities, each about its own median."""

    strips: StripMap
    numbers: list[int]
    x: Floats
    heights: Floats  # (numbers, x)

    @classmethod
    def of(cls, strips: StripMap) -> "Ridges":
        numbers = strips.spread_over(MOST_RIDGES)
        ranges = np.array([strips.quantiles_at_centre(number, [0.01, 0.5, 0.99]) for number in numbers])
        low, _, high = np.median(ranges - ranges[:, [1]], axis=0)
        x = np.linspace(1.3 * low, 1.3 * high, 140)
        return cls(strips, numbers, x, np.array([_ridge(strips, number, x) for number in numbers]))

    def chart(self, lit: int, names: Sequence[str]) -> Chart:
        count = len(self.strips.strips)
        rise = np.clip(len(self.numbers) / 8, 1.1, 2.2) * count / len(self.numbers)
        x = np.concatenate([self.x[:1], self.x, self.x[-1:]])

        def outline(number: int, heights: Floats) -> Floats:
            return number + 1 + rise * np.pad(heights, 1)

        outlines = list(map(outline, self.numbers, self.heights))[::-1]
        own = outline(lit, _ridge(self.strips, lit, self.x))
        marks = {
            "ridges": Polygons([x] * len(outlines), outlines, colour=MUTED, alpha=0.14, outline=MUTED),
            "strip": Polygons([x], [own], colour=ACCENT, alpha=0.65, outline=ACCENT),
        }
        whole = range(1, count + 1, -(-count // 12))
        return Chart(
            marks,
            Axis(f"{names[self.strips.variable]} − the strip's median", (x[0], x[-1])),
            Axis("strip", (1 - 0.15 * rise, count + 1.1 * rise), ticks={n: str(n) for n in whole}),
        )


def _ridge(strips: StripMap, number: int, x: Floats) -> Floats:
    heights = strips.strips[number].pdf(
        strips.at_centre(number, x + strips.quantiles_at_centre(number, [0.5]))
    )
    return heights / heights.max()


def _strokes(strokes: Sequence[tuple[Any, Any]], **style: Any) -> Line:
    return Line(joined(x for x, _ in strokes), joined(y for _, y in strokes), **style)


def _bands(pieces: Sequence[Piece], **style: Any) -> Polygons:
    areas = [band(piece.x, piece.quantiles[0], piece.quantiles[2]) for piece in pieces]
    return Polygons([area.xs[0] for area in areas], [area.ys[0] for area in areas], **style)


def _margin(curve: Any, along: Span, other: Span) -> tuple[Floats, Floats]:
    """The outline of a marginal density that stands just outside the low end of the `other` axis."""
    places = np.linspace(*along, 200)
    density, room = curve.pdf(places), _MARGIN * (other[1] - other[0])
    return np.pad(places, 1, "edge"), other[0] - room + 0.95 * room * np.pad(density / density.max(), 1)
