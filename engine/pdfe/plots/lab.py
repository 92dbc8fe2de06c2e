"""The plots of the Lab: estimates beside a known truth, and their error and time against n, k and d."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pdfe.grids import Grid
from pdfe.plots.chart import Axis, Chart, Image, Line, Mark, Points, Span, joined, span
from pdfe.plots.contours import contours
from pdfe.plots.style import ACCENT, AMBER, BLUE, DIVERGING, GREEN, MUTED, fade

TITLES = {"adaptive": "Adaptive", "paper": "As in the paper", "kde": "KDE", "zero": "Zero everywhere"}
_COLOURS = {"adaptive": ACCENT, "paper": GREEN, "kde": AMBER, "zero": MUTED}
_SETTINGS = {"n": "rows, n", "k": "correlation, k", "d": "variables, d"}
_MEASURES = {"mse": "mean squared error", "seconds": "time (s)"}
_ENCLOSED = [0.5, 0.9]


def density_chart(sections: Mapping[str, Grid], name: str) -> Chart:
    """One of a trial's cross-sections under the truth's contours. All share the truth's colour scale."""
    truth = sections["truth"]
    limits = (0, truth.values.max())
    image = grid_image(sections[name], colours=fade(BLUE), limits=limits, label="density")
    paths = [path for contour in contours(truth, _ENCLOSED) for path in contour.lines]
    x, y = (joined(path[:, axis] for path in paths) for axis in (0, 1))
    return Chart(
        {"density": image, "truth": Line(x, y, width=1, label="true contours")},
        Axis("x₁", image.x),
        Axis("x₂", image.y),
    )


def error_chart(sections: Mapping[str, Grid], name: str) -> Chart:
    """An estimate less the truth, on a scale that all estimates share."""
    truth = sections["truth"]
    reach = max(np.quantile(np.abs(each.values - truth.values), 0.995) for each in sections.values())
    error = Grid(truth.axes, sections[name].values - truth.values)
    image = grid_image(error, colours=DIVERGING, limits=(-reach, reach), label="estimate − truth")
    return Chart({"error": image}, Axis("x₁", image.x), Axis("x₂", image.y))


def trend_chart(scores: pd.DataFrame, varied: str, measure: str) -> Chart:
    """The mean "mse" or "seconds" of a sweep's `scores` against the setting `varied`."""
    scores = scores.assign(seconds=scores["fit_seconds"] + scores["score_seconds"])
    rows = scores[scores["varied"] == varied]
    marks: dict[str, Mark] = {}
    for name, title in TITLES.items():
        means = rows[rows["estimator"] == name].groupby(varied)[measure].mean().dropna()
        x, y, colour = means.index, means.to_numpy(), _COLOURS[name]
        if name != "zero":
            marks[name] = Line(x, y, colour=colour, label=title)
            tips = [f"{title}, {varied} = {at:,}: {value:.2g}" for at, value in means.items()]
            marks[f"{name} trials"] = Points(x, y, size=6, colour=colour, tips=tips)
        elif measure == "mse":
            marks[name] = Line(x, y, colour=colour, dash="dashed", label="Zero")
    ticks = {d: str(d) for d in rows["d"]} if varied == "d" else None
    low, high = span(np.log10(rows[measure]))
    # Over fewer than two decades, a log axis gets crowded ticks and magnifies noise.
    margin = max(2.2 - (high - low), 0) / 2
    return Chart(
        marks,
        Axis(_SETTINGS[varied], log=varied == "n", ticks=ticks),
        Axis(_MEASURES[measure], (10 ** (low - margin), 10 ** (high + margin)), log=True),
    )


def grid_image(grid: Grid, **style: Any) -> Image:
    return Image(grid.values.T, _edges(grid.axes[0]), _edges(grid.axes[1]), **style)


def _edges(centres: np.ndarray) -> Span:
    half = (centres[1] - centres[0]) / 2
    return centres[0] - half, centres[-1] + half
