"""Laws whose moments are sums over the tail.

Summation by parts gives, for a wait T on 0, 1, 2, ...,

    E[T] = sum of sf(n),        E[T**2] = sum of (2n + 1) * sf(n).

Both are the sum of (slope * n + 1) * sf(n), with the slope 0 or 2.
"""

from abc import abstractmethod
from collections.abc import Iterable

from flint import arb

from exactdice import limits
from exactdice.arith.convert import alike
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.reals import Real, computed
from exactdice.storing import stored_as
from exactdice.waiting.law import Chance, Law, Moment


class TailSumLaw(Law):
    """A subclass gives the sum over its tail, exactly and as a ball, in place of its moments."""

    @abstractmethod
    def tail_sum(self, slope: int) -> Chance:
        """Return the sum of (slope * n + 1) * sf(n)."""

    @abstractmethod
    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        """Return a ball around `tail_sum`."""

    @lazy
    def _mean(self) -> Chance:
        return self.tail_sum(0)

    def mean(self) -> Moment:
        return self._mean

    def variance(self) -> Moment:
        second_moment, mean = alike(self.tail_sum(2), self._mean)
        return second_moment - mean**2

    def certified_mean(self) -> Real | float:
        return self._certified_tail_sum(0)

    def certified_variance(self) -> Real | float:
        return self._certified_tail_sum(2) - self._certified_tail_sum(0) ** 2

    def _certified_tail_sum(self, slope: int) -> Real:
        return computed(ball_tail_sum, self, slope, exact=tail_sum)


def summed_range(count: int, subject: str) -> Iterable[int]:
    """Return the range of a sum that is added term by term, if it is short enough."""
    limits.ROWS.check(count, subject)
    return progress(range(count), "adding", count)


# What a computed Real calls. As functions, these have one stored name for every law.


@stored_as("tail sum")
def tail_sum(law: TailSumLaw, slope: int) -> Chance:
    return law.tail_sum(slope)


@stored_as("ball of a tail sum")
def ball_tail_sum(law: TailSumLaw, slope: int, bits: int) -> arb:
    return law.ball_tail_sum(slope, bits)
