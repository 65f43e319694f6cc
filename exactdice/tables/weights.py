"""Find the faces and weights among the titles, headers, notes and other columns of a table."""

import os
import re
from collections.abc import Hashable, Sequence

from gmpy2 import mpq

from exactdice.arith.text import brief
from exactdice.errors import DiceError, warn
from exactdice.tables.cells import is_number, read_face, read_numbers
from exactdice.tables.doubts import (
    columns_in_faces,
    cumulative_titles,
    cumulative_weights,
    is_cumulative,
    skipped_total,
    totals_as_faces,
)
from exactdice.tables.matrices import TOTAL, adds_up
from exactdice.tables.rows import Row, opened

Column = int | str  # its number, counted from 1, or its header

_FACE = "face|side|outcome|value|result|roll|label|name|day|date|seite|augenzahl|cara"
_FACE_LIKE = f"{_FACE}|item|colou?r|category|letter|event|symbol|type|prize|loot|card|word|farbe"
_WEIGHTS = (  # of two such columns the earlier is taken, since shares are often rounded counts
    "weight|gewicht|poids|peso",
    "count|frequency|freq|anzahl|häufigkeit|copies|births|times",
    "probability|probabilities|prob|chance|rate|wahrscheinlichkeit",
    "percent|percentage|prozent|share|%",
)
_COUNTS, _CHANCES, _ANY = 1, 2, "|".join(_WEIGHTS)
_DAMAGED = re.compile(r"(?i)[0-9]|^#.|^(n/?a|nan|inf(inity)?|null|none|[-?]+)$")
_SPACED = r"^.*?\S(?=\s+(?:[0-9]+ (?=[0-9]+/))?\S+(?:\s?%)?$)|\S.*"  # a face, and the last number
_PICK = "pick the columns with face= and weight= (--face-column, --weight-column)"


def read_weights(
    path: str | os.PathLike[str], faces: Sequence[Column], weight: Column | None
) -> tuple[dict[Hashable, mpq], bool]:
    """Return the weight of each face, and whether the weights are written as chances."""
    with opened(path, _SPACED) as (rows, separator):
        picks = [*faces, *[weight] * (weight is not None)]
        header = _header([row for row in rows[:40] if not row.is_comment], picks)
        body = [row for row in rows if row.line > header.line and row.cells != header.cells]
        if not (data := [row for row in body if row.is_data and not row.is_comment]):
            where = f"line {body[0].line}: " if body else ""
            raise DiceError(f"{where}expected rows with a face and a weight, such as heads,2")
        places, column = _columns(header, data, faces, weight)
        entries, doubts = _entries(body, data, header, places[0], column)
        if separator == "," and all(re.fullmatch(r"\d+\s+\d+|\S+\s+0", r.cells[0]) for r in data):
            raise DiceError(
                f"line {data[0].line}: the comma may separate the columns or be a decimal comma; "
                "put a semicolon between face and weight"
            )
        title, cells = header.cell(column), [(row.line, row.cell(column)) for row in entries]
        numbers = read_numbers(cells, separator, are_counts=_rank(title) == _COUNTS)
        has_signs = any("%" in cell for _, cell in cells)
        if is_percent := bool(re.search("(?i)%|percent|prozent", title)) and not has_signs:
            numbers = [x / 100 for x in numbers]
        table = _table(entries, places, numbers)
        doubts += _doubts(header, entries, table, bool(picks))
        if len(table) < len(entries):
            doubts += skipped_total(entries, places[0], numbers)
        if separator == " ":
            doubts += columns_in_faces(entries[: len(table)], places[0])
        above = [row for row in rows if row.line < entries[0].line]
        doubts += _cumulative(above, header, column, separator, table)
    doubts += [(row, "is skipped") for row in rows if row.line < header.line and row.is_data]
    for row, doubt in doubts[:5]:
        warn(f"{os.fspath(path)}: line {row.line}: the row {brief(row.filled)} {doubt}")
    return table, has_signs or is_percent or _rank(title) == _CHANCES


def _is_named(cell: str, names: str) -> bool:
    return bool(re.search(rf"(?i)(?<![^\W_])({names})s?(?![^\W_])", cell))


