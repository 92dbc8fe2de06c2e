"""The figures of the Errors tab with their words, and where each goes."""

from typing import NamedTuple

from pdfe import plots
from pdfe.inspection.deconvolution import Deconvolution
from pdfe.plots.chart import Chart

CARDS = {
    "before": "Before",
    "after": "After",
    "pulled": "Objects pulled back",
    "distribution": "Distribution",
    "regression": "Regression",
    "roc": "ROC curves",
}
EXAMPLES = {
    "three_peaks": "Figure 1 of Ruiz, López-de-Teruel and Garrido: 400 values, each with its own "
    "error between 0 and 3. The published form stalls on peaks this sharp; the pooled form does not.",
    "sine": "Figure 2 of Ruiz, López-de-Teruel and Garrido: y = sin x at 200 exact values of x, "
    "each y with its own error between 0 and 1.",
}


class Picture(NamedTuple):
    chart: Chart | str
    caption: str
    span: tuple[int, int] = (2, 1)  # columns and rows on a board of six by two


def pictures(source: str, deconvolution: Deconvolution, step: int | None) -> dict[str, Picture]:
    """By card, all but the ROC curves."""
    if source == "sine":
        before, after = (
            plots.deconvolved_regression.chart(deconvolution, step=at, objects=True) for at in (0, step)
        )
        moves = "Each object moves toward its neighbours as far as its error allows, and the band narrows."
        return {
            "before": Picture(
                before, "The objects as observed, and the regression that ignores their errors.", (3, 2)
            ),
            "after": Picture(after, moves, (3, 2)),
        }
    pulled = Picture(
        plots.pulled_objects.chart(deconvolution, step=step),
        "A sample of objects. The larger its error, the further one moves.",
        (2, 2 if source == "three_peaks" else 1),
    )
    curve = Picture(
        plots.deconvolved_curve.chart(deconvolution, step=step),
        "Errors flatten peaks and fill the gaps between them.",
    )
    if len(deconvolution.axes) == 1:
        return {"pulled": pulled, "distribution": curve._replace(span=(4, 2))}
    before, after = (plots.deconvolved_plane.chart(deconvolution, step=at) for at in (0, step))
    regression = plots.deconvolved_regression.chart(deconvolution, step=step)
    return {
        "before": Picture(
            before, f"{len(deconvolution.data):,} rows, errors ignored. Lines enclose 68% and 95%."
        ),
        "after": Picture(after, "The same rows and axes, with the errors taken out."),
        "pulled": pulled,
        "distribution": curve,
        "regression": Picture(regression, "The mean of y at each x, with its ±2σ band."),
    }
