"""The Redshift tab's words and numbers."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from pdfe.analysis import Analysis
from pdfe.conditional.evaluation import OUTLIER, OUTLIER_SIGMAS, ConditionalEvaluation, Quality
from pdfe.conditional.predictions import Predictions

_MEASURES = {
    "sigma_nmad": ("σ_NMAD", ".4f"),
    "outliers": ("Outliers", ".1%"),
    "bias": ("Bias", ".4f"),
    "cde_loss": ("CDE loss", ".2f"),
}
_CALIBRATION = {"pit_ks": ("PIT KS", ".3f"), "coverage68": ("In 68%", ".1%"), "coverage95": ("In 95%", ".1%")}
SPECS = dict(_MEASURES.values())


def tiles(quality: Quality) -> Markup:
    return Markup().join(
        Markup("<div>{}<b>{}</b></div>").format(label, format(getattr(quality, name), spec))
        for name, (label, spec) in (_MEASURES | _CALIBRATION).items()
    )


def by_magnitude(evaluation: ConditionalEvaluation) -> pd.DataFrame:
    bins = evaluation.by_magnitude()
    ranges = [f"{low:.1f}–{high:.1f}" for low, high in zip(bins["low"], bins["high"], strict=True)]
    return pd.DataFrame(
        {evaluation.band: ranges} | {label: bins[name] for name, (label, _) in _MEASURES.items()}
    )


def definitions(evaluation: ConditionalEvaluation) -> str:
    if evaluation.redshift:
        return f"Of Δz / (1 + z); outliers lie past {OUTLIER}. A lower CDE loss is better."
    return f"Of estimated less true; outliers lie past {OUTLIER_SIGMAS} σ. A lower CDE loss is better."


def object_name(analysis: Analysis, row: int) -> str:
    """By its id, or else by its row in the catalogue, counted from one."""
    position = analysis.study.evaluation().positions[row]
    if ids := analysis.roles.ids:
        return f"Object {analysis.catalogue[ids[0]].iloc[position]}"
    return f"Object in row {position + 1:,}"


def verdict(density: Predictions, truth: float) -> str:
    (peak,), (second,), (odds,) = density.peaks()
    ends = density.interval(0.68)[0]
    decimals = int(np.clip(1 - np.floor(np.log10(np.ptp(ends))), 0, 12))
    best, low, high, true, rival = (f"{value:.{decimals}f}" for value in (peak, *ends, truth, second))
    rivalry = f" Second peak at {rival}, odds {odds:.2f}." if odds else ""
    return f"Best {best}, 68% in {low} to {high}; true {true}.{rivalry}"
