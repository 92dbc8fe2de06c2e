"""Experiments on measurement error: add known noise to an analysis, and see what using the errors gains."""

import numpy as np
import pandas as pd

from pdfe.analysis import Analysis
from pdfe.classification.evaluation import Evaluation
from pdfe.deconvolution.edr import EDR
from pdfe.deconvolution.noisy import add_noise
from pdfe.regions.kinds import RowList

PUBLISHED_ROWS = 1500  # the published form's n² steps then take about a second
COMPARED_ROWS = 25_000  # of the target, and of the rest


def with_noise(analysis: Analysis, least: float = 0.05, most: float = 0.5) -> Analysis:
    """The same analysis on blurred rows, which have the originals as their truth.

    Parameters
    ----------
    analysis : Analysis
    least, most : float
        Each value gets a Gaussian error whose standard deviation is uniform between these. They are in
        magnitudes, or for any other column in its own standard deviations.

    Returns
    -------
    Analysis
        Its catalogue has the same rows, with columns such as `g`, `error_g` and `true_g`.

    Examples
    --------
    >>> import pdfe
    >>> noisy = with_noise(pdfe.Analysis(pdfe.sample_catalogue()[:500], ["g", "r"]), 0.2, 0.2)
    >>> round(float((noisy.catalogue["r"] - noisy.catalogue["true_r"]).std()), 1)
    0.2
    """
    variables, selection = analysis.variables, analysis.selection()
    names, true = list(variables.magnitude_names), variables.magnitudes(selection.rows)
    unit = np.where(variables.are_magnitudes, 1, np.nanstd(true, axis=0))
    noisy = add_noise(np.nan_to_num(true), least * unit, most * unit)
    parts = {"": np.where(np.isnan(true), true, noisy.observed), "error_": noisy.errors, "true_": true}
    table = pd.concat(
        [pd.DataFrame(part, columns=names).add_prefix(kind) for kind, part in parts.items()], axis=1
    )
    roles = {
        name: {"role": "band" if is_magnitude else "other", "errors": f"error_{name}"}
        for name, is_magnitude in zip(names, variables.are_magnitudes, strict=True)
    }
    label = selection.y is not None and (analysis.label or "class")
    if selection.y is not None:
        table[label] = selection.y.to_numpy()
    if selection.weights is not None:
        table[analysis.weights] = selection.weights
    table = table.set_axis(selection.positions).reindex(range(len(analysis.catalogue)))
    applied = dict.fromkeys(["within", "cuts", "inside", "classes"])  # these have picked the rows already
    return analysis.replace(
        catalogue=table, filters=names, roles=roles, label=label, target=selection.target, **applied
    )


def compare_errors(
    analysis: Analysis, form: str = "pooled", h: float | None = None
) -> tuple[Evaluation, Evaluation]:
    """Evaluate the analysis's classifier, which ignores the errors, and one that is built on `EDR`.

    A ROC curve does not depend on the target's share. So a large catalogue is thinned to 25,000 rows of the
    target and as many others (1,500 of each for the published form), and a rare target keeps all its rows.

    Parameters
    ----------
    analysis : Analysis
        Its filters need errors.
    form, h
        As for `EDR`.

    Returns
    -------
    ignoring, using : Evaluation

    Examples
    --------
    >>> import pdfe
    >>> ignoring, using = compare_errors(pdfe.Analysis(pdfe.sample_catalogue()[:300], ["g", "r"]), h=0.03)
    >>> ignoring.auc > 0.7 and using.auc > 0.7
    True
    """
    most = PUBLISHED_ROWS if form == "published" else COMPARED_ROWS
    compared = analysis.once(("compared rows", most), lambda: _thinned(analysis, most))
    with_errors = compared.once("with errors", lambda: compared.replace(estimator="edr"))
    if (form, h) == ("pooled", None):
        return compared.evaluation(), with_errors.evaluation()
    return compared.evaluation(), with_errors.once((form, h), lambda: with_errors.evaluation(EDR(form, h)))


def _thinned(analysis: Analysis, most: int) -> Analysis:
    selection = analysis.selection()
    if selection.y is None:
        return analysis
    is_target = pd.Series(selection.y.to_numpy() == selection.target, selection.positions)
    kept = is_target.sample(frac=1, random_state=0).pipe(
        lambda shuffled: shuffled.groupby(shuffled).head(most)
    )
    if len(kept) == len(is_target):
        return analysis
    return analysis.replace(inside=RowList(kept.index.sort_values(), len(analysis.catalogue)))
