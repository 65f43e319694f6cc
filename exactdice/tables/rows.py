"""From a file as people and spreadsheets save it, to its rows of cells."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.errors import DiceError, LimitError, reworded
from exactdice.tables.cells import is_number

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "cp1252", "iso8859-1"]
_ENCODINGS += [f"utf-{bits}{order}" for bits in (16, 32) for order in ("", "-le", "-be")]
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
        return self.cells[column] if column < len(self.cells) else ""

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
        return self.filled[0].startswith(("# ", "// ") if self.filled[1:] else ("#", "//"))


@contextmanager
def opened(path: str | os.PathLike[str], spaced: str) -> Iterator[tuple[list[Row], str]]:
    """Give the rows and the separator, and put the path on each error.

    `spaced` is a pattern that finds the cells of a line where only spaces part them.
    """
    if not isinstance(path, str | os.PathLike):
        raise DiceError(f"expected the path of a file, got {brief(path)}")
    try:
        with open(path, "rb") as file:
            limits.FILE.check(os.fstat(file.fileno()).st_size, "the file")
            data = file.read(limits.FILE.most + 1)
        limits.FILE.check(len(data), "the file")
        yield _split(_text(data), spaced)
    except LimitError as error:
        raise reworded(error, f"{os.fspath(path)}: ") from None
    except DiceError as error:
        raise DiceError(f"{os.fspath(path)}: {error}") from None
    except (OSError, ValueError, csv.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise DiceError(f"cannot read {os.fspath(path)}: {cause}") from None


def _text(data: bytes) -> str:
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data) or 1)
    if found["encoding"] is None:
        raise DiceError("this is not a text file; if it is a workbook, save the sheet as CSV")
    text = unicodedata.normalize("NFC", data.decode(found["encoding"])).rstrip("\0")
    return re.sub(r"\r+\n?", "\n", text.translate(_INVISIBLE))


def _split(text: str, spaced: str) -> tuple[list[Row], str]:
    """Unless it is declared, the separator is the sign that gives most rows of data."""
    limits.FACES.check(text.count("\n"), "the file")
    sample = "\n".join([line for line in text.split("\n") if line.strip()][:200])
    scores = {x: sum(row.is_data for row in _rows(sample, x, spaced)) for x in _SEPARATORS + " "}
    separator = max(_SEPARATORS, key=scores.__getitem__)
    if declared := re.match(r'"?sep=(.)"?[ \t]*(?=\n)', text, re.IGNORECASE):
        text, separator = text[declared.end() :], declared[1]
    elif 0 < scores[" "] >= 2 * scores[separator]:
        separator = " "
    *rows, last = _rows(text + "\nend", separator, spaced)
    swallowed = re.compile(rf"{re.escape(separator)} *[0-9.,/%]+ *\n")
    for row in rows + [last] * (last.cells != ["end"]):
        if row is last or any("\n" in cell and swallowed.search(cell) for cell in row.cells):
            raise DiceError(f"line {row.line}: a quote is opened and not closed in its cell")
    return rows, separator


def _rows(text: str, separator: str, spaced: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    lines = ((re.findall(spaced, line.strip()), k) for k, line in enumerate(text.split("\n"), 1))
    first = 1
    for cells, last in lines if separator == " " else ((row, reader.line_num) for row in reader):
        if not _RULED.fullmatch("".join(cells := list(map(_unwrapped, cells)))):
            yield Row(first, cells)
        first = last + 1


def _unwrapped(cell: str) -> str:
    """Return the cell without spaces around it, or the marks that force text in a spreadsheet."""
    cell = cell.strip() or " " * (cell == " ")  # only quotes bring a lone space this far
    if cell[:1] not in "='\"\u201c":
        return cell
    wrapped = re.fullmatch(r'=?["\u201c](.*)["\u201d]|\'(.*)\'|\'([-+=@0-9].*)', cell)
    return _unwrapped(wrapped[wrapped.lastindex or 0]) if wrapped else cell
