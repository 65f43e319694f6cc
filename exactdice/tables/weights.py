"""Find the faces and weights among the titles, headers, notes and other columns of a table."""

import os
import re
from collections.abc import Hashable, Sequence
from fractions import Fraction

from gmpy2 import mpq

from exactdice.arith.text import brief
from exactdice.errors import DiceError, warn
from exactdice.tables import doubts
from exactdice.tables.cells import TOTAL, as_written, is_number, read_face, read_numbers
from exactdice.tables.columns import Column, Layout, find_columns
from exactdice.tables.doubts import Doubts
from exactdice.tables.files import SHEET_SEPARATOR, opened
from exactdice.tables.headers import NO_HEADER, WeightKind, find_header, weight_kind
from exactdice.tables.rows import Row, split

_SPACED = r"^.*?\S(?=\s+(?:[0-9]+ (?=[0-9]+/))?\S+(?:\s?%)?$)|\S.*"  # a face, and the last number
_HEADER_ROWS = 40  # the header is among the first so many
_MOST_WARNINGS = 5


def read_weights(
    path: str | os.PathLike[str], faces: Sequence[Column], weight: Column | None, sheet: str | None
) -> tuple[dict[Hashable, mpq | Fraction], bool]:
    """Return the weight of each face, and whether the weights are written as chances."""
    with opened(path, sheet) as content:
        if isinstance(content, str):
            rows, separator = split(content, _SPACED)
        else:
            rows = content
            separator = SHEET_SEPARATOR
        titles = [pick for pick in [*faces, weight] if isinstance(pick, str)]
        header = find_header([row for row in rows[:_HEADER_ROWS] if not row.is_comment], titles)
        body = [row for row in rows if row.line > header.line and row.cells != header.cells]
        data = _rows_of_data(body)
        layout = find_columns(header, data, faces, weight)
        entries, found = _entries(body, data, header, layout)
        if separator == "," and isinstance(content, str):
            _check_comma_separates(data)
        numbers, are_chances = _weights(entries, header, layout.weight, separator)
        table = _table(entries, layout.faces, numbers)

        is_picked = bool(faces) or weight is not None
        found += doubts.mistaken_layout(header, entries, table, is_picked=is_picked)
        if len(table) < len(entries):
            found += doubts.skipped_total(entries, layout.faces[0], numbers)
        if separator == " ":
            found += doubts.columns_in_faces(entries[: len(table)], layout.faces[0])
        above = [row for row in rows if row.line < entries[0].line]
        found += doubts.running_totals(above, header, layout.weight, separator, table)
    found += [(row, "is skipped") for row in rows if row.line < header.line and row.is_data]
    for row, doubt in found[:_MOST_WARNINGS]:
        warn(f"{os.fspath(path)}: line {row.line}: the row {brief(row.filled)} {doubt}")
    return _as_written(table, entries, layout.weight), are_chances


def _as_written(
    table: dict[Hashable, mpq], entries: list[Row], column: int
) -> dict[Hashable, mpq | Fraction]:
    """Return the weights, each of which keeps whether its cell may have been a float."""
    written = {}
    for (face, number), row in zip(table.items(), entries, strict=False):
        written[face] = as_written(number, row.cell(column))
    return written


def _rows_of_data(body: list[Row]) -> list[Row]:
    data = [row for row in body if row.is_data and not row.is_comment]
    if data:
        return data
    message = "expected rows with a face and a weight, such as heads,2"
    if body:
        message = f"line {body[0].line}: {message}"
    raise DiceError(message)


def _check_comma_separates(data: list[Row]) -> None:
    """Refuse rows such as "1 0,5", in which the space may be the separator."""
    if all(re.fullmatch(r"\d+\s+\d+|\S+\s+0", row.cells[0]) for row in data):
        raise DiceError(
            f"line {data[0].line}: the comma may separate the columns or be a decimal comma; "
            "put a semicolon between face and weight"
        )


def _entries(
    body: list[Row], data: list[Row], header: Row, layout: Layout
) -> tuple[list[Row], Doubts]:
    """Return the rows of the die, and the skipped rows that might be data.

    A row that may be a damaged entry counts as one, so that its fault is reported. That is any row
    between the entries, one with a number, and one such as "6," just above or below them. Another
    row below them, such as "see the back", is skipped with a warning, unless it is plainly prose.
    """
    first = data[0].line
    last = data[-1].line
    top = header.line
    if header is NO_HEADER:
        top = first
    spacing = max(1, (last - first) // max(1, len(data) - 1))
    longest_label = max(len(row.cell(layout.faces[0])) for row in data)
    entries = []
    skipped = []
    for row in body:
        label = row.cell(layout.faces[0])
        number = row.cell(layout.weight)
        if row.is_comment:
            if is_number(number):
                skipped.append((row, "is skipped as a comment"))
            continue
        is_later = row.line > first
        if top < row.line < last or row.is_data:
            entries.append(row)
            continue
        has_number = is_number(number) or (is_later and is_number(label))
        is_near = first - spacing <= row.line <= last + spacing
        is_word = is_later and label.isalpha() and len(row.cells) > 1
        looks_like_entry = number != "" or is_word or 0 < len(label) <= longest_label + 1
        if has_number or (is_near and looks_like_entry):
            entries.append(row)
        elif not _is_prose(label) and (is_near or is_later):
            skipped.append((row, "has no weight, and is skipped as a note"))
    return entries, skipped


def _is_prose(label: str) -> bool:
    """Tell whether a cell is plainly a note, such as "Source: my own rolls", and not a face."""
    return ":" in label or len(label.split()) > 3


def _weights(
    entries: list[Row], header: Row, column: int, separator: str
) -> tuple[list[mpq], bool]:
    """Return the numbers in a column, and whether they are written as chances."""
    title = header.cell(column)
    kind = weight_kind(title)
    cells = [(row.line, row.cell(column)) for row in entries]
    numbers = read_numbers(cells, separator, are_counts=kind is WeightKind.COUNT)
    if any("%" in cell for _, cell in cells):
        return numbers, True
    if re.search("(?i)%|percent|prozent", title):
        return [number / 100 for number in numbers], True
    return numbers, kind is WeightKind.CHANCE


def _table(entries: list[Row], columns: list[int], weights: list[mpq]) -> dict[Hashable, mpq]:
    """Return the weights by face, without a last row that is plainly a total."""
    last_label = entries[-1].cell(columns[0])
    if TOTAL.fullmatch(last_label):
        *above, total = weights
        if abs(sum(above, mpq(0)) - total) * 50 > total:
            raise DiceError(
                f"line {entries[-1].line}: the row {brief(last_label)} looks like a total, but is "
                "not the sum of the rows above; remove it, or give the face another name"
            )
        entries = entries[:-1]
    lines: dict[Hashable, int] = {}
    for row in entries:
        face = _face(row, columns)
        if face in lines:
            raise DiceError(f"line {row.line}: the face {brief(face)} is on line {lines[face]} too")
        lines[face] = row.line
    if not any(weights):
        raise DiceError("every weight is 0")
    return dict(zip(lines, weights, strict=False))


def _face(row: Row, columns: list[int]) -> Hashable:
    parts = tuple(read_face(row.cell(column)) for column in columns)
    if "" in parts:
        raise DiceError(f"line {row.line}: {brief(row.filled)} has no face")
    if len(parts) == 1:
        return parts[0]
    return parts
