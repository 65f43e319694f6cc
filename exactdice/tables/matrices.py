"""Find a matrix in a table: square, with or without labels, or as rows of from, to and chance."""

import os
import re
from collections.abc import Hashable
from typing import NamedTuple

from gmpy2 import mpq

from exactdice.arith.text import brief
from exactdice.errors import DiceError, warn
from exactdice.tables.cells import is_number, read_face, read_numbers
from exactdice.tables.rows import Row, opened

TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|somme|suma|totale|)\s*:?")
_SPACED = r'"[^"]*"|[^\s\[\]]+(?: %)?'
_FROM = re.compile(r"(?i)(from|source|src|von|current)([ _]?state)?|state")
_TO = re.compile(r"(?i)(to|target|dst|destination|nach|next)([ _]?state)?")
_START = re.compile(r"(?i)start|begin|origin")
_END = re.compile(r"(?i)end|finish|stop")
_CHANCE_WORD = re.compile(
    r"(?i)probabilit|prob\b|chance|weight|rate|share|perc|freq|count|value|transition|likelihood|"
    r"odds|wahrsch|anteil|%"
)
_CHANCE_SYMBOL = re.compile(r"(?i)p|pr|w|p_?ij|p ?[(\[].*")
_NOTHING = ("", "-", "\u2013", ".")


class Matrix(NamedTuple):
    """The chances from each state to each, and the line on which each state's row starts."""

    rows: dict[Hashable, dict[Hashable, mpq]]
    lines: dict[Hashable, int]


Entry = tuple[int, Hashable, Hashable, str]  # line, from, to, chance


def read_matrix(path: str | os.PathLike[str]) -> Matrix:
    """Return the matrix in a file. Its rows need not add up to 1."""
    with opened(path, _SPACED) as (rows, separator):
        rows = [Row(r.line, [cell.strip("[] ") for cell in r.cells]) for r in rows]
        rows = [row for row in rows if row.filled and not row.is_comment]
        table, margins = _table(rows)
        entries, doubt, is_list = _entries(table, separator)
        if is_list:
            _check_no_move_is_lost(table[0], margins, entries)
        matrix = Matrix({}, {})
        cells = [(line, "0" if cell in _NOTHING else cell) for line, _, _, cell in entries]
        chances = read_numbers(cells, separator, are_chances=True)
        for (line, source, target, _), chance in zip(entries, chances, strict=True):
            if target in matrix.rows.setdefault(source, {}):
                raise DiceError(f"line {line}: the move {brief((source, target))} stands twice")
            matrix.rows[source][target] = chance
            matrix.lines.setdefault(source, line)
    inside = range(table[0].line, table[-1].line)
    skipped = [r for r in margins if r.is_data or (r.line in inside and len(r.filled) == 1)]
    doubts = [f"line {row.line}: the row {brief(row.filled)} is skipped" for row in skipped]
    for message in filter(None, [*doubts[:5], doubt]):
        warn(f"{os.fspath(path)}: {message}")
    return matrix


def _is_full(row: Row) -> bool:
    """Tell whether a row has numbers, and at most two other cells."""
    words = [cell for cell in row.filled if not is_number(cell) and cell not in _NOTHING]
    return len(words) < min(3, len(row.filled))


