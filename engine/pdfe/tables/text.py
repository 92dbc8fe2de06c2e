"""Tables in delimited text: CSV, TSV, whitespace, and the exports of SkyServer and VizieR."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from io import TextIOWrapper
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pdfe.errors import InputError
from pdfe.tables.cells import TYPES, as_text, as_values, possible_types
from pdfe.tables.clean_text import read_clean
from pdfe.tables.columns import distinct_names
from pdfe.tables.headers import header_alone
from pdfe.tables.layout import Layout, find_layout
from pdfe.tables.lines import WHITESPACE, is_comment, split_words
from pdfe.tables.metadata import with_info
from pdfe.tables.source import BATCH_BYTES, CUT_SHORT, Source, held_source
from pdfe.work import checkpoint, map_threads

_HEAD_BYTES, _GLANCE_BYTES = 2**20, 2**15
_ENOUGH_LINES = 150
_LARGE_BYTES = 2**20
_BLOCK_BYTES = 2**21  # Arrow reads dozens of blocks ahead
_TABLE_MARK = re.compile(rb"^#Table[\d\s]", re.MULTILINE)  # SkyServer and VizieR start each table so
_VIZIER_COLUMN = re.compile(r"#Column\t(.*?)\t.*?\t(.*?)(?:\t\[ucd=(.*)\])?\s*$")
_OVERFLOW = re.compile(rb"(?m)^#.*QUERY_STATUS\W+OVERFLOW")
_COMMENTED_OUT = r"^\s*#(\s|[-+.\d]+$|$)"


def text_tables(path: Path) -> list[Source]:
    with path.open("rb") as file:
        head = file.read(_HEAD_BYTES)
        marked = b"#Table" in head and _TABLE_MARK.search(head)
        file.seek(max(0, path.stat().st_size - _GLANCE_BYTES))
        notes = (CUT_SHORT,) if _OVERFLOW.search(head[:_GLANCE_BYTES] + b"\n" + file.read()) else ()
        file.seek(0)
        starts = [file.tell() - len(line) for line in file if _TABLE_MARK.match(line)] if marked else []
        sources = []
        for start, end in pairwise([0, *starts[1:], path.stat().st_size]):
            file.seek(start)
            lines = _first_lines(file, end - start)
            text = [line.decode().removeprefix("\ufeff") for line in lines]
            try:
                layout = find_layout(text)
                names = None if layout or (marked and len(starts) > 1) else header_alone(text)
            except csv.Error:
                continue
            if names:
                sources.append(held_source("", pa.table([pa.nulls(0)] * len(names), distinct_names(names))))
            if layout:
                first = start + sum(map(len, lines[: layout.first_line]))
                body = _Body(path, first, end, layout, _stated(text[: layout.first_line], layout))
                if len(starts) < 2 and end - first > _LARGE_BYTES and layout.separator != WHITESPACE:
                    body = replace(body, trial_end=start + sum(map(len, lines)))
                titles = [line[6:].strip() for line in text if line.startswith("#Name:")]
                sources.append(Source(titles[-1] if titles else "", None, body.read, notes))
    return sources


def _first_lines(file: BinaryIO, size: int) -> list[bytes]:
    """Few, since each takes time, but enough that some are no comments."""
    content = b""
    for limit in (_GLANCE_BYTES, _HEAD_BYTES):
        content += file.read(min(size, limit) - len(content))
        lines = content.splitlines(keepends=True)[: -1 if size > limit else None]
        if sum(line[:1].isalnum() or line[:1] in b'"+- ' for line in lines) > _ENOUGH_LINES:
            break
    return lines


def _stated(lines: list[str], layout: Layout) -> dict[str, dict[str, str]]:
    """The units under the header, and the descriptions and UCDs that VizieR lists above it."""
    units = (re.sub(r"^[(\[]([a-zA-Z/ ]*)[)\]]$", r"\1", unit) for unit in layout.units)
    stated = {name: {"unit": unit} for name, unit in zip(layout.names, units, strict=False)}
    for name, description, ucd in (found.groups() for found in map(_VIZIER_COLUMN.match, lines) if found):
        stated.setdefault(name, {}).update(description=description, ucd=ucd)
    return stated


@dataclass(frozen=True)
class _Body:
    """The bytes of a table's rows."""

    path: Path
    start: int
    end: int
    layout: Layout
    stated: dict[str, dict[str, str]]
    trial_end: int | None = None  # of the first rows, in a table that is worth trying the quick way

    def read(self, whole: bool) -> Iterator[pa.Table]:
        """A column's type is known only after its last cell, so a large file is read twice, not held."""
        if whole and (table := self._read_quickly()) is not None:
            yield table
            return
        if whole or self.end - self.start < BATCH_BYTES:
            cells = pa.concat_tables(self._cells())
            values = self._values(cells)
            yield self._typed(cells, values, [possible_types(column) for column in values])
            return
        possible = [set(TYPES) for _ in self.layout.names]
        for cells in self._cells():
            for types, column in zip(possible, self._values(cells), strict=True):
                types &= possible_types(column)
        for cells in self._cells():
            yield self._typed(cells, self._values(cells), possible)

    def _read_quickly(self) -> pa.Table | None:
        if self.trial_end is None:
            return None
        try:
            trial = next(replace(self, end=self.trial_end, trial_end=None).read(True))
        except InputError:  # the first rows may end inside a quoted cell
            return None
        table = read_clean(self.path, self.start, self.layout, trial)
        return None if table is None else with_info(table, self.stated)

    def _values(self, cells: pa.Table) -> list[pa.ChunkedArray]:
        convert = partial(as_values, decimal_comma=self.layout.decimal_comma)
        is_large = cells.nbytes > _LARGE_BYTES
        return map_threads(convert, cells.columns) if is_large else list(map(convert, cells.columns))

    def _typed(self, cells: pa.Table, values: list[pa.ChunkedArray], possible: list[set]) -> pa.Table:
        columns = {}
        for name, given, column, types in zip(
            cells.column_names, self.layout.names, values, possible, strict=True
        ):
            is_empty = len(types) == len(TYPES)
            kind = pa.null() if is_empty else next(kind for kind in TYPES if kind in types)
            if given or not is_empty:  # a separator at the end of each line makes no column
                columns[name] = (
                    as_text(cells[name]) if kind == pa.string() != column.type else column.cast(kind)
                )
        return with_info(pa.table(columns), self.stated)

    def _cells(self) -> Iterator[pa.Table]:
        names = distinct_names(self.layout.names)
        split = self._split_at_spaces if self.layout.separator == WHITESPACE else self._split_at_separator
        with pa.OSFile(str(self.path)) as file:
            waiting: list[pa.Table] = []
            for cells in split(file.get_stream(self.start, self.end - self.start), names):
                checkpoint()
                if sum(table.nbytes for table in waiting) > BATCH_BYTES:
                    yield pa.concat_tables(waiting)
                    waiting = []
                waiting.append(self._data_rows(cells))
            yield pa.concat_tables(waiting)

    def _split_at_separator(self, stream: pa.NativeFile, names: list[str]) -> Iterator[pa.Table]:
        separator, faults = self.layout.separator, []

        def judge(row: pa.csv.InvalidRow) -> str:
            if is_comment(row.text) or not row.text.strip(f"{separator} \t\x1a-+="):
                return "skip"
            faults.append(self._ragged(row.text, row.actual_columns))
            return "error"

        try:
            for batch in pa.csv.open_csv(
                stream,
                pa.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES, use_threads=False),
                pa.csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=judge),
                pa.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            ):
                swallowed = rf"\n([^{separator}\n]*[{separator}]){{{min(len(names) - 1, 20)}}}.*\n"
                broken = batch.columns[-1].filter(pc.match_substring(batch.columns[-1], "\n"))
                if pc.any(pc.match_substring_regex(broken, swallowed)).as_py():
                    raise InputError(f"a quotation mark in column {names[-1]!r} is never closed.")
                yield pa.table(batch)
        except pa.ArrowInvalid as error:
            if "UTF8" in str(error):
                raise UnicodeError from None
            raise faults[0] if faults else error from None

    def _split_at_spaces(self, stream: pa.NativeFile, names: list[str]) -> Iterator[pa.Table]:
        lines = TextIOWrapper(stream, "utf-8", newline=None)
        while block := lines.readlines(_BLOCK_BYTES):
            text = pc.ascii_trim_whitespace(pa.array(block))
            text = text.filter(pc.invert(pc.match_substring_regex(text, r"^(#|[-+= \x1a]*$)")))
            rows = pc.ascii_split_whitespace(text)
            if pc.any(pc.match_substring_regex(text, "[\"'#\xa0]")).as_py():
                rows = pa.array([split_words(line) for line in text.to_pylist()], rows.type)
            if (ragged := pc.index(pc.equal(pc.list_value_length(rows), len(names)), False).as_py()) >= 0:
                raise self._ragged(text[ragged].as_py(), len(rows[ragged]))
            yield pa.table([pc.list_element(rows, index) for index in range(len(names))], names)

    def _ragged(self, text: str, count: int) -> InputError:
        width = len(self.layout.names)
        may_have_blanks = self.layout.separator == WHITESPACE and (
            count < width or not any(self.layout.names)
        )
        remedy = (
            "if its columns have fixed widths and blanks, put the ReadMe that describes them beside it"
            if may_have_blanks
            else "correct or remove it"
        )
        return InputError(
            f"the row {text[:60]!r} has {count} cells where the table has {width} columns; "
            f"{remedy}, or fetch the file again if it was cut short."
        )

    def _data_rows(self, cells: pa.Table) -> pa.Table:
        """Without empty rows, comments, and the headers of further files that were appended."""
        first = pc.utf8_trim_whitespace(cells.column(0))
        commented = pc.starts_with(first, "#")
        suspect = pc.or_(commented, pc.is_in(first, pa.array(["", self.layout.names[0]])))
        if not pc.any(suspect).as_py():
            return cells
        others = [pc.utf8_trim_whitespace(column) for column in cells.columns[1:]]
        empty = reduce(pc.and_, (pc.equal(column, "") for column in others), suspect)
        repeated = reduce(pc.and_, map(pc.equal, others, self.layout.names[1:]), suspect)
        dropped = reduce(pc.or_, [empty, repeated, pc.match_substring_regex(first, _COMMENTED_OUT)])
        return cells.filter(pc.invert(dropped))
