"""Numbers as they stand in the cells of a spreadsheet, with a decimal point or a decimal comma."""

import re
import unicodedata
from collections.abc import Sequence

from gmpy2 import mpq

from exactdice.arith.inputs import rational, whole
from exactdice.arith.text import brief
from exactdice.errors import DiceError, warn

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


_POINT, _COMMA = _style(".", ","), _style(",", ".")


def is_number(cell: str) -> bool:
    """Tell whether the cell is a number in either style."""
    text = cell if cell.isascii() else cell.translate(_SPELLINGS).strip()
    return bool(_POINT.fullmatch(text) or _COMMA.fullmatch(text) or _FRACTION.fullmatch(text))


def read_face(cell: str) -> int | str:
    """Return a whole number as an int, and any other face as it is. 1.000 may be 1000."""
    if cell.isascii() and cell.isdigit() and len(cell) < 100:
        return int(cell)
    text = cell.translate(_SPELLINGS)
    if re.fullmatch(r"-?[0-9]([.,][0-9]+)?[eE]\+[0-9]{2}", text):  # a cell formatted as scientific
        number = rational(text.replace(",", "."), "a face")
        return int(number) if number.denominator == 1 else cell
    match = re.fullmatch(r"([-+]?[0-9]{1,999})(?:[.,](?!000$)0+)?", text)
    return whole(match[1], "a face", None) if match else cell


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
    known: dict[str, tuple[mpq | None, mpq | None]] = {}
    for line, cell in cells:
        known[cell] = known.get(cell) or _readings(line, cell, is_point_decimal)
    points, commas = ([known[cell][style] for _, cell in cells] for style in (0, 1))
    columns = [[x for x in column if x is not None] for column in (points, commas)]
    complete = [column for column in columns if len(column) == len(cells)]
    if are_counts:
        complete = [c for c in complete if all(x.denominator == 1 for x in c)] or complete
    if are_chances and complete:
        complete = [min(complete, key=sum)]
    sums, pairs = list(map(sum, complete)), zip(*complete, strict=True)
    is_settled = complete and all(pair[0] * sums[-1] == pair[-1] * sums[0] for pair in pairs)
    for line, cell in () if is_settled else cells:
        if None not in known[cell] and len(set(known[cell])) == 2:
            raise DiceError(
                f"line {line}: {brief(cell)} may have a decimal sign or a thousands separator; "
                "write it without the separator, or with one more decimal place"
            )
    mixed = [b if a is None else a for a, b in zip(points, commas, strict=True)]
    weights: list[mpq] = complete[0] if complete else mixed
    if any("%" in cell for _, cell in cells):  # beside 50%, 0.5 and 1/2 are plain, and 50 is not
        for (line, cell), weight in zip(cells, weights, strict=True):
            if "%" not in cell and (weight > 1 or (weight == 1 and not are_chances)):
                raise DiceError(f"line {line}: {brief(cell)} has no % sign, but other weights do")
    return weights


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


def _both_styles(text: str, name: str) -> list[mpq | None]:
    """Return the number with a decimal point and with a decimal comma, where it can be read so."""
    readings: list[mpq | None] = [None, None]
    if match := _FRACTION.fullmatch(text):
        sign, units, top, bottom, percent = match.groups("")
        value = rational(sign + (units or "0"), name) + rational(f"{sign}{top}/{bottom}", name)
        readings = [value / (100 if percent else 1)] * 2
    for k, style in enumerate((_POINT, _COMMA)):
        if match := style.fullmatch(text):
            sign, units, places, exponent, percent = match.groups("")
            units = re.sub("[^0-9]", "", units)
            readings[k] = rational(f"{sign}0{units}.{places}0{exponent}{percent}", name)
    return readings


def _readings(line: int, cell: str, is_point_decimal: bool) -> tuple[mpq | None, mpq | None]:
    text, name = cell.translate(_SPELLINGS).strip(), f"line {line}: the weight"
    point, comma = _both_styles(text, name)
    if not cell:
        raise DiceError(f"line {line}: the row has no weight")
    if point is None and comma is None:
        hint = "; a spreadsheet may have turned a fraction into a date" * bool(_DATE.match(text))
        raise DiceError(f"{name} {brief(cell)} is not a number such as 3, 1/6, 0.25 or 25%{hint}")
    if any(value is not None and value < 0 for value in (point, comma)):
        raise DiceError(f"{name} cannot be negative, got {brief(cell)}")
    return point, None if is_point_decimal and "." in text and point is not None else comma