def _rank(cell: str) -> int | None:
    ranks = (rank for rank, names in enumerate(_WEIGHTS) if _is_named(cell, names))
    return None if _is_named(cell, r"cum|[ck]umul\w*|running") else next(ranks, None)


def _header(rows: list[Row], picks: Sequence[Column | None]) -> Row:
    """Return the header, or an empty row above all. A damaged entry must not pass for one."""
    if names := {pick.casefold() for pick in picks if isinstance(pick, str)}:
        if row := next((r for r in rows if names <= {c.casefold() for c in r.cells}), None):
            return row
        tops = [row.filled for row in rows if len(row.filled) > 1][:1]
        raise DiceError(f"no row has the headers {sorted(names)}; the first is {brief(tops)}")
    unnamed, is_above_data = None, True
    for row in rows:
        is_above_data &= not row.is_data
        if len(row.filled) > 1 and not row.is_data:
            has_face = any(_is_named(cell, _FACE) for cell in row.filled)
            if any(_rank(cell) is not None for cell in row.filled) and (is_above_data or has_face):
                return row
            if is_above_data and not unnamed and (has_face or not _DAMAGED.search(row.filled[-1])):
                unnamed = row
    if not unnamed and rows[1:] and re.fullmatch(rf"(?i)({_FACE})s?", rows[0].filled[0]):
        # The other column may be named by a number, such as a year.
        unnamed = rows[0] if all(is_number(row.filled[0]) for row in rows[1:]) else None
    return unnamed or Row(0, [])


def _columns(
    header: Row, data: list[Row], faces: Sequence[Column], weight: Column | None
) -> tuple[list[int], int]:
    """Return the columns of the face and that of the weight."""
    width, titles = max(len(row.cells) for row in data), [c.casefold() for c in header.cells]

    def place(pick: Column) -> int:
        if isinstance(pick, str) and titles.count(pick.casefold()) == 1:
            return titles.index(pick.casefold())
        if type(pick) is int and 1 <= pick <= width:
            return pick - 1
        raise DiceError(f"{brief(pick)} is not one of the {width} columns, which count from 1")

    used = [c for c in range(width) if any(row.cell(c).strip() for row in data)]
    if len(used) > 2 and header.line and not header.cell(used[0]):
        used = used[1:]  # the row numbers that pandas and R write
    picked = list(map(place, faces))
    named = picked or [c for c in used if _is_named(header.cell(c), "face")]
    numeric = [c for c in used if c not in named and any(is_number(r.cell(c)) for r in data)]
    ranks = {c: rank for c in numeric if (rank := _rank(header.cell(c))) is not None}
    if weight is not None:
        weights = [place(weight)]
    elif ranks and all(map(header.cell, numeric)):
        plain = {c: ranks[c] for c in ranks if not is_cumulative(header.cell(c))} or ranks
        weights = [c for c in plain if plain[c] == min(plain.values())]
    else:
        has_digits = any(re.search(r"\d", "".join(row.filled[1:])) for row in data)
        is_reversed = named or not (has_digits or header.line or len(data) == 1)
        weights = numeric if is_reversed else [c for c in numeric if c > used[0]] or used[1:2]
    if len(weights) != 1:
        row = max(data, key=lambda row: len(row.filled))
        raise DiceError(
            f"line {row.line}: {'more than one' if weights else 'no'} cell may be the weight in "
            f"{brief(row.filled)}; put a number that has a comma in quotes, or {_PICK}"
        )
    if weights[0] in picked:
        raise DiceError(f"column {weights[0] + 1} cannot hold both the face and the weight")
    rest = [c for c in range(width) if c != weights[0]]
    others = [c for c in used if c in rest and c not in ranks] or [c for c in used if c in rest]
    likely = [c for c in others if _is_named(header.cell(c), _FACE)]
    named = [c for c in named if c in rest] or likely
    if not picked and len(named or [c for c in others if c < weights[0]]) > 1:
        raise DiceError(f"line {data[0].line}: several columns may hold the faces; {_PICK}")
    return picked or (named or others or rest)[:1], weights[0]


