"""Why one object got its verdict."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pdfe.classification.explanation import CAUTION
from pdfe.core.missing import is_undetected
from pdfe.core.overview import span
from pdfe.inspection.census import Census
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Boxes, Chart, Line, Mark, Points, Rule, band
from pdfe.plots.style import BLUE, INK, MUTED, VERMILION, Palette

_MOST_CLASSES = 6
_LEAST_CAUTION = 0.005


@figure
def object_bands(census: Census, position: int, palette: Mapping[Any, str] | None = None) -> Chart:
    """One row's magnitudes, over the median and the middle 68% of each class at the same brightness.

    Parameters
    ----------
    census : Census
    position : int
        The row's place in the catalogue, from 0.
    palette : dict, optional

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.object_bands(Census.of(pdfe.Analysis(pdfe.sample_catalogue()[:1000])), 7)
    """
    palette = Palette(census.classes) if palette is None else palette
    own, typical = census.magnitudes(position), list(census.typical(position).items())[:_MOST_CLASSES]
    places = np.arange(len(own), dtype=float)
    marks: dict[str, Mark] = {}
    for number, (name, (low, middle, high)) in enumerate(typical):
        colour, known = BLUE if name is None else palette.get(name, MUTED), np.isfinite(middle)
        marks[f"spread {number}"] = band(places[known], low[known], high[known], 0.16, colour=colour)
        label = "typical" if name is None else str(name)
        marks[f"median {number}"] = Line(places[known], middle[known], 1.5, colour=colour, label=label)
    bright, faint = span(np.concatenate([own, *(levels.ravel() for _, levels in typical)]), 0.08)
    undetected = places[is_undetected(own)]
    marks["object"] = Points(places, own, 7, colour=INK)
    marks["undetected"] = Points(
        undetected, np.full(len(undetected), 0.96 * faint + 0.04 * bright), 9, "down"
    )
    names = dict(zip(places.tolist(), census.band_names, strict=True))
    return Chart(marks, Axis("", (-0.4, len(own) - 0.6), ticks=names), Axis("mag", (faint, bright)))


@figure
def verdict_parts(parts: pd.Series, target: Any = "the target", colour: str = VERMILION) -> Chart:
    """How much each filter moved one row's log ratio.

    Parameters
    ----------
    parts : Series
        A row of what `pdfe.explain` gives.
    target : optional
        The name of the class that a positive part speaks for.
    colour : str
        That of such a part.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.verdict_parts(pd.Series({"u": 2.5, "g": -0.4}), "QSO")
    """
    parts = parts[(parts.index != CAUTION) | (parts.abs() >= _LEAST_CAUTION)]
    values = np.append(parts.to_numpy(np.float64), parts.sum())
    places = -np.arange(len(values), dtype=float)
    colours = [*(colour if value > 0 else MUTED for value in values[:-1]), INK]
    names = [*map(str, parts.index), "sum"]
    tips = [f"{name}: {value:+.2f}" for name, value in zip(names, values, strict=True)]
    marks = {
        "parts": Boxes(0, values, places - 0.35, places + 0.35, colour=colours, tips=tips),
        "zero": Rule(x=[0], dash="solid", colour=MUTED),
    }
    reach = 1.1 * max(np.abs(values).max(), 0.5)
    ticks = dict(zip(places.tolist(), names, strict=True))
    return Chart(
        marks,
        Axis(f"log ratio for {target}", (-reach, reach)),
        Axis("", (places[-1] - 0.6, 0.6), ticks=ticks),
    )
