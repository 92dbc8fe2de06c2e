"""The lesson's plots of one variable: the fits from which its density is built."""

from dataclasses import replace
from typing import Any

import numpy as np

from pdfe.core.validation import Floats
from pdfe.density.maxent import MaxEntDensity
from pdfe.inspection.lesson import OUTER, Lesson
from pdfe.inspection.strips import StripMap
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Chart, Line, Lines, Mark, Points, Text, bars, joined, segments
from pdfe.plots.lesson_planes import CONDITIONAL, MARGINAL, MOST_NUMBERED
from pdfe.plots.strip_curves import strip_density
from pdfe.plots.style import MUTED

_REACH = (-4.2, 4.2)


@figure
def lesson_marginal(lesson: Lesson) -> Chart:
    """The fit to the first variable alone, over its rows.

    Parameters
    ----------
    lesson : Lesson

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_marginal(pdfe.Lesson())
    """
    chart = strip_density.chart(StripMap(lesson.model, lesson.X, level=0))
    marks = {name: mark for name, mark in chart.marks.items() if name != "grid"}
    return replace(chart, marks=marks | {"density": replace(marks["density"], colour=MARGINAL)})


@figure
def lesson_cumulative(lesson: Lesson) -> Chart:
    """Equal steps in probability, carried across to the cumulative curve and down to the grid lines.

    Parameters
    ----------
    lesson : Lesson

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_cumulative(pdfe.Lesson())
    """
    curve, lines = lesson.marginals[0], lesson.lines[0]
    x = np.linspace(lines[0] - 0.3, lines[-1] + 0.3, 200)
    xs, ys = [(x[0], at, at) for at in lines], [(level, level, 0) for level in curve.cdf(lines)]
    marks = {
        "steps": Line(joined(xs), joined(ys), colour=MUTED, width=1, label="equal steps"),
        "cdf": Line(x, curve.cdf(x), colour=MARGINAL, width=2.5, label="fitted CDF"),
        "lines": Points(lines, np.zeros(len(lines)), size=8, label="grid lines"),
    }
    return Chart(marks, Axis(lesson.names[0], (x[0], x[-1])), Axis("probability below", (-0.04, 1.04)))


@figure
def lesson_conditional(lesson: Lesson, strip: int = 1, others: bool = False) -> Chart:
    """One strip's fit, on axes that have room for every strip's.

    Parameters
    ----------
    lesson : Lesson
    strip : int
        Counted from 0 on the left.
    others : bool
        Whether to draw the other strips' curves too.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_conditional(pdfe.Lesson(), 0, others=True)
    """
    chart, x = strip_density.chart(lesson.strips, strip), np.linspace(*lesson.limits[1], 300)
    curves = [each.curve.pdf(x) for each in lesson.strips.strips]
    rest = Lines([x] * len(curves), curves, colour=MUTED, alpha=0.7, width=1.2, label="the other strips")
    marks, top = {"others": rest, **chart.marks} if others else chart.marks, 1.3 * np.max(curves)
    return replace(
        chart, marks=marks, x=Axis(chart.x.label, (x[0], x[-1])), y=Axis("density", (-0.09 * top, top))
    )


@figure
def lesson_starting_values(lesson: Lesson) -> Chart:
    """The marginal, read at each centreline.

    Parameters
    ----------
    lesson : Lesson

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_starting_values(pdfe.Lesson())
    """
    curve, name, x = lesson.marginals[0], lesson.names[0], np.linspace(*_REACH, 300)
    marks = _readings("marginal", curve, x, lesson.centres[0], MARGINAL, f"ρ({name})")
    return Chart(marks, Axis(name, _REACH), Axis("density", (0, 1.15 * curve.pdf(x).max())))


@figure
def lesson_factors(lesson: Lesson, strip: int = 1, place: int = 2) -> Chart:
    """The marginal and a strip's conditional, each read at the centre of one cell.

    Parameters
    ----------
    lesson : Lesson
    strip, place : int
        The cell, counted from 0 from the left and from the bottom.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_factors(pdfe.Lesson(), 0, 1)
    """
    (first, second), x = lesson.names, np.linspace(*_REACH, 300)
    marginal, conditional = lesson.marginals[0], lesson.strips.strips[strip].curve
    given = f"ρ({second} | {first}) in strip {strip + 1}"
    marks = _readings("marginal", marginal, x, lesson.centres[0][[strip]], MARGINAL, f"ρ({first})")
    marks |= _readings("conditional", conditional, x, lesson.centres[1][[place]], CONDITIONAL, given)
    label, top = (
        f"{first} for the marginal, {second} for the conditional",
        np.max([marginal.pdf(x), conditional.pdf(x)]),
    )
    return Chart(marks, Axis(label, _REACH), Axis("density", (0, 1.15 * top)))


@figure
def lesson_outer_strip(lesson: Lesson, tilt: float = 0.0, truth: bool = True) -> Chart:
    """The fit to the outer strip's rows once they have slid along a tilt, on axes that stand still.

    Parameters
    ----------
    lesson : Lesson
    tilt : float
        The slope along which they slide.
    truth : bool
        Whether to draw the true conditional on the centreline.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_outer_strip(pdfe.Lesson(), tilt=0.9)
    """
    middle, reach = lesson.k * lesson.centres[0][OUTER], 2 + 2 * lesson.true_spread
    x, edges = (np.linspace(middle - reach, middle + reach, count) for count in (400, 41))
    values, true = lesson.slid(tilt), lesson.true_conditional(x)
    heights = np.histogram(values, edges)[0] / len(values) / np.diff(edges)
    marks: dict[str, Mark] = {
        "histogram": bars(edges, heights, colour=MUTED, label="rows"),
        "density": Line(
            x, MaxEntDensity().fit(values).pdf(x), 2.5, colour=CONDITIONAL, label="fitted density"
        ),
    }
    if truth:
        marks["truth"] = Line(x, true, 2, "dashed", label="truth on the centreline")
    top = max(1.45 * true.max(), 1.05 * heights.max())
    return Chart(marks, Axis(lesson.names[1], (x[0], x[-1])), Axis("density", (0, top)))


def _readings(name: str, curve: Any, x: Floats, at: Floats, colour: str, label: str) -> dict[str, Mark]:
    y, read = curve.pdf(x), curve.pdf(at)
    marks: dict[str, Mark] = {
        name: Line(x, y, 2.5, colour=colour, label=label),
        f"{name} stems": segments(at, 0, at, read, width=1.5, dash="dotted", colour=colour),
        f"{name} readings": Points(at, read, size=9, colour=colour),
    }
    if len(at) <= MOST_NUMBERED:
        downhill = at + 0.3 * np.clip(3 * (at - x[y.argmax()]), -1, 1)  # and so clear of the curve
        texts = [f"{value:z.2f}" for value in read]
        marks[f"{name} values"] = Text(downhill, read + 0.025 * y.max(), texts, 13, baseline="bottom")
    return marks
