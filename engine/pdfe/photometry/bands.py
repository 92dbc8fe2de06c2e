"""Find a catalogue's magnitudes and their errors, and blank the numbers that stand for "not measured"."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_float_dtype, is_numeric_dtype

from pdfe.core.validation import Floats
from pdfe.photometry.names import BandName, parse_band, says_magnitude, without_error_word

_NO_MAGNITUDE = 90  # ±99, -9999 and the like, also once an extinction has been subtracted from them
_LARGE_MARKERS = (99, 99.9, 99.99, 99.999, 999, 999.9, 999.99, 1000, 9999, 9999.99, 99999)
_SMALL_MARKERS = (-1, -9, -9.9, -9.99, -9.999)
_BRIGHTEST_TYPICAL, _FAINTEST_TYPICAL = 5, 40
_SMALLEST_TYPICAL = 2  # below it, a column holds corrections or differences
_WIDEST_COLOUR, _HIGHEST_TYPICAL_REDSHIFT = 6, 13
_SAMPLE_ROWS, _STRAY_SHARE = 2000, 0.05


def numeric_columns(catalogue: pd.DataFrame) -> list[str]:
    return [
        name
        for name, dtype in catalogue.dtypes.items()
        if isinstance(name, str) and is_numeric_dtype(dtype) and not is_bool_dtype(dtype)
    ]


def band_columns(catalogue: pd.DataFrame) -> dict[str, BandName]:
    """The columns that hold a band's measurements, in every kind of magnitude that the catalogue has."""
    named = {column: parse_band(column) for column in numeric_columns(catalogue)}
    bands = {column: name for column, name in named.items() if name and not name.is_error}
    present = {str(column).lower() for column in catalogue.columns}
    coordinates = {band for band, partner in (("b", "l"), ("y", "x")) if partner in present}
    typical = {column: _typical(catalogue[column]) for column in bands}
    bare = [column for column, name in bands.items() if name.is_bare and name.band not in coordinates]

    def holds_band(column: str, name: BandName) -> bool:
        if name.band in coordinates and name.is_bare:
            return False
        if says_magnitude(column):
            return not abs(typical[column]) < _SMALLEST_TYPICAL
        others = [typical[other] for other in bare if other != column and np.isfinite(typical[other])]
        if name.band == "z" and name.is_bare and np.isfinite(typical[column]):
            if others and np.median(others) < _FAINTEST_TYPICAL:
                return abs(typical[column] - float(np.median(others))) < _WIDEST_COLOUR
            return (bool(others) or "y" not in coordinates) and typical[column] > _HIGHEST_TYPICAL_REDSHIFT
        in_a_set = name.is_bare and len(bare) > 2
        return in_a_set or not (typical[column] < _BRIGHTEST_TYPICAL or typical[column] > _FAINTEST_TYPICAL)

    return {column: name for column, name in bands.items() if holds_band(column, name)}


def pair_errors(catalogue: pd.DataFrame, bands: dict[str, BandName]) -> dict[str, str]:
    """For each numeric column that has one, its column of errors."""
    numeric = numeric_columns(catalogue)
    owners = {column: owner for column in numeric for owner, found in [without_error_word(column)] if found}
    by_name = {column.lower(): column for column in reversed(numeric)}
    pairs: dict[str, str] = {}
    for error, owner in owners.items():
        # Gmag and gmag may both be there, each with its own errors.
        spelled_alike = (column for column in numeric if column in error and column.lower() == owner)
        if owner in by_name:
            pairs.setdefault(next(spelled_alike, by_name[owner]), error)
    errors = {column: name for column in owners if (name := parse_band(column))}
    set_sizes = Counter(name.pattern for name in errors.values())
    taken = {error for column, error in pairs.items() if column not in bands}
    for column, band in bands.items():
        # SDSS dereddens its model magnitudes. A lone z_err beside a redshift z is the redshift's.
        kinds = [band.kind, *(["model"] if band.kind in ("dered", "") else []), ""]
        fitting = [
            error
            for error, name in errors.items()
            if name.band == band.band and (error not in taken or set_sizes[name.pattern] > 1)
        ]
        ranked = [error for kind in kinds for error in fitting if errors[error].kind == kind]
        ranked += fitting if len(fitting) == 1 and band.kind in ("dered", "") else []
        if ranked and column not in pairs:
            pairs = {key: error for key, error in pairs.items() if key in bands or error != ranked[0]}
            pairs[column] = ranked[0]
    return {column: pairs[column] for column in numeric if column in pairs}


def without_markers(catalogue: pd.DataFrame, only: Collection[str] | None = None) -> pd.DataFrame:
    """The catalogue with NaN for missing-value markers in magnitudes and their errors, or in `only` those."""
    bands = band_columns(catalogue)
    errors = pair_errors(catalogue, bands)
    blanks: dict[str, np.ndarray] = {}
    for column in numeric_columns(catalogue):
        error = errors.get(column)
        if only is not None and column not in only and error not in only:
            continue
        if without_error_word(column)[1]:
            if says_magnitude(column):
                blanks[column] = blanks.get(column, False) | _error_markers(_floats(catalogue[column]))
        elif column in bands or (says_magnitude(column) and is_float_dtype(catalogue[column])):
            blanks[column] = _magnitude_markers(catalogue[column])
            if error is not None:
                values = _floats(catalogue[error])
                unmeasured = (values <= 0) & (blanks[column] | catalogue[column].isna().to_numpy())
                blanks[error] = blanks.get(error, False) | _error_markers(values) | unmeasured
    cleaned = catalogue.copy(deep=False)
    for column, blank in blanks.items():
        if blank.any():
            cleaned[column] = catalogue[column].mask(blank)
    return cleaned


def _magnitude_markers(column: pd.Series) -> np.ndarray:
    values, typical = _floats(column), _typical(column)
    if abs(typical) > _FAINTEST_TYPICAL:  # fluxes under a band's name
        return _among(-values, _LARGE_MARKERS)
    markers = np.abs(values) >= _NO_MAGNITUDE
    if not typical < _BRIGHTEST_TYPICAL:  # among colours or absolute magnitudes, 0 and -1 are real
        markers |= _among(values, (0, *_SMALL_MARKERS))
    return markers


def _error_markers(values: Floats) -> np.ndarray:
    return _among(np.abs(values), _LARGE_MARKERS) | _among(values, _SMALL_MARKERS)


def _among(values: Floats, markers: tuple[float, ...]) -> np.ndarray:
    """Compared in single precision, in which FITS files hold 99.99."""
    with np.errstate(over="ignore"):
        return np.isin(values.astype(np.float32), np.array(markers, np.float32))


def _typical(column: pd.Series) -> float:
    """The median of the values that cannot be markers, or NaN; their largest if they cannot be magnitudes."""
    for stride in (max(1, len(column) // _SAMPLE_ROWS), 1):
        values = _floats(column.iloc[::stride])
        marked = _error_markers(values) | (values == 0) | (np.abs(values + 9999) < _FAINTEST_TYPICAL)
        if (real := values[np.isfinite(values) & ~marked]).size:
            # No magnitude lies between these two, so a column with many that do is a radius, say, or a speed.
            unlike = (np.abs(real) > _FAINTEST_TYPICAL + 5) & (np.abs(real) < _NO_MAGNITUDE)
            return float(np.abs(real).max() if unlike.mean() > _STRAY_SHARE else np.median(real))
    return np.nan


def _floats(column: pd.Series) -> Floats:
    return column.to_numpy(np.float64, na_value=np.nan)
