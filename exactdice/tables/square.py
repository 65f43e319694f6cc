"""Read a square matrix, with or without a header, labels for its rows, and totals."""

from collections.abc import Hashable

from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.tables.cells import NOTHING, TOTAL, adds_up, is_number, read_face
from exactdice.tables.move_list import MatrixCell
from exactdice.tables.rows import Row


def aligned_by_names(table: list[Row]) -> list[Row] | None:
    """If one column has the names in the header, put it first, and drop notes and a total row."""
    for column in range(len(table[0].cells)):
        aligned = _aligned_by(table, column)
        if aligned is not None:
            return aligned
    return None


def _aligned_by(table: list[Row], label_column: int) -> list[Row] | None:
    top, *rows = table
    titles = [cell.casefold() for cell in top.cells]
    if rows and _is_total(rows[-1].cell(label_column), titles):
        rows.pop()
    names = {row.cell(label_column).casefold(): row.cell(label_column) for row in rows}
    state_columns = [
        column for column, title in enumerate(titles) if title in names and column != label_column
    ]
    if any(map(is_number, names)) or not 1 < len(rows) == len(names) == len(state_columns):
        return None
    kept = [label_column, *state_columns]
    for column in set(range(_width(table))) - set(kept):
        if any(is_number(row.cell(column)) for row in rows):
            return None
    aligned = [Row(top.line, ["", *(names[titles[column]] for column in state_columns)])]
    for row in rows:
        cells = [row.cells[column] for column in kept if column < len(row.cells)]
        aligned.append(Row(row.line, cells))
    return aligned


def _is_total(label: str, titles: list[str]) -> bool:
    return bool(TOTAL.fullmatch(label)) and label.casefold() not in titles


def _width(table: list[Row]) -> int:
    return max(len(row.cells) for row in table)


def read_square(table: list[Row], separator: str) -> tuple[list[MatrixCell], list[str]]:
    """Return the cells of the matrix, and any doubt about its layout."""
    width = _width(table)
    last_title = table[0].cells[-1]
    if len(table) > 1 and last_title and TOTAL.fullmatch(last_title):
        table = [Row(row.line, row.cells[:-1]) for row in table]
        width -= 1
    top, *below = table
    has_header = _has_header(top, below, width)
    rows = table
    if has_header:
        rows = below
    has_labels = _start_with_words(rows)
    if has_header and width > len(rows) and _start_with_titles(rows, top):
        has_labels = True
    first_column = 0
    if has_labels:
        first_column = 1
    size = width - first_column
    _check_shape(rows, width, size)

    row_names: list[Hashable] = []
    column_names: list[Hashable] = []
    if has_labels:
        row_names = [read_face(row.cells[0]) for row in rows]
    if has_header:
        column_names = [read_face(cell) for cell in top.cells[-size:]]
    sources, targets = _states(row_names, column_names, size, top.line)
    cells = []
    for row, source in zip(rows, sources, strict=True):
        for target, text in zip(targets, row.cells[first_column:], strict=True):
            cells.append(MatrixCell(row.line, source, target, text))
    if has_header and not has_labels and adds_up(top.cells, separator):
        return cells, [f"line {top.line} is read as the names of the states"]
    return cells, []


def _states(
    row_names: list[Hashable], column_names: list[Hashable], size: int, line: int
) -> tuple[list[Hashable], list[Hashable]]:
    """Return the states of the rows and of the columns. With no names, they count from 0."""
    sources = row_names or column_names or list(range(size))
    targets = column_names or sources
    if set(sources) != set(targets) or len(set(sources)) < size:
        raise DiceError(
            f"line {line}: the rows are labelled {brief(sources)} and the columns "
            f"{brief(targets)}; each state needs one row and one column"
        )
    return sources, targets


def _has_header(top: Row, below: list[Row], width: int) -> bool:
    """It has if the top row is words, or the labels of the rows, or one row too many of names."""
    if not below:
        return False
    if not any(map(is_number, top.cells[1:] or top.cells)):
        return True
    if len(below) == width - 1 and _start_with_titles(below, top):
        return True
    are_names = len(set(top.filled)) == len(top.filled) and all(map(str.isdigit, top.filled))
    return are_names and len(below) == width


def _start_with_titles(rows: list[Row], top: Row) -> bool:
    return top.cells[-len(rows) :] == [row.cell(0) for row in rows]


def _start_with_words(rows: list[Row]) -> bool:
    firsts = [row.cell(0) for row in rows]
    return not any(map(is_number, firsts)) and any(cell not in NOTHING for cell in firsts)


def _check_shape(rows: list[Row], width: int, size: int) -> None:
    for row in rows:
        if len(row.cells) != width:
            raise DiceError(
                f"line {row.line}: the matrix is ragged; this row has {len(row.cells)} cells, "
                f"and another {width}"
            )
    if size != len(rows):
        raise DiceError(
            f"line {rows[0].line}: the matrix is not square; it has {len(rows)} rows of {size} "
            "chances. Put a number that has a comma in quotes, and head a list from,to,chance"
        )
