"""The quick way through a large, regular text table: pandas' parser, and a check of what it lets pass."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pdfe.tables.cells import NO_TEXT, as_text
from pdfe.tables.layout import Layout

# Earlier parsers round the last digit of a float, and are slower than Arrow's.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)


def read_clean(path: Path, start: int, layout: Layout, trial: pa.Table) -> pa.Table | None:
    """The rows from byte `start`, or None unless all are as regular as `trial`, the first of them."""
    kinds = trial.schema.types
    if not _IS_EXACT or layout.decimal_comma or not {pa.int64(), pa.float64()} & set(kinds):
        return None
    try:
        frame = pd.read_csv(
            path,
            sep=layout.separator,
            header=None,
            skiprows=layout.first_line,
            dtype={position: "str" for position, first in enumerate(trial.columns) if _has_digits(first)},
            na_values=NO_TEXT,
            keep_default_na=False,
            compression=None,
        )
    except ValueError:
        return None
    if frame.shape[1] != len(kinds):
        return None
    columns = [_column(cells, first) for (_, cells), first in zip(frame.items(), trial.columns, strict=True)]
    if any(column is None for column in columns):
        return None
    table = pa.table(columns, trial.column_names)
    is_regular = table[: len(trial)].equals(trial) and _are_rows(table)
    return table if is_regular and _are_whole(table, path, start, layout.separator) else None


def _column(cells: pd.Series, first: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray | None:
    """In the type of its first cells, if pandas has found the same."""
    if first.type == pa.string():
        if not isinstance(cells.dtype, pd.StringDtype):
            return None
        text = pa.chunked_array(pa.array(cells)).cast(pa.string())
        return as_text(text) if _may_hold_spaces(text) else text
    if not isinstance(cells.dtype, np.dtype) or cells.dtype.kind not in "biuf":
        return None
    values = np.asarray(cells.array)  # unlike to_numpy(), not read-only, which would cost a copy later
    if values.dtype.kind == "f":
        has_gaps = np.isnan(values.min())
        if first.type == pa.null():
            return pa.nulls(len(values)) if np.isnan(values).all() else None
        column = pa.array(values, from_pandas=has_gaps)
        # pandas has made floats of integers with gaps, which has done no harm if they are small.
        is_whole = first.type == pa.int64() and has_gaps and not (np.nan_to_num(values) % 1).any()
        if not (is_whole and np.nanmax(np.abs(values)) < 2**53):
            return column if first.type == pa.float64() else None
        column = column.cast(pa.int64())
    else:
        column = pa.array(values)
    return column if column.type == first.type and not _may_be_padded(column, first) else None


def _has_digits(first: pa.ChunkedArray) -> bool:
    """Text that pandas might take for numbers. To tell it that any other is text would only slow it."""
    return first.type == pa.string() and bool(pc.any(pc.match_substring_regex(first, r"\d")).as_py())


def _may_hold_spaces(text: pa.ChunkedArray) -> bool:
    """Told from the bytes, in a tenth of the time of a search. Those past ASCII count as negative."""
    contents = (np.frombuffer(chunk.buffers()[2] or b"", np.int8) for chunk in text.chunks)
    return any(content.min(initial=127) <= ord(" ") for content in contents)


def _may_be_padded(column: pa.Array, first: pa.ChunkedArray) -> bool:
    """Codes of one width, of which later ones may have had zeros in front."""
    if not pa.types.is_integer(column.type):
        return False
    low, high = (len(str(value)) for value in pc.min_max(first).as_py().values())
    return low == high > len(str(pc.min(column).as_py()))


def _are_rows(table: pa.Table) -> bool:
    """Not comments, rows without a value, or lines that a stray quotation mark has swallowed."""
    first, last = table.column(0), table.column(table.num_columns - 1)
    if first.type == pa.string() and pc.any(pc.starts_with(first, "#")).as_py():
        return False
    if last.type == pa.string() and _may_hold_spaces(last) and pc.any(pc.match_substring(last, "\n")).as_py():
        return False
    return not all(column.null_count for column in table.columns)


def _are_whole(table: pa.Table, path: Path, start: int, separator: str) -> bool:
    """pandas fills up a short row, which then shows by the separators that it lacks."""
    if not table.column(table.num_columns - 1).null_count:
        return True
    with path.open("rb") as file:
        file.seek(start)
        count = sum(block.count(separator.encode()) for block in iter(lambda: file.read(2**20), b""))
    texts = (column for column in table.columns if column.type == pa.string())
    quoted = sum(pc.sum(pc.count_substring(column, separator)).as_py() or 0 for column in texts)
    return count - quoted == len(table) * (table.num_columns - 1)
