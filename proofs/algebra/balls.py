"""Enclose sympy's numbers in balls, and say what is certain about them."""

from collections.abc import Callable
from functools import reduce
from operator import add, mul

import sympy
from flint import acb, arb

from exactdice.arith.convert import to_ball
from exactdice.arith.precision import is_below, precision
from exactdice.arith.types import Exact

BITS = 400
_MORE_BITS = 4000

_FUNCTIONS = "exp log sin cos tan cot sec csc sinh cosh tanh coth gamma erf zeta".split()  # noqa: SIM905
_ARCS = {"atan": None, "asinh": None, "asin": 1, "acos": 1, "atanh": 1}  # real up to this size
_CONSTANTS: dict[Exact, Callable[[], acb]] = {
    sympy.pi: acb.pi,
    sympy.E: lambda: acb(1).exp(),
    sympy.I: lambda: acb(0, 1),
    sympy.GoldenRatio: lambda: (1 + acb(5).sqrt()) / 2,
    sympy.EulerGamma: lambda: acb(arb.const_euler()),
    sympy.Catalan: lambda: acb(arb.const_catalan()),
}


class Enclosure(sympy.Dummy):  # type: ignore[misc]
    """A number that is known only by a ball. To sympy it is a symbol, so it decides nothing."""

    ball: acb


def as_number(ball: acb) -> Exact:
    """Return what stands for a ball in an expression."""
    number = Enclosure()
    number.ball = ball
    return number


def is_number(value: Exact) -> bool:
    """Tell whether an expression has no symbols other than enclosures."""
    return all(isinstance(symbol, Enclosure) for symbol in value.free_symbols)


def _ball(value: Exact) -> acb:
    """Return a ball around a number, on sympy's branches. Raise ValueError if it is unknown."""
    name = type(value).__name__
    if value.is_Rational:
        return acb(to_ball(value))
    if isinstance(value, Enclosure):
        return value.ball
    if value in _CONSTANTS:
        return _CONSTANTS[value]()
    if (
        not value.args
        or getattr(sympy, name, None) is not type(value)
        or isinstance(value, sympy.Sum)
    ):
        raise ValueError(name)
    x, *others = parts = list(map(_ball, value.args))
    if value.is_Add or value.is_Mul:
        return reduce(add if value.is_Add else mul, parts)
    if value.is_Pow:
        return x ** (int(value.exp) if value.exp.is_Integer else others[0])
    if name == "binomial":
        return (x + 1).gamma() * (others[0] + 1).rgamma() * (x - others[0] + 1).rgamma()
    if name in ("Abs", "re", "im", "factorial"):
        return {
            "Abs": acb(abs(x)),
            "re": acb(x.real),
            "im": acb(x.imag),
            "factorial": (x + 1).gamma(),
        }[name]
    is_off_cut = not (x.real.contains(0) or x.imag.contains(0))
    is_plain = name in _ARCS and (
        is_off_cut or (x.imag.is_zero() and (_ARCS[name] is None or abs(x) < 1))
    )
    if others or not (name in _FUNCTIONS or is_plain):
        raise ValueError(name)
    result: acb = getattr(x, name)()
    return result


def ball_of(value: Exact, bits: int = BITS) -> acb | None:
    """Return a ball around a number, or None if one of its parts is unknown."""
    with precision(bits):
        try:
            return _ball(value)
        except (ValueError, TypeError, AttributeError, ZeroDivisionError):
            return None


def is_zero_at(value: Exact) -> bool | None:
    """Tell whether a number is 0 to 60 digits, or surely is not; None if it cannot be told."""
    if value.is_Rational:
        return bool(value == 0)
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


def sign_of(value: Exact) -> int | None:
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


def floor_of(value: Exact) -> Exact | None:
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


def is_below_one(ratio: Exact) -> bool | None:
    """Tell whether a number is below 1 in size."""
    real, imaginary = ratio.as_coeff_Add()
    if imaginary == 0 or (imaginary / sympy.I).is_Rational:
        return bool(real**2 + (imaginary / sympy.I) ** 2 < 1)
    sign = sign_of(1 - sympy.Abs(ratio, evaluate=False))
    if sign is None:
        return None
    return sign > 0
