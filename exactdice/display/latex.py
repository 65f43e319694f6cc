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
