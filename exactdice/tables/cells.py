"""Numbers as they stand in the cells of a spreadsheet, with a decimal point or a decimal comma."""

import re
import unicodedata
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from gmpy2 import mpq

from exactdice.arith.inputs import rational, whole
from exactdice.arith.text import brief
from exactdice.errors import DiceError, warn

TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|somme|suma|totale|)\s*:?")
NOTHING = ("", "-", "\u2013", ".")  # what stands for 0 in a matrix

_SPELLINGS = {
    **dict.fromkeys([0x2212, 0x2013], "-"),
    0x2019: "'",
    0x2044: "/",
    **{0xFF00 + code: chr(0x20 + code) for code in range(1, 26)},  # full-width digits and signs
    **{
        ord(vulgar): " " + unicodedata.normalize("NFKC", vulgar).replace("\u2044", "/")
        for vulgar in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
    },
}
_DATE = re.compile(r"(\d+[-./]\d+[-./]\d+|\d+[-. ]+\w{3}|\w{3}[- ]\d+)$")
_FRACTION = re.compile(r"=?([-+]?)(?:([0-9]+) +)?([0-9]+) ?/ ?([0-9]+)( ?%)?")


def _style(point: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9][0-9]{{0,2}}(?:[{thousands}][0-9]{{2}})*(?:[{thousands} '_][0-9]{{3}})+"
    return re.compile(
        rf"([-+]?)(?=[{point}]?[0-9])({grouped}|[0-9]*)(?:[{point}]([0-9]*))?"
        r"([eE][-+]?[0-9]+)?( ?%)?"
    )


_POINT = _style(".", ",")
_COMMA = _style(",", ".")


class _Readings(NamedTuple):
    """A cell's number with a decimal point and with a decimal comma, where it can be read so."""

    point: mpq | None
    comma: mpq | None


def is_number(cell: str) -> bool:
    """Tell whether the cell is a number in either style."""
    if not cell.isascii():
        cell = cell.translate(_SPELLINGS).strip()
    return bool(_POINT.fullmatch(cell) or _COMMA.fullmatch(cell) or _FRACTION.fullmatch(cell))


def is_text(cell: str) -> bool:
    """Tell whether a cell of a matrix is neither a number nor a sign for 0."""
    return cell not in NOTHING and not is_number(cell)


def are_whole(cells: list[str]) -> bool:
    """Tell whether each cell is a whole number, such as 3 or 3.0."""
    return all(isinstance(read_face(cell), int) for cell in cells)


def read_face(cell: str) -> int | str:
    """Return a whole number as an int, and any other face as it is. 1.000 may be 1000."""
    if cell.isascii() and cell.isdigit() and len(cell) < 100:
        return int(cell)
    text = cell.translate(_SPELLINGS)
    if re.fullmatch(r"-?[0-9]([.,][0-9]+)?[eE]\+[0-9]{2}", text):  # a cell formatted as scientific
        number = rational(text.replace(",", "."), "a face")
        if number.denominator == 1:
            return int(number)
    elif match := re.fullmatch(r"([-+]?[0-9]{1,999})(?:[.,](?!000$)0+)?", text):
        return whole(match[1], "a face", None)
    return cell


def read_numbers(
    cells: Sequence[tuple[int, str]],
    separator: str,
    *,
    are_counts: bool = False,
    are_chances: bool = False,
) -> list[mpq]:
    """Return the weights in a column of (line, text).

    1,234 has two readings. The column settles which, if another cell has just one, if both give
    the same die, or if it holds counts or chances. 1.234 is 1234 only beside a semicolon or tab.
    """
    is_point_decimal = separator not in ";\t"
    known: dict[str, _Readings] = {}
    for line, cell in cells:
        if cell not in known:
            known[cell] = _readings_of_weight(line, cell, is_point_decimal)
    readings = [known[cell] for _, cell in cells]
    columns = _columns_in_one_style(readings)
    if are_counts:
        columns = list(filter(_are_whole, columns)) or columns
    if are_chances and columns:
        columns = [min(columns, key=sum)]
    if columns and _are_proportional(columns[0], columns[-1]):
        weights = columns[0]
    else:
        weights = [_only_reading(line, cell, known[cell]) for line, cell in cells]
    _check_percent_signs(cells, weights, are_chances)
    return weights


def as_written(number: mpq, cell: str) -> mpq | Fraction:
    """Return a cell's number, as a Fraction if it is written as one and so was never a float."""
    if "/" in cell or "\u2044" in cell:
        return Fraction(int(number.numerator), int(number.denominator))
    return number


def _columns_in_one_style(readings: list[_Readings]) -> list[list[mpq]]:
    """Return the numbers in each style in which all cells can be read."""
    points = [point for point, _ in readings if point is not None]
    commas = [comma for _, comma in readings if comma is not None]
    return [column for column in (points, commas) if len(column) == len(readings)]


def _are_whole(numbers: list[mpq]) -> bool:
    return all(number.denominator == 1 for number in numbers)


def _are_proportional(first: list[mpq], second: list[mpq]) -> bool:
    first_sum = sum(first)
    second_sum = sum(second)
    return all(a * second_sum == b * first_sum for a, b in zip(first, second, strict=True))


def _only_reading(line: int, cell: str, readings: _Readings) -> mpq:
    numbers = {number for number in readings if number is not None}
    if len(numbers) > 1:
        raise DiceError(
            f"line {line}: {brief(cell)} may have a decimal sign or a thousands separator; "
            "write it without the separator, or with one more decimal place"
        )
    return numbers.pop()


def _check_percent_signs(
    cells: Sequence[tuple[int, str]], weights: list[mpq], are_chances: bool
) -> None:
    """Beside 50%, 0.5 and 1/2 are plain, and 50 is not."""
    if not any("%" in cell for _, cell in cells):
        return
    for (line, cell), weight in zip(cells, weights, strict=True):
        if "%" not in cell and (weight > 1 or (weight == 1 and not are_chances)):
            raise DiceError(f"line {line}: {brief(cell)} has no % sign, but other weights do")


def sum_of(cells: list[str], separator: str, *, are_counts: bool = False) -> mpq | None:
    """Return the sum of some cells of a matrix, unless one is no number."""
    column = [(0, cell) for cell in cells if cell not in NOTHING]
    try:
        numbers = read_numbers(column, separator, are_counts=are_counts, are_chances=not are_counts)
    except DiceError:
        return None
    return sum(numbers, mpq(0))


def adds_up(cells: list[str], separator: str, *, percent: bool = False) -> bool:
    """Tell whether the cells are chances that add up to about 1; with `percent`, or to 100."""
    total = sum_of(cells, separator)
    if total is None:
        return False
    return abs(total - 1) * 100 <= 1 or (percent and abs(total - 100) <= 1)


def spells_number(face: object) -> bool:
    """Tell whether a face is text for a number, such as 0.5 or 1/2.

    007 is a name, and 1,2 may be a pair.
    """
    return isinstance(face, str) and is_number(face) and not re.match("0[0-9]|.*,", face)


def read_values(faces: Sequence[str]) -> list[mpq] | None:
    """Return the numbers that these text faces spell, or None unless all do."""
    values = []
    is_point_decimal = False
    doubtful = []
    for face in faces:
        if not spells_number(face):
            return None
        point, comma = _both_styles(face.translate(_SPELLINGS).strip(), "a face")
        if point is None:
            return None
        values.append(point)
        if comma is None:
            is_point_decimal = True
        elif comma != point:
            doubtful.append(face)
    if doubtful and not is_point_decimal:
        warn(
            f"the face {brief(doubtful[0])} may have a decimal sign or a thousands separator, and "
            "is read as a decimal; write it without the separator, or with one more decimal place"
        )
    elif len(set(values)) < len(values):
        warn(f"some of the faces {brief(list(faces))} spell the same number, and count as one")
    return values


def _both_styles(text: str, name: str) -> _Readings:
    match = _FRACTION.fullmatch(text)
    if match is None:
        return _Readings(_decimal(_POINT, text, name), _decimal(_COMMA, text, name))
    sign, units, numerator, denominator, percent = match.groups("")
    value = rational(sign + (units or "0"), name)
    value += rational(f"{sign}{numerator}/{denominator}", name)
    if percent:
        value /= 100
    return _Readings(value, value)


def _decimal(style: re.Pattern[str], text: str, name: str) -> mpq | None:
    match = style.fullmatch(text)
    if match is None:
        return None
    sign, units, places, exponent, percent = match.groups("")
    units = re.sub("[^0-9]", "", units)
    return rational(f"{sign}0{units}.{places}0{exponent}{percent}", name)


def _readings_of_weight(line: int, cell: str, is_point_decimal: bool) -> _Readings:
    """Return at least one reading, or raise DiceError."""
    if not cell:
        raise DiceError(f"line {line}: the row has no weight")
    text = cell.translate(_SPELLINGS).strip()
    name = f"line {line}: the weight"
    readings = _both_styles(text, name)
    if readings == (None, None):
        message = f"{name} {brief(cell)} is not a number such as 3, 1/6, 0.25 or 25%"
        if _DATE.match(text):
            message += "; a spreadsheet may have turned a fraction into a date"
        raise DiceError(message)
    if any(number is not None and number < 0 for number in readings):
        raise DiceError(f"{name} cannot be negative, got {brief(cell)}")
    if is_point_decimal and "." in text and readings.point is not None:
        return _Readings(readings.point, None)
    return readings
