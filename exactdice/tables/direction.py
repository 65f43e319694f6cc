"""Doubt a matrix whose titles say that it runs from the columns to the rows.

The sums of chances show a transposed matrix, unless its columns add up too. Counts have no check.
"""

import re

from exactdice.tables.cells import adds_up, is_text
from exactdice.tables.matrix_cells import LabelledCells
from exactdice.tables.move_list import says_from_and_to
from exactdice.tables.rows import Row, column_of

_FROM = {"from", "source", "src", "origin", "prev", "previous", "von"}
_TO = {"to", "target", "dst", "destination", "next", "nach"}


def doubts(
    found: LabelledCells, table: list[Row], margins: list[Row], separator: str, are_counts: bool
) -> list[str]:
    """Return a doubt if the titles are the wrong way round, and the numbers may be too."""
    states = {str(state) for cell in found.cells for state in (cell.source, cell.target)}
    top = table[0]
    if found.columns is None:
        is_reversed = _says_to_then_from(top, states)
    else:
        is_reversed = _says_to_at_the_side(table, margins, states)
    if not is_reversed or not (are_counts or _columns_add_up(found, separator)):
        return []
    return [
        f"line {top.line}: the titles suggest that the moves lead to the states on the left, but "
        "they are read as leading from them; transpose the matrix, or correct its titles"
    ]


def _directions(title: str, states: set[str]) -> list[str]:
    """Return the words of a title that say from or to. A state's name is no title."""
    if title in states or not is_text(title):
        return []
    words = map(str.lower, re.findall("[A-Z]?[a-z]+|[A-Z]+", title))
    return [word for word in words if word in _FROM or word in _TO]


def _says_to_then_from(header: Row, states: set[str]) -> bool:
    """Tell a list's header such as to_id,from_id. One that says just to,from picks its columns."""
    if says_from_and_to(header):
        return False
    first = _directions(header.cell(0), states)
    second = _directions(header.cell(1), states)
    if first:
        return first[0] in _TO
    return bool(second) and second[0] in _FROM


def _says_to_at_the_side(table: list[Row], margins: list[Row], states: set[str]) -> bool:
    """Tell a grid's corner such as to/from, or the word To beside its rows."""
    if any(len(row.filled) == 1 and row.cell(0).lower() in _FROM for row in margins):
        return False  # pandas prints the title of the rows under that of the columns
    sides = [_directions(title, states) for title in column_of(table, 0)]
    firsts = [words[0] for words in sides if words]
    return len(firsts) == 1 and firsts[0] in _TO


def _columns_add_up(found: LabelledCells, separator: str) -> bool:
    columns: dict[object, list[str]] = {}
    for cell in found.cells:
        columns.setdefault(cell.target, []).append(cell.text)
    return all(adds_up(column, separator, percent=True) for column in columns.values())