def _table(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """Return the rows without titles, notes and empty margins, and then those left out."""
    if not (full := [k for k, row in enumerate(rows) if _is_full(row)]):
        raise DiceError("the matrix is empty: expected rows of chances, such as 0.9,0.1")
    width = max(len(rows[k].filled) for k in full)
    while len(full) > 1 and len(words := rows[full[0]].filled) == 2 < width - 1:
        if is_number(words[0]) or len(rows[full[0]].cells) >= width:
            break
        full.pop(0)  # such as "Year,2020"
    first, last = full[0], full[-1] + 1
    headers = [k for k in range(first) if _heads_a_list(rows[k])]
    subtitles = []
    if headers:
        # Under the header of a list, a row of several cells is a move, however damaged.
        subtitles = [row for row in rows[headers[-1] + 1 : first] if _is_subtitle(row)]
        first = headers[-1]
    elif first and (len(rows[first - 1].filled) > 1 or not rows[first - 1].cells[0]):
        is_title = all(map(is_number, rows[first].filled)) and len(rows[first - 1].filled) < width
        first -= not is_title
    while last < len(rows) and len(rows[last].filled) >= width > 1:
        last += 1  # a damaged row is no note
    table = [rows[first]]
    for row in rows[first + 1 : last]:
        if not _is_header(row, rows[first]) and row not in subtitles:
            table.append(row)
    left = min(next(c for c, cell in enumerate(row.cells) if cell) for row in table)
    right = max(c for row in table for c, cell in enumerate(row.cells) if cell) + 1
    margins = [*rows[:first], *subtitles, *rows[last:]]
    return [Row(row.line, row.cells[left:right]) for row in table], margins


def _end_columns(row: Row) -> list[list[int]]:
    """Return the columns in which a row says "from", and those in which it says "to"."""
    return [
        [c for c, cell in enumerate(row.cells) if name.fullmatch(cell)] for name in (_FROM, _TO)
    ]


def _heads_a_list(row: Row) -> bool:
    """Tell from,to,chance from the top line of a square's header, such as from,to,to."""
    sources, targets = _end_columns(row)
    return len(row.filled) == 3 and len(sources) == len(targets) == 1


def _is_subtitle(row: Row) -> bool:
    return len(row.filled) == 1 or _names_the_chance(row.filled[-1])


def _names_the_chance(cell: str) -> bool:
    is_named = _CHANCE_WORD.search(cell) or _CHANCE_SYMBOL.fullmatch(cell)
    return bool(is_named) and not re.search(r"[0-9]", cell)


def _check_no_move_is_lost(top: Row, margins: list[Row], entries: list[Entry]) -> None:
    """Refuse a list's top row, title or note that is not read as a move, but looks like one."""
    lines = {line for line, _, _, _ in entries}
    sources = {source for _, source, _, _ in entries}
    states = sources | {target for _, _, target, _ in entries}
    for row in sorted([top, *margins]):
        if row.line in lines or all(_end_columns(row)):
            continue
        if row is top and _is_list_header(row, sources):
            continue
        has_chance = row is top and re.match(r"[0-9.]", row.cell(2))
        if has_chance or _joins_states(row, sources, states):
            raise DiceError(
                f"line {row.line}: {brief(row.filled)} looks like a move, but has no plain chance "
                "in a third cell; mend it, or if it is a header or a note, start it with '# '"
            )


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


def _is_header(row: Row, first: Row) -> bool:
    return row.cells == first.cells and not _is_full(first)


def _entries(table: list[Row], separator: str) -> tuple[list[Entry], str, bool]:
    """Return the entries, any doubt about the layout, and whether it is a list of moves."""
    top, *below = table
    ends = _end_columns(top)
    if all(ends):
        rest = [c for c, cell in enumerate(top.cells) if cell and [c] not in ends]
        if len(rest) != 1:
            raise DiceError(f"line {top.line}: expected the three columns from, to and chance")
        return _moves(below, ends[0][0], ends[1][0], rest[0]), "", True
    if (aligned := _aligned(table)) is not None:
        return *_square(aligned, separator), False
    body = table if is_number(top.cell(2)) else below
    if body and all(len(row.cells) == 3 for row in table):
        sources, targets = ({row.cells[c] for row in body} for c in (0, 1))
        has_names = any(not is_number(x) and x not in _NOTHING for x in targets - {top.cells[1]})
        are_whole = all(cell.isdigit() for cell in sources | targets)
        if has_names or (are_whole and not _is_square(table, separator)):
            return _moves(body, 0, 1, 2), "", True
    return *_square(table, separator), False


def _aligned(table: list[Row]) -> list[Row] | None:
    """If one column has the names in the header, put it first, and drop notes and a total row."""
    top, *below = table
    titles = [cell.casefold() for cell in top.cells]
    for column in range(len(titles)):
        rows = [r for r in below if r is not below[-1] or not _is_total(r.cell(column), titles)]
        names = {row.cell(column).casefold(): row.cell(column) for row in rows}
        own = [c for c, title in enumerate(titles) if title in names and c != column]
        if any(map(is_number, names)) or not 1 < len(rows) == len(names) == len(own):
            continue
        others = set(range(max(len(row.cells) for row in table))) - {column, *own}
        if not any(is_number(row.cell(c)) for row in rows for c in others):
            header = Row(top.line, ["", *(names[titles[c]] for c in own)])
            kept = [column, *own]
            return [
                header,
                *(Row(r.line, [r.cells[c] for c in kept if c < len(r.cells)]) for r in rows),
            ]
    return None


def _is_total(label: str, titles: list[str]) -> bool:
    return bool(TOTAL.fullmatch(label)) and label.casefold() not in titles


def _moves(rows: list[Row], source: int, target: int, chance: int) -> list[Entry]:
    for row in rows:
        if not (row.cell(source) and row.cell(target) and row.cell(chance)):
            raise DiceError(f"line {row.line}: expected from, to and chance in {brief(row.filled)}")
    return [
        (r.line, read_face(r.cell(source)), read_face(r.cell(target)), r.cell(chance)) for r in rows
    ]


def adds_up(cells: list[str], separator: str) -> bool:
    """Tell whether the cells are chances that add up to about 1."""
    try:
        column = [(0, cell) for cell in cells if cell not in _NOTHING]
        return bool(abs(sum(read_numbers(column, separator, are_chances=True)) - 1) * 100 <= 1)
    except DiceError:
        return False


def _is_square(table: list[Row], separator: str) -> bool:
    """Tell whether three columns of whole numbers are a matrix, and not a list of moves."""
    top, *below = table
    if len(table) == 3 and all(adds_up(row.cells, separator) for row in table):
        return True
    labels = [row.cells[0] for row in below]
    return labels == top.cells[1:] or (len(below) == 3 and len({*labels} - {"0", "1"}) == 0)


def _square(table: list[Row], separator: str) -> tuple[list[Entry], str]:
    top, *below = table
    width = max(len(row.cells) for row in table)
    if below and top.cells[-1] and TOTAL.fullmatch(top.cells[-1]):
        table = [Row(row.line, row.cells[:-1]) for row in table]
        (top, *below), width = table, width - 1
    firsts = [row.cell(0) for row in below]
    are_labels = len(set(top.filled)) == len(top.filled) and all(map(str.isdigit, top.filled))
    has_header = bool(below) and (
        not any(map(is_number, top.cells[1:] or top.cells))
        or (top.cells[-len(below) :] == firsts and len(below) == width - 1)
        or (are_labels and len(below) == width)
    )
    rows = below if has_header else table
    has_labels = any(not is_number(row.cell(0)) and row.cell(0) not in _NOTHING for row in rows)
    has_labels = (has_labels and not any(is_number(row.cell(0)) for row in rows)) or (
        has_header and top.cells[-len(rows) :] == firsts and width > len(rows)
    )
    size = width - has_labels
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
    sources: list[Hashable] = [read_face(row.cells[0]) for row in rows] if has_labels else []
    targets: list[Hashable] = list(map(read_face, top.cells[-size:])) if has_header else []
    sources, targets = (sources or targets or [*range(size)], targets or sources or [*range(size)])
    if set(sources) != set(targets) or len(set(sources)) < size:
        raise DiceError(
            f"line {top.line}: the rows are labelled {brief(sources)} and the columns "
            f"{brief(targets)}; each state needs one row and one column"
        )
    entries = [
        (row.line, source, target, cell)
        for row, source in zip(rows, sources, strict=True)
        for target, cell in zip(targets, row.cells[has_labels:], strict=True)
    ]
    is_unsure = has_header and not has_labels and adds_up(top.cells, separator)
    return entries, f"line {top.line} is read as the names of the states" * is_unsure
