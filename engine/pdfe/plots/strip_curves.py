"""The curves that are fitted in the strips. Strips are numbered from 0, and labelled from 1."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pdfe.core.overview import thinned
from pdfe.core.validation import Floats
from pdfe.inspection.strips import StripMap
from pdfe.plots.base import figure
from pdfe.plots.chart import (
    Axis,
    Chart,
    Line,
    Mark,
    Polygons,
    Rule,
    band,
    bars,
    segments,
)
from pdfe.plots.style import ACCENT, MUTED


@figure
def strip_density(strips: StripMap, strip: int | None = None) -> Chart:
    """One strip's density at its centre, over its rows once they are slid there along the tilt.

    Parameters
    ----------
    strips : StripMap
    strip : int, optional
        Counted from 0 on the left. By default, that of the middle row.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> strips = pdfe.StripMap.of(pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]))
    >>> figure = pdfe.plots.strip_density(strips)
    """
    number = strips.middle if strip is None else strip
    own, residuals = strips.strips[number], strips.residuals(number)
    low, high = _central_quantiles(strips, number, [0.005, 0.995])
    low, high = low - 0.1 * (high - low), high + 0.1 * (high - low)
    x = np.linspace(low, high, 300)
    edges = np.linspace(low, high, int(np.clip(len(residuals) ** 0.5 * 1.5, 10, 70)))
    places = own.residuals(strips.at_centre(number, edges))
    heights = np.histogram(residuals, places)[0] / len(residuals) / np.diff(edges)
    density = own.pdf(strips.at_centre(number, x))
    rug = np.interp(residuals[thinned(len(residuals), 150)], places, edges, left=np.nan, right=np.nan)
    peak = max(heights.max(), density.max())
    marks: dict[str, Mark] = {
        "histogram": bars(edges, heights, colour=MUTED, label="rows"),
        "rows": segments(rug, -0.07 * peak, rug, -0.02 * peak, width=1, alpha=0.4),
        "density": Line(x, density, colour=ACCENT, label="fitted density"),
    }
    if strips.straight and not strips.given:
        marks["grid"] = Rule(x=strips.model.grid_lines_[strips.variable], colour=MUTED, label="grid lines")
    axes = Axis(strips.labels[strips.variable], (low, high)), Axis("density", (-0.09 * peak, 1.06 * peak))
    return Chart(marks, *axes, _title(strips, number))


@figure
def strip_residuals(strips: StripMap, strip: int | None = None) -> Chart:
    """A strip's scaled quantile residuals, and the band in which those of a good fit wander.

    Parameters
    ----------
    strips : StripMap
    strip : int, optional
        Counted from 0 on the left. By default, that of the middle row.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> strips = pdfe.StripMap.of(pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]))
    >>> figure = pdfe.plots.strip_residuals(strips)
    """
    number = strips.middle if strip is None else strip
    check = strips.strips[number].curve.quantile_residuals(strips.residuals(number))
    kept = np.unique(np.linspace(0, len(check.position) - 1, 400).astype(int))
    position, residual, lower, upper = (values[kept] for values in check)
    marks = {
        "band": band(position, lower, upper, colour=MUTED, label="98% band"),
        "residuals": Line(position, residual, colour=ACCENT, width=1.5, label="residual"),
    }
    reach = max(1.5, float(np.ceil(np.abs(residual).max() * 2.1) / 2))
    axes = Axis("quantile", (0, 1)), Axis("scaled residual", (-reach, reach))
    return Chart(marks, *axes, _title(strips, number))


@figure
def strip_ridges(strips: StripMap, strip: int | None = None) -> Chart:
    """The densities of up to 24 strips, each about its own median and scaled to one height.

    Parameters
    ----------
    strips : StripMap
    strip : int, optional
        The strip to light, counted from 0 on the left.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> strips = pdfe.StripMap.of(pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]))
    >>> figure = pdfe.plots.strip_ridges(strips)
    """
    numbers, count = strips.profiled, len(strips.strips)
    ranges = np.array([_central_quantiles(strips, number, [0.01, 0.5, 0.99]) for number in numbers])
    low, _, high = np.median(ranges - ranges[:, [1]], axis=0)
    x = np.linspace(1.3 * low, 1.3 * high, 140)
    rise = np.clip(len(numbers) / 8, 1.1, 2.2) * count / len(numbers)

    def ridges(chosen: Sequence[int], **style: Any) -> Polygons:
        outlines = [number + 1 + rise * np.pad(_profile(strips, number, x), 1) for number in chosen]
        return Polygons([np.pad(x, 1, "edge")] * len(chosen), outlines, **style)

    marks = {
        "ridges": ridges(numbers[::-1], colour=MUTED, alpha=0.14, outline=MUTED),
        "strip": ridges([] if strip is None else [strip], colour=ACCENT, alpha=0.65, outline=ACCENT),
    }
    ticks = {number + 1.0: str(number + 1) for number in numbers[:: -(-len(numbers) // 12)]}
    return Chart(
        marks,
        Axis(f"{strips.names[strips.variable]} − the strip's median", (x[0], x[-1])),
        Axis("strip", (1 - 0.15 * rise, count + 1.1 * rise), ticks=ticks),
        size=(4.0, 6.0),
    )


def ridge_at(chart: Chart, x: float, y: float) -> int:
    """The strip under a point of `strip_ridges`: the foremost ridge there, or else the next one down."""
    ridges: Any = chart.marks["ridges"]
    bases = np.array([outline[0] for outline in ridges.ys])
    tops = np.array([np.interp(x, *outline) for outline in zip(ridges.xs, ridges.ys, strict=True)])
    covering = bases[(bases <= y) & (y <= tops)]
    return int(covering.min() if len(covering) else bases[bases <= y].max(initial=1)) - 1


def _central_quantiles(strips: StripMap, number: int, levels: Sequence[float]) -> Floats:
    return strips.strips[number].quantile(strips.at_centre(number, np.zeros(len(levels))), levels)


def _profile(strips: StripMap, number: int, x: Floats) -> Floats:
    heights = strips.strips[number].pdf(
        strips.at_centre(number, x + _central_quantiles(strips, number, [0.5]))
    )
    return heights / heights.max()


def _title(strips: StripMap, number: int) -> str:
    centre = zip(strips.given, strips.strips[number].centre, strict=True)
    where = ", ".join(f"{strips.names[column]} = {at:.4g}" for column, at in centre)
    return f"Strip {number + 1} of {len(strips.strips):,}, at {where}" if where else ""
