"""Read a table into checked rows, and count out those that cannot teach a model anything."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from pdfe.conditional.axis import Limits
from pdfe.core.copies import without_copies
from pdfe.core.missing import is_undetected
from pdfe.core.validation import Floats, Table, as_matrix
from pdfe.core.weights import as_weights
from pdfe.deconvolution.pairing import follow_columns
from pdfe.errors import InputError
from pdfe.photometry.variables import Variables

_MARKERS = (1, 9, 9.9, 9.99, 9.999, 99, 99.9, 99.99, 99.999, 999, 999.9, 9999, 99_999, 999_999)
_ISOLATION = 5  # times the spacing of the outermost real values


def read_inputs(X: Table, errors: Table | None, variables: Variables | None) -> tuple[Floats, Floats | None]:
    """X's columns, with fluxes as magnitudes, and their standard deviations if there are any."""
    if variables is None:
        values, names = as_matrix(X)[0], None
    else:
        values, names = variables.magnitudes(X), list(variables.columns)
        present = list(getattr(X, "colnames", getattr(X, "columns", [])))
        if errors is None and any(name in present for name in variables.errors or ()):
            return values, replace(variables, colours=False).uncertainties(X)
    if errors is None:
        return values, None
    deviations = as_matrix(follow_columns(errors, X, names))[0]
    if deviations.shape != values.shape:
        raise InputError(f"The errors have shape {deviations.shape}, but the values have {values.shape}.")
    if (deviations[np.isfinite(values)] < 0).any():
        raise InputError("Some errors are negative. Give standard deviations, or NaN where there is none.")
    return values, deviations


def read_values(y: Table, rows: int) -> Floats:
    """One value for each of `rows` rows, shape (rows,)."""
    if y is None:
        raise InputError("The model requires y to be passed, but the target y is None.")
    values = as_matrix(y)[0]
    if values.shape != (rows, 1):
        raise InputError(f"Expected one value for each of {rows:,} rows, but got the shape {np.shape(y)}.")
    return values[:, 0]


def are_failures(values: Floats) -> NDArray[np.bool_]:
    """Which values mark a failed measurement: -1, 99 and the like, where they lie far from all others.

    >>> are_failures(np.array([0.31, 0.35, 0.4, 0.42, -1, 99])).tolist()
    [False, False, False, False, True, True]
    >>> bool(are_failures(np.arange(-3.0, 3.0)).any())
    False
    """
    suspect = np.isin(np.abs(values).astype(np.float32), np.array(_MARKERS, np.float32)) & (values != 1)
    others = np.unique(values[np.isfinite(values) & ~suspect])
    if len(others) < 2:
        return suspect & (np.abs(values) > 1)
    inner = min(5, len(others) - 1)
    below, above = (others[inner] - others[0]) / inner, (others[-1] - others[~inner]) / inner
    low, high = others[0] - _ISOLATION * below, others[-1] + _ISOLATION * above
    if others[0] > -0.1 and (others % 1).any():  # nothing real is negative, but for the noise about zero
        low = max(low, -0.5)
    return suspect & ((values < low) | (values > high))


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows whose value is known, one for each object."""

    inputs: Floats  # (n, d)
    errors: Floats | None
    values: Floats
    weights: Floats
    positions: NDArray[np.int64]  # in the table that they came from
    left_out: dict[str, int] = field(default_factory=dict)  # rows, by reason

    @classmethod
    def of(
        cls, inputs: Floats, errors: Floats | None, y: Table, weights: Table | None, limits: Limits | None
    ) -> "Examples":
        """The usable rows, in an order that depends on their contents alone and looks random."""
        values = read_values(y, len(inputs))
        weights = as_weights(weights, len(inputs)) if len(inputs) else np.empty(0)
        low, high = limits or (None, None)
        known = np.where(weights > 0, values, np.nan)
        faults = {
            "the weight is zero": weights == 0,
            "the value is missing": ~np.isfinite(values),
            "the value marks a failure, as -1 and 99 do": are_failures(known),
            "the value is outside the limits": (values < (-np.inf if low is None else low))
            | (values > (np.inf if high is None else high)),
            "no input is measured": ~(np.isfinite(inputs) | is_undetected(inputs)).any(axis=1),
        }
        reasons = np.select(list(faults.values()), range(len(faults)), len(faults))
        left_out = dict(zip(faults, np.bincount(reasons, minlength=len(faults)).tolist(), strict=False))
        usable = np.flatnonzero(reasons == len(faults))
        table = np.column_stack([inputs, values])[usable]
        single, weights = without_copies(table, weights[usable])
        left_out["it repeats another row"] = len(usable) - len(single)
        order = np.lexsort(table[single].T)[np.random.default_rng(0).permutation(len(single))]
        kept = usable[single[order]]
        return cls(
            inputs[kept],
            None if errors is None else errors[kept],
            values[kept],
            np.asarray(weights)[order],
            kept,
            {reason: count for reason, count in left_out.items() if count},
        )

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | NDArray) -> "Examples":
        errors = None if self.errors is None else self.errors[rows]
        return Examples(
            self.inputs[rows],
            errors,
            self.values[rows],
            self.weights[rows],
            self.positions[rows],
            self.left_out,
        )
