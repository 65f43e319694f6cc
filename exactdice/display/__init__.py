"""Pictures, tables, diagrams, and text for LaTeX and Markdown."""

from exactdice.display.diagram import diagram
from exactdice.display.formulas import factored
from exactdice.display.latex import escaped, with_mathematics
from exactdice.display.markdown import markdown_text
from exactdice.display.plot import BARS, KINDS, LONGEST_NAME, Axes, check_kind, draw, set_title
from exactdice.display.tabular import ROWS, chance_cells, decimal_text, html_table, text_table

__all__ = [
    "BARS",
    "KINDS",
    "LONGEST_NAME",
    "ROWS",
    "Axes",
    "chance_cells",
    "check_kind",
    "decimal_text",
    "diagram",
    "draw",
    "escaped",
    "factored",
    "html_table",
    "markdown_text",
    "set_title",
    "text_table",
    "with_mathematics",
]
