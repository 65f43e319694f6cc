"""A race of independent waits. The states of the runners are never multiplied out.

The race lasts past n if every runner does. Runner i wins at n if it ends there, those before it
last past n, and those after it last past n - 1.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

from flint import arb
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import alike
from exactdice.arith.hadamard import inner_product, product
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import is_below
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import sum_of_products
from exactdice.arith.types import Exact
from exactdice.errors import DiceError, LimitError, UndecidedError
from exactdice.reals import Real, ball_of, computed
from exactdice.storing import stored_as
from exactdice.waiting.convolution import terms
from exactdice.waiting.law import Law, TailSumLaw

_SUBJECT = "the race"


@stored_as("race law")
class RaceLaw(TailSumLaw):
    """The least of some waits, and the chance that each is the first to be the least."""

    def __init__(self, laws: Sequence[Law]) -> None:
        self.laws = tuple(laws)
        self.is_symbolic = any(law.is_symbolic for law in laws)

    def _recipe(self) -> tuple[Any, ...]:
        return RaceLaw, self.laws

    def sf(self, n: int) -> Exact:
        return math.prod(alike(*(law.sf(n) for law in self.laws)))

    def certified_sf(self, n: int) -> Real:
        return math.prod((law.certified_sf(n) for law in self.laws), start=Real(1))

    def never(self) -> Exact:
        return (
            math.prod(alike(*(law.never() for law in self.laws))) if self.may_not_end() else mpq(0)
        )

    def may_not_end(self) -> bool:
        return all(law.may_not_end() for law in self.laws)

    def last(self) -> int | None:
        lasts = [law.last() for law in self.laws]
        sure = [
            n
            for n, law in zip(lasts, self.laws, strict=True)
            if n is not None and not law.may_not_end()
        ]
        return min(sure) if sure else None if None in lasts else max(n or 0 for n in lasts)

    def recurrence(self) -> Recurrence:
        return self._tail

    @lazy
    def _tail(self) -> Recurrence:
        return functools.reduce(product, (law.recurrence() for law in self.laws))

    def _tails(self) -> list[Recurrence]:
        """Return the runners' tails, or say how a race without them is answered."""
        self.check_numeric()
        try:
            return [law.recurrence() for law in self.laws]
        except DiceError as error:
            raise LimitError(
                f"the race has no exact answer: {error}", limits.USE_CERTIFIED
            ) from None

    def tail_sum(self, slope: int) -> Exact:
        if (last := self.last()) is not None:
            return sum_of_products((slope * n + 1, self.sf(n)) for n in terms(last, _SUBJECT))
        first, *others = self._tails()
        return _sum([first.weighted(slope, 1), *others])

    @stored_as("chance in a race")
    def chance(self, winner: int) -> Exact:
        """Return the chance that this runner wins."""
        laws = self.laws
        if (last := self.last()) is not None:
            return sum_of_products(
                [
                    law.pmf(n) if k == winner else _after(law, n - (k > winner))
                    for k, law in enumerate(laws)
                ]
                for n in terms(last + 1, _SUBJECT)
            )
        tails = self._tails()
        return _sum(
            [tails[winner].drops(), *tails[:winner], *(t.delayed() for t in tails[winner + 1 :])]
        )

    def can_win(self, winner: int) -> bool:
        """Tell whether the runner's earliest end may come first. Independence makes that enough."""
        law = self.laws[winner]
        if law.last() == 0 and law.never() == 1:
            return False
        n = next(n for n in terms(limits.ROWS.most, _SUBJECT) if law.certified_sf(n) < 1)
        others = ((other, n - (k > winner)) for k, other in enumerate(self.laws) if k != winner)
        return all(m < 0 or other.certified_sf(m) > 0 for other, m in others)

    def certified_chance(self, winner: int) -> Real:
        """Return that chance as a Real."""
        return computed(RaceLaw._ball_chance, self, winner, exact=RaceLaw.chance)

    def _rolls(self, bits: int) -> Any:
        """Yield n, and the balls of each runner's tail before and after it."""
        before = [arb(1)] * len(self.laws)
        for n in progress(range(limits.ROWS.most), "racing"):
            known = {law: ball_of(law.certified_sf(n), bits) for law in set(self.laws)}
            after = [known[law] for law in self.laws]
            yield n, before, after
            before = after
        raise UndecidedError(f"the race is still open after {limits.ROWS.most:,} rolls")

    @stored_as("ball of a chance in a race")
    def _ball_chance(self, winner: int, bits: int) -> arb:
        """Add the terms. All later ones together are at most the chance of ending later."""
        total, never = arb(0), ball_of(self.certified_never(), bits + 32)
        for _, before, after in self._rolls(bits + 32):
            ends = before[winner] - after[winner]
            total += math.prod([*after[:winner], *before[winner + 1 :]], start=ends)
            if is_below(rest := math.prod(after) - never, -bits):
                break
        return total + arb(0, rest.abs_upper())

    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        """Add the terms. The later ones are at most one runner's own, times the others' tails."""
        sure = [k for k, law in enumerate(self.laws) if not law.may_not_end()]
        bounds = (
            (k, self.laws[k].certified_mean(), self.laws[k].certified_variance()) for k in sure
        )
        found = next(((k, m, v) for k, m, v in bounds if isinstance(v, Real)), None)
        if found is None:
            raise UndecidedError("no runner has a finite variance, so the race's cannot be bounded")
        k, mean, variance = found
        own = ball_of(variance + mean * mean if slope else Real(mean), bits + 32)
        total = arb(0)
        for n, _, after in self._rolls(bits + 32):
            total += (slope * n + 1) * math.prod(after)
            own -= (slope * n + 1) * after[k]
            if is_below(rest := math.prod([*after[:k], *after[k + 1 :]], start=own), -bits):
                break
        return total + arb(0, rest.abs_upper())


def _after(law: Law, n: int) -> Exact:
    return law.sf(n) if n >= 0 else 1


def _sum(sequences: list[Recurrence]) -> mpq:
    """Return the sum of the products of the terms. Only the two halves are multiplied out."""
    half = len(sequences) // 2
    if not half:
        return sequences[0].total()
    return inner_product(
        *(functools.reduce(product, s) for s in (sequences[:half], sequences[half:]))
    )
