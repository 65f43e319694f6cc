"""Ramanujan's Q function, which is one less than the mean wait for a repeat.

    Q(n) = the sum, for m from 1 to n, of n (n - 1) ... (n - m + 1) / n**m

The fraction comes from binary splitting. A ball comes from the sum itself if n is small, and else
from the asymptotic series, which starts sqrt(pi n / 2) - 1/3. See Knuth, The Art of Computer
Programming, volume 1, section 1.2.11.3.
"""

from fractions import Fraction
from functools import cache
from typing import NamedTuple

from flint import arb, arb_series, fmpz
from gmpy2 import divexact, mpz

from exactdice import limits
from exactdice.arith.convert import over_smooth
from exactdice.arith.precision import is_below, precision
from exactdice.arith.progress import progress
from exactdice.arith.search import least
from exactdice.arith.sums import balanced
from exactdice.storing import stored_as

_BATCH = 32
_SIDES_PER_BIT = 200  # from here on, the asymptotic series gains nearly two bits a term


class _Stretch(NamedTuple):
    """Some consecutive factors of the falling product."""

    product: mpz
    total: mpz  # the sum of product(first j factors) * n**(length - j)
    length: int


@stored_as("Q")
def exact_q(n: int) -> Fraction:
    """Return Q(n), by binary splitting.

    >>> exact_q(3)
    Fraction(17, 9)
    """
    limits.check_fraction(n, n)

    @cache
    def power_of_n(exponent: int) -> mpz:
        return mpz(n) ** exponent

    def stretch(first: int) -> _Stretch:
        factors = range(first, max(0, first - _BATCH), -1)
        product = 1
        total = 0
        for factor in factors:
            product *= factor
            total = total * n + product
        return _Stretch(mpz(product), mpz(total), len(factors))

    def joined(left: _Stretch, right: _Stretch) -> _Stretch:
        total = left.total * power_of_n(right.length) + left.product * right.total
        return _Stretch(left.product * right.product, total, left.length + right.length)

    firsts = range(n, 0, -_BATCH)
    stretches = map(stretch, progress(firsts, "adding", len(firsts)))
    whole = balanced(joined, stretches, _Stretch(mpz(1), mpz(0), 0))
    return _over_power(whole.total, n)


def _over_power(total: mpz, n: int) -> Fraction:
    """Return total / n**n in lowest terms.

    Each term of the total is n! n**k / k!, so it holds each prime of n at least as often as n!
    does. Those are cancelled without a gcd.
    """
    common = mpz(1)
    denominator = mpz(1)
    for factor, multiplicity in fmpz(n).factor():
        prime = int(factor)
        shared = sum(n // prime**k for k in range(1, n.bit_length()))  # Legendre's formula
        common *= mpz(prime) ** shared
        denominator *= mpz(prime) ** (multiplicity * n - shared)
    twos = common.bit_scan1()
    return over_smooth(divexact(total >> twos, common >> twos), denominator, n)


@stored_as("ball of Q")
def ball_q(n: int, bits: int) -> arb:
    """Return a ball around Q(n), for an n of any size."""
    if n < _SIDES_PER_BIT * bits:
        return _by_sum(n, bits)
    return _by_series(n, bits)


def _by_sum(n: int, bits: int) -> arb:
    """Add the terms. They fall, so all that follow one are below n times it."""
    count = min(n, 17 * bits)
    limits.STEPS.check(limits.steps(10 * count, bits), "the mean", "ask for fewer digits")
    total = arb(0)
    term = arb(1)
    for m in range(n):
        term = term * (n - m) / n
        total += term
        if m % _BATCH == 0 and is_below(n * term, -bits):
            return total + arb(0, (n * term).abs_upper())
    return total


def _by_series(n: int, bits: int) -> arb:
    """Add the asymptotic series, with a proved bound on the remainder.

    Q(n) + 1 is the integral of exp(-x) (1 + x/n)**n for x > 0. Put x = n u, and define u(w) by
    u - log(1 + u) = w**2/2. By parts, that is n**2 times the integral of w u(w) exp(-n w**2/2).
    So a term u[k] w**k of u adds u[k] I(k), with I(k) = n (2/n)**(k/2) Gamma(k/2 + 1).

    On |u| = 1/2 we have |w| > 1/3, so |u[k]| <= 3**k / 2 by Rouché and Cauchy. Also
    u(w) <= w + w**2/2. For K >= 2, the terms from K on are therefore at most (6w)**K: by the first
    bound where w <= 1/6, and by both elsewhere. Hence the remainder is at most 6**K I(K).
    """

    def integral(k: int) -> arb:
        return n * (arb(2) / n).sqrt() ** k * (arb(k + 2) / 2).gamma()

    with precision(64 + n.bit_length()):
        count = least(lambda k: is_below(6**k * integral(k), -bits), 2)
        remainder = arb(0, (6**count * integral(count)).abs_upper())
    limits.POLYNOMIAL.check(count * bits * 3, "the mean", "ask for fewer digits")
    with precision(bits + 2 * count, terms=count):
        halves = arb_series([arb(2 * (-1) ** k) / (k + 2) for k in range(count)], prec=count)
        u = (halves.sqrt() * arb_series([0, 1], prec=count)).reversion()
        return sum((c * integral(k) for k, c in enumerate(u.coeffs())), remainder) - 1
