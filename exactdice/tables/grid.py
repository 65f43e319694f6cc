"""Read a matrix that has a row and a column for each state, with or without labels.

Three questions settle its layout: is the top row a header, which column has the labels of the
rows, and which rows and columns are only notes or `totals`. Then `labels` matches the two sides.
Without labels on both sides the matrix must be square.
"""

import re
from collections import Counter
from collections.abc import Hashable, Sequence

from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.tables import totals
from exactdice.tables.cells import TOTAL, adds_up, are_whole, is_number, is_text, read_face
from exactdice.tables.labels import match_labels
from exactdice.tables.matrix_cells import LabelledCells, MatrixCell
from exactdice.tables.move_list import says_from
from exactdice.tables.rows import Row, column_of, width_of


def read_grid(table: list[Row], separator: str, are_counts: bool) -> LabelledCells:
    """Return the cells of the matrix."""
    top, *below = _without_last_total(table)
    if not _has_header(top, below, separator, are_counts):
        return _read_without_header(table)
    header = table[0]
    if _lacks_corner(header, table[1:]):
        header = Row(top.line, ["", *header.cells])
        top = Row(top.line, ["", *top.cells])
    label_column = column_with_titles(header, table[1:])
    if label_column is None and _starts_with_labels(top, below, separator):
        label_column = 0
    if label_column is None:
        return _read_without_labels(top, below, separator)
    return _read_labelled(header, table[1:], label_column, separator, are_counts)


# The header


def _without_last_total(table: list[Row]) -> list[Row]:
    """Hide a last column such as Total, which would upset the rules that go by the shape."""
    title = table[0].cells[-1]
    is_only_state = width_of(table) <= 2 and title in column_of(table, 0)
    if len(table) > 1 and title and TOTAL.fullmatch(title) and not is_only_state:
        return [Row(row.line, row.cells[:-1]) for row in table]
    return table


def _has_header(top: Row, below: list[Row], separator: str, are_counts: bool) -> bool:
    if not below:
        return False
    corner, *titles = top.cells
    if any(map(is_text, titles or [corner])) and not any(map(is_number, titles)):
        return True
    label_column = column_with_titles(top, below)
    if label_column and is_number(top.cell(label_column)) and is_text(corner):
        return True  # the only number is a title above the labels
    table = [top, *below]
    width = width_of(table)
    if len(table) == width and _is_bare_square(table, separator, are_counts):
        return False
    if len(below) == width and _are_states(top.filled):  # one row too many
        return True
    return _goes_with_labels(top, below, are_counts)


def _goes_with_labels(top: Row, below: list[Row], are_counts: bool) -> bool:
    """Tell whether a top row with numbers names states, as the first column does."""
    corner, *titles = top.cells
    width = width_of([top, *below])
    labels = column_of(below, 0)
    if top.cells[-len(below) :] == labels and len(below) == width - 1:
        if are_counts and is_number(corner) and len(top.cells) == width:
            raise DiceError(
                f"line {top.line}: this may be a row of counts or the labels of the states; "
                "give the matrix a header whose first cell is empty"
            )
        return True
    if len(top.cells) == width - 1:
        return _are_states(top.cells) and _are_states(labels) and _overlap(labels, top.cells)
    if is_number(corner):
        return False
    if _overlap(labels, titles) and len(set(titles)) == len(titles):
        return True
    has_only_labels = len(below) == width - 2 and all(map(is_text, [corner, *labels]))
    return _are_states(titles) and _are_states(labels) and not has_only_labels


def _is_bare_square(table: list[Row], separator: str, are_counts: bool) -> bool:
    """Tell whether a square has no labels: all rows add up to 1, or all to 100.

    Nor has one of four numbers, unless the last can be the chance of a lone state.
    """
    has_four_numbers = len(table) == len(list(filter(is_number, table[0].cells))) == 2
    if has_four_numbers and (are_counts or not adds_up(table[1].cells[1:], separator)):
        return True
    if adds_up(table[0].cells, separator):
        return all(adds_up(row.cells, separator) for row in table)
    return all(adds_up(row.cells, separator, percent=True) for row in table)


