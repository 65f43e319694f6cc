"""Write a report as text, JSON or CSV, and send it to standard output."""

import csv
import io
import json
import math
import re
import sys
from fractions import Fraction

from exactdice.arith.convert import is_sympy
from exactdice.arith.inputs import whole
from exactdice.arith.progress import is_terminal
from exactdice.arith.text import fraction_text, integer_text
from exactdice.cli import latex, sheet
from exactdice.cli.arguments import Options
from exactdice.cli.report import Cell, Report, Table, Value, plain, unwrapped

_LONG = 200  # the characters from which a terminal gets only the two ends of a fraction
_ENDS = 20
_ALIGNED = 60  # a longer cell does not widen its column
_SHORTENED = "Long fractions are shortened here; --full prints them whole."
_CONTROLS = re.compile(r"[\0-\x09\x0b-\x1f\x7f-\x9f]")


def show(report: Report, options: Options, own: str | None = None) -> None:
    """Save any workbook, and print the report in the format that was asked for, or else `own`."""
    places = None
    if options.round is not None:
        places = whole(options.round, "--round")
    report = report.finished(places)
    with_doubts = Report(report.title, report.tables, report.notes + options.doubts)
    if options.sheet is not None:
        sheet.save(with_doubts, options.sheet)
    if own is not None:
        write(own)
    elif options.format == "text":
        write(_text(report, is_short=is_terminal(sys.stdout) and not options.full))
    elif options.format == "json":
        write(_json(with_doubts))
    elif options.format == "csv":
        write(_csv(report))
    else:
        write(latex.report(report))


def write(text: str) -> None:
    """Print lines, with escapes for what the output's encoding lacks."""
    if not text.isascii():
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        text = text.encode(encoding, "backslashreplace").decode(encoding)
    print(text)


def _text(report: Report, *, is_short: bool) -> str:
    notes = list(report.notes)

    def written(cell: Cell) -> str:
        text = plain(cell)
        is_fraction = isinstance(cell, Value) and not is_sympy(cell.number)
        if not (is_short and is_fraction and len(text) > _LONG):
            return text
        if _SHORTENED not in notes:
            notes.append(_SHORTENED)
        return "/".join(map(_shortened, text.split("/")))

    blocks = [report.title]
    for table in report.tables:
        rows = [list(map(written, row)) for row in table.rows]
        if table.is_list:
            blocks.append(_equations(rows))
        else:
            blocks.append(_grid([list(table.columns), *rows]))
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
