"""Save a report as a workbook. Fractions, digits and names are text, and decimals are numbers."""

import io
import math
from collections.abc import Sequence
from contextlib import suppress

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.cli.report import Cell, Digits, Report, Value, plain, unwrapped
from exactdice.errors import DiceError, UndecidedError
from exactdice.extras import require

_CELL = 32_000  # characters; a cell holds at most 32,767
_EXACT = 10**15  # a spreadsheet keeps 15 digits of a number
_LONG = "long texts"


def save(report: Report, path: str) -> None:
    """Write one sheet for each table, one for the notes, and one for what no cell can hold."""
    if not path.lower().endswith(".xlsx"):
        raise DiceError(f"--sheet needs a file that ends in .xlsx, got {brief(path)}")
    data = io.BytesIO()  # so that a failure leaves an older file as it was
    book = _Workbook(data)
    for table in report.tables:
        book.add_sheet(table.name, table.columns, table.rows)
    book.add_sheet("notes", ["notes"], [[text] for text in (report.title, *report.notes) if text])
    book.close()
    try:
        with open(path, "wb") as file:
            file.write(data.getvalue())
    except OSError as error:
        raise DiceError(f"cannot write {path}: {error.strerror}") from None


class _Workbook:
    """Text that is too long for a cell goes, in pieces, to a last sheet."""

    def __init__(self, data: io.BytesIO) -> None:
        self._book = require("xlsxwriter", "sheet").Workbook(data, {"in_memory": True})
        self._as_text = self._book.add_format({"num_format": "@"})
        self._bold = self._book.add_format({"bold": True})
        self._pieces: list[list[Cell]] = []

    def add_sheet(self, name: str, columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        limits.SHEET.check(len(rows) + 1, "the sheet")
        sheet = self._book.add_worksheet(name)
        sheet.set_column(0, len(columns) - 1, 24)
        for column, heading in enumerate(columns):
            sheet.write_string(0, column, heading, self._bold)
        for line, row in enumerate(rows, 1):
            for column in range(len(row)):
                content = _content(row, column)
                if not isinstance(content, str):
                    sheet.write_number(line, column, content)
                    continue
                if len(content) > _CELL:
                    content = self._set_aside(content, f"{name}, row {line + 1}, {columns[column]}")
                sheet.write_string(line, column, content, self._as_text)

    def _set_aside(self, text: str, place: str) -> str:
        """Keep a long text for the last sheet, and return where it will stand."""
        first = len(self._pieces) + 2  # rows count from 1, and the first has the headings
        for start in range(0, len(text), _CELL):
            self._pieces.append([place, text[start : start + _CELL]])
        return f"see rows {first} to {len(self._pieces) + 1} of '{_LONG}'"

    def close(self) -> None:
        if self._pieces:
            self.add_sheet(
                _LONG, ["cell", "its text, to be joined from the top down"], self._pieces
            )
        self._book.close()


def _content(row: Sequence[Cell], column: int) -> str | float:
    """Return text or a number. An answer without a fraction has the digits from beside it."""
    cell = row[column]
    if isinstance(cell, Digits) and cell and cell.value is not None:
        number = _as_float(cell.value)
        if number is not None:
            return number
    value = unwrapped(cell)
    if isinstance(cell, Value) and value is None:
        return "".join(map(str, row[column + 1 : column + 2]))
    if isinstance(value, int | float) and abs(value) < _EXACT:
        return value
    return plain(cell)


def _as_float(value: Value) -> float | None:
    """Return the nearest float, unless the value is too large or too small for one."""
    with suppress(OverflowError, UndecidedError):
        number = float(value.number)
        if math.isfinite(number) and (abs(number) > 1e-300 or not value.number):
            return number
    return None
