"""The first repeat on a fair die with n sides."""

import math
import operator
from collections.abc import Iterator
from typing import Any

from flint import arb
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import over_smooth
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import precision
from exactdice.arith.sums import balanced
from exactdice.arith.types import Exact
from exactdice.reals import Real, computed
from exactdice.repeats.ramanujan import ball_q, exact_q
from exactdice.storing import stored_as
from exactdice.waiting import Law

_BATCH = 16


def fresh_chance(sides: Exact, seen: Exact) -> Exact:
    """Return the chance that a roll is new, after `seen` different faces. Symbols work too."""
    return (sides - seen) / sides


def repeat_chance(sides: Exact, seen: Exact) -> Exact:
    """Return the chance that a roll is a repeat, after `seen` different faces."""
    return seen / sides


def variance_from(sides: Exact, q: Exact) -> Exact:
    """Return the variance of the wait, given Q(sides)."""
    return 2 * sides - q - q * q


@stored_as("birthday law")
class BirthdayLaw(Law):
    """sf(m) is the falling product n (n-1) ... (n-m+1) / n**m, and the mean is 1 + Q(n)."""

    def __init__(self, sides: int) -> None:
        self._sides = sides

    def _recipe(self) -> tuple[Any, ...]:
        return BirthdayLaw, self._sides

    def last(self) -> int:
        return self._sides + 1

    def sf(self, n: int) -> Exact:
        return _exact_sf(self._sides, n)

    def pmf(self, n: int) -> Exact:
        return mpq(self.sf(n - 1)) * repeat_chance(mpq(self._sides), n - 1) if n else mpq(0)

    def pmfs(self) -> Iterator[Exact]:
        sides, seen, tail = mpq(self._sides), 0, mpq(1)
        yield mpq(0)
        while True:
            yield tail * repeat_chance(sides, seen)
            tail *= fresh_chance(sides, seen)
            seen += 1

    @lazy
    def _q(self) -> Exact:
        return exact_q(self._sides)

    def mean(self) -> Exact:
        return self._q + 1

    def variance(self) -> Exact:
        top, bottom = mpz(self._q.numerator), mpz(self._q.denominator)
        # This is variance_from(sides, q), without the gcds that fractions would take.
        return over_smooth(
            2 * self._sides * bottom**2 - top * (bottom + top), bottom**2, self._sides
        )

    def certified_sf(self, n: int) -> Real:
        if not 1 < n <= self._sides:
            return Real(self.sf(n))
        return computed(_ball_sf, self._sides, n, exact=_exact_sf)

    def certified_pmf(self, n: int) -> Real:
        return self.certified_sf(n - 1) * repeat_chance(mpq(self._sides), n - 1) if n else Real(0)

    def certified_mean(self) -> Real:
        return 1 + computed(ball_q, self._sides, exact=exact_q)

    def certified_variance(self) -> Real:
        variance: Real = variance_from(self._sides, self.certified_mean() - 1)
        return variance


@stored_as("birthday tail")
def _exact_sf(sides: int, rolls: int) -> Exact:
    if rolls > sides:
        return mpq(0)
    limits.check_fraction(sides, rolls)
    factors = range(sides, sides - rolls, -1)
    batches = (mpz(math.prod(factors[k : k + _BATCH])) for k in range(0, rolls, _BATCH))
    return over_smooth(balanced(operator.mul, batches, mpz(1)), mpz(sides) ** rolls, sides)


@stored_as("ball of a birthday tail")
def _ball_sf(sides: int, rolls: int, bits: int) -> arb:
    """Enclose n! / ((n - m)! n**m) through Arb's log-gamma, which bounds its own error."""
    limits.GAMMA.check(bits * 3 // 10, "this chance")
    with precision(bits + 2 * sides.bit_length()):  # the logarithms nearly cancel
        n = arb(sides)
        return ((n + 1).lgamma() - (n - rolls + 1).lgamma() - rolls * n.log()).exp()
