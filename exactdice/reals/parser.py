"""Our own small grammar for numbers. No text is ever run as code.

    sum     = term (("+" | "-") term)*
    term    = signed (("*" | "/") signed | signed)*
    signed  = ("+" | "-" | "√") signed | primary ("!" | superscript)* (("^" | "**") signed)?
    primary = number | constant | function "(" sum ("," sum)* ")" | "(" sum ")"

A factor without a sign before it cannot be a number, nor follow a divisor, an exponent or a root.

The text is first put in postfix order by Dijkstra's shunting-yard method. So a mistake is found
before any arithmetic is done, and deep brackets need no recursion.
"""

import difflib
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.inputs import DECIMAL, decimal_parts, rational
from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.reals.exponentials import power
from exactdice.reals.forms import Form, number
from exactdice.reals.products import divide, multiply, times_power
from exactdice.reals.vocabulary import CONSTANTS, FUNCTIONS, call

_Token: TypeAlias = re.Match[str]

_VULGAR = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    rf"(?P<mixed>(?:(?P<units>[0-9]+) ?)?(?P<part>[{_VULGAR}]))|(?P<number>{DECIMAL})"
    rf"|(?P<raised>⁻?[{_RAISED}]+)|(?P<name>π|[^\W\dπ{_VULGAR}{_RAISED}][^\Wπ{_VULGAR}{_RAISED}]*)"
    r"|\*\*|!!|\S"
)
_TYPESET = str.maketrans("\u2212\u00d7\u00b7\u22c5\u00f7\u2044", "-***//")
_ROOTS = {"√": "sqrt", "∛": "cbrt"}
_PRECEDENCE = {"+": 1, "-": 1, "*": 2, "/": 2, "sign": 3, "^": 4, "**": 4}
_IMPLICIT_TIMES = next(_TOKEN.finditer("*"))
_OPERATIONS: dict[str, Callable[[Form, Form], Form]] = {
    "+": Form.__add__,
    "-": Form.__sub__,
    "*": multiply,
    "/": divide,
    "^": power,
    "**": power,
}


class _Instruction(NamedTuple):
    """One step in postfix order: a token, and how many values it takes from the stack."""

    token: _Token
    operands: int

    @property
    def precedence(self) -> int:
        """How tightly an operator binds; 0 for an open bracket or call."""
        word = self.token[0]
        if word not in _PRECEDENCE and word not in _ROOTS:
            return 0
        if self.operands == 1:
            return _PRECEDENCE["sign"]
        return _PRECEDENCE[word]

    @property
    def is_sign(self) -> bool:
        """Whether it is a + or a - with nothing to its left."""
        return self.operands == 1 and self.token[0] in ("+", "-")


def parse(text: str) -> Form:
    """Return the form of an expression."""
    limits.EXPRESSION.check(len(text), "the expression")
    stack: list[Form] = []
    for token, count in _ShuntingYard(text.translate(_TYPESET)).postfix():
        first = len(stack) - count
        stack[first:] = [_evaluated(token, stack[first:])]
    return stack.pop()


def _evaluated(token: _Token, operands: list[Form]) -> Form:
    word = token[0]
    if token["number"]:
        mantissa, exponent = decimal_parts(token)
        return times_power(number(mantissa), 10, exponent)
    if token["mixed"]:
        units = rational(token["units"] or 0, "a number")
        return number(units + _typeset_value(token["part"]))
    if token["raised"]:
        return power(operands[0], number(_typeset_value(word)))
    if word in CONSTANTS:
        return CONSTANTS[word]
    if word in FUNCTIONS:
        return call(word, operands)
    if word in _ROOTS:
        return call(_ROOTS[word], operands)
    if word == "!":
        return call("factorial", operands)
    if len(operands) == 2:
        return _OPERATIONS[word](*operands)
    if word == "-":
        return -operands[0]
    return operands[0]


def _typeset_value(text: str) -> mpq:
    """Return the value of a superscript or of a sign such as ½."""
    return rational(unicodedata.normalize("NFKC", text).translate(_TYPESET), "a number")


