"""The base class of laws: what a puzzle must work out to become a WaitingTime.

A wait T takes the values 0, 1, 2, ..., or is infinite. Its law is given by the survival function,
or tail,

    sf(n) = P(T > n),    so that    pmf(n) = sf(n - 1) - sf(n)    and    P(T = inf) = lim sf(n).

Most questions have twins. One gives the exact value, which may be a very long fraction. The other,
`certified_...`, gives a Real, which can find its digits without that fraction.
"""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeAlias, cast

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import alike, to_sympy
from exactdice.arith.inputs import rational, whole
from exactdice.arith.lazy import Forgetful
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.search import least
from exactdice.arith.types import Exact, Expression, Ratio
from exactdice.errors import DiceError, IrrationalChance
from exactdice.reals import Real, as_fraction, resolved
from exactdice.storing import Stored, stored_as

Chance: TypeAlias = Exact | Real  # a Real only where it is irrational
Moment: TypeAlias = Exact | Real | float  # the float is math.inf
Quantile: TypeAlias = int | Fraction | float  # a Fraction only for a total; the float is math.inf


class Lattice(NamedTuple):
    """A total as offset + stride * wait, where the wait has the values 0, 1, 2, ..."""

    wait: "Law"
    offset: mpq
    stride: mpq


class Law(Stored, Forgetful, ABC):
    """The mathematics of a waiting time T. Its arguments are already checked.

    A subclass gives the four abstract methods, and all else follows from those. It should override
    the `certified_` methods wherever a fraction can grow too long.
    """

    is_symbolic = False
    is_count = True  # its values are among 0, 1, 2, ...
    is_total = False  # it is asked about any rational, and not only about 0, 1, 2, ...
    has_long_tail = False  # sf may fall more slowly than any geometric series

    @abstractmethod
    def sf(self, n: int) -> Chance:
        """Return P(T > n)."""

    @abstractmethod
    def mean(self) -> Moment:
        """Return E[T], for a T that surely ends."""

    @abstractmethod
    def variance(self) -> Moment:
        """Return the variance of a T that surely ends."""

    @abstractmethod
    def last(self) -> int | None:
        """Return the least n with sf(n) == never(), or None if sf only tends to it."""

    def check_numeric(self) -> None:
        """Raise DiceError if the weights have symbols."""
        if self.is_symbolic:
            raise DiceError("this needs numbers, but the weights have symbols; substitute them")

    def point(self, given: object) -> int:
        """Return the user's argument to pmf or sf, checked."""
        if not self.is_total:
            return whole(given, "n")
        return as_point(checked_value(given, "the value"))

    def lattice(self) -> Lattice:
        """Return the law in terms of a wait on 0, 1, 2, ..., or raise DiceError."""
        return Lattice(self, mpq(0), mpq(1))

    def never(self) -> Chance:
        """Return the chance that T is infinite."""
        return mpq(0)

    def may_not_end(self) -> bool:
        """Tell whether that chance is above 0."""
        return bool(self.never() != 0)

    def plausible_never(self) -> mpq:
        """Return a short fraction that is that chance or a little more, to frame a picture."""
        _, upper = self.certified_never().enclose(80)
        return mpq(upper)

    def values(self, first: int, last: int, most: int) -> list[int]:
        """Return the values in a range, thinned to about so many."""
        stride = (last - first) // most | 1  # odd, to meet both parities of a wait
        return list(range(first, last + 1, stride))

    def pmf(self, n: int) -> Chance:
        """Return P(T = n)."""
        if n == 0:
            return _difference(1, self.sf(0))
        return _difference(self.sf(n - 1), self.sf(n))

    def pmfs(self) -> Iterator[Chance]:
        """Yield P(T = 0), P(T = 1), and so on."""
        before: Chance = 1
        for n in itertools.count():
            after = self.sf(n)
            yield _difference(before, after)
            before = after

    def chances(self) -> Mapping[mpq, Chance]:
        """Return the chance of each finite value, for a wait on 0, 1, 2, ... that has a `last`."""
        last = cast(int, self.last())
        limits.ROWS.check(last, "listing the wait")
        longest = self.pmf(last)
        if isinstance(longest, mpq | Fraction):
            digits = limits.digits_in_bits(longest.denominator.bit_length())
            limits.POLYNOMIAL.check(digits * last, "listing the wait")
        chances = itertools.islice(progress(self.pmfs(), "listing", last), last + 1)
        return {mpq(n): chance for n, chance in enumerate(chances)}

    def quantile(self, p: mpq) -> Quantile:
        """Return the least n with cdf(n) >= p, or math.inf."""
        if p == 0:
            return 0
        never = self.certified_never()
        if never < 1 - p:
            return self.search(p)
        if never == 1 - p:
            last = self.last()
            if last is not None:
                return last
        return math.inf

    def search(self, p: mpq) -> int:
        """Return a quantile that exists."""
        return self._search_from(self.earliest(p), p)

    def _search_from(self, first: int, p: mpq) -> int:
        """Bisect from a lower bound on. Enclosures steer, and only a tie goes exact."""

        def is_reached(n: int) -> bool:
            limits.COUNT.check(limits.digits_in_bits(n.bit_length()), "the quantile")
            return self.certified_sf(n) <= 1 - p

        return least(is_reached, first)

    def earliest(self, p: mpq) -> int:
        """Return a lower bound on the quantile, from which its search starts."""
        return 0

    def recurrence(self) -> Recurrence:
        """Return the sequence sf(n), if it obeys a linear recurrence with rational terms."""
        self.check_numeric()
        last = self.last()
        if last is None:
            raise DiceError("this wait has no rational generating function that we know of")
        limits.DEGREE.check(last, "the generating function")
        tails = [as_ratio(self.sf(n)) for n in range(last)]
        return Recurrence.ending(tails, as_ratio(self.never()))

    def pgf(self, z: Expression) -> Expression:
        """Return the sum of pmf(n) * z**n."""
        import sympy

        last = self.last()
        if last is None:
            return self.recurrence().drops().generating_function(z)
        limits.DEGREE.check(last + 1, "the generating function")
        chances = itertools.islice(self.pmfs(), last + 1)
        terms = [as_formula(chance) * z**n for n, chance in enumerate(chances)]
        polynomial: Expression = sympy.Add(*terms)
        return polynomial

    def pgf_to_solve(self, z: Expression) -> Expression:
        """Return the pgf for a closed form: perhaps unreduced, or refused early as too large."""
        return self.pgf(z)

    def certified_never(self) -> Real:
        """Return never() as a Real."""
        return Real(self.never())

    def certified_sf(self, n: int) -> Real:
        """Return sf(n) as a Real."""
        return Real(self.sf(n))

    def certified_pmf(self, n: int) -> Real:
        """Return pmf(n) as a Real."""
        if n == 0:
            return 1 - self.certified_sf(0)
        return self.certified_sf(n - 1) - self.certified_sf(n)

    def certified_mean(self) -> Real | float:
        """Return the mean as a Real, or math.inf."""
        return as_certified(self.mean())

    def certified_variance(self) -> Real | float:
        """Return the variance as a Real, or math.inf."""
        return as_certified(self.variance())


