"""Estimates beside a known truth, and their error and time against n, k and d (Figures 3 to 5)."""

import numpy as np
import pandas as pd

from pdfe.core.overview import span
from pdfe.grids import Grid
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Chart, Line, Mark, Points
from pdfe.plots.contours import contours, grid_image, strokes
from pdfe.plots.style import ACCENT, AMBER, BLUE, DIVERGING, GREEN, MUTED, fade
from pdfe.trials import Trial

TITLES = {"adaptive": "Adaptive", "paper": "As in the paper", "kde": "KDE", "zero": "Zero everywhere"}
_COLOURS = {"adaptive": ACCENT, "paper": GREEN, "kde": AMBER, "zero": MUTED}
_SETTINGS = {"n": "rows, n", "k": "correlation, k", "d": "variables, d"}
_MEASURES = {"mse": "mean squared error", "seconds": "time (s)"}
_ENCLOSED = [0.5, 0.9]


@figure
def trial_density(trial: Trial, estimator: str = "adaptive") -> Chart:
    """An estimate under the truth's contours, on the truth's colour scale.

    Parameters
    ----------
    trial : Trial
        From `pdfe.trials.run_trial`. With more than two variables, the figure is a slice through the peak.
    estimator : {"adaptive", "paper", "kde", "truth"}

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.trial_density(pdfe.trials.run_trial("gmm3", n=300), "kde")
    """
    truth = trial.sections["truth"]
    limits = (0, truth.values.max())
    image = grid_image(trial.sections[estimator], colours=fade(BLUE), limits=limits, label="density")
    paths = [path for contour in contours(truth, _ENCLOSED) for path in contour.lines]
    marks = {"density": image, "truth": strokes(paths, width=1, label="true contours")}
    return Chart(
        marks, Axis("x₁", image.x), Axis("x₂", image.y), TITLES.get(estimator, "Truth") + where(trial)
    )


@figure
def trial_error(trial: Trial, estimator: str = "adaptive") -> Chart:
    """An estimate less the truth, on a scale that all the estimators share.

    Parameters
    ----------
    trial : Trial
        From `pdfe.trials.run_trial`.
    estimator : {"adaptive", "paper", "kde"}

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.trial_error(pdfe.trials.run_trial("gmm3", n=300))
    """
    truth = trial.sections["truth"]
    reach = max(np.quantile(np.abs(each.values - truth.values), 0.995) for each in trial.sections.values())
    error = Grid(truth.axes, trial.sections[estimator].values - truth.values)
    image = grid_image(error, colours=DIVERGING, limits=(-reach, reach), label="estimate − truth")
    title = f"{TITLES[estimator]} − truth{where(trial)}"
    return Chart({"error": image}, Axis("x₁", image.x), Axis("x₂", image.y), title)


def where(trial: Trial) -> str:
    """The end of a title, which says where a slice was cut."""
    held = ", ".join(f"x{place} = {at:g}" for place, at in zip("₃₄₅₆", trial.peak[2:], strict=False))
    return f" at {held}" if held else ""


@figure
def trial_trend(scores: pd.DataFrame, varied: str = "n", measure: str = "mse") -> Chart:
    """Each estimator's mean error or time against one setting of a sweep.

    Parameters
    ----------
    scores : DataFrame
        The tables of `pdfe.trials.sweep`, joined.
    varied : {"n", "k", "d"}
    measure : {"mse", "seconds"}

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> scores = pd.concat(pdfe.trials.sweep("gmm3", {"n": [100, 300]}))
    >>> figure = pdfe.plots.trial_trend(scores, "n")
    """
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
