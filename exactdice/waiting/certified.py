"""The answers of a waiting time as Reals, and its quantiles."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from exactdice.arith.inputs import Number, probability, whole
from exactdice.arith.resumable import resumable
from exactdice.reals import Real
from exactdice.storing import Stored, named, stored_as
from exactdice.waiting.law import Law, Quantile, certified_at_least, checked_value
from exactdice.waiting.residues import certified_remainder_chances


@stored_as("certified wait")
class Certified(Stored):
    """The chances and moments of a wait as Reals, for sizes at which the fraction is too long.

    `WaitingTime.certified` returns one. Its methods take the arguments of the wait's own, and
    raise the same errors.

    Examples:
        >>> from exactdice import Snake
        >>> Snake().certified.sf(10**12).scientific(3)
        '3.00e-41743029756'
    """

    __slots__ = ("_law",)

    def __init__(self, law: Law) -> None:
        law.check_numeric()
        self._law = law

    def _recipe(self) -> tuple[Any, ...]:
        return Certified, self._law

    def pmf(self, n: Number) -> Real:
        """Return P(T = n)."""
        return self._law.certified_pmf(self._law.point(n))

    def sf(self, n: Number) -> Real:
        """Return P(T > n)."""
        return self._law.certified_sf(self._law.point(n))

    def cdf(self, n: Number) -> Real:
        """Return P(T <= n). Near 1, its nines come from a bound on the tail."""
        return 1 - self.sf(n)

    def at_least(self, x: Number) -> Real:
        """Return P(T >= x)."""
        return certified_at_least(self._law, checked_value(x, "x"))

    def mod(self, m: Number) -> Any:
        """Return the Chances of T % m."""
        chances = certified_remainder_chances(self._law, whole(m, "the modulus", 1))
        return named("chances")(chances, Real(1))

    def pmfs(self) -> Iterator[Real]:
        """Return an endless iterator over P(T = 0), P(T = 1), and so on."""
        if not self._law.is_count:
            self._law.pmfs()  # which refuses

        def after(count: int) -> Iterator[Real]:
            return map(self.pmf, itertools.count(count))

        return resumable(after)

    @property
    def mean(self) -> Real | float:
        """The mean, or math.inf."""
        if self._law.may_not_end():
            return math.inf
        return self._law.certified_mean()

    @property
    def variance(self) -> Real | float:
        """The variance, or math.inf."""
        if self._law.may_not_end():
            return math.inf
        return self._law.certified_variance()

    @property
    def never(self) -> Real:
        """The chance that the wait never ends."""
        return self._law.certified_never()

    def quantile(self, p: Number) -> Quantile:
        """Return the least n with cdf(n) >= p, or math.inf."""
        return self._law.quantile(probability(p))

    @property
    def median(self) -> Quantile:
        """The least n with cdf(n) >= 1/2, or math.inf."""
        return self.quantile(Fraction(1, 2))

    def __repr__(self) -> str:
        return "<the certified answers of a WaitingTime>"
