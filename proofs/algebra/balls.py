"""Enclose sympy's numbers in balls, and say what is certain about them.

sympy compares and rounds an irrational number by floats. Here it becomes a ball of Arb, a middle
and a radius that surely hold it. A question that the ball leaves open is asked once more at a
higher precision, and then answered with None.
"""

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from typing import cast

import sympy
from flint import acb, arb, fmpq_poly, fmpz_poly

from exactdice.arith.convert import to_ball
from exactdice.arith.precision import is_below, precision
from exactdice.arith.types import Expression

BITS = 400
_MORE_BITS = 4000

_CONSTANTS: dict[Expression, Callable[[], acb]] = {
    sympy.pi: acb.pi,
    sympy.E: lambda: acb(1).exp(),
    sympy.I: lambda: acb(0, 1),
    sympy.GoldenRatio: lambda: (1 + acb(5).sqrt()) / 2,
    sympy.EulerGamma: lambda: acb(arb.const_euler()),
    sympy.Catalan: lambda: acb(arb.const_catalan()),
}

# Functions of one argument on which Arb and sympy agree everywhere.
_FUNCTIONS: dict[type, Callable[[acb], acb]] = {
    sympy.Abs: lambda x: acb(abs(x)),
    sympy.re: lambda x: acb(x.real),
    sympy.im: lambda x: acb(x.imag),
    sympy.exp: acb.exp,
    sympy.log: acb.log,
    sympy.sin: acb.sin,
    sympy.cos: acb.cos,
    sympy.tan: acb.tan,
    sympy.cot: acb.cot,
    sympy.sec: acb.sec,
    sympy.csc: acb.csc,
    sympy.sinh: acb.sinh,
    sympy.cosh: acb.cosh,
    sympy.tanh: acb.tanh,
    sympy.coth: acb.coth,
    sympy.factorial: lambda x: (x + 1).gamma(),
    sympy.gamma: acb.gamma,
    sympy.erf: acb.erf,
    sympy.zeta: acb.zeta,
}

# These have branch cuts on one of the axes, where Arb and sympy may take different sides.
_INVERSE_FUNCTIONS: dict[type, Callable[[acb], acb]] = {
    sympy.atan: acb.atan,
    sympy.asinh: acb.asinh,
    sympy.asin: acb.asin,
    sympy.acos: acb.acos,
    sympy.atanh: acb.atanh,
}
_CUT_ON_IMAGINARY_AXIS = (sympy.atan, sympy.asinh)  # the others are cut where x is real, |x| >= 1


class Enclosure(sympy.Dummy):
    """A number that is known only by a ball. To sympy it is a symbol, so it decides nothing."""

    ball: acb


def as_number(ball: acb) -> Enclosure:
    """Return what stands for a ball in an expression."""
    number = Enclosure()
    number.ball = ball
    return number


def is_number(value: Expression) -> bool:
    """Tell whether an expression has no symbols other than enclosures."""
    return all(isinstance(symbol, Enclosure) for symbol in value.free_symbols)


def ball_of(value: Expression, bits: int = BITS) -> acb | None:
    """Return a ball around a number, or None if one of its parts is unknown."""
    with precision(bits):
        try:
            return _enclose(value)
        except (ValueError, TypeError, AttributeError, ZeroDivisionError):
            return None


def _enclose(value: Expression) -> acb:
    """Return a ball around a number, on sympy's branches. Raise ValueError if it is unknown."""
    if value.is_Rational:
        return acb(to_ball(value))
    if isinstance(value, Enclosure):
        return value.ball
    if value in _CONSTANTS:
        return _CONSTANTS[value]()
    kind = type(value)  # and no subclass, which may mean something else
    if kind is sympy.Add:
        return reduce(add, map(_enclose, value.args))
    if kind is sympy.Mul:
        return reduce(mul, map(_enclose, value.args))
    if kind is sympy.Pow:
        base, exponent = value.args
        if exponent.is_Integer:
            return _enclose(base) ** int(exponent)
        return _enclose(base) ** _enclose(exponent)
    if kind is sympy.binomial:
        n, k = map(_enclose, value.args)
        return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma()
    if kind in _FUNCTIONS and len(value.args) == 1:
        return _FUNCTIONS[kind](_enclose(value.args[0]))
    if kind in _INVERSE_FUNCTIONS:
        argument = _enclose(value.args[0])
        if _is_off_cuts(kind, argument):
            return _INVERSE_FUNCTIONS[kind](argument)
    raise ValueError(kind.__name__)


def _is_off_cuts(inverse_function: type, argument: acb) -> bool:
    if not argument.real.contains(0) and not argument.imag.contains(0):
        return True
    if not argument.imag.is_zero():
        return False
    return inverse_function in _CUT_ON_IMAGINARY_AXIS or abs(argument) < 1


def complex_roots(polynomial: fmpz_poly | fmpq_poly) -> list[tuple[acb, int]]:
    """Return an isolating ball for each root, with its order, at the current precision."""
    return cast(list[tuple[acb, int]], polynomial.complex_roots())  # FLINT's stubs omit the orders


def is_zero_at(value: Expression) -> bool | None:
    """Tell whether a number is 0 to 60 digits, or surely is not; None if it cannot be told."""
    if value.is_Rational:
        return value == 0
    for bits in (BITS, _MORE_BITS):
        ball = ball_of(value, bits)
        if ball is None:
            return None
        if ball.is_finite() and not ball.contains(0):
            return False
        with precision(bits):
            if is_below(abs(ball), -bits // 2):
                return True
    return None


def sign_of(value: Expression) -> int | None:
    """Return the sign of a real number; None if it is not real, or the sign is not certain."""
    if value.is_Rational:
        return int(sympy.sign(value))
    for bits in (BITS, _MORE_BITS):
        ball = ball_of(value, bits)
        if ball is None or not ball.imag.is_zero():
            return None
        if ball.real > 0:
            return 1
        if ball.real < 0:
            return -1
    return None


def floor_of(value: Expression) -> Expression | None:
    """Return the floor of a real number, or None if it is not certain."""
    for bits in (BITS, _MORE_BITS):
        ball = ball_of(value, bits)
        if ball is None or not is_below(ball.real, _MORE_BITS):
            return None
        with precision(bits):
            whole = ball.real.floor().unique_fmpz()
        if whole is not None:
            return sympy.Integer(int(whole))
    return None


def is_below_one(ratio: Expression) -> bool | None:
    """Tell whether a number is below 1 in size; None if that is not certain."""
    real, rest = ratio.as_coeff_Add()
    imaginary = rest / sympy.I
    if imaginary.is_Rational:
        return bool(real**2 + imaginary**2 < 1)
    sign = sign_of(1 - sympy.Abs(ratio, evaluate=False))
    if sign is None:
        return None
    return sign > 0