def _are_states(cells: list[str]) -> bool:
    """Tell whether the cells are different words or whole numbers."""
    if len(set(cells)) < len(cells):
        return False
    return all(is_text(cell) or are_whole([cell]) for cell in cells)


def _overlap(labels: list[str], titles: list[str]) -> bool:
    return bool(set(map(read_face, labels)) & set(map(read_face, titles)) - {""})


def _lacks_corner(top: Row, below: list[Row]) -> bool:
    """Tell whether the header has no cell above the labels, as R and printed tables have it."""
    if any(len(row.cells) != len(top.cells) + 1 for row in below) or not top.cells[0]:
        return False
    if says_from(top.cells[0]) and top.cells[0] not in column_of(below, 0):
        return False
    is_last_a_note = all(is_text(row.cells[-1]) or not row.cells[-1] for row in below)
    return not is_last_a_note or top.cells == column_of(below, 0)


# The labels of the rows


def column_with_titles(header: Row, rows: list[Row]) -> int | None:
    """Return the column that has most of the words in the header, if any has one."""
    titles = Counter(cell.casefold() for cell in header.cells if is_text(cell))
    if not titles:
        return None
    best = None
    most = 0
    for column in range(len(header.cells)):
        own_title = header.cells[column].casefold()
        found = {cell.casefold() for cell in column_of(rows, column)} & titles.keys()
        if titles[own_title] == 1:
            found.discard(own_title)
        if len(found) > most:
            best = column
            most = len(found)
    return best


def _starts_with_labels(top: Row, below: list[Row], separator: str) -> bool:
    """Words are labels. Numbers are, unless the matrix is square with them."""
    firsts = column_of(below, 0)
    if any(map(is_text, firsts)) and not any(map(is_number, firsts)):
        return True
    corner, *titles = top.cells
    are_titles = _overlap(firsts, titles)
    if width_of(below) != len(below):
        return are_titles or not corner or _are_states(firsts)
    if is_number(corner) or all(adds_up(row.cells, separator) for row in below):
        return False
    return are_titles or not corner


# The three layouts


def _read_without_header(rows: list[Row]) -> LabelledCells:
    _check_widths(rows, width_of(rows))
    firsts = column_of(rows, 0)
    states: Sequence[Hashable] = range(len(rows))
    if any(map(is_text, firsts)) and not any(map(is_number, firsts)):
        states = _row_labels(rows, 0)
        rows = [Row(row.line, row.cells[1:]) for row in rows]
    _check_square(rows)
    return LabelledCells(_cells(rows, states, states))


def _read_without_labels(header: Row, rows: list[Row], separator: str) -> LabelledCells:
    _check_widths([*rows, header], width_of([header, *rows]))
    _check_square(rows)
    states = _column_labels(header)
    doubts = []
    is_mixed = any(map(is_text, header.cells)) and any(map(is_number, header.cells))
    if is_mixed or adds_up(header.cells, separator):
        doubts.append(f"line {header.line} is read as the names of the states")
    return LabelledCells(_cells(rows, states, states), doubts)


def _read_labelled(
    header: Row, rows: list[Row], label_column: int, separator: str, are_counts: bool
) -> LabelledCells:
    columns = _columns_of_numbers(header, rows, label_column)
    grid = totals.Grid(
        Row(header.line, [header.cells[column] for column in columns]),
        [Row(row.line, [row.cell(label_column)]) for row in rows],
        [Row(row.line, [row.cell(column) for column in columns]) for row in rows],
    )
    grid, doubts = totals.without_totals(grid, separator, are_counts)
    _check_widths(rows[: len(grid.rows)], max(label_column, *columns) + 1)
    sources = _row_labels(grid.labels, 0)
    targets = _column_labels(grid.header)
    try:
        matching = match_labels(sources, targets)
    except DiceError as error:
        raise DiceError(f"line {header.line}: {error}") from None
    if matching.doubt:
        doubts.append(f"line {header.line}: {matching.doubt}")
    cells = _cells(grid.rows, matching.rows, matching.columns)
    return LabelledCells(cells, doubts, matching.columns)


