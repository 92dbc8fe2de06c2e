"""Score rows in memory. The page, the command line and Dask workers all end up here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import expit
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from pdfe.classification.classifier import DensityClassifier
from pdfe.errors import InputError
from pdfe.photometry.markers import without_markers
from pdfe.photometry.matching import match_columns
from pdfe.photometry.selection import outside
from pdfe.photometry.variables import Variables
from pdfe.tables.columns import distinct_names
from pdfe.tables.frames import to_frame

ADDED = ("ratio", "probability", "predicted", "reason")


def score_catalogue(
    model: DensityClassifier, catalogue: pd.DataFrame, filters: Sequence[str] | None = None
) -> pd.DataFrame:
    """Every row and column of `catalogue`, and four more columns.

    `ratio` is the model's density ratio, `probability` the target's at the model's prior, and `predicted` the
    class. In a row that cannot be scored they are empty, and `reason` says why.
    `filters` names the catalogue's column for each of the model's, where the names don't show it.
    """
    scores = to_frame(score_rows(model, catalogue, columns_for(model, catalogue, filters)))
    kept = catalogue.rename(columns=out_of_the_way([str(name) for name in catalogue.columns]))
    return pd.concat([kept, scores.set_axis(catalogue.index)], axis=1)


def needed_by(model: Any, filters: Sequence[str] | None = None) -> Variables:
    """The catalogue columns that a classifier reads."""
    if not isinstance(model, DensityClassifier):
        raise InputError(f"Scoring needs a classifier, but this model is a {type(model).__name__}.")
    check_is_fitted(model)
    if (variables := model.variables) is None:
        if (names := getattr(model, "feature_names_in_", filters)) is None:
            raise InputError("The model was fitted to an array without column names. Name its filters.")
        variables = Variables(list(names))
    if model.density is None or not has_fit_parameter(model.density, "errors"):
        return replace(variables, errors=None)
    # Such a density is one of true values, which observations cannot be set against without their errors.
    return replace(variables, errors=variables.errors or [f"err_{name}" for name in variables.columns])


def columns_for(
    model: DensityClassifier, catalogue: pd.DataFrame, filters: Sequence[str] | None = None
) -> dict[str, str]:
    """The catalogue's column for each that the model needs, and then those that it has for other cuts."""
    columns = match_columns(needed_by(model, filters), catalogue, filters)
    return columns | {name: name for name in model.cuts or () if name in catalogue and name not in columns}


def unmet_cuts(model: DensityClassifier, columns: dict[str, str]) -> list[str]:
    """The model's cuts for which `columns`, from `columns_for`, have no column."""
    variables = model.variables.names if model.variables else ()
    return [name for name in model.cuts or () if name not in {*columns, *variables}]


def score_rows(model: DensityClassifier, catalogue: pd.DataFrame, columns: dict[str, str]) -> pa.Table:
    """The `ADDED` columns. `columns` is the result of `columns_for`."""
    needed = needed_by(model, list(columns)[: model.n_features_in_])
    numbers = pd.DataFrame({name: _numbers(catalogue[column]) for name, column in columns.items()})
    unreadable = {name: numbers[name].isna() & catalogue[column].notna() for name, column in columns.items()}
    numbers = without_markers(numbers)

    faults = {}
    for name in needed.errors or ():
        faults[f"{columns[name]} is negative"] = negative = numbers[name] < 0
        numbers[name] = numbers[name].mask(negative)
    faults |= {f"{columns[name]} is not a number": rows for name, rows in unreadable.items()}
    errors = None if needed.errors is None else needed.uncertainties(numbers)
    if errors is None:
        faults |= {f"{columns[name]} is missing": ~np.isfinite(numbers[name]) for name in needed.columns}
    else:  # a density that takes errors does without some of the bands
        deviations = np.diagonal(errors, axis1=1, axis2=2) if needed.colours else errors
        faults["no variable has both a value and an error"] = np.isinf(deviations).all(axis=1)
    unmet = unmet_cuts(model, columns)
    if cuts := {name: limits for name, limits in (model.cuts or {}).items() if name not in unmet}:
        faults |= outside(cuts, needed.values(numbers), numbers)
    reasons = np.select([np.asarray(rows) for rows in faults.values()], range(len(faults)), -1)

    usable = reasons < 0
    log_ratio, classes = np.full(len(numbers), np.nan), np.zeros(len(numbers), np.int64)
    if usable.any():
        values = numbers.loc[usable, list(needed.columns)]
        log_ratio[usable], labels = model.classify(values, None if errors is None else errors[usable])
        classes[usable] = pd.Index(model.classes_).get_indexer(labels)
    with np.errstate(invalid="ignore"):
        scores = [
            pa.array(values, mask=~usable) for values in (expit(log_ratio), model.probability(log_ratio))
        ]
    predicted = pa.array(model.classes_.tolist()).take(pa.array(classes, mask=~usable))
    return pa.table([*scores, predicted, pa.array(list(faults)).take(pa.array(reasons, mask=usable))], ADDED)


def out_of_the_way(names: list[str]) -> dict[str, str]:
    """New names for a catalogue's own `ratio` and the like, such as `ratio_input`."""
    clashing = [name for name in names if name.lower() in ADDED]
    renamed = distinct_names([*names, *(f"{name}_input" for name in clashing)])[len(names) :]
    return dict(zip(clashing, renamed, strict=True))


def _numbers(column: pd.Series) -> pd.Series:
    return pd.to_numeric(column, errors="coerce").astype(np.float64)
