"""The rows of a catalogue as points, with limits where a band was not detected."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdfe.analysis import Analysis
from pdfe.core.missing import is_undetected
from pdfe.core.validation import Floats, Ints, Table, as_matrix, quoted
from pdfe.errors import InputError
from pdfe.photometry.classes import MAX_CLASSES

_DEPTH = 0.99  # the quantile of a band's detections that stands for its limit
_BY_ROW = ("values", "bounds", "positions", "classes", "weights")


@dataclass(frozen=True, eq=False)
class Objects:
    """`values`, shape (n, d), are NaN where nothing can be said of a variable.

    `bounds` is 0 for a measured value, 1 where the truth lies above it, and -1 where it lies below.
    `positions` says where the rows stand in their catalogue, if they come from one.
    """

    names: tuple[str, ...]
    labels: tuple[str, ...]  # the names with their units
    values: Floats
    bounds: NDArray[np.int8]
    positions: Ints | None = None
    classes: NDArray[Any] | None = None
    weights: Floats | None = None

    @classmethod
    def of(cls, analysis: Analysis, population: Any = None, axes: Mapping[str, Floats] | None = None) -> Self:
        """The rows that `analysis` uses; with a `population`, those of that class.

        They are given in its variables, or in `axes`: each one's weight on every filter, by its name.
        """
        selection, variables = analysis.selection(), analysis.variables
        axes = axes or dict(zip(variables.names, variables.matrix, strict=True))
        matrix = np.array([*axes.values()])
        plain = (matrix != 0) @ ~np.array(variables.are_magnitudes)
        labels = tuple(name if bare else f"{name} (mag)" for name, bare in zip(axes, plain, strict=True))
        values, bounds = with_limits(variables.magnitudes(selection.rows), matrix)
        classes = None if selection.y is None else selection.y.to_numpy()
        objects = cls(tuple(axes), labels, values, bounds, selection.positions, classes, selection.weights)
        return objects if population is None else objects.of_class(population)

    @classmethod
    def of_table(cls, X: Table) -> Self:
        values, given = as_matrix(X)
        names = tuple(given or numbered_names(values.shape[1]))
        return cls(names, names, values, np.zeros(values.shape, np.int8))

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Any) -> Self:
        arrays = {name: getattr(self, name) for name in _BY_ROW}
        return replace(self, **{name: array[rows] for name, array in arrays.items() if array is not None})

    def of_class(self, name: Any) -> Self:
        if self.classes is None or not (members := self.classes == name).any():
            raise InputError(f"No row that is used has the class {name!r}.")
        return self[members]

    def complete(self) -> Self:
        """Those that were measured in every variable, and have some weight."""
        measured = (np.isfinite(self.values) & (self.bounds == 0)).all(axis=1)
        return self[measured if self.weights is None else measured & (self.weights > 0)]

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, columns=list(self.names))


def class_names(analysis: Analysis) -> dict[str, Any]:
    """The classes that have usable rows, by name, the commonest first."""
    if (y := analysis.selection().y) is None:
        return {}
    return analysis.once(
        "class names", lambda: {str(name): name for name in y.value_counts().index[:MAX_CLASSES].tolist()}
    )


def with_limits(magnitudes: Floats, matrix: Floats) -> tuple[Floats, NDArray[np.int8]]:
    """`magnitudes @ matrix.T` with each non-detection at its band's depth, and each value's bound."""
    undetected, filled = is_undetected(magnitudes), magnitudes.copy()
    for band in np.flatnonzero(undetected.any(axis=0) & np.isfinite(magnitudes).any(axis=0)):
        filled[undetected[:, band], band] = np.nanquantile(magnitudes[:, band], _DEPTH)
    above, below = undetected @ (matrix.T > 0), undetected @ (matrix.T < 0)
    unknown = (above & below) | np.isnan(filled) @ (matrix.T != 0)
    return np.where(unknown, np.nan, np.nan_to_num(filled) @ matrix.T), above.astype(np.int8) - below


def numbered_names(count: int) -> list[str]:
    subscripts = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
    return [f"x{number + 1}".translate(subscripts) for number in range(count)]


def position_of(name: str, names: tuple[str, ...]) -> int:
    if name not in names:
        raise InputError(f"There is no variable {name!r} among {quoted(names)}.")
    return names.index(name)
