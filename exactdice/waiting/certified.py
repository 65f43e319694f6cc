"""The answers of a waiting time as Reals, and its quantiles."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

from exactdice.arith import limits
from exactdice.arith.convert import Exact
from exactdice.arith.reading import probability, whole
from exactdice.arith.search import least
from exactdice.reals import Real
from exactdice.waiting.law import Law


class Certified:
    """Chances and moments as Reals, for sizes at which the fraction is too long."""

    __slots__ = ("_law",)

    def __init__(self, law: Law) -> None:
        law.check_numeric()
        self._law = law

    def pmf(self, n: int) -> Real:
        """Return P(T = n)."""
        return self._law.real_pmf(whole(n, "n"))

    def sf(self, n: int) -> Real:
        """Return P(T > n)."""
        return self._law.real_sf(whole(n, "n"))

    def cdf(self, n: int) -> Real:
        """Return P(T <= n). Near 1, its nines come from a bound on the tail."""
        return 1 - self.sf(n)

    def pmfs(self) -> Iterator[Real]:
        """Return an endless iterator over P(T = 0), P(T = 1), and so on."""
        return map(self.pmf, itertools.count())

    @property
    def mean(self) -> Exact:
        """The mean, or math.inf."""
        return math.inf if self._law.never() else self._law.real_mean()

    @property
    def variance(self) -> Exact:
        """The variance, or math.inf."""
        return math.inf if self._law.never() else self._law.real_variance()

    @property
    def never(self) -> Real:
        """The chance that the wait never ends."""
        return Real(self._law.never())

    def quantile(self, p: Exact) -> Exact:
        """Return the least n with cdf(n) >= p, or math.inf.

        Enclosures steer the search, and only a tie makes a comparison exact.
        """
        law, tail = self._law, 1 - probability(p)
        if tail == 1:
            return 0
        if tail < law.never():
            return math.inf
        if tail == law.never():
            last = law.last()
            return math.inf if last is None else last

        def is_reached(n: int) -> bool:
            limits.COUNT.check(n.bit_length() * 3 // 10, "the quantile")
            return bool(law.real_sf(n) <= tail)

        return least(is_reached, law.earliest(1 - tail))

    @property
    def median(self) -> Exact:
        """The least n with cdf(n) >= 1/2, or math.inf."""
        return self.quantile(Fraction(1, 2))

    def __repr__(self) -> str:
        return "<the certified answers of a WaitingTime>"