def checked_value(given: object, name: str) -> mpq:
    """Return a rational at which a total is asked about, or by which it is changed."""
    value = rational(given, name)
    limits.COUNT.check(math.floor(value).num_digits() - 1, name)
    return value


def at_least(law: Law, x: mpq) -> Chance:
    """Return P(T >= x)."""
    wait, n = _last_below(law, x)
    if n < 0:
        return mpq(1)
    return wait.sf(n)


def certified_at_least(law: Law, x: mpq) -> Real:
    """Return P(T >= x) as a Real."""
    wait, n = _last_below(law, x)
    if n < 0:
        return Real(1)
    return wait.certified_sf(n)


def _last_below(law: Law, x: mpq) -> tuple[Law, int]:
    """Return the wait of a law's lattice, and its last n at which the law is below x."""
    wait, offset, stride = law.lattice()
    return wait, int(math.ceil((x - offset) / stride)) - 1


def _difference(larger: Chance, smaller: Chance) -> Chance:
    larger, smaller = alike(larger, smaller)
    return larger - smaller


def as_point(value: Ratio | float) -> int:
    """Return the value unchanged, and tell the type checker that it is an int.

    That is untrue for a law with `is_total`: it takes and gives rationals where `Law` says int.
    """
    return cast(int, value)


def as_ratio(chance: Chance) -> Ratio:
    """Return a chance that has no symbols as a rational, or raise IrrationalChance."""
    if not isinstance(chance, Real):
        return cast(Ratio, chance)
    known = as_fraction(resolved(chance))
    if known is None:
        raise IrrationalChance("this needs rational chances, and those of this wait are not")
    return known


def as_formula(chance: Chance) -> Expression:
    """Return a chance as a sympy expression."""
    if isinstance(chance, Real):
        return chance.to_sympy()
    return to_sympy(chance)


def as_certified(moment: Moment) -> Real | float:
    """Return a moment as a Real, unless it is infinite."""
    if isinstance(moment, float):
        return moment
    return Real(moment)


@stored_as("sf")
def exact_sf(law: Law, n: int) -> Chance:
    """Return law.sf(n). A computed Real calls this, so that one stored name serves every law."""
    return law.sf(n)
