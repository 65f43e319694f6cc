"""The functions erf, gamma, factorial, binomial and zeta: their poles and exact values.

    gamma(x + 1) = x * gamma(x),    gamma(1) = 1,    gamma(1/2) = sqrt(pi)
    zeta(-n) = -B(n + 1) / (n + 1),    zeta(2n) = |B(2n)| * (2 pi)**(2n) / (2 * (2n)!)

Here n >= 1, and B is a Bernoulli number. Far out, erf and zeta are written as 1 and a tiny rest, so
that their first digits cost nothing.
"""

import gmpy2
from flint import fmpq
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import to_fmpq, to_mpq
from exactdice.errors import DiceError
from exactdice.reals.balls import enclose
from exactdice.reals.decide import (
    floor,
    likely_sign,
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
_FAR_ZETA = 1_000  # beyond this, zeta is 1 and a rest


def erf(x: Form) -> Form:
    """Return the error function, which is odd."""
    if x == ZERO:
        return ZERO
    sign = likely_sign(x)
    x = x.scaled(sign)
    check_size(multiply(x, x), limits.EXPONENT, "erf")
    if enclose(x, 64) > 2:
        value = ONE - atomic("erfc", x)
    else:
        value = atomic("erf", x)
    return value.scaled(sign)


def gamma(x: Form) -> Form:
    """Return Euler's gamma function."""
    check_size(x, limits.COUNT, "gamma")
    if not x.is_rational and enclose(x, 64) > 0:
        return atomic("gamma", x)
    whole = int(floor(x))
    if whole <= 0 and checked_sign(x - number(whole), "the distance from a pole of gamma") == 0:
        raise DiceError("gamma has a pole at 0 and at each negative whole number")
    if not x.is_rational or abs(whole) > _FOLDED or x.constant.denominator > 2**64:
        return atomic("gamma", x)
    part = x.constant - whole
    if part == 0:
        return number(gmpy2.fac(whole - 1))
    if part == HALF:
        gamma_of_part = sqrt(PI)
    else:
        gamma_of_part = atomic("gamma", number(part))
    if whole > 0:
        return gamma_of_part.scaled(_rising_factorial(part, whole))
    return gamma_of_part.scaled(1 / _rising_factorial(x.constant, -whole))


def _rising_factorial(x: mpq, count: int) -> mpq:
    """Return x * (x + 1) * ... * (x + count - 1)."""
    first = to_fmpq(x)
    result = fmpq(1)
    for k in range(count):
        result *= first + k
    return to_mpq(result)


def _as_whole(x: Form) -> int | None:
    if x.is_rational and x.constant.denominator == 1:
        return int(x.constant)
    return None


def factorial(x: Form) -> Form:
    """Return gamma(x + 1)."""
    n = _as_whole(x)
    if n is None:
        return gamma(x + ONE)
    if n < 0:
        raise DiceError("a negative whole number has no factorial")
    digits = limits.digits_in_power(n * 368 // 1000 + 1, n)  # by Stirling, n! is near (n/e)**n
    limits.FRACTION.check(digits, "this factorial")
    return number(gmpy2.fac(n))


def binomial(upper: Form, lower: Form) -> Form:
    """Return upper! / (lower! * (upper - lower)!), which is 0 at a pole of the divisor."""
    n = _as_whole(upper)
    k = _as_whole(lower)
    if k is not None and k < 0:
        return ZERO
    if n is not None and k is not None:
        return _whole_binomial(n, k)
    difference = _as_whole(upper - lower)
    if difference is not None and difference < 0:
        return ZERO
    return divide(factorial(upper), multiply(factorial(lower), factorial(upper - lower)))


def _whole_binomial(n: int, k: int) -> Form:
    if 0 <= n < k:
        return ZERO
    sign = 1
    if n < 0:  # upper negation: C(n, k) = (-1)**k * C(k - n - 1, k)
        n = k - n - 1
        if k % 2 == 1:
            sign = -1
    k = min(k, n - k)
    limits.FRACTION.check(limits.digits_in_power(2 * n // max(1, k) + 1, k), "this binomial")
    return number(sign * gmpy2.comb(n, k))


def zeta(x: Form) -> Form:
    """Return Riemann's zeta function."""
    check_size(x, limits.COUNT, "zeta")
    if checked_sign(x - ONE, "the distance from the pole of zeta") == 0:
        raise DiceError("zeta has a pole at 1")
    if enclose(x, 64) > _FAR_ZETA:
        return ONE + atomic("zeta_tail", x)
    n = _as_whole(x)
    if n is None:
        return atomic("zeta", x)
    if n == 0:
        return number(-HALF)
    if n < 0 and n % 2 == 0:
        return ZERO
    if -_FOLDED <= n < 0:
        return number(to_mpq(fmpq.bernoulli(1 - n)) / (n - 1))
    if n > 0 and n % 2 == 0:
        c = abs(fmpq.bernoulli(n)) * 2 ** (n - 1) / int(gmpy2.fac(n))
        return atomic("pi", exponent=n).scaled(to_mpq(c))
    return atomic("zeta", x)
