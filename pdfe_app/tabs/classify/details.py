"""What Classify shows under its three plots, from the test rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from pdfe import plots
from pdfe.analysis import Analysis
from pdfe.classification.evaluation import Evaluation, Measures
from pdfe.core.validation import Ints
from pdfe.photometry.selection import Selection
from pdfe.plots.style import Palette
from pdfe_app.components import Figure
from pdfe_app.state import Store


class Quantity(NamedTuple):
    """Something to plot the completeness against."""

    values: pd.Series
    label: str
    code: str


class Completeness:
    """The confusion matrix, and the share of the target that is found by magnitude and by redshift."""

    def __init__(self, store: Store, on_cell: Callable[[float, float], None]) -> None:
        self.confusion = Figure(
            store,
            "Confusion matrix",
            "Test rows, and their share of a true class. Click to select.",
            key="confusion",
            on_tap=on_cell,
        )
        caption = "The share of the target that is found, at each {}."
        self.by = {
            by: Figure(store, f"By {by}", caption.format(by), key=f"completeness-{by}")
            for by in ("magnitude", "redshift")
        }
        self.cards = [self.confusion, *self.by.values()]

    def draw(
        self, evaluation: Evaluation, threshold: float, quantities: dict[str, Quantity], palette: Palette
    ) -> None:
        self.confusion.show(plots.confusion.chart(evaluation, threshold))
        for by, figure in self.by.items():
            if by in quantities:
                values, label, _ = quantities[by]
                figure.show(plots.completeness.chart(evaluation, values, threshold, label, palette))
            else:
                figure.show("No redshift column was found. You can name one under Catalogue.")


def quantities(analysis: Analysis) -> dict[str, Quantity]:
    """The middle magnitude, which with colours is the first variable, and the redshift if there is one."""
    selection, variables, redshift = analysis.selection(), analysis.variables, analysis.roles.redshift
    bands = [place for place, is_magnitude in enumerate(variables.are_magnitudes) if is_magnitude] or [0]
    place = 0 if analysis.colours else bands[len(bands) // 2]
    name, label = variables.names[place], variables.labels[place]
    found = {"magnitude": Quantity(selection.X[name], label, f"analysis.selection().X[{name!r}]")}
    if redshift is not None:
        code = f"analysis.selection().rows[{redshift!r}].astype(float)"
        found["redshift"] = Quantity(selection.rows[redshift].astype(float), redshift, code)
    return found


def tiles(evaluation: Evaluation, measures: Measures) -> Markup:
    shares = {
        "Accuracy": measures.accuracy,
        "Precision": measures.precision,
        "Recall": measures.recall,
        "F1": measures.f1,
        f"Purity at prior {prior_of(evaluation):.3g}": measures.purity,
    }
    texts = {"AUC": f"{evaluation.auc:.3f}"}
    texts |= {name: "–" if np.isnan(share) else f"{share:.1%}" for name, share in shares.items()}
    return Markup().join(Markup("<div>{}<b>{}</b></div>").format(*tile) for tile in texts.items())


def prior_of(evaluation: Evaluation) -> float:
    return float(evaluation.purity(1.0, 1.0))  # the purity of a list of everything


def mistakes(
    evaluation: Evaluation, selection: Selection, threshold: float
) -> tuple[pd.DataFrame, str, Ints]:
    """The test rows that are misclassified, a caption, and their positions in the catalogue."""
    wrong = np.flatnonzero(evaluation.selected(threshold) != evaluation.truth)
    wrong = wrong[np.argsort(-np.abs(evaluation.log_ratio[wrong]))]
    table, missed = selection.rows.iloc[evaluation.test[wrong]], evaluation.truth[wrong]
    added = {"ratio": evaluation.ratio[wrong], "mistake": np.where(missed, "missed", "false positive")}
    for name, values in added.items():
        table.insert(0, f"{name} (model)" if name in table else name, values)
    counts = f"False positives: {(~missed).sum():,}. Missed: {missed.sum():,}."
    return (
        table,
        f"{counts} The most confident mistakes come first.",
        selection.positions[evaluation.test[wrong]],
    )
