"""The sum of two independent waits, and a wait with a cap."""

import math
from collections.abc import Callable
from typing import Any

from flint import arb
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import Exact, alike, to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import sum_of_products
from exactdice.errors import DiceError
from exactdice.reals import Real, ball_of, computed
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting.law import Law, TailSumLaw, exact_sf
from exactdice.waiting.recurrent import RecurrentLaw


def recurrence_or_none(law: Law) -> Recurrence | None:
    """Return the recurrence of the tail, if there is one within the limits."""
    try:
        return law.recurrence()
    except DiceError:
        return None


def terms(count: int, subject: str) -> Any:
    """Return the range of a sum that is added term by term, if it is short enough."""
    limits.ROWS.check(count, subject)
    return progress(range(count), "adding", count)


@stored_as("sum law")
class SumLaw(RecurrentLaw):
    """S + T. Its tail is P(S > n) plus the sum of P(S = k) * P(T > n - k)."""

    def __init__(self, left: Law, right: Law) -> None:
        self._parts = left, right
        self.is_symbolic = left.is_symbolic or right.is_symbolic
        self.has_long_tail = left.has_long_tail or right.has_long_tail

    def _recipe(self) -> tuple[Any, ...]:
        return SumLaw, *self._parts

    def _find_recurrence(self) -> Recurrence:
        left, right = (law.recurrence().drops() for law in self._parts)
        return left.convolved(right).tails()

    @lazy
    def _is_recurrent(self) -> bool:
        return recurrence_or_none(self) is not None

    def _is_direct(self, n: int) -> bool:
        """Tell whether to add terms. A sum of sums would ask for too many of them."""
        is_nested = any(isinstance(law, SumLaw) for law in self._parts)
        return (n <= TUNING.direct_terms and not is_nested) or not self._is_recurrent

    @lazy
    def _tails(self) -> dict[int, Exact]:
        return {}

    def sf(self, n: int) -> Exact:
        if not self._is_direct(n):
            return super().sf(n)
        if n not in self._tails:
            left, right = self._parts
            places = terms(min(n, left.last() or n) + 1, "the sum of the waits")
            pairs = (
                (p, right.sf(n - k)) for k, p in zip(places, left.pmfs(), strict=False) if p != 0
            )
            self._tails[n] = sum_of_products([*pairs, (left.sf(n),)])
        return self._tails[n]

    def pmf(self, n: int) -> Exact:
        return Law.pmf(self, n) if self._is_direct(n) else super().pmf(n)

    @stored_as("ball of a sum's tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        left, right = self._parts
        total, before = arb(0), arb(1)
        for k in terms(min(n, left.last() or n) + 1, "the sum of the waits"):
            after = ball_of(left.real_sf(k), bits)
            total, before = total + (before - after) * ball_of(right.real_sf(n - k), bits), after
        return total + before

    def real_sf(self, n: int) -> Real:
        if not self._is_direct(n):
            return super().real_sf(n)
        return (
            Real(self.sf(n))
            if n <= TUNING.direct_terms
            else computed(SumLaw._ball_sf, self, n, exact=exact_sf)
        )

    def real_pmf(self, n: int) -> Real:
        return Law.real_pmf(self, n) if self._is_direct(n) else super().real_pmf(n)

    def last(self) -> int | None:
        left, right = (law.last() for law in self._parts)
        if any(law.last() == 0 and law.never() == 1 for law in self._parts):
            return 0
        return None if left is None or right is None else left + right

    def never(self) -> Exact:
        left, right = alike(*(law.never() for law in self._parts))
        return left + right - left * right

    def may_not_end(self) -> bool:
        return any(law.may_not_end() for law in self._parts)

    def _added(self, moment: Callable[[Law], Exact]) -> Exact:
        left, right = alike(*map(moment, self._parts))
        return math.inf if isinstance(left, float) or isinstance(right, float) else left + right

    def mean(self) -> Exact:
        return self._added(lambda law: law.mean())

    def variance(self) -> Exact:
        return self._added(lambda law: law.variance())

    def real_mean(self) -> Exact:
        return self._added(lambda law: law.real_mean())

    def real_variance(self) -> Exact:
        return self._added(lambda law: law.real_variance())

    def pgf(self, z: Exact) -> Exact:
        return (self._parts[0].pgf(z) * self._parts[1].pgf(z)).cancel()


@stored_as("capped law")
class CappedLaw(TailSumLaw):
    """min(T, cap)."""

    def __init__(self, law: Law, cap: int) -> None:
        self._law, self._cap, self.is_symbolic = law, cap, law.is_symbolic

    def _recipe(self) -> tuple[Any, ...]:
        return CappedLaw, self._law, self._cap

    def last(self) -> int:
        last = self._law.last()
        return self._cap if last is None or self._law.may_not_end() else min(last, self._cap)

    def sf(self, n: int) -> Exact:
        return self._law.sf(n) if n < self._cap else mpq(0)

    def real_sf(self, n: int) -> Real:
        return self._law.real_sf(n) if n < self._cap else Real(0)

    def real_pmf(self, n: int) -> Real:
        return self._law.real_pmf(n) if n < self._cap else super().real_pmf(n)

    def _partial_sums(self, slope: int) -> Recurrence | None:
        """Return the sums of (slope * n + 1) * sf(n) up to each n, if that is the shorter way."""
        tail = recurrence_or_none(self._law) if self.last() > 10 * TUNING.direct_terms else None
        return tail and tail.weighted(slope, 1).convolved(Recurrence([1], [1, -1]))

    def tail_sum(self, slope: int) -> Exact:
        if sums := self._partial_sums(slope):
            return sums.term(self.last() - 1)
        places = terms(self.last(), "the mean of the capped wait")
        return sum_of_products((slope * n + 1, self._law.sf(n)) for n in places)

    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        if sums := self._partial_sums(slope):
            return sums.ball(self.last() - 1, bits)
        places = terms(self.last(), "the mean of the capped wait")
        tails = (to_ball(slope * n + 1) * ball_of(self._law.real_sf(n), bits) for n in places)
        return sum(tails, arb(0))
