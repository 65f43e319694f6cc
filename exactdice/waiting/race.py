"""The least of some independent waits, and which of them it is: competing risks.

The race lasts past n if every runner does, so its tail is the product of theirs. A tie goes to the
runner that is listed first. So runner i wins at n with the chance

    pmf_i(n) * (the product of sf_j(n) for j < i) * (the product of sf_j(n - 1) for j > i).

If the tails obey recurrences, so do these products, and their sums are rational. Otherwise the
terms are added as balls, with a bound on the rest. The runners' states are never multiplied out.
"""

import functools
import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from flint import arb
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith import hadamard
from exactdice.arith.convert import alike
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import is_below, precision
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import sum_of_products
from exactdice.errors import DiceError, LimitError, UndecidedError
from exactdice.reals import Real, ball_of, computed
from exactdice.storing import stored_as
from exactdice.waiting.law import Chance, Law
from exactdice.waiting.tail_sums import TailSumLaw, summed_range

_SUBJECT = "the race"
_GUARD_BITS = 64  # for the rounding of a long sum, and of the difference that bounds its rest


class _RaceRoll(NamedTuple):
    """Balls around each runner's tail, at n - 1 and at n."""

    n: int
    before: list[arb]
    after: list[arb]


@stored_as("race law")
class RaceLaw(TailSumLaw):
    """The least of some waits, and the chance that each is the first to be the least."""

    def __init__(self, laws: Sequence[Law]) -> None:
        self.laws = tuple(laws)
        self.is_symbolic = any(law.is_symbolic for law in laws)

    def _recipe(self) -> tuple[Any, ...]:
        return RaceLaw, self.laws

    # How long it takes

    def sf(self, n: int) -> Chance:
        return _product([law.sf(n) for law in self.laws])

    def certified_sf(self, n: int) -> Real:
        return math.prod((law.certified_sf(n) for law in self.laws), start=Real(1))

    def never(self) -> Chance:
        if not self.may_not_end():
            return mpq(0)
        return _product([law.never() for law in self.laws])

    def may_not_end(self) -> bool:
        return all(law.may_not_end() for law in self.laws)

    def last(self) -> int | None:
        lasts = []
        deadlines = []  # of the runners that surely end by then
        for law in self.laws:
            last = law.last()
            if last is None:
                continue
            lasts.append(last)
            if not law.may_not_end():
                deadlines.append(last)
        if deadlines:
            return min(deadlines)
        if len(lasts) < len(self.laws):
            return None
        return max(lasts)

    @lazy
    def _tail(self) -> Recurrence:
        return functools.reduce(hadamard.product, (law.recurrence() for law in self.laws))

    def recurrence(self) -> Recurrence:
        return self._tail

    def _runners_tails(self) -> list[Recurrence]:
        """Return the runners' tails, or say how a race without them is answered."""
        self.check_numeric()
        try:
            return [law.recurrence() for law in self.laws]
        except DiceError as error:
            message = f"the race has no exact answer: {error}"
            raise LimitError(message, limits.USE_CERTIFIED) from None

    def tail_sum(self, slope: int) -> Chance:
        last = self.last()
        if last is not None:
            places = summed_range(last, _SUBJECT)
            return sum_of_products((slope * n + 1, self.sf(n)) for n in places)
        first, *others = self._runners_tails()
        return _sum_of_products([first.weighted(slope, 1), *others])

    def _rolls(self, bits: int) -> Iterator[_RaceRoll]:
        before = [arb(1)] * len(self.laws)
        for n in progress(range(limits.ROWS.most), "racing"):
            tails = {law: ball_of(law.certified_sf(n), bits) for law in set(self.laws)}
            after = [tails[law] for law in self.laws]
            yield _RaceRoll(n, before, after)
            before = after
        raise UndecidedError(f"the race is still open after {limits.ROWS.most:,} rolls")

    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        """Add the terms. The later ones are at most one runner's own, times the others' tails."""
        runner, own_sum = self._bounding_runner(slope)
        with precision(bits + _GUARD_BITS):
            own_rest = ball_of(own_sum, bits + _GUARD_BITS)
            total = arb(0)
            for n, _, tails in self._rolls(bits + _GUARD_BITS):
                total += (slope * n + 1) * math.prod(tails)
                own_rest -= (slope * n + 1) * tails[runner]
                rest = math.prod(tails[:runner] + tails[runner + 1 :], start=own_rest)
                if is_below(rest, -bits):
                    break
            return total + arb(0, rest.abs_upper())

    def _bounding_runner(self, slope: int) -> tuple[int, Real]:
        """Return a runner with a finite variance, and its own tail sum."""
        for runner, law in enumerate(self.laws):
            if law.may_not_end():
                continue
            mean = law.certified_mean()
            variance = law.certified_variance()
            if not isinstance(variance, Real):
                continue
            if slope == 0:
                return runner, Real(mean)
            return runner, variance + mean * mean
        raise UndecidedError("no runner has a finite variance, so the race's cannot be bounded")

    # Who wins

    @stored_as("chance in a race")
    def chance(self, winner: int) -> Chance:
        """Return the chance that this runner wins."""
        last = self.last()
        if last is not None:
            places = summed_range(last + 1, _SUBJECT)
            return sum_of_products(self._factors_of_a_win(winner, n) for n in places)
        tails = self._runners_tails()
        later = [tail.delayed() for tail in tails[winner + 1 :]]
        return _sum_of_products([tails[winner].drops(), *tails[:winner], *later])

    def _factors_of_a_win(self, winner: int, n: int) -> list[Chance]:
        factors = [law.sf(n) for law in self.laws[:winner]]
        factors.append(self.laws[winner].pmf(n))
        if n > 0:
            factors += [law.sf(n - 1) for law in self.laws[winner + 1 :]]
        return factors

    def can_win(self, winner: int) -> bool:
        """Tell whether the runner's earliest end may come first. Independence makes that enough."""
        own = self.laws[winner]
        if own.last() == 0 and own.never() == 1:
            return False
        places = summed_range(limits.ROWS.most, _SUBJECT)
        earliest = next(n for n in places if own.certified_sf(n) < 1)
        if not all(law.certified_sf(earliest) > 0 for law in self.laws[:winner]):
            return False
        if earliest == 0:
            return True
        return all(law.certified_sf(earliest - 1) > 0 for law in self.laws[winner + 1 :])

    def certified_chance(self, winner: int) -> Real:
        """Return the chance that this runner wins, as a Real."""
        return computed(RaceLaw._ball_chance, self, winner, exact=RaceLaw.chance)

    @stored_as("ball of a chance in a race")
    def _ball_chance(self, winner: int, bits: int) -> arb:
        """Add the terms. All later ones together are at most the chance of ending later."""
        with precision(bits + _GUARD_BITS):
            never = ball_of(self.certified_never(), bits + _GUARD_BITS)
            total = arb(0)
            for _, before, after in self._rolls(bits + _GUARD_BITS):
                ends_now = before[winner] - after[winner]
                total += math.prod(after[:winner] + before[winner + 1 :], start=ends_now)
                rest = math.prod(after) - never
                if is_below(rest, -bits):
                    break
            return total + arb(0, rest.abs_upper())


def _product(chances: list[Chance]) -> Chance:
    return math.prod(alike(*chances))


def _sum_of_products(sequences: list[Recurrence]) -> mpq:
    """Return the sum of the products of the terms. Only the two halves are multiplied out."""
    if len(sequences) == 1:
        return sequences[0].total()
    half = len(sequences) // 2
    left = functools.reduce(hadamard.product, sequences[:half])
    right = functools.reduce(hadamard.product, sequences[half:])
    return hadamard.inner_product(left, right)
