"""A deconvolution at any of its steps, on axes that stand still. Step 0 ignores the errors."""

from dataclasses import replace

import numpy as np

from pdfe.classification.evaluation import Evaluation
from pdfe.core.overview import span
from pdfe.errors import InputError
from pdfe.inspection.deconvolution import Deconvolution
from pdfe.plots.base import figure
from pdfe.plots.chart import Axis, Chart, Line, Mark, Points, band, bars, joined, segments
from pdfe.plots.classification import CHANCE, ROC_AXES
from pdfe.plots.contours import contours, layers, strokes
from pdfe.plots.dots import rows_of
from pdfe.plots.style import ACCENT, AMBER, MUTED

BEFORE, AFTER = AMBER, ACCENT
_FILLED, _OUTLINED = (0.95, 0.85, 0.68, 0.45, 0.2), (0.95, 0.68)


@figure
def deconvolved_curve(deconvolution: Deconvolution, step: int | None = None) -> Chart:
    """The density of the last plotted variable, before and after (the EDR paper's Figure 1).

    Parameters
    ----------
    deconvolution : Deconvolution
    step : int, optional
        The iteration. By default, the last.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.deconvolved_curve(pdfe.Deconvolution.of_example("three_peaks"))
    """
    x, data = deconvolution.line, deconvolution.plotted
    first, last = deconvolution.curve(0), deconvolution.curve()
    marks: dict[str, Mark] = {}
    if data.curve is not None and len(deconvolution.axes) == 1:
        marks["truth"] = band(x, 0, data.curve(x), colour=MUTED, alpha=0.25, label="truth")
    elif data.true is not None:
        true = data.true.iloc[:, -1]
        edges = np.linspace(x[0], x[-1], int(np.clip(len(true) ** 0.5, 10, 90)))
        shares = np.histogram(true, edges, weights=deconvolution.shares)[0]
        marks["truth"] = bars(edges, shares / np.diff(edges), colour=MUTED, alpha=0.25, label="truth")
    top = max(map(np.max, [first, last, *(mark.extent()[1] for mark in marks.values())]))
    marks["before"] = Line(x, first, colour=BEFORE, label="before")
    marks["after"] = Line(x, deconvolution.curve(step), 2.5, colour=AFTER, label=_name(deconvolution, step))
    return Chart(marks, _axes(deconvolution)[-1], Axis("density", (0, 1.1 * top)))


@figure
def deconvolved_plane(deconvolution: Deconvolution, step: int | None = None) -> Chart:
    """The density of two variables. Its lines enclose 68% and 95% of the probability.

    Parameters
    ----------
    deconvolution : Deconvolution
    step : int, optional
        The iteration: 0 ignores the errors. By default, the last.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.deconvolved_plane(pdfe.Deconvolution.of_example("sine"), step=0)
    """
    axes, colour = _plane_axes(deconvolution), BEFORE if step == 0 else AFTER
    found = contours(deconvolution.grid(step), _FILLED)
    lines = [line for each in found if each.enclosed in _OUTLINED for line in each.lines]
    marks: dict[str, Mark] = {
        "areas": layers((each.areas for each in found), colour=colour, alpha=0.2, label="estimate"),
        "lines": strokes(lines, width=1.5, colour=colour),
    }
    if (truth := deconvolution.true_grid) is not None:
        lines = [line for each in contours(truth, _OUTLINED) for line in each.lines]
        marks["truth"] = strokes(lines, width=1.2, dash="dashed", label="truth")
    return Chart(marks, *axes, step_title(deconvolution, step), rows=rows_of(deconvolution.objects, [0, 1]))


