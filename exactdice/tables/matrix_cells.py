"""What every layout of a matrix is read into: cells that know their two states."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple


class MatrixCell(NamedTuple):
    """The text of one chance, and where it stands."""

    line: int
    source: Hashable
    target: Hashable
    text: str


class LabelledCells(NamedTuple):
    """The cells of a matrix, and what was assumed in finding them."""

    cells: list[MatrixCell]
    doubts: Sequence[str] = ()
    columns: Sequence[Hashable] | None = None  # the states in a header, if the rows have labels too
    size: int = 0  # if the file declares it, the states count from 0 up to this
