"""The tables of `exactdice roll`: each total with its chance and that of at least it."""

import re
from collections.abc import Sequence
from typing import Any

from exactdice.arith.inputs import is_number
from exactdice.cli import questions
from exactdice.cli.arguments import Options
from exactdice.cli.questions import Question
from exactdice.cli.report import AT_LEAST, Bar, Cell, Distribution, Table, Value, face_cell, name_of
from exactdice.die import Die, Face, is_symbolic

_SHORT_NAME = re.compile(r"[\w+*/!%-]{1,16}")  # which can stand in a heading


def die_table(die: Die[Any], options: Options) -> Table:
    """Return the table of all faces."""
    table = questions.chance_table("table", "face", die, is_past_limit=False)
    if all(map(is_number, die)):
        return table._replace(for_people=_totals_for_people(die, list(die), options))
    rows = [list(row) for row in table.rows]
    columns = list(table.columns)
    if not is_symbolic(die):
        _add_bars(columns, rows)
    return table._replace(for_people=Table(table.name, columns, rows, is_in_percent=True))


def exploding_table(total: Distribution, values: Sequence[Face], options: Options) -> Table:
    """Return the table of some totals, with a row for those below and for those above them.

    Programs and workbooks get no rows, since those two are no faces.
    """
    table = _totals_for_people(total, values, options)
    rows = list(table.rows)
    padding = [None] * (len(table.columns) - 2)
    below = 1 - total.at_least(values[0])
    if below != 0:
        rows.insert(0, [f"< {name_of(values[0])}", Value(below, is_chance=True), *padding])
    above = Question("sf", values[-1]).value(total, full=options.full)
    rows.append([f"> {name_of(values[-1])}", above, *padding])
    return Table(table.name, ["face", "chance"], [], table._replace(rows=rows))


def _totals_for_people(source: Distribution, values: Sequence[Face], options: Options) -> Table:
    columns = ["n", *_headings("total")]
    rows = [[face_cell(value), *_chances(source, value, options)] for value in values]
    if not questions.has_symbols(source):
        _add_bars(columns, rows)
    return Table("table", columns, rows, is_in_percent=True)


def versus_table(
    sources: Sequence[Distribution], names: Sequence[str], values: Sequence[Face], options: Options
) -> Table:
    """Return the chances of two rolls side by side."""
    rows = []
    for value in values:
        row = [face_cell(value)]
        for source in sources:
            row += _chances(source, value, options)
        rows.append(row)
    if not all(map(_SHORT_NAME.fullmatch, names)):
        names = ["first", "second"]
    headings = ["n", *_headings(names[0]), *_headings(names[1])]
    columns = ["n", "chance", "at least", "versus chance", "versus at least"]
    return Table("table", columns, rows, Table("table", headings, rows, is_in_percent=True))


def _headings(name: str) -> list[str]:
    return [f"P({name} = n)", f"P({name} {AT_LEAST} n)"]


def _chances(source: Distribution, value: Face, options: Options) -> list[Cell]:
    asked = [Question("pmf", value), Question("at_least", value)]
    return [question.value(source, full=options.full) for question in asked]


def _add_bars(columns: list[str], rows: list[list[Cell]]) -> None:
    """Add a bar for the chance in the second column. Floats only place the ink."""
    heights = []
    for _, chance, *_ in rows:
        assert isinstance(chance, Value)
        heights.append(float(chance.number))
    highest = max(heights) or 1
    columns.append("")
    for row, height in zip(rows, heights, strict=True):
        row.append(Bar(height / highest))
