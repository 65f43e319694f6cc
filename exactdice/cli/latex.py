"""Write a report as LaTeX that needs no package. Text stays text."""

import re
from collections.abc import Iterator

from exactdice.arith.convert import is_sympy
from exactdice.arith.types import Expression
from exactdice.cli.report import Bar, Cell, Report, Table, Value, plain
from exactdice.display import escaped

_WIDE = 90  # a longer cell goes below its table, where it can break into lines
_PAGE = 40  # the rows of one tabular, which cannot break across pages
_LONGEST_BAR = 8  # em
_PIECE = 30  # characters, after which a line may break
_PARAGRAPH = 30_000  # characters; TeX holds a whole paragraph in memory


def report(report: Report) -> str:
    """Return the title, the tables and the notes."""
    blocks = [rf"\noindent\textbf{{{escaped(report.title)}}}"]
    blocks += [rf"\noindent {escaped(line)}" for line in report.readings]
    for table in report.tables:
        blocks += _table(table)
    for note in report.notes:
        blocks += [rf"\noindent {escaped(line)}" for line in note.split("\n")]
    return "\n\n".join(blocks)


def _table(table: Table) -> Iterator[str]:
    below: list[str] = []

    def written(cell: Cell) -> str:
        if isinstance(cell, Bar):
            return rf"\rule{{{cell.length * _LONGEST_BAR:.2f}em}}{{1.2ex}}"
        text = plain(cell)
        if len(text) > _WIDE:
            below.append(text)
            return f"see ({len(below)})"
        if not isinstance(cell, Value):
            return escaped(text)
        if is_sympy(cell.number):
            return _formula(cell.number)
        if not text:
            return ""
        formula = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text).replace("inf", r"\infty")
        return f"${formula}$"

    begin = rf"\medskip\noindent\begin{{tabular}}{{{'l' * len(table.columns)}}}"
    head = " & ".join(map(escaped, table.columns)) + r" \\ \hline"
    for first in range(0, len(table.rows), _PAGE):
        page = table.rows[first : first + _PAGE]
        rows = [" & ".join(map(written, row)) + r" \\[2pt]" for row in page]
        yield "\n".join([begin, head, *rows, r"\end{tabular}"])
    for number, text in enumerate(below, 1):
        yield from flowing(f"({number}) {text}")


def _formula(formula: Expression) -> str:
    """Return a rational function of single letters as mathematics, and any other as text."""
    import sympy

    has_letters = all(re.fullmatch("[A-Za-z][0-9]*", str(x)) for x in formula.free_symbols)
    if has_letters and formula.is_rational_function():
        return f"${sympy.latex(formula)}$"
    return escaped(str(formula))


def flowing(text: str) -> Iterator[str]:
    """Yield paragraphs in which a long number can break into lines."""
    for first in range(0, len(text), _PARAGRAPH):
        starts = range(first, min(len(text), first + _PARAGRAPH), _PIECE)
        pieces = (escaped(text[start : start + _PIECE]) for start in starts)
        yield "{\\raggedright\n" + "%\n\\allowbreak{}".join(pieces) + "\\par}"