def _entries(
    body: list[Row], data: list[Row], header: Row, face: int, weight: int
) -> tuple[list[Row], list[tuple[Row, str]]]:
    """Return the rows of the die, and the skipped rows that might be data."""
    entries, doubts, longest = [], [], max(len(row.cell(face)) for row in data)
    spacing = max(1, (data[-1].line - data[0].line) // max(1, len(data) - 1))
    for row in body:
        label, number = row.cell(face), row.cell(weight)
        is_near = data[0].line - spacing <= row.line <= data[-1].line + spacing
        is_prose = ":" in label or len(label.split()) > 3
        is_word = row.line > data[0].line and label.isalpha() and len(row.cells) > 1
        if row.is_comment:
            doubts += [(row, "is skipped as a comment")] * is_number(number)
        elif (
            (header.line or data[0].line) < row.line < data[-1].line
            or (row.is_data or is_number(number) or (is_number(label) and row.line > data[0].line))
            or (is_near and (number or is_word or 0 < len(label) <= longest + 1))
        ):
            entries.append(row)
        elif not is_prose and (is_near or row.line > data[0].line):
            doubts.append((row, "has no weight, and is skipped as a note"))
    return entries, doubts


def _table(entries: list[Row], places: list[int], weights: list[mpq]) -> dict[Hashable, mpq]:
    """Return the weights by face, without a last row that is plainly a total."""
    if TOTAL.fullmatch(label := entries[-1].cell(places[0])):
        if abs(sum(weights) - 2 * weights[-1]) * 50 > weights[-1]:
            raise DiceError(
                f"line {entries[-1].line}: the row {brief(label)} looks like a total, but is not "
                "the sum of the rows above; remove it, or give the face another name"
            )
        entries = entries[:-1]
    lines: dict[Hashable, int] = {}
    for row in entries:
        parts = tuple(read_face(row.cell(place)) for place in places)
        if "" in parts:
            raise DiceError(f"line {row.line}: {brief(row.filled)} has no face")
        face = parts if parts[1:] else parts[0]
        if (first := lines.setdefault(face, row.line)) < row.line:
            raise DiceError(f"line {row.line}: the face {brief(face)} is on line {first} too")
    if not any(weights):
        raise DiceError("every weight is 0")
    return dict(zip(lines, weights, strict=False))


def _cumulative(
    above: list[Row], header: Row, column: int, separator: str, table: dict[Hashable, mpq]
) -> list[tuple[Row, str]]:
    """Return the header or title, if it says that the weights are running totals."""
    title = header.cell(column)
    if separator == " ":  # which does not tell where the title of the weights starts
        title = " ".join(header.cells)
    doubts = cumulative_weights(header, title, table)
    if not doubts and _rank(title) is None:
        doubts = cumulative_titles(above, table)
    return doubts


def _doubts(
    header: Row, entries: list[Row], table: dict[Hashable, mpq], is_picked: bool
) -> list[tuple[Row, str]]:
    """Return the rows that may not be what they were taken for."""
    (first, top), *others = table.items()
    doubts = []
    is_sure = is_picked or any(_is_named(c, f"{_FACE_LIKE}|{_ANY}") for c in header.cells)
    if header.line and not (is_sure or others) and type(first) is int:
        raise DiceError(f"line {header.line}: this may be a header, or faces in a row; {_PICK}")
    if header.line and not (is_sure or any(is_number(str(face)) for face in table)):
        doubts.append((header, f"is skipped as the header; if it is one, {_PICK}"))
    is_year = 1900 <= top < 2100 and not any(top < 9 * w < 81 * top for _, w in others)
    if not header.line and (is_year or re.fullmatch(rf"(?i)({_FACE_LIKE})s?", str(first))):
        doubts.append((entries[0], f"is read as a face, but may be a header; if so, {_PICK}"))
    doubts += totals_as_faces(entries, table)
    is_square = len(table) == 2 and not is_sure and not all(type(x) is int for x in table)
    if is_square and all(adds_up(row.filled, ",") for row in entries):
        doubts.append((entries[0], "looks like a row of a matrix; Game.read reads those"))
    return doubts
