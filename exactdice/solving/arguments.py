"""What `solve` and `maximize` are given, checked once, and how their messages name numbers."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from gmpy2 import mpq

from exactdice.arith.convert import is_sympy, to_sympy
from exactdice.arith.inputs import infinity, is_number, rational, without_floats
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.errors import DiceError, UndecidedError
from exactdice.reals import Real, readable

_FIGURES = 12
_SHORT_BITS = 64  # a longer fraction is named by its first figures
_LISTED = 10


class Range(NamedTuple):
    """A closed range. An end that is None is infinite."""

    low: mpq | None
    high: mpq | None

    def holds(self, x: Fraction | Real) -> bool:
        """Tell whether a number lies in the range."""
        if self.low is not None and Real(x) < self.low:
            return False
        return self.high is None or Real(x) <= self.high

    def ends(self, subject: str) -> tuple[mpq, mpq]:
        """Return the ends, which must be finite for this subject."""
        if self.low is None or self.high is None:
            raise DiceError(f"{subject} needs a range with finite ends")
        return self.low, self.high

    def __str__(self) -> str:
        low = "-inf"
        high = "inf"
        if self.low is not None:
            low = number_text(self.low)
        if self.high is not None:
            high = number_text(self.high)
        return f"from {low} to {high}"


def checked_range(between: object) -> Range:
    """Return the user's pair of ends."""
    if not isinstance(between, tuple | list) or len(between) != 2:
        raise DiceError(f"between must be a pair of numbers such as (0, 1), got {brief(between)}")
    low = _end(between[0], -math.inf)
    high = _end(between[1], math.inf)
    if low is not None and high is not None and low >= high:
        raise DiceError(f"the first end of between must be below the second, got {brief(between)}")
    return Range(low, high)


def _end(given: object, unbounded: float) -> mpq | None:
    if infinity(given) == unbounded:
        return None
    return rational(given, "an end of between")


def checked_expression(given: object, name: str) -> Expression:
    """Return a number or a sympy expression as an expression without floats."""
    import sympy

    from exactdice.waiting.sum_over_roots import SumOverRoots

    if is_number(given):
        return to_sympy(rational(given, name))
    if isinstance(given, sympy.Poly):
        given = given.as_expr()
    if isinstance(given, sympy.Lambda):
        given = given.expr
    if not is_sympy(given) or not isinstance(given, sympy.Expr) or given.is_Matrix:
        raise DiceError(f"{name} must be a sympy expression in one symbol, got {brief(given)}")
    if given.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
        raise DiceError(f"{name} is infinite or undefined: {brief(given)}")
    expression = without_floats(given, f"a number in {name}")
    return expression.xreplace({part: part.doit() for part in expression.atoms(SumOverRoots)})


def only_symbol(expression: Expression) -> Expression:
    """Return the one symbol of an expression."""
    symbols = sorted(expression.free_symbols, key=str)
    if not symbols:
        raise DiceError("the expression is a constant: it has no symbol to look for")
    if len(symbols) > 1:
        names = ", ".join(map(str, symbols))
        raise DiceError(f"the expression has the symbols {names}; substitute all but one")
    return symbols[0]


def number_text(x: mpq | Fraction | Real) -> str:
    """Return a short fraction as it is, and any other number by its first figures."""
    if not isinstance(x, Real) and x.denominator.bit_length() <= _SHORT_BITS:
        return brief(x)
    try:
        return readable(Real(x), _FIGURES)
    except UndecidedError as error:
        return error.prefix + "?"


def listing(numbers: Sequence[Fraction | Real]) -> str:
    """Return the first few numbers, for a message."""
    texts = [number_text(x) for x in numbers[:_LISTED]]
    if len(numbers) > _LISTED:
        texts.append(f"and {len(numbers) - _LISTED:,} more")
    return ", ".join(texts)
