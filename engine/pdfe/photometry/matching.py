"""Find a model's columns in a catalogue that may call them something else."""

from collections.abc import Sequence

import pandas as pd

from pdfe.core.validation import quoted
from pdfe.errors import InputError
from pdfe.photometry.bands import band_columns, numeric_columns, pair_errors
from pdfe.photometry.names import parse_band
from pdfe.photometry.roles import find_column
from pdfe.photometry.variables import Variables


def match_columns(
    needed: Variables, catalogue: pd.DataFrame, filters: Sequence[str] | None
) -> dict[str, str]:
    """The catalogue's column for each column and error column of `needed`. `filters` settles the former."""
    bands = band_columns(catalogue)
    if filters is not None and len(filters) != len(needed.columns):
        raise InputError(f"Name one column for each of the model's {quoted(needed.columns)}.")

    def magnitudes(name: str) -> str:
        wanted = parse_band(name)
        alike = [column for column, band in bands.items() if wanted and band.band == wanted.band]
        spelled = [column for column in catalogue.columns if str(column).lower() == name.lower()]
        if spelled and not _is_redshift_for_band(spelled[0], needed, catalogue, bands):
            return find_column(spelled, name)
        # u may be umag. But psfMag_u is not dered_u, nor is Gaia's Gmag SDSS's g.
        if wanted and len(alike) == 1 and _same_system(name, alike[0]):
            return alike[0]
        if spelled and not alike:
            raise InputError(f"The model needs the z band, but column {spelled[0]!r} holds redshifts.")
        hint = f", only {quoted(alike)}, which may be another kind of magnitude" if alike else ""
        raise InputError(
            f"The catalogue has no column {name!r}{hint}; rename its columns to the model's "
            f"{', '.join(needed.columns)}, or list them in that order with --filters."
        )

    found = (
        [find_column(catalogue.columns, name) for name in filters]
        if filters
        else map(magnitudes, needed.columns)
    )
    matched = dict(zip(needed.columns, found, strict=True))
    if needed.errors is not None:
        paired = pair_errors(catalogue, bands)
        for name, error in zip(needed.columns, needed.errors, strict=True):
            as_fitted = matched[name] == name and error in catalogue.columns
            if not as_fitted and matched[name] not in paired:
                raise InputError(f"The model uses errors, and {matched[name]!r} has none, such as {error!r}.")
            matched[error] = error if as_fitted else paired[matched[name]]
    return matched


def _is_redshift_for_band(column: str, needed: Variables, catalogue: pd.DataFrame, bands: dict) -> bool:
    """A model's z is the band unless its other magnitudes have longer names."""
    others = [band for name in needed.columns if name.lower() != "z" and (band := parse_band(name))]
    is_band = any(band.is_bare for band in others) or len(needed.columns) == 1
    return column.lower() == "z" and is_band and column not in bands and column in numeric_columns(catalogue)


def _same_system(first: str, second: str) -> bool:
    """Whether two names of one band can be the same magnitude: they say the same, or one says nothing."""
    one, other = parse_band(first), parse_band(second)
    assert one and other
    capitals = [
        name[0].isupper() and not name.isupper() and name[1:].lstrip("_") == "mag" for name in (first, second)
    ]
    if capitals[0] != capitals[1] and one.band in "ugriz":
        return False
    return one.kind == other.kind or {one.kind, other.kind} <= {"", "sdss", "2mass", "wise", "galex", "model"}
