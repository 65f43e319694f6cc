"""The constants and functions of the grammar: their domains, and the values that fold exactly."""

from collections.abc import Callable

import gmpy2
from flint import fmpq, fmpz
from gmpy2 import mpq

from exactdice.arith import limits
from exactdice.arith.convert import to_ball, to_fmpq, to_mpq
from exactdice.arith.precision import precision
from exactdice.errors import DiceError
from exactdice.reals.algebra import (
    checked_sign,
    divide,
    multiply,
    positive_factors,
    rational_power,
    sqrt,
)
from exactdice.reals.balls import enclose
from exactdice.reals.decide import (
    floor,
    guess_rational,
    is_proved_zero,
    leans_negative,
    settled,
    size_bound,
)
from exactdice.reals.forms import ONE, ZERO, Form, atomic, number, total

Function = Callable[[Form], Form]

PI = atomic("pi")
HALF = mpq(1, 2)
_FOLDED = 5_000  # gamma and zeta are written out at whole numbers up to here
_LARGE = 1_000


def _inner(x: Form, name: str) -> Form | None:
    """Return y, if x is name(y)."""
    atom = x.sole_atom()
    return atom.argument if atom is not None and atom.name == name else None


def _bounded(x: Form, limit: limits.Limit, name: str) -> None:
    limit.check(size_bound(x) * 3 // 10, f"the argument of {name}")


def exp(x: Form) -> Form:
    """Return e**x, term by term, so that exp(2 + log(3)) is 3 * e**2."""
    _bounded(x, limits.EXPONENT, "exp")
    result = ONE
    for monomial, c in x.terms.items():
        unit = Form({monomial: mpq(1)})
        base = _inner(unit, "log")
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


def _cbrt(x: Form) -> Form:
    side = checked_sign(x, "the number under a root")
    return rational_power(x.scaled(side), mpq(1, 3)).scaled(side)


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
    _bounded(x, limits.GAMMA, "a trigonometric function")
    value = _of_angle("sin" if quarters % 2 else "cos", x)
    return -value if quarters % 4 in (1, 2) else value


def _of_angle(name: str, x: Form) -> Form:
    """Return sin(x) or cos(x). If x is an arc, they follow from its triangle."""
    if (sine := _inner(x, "asin")) is not None:
        return sine if name == "sin" else sqrt(ONE - multiply(sine, sine))
    if (slope := _inner(x, "atan")) is not None:
        return divide(slope if name == "sin" else ONE, sqrt(ONE + multiply(slope, slope)))
    return atomic(name, x)


def _sin(x: Form) -> Form:
    return _wave(x, -1)


def _cos(x: Form) -> Form:
    return _wave(x, 0)


def _tan(x: Form) -> Form:
    return _inner(x, "atan") or divide(_sin(x), _cos(x))


def _arc(name: str, x: Form, residual: Function) -> Form:
    """Return name(x). If it looks like a simple angle whose residual is provably 0, it is that."""
    angle = atomic(name, x)
    turn = guess_rational(divide(angle, PI), 240) if x.is_algebraic and x.terms else None
    if turn is not None and is_proved_zero(residual(PI.scaled(turn))):
        return PI.scaled(turn)
    return angle


def _asin(x: Form) -> Form:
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
    angle = _inner(x, "sin")
    if angle is not None and abs(enclose(angle, 64)) < 1.5:
        return angle
    return _arc("asin", x, lambda angle: _sin(angle) - x)


def _acos(x: Form) -> Form:
    return PI.scaled(HALF) - _asin(x)


def _atan(x: Form) -> Form:
    if not x.terms:
        return ZERO
    side = -1 if leans_negative(x) else 1
    slope = x.scaled(side)
    return _arc("atan", slope, lambda a: _sin(a) - multiply(slope, _cos(a))).scaled(side)


def _sinh(x: Form) -> Form:
    return (exp(x) - exp(-x)).scaled(HALF)


def _cosh(x: Form) -> Form:
    return (exp(x) + exp(-x)).scaled(HALF)


def _tanh(x: Form) -> Form:
    """Return +-(1 - a small part), so that the nines of a large argument are known."""
    side = -1 if leans_negative(x) else 1
    return (ONE - divide(number(2), exp(x.scaled(2 * side)) + ONE)).scaled(side)


def _asinh(x: Form) -> Form:
    side = -1 if leans_negative(x) else 1
    return log(settled(x.scaled(side) + sqrt(multiply(x, x) + ONE))).scaled(side)


def _acosh(x: Form) -> Form:
    if checked_sign(x - ONE, "the distance from 1 in acosh") < 0:
        raise DiceError("acosh needs a number that is at least 1")
    return log(settled(x + sqrt(multiply(x, x) - ONE)))


def _atanh(x: Form) -> Form:
    if checked_sign(ONE - multiply(x, x), "the distance from 1 in atanh") <= 0:
        raise DiceError("atanh needs a number strictly between -1 and 1")
    return (log(ONE + x) - log(ONE - x)).scaled(HALF)


def _erf(x: Form) -> Form:
    if not x.terms:
        return ZERO
    side = -1 if leans_negative(x) else 1
    x = x.scaled(side)
    _bounded(multiply(x, x), limits.EXPONENT, "erf")
    return (ONE - atomic("erfc", x) if enclose(x, 64) > 2 else atomic("erf", x)).scaled(side)


def _gamma(x: Form) -> Form:
    _bounded(x, limits.COUNT, "gamma")
    whole = floor(x) if not enclose(x, 64) > 0 or x.is_rational else 1
    if whole <= 0 and not checked_sign(x - number(whole), "the distance from a pole of gamma"):
        raise DiceError("gamma has a pole at 0 and at each negative whole number")
    if not x.is_rational or abs(whole) > _FOLDED or x.constant.denominator > 2**64:
        return atomic("gamma", x)
    part = x.constant - whole
    if not part:
        return number(gmpy2.fac(whole - 1))
    low, count = to_fmpq(min(part, x.constant)), int(abs(whole))
    rising = fmpq(1)
    for k in range(count):
        rising *= low + k
    base = sqrt(PI) if part == HALF else atomic("gamma", number(part))
    return base.scaled(to_mpq(rising) ** (1 if whole > 0 else -1))


def _zeta(x: Form) -> Form:
    _bounded(x, limits.COUNT, "zeta")
    if not checked_sign(x - ONE, "the distance from the pole of zeta"):
        raise DiceError("zeta has a pole at 1")
    if enclose(x, 64) > _LARGE:
        return ONE + atomic("zeta_tail", x)
    if x.is_rational and x.constant.denominator == 1:
        n = int(x.constant)
        if n < 0 and n % 2 == 0:
            return ZERO
        if -_FOLDED <= n <= 0:
            return number(to_mpq(fmpq.bernoulli(1 - n)) / (n - 1) if n else -HALF)
        if n > 0 and n % 2 == 0:
            c = abs(fmpq.bernoulli(n)) * 2 ** (n - 1) / fmpz.fac_ui(n)
            return atomic("pi", None, n).scaled(to_mpq(c))
    return atomic("zeta", x)


def _over(top: Function | None, bottom: Function) -> Function:
    return lambda x: divide(top(x) if top else ONE, bottom(x))


def _of_reciprocal(function: Function) -> Function:
    return lambda x: function(settled(divide(ONE, x)))


def _undoing(name: str, inverse: Function) -> Function:
    """Return the inverse, which also knows name(r) for a simple rational r, and gives r back.

    These functions turn only at multiples of pi/2. So they take each value once on a ball that
    holds none, and if that ball holds both r and the result, the two are equal.
    """

    def undo(x: Form) -> Form:
        result = inverse(x)
        guess = None if x.is_algebraic else guess_rational(result, 2**32)
        if not guess or FUNCTIONS[name](number(guess)) != x:
            return result
        with precision(128):
            may_turn = (2 * enclose(result, 128).union(to_ball(guess))).sin().contains(0)
        return result if may_turn else number(guess)

    return undo


CONSTANTS: dict[str, Form] = {
    "pi": PI,
    "π": PI,
    "e": atomic("exp", ONE),
    "phi": (ONE + atomic("integer", gmpy2.mpz(5), HALF)).scaled(HALF),
    "euler_gamma": atomic("euler"),
    "catalan": atomic("catalan"),
}

_INVERSES: dict[str, Function] = {
    "sin": _asin,
    "cos": _acos,
    "tan": _atan,
    "cot": lambda x: _of_reciprocal(_atan)(x) if x.terms else PI.scaled(HALF),
    "sec": _of_reciprocal(_acos),
    "csc": _of_reciprocal(_asin),
    "sinh": _asinh,
    "cosh": _acosh,
    "tanh": _atanh,
    "coth": _of_reciprocal(_atanh),
    "sech": _of_reciprocal(_acosh),
    "csch": _of_reciprocal(_asinh),
}

FUNCTIONS: dict[str, Callable[..., Form]] = {
    "sqrt": sqrt,
    "cbrt": _cbrt,
    "abs": absolute,
    "exp": exp,
    "log": log,
    "ln": log,
    "sin": _sin,
    "cos": _cos,
    "tan": _tan,
    "cot": _over(_cos, _sin),
    "sec": _over(None, _cos),
    "csc": _over(None, _sin),
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": _tanh,
    "coth": _over(None, _tanh),
    "sech": _over(None, _cosh),
    "csch": _over(None, _sinh),
    "gamma": _gamma,
    "zeta": _zeta,
    "erf": _erf,
    **{
        prefix + name: _undoing(name, inverse)
        for name, inverse in _INVERSES.items()
        for prefix in ("a", "arc")
    },
}


def call(name: str, arguments: list[Form]) -> Form:
    """Return the named function of the arguments."""
    if len(arguments) > (2 if FUNCTIONS[name] is log else 1):
        raise DiceError(f"{name} was given {len(arguments)} arguments, which is too many")
    try:
        return FUNCTIONS[name](*map(settled, arguments))
    except DiceError as error:
        if str(error) == "division by zero":
            raise DiceError(f"{name} has a pole at this number") from None
        raise
