"""Write a report as LaTeX that needs no package. Text stays text."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from exactdice.cli.report import Cell, Report, Table, Value, plain

_ESCAPES = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    **{sign: "{" + sign + "}" for sign in "[]*-`"},  # no optional arguments and no ligatures
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "ß": r"\ss{}",
    "π": r"\(\pi\)",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))
_NAMED = re.compile(r"\b(?:cdf|sf|factorial)(?=\()|(?<=/)pi\b|\brate(?=\^)")
_SIGNS = {
    "<=": r"\leq",
    ">=": r"\geq",
    "*": r"\,",
    "...": r"\ldots ",
    r"\mathrm{pi}": r"\pi ",
    ". ": r".\ ",
}
_WIDE = 90  # a longer cell goes below its table, where it can break into lines
_PAGE = 40  # the rows of one tabular, which cannot break across pages
_PIECE, _PARAGRAPH = 30, 30_000  # characters; TeX holds a whole paragraph in memory


def escaped(text: str) -> str:
    """Return text that prints as itself. What the standard fonts lack shows as its code point."""
    return "".join(map(_character, text))


def _character(character: str) -> str:
    if character in _ESCAPES or " " <= character <= "~":
        return _ESCAPES.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return " " if character.isspace() else f"(U+{ord(character):04X})"


def with_mathematics(sentence: str) -> str:
    """Return one of our own sentences, with its runs of symbols and numbers set as mathematics."""
    words = sentence.split(" ")

    def is_mathematics(place: int) -> bool:
        if words[place].lower() == "a":  # it is the article, unless a sign is near
            return any(
                re.search(r"[-+^<>=]", word) for word in words[max(0, place - 1) : place + 2]
            )
        return not re.search(r"[A-Za-z][A-Za-z0-9]", _NAMED.sub("", words[place]))

    parts = []
    for is_run, places in itertools.groupby(range(len(words)), is_mathematics):
        text = " ".join(words[place] for place in places)
        formula = re.sub(r"[:;,]$|(?<!\.)\.$", "", text) if is_run else ""
        rest = escaped(text[len(formula) :])
        formula = re.sub(r"(?:\*\*|\^)(?:\(([^()]*)\)|(-?\w+))", r"^{\1\2}", formula)
        formula = _NAMED.sub(r"\\mathrm{\g<0>}", formula)
        for sign, command in _SIGNS.items():
            formula = formula.replace(sign, command)
        parts.append(f"${formula}${rest}" if formula else rest)
    return " ".join(parts)


def report(report: Report) -> str:
    """Return the title, the tables and the notes."""
    blocks = [rf"\noindent\textbf{{{escaped(report.title)}}}"]
    for table in report.tables:
        blocks += _table(table)
    blocks += [rf"\noindent {escaped(line)}" for note in report.notes for line in note.split("\n")]
    return "\n\n".join(blocks)


def _table(table: Table) -> Iterator[str]:
    below: list[str] = []

    def written(cell: Cell) -> str:
        text = plain(cell)
        if len(text) > _WIDE:
            below.append(text)
            return f"see ({len(below)})"
        if not isinstance(cell, Value):
            return escaped(text)
        formula = re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text).replace("inf", r"\infty")
        return f"${formula}$" if formula else ""

    begin = rf"\medskip\noindent\begin{{tabular}}{{{'l' * len(table.columns)}}}"
    head = " & ".join(map(escaped, table.columns)) + r" \\ \hline"
    for first in range(0, len(table.rows), _PAGE):
        page = table.rows[first : first + _PAGE]
        rows = [" & ".join(map(written, row)) + r" \\[2pt]" for row in page]
        yield "\n".join([begin, head, *rows, r"\end{tabular}"])
    for number, text in enumerate(below, 1):
        yield from flowing(f"({number}) {text}")


def flowing(text: str) -> Iterator[str]:
    """Yield paragraphs in which a long number can break into lines."""
    for first in range(0, len(text), _PARAGRAPH):
        starts = range(first, min(len(text), first + _PARAGRAPH), _PIECE)
        pieces = (escaped(text[start : start + _PIECE]) for start in starts)
        yield "{\\raggedright\n" + "%\n\\allowbreak{}".join(pieces) + "\\par}"
