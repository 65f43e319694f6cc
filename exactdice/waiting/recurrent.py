"""Laws whose tail obeys a linear recurrence."""

import operator
from abc import abstractmethod
from typing import Any

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import alike, is_sympy, to_sympy
from exactdice.arith.lazy import lazy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.types import Exact
from exactdice.reals import Real, certified_term
from exactdice.storing import stored_as
from exactdice.waiting.law import Law


class RecurrentLaw(Law):
    """A law that has its chances from `recurrence()`, which is asked for once."""

    @abstractmethod
    def _find_recurrence(self) -> Recurrence: ...

    @lazy
    def _tail(self) -> Recurrence:
        self.check_numeric()
        return self._find_recurrence()

    def recurrence(self) -> Recurrence:
        return self._tail

    @lazy
    def _drops(self) -> Recurrence:
        return self._tail.drops()

    @lazy
    def _split(self) -> tuple[mpq, Recurrence]:
        return self._tail.split_limit()

    def sf(self, n: int) -> Exact:
        return self._tail.term(n)

    def pmf(self, n: int) -> Exact:
        return self._drops.term(n)

    def certified_sf(self, n: int) -> Real:
        never, decaying = self._split
        return Real(certified_term(decaying, n) + never)

    def certified_pmf(self, n: int) -> Real:
        return certified_term(self._drops, n)


@stored_as("series law")
class SeriesLaw(RecurrentLaw):
    """The wait whose tail is a given sequence."""

    def __init__(self, tail: Recurrence) -> None:
        self._given = tail

    def _recipe(self) -> tuple[Any, ...]:
        return SeriesLaw, self._given

    def _find_recurrence(self) -> Recurrence:
        return self._given

    def never(self) -> mpq:
        return self._split[0]

    def last(self) -> int | None:
        decaying = self._split[1]
        return None if decaying.order else decaying.delay

    def mean(self) -> mpq:
        return self._tail.total()

    def variance(self) -> mpq:
        mean = self._tail.total()
        return 2 * self._tail.weighted().total() + mean - mean**2


@stored_as("rounds law")
class RoundsLaw(Law):
    """The throws in rounds of so many, each of which decides in some of its cases."""

    def __init__(self, deciding: Exact, cases: Exact, throws: int = 1) -> None:
        self._chance, self._throws = operator.truediv(*alike(deciding, cases)), throws
        self.is_symbolic = is_sympy(self._chance)

    def _recipe(self) -> tuple[Any, ...]:
        return RoundsLaw, self._chance, 1, self._throws

    def last(self) -> int | None:
        return self._throws if self._chance == 1 or not self._throws else None

    def mean(self) -> Exact:
        return self._throws / self._chance

    def variance(self) -> Exact:
        return self._throws**2 * (1 - self._chance) / self._chance**2

    def sf(self, n: int) -> Exact:
        if self.last() is not None:
            return mpq(n < self._throws)
        if not self.is_symbolic:
            limits.check_fraction(self._chance.denominator, n // self._throws)
        return (1 - self._chance) ** (n // self._throws)

    def certified_sf(self, n: int) -> Real:
        if self.last() is not None:
            return Real(self.sf(n))
        miss = 1 - self._chance
        return certified_term(
            Recurrence([1], [1, -int(miss.numerator)], 1, miss.denominator), n // self._throws
        )

    def search(self, p: mpq) -> int:
        return self._throws and self._throws * Law.search(RoundsLaw(self._chance, 1), p)

    def recurrence(self) -> Recurrence:
        if self.last() is not None:
            return super().recurrence()
        limits.DEGREE.check(self._throws, "the generating function")
        return Recurrence.of([1] * self._throws, [1, *[0] * (self._throws - 1), self._chance - 1])

    def pgf(self, z: Exact) -> Exact:
        chance, round_ = to_sympy(self._chance), z**self._throws
        top, bottom = chance.as_numer_denom()
        return top * round_ / (bottom - (bottom - top) * round_)
