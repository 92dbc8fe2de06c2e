"""Set a model's columns and cuts against a catalogue that may name and measure them differently."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pdfe.core.validation import Table, quoted
from pdfe.errors import InputError, InputWarning
from pdfe.photometry.bands import Band, require_zero_points
from pdfe.photometry.cells import is_marker, read_numbers
from pdfe.photometry.corrections import Corrections, checked
from pdfe.photometry.counterparts import HOW_TO_NAME, Counterparts, converted
from pdfe.photometry.cuts import Cut, Cuts, Term, terms_of
from pdfe.photometry.roles import Roles, find_column
from pdfe.photometry.selection import without_extinction
from pdfe.photometry.variables import Variables
from pdfe.photometry.vectors import as_frame

NO_COLUMN = "-"  # among `filters`, for a band that the catalogue lacks


@dataclass(frozen=True)
class Match:
    """How one catalogue is read for one model."""

    variables: Variables  # the catalogue's own columns, in the model's order and converted to its magnitudes
    cuts: tuple[Cut, ...]
    columns: tuple[str, ...]  # all that are read
    absent: tuple[str, ...]  # the model's bands that the catalogue lacks, which count as not observed
    notes: tuple[str, ...]  # whatever was assumed or left out, as sentences for the user

    def read(self, rows: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, NDArray[np.bool_]]]:
        """`rows` ready for `variables`, and by cause those that cannot be scored: bad cells, then cuts."""
        numbers, faults = rows[list(self.columns)].copy(deep=False), {}
        terms = [*_terms(self.variables), *(term for cut in self.cuts for term in cut.terms)]
        errors = _error_columns(self.variables)
        for column in dict.fromkeys([*(name for term in terms for name in _number_columns(term)), *errors]):
            numbers[column], faults[f"{column} is not a number"] = read_numbers(rows[column])
        if any(band.extinction for band in self.variables.bands or ()):
            lost = np.all(np.isnan(self.variables.magnitudes(numbers)), axis=1)
            faults |= without_extinction(self.variables, numbers, lost)
        if errors:
            measured = np.isfinite(self.variables.magnitudes(numbers))
            for column, index in errors.items():
                values = numbers[column].to_numpy()
                negative = (values < 0) & measured[:, index]
                faults[f"{column} is negative"] = negative & ~is_marker(values)
                numbers[column] = np.where(negative, np.nan, values)
        for cut in self.cuts:
            faults |= cut.faults(numbers)
        return numbers, faults


def match_catalogue(
    variables: Variables,
    catalogue: Table,
    cuts: Cuts | None = None,
    filters: Sequence[str] | None = None,
    roles: Roles | Corrections | None = None,
) -> Match:
    """Find a model's columns and cuts in a catalogue.

    Parameters
    ----------
    variables, cuts : the model's. Errors are looked for only if `variables` has them.
    catalogue : the catalogue, or any of its rows.
    filters : its column for each of the model's, where the names don't show it; "-" for one that it lacks.
    roles : corrections to what its columns are taken for, as for `guess_roles`.

    Returns
    -------
    Match

    Examples
    --------
    >>> match = match_catalogue(Variables(["u", "g", "r"]), pd.DataFrame({"rmag": [19.0], "gmag": [19.5]}))
    >>> match.columns, match.absent
    (('gmag', 'rmag'), ('u',))
    """
    catalogue = as_frame(catalogue)
    details = checked(roles.corrections if isinstance(roles, Roles) else roles, catalogue.columns)
    repeated = catalogue.columns.duplicated()
    matcher = _Matcher(Counterparts(catalogue.loc[:, ~repeated], details))
    own = matcher.variables(variables, filters)
    found = (matcher.cut(name, limits, variables) for name, limits in (cuts or {}).items())
    own_cuts = tuple(cut for cut in found if cut)
    terms = [*_terms(own), *(term for cut in own_cuts for term in cut.terms)]
    require_zero_points([term for term in terms if isinstance(term, Band)])
    read = [term.columns_read(catalogue.columns) if isinstance(term, Band) else [term] for term in terms]
    columns = dict.fromkeys([*(column for each in read for column in each), *_error_columns(own)])
    if twice := [column for column in catalogue.columns[repeated] if column in columns]:
        raise InputError(f"Column {quoted(twice)} appears twice.")
    absent = [
        name
        for name, band in zip(variables.columns, own.column_bands, strict=True)
        if band and band.is_absent
    ]
    if len(absent) == len(own.columns):
        raise InputError(f"The catalogue has no column {quoted(absent)}. To go on, {HOW_TO_NAME}.")
    notes = [f"The catalogue lacks {quoted(absent)}, so every row is scored without."] if absent else []
    notes += [f"{assumption}: {quoted(names)}." for assumption, names in matcher.assumed.items()]
    return Match(own, own_cuts, tuple(columns), tuple(absent), tuple(notes))


def variables_for(variables: Variables, table: Table) -> Variables:
    """A fitted model's `variables` as they are to be read from `table`. What is assumed is warned of.

    >>> variables_for(Variables(["g", "r"]), pd.DataFrame({"rmag": [19.0], "gmag": [19.5]})).columns
    ('gmag', 'rmag')
    """
    frame = as_frame(table)
    if not any(variables.column_bands) or not any(isinstance(name, str) for name in frame.columns):
        return variables
    match = match_catalogue(variables, frame)
    for note in match.notes:
        warnings.warn(note, InputWarning, stacklevel=3)
    return match.variables


class _Matcher:
    """Translates a model's terms into a catalogue's, each once, and keeps what it had to assume."""

    def __init__(self, counterparts: Counterparts) -> None:
        self._counterparts, self._columns = counterparts, counterparts.catalogue.columns
        self._found: dict[Term, Term | None] = {}
        self.assumed: dict[str, list[str]] = defaultdict(list)

    def variables(self, wanted: Variables, filters: Sequence[str] | None) -> Variables:
        if filters is not None and len(filters) != len(wanted.columns):
            raise InputError(f"Name one column for each of the model's {quoted(wanted.columns)}.")
        terms: list[Term] = []
        for term, named in zip_longest(_terms(wanted), filters or ()):
            found = self._term(term, named)
            if found is None and not isinstance(term, Band):
                raise InputError(f"The catalogue has no column {term!r}. To go on, {HOW_TO_NAME}.")
            terms.append(found or Band(f"no {_column(term)}", is_absent=True))
        errors = None
        if wanted.errors is not None:
            errors = [self._errors(*each) for each in zip(terms, wanted.columns, wanted.errors, strict=True)]
        bands = [term for term in terms if isinstance(term, Band)]
        return Variables([_column(term) for term in terms], wanted.colours, errors, bands)

    def cut(self, name: str, limits: tuple[float | None, float | None], wanted: Variables) -> Cut | None:
        plain = [column for column in self._columns if column not in self._counterparts.bands]
        terms = [self._term(term) for term in terms_of(name, limits, wanted, plain)]
        if None in terms:
            self.assumed["Cuts of the model's that were not applied, for want of a column"].append(name)
            return None
        return Cut(name, *limits, tuple(term for term in terms if term))

    def _term(self, wanted: Term, named: str | None = None) -> Term | None:
        if wanted not in self._found:
            column = None if named in (None, NO_COLUMN) else find_column(self._columns, str(named))
            if named == NO_COLUMN:
                self._found[wanted] = None
            elif isinstance(wanted, Band):
                self._found[wanted] = self._band(wanted, column)
            else:
                self._found[wanted] = column or self._plain(wanted)
        return self._found[wanted]

    def _band(self, wanted: Band, column: str | None) -> Band | None:
        band = self._counterparts.named(wanted, column) if column else self._counterparts.find(wanted)
        if band is None:
            return None
        band, assumptions = converted(wanted, band)
        for assumption in assumptions:
            self.assumed[assumption].append(band.column)
        return band

    def _plain(self, wanted: str) -> str | None:
        spelled = [column for column in self._columns if str(column).lower() == wanted.lower()]
        if wanted.lower() == "z":  # the model's is no band
            spelled = [column for column in spelled if column not in self._counterparts.bands]
        return find_column(spelled, wanted) if spelled else None

    def _errors(self, term: Term, fitted_column: str, fitted_errors: str) -> str:
        column, said = _column(term), self._counterparts.details.get(_column(term), {})
        if isinstance(term, Band) and term.is_absent:
            return column
        if column == fitted_column and fitted_errors in self._columns and "errors" not in said:
            return fitted_errors
        if errors := self._counterparts.errors.get(column):
            return errors
        raise InputError(f"The model uses errors, and {column!r} has none, such as {fitted_errors!r}.")


def _terms(variables: Variables) -> list[Term]:
    return [band or column for band, column in zip(variables.column_bands, variables.columns, strict=True)]


def _column(term: Term) -> str:
    return term.column if isinstance(term, Band) else term


def _number_columns(term: Term) -> list[str]:
    if not isinstance(term, Band):
        return [term]
    columns = [term.column, term.errors if term.is_flux else None, term.extinction]
    return [] if term.is_absent else [column for column in columns if column]


def _error_columns(variables: Variables) -> dict[str, int]:
    """The columns of errors that the catalogue has, each with the position of its variable."""
    bands = variables.column_bands
    return {
        errors: index
        for index, errors in enumerate(variables.errors or ())
        if not ((band := bands[index]) and band.is_absent)
    }
