"""What a command has to say, before it is put in a format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from exactdice.arith.convert import is_sympy
from exactdice.arith.text import fraction_text
from exactdice.arith.types import Rational
from exactdice.die import Face
from exactdice.errors import UndecidedError
from exactdice.reals import Real, readable

_CERTIFIED = (
    "Where the exact fraction is past the size limit, the answer is a certified decimal: "
    "every digit shown is right."
)
_LISTED_FIGURES = 20  # of a named answer
_TABLE_FIGURES = 8


@dataclass(frozen=True, eq=False)
class Value:
    """An answer. A Real has only its decimal; it may stand in for a fraction past the limit."""

    number: Rational | Real | int | float  # the float is math.inf or -math.inf
    is_past_limit: bool = False

    @property
    def exact(self) -> Rational | int | float | None:
        """The number, if it can be written out."""
        if isinstance(self.number, Real):
            return None
        return self.number

    def decimal(self, figures: int, places: int | None) -> "Digits":
        """Return the first figures, with "..." if more follow; or so many places, rounded."""
        if is_sympy(self.number):
            return Digits("", self)
        if not isinstance(self.number, Fraction | Real):
            return Digits(plain(self), self)
        try:
            number = Real(self.number)
            if places is None:
                return Digits(readable(number, figures), self)
            return Digits(f"{number:.{places}f}", Value(round(number, places)))
        except UndecidedError as error:
            return Digits(f"{error.prefix}? (undecided)", None)


class Digits(str):
    """The text of a decimal, which knows its value."""

    value: Value | None

    def __new__(cls, text: str, value: Value | None) -> "Digits":
        digits = super().__new__(cls, text)
        digits.value = value
        return digits


Cell: TypeAlias = Value | str | int | float | list[int] | list[str] | None


def unwrapped(cell: Cell) -> object:
    """Return what a cell holds. A Real counts as nothing, since its decimal stands beside it."""
    if isinstance(cell, Value):
        return cell.exact
    return cell


def plain(cell: Cell) -> str:
    """Return a cell as plain text."""
    value = unwrapped(cell)
    if value is None:
        return ""
    if isinstance(value, Fraction | int):
        return fraction_text(value)
    if isinstance(value, list):
        return " ".join(map(plain, value))
    if isinstance(value, float):
        return f"{value:.6g}"
    return str(value)


def name_of(face: Face) -> str:
    """Return a face, a state or an outcome as text."""
    if isinstance(face, tuple):
        return ",".join(map(name_of, face))
    if type(face) in (int, Fraction):  # of any length, but not True
        return fraction_text(face)
    return str(face)


class Table(NamedTuple):
    """Rows under column names. `name` is its key in JSON."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def is_list(self) -> bool:
        """Whether each row is a named answer."""
        return self.columns[0] == "quantity"

    def with_first_answer(self, name: str, value: Cell) -> "Table":
        """Return a list of named answers with one more on top, which has no simulation."""
        row: list[Cell] = [name, value]
        row += [None] * (len(self.columns) - len(row))
        return Table(self.name, self.columns, [row, *self.rows])

    def with_decimals(self, places: int | None) -> "Table":
        """Return the table with a column of decimals after each column of fractions."""
        figures = _TABLE_FIGURES
        if self.is_list:
            figures = _LISTED_FIGURES
        columns: list[str] = []
        rows: list[list[Cell]] = [[] for _ in self.rows]
        for place, name in enumerate(self.columns):
            cells = [row[place] for row in self.rows]
            columns.append(name)
            for row, cell in zip(rows, cells, strict=True):
                row.append(cell)
            if name == "exact":
                columns.append("decimal")
            elif any(map(_has_decimal, cells)):
                columns.append(f"{name} decimal")
            else:
                continue
            for row, cell in zip(rows, cells, strict=True):
                if isinstance(cell, Value):
                    row.append(cell.decimal(figures, places))
                else:
                    row.append(None)
        return Table(self.name, columns, rows)


def _has_decimal(cell: Cell) -> bool:
    return isinstance(cell, Value) and isinstance(cell.number, Fraction | Real)


def answers(rows: Sequence[Sequence[Cell]], *more_columns: str) -> Table:
    """Return the table of named answers."""
    return Table("answers", ["quantity", "exact", *more_columns], rows)


@dataclass
class Report:
    """A title, tables, and notes in plain words."""

    title: str
    tables: list[Table]
    notes: list[str] = field(default_factory=list)

    def finished(self, places: int | None) -> "Report":
        """Return the report with its decimals, and a note if some stand in for fractions."""
        tables = [table.with_decimals(places) for table in self.tables if table.rows]
        notes = list(self.notes)
        if any(isinstance(cell, Value) and cell.is_past_limit for cell in self._cells()):
            notes.append(_CERTIFIED)
        return Report(self.title, tables, notes)

    def _cells(self) -> Iterator[Cell]:
        for table in self.tables:
            for row in table.rows:
                yield from row
