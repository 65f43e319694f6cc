"""Write a report as Markdown, with GitHub's tables. Text stays text."""

import re
from collections.abc import Iterable

from exactdice.cli.report import Report, Table, plain
from exactdice.display import markdown_text


def report(report: Report) -> str:
    """Return the title, the tables and the notes."""
    blocks = []
    if report.title:
        blocks.append(f"### {markdown_text(report.title)}")
    blocks += map(markdown_text, report.readings)
    blocks += map(_table, report.tables)
    for note in report.notes:
        blocks += [markdown_text(line) for line in note.split("\n") if line.strip()]
    return "\n\n".join(blocks)


def _table(table: Table) -> str:
    lines = [_row(table.columns), "|" + "---|" * len(table.columns)]
    lines += [_row(map(plain, row)) for row in table.rows]
    return "\n".join(lines)


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(map(markdown_text, cells)) + " |"


def fenced(code: str, language: str) -> str:
    """Return a block of code, in a fence that nothing in it can close."""
    longest = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(3, longest + 1)
    return f"{fence}{language}\n{code}\n{fence}"
