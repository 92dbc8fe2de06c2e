"""Pair a table of errors with the columns that they belong to."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pdfe.core.validation import Table, quoted
from pdfe.errors import InputError
from pdfe.photometry.names import parse_band, without_error_word


def follow_columns(errors: Table | None, X: Table, names: Sequence[str] | None) -> Table | None:
    """The errors of X's columns `names`, in that order. Without `names`, of all its columns.

    Errors that have names go by them. Others are in the order of X's own columns.

    >>> errors = pd.DataFrame({"err_r": [0.2], "err_g": [0.1]})
    >>> list(follow_columns(errors, pd.DataFrame({"g": [19.5], "r": [19.0]}), None))
    ['err_g', 'err_r']
    """
    given = _names(X)
    wanted = given if names is None else list(names)
    if errors is None or not wanted:
        return errors
    if isinstance(errors, pd.Series) and len(errors) == len(wanted) > 1 and _all_text(errors.index):
        return errors[_partners(wanted, list(errors.index))]  # one error for each column
    if offered := _names(errors):
        partners = _partners(wanted, offered)
        return errors if partners == offered else errors[partners]
    if wanted == given or not set(wanted) <= set(given) or np.shape(errors)[-1:] != (len(given),):
        return errors
    kept = [given.index(name) for name in wanted]
    errors = np.ma.asarray(errors)[..., kept]
    return errors[:, kept] if errors.ndim == 3 else errors


def _names(table: Table) -> list[str]:
    if isinstance(table, pd.Series):
        names = [table.name]
    else:
        names = list(getattr(table, "colnames", getattr(table, "columns", [])))
    return names if _all_text(names) else []


def _all_text(names: Sequence[object]) -> bool:
    return all(isinstance(name, str) for name in names)


def _partners(columns: list[str], offered: list[str]) -> list[str]:
    """The name in `offered` of each column's error."""
    partners = [_partner(column, offered) for column in columns]
    found = [name for name in partners if name is not None]
    if len(set(found)) == len(columns):
        return found
    if len(offered) == len(columns) and (alike := _named_alike(columns, offered)):
        return alike
    lost = [column for column, name in zip(columns, partners, strict=True) if found.count(name or "") != 1]
    raise InputError(
        f"The names {quoted(offered[:16])} do not say which is the error of {quoted(lost)}. Call it "
        f"{'err_' + lost[0]!r}, or pass the errors as an array in the order of the columns."
    )


def _partner(column: str, offered: list[str]) -> str | None:
    """The only name that fits, by the strictest reading that any name passes."""
    stripped = [name for name in offered if without_error_word(name) == (column.lower(), True)]
    band = parse_band(column)
    of_band = {
        name: parsed.kind
        for name in offered
        if band and (parsed := parse_band(name)) and parsed.is_error and parsed.band == band.band
    }
    readings = (
        [name for name in stripped if column in name],  # Gmag and gmag may both be there
        stripped,
        [name for name in offered if name == column],
        [name for name, kind in of_band.items() if band and kind == band.kind],
        list(of_band),
    )
    fitting = next(filter(None, readings), [])
    return fitting[0] if len(fitting) == 1 else None


def _named_alike(columns: list[str], offered: list[str]) -> list[str] | None:
    """Names that add the same letters to every column, as dx and dy do to x and y."""
    if len(columns) == 1:  # nothing can be swapped, but the error may be another band's
        return None if parse_band(columns[0]) and _band_error(offered[0]) else offered
    for name in offered:
        for before, _, after in (name.partition(columns[0]), name.rpartition(columns[0])):
            if set(alike := [before + column + after for column in columns]) == set(offered):
                return alike
    return None


def _band_error(name: str) -> bool:
    return (parsed := parse_band(name)) is not None and parsed.is_error
