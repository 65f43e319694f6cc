"""Read a file of faces and weights as people and spreadsheets save it: from bytes to rows."""

import codecs
import csv
import io
import os
import re
import unicodedata

from gmpy2 import mpq

from exactdice.arith import limits
from exactdice.arith.text import brief
from exactdice.die.cells import read_face, read_numbers
from exactdice.die.layout import Row, face_and_weight_cells
from exactdice.die.weights import Face
from exactdice.errors import DiceError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SEPARATORS = "\t;|,:="  # on a tie the first wins, since a decimal comma is no separator
_SAMPLE = 200  # the rows that choose the separator
_INVISIBLE = {
    **dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"), ""),
    **dict.fromkeys(map(ord, "\u00a0\u2009\u202f"), " "),
}
_RULED = re.compile(r"[-:= ]*|```\w*")  # empty rows, and the lines of a Markdown table
_LAST_NUMBER = re.compile(r"(.*?\S)\s+((?:[0-9]+ (?=[0-9]+/))?\S+(?:\s?%)?)")


def read_weights(path: str | os.PathLike[str]) -> dict[Face, mpq]:
    """Return the weight of each face in the file."""
    if not isinstance(path, str | os.PathLike):
        raise DiceError(f"expected the path of a file, got {brief(path)}")
    try:
        with open(path, "rb") as file:
            data = file.read(limits.FILE.most + 1)
        limits.FILE.check(len(data), "the file")
        return _weights(_decoded(data))
    except DiceError as error:
        raise type(error)(f"{os.fspath(path)}: {error}") from None
    except (OSError, ValueError, csv.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise DiceError(f"cannot read {os.fspath(path)}: {cause}") from None


def _decoded(data: bytes) -> str:
    if data.startswith(_WORKBOOKS):
        raise DiceError("this is a workbook or an archive; save the sheet as CSV")
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    if encoding is None and b"\0" in data.rstrip(b"\0"):
        encoding = "utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be"
    for name in [encoding] if encoding else ["utf-8", "cp1252", "latin-1"]:
        try:
            text = data.decode(name).rstrip("\0")
        except UnicodeError:
            continue
        if not re.search(r"[\0-\x08\x0e-\x19]", text) and re.search(r"[0-9\n\r]|^$", text):
            return re.sub(r"\r+\n?", "\n", unicodedata.normalize("NFC", text).translate(_INVISIBLE))
    raise DiceError("this is not a text file; save it as CSV in UTF-8")


def _weights(text: str) -> dict[Face, mpq]:
    if declared := re.match(r'"?sep=(.)"?[ \t]*(?=\n)', text, re.IGNORECASE):
        text, separator = text[declared.end() :], declared[1]
    else:
        separator = _separator(text)
    limits.FACES.check(text.count("\n"), "the file")
    entries, are_counts = face_and_weight_cells(_rows(text, separator))
    if separator == "," and all(re.fullmatch(r"\d+\s+\d+|\S+\s+0", e.face) for e in entries):
        raise DiceError(
            f"line {entries[0].line}: the comma may separate the columns or be a decimal comma; "
            "put a semicolon between face and weight"
        )
    cells = [(entry.line, entry.weight) for entry in entries]
    numbers = read_numbers(cells, is_point_decimal=separator not in ";\t", are_counts=are_counts)
    weights: dict[Face, mpq] = {}
    lines: dict[Face, int] = {}
    for entry, weight in zip(entries, numbers, strict=True):
        face = read_face(entry.face)
        if lines.setdefault(face, entry.line) != entry.line:
            raise DiceError(
                f"line {entry.line}: the face {brief(face)} is on line {lines[face]} too; "
                "give each face one row"
            )
        weights[face] = weight
    _drop_total(weights, entries[-1].line)
    if not any(weights.values()):
        raise DiceError("every weight is 0")
    return weights


def _drop_total(weights: dict[Face, mpq], line: int) -> None:
    """Remove a last row that sums the others, as far as rounding lets one tell."""
    label, stated = next(reversed(weights.items()))
    if re.fullmatch(r"(?i)((grand )?totals?|sum|summe|gesamt|somme|suma|totale|)\s*:?", str(label)):
        others = sum(weights.values()) - stated
        if abs(others - stated) * 50 > stated:
            raise DiceError(
                f"line {line}: the row {brief(label)} looks like a total, but is not the sum of "
                "the rows above; remove it, or give the face another name"
            )
        del weights[label]


def _separator(text: str) -> str:
    """Return the sign that gives most rows a number beside something else; " " for spaces."""
    sample = "\n".join([line for line in text.split("\n") if line.strip()][:_SAMPLE])

    def score(separator: str) -> int:
        return sum(row.is_data for row in _rows(sample, separator))

    best = max(_SEPARATORS, key=score)
    return best if 2 * score(best) > score(" ") or not score(" ") else " "


def _rows(text: str, separator: str) -> list[Row]:
    if separator == " ":
        lines = [line.strip() for line in text.split("\n")]
        found = ((line, _LAST_NUMBER.fullmatch(line)) for line in lines)
        split = [(n, list(m.groups()) if m else [line]) for n, (line, m) in enumerate(found, 1)]
    else:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        split = [(reader.line_num, cells) for cells in reader]
    rows = [Row(line, [_unwrapped(cell) for cell in cells]) for line, cells in split]
    return [row for row in rows if not _RULED.fullmatch("".join(row.cells))]


def _unwrapped(cell: str) -> str:
    """Return the cell without spaces around it, or the marks that force text in a spreadsheet."""
    cell = cell.strip()
    if cell[:1] not in "='\"\u201c":
        return cell
    wrapped = re.fullmatch(r'=?["\u201c](.*)["\u201d]|\'(.*)\'|\'([-+=@0-9].*)', cell)
    return wrapped[wrapped.lastindex or 0].strip() if wrapped else cell
