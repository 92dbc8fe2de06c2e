"""What Classify shows under its three plots, from the test rows."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from pdfe.classification.evaluation import Evaluation, Measures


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
    return float(evaluation.purity(1.0, 1.0))  # that of a list of everything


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
