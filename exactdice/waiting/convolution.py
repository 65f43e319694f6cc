"""The sum of independent waits.

Its law is the convolution of theirs:

    P(S + T > n) = P(S > n) + the sum, for k from 0 to n, of P(S = k) * P(T > n - k).

For a small n those terms are added. For a large one, the generating functions are multiplied, if
both are rational. A sum of many waits is halved, so that it does not nest deeply.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

from flint import arb

from exactdice.arith.convert import alike
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import is_below
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.search import least
from exactdice.arith.sums import sum_of_products
from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.reals import Real, ball_of, computed
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting.law import Chance, Law, Moment, as_certified, exact_sf
from exactdice.waiting.recurrent import SeriesLaw, recurrence_or_none
from exactdice.waiting.tail_sums import summed_range

_SUBJECT = "the sum of the waits"
NO_SUM = "one of the totals has the mean -inf and another inf, so their sum has none"


@stored_as("sum law")
class SumLaw(Law):
    """The sum of two or more independent waits."""

    def __init__(self, *laws: Law) -> None:
        self._summands: list[Law] = []
        for law in laws:
            if isinstance(law, SumLaw):
                self._summands += law._summands
            else:
                self._summands.append(law)
        self.is_symbolic = any(law.is_symbolic for law in laws)
        self.has_long_tail = any(law.has_long_tail for law in laws)

    def _recipe(self) -> tuple[Any, ...]:
        return SumLaw, *self._summands

    @lazy
    def _halves(self) -> tuple[Law, Law]:
        middle = len(self._summands) // 2
        first = self._summands[:middle]
        second = self._summands[middle:]
        left = _sum_of(first)
        if second == first:  # many waits of one kind share their work
            return left, left
        return left, _sum_of(second)

    # By the product of the generating functions

    @lazy
    def _series(self) -> SeriesLaw:
        self.check_numeric()
        left, right = self._halves
        chances = left.recurrence().drops().convolved(right.recurrence().drops())
        return SeriesLaw(chances.tails())

    def recurrence(self) -> Recurrence:
        return self._series.recurrence()

    @lazy
    def _is_recurrent(self) -> bool:
        return recurrence_or_none(self) is not None

    def _uses_series(self, n: int) -> bool:
        """Tell whether the recurrence is the way to n. A sum of sums would add too many terms."""
        if n <= TUNING.direct_terms and len(self._summands) == 2:
            return False
        return self._is_recurrent

    # Term by term

    @lazy
    def _tails(self) -> dict[int, Chance]:
        return {}

    def _convolved_sf(self, n: int) -> Chance:
        left, right = self._halves
        places = summed_range(_reach(left, n) + 1, _SUBJECT)
        terms: list[tuple[Chance, ...]] = []
        for k, chance in zip(places, left.pmfs(), strict=False):
            if chance != 0:
                terms.append((chance, right.sf(n - k)))
        terms.append((left.sf(n),))
        return sum_of_products(terms)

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

        def shows(k: int) -> bool:
            return k >= n or not is_below(1 - self._half_sf(half, k, bits), 8 - bits)

        return least(shows)

    @stored_as("ball of a sum's tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        """Add the terms from the onset of the later half. The others add at most its cdf there."""
        earlier, later = sorted(self._halves, key=lambda half: self._onset(half, n, bits))
        first = self._onset(later, n, bits)
        before = arb(1)
        if first > 0:
            before = self._half_sf(later, first - 1, bits)
        total = arb(0, (1 - before).abs_upper())
        for step in summed_range(_reach(later, n) + 1 - first, _SUBJECT):
            after = self._half_sf(later, first + step, bits)
            total += (before - after) * self._half_sf(earlier, n - first - step, bits)
            before = after
        return total + before

    # The answers

    def sf(self, n: int) -> Chance:
        if self._uses_series(n):
            return self._series.sf(n)
        if n not in self._tails:
            self._tails[n] = self._convolved_sf(n)
        return self._tails[n]

    def pmf(self, n: int) -> Chance:
        if self._uses_series(n):
            return self._series.pmf(n)
        return super().pmf(n)

    def certified_sf(self, n: int) -> Real:
        if self._uses_series(n):
            return self._series.certified_sf(n)
        if n <= TUNING.direct_terms:
            return Real(self.sf(n))
        return computed(SumLaw._ball_sf, self, n, exact=exact_sf)

    def certified_pmf(self, n: int) -> Real:
        if self._uses_series(n):
            return self._series.certified_pmf(n)
        return super().certified_pmf(n)

    def last(self) -> int | None:
        if any(law.last() == 0 and law.never() == 1 for law in self._summands):
            return 0
        total = 0
        for law in self._summands:
            last = law.last()
            if last is None:
                return None
            total += last
        return total

    def never(self) -> Chance:
        left, right = self._halves
        first, second = alike(left.never(), right.never())
        return first + second - first * second

    def may_not_end(self) -> bool:
        return any(law.may_not_end() for law in self._summands)

    def _sum_of_moments(self, moment_of: Callable[[Law], Moment]) -> Moment:
        """Return the sum of the means, or of the variances, which add by independence."""
        terms = []
        infinities = set()
        for law, count in Counter(self._summands).items():
            moment = moment_of(law)
            if isinstance(moment, float):
                infinities.add(moment)
            else:
                terms.append((moment, count))
        if len(infinities) > 1:
            raise DiceError(NO_SUM)
        if infinities:
            return infinities.pop()
        return sum_of_products(terms)

    def mean(self) -> Moment:
        return self._sum_of_moments(lambda law: law.mean())

    def variance(self) -> Moment:
        return self._sum_of_moments(lambda law: law.variance())

    def certified_mean(self) -> Real | float:
        return as_certified(self._sum_of_moments(lambda law: law.certified_mean()))

    def certified_variance(self) -> Real | float:
        return as_certified(self._sum_of_moments(lambda law: law.certified_variance()))

    def pgf(self, z: Expression) -> Expression:
        product = z**0
        for law, count in Counter(self._summands).items():
            product *= law.pgf(z) ** count
        return product.cancel()


def _sum_of(laws: list[Law]) -> Law:
    if len(laws) == 1:
        return laws[0]
    return SumLaw(*laws)


def _reach(law: Law, n: int) -> int:
    """Return n, or the law's last value if that comes first."""
    last = law.last()
    if last:
        return min(n, last)
    return n
