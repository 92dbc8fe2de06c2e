"""Work out from its first lines how a text table is laid out: separator, header, first row, decimal mark."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice
from statistics import median

from pdfe.tables.cells import NUMBER, THOUSANDS
from pdfe.tables.headers import find_header, header_with_another_separator, header_without_row_names
from pdfe.tables.lines import SAMPLE_ROWS, SEPARATORS, WHITESPACE, Row, is_comment, split_lines


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]  # empty strings where the file has none
    first_line: int  # of the data, counted from 0
    decimal_comma: bool
    header_fits: bool  # if not, reading will fail
    units: list[str]  # from a row under the header, if there is one


def find_layout(lines: list[str]) -> Layout | None:
    """The layout that explains the most, or None if the lines are not a table of numbers."""
    content = (number for number, line in enumerate(lines) if line.strip() and not is_comment(line))
    lines = lines[: next(islice(content, 3 * SAMPLE_ROWS, None), None)]
    present = [separator for separator in SEPARATORS[:-1] if any(separator in line for line in lines)]
    layouts = []
    # A separator that does not occur finds the table of one column, and one such is enough.
    for separator in dict.fromkeys([*present, WHITESPACE, SEPARATORS[0]]):
        if layout := _try_separator(lines, separator):
            if all(_merit(layout)):
                return layout
            layouts.append(layout)
    layouts.sort(key=lambda layout: SEPARATORS.index(layout.separator))
    return max(layouts, key=_merit, default=None)


def _merit(layout: Layout) -> tuple[bool, bool, bool]:
    """Names show that a separator is right, and one column is what a wrong one finds."""
    return any(layout.names), layout.header_fits, len(layout.names) > 1


def _try_separator(lines: list[str], separator: str) -> Layout | None:
    rows = split_lines(lines, separator)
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
        find_header(worded, width, may_lack_one=is_quoted or ends_in_separator)
        or header_without_row_names(above, worded, body, separator)
        or header_with_another_separator(lines, worded, width, separator)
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


def _body(rows: list[Row]) -> list[Row]:
    """The rows with numbers that have the commonest width, unless they are too few to be the table."""
    body = [row for row in rows if not row.is_comment and any(map(NUMBER.fullmatch, row.cells))]
    widths = Counter(len(row.cells) for row in body)
    width = max(widths, key=lambda width: (widths[width], width), default=0)
    body = [row for row in body if len(row.cells) == width]
    following = sum(not row.is_comment and row.line >= body[0].line for row in rows) if body else 0
    return body if 2 * len(body) >= following else []


def _has_decimal_commas(body: list[Row], separator: str) -> bool:
    if not any("," in cell for row in body for cell in row.cells):
        return False
    numbers = [cell for row in body for cell in row.cells if NUMBER.fullmatch(cell)]
    commas, points = ([number for number in numbers if mark in number] for mark in ",.")
    if all(re.fullmatch(THOUSANDS, number) for number in commas):
        return bool(commas) and not points and separator != ","
    return len(commas) > len(points)
