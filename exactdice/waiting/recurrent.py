"""The law of a wait whose tail obeys a linear recurrence.

Then the generating function of the tail is rational, and far terms take only log n products. The
time to absorption in a finite Markov chain is such a wait: a discrete phase-type distribution.
"""

from fractions import Fraction
from typing import Any

from gmpy2 import mpq

from exactdice.arith.lazy import lazy
from exactdice.arith.recurrence import Recurrence
from exactdice.errors import DiceError
from exactdice.reals import Real, certified_term
from exactdice.storing import stored_as
from exactdice.waiting.law import Law


@stored_as("series law")
class SeriesLaw(Law):
    """The wait whose tail is a given sequence. Other laws keep one, for their far terms."""

    def __init__(self, tail: Recurrence) -> None:
        self._tail = tail

    def _recipe(self) -> tuple[Any, ...]:
        return SeriesLaw, self._tail

    def recurrence(self) -> Recurrence:
        return self._tail

    @lazy
    def _chances(self) -> Recurrence:
        return self._tail.drops()

    @lazy
    def _limit_and_rest(self) -> tuple[mpq, Recurrence]:
        return self._tail.split_limit()

    def sf(self, n: int) -> Fraction:
        return self._tail.term(n)

    def pmf(self, n: int) -> Fraction:
        return self._chances.term(n)

    def certified_sf(self, n: int) -> Real:
        # A ball around the whole term would lose the small part beside the limit.
        never, decaying = self._limit_and_rest
        return certified_term(decaying, n) + never

    def certified_pmf(self, n: int) -> Real:
        return certified_term(self._chances, n)

    def never(self) -> mpq:
        never, _ = self._limit_and_rest
        return never

    def last(self) -> int | None:
        _, decaying = self._limit_and_rest
        if decaying.order > 0:
            return None
        return decaying.delay

    def mean(self) -> mpq:
        return self._tail.total()

    def variance(self) -> mpq:
        mean = self._tail.total()
        return 2 * self._tail.weighted().total() + mean - mean**2


def recurrence_or_none(law: Law) -> Recurrence | None:
    """Return the recurrence of the tail, if there is one within the limits."""
    try:
        return law.recurrence()
    except DiceError:
        return None
