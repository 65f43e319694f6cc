"""Faces and weights that are listed in text: H,T and H:2,T:1 and [1,1,2] and {1..6}."""

import re
from collections.abc import Mapping

from exactdice import limits
from exactdice.arith.inputs import whole
from exactdice.arith.text import brief
from exactdice.die.weight_table import Face
from exactdice.errors import DiceError, warn
from exactdice.reals import Real
from exactdice.tables import read_face

_CLOSING = {"(": ")", "[": "]", "{": "}"}
# A d before sides, %, { or the F of Fudge dice, or else adv or dis; not inside a word.
_DICE = re.compile(
    r"(?i)((?<![a-z_])|(?<=[0-9)]x))"
    r"(d\s*([0-9%{]|f(?![a-jm-wyz])|fd[hl0-9]|f(r[ro]?|cs|min|max)[<>=0-9])"
    r"|(adv|dis|(dis)?advantage)(?!\w))"
)
_REMARK = re.compile(r"#.*|\[[^\[\]]*\]")  # a comment or a label, as chat has them
_NAME = re.compile(r"(?i)(?!d)[a-z][0-9]")  # such as R2D2
_RANGE = re.compile(r"\s*(-?[0-9]+)\s*\.\.\s*(-?[0-9]+)\s*")
_SEVERAL_NUMBERS = re.compile(r"-?[0-9]+([-\s;|]+[0-9]+)+")
_PUNCTUATION = re.compile(r"""(?<![^\s,:\[({])(?:"[^"]*"|'[^']*')|[][(){},]""")  # or a quoted face
_UNQUOTED_COLON = re.compile(r":(?![^'\"]*['\"]\s*(,|$))")
# 1,000 cannot be meant as two faces, since none is written 000. But 1,234 can.
_SURELY_THOUSANDS = re.compile(r"(?<![\w.])[1-9][0-9]{0,2}(,[0-9]{3})*,0[0-9]{2}(?![0-9])")
_MAYBE_THOUSANDS = re.compile(r"[1-9][0-9]?(,[0-9]{3})+|[1-9][0-9]{2},[0-9]{3}")


def is_notation(text: str) -> bool:
    """Tell dice notation from a number, in which no name has a "d"."""
    return bool(_DICE.search(text))


def looks_like_notation(face: str) -> bool:
    """Tell whether a face that is text may be meant as dice."""
    return is_notation(face) and not _NAME.match(face)


def _items(text: str) -> list[str] | None:
    """Split at the commas outside brackets and quotes; None if the brackets do not pair."""
    items = []
    start = 0
    waiting = []  # the brackets that are still to close
    for match in _PUNCTUATION.finditer(text):
        if match[0] in _CLOSING:
            waiting.append(_CLOSING[match[0]])
        elif match[0] in _CLOSING.values():
            if not waiting or waiting.pop() != match[0]:
                return None
        elif match[0] == "," and not waiting:
            items.append(text[start : match.start()])
            start = match.end()
    if waiting:
        return None
    return [*items, text[start:]]


def _inside(text: str) -> str | None:
    """Return what one pair of brackets around all of the text holds."""
    text = text.strip()
    is_wrapped = len(text) >= 2 and _CLOSING.get(text[0]) == text[-1]
    if is_wrapped and _items(text[1:-1]) is not None:
        return text[1:-1]
    return None


def _without_brackets(text: str) -> str:
    inner = _inside(text)
    if inner is None:
        return text
    return inner


def _is_inline_roll(text: str) -> bool:
    """Tell whether the text is one roll in double brackets, as chat has it: [[3d4]]."""
    match = re.fullmatch(r"(?s)\s*\[\[(.*)\]\]\s*", text)
    if match is None or not is_notation(match[1]):
        return False
    items = _items(match[1])
    return items is not None and len(items) == 1


def is_list(text: str) -> bool:
    """Tell whether the text lists faces, and is no formula."""
    if _is_inline_roll(text) or not _is_punctuated_as_list(text):
        return False
    bare = _REMARK.sub("", text)
    if is_notation(bare) and not _is_punctuated_as_list(bare):
        return _is_whole_list(text)  # the punctuation is in the remarks of a roll
    return True


