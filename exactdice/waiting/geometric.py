"""The geometric distribution, counted in throws.

Each round takes k throws, and decides with the chance p. Then sf(n) = (1 - p)**(n // k).
"""

from typing import Any

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import alike, is_sympy, to_sympy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.types import Exact, Expression
from exactdice.reals import Real, certified_term
from exactdice.storing import stored_as
from exactdice.waiting.law import Law, as_ratio


@stored_as("rounds law")
class RoundsLaw(Law):
    """The throws in rounds of so many, each of which decides in some of its cases."""

    def __init__(self, deciding: Exact, cases: Exact, throws: int = 1) -> None:
        numerator, denominator = alike(deciding, cases)
        self._chance = numerator / denominator
        self._throws = throws
        self.is_symbolic = is_sympy(self._chance)

    def _recipe(self) -> tuple[Any, ...]:
        return RoundsLaw, self._chance, 1, self._throws

    @property
    def _is_constant(self) -> bool:
        return self._chance == 1 or self._throws == 0

    def last(self) -> int | None:
        if self._is_constant:
            return self._throws
        return None

    def mean(self) -> Exact:
        return self._throws / self._chance

    def variance(self) -> Exact:
        return self._throws**2 * (1 - self._chance) / self._chance**2

    def sf(self, n: int) -> Exact:
        if self._is_constant:
            return mpq(n < self._throws)
        rounds = n // self._throws
        if not self.is_symbolic:
            limits.check_fraction(self._chance.denominator, rounds)
        return (1 - self._chance) ** rounds

    def certified_sf(self, n: int) -> Real:
        if self._is_constant:
            return Real(self.sf(n))
        miss = 1 - self._chance
        powers = Recurrence([1], [1, -int(miss.numerator)], 1, miss.denominator)
        return certified_term(powers, n // self._throws)

    def search(self, p: mpq) -> int:
        if self._throws == 0:
            return 0
        if self._throws == 1:
            return super().search(p)
        return self._throws * RoundsLaw(self._chance, 1).search(p)

    def recurrence(self) -> Recurrence:
        if self._is_constant:
            return super().recurrence()
        self.check_numeric()
        limits.DEGREE.check(self._throws, "the generating function")
        # The tail's series is (1 + z + ... + z**(k - 1)) / (1 - (1 - p) * z**k).
        gap = [0] * (self._throws - 1)
        return Recurrence.of([1] * self._throws, [1, *gap, as_ratio(self._chance - 1)])

    def pgf(self, z: Expression) -> Expression:
        deciding, cases = to_sympy(self._chance).as_numer_denom()
        one_round = z**self._throws
        pgf: Expression = deciding * one_round / (cases - (cases - deciding) * one_round)
        return pgf
