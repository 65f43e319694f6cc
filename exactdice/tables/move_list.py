"""Read a matrix that is a list of moves: rows of from, to and chance, and perhaps notes."""

import itertools
import re
from collections.abc import Hashable

from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.tables.cells import adds_up, are_whole, is_number, read_face
from exactdice.tables.matrix_cells import LabelledCells, MatrixCell
from exactdice.tables.rows import Row, column_of, width_of

_FROM = re.compile(r"(?i)(from|source|src|von|current)([ _]?state)?|state")
_TO = re.compile(r"(?i)(to|target|dst|destination|nach|next)([ _]?state)?")
_STATES = re.compile(r"(?i)(states|nodes?):?")
_START = re.compile(r"(?i)start|begin|origin")
_END = re.compile(r"(?i)end|finish|stop")
_CHANCE_WORD = re.compile(
    r"(?i)probabilit|prob\b|chance|weight|rate|share|perc|freq|count|value|transition|likelihood|"
    r"odds|wahrsch|anteil|%"
)
_CHANCE_SYMBOL = re.compile(r"(?i)p|pr|w|p_?ij|p ?[(\[].*")


def _columns_titled(row: Row, title: re.Pattern[str]) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if title.fullmatch(cell)]


def says_from(cell: str) -> bool:
    """Tell whether a cell is a title for the states from which moves start."""
    return bool(_FROM.fullmatch(cell))


def state_columns(header: Row) -> tuple[int, int]:
    """Return the columns that say from and to."""
    return _columns_titled(header, _FROM)[0], _columns_titled(header, _TO)[0]


def says_from_and_to(row: Row) -> bool:
    """Tell whether a row has both titles."""
    return bool(_columns_titled(row, _FROM) and _columns_titled(row, _TO))


def heads_a_list(row: Row) -> bool:
    """Tell from,to,chance from the top line of a square's header, such as from,to,to."""
    sources = _columns_titled(row, _FROM)
    targets = _columns_titled(row, _TO)
    return len(row.filled) >= 3 and len(sources) == len(targets) == 1


def names_the_chance(cell: str) -> bool:
    """Tell whether a cell is a title for the column of chances."""
    is_named = _CHANCE_WORD.search(cell) or _CHANCE_SYMBOL.fullmatch(cell)
    return bool(is_named) and not re.search(r"[0-9]", cell)


def read_titled_moves(
    header: Row, rows: list[Row], separator: str, are_counts: bool
) -> LabelledCells:
    """Return the moves below a header that says from and to, in any order of the columns."""
    if not heads_a_list(header) and len(header.filled) != 2:
        raise DiceError(
            f"line {header.line}: expected one column for from and one for to "
            f"in {brief(header.filled)}"
        )
    source, target = state_columns(header)
    others = [
        column for column in range(width_of([header, *rows])) if column not in (source, target)
    ]
    numeric = [column for column in others if any(map(is_number, column_of(rows, column)))]

    # Each test narrows the choice, unless it leaves none.
    candidates = numeric or others
    for test in (
        lambda column: header.cell(column) != "",
        lambda column: names_the_chance(header.cell(column)),
        lambda column: are_counts and are_whole(column_of(rows, column)),
        lambda column: rows_add_up(rows, source, column, separator),
    ):
        if len(candidates) > 1:
            candidates = list(filter(test, candidates)) or candidates
    if not candidates:
        raise DiceError(f"line {header.line}: expected the three columns from, to and chance")
    if len(candidates) > 1:
        titles = [header.cell(column) for column in candidates]
        raise DiceError(
            f"line {header.line}: each of the columns {brief(titles)} may hold the chances; "
            "remove all but one"
        )
    chance = candidates[0]
    doubts = []
    if len(numeric) > 1:
        doubts.append(
            f"line {header.line}: the column {brief(header.cell(chance))} is read, and the numbers "
            "in the other columns are skipped"
        )
    return LabelledCells(read_moves(rows, source, target, chance), doubts)


def rows_add_up(rows: list[Row], source: int, chance: int, separator: str) -> bool:
    """Tell whether the moves from each state have chances that add up to 1, or to 100."""
    by_source: dict[Hashable, list[str]] = {}
    for row in rows:
        by_source.setdefault(read_face(row.cell(source)), []).append(row.cell(chance))
    return all(adds_up(cells, separator, percent=True) for cells in by_source.values())


