"""Find a matrix in a table: square, with or without labels, or as rows of from, to and chance."""

import os
from collections.abc import Hashable
from typing import NamedTuple

from gmpy2 import mpq

from exactdice.arith.text import brief
from exactdice.errors import DiceError, warn
from exactdice.tables import move_list
from exactdice.tables.cells import NOTHING, adds_up, is_number, read_numbers
from exactdice.tables.margins import split_off_margins
from exactdice.tables.move_list import MatrixCell
from exactdice.tables.rows import Row, opened
from exactdice.tables.square import aligned_by_names, read_square

_SPACED = r'"[^"]*"|[^\s\[\]]+(?: %)?'
_MOST_WARNINGS = 5  # of skipped rows


class Matrix(NamedTuple):
    """The chances from each state to each, and the line on which each state's row starts."""

    rows: dict[Hashable, dict[Hashable, mpq]]
    lines: dict[Hashable, int]


def read_matrix(path: str | os.PathLike[str]) -> Matrix:
    """Return the matrix in a file. Its rows need not add up to 1."""
    with opened(path, _SPACED) as (rows, separator):
        rows = [Row(row.line, [cell.strip("[] ") for cell in row.cells]) for row in rows]
        rows = [row for row in rows if row.filled and not row.is_comment]
        table, margins = split_off_margins(rows)
        cells, doubts = _cells(table, margins, separator)
        matrix = _matrix(cells, separator)
    skipped = []
    for row in margins:
        is_inside = table[0].line <= row.line < table[-1].line
        if row.is_data or (is_inside and len(row.filled) == 1):
            skipped.append(f"line {row.line}: the row {brief(row.filled)} is skipped")
    for message in skipped[:_MOST_WARNINGS] + doubts:
        warn(f"{os.fspath(path)}: {message}")
    return matrix


def _cells(
    table: list[Row], margins: list[Row], separator: str
) -> tuple[list[MatrixCell], list[str]]:
    """Return the cells in whichever layout the table has, and any doubt about that."""
    top, *below = table
    if move_list.says_from_and_to(top):
        moves = move_list.read_titled_moves(top, below)
    else:
        aligned = aligned_by_names(table)
        if aligned is not None:
            return read_square(aligned, separator)
        body = below
        if is_number(top.cell(2)):
            body = table
        if not _is_untitled_list(table, body, separator):
            return read_square(table, separator)
        moves = move_list.read_moves(body, 0, 1, 2)
    move_list.check_no_move_is_lost(top, margins, moves)
    return moves, []


def _is_untitled_list(table: list[Row], body: list[Row], separator: str) -> bool:
    """Tell whether three columns are moves: the second has names, or both have whole numbers."""
    if not body or any(len(row.cells) != 3 for row in table):
        return False
    sources = {row.cells[0] for row in body}
    targets = {row.cells[1] for row in body}
    if any(not is_number(cell) and cell not in NOTHING for cell in targets - {table[0].cells[1]}):
        return True
    are_whole = all(cell.isdigit() for cell in sources | targets)
    return are_whole and not _is_square(table, separator)


def _is_square(table: list[Row], separator: str) -> bool:
    """Tell whether three columns of whole numbers are a matrix, and not a list of moves."""
    top, *below = table
    if len(table) == 3 and all(adds_up(row.cells, separator) for row in table):
        return True
    labels = [row.cells[0] for row in below]
    if labels == top.cells[1:]:  # a header with the states, which also label the rows
        return True
    # A header over three rows with no labels: a whole number that is a chance is 0 or 1.
    return len(below) == 3 and set(labels) <= {"0", "1"}


def _matrix(cells: list[MatrixCell], separator: str) -> Matrix:
    column = []
    for cell in cells:
        if cell.text in NOTHING:
            column.append((cell.line, "0"))
        else:
            column.append((cell.line, cell.text))
    chances = read_numbers(column, separator, are_chances=True)
    matrix = Matrix({}, {})
    for (line, source, target, _), chance in zip(cells, chances, strict=True):
        row = matrix.rows.setdefault(source, {})
        if target in row:
            raise DiceError(f"line {line}: the move {brief((source, target))} stands twice")
        row[target] = chance
        matrix.lines.setdefault(source, line)
    return matrix
