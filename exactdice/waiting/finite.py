"""A law with finitely many values, which may be negative or fractions, as a table."""

import bisect
import math
from collections.abc import Mapping
from typing import Any

from gmpy2 import mpq

from exactdice.arith.convert import alike, is_sympy, public, to_sympy
from exactdice.arith.lazy import lazy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import common_measure, sum_of_products
from exactdice.arith.types import Exact, Expression
from exactdice.errors import DiceError
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.waiting.lattice import RationalLaw, plain_point
from exactdice.waiting.law import Chance, Lattice, Law, Quantile


@stored_as("finite law")
class FiniteLaw(RationalLaw):
    """The chance of each of finitely many values. What they lack of 1 is the chance of infinity."""

    def __init__(self, chances: Mapping[mpq, Exact]) -> None:
        self._chances = {mpq(value): chance for value, chance in chances.items()}
        self._values = sorted(self._chances)
        self.is_symbolic = any(map(is_sympy, chances.values()))
        self.is_count = all(value >= 0 and value.denominator == 1 for value in self._values)

    def _recipe(self) -> tuple[Any, ...]:
        return FiniteLaw, self._chances

    @lazy
    def _tails(self) -> list[mpq | Expression]:
        """Entry k is the chance of none of the k least values."""
        one, *chances = alike(1, *(self._chances[value] for value in self._values))
        tails = [one]
        for chance in chances:
            tails.append(tails[-1] - chance)
        return tails

    @lazy
    def _lattice(self) -> Lattice:
        offset = min(self._values, default=mpq(0))
        stride = common_measure([value - offset for value in self._values])
        if offset == 0 and stride == 1:
            return Lattice(self, offset, stride)
        chances = {(value - offset) / stride: chance for value, chance in self._chances.items()}
        return Lattice(FiniteLaw(chances), offset, stride)

    def lattice(self) -> Lattice:
        return self._lattice

    def chances(self) -> Mapping[mpq, Exact]:
        return self._chances

    def sf(self, n: int) -> Exact:
        return self._tails[bisect.bisect_right(self._values, n)]

    def pmf(self, n: int) -> Exact:
        return self._chances.get(mpq(n), mpq(0))

    def certified_pmf(self, n: int) -> Real:
        return Real(self.pmf(n))

    def never(self) -> Exact:
        never = self._tails[-1]
        if is_sympy(never):
            return never.cancel()
        return never

    def last(self) -> int:
        if not self._values:
            return 0
        return plain_point(self._values[-1])

    def mean(self) -> Exact:
        return sum_of_products(self._chances.items())

    def variance(self) -> Exact:
        mean = self.mean()
        squares = [(value, value, chance) for value, chance in self._chances.items()]
        return sum_of_products([*squares, (-1, mean, mean)])

    def quantile(self, p: mpq) -> Quantile:
        if p == 0 and self.is_count:
            return 0
        count = bisect.bisect_left(self._tails, True, lo=1, key=lambda tail: bool(tail <= 1 - p))
        if count == len(self._tails):
            return math.inf
        return plain_point(self._values[count - 1])

    def values(self, first: int, last: int, most: int) -> list[int]:
        inside = [plain_point(value) for value in self._values if first <= value <= last]
        stride = len(inside) // most | 1
        return inside[::stride]

    def recurrence(self) -> Recurrence:
        self._check_count()
        return super().recurrence()

    def pgf(self, z: Expression) -> Expression:
        import sympy

        terms = [to_sympy(chance) * z ** to_sympy(x) for x, chance in self._chances.items()]
        polynomial: Expression = sympy.Add(*terms)
        return polynomial


def finite_chances(law: Law, otherwise: str) -> dict[mpq, Chance]:
    """Return the chance of each value that can occur. `otherwise` says why they must be finite."""
    wait, offset, stride = law.lattice()
    if wait.last() is None or wait.may_not_end():
        raise DiceError(
            f"a wait or a total that has no known highest value {otherwise}; capped(n) gives it one"
        )
    chances = {offset + stride * n: public(chance) for n, chance in wait.chances().items()}
    return {value: chance for value, chance in chances.items() if chance != 0}