class _ShuntingYard:
    """Puts a text in postfix order. An operator waits until one comes that binds less tightly."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = _TOKEN.finditer(text)
        self._output: list[_Instruction] = []
        # Operators, open brackets, and calls with their count of arguments so far.
        self._waiting: list[_Instruction] = []
        self._wants_value = True

    def postfix(self) -> list[_Instruction]:
        """Read the whole text, or raise DiceError at its first mistake."""
        for count, token in enumerate(self._tokens, 1):
            limits.TOKENS.check(count, "the expression")
            limits.NESTING.check(len(self._waiting), "the nesting of the expression")
            if self._wants_value:
                self._read_value(token)
            elif token["name"] or token[0] == "(" or token[0] in _ROOTS:
                _check_implicit_product(token, self._waiting)
                self._read_binary_operator(_IMPLICIT_TIMES)
                self._read_value(token)
            else:
                self._read_after_value(token)
        if self._wants_value:
            raise DiceError(f"{brief(self._text)} ends where a number should come")
        self._release_all()
        if self._waiting:
            raise DiceError(f"{brief(self._text)} has a bracket that is never closed")
        return self._output

    def _release(self, precedence: int) -> None:
        """Put out the waiting operators that bind at least so tightly."""
        while self._waiting and self._waiting[-1].precedence >= precedence:
            self._output.append(self._waiting.pop())

    def _release_all(self) -> None:
        """Put out the waiting operators, back to the last open bracket."""
        self._release(_PRECEDENCE["+"])

    def _read_value(self, token: _Token) -> None:
        word = token[0]
        if token["number"] or token["mixed"] or word in CONSTANTS:
            self._output.append(_Instruction(token, 0))
            self._wants_value = False
        elif word in FUNCTIONS:
            bracket = next(self._tokens, None)
            if bracket is None or bracket[0] != "(":
                raise DiceError(f"{word} needs brackets, as in {word}(2); got {brief(self._text)}")
            self._waiting.append(_Instruction(token, 1))
        elif word in ("(", "+", "-") or word in _ROOTS:
            self._waiting.append(_Instruction(token, 1))
        elif token["name"]:
            raise _unknown(word)
        else:
            raise _mistake(token, "a number")

    def _read_after_value(self, token: _Token) -> None:
        word = token[0]
        if word == "!!":
            raise DiceError(
                f"in {brief(self._text)}, n!! may be the double factorial n*(n-2)*... or (n!)!; "
                "write the one that you mean"
            )
        if word == "!" or token["raised"]:
            self._output.append(_Instruction(token, 1))
        elif word in _OPERATIONS:
            self._read_binary_operator(token)
        elif word == ",":
            self._read_comma(token)
        elif word == ")":
            self._read_closing_bracket(token)
        else:
            raise _mistake(token, "one of + - * / ^")

    def _read_binary_operator(self, token: _Token) -> None:
        precedence = _PRECEDENCE[token[0]]
        if _OPERATIONS[token[0]] is power:
            precedence += 1  # a power groups to the right, so it leaves an earlier power waiting
        self._release(precedence)
        self._waiting.append(_Instruction(token, 2))
        self._wants_value = True

    def _read_comma(self, token: _Token) -> None:
        self._release_all()
        if not self._waiting or not self._waiting[-1].token["name"]:
            raise _mistake(token, "one of + - * / ^ (the decimal sign is a point)")
        function, count = self._waiting[-1]
        self._waiting[-1] = _Instruction(function, count + 1)
        self._wants_value = True

    def _read_closing_bracket(self, token: _Token) -> None:
        self._release_all()
        if not self._waiting:
            raise _mistake(token, "one of + - * / ^ (no bracket is open)")
        opened = self._waiting.pop()
        if opened.token["name"]:
            self._output.append(opened)


def _check_implicit_product(token: _Token, waiting: list[_Instruction]) -> None:
    """Refuse a factor without a sign that may or may not belong to a divisor, exponent or root."""
    if token["name"] and token[0] not in CONSTANTS and token[0] not in FUNCTIONS:
        raise _unknown(token[0])
    for instruction in reversed(waiting):
        if instruction.is_sign:
            continue
        if instruction.token[0] in ("/", "^", "**", *_ROOTS):
            raise _ambiguous(instruction.token, token)
        return


def _ambiguous(operator: _Token, factor: _Token) -> DiceError:
    """Return the error that shows both readings of a text such as 1/2pi."""
    text = factor.string
    end = _end_of_factor(factor)
    before = text[: operator.end()]
    left = text[operator.end() : factor.start()].strip()
    right = text[factor.start() : end].strip()
    together = f"{before}({left}*{right}){text[end:]}"
    apart = f"{before}{left}*{right}{text[end:]}"
    return DiceError(
        f"{brief(text)} may mean {brief(together)} or {brief(apart)}; write the one that you mean"
    )


def _end_of_factor(first: _Token) -> int:
    """Return the place in the text at which the factor that starts with this token ends."""
    depth = 0
    for token in _TOKEN.finditer(first.string, first.start()):
        if token[0] == "(":
            depth += 1
        elif depth == 0 and token[0] in (")", "+", "-", "*", "/", ","):
            return token.start()
        elif token[0] == ")":
            depth -= 1
    return len(first.string)


def _mistake(token: _Token, expected: str) -> DiceError:
    return DiceError(
        f"expected {expected}, but found {brief(token[0])} "
        f"at character {token.start() + 1} of {brief(token.string)}"
    )


def _unknown(name: str) -> DiceError:
    near = difflib.get_close_matches(name[:40].lower(), [*CONSTANTS, *FUNCTIONS], 1)
    if near:
        hint = f"did you mean {near[0]}?"
    else:
        hint = "names are such as pi, e, sqrt, log and sin"
    return DiceError(f"unknown name {brief(name)}; {hint}")
