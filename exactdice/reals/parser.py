"""Our own small grammar for numbers. No text is ever run as code.

    sum     = term (("+" | "-") term)*
    term    = signed (("*" | "/") signed | signed)*
    signed  = ("+" | "-" | "√") signed | primary ("!" | superscript)* (("^" | "**") signed)?
    primary = number | constant | function "(" sum ("," sum)* ")" | "(" sum ")"

A factor without a sign before it cannot be a number, nor follow a divisor, an exponent or a root.

The text is first put in postfix order by the shunting-yard method. So a mistake is found before
any arithmetic is done, and deep brackets need no recursion.
"""

import difflib
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.inputs import DECIMAL, decimal_parts, rational
from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.reals.exponentials import power
from exactdice.reals.forms import Form, number
from exactdice.reals.products import divide, multiply, times_power
from exactdice.reals.vocabulary import CONSTANTS, FUNCTIONS, call

_VULGAR, _RAISED = "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞", "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    rf"(?P<mixed>(?:(?P<units>[0-9]+) ?)?(?P<part>[{_VULGAR}]))|(?P<number>{DECIMAL})"
    rf"|(?P<raised>⁻?[{_RAISED}]+)|(?P<name>π|[^\W\dπ{_VULGAR}{_RAISED}][^\Wπ{_VULGAR}{_RAISED}]*)"
    r"|\*\*|!!|\S"
)
_TYPESET = str.maketrans("\u2212\u00d7\u00b7\u22c5\u00f7\u2044", "-***//")
_ROOTS = {"√": "sqrt", "∛": "cbrt"}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, "sign": 3, "^": 4, "**": 4}
_UNWRITTEN = next(_TOKEN.finditer("*"))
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
        if self.token[0] not in (*_BINDING, *_ROOTS):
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
        elif token["mixed"]:
            stack.append(number(rational(token["units"] or 0, "a number") + _small(token["part"])))
        elif token["raised"]:
            stack.append(power(operands[0], number(_small(token[0]))))
        elif token["name"]:
            stack.append(call(token[0], operands) if operands else CONSTANTS[token[0]])
        elif token[0] in ("!", *_ROOTS):
            stack.append(call(_ROOTS.get(token[0], "factorial"), operands))
        elif count == 1:
            stack.append(-operands[0] if token[0] == "-" else operands[0])
        else:
            stack.append(_OPERATIONS[token[0]](*operands))
    return stack.pop()


def _small(text: str) -> mpq:
    """Return the value of a superscript or of a sign such as ½."""
    return rational(unicodedata.normalize("NFKC", text).translate(_TYPESET), "a number")


def _postfix(text: str) -> Iterator[_Step]:
    waiting: list[_Step] = []  # operators, open brackets and calls with their count of arguments
    wants_value = True
    tokens = _TOKEN.finditer(text)
    for count, token in enumerate(tokens, 1):
        limits.TOKENS.check(count, "the expression")
        limits.NESTING.check(len(waiting), "the nesting of the expression")
        word = token[0]
        if not wants_value and (token["name"] or word in ("(", *_ROOTS)):
            _check_product(token, waiting)
            while waiting and waiting[-1].binding >= _BINDING["*"]:
                yield waiting.pop()
            waiting.append(_Step(_UNWRITTEN, 2))
            wants_value = True
        if wants_value:
            if token["number"] or token["mixed"] or word in CONSTANTS:
                wants_value = False
                yield _Step(token, 0)
            elif word in FUNCTIONS and ((bracket := next(tokens, None)) and bracket[0]) != "(":
                raise DiceError(f"{word} needs brackets, as in {word}(2); got {brief(text)}")
            elif word in FUNCTIONS or word in ("(", "+", "-", *_ROOTS):
                waiting.append(_Step(token, 1))
            else:
                raise _unknown(word) if token["name"] else _mistake(token, "a number")
            continue
        if word == "!!":
            raise DiceError(
                f"in {brief(text)}, n!! may be the double factorial n*(n-2)*... or (n!)!; "
                "write the one that you mean"
            )
        if word == "!" or token["raised"]:
            yield _Step(token, 1)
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


def _check_product(token: re.Match[str], waiting: list[_Step]) -> None:
    """Refuse a factor without a sign that may or may not belong to a divisor, exponent or root."""
    if token["name"] and token[0] not in (*CONSTANTS, *FUNCTIONS):
        raise _unknown(token[0])
    signs = (step for step in reversed(waiting) if step.operands > 1 or step.token[0] not in "+-")
    last = next(signs, None)
    if last is None or last.token[0] not in ("/", "^", "**", *_ROOTS):
        return
    text, start, middle, depth = token.string, last.token.end(), token.start(), 0
    end = len(text)
    for later in _TOKEN.finditer(text, middle):
        depth += (later[0] == "(") - (later[0] == ")")
        if depth < 0 or (not depth and later[0] in ("+", "-", "*", "/", ",")):
            end = later.start()
            break
    left, right = text[start:middle].strip(), text[middle:end].strip()
    raise DiceError(
        f"{brief(text)} may mean {brief(f'{text[:start]}({left}*{right}){text[end:]}')} or "
        f"{brief(f'{text[:start]}{left}*{right}{text[end:]}')}; write the one that you mean"
    )


def _mistake(token: re.Match[str], expected: str) -> DiceError:
    return DiceError(
        f"expected {expected}, but found {brief(token[0])} "
        f"at character {token.start() + 1} of {brief(token.string)}"
    )


def _unknown(name: str) -> DiceError:
    near = difflib.get_close_matches(name[:40].lower(), [*CONSTANTS, *FUNCTIONS], 1)
    hint = f"did you mean {near[0]}?" if near else "names are such as pi, e, sqrt, log and sin"
    return DiceError(f"unknown name {brief(name)}; {hint}")
