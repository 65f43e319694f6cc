"""Tell which columns of a table hold the faces, and which the weights.

The weights are in the column that the user picked; else in the one whose title names the best kind
of weight; else in the only one that its place allows. The faces are in the columns that the user
picked; else in the one whose title says so; else in the first that is left. If a rule leaves a
choice, a first column such as "no" or "id" drops out of it, and names that come first are the faces
before any numbers. If a choice remains, the table is refused.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.tables.cells import is_number
from exactdice.tables.doubts import PICK_COLUMNS, is_cumulative
from exactdice.tables.headers import FACE_WORDS, NO_HEADER, has_word, weight_kind
from exactdice.tables.rows import Row

Column: TypeAlias = int | str  # its number, counted from 1, or its header

_SERIAL = r"(?i)(no|nr|id|idx|index|row|rank|#)\.?"


class Layout(NamedTuple):
    """The places of the columns, counted from 0."""

    faces: list[int]
    weight: int


def find_columns(
    header: Row, data: list[Row], faces: Sequence[Column], weight: Column | None
) -> Layout:
    """Return the layout of the rows of data, given the columns that the user picked."""
    columns = _Columns(header, data, faces)
    if weight is None:
        weight_column = columns.only_weight_column()
    else:
        weight_column = columns.place_of(weight)
    if weight_column in columns.picked_faces:
        raise DiceError(f"column {weight_column + 1} cannot hold both the face and the weight")
    if columns.picked_faces:
        return Layout(columns.picked_faces, weight_column)
    return Layout([columns.only_face_column(weight_column)], weight_column)


class _Columns:
    """What is known of each column, and the rules that choose among them."""

    def __init__(self, header: Row, data: list[Row], faces: Sequence[Column]) -> None:
        self._header = header
        self._data = data
        self._width = max(len(row.cells) for row in data)
        self._used = self._used_columns()
        self.picked_faces = list(map(self.place_of, faces))
        self._sure_faces = self.picked_faces or self._titled(self._used, "face")
        self._numeric = [
            column
            for column in self._used
            if column not in self._sure_faces and self._has_number(column)
        ]
        self._weight_kinds = {}
        for column in self._numeric:
            kind = weight_kind(header.cell(column))
            if kind is not None:
                self._weight_kinds[column] = kind

    def place_of(self, pick: Column) -> int:
        """Return the place of a column that the user picked."""
        titles = [cell.casefold() for cell in self._header.cells]
        if isinstance(pick, str) and titles.count(pick.casefold()) == 1:
            return titles.index(pick.casefold())
        if type(pick) is int and 1 <= pick <= self._width:
            return pick - 1
        raise DiceError(
            f"{brief(pick)} is not one of the {self._width} columns, which count from 1"
        )

    def _used_columns(self) -> list[int]:
        """Return the columns that are not empty, but for the row numbers of pandas and R."""
        used = []
        for column in range(self._width):
            if any(row.cell(column).strip() for row in self._data):
                used.append(column)
        if len(used) > 2 and self._header is not NO_HEADER and not self._header.cell(used[0]):
            return used[1:]
        return used

    def _has_number(self, column: int) -> bool:
        return any(is_number(row.cell(column)) for row in self._data)

    def _titled(self, columns: list[int], words: str) -> list[int]:
        return [column for column in columns if has_word(self._header.cell(column), words)]

    def only_weight_column(self) -> int:
        """Return the column of the weights, if just one can be that."""
        are_all_titled = all(map(self._header.cell, self._numeric))
        if self._weight_kinds and are_all_titled:
            candidates = self._weights_by_title()
        elif self._may_weights_come_first():
            candidates = self._numeric
        else:
            candidates = self._weights_after_faces()
        candidates = self._without_serial_numbers(candidates)
        if len(candidates) == 1:
            return candidates[0]
        how_many = "no"
        if candidates:
            how_many = "more than one"
        row = max(self._data, key=lambda row: len(row.filled))
        raise DiceError(
            f"line {row.line}: {how_many} cell may be the weight in {brief(row.filled)}; "
            f"put a number that has a comma in quotes, or {PICK_COLUMNS}"
        )

    def _weights_by_title(self) -> list[int]:
        """Return the columns of the best kind. Running totals count only if nothing else does."""
        kinds = self._weight_kinds
        plain = [column for column in kinds if not is_cumulative(self._header.cell(column))]
        candidates = plain or list(kinds)
        best = min(kinds[column] for column in candidates)
        return [column for column in candidates if kinds[column] == best]

    def _may_weights_come_first(self) -> bool:
        """They may if the faces are known, or if bare rows have no digit after their first cell."""
        if self._sure_faces:
            return True
        if self._header is not NO_HEADER or len(self._data) == 1:
            return False
        return not any(re.search(r"\d", "".join(row.filled[1:])) for row in self._data)

    def _weights_after_faces(self) -> list[int]:
        """Return the later columns of numbers; else the second, so that its fault is reported."""
        later = [column for column in self._numeric if column > self._used[0]]
        return later or self._used[1:2]

    def only_face_column(self, weight: int) -> int:
        """Return the column of the faces, if one stands out."""
        others = [column for column in self._used if column != weight]
        no_weights = [column for column in others if column not in self._weight_kinds]
        others = no_weights or others
        titled = [column for column in self._sure_faces if column != weight]
        titled = titled or self._titled(others, FACE_WORDS)
        candidates = titled or [column for column in others if column < weight]
        candidates = self._without_serial_numbers(candidates)
        if len(candidates) == 1 or (not titled and self._are_names_first(candidates)):
            return candidates[0]
        if len(candidates) > 1:
            line = self._data[0].line
            raise DiceError(f"line {line}: several columns may hold the faces; {PICK_COLUMNS}")
        empty = [column for column in range(self._width) if column != weight]
        return (others or empty)[0]

    def _are_names_first(self, candidates: list[int]) -> bool:
        """Tell whether, under a header, the first of these columns is the only one of names."""
        names = [column for column in candidates if not self._has_number(column)]
        return self._header is not NO_HEADER and len(names) == 1 and names[0] == candidates[0]

    def _without_serial_numbers(self, candidates: list[int]) -> list[int]:
        """Of several candidates, drop a first column whose title says that it numbers the rows."""
        first = self._used[0]
        if len(candidates) > 1 and re.fullmatch(_SERIAL, self._header.cell(first)):
            return [column for column in candidates if column != first]
        return candidates
