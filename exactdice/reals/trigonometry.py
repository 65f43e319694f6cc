"""The trigonometric functions and their inverses: their domains and exact values."""

from gmpy2 import mpq

from exactdice import limits
from exactdice.errors import DiceError
from exactdice.reals.balls import enclose
from exactdice.reals.decide import (
    guess_rational,
    is_proved_zero,
    leans_negative,
)
from exactdice.reals.exponentials import HALF, PI, Function, argument_of, check_size
from exactdice.reals.forms import ONE, ZERO, Form, atomic, number
from exactdice.reals.products import (
    checked_sign,
    divide,
    multiply,
    sqrt,
)


def _cos_pi(turn: mpq) -> Form:
    """Return cos(pi * turn)."""
    turn = abs((turn + 1) % 2 - 1)
    if turn > HALF:
        return -_cos_pi(1 - turn)
    squares = {0: 1, mpq(1, 6): mpq(3, 4), mpq(1, 4): HALF, mpq(1, 3): mpq(1, 4), HALF: 0}
    return sqrt(number(squares[turn])) if turn in squares else atomic("cos_pi", turn)


def _wave(x: Form, quarters: int) -> Form:
    """Return cos(x + quarters * pi/2), with whole quarter turns taken out of x."""
    [pi] = PI.terms
    turn = x.terms.get(pi, mpq(0))
    if x == PI.scaled(turn):
        return _cos_pi(turn + quarters * HALF)
    if (2 * turn).denominator == 1:
        x, quarters = x - PI.scaled(turn), quarters + int(2 * turn)
    if leans_negative(x):
        x, quarters = -x, -quarters
    check_size(x, limits.GAMMA, "a trigonometric function")
    value = _of_angle("sin" if quarters % 2 else "cos", x)
    return -value if quarters % 4 in (1, 2) else value


def _of_angle(name: str, x: Form) -> Form:
    """Return sin(x) or cos(x). If x is an arc, they follow from its triangle."""
    if (sine := argument_of(x, "asin")) is not None:
        return sine if name == "sin" else sqrt(ONE - multiply(sine, sine))
    if (slope := argument_of(x, "atan")) is not None:
        return divide(slope if name == "sin" else ONE, sqrt(ONE + multiply(slope, slope)))
    return atomic(name, x)


def sin(x: Form) -> Form:
    return _wave(x, -1)


def cos(x: Form) -> Form:
    return _wave(x, 0)


def tan(x: Form) -> Form:
    return argument_of(x, "atan") or divide(sin(x), cos(x))


def _arc(name: str, x: Form, residual: Function) -> Form:
    """Return name(x). If it looks like a simple angle whose residual is provably 0, it is that."""
    angle = atomic(name, x)
    turn = guess_rational(divide(angle, PI), 240) if x.is_algebraic and x.terms else None
    if turn is not None and is_proved_zero(residual(PI.scaled(turn))):
        return PI.scaled(turn)
    return angle


def asin(x: Form) -> Form:
    if leans_negative(x):
        return -_asin_of_positive(-x)
    return _asin_of_positive(x)


def _asin_of_positive(x: Form) -> Form:
    sides = [
        checked_sign(ONE + x.scaled(s), "the distance from 1 in asin or acos") for s in (1, -1)
    ]
    if min(sides) < 0:
        raise DiceError("asin and acos need a number from -1 to 1")
    if not x.terms or 0 in sides:
        return PI.scaled((sides[0] - sides[1]) * HALF)
    angle = argument_of(x, "sin")
    if angle is not None and abs(enclose(angle, 64)) < 1.5:
        return angle
    return _arc("asin", x, lambda angle: sin(angle) - x)


def acos(x: Form) -> Form:
    return PI.scaled(HALF) - asin(x)


def atan(x: Form) -> Form:
    if not x.terms:
        return ZERO
    side = -1 if leans_negative(x) else 1
    slope = x.scaled(side)
    return _arc("atan", slope, lambda a: sin(a) - multiply(slope, cos(a))).scaled(side)
