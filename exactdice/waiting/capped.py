"""A wait that is cut off at a cap.

The tail of min(T, cap) is that of T before the cap, and 0 from there on. So its moments are partial
sums of T's tail.
"""

from typing import Any

from flint import arb
from gmpy2 import mpq

from exactdice.arith.convert import to_ball
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import common_measure, sum_of_products
from exactdice.reals import Real, ball_of
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting.lattice import LatticeLaw, refined
from exactdice.waiting.law import Chance, Law
from exactdice.waiting.recurrent import recurrence_or_none
from exactdice.waiting.tail_sums import TailSumLaw, summed_range

_SUBJECT = "the mean of the capped wait"


def capped(law: Law, cap: int) -> Law:
    """Return the law of min(T, cap). A total's offset stays outside, where it costs nothing."""
    if not law.is_total:
        return CappedLaw(law, cap)
    lattice = law.lattice()
    offset = min(lattice.offset, mpq(cap))
    stride = common_measure([lattice.stride, cap - offset])
    wait = refined(lattice, lattice.offset, stride)
    return LatticeLaw(CappedLaw(wait, int((cap - offset) / stride)), offset, stride)


@stored_as("capped law")
class CappedLaw(TailSumLaw):
    """min(T, cap)."""

    _law: Law
    _cap: int

    def __init__(self, law: Law, cap: int) -> None:
        if isinstance(law, CappedLaw):  # so that a long row of caps does not nest
            cap = min(cap, law._cap)
            law = law._law
        self._law = law
        self._cap = cap
        self.is_symbolic = law.is_symbolic

    def _recipe(self) -> tuple[Any, ...]:
        return CappedLaw, self._law, self._cap

    def last(self) -> int:
        last = self._law.last()
        if last is None or self._law.may_not_end():
            return self._cap
        return min(last, self._cap)

    def sf(self, n: int) -> Chance:
        if n < self._cap:
            return self._law.sf(n)
        return mpq(0)

    def certified_sf(self, n: int) -> Real:
        if n < self._cap:
            return self._law.certified_sf(n)
        return Real(0)

    def certified_pmf(self, n: int) -> Real:
        if n < self._cap:
            return self._law.certified_pmf(n)
        return super().certified_pmf(n)

    def _partial_sums(self, slope: int) -> Recurrence | None:
        """Return the sums of (slope * n + 1) * sf(n) up to each n, if that is the shorter way."""
        if self.last() <= 10 * TUNING.direct_terms:
            return None
        tail = recurrence_or_none(self._law)
        if tail is None:
            return None
        ones = Recurrence([1], [1, -1])
        return tail.weighted(slope, 1).convolved(ones)

    def tail_sum(self, slope: int) -> Chance:
        sums = self._partial_sums(slope)
        if sums is not None:
            return sums.term(self.last() - 1)
        places = summed_range(self.last(), _SUBJECT)
        return sum_of_products((slope * n + 1, self._law.sf(n)) for n in places)

    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        sums = self._partial_sums(slope)
        if sums is not None:
            return sums.ball(self.last() - 1, bits)
        total = arb(0)
        for n in summed_range(self.last(), _SUBJECT):
            total += to_ball(slope * n + 1) * ball_of(self._law.certified_sf(n), bits)
        return total
