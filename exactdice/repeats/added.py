"""The rolls that are added after the first, which is what the repeat puzzle counts."""

from gmpy2 import mpq

from exactdice.arith.convert import Exact
from exactdice.reals import Real
from exactdice.waiting import Law
from exactdice.waiting.waiting_time import WaitingTime, law_of


def added(wait: WaitingTime) -> WaitingTime:
    """Return T - 1, for a wait that takes at least one roll and surely ends."""
    return WaitingTime(_AddedLaw(law_of(wait)), f"{wait!r} - 1", "added rolls")


class _AddedLaw(Law):
    def __init__(self, law: Law) -> None:
        self._law = law

    def sf(self, n: int) -> Exact:
        return self._law.sf(n + 1)

    def pmf(self, n: int) -> Exact:
        return self._law.pmf(n + 1)

    def mean(self) -> Exact:
        return self._law.mean() - 1

    def variance(self) -> Exact:
        return self._law.variance()

    def last(self) -> int | None:
        last = self._law.last()
        return last and last - 1

    def earliest(self, p: mpq) -> int:
        return max(0, self._law.earliest(p) - 1)

    def real_sf(self, n: int) -> Real:
        return self._law.real_sf(n + 1)

    def real_pmf(self, n: int) -> Real:
        return self._law.real_pmf(n + 1)

    def real_mean(self) -> Real:
        return self._law.real_mean() - 1

    def real_variance(self) -> Real:
        return self._law.real_variance()
