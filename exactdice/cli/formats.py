"""Write a report as text, JSON or CSV, and send it to standard output."""

import csv
import io
import json
import math
import re
import sys
from dataclasses import replace
from fractions import Fraction

from exactdice.arith.convert import is_sympy
from exactdice.arith.inputs import whole
from exactdice.arith.progress import is_terminal
from exactdice.arith.text import fraction_text, integer_text
from exactdice.cli import latex, markdown, sheet
from exactdice.cli.arguments import Options
from exactdice.cli.report import (
    AT_LEAST,
    AT_MOST,
    BLOCK,
    Cell,
    Report,
    Style,
    Table,
    Value,
    plain,
    unwrapped,
)

_LONG = 200  # the characters from which a terminal gets only the two ends of a fraction
_ENDS = 20
_ALIGNED = 60  # a longer cell does not widen its column
_SHORTENED = "Long fractions are shortened here; --full prints them whole."
_STAND_INS = {AT_LEAST: ">=", AT_MOST: "<=", BLOCK: "#"}
_CONTROLS = re.compile(r"[\0-\x09\x0b-\x1f\x7f-\x9f]")


def is_for_people(options: Options) -> bool:
    """Tell whether the format is one that is read, and not parsed."""
    return options.format not in ("json", "csv")


def show(report: Report, options: Options, own: str | None = None) -> None:
    """Save any workbook, and print the report in the format that was asked for, or else `own`."""
    places = None
    if options.round is not None:
        places = whole(options.round, "--round")
    if options.title is not None:
        report = replace(report, title=options.title)
    style = Style(places, options.percent)
    if options.sheet is not None:
        sheet.save(_with_doubts(report.finished(style), options), options.sheet)
    if own is not None:
        write(own)
        return
    report = report.finished(style._replace(is_for_people=is_for_people(options)))
    if options.format == "text":
        write(_text(report, is_short=is_terminal(sys.stdout) and not options.full))
    elif options.format == "json":
        write(_json(_with_doubts(report, options)))
    elif options.format == "csv":
        write(_csv(report))
    elif options.format == "markdown":
        write(_in_the_encoding(markdown.report(report)))
    else:
        write(latex.report(report))


def _with_doubts(report: Report, options: Options) -> Report:
    return replace(report, notes=report.notes + options.doubts)


def _encoding() -> str:
    return getattr(sys.stdout, "encoding", None) or "utf-8"


def _in_the_encoding(text: str) -> str:
    """Return the text with our own signs in ASCII, if the output's encoding lacks them."""
    if text.isascii():
        return text
    for sign, stand_in in _STAND_INS.items():
        if not sign.encode(_encoding(), "ignore"):
            text = text.replace(sign, stand_in)
    return text


def write(text: str) -> None:
    """Print lines, with escapes for what the output's encoding lacks."""
    if not text.isascii():
        text = text.encode(_encoding(), "backslashreplace").decode(_encoding())
    print(text)


def _text(report: Report, *, is_short: bool) -> str:
    notes = list(report.notes)

    def written(cell: Cell) -> str:
        text = _in_the_encoding(plain(cell))
        is_fraction = isinstance(cell, Value) and not is_sympy(cell.number)
        if not (is_short and is_fraction and len(text) > _LONG):
            return text
        if _SHORTENED not in notes:
            notes.append(_SHORTENED)
        return "/".join(map(_shortened, text.split("/")))

    blocks = ["\n".join([report.title, *report.readings])]
    for table in report.tables:
        rows = [list(map(written, row)) for row in table.rows]
        if table.is_list:
            blocks.append(_equations(rows))
        else:
            blocks.append(_grid([list(map(written, table.columns)), *rows]))
    blocks.append("\n".join(notes))
    text = "\n\n".join(block for block in blocks if block)
    return _CONTROLS.sub(" ", text)  # so that a face cannot steer the terminal


def _shortened(digits: str) -> str:
    if len(digits) <= 3 * _ENDS:
        return digits
    return f"{digits[:_ENDS]}...({len(digits):,} digits)...{digits[-_ENDS:]}"


def _equations(rows: list[list[str]]) -> str:
    width = min(_ALIGNED, max(len(row[0]) for row in rows))
    lines = []
    for name, exact, decimal, *simulated in rows:
        sides = [name.ljust(width), exact]
        if decimal != exact:
            sides.append(decimal)
        line = " = ".join(side for side in sides if side)
        if any(simulated):
            line += "   (simulated: {}, standard error {})".format(*simulated)
        lines.append(line)
    return "\n".join(lines)


def _grid(rows: list[list[str]]) -> str:
    widths = []
    for column in zip(*rows, strict=True):
        widths.append(max((len(cell) for cell in column if len(cell) <= _ALIGNED), default=0))
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _json(report: Report) -> str:
    tables = {table.name: _records(table) for table in report.tables}
    return json.dumps({"title": report.title, **tables, "notes": report.notes}, indent=2)


def _records(table: Table) -> list[dict[str, object]]:
    return [dict(zip(table.columns, map(_json_value, row), strict=True)) for row in table.rows]


def _json_value(cell: Cell) -> object:
    value = unwrapped(cell)
    if isinstance(value, Fraction):
        if value.denominator == 1:  # so that a reader can split every fraction alike
            return f"{fraction_text(value)}/1"
        return fraction_text(value)
    if isinstance(value, int) and abs(value) > 2**53:  # many readers would round it
        return integer_text(value)
    if is_sympy(value) or value in (math.inf, -math.inf):
        return plain(cell)
    return value


def _csv(report: Report) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    for table in report.tables:
        writer.writerow(table.columns)
        for row in table.rows:
            writer.writerow(map(_csv_value, row))
        writer.writerow([])
    return output.getvalue().rstrip("\n")


def _csv_value(cell: Cell) -> str:
    """Return the cell. Text that a spreadsheet would run as a formula gets an apostrophe."""
    if isinstance(cell, Value) and cell.is_past_limit:
        return "certified decimal only"
    text = plain(cell).replace("\r", " ")
    if not isinstance(cell, str | list):
        return text
    starts_like_formula = re.match(r"\s*[-=+@]|\t", text)
    is_negative_number = re.fullmatch(r"-[0-9]+(\.[0-9]*)?", text)
    if starts_like_formula and not is_negative_number:
        return "'" + text
    return text
