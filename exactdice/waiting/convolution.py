"""The sum of independent waits, and a wait with a cap."""

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

from flint import arb
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import alike, to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import is_below
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.search import least
from exactdice.arith.sums import sum_of_products
from exactdice.arith.types import Exact
from exactdice.errors import DiceError
from exactdice.reals import Real, ball_of, computed
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting.lattice import LatticeLaw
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


def added(left: Law, right: Law) -> Law:
    """Return the law of the sum of two independent waits.

    Shifts stay outside the sum, where they cost nothing however long they are.
    """
    parts = []
    shift = 0
    for law in (left, right):
        own = 0
        if isinstance(law, LatticeLaw):
            law, own = law.unshifted()
        parts.append(law)
        shift += own
    if shift or left.is_total or right.is_total:
        return LatticeLaw(SumLaw(*parts), shift, 1)
    return SumLaw(*parts)


def capped(law: Law, cap: int) -> Law:
    """Return the law of min(T, cap). A shift stays outside here too."""
    shift = 0
    inner = law
    if isinstance(law, LatticeLaw):
        inner, shift = law.unshifted()
        shift = min(shift, cap)
    if law.is_total:
        return LatticeLaw(CappedLaw(inner, cap - shift), shift, 1)
    return CappedLaw(law, cap)


