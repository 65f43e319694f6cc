"""Find the rows of a matrix among titles, notes and empty margins."""

from exactdice.errors import DiceError
from exactdice.tables.cells import NOTHING, is_number
from exactdice.tables.move_list import heads_a_list, names_the_chance
from exactdice.tables.rows import Row


def split_off_margins(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """Return the rows of the matrix with its header, and then those that are left out."""
    numeric = [place for place, row in enumerate(rows) if _is_numeric(row)]
    if not numeric:
        raise DiceError("the matrix is empty: expected rows of chances, such as 0.9,0.1")
    width = max(len(rows[place].filled) for place in numeric)
    while len(numeric) > 1 and _is_caption(rows[numeric[0]], width):
        numeric.pop(0)

    first = numeric[0]
    subtitles = []
    list_headers = [place for place in range(first) if heads_a_list(rows[place])]
    if list_headers:
        # Under the header of a list, a row of several cells is a move, however damaged.
        subtitles = [row for row in rows[list_headers[-1] + 1 : first] if _is_subtitle(row)]
        first = list_headers[-1]
    elif first > 0 and _is_header_of(rows[first - 1], rows[first], width):
        first -= 1

    end = numeric[-1] + 1
    while end < len(rows) and len(rows[end].filled) >= width > 1:
        end += 1  # a damaged row is no note

    table = [rows[first]]
    for row in rows[first + 1 : end]:
        if not _repeats_header(row, rows[first]) and row not in subtitles:
            table.append(row)
    return _without_empty_columns(table), [*rows[:first], *subtitles, *rows[end:]]


def _is_numeric(row: Row) -> bool:
    """Tell whether a row has numbers, and at most two other cells."""
    words = [cell for cell in row.filled if not is_number(cell) and cell not in NOTHING]
    return len(words) < min(3, len(row.filled))


def _is_caption(row: Row, width: int) -> bool:
    """Tell whether a row is a word and a number above a much wider matrix, such as Year,2020."""
    is_short = len(row.filled) == 2 and width > 3 and len(row.cells) < width
    return is_short and not is_number(row.filled[0])


def _is_subtitle(row: Row) -> bool:
    return len(row.filled) == 1 or names_the_chance(row.filled[-1])


def _is_header_of(row: Row, below: Row, width: int) -> bool:
    """Tell a header from a title, which has one cell, or too few for a row of bare numbers."""
    if len(row.filled) == 1 and row.cells[0]:
        return False
    return len(row.filled) >= width or not all(map(is_number, below.filled))


def _repeats_header(row: Row, top: Row) -> bool:
    return row.cells == top.cells and not _is_numeric(top)


def _without_empty_columns(table: list[Row]) -> list[Row]:
    """Cut off the columns at either side in which no row has anything."""
    used: set[int] = set()
    for row in table:
        used.update(column for column, cell in enumerate(row.cells) if cell)
    left = min(used)
    right = max(used) + 1
    return [Row(row.line, row.cells[left:right]) for row in table]
