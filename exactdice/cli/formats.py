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
from exactdice.cli.report import Cell, Report, Table, Value, plain

_LONG = 200  # the characters from which a terminal gets only the two ends of a fraction
_ENDS = 20
_ALIGNED = 60  # a longer cell does not widen its column
_SHORTENED = "Long fractions are shortened here; --full prints them whole."
_CONTROLS = re.compile(r"[\0-\x09\x0b-\x1f\x7f-\x9f]")


def show(report: Report, options: Options, own: str | None = None) -> None:
    """Save any workbook, and print the report in the format that was asked for, or else `own`."""
    report = report.finished(None if options.round is None else whole(options.round, "--round"))
    with_doubts = Report(report.title, report.tables, report.notes + options.doubts)
    if options.sheet is not None:
        sheet.save(with_doubts, options.sheet)
    if own is not None:
        write(own)
    elif options.format == "text":
        write(_text(report, is_short=is_terminal(sys.stdout) and not options.full))
    elif options.format == "json":
        write(_json(with_doubts))
    else:
        write({"csv": _csv, "latex": latex.report}[options.format](report))


def write(text: str) -> None:
    """Print lines, with escapes for what the output's encoding lacks."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    print(text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding))


def _text(report: Report, *, is_short: bool) -> str:
    notes = list(report.notes)

    def written(cell: Cell) -> str:
        text = plain(cell)
        if (
            not is_short
            or len(text) <= _LONG
            or not isinstance(cell, Value)
            or is_sympy(cell.number)
        ):
            return text
        if _SHORTENED not in notes:
            notes.append(_SHORTENED)
        return "/".join(map(_shortened, text.split("/")))

    blocks = []
    for table in report.tables:
        rows = [list(map(written, row)) for row in table.rows]
        blocks.append(_equations(rows) if table.is_list else _grid([list(table.columns), *rows]))
    text = "\n\n".join(filter(None, [report.title, *blocks, "\n".join(notes)]))
    return _CONTROLS.sub(" ", text)  # so that a face cannot steer the terminal


def _shortened(digits: str) -> str:
    if len(digits) <= 3 * _ENDS:
        return digits
    return f"{digits[:_ENDS]}...({len(digits):,} digits)...{digits[-_ENDS:]}"


def _equations(rows: list[list[str]]) -> str:
    width = min(_ALIGNED, max(len(row[0]) for row in rows))
    lines = []
    for name, exact, decimal, *simulated in rows:
        line = " = ".join(filter(None, [name.ljust(width), exact, decimal * (decimal != exact)]))
        if any(simulated):
            line += "   (simulated: {}, standard error {})".format(*simulated)
        lines.append(line)
    return "\n".join(lines)


def _grid(rows: list[list[str]]) -> str:
    columns = zip(*rows, strict=True)
    widths = [max(len(cell) * (len(cell) <= _ALIGNED) for cell in column) for column in columns]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _json(report: Report) -> str:
    tables = {table.name: _records(table) for table in report.tables}
    return json.dumps({"title": report.title, **tables, "notes": report.notes}, indent=2)


def _records(table: Table) -> list[dict[str, object]]:
    return [dict(zip(table.columns, map(_json_value, row), strict=True)) for row in table.rows]


def _json_value(cell: Cell) -> object:
    value = cell.exact if isinstance(cell, Value) else cell
    if isinstance(value, Fraction):
        return fraction_text(value) + "/1" * (value.denominator == 1)
    if isinstance(value, int) and abs(value) > 2**53:  # many readers would round it
        return integer_text(value)
    return plain(cell) if is_sympy(value) or value in (math.inf, -math.inf) else value


def _csv(report: Report) -> str:
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    for table in report.tables:
        writer.writerows([table.columns, *(map(_csv_value, row) for row in table.rows), []])
    return output.getvalue().rstrip("\n")


def _csv_value(cell: Cell) -> str:
    """Return the cell. Text that a spreadsheet would run as a formula gets an apostrophe."""
    if isinstance(cell, Value) and cell.is_past_limit:
        return "certified decimal only"
    text = plain(cell).replace("\r", " ")
    is_number = re.fullmatch(r"-[0-9]+(\.[0-9]*)?", text)
    is_risky = isinstance(cell, str | list) and re.match(r"\s*[-=+@]|\t", text) and not is_number
    return "'" + text if is_risky else text
