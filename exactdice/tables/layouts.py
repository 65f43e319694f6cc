"""Tell a list of moves from a grid, which has a row and a column for each state.

1. A header that says from and to heads a list, unless those are states: of a square of
   chances, or that label rows too.
2. A table in which a column has the names in the header is a grid.
3. Three columns, beside any notes, are a list if the second has names, or if the first has
   names and a state has several rows that add up.
4. If the first two have whole numbers, the shape and the sums decide.
"""

from exactdice.tables import move_list
from exactdice.tables.cells import TOTAL, adds_up, are_whole, is_number, is_text, read_face
from exactdice.tables.grid import column_with_titles, read_grid
from exactdice.tables.matrix_cells import LabelledCells
from exactdice.tables.rows import Row, column_of, width_of


def read_table(
    table: list[Row], margins: list[Row], separator: str, are_counts: bool
) -> LabelledCells:
    """Return the cells in whichever layout the table has."""
    table = _without_row_numbers(table)
    top, *below = table
    if _is_titled_list(top, below, separator):
        found = move_list.read_titled_moves(top, below, separator, are_counts)
        doubts = move_list.check_no_move_is_lost(top, margins, found.cells)
        return found._replace(doubts=[*found.doubts, *doubts])

    body = below
    if is_number(top.cell(2)) and not _is_header_of_series(top, below):
        body = table
    if not _has_three_columns(table, body) or _names_every_row(top, below):
        return read_grid(table, separator, are_counts)
    has_names = any(is_text(cell) and cell != top.cells[1] for cell in column_of(body, 1))
    has_numbers = are_whole(column_of(body, 0) + column_of(body, 1))
    is_named_list = has_names or _repeats_a_source(body, separator)
    if is_named_list or (has_numbers and not _is_grid_of_whole_numbers(table, body, separator)):
        moves = move_list.read_moves(body, 0, 1, 2)
        if _is_header_of_series(top, below):
            top = body[0]
        doubts = move_list.check_no_move_is_lost(top, margins, moves)
        if has_numbers and are_counts and len(body) == 3:
            doubts.append(
                f"line {top.line}: this is read as a list of moves; if it is a square matrix, "
                "label its rows and columns, and if not, head it from,to,count"
            )
        return LabelledCells(moves, doubts)

    found = read_grid(table, separator, are_counts)
    if has_numbers and are_counts and _may_be_counted_moves(top, body):
        doubt = (
            f"line {top.line}: this is read as a square matrix; if it is a list of moves, head it "
            "from,to,count"
        )
        return found._replace(doubts=[*found.doubts, doubt])
    return found


def _without_row_numbers(table: list[Row]) -> list[Row]:
    """Drop the first column if it only numbers rows that have states too, as pandas and R do."""
    top, *below = table
    if not below or not are_whole(column_of(below, 0)):
        return table
    if all(len(row.cells) == len(top.cells) + 1 for row in below):
        if are_whole(column_of(below, 1)) and not is_number(below[0].cells[-1]):
            return table  # the last cell is a note with no title
        top = Row(top.line, ["", *top.cells])
    if top.cells[0] or width_of(table) < 4 or any(map(is_number, top.cells)):
        return table
    has_states = move_list.says_from_and_to(top) or top.cells[1:3] == ["Var1", "Var2"]
    if has_states or all(map(is_text, column_of(below, 1))):
        return [Row(row.line, row.cells[1:]) for row in [top, *below]]
    return table


def _is_titled_list(top: Row, below: list[Row], separator: str) -> bool:
    if not move_list.says_from_and_to(top):
        return False
    _, target = move_list.state_columns(top)
    targets = column_of(below, target)
    if any(map(is_text, targets)):
        return True
    if len(below) == len(top.cells) and (len(below) == 2 or _all_add_up(below, separator)):
        return False
    labels = column_with_titles(top, below)
    if labels is None:
        return True
    names = column_of(below, labels)
    return "" in names or len(set(names)) < len(names) or set(targets) <= set(names)


def _has_three_columns(table: list[Row], body: list[Row]) -> bool:
    """Tell whether each row has three cells, and any further columns are notes."""
    if not body or any(len(row.cells) < 3 for row in table):
        return False
    further = [cell for row in table for cell in row.cells[3:] if cell]
    return not any(map(is_number, further)) and (not further or any(map(is_text, further)))


def _all_add_up(rows: list[Row], separator: str) -> bool:
    return all(adds_up(row.cells, separator) for row in rows)


def _names_every_row(top: Row, below: list[Row]) -> bool:
    column = column_with_titles(top, below)
    if column is None:
        return False
    has_corner = column == 0 and not top.cells[0]
    seconds = column_of(below, 1)
    has_targets = any(map(is_text, seconds)) and _may_be_states(seconds)
    if has_corner and not has_targets and not move_list.names_the_chance(top.cells[2]):
        return True
    labels = [cell.casefold() for cell in column_of(below, column)]
    titles = {cell.casefold() for place, cell in enumerate(top.cells) if place != column}
    if TOTAL.fullmatch(labels[-1]) and labels[-1] not in titles:
        labels.pop()
    return 1 < len(labels) == len(set(labels)) and set(labels) <= titles


def _is_header_of_series(top: Row, below: list[Row]) -> bool:
    """Tell level_0,level_1,0 from a move. pandas gives the title 0 to numbers that have none."""
    if top.cells[2:] != ["0"] or any(map(is_number, top.cells[:2])):
        return False
    targets = column_of(below, 1)
    states = {*column_of(below, 0), *targets}
    return any(map(is_text, targets)) and states.isdisjoint(top.cells[:2])


def _repeats_a_source(body: list[Row], separator: str) -> bool:
    """Tell a list from a grid by a state that has two rows, where not all states are numbers."""
    sources = column_of(body, 0)
    if len(set(sources)) == len(sources) or not any(map(is_text, sources)):
        return False
    return _may_be_states(column_of(body, 1)) and move_list.rows_add_up(body, 0, 2, separator)


def _may_be_states(cells: list[str]) -> bool:
    return all(is_text(cell) or are_whole([cell]) for cell in cells)


def _is_grid_of_whole_numbers(table: list[Row], body: list[Row], separator: str) -> bool:
    """It is if it has a grid's shape, and adds up as one or else does not as a list."""
    top, *below = [Row(row.line, row.cells[:3]) for row in table]
    if column_of(below, 0) == top.cells[1:]:
        return True
    if len(table) == 3 and _all_add_up([top, *below], separator):
        return True
    if len(below) == 3 and _all_add_up(below, separator):
        return True
    if move_list.names_the_chance(top.cells[2]):
        return False
    if top.cells[1:] in (["V1", "V2"], ["X1", "X2"]):
        return True
    if len(below) == 2 and top.cells[2] and TOTAL.fullmatch(top.cells[2]):
        return True
    has_shape = len(body) == 3 or not top.cells[0] or (len(below) == 3 and _counts_columns(top))
    return has_shape and not move_list.rows_add_up(body, 0, 2, separator)


def _counts_columns(top: Row) -> bool:
    return top.cells in (["0", "1", "2"], ["1", "2", "3"])


def _may_be_counted_moves(top: Row, body: list[Row]) -> bool:
    """Tell whether a grid's first two columns make different moves among a few states."""
    moves = {(read_face(row.cells[0]), read_face(row.cells[1])) for row in body}
    states = {state for move in moves for state in move}
    return bool(top.cells[0]) and len(moves) == len(body) >= len(states)
