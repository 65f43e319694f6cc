"""Tables for Jupyter, and as plain text."""

import html
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import cast

from exactdice.arith.convert import is_sympy
from exactdice.arith.text import brief, fraction_text
from exactdice.arith.types import Exact, Ratio
from exactdice.display.formulas import factored
from exactdice.errors import UndecidedError
from exactdice.reals import Real, readable

ROWS = 40


def html_table(
    caption: str, headings: Sequence[str], rows: Iterable[Sequence[str]], *, more: bool = False
) -> str:
    """Return a table in which all text stays text; `more` adds a row with an ellipsis."""
    lines = [_row("th", headings), *(_row("td", row) for row in rows)]
    if more:
        lines.append(_row("td", ["\u22ef"] + [""] * (len(headings) - 1)))
    return f"<table><caption>{_text(caption)}</caption>{''.join(lines)}</table>"


def text_table(rows: Sequence[Sequence[str]]) -> str:
    """Return the rows with their columns lined up."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def chance_cells(chance: Exact | Real) -> tuple[str, str]:
    """Return a chance's fraction or formula, and its percentage, as far as it has them."""
    if is_sympy(chance):
        return str(factored(chance)), ""
    percent = f"{readable(100 * Real(chance), 4)}%"
    if isinstance(chance, Real):
        return "", percent
    return fraction_text(cast(Ratio, chance)), percent


def decimal_text(label: str, value: Exact | Real | float) -> tuple[str, str, str]:
    """Return the row of a label, a value's exact form and its decimal, as far as it has them."""
    if isinstance(value, Fraction):
        return label, brief(value), readable(Real(value), 6)
    if is_sympy(value):
        return label, str(factored(value)), ""
    if not isinstance(value, Real):
        return label, str(value), ""
    try:
        return label, "", readable(value, 12)
    except UndecidedError as error:
        return label, "", f"{error.prefix}?"


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"


def _text(text: str) -> str:
    # MathJax would typeset what stands between two dollar signs, or after \( , in one element.
    return html.escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")
