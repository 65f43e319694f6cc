"""Rules for a table of weights that can be read, but may mean something else.

Each rule returns the rows that it doubts, with the words that follow "the row ..." in a warning.
"""

import re
from collections.abc import Hashable, Mapping, Sequence

from gmpy2 import mpq

from exactdice.errors import DiceError
from exactdice.tables.cells import adds_up, is_number
from exactdice.tables.headers import (
    FACE_LIKE_WORDS,
    NO_HEADER,
    has_known_title,
    is_word,
    weight_kind,
)
from exactdice.tables.rows import Row

Doubts = list[tuple[Row, str]]

PICK_COLUMNS = "pick the columns with face= and weight= (--face-column, --weight-column)"

_CUMULATIVE = re.compile(
    r"(?i)[ck]umul|\b[ck]um(sum|prob|freq|pct|perc|count|dist)?s?\b|\b[ce]{0,2}cdf\b"
)
# Other columns may have these words too, so they count only over numbers that are in order.
_BOUND = re.compile(
    r"(?i)[<>\u2264\u2265\u2a7d\u2a7e]|\b(?-i:F) ?\(|\b("
    r"at ?(least|most)|up ?to|(more|less|fewer|greater|higher|lower) than|"
    r"(or|and) (more|less|fewer|greater|higher|lower|better|worse|above|below|over|under)|"
    r"running|so far|cmf|cf|sf|survival|exceed\w*|tail|percentile|quantile|distribution function|"
    r"mindestens|höchstens|verteilungsfunktion|au (moins|plus)|al menos"
    r")\b"
)
_AS_WEIGHTS = (
    "suggests cumulative numbers, but each is read as the weight of its own face alone; if "
    "they are cumulative, give the differences between them, under the header weight"
)
_TOTAL_WORD = re.compile(r"(?i)\b((sub)?totals?|sum|summe|(ins)?gesamt|overall|all)\b")
_BESIDE_TOTAL = re.compile(r"(?i)\b(partial\w*|partiel\w*|par[cz]ial\w*|product|difference)\b")


def is_cumulative(title: str, numbers: Sequence[mpq] = ()) -> bool:
    """Tell whether a column has running totals, by its header and by whether they are in order.

    Without the numbers, the header alone decides.
    """
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", title)  # as in cum_prob and AtLeast
    if _CUMULATIVE.search(words):
        return True
    is_distribution = bool(numbers) and sum(numbers) == 1 and max(numbers) < 1
    return bool(_BOUND.search(words)) and _are_in_order(numbers) and not is_distribution


def _are_in_order(numbers: Sequence[mpq]) -> bool:
    rising = sorted(numbers)
    return list(numbers) in (rising, rising[::-1])


def running_totals(
    above: Sequence[Row], header: Row, column: int, separator: str, table: Mapping[Hashable, mpq]
) -> Doubts:
    """Doubt the header or a title, if it says that the weights are running totals."""
    title = header.cell(column)
    if separator == " ":  # which does not tell where the title of the weights starts
        title = " ".join(header.cells)
    doubts = _cumulative_weights(header, title, table)
    if not doubts and weight_kind(title) is None:
        return _cumulative_titles(above, table)
    return doubts


def _cumulative_weights(header: Row, title: str, table: Mapping[Hashable, mpq]) -> Doubts:
    """Doubt weights under a header such as cdf or "at least"."""
    orders = [list(table.values())]
    faces = [face for face in table if isinstance(face, int)]
    if len(faces) == len(table):
        orders.append([table[face] for face in sorted(faces)])
    if len(table) < 2 or not any(is_cumulative(title, numbers) for numbers in orders):
        return []
    return [(header, _AS_WEIGHTS)]


def _cumulative_titles(above: Sequence[Row], table: Mapping[Hashable, mpq]) -> Doubts:
    """Doubt weights that are in order and have no name, below a row such as "Cumulative odds"."""
    if len(table) < 2 or not _are_in_order(list(table.values())):
        return []
    return [(row, _AS_WEIGHTS) for row in above if _CUMULATIVE.search(" ".join(row.cells))][:1]


