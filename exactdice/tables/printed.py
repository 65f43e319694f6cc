"""The rows of a matrix in text, also as Python, numpy, R and MATLAB print one."""

import re

from exactdice.errors import DiceError
from exactdice.tables.rows import Row, split

_SPACED = r'"[^"]*"|[^\s\[\]]+(?: %)?'
_BEFORE = r"\s*+(?:\w+\s*=\s*)?(?:[\w.]+\(\s*)?"  # P = np.array(
_AFTER = r"(?:(?:,\s*dtype=[\w.]+)?\s*\))?;?\s*"
_LISTS = r"(?:\[\s*+(?=\[))?(?:\[[^\[\]]*+\][\s,]*+){2,}+\]?"  # [[1, 0], [0, 1]]
_ROW_OF_LISTS = r"\[([^\[\]]*)\]"
_MATLAB = r"\[\s*+(?:[^\[\];\n]++;\s*+)++[^\[\];\n]*+\s*\]"  # [1 0; 0 1]
_ROW_OF_MATLAB = r"(?<=[\[;])\s*+([^\];]+)"
_MARKOVCHAIN = r"The transition matrix +\(by (rows|cols)\) +is defined as follows:"


def split_matrix(text: str) -> tuple[list[Row], str]:
    """Return the rows and the separator."""
    text = _without_preamble(text)
    text = re.sub(r"\[,([0-9]+)\]", r"V\1", text)  # the labels with which R prints a matrix
    text = re.sub(r"(?m)^ *\[([0-9]+),\]", r"\1", text)
    for whole, row_pattern in ((_LISTS, _ROW_OF_LISTS), (_MATLAB, _ROW_OF_MATLAB)):
        if re.fullmatch(_BEFORE + whole + _AFTER, text):
            return _split_brackets(text, row_pattern)
    rows, separator = split(text, _SPACED)
    rows = [Row(row.line, [cell.strip("[] ") for cell in row.cells]) for row in rows]
    if separator == " ":
        rows = _without_spaced_comments(rows)
    return rows, separator


def _without_preamble(text: str) -> str:
    """Empty the lines that R's markovchain prints above a matrix."""
    match = re.search(_MARKOVCHAIN, text)
    if match is None:
        return text
    breaks = text.count("\n", 0, match.end())
    if match[1] == "cols":
        raise DiceError(
            f"line {breaks + 1}: the matrix is defined by columns, so transpose it: row i holds "
            "the chances from state i"
        )
    return "\n" * breaks + text[match.end() :]


def _split_brackets(text: str, row_pattern: str) -> tuple[list[Row], str]:
    lines = []
    insides = []
    line = 1
    position = 0
    for match in re.finditer(row_pattern, text):
        line += text.count("\n", position, match.start(1))
        position = match.start(1)
        lines.append(line)
        insides.append(match[1].replace("\n", " ").strip())
    rows, separator = split("\n".join(insides), _SPACED)
    return [Row(lines[row.line - 1], row.cells) for row in rows], separator


def _without_spaced_comments(rows: list[Row]) -> list[Row]:
    """Drop lines such as numpy's "# my chain", unless # is the corner of a header."""
    kept = []
    for row, below in zip(rows, [*rows[1:], Row(0, [])], strict=False):
        if row.cell(0) != "#" or below.cell(0) in row.cells[1:]:
            kept.append(row)
    return kept