@figure
def pulled_objects(deconvolution: Deconvolution, step: int | None = None) -> Chart:
    """Up to 400 objects, joined to where the estimate puts them. With one variable, y is their error.

    Parameters
    ----------
    deconvolution : Deconvolution
    step : int, optional
        The iteration. By default, the last.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.pulled_objects(pdfe.Deconvolution.of_example("sine"))
    """
    start, end, axes = deconvolution.places(0), deconvolution.places(step), _axes(deconvolution)
    rows = rows_of(deconvolution.objects, [0, 1]) if axes[1:] else None
    if len(axes) == 1:
        errors = np.sqrt(deconvolution.followed.combine(deconvolution.axes).errors[:, 0])
        start, end = np.hstack([start, errors]), np.hstack([end, errors])
        axes.append(Axis("error", span(errors, tail=0.005)))
    marks = {
        "pulls": segments(*start.T, *end.T, colour=MUTED, width=0.7, alpha=0.45),
        "observed": Points(start[:, 0], start[:, 1], 3.5, colour=BEFORE, alpha=0.8, label="observed"),
        "moved": Points(end[:, 0], end[:, 1], 3.5, colour=AFTER, alpha=0.9, label="deconvolved"),
    }
    return Chart(marks, axes[0], axes[1], rows=rows)


@figure
def deconvolved_regression(
    deconvolution: Deconvolution, step: int | None = None, objects: bool = False
) -> Chart:
    """The mean of y given x, with its ±2σ band (the EDR paper's Figure 2).

    Parameters
    ----------
    deconvolution : Deconvolution
    step : int, optional
        The iteration: 0 ignores the errors. By default, the last.
    objects : bool
        Whether to draw the objects as they stand at this step, in place of the outline of the band before.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> figure = pdfe.plots.deconvolved_regression(pdfe.Deconvolution.of_example("sine"), objects=True)
    """
    axes, x, fit = _plane_axes(deconvolution), deconvolution.given, deconvolution.regression(step)
    colour = BEFORE if objects and step == 0 else AFTER
    label = "mean ± 2σ" if objects else _name(deconvolution, step)
    marks: dict[str, Mark] = {"band": band(x, *fit.band(), colour=colour)}
    marks["mean"] = Line(x, fit.mean, colour=colour, width=2.5, label=label)
    if curve := deconvolution.plotted.curve:
        marks["truth"] = Line(x, curve(x), width=1.5, dash="dashed", label="truth")
    if not objects:
        outline = joined([x, x]), joined(deconvolution.regression(0).band())
        return Chart({"band before": Line(*outline, 1.5, colour=BEFORE, label="before"), **marks}, *axes)
    pulled = pulled_objects.chart(deconvolution, step).marks
    moved = replace(pulled["moved"], colour=colour, label="objects")
    return Chart({"pulls": pulled["pulls"], **marks, "moved": moved}, *axes, step_title(deconvolution, step))


@figure
def error_rocs(ignoring: Evaluation, using: Evaluation) -> Chart:
    """The ROC curves of a classifier that ignores the errors and of one that uses them.

    Parameters
    ----------
    ignoring, using : Evaluation
        As `pdfe.compare_errors` gives them.

    Returns
    -------
    holoviews.Overlay

    Examples
    --------
    >>> import pdfe
    >>> analysis = pdfe.Analysis(pdfe.sample_catalogue()[:300], ["g", "r"])
    >>> figure = pdfe.plots.error_rocs(*pdfe.compare_errors(analysis, h=0.03))
    """
    marks: dict[str, Mark] = {"chance": CHANCE}
    for name, evaluation, colour in [("ignored", ignoring, BEFORE), ("used", using, AFTER)]:
        curve = evaluation.roc.thinned()
        marks[name] = Line(curve.fpr, curve.tpr, colour=colour, label=f"errors {name}: {evaluation.auc:.3f}")
    return Chart(marks, *ROC_AXES)


def step_title(deconvolution: Deconvolution, step: int | None) -> str:
    if step in (None, deconvolution.last):
        return "After deconvolution"
    return f"After {step} of {deconvolution.last} steps" if step else "Before deconvolution"


def _name(deconvolution: Deconvolution, step: int | None) -> str:
    return "after" if step in (None, deconvolution.last) else f"step {step}"


def _axes(deconvolution: Deconvolution) -> list[Axis]:
    cells = zip(deconvolution.labels, deconvolution.cells, strict=True)
    return [Axis(label, (centres[0], centres[-1])) for label, centres in cells]


def _plane_axes(deconvolution: Deconvolution) -> tuple[Axis, Axis]:
    if len(axes := _axes(deconvolution)) < 2:
        raise InputError("This figure needs a deconvolution with two axes.")
    return axes[0], axes[1]
