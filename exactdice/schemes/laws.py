"""The number of throws in a tree of Knuth and Yao.

After n throws, an outcome with chance p still lacks frac(p * N**n) / N**n of it. So sf(n) is the
sum of those, over the outcomes that are given, divided by their chance. The moments are tail sums:

    E[T] = sum of sf(n),    E[T**2] = sum of (2n + 1) * sf(n)

For rational chances, N**n * sf(n) repeats as their digits do, so each sum is a geometric series of
periods. For irrational ones, the first terms are added up and a ball holds the rest.
"""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

import gmpy2
from flint import arb
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith import radix
from exactdice.arith.convert import to_ball, to_sympy
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import horner
from exactdice.arith.types import Expression, Integer
from exactdice.errors import DiceError, LimitError, UndecidedError
from exactdice.reals import Real, ball_of, computed, is_fraction_at_any_length, plainest
from exactdice.storing import stored_as
from exactdice.waiting import Law, Quantile, TailSumLaw, ball_tail_sum

_SHORT_BITS = 256  # Python's own integers are faster than GMP's up to here


@stored_as("tree law")
class TreeLaw(TailSumLaw):
    """The throws, given one of so many outcomes of each weight; all weights add up to `total`."""

    def __init__(self, counts: Iterable[tuple[int, int]], total: int, base: int) -> None:
        merged: Counter[int] = Counter()
        for weight, count in counts:
            merged[weight] += count
        merged = +merged  # without the weights that no given outcome has
        common = math.gcd(total, *merged)
        self._counts = {weight // common: count for weight, count in merged.items()}
        self._total = total // common
        self._base = base
        self._mass = sum(weight * count for weight, count in self._counts.items())
        # The places before the digits repeat, and the factor of the total that makes them repeat.
        self._before, self._cyclic = radix.preperiod(self._total, base)

    def _recipe(self) -> tuple[Any, ...]:
        return TreeLaw, list(self._counts.items()), self._total, self._base

    def _lacking(self, first: int) -> Iterator[Integer]:
        """Yield sf(n) * mass * N**n, from n = first on. These repeat, as the digits do."""
        total: Integer = mpz(self._total)
        shift: Integer = gmpy2.powmod(self._base, first, total)
        if total.bit_length() <= _SHORT_BITS:
            total = int(total)
            shift = int(shift)
        counts = self._counts.items()
        while True:
            lacking: Integer = 0
            for weight, count in counts:
                lacking += count * (weight * shift % total)
            yield lacking
            shift = shift * self._base % total

    def last(self) -> int | None:
        if self._cyclic == 1:
            return self._before
        return None

    def sf(self, n: int) -> mpq:
        lacking = next(self._lacking(n))
        if lacking == 0:
            return mpq(0)
        limits.check_fraction(self._base, n)
        return mpq(lacking, self._mass * mpz(self._base) ** n)

    def certified_sf(self, n: int) -> Real:
        return Real(self._base) ** -n * Real(mpq(next(self._lacking(n)), self._mass))

    def _period(self) -> int:
        """Return the length of a period, or raise LimitError if it is too long to add up."""
        length: int | None = 1
        if self._cyclic > 1:
            length = radix.period(self._cyclic, self._base)
        if length is None:
            raise LimitError(
                f"the exact cost needs a period past the limit of {limits.PERIOD.most:,} places",
                limits.USE_CERTIFIED,
                limits.PERIOD.most,
            )
        digits = limits.digits_in_power(self._total, 1)
        work = limits.steps(3 * (self._before + length) * len(self._counts), 3 * digits)
        limits.STEPS.check(work, "the exact cost", limits.USE_CERTIFIED)
        limits.FRACTION.check(
            limits.digits_in_power(self._base, length), "the exact cost", limits.USE_CERTIFIED
        )
        return length

    def _partial_sum(self, first: int, count: int, slope: int, offset: int) -> mpq:
        """Return the sum of (slope * n + offset) * sf(n) over `count` values from `first` on."""
        factors = itertools.islice(itertools.count(slope * first + offset, slope), count)
        terms = (factor * c for factor, c in zip(factors, self._lacking(first), strict=False))
        top = horner(progress(terms, "adding", count), self._base) * self._base
        return mpq(top, self._mass * mpz(self._base) ** (first + count))

    def tail_sum(self, slope: int) -> mpq:
        """Return the sum of (slope * n + 1) * sf(n). Each period is the last one over N**length."""
        before = self._before
        length = self._period()
        scale = mpz(self._base) ** length
        periods = self._partial_sum(before, length, slope, 1) * scale
        if slope != 0:  # the factors grow by slope * length from each period to the next
            periods += self._partial_sum(before, length, 0, slope * length) * scale / (scale - 1)
        return self._partial_sum(0, before, slope, 1) + periods / (scale - 1)

    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        # sf(n) is below this over N**n.
        most = self._total * sum(self._counts.values()) // self._mass + 1
        count = _terms_for(bits + most.bit_length(), self._base)
        head = to_ball(self._partial_sum(0, count, slope, 1))
        return head + most * _tail_bound(count, self._base)

    def recurrence(self) -> Recurrence:
        length = self._period()
        limits.DEGREE.check(self._before + length, "the generating function")
        head = [int(c) for c in itertools.islice(self._lacking(0), self._before + length)]
        # Times 1 - z**length, the terms that repeat cancel.
        numerator = head.copy()
        for n in range(length, len(head)):
            numerator[n] -= head[n - length]
        denominator = [1] + [0] * (length - 1) + [-1]
        return Recurrence(numerator, denominator, self._mass, self._base)

    def pgf(self, z: Expression) -> Expression:
        import sympy

        if self._cyclic == 1:
            return super().pgf(z)
        length = self._period()
        limits.DEGREE.check(self._before + length, "the generating function")
        terms = [to_sympy(1 - self.sf(0))]
        for n in range(1, self._before + length + 1):
            terms.append(to_sympy(self.sf(n - 1) - self.sf(n)) * z**n)
        head = sympy.Add(*terms[: self._before + 1])
        block = sympy.Add(*terms[self._before + 1 :])
        return head + block / (1 - (z / self._base) ** length)


@stored_as("digits law")
class DigitsLaw(Law):
    """The throws of the digit method, given an outcome with an irrational chance: all are Reals."""

    def __init__(self, chance: Real, base: int) -> None:
        self._chance = chance
        self._base = base

    def _recipe(self) -> tuple[Any, ...]:
        return DigitsLaw, self._chance, self._base

    def last(self) -> None:
        return None

    def quantile(self, p: mpq) -> Quantile:
        if p == 1:
            _check_endless([self._chance])
        return super().quantile(p)

    def sf(self, n: int) -> Real:
        limits.REAL.check(limits.digits_in_power(self._base, n), "this chance")
        scale = mpz(self._base) ** n
        return 1 - Real(mpq(math.floor(self._chance * scale), scale)) / self._chance

    def pmf(self, n: int) -> Real:
        digit = 0
        if n > 0:
            digit = next(self._chance.stream(base=self._base, start=n))
        return Real(self._base) ** -n * digit / self._chance

    certified_pmf = pmf

    @stored_as("ball of a digit method's moment")
    def _ball_moment(self, order: int, bits: int) -> arb:
        """Enclose the sum of n**order * digit(n) / N**n, over the chance."""
        count = _terms_for(bits, self._base)
        digits = itertools.islice(self._chance.stream(base=self._base), count)
        top = horner((n**order * digit for n, digit in enumerate(digits, 1)), self._base)
        head = to_ball(top) / to_ball(mpz(self._base) ** count)
        # By parts, the rest is at most (count + 1)**2 / N**count and a tail sum from there on.
        return (head + (count + 2) * _tail_bound(count, self._base)) / ball_of(self._chance, bits)

    def mean(self) -> Real:
        return computed(DigitsLaw._ball_moment, self, 1)

    def variance(self) -> Real:
        return computed(DigitsLaw._ball_moment, self, 2) - self.mean() ** 2

    def pgf(self, z: Expression) -> Expression:
        raise DiceError(
            "the digits of an irrational chance have no generating function in closed form"
        )


@stored_as("expansions law")
class ExpansionsLaw(TailSumLaw):
    """The throws, given one of some outcomes, whose chances may be irrational."""

    def __init__(self, chances: Sequence[Real], mass: Real, base: int) -> None:
        self._chances = chances
        self._mass = mass
        self._base = base

    def _recipe(self) -> tuple[Any, ...]:
        return ExpansionsLaw, self._chances, self._mass, self._base

    def last(self) -> None:
        return None

    def quantile(self, p: mpq) -> Quantile:
        if p == 1:
            _check_endless(self._chances)
        return super().quantile(p)

    def sf(self, n: int) -> Fraction | Real:
        limits.REAL.check(limits.digits_in_power(self._base, n), "this chance")
        scale = mpz(self._base) ** n
        dealt = sum(math.floor(chance * scale) for chance in self._chances)
        return plainest(1 - Real(mpq(dealt, scale)) / self._mass)

    def tail_sum(self, slope: int) -> Real:
        return computed(ball_tail_sum, self, slope)

    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        """A digit of place n counts in sf(0) to sf(n - 1), with factors that sum to n or n**2."""
        order = 1 + slope // 2  # the slope is 0 or 2
        total = arb(0)
        for chance in self._chances:
            moment = DigitsLaw(chance, self._base)._ball_moment(order, bits)
            total += moment * ball_of(chance, bits)
        return total / ball_of(self._mass, bits)


def _check_endless(chances: Sequence[Real]) -> None:
    """Raise UndecidedError if all are fractions. One is too long to see whether its digits end."""
    if all(map(is_fraction_at_any_length, chances)):
        raise UndecidedError(
            "the chance is a fraction that is too long to write out, so the most throws that it "
            "can take are not known"
        )


def _terms_for(bits: int, base: int) -> int:
    """Return a count of throws after which `_tail_bound` is near 2**-bits."""
    return (bits + 2 * bits.bit_length() + 8) // (base.bit_length() - 1) + 1


def _tail_bound(count: int, base: int) -> arb:
    """Return a ball for any sum of at most (2n + 1) / N**n over n >= count.

    With N >= 2, that sum is at most (4 * count + 6) / N**count.
    """
    return arb(0, ((4 * count + 6) / arb(base) ** count).abs_upper())
