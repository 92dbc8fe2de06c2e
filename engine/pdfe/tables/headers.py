"""Find the names of a text table's columns among the lines above its rows."""

import re
from collections import Counter
from dataclasses import replace

from pdfe.tables.cells import NUMBER
from pdfe.tables.lines import SEPARATORS, Row, split_lines


def find_header(rows: list[Row], width: int, may_lack_one: bool) -> Row | None:
    """Of the rows above the data, the one most like names. It may be a comment."""

    def fits(row: Row) -> bool:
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

    def merit(row: Row) -> tuple[bool, bool, int, int]:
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


def header_without_row_names(
    above: list[Row], worded: list[Row], body: list[Row], separator: str
) -> Row | None:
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


def header_with_another_separator(
    lines: list[str], worded: list[Row], width: int, separator: str
) -> Row | None:
    """As ANNZ writes it, with a type before each name, or as NumPy does, which takes any header."""
    if not worded or width < 2 or (len(worded[-1].filled) > 1 and not worded[-1].is_comment):
        return None
    last = worded[-1]
    for other in SEPARATORS if last.is_comment else SEPARATORS[:-1]:
        for row in split_lines([lines[last.line]], other):
            if other != separator and len(row.filled) == len(row.cells) == width and not row.is_units:
                is_typed = all(re.match(r"[A-Z]{1,2}:.", cell) for cell in row.cells)
                return replace(
                    last, cells=[cell.partition(":")[2] if is_typed else cell for cell in row.cells]
                )
    return None


def header_alone(lines: list[str]) -> list[str] | None:
    """The names of a table without rows: a first line of names, and at most units and a rule under it."""
    for separator in SEPARATORS[:-1]:
        if not (rows := [row for row in split_lines(lines, separator) if not row.is_comment]):
            continue
        names, *rest = rows
        if len(names.filled) > 1 and all(row.is_units or row.is_rule for row in rest):
            return None if any(map(NUMBER.fullmatch, names.cells)) else names.cells
    return None
