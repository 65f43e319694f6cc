"""What counts as settled. Each test says True only with a proof; False means "not shown"."""

import itertools
from collections.abc import Iterator

import sympy

from exactdice.arith.convert import Exact, to_sympy
from exactdice.arith.reading import rational, without_floats
from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.reals import Real

_TRIED = ("0", "1", "2", "3", "-1", "1/2", "5", "-2", "4", "7/3", "-1/3", "6", "11", "-7/2", "12")
_MOST_CASES = 60


def expression(value: Exact) -> Exact:
    """Return a sympy expression without floats. Text is read as a number only, never run."""
    if not isinstance(value, sympy.Basic):
        return to_sympy(rational(value, "a term that is not a sympy expression"))
    if not isinstance(value, sympy.Expr) or value.is_Matrix:
        raise DiceError(f"expected one expression for a number, got {brief(value)}")
    return without_floats(value, "a number")


def is_zero(difference: Exact) -> bool:
    """Tell whether exact rewriting makes the expression 0, wherever it is defined."""
    if difference.has(sympy.nan, sympy.zoo):
        return False
    if difference.is_rational_function():
        return bool(sympy.cancel(difference) == 0 or sympy.simplify(difference) == 0)
    value = difference.doit()
    return bool(sympy.cancel(sympy.expand(value)) == 0 or sympy.simplify(value) == 0)


def is_positive(value: Exact, *, or_zero: bool = False) -> bool:
    """Tell whether the assumptions on the symbols force the sign."""
    forms = (rewrite(value) for rewrite in (sympy.factor, sympy.cancel, sympy.expand))
    return any(form.is_nonnegative if or_zero else form.is_positive for form in forms)


def cases(*values: Exact) -> Iterator[dict[Exact, Exact]]:
    """Yield rational values for the symbols, within their assumptions, simplest first."""
    symbols = sorted(set().union(*(value.free_symbols for value in values)), key=str)
    choices = [
        [x for x in map(sympy.Rational, _TRIED) if sympy.check_assumptions(x, symbol)]
        for symbol in symbols
    ]
    if not all(choices):
        return
    corner = itertools.islice(itertools.product(*(each[:3] for each in choices)), _MOST_CASES // 2)
    # The corner has equal and small values; the strides give each symbol a different one.
    strides = (
        tuple(each[(k + j * (1 + k // len(each))) % len(each)] for j, each in enumerate(choices))
        for k in range(_MOST_CASES // 2)
    )
    for point in dict.fromkeys([*corner, *strides]):
        yield dict(zip(symbols, point, strict=True))


def sign_at(value: Exact, case: dict[Exact, Exact]) -> int | None:
    """Return the certain sign in one case, or None if it is undefined or cannot be told."""
    try:
        number = Real(value.subs(case).doit())
        return (number > 0) - (number < 0)
    except (DiceError, ZeroDivisionError):
        return None
