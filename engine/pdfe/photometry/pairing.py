"""Find the columns that go with a measurement: its errors and its extinction."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import pandas as pd

from pdfe.photometry.names import (
    BandName,
    extinction_names,
    parse_band,
    says_magnitude,
    without_error_word,
)
from pdfe.photometry.units import Stated


def pair_errors(
    catalogue: pd.DataFrame, numeric: Sequence[str], bands: Mapping[str, BandName]
) -> dict[str, str]:
    """For each of the `numeric` columns that has one, its column of errors."""
    owners = {column: owner for column in numeric for owner, found in [without_error_word(column)] if found}
    named = {column: name for column in owners if (name := parse_band(column))}
    set_sizes = Counter(name.pattern for name in named.values())
    by_name = {column.lower(): column for column in reversed(numeric)}
    by_name = {column.lower().removeprefix("f_"): column for column in bands} | by_name  # EAZY's f_x and e_x
    pairs: dict[str, str] = {}
    # Of zerr and err_z, the one that is named like the other bands' errors comes first.
    for error in sorted(owners, key=lambda error: -set_sizes[named[error].pattern] if error in named else 0):
        if (owner := owners[error]) in by_name and error not in bands:
            # Gmag and gmag may both be there, each with its own errors.
            spelled_alike = (column for column in numeric if column in error and column.lower() == owner)
            pairs.setdefault(next(spelled_alike, by_name[owner]), error)

    taken = {error for column, error in pairs.items() if column not in bands}
    free = {error: name for error, name in named.items() if error not in taken or set_sizes[name.pattern] > 1}
    for column, band in bands.items():
        if column not in pairs and (found := _errors_of_band(band, free, pairs, bands)):
            pairs = {key: error for key, error in pairs.items() if key in bands or error != found}
            pairs[column] = found
    for column, following in pairwise(numeric):
        is_free = column in bands and column not in pairs and following not in pairs.values()
        if is_free and Stated.of(catalogue, following).means("stat.error"):
            pairs[column] = following
    return {column: pairs[column] for column in numeric if column in pairs}


def _errors_of_band(
    band: BandName,
    errors: Mapping[str, BandName],
    pairs: Mapping[str, str],
    bands: Mapping[str, BandName],
) -> str | None:
    """The errors that are named after the band, although not after the column."""
    of_another = {
        error
        for owner, error in pairs.items()
        if owner in bands and (bands[owner].band, bands[owner].is_flux) != (band.band, band.is_flux)
    }
    fitting = [
        error
        for error, name in errors.items()
        if name.band.lower() == band.band.lower() and error not in of_another
        if not (says_magnitude(error) if band.is_flux else name.is_flux)
    ]
    # SDSS's plain and dereddened magnitudes are its model magnitudes.
    kinds = [band.kind, ""] if band.kind else ["model", ""] if band.is_dereddened else ["", "model"]
    ranked = [error for kind in kinds for error in fitting if errors[error].kind == kind]
    ranked += fitting if len(fitting) == 1 and not band.kind else []
    return ranked[0] if ranked else None


def pair_extinctions(numeric: Sequence[str], bands: Mapping[str, BandName]) -> dict[str, str]:
    """For each band that is not dereddened yet, its column of extinction or transmission."""
    by_name = {column.lower(): column for column in numeric if column not in bands}
    present = {name.band for name in bands.values()}
    found = {}
    for band in present:
        if band != band.lower() and band.lower() in present:
            continue  # extinction_g is not Gaia's
        if names := [name for name in extinction_names(band) if name in by_name]:
            found[band] = by_name[names[0]]
    # A lone A_V is a property of the object, such as a fitted dust content.
    if len(found) == 1:
        found = {band: column for band, column in found.items() if not column.lower().startswith("a")}
    return {
        column: found[name.band]
        for column, name in bands.items()
        if name.band in found and not name.is_dereddened
    }
