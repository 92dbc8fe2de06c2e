"""The rows of a catalogue that a fit can use, and why the others cannot be."""

from collections.abc import Mapping
from dataclasses import dataclass
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype

from pdfe.errors import InputError
from pdfe.photometry.bands import without_markers
from pdfe.photometry.roles import find_column
from pdfe.photometry.variables import Variables

Cuts = Mapping[str, tuple[float | None, float | None]]


@dataclass(frozen=True, eq=False)
class Selection:
    rows: pd.DataFrame  # the usable rows, with all their columns and the catalogue's index
    X: pd.DataFrame  # their variables
    y: pd.Series | None  # their classes
    left_out: dict[str, int]  # each other row is counted once, under the first cause that applies


def select_rows(
    catalogue: pd.DataFrame,
    variables: Variables,
    label: str | None = None,
    cuts: Cuts | None = None,
    keep_incomplete: bool = False,
) -> Selection:
    """Leave out rows that lack a variable or a class, or lie outside `cuts`.

    `cuts` gives the lowest and highest value to keep, or None, for any column or variable. With
    `keep_incomplete`, which suits `EDR`, a row needs only one of its variables.

    >>> catalogue = pd.DataFrame({"g": [19.0, -9999, 23.5], "r": [18.5, 19.0, 22.0]})
    >>> select_rows(catalogue, Variables(["g", "r"]), cuts={"r": (None, 21)}).left_out
    {'g is missing': 1, 'r is outside its range': 1}
    """
    cuts = cuts or {}
    catalogue = without_markers(catalogue, only={*variables.columns, *(variables.errors or ()), *cuts})
    X = variables.values(catalogue)
    if keep_incomplete:
        causes = {"every variable is missing": ~np.isfinite(X.to_numpy()).any(axis=1)}
    else:
        known = np.isfinite(Variables(variables.columns).values(catalogue).to_numpy())
        causes = {f"{name} is missing": ~known[:, index] for index, name in enumerate(variables.columns)}
    y = None
    if label is not None:
        label = find_column(catalogue.columns, label)
        catalogue[label] = y = one_spelling(catalogue[label])
        causes[f"{label} is missing"] = y.isna().to_numpy()
    causes |= outside(cuts, X, catalogue)

    usable, left_out = np.ones(len(catalogue), bool), {}
    for cause, applies in causes.items():
        if count := int((usable & applies).sum()):
            left_out[cause] = count
            usable &= ~applies
    if not usable.any():
        raise InputError(f"No row can be used: {describe(left_out) or 'the catalogue is empty'}.")
    if left_out:
        catalogue, X, y = catalogue[usable], X[usable], None if y is None else y[usable]
    return Selection(catalogue, X, y, left_out)


def outside(cuts: Cuts, X: pd.DataFrame, catalogue: pd.DataFrame) -> dict[str, NDArray[np.bool_]]:
    """The rows that each cut leaves out, by cause. A cut is on a variable of `X`, or else on a column."""
    causes = {}
    for name, (low, high) in cuts.items():
        values = (X if name in X else Variables([name]).values(catalogue))[name].to_numpy()
        low, high = -np.inf if low is None else low, np.inf if high is None else high
        causes[f"{name} is outside its range"] = ~((low <= values) & (values <= high))
    return causes


def describe(left_out: Mapping[str, int]) -> str:
    return ", ".join(f"{cause} in {count:,}" for cause, count in left_out.items())


def one_spelling(labels: pd.Series) -> pd.Series:
    """Labels that differ in letter case or padding are one class, under its commonest spelling."""
    if is_numeric_dtype(labels):
        return labels
    commonest: dict[str, str | None] = {"": None}
    spellings = {
        label: commonest.setdefault(normalize("NFKC", label).strip().casefold(), label.strip())
        if isinstance(label, str)
        else label
        for label in labels.value_counts().index
    }
    unchanged = all(label == spelling for label, spelling in spellings.items())
    return labels if unchanged else labels.map(spellings)
