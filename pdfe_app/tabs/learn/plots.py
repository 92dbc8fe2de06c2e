"""The lesson's plots: those of Grid & strips, with something taken away or added."""

from dataclasses import replace
from typing import Any

import numpy as np

from pdfe.core.validation import Floats
from pdfe.grids import Grid
from pdfe.plots import strips as strip_plots
from pdfe.plots.chart import Axis, Boxes, Chart, Line, Lines, Mark, Points, Text, bars, joined
from pdfe.plots.lab import grid_image
from pdfe.plots.strip_map import StripMap
from pdfe.plots.style import ACCENT, BLUE, GREEN, INK, MUTED, VERMILION, fade, tint
from pdfe_app.tabs.learn.example import LABELS, WIDE, Cell, Example

# A colour for each factor and for their product, in the plots and in the formulas.
MARGINAL, CONDITIONAL, PRODUCT = BLUE, ACCENT, GREEN
_MOST_NUMBERED = 6  # strips; with more, numbers no longer fit in the cells
_REACH = (-4.2, 4.2)


def plane(example: Example, *kept: str, under: dict[str, Mark] | None = None) -> Chart:
    """The marks of the paper's Figure 1 that are named in `kept`, over those `under` them."""
    chart = strip_plots.grid_chart(example.strips, LABELS)
    x, y = example.X[:, example.order].T
    blue: dict[str, Any] = {"colour": MARGINAL, "outline": MARGINAL}
    marks = {
        **chart.marks,
        "rows": Points(x, y, size=4 if example.n <= 1000 else 3, colour=MUTED, alpha=0.6, label="rows"),
        "marginals": replace(chart.marks["marginals"], **blue),
    }
    return replace(chart, marks=(under or {}) | {name: marks[name] for name in kept})


def adding(chart: Chart, **marks: Mark) -> Chart:
    return replace(chart, marks={**chart.marks, **marks})


def independent(example: Example) -> dict[str, Mark]:
    x, y = _axes(example)
    first, second = example.marginals
    return {
        "density": grid_image(
            Grid((x, y), np.outer(first.pdf(x), second.pdf(y))), colours=fade(PRODUCT), alpha=0.7
        )
    }


def interpolated(example: Example) -> dict[str, Mark]:
    return {"density": grid_image(example.density(*_axes(example)), colours=fade(PRODUCT))}


def marginal(example: Example) -> Chart:
    chart = strip_plots.strip_chart(StripMap.of(example.model, example.X, level=0), 0, LABELS)
    marks = {name: mark for name, mark in chart.marks.items() if name != "grid"}
    return replace(chart, marks=marks | {"density": replace(marks["density"], colour=MARGINAL)})


def cumulative(example: Example) -> Chart:
    """Equal steps in probability, carried across to the CDF and down to the grid lines."""
    curve, lines = example.marginals[0], example.lines[0]
    x = np.linspace(lines[0] - 0.3, lines[-1] + 0.3, 200)
    levels = curve.cdf(lines)
    xs, ys = [(x[0], at, at) for at in lines], [(level, level, 0) for level in levels]
    marks = {
        "steps": Line(joined(xs), joined(ys), colour=MUTED, width=1, label="equal steps"),
        "cdf": Line(x, curve.cdf(x), colour=MARGINAL, width=2.5, label="fitted CDF"),
        "lines": Points(lines, np.zeros(len(lines)), size=8, label="grid lines"),
    }
    return Chart(
        marks, Axis(LABELS[example.order[0]], (x[0], x[-1])), Axis("probability below", (-0.04, 1.04))
    )


def strip_counts(example: Example) -> Text:
    counts = [str(strip.count) for strip in example.strips.strips] if example.m <= _MOST_NUMBERED else []
    x = example.centres[0][: len(counts)]
    return Text(x, np.full(len(x), example.lines[1][-1] - 0.1), counts, 14, baseline="top", colour=VERMILION)


def lit_strip(example: Example, strip: int, tilt: float = 0.0) -> Chart:
    """A strip's rows, each joined to the place on the centreline to which it slides."""
    (x, y), centre, edges = example.rows(strip), example.centres[0][strip], example.lines[0]
    ends = y - tilt * (x - centre)
    paths = joined(zip(x, np.full(len(x), centre), strict=True)), joined(zip(y, ends, strict=True))
    box = Boxes(edges[strip], edges[strip + 1], *example.lines[1][[0, -1]], colour=CONDITIONAL, alpha=0.1)
    return adding(
        plane(example, "rows", "grid", "centrelines", "marginals", under={"strip": box}),
        paths=Line(*paths, colour=CONDITIONAL, width=1, alpha=0.35),
        members=Points(x, y, size=4.5, colour=CONDITIONAL, label=f"strip {strip + 1}"),
        slid=Points(np.full(len(x), centre), ends, size=3.5, colour=INK),
    )


