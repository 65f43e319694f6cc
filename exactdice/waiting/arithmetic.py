"""Sums and multiples of independent totals, whose values may be negative or fractions.

Each is offset + stride * T, for a wait T on 0, 1, 2, ... . With the greatest common measure g of
the strides, a sum of two is

    (offset1 + offset2) + g * (stride1/g * T1 + stride2/g * T2),

and the bracket is a sum of waits. The offsets stay outside, where they cost nothing.
"""

import math
from typing import Any, cast

from gmpy2 import mpq

from exactdice.arith.sums import common_measure
from exactdice.arith.types import Exact
from exactdice.errors import DiceError
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.waiting.convolution import NO_SUM, SumLaw
from exactdice.waiting.finite import FiniteLaw, finite_chances
from exactdice.waiting.lattice import LatticeLaw, refined
from exactdice.waiting.law import Chance, Lattice, Law
from exactdice.waiting.lazy_law import LazyLaw


def added(left: Law, right: Law) -> Law:
    """Return the law of the sum of two independent waits or totals."""
    if not left.is_total and not right.is_total:
        return SumLaw(left, right)
    try:
        return _added_on_lattices([left, right])
    except DiceError:  # a question about its chances will raise this again
        return MomentSumLaw(left, right)


def _added_on_lattices(laws: list[Law]) -> Law:
    lattices = [law.lattice() for law in laws]
    offset = sum((lattice.offset for lattice in lattices), mpq(0))
    stride = common_measure([lattice.stride for lattice in lattices])
    waits = [refined(lattice, lattice.offset, stride) for lattice in lattices]
    return LatticeLaw(SumLaw(*waits), offset, stride)


def multiplied(law: Law, factor: mpq) -> Law:
    """Return the law of factor * T."""
    if factor > 0:
        return LatticeLaw(law, 0, factor)
    if factor == 0 and not law.may_not_end() and not _loses_for_ever(law):
        return FiniteLaw({mpq(0): mpq(1)})
    chances = finite_chances(law, "cannot be subtracted, or multiplied by 0 or less")
    return FiniteLaw({value * factor: cast(Exact, chance) for value, chance in chances.items()})


def _loses_for_ever(law: Law) -> bool:
    """Tell whether a total may be minus infinity."""
    return law.is_total and not law.may_not_end() and law.mean() == -math.inf


@stored_as("sum of moments")
class MomentSumLaw(LazyLaw):
    """A sum in which some total has a mean and a variance, but no chances within reach."""

    is_total = True

    def __init__(self, *laws: Law) -> None:
        self._summands: list[Law] = []
        for law in laws:
            if isinstance(law, MomentSumLaw):
                self._summands += law._summands
            else:
                self._summands.append(law)
        self._sum = SumLaw(*self._summands)  # only its moments hold for totals
        self.is_symbolic = self._sum.is_symbolic
        super().__init__(self._law_of_sum, self._sum.mean, self._sum.variance)

    def _recipe(self) -> tuple[Any, ...]:
        return MomentSumLaw, *self._summands

    def _law_of_sum(self) -> Law:
        return _added_on_lattices(self._summands)

    @property
    def is_count(self) -> bool:  # type: ignore[override]
        return self._law.is_count

    def lattice(self) -> Lattice:
        return self._law.lattice()

    def may_not_end(self) -> bool:
        if not self._sum.may_not_end():
            return False
        if any(map(_loses_for_ever, self._summands)):
            raise DiceError(NO_SUM)
        return True

    def never(self) -> Chance:
        return self._sum.never()

    def certified_mean(self) -> Real | float:
        return self._sum.certified_mean()

    def certified_variance(self) -> Real | float:
        return self._sum.certified_variance()
