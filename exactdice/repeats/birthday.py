"""The first repeat on a fair die with n sides: the birthday problem.

After m different faces, the next roll is new with the chance (n - m) / n. So

    sf(m) = n (n - 1) ... (n - m + 1) / n**m.

The mean is 1 + Q(n), with Ramanujan's Q, and the variance is 2n - Q(n) - Q(n)**2. The proofs check
the three small functions below with symbols, so what they prove is what runs.
"""

import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, TypeVar

from flint import arb
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import over_smooth
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import precision
from exactdice.arith.sums import balanced
from exactdice.arith.types import Expression
from exactdice.reals import Real, computed
from exactdice.repeats.ramanujan import ball_q, exact_q
from exactdice.storing import stored_as
from exactdice.waiting import Law

N = TypeVar("N", mpq, Expression, Real)

_BATCH = 16  # factors that are multiplied as short numbers


def fresh_chance(sides: N, seen: N | int) -> N:
    """Return the chance that a roll is new, after `seen` different faces."""
    return (sides - seen) / sides


def repeat_chance(sides: N, seen: N | int) -> N:
    """Return the chance that a roll is a repeat, after `seen` different faces."""
    return seen / sides


def variance_from(sides: N | int, q: N) -> N:
    """Return the variance of the wait, given Q(sides)."""
    return 2 * sides - q - q * q


@stored_as("birthday law")
class BirthdayLaw(Law):
    """The wait for the first repeat on a fair die."""

    def __init__(self, sides: int) -> None:
        self._sides = sides

    def _recipe(self) -> tuple[Any, ...]:
        return BirthdayLaw, self._sides

    def last(self) -> int:
        return self._sides + 1

    def sf(self, n: int) -> Fraction:
        return _exact_sf(self._sides, n)

    def pmf(self, n: int) -> mpq:
        if n == 0:
            return mpq(0)
        return mpq(self.sf(n - 1)) * repeat_chance(mpq(self._sides), n - 1)

    def pmfs(self) -> Iterator[mpq]:
        sides = mpq(self._sides)
        seen = 0
        tail = mpq(1)
        yield mpq(0)
        while True:
            yield tail * repeat_chance(sides, seen)
            tail *= fresh_chance(sides, seen)
            seen += 1

    @lazy
    def _q(self) -> Fraction:
        return exact_q(self._sides)

    def mean(self) -> Fraction:
        return self._q + 1

    def variance(self) -> Fraction:
        """Return variance_from(sides, q), without the gcds that fractions would take."""
        numerator = mpz(self._q.numerator)
        denominator = mpz(self._q.denominator)
        square = denominator**2
        scaled = 2 * self._sides * square - numerator * (denominator + numerator)
        return over_smooth(scaled, square, self._sides)

    def certified_sf(self, n: int) -> Real:
        if not 1 < n <= self._sides:
            return Real(self.sf(n))
        return computed(_ball_sf, self._sides, n, exact=_exact_sf)

    def certified_pmf(self, n: int) -> Real:
        if n == 0:
            return Real(0)
        return self.certified_sf(n - 1) * repeat_chance(mpq(self._sides), n - 1)

    def certified_mean(self) -> Real:
        return 1 + computed(ball_q, self._sides, exact=exact_q)

    def certified_variance(self) -> Real:
        return variance_from(self._sides, self.certified_mean() - 1)


@stored_as("birthday tail")
def _exact_sf(sides: int, rolls: int) -> Fraction:
    if rolls > sides:
        return Fraction(0)
    limits.check_fraction(sides, rolls)
    factors = range(sides, sides - rolls, -1)
    batches = (mpz(math.prod(factors[k : k + _BATCH])) for k in range(0, rolls, _BATCH))
    return over_smooth(balanced(operator.mul, batches, mpz(1)), mpz(sides) ** rolls, sides)


@stored_as("ball of a birthday tail")
def _ball_sf(sides: int, rolls: int, bits: int) -> arb:
    """Enclose n! / ((n - m)! n**m) through Arb's log-gamma, which bounds its own error."""
    limits.GAMMA.check(limits.digits_in_bits(bits), "this chance")
    with precision(bits + 2 * sides.bit_length()):  # the logarithms nearly cancel
        n = arb(sides)
        return ((n + 1).lgamma() - (n - rolls + 1).lgamma() - rolls * n.log()).exp()
