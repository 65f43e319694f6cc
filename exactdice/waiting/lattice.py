"""A wait that is scaled and shifted, so that its values lie on a lattice of rationals.

The total of a game's rewards has such a law: X = offset + stride * T. A question about X at x is
the same question about T at (x - offset) / stride.
"""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import fraction, public, to_sympy
from exactdice.arith.lazy import lazy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import sum_of_products
from exactdice.arith.types import Expression, Ratio
from exactdice.errors import DiceError
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.waiting.law import Chance, Lattice, Law, Moment, Quantile, as_certified, as_point


def plain_point(value: mpq) -> int:
    """Return a value of a total as users get it: an int if it is whole, and else a Fraction."""
    if value.denominator == 1:
        return int(value)
    return as_point(fraction(value))


class RationalLaw(Law):
    """A law on the rationals. Questions that count 0, 1, 2, ... need those to be its values."""

    is_total = True

    def _check_count(self) -> None:
        if not self.is_count:
            raise DiceError(
                "this needs whole values that are not negative; pmf, cdf and quantile take any"
            )

    def pmfs(self) -> Iterator[Chance]:
        self._check_count()
        return map(self.pmf, itertools.count())


@stored_as("lattice law")
class LatticeLaw(RationalLaw):
    """offset + stride * T, for a stride above 0."""

    _law: Law
    _offset: mpq
    _stride: mpq

    def __init__(self, law: Law, offset: Ratio, stride: Ratio) -> None:
        if isinstance(law, LatticeLaw):  # so that a long row of shifts does not nest
            offset = offset + stride * law._offset
            stride = stride * law._stride
            law = law._law
        self._law = law
        self._offset = mpq(offset)
        self._stride = mpq(stride)
        self.is_symbolic = law.is_symbolic
        self.has_long_tail = law.has_long_tail

    def _recipe(self) -> tuple[Any, ...]:
        return LatticeLaw, self._law, self._offset, self._stride

    @lazy
    def is_count(self) -> bool:
        """Whether its values are among 0, 1, 2, ... . Only chances ask, as a total may not know."""
        if self._offset.denominator != 1 or self._stride.denominator != 1:
            return False
        if not self._law.is_count:
            return False
        if self._offset >= 0:
            return True
        if self.is_symbolic:
            return bool(public(self.sf(-1)) == 1)
        return self.certified_sf(-1) == 1

    def lattice(self) -> Lattice:
        wait, offset, stride = self._law.lattice()
        return Lattice(wait, self._offset + self._stride * offset, self._stride * stride)

    def _outer(self, n: int) -> int:
        """Return the value of X at a value of T."""
        return plain_point(self._offset + self._stride * n)

    def _inner_floor(self, x: int) -> int | None:
        """Return an n for which X <= x just if T <= n; None if x lies below all values."""
        n = (x - self._offset) / self._stride
        if not self._law.is_count:
            return plain_point(n)
        if n < 0:
            return None
        return int(n // 1)

    def _inner(self, x: int) -> int | None:
        """Return the n for which X = x just if T = n; None if x is off the lattice."""
        n = self._inner_floor(x)
        if n is None or self._outer(n) != x:
            return None
        return n

    def sf(self, n: int) -> Chance:
        inner = self._inner_floor(n)
        if inner is None:
            return mpq(1)
        return self._law.sf(inner)

    def certified_sf(self, n: int) -> Real:
        inner = self._inner_floor(n)
        if inner is None:
            return Real(1)
        return self._law.certified_sf(inner)

    def pmf(self, n: int) -> Chance:
        inner = self._inner(n)
        if inner is None:
            return mpq(0)
        return self._law.pmf(inner)

    def certified_pmf(self, n: int) -> Real:
        inner = self._inner(n)
        if inner is None:
            return Real(0)
        return self._law.certified_pmf(inner)

    def never(self) -> Chance:
        return self._law.never()

    def certified_never(self) -> Real:
        return self._law.certified_never()

    def may_not_end(self) -> bool:
        return self._law.may_not_end()

    def last(self) -> int | None:
        last = self._law.last()
        if last is None:
            return None
        return self._outer(last)

    def mean(self) -> Moment:
        return _affine(self._law.mean(), self._stride, self._offset)

    def variance(self) -> Moment:
        return _affine(self._law.variance(), self._stride**2, 0)

    def certified_mean(self) -> Real | float:
        return as_certified(_affine(self._law.certified_mean(), self._stride, self._offset))

    def certified_variance(self) -> Real | float:
        return as_certified(_affine(self._law.certified_variance(), self._stride**2, 0))

    def quantile(self, p: mpq) -> Quantile:
        if p == 0 and self.is_count:
            return 0
        inner = self._law.quantile(p)
        if inner == math.inf:
            return math.inf
        return self._outer(as_point(inner))

    def values(self, first: int, last: int, most: int) -> list[int]:
        low = self._inner_floor(first) or 0
        high = self._inner_floor(last) or 0
        return [self._outer(n) for n in self._law.values(low, high, most)]

    def recurrence(self) -> Recurrence:
        self._check_count()
        inner = self._law.recurrence()
        offset = int(self._offset)
        stride = int(self._stride)
        limits.DEGREE.check(abs(offset) + stride * len(inner.bottom), "the generating function")
        return inner.drops().stretched(offset, stride).tails()

    def pgf(self, z: Expression) -> Expression:
        stretched = self._law.pgf(z).subs(z, z ** to_sympy(self._stride))
        return z ** to_sympy(self._offset) * stretched


def refined(lattice: Lattice, offset: mpq, stride: mpq) -> Law:
    """Return the total's wait on a lattice that holds all values of its own."""
    if lattice.offset == offset and lattice.stride == stride:
        return lattice.wait
    return LatticeLaw(lattice.wait, (lattice.offset - offset) / stride, lattice.stride / stride)


def _affine(moment: Moment, factor: mpq, offset: Ratio) -> Moment:
    """Return factor * moment + offset."""
    if isinstance(moment, float):
        return moment
    return sum_of_products([(moment, factor), (offset,)])
