"""How one column of magnitudes or fluxes is read: markers, zero point, extinction and errors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype

from pdfe.core.missing import NOT_DETECTED, is_undetected
from pdfe.core.validation import Floats, quoted
from pdfe.errors import InputError
from pdfe.photometry import cells
from pdfe.photometry.names import says_inverse_variance, says_transmission, sdss_softening

POGSON = 2.5 / np.log(10)
_LEAST_SIGNAL, _USUAL_DETECTION = 1.0, 5.0
_FAINT_SHARE = 0.2
_MOST_EXTINCTION = 50


class UnknownZeroPoint(InputError):
    """Fluxes cannot become magnitudes until their zero point is given. `columns` lists them."""

    def __init__(self, message: str, columns: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.columns = columns


@dataclass(frozen=True)
class Band:
    """A column of magnitudes or of fluxes. Its errors and extinction are read if a table has them."""

    column: str
    name: str = ""  # such as "g" or "f475w"; empty for a magnitude in no known band
    errors: str | None = None  # a column of standard deviations or, if named so, inverse variances
    extinction: str | None = None  # a column of magnitudes to subtract or, if named so, of transmissions
    is_dereddened: bool = False  # already in the catalogue
    keeps_extinction: bool = False  # whatever columns of extinction a catalogue has
    is_flux: bool = False
    zero_point: float | None = None  # the magnitude of a flux of one
    zero_is_real: bool = False  # among bright or absolute magnitudes, 0 and -1 are no markers
    offset: float = 0.0  # added, to go between Vega and AB
    softening: float | None = None  # for asinh magnitudes, the magnitude of a flux of zero
    least_signal: float = _LEAST_SIGNAL  # a flux under this many errors is no magnitude
    is_absent: bool = False  # a model's band that the catalogue lacks

    def cells(self, table: pd.DataFrame) -> Floats:
        """The column in its own units, with markers blanked and non-detections tagged."""
        if self.is_absent:
            return np.full(len(table), np.nan)
        if self.is_flux:
            return cells.flux_cells(table, self.column, self.errors if self.errors in table else None)
        return cells.magnitude_cells(table, self.column, self.zero_is_real)

    def magnitudes(self, table: pd.DataFrame) -> Floats:
        """The column as magnitudes, less its extinction."""
        values, shift = self.cells(table), self._shift(table)
        undetected = is_undetected(values) | self._too_faint(table, values)
        with np.errstate(all="ignore"):
            if self.softening is not None:
                scaled = self._fluxes(values) / (2 * self._softening_flux(shift))
                magnitudes = self.softening - POGSON * np.arcsinh(scaled)
            else:
                magnitudes = shift + (-2.5 * np.log10(values) if self.is_flux else values)
        return np.where(undetected, NOT_DETECTED, np.where(np.isfinite(magnitudes), magnitudes, np.nan))

    def deviations(self, table: pd.DataFrame, errors: str) -> Floats:
        """The standard deviations of `magnitudes`, from the column `errors`."""
        if self.is_absent:
            return np.full(len(table), np.nan)
        spreads = self._spreads(table, errors)
        if self.softening is None and not self.is_flux:
            return spreads
        with np.errstate(all="ignore"):
            fluxes = self._fluxes(self.cells(table))
            if not self.is_flux:
                spreads = spreads * np.hypot(fluxes, 2 * self._own_softening_flux()) / POGSON
            return POGSON * spreads / np.hypot(fluxes, 2 * self._softening_flux(self._shift(table)))

    def lacks_extinction(self, table: pd.DataFrame) -> NDArray[np.bool_]:
        """The rows whose measurement is lost because their extinction is missing."""
        if self.extinction is None or self.extinction not in table:
            return np.zeros(len(table), bool)
        return np.isfinite(self.cells(table)) & np.isnan(self._shift(table))

    def columns_read(self, columns: Iterable[str]) -> list[str]:
        """Those of a table's `columns` that `magnitudes` looks at."""
        if self.is_absent:
            return []
        columns = list(columns)
        helpers = [self.errors if self.is_flux else None, self.extinction]
        limits = cells.limit_columns(columns, self.column)
        return [self.column, *(column for column in helpers if column and column in columns), *limits]

    def with_depth_of(self, table: pd.DataFrame) -> "Band":
        """With the softening or the detection limit that suits a training catalogue, for a model to keep."""
        values = self.cells(table)
        known = np.isfinite(values)
        has_errors = self.errors is not None and self.errors in table
        if self.is_flux and self.zero_point is not None and known.any():
            noise = _sky_noise(
                values[known], self._spreads(table, self.errors)[known] if has_errors else None
            )
            # Lupton, Gunn & Szalay (1999) soften by about the noise. Rounded, it ignores a few rows.
            return replace(self, softening=round(float(self.zero_point - 2.5 * np.log10(noise)), 1))
        if has_errors and is_undetected(values).any() and is_numeric_dtype(table[self.errors]):
            spreads = self._spreads(table, self.errors)[known]
            if (spreads := spreads[spreads > 0]).size:
                signal = np.clip(POGSON / np.quantile(spreads, 0.999), _LEAST_SIGNAL, _USUAL_DETECTION)
                return replace(self, least_signal=round(float(signal), 1))
        return self

    def _shift(self, table: pd.DataFrame) -> Floats | float:
        """What is added to a magnitude, or to -2.5 log10 of a flux."""
        require_zero_points([self])
        shift = self.offset + ((self.zero_point or 0) if self.is_flux else 0)
        if self.extinction is None or self.extinction not in table:
            return shift
        extinction = cells.numbers(table, self.extinction)
        if says_transmission(self.extinction):
            with np.errstate(all="ignore"):
                extinction = -2.5 * np.log10(extinction)
        return shift - np.where((extinction > -1) & (extinction < _MOST_EXTINCTION), extinction, np.nan)

    def _too_faint(self, table: pd.DataFrame, values: Floats) -> NDArray[np.bool_] | bool:
        """Which fluxes are non-detections, to a model whose magnitudes have such."""
        if not self.is_flux or (self.softening is not None and self.least_signal == _LEAST_SIGNAL):
            return False
        noise = self._spreads(table, self.errors) if self.errors in table else 0
        return (values <= 0) | (values < self.least_signal * noise)

    def _fluxes(self, values: Floats) -> Floats:
        """The column's values as fluxes; for magnitudes, with a zero point of 0."""
        if self.is_flux:
            return values
        fluxes = 10 ** (-0.4 * values)
        return fluxes - self._own_softening_flux() ** 2 / fluxes  # this undoes an asinh

    def _own_softening_flux(self) -> float:
        softening = sdss_softening(self.column)
        return 0.0 if softening is None else 10 ** (-0.4 * softening)

    def _softening_flux(self, shift: Floats | float) -> Floats | float:
        return 0.0 if self.softening is None else 10 ** (0.4 * (shift - self.softening))

    def _spreads(self, table: pd.DataFrame, errors: str | None) -> Floats:
        """Standard deviations in the column's own units."""
        assert errors is not None
        values = cells.numbers(table, errors) if self.is_flux else cells.magnitude_error_cells(table, errors)
        with np.errstate(all="ignore"):
            return values**-0.5 if says_inverse_variance(errors) else values


def require_zero_points(bands: Sequence[Band]) -> None:
    columns = (band.column for band in bands if band.is_flux and band.zero_point is None)
    if unknown := tuple(dict.fromkeys(columns)):
        raise UnknownZeroPoint(
            f"The fluxes in {quoted(unknown)} have no known zero point. Give the magnitude of a flux of one "
            "(22.5 for nanomaggies, 23.9 for µJy, 31.4 for nJy): with --zero-point, on the Catalogue tab, or "
            'as roles={"*": {"zero_point": 23.9}}.',
            unknown,
        )


def _sky_noise(fluxes: Floats, spreads: Floats | None) -> float:
    """The error of a flux near zero: that of the faintest objects, or what their scatter shows of it."""
    if spreads is not None:
        faint = spreads[(fluxes <= np.quantile(fluxes, _FAINT_SHARE)) & (spreads > 0) & np.isfinite(spreads)]
        if faint.size:
            return float(np.median(faint))
    if (negative := fluxes[fluxes < 0]).size:
        return float(np.median(-negative)) / 0.6745  # half of a Gaussian
    return float(np.quantile(fluxes, 0.01)) / _USUAL_DETECTION or 1.0
