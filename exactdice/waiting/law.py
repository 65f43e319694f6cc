"""What a puzzle must work out to become a WaitingTime."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator

from flint import arb
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import alike, to_sympy
from exactdice.arith.inputs import rational, whole
from exactdice.arith.lazy import Forgetful, lazy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.search import least
from exactdice.arith.types import Exact
from exactdice.errors import DiceError, IrrationalChance
from exactdice.reals import Real, as_fraction, computed, resolved
from exactdice.storing import Stored, stored_as


class Law(Stored, Forgetful, ABC):
    """The mathematics of a waiting time T. Its arguments are already checked.

    The `certified_` methods should be overridden wherever a fraction can grow too long.
    """

    is_symbolic = False
    is_count = True  # its values are among 0, 1, 2, ...
    is_total = False  # it is asked about any rational, and not only about 0, 1, 2, ...
    has_long_tail = False  # sf may fall more slowly than any geometric series

    @abstractmethod
    def sf(self, n: int) -> Exact:
        """Return P(T > n)."""

    @abstractmethod
    def mean(self) -> Exact:
        """Return E[T], for a T that surely ends."""

    @abstractmethod
    def variance(self) -> Exact:
        """Return the variance of a T that surely ends."""

    @abstractmethod
    def last(self) -> int | None:
        """Return the least n with sf(n) == never(), or None if sf only tends to it."""

    def check_numeric(self) -> None:
        """Raise DiceError if the weights have symbols."""
        if self.is_symbolic:
            raise DiceError("this needs numbers, but the weights have symbols; substitute them")

    def point(self, given: object) -> Exact:
        """Return the user's argument to pmf or sf, checked."""
        if not self.is_total:
            return whole(given, "n")
        value = rational(given, "the value")
        limits.COUNT.check(math.floor(value).num_digits() - 1, "the value")
        return value

    def never(self) -> Exact:
        """Return the chance that T is infinite."""
        return mpq(0)

    def may_not_end(self) -> bool:
        """Tell whether that chance is above 0."""
        return bool(self.never() != 0)

    def plausible_never(self) -> mpq:
        """Return a short fraction that is that chance or a little more, to frame a picture."""
        return mpq(self.certified_never().enclose(80)[1])

    def values(self, first: Exact, last: Exact, most: int) -> list[Exact]:
        """Return the values in a range, thinned to about so many."""
        stride = (last - first) // most | 1  # odd, to meet both parities of a wait
        return list(range(first, last + 1, stride))

    def pmf(self, n: int) -> Exact:
        """Return P(T = n)."""
        before, after = alike(self.sf(n - 1) if n else 1, self.sf(n))
        return before - after

    def pmfs(self) -> Iterator[Exact]:
        """Yield P(T = 0), P(T = 1), and so on."""
        tails = itertools.chain([1], map(self.sf, itertools.count()))
        return (a - b for a, b in itertools.starmap(alike, itertools.pairwise(tails)))

    def quantile(self, p: mpq) -> Exact:
        """Return the least n with cdf(n) >= p, or math.inf."""
        if not p:
            return 0
        never = self.certified_never()
        if 1 - p > never:
            return self.search(p)
        last = self.last() if 1 - p == never else None
        return math.inf if last is None else last

    def search(self, p: mpq) -> int:
        """Return a quantile that exists."""
        return self._searched(p, self.earliest(p))

    def _searched(self, p: mpq, first: int) -> int:
        """Search from a lower bound on. Enclosures steer, and only a tie goes exact."""

        def is_reached(n: int) -> bool:
            limits.COUNT.check(n.bit_length() * 3 // 10, "the quantile")
            return bool(self.certified_sf(n) <= 1 - p)

        return least(is_reached, first)

    def earliest(self, p: mpq) -> int:
        """Return a lower bound on the quantile, from which its search starts."""
        return 0

    def recurrence(self) -> Recurrence:
        """Return the sequence sf(n), if it obeys a linear recurrence with rational terms."""
        self.check_numeric()
        if (last := self.last()) is None:
            raise DiceError("this wait has no rational generating function that we know of")
        limits.DEGREE.check(last, "the generating function")
        tails = [_rational(self.sf(n)) for n in range(last)]
        return Recurrence.ending(tails, _rational(self.never()))

    def pgf(self, z: Exact) -> Exact:
        """Return the sum of pmf(n) * z**n."""
        import sympy

        if (last := self.last()) is None:
            return self.recurrence().drops().generating_function(z)
        limits.DEGREE.check(last + 1, "the generating function")
        chances = itertools.islice(self.pmfs(), last + 1)
        return sympy.Add(*(as_formula(chance) * z**n for n, chance in enumerate(chances)))

    def certified_never(self) -> Real:
        """Return never() as a Real."""
        return Real(self.never())

    def certified_sf(self, n: int) -> Real:
        """Return sf(n) as a Real."""
        return Real(self.sf(n))

    def certified_pmf(self, n: int) -> Real:
        """Return pmf(n) as a Real."""
        return (self.certified_sf(n - 1) if n else 1) - self.certified_sf(n)

    def certified_mean(self) -> Real | float:
        """Return the mean as a Real, or math.inf."""
        return _real(self.mean())

    def certified_variance(self) -> Real | float:
        """Return the variance as a Real, or math.inf."""
        return _real(self.variance())


def _rational(chance: Exact) -> Exact:
    if not isinstance(chance, Real):
        return chance
    known = as_fraction(resolved(chance))
    if known is None:
        raise IrrationalChance("this needs rational chances, and those of this wait are not")
    return known


def as_formula(chance: Exact) -> Exact:
    """Return a chance, which may be a Real, as a sympy expression."""
    if isinstance(chance, Real):
        return chance.to_sympy()
    return to_sympy(chance)


def _real(value: Exact) -> Real | float:
    return value if isinstance(value, float) else Real(value)


class TailSumLaw(Law):
    """E[T] is the sum of sf(n), and E[T**2] is the sum of (2n + 1) * sf(n)."""

    @abstractmethod
    def tail_sum(self, slope: int) -> Exact:
        """Return the sum of (slope * n + 1) * sf(n)."""

    @abstractmethod
    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        """Return a ball around `tail_sum`."""

    @lazy
    def _mean(self) -> Exact:
        return self.tail_sum(0)

    def mean(self) -> Exact:
        return self._mean

    def variance(self) -> Exact:
        second, mean = alike(self.tail_sum(2), self._mean)
        return second - mean**2

    def certified_mean(self) -> Real:
        return computed(ball_tail_sum, self, 0, exact=tail_sum)

    def certified_variance(self) -> Real:
        return computed(ball_tail_sum, self, 2, exact=tail_sum) - self.certified_mean() ** 2


# What a computed Real calls. As functions, these have one stored name for every law.


@stored_as("tail sum")
def tail_sum(law: TailSumLaw, slope: int) -> Exact:
    return law.tail_sum(slope)


@stored_as("ball of a tail sum")
def ball_tail_sum(law: TailSumLaw, slope: int, bits: int) -> arb:
    return law.ball_tail_sum(slope, bits)


@stored_as("sf")
def exact_sf(law: Law, n: int) -> Exact:
    return law.sf(n)