def conditional(example: Example, strip: int, others: bool) -> Chart:
    """One strip's fit, on axes that have room for every strip's."""
    chart = strip_plots.strip_chart(example.strips, strip, LABELS)
    x = np.linspace(*example.strips.limits[1], 300)
    curves = [each.curve.pdf(x) for each in example.strips.strips]
    shown = curves if others else []
    rest = Lines(
        [x] * len(shown), shown, colour=MUTED, alpha=0.7, width=1.2, label="the other strips" * others
    )
    top = 1.3 * np.max(curves)
    return Chart(
        {"others": rest, **chart.marks},
        replace(chart.x, range=(x[0], x[-1])),
        Axis("density", (-0.09 * top, top)),
    )


def cells(example: Example, values: Floats, colour: str) -> dict[str, Mark]:
    """Every cell shaded by `values`, indexed by strip and place, and numbered while there is room."""
    x, y = example.lines
    left, bottom = (side.ravel() for side in np.meshgrid(x[:-1], y[:-1], indexing="ij"))
    right, top = (side.ravel() for side in np.meshgrid(x[1:], y[1:], indexing="ij"))
    shades = [tint(colour, 0.67 * value / values.max()) for value in values.ravel()]
    numbers = [f"{value:z.2f}" for value in values.ravel()] if example.m <= _MOST_NUMBERED else []
    across, up = (((low + high) / 2)[: len(numbers)] for low, high in ((left, right), (bottom, top)))
    return {
        "cells": Boxes(left, right, bottom, top, colour=shades),
        "values": Text(across, up, numbers, 11.5),
    }


def chosen_cell(example: Example, strip: int, place: int) -> Line:
    x, y = example.lines
    return Line(
        x[strip + np.array([0, 1, 1, 0, 0])], y[place + np.array([0, 0, 1, 1, 0])], 3, colour=VERMILION
    )


def starting_values(example: Example) -> Chart:
    curve, centres = example.marginals[0], example.centres[0]
    x = np.linspace(*_REACH, 300)
    marks = _readings(
        "marginal", x, curve.pdf(x), centres, curve.pdf(centres), MARGINAL, f"ρ({LABELS[example.order[0]]})"
    )
    return Chart(
        marks, Axis(LABELS[example.order[0]], _REACH), Axis("density", (0, 1.15 * curve.pdf(x).max()))
    )


def factors(example: Example, strip: int, cell: Cell) -> Chart:
    """The two curves, each read at the cell's centre."""
    first, second = (LABELS[column] for column in example.order)
    x = np.linspace(*_REACH, 300)
    along, across = example.marginals[0].pdf(x), example.strips.strips[strip].curve.pdf(x)
    given = f"ρ({second} | {first}) in strip {strip + 1}"
    marks = _readings("marginal", x, along, [cell.first], [cell.marginal], MARGINAL, f"ρ({first})")
    marks |= _readings("conditional", x, across, [cell.second], [cell.conditional], CONDITIONAL, given)
    label = f"{first} for the marginal, {second} for the conditional"
    return Chart(marks, Axis(label, _REACH), Axis("density", (0, 1.15 * max(along.max(), across.max()))))


def wide_strip(example: Example, values: Floats, curve: Any, truth: bool) -> Chart:
    """The `curve` fitted to the wide strip's `values`, on axes that stay still while it is tilted."""
    middle, reach = example.k * example.centres[0][WIDE], 2 + 2 * example.true_spread
    x, edges = (np.linspace(middle - reach, middle + reach, count) for count in (400, 41))
    true = example.true_conditional(x)
    heights = np.histogram(values, edges)[0] / len(values) / np.diff(edges)
    marks: dict[str, Mark] = {
        "histogram": bars(edges, heights, colour=MUTED, label="rows"),
        "density": Line(x, curve.pdf(x), 2.5, colour=CONDITIONAL, label="fitted density"),
    }
    if truth:
        marks["truth"] = Line(x, true, 2, "dashed", label="truth on the centreline")
    top = max(1.45 * true.max(), 1.05 * heights.max())
    return Chart(marks, Axis(LABELS[example.order[1]], (x[0], x[-1])), Axis("density", (0, top)))


def trend(example: Example, slope: float, through: float, label: str) -> Line:
    """A line of this `slope` that crosses the wide strip's centreline at `through`."""
    x = example.lines[0][[0, -1]]
    return Line(
        x, through + slope * (x - example.centres[0][WIDE]), 2, "dashed", colour=VERMILION, label=label
    )


def _readings(
    name: str, x: Floats, y: Floats, at: Any, read: Any, colour: str, label: str
) -> dict[str, Mark]:
    stems = joined((place, place) for place in at), joined((0, value) for value in read)
    texts = [f"{value:z.2f}" for value in read] if len(at) <= _MOST_NUMBERED else []
    places, heights = np.array([at, read])[:, : len(texts)]
    # Downhill of each point, and so clear of the curve.
    beside = places + 0.3 * np.clip(3 * (places - x[y.argmax()]), -1, 1)
    return {
        name: Line(x, y, 2.5, colour=colour, label=label),
        f"{name} stems": Line(*stems, 1.5, "dotted", colour=colour),
        f"{name} readings": Points(at, read, size=9, colour=colour),
        f"{name} values": Text(beside, heights + 0.025 * y.max(), texts, 13, baseline="bottom"),
    }


def _axes(example: Example) -> tuple[Floats, Floats]:
    x, y = example.strips.limits
    return np.linspace(*x, 140), np.linspace(*y, 140)
