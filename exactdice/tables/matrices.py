"""Read a saved transition matrix: find its labelled cells, and then their numbers."""

import os
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import NamedTuple

from gmpy2 import mpq

from exactdice.arith.text import brief
from exactdice.errors import DiceError, warn
from exactdice.tables import direction, numbered_formats
from exactdice.tables.cells import NOTHING, adds_up, as_written, read_numbers
from exactdice.tables.files import SHEET_SEPARATOR, opened
from exactdice.tables.grid import check_no_row_is_lost
from exactdice.tables.layouts import read_table
from exactdice.tables.margins import heads_numbered_rows, split_off_margins
from exactdice.tables.matrix_cells import LabelledCells
from exactdice.tables.printed import split_matrix
from exactdice.tables.rows import Row

_MOST_WARNINGS = 5  # of skipped rows
_PERCENT = "each row adds up to 100, so the numbers are read as percentages"


class Matrix(NamedTuple):
    """The chances from each state to each. A state that is only declared has an empty row."""

    rows: dict[Hashable, dict[Hashable, mpq | Fraction]]
    lines: dict[Hashable, int]  # on which each row that is not empty starts
    columns: Sequence[Hashable] | None  # the states in a header, if the rows have labels too


def read_matrix(path: str | os.PathLike[str], sheet: str | None, are_counts: bool) -> Matrix:
    """Return the matrix in a file. Its rows need not add up to 1."""
    with opened(path, sheet) as content:
        found, separator = _labelled_cells(content, os.fspath(path), are_counts)
        matrix = _matrix(found, separator, are_counts)
    doubts = list(found.doubts)
    if not are_counts and _are_percentages(matrix):
        doubts.append(_PERCENT)
        for row in matrix.rows.values():
            for target in row:
                row[target] /= 100
    if are_counts and matrix.columns is None:
        doubts += _two_spellings(matrix)
    for doubt in doubts:
        warn(f"{os.fspath(path)}: {doubt}")
    return matrix


def _labelled_cells(
    content: str | list[Row], path: str, are_counts: bool
) -> tuple[LabelledCells, str]:
    """Return the cells, and the separator, which tells the decimal sign."""
    if not isinstance(content, str):
        return _cells_of_sheet(content, are_counts), SHEET_SEPARATOR
    if numbered_formats.is_matrix_market(content):
        return numbered_formats.read_matrix_market(content), " "
    if path.lower().endswith(".tra"):
        found = numbered_formats.read_prism(content)
        if found is not None:
            return found, " "
    rows, separator = split_matrix(content)
    return _cells_of_table(rows, separator, are_counts), separator


def _cells_of_sheet(rows: list[Row], are_counts: bool) -> LabelledCells:
    """A failed formula comes as an empty cell. The sum of chances shows that, but not of counts."""
    found = _cells_of_table(rows, SHEET_SEPARATOR, are_counts)
    empty = [cell for cell in found.cells if not cell.text]
    if not are_counts or not empty:
        return found
    doubt = (
        f"line {empty[0].line}: a cell that is empty, or whose formula has no value, counts as 0; "
        "to be sure of that, write 0 in each"
    )
    return found._replace(doubts=[*found.doubts, doubt])


def _cells_of_table(rows: list[Row], separator: str, are_counts: bool) -> LabelledCells:
    rows = [row for row in rows if row.filled and not row.is_comment]
    table, margins = split_off_margins(rows, separator)
    found = read_table(table, margins, separator, are_counts)
    skipped = []
    for row in margins:
        is_inside = found.columns is None and table[0].line <= row.line < table[-1].line
        if row.is_data or (is_inside and len(row.filled) == 1) or _may_head(row, table, separator):
            skipped.append(f"line {row.line}: the row {brief(row.filled)} is skipped")
    skipped += check_no_row_is_lost(found, [row for row in margins if row.line > table[0].line])
    reversed_titles = direction.doubts(found, table, margins, separator, are_counts)
    return found._replace(doubts=[*skipped[:_MOST_WARNINGS], *found.doubts, *reversed_titles])


def _may_head(title: Row, table: list[Row], separator: str) -> bool:
    """Tell whether a title may be the header of numbered rows, which add up as a grid's do."""
    if title.line > table[0].line or not heads_numbered_rows(title, table):
        return False
    return all(adds_up(row.cells[1:], separator) for row in table)


def _matrix(found: LabelledCells, separator: str, are_counts: bool) -> Matrix:
    column = []
    for cell in found.cells:
        if cell.text in NOTHING:
            column.append((cell.line, "0"))
        else:
            column.append((cell.line, cell.text))
    numbers = read_numbers(column, separator, are_counts=are_counts, are_chances=not are_counts)
    matrix = Matrix({state: {} for state in range(found.size)}, {}, found.columns)
    for (line, source, target, text), number in zip(found.cells, numbers, strict=True):
        row = matrix.rows.setdefault(source, {})
        if target in row:
            raise DiceError(f"line {line}: the move {brief((source, target))} stands twice")
        row[target] = as_written(number, text)
        matrix.lines.setdefault(source, line)
    return matrix


def _two_spellings(matrix: Matrix) -> list[str]:
    """Doubt rows such as sun and SUN. If they were one state, no sum of counts would show it."""
    first_spellings: dict[str, Hashable] = {}
    for state, line in matrix.lines.items():
        first = first_spellings.setdefault(str(state).casefold().rstrip("."), state)
        if first != state:
            return [f"line {line}: {brief(state)} and {brief(first)} are read as two states"]
    return []


def _are_percentages(matrix: Matrix) -> bool:
    rows = [row for row in matrix.rows.values() if row]
    return bool(rows) and all(abs(sum(map(mpq, row.values())) - mpq(100)) <= 1 for row in rows)
