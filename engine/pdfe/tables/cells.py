"""Turn columns of text into integers, floats or flags, without losing a digit."""

import re
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eEdD][-+]?\d+)?", re.ASCII)
SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?")
NO_TEXT = [
    *SPREADSHEET_ERRORS,
    "",
    "null",
    "NULL",
    "Null",
    "nan",
    "NaN",
    "NAN",
    "NA",
    "N/A",
    "n/a",
    "<NA>",
    r"\N",
    "~",
]
NO_NUMBER = [
    *NO_TEXT,
    "na",
    "None",
    "none",
    "NONE",
    "INDEF",
    "-",
    "--",
    *("-" * length for length in range(3, 13)),
    "–",
    "—",
    "...",
    ".",
    "?",
    "*",
]
THOUSANDS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"  # or three decimals: only other cells can tell
TYPES = (pa.int64(), pa.uint64(), pa.float64(), pa.bool_(), pa.string())  # in order of preference
_EXACT_IN_FLOAT = 2**53
_TRIAL_ROWS = 100


def as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    return _without(pc.utf8_trim_whitespace(cells), NO_TEXT)


def as_values(cells: pa.ChunkedArray, decimal_comma: bool) -> pa.ChunkedArray:
    """The cells in the first of `TYPES` that holds them all. Without any value, of the null type."""
    if len(cells) > _TRIAL_ROWS:  # most columns show in their first cells what they are, which saves time
        trial = as_values(cells[:_TRIAL_ROWS], decimal_comma)
        if trial.type == pa.string():
            return as_text(cells)
        if trial.type == pa.float64() and not decimal_comma:
            with suppress(pa.ArrowInvalid):
                cells[:_TRIAL_ROWS].cast(pa.float64())  # fails sooner than the whole would
                return cells.cast(pa.float64())
    filled = _without(pc.utf8_trim_whitespace(cells), NO_NUMBER)
    if filled.null_count == len(filled):
        return pa.chunked_array([pa.nulls(len(filled))])
    if decimal_comma and _share(filled, r"\.") and _share(filled, rf"^({THOUSANDS}|[-+]?\d+)$") == 1:
        return as_text(cells)  # 56.354, where others are written 19,25
    if decimal_comma:
        filled = pc.replace_substring(filled, ",", ".")
    if (numbers := _numbers(filled)) is not None:
        return numbers
    if _share(filled, "(?i)^(true|false)$") == 1:
        return filled.cast(pa.bool_())
    if _share(filled[:_TRIAL_ROWS], f"^{NUMBER.pattern}$") == 1 or filled[:_TRIAL_ROWS].null_count:
        for written, plain in (("−", "-"), (r"^\+", ""), (r"(\.\d*)[dD]([-+]?\d)", r"\1e\2")):
            filled = pc.replace_substring_regex(filled, written, plain)
        if (numbers := _numbers(filled)) is not None:
            return numbers
    return as_text(cells)


def possible_types(values: pa.ChunkedArray) -> set[pa.DataType]:
    """The types that a column may still get, given what `as_values` made of one batch of it."""
    if pa.types.is_null(values.type):
        return set(TYPES)
    possible = {values.type, pa.string()}
    if pa.types.is_integer(values.type):
        low, high = pc.min_max(values).as_py().values()
        possible |= {pa.uint64()} if low >= 0 else set()
        possible |= {pa.float64()} if max(-low, high) <= _EXACT_IN_FLOAT else set()
    return possible


def _numbers(cells: pa.ChunkedArray) -> pa.ChunkedArray | None:
    first = cells.drop_null()[:_TRIAL_ROWS]
    if (
        _share(first, r"^\d{16,}\.0+$") and _share(cells, r"^\d+(\.0+)?$") == 1
    ):  # ids that were formatted as decimals
        return _numbers(pc.replace_substring_regex(cells, r"\.0+$", ""))
    if _share(first, r"^-?\d+$") == 1:
        if _share(cells.filter(pc.starts_with(cells, "0")), r"^0\d+$"):
            return None  # a code, whose leading zeros belong to it
        for kind in (pa.int64(), pa.uint64()):
            with suppress(pa.ArrowInvalid):
                return cells.cast(kind)
    if _share(first, r"^\d{16,}$") < 0.5:  # ids, which floats would round
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.float64())
    return None


def _without(cells: pa.ChunkedArray, markers: list[str]) -> pa.ChunkedArray:
    missing = pc.is_in(cells, pa.array(markers))
    return pc.if_else(missing, None, cells) if pc.any(missing).as_py() else cells


def _share(cells: pa.ChunkedArray, pattern: str) -> float:
    """The share of the filled cells that match."""
    return pc.mean(pc.match_substring_regex(cells, pattern)).as_py() or 0.0
