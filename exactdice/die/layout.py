"""Find the faces and weights among the titles, headers, notes and other columns of a table."""

import re
from typing import NamedTuple

from exactdice.arith.text import brief
from exactdice.die.cells import is_number, read_face
from exactdice.errors import DiceError

_FACE_NAMES = re.compile(
    r"(?i)\b(face|side|outcome|value|result|roll|label|name|day|date|seite|augenzahl|cara)s?\b"
)
# Of two such columns the earlier name is taken, since shares are often rounded counts.
_WEIGHT_NAMES = [
    re.compile(rf"(?i){names}")
    for names in (
        r"\b(weights?|gewicht|poids|peso)\b",
        r"\b(counts?|frequency|freq|anzahl|häufigkeit|copies|births|times)\b",
        r"\b(probability|prob|chance|wahrscheinlichkeit)\b",
        r"\b(percent|percentage|share|prozent)\b|^%$",
    )
]
_COUNTS = 1  # the rank of the names for whole numbers
_DAMAGED = re.compile(r"(?i)[0-9]|^#.|^(n/?a|nan|inf(inity)?|null|none|[-?]+)$")
_PREAMBLE = 30  # the rows among which a header is sought


class Row(NamedTuple):
    """A row that is not empty, with its line number."""

    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        """Return a cell; the row is empty past its end."""
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]

    @property
    def is_data(self) -> bool:
        """Whether the row has a number beside something else."""
        return len(self.filled) > 1 and any(map(is_number, self.filled[::-1]))


class Entry(NamedTuple):
    """The text of a face and of its weight."""

    line: int
    face: str
    weight: str


def face_and_weight_cells(rows: list[Row]) -> tuple[list[Entry], bool]:
    """Return the entries, and whether the header calls the weights counts.

    A row that may be a damaged entry is never skipped.
    """
    rows = [row for row in rows if not _is_comment(row)]
    place = _header_place(rows)
    header = None if place is None else rows[place]
    if place is not None:
        rows = [row for row in rows[place + 1 :] if row.cells != rows[place].cells]
    data = [row for row in rows if row.is_data]
    if not data:
        where = f"line {rows[0].line}: " if rows else ""
        raise DiceError(f"{where}expected rows with a face and a weight, such as heads,2")
    face, weight = _columns(header, data)
    longest = max(len(row.cell(face)) for row in data)
    spacing = max(1, (data[-1].line - data[0].line) // max(1, len(data) - 1))

    def is_note(row: Row) -> bool:
        is_inside = (header or data[0]).line < row.line < data[-1].line
        if row.is_data or is_inside or is_number(row.cell(weight)):
            return False
        label = row.cell(face)
        is_numbered = isinstance(read_face(label), int)
        is_next = data[0].line - spacing <= row.line <= data[-1].line + spacing
        is_like_entry = is_numbered or 0 < len(label) <= longest + 1 or bool(row.cell(weight))
        return not (is_next and is_like_entry) and not (is_numbered and row.line > data[0].line)

    entries = [Entry(r.line, r.cell(face), r.cell(weight)) for r in rows if not is_note(r)]
    for entry in entries:
        if not entry.weight:
            raise DiceError(f"line {entry.line}: {brief(entry.face)} has no weight")
        if not entry.face and entry is not entries[-1]:  # the last may be a total
            raise DiceError(f"line {entry.line}: the weight {brief(entry.weight)} has no face")
    return entries, header is not None and _weight_rank(header.cell(weight)) == _COUNTS


def _is_comment(row: Row) -> bool:
    first = row.filled[0]
    if not first.startswith(("#", "//")):
        return False
    return first.startswith(("# ", "// ")) or len(row.filled) == 1


def _weight_rank(name: str) -> int | None:
    words = name.replace("_", " ")
    return next((rank for rank, names in enumerate(_WEIGHT_NAMES) if names.search(words)), None)


def _header_place(rows: list[Row]) -> int | None:
    """Return the place of the header. A damaged entry must not pass for one."""
    unnamed, is_above_data = None, True
    for place, row in enumerate(rows[:_PREAMBLE]):
        if row.is_data:
            is_above_data = False
        elif len(row.filled) > 1:
            has_weight = any(_weight_rank(cell) is not None for cell in row.filled)
            has_face = any(map(_FACE_NAMES.search, row.filled))
            if has_weight and (is_above_data or has_face):
                return place
            if (
                is_above_data
                and unnamed is None
                and (has_face or not _DAMAGED.search(row.filled[-1]))
            ):
                unnamed = place
    if unnamed is None and len(rows) > 1 and _FACE_NAMES.fullmatch(rows[0].filled[0]):
        # The other column may be named by a number, such as a year.
        return 0 if all(isinstance(read_face(row.filled[0]), int) for row in rows[1:]) else None
    return unnamed


def _columns(header: Row | None, data: list[Row]) -> tuple[int, int]:
    """Return the column of the faces and that of the weights."""
    width = max(len(row.cells) for row in data)
    used = [c for c in range(width) if any(row.cell(c) for row in data)]
    numeric = [c for c in used if any(is_number(row.cell(c)) for row in data)]
    if header is not None:
        if len(used) > 2 and not header.cell(used[0]):
            used = used[1:]  # the row numbers that pandas and R write
        for c in numeric:
            if c > used[1] and not header.cell(c):
                raise _which_column(data, c)
        ranks = {c: r for c in used if (r := _weight_rank(header.cell(c))) is not None}
        ranks = {c: rank for c, rank in ranks.items() if c in numeric}
        best = [c for c in ranks if ranks[c] == min(ranks.values())]
        if len(best) == 1:
            others = [c for c in used if c not in ranks] or [c for c in used if c != best[0]]
            named = [c for c in others if _FACE_NAMES.search(header.cell(c))]
            if len(named) > 1 or (not named and len(others) > 1 and others[1] < best[0]):
                named = [c for c in named if re.search("(?i)face", header.cell(c))]
                if len(named) != 1:
                    raise DiceError(
                        f"line {header.line}: several columns may hold the faces; "
                        "head the right one 'face'"
                    )
            return (named or others)[0], best[0]
    later = [c for c in numeric if c > used[0]]
    if len(later) > 1:
        raise _which_column(data, later[1])
    if later:
        return used[0], later[0]
    if (
        header is None
        and len(data) > 1
        and not any(re.search(r"\d", r.cell(used[1])) for r in data)
    ):
        return used[1], used[0]
    return used[0], used[1]


def _which_column(data: list[Row], column: int) -> DiceError:
    row = next(row for row in data if is_number(row.cell(column)))
    return DiceError(
        f"line {row.line}: more than one cell may be the weight in {brief(row.filled)}; head the "
        "columns 'face' and 'weight', and put a number that has a comma in quotes"
    )
