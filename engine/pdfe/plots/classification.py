"""How well a classifier does on its test rows, at one threshold on the density ratio."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pdfe.classification.evaluation import Evaluation
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Boxes, Chart, Line, Mark, Points, Rule, Text, band, bars, steps
from pdfe.plots.style import ACCENT, INK, MUTED, PAPER, SERIES, Palette, tint

_SHARE = (0.0, 1.03)
_RATIO = (-0.02, 1.02)
_LEAST_SELECTED = 20  # the purity of fewer rows is noise
CHANCE = Line([0, 1], [0, 1], colour=MUTED, width=1, dash="dotted")
ROC_AXES = Axis("false positive rate", _RATIO), Axis("true positive rate", _SHARE)


@figure
def roc(evaluation: Evaluation, threshold: float | None = None) -> Chart:
    """The ROC curve, with the operating point (the paper's Figure 6, left).

    Parameters
    ----------
    evaluation : Evaluation
    threshold : float, optional
        The ratio to mark. By default it is the classifier's own.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]).evaluation()
    >>> figure = pdfe.plots.roc(evaluation)
    """
    curve, best, now = evaluation.roc.thinned(), evaluation.at(), evaluation.at(threshold)
    marks = {
        "area": band(curve.fpr, 0, curve.tpr, colour=ACCENT, alpha=0.08),
        "chance": CHANCE,
        "curve": Line(curve.fpr, curve.tpr, colour=ACCENT, label=f"AUC {evaluation.auc:.3f}"),
        "best": Line([best.fpr] * 2, [best.fpr, best.recall], colour=MUTED, width=1.5, label="best J"),
        "threshold": Points([now.fpr], [now.recall], size=9, label="threshold"),
    }
    return Chart(marks, *ROC_AXES)


@figure
def youden_j(evaluation: Evaluation, threshold: float | None = None, prior: float | None = None) -> Chart:
    """Youden's J, recall and purity against the threshold (the paper's Figure 6, right).

    Parameters
    ----------
    evaluation : Evaluation
    threshold : float, optional
        The ratio to mark. By default it is the classifier's own.
    prior : float, optional
        The target's share of all objects, for the purity.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]).evaluation()
    >>> figure = pdfe.plots.youden_j(evaluation, prior=0.02)
    """
    curve, best, truth = evaluation.roc.thinned(), evaluation.at(), evaluation.truth
    enough = curve.tpr * truth.sum() + curve.fpr * (~truth).sum() >= _LEAST_SELECTED
    purity = evaluation.purity(curve.tpr[enough], curve.fpr[enough], prior)
    marks = {
        "completeness": Line(curve.thresholds, curve.tpr, 1.5, "dashed", colour=MUTED, label="recall"),
        "purity": Line(curve.thresholds[enough], purity, 1.5, "dotted", label="purity"),
        "j": Line(curve.thresholds, curve.j, colour=ACCENT, label="J"),
        "best": Points([best.threshold], [best.j], size=8, colour=ACCENT, label="best J"),
        "threshold": _threshold_line(evaluation, threshold),
    }
    return Chart(marks, Axis("threshold on the ratio", _RATIO), Axis("share", _SHARE))


@figure
def ratios(
    evaluation: Evaluation, threshold: float | None = None, palette: Mapping[Any, str] | None = None
) -> Chart:
    """A histogram of the density ratio for each class.

    Parameters
    ----------
    evaluation : Evaluation
    threshold : float, optional
        The ratio to mark. By default it is the classifier's own.
    palette : mapping, optional
        A colour for each class.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]).evaluation()
    >>> figure = pdfe.plots.ratios(evaluation, threshold=0.7)
    """
    classes = evaluation.classifier.members_
    palette = palette or Palette(classes)
    edges, floor, peak = np.linspace(0, 1, 41), 0.6, 1
    marks: dict[str, Mark] = {}
    for place, (name, members) in enumerate(list(classes.items())[: len(SERIES)]):
        counts = np.histogram(evaluation.ratio[np.isin(evaluation.labels, members)], edges)[0]
        heights, peak, colour = np.maximum(counts, floor), max(peak, counts.max()), palette[name]
        marks[f"area {place}"] = bars(edges, heights, floor, colour=colour, alpha=0.15)
        marks[f"class {place}"] = Line(*steps(edges, heights, floor), 1.5, colour=colour, label=str(name))
    marks["threshold"] = _threshold_line(evaluation, threshold)
    return Chart(marks, Axis("density ratio", _RATIO), Axis("test rows", (floor, 1.6 * peak), log=True))


@figure
def confusion(evaluation: Evaluation, threshold: float | None = None) -> Chart:
    """The confusion matrix: test rows, and their share of each true class.

    Parameters
    ----------
    evaluation : Evaluation
    threshold : float, optional
        The least ratio that is selected. By default it is the classifier's own.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> evaluation = pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"]).evaluation()
    >>> figure = pdfe.plots.confusion(evaluation)
    """
    measures, target = evaluation.at(threshold), str(evaluation.classifier.target_)
    counts = np.array([measures.tp, measures.fn, measures.fp, measures.tn])
    shares = counts / np.repeat([measures.tp + measures.fn, measures.fp + measures.tn], 2)
    x, y = np.array([0, 1, 0, 1]), np.array([1, 1, 0, 0])
    inks = [PAPER if share > 0.6 else INK for share in shares]
    shades = [tint(ACCENT, 0.06 + 0.94 * share) for share in shares]
    marks = {
        "cells": Boxes(x - 0.49, x + 0.49, y - 0.48, y + 0.48, colour=shades),
        "counts": Text(x, y + 0.1, [f"{count:,.0f}" for count in counts], size=18, colour=inks),
        "shares": Text(x, y - 0.18, [f"{share:.1%}" for share in shares], size=12, colour=inks),
    }
    name = target if len(target) <= 12 else f"{target[:11]}…"
    return Chart(
        marks,
        Axis("predicted", (-0.5, 1.5), ticks={0: name, 1: "other"}),
        Axis("true class", (-0.5, 1.5), ticks={1: name, 0: "other"}),
    )


@figure
def completeness(
    evaluation: Evaluation,
    by: ArrayLike,
    threshold: float | None = None,
    label: str | None = None,
    palette: Mapping[Any, str] | None = None,
) -> Chart:
    """The share of the target that is found, in bins of a quantity such as magnitude or redshift.

    Parameters
    ----------
    evaluation : Evaluation
    by : array-like
        The quantity, for each row that was evaluated or for each test row.
    threshold : float, optional
        The least ratio that is selected. By default it is the classifier's own.
    label : str, optional
        For the x axis. By default it is the name of `by`.
    palette : mapping, optional
        A colour for each class.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> analysis = pdfe.Analysis(pdfe.sample_catalogue()[:1000], ["g", "r"])
    >>> figure = pdfe.plots.completeness(analysis.evaluation(), analysis.selection().rows["redshift"])
    """
    bins, target = evaluation.completeness(by, threshold, bins=16), evaluation.classifier.target_
    colour = (palette or Palette([target]))[target]
    heights = 0.3 * bins["count"] / bins["count"].max()
    marks = {
        "targets": Boxes(bins["left"], bins["right"], 0, heights, colour=MUTED, alpha=0.2, label="test rows"),
        "interval": band(bins["centre"], bins["low"], bins["high"], colour=colour, label="68% interval"),
        "completeness": Line(bins["centre"], bins["completeness"], colour=colour),
        "bins": Points(bins["centre"], bins["completeness"], size=5, colour=colour),
    }
    return Chart(marks, Axis(label or str(getattr(by, "name", ""))), Axis("completeness", _SHARE))


def _threshold_line(evaluation: Evaluation, threshold: float | None) -> Rule:
    return Rule(
        x=evaluation.classifier.threshold_ if threshold is None else threshold, width=1.5, dash="solid"
    )
