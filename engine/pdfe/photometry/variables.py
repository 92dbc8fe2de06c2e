"""Which columns a model sees, as magnitudes or as colours, and with what errors."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd

from pdfe.core.validation import MAX_VARIABLES, Floats, Table, quoted
from pdfe.errors import InputError
from pdfe.photometry.bands import Band, require_zero_points
from pdfe.photometry.cells import numbers, plain_cells
from pdfe.photometry.columns import bands_by_name
from pdfe.photometry.corrections import Corrections
from pdfe.photometry.names import parse_band
from pdfe.photometry.roles import Roles, as_roles
from pdfe.photometry.vectors import as_frame


@dataclass(frozen=True)
class Variables:
    """A catalogue's columns, or with `colours` the middle one and the differences of neighbours.

    Parameters
    ----------
    columns : the names of 1 to 16 columns, blue to red.
    colours : whether to take differences.
    errors : for each of `columns`, its column of standard deviations.
    bands : how the catalogue's magnitudes and fluxes are read, from `Variables.describe`. Without it, columns
        that are named after bands are magnitudes, and no extinction is removed.

    Examples
    --------
    >>> Variables(["u", "g", "r"], colours=True).names
    ('g', 'u-g', 'g-r')
    """

    columns: Sequence[str]
    colours: bool = False
    errors: Sequence[str] | None = None
    bands: Sequence[Band] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        # Tuples, so that equal choices are equal and can be keys.
        object.__setattr__(self, "columns", tuple(map(str, self.columns)))
        object.__setattr__(self, "errors", None if self.errors is None else tuple(map(str, self.errors)))
        object.__setattr__(self, "bands", None if self.bands is None else tuple(self.bands))
        if not 1 <= len(self.columns) <= MAX_VARIABLES:
            raise InputError(f"Choose 1 to {MAX_VARIABLES} variables, not {len(self.columns)}.")
        if repeated := sorted({name for name in self.columns if self.columns.count(name) > 1}):
            raise InputError(f"Column {quoted(repeated)} is chosen twice.")
        if self.errors is not None and len(self.errors) != len(self.columns):
            raise InputError(f"Name one error column for each of {quoted(self.columns)}.")

    @classmethod
    def describe(
        cls,
        table: Table,
        columns: Sequence[str],
        colours: bool = False,
        roles: Roles | Corrections | None = None,
    ) -> "Variables":
        """The variables of a training catalogue, with all that a model has to remember of their columns.

        Parameters
        ----------
        table : a DataFrame or an astropy table.
        columns, colours : as for `Variables`.
        roles : the table's `Roles`, or corrections for `guess_roles`.

        Returns
        -------
        Variables that convert fluxes and remove extinction. They have `errors` if every column has some.

        Examples
        --------
        >>> table = pd.DataFrame({"FLUX_G": [100.0, -0.1], "FLUX_IVAR_G": [25.0, 25.0]})
        >>> Variables.describe(table, ["FLUX_G"]).values(table).round(2).to_dict("list")
        {'g': [17.5, 24.46]}
        """
        frame = _with_names(table, columns)
        described = as_roles(frame, roles)
        require_zero_points([band for column, band in described.photometry.items() if column in columns])
        order = dict.fromkeys([*columns, *described.bands, *described.photometry])
        bands = [
            band.with_depth_of(frame)
            if column in columns or (band.is_flux and column in described.bands)
            else band
            for column in order
            if (band := described.photometry.get(column)) and column in frame
        ]
        has_errors = all(column in described.errors for column in columns)
        return cls(
            columns, colours, [described.errors[each] for each in columns] if has_errors else None, bands
        )

    @property
    def column_bands(self) -> tuple[Band | None, ...]:
        """How each of `columns` is read; None for a column of plain numbers."""
        bands = bands_by_name(tuple(self.columns)) if self.bands is None else self.bands
        by_column = {band.column: band for band in bands}
        return tuple(by_column.get(column) for column in self.columns)

    @property
    def are_magnitudes(self) -> tuple[bool, ...]:
        """For each of `columns`, whether `magnitudes` gives an apparent magnitude."""
        return tuple(band is not None and not band.zero_is_real for band in self.column_bands)

    @property
    def magnitude_names(self) -> tuple[str, ...]:
        """What each column of `magnitudes` is called. A flux, now a magnitude, takes its band's name."""
        labels = [
            band.name if band and band.is_flux and band.name else column
            for column, band in zip(self.columns, self.column_bands, strict=True)
        ]
        return tuple(
            label if labels.count(label) == 1 or label == column else f"mag({column})"
            for column, label in zip(self.columns, labels, strict=True)
        )

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the variables."""
        labels = self.magnitude_names
        if not self.colours:
            return labels
        return (labels[self._middle], *(f"{blue}-{red}" for blue, red in pairwise(labels)))

    @property
    def labels(self) -> tuple[str, ...]:
        """`names` with their unit, if they are magnitudes or colours, for the axes of a plot."""
        in_magnitudes = np.array([band is not None for band in self.column_bands])
        return tuple(
            f"{name} (mag)" if in_magnitudes[row != 0].all() else name
            for name, row in zip(self.names, self.matrix, strict=True)
        )

    @property
    def matrix(self) -> Floats:
        """The linear map from columns to variables: a row of values is `matrix @ row of magnitudes`."""
        identity = np.eye(len(self.columns))
        return np.vstack([identity[self._middle], identity[:-1] - identity[1:]]) if self.colours else identity

    def magnitudes(self, catalogue: Table) -> Floats:
        """Each of `columns` before any colours: markers blanked, fluxes converted, extinction removed.

        Parameters
        ----------
        catalogue : a table that has `columns`, or an array of just those.

        Returns
        -------
        An array of shape (n, d). A missing cell is NaN, and `NOT_DETECTED` if it is a non-detection.

        Examples
        --------
        >>> Variables(["u", "g"]).magnitudes(pd.DataFrame({"g": [19.5, 20.0], "u": [99, 21]})).tolist()
        [[nan, 19.5], [21.0, 20.0]]
        """
        bands = self.column_bands
        self._require_no_raw_fluxes()
        frame = _with_names(
            catalogue, self.columns, [band.column for band in bands if band and band.is_absent]
        )
        values = np.empty((len(frame), len(self.columns)))
        for index, (column, band) in enumerate(zip(self.columns, bands, strict=True)):
            values[:, index] = band.magnitudes(frame) if band else plain_cells(frame, column)
        return values

    def combine(self, magnitudes: Floats) -> Floats:
        """Take the colours, if any.

        Parameters
        ----------
        magnitudes : shape (n, d), as from `magnitudes`.

        Returns
        -------
        The variables, shape (n, d).
        """
        if not self.colours:
            return magnitudes
        with np.errstate(invalid="ignore"):
            return np.column_stack([magnitudes[:, self._middle], magnitudes[:, :-1] - magnitudes[:, 1:]])

    def values(self, catalogue: Table) -> pd.DataFrame:
        """The variables of each row. One that needs a missing value is NaN.

        Parameters
        ----------
        catalogue : a table that has `columns`, or an array of just those.

        Returns
        -------
        A DataFrame with the columns `names` and the catalogue's index.
        """
        index = catalogue.index if isinstance(catalogue, pd.DataFrame) else None
        return pd.DataFrame(self.combine(self.magnitudes(catalogue)), index, list(self.names), copy=False)

    def uncertainties(self, catalogue: Table) -> Floats:
        """The errors of `values`; infinite for a variable that needs a missing value or a missing error.

        Parameters
        ----------
        catalogue : a table that has `columns` and `errors`.

        Returns
        -------
        Standard deviations, (n, d); for colours, which share bands, covariance matrices, (n, d, d).
        """
        if self.errors is None:
            raise InputError(f"No error columns are paired with {quoted(self.columns)}.")
        frame = as_frame(catalogue)
        deviations = np.column_stack(
            [
                band.deviations(frame, errors) if band else numbers(frame, errors)
                for band, errors in zip(self.column_bands, self.errors, strict=True)
            ]
        )
        unknown = ~(np.isfinite(deviations) & np.isfinite(self.magnitudes(frame)))
        if (negative := ((deviations < 0) & ~unknown).any(axis=0)).any():
            raise InputError(f"Column {self.errors[int(negative.argmax())]!r} holds negative errors.")
        if not self.colours:
            return np.where(unknown, np.inf, deviations)
        matrix = self.matrix
        covariances = (matrix * np.where(unknown, 0, deviations)[:, None, :] ** 2) @ matrix.T
        rows, lost = np.nonzero(unknown @ (matrix != 0).T)
        covariances[rows, lost, :] = covariances[rows, :, lost] = 0
        covariances[rows, lost, lost] = np.inf
        return covariances

    @property
    def _middle(self) -> int:
        return len(self.columns) // 2

    def _require_no_raw_fluxes(self) -> None:
        fluxes = [column for column in self.columns if (name := parse_band(column)) and name.is_flux]
        if fluxes and self.colours and self.bands is None:
            raise InputError(
                f"A difference of the fluxes {quoted(fluxes)} is no colour. "
                "Variables.describe(catalogue, columns, colours=True) turns them into magnitudes first."
            )


def _with_names(table: Table, columns: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """`table` as a DataFrame that has `columns`. One without names has to hold just those."""
    frame = as_frame(table)
    if not any(isinstance(name, str) for name in frame.columns):
        if frame.shape[1] != len(columns):
            raise InputError(
                f"Expected the columns {quoted(columns)}, but got {frame.shape[1]} without names."
            )
        return frame.set_axis(list(columns), axis=1)
    if absent := [name for name in columns if name not in frame.columns and name not in optional]:
        raise InputError(f"The table has no column {quoted(absent)}. The model needs {quoted(columns)}.")
    return frame
