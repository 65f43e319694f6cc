"""Solve f(x) = target for the one x in a range.

A rational function is solved by exact algebra, and any other expression by interval arithmetic.
Both find every root, so the answer is known to be the only one. Of a Python function, only a change
of sign can be found.
"""

from collections.abc import Callable
from fractions import Fraction

from exactdice.arith.convert import is_sympy
from exactdice.arith.inputs import Number, is_number, rational
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.errors import DiceError, LimitError
from exactdice.reals import Real, resolved
from exactdice.solving.arguments import (
    Range,
    checked_expression,
    checked_range,
    listing,
    only_symbol,
)
from exactdice.solving.polynomial_roots import roots_in
from exactdice.solving.rational_form import rational_form
from exactdice.solving.subdivision import all_roots
from exactdice.solving.user_function import UserFunction, root_of_function


def solve(
    f: Expression | Callable[[Fraction], object],
    equals: Number = 0,
    *,
    between: tuple[Number, Number],
) -> Fraction | Real:
    """Return the x in a range at which f is `equals`, as a Fraction or with certain digits.

    Args:
        f: A sympy expression in one symbol, which must have just one root in the range. Or a
            function that takes a Fraction and gives a Fraction or a Real. It must be on opposite
            sides of `equals` at the ends, and the answer is a place at which it changes sides.
        equals: A number, text such as "3/4" or "50%", or an expression in the same symbol.
        between: The ends of the range, which count too. For a rational function, they may be
            infinite.

    Raises:
        DiceError: If there is no root, or several, which the message lists. If the function fails,
            gives a float, or is on the same side at both ends.
        UndecidedError: If it cannot be certified that no root is missed.
        LimitError: If the expression is too large.

    Examples:
        From deuce, a player who wins a point with the chance p wins the game with this chance.

        >>> import sympy
        >>> p = sympy.Symbol("p")
        >>> deuce = p**2 / (p**2 + (1 - p) ** 2)
        >>> solve(deuce, "80%", between=(0, 1))
        Fraction(2, 3)
        >>> solve(deuce, "3/4", between=(0, 1)).to_sympy()
        3/2 - sqrt(3)/2
        >>> solve(lambda x: x**3, 2, between=(1, 2)).decimal(10)
        '1.2599210498'
    """
    within = checked_range(between)
    if callable(f) and not is_sympy(f):
        low, high = within.ends("a Python function")
        return root_of_function(UserFunction(f, _number(equals)), low, high)
    if not (is_sympy(f) or is_number(f)):
        raise DiceError(f"f must be a sympy expression or a function of a Fraction, got {brief(f)}")
    difference = _difference(f, equals)
    symbol = only_symbol(difference)
    roots = _roots(difference, within)
    if not roots:
        raise DiceError(f"no {symbol} {within} solves the equation")
    if len(roots) > 1:
        raise DiceError(
            f"{len(roots):,} values of {symbol} {within} solve the equation: {listing(roots)}; "
            "narrow between to one of them"
        )
    return roots[0]


def _number(equals: Number) -> Real:
    if is_sympy(equals) and equals.free_symbols:
        raise DiceError(f"for a Python function, equals must be a number, got {brief(equals)}")
    if is_number(equals):
        return Real(rational(equals, "equals"))
    if not (isinstance(equals, Real | str) or is_sympy(equals)):
        raise DiceError(f"equals must be a number or an expression, got {brief(equals)}")
    return Real(equals)


def _difference(f: object, equals: Number) -> Expression:
    """Return f - equals, unsimplified, so that a divisor of both sides is not lost."""
    import sympy

    if isinstance(f, sympy.Equality):
        raise DiceError("give the two sides of an equation as f and equals: solve(left, right)")
    if not is_sympy(equals):
        equals = resolved(_number(equals)).to_sympy()
    left = checked_expression(f, "f")
    right = checked_expression(equals, "equals")
    return sympy.Add(left, sympy.Mul(-1, right, evaluate=False), evaluate=False)


def _roots(difference: Expression, within: Range) -> list[Fraction | Real]:
    """Return every root in the range, in rising order."""
    try:
        form = rational_form(difference)
    except LimitError:
        if within.low is None or within.high is None:
            raise
        form = None  # a power such as (1 - p)**10**6 needs no expanding
    if form is None:
        low, high = within.ends("an expression that is no rational function")
        return all_roots(difference, low, high)
    if form.numerator.is_zero():
        raise DiceError("the two sides are equal wherever they are defined, so all values solve it")
    roots = roots_in(form.numerator, within)
    return [root.x for root in roots if not form.is_undefined_at(root.factor)]
