"""The first lines of a text table, split into cells by a separator that is being tried."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pdfe.tables.cells import NO_NUMBER, NUMBER, SPREADSHEET_ERRORS

WHITESPACE = " "
SEPARATORS = ("\t", ";", "|", ",", WHITESPACE)  # a comma may be a decimal mark, and a space part of a name
_RULE = re.compile(r"[-=+: ]*")
_UNIT = re.compile(
    r"[(\[]?(|-+|(ab ?)?m?mags?|deg(rees?)?|°|rad|mas(/yr)?|"
    r"arc(sec|min)|[mun]?jy|km/s|k?pc|mpc|yr|pix|h:m:s|d:m:s)[)\]]?",
    re.IGNORECASE,
)
_WORD = re.compile(r"""#(?:\s.*|$)|"([^"]*)"(?!\S)|'([^']*)'(?!\S)|(\S+)""")
SAMPLE_ROWS = 300


@dataclass(frozen=True)
class Row:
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


def split_lines(lines: list[str], separator: str) -> list[Row]:
    """The rows that hold anything, with the comment mark taken off comments."""
    comments = [is_comment(line) for line in lines]
    texts = [
        line.lstrip('#" ').replace('"', "") if comment else line
        for line, comment in zip(lines, comments, strict=True)
    ]
    rows, uncommented = [], 0
    for line, cells in _cells_by_line(texts, separator):
        if any(cells := [cell.strip() for cell in cells]):
            rows.append(Row(line, cells, comments[line]))
            uncommented += not comments[line]
        if uncommented == SAMPLE_ROWS:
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
