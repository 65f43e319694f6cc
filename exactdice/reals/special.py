"""The functions erf, gamma, factorial, binomial and zeta: their poles and exact values."""

import gmpy2
from flint import fmpq

from exactdice import limits
from exactdice.arith.convert import to_fmpq, to_mpq
from exactdice.errors import DiceError
from exactdice.reals.balls import enclose
from exactdice.reals.decide import (
    floor,
    leans_negative,
)
from exactdice.reals.exponentials import HALF, PI, check_size
from exactdice.reals.forms import ONE, ZERO, Form, atomic, number
from exactdice.reals.products import (
    checked_sign,
    divide,
    multiply,
    sqrt,
)

_FOLDED = 5_000  # gamma and zeta are written out at whole numbers up to here
_LARGE = 1_000


def erf(x: Form) -> Form:
    if not x.terms:
        return ZERO
    side = -1 if leans_negative(x) else 1
    x = x.scaled(side)
    check_size(multiply(x, x), limits.EXPONENT, "erf")
    return (ONE - atomic("erfc", x) if enclose(x, 64) > 2 else atomic("erf", x)).scaled(side)


def gamma(x: Form) -> Form:
    check_size(x, limits.COUNT, "gamma")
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


def _as_whole(x: Form) -> int | None:
    return int(x.constant) if x.is_rational and x.constant.denominator == 1 else None


def factorial(x: Form) -> Form:
    if (n := _as_whole(x)) is None:
        return gamma(x + ONE)
    if n < 0:
        raise DiceError("a negative whole number has no factorial")
    limits.FRACTION.check(limits.digits_in_power(n * 368 // 1000 + 1, n), "this factorial")
    return number(gmpy2.fac(n))


def binomial(top: Form, bottom: Form) -> Form:
    n, k = _as_whole(top), _as_whole(bottom)
    if k is not None and (k < 0 or (n is not None and 0 <= n < k)):
        return ZERO
    if n is None or k is None:
        if (rest := _as_whole(top - bottom)) is not None and rest < 0:
            return ZERO
        return divide(factorial(top), multiply(factorial(bottom), factorial(top - bottom)))
    n, sign = (n, 1) if n >= 0 else (k - n - 1, (-1) ** (k % 2))
    k = min(k, n - k)
    limits.FRACTION.check(limits.digits_in_power(2 * n // max(1, k) + 1, k), "this binomial")
    return number(sign * gmpy2.comb(n, k))


def zeta(x: Form) -> Form:
    check_size(x, limits.COUNT, "zeta")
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
            c = abs(fmpq.bernoulli(n)) * 2 ** (n - 1) / int(gmpy2.fac(n))
            return atomic("pi", None, n).scaled(to_mpq(c))
    return atomic("zeta", x)
