"""Exponentials, logarithms and the hyperbolic functions: their domains and exact values."""

from collections.abc import Callable

from gmpy2 import mpq

from exactdice import limits
from exactdice.errors import DiceError
from exactdice.reals.decide import (
    floor,
    leans_negative,
    settled,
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

Function = Callable[[Form], Form]

PI = atomic("pi")
HALF = mpq(1, 2)


def argument_of(x: Form, name: str) -> Form | None:
    """Return y, if x is name(y)."""
    atom = x.sole_atom()
    return atom.argument if atom is not None and atom.name == name else None


def check_size(x: Form, limit: limits.Limit, name: str) -> None:
    limit.check(size_bound(x) * 3 // 10, f"the argument of {name}")


def exp(x: Form) -> Form:
    """Return e**x, term by term, so that exp(2 + log(3)) is 3 * e**2."""
    check_size(x, limits.EXPONENT, "exp")
    result = ONE
    for monomial, c in x.terms.items():
        unit = Form({monomial: mpq(1)})
        base = argument_of(unit, "log")
        result = multiply(result, rational_power(base, c) if base else atomic("exp", unit, c))
    return result


def log(x: Form, base: Form | None = None) -> Form:
    """Return the logarithm, factor by factor, so that log(8) is 3 * log(2)."""
    if base is not None:
        if not (scale := log(base)).terms:
            raise DiceError("the base of a logarithm cannot be 1")
        return divide(log(x), scale)
    if checked_sign(x, "the argument of log") <= 0:
        raise DiceError("log needs a positive number")
    terms = []
    for atom, exponent in positive_factors(x):
        if atom.name == "exp":
            terms.append(atom.argument.scaled(exponent))
        else:
            terms.append(atomic("log", atomic(atom.name, atom.argument)).scaled(exponent))
    return total(terms)


def power(base: Form, exponent: Form) -> Form:
    """Return base**exponent."""
    exponent = settled(exponent)
    if exponent.is_rational:
        return rational_power(base, exponent.constant)
    side = checked_sign(base, "the base of a power")
    if side < 0:
        whole = mpq(floor(exponent))  # undecided, if the exponent may be a whole number
        if checked_sign(exponent - number(whole), "the exponent's distance from a whole number"):
            raise DiceError("a negative number has no real power with this exponent")
        return rational_power(base, whole)
    if side == 0:
        return rational_power(ZERO, mpq(checked_sign(exponent, "the exponent of 0")))
    return exp(multiply(exponent, log(settled(base))))


def absolute(x: Form) -> Form:
    """Return |x|."""
    return x.scaled(checked_sign(x, "the argument of abs"))


def cbrt(x: Form) -> Form:
    side = checked_sign(x, "the number under a root")
    return rational_power(x.scaled(side), mpq(1, 3)).scaled(side)


def sinh(x: Form) -> Form:
    return (exp(x) - exp(-x)).scaled(HALF)


def cosh(x: Form) -> Form:
    return (exp(x) + exp(-x)).scaled(HALF)


def tanh(x: Form) -> Form:
    """Return +-(1 - a small part), so that the nines of a large argument are known."""
    side = -1 if leans_negative(x) else 1
    return (ONE - divide(number(2), exp(x.scaled(2 * side)) + ONE)).scaled(side)


def asinh(x: Form) -> Form:
    side = -1 if leans_negative(x) else 1
    return log(settled(x.scaled(side) + sqrt(multiply(x, x) + ONE))).scaled(side)


def acosh(x: Form) -> Form:
    if checked_sign(x - ONE, "the distance from 1 in acosh") < 0:
        raise DiceError("acosh needs a number that is at least 1")
    return log(settled(x + sqrt(multiply(x, x) - ONE)))


def atanh(x: Form) -> Form:
    if checked_sign(ONE - multiply(x, x), "the distance from 1 in atanh") <= 0:
        raise DiceError("atanh needs a number strictly between -1 and 1")
    return (log(ONE + x) - log(ONE - x)).scaled(HALF)
