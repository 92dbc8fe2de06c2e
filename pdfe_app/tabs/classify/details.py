"""What Classify shows under its three plots, from the test rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from pdfe import plots
from pdfe.analysis import Analysis
from pdfe.classification.evaluation import Evaluation, Measures
from pdfe.plots.style import Palette
from pdfe_app.components import Figure
from pdfe_app.state import Setup, Store


class Quantity(NamedTuple):
    """Something to plot the completeness against."""

    values: pd.Series
    label: str
    code: str


class Completeness:
    """The confusion matrix, and the share of the target that is found by magnitude and by redshift."""

    def __init__(self, store: Store) -> None:
        self.confusion = Figure(
            store, "Confusion matrix", "Test rows, and their share of each true class.", key="confusion"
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


def quantities(setup: Setup, analysis: Analysis) -> dict[str, Quantity]:
    """The middle magnitude, which with colours is the first variable, and the redshift if there is one."""
    selection, variables, redshift = analysis.selection(), analysis.variables, analysis.roles.redshift
    bands = [place for place, is_magnitude in enumerate(variables.are_magnitudes) if is_magnitude] or [0]
    name = variables.names[0 if analysis.colours else bands[len(bands) // 2]]
    found = {
        "magnitude": Quantity(selection.X[name], setup.axis_label(name), f"analysis.selection().X[{name!r}]")
    }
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


def mistakes(evaluation: Evaluation, rows: pd.DataFrame, threshold: float) -> tuple[pd.DataFrame, str]:
    """The test rows among `rows` that are misclassified, and a caption."""
    wrong = np.flatnonzero(evaluation.selected(threshold) != evaluation.truth)
    wrong = wrong[np.argsort(-np.abs(evaluation.log_ratio[wrong]))]
    table, missed = rows.iloc[evaluation.test[wrong]], evaluation.truth[wrong]
    added = {"ratio": evaluation.ratio[wrong], "mistake": np.where(missed, "missed", "false positive")}
    for name, values in added.items():
        table.insert(0, f"{name} (model)" if name in table else name, values)
    counts = f"False positives: {(~missed).sum():,}. Missed: {missed.sum():,}."
    return table, f"{counts} The most confident mistakes come first."
