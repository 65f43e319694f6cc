"""Find the header of a table of weights, and tell what its titles name."""

import re
from collections.abc import Sequence
from enum import IntEnum

from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.tables.cells import is_number
from exactdice.tables.rows import Row

NO_HEADER = Row(0, [])  # an empty row above all

FACE_WORDS = "face|side|outcome|value|result|roll|label|name|day|date|seite|augenzahl|cara"
FACE_LIKE_WORDS = (
    f"{FACE_WORDS}|item|colou?r|category|letter|event|symbol|type|prize|loot|card|word|farbe"
)


class WeightKind(IntEnum):
    """Of two such columns the earlier kind is taken, since shares are often rounded counts."""

    WEIGHT = 0
    COUNT = 1
    CHANCE = 2
    PERCENT = 3


_WEIGHT_WORDS = {
    WeightKind.WEIGHT: "weight|gewicht|poids|peso",
    WeightKind.COUNT: "count|frequency|freq|anzahl|häufigkeit|copies|births|times",
    WeightKind.CHANCE: "probability|probabilities|prob|chance|rate|wahrscheinlichkeit",
    WeightKind.PERCENT: "percent|percentage|prozent|share|%",
}
_KNOWN_WORDS = "|".join([FACE_LIKE_WORDS, *_WEIGHT_WORDS.values()])
_DAMAGED_NUMBER = re.compile(r"(?i)[0-9]|^#.|^(n/?a|nan|inf(inity)?|null|none|[-?]+)$")


def has_word(cell: str, words: str) -> bool:
    """Tell whether a cell has one of these words, or its plural."""
    return bool(re.search(rf"(?i)(?<![^\W_])({words})s?(?![^\W_])", cell))


def is_word(cell: str, words: str) -> bool:
    """Tell whether a cell is just one of these words, or its plural."""
    return bool(re.fullmatch(rf"(?i)({words})s?", cell))


def has_known_title(header: Row) -> bool:
    """Tell whether a header names faces or weights."""
    return any(has_word(cell, _KNOWN_WORDS) for cell in header.cells)


def weight_kind(title: str) -> WeightKind | None:
    """Return the kind of weights that a title names. Running totals are none."""
    if has_word(title, r"cum|[ck]umul\w*|running"):
        return None
    for kind, words in _WEIGHT_WORDS.items():
        if has_word(title, words):
            return kind
    return None


def find_header(rows: list[Row], titles: Sequence[str]) -> Row:
    """Return the row with the titles that the user picked, or else the likeliest header."""
    if titles:
        return _row_with_titles(rows, {title.casefold() for title in titles})
    for rule in (_row_that_names_weights, _row_of_words_above_data, _face_title_above_numbers):
        header = rule(rows)
        if header is not None:
            return header
    return NO_HEADER


def _row_with_titles(rows: list[Row], titles: set[str]) -> Row:
    for row in rows:
        if titles <= {cell.casefold() for cell in row.cells}:
            return row
    tops = [row.filled for row in rows if len(row.filled) > 1][:1]
    raise DiceError(f"no row has the headers {sorted(titles)}; the first is {brief(tops)}")


def _names_faces(row: Row) -> bool:
    return any(has_word(cell, FACE_WORDS) for cell in row.filled)


def _row_that_names_weights(rows: list[Row]) -> Row | None:
    """Below a row with a number, such as "Year,2020", it must name the faces too."""
    is_above_data = True
    for row in rows:
        if row.is_data:
            is_above_data = False
        elif len(row.filled) > 1:
            names_weights = any(weight_kind(cell) is not None for cell in row.filled)
            if names_weights and (is_above_data or _names_faces(row)):
                return row
    return None


def _row_of_words_above_data(rows: list[Row]) -> Row | None:
    """An entry whose number is damaged must not pass for a header."""
    for row in rows:
        if row.is_data:
            break
        if len(row.filled) < 2:
            continue
        if _names_faces(row) or not _DAMAGED_NUMBER.search(row.filled[-1]):
            return row
    return None


def _face_title_above_numbers(rows: list[Row]) -> Row | None:
    """The other column may be named by a number, such as a year."""
    if len(rows) < 2 or not is_word(rows[0].filled[0], FACE_WORDS):
        return None
    if all(is_number(row.filled[0]) for row in rows[1:]):
        return rows[0]
    return None
