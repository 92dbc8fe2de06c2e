"""Work out from its first lines how a text table is laid out: separator, header, first row, decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median

from pdfe.tables.cells import NO_NUMBER, NUMBER, SPREADSHEET_ERRORS, THOUSANDS

WHITESPACE = " "
_SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)  # a comma may be a decimal mark, and a space part of a name
_RULE = re.compile(r"[-=+: ]*")
_UNIT = re.compile(
    r"[(\[]?(|-+|(ab ?)?m?mags?|deg(rees?)?|°|rad|mas(/yr)?|"
    r"arc(sec|min)|[mun]?jy|km/s|k?pc|mpc|yr|pix|h:m:s|d:m:s)[)\]]?",
    re.IGNORECASE,
)
_WORD = re.compile(r"""#(?:\s.*|$)|"([^"]*)"(?!\S)|'([^']*)'(?!\S)|(\S+)""")
_SAMPLE_ROWS = 300


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]  # empty strings where the file has none
    first_line: int  # of the data, counted from 0
    decimal_comma: bool
    header_fits: bool  # if not, reading will fail
    units: list[str]  # from a row under the header, if there is one


@dataclass(frozen=True)
class _Row:
    line: int
    cells: list[str]
    is_comment: bool

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell not in NO_NUMBER]

    @property
    def is_rule(self) -> bool:
        return all(_RULE.fullmatch(cell) for cell in self.cells)

    @property
    def is_units(self) -> bool:
        return all(_UNIT.fullmatch(cell) for cell in self.cells)

    def share_of_numbers(self, columns: list[int]) -> float:
        """Among its filled cells in these columns; 1 if all are empty."""
        cells = [self.cells[index] for index in columns if index < len(self.cells)]
        numbers = [bool(NUMBER.fullmatch(cell)) for cell in cells if cell not in NO_NUMBER]
        return sum(numbers) / len(numbers) if numbers else 1


def find_layout(lines: list[str]) -> Layout | None:
    """The layout that explains the most, or None if the lines are not a table of numbers."""
    content = (number for number, line in enumerate(lines) if line.strip() and not is_comment(line))
    lines = lines[: next(islice(content, 3 * _SAMPLE_ROWS, None), None)]
    layouts = [layout for separator in _SEPARATORS if (layout := _try_separator(lines, separator))]

    def merit(layout: Layout) -> tuple[bool, bool, bool]:
        # Names show that a separator is right, and one column is what a wrong one finds.
        return any(layout.names), layout.header_fits, len(layout.names) > 1

    return max(layouts, key=merit, default=None)


