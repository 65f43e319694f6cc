"""Take totals and sample sizes out of a labelled matrix, since they are no states.

A label alone does not decide, since a state may be named "total" or "n". The sums must agree.
"""

import re
from typing import NamedTuple

from gmpy2 import mpq

from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.tables.cells import TOTAL, adds_up, read_face, sum_of
from exactdice.tables.labels import match_labels
from exactdice.tables.rows import Row, column_of

_SIZE = r"(?i)n|obs\w*|.*(total|sum|count).*"


class Grid(NamedTuple):
    """A matrix with the titles of its columns, and a row of one cell for the label of each row."""

    header: Row
    labels: list[Row]
    rows: list[Row]


def without_totals(grid: Grid, separator: str, are_counts: bool) -> tuple[Grid, list[str]]:
    """Return the rows and columns of the states, and a doubt for each other that may be one."""
    doubts = []
    last = grid.labels[-1]
    has_total_row = len(grid.rows) > 1 and says_total(last.cell(0))
    body = grid
    if has_total_row:
        body = Grid(grid.header, grid.labels[:-1], grid.rows[:-1])
    if are_counts:
        columns = _sums_of_counts(body, separator)
    else:
        columns = _columns_beside_chances(body, separator)
    for column in columns:
        title = grid.header.cells[column]
        if not title or not says_total(title):
            doubts.append(
                f"line {grid.header.line}: the column {brief(title)} is skipped, since it has no "
                "row and the rows add up without it"
            )
    grid = _without_columns(grid, columns)

    titles = [title.casefold() for title in grid.header.filled]
    if has_total_row and last.cell(0).casefold() not in titles:
        if not are_counts and adds_up(grid.rows[-1].cells, separator):
            doubts.append(f"line {last.line}: the row {brief(last.cell(0))} is skipped as a total")
        elif are_counts and not _is_last_row_the_sum(grid, separator):
            raise DiceError(
                f"line {last.line}: the row {brief(last.cell(0))} looks like a total, but is not "
                "the sum of the rows above; remove it, or give the state another name"
            )
        grid = Grid(grid.header, grid.labels[:-1], grid.rows[:-1])
    return grid, doubts


def says_total(label: str) -> bool:
    """Tell whether a label may be a total's. An empty one may, and All is that of pandas."""
    return bool(TOTAL.fullmatch(label)) or label == "All"


def _without_columns(grid: Grid, columns: list[int]) -> Grid:
    if not columns:
        return grid
    kept = [column for column in range(len(grid.header.cells)) if column not in columns]
    header, *rows = [
        Row(row.line, [row.cells[column] for column in kept]) for row in [grid.header, *grid.rows]
    ]
    return Grid(header, grid.labels, rows)


def _columns_without_row(grid: Grid) -> list[int]:
    labels = list(map(read_face, column_of(grid.labels, 0)))
    titles = list(map(read_face, grid.header.cells))
    try:
        matching = match_labels(labels, titles)
    except DiceError:  # it is raised again, with its line, once the totals are out
        return []
    states = set(matching.rows)
    return [column for column, state in enumerate(matching.columns) if state not in states]


def _columns_beside_chances(grid: Grid, separator: str) -> list[int]:
    """Return columns that have no row, if no row adds up with them.

    They must be titled as totals, or every row must add up without them.
    """
    spare = _columns_without_row(grid)
    if not spare or any(adds_up(row.cells, separator, percent=True) for row in grid.rows):
        return []
    titled = [column for column in spare if says_total(grid.header.cells[column])]
    sizes = [column for column in spare if re.fullmatch(_SIZE, grid.header.cells[column])]
    for columns in (titled[-1:], sorted({*titled, *sizes}), spare[-1:], spare[:1], spare):
        rows = _without_columns(grid, columns).rows
        if all(adds_up(row.cells, separator, percent=True) for row in rows):
            return columns
    if len(titled) == len(grid.header.cells):
        return []
    return titled


def _sums_of_counts(grid: Grid, separator: str) -> list[int]:
    """Return a column that has no row, is titled as a total or a size, and is the others' sum."""
    for column in _columns_without_row(grid):
        title = grid.header.cells[column]
        if not (says_total(title) or re.fullmatch(_SIZE, title)):
            continue
        for row in grid.rows:
            if _is_sum(row.cells, column, separator):
                continue
            if title and says_total(title):
                raise DiceError(
                    f"line {row.line}: the column {brief(title)} looks like a total, but is not "
                    "the sum of the others; remove it, or give the state another name"
                )
            break
        else:
            return [column]
    return []


def _is_last_row_the_sum(grid: Grid, separator: str) -> bool:
    for column in range(len(grid.header.cells)):
        if not _is_sum(column_of(grid.rows, column), -1, separator):
            return False
    return True


def _is_sum(cells: list[str], place: int, separator: str) -> bool:
    """Tell whether one cell is the sum of the others, within 1%."""
    total = sum_of(cells, separator, are_counts=True)
    claimed = sum_of([cells[place]], separator, are_counts=True)
    if total is None or claimed is None:
        return False
    return abs(total - 2 * claimed) <= claimed * mpq(1, 100)
