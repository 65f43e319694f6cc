"""A law that is costly to make, and is made only when a question needs it.

The mean of a wait often has a short formula, while its chances need a whole Markov chain.
"""

from collections.abc import Callable, Iterator

from gmpy2 import mpq

from exactdice.arith.lazy import lazy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.types import Expression
from exactdice.reals import Real
from exactdice.waiting.law import Chance, Law, Moment, Quantile


class LazyLaw(Law):
    """The law make(), whose moments are mean() and variance() where those are given.

    Like any Law, it is taken to surely end on 0, 1, 2, ..., unless a subclass says otherwise.
    """

    def __init__(
        self,
        make: Callable[[], Law],
        mean: Callable[[], Moment] | None = None,
        variance: Callable[[], Moment] | None = None,
    ) -> None:
        self._make = make
        self._mean_formula = mean
        self._variance_formula = variance

    @lazy
    def _law(self) -> Law:
        return self._make()

    @lazy
    def _mean(self) -> Moment:
        if self._mean_formula is None:
            return self._law.mean()
        return self._mean_formula()

    def mean(self) -> Moment:
        return self._mean

    def variance(self) -> Moment:
        if self._variance_formula is None:
            return self._law.variance()
        return self._variance_formula()

    def certified_mean(self) -> Real | float:
        if self._mean_formula is None:
            return self._law.certified_mean()
        return super().certified_mean()

    def certified_variance(self) -> Real | float:
        if self._variance_formula is None:
            return self._law.certified_variance()
        return super().certified_variance()

    def sf(self, n: int) -> Chance:
        return self._law.sf(n)

    def pmf(self, n: int) -> Chance:
        return self._law.pmf(n)

    def pmfs(self) -> Iterator[Chance]:
        return self._law.pmfs()

    def last(self) -> int | None:
        return self._law.last()

    def quantile(self, p: mpq) -> Quantile:
        return self._law.quantile(p)

    def values(self, first: int, last: int, most: int) -> list[int]:
        return self._law.values(first, last, most)

    def recurrence(self) -> Recurrence:
        return self._law.recurrence()

    def pgf_to_solve(self, z: Expression) -> Expression:
        return self._law.pgf_to_solve(z)

    def pgf(self, z: Expression) -> Expression:
        return self._law.pgf(z)

    def certified_sf(self, n: int) -> Real:
        return self._law.certified_sf(n)

    def certified_pmf(self, n: int) -> Real:
        return self._law.certified_pmf(n)