def _try_separator(lines: list[str], separator: str) -> Layout | None:
    rows = _split(lines, separator)
    if not (body := _body(rows)):
        return None
    width, later = len(body[0].cells), body[len(body) // 2 :]
    numeric = [index for index in range(width) if any(NUMBER.fullmatch(row.cells[index]) for row in later)]

    # A spreadsheet pads a title to the table's width, so a year in it looks like a row with gaps.
    usual_fill = median(len(row.filled) for row in body)
    full = (row for row in body if row.share_of_numbers(numeric) > 0.5 and 2 * len(row.filled) > usual_fill)
    if (first := next(full, None)) is None:
        return None
    above = [row for row in rows if row.line < first.line]
    worded = [row for row in above if row.share_of_numbers(numeric) <= 0.5]
    ends_in_separator = not any(row.cells[-1] for row in body)
    is_quoted = lines[first.line].startswith('"') and width > 2
    header = (
        _find_header(worded, width, may_lack_one=is_quoted or ends_in_separator)
        or _header_without_row_names(above, worded, body, separator)
        or _header_with_another_separator(lines, worded, width, separator)
    )
    if header:
        names, below = header.cells[:width], [row for row in above if row.line > header.line]
        if len(names) < width:
            names = [*names, ""] if ends_in_separator else ["", *names]
    elif worded and worded[-1] is above[-1] and not above[-1].is_comment and len(above[-1].filled) > 1:
        names, below = above[-1].cells, []  # of another width, which reading reports with the row at fault
    else:
        names = [""] * width
        # A row of numbers that lacks some is a row still, and reading will report it.
        long_enough = min(width, max(3, width // 2))
        below = [row for row in above if len(row.cells) >= long_enough and row not in worded]
    # Units, types and rules may stand under the header, but so may rows with many gaps.
    ruled_off = max((row.line for row in below if row.is_rule and "--" in "".join(row.cells)), default=-1)
    sparse = (row for row in below if row.line > ruled_off and not row.is_comment and not row.is_units)
    start = next((row for row in sparse if row.share_of_numbers(numeric) > 0), first)
    under_header = below[0] if header and below and below[0].line < start.line else None
    has_units = under_header and len(under_header.cells) == width and not under_header.is_rule
    units = (
        under_header.cells if under_header and has_units and (under_header.is_units or ruled_off >= 0) else []
    )
    decimal_comma = _has_decimal_commas(body, separator)
    return Layout(separator, names, start.line, decimal_comma, len(names) == width, units)


def header_alone(lines: list[str]) -> list[str] | None:
    """The names of a table without rows: a first line of names, and at most units and a rule under it."""
    for separator in _SEPARATORS[:-1]:
        rows = _split(lines, separator)
        names, *rest = [row for row in rows if not row.is_comment] or [None]
        if names and len(names.filled) > 1 and all(row.is_units or row.is_rule for row in rest):
            return None if any(map(NUMBER.fullmatch, names.cells)) else names.cells
    return None


def _body(rows: list[_Row]) -> list[_Row]:
    """The rows with numbers that have the commonest width, unless they are too few to be the table."""
    body = [row for row in rows if not row.is_comment and any(map(NUMBER.fullmatch, row.cells))]
    widths = Counter(len(row.cells) for row in body)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    body = [row for row in body if len(row.cells) == width]
    following = sum(not row.is_comment and row.line >= body[0].line for row in rows) if body else 0
    return body if 2 * len(body) >= following else []


def _split(lines: list[str], separator: str) -> list[_Row]:
    """The rows that hold anything, with the comment mark taken off comments."""
    comments = [is_comment(line) for line in lines]
    texts = [
        line.lstrip('#" ').replace('"', "") if comment else line
        for line, comment in zip(lines, comments, strict=True)
    ]
    rows, uncommented = [], 0
    for line, cells in _cells_by_line(texts, separator):
        if any(cells := [cell.strip() for cell in cells]):
            rows.append(_Row(line, cells, comments[line]))
            uncommented += not comments[line]
        if uncommented == _SAMPLE_ROWS:
            break
    return rows


def _cells_by_line(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == WHITESPACE:
        yield from enumerate(map(split_words, lines))
        return
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for cells in reader:
        yield line, cells
        line = reader.line_num  # a quoted cell may span lines


def split_words(line: str) -> list[str]:
    """The cells of a line in a whitespace table. Quotes hold words together, and # starts a comment."""
    return [word[word.lastindex] for word in _WORD.finditer(line) if word.lastindex]


def is_comment(line: str) -> bool:
    start = line.lstrip('" \t')
    return start.startswith("#") and not start.startswith(SPREADSHEET_ERRORS)


def _find_header(rows: list[_Row], width: int, may_lack_one: bool) -> _Row | None:
    """Of the rows above the data, the one most like names. It may be a comment."""

    def fits(row: _Row) -> bool:
        extra = len(row.cells) - width
        return extra == 0 or (extra > 0 and not any(row.cells[width:])) or (extra == -1 and may_lack_one)

    # After the comment mark, a tab may only indent the names. If it does not, the mark heads a column.
    rows = [
        replace(row, cells=row.cells[1:])
        if row.is_comment and not row.cells[0] and len(row.cells) > width
        else row
        for row in rows
    ]
    candidates = [
        row
        for row in rows
        if fits(row)
        and 2 * len(row.filled) >= width
        and not row.is_rule
        and not (row.is_units and row != rows[0])
    ]

    def merit(row: _Row) -> tuple[bool, bool, int, int]:
        names = set(row.filled)
        return _are_unlike_prose(names), not row.is_comment, len(names), row.line

    for names, units, rule in zip(rows, rows[1:], rows[2:], strict=False):  # as VizieR writes them
        if (
            names in candidates
            and not names.is_comment
            and rule.is_rule
            and len(units.filled) < len(names.filled)
        ):
            return names
    return max(candidates, key=merit, default=None)


def _are_unlike_prose(names: set[str]) -> bool:
    """Columns are named by single letters, with underscores, or in families that end alike."""
    endings = Counter(name[-3:] for name in names if len(name) == 4)
    return sum(len(name) == 1 or "_" in name or endings[name[-3:]] > 1 for name in names) > 1


def _header_without_row_names(
    above: list[_Row], worded: list[_Row], body: list[_Row], separator: str
) -> _Row | None:
    """R writes a name before each row, and none for these in the header."""
    labels = [row.cells[0] for row in body]
    if separator == "," or not worded or len(set(labels)) < len(labels):  # there it may be a decimal comma
        return None
    header, are_measurements = (
        worded[-1],
        any(NUMBER.fullmatch(cell) and not cell.isdigit() for cell in labels),
    )
    is_next_to_rows = all(len(row.cells) == len(body[0].cells) for row in above if row.line > header.line)
    fits = len(header.filled) == len(header.cells) == len(body[0].cells) - 1 and not header.is_comment
    return header if fits and is_next_to_rows and not are_measurements else None


def _header_with_another_separator(
    lines: list[str], worded: list[_Row], width: int, separator: str
) -> _Row | None:
    """As ANNZ writes it, with a type before each name, or as NumPy does, which takes any header."""
    if not worded or width < 2 or (len(worded[-1].filled) > 1 and not worded[-1].is_comment):
        return None
    last = worded[-1]
    for other in _SEPARATORS if last.is_comment else _SEPARATORS[:-1]:
        for row in _split([lines[last.line]], other):
            if other != separator and len(row.filled) == len(row.cells) == width and not row.is_units:
                is_typed = all(re.match(r"[A-Z]{1,2}:.", cell) for cell in row.cells)
                return replace(
                    last, cells=[cell.partition(":")[2] if is_typed else cell for cell in row.cells]
                )
    return None


def _has_decimal_commas(body: list[_Row], separator: str) -> bool:
    numbers = [cell for row in body for cell in row.cells if NUMBER.fullmatch(cell)]
    commas, points = ([number for number in numbers if mark in number] for mark in ",.")
    if all(re.fullmatch(THOUSANDS, number) for number in commas):
        return bool(commas) and not points and separator != ","
    return len(commas) > len(points)
