"""Save a report as a workbook. Fractions, digits and names are text, and decimals are numbers."""

import io
import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.cli.report import Cell, Digits, Report, Value, plain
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
    book = require("xlsxwriter", "sheet").Workbook(data, {"in_memory": True})
    as_text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
    pieces: list[list[Cell]] = []

    def add_sheet(name: str, columns: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
        limits.SHEET.check(len(rows) + 1, "the sheet")
        sheet = book.add_worksheet(name)
        sheet.set_column(0, len(columns) - 1, 24)
        for column, heading in enumerate(columns):
            sheet.write_string(0, column, heading, bold)
        for line, row in enumerate(rows, 1):
            for column, cell in enumerate(row):
                content = _content(cell, row[column + 1 :][:1])
                if isinstance(content, str) and len(content) > _CELL:
                    starts, first = range(0, len(content), _CELL), len(pieces) + 2
                    pieces.extend(
                        [f"{name}, row {line + 1}, {columns[column]}", content[k : k + _CELL]]
                        for k in starts
                    )
                    content = f"see rows {first} to {len(pieces) + 1} of '{_LONG}'"
                if isinstance(content, str):
                    sheet.write_string(line, column, content, as_text)
                else:
                    sheet.write_number(line, column, content)

    for table in report.tables:
        add_sheet(table.name, table.columns, table.rows)
    add_sheet("notes", ["notes"], [[text] for text in (report.title, *report.notes) if text])
    if pieces:
        add_sheet(_LONG, ["cell", "its text, to be joined from the top down"], pieces[:])
    book.close()
    try:
        with open(path, "wb") as file:
            file.write(data.getvalue())
    except OSError as error:
        raise DiceError(f"cannot write {path}: {error.strerror}") from None


def _content(cell: Cell, beside: Sequence[Cell]) -> Any:
    """Return text or a number. An answer without a fraction has the digits from beside it."""
    if isinstance(cell, Digits) and cell.value is not None and cell:
        with suppress(OverflowError, UndecidedError):
            number = float(cell.value.number)
            if math.isfinite(number) and (abs(number) > 1e-300 or not cell.value.number):
                return number
    value = cell.exact if isinstance(cell, Value) else cell
    if isinstance(cell, Value) and value is None:
        return str(beside[0]) if beside else ""
    return value if isinstance(value, int | float) and abs(value) < _EXACT else plain(cell)
