"""A law whose moments are sums over its tail."""

from abc import abstractmethod

from flint import arb
from gmpy2 import mpq

from exactdice.arith.lazy import lazy
from exactdice.reals.real import Real, computed
from exactdice.waiting.law import Law


class TailSumLaw(Law):
    """E[T] is the sum of sf(n), and E[T**2] is the sum of (2n + 1) * sf(n)."""

    @abstractmethod
    def _tail_sum(self, slope: int) -> mpq:
        """Return the sum of (slope * n + 1) * sf(n)."""

    @abstractmethod
    def _ball_tail_sum(self, slope: int, bits: int) -> arb:
        """Return a ball around `_tail_sum`."""

    def _real_tail_sum(self, slope: int) -> Real:
        return computed(type(self)._ball_tail_sum, self, slope, exact=type(self)._tail_sum)

    @lazy
    def _mean(self) -> mpq:
        return self._tail_sum(0)

    def mean(self) -> mpq:
        return self._mean

    def variance(self) -> mpq:
        return self._tail_sum(2) - self._mean**2

    def real_mean(self) -> Real:
        return self._real_tail_sum(0)

    def real_variance(self) -> Real:
        return self._real_tail_sum(2) - self.real_mean() ** 2
