"""The plots of Classify. Those of the ratio are made once; `with_threshold` then marks the threshold."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from pdfe.classification.evaluation import Evaluation, Measures
from pdfe.plots.chart import Axis, Boxes, Chart, Line, Mark, Points, Rule, Text, band, bars, moving, steps
from pdfe.plots.style import ACCENT, INK, MUTED, PAPER, tint

_SHARE = (0.0, 1.03)
_RATIO = (-0.02, 1.02)


def roc_chart(evaluation: Evaluation) -> Chart:
    """The paper's Figure 6, left."""
    roc = evaluation.roc.thinned()
    best = evaluation.at()
    marks = {
        "area": band(roc.fpr, 0, roc.tpr, colour=ACCENT, alpha=0.08),
        "chance": Line([0, 1], [0, 1], colour=MUTED, width=1, dash="dotted"),
        "curve": Line(roc.fpr, roc.tpr, colour=ACCENT, label=f"AUC {evaluation.auc:.3f}"),
        "best": Line([best.fpr] * 2, [best.fpr, best.recall], colour=MUTED, width=1.5, label="best J"),
    }
    return Chart(marks, Axis("false positive rate", _RATIO), Axis("true positive rate", _SHARE))


def with_operating_point(chart: Chart, measures: Measures) -> Chart:
    point = Points([measures.fpr], [measures.recall], size=9, label="threshold", moves=True)
    return replace(chart, marks={**chart.marks, "threshold": point})


def j_chart(evaluation: Evaluation, prior: float | None = None) -> Chart:
    """The paper's Figure 6, right, with what J leaves out: purity."""
    roc, best = evaluation.roc.thinned(), evaluation.at()
    selected = (
        roc.tpr * evaluation.truth.sum() + roc.fpr * (~evaluation.truth).sum()
    ) >= 20  # fewer are noise
    purity = evaluation.purity(roc.tpr[selected], roc.fpr[selected], prior)
    marks = {
        "completeness": Line(roc.thresholds, roc.tpr, colour=MUTED, width=1.5, dash="dashed", label="recall"),
        "purity": Line(
            roc.thresholds[selected], purity, colour=INK, width=1.5, dash="dotted", label="purity"
        ),
        "j": Line(roc.thresholds, roc.j, colour=ACCENT, label="J"),
        "best": Points([best.threshold], [best.j], size=8, colour=ACCENT, label="best J"),
    }
    return Chart(marks, Axis("threshold on the ratio", _RATIO), Axis("share", _SHARE))


def ratio_chart(evaluation: Evaluation, palette: Mapping[Any, str]) -> Chart:
    edges, floor, marks, peak = np.linspace(0, 1, 41), 0.6, dict[str, Mark](), 1
    for place, (name, members) in enumerate(list(evaluation.classifier.members_.items())[:6]):
        counts = np.histogram(evaluation.ratio[np.isin(evaluation.labels, members)], edges)[0]
        heights, peak = np.maximum(counts, floor), max(peak, counts.max())
        marks[f"area {place}"] = bars(edges, heights, floor, colour=palette[name], alpha=0.15)
        marks[f"class {place}"] = Line(
            *steps(edges, heights, floor), colour=palette[name], width=1.5, label=str(name)
        )
    return Chart(marks, Axis("density ratio", _RATIO), Axis("test rows", (floor, 1.6 * peak), log=True))


def with_threshold(chart: Chart, threshold: float) -> Chart:
    return replace(
        chart, marks={**chart.marks, "threshold": Rule(x=threshold, width=1.5, dash="solid", moves=True)}
    )


def confusion_chart(measures: Measures, target: Any) -> Chart:
    counts = np.array([measures.tp, measures.fn, measures.fp, measures.tn])
    shares = counts / np.repeat([measures.tp + measures.fn, measures.fp + measures.tn], 2)
    x, y = np.array([0, 1, 0, 1]), np.array([1, 1, 0, 0])
    inks = [PAPER if share > 0.6 else INK for share in shares]
    shades = [tint(ACCENT, 0.06 + 0.94 * share) for share in shares]
    marks = {
        "cells": Boxes(x - 0.49, x + 0.49, y - 0.48, y + 0.48, colour=shades),
        "counts": Text(x, y + 0.1, [f"{count:,}" for count in counts], size=18, colour=inks),
        "shares": Text(x, y - 0.18, [f"{share:.1%}" for share in shares], size=12, colour=inks),
    }
    name = str(target) if len(str(target)) <= 12 else f"{str(target)[:11]}…"
    return Chart(
        moving(marks),
        Axis("predicted", (-0.5, 1.5), ticks={0: name, 1: "other"}),
        Axis("true class", (-0.5, 1.5), ticks={1: name, 0: "other"}),
    )


def completeness_chart(evaluation: Evaluation, by: Any, threshold: float, label: str, colour: str) -> Chart:
    """The share of the target that is selected, against `by`: a value for each test row."""
    bins = evaluation.completeness(by, threshold, bins=16)
    heights = 0.3 * bins["count"] / bins["count"].max()
    marks = {
        "targets": Boxes(bins["left"], bins["right"], 0, heights, colour=MUTED, alpha=0.2, label="test rows"),
        "interval": band(bins["centre"], bins["low"], bins["high"], colour=colour, label="68% interval"),
        "completeness": Line(bins["centre"], bins["completeness"], colour=colour),
        "bins": Points(bins["centre"], bins["completeness"], size=5, colour=colour),
    }
    return Chart(moving(marks), Axis(label), Axis("completeness", _SHARE))
