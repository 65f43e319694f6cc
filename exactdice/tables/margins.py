"""Find the rows of a matrix among titles, notes and empty margins."""

import re

from exactdice.errors import DiceError
from exactdice.tables.cells import are_whole, is_number, is_text
from exactdice.tables.move_list import heads_a_list, names_the_chance, rows_add_up
from exactdice.tables.rows import Row, column_of, width_of


def split_off_margins(rows: list[Row], separator: str) -> tuple[list[Row], list[Row]]:
    """Return the rows of the matrix with its header, and then those that are left out."""
    numeric = _rows_of_numbers(rows)
    if not numeric:
        raise DiceError("the matrix is empty: expected rows of chances, such as 0.9,0.1")
    width = max(len(rows[place].filled) for place in numeric)
    while len(numeric) > 1 and _is_caption(rows[numeric[0]], width):
        numeric.pop(0)

    first = numeric[0]
    body = [rows[place] for place in numeric]
    subtitles = []
    list_headers = [place for place in range(first) if heads_a_list(rows[place])]
    if list_headers:
        # Under the header of a list, a row of several cells is a move, however damaged.
        subtitles = [row for row in rows[list_headers[-1] + 1 : first] if _is_subtitle(row)]
        first = list_headers[-1]
        width = min(width, len(rows[first].filled))
    elif (header := _header_above_damaged_rows(rows, first)) is not None:
        first = header
    elif first > 0 and _is_header_of(rows[first - 1], body, width, separator):
        first -= 1
    elif first > 1 and _names_the_labels(rows[first - 1], rows[first - 2], rows[first]):
        return _with_margin(rows, first - 1, separator)
    elif len(numeric) > 1 and _names_numbered_labels(rows[first : numeric[1] + 1]):
        return _with_margin(rows, first + 1, separator)

    end = _end_of_table(rows, numeric[-1], width)
    table = _table_of(rows[first:end], subtitles)
    return _without_empty_columns(table), [*rows[:first], *subtitles, *rows[end:]]


def _table_of(rows: list[Row], subtitles: list[Row]) -> list[Row]:
    """Return the rows without subtitles, and without the header where it stands again."""
    top, *below = rows
    return [top, *(row for row in below if not _repeats_header(row, top) and row not in subtitles)]


def _end_of_table(rows: list[Row], last_numeric: int, width: int) -> int:
    """Return the place after the matrix. A damaged row is no note, so it counts as part of it."""
    end = last_numeric + 1
    while end < len(rows) and len(rows[end].filled) >= width > 1:
        end += 1
    return end


def _with_margin(rows: list[Row], place: int, separator: str) -> tuple[list[Row], list[Row]]:
    """Split the rows, of which one is known to be no part of the matrix."""
    table, margins = split_off_margins([*rows[:place], *rows[place + 1 :]], separator)
    return table, sorted([*margins, rows[place]])


def _rows_of_numbers(rows: list[Row]) -> list[int]:
    """Return the places of the rows that hold chances. A move may have any number of notes."""
    places = {place for place, row in enumerate(rows) if _is_numeric(row)}
    first = min(places, default=len(rows))
    headers = [place for place in range(first) if _is_list_header(rows[place])]
    if headers:
        header = rows[headers[0]]
        for place in range(headers[0] + 1, len(rows)):
            if rows[place].is_data and len(rows[place].filled) >= 3 and len(header.filled) > 3:
                places.add(place)
    elif not any(is_number(cell) for place in places for cell in rows[place].filled[:2]):
        for place, row in enumerate(rows):
            if is_number(row.cell(2)):
                places.add(place)
    return sorted(places)


def _header_above_damaged_rows(rows: list[Row], first: int) -> int | None:
    """Find a header that names the first row of numbers, and the rows of dates or NA above it."""
    labels = {rows[first].cells[0]}
    for place in range(first - 1, 0, -1):
        row = rows[place]
        if len(row.filled) < max(2, len(rows[first].cells)) or row.cells[0] in labels:
            return None
        labels.add(row.cells[0])
        if labels <= set(rows[place - 1].filled) and _may_be_labels(rows[place - 1], row):
            return place - 1
    return None


def _may_be_labels(header: Row, row: Row) -> bool:
    """Tell that a row is not itself a header, whose titles the row above only repeats."""
    return len(header.cells) <= len(row.cells) and not set(row.cells[1:]) & set(header.filled)


def _is_list_header(row: Row) -> bool:
    return heads_a_list(row) and not row.is_data


def _names_the_labels(row: Row, header: Row, below: Row) -> bool:
    """Tell whether a lone word stands between a header and its rows, as pandas prints them."""
    return len(row.filled) == 1 and below.cells[0] in header.filled[1:] and not header.is_data


def _names_numbered_labels(rows: list[Row]) -> bool:
    """Tell the same of three rows, of which the header has a word and then numbered states."""
    if len(rows) != 3:
        return False
    header, row, below = rows
    is_header = is_text(header.cells[0]) and below.cells[0] in header.filled[1:]
    return is_header and len(row.filled) == 1 and are_whole(header.cells[1:])


def _is_numeric(row: Row) -> bool:
    """Tell whether a row has numbers, and at most two other cells."""
    words = [cell for cell in row.filled if is_text(cell)]
    return len(words) < min(3, len(row.filled))


def _is_caption(row: Row, width: int) -> bool:
    """Tell whether a row is a word and a number above a much wider matrix, such as Year,2020."""
    is_short = len(row.filled) == 2 and width > 3 and len(row.cells) < width
    return is_short and not is_number(row.filled[0])


def _is_subtitle(row: Row) -> bool:
    return len(row.filled) == 1 or names_the_chance(row.filled[-1])


def _is_header_of(row: Row, below: list[Row], width: int, separator: str) -> bool:
    """Tell a header from a title, which has one cell, or too few for a row of bare numbers."""
    if len(row.filled) == 1 and row.cells[0]:
        return False
    if len(row.filled) >= width or not all(map(is_number, below[0].filled)):
        return True
    if not heads_numbered_rows(row, below):
        return False
    are_titles_of_r = all(re.fullmatch("[VX][0-9]+", cell) for cell in row.filled)
    return are_titles_of_r or not _are_moves(below, separator)


def _are_moves(rows: list[Row], separator: str) -> bool:
    """Tell whether rows are a list of moves among numbered states, whose chances add up."""
    moves = [Row(row.line, row.filled) for row in rows]
    if width_of(moves) != 3 or not are_whole(column_of(moves, 1)):
        return False
    return rows_add_up(moves, 0, 2, separator)


def heads_numbered_rows(row: Row, below: list[Row]) -> bool:
    """Tell whether a row has a title for each column but the first, which has whole numbers."""
    labels = [numbers.filled[0] for numbers in below]
    width = len(below[0].filled)
    if len(row.filled) != width - 1 or width < 3 or len(below) == width:
        return False
    return are_whole(labels) and len(set(labels)) == len(labels)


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
