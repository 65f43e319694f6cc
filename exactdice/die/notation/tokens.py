"""The words of dice notation, in any letter case and spacing.

What chat wraps around a roll is skipped: a command such as /roll, a [label], and a # comment.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.die.face_lists import is_notation
from exactdice.die.notation.unsupported import feature_at
from exactdice.errors import DiceError

_TYPESET = str.maketrans("\u2212\u2013\u00d7\u00b7\u00f7`", "--**/ ")
_ALIASES = {
    "\u2265": ">=",
    "\u2264": "<=",
    "==": "=",
    "advantage": "adv",
    "disadvantage": "dis",
    "mi": "min",
    "ma": "max",
}
_COMMAND = r"\s*(?:[/!.](?:gm|blind|self|public|[gbsp])?(?:roll|r)|roll)(?![a-z])"
_COMMENT = r"#[^\n]*"
_INLINE_COMMENT = r"#[^\n]*?(?=\]\])"
_WORD = (
    r"(?P<label>\[[^\[\]]*\]|(?<=\]\])\{[^{}]*\})"
    r"|(?P<number>[0-9]*\.?[0-9]+)"
    r"|\{[^{}]*\}|\[\[|\]\]|//|\*\*|[<>=!]=|!!"
    r"|(?:dis)?advantage|adv|dis|floor|ceil|abs|max|min|m[ia]|cs|r[ro]?|[kd]\s*[hl]|\S"
)


class Token(NamedTuple):
    """A word, in lower case and without spaces, and as it was written."""

    word: str
    written: str
    start: int
    is_number: bool
    is_apart: bool  # a space or a label stands before it


def starts_with_command(text: str) -> bool:
    """Tell whether the text is a chat command, such as /roll 3d4."""
    return re.match(rf"{_COMMAND}\s", text, re.IGNORECASE) is not None


class Tokens:
    """The words that are still to be read, and what there is to say about those that were."""

    def __init__(self, text: str) -> None:
        limits.TOKENS.check(len(text), "the dice notation")
        self.text = text
        self.doubts: list[str] = []  # to be warned of, if the text has no mistake
        self.readings: list[str] = []  # sentences on what rollers disagree about
        self.has_wrapping = False
        self._stack = list(self._split(text.translate(_TYPESET)))[::-1]  # the next is last

    def _split(self, text: str) -> Iterator[Token]:
        word = re.compile(_WORD, re.IGNORECASE)
        place = self._skip(_COMMAND, text, 0)
        last_end = 0
        depth = 0  # of double brackets
        while match := word.search(text, place):
            place = match.end()
            if match["label"]:
                self.has_wrapping = True
                self._check_label(match["label"], text[:last_end], text[place:])
                continue
            if match[0] == "#":
                place = self._skip_comment(text, match.start(), is_inline=depth > 0)
                continue
            plain = "".join(match[0].lower().split())
            is_apart = match.start() > last_end
            last_end = match.end()
            is_number = match["number"] is not None
            yield Token(_ALIASES.get(plain, plain), match[0], match.start(), is_number, is_apart)
            if plain == "[[":
                depth += 1
                place = self._skip(_COMMAND, text, place)
            elif plain == "]]":
                depth -= 1

    def _skip(self, pattern: str, text: str, place: int) -> int:
        """Return the place after this wrapping, if it stands here."""
        match = re.compile(pattern, re.IGNORECASE).match(text, place)
        if match is None:
            return place
        self.has_wrapping = True
        return match.end()

    def _skip_comment(self, text: str, place: int, *, is_inline: bool) -> int:
        if is_inline:
            end = self._skip(_INLINE_COMMENT, text, place)
            if end > place:
                return end
        return self._skip(_COMMENT, text, place)

    def _check_label(self, label: str, before: str, after: str) -> None:
        if before.endswith(tuple("+-*/")) and after.lstrip()[:1] in ("", "+", "-"):
            raise self.refusal(
                f"{label} stands where a number belongs, and there is no support for variables "
                "or functions in square brackets"
            )
        inner = label[1:-1]
        if is_notation(inner) or re.fullmatch(r"[-+*/\s0-9]*[0-9]\s*", inner):
            self.doubt(f"{label} is skipped as a label; to count it, write it in round brackets")

    def peek(self, ahead: int = 0) -> Token:
        """Return a word that is still to be read. Past the end, it is empty."""
        if ahead >= len(self._stack):
            return Token("", "", len(self.text), is_number=False, is_apart=False)
        return self._stack[-1 - ahead]

    def pop(self) -> Token:
        """Take the next word."""
        return self._stack.pop()

    def take(self, *words: str) -> str:
        """Take the next word if it is one of these; else return the empty text."""
        if self.peek().word not in words:
            return ""
        return self.pop().word

    def take_number(self) -> str:
        """Take the next word if it is a number; else return the empty text."""
        if not self.peek().is_number:
            return ""
        return self.pop().word

    def doubt(self, message: str) -> None:
        """Note something that may be meant otherwise."""
        self.doubts.append(f"in {brief(self.text)}, {message}")

    def refusal(self, message: str) -> DiceError:
        """Return the error for text that can be read, but not rolled."""
        return DiceError(f"in {brief(self.text)}, {message}")

    def mistake(self, expected: str) -> DiceError:
        """Return the error for a next word that does not fit."""
        token = self.peek()
        start = f"cannot read the die {brief(self.text)}"
        found = "the end"
        if token.word:
            found = f"{brief(token.written)} at character {token.start + 1}"
            feature = feature_at(self.text, token.start)
            if feature is not None:
                return DiceError(f"{start}: found {found}, and there is no support for {feature}")
        if token.word == "[":
            return DiceError(f"{start}: the square bracket at character {token.start + 1} is open")
        return DiceError(
            f"{start}: expected {expected}, but found {found}; "
            "give a number of sides, notation such as 2d6+1 or 4d6kh3, or faces such as H,T"
        )
