"""Plots of a predicted column, such as photometric redshifts, against its true values."""

from collections.abc import Iterable, Mapping

import numpy as np

from pdfe.conditional.evaluation import OUTLIER, ConditionalEvaluation
from pdfe.conditional.predictions import Predictions
from pdfe.conditional.ranking import PredictingSubset
from pdfe.core.overview import span
from pdfe.core.validation import quoted
from pdfe.core.weights import effective_rows
from pdfe.errors import InputError
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Chart, Line, Mark, Points, Rule, band, bars, segments, steps
from pdfe.plots.rows import Rows
from pdfe.plots.style import ACCENT, AMBER, INK, MUTED, SKY

MEASURES = {
    "sigma_nmad": "σ_NMAD",
    "outliers": "share of outliers",
    "bias": "bias",
    "cde_loss": "CDE loss",
    "coverage68": "share in the 68% interval",
    "coverage95": "share in the 95% interval",
}
_IDEAL = {"bias": 0.0, "coverage68": 0.68, "coverage95": 0.95}
_MOST_POINTS = 10_000


@figure
def estimates(evaluation: ConditionalEvaluation, row: int | None = None) -> Chart:
    """Each test row's best value against its true one.

    Parameters
    ----------
    evaluation : ConditionalEvaluation
    row : int, optional
        A position among the test rows. That row is marked, with its 68% interval.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:600], ["g", "r"], predict="redshift").evaluation()
    >>> figure = pdfe.plots.estimates(evaluation)
    """
    truth, best, outliers = evaluation.truth, evaluation.best, evaluation.are_outliers
    drawn = np.arange(len(truth)) % (1 + len(truth) // (_MOST_POINTS + 1)) == 0
    ends = np.array(span(np.append(truth, best)))
    marks: dict[str, Mark] = {
        "rows": Points(truth[drawn & ~outliers], best[drawn & ~outliers], 2.5, colour=ACCENT, alpha=0.45),
        "outliers": Points(
            truth[drawn & outliers], best[drawn & outliers], 3, colour=AMBER, alpha=0.8, label="outliers"
        ),
        "equal": Line(ends, ends, 1, colour=MUTED),
    }
    if evaluation.redshift:
        low, high = ends + OUTLIER * np.outer([-1, 1], 1 + ends)
        marks["bounds"] = segments(
            ends[0], [low[0], high[0]], ends[1], [low[1], high[1]], width=1, dash="dashed", colour=MUTED
        )
    if row is not None:
        low, high = evaluation.density(row).interval(0.68)[0]
        marks["interval"] = segments(truth[row], low, truth[row], high, colour=INK)
        marks["chosen"] = Points([truth[row]], [best[row]], 9, colour=INK)
    name, limits = evaluation.model.predicted_, (ends[0], ends[1])
    x, y = Axis(f"true {name}", limits), Axis(f"estimated {name}", limits)
    return Chart(marks, x, y, size=(5.0, 5.0), rows=Rows(truth, best, evaluation.positions))


@figure
def pit_histogram(evaluation: ConditionalEvaluation, bins: int = 20) -> Chart:
    """The histogram of each row's probability below its true value, which is flat if the densities are right.

    Parameters
    ----------
    evaluation : ConditionalEvaluation
    bins : int

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:600], ["g", "r"], predict="redshift").evaluation()
    >>> figure = pdfe.plots.pit_histogram(evaluation)
    """
    heights, edges = np.histogram(evaluation.pit, bins, (0, 1), density=True, weights=evaluation.weights)
    chance = 1.96 * np.sqrt((bins - 1) / effective_rows(evaluation.weights))
    marks = {
        "chance": band([0, 1], max(1 - chance, 0), 1 + chance, colour=MUTED, label="95% range by chance"),
        "bars": bars(edges, heights, colour=ACCENT),
        "outline": Line(*steps(edges, heights), 1.5, colour=ACCENT),
    }
    top = 1.1 * max(heights.max(), 1 + chance, 1.5)
    return Chart(marks, Axis("probability below the true value", (0, 1)), Axis("density", (0, top)))


@figure
def summed_densities(evaluation: ConditionalEvaluation, bins: int = 40) -> Chart:
    """The sum of the rows' densities against the histogram of their true values, n(z).

    Parameters
    ----------
    evaluation : ConditionalEvaluation
    bins : int

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:600], ["g", "r"], predict="redshift").evaluation()
    >>> figure = pdfe.plots.summed_densities(evaluation)
    """
    shares, edges = np.histogram(
        evaluation.truth, bins, weights=evaluation.weights / evaluation.weights.sum()
    )
    heights, summed = shares / np.diff(edges), evaluation.summed.binned(edges)[0]
    marks = {
        "true": bars(edges, heights, colour=MUTED, label="true"),
        "summed": Line(*steps(edges, summed), colour=ACCENT, label="summed densities"),
    }
    top = 1.08 * max(heights.max(), summed.max())
    return Chart(marks, Axis(evaluation.model.predicted_, span(edges)), Axis("density", (0, top)))


@figure
def quality_by_magnitude(
    evaluation: ConditionalEvaluation, measure: str = "sigma_nmad", bins: int = 5
) -> Chart:
    """One measure of quality, in bins of brightness that hold equally many rows.

    Parameters
    ----------
    evaluation : ConditionalEvaluation
    measure : "sigma_nmad", "outliers", "bias", "cde_loss", "coverage68" or "coverage95"
    bins : int

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:600], ["g", "r"], predict="redshift").evaluation()
    >>> figure = pdfe.plots.quality_by_magnitude(evaluation, "outliers")
    """
    label, table = _label(measure), evaluation.by_magnitude(bins)
    level = _IDEAL.get(measure, getattr(evaluation.quality(), measure))
    tips = [f"{row.low:.2f} to {row.high:.2f}: {getattr(row, measure):.3g}" for row in table.itertuples()]
    marks = {
        "level": Rule(y=[level], colour=MUTED, label="ideal" if measure in _IDEAL else "all rows"),
        "line": Line(table["median"], table[measure], colour=ACCENT),
        "bins": Points(table["median"], table[measure], 7, colour=ACCENT, tips=tips),
    }
    limits = span([*table[measure], level, *([] if measure in _IDEAL else [0])], pad=0.1)
    return Chart(marks, Axis(evaluation.band), Axis(label, limits))


@figure
def row_density(
    densities: Predictions | Mapping[str, Predictions], truth: float | None = None, name: str = "redshift"
) -> Chart:
    """One row's density, with its 68% interval.

    Parameters
    ----------
    densities : Predictions of one row, or several by name
        Of several, as from `ConditionalEvaluation.narrowing`, the last is the main one.
    truth : float, optional
    name : str
        What is predicted.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:600], ["g", "r"], predict="redshift").evaluation()
    >>> figure = pdfe.plots.row_density(evaluation.narrowing(0), evaluation.truth[0])
    """
    *earlier, (label, main) = densities.items() if isinstance(densities, Mapping) else [("", densities)]
    marks: dict[str, Mark] = {}
    for number, (_, each) in enumerate(earlier, 1):
        alpha = 0.3 + 0.6 * number / len(earlier)
        marks[f"step {number}"] = Line(
            each.nodes, each.densities[0], 1.2, colour=SKY, alpha=alpha, label="fewer filters"
        )
    low, high = main.interval(0.68)[0]
    inside = np.concatenate([[low], main.nodes[(main.nodes > low) & (main.nodes < high)], [high]])
    marks["interval"] = band(inside, 0, main.pdf(inside)[0], 0.25, colour=ACCENT, label="68%")
    marks["density"] = Line(main.nodes, main.densities[0], colour=ACCENT, label=label)
    marks["truth"] = Rule(
        x=[] if truth is None else [truth], width=1.5, label="" if truth is None else "true"
    )
    shown = [main, *(each for _, each in earlier)]
    limits = span(
        [*(end for each in shown for end in each.interval(0.998)[0]), *([] if truth is None else [truth])]
    )
    top = 1.08 * max(each.densities[0].max() for each in shown)
    return Chart(marks, Axis(name, limits), Axis("density", (0, top)))


@figure
def predictor_sizes(ranked: Iterable[PredictingSubset], measure: str = "cde_loss") -> Chart:
    """A measure of quality against the number of filters, with a line through the top subset of each size.

    Parameters
    ----------
    ranked : iterable of PredictingSubset
    measure : str
        As for `quality_by_magnitude`.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> analysis = pdfe.Analysis(pdfe.sample_catalogue()[:600], ["g", "r"], predict="redshift")
    >>> figure = pdfe.plots.predictor_sizes(analysis.ranked_subsets())
    """
    label, subsets = _label(measure), sorted(ranked, key=lambda subset: -subset.quality.cde_loss)
    sizes = [len(subset.filters) for subset in subsets]
    values = [getattr(subset.quality, measure) for subset in subsets]
    best = dict(sorted(dict(zip(sizes, values, strict=True)).items()))
    tips = [f"{subset.name}: {value:.3g}" for subset, value in zip(subsets, values, strict=True)]
    marks = {
        "best": Line(list(best), list(best.values()), colour=ACCENT),
        "subsets": Points(sizes, values, 6, colour=ACCENT, alpha=0.6, tips=tips),
    }
    ticks = {float(size): str(size) for size in best}
    return Chart(marks, Axis("number of filters", (0.5, max(sizes) + 0.5), ticks=ticks), Axis(label))


def _label(measure: str) -> str:
    if measure not in MEASURES:
        raise InputError(f"The measure is one of {quoted(list(MEASURES))}, not {measure!r}.")
    return MEASURES[measure]