def _columns_of_numbers(header: Row, rows: list[Row], label_column: int) -> list[int]:
    """Return the columns that have a number or are named as a row is. The others are notes."""
    labels = {label.casefold() for label in column_of(rows, label_column)} - {""}
    columns = []
    for column in range(width_of([header, *rows])):
        if column == label_column:
            continue
        numbered = next((row for row in rows if is_number(row.cell(column))), None)
        if numbered and column >= len(header.cells):
            raise DiceError(
                f"line {numbered.line}: the matrix is ragged; this row has "
                f"{len(numbered.cells)} cells, and the header {len(header.cells)}. "
                "Put a number that has a comma in quotes"
            )
        if numbered or header.cell(column).casefold() in labels:
            columns.append(column)
    if not columns:
        raise DiceError(f"line {rows[0].line}: expected chances beside {brief(rows[0].filled)}")
    return columns


def _cells(
    rows: list[Row], sources: Sequence[Hashable], targets: Sequence[Hashable]
) -> list[MatrixCell]:
    cells = []
    for row, source in zip(rows, sources, strict=True):
        for target, text in zip(targets, row.cells, strict=True):
            cells.append(MatrixCell(row.line, source, target, text))
    return cells


# Checks


def check_no_row_is_lost(found: LabelledCells, margins: list[Row]) -> list[str]:
    """Look at notes that start with a state that has no row. Refuse one if the rest is numbers."""
    ends = set(found.columns or ()) - {cell.source for cell in found.cells}
    doubts = []
    for row in margins:
        label, *others = row.filled
        if not others and read_face(label) not in ends:  # perhaps it has another separator
            label, *others = re.split(r"[,;|\s]+", label)
        if read_face(label) not in ends:
            continue
        if others and all(map(is_number, others)):
            raise DiceError(
                f"line {row.line}: {brief(row.filled)} looks like the row of {brief(label)}, but "
                "its cells are not parted as the others are"
            )
        doubts.append(
            f"line {row.line}: the row of {brief(label)} has no numbers, or its formulas have no "
            "values, so it is skipped"
        )
    return doubts


def _row_labels(rows: list[Row], column: int) -> list[Hashable]:
    lines: dict[Hashable, int] = {}
    for row in rows:
        label = read_face(row.cell(column))
        if label == "":
            raise DiceError(f"line {row.line}: the row has no label")
        if label in lines:
            raise DiceError(f"line {row.line}: {brief(label)} has a row on line {lines[label]} too")
        lines[label] = row.line
    return list(lines)


def _column_labels(header: Row) -> list[Hashable]:
    labels: list[Hashable] = list(map(read_face, header.cells))
    for label, count in Counter(labels).items():
        if label == "":
            raise DiceError(f"line {header.line}: a column of numbers has no label")
        if count > 1:
            raise DiceError(f"line {header.line}: {count} columns are labelled {brief(label)}")
    return labels


def _check_widths(rows: list[Row], width: int) -> None:
    for row in rows:
        if len(row.cells) < width:
            raise DiceError(
                f"line {row.line}: the matrix is ragged; this row has {len(row.cells)} cells, "
                f"and another {width}"
            )


def _check_square(rows: list[Row]) -> None:
    if width_of(rows) != len(rows):
        raise DiceError(
            f"line {rows[0].line}: the matrix is not square; it has {len(rows)} rows of "
            f"{width_of(rows)} chances. If a state has no row or no column, label both. Put a "
            "number that has a comma in quotes, and head a list from,to,chance"
        )