def read_moves(rows: list[Row], source: int, target: int, chance: int) -> list[MatrixCell]:
    """Return the moves in these columns."""
    for row in rows:
        if not (row.cell(source) and row.cell(target) and row.cell(chance)):
            raise DiceError(f"line {row.line}: expected from, to and chance in {brief(row.filled)}")
    return [
        MatrixCell(
            row.line, read_face(row.cell(source)), read_face(row.cell(target)), row.cell(chance)
        )
        for row in rows
    ]


def check_no_move_is_lost(top: Row, margins: list[Row], moves: list[MatrixCell]) -> list[str]:
    """Refuse a list's top row, title or note that is not read as a move, but looks like one.

    If it also looks like a header or a note, or stands apart from the moves, return a doubt.
    """
    lines = {move.line for move in moves}
    sources = {move.source for move in moves}
    states = sources | {move.target for move in moves}
    among_moves = _lines_among_moves(top, margins, sorted(lines))
    last = max(lines, default=top.line)
    doubts = []
    for row in sorted([top, *margins]):
        if row.line in lines or says_from_and_to(row):
            continue
        if row is top and _is_list_header(row, sources):
            continue
        has_chance = row is top and re.match(r"[0-9.]", row.cell(2))
        if not has_chance and not _joins_states(row, sources, states):
            continue
        is_header = row is top and not has_chance and _has_stock_titles(row)
        is_note = row.line > last and _is_pair_from_no_state(row, states)
        if row.line in among_moves and not is_header and not is_note:
            raise DiceError(
                f"line {row.line}: {brief(row.filled)} looks like a move, but has no plain chance "
                "in a third cell; mend it, or if it is a header or a note, start it with '# '"
            )
        doubts.append(
            f"line {row.line}: {brief(row.filled)} names a state, but is skipped as a header or a "
            "note; to be sure of that, start it with '# '"
        )
    return doubts


def _lines_among_moves(top: Row, margins: list[Row], lines: list[int]) -> range:
    """Return the lines from a list's top to the first gap that is wider than any within it."""
    step = max((after - before for before, after in itertools.pairwise(lines)), default=1)
    first = top.line
    last = max(lines, default=first)
    for row in sorted(margins):
        if last < row.line <= last + step:
            last = row.line
    if top.line in lines:  # no move stands above a header
        for row in sorted(margins, reverse=True):
            if first - step <= row.line < first:
                first = row.line
    return range(first, last + 1)


def _is_pair_from_no_state(row: Row, states: set[Hashable]) -> bool:
    """Tell a note such as start,a. No play would reach it if it were the last move."""
    return len(row.cells) == 2 and read_face(row.cell(0)) not in states


def _has_stock_titles(row: Row) -> bool:
    """Tell whether a row starts as a header does: with a gap, a known title, i,j or s1,s2."""
    first = row.cell(0)
    second = row.cell(1)
    if not first or _FROM.fullmatch(first) or _STATES.fullmatch(first) or _TO.fullmatch(second):
        return True
    if not first[0].isalpha() or len(first) != len(second):
        return False
    return second == first[:-1] + chr(ord(first[-1]) + 1)


def _is_list_header(row: Row, sources: set[Hashable]) -> bool:
    """Tell a header that names states by accident, such as start,end,odds, from a move."""
    if re.search("[0-9]", row.cell(2)):
        return False
    # If a move were lost from a state that has others, the sum of its row would show that.
    has_other_moves = read_face(row.cell(0)) in sources
    names_the_ends = _START.fullmatch(row.cell(0)) and _END.fullmatch(row.cell(1))
    return bool(has_other_moves or names_the_ends or _CHANCE_WORD.search(row.cell(2)))


def _joins_states(row: Row, sources: set[Hashable], states: set[Hashable]) -> bool:
    """Tell whether a row leads to a state, or from one that has no moves."""
    cells = row.filled
    if len(cells) == 1:  # perhaps it has another separator than the rest
        cells = re.split(r"\s*(?:->|[,;|\s])\s*", cells[0], maxsplit=2)
        if len(cells) < 3 or not is_number(cells[2]):
            return False
    return read_face(cells[1]) in states or read_face(cells[0]) in states - sources
