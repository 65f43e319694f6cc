"""Pictures, tables, diagrams and LaTeX."""

from exactdice.display.diagram import diagram
from exactdice.display.latex import escaped, with_mathematics
from exactdice.display.plot import BARS, LONGEST_NAME, Axes, check_kind, draw
from exactdice.display.tabular import ROWS, decimal_text, html_table, text_table

__all__ = [
    "BARS",
    "LONGEST_NAME",
    "ROWS",
    "Axes",
    "check_kind",
    "decimal_text",
    "diagram",
    "draw",
    "escaped",
    "html_table",
    "text_table",
    "with_mathematics",
]
