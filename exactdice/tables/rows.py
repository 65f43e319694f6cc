"""From text as people and spreadsheets save it, to its rows of cells."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from exactdice import limits
from exactdice.errors import DiceError
from exactdice.tables.cells import is_number

_SEPARATORS = "\t;|,:="  # on a tie the first wins, since a decimal comma is no separator
_INVISIBLE = {
    **dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"), ""),
    **dict.fromkeys(map(ord, "\u00a0\u2009\u202f"), " "),
}
_RULED = re.compile(r"[-:= ]*|```\w*")  # empty rows, and the lines of a Markdown table


class Row(NamedTuple):
    """A row that is not empty, with its line number."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """Return a cell; the row is empty past its end."""
        if column < len(self.cells):
            return self.cells[column]
        return ""

    @property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]

    @property
    def is_data(self) -> bool:
        """Whether the row has a number beside something else."""
        return len(self.filled) > 1 and any(map(is_number, self.filled[::-1]))

    @property
    def is_comment(self) -> bool:
        """Whether the row starts as a comment does. #1 may be a face."""
        filled = self.filled
        if len(filled) > 1:
            return filled[0].startswith(("# ", "// "))
        return filled[0].startswith(("#", "//"))


def column_of(rows: list[Row], column: int) -> list[str]:
    """Return the cells of a column."""
    return [row.cell(column) for row in rows]


def width_of(rows: list[Row]) -> int:
    """Return the number of cells in the longest row."""
    return max(len(row.cells) for row in rows)


def plain_text(text: str) -> str:
    """Return the text without invisible marks, and with one kind of space and of line break."""
    text = unicodedata.normalize("NFC", text)
    return re.sub(r"\r+\n?", "\n", text.translate(_INVISIBLE))


def rows_of_sheet(sheet: list[tuple[int, list[str]]]) -> list[Row]:
    """Return the rows that are not empty, from the lines and cells of a worksheet."""
    rows = []
    for line, raw_cells in sheet:
        if not _RULED.fullmatch("".join(raw_cells)):
            rows.append(Row(line, [_unwrapped(plain_text(cell).strip()) for cell in raw_cells]))
    return [row for row in rows if row.filled]


def split(text: str, spaced: str) -> tuple[list[Row], str]:
    """Return the rows and the separator.

    `spaced` is a pattern that finds the cells of a line where only spaces part them.
    """
    limits.FACES.check(text.count("\n"), "the file")
    separator = _likeliest_separator(text, spaced)
    if declared := re.match(r'"?sep=(.)"?[ \t]*(?=\n)', text, re.IGNORECASE):
        text = text[declared.end() :]
        separator = declared[1]
    # A quote that is never closed swallows this last line.
    *rows, last = _rows(text + "\nend", separator, spaced)
    swallowed_row = re.compile(rf"{re.escape(separator)} *[0-9.,/%]+ *\n")
    for row in rows:
        if any("\n" in cell and swallowed_row.search(cell) for cell in row.cells):
            raise _open_quote(row)
    if last.cells != ["end"]:
        raise _open_quote(last)
    return rows, separator


def _open_quote(row: Row) -> DiceError:
    return DiceError(f"line {row.line}: a quote is opened and not closed in its cell")


def _likeliest_separator(text: str, spaced: str) -> str:
    """Return the sign that gives most rows of data. A space must give twice as many."""
    sample = "\n".join([line for line in text.split("\n") if line.strip()][:200])
    scores = {}
    for sign in _SEPARATORS + " ":
        scores[sign] = len([row for row in _rows(sample, sign, spaced) if row.is_data])
    best = max(_SEPARATORS, key=scores.__getitem__)
    if scores[" "] > 0 and scores[" "] >= 2 * scores[best]:
        return " "
    return best


def _rows(text: str, separator: str, spaced: str) -> Iterator[Row]:
    first_line = 1
    for raw_cells, last_line in _records(text, separator, spaced):
        cells = list(map(_unwrapped, raw_cells))
        if not _RULED.fullmatch("".join(cells)):
            yield Row(first_line, cells)
        first_line = last_line + 1


def _records(text: str, separator: str, spaced: str) -> Iterator[tuple[list[str], int]]:
    """Yield the cells of each record, and its last line. A quoted cell may span several."""
    if separator == " ":
        for number, line in enumerate(text.split("\n"), 1):
            yield re.findall(spaced, line.strip()), number
    else:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            yield cells, reader.line_num


def _unwrapped(cell: str) -> str:
    """Return the cell without spaces around it, or the marks that force text in a spreadsheet."""
    if cell == " ":  # only quotes bring a lone space this far
        return cell
    cell = cell.strip()
    if cell[:1] not in "='\"\u201c":
        return cell
    wrapped = re.fullmatch(r'=?["\u201c](.*)["\u201d]|\'(.*)\'|\'([-+=@0-9].*)', cell)
    if wrapped is None:
        return cell
    return _unwrapped(wrapped[wrapped.lastindex or 0])
