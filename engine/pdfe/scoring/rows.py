"""Score rows in memory. The page, the command line and Dask workers all score as this does."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from pdfe.classification.classifier import DensityClassifier
from pdfe.conditional.predictor import Predictor
from pdfe.core.validation import Table
from pdfe.errors import InputError
from pdfe.photometry.corrections import Corrections
from pdfe.photometry.roles import Roles
from pdfe.photometry.vectors import as_catalogue
from pdfe.scoring.classes import ClassScorer
from pdfe.scoring.scorer import Scorer
from pdfe.scoring.values import ValueScorer
from pdfe.tables.columns import distinct_names
from pdfe.tables.frames import to_frame


def score_catalogue(
    model: Any,
    catalogue: Table,
    filters: Sequence[str] | None = None,
    roles: Roles | Corrections | None = None,
    *,
    above: float | None = None,
    pdfs: bool = False,
) -> pd.DataFrame:
    """Add a model's scores to every row of a catalogue. A row's scores do not depend on the other rows.

    Parameters
    ----------
    model : DensityClassifier, ConditionalDensity or ConditionalByClass
    catalogue : DataFrame or astropy table
    filters : sequence of str, optional
        The catalogue's column for each of the model's, where the names don't show it.
    roles : dict, optional
        Corrections to what its columns are taken for, as for `guess_roles`.
    above : float, optional
        For a model that predicts a column: add the probability that it exceeds this, and is the target's.
    pdfs : bool
        For such a model: add each row's whole density, in 300 equal bins over the model's `span`.

    Returns
    -------
    DataFrame
        Every row and column of `catalogue`, and these. `ratio` is the density ratio, `probability` the
        target's at the model's prior, `predicted` the class, `probability_QSO` and the like each class's
        probability, and `bands_used` the row's bands, with those not detected in brackets. In a row that
        cannot be scored they are empty, and `reason` says why. `typicality` is the share of training rows
        that are less probable, and `extrapolated` marks a row beyond the trained range. `attrs["summary"]`
        holds sentences on those rows and on the expected purity.
        A model that predicts a column adds its `summary`, as `redshift_best` and so on, in place of `ratio`
        and `probability`.

    Examples
    --------
    >>> import pdfe
    >>> model = pdfe.Analysis(pdfe.sample_catalogue().head(2000), ["g", "r"]).classifier()
    >>> score_catalogue(model, pd.DataFrame({"g": [35.0], "r": [35.0]}))["reason"].tolist()
    ['over 3 mag fainter than the training rows']
    """
    scorer, catalogue = scorer_for(model, filters, roles, above, pdfs), as_catalogue(catalogue)
    match = scorer.match(catalogue)
    scores = scorer.score(catalogue, match)
    kept = catalogue.rename(columns=out_of_the_way([str(name) for name in catalogue.columns], scorer.added))
    scored = pd.concat([kept, to_frame(scores).set_axis(catalogue.index)], axis=1)
    summary = [*match.notes, *scorer.summary(scorer.count(scores))]
    scored.attrs = {**catalogue.attrs, "summary": summary, "provenance": scorer.provenance()}
    return scored


def scorer_for(
    model: Any,
    filters: Sequence[str] | None = None,
    roles: Roles | Corrections | None = None,
    above: float | None = None,
    pdfs: bool = False,
) -> Scorer:
    if isinstance(model, Predictor):
        return ValueScorer(model, filters, roles, above, pdfs)
    if above is not None or pdfs:
        raise InputError("This model predicts no column. Fit one with `pdfe fit --predict redshift`.")
    if isinstance(model, DensityClassifier):
        return ClassScorer(model, filters, roles)
    raise InputError(f"Scoring needs a classifier, but this model is a {type(model).__name__}.")


def out_of_the_way(names: list[str], added: Sequence[str]) -> dict[str, str]:
    """New names for a catalogue's own `ratio` and the like, such as `ratio_input`."""
    taken = {name.lower() for name in added}
    clashing = [name for name in names if name.lower() in taken]
    renamed = distinct_names([*names, *(f"{name}_input" for name in clashing)])[len(names) :]
    return dict(zip(clashing, renamed, strict=True))
