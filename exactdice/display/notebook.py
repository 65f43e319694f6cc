"""HTML tables for Jupyter."""

import html
from collections.abc import Iterable
from fractions import Fraction

from exactdice.arith.convert import Exact
from exactdice.arith.text import brief
from exactdice.reals.real import Real, readable

ROWS = 40


def table(caption: str, heading: str, rows: Iterable[tuple[str, Exact]], *, more: bool) -> str:
    """Return a table of labelled exact values, with their decimals; `more` adds an ellipsis."""
    lines = [(label, *_cells(value)) for label, value in rows] + [("\u22ef", "", "")] * more
    body = "".join(_row("td", line) for line in lines)
    head = _row("th", (heading, "exact", "decimal"))
    return f"<table><caption>{_text(caption)}</caption>{head}{body}</table>"


def _cells(value: Exact) -> tuple[str, str]:
    if isinstance(value, Fraction):
        return brief(value), readable(Real(value), 6)
    return ("", readable(value, 12)) if isinstance(value, Real) else (str(value), "")


def _row(tag: str, cells: Iterable[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{_text(cell)}</{tag}>" for cell in cells) + "</tr>"


def _text(text: str) -> str:
    # MathJax would typeset what stands between two dollar signs in one element.
    return html.escape(text).replace("$", "<span>$</span>")
