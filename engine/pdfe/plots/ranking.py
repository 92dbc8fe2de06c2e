"""Plots of the filter ranking and of the variable orders."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from pdfe.classification import ranking
from pdfe.classification.ranking import RankedSubset, Subset
from pdfe.core.overview import span
from pdfe.density.orders import OrderStudy
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Chart, Line, Mark, Points, Rule, segments
from pdfe.plots.style import ACCENT, AMBER, INK, MUTED, PINK, SERIES, SKY

Ranking = Iterable[Subset]
_CURVE_COLOURS = (ACCENT, AMBER, PINK, SKY, *SERIES[:3], INK)
MOST_CURVES = len(_CURVE_COLOURS)
_LEAST_FPR = 1e-3


@figure
def subset_rocs(
    ranked: Ranking, names: Sequence[str] | None = None, rivals: Ranking = (), rival_name: str = "rival"
) -> Chart:
    """The ROC curves of some subsets of the filters, each with a dot at its threshold.

    Parameters
    ----------
    ranked : iterable of RankedSubset
    names : sequence of str, optional
        The subsets to draw, at most eight, by their names in the ranking. By default, the best three.
    rivals : iterable of RankedSubset
        Another estimator's ranking. Its curves for the same subsets are dashed.
    rival_name : str
        That estimator's name in the legend.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> ranked = pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]).ranked_subsets()
    >>> figure = pdfe.plots.subset_rocs(ranked)
    """
    best_first = {row.name: row for row in sorted(_ranked(ranked), key=lambda row: -row.selection_auc)}
    rows = [best_first[name] for name in names or list(best_first)[:3]]
    marks: dict[str, Mark] = {}
    others = {row.filters: row for row in _ranked(rivals)}
    for number, (row, colour) in enumerate(zip(rows, _CURVE_COLOURS, strict=False)):
        if rival := others.get(row.filters):
            marks[f"rival {number}"] = _curve(rival, colour=colour, dash="dashed", width=1.2)
        marks[f"curve {number}"] = _curve(row, colour=colour, label=row.name)
    at = [row.measures for row in rows[:MOST_CURVES]]
    marks["thresholds"] = Points(
        [measures.fpr for measures in at],
        [measures.recall for measures in at],
        size=6,
        tips=[f"{row.name}: AUC {row.auc:.4f}" for row in rows[:MOST_CURVES]],
    )
    marks["rivals' key"] = Line([], [], colour=MUTED, dash="dashed", label=rival_name if others else "")
    ticks = {0.001: "0.1%", 0.01: "1%", 0.1: "10%", 1: "100%"}
    return Chart(
        marks, Axis("false positive rate", (_LEAST_FPR, 1), True, ticks), Axis("completeness", (0, 1))
    )


def _ranked(subsets: Ranking) -> list[RankedSubset]:
    """Without those that could not be fitted."""
    return [subset for subset in subsets if isinstance(subset, RankedSubset)]


def _curve(row: RankedSubset, **style: Any) -> Line:
    return Line(row.roc.fpr.clip(_LEAST_FPR / 2), row.roc.tpr, **style)


@figure
def subset_sizes(ranked: Ranking | Mapping[str, Ranking]) -> Chart:
    """Test AUC against the number of filters, with a line through the top subset of each size.

    Parameters
    ----------
    ranked : iterable of RankedSubset, or a mapping
        One ranking, or those of two estimators by their names.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> ranked = pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]).ranked_subsets()
    >>> figure = pdfe.plots.subset_sizes(ranked)
    """
    named = ranked if isinstance(ranked, Mapping) else {"": ranked}
    rankings = {name: _ranked(rows) for name, rows in named.items()}
    marks: dict[str, Mark] = {}
    for number, ((name, rows), colour) in enumerate(zip(rankings.items(), (ACCENT, MUTED), strict=False)):
        sizes = np.array([len(row.filters) for row in rows]) + 0.2 * (number - (len(rankings) - 1) / 2)
        tips = [f"{row.name}: {row.auc:.4f}" for row in rows]
        aucs = np.array([row.auc for row in rows])
        best = {sizes[i]: aucs[i] for i in np.argsort([row.selection_auc for row in rows])}
        label = name if len(rankings) > 1 else ""
        marks[f"best {number}"] = Line(sorted(best), [best[size] for size in sorted(best)], colour=colour)
        marks[f"subsets {number}"] = Points(
            sizes, aucs, size=6, colour=colour, alpha=0.6, tips=tips, label=label
        )
    most = max(len(row.filters) for rows in rankings.values() for row in rows)
    ticks = {float(size): str(size) for size in range(1, most + 1)}
    return Chart(marks, Axis("number of filters", (0.5, most + 0.5), ticks=ticks), Axis("test AUC"))


@figure
def filter_gains(ranked: Ranking) -> Chart:
    """What each filter adds to the AUC when it comes last, with its 95% interval.

    It is added to the best of the largest subsets that were ranked both with and without it.

    Parameters
    ----------
    ranked : iterable of RankedSubset

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> ranked = pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]).ranked_subsets()
    >>> figure = pdfe.plots.filter_gains(ranked)
    """
    rows = _ranked(ranked)
    merit = {row.name: row.selection_auc for row in rows}
    gains = ranking.filter_gains(rows)
    gains = gains.assign(merit=gains["added_to"].map(merit)).sort_values(["n_others", "merit"])
    last = gains.drop_duplicates("filter", keep="last").sort_values("gain")
    places = np.arange(len(last))
    tips = [f"{row.filter} added to {row.added_to}: {row.gain:+.4f}" for row in last.itertuples()]
    marks = {
        "zero": Rule(x=[0], colour=MUTED),
        "intervals": _bars(last["low"], last["high"]),
        "gains": Points(last["gain"], places, size=8, colour=ACCENT, tips=tips),
    }
    limits = span([0, *last["low"], *last["high"]], pad=0.08)
    return Chart(marks, Axis("gain in test AUC", limits), _named_rows("", list(last["filter"])))


@figure
def orders(study: OrderStudy, default_name: str = "default") -> Chart:
    """The held-out log density of each order of the variables, with the scatter between resamples.

    Parameters
    ----------
    study : OrderStudy
        From `pdfe.compare_orders`.
    default_name : str
        The legend's name for the estimator that was given no order.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> X = pdfe.sample_catalogue()[["g", "r"]].dropna()[:500]
    >>> figure = pdfe.plots.orders(pdfe.compare_orders(X))
    """
    table = study.table()[::-1]
    mean, scatter, default = table["log_density"], table["scatter"], study.default.mean()
    marks = {
        "default": Rule(x=[default], width=1.5, label=default_name),
        "scatter": _bars(mean - scatter, mean + scatter, label="scatter between resamples"),
        "orders": Points(mean, np.arange(len(table)), size=8, colour=ACCENT, tips=list(table["order"])),
    }
    limits = span([default, *(mean - scatter), *(mean + scatter)], pad=0.06)
    return Chart(
        marks, Axis("held-out log density (nats)", limits), _named_rows("order", list(table["order"]))
    )


def _bars(low: Sequence[float], high: Sequence[float], label: str = "") -> Line:
    places = np.arange(len(low))
    return segments(low, places, high, places, colour=ACCENT, alpha=0.6, label=label)


def _named_rows(label: str, names: list[str]) -> Axis:
    short = [name if len(name) <= 36 else f"{name[:35]}…" for name in map(str, names)]
    return Axis(
        label, (-0.6, len(names) - 0.4), ticks={float(place): name for place, name in enumerate(short)}
    )
