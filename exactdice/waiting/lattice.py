"""Laws whose values may be negative or fractions: a finite table, and a scaled and shifted wait."""

import bisect
import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import alike, fraction, is_sympy, to_sympy
from exactdice.arith.lazy import lazy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import sum_of_products
from exactdice.arith.types import Exact
from exactdice.errors import DiceError
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.waiting.law import Law


def _plain(value: Exact) -> Exact:
    return int(value) if value.denominator == 1 else fraction(value)


class SpreadLaw(Law):
    """A law on rationals. What is written for 0, 1, 2, ... is there if its values are those."""

    is_total = True

    def _check_count(self) -> None:
        if not self.is_count:
            raise DiceError(
                "this needs whole values that are not negative; pmf, cdf and quantile take any"
            )

    def pmfs(self) -> Iterator[Exact]:
        self._check_count()
        return map(self.pmf, itertools.count())

    def certified_pmf(self, n: Exact) -> Real:
        return Real(self.pmf(n))


@stored_as("finite law")
class FiniteLaw(SpreadLaw):
    """The chance of each of finitely many values. What they lack of 1 is the chance of infinity."""

    def __init__(self, chances: Mapping[Exact, Exact]) -> None:
        self._values = sorted(map(mpq, chances))
        self._chances = {mpq(value): chance for value, chance in chances.items()}
        self.is_symbolic = any(map(is_sympy, chances.values()))
        self.is_count = all(x >= 0 and x.denominator == 1 for x in self._values)

    def _recipe(self) -> tuple[Any, ...]:
        return FiniteLaw, self._chances

    @lazy
    def _tails(self) -> list[Exact]:
        one, *chances = alike(1, *map(self._chances.get, self._values))
        return [one, *(one - below for below in itertools.accumulate(chances))]

    def sf(self, n: Exact) -> Exact:
        return self._tails[bisect.bisect_right(self._values, n)]

    def pmf(self, n: Exact) -> Exact:
        return self._chances.get(mpq(n), mpq(0))

    def never(self) -> Exact:
        return self._tails[-1].cancel() if self.is_symbolic else self._tails[-1]

    def last(self) -> Exact:
        return _plain(self._values[-1]) if self._values else 0

    def mean(self) -> Exact:
        return sum_of_products(self._chances.items())

    def variance(self) -> Exact:
        squares = ((x, x, chance) for x, chance in self._chances.items())
        return sum_of_products([*squares, (-1, self.mean(), self.mean())])

    def quantile(self, p: mpq) -> Exact:
        if not p and self.is_count:
            return 0
        place = bisect.bisect_left(self._tails, True, 1, key=lambda tail: bool(tail <= 1 - p))
        return _plain(self._values[place - 1]) if place < len(self._tails) else math.inf

    def values(self, first: Exact, last: Exact, most: int) -> list[Exact]:
        inside = [_plain(value) for value in self._values if first <= value <= last]
        return inside[:: len(inside) // most | 1]

    def recurrence(self) -> Recurrence:
        self._check_count()
        return super().recurrence()

    def pgf(self, z: Exact) -> Exact:
        return sum(to_sympy(chance) * z ** to_sympy(x) for x, chance in self._chances.items())


@stored_as("lattice law")
class LatticeLaw(SpreadLaw):
    """offset + stride * T, for a stride above 0."""

    _law: Law
    _offset: mpq
    _stride: mpq

    def __init__(self, law: Law, offset: Exact, stride: Exact) -> None:
        if isinstance(law, LatticeLaw):  # so that a long row of shifts does not nest
            offset = offset + stride * law._offset
            stride = stride * law._stride
            law = law._law
        self._law, self._offset, self._stride = law, mpq(offset), mpq(stride)
        self.is_symbolic, self.has_long_tail = law.is_symbolic, law.has_long_tail

    @lazy
    def is_count(self) -> bool:
        """Whether its values are among 0, 1, 2, ... . Only chances ask, as a total may not know."""
        is_whole = self._offset.denominator == self._stride.denominator == 1
        return is_whole and self._offset >= 0 and self._law.is_count

    def unshifted(self) -> tuple[Law, int]:
        """Return a law whose values are 0, 1, 2, ..., and what this one adds to it."""
        if self._stride == 1:
            return self._law, int(self._offset)
        return LatticeLaw(self._law, 0, self._stride), int(self._offset)

    def _recipe(self) -> tuple[Any, ...]:
        return LatticeLaw, self._law, self._offset, self._stride

    def _inner(self, value: Exact) -> Exact:
        return _plain((value - self._offset) / self._stride)

    def _outer(self, n: Exact) -> Exact:
        return n if n == math.inf else _plain(self._offset + self._stride * n)

    def _floor(self, value: Exact) -> Exact:
        """Return the inner value up to which the chance counts, or None if none does."""
        n = self._inner(value)
        return n if not self._law.is_count else math.floor(n) if n >= 0 else None

    def sf(self, n: Exact) -> Exact:
        return mpq(1) if (inner := self._floor(n)) is None else self._law.sf(inner)

    def certified_sf(self, n: Exact) -> Real:
        return Real(1) if (inner := self._floor(n)) is None else self._law.certified_sf(inner)

    def pmf(self, n: Exact) -> Exact:
        return self._law.pmf(inner) if (inner := self._inner(n)) == self._floor(n) else mpq(0)

    def certified_pmf(self, n: Exact) -> Real:
        return (
            self._law.certified_pmf(inner)
            if (inner := self._inner(n)) == self._floor(n)
            else Real(0)
        )

    def never(self) -> Exact:
        return self._law.never()

    def certified_never(self) -> Real:
        return self._law.certified_never()

    def may_not_end(self) -> bool:
        return self._law.may_not_end()

    def last(self) -> Exact:
        return None if (last := self._law.last()) is None else self._outer(last)

    def _scaled(self, moment: Exact, power: int, offset: Exact) -> Exact:
        if isinstance(moment, float):
            return moment
        return sum_of_products([(moment, self._stride**power), (offset,)])

    def mean(self) -> Exact:
        return self._scaled(self._law.mean(), 1, self._offset)

    def variance(self) -> Exact:
        return self._scaled(self._law.variance(), 2, 0)

    def certified_mean(self) -> Exact:
        return self._scaled(self._law.certified_mean(), 1, self._offset)

    def certified_variance(self) -> Exact:
        return self._scaled(self._law.certified_variance(), 2, 0)

    def quantile(self, p: mpq) -> Exact:
        return 0 if not p and self.is_count else self._outer(self._law.quantile(p))

    def values(self, first: Exact, last: Exact, most: int) -> list[Exact]:
        low, high = (self._floor(end) or 0 for end in (first, last))
        return list(map(self._outer, self._law.values(low, high, most)))

    def recurrence(self) -> Recurrence:
        self._check_count()
        inner, stride, offset = self._law.recurrence(), int(self._stride), int(self._offset)
        limits.DEGREE.check(offset + stride * len(inner.bottom), "the generating function")
        return inner.drops().stretched(offset, stride).tails()

    def pgf(self, z: Exact) -> Exact:
        inner = self._law.pgf(z).subs(z, z ** to_sympy(self._stride))
        return z ** to_sympy(self._offset) * inner
