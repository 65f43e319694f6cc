"""Exponentials, logarithms and the hyperbolic functions: their domains and exact values.

The exponential of a sum is split into a product, and the logarithm of a product into a sum. So exp
and log undo each other in the normal form. The other functions are written by those two.
"""

from collections.abc import Callable
from typing import TypeAlias

from gmpy2 import mpq

from exactdice import limits
from exactdice.errors import DiceError
from exactdice.reals.decide import (
    floor,
    likely_sign,
    simplified,
    size_bound,
)
from exactdice.reals.forms import ONE, ZERO, Form, atomic, number, total
from exactdice.reals.products import (
    checked_sign,
    divide,
    multiply,
    positive_factors,
    rational_power,
    sqrt,
)

Function: TypeAlias = Callable[[Form], Form]

PI = atomic("pi")
HALF = mpq(1, 2)


def check_size(x: Form, limit: limits.Limit, name: str) -> None:
    """Raise LimitError if the whole part of a function's argument has too many digits."""
    limit.check(limits.digits_in_bits(size_bound(x)), f"the argument of {name}")


def exp(x: Form) -> Form:
    """Return e**x, term by term, so that exp(2 + log(3)) is 3 * e**2."""
    check_size(x, limits.EXPONENT, "exp")
    result = ONE
    for monomial, c in x.terms.items():
        unit = Form({monomial: mpq(1)})
        base = unit.argument_of("log")
        if base is None:
            factor = atomic("exp", unit, c)
        else:
            factor = rational_power(base, c)
        result = multiply(result, factor)
    return result


def log(x: Form, base: Form | None = None) -> Form:
    """Return the logarithm, factor by factor, so that log(8) is 3 * log(2)."""
    if base is not None:
        scale = log(base)
        if scale == ZERO:
            raise DiceError("the base of a logarithm cannot be 1")
        return divide(log(x), scale)
    if checked_sign(x, "the argument of log") <= 0:
        raise DiceError("log needs a positive number")
    terms = []
    for atom, exponent in positive_factors(x):
        logarithm = atom.argument_of("exp")
        if logarithm is None:
            logarithm = atomic("log", atomic(atom.name, atom.argument))
        terms.append(logarithm.scaled(exponent))
    return total(terms)


def power(base: Form, exponent: Form) -> Form:
    """Return base**exponent."""
    exponent = simplified(exponent)
    if exponent.is_rational:
        return rational_power(base, exponent.constant)
    sign = checked_sign(base, "the base of a power")
    if sign < 0:
        whole = mpq(floor(exponent))  # undecided, if the exponent may be a whole number
        part = exponent - number(whole)
        if checked_sign(part, "the exponent's distance from a whole number") != 0:
            raise DiceError("a negative number has no real power with this exponent")
        return rational_power(base, whole)
    if sign == 0:
        return rational_power(ZERO, mpq(checked_sign(exponent, "the exponent of 0")))
    return exp(multiply(exponent, log(simplified(base))))


def absolute(x: Form) -> Form:
    """Return |x|."""
    return x.scaled(checked_sign(x, "the argument of abs"))


def cbrt(x: Form) -> Form:
    """Return the real cube root, which has the sign of x."""
    sign = checked_sign(x, "the number under a root")
    return rational_power(x.scaled(sign), mpq(1, 3)).scaled(sign)


def sinh(x: Form) -> Form:
    """Return (e**x - e**-x) / 2."""
    return (exp(x) - exp(-x)).scaled(HALF)


def cosh(x: Form) -> Form:
    """Return (e**x + e**-x) / 2."""
    return (exp(x) + exp(-x)).scaled(HALF)


def tanh(x: Form) -> Form:
    """Return +-(1 - a small part), so that the nines of a large argument are known."""
    sign = likely_sign(x)
    small_part = divide(number(2), exp(x.scaled(2 * sign)) + ONE)
    return (ONE - small_part).scaled(sign)


def asinh(x: Form) -> Form:
    """Return log(x + sqrt(x**2 + 1)). It is odd, and on the positive side nothing cancels."""
    sign = likely_sign(x)
    root = sqrt(multiply(x, x) + ONE)
    return log(simplified(x.scaled(sign) + root)).scaled(sign)


def acosh(x: Form) -> Form:
    """Return log(x + sqrt(x**2 - 1))."""
    if checked_sign(x - ONE, "the distance from 1 in acosh") < 0:
        raise DiceError("acosh needs a number that is at least 1")
    return log(simplified(x + sqrt(multiply(x, x) - ONE)))


def atanh(x: Form) -> Form:
    """Return (log(1 + x) - log(1 - x)) / 2."""
    if checked_sign(ONE - multiply(x, x), "the distance from 1 in atanh") <= 0:
        raise DiceError("atanh needs a number strictly between -1 and 1")
    return (log(ONE + x) - log(ONE - x)).scaled(HALF)
