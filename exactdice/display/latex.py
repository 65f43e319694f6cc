"""Text for LaTeX that needs no package."""

import itertools
import re
import unicodedata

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
    "≥": r"\(\geq\)",
    "≤": r"\(\leq\)",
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


def escaped(text: str) -> str:
    """Return text that prints as itself. What the standard fonts lack shows as its code point."""
    return "".join(map(_character, text))


def _character(character: str) -> str:
    if character in _ESCAPES or " " <= character <= "~":
        return _ESCAPES.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    if parts[0].isascii() and parts[0].isalpha() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    if character.isspace():
        return " "
    return f"(U+{ord(character):04X})"


def with_mathematics(sentence: str) -> str:
    """Return one of our own sentences, with its runs of symbols and numbers set as mathematics."""
    words = sentence.split(" ")
    runs = itertools.groupby(range(len(words)), lambda place: _is_mathematics(words, place))
    parts = []
    for is_mathematics, places in runs:
        text = " ".join(words[place] for place in places)
        formula = ""
        if is_mathematics:
            formula = re.sub(r"[:;,]$|(?<!\.)\.$", "", text)  # the sentence's own punctuation
        rest = escaped(text[len(formula) :])
        if formula:
            parts.append(f"${_typeset(formula)}${rest}")
        else:
            parts.append(rest)
    return " ".join(parts)


def _is_mathematics(words: list[str], place: int) -> bool:
    if words[place].lower() == "a":  # it is the article, unless a sign is near
        near = words[max(0, place - 1) : place + 2]
        return any(re.search(r"[-+^<>=]", word) for word in near)
    return not re.search(r"[A-Za-z][A-Za-z0-9]", _NAMED.sub("", words[place]))


def _typeset(formula: str) -> str:
    formula = re.sub(r"(?:\*\*|\^)(?:\(([^()]*)\)|(-?\w+))", r"^{\1\2}", formula)
    formula = _NAMED.sub(r"\\mathrm{\g<0>}", formula)
    for sign, command in _SIGNS.items():
        formula = formula.replace(sign, command)
    return formula
