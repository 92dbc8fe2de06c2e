"""The lesson's plots of the plane: the paper's Figure 1, with something taken away or added."""

from dataclasses import replace
from typing import Literal

import numpy as np

from pdfe.core.validation import Floats
from pdfe.grids import Grid
from pdfe.inspection.lesson import OUTER, Lesson
from pdfe.plots.base import figure
from pdfe.plots.chart import Boxes, Chart, Line, Mark, Points, Text, segments
from pdfe.plots.contours import grid_image
from pdfe.plots.strips import empty_grid
from pdfe.plots.style import ACCENT, BLUE, GREEN, INK, MUTED, VERMILION, fade, tint

# A colour for each factor and for their product, in the plots and in the formulas.
MARGINAL, CONDITIONAL, PRODUCT = BLUE, ACCENT, GREEN
MOST_NUMBERED = 6  # strips; with more, numbers no longer fit in the cells


@figure
def lesson_rows(lesson: Lesson, product: bool = False) -> Chart:
    """The lesson's rows, with each marginal on its own axis.

    Parameters
    ----------
    lesson : Lesson
    product : bool
        Whether to shade the product of the two marginals.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_rows(pdfe.Lesson(), product=True)
    """
    (x, y), (first, second) = _fine_axes(lesson), lesson.marginals
    image = grid_image(Grid((x, y), np.outer(first.pdf(x), second.pdf(y))), colours=fade(PRODUCT), alpha=0.7)
    return _plane(lesson, "rows", "marginals", under={"density": image} if product else {})


@figure
def lesson_cuts(lesson: Lesson, counts: bool = False) -> Chart:
    """The grid of strips of equal probability.

    Parameters
    ----------
    lesson : Lesson
    counts : bool
        Whether to write how many rows each strip holds, while there are at most six.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_cuts(pdfe.Lesson(), counts=True)
    """
    chart = _plane(lesson, "rows", "marginals", "grid")
    if not counts or lesson.m > MOST_NUMBERED:
        return chart
    x, top = lesson.centres[0], np.full(lesson.m, lesson.lines[1][-1] - 0.1)
    texts = [str(strip.count) for strip in lesson.strips.strips]
    return chart.adding(counts=Text(x, top, texts, 14, baseline="top", colour=VERMILION))


@figure
def lesson_sliding(
    lesson: Lesson, strip: int = OUTER, tilt: float = 0.0, trend: Literal["true", "fitted"] | None = None
) -> Chart:
    """One strip's rows, each joined to the place on the centreline to which it slides.

    Parameters
    ----------
    lesson : Lesson
    strip : int
        Counted from 0 on the left.
    tilt : float
        The slope along which they slide.
    trend : {"true", "fitted"}, optional
        Adds the true mean, or the tilt that the adaptive estimator finds in the outer strip.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_sliding(pdfe.Lesson(), tilt=0.9, trend="true")
    """
    (x, y), centre, edges = lesson.rows(strip), lesson.centres[0][strip], lesson.lines[0]
    ends = lesson.slid(tilt, strip)
    box = Boxes(edges[strip], edges[strip + 1], *lesson.lines[1][[0, -1]], colour=CONDITIONAL, alpha=0.1)
    chart = _plane(lesson, "rows", "grid", "centrelines", "marginals", under={"strip": box}).adding(
        paths=segments(x, y, centre, ends, colour=CONDITIONAL, width=1, alpha=0.35),
        members=Points(x, y, size=4.5, colour=CONDITIONAL, label=f"strip {strip + 1}"),
        slid=Points(np.full(len(x), centre), ends, size=3.5, colour=INK),
    )
    if trend is None:
        return chart
    span = edges[[0, -1]]
    if trend == "true":
        line, label = lesson.k * span, "true mean"
    else:
        slope = lesson.fitted_tilt
        line, label = np.median(lesson.slid(slope)) + slope * (span - lesson.centres[0][OUTER]), "fitted tilt"
    return chart.adding(trend=Line(span, line, 2, "dashed", colour=VERMILION, label=label))


@figure
def lesson_first_factor(lesson: Lesson) -> Chart:
    """Every cell, holding the marginal at its strip's centreline.

    Parameters
    ----------
    lesson : Lesson

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_first_factor(pdfe.Lesson())
    """
    values = np.repeat(lesson.marginals[0].pdf(lesson.centres[0])[:, None], lesson.m, axis=1)
    return _plane(lesson, "marginals", "grid", under=_cells(lesson, values, MARGINAL))


@figure
def lesson_product(lesson: Lesson, strip: int = 1, place: int = 2, blended: bool = False) -> Chart:
    """The paper's product array, with one cell marked.

    Parameters
    ----------
    lesson : Lesson
    strip, place : int
        The cell, counted from 0 from the left and from the bottom.
    blended : bool
        Whether to show the finished density, which is interpolated between the centrelines.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.lesson_product(pdfe.Lesson(), blended=True)
    """
    if blended:
        under: dict[str, Mark] = {
            "density": grid_image(lesson.density(*_fine_axes(lesson)), colours=fade(PRODUCT))
        }
    else:
        under = _cells(lesson, lesson.density(*lesson.centres).values, PRODUCT)
    x, y = lesson.lines
    corners = x[strip + np.array([0, 1, 1, 0, 0])], y[place + np.array([0, 0, 1, 1, 0])]
    return _plane(lesson, "marginals", "grid", under=under).adding(cell=Line(*corners, 3, colour=VERMILION))


def _plane(lesson: Lesson, *kept: str, under: dict[str, Mark] | None = None) -> Chart:
    """The marks that are named in `kept`, over those `under` them."""
    chart, (x, y) = empty_grid(lesson.strips, *lesson.limits), lesson.X[:, lesson.order].T
    marks = {
        **chart.marks,
        "rows": Points(x, y, size=4 if lesson.n <= 1000 else 3, colour=MUTED, alpha=0.6, label="rows"),
        "marginals": replace(chart.marks["marginals"], colour=MARGINAL, outline=MARGINAL),  # type: ignore[call-arg]
    }
    return replace(chart, marks=(under or {}) | {name: marks[name] for name in kept})


def _cells(lesson: Lesson, values: Floats, colour: str) -> dict[str, Mark]:
    """Every cell shaded by `values`, indexed by strip and place, and numbered while there is room."""
    x, y = lesson.lines
    left, bottom = (side.ravel() for side in np.meshgrid(x[:-1], y[:-1], indexing="ij"))
    right, top = (side.ravel() for side in np.meshgrid(x[1:], y[1:], indexing="ij"))
    shades = [tint(colour, 0.67 * value / values.max()) for value in values.ravel()]
    marks: dict[str, Mark] = {"cells": Boxes(left, right, bottom, top, colour=shades)}
    if lesson.m <= MOST_NUMBERED:
        numbers = [f"{value:z.2f}" for value in values.ravel()]
        marks["values"] = Text((left + right) / 2, (bottom + top) / 2, numbers, 11.5)
    return marks


def _fine_axes(lesson: Lesson) -> list[Floats]:
    return [np.linspace(*limits, 140) for limits in lesson.limits]