def _is_whole_list(text: str) -> bool:
    """Tell whether the brackets pair, and a weight follows each colon."""
    items = _items(_without_brackets(text).removesuffix(","))
    if items is None:
        return False
    if not _UNQUOTED_COLON.search(text):
        return True
    try:
        for item in items:
            Real(item.rpartition(":")[2].strip().strip("\"'"))
    except DiceError:
        return False
    return True


def _is_punctuated_as_list(text: str) -> bool:
    if _inside(text) is not None and not text.lstrip().startswith("("):
        return True
    items = _items(_without_brackets(text))
    if items is None:
        return "," in text
    return len(items) > 1 or re.match(r"[^({]*:", items[0]) is not None


def read_list(text: str) -> list[Face] | range | Mapping[Face, str]:
    """Return the faces, or the weight of each."""
    has_brackets = _inside(text) is not None
    text = _without_brackets(text)
    if ends := _RANGE.fullmatch(text):
        return range(whole(ends[1], "a face", None), whole(ends[2], "a face", None) + 1)
    if _UNQUOTED_COLON.search(text):
        pairs = read_pairs(text)
        _doubt_faces([item.rpartition(":")[0] for item in _split(text)])
        return pairs
    if _SURELY_THOUSANDS.search(text):
        raise DiceError(_two_readings(text))
    if _MAYBE_THOUSANDS.fullmatch(text.strip()) and not has_brackets:
        warn(f"{_two_readings(text)}. It is read as the faces")
    faces = read_faces(text)
    _doubt_faces(_split(text))
    return faces


def _doubt_faces(words: list[str]) -> None:
    """Warn of the first face that looks like more than a name. Quotes say that it is one."""
    for word in map(str.strip, words):
        if word.startswith(("'", '"')):
            continue
        if looks_like_notation(word):
            doubt = (
                "looks like dice notation; to roll dice, write them without square brackets or "
                "commas, as in d1000 or d4+d6"
            )
        elif _RANGE.fullmatch(word) or (len(words) == 1 and _SEVERAL_NUMBERS.fullmatch(word)):
            doubt = "looks like several; list them as 1,2,3, or give one range such as {1..6}"
        else:
            continue
        warn(f"the face {brief(word)} is read as text, but {doubt}. If it is text, quote it")
        return


def _two_readings(text: str) -> str:
    joined = re.sub(r",(?=[0-9]{3}(?![0-9]))", "", text)
    apart = text.replace(",", ", ")
    return (
        f"the comma in {brief(text)} may separate thousands or faces; write {brief(joined)} for "
        f"the one, or {brief(apart)} for the other"
    )


def _split(text: str) -> list[str]:
    limits.EXPRESSION.check(len(text), "the list of faces")
    items = _items(text.strip().removesuffix(","))
    if items is None:
        raise DiceError(f"the brackets in {brief(text)} do not pair; put such a face in quotes")
    return items


def _face(word: str) -> Face:
    quoted = re.fullmatch(r"""(["'])(.+)\1""", word.strip())
    if quoted:
        return quoted[2]
    return read_face(word.strip())


def read_faces(text: str) -> list[Face]:
    """Return the faces in text such as 1,2,H."""
    faces = list(map(_face, _split(text)))
    if "" in faces:
        raise DiceError(f"{brief(text)} has an empty face")
    return faces


def read_pairs(text: str) -> dict[Face, str]:
    """Return the pairs in text such as H:2,T:1."""
    pairs: dict[Face, str] = {}
    for item in _split(_without_brackets(text)):
        name, _, amount = item.rpartition(":")
        face = _face(name)
        if face == "":
            raise DiceError(f"expected pairs such as 1:4,2:3, but found {brief(item)}")
        if face in pairs:
            raise DiceError(f"{brief(face)} stands twice in {brief(text)}")
        pairs[face] = amount.strip().strip("\"'")
    return pairs
