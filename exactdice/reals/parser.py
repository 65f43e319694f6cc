"""Our own small grammar for numbers. No text is ever run as code.

    sum     = term (("+" | "-") term)*
    term    = signed (("*" | "/") signed)*
    signed  = ("+" | "-") signed | primary (("^" | "**") signed)?
    primary = number | constant | function "(" sum ("," sum)* ")" | "(" sum ")"

The text is first put in postfix order by the shunting-yard method. So a mistake is found before
any arithmetic is done, and deep brackets need no recursion.
"""

import difflib
import re
from collections.abc import Iterator
from typing import NamedTuple

from exactdice.arith import limits
from exactdice.arith.reading import DECIMAL, decimal_parts
from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.reals.algebra import divide, multiply, times_power
from exactdice.reals.elementary import power
from exactdice.reals.forms import Form, number
from exactdice.reals.functions import CONSTANTS, FUNCTIONS, call

_TOKEN = re.compile(rf"(?P<number>{DECIMAL})|(?P<name>[^\W\d]\w*)|\*\*|\S")
_TYPESET = str.maketrans("\N{MINUS SIGN}\N{MULTIPLICATION SIGN}\N{DIVISION SIGN}", "-*/")
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "sign": 3, "^": 4, "**": 4}
_OPERATIONS = {
    "+": Form.__add__,
    "-": Form.__sub__,
    "*": multiply,
    "/": divide,
    "^": power,
    "**": power,
}


class _Step(NamedTuple):
    """One step in postfix order: a token, and how many values it takes from the stack."""

    token: re.Match[str]
    operands: int

    @property
    def binding(self) -> int:
        """How tightly an operator binds; 0 for an open bracket or call."""
        if self.token[0] not in _BINDING:
            return 0
        return _BINDING["sign" if self.operands == 1 else self.token[0]]


def parse(text: str) -> Form:
    """Return the form of an expression."""
    limits.EXPRESSION.check(len(text), "the expression")
    stack: list[Form] = []
    for token, count in list(_postfix(text.translate(_TYPESET))):
        operands = [stack.pop() for _ in range(count)][::-1]
        if token["number"]:
            mantissa, exponent = decimal_parts(token)
            stack.append(times_power(number(mantissa), 10, exponent))
        elif token["name"]:
            stack.append(call(token[0], operands) if operands else CONSTANTS[token[0]])
        elif count == 1:
            stack.append(-operands[0] if token[0] == "-" else operands[0])
        else:
            stack.append(_OPERATIONS[token[0]](*operands))
    return stack.pop()


def _postfix(text: str) -> Iterator[_Step]:
    waiting: list[_Step] = []  # operators, open brackets and calls with their count of arguments
    wants_value = True
    tokens = _TOKEN.finditer(text)
    for count, token in enumerate(tokens, 1):
        limits.TOKENS.check(count, "the expression")
        limits.NESTING.check(len(waiting), "the nesting of the expression")
        word = token[0]
        if wants_value:
            if token["number"] or word in CONSTANTS:
                wants_value = False
                yield _Step(token, 0)
            elif word in FUNCTIONS and ((bracket := next(tokens, None)) and bracket[0]) != "(":
                raise DiceError(f"{word} needs brackets, as in {word}(2); got {brief(text)}")
            elif word in FUNCTIONS or word in ("(", "+", "-"):
                waiting.append(_Step(token, 1))
            else:
                raise _unknown(word) if token["name"] else _mistake(token, "a number")
            continue
        if word not in (*_OPERATIONS, ")", ","):
            raise _mistake(token, "one of + - * / ^")
        # A power groups to the right, so it leaves an earlier power waiting.
        binding = _BINDING.get(word, 1) + (_OPERATIONS.get(word) is power)
        while waiting and waiting[-1].binding >= binding:
            yield waiting.pop()
        wants_value = word != ")"
        if word in _OPERATIONS:
            waiting.append(_Step(token, 2))
        elif not waiting or (word == "," and not waiting[-1].token["name"]):
            hint = "(the decimal sign is a point)" if wants_value else "(no bracket is open)"
            raise _mistake(token, f"one of + - * / ^ {hint}")
        elif word == ",":
            waiting[-1] = _Step(waiting[-1].token, waiting[-1].operands + 1)
        elif (opened := waiting.pop()).token["name"]:
            yield opened
    if wants_value:
        raise DiceError(f"{brief(text)} ends where a number should come")
    for step in reversed(waiting):
        if not step.binding:
            raise DiceError(f"{brief(text)} has a bracket that is never closed")
        yield step


def _mistake(token: re.Match[str], expected: str) -> DiceError:
    return DiceError(
        f"expected {expected}, but found {brief(token[0])} "
        f"at character {token.start() + 1} of {brief(token.string)}"
    )


def _unknown(name: str) -> DiceError:
    near = difflib.get_close_matches(name[:40].lower(), [*CONSTANTS, *FUNCTIONS], 1)
    hint = f"did you mean {near[0]}?" if near else "names are such as pi, e, sqrt, log and sin"
    return DiceError(f"unknown name {brief(name)}; {hint}")
