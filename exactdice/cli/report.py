"""What a command has to say, before it is put in a format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import NamedTuple, TypeAlias, cast

from exactdice.arith.convert import is_sympy
from exactdice.arith.text import fraction_text
from exactdice.arith.types import Rational
from exactdice.die import Chances, Die, Face
from exactdice.display import factored
from exactdice.errors import UndecidedError
from exactdice.reals import Real, readable
from exactdice.waiting import WaitingTime

_CERTIFIED = (
    "Where the exact fraction is past the size limit, the answer is a certified decimal: "
    "every digit shown is right."
)
_LISTED_FIGURES = 20  # of a named answer
_TABLE_FIGURES = 8
_PERCENT_FIGURES = 4  # in a table that is in percent by itself

AT_LEAST = "\N{GREATER-THAN OR EQUAL TO}"
AT_MOST = "\N{LESS-THAN OR EQUAL TO}"
BLOCK = "\N{FULL BLOCK}"
_LONGEST_BAR = 24  # blocks

AnyWait: TypeAlias = WaitingTime[Rational | Real]
AnyChances: TypeAlias = Chances[Rational | Real]
Distribution: TypeAlias = AnyWait | Die[Rational | Real]  # both answer the same questions


class Style(NamedTuple):
    """How a report is finished."""

    places: int | None = None  # to which decimals are rounded; None cuts them off
    is_in_percent: bool = False  # the decimals of chances
    is_for_people: bool = False  # and not for programs, which rely on the names of the columns


@dataclass(frozen=True, eq=False)
class Value:
    """An answer. A Real has only its decimal; it may stand in for a fraction past the limit."""

    number: Rational | Real | int | float  # the float is math.inf or -math.inf
    is_past_limit: bool = False
    is_chance: bool = False

    @property
    def exact(self) -> Rational | int | float | None:
        """The number, if it can be written out."""
        if isinstance(self.number, Real):
            return None
        return self.number

    def decimal(self, figures: int, style: Style) -> "Digits":
        """Return the first figures, with "..." if more follow; or so many places, rounded."""
        if is_sympy(self.number):
            return Digits("", self)
        if not isinstance(self.number, Fraction | Real):
            return Digits(plain(self), self)
        scale = 1
        sign = ""
        if self.is_chance and style.is_in_percent:
            scale = 100
            sign = "%"
        try:
            number = scale * Real(self.number)
            if style.places is None:
                return Digits(readable(number, figures) + sign, self)
            rounded = round(number, style.places) / scale
            return Digits(f"{number:.{style.places}f}{sign}", Value(rounded))
        except UndecidedError as error:
            return Digits(f"{error.prefix}?{sign} (undecided)", None)


class Digits(str):
    """The text of a decimal, which knows its value."""

    value: Value | None

    def __new__(cls, text: str, value: Value | None) -> "Digits":
        digits = super().__new__(cls, text)
        digits.value = value
        return digits


class Bar(NamedTuple):
    """A bar with a length from 0 to 1."""

    length: float


Cell: TypeAlias = Value | Bar | str | int | float | list[int] | list[str] | None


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
    if isinstance(value, Bar):
        return BLOCK * round(value.length * _LONGEST_BAR)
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


def face_cell(face: Face) -> Cell:
    """Return a face as a cell, in which only an int is a number."""
    if type(face) is int:
        return face
    return name_of(face)


class Table(NamedTuple):
    """Rows under column names. `name` is its key in JSON."""

    name: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    for_people: "Table | None" = None  # what text, Markdown and LaTeX show in its place
    is_in_percent: bool = False  # without being asked

    @property
    def is_list(self) -> bool:
        """Whether each row is a named answer."""
        return self.columns[0] == "quantity"

    def with_first_answer(self, name: str, value: Cell) -> "Table":
        """Return a list of named answers with one more on top, which has no simulation."""
        row: list[Cell] = [name, value]
        row += [None] * (len(self.columns) - len(row))
        return Table(self.name, self.columns, [row, *self.rows])

    def finished(self, style: Style) -> "Table":
        """Return the table with a column of decimals after each column of fractions."""
        if not style.is_for_people:
            return self._with_decimals(style, has_plain_headings=False)
        table = self.for_people or self
        rows = [list(map(_factored, row)) for row in table.rows]
        has_plain_headings = self.for_people is not None
        return table._replace(rows=rows)._with_decimals(
            style, has_plain_headings=has_plain_headings
        )

    def _with_decimals(self, style: Style, *, has_plain_headings: bool) -> "Table":
        figures = _TABLE_FIGURES
        if self.is_list:
            figures = _LISTED_FIGURES
        if self.is_in_percent:
            figures = _PERCENT_FIGURES
            style = style._replace(is_in_percent=True)
        columns: list[str] = []
        rows: list[list[Cell]] = [[] for _ in self.rows]
        for place, name in enumerate(self.columns):
            cells = [row[place] for row in self.rows]
            columns.append(name)
            if has_plain_headings and all(map(_has_only_a_decimal, cells)):
                for row, cell in zip(rows, cells, strict=True):
                    row.append(cast(Value, cell).decimal(figures, style))
                continue
            for row, cell in zip(rows, cells, strict=True):
                row.append(cell)
            if name == "exact":
                columns.append("decimal")
            elif not any(map(_has_decimal, cells)):
                continue
            elif not has_plain_headings:
                columns.append(f"{name} decimal")
            elif style.is_in_percent and any(map(_is_chance, cells)):
                columns.append("percent")
            else:
                columns.append("decimal")
            for row, cell in zip(rows, cells, strict=True):
                if isinstance(cell, Value):
                    row.append(cell.decimal(figures, style))
                else:
                    row.append(None)
        return Table(self.name, columns, rows)


def _factored(cell: Cell) -> Cell:
    if isinstance(cell, Value) and is_sympy(cell.number):
        return replace(cell, number=factored(cell.number))
    return cell


def _has_only_a_decimal(cell: Cell) -> bool:
    return isinstance(cell, Value) and cell.exact is None and not cell.is_past_limit


def _is_chance(cell: Cell) -> bool:
    return isinstance(cell, Value) and cell.is_chance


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
    readings: list[str] = field(default_factory=list)  # for people: how input or a table is read

    def finished(self, style: Style) -> "Report":
        """Return the report with its decimals, and a note if some stand in for fractions."""
        tables = [table.finished(style) for table in self.tables]
        report = replace(self, tables=[table for table in tables if table.rows])
        if any(isinstance(cell, Value) and cell.is_past_limit for cell in report._cells()):
            report.notes = [*self.notes, _CERTIFIED]
        return report

    def _cells(self) -> Iterator[Cell]:
        for table in self.tables:
            for row in table.rows:
                yield from row
