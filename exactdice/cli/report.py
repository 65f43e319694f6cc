"""What a command has to say, before it is put in a format."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from exactdice.arith.convert import is_sympy
from exactdice.arith.text import fraction_text
from exactdice.arith.types import Exact
from exactdice.errors import UndecidedError
from exactdice.reals import Real, readable

_CERTIFIED = (
    "Where the exact fraction is past the size limit, the answer is a certified decimal: "
    "every digit shown is right."
)


@dataclass(frozen=True, eq=False)
class Value:
    """An answer: a Fraction, an int or math.inf; or a Real, which has only its decimal."""

    number: Exact
    is_past_limit: bool = False

    @property
    def exact(self) -> Fraction | int | float | None:
        """The number, if it can be written out."""
        return None if isinstance(self.number, Real) else self.number

    def decimal(self, figures: int, places: int | None) -> "Digits":
        """Return the first figures, with "..." if more follow; or so many places, rounded."""
        if not isinstance(self.number, Fraction | Real):
            return Digits("" if is_sympy(self.number) else plain(self), self)
        try:
            if places is not None:
                return Digits(
                    f"{Real(self.number):.{places}f}", Value(round(Real(self.number), places))
                )
            return Digits(readable(Real(self.number), figures), self)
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


def plain(cell: Cell) -> str:
    """Return a cell as plain text."""
    value = cell.exact if isinstance(cell, Value) else cell
    if isinstance(value, Fraction | int):
        return fraction_text(value)
    if isinstance(value, list):
        return " ".join(map(plain, value))
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else str(value)


def name_of(face: object) -> str:
    """Return a face, a state or an outcome as text."""
    if isinstance(face, tuple):
        return ",".join(map(name_of, face))
    return fraction_text(face) if type(face) in (int, Fraction) else str(face)


class Table(NamedTuple):
    """Rows under column names. `name` is its key in JSON."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def is_list(self) -> bool:
        """Whether each row is a named answer."""
        return self.columns[0] == "quantity"

    def with_decimals(self, places: int | None) -> "Table":
        """Return the table with a column of decimals after each column of fractions."""
        figures = 20 if self.is_list else 8
        columns: list[str] = []
        rows: list[list[Cell]] = [[] for _ in self.rows]
        for place, name in enumerate(self.columns):
            cells = [row[place] for row in self.rows]
            numbers = (cell.number for cell in cells if isinstance(cell, Value))
            has_decimals = name == "exact" or any(isinstance(x, Fraction | Real) for x in numbers)
            columns += [name, f"{name} decimal".removeprefix("exact ")][: 1 + has_decimals]
            for row, cell in zip(rows, cells, strict=True):
                row.append(cell)
                if has_decimals:
                    row.append(cell.decimal(figures, places) if isinstance(cell, Value) else None)
        return Table(self.name, columns, rows)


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
        cells = (cell for table in self.tables for row in table.rows for cell in row)
        is_marked = any(isinstance(cell, Value) and cell.is_past_limit for cell in cells)
        tables = [table.with_decimals(places) for table in self.tables if table.rows]
        return Report(self.title, tables, self.notes + [_CERTIFIED] * is_marked)
