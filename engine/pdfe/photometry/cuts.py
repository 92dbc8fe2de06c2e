"""Range cuts, on a column, on a band or on a colour of any two bands."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdfe.core.validation import Floats
from pdfe.errors import InputError
from pdfe.photometry.bands import Band
from pdfe.photometry.cells import plain_cells
from pdfe.photometry.columns import numeric_columns
from pdfe.photometry.names import parse_band
from pdfe.photometry.roles import find_column, guess_roles
from pdfe.photometry.typical import HIGHEST_REDSHIFT
from pdfe.photometry.variables import Variables

Limits: TypeAlias = tuple[float | None, float | None]
Cuts: TypeAlias = Mapping[str, Limits]
Term: TypeAlias = Band | str  # a band's magnitudes, or a column's plain numbers


@dataclass(frozen=True)
class Cut:
    """A range for one term, or for the difference of two. Both ends belong to it."""

    name: str
    low: float | None
    high: float | None
    terms: tuple[Term, ...]

    def __post_init__(self) -> None:
        if any(limit is not None and np.isnan(limit) for limit in (self.low, self.high)):
            raise InputError(f"The cut on {self.name} needs numbers, or None for an open end.")
        if self.low is not None and self.high is not None and self.low > self.high:
            raise InputError(
                f"The cut on {self.name} is reversed: it runs from {self.low:g} down to {self.high:g}."
            )

    def values(self, table: pd.DataFrame) -> Floats:
        first, *second = (
            term.magnitudes(table) if isinstance(term, Band) else plain_cells(table, term)
            for term in self.terms
        )
        with np.errstate(invalid="ignore"):
            return first - second[0] if second else first

    def faults(self, table: pd.DataFrame) -> dict[str, NDArray[np.bool_]]:
        """The rows that the cut leaves out, by cause."""
        values = self.values(table)
        low, high = -np.inf if self.low is None else self.low, np.inf if self.high is None else self.high
        return {
            f"{self.name} is missing": np.isnan(values),
            f"{self.name} is outside its range": (values < low) | (values > high),
        }


def cuts_on(catalogue: pd.DataFrame, variables: Variables, cuts: Cuts | None) -> list[Cut]:
    """`cuts` for the catalogue that `variables` were chosen from."""
    if not cuts:
        return []
    if variables.bands is None:
        found = guess_roles(catalogue).photometry.values()
        variables = replace(
            variables, bands=[replace(band, extinction=None) for band in found if not band.is_flux]
        )
    plain = set(numeric_columns(catalogue)) - {
        band.column for band in variables.bands or () if not band.is_flux
    }
    return [
        Cut(name, *limits, tuple(_in(catalogue, term) for term in terms_of(name, limits, variables, plain)))
        for name, limits in cuts.items()
    ]


def can_cut(name: str, variables: Variables, catalogue: pd.DataFrame) -> bool:
    """Whether `name` is a variable, a numeric column, a band or a colour of the catalogue's bands.

    >>> catalogue = pd.DataFrame({"umag": [21.0], "gmag": [20.0], "rmag": [19.5]})
    >>> [can_cut(name, Variables(["rmag"]), catalogue) for name in ("u-g", "umag-rmag", "g", "g-i")]
    [True, True, True, False]
    """
    try:
        cuts_on(catalogue, variables, {name: (None, None)})[0].values(catalogue.head(100))
    except InputError:
        return False
    return True


def terms_of(name: str, limits: Limits, variables: Variables, plain: Collection[str]) -> tuple[Term, ...]:
    """What a cut is on, among the columns that `variables` know. `plain` are a catalogue's other columns."""
    if name in variables.columns and name in variables.magnitude_names:
        return (variables.column_bands[list(variables.columns).index(name)] or name,)
    band = _band(name, variables)
    if isinstance(band, Band) and band.column == name and variables.bands is not None:
        return (band,)
    # A z may be the redshift in one catalogue and the band in the next, but its limits tell which was meant.
    ends = [limit for limit in limits if limit is not None and np.isfinite(limit)]
    if name.lower() == "z" and ends:
        return (band,) if band and max(ends) > HIGHEST_REDSHIFT else (name,)
    if name in plain and name not in variables.names:
        return (name,)
    if band:
        return (band,)
    for dash in (index for index, character in enumerate(name) if character == "-"):
        blue, red = (_band(part.strip(), variables) for part in (name[:dash], name[dash + 1 :]))
        if blue and red:
            return blue, red
    return (name,)


def _band(name: str, variables: Variables) -> Term | None:
    """The chosen column or the band that goes by `name`."""
    chosen = zip(variables.magnitude_names, variables.column_bands, variables.columns, strict=True)
    known = [band for band in variables.bands or variables.column_bands if band]
    usable = [band for band in known if not band.is_flux or band.zero_point is not None]
    matches: list[Term] = [
        *(band or column for label, band, column in chosen if label == name),
        *(band for band in usable if band.column == name and not band.is_flux),
        *(band for band in usable if band.name == name),
        *(band for band in usable if band.name.lower() == name.lower()),
        *(band for band in usable if band.column.lower() == name.lower() and not band.is_flux),
    ]
    if not matches and variables.bands is None:
        parsed = parse_band(name)
        if parsed and not parsed.is_error and not parsed.is_flux:
            return Band(name, parsed.band, is_dereddened=parsed.is_dereddened, keeps_extinction=True)
    return matches[0] if matches else None


def _in(catalogue: pd.DataFrame, term: Term) -> Term:
    return term if isinstance(term, Band) else find_column(catalogue.columns, term)
