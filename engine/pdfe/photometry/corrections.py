"""A user's corrections to the guessed roles, as plain data that fits in a link or a script.

A column maps to its role, or to details: `{"m475": "band", "g": {"errors": "sigma_g"}}`. The column `"*"`
stands for every band, and takes a `zero_point`, or None for the `extinction`.
"""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, TypeAlias

from pdfe.core.validation import quoted
from pdfe.errors import InputError

Corrections: TypeAlias = Mapping[str, str | Mapping[str, Any]]
Details: TypeAlias = dict[str, dict[str, Any]]

EVERY_BAND = "*"
BAND_ROLES = ("band", "magnitude", "flux")  # "band" leaves open which of the other two
ROLES = (*BAND_ROLES, "errors", "class", "redshift", "id", "position", "other")
_DETAILS = ("role", "band", "errors", "extinction", "zero_point")
_ONE_COLUMN_ONLY = ("class", "redshift")


def corrected(corrections: Corrections | None, column: str, **details: Any) -> dict[str, Any]:
    """`corrections` with one more, and without those that it contradicts.

    Parameters
    ----------
    corrections : those made so far, which are left as they are.
    column : the column to correct, or "*" for every band.
    details : any of `role`, `band` (such as "g"), `errors` and `extinction` (a column, or None for none) and
        `zero_point` (None withdraws it).

    Returns
    -------
    A new dict for `guess_roles`.

    >>> corrected(corrected({}, "m475", role="band"), "g", errors="wobble")
    {'m475': 'band', 'g': {'errors': 'wobble'}}
    """
    entries = _spelled_out(corrections)
    role = details.get("role")
    for other, entry in entries.items():
        if entry.get("errors") == column and role not in (None, "errors"):
            del entry["errors"]
        if details.get("errors") and entry.get("errors") == details["errors"]:
            del entry["errors"]
        if other == details.get("errors") or (role in _ONE_COLUMN_ONLY and entry.get("role") == role):
            entry.pop("role", None)
    entries[column] = entries.get(column, {}) | details
    if entries[column].get("zero_point", 0) is None:
        del entries[column]["zero_point"]
    return {
        name: entry["role"] if list(entry) == ["role"] else entry for name, entry in entries.items() if entry
    }


def checked(corrections: Corrections | None, columns: Iterable[object] | None) -> Details:
    """Each column's details, once they are known to make sense for a catalogue with these `columns`."""
    entries, known = _spelled_out(corrections), None if columns is None else set(columns)
    for column, entry in list(entries.items()):
        if unknown := [key for key in entry if key not in _DETAILS]:
            raise InputError(f"A correction can give {quoted(_DETAILS)}, but not {quoted(unknown)}.")
        if column == EVERY_BAND and (set(entry) - {"zero_point", "extinction"} or entry.get("extinction")):
            raise InputError(
                f"{EVERY_BAND!r} stands for every band: it takes a zero point, or no extinction."
            )
        if entry.get("role", "other") not in ROLES:
            raise InputError(f"The role of {column!r} must be one of {quoted(ROLES)}, not {entry['role']!r}.")
        if not isinstance(entry.get("band", ""), str):
            raise InputError(f"The band of {column!r} must be a name, such as 'g'.")
        zero_point = entry.get("zero_point", 0)
        if not isinstance(zero_point, Real) or not math.isfinite(zero_point) or abs(float(zero_point)) > 100:
            raise InputError(f"A zero point is a magnitude, such as 23.9, and cannot be {zero_point!r}.")
        helpers = [entry[key] for key in ("errors", "extinction") if entry.get(key) is not None]
        for name in helpers if column == EVERY_BAND else [column, *helpers]:
            if not isinstance(name, str) or (known is not None and name not in known):
                raise InputError(f"A correction names the column {name!r}, which the catalogue lacks.")
        if column in helpers:
            raise InputError(f"Column {column!r} cannot hold its own errors or extinction.")
        if column != EVERY_BAND and entry.keys() & {"band", "zero_point"}:
            entry.setdefault("role", "band")
        if errors := entry.get("errors"):
            entries.setdefault(errors, {}).setdefault("role", "errors")
    return entries


def _spelled_out(corrections: Corrections | None) -> Details:
    corrections = {} if corrections is None else corrections
    if not isinstance(corrections, Mapping) or not all(
        isinstance(entry, str | Mapping) for entry in corrections.values()
    ):
        raise InputError('Corrections map columns to roles or details, such as {"m475": "band"}.')
    return {
        column: {"role": entry} if isinstance(entry, str) else dict(entry)
        for column, entry in corrections.items()
    }
