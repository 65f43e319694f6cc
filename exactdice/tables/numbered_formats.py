"""Matrices whose first lines declare their size: Matrix Market, and PRISM's .tra.

In both the states count from 0, as in the array or the model that was saved.

scipy's mmread is not used. It reads 1/3 as 1, and some damaged files make it end the process.
"""

import re
from collections.abc import Iterator

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.tables.cells import is_number
from exactdice.tables.matrix_cells import LabelledCells, MatrixCell
from exactdice.tables.rows import Row

_BANNER = (
    r"(?i)%%MatrixMarket\s+matrix\s+(coordinate|array)\s+"
    r"(?:real|double|integer|unsigned-integer|(pattern))\s+(?:general|(symmetric))\s*"
)


def is_matrix_market(text: str) -> bool:
    """Tell whether the text starts with that format's banner."""
    return text.startswith("%%MatrixMarket")


def read_matrix_market(text: str) -> LabelledCells:
    """Return the cells. A symmetric matrix is saved without those above its diagonal."""
    first_line = text.partition("\n")[0]
    banner = re.fullmatch(_BANNER, first_line)
    if banner is None:
        raise DiceError(
            f"line 1: expected a real matrix that is general or symmetric, got {brief(first_line)}"
        )
    layout, is_pattern, is_symmetric = banner.groups()
    is_dense = layout.lower() == "array"
    top, *rows = _rows(text, "%") or [Row(1, [])]
    counts = ["rows", "columns"]
    if not is_dense:
        counts.append("entries")
    if len(top.cells) != len(counts) or not _are_counts(top.cells):
        raise DiceError(f"line {top.line}: expected the numbers of {', '.join(counts)}")
    size, width = map(int, top.cells[:2])
    if size != width:
        raise DiceError(f"line {top.line}: the matrix is not square; it has {size} rows of {width}")
    limits.FACES.check(size, "the matrix")

    if is_dense:
        cells = _dense_cells(top, rows, size, bool(is_symmetric))
    else:
        if is_pattern:  # it lists the entries that are 1
            rows = [Row(row.line, [*row.cells, "1"]) for row in rows]
        _check_count(top, int(top.cells[2]), rows)
        cells = [_move(row, range(1, size + 1)) for row in rows]
    if is_symmetric:
        for line, source, target, entry in list(cells):
            if source != target:
                cells.append(MatrixCell(line, target, source, entry))
    return LabelledCells(cells, size=size)


def _dense_cells(top: Row, rows: list[Row], size: int, is_symmetric: bool) -> list[MatrixCell]:
    count = size * size
    if is_symmetric:
        count = size * (size + 1) // 2
    _check_count(top, count, rows)
    cells = []
    for row, (source, target) in zip(rows, _column_by_column(size, is_symmetric), strict=True):
        if len(row.cells) != 1:
            raise DiceError(f"line {row.line}: expected one chance in {brief(row.cells)}")
        cells.append(MatrixCell(row.line, source, target, row.cells[0]))
    return cells


def _column_by_column(size: int, is_symmetric: bool) -> Iterator[tuple[int, int]]:
    for target in range(size):
        for source in range(size):
            if source >= target or not is_symmetric:
                yield source, target


def read_prism(text: str) -> LabelledCells | None:
    """Return the moves of a .tra file, or None if it does not start with its line of counts.

    That line has the numbers of states and of moves. A move may end in the name of its action.
    """
    top, *rows = _rows(text, "#") or [Row(1, [])]
    if not _are_counts(top.cells):
        return None
    if len(top.cells) == 3 and rows and all(is_number(row.cell(3)) for row in rows):
        raise DiceError(
            f"line {top.line}: these count the states, choices and moves of a decision process, "
            "and not of a Markov chain; BestPlay.from_arrays takes one"
        )
    if len(top.cells) != 2:
        return None
    size, count = map(int, top.cells)
    limits.FACES.check(size, "the matrix")
    _check_count(top, count, rows)
    cells = []
    for row in rows:
        if len(row.cells) == 4 and not is_number(row.cells[3]):
            row = Row(row.line, row.cells[:3])
        cells.append(_move(row, range(size)))
    return LabelledCells(cells, size=size)


def _rows(text: str, comment: str) -> list[Row]:
    rows = [Row(number, line.split()) for number, line in enumerate(text.split("\n"), 1)]
    return [row for row in rows if row.cells and not row.cells[0].startswith(comment)]


def _are_counts(cells: list[str]) -> bool:
    return all(re.fullmatch("[0-9]{1,18}", cell) for cell in cells)


def _check_count(top: Row, count: int, rows: list[Row]) -> None:
    if len(rows) != count:
        raise DiceError(f"line {top.line} declares {count:,} entries, but there are {len(rows):,}")


def _move(row: Row, numbers: range) -> MatrixCell:
    """Return a row of from, to and chance. The file has these numbers for its states."""
    if len(row.cells) != 3 or not _are_counts(row.cells[:2]):
        raise DiceError(f"line {row.line}: expected from, to and chance in {brief(row.cells)}")
    source, target = map(int, row.cells[:2])
    for number in (source, target):
        if number not in numbers:
            raise DiceError(
                f"line {row.line}: there is no state {number}; the file declares {len(numbers)}, "
                f"which count from {numbers.start}"
            )
    return MatrixCell(row.line, source - numbers.start, target - numbers.start, row.cells[2])
