"""The plots of Errors: a deconvolution at any of its iterations, on axes that stand still."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from pdfe import grids
from pdfe.classification.evaluation import Evaluation
from pdfe.core.validation import Floats
from pdfe.deconvolution.edr import EDR
from pdfe.deconvolution.fitted import Estimate
from pdfe.deconvolution.noisy import NoisyTable
from pdfe.plots.chart import Axis, Chart, Line, Lines, Mark, Points, Polygons, band, bars, joined, span
from pdfe.plots.contours import contours
from pdfe.plots.style import ACCENT, AMBER, INK, MUTED

BEFORE, AFTER = AMBER, ACCENT
_ENCLOSED = (0.95, 0.85, 0.68, 0.45, 0.2)
_OUTLINED = (0.95, 0.68)
_CELLS, _MOST_ROWS, _MOST_PULLED = 100, 200_000, 400


class Frame(NamedTuple):
    """One iteration. The last two are None for one variable."""

    curve: Floats  # the density of the last plotted variable
    positions: Floats  # of the pulled points
    contours: dict[str, Mark] | None
    regression: Estimate | None


class Film:
    """A fitted `model` of `data`, seen along one or two `axes`: by label, weights on the columns."""

    def __init__(self, model: EDR, data: NoisyTable, axes: Mapping[str, ArrayLike]) -> None:
        self.model, self.last = model, model.n_iter_
        self.frame = cache(self._frame)
        self._matrix, self._seen = np.array([*axes.values()], np.float64), model.combine(axes)
        self._flat = len(axes) == 1
        rows = data.subset(_MOST_ROWS)
        self._rows, self._pulled = rows.combine(axes), rows.subset(_MOST_PULLED)
        self._observed = self._pulled.combine(axes)
        self._cells = grids.span(self._rows.observed, _CELLS, tail=0.004)
        self._axes = [Axis(label, (at[0], at[-1])) for label, at in zip(axes, self._cells, strict=True)]
        self._line = np.linspace(self._cells[-1][0], self._cells[-1][-1], 400)
        self._given = np.linspace(*span(self._rows.observed.iloc[:, 0], pad=0, tail=0.005), 120)
        self._true_curve, self._true_contours = self._truth()

    def distribution(self, step: int) -> Chart:
        """The paper's Figure 1."""
        first, now = self.frame(0).curve, self.frame(step).curve
        marks = {
            **self._true_curve,
            "before": Line(self._line, first, colour=BEFORE, label="before"),
            "after": Line(self._line, now, colour=AFTER, width=2.5, label=self.name(step)),
        }
        peaks = [
            first,
            self.frame(self.last).curve,
            *(mark.extent()[1] for mark in self._true_curve.values()),
        ]
        return Chart(marks, self._axes[-1], Axis("density", (0, 1.1 * max(map(np.max, peaks)))))

    def plane(self, step: int, colour: str) -> Chart:
        """Contours that enclose fixed shares of the probability."""
        marks = {
            name: replace(mark, colour=colour) for name, mark in (self.frame(step).contours or {}).items()
        }
        return Chart(marks | self._true_contours, *self._axes)

    def pulled(self, step: int) -> Chart:
        """Objects joined to where the estimate puts them. With one variable, y is their error."""
        start, end = self._observed.observed.to_numpy(), self.frame(step).positions
        axes = self._axes
        if self._flat:
            errors = np.sqrt(self._observed.errors[:, 0])
            start, end = np.hstack([start, errors]), np.hstack([end, errors])
            axes = [axes[0], Axis("error", span(errors, tail=0.005))]
        x, y = (joined(np.column_stack(pair)) for pair in zip(start.T, end.T, strict=True))
        marks = {
            "pulls": Line(x, y, colour=MUTED, width=0.7, alpha=0.45),
            "observed": Points(
                start[:, 0], start[:, 1], colour=BEFORE, size=3.5, alpha=0.8, label="observed"
            ),
            "moved": Points(end[:, 0], end[:, 1], colour=AFTER, size=3.5, alpha=0.9, label="deconvolved"),
        }
        return Chart(marks, *axes)

    def regression(self, step: int) -> Chart:
        """The mean of y given x with its ±2σ band, over the outline of the band before."""
        first = self._fit(0)
        outline = joined([self._given] * 2), joined(first.band())
        marks = {"band before": Line(*outline, colour=BEFORE, width=1.5, label="before")}
        return Chart(marks | self._regression(step, AFTER, self.name(step)), *self._axes)

    def fitted_points(self, step: int, colour: str) -> Chart:
        """The paper's Figure 2: the regression through the objects, as they stand at this step."""
        x, y = self.frame(step).positions.T
        marks = {
            "pulls": self.pulled(step).marks["pulls"],
            **self._regression(step, colour, "mean ± 2σ"),
            "moved": Points(x, y, colour=colour, size=5, alpha=0.9, label="objects"),
        }
        return Chart(marks, *self._axes)

    def name(self, step: int) -> str:
        return "after" if step == self.last else f"step {step}"

    def _fit(self, step: int) -> Estimate:
        regression = self.frame(step).regression
        assert regression is not None, "a regression needs two axes"
        return regression

    def _regression(self, step: int, colour: str, label: str) -> dict[str, Mark]:
        fit, marks = self._fit(step), dict[str, Mark]()
        marks["band"] = band(self._given, *fit.band(), colour=colour)
        marks["mean"] = Line(self._given, fit.mean, colour=colour, width=2.5, label=label)
        if curve := self._rows.curve:
            marks["truth"] = Line(self._given, curve(self._given), width=1.5, dash="dashed", label="truth")
        return marks

    def _frame(self, step: int) -> Frame:
        model, pulled = self._seen.at(step), self._pulled
        curve = model.marginal([len(self._axes) - 1]).pdf(self._line)
        # A step moves each object by the estimate that the step before it left.
        moved = (
            self.model.at(step - 1).deconvolve(pulled.observed, pulled.errors).mean
            if step
            else pulled.observed
        )
        positions = np.asarray(moved) @ self._matrix.T
        if self._flat:
            return Frame(curve, positions, None, None)
        grid = grids.cross_section(model, [0, 1], [0, 0], self._cells)
        found = contours(_with_coverage(grid), _ENCLOSED)
        marks: dict[str, Mark] = {
            "areas": Polygons(
                *_paths([area for each in found for area in each.areas]), alpha=0.2, label="estimate"
            ),
            "lines": Lines(
                *_paths([line for each in found if each.enclosed in _OUTLINED for line in each.lines])
            ),
        }
        return Frame(curve, positions, marks, model.regression(1, self._given))

    def _truth(self) -> tuple[dict[str, Mark], dict[str, Mark]]:
        """The true density of the last variable, and the true contours, as far as they are known."""
        rows, line = self._rows, self._line
        if rows.curve is not None and self._flat:
            return {"truth": band(line, 0, rows.curve(line), colour=MUTED, alpha=0.25, label="truth")}, {}
        if rows.true is None:
            return {}, {}
        true = rows.true.to_numpy()
        edges = np.linspace(line[0], line[-1], int(np.clip(len(true) ** 0.5, 10, 90)))
        heights = np.histogram(true[:, -1], edges)[0] / len(true) / (edges[1] - edges[0])
        curve: dict[str, Mark] = {"truth": bars(edges, heights, colour=MUTED, alpha=0.25, label="truth")}
        if self._flat:
            return curve, {}
        widths = [at[1] - at[0] for at in self._cells]
        sides = [
            np.append(at, at[-1] + width) - width / 2 for at, width in zip(self._cells, widths, strict=True)
        ]
        counts = gaussian_filter(np.histogramdd(true, sides)[0], 8 * len(true) ** -0.18)
        found = contours(
            _with_coverage(grids.Grid(self._cells, counts / len(true) / np.prod(widths))), _OUTLINED
        )
        lines = _paths([line for each in found for line in each.lines])
        return curve, {"truth": Lines(*lines, colour=INK, width=1.2, dash="dashed", label="truth")}


def roc_chart(ignored: Evaluation, used: Evaluation) -> Chart:
    marks: dict[str, Mark] = {"chance": Line([0, 1], [0, 1], colour=MUTED, width=1, dash="dotted")}
    for name, evaluation, colour in [("ignored", ignored, BEFORE), ("used", used, AFTER)]:
        roc = evaluation.roc.thinned()
        marks[name] = Line(roc.fpr, roc.tpr, colour=colour, label=f"errors {name}: {evaluation.auc:.3f}")
    return Chart(marks, Axis("false positive rate", (-0.02, 1.02)), Axis("true positive rate", (0, 1.03)))


def _with_coverage(grid: grids.Grid) -> grids.Grid:
    """The grid, knowing how much probability it holds. Its cells can overrate a ridge that is thinner."""
    cell = np.prod([axis[1] - axis[0] for axis in grid.axes])
    return replace(grid, coverage=float(np.clip(grid.values.sum() * cell, 0, 1)))


def _paths(paths: Sequence[Floats]) -> tuple[list[Floats], list[Floats]]:
    return [path[:, 0] for path in paths], [path[:, 1] for path in paths]
