"""The rows of a catalogue that a fit can use, and why the others cannot be."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdfe.core.validation import Floats, Ints, Table
from pdfe.errors import InputError
from pdfe.photometry.cells import numbers
from pdfe.photometry.classes import find_class, guess_target, one_spelling
from pdfe.photometry.cuts import Cut, Cuts, cuts_on
from pdfe.photometry.markers import blank_bands
from pdfe.photometry.roles import find_column
from pdfe.photometry.variables import Variables
from pdfe.photometry.vectors import as_frame

Causes = list[tuple[str, NDArray[np.bool_]]]


@dataclass(frozen=True, eq=False)
class Selection:
    rows: pd.DataFrame  # the usable rows, with all their columns and the catalogue's index
    X: pd.DataFrame  # their variables
    y: pd.Series | None  # their classes
    left_out: dict[str, int]  # each other row is counted once, under the first cause that applies
    positions: Ints  # where the rows lie in the catalogue
    weights: Floats | None = None
    target: Any = None  # the value of `y` to select, if a target was named


def select_rows(
    catalogue: Table,
    variables: Variables,
    label: str | None = None,
    cuts: Cuts | None = None,
    keep_incomplete: bool = False,
    *,
    weights: str | None = None,
    target: Any = None,
    within: Cuts | None = None,
) -> Selection:
    """Leave out rows that lack a variable, a class or a weight, or lie outside `cuts`.

    Parameters
    ----------
    catalogue : a DataFrame or an astropy table.
    variables : the columns that a row needs.
    label : the column of classes.
    cuts : the lowest and highest value to keep, or None, for any column, band or colour of two bands.
    keep_incomplete : whether one measured column of `variables` is enough.
    weights : a column of weights. Rows whose weight is missing or zero are left out; negative is refused.
    target : the class to select, in any letter case.
    within : ranges, written like `cuts`, that narrow the target, such as `{"redshift": (2.2, 3.5)}`. The
        target becomes a class of its own, and the rest of its class another. Without `label`, the target is
        every row in range.

    Returns
    -------
    A Selection: `rows`, their variables `X`, classes `y`, `weights` and `positions`, the `target` as `y`
    spells it, and the number of rows `left_out` for each cause.

    Examples
    --------
    >>> catalogue = pd.DataFrame({"g": [19.0, -9999, 23.5], "r": [18.5, 19.0, 22.0]})
    >>> select_rows(catalogue, Variables(["g", "r"]), cuts={"r": (None, 21)}).left_out
    {'g is missing': 1, 'r is outside its range': 1}
    """
    catalogue = as_frame(catalogue)
    magnitudes = variables.magnitudes(catalogue)
    X = pd.DataFrame(variables.combine(magnitudes), catalogue.index, list(variables.names), copy=False)
    rows = blank_bands(catalogue, [band for band in variables.column_bands if band])
    missing = ~np.isfinite(magnitudes)
    causes: Causes = [
        (f"{name} is missing", missing[:, index]) for index, name in enumerate(variables.columns)
    ]
    if keep_incomplete:
        causes = [("every variable is missing", np.all(missing, axis=1))]
    lost = np.any([applies for _, applies in causes], axis=0)
    causes = [*without_extinction(variables, catalogue, lost).items(), *causes]

    y = None
    if label is not None:
        label = find_column(catalogue.columns, label)
        rows[label] = y = one_spelling(catalogue[label])
        causes.append((f"{label} is missing", y.isna().to_numpy()))
        target = None if target is None else find_class(y, str(target))
    for cut in cuts_on(catalogue, variables, cuts):
        causes += cut.faults(catalogue).items()
    if within:
        y, target, unknown = _narrowed(catalogue, y, target, cuts_on(catalogue, variables, within))
        causes += unknown
    row_weights = None
    if weights is not None:
        row_weights = _weights(catalogue, weights := find_column(catalogue.columns, weights))
        causes += [(f"{weights} is missing", np.isnan(row_weights)), (f"{weights} is zero", row_weights == 0)]

    usable, left_out = _count_out(causes, len(catalogue))
    if left_out:
        rows, X, y = rows[usable], X[usable], None if y is None else y[usable]
        row_weights = None if row_weights is None else row_weights[usable]
    if within and y is not None and not (y == target).any():
        raise InputError(f"No usable row is of the target, {target}.")
    return Selection(rows, X, y, left_out, np.flatnonzero(usable), row_weights, target)


def without_extinction(
    variables: Variables, catalogue: pd.DataFrame, lost: NDArray[np.bool_]
) -> dict[str, NDArray[np.bool_]]:
    """Those of the `lost` rows that have a measurement but not its extinction, by cause."""
    return {
        f"{band.extinction} is missing": lost & band.lacks_extinction(catalogue)
        for band in variables.column_bands
        if band and band.extinction
    }


def describe(left_out: Mapping[str, int]) -> str:
    return ", ".join(f"{cause} in {count:,}" for cause, count in left_out.items())


def _count_out(causes: Causes, n_rows: int) -> tuple[NDArray[np.bool_], dict[str, int]]:
    usable = np.ones(n_rows, bool)
    left_out: dict[str, int] = {}
    for cause, applies in causes:
        if count := int((usable & applies).sum()):
            left_out[cause] = left_out.get(cause, 0) + count
            usable &= ~applies
    if not usable.any():
        raise InputError(f"No row can be used: {describe(left_out) or 'the catalogue is empty'}.")
    return usable, left_out


def _weights(catalogue: pd.DataFrame, column: str) -> Floats:
    weights = numbers(catalogue, column)
    if (wrong := (weights < 0) | np.isinf(weights)).any():
        raise InputError(
            f"Weights cannot be negative or infinite, but column {column!r} holds {weights[wrong][0]:g} "
            f"in row {wrong.argmax() + 1}. Leave such cells empty, and their rows are left out."
        )
    return weights


def _narrowed(
    catalogue: pd.DataFrame, y: pd.Series | None, target: Any, ranges: list[Cut]
) -> tuple[pd.Series, str, Causes]:
    """The classes with the target's rows in `ranges` set apart, those rows' class, and the undecided rows."""
    name = " and ".join(_range_name(cut) for cut in ranges)
    if y is None:
        labels, in_class, rest = np.empty(len(catalogue), object), np.ones(len(catalogue), bool), "other"
    else:
        if (target := guess_target(y) if target is None else target) is None:
            raise InputError(f"Name the class of {y.name!r} that is to be narrowed to {name}.")
        labels = y.astype("string").to_numpy(object, na_value=None, copy=True)
        in_class = (y == target).to_numpy(bool, na_value=False)
        name, rest = f"{target} with {name}", f"other {target}"
    faults = [list(cut.faults(catalogue).items()) for cut in ranges]
    is_outside = np.any([outside for _, (_, outside) in faults], axis=0)
    labels[in_class] = np.where(is_outside[in_class], rest, name)
    unknown = [(cause, missing & in_class & ~is_outside) for (cause, missing), _ in faults]
    return pd.Series(labels, catalogue.index, name="class" if y is None else y.name), name, unknown


def _range_name(cut: Cut) -> str:
    if cut.high is None:
        return f"any {cut.name}" if cut.low is None else f"{cut.name} >= {cut.low:g}"
    return f"{cut.name} <= {cut.high:g}" if cut.low is None else f"{cut.low:g} <= {cut.name} <= {cut.high:g}"