@stored_as("sum law")
class SumLaw(RecurrentLaw):
    """The sum of two or more independent waits.

    Let S and T be the sums of the two halves. The tail is P(S > n) plus the sum of
    P(S = k) * P(T > n - k). Halving keeps a long sum from nesting deeply.
    """

    def __init__(self, *laws: Law) -> None:
        self._parts: list[Law] = []
        for law in laws:
            if isinstance(law, SumLaw):
                self._parts += law._parts
            else:
                self._parts.append(law)
        self.is_symbolic = any(law.is_symbolic for law in laws)
        self.has_long_tail = any(law.has_long_tail for law in laws)

    def _recipe(self) -> tuple[Any, ...]:
        return SumLaw, *self._parts

    @lazy
    def _halves(self) -> tuple[Law, Law]:
        middle = len(self._parts) // 2
        first, second = self._parts[:middle], self._parts[middle:]
        left = _sum_of(first)
        if second == first:  # many waits of one kind share their work
            return left, left
        return left, _sum_of(second)

    def _find_recurrence(self) -> Recurrence:
        left, right = (law.recurrence().drops() for law in self._halves)
        return left.convolved(right).tails()

    @lazy
    def _is_recurrent(self) -> bool:
        return recurrence_or_none(self) is not None

    def _is_direct(self, n: int) -> bool:
        """Tell whether to add terms. A sum of sums would ask for too many of them."""
        is_nested = len(self._parts) > 2
        return (n <= TUNING.direct_terms and not is_nested) or not self._is_recurrent

    @lazy
    def _tails(self) -> dict[int, Exact]:
        return {}

    def sf(self, n: int) -> Exact:
        if not self._is_direct(n):
            return super().sf(n)
        if n not in self._tails:
            left, right = self._halves
            places = terms(min(n, left.last() or n) + 1, "the sum of the waits")
            pairs = (
                (p, right.sf(n - k)) for k, p in zip(places, left.pmfs(), strict=False) if p != 0
            )
            self._tails[n] = sum_of_products([*pairs, (left.sf(n),)])
        return self._tails[n]

    def pmf(self, n: int) -> Exact:
        return Law.pmf(self, n) if self._is_direct(n) else super().pmf(n)

    @lazy
    def _balls(self) -> dict[tuple[Law, int, int], arb]:
        return {}

    def _half_sf(self, half: Law, n: int, bits: int) -> arb:
        """Return a ball around a half's tail. The search for a quantile asks for each often."""
        if (half, n, bits) not in self._balls:
            self._balls[half, n, bits] = ball_of(half.certified_sf(n), bits)
        return self._balls[half, n, bits]

    def _onset(self, half: Law, n: int, bits: int) -> int:
        """Return a value up to n, before which a half is too unlikely to show in so many bits."""
        return least(lambda k: k >= n or not is_below(1 - self._half_sf(half, k, bits), 8 - bits))

    @stored_as("ball of a sum's tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        """Add the terms from the onset of the later half. The others add at most its cdf there."""
        right, left = sorted(self._halves, key=lambda half: self._onset(half, n, bits))
        first = self._onset(left, n, bits)
        before = arb(1)
        if first > 0:
            before = self._half_sf(left, first - 1, bits)
        total = arb(0, (1 - before).abs_upper())
        for step in terms(min(n, left.last() or n) + 1 - first, "the sum of the waits"):
            after = self._half_sf(left, first + step, bits)
            total += (before - after) * self._half_sf(right, n - first - step, bits)
            before = after
        return total + before

    def certified_sf(self, n: int) -> Real:
        if not self._is_direct(n):
            return super().certified_sf(n)
        return (
            Real(self.sf(n))
            if n <= TUNING.direct_terms
            else computed(SumLaw._ball_sf, self, n, exact=exact_sf)
        )

    def certified_pmf(self, n: int) -> Real:
        return Law.certified_pmf(self, n) if self._is_direct(n) else super().certified_pmf(n)

    def last(self) -> int | None:
        if any(law.last() == 0 and law.never() == 1 for law in self._parts):
            return 0
        total = 0
        for law in self._parts:
            if (last := law.last()) is None:
                return None
            total += last
        return total

    def never(self) -> Exact:
        left, right = alike(*(law.never() for law in self._halves))
        return left + right - left * right

    def may_not_end(self) -> bool:
        return any(law.may_not_end() for law in self._parts)

    def _added(self, moment: Callable[[Law], Exact]) -> Exact:
        counts = Counter(self._parts)
        moments = list(map(moment, counts))
        if any(isinstance(own, float) for own in moments):
            return math.inf
        return sum_of_products(zip(moments, counts.values(), strict=True))

    def mean(self) -> Exact:
        return self._added(lambda law: law.mean())

    def variance(self) -> Exact:
        return self._added(lambda law: law.variance())

    def certified_mean(self) -> Exact:
        return self._added(lambda law: law.certified_mean())

    def certified_variance(self) -> Exact:
        return self._added(lambda law: law.certified_variance())

    def pgf(self, z: Exact) -> Exact:
        powers = (law.pgf(z) ** count for law, count in Counter(self._parts).items())
        product: Exact = math.prod(powers)
        return product.cancel()


def _sum_of(laws: list[Law]) -> Law:
    if len(laws) == 1:
        return laws[0]
    return SumLaw(*laws)


@stored_as("capped law")
class CappedLaw(TailSumLaw):
    """min(T, cap)."""

    _law: Law
    _cap: int

    def __init__(self, law: Law, cap: int) -> None:
        if isinstance(law, CappedLaw):  # so that a long row of caps does not nest
            cap = min(cap, law._cap)
            law = law._law
        self._law, self._cap, self.is_symbolic = law, cap, law.is_symbolic

    def _recipe(self) -> tuple[Any, ...]:
        return CappedLaw, self._law, self._cap

    def last(self) -> int:
        last = self._law.last()
        return self._cap if last is None or self._law.may_not_end() else min(last, self._cap)

    def sf(self, n: int) -> Exact:
        return self._law.sf(n) if n < self._cap else mpq(0)

    def certified_sf(self, n: int) -> Real:
        return self._law.certified_sf(n) if n < self._cap else Real(0)

    def certified_pmf(self, n: int) -> Real:
        return self._law.certified_pmf(n) if n < self._cap else super().certified_pmf(n)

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
        tails = (to_ball(slope * n + 1) * ball_of(self._law.certified_sf(n), bits) for n in places)
        return sum(tails, arb(0))