def skipped_total(entries: Sequence[Row], column: int, weights: Sequence[mpq]) -> Doubts:
    """Doubt a last row that was skipped as the total, where it may as well be a face."""
    *above, total = weights
    is_alone = len([weight for weight in above if weight > 0]) < 2
    # Shares are rounded, and then miss 1 or 100 a little. Counts add up exactly.
    are_counts = all(weight.denominator == 1 for weight in weights) and total not in (1, 100)
    is_off = are_counts and sum(above) != total
    has_kin = any(_BESIDE_TOTAL.search(row.cell(column)) for row in entries)
    if not (is_alone or is_off or has_kin):
        return []
    doubt = "is skipped as the total of the rows above; if it is a face, give it another name"
    return [(entries[-1], doubt)]


def mistaken_layout(
    header: Row, entries: Sequence[Row], table: Mapping[Hashable, mpq], *, is_picked: bool
) -> Doubts:
    """Doubt the rows that may not be what they were taken for."""
    is_sure = is_picked or has_known_title(header)
    doubts = []
    if header is NO_HEADER:
        doubts += _header_as_face(entries[0], table)
    elif not is_sure:
        doubts += _faces_as_header(header, table)
    doubts += _totals_as_faces(entries, table)
    if not is_sure:
        doubts += _matrix_as_die(entries, table)
    return doubts


def _header_as_face(first_row: Row, table: Mapping[Hashable, mpq]) -> Doubts:
    """Doubt a first row that says "item", or whose weight is a year and unlike all others."""
    (face, weight), *others = table.items()
    has_like_weight = any(weight < 9 * other < 81 * weight for _, other in others)
    is_year = 1900 <= weight < 2100 and not has_like_weight
    if is_year or is_word(str(face), FACE_LIKE_WORDS):
        return [(first_row, f"is read as a face, but may be a header; if so, {PICK_COLUMNS}")]
    return []


def _faces_as_header(header: Row, table: Mapping[Hashable, mpq]) -> Doubts:
    """Doubt a header of unknown words above faces that are words. Refuse one above a lone row."""
    faces = list(table)
    if len(faces) == 1 and type(faces[0]) is int:
        raise DiceError(
            f"line {header.line}: this may be a header, or faces in a row; {PICK_COLUMNS}"
        )
    if any(is_number(str(face)) for face in faces):
        return []
    return [(header, f"is skipped as the header; if it is one, {PICK_COLUMNS}")]


def _matrix_as_die(entries: Sequence[Row], table: Mapping[Hashable, mpq]) -> Doubts:
    """Doubt two rows that each add up to 1."""
    if len(table) != 2 or all(type(face) is int for face in table):
        return []
    if all(adds_up(row.filled, ",") for row in entries):
        return [(entries[0], "looks like a row of a matrix; Game.read reads those")]
    return []


def _totals_as_faces(entries: Sequence[Row], table: Mapping[Hashable, mpq]) -> Doubts:
    """Doubt a face whose weight is the sum of the others, if they are many or it is named so."""
    total = sum(table.values())
    others = len([weight for weight in table.values() if weight > 0]) - 1
    doubts = []
    for row, (face, weight) in zip(entries, table.items(), strict=False):
        if 2 * weight != total or is_number(str(face)):
            continue
        is_named = others >= 2 and _TOTAL_WORD.search(str(face))
        if is_named or (others >= 3 and total not in (1, 100)):
            doubts.append((row, "is read as a face, but is the sum of the others; is it a total?"))
    return doubts


def columns_in_faces(entries: Sequence[Row], column: int) -> Doubts:
    """Doubt faces such as "2 4", where only spaces part the cells.

    All but the last number of a line is the face, so that "Jan 1" can be one. That is doubtful
    if such a face is only numbers, or if all end in a number that is not needed to tell them apart.
    """
    doubt = (
        "is read as one face and its weight, but may be several columns; give each face a row "
        "of its own, with a comma before its weight"
    )
    stems = set()
    for row in entries:
        words = re.findall(r"\S+(?: %)?", row.cell(column))
        if len(words) < 2:
            continue
        if all(map(is_number, words)):
            return [(row, doubt)]
        if is_number(words[-1]):
            stems.add(tuple(word for word in words if not is_number(word)))
    if len(stems) == len(entries):
        return [(entries[0], doubt)]
    return []
