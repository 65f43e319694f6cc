"""The trigonometric functions and their inverses: their domains and exact values.

Sine and cosine are one function, cos(x + k * pi/2). At a rational multiple of pi it is algebraic,
so ties among such values can be proved. An inverse function guesses a rational multiple of pi from
a ball, and takes it only if the guess is then proved.
"""

from gmpy2 import mpq

from exactdice import limits
from exactdice.errors import DiceError
from exactdice.reals.balls import enclose
from exactdice.reals.decide import (
    guess_rational,
    is_proved_zero,
    likely_sign,
)
from exactdice.reals.exponentials import HALF, PI, Function, check_size
from exactdice.reals.forms import ONE, ZERO, Form, atomic, number
from exactdice.reals.products import (
    checked_sign,
    divide,
    multiply,
    sqrt,
)

_LARGEST_DENOMINATOR = 240  # of the multiples of pi that an inverse function recognises
_SQUARED_COSINES = {  # r: cos(pi * r)**2
    mpq(0): mpq(1),
    mpq(1, 6): mpq(3, 4),
    mpq(1, 4): mpq(1, 2),
    mpq(1, 3): mpq(1, 4),
    mpq(1, 2): mpq(0),
}


def _cos_pi(r: mpq) -> Form:
    """Return cos(pi * r)."""
    r = abs((r + 1) % 2 - 1)  # from 0 to 1, since the cosine is even and periodic
    if r > HALF:
        return -_cos_pi(1 - r)
    if r in _SQUARED_COSINES:
        return sqrt(number(_SQUARED_COSINES[r]))
    return atomic("cos_pi", r)


def _shifted_cosine(x: Form, quarters: int) -> Form:
    """Return cos(x + quarters * pi/2), with whole quarter turns taken out of x."""
    [pi] = PI.terms
    r = x.terms.get(pi, mpq(0))
    if x == PI.scaled(r):
        return _cos_pi(r + quarters * HALF)
    if (2 * r).denominator == 1:
        x -= PI.scaled(r)
        quarters += int(2 * r)
    if likely_sign(x) < 0:
        x = -x
        quarters = -quarters
    check_size(x, limits.GAMMA, "a trigonometric function")
    match quarters % 4:
        case 0:
            return _cosine(x)
        case 1:
            return -_sine(x)
        case 2:
            return -_cosine(x)
    return _sine(x)


def _sine(angle: Form) -> Form:
    """Return the sine of a reduced angle. For asin(y) or atan(y), it follows from a triangle."""
    sine = angle.argument_of("asin")
    if sine is not None:
        return sine
    slope = angle.argument_of("atan")
    if slope is not None:
        return divide(slope, _hypotenuse(slope))
    return atomic("sin", angle)


def _cosine(angle: Form) -> Form:
    """Return the cosine of a reduced angle, in the same way."""
    sine = angle.argument_of("asin")
    if sine is not None:
        return sqrt(ONE - multiply(sine, sine))
    slope = angle.argument_of("atan")
    if slope is not None:
        return divide(ONE, _hypotenuse(slope))
    return atomic("cos", angle)


def _hypotenuse(slope: Form) -> Form:
    return sqrt(ONE + multiply(slope, slope))


def sin(x: Form) -> Form:
    """Return the sine, which is cos(x - pi/2)."""
    return _shifted_cosine(x, -1)


def cos(x: Form) -> Form:
    """Return the cosine."""
    return _shifted_cosine(x, 0)


def tan(x: Form) -> Form:
    """Return sin(x) / cos(x)."""
    slope = x.argument_of("atan")
    if slope is not None:
        return slope
    return divide(sin(x), cos(x))


def _inverse(name: str, x: Form, residual: Function) -> Form:
    """Return name(x). If it looks like a simple angle whose residual is provably 0, it is that."""
    angle = atomic(name, x)
    if x == ZERO or not x.is_algebraic:
        return angle
    r = guess_rational(divide(angle, PI), _LARGEST_DENOMINATOR)
    if r is not None and is_proved_zero(residual(PI.scaled(r))):
        return PI.scaled(r)
    return angle


def asin(x: Form) -> Form:
    """Return the angle from -pi/2 to pi/2 whose sine is x."""
    if likely_sign(x) < 0:
        return -_asin_of_positive(-x)
    return _asin_of_positive(x)


def _asin_of_positive(x: Form) -> Form:
    role = "the distance from 1 in asin or acos"
    above_least = checked_sign(ONE + x, role)
    below_most = checked_sign(ONE - x, role)
    if above_least < 0 or below_most < 0:
        raise DiceError("asin and acos need a number from -1 to 1")
    if x == ZERO:
        return ZERO
    if below_most == 0:
        return PI.scaled(HALF)
    if above_least == 0:  # the sign was only a guess
        return PI.scaled(-HALF)
    angle = x.argument_of("sin")
    if angle is not None and abs(enclose(angle, 64)) < 1.5:  # which is below pi/2
        return angle
    return _inverse("asin", x, lambda guess: sin(guess) - x)


def acos(x: Form) -> Form:
    """Return the angle from 0 to pi whose cosine is x."""
    return PI.scaled(HALF) - asin(x)


def atan(x: Form) -> Form:
    """Return the angle between -pi/2 and pi/2 whose tangent is x."""
    if x == ZERO:
        return ZERO
    sign = likely_sign(x)
    slope = x.scaled(sign)

    def residual(guess: Form) -> Form:
        return sin(guess) - multiply(slope, cos(guess))

    return _inverse("atan", slope, residual).scaled(sign)
