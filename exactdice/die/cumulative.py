"""The running totals of a die's weights, for its cdf, its quantiles and its samples.

Each is a binary search in them. A sample is drawn by inversion: a uniform number below the total
weight picks the face in whose stretch it lies.
"""

import bisect
import itertools
import math
import numbers
import random
from fractions import Fraction
from typing import NamedTuple

from exactdice.arith.convert import fraction, is_sympy
from exactdice.arith.inputs import is_number, rational
from exactdice.arith.lazy import lazy
from exactdice.arith.types import Exact
from exactdice.die import pools
from exactdice.die.weight_table import Face, Uniform, Weight, Weights, face_values, is_die, merged
from exactdice.errors import DiceError
from exactdice.reals import Real
from exactdice.tables import spells_number

_DRAWS = 20  # of 64 bits each, after which a fair source has all but surely picked a face


class _RunningTotals(NamedTuple):
    faces: list[Face]
    totals: list[Weight]  # of each face with those before it


def _running_totals(faces: list[Face], weights: Weights) -> _RunningTotals:
    return _RunningTotals(faces, list(itertools.accumulate(map(weights.__getitem__, faces))))


class CumulativeTable:
    """The lookups in a table of weights. Each is prepared on first use."""

    def __init__(self, weights: Weights, total: Weight) -> None:
        self._weights = weights
        self._total = total

    @lazy
    def _numeric(self) -> Weights:
        if self._values:
            return merged((self._values[face], weight) for face, weight in self._weights.items())
        return pools.ordered(self._weights)

    @lazy
    def _by_value(self) -> _RunningTotals:
        return _running_totals(sorted(self._numeric), self._numeric)

    @lazy
    def _as_given(self) -> _RunningTotals:
        return _running_totals(list(self._weights), self._weights)

    @lazy
    def die_face(self) -> Face:
        """A face that is itself a die, or None."""
        return next(filter(is_die, self._weights), None)

    @lazy
    def has_values(self) -> bool:
        """Whether each face is a number, or text for one such as 0.5."""
        return all(is_number(face) or spells_number(face) for face in self._weights)

    @lazy
    def _values(self) -> dict[Face, Exact]:
        """The value of each face, if two may share one, as "1/2", "0.5" and 0.5 do."""
        if not self.has_values or all(isinstance(face, numbers.Rational) for face in self._weights):
            return {}
        try:
            return face_values(self._weights)
        except DiceError:  # one has no exact value, such as a rounded float
            return {}

    def value_of(self, face: Face) -> Fraction | None:
        """Return the value of one of the faces, or None if the face itself tells its chance."""
        if face not in self._values:
            return None
        return fraction(rational(self._values[face], "a face"))

    def check_order(self) -> None:
        """Raise DiceError unless the faces can be put in order."""
        _ = self._by_value

    def weight_at(self, value: Fraction | Real) -> Weight | None:
        """Return the weight of the faces that have this value, if there are any."""
        faces = self._by_value.faces
        place = bisect.bisect_left(faces, value)
        if place < len(faces) and faces[place] == value:
            return self._numeric[faces[place]]
        return None

    def weight_up_to(self, bound: Fraction | Real | float) -> Weight:
        """Return the weight of the faces up to a bound."""
        return self._weight_of_lowest(bisect.bisect_right(self._by_value.faces, bound))

    def weight_below(self, bound: Fraction | Real | float) -> Weight:
        """Return the weight of the faces that are less than a bound."""
        return self._weight_of_lowest(bisect.bisect_left(self._by_value.faces, bound))

    def _weight_of_lowest(self, count: int) -> Weight:
        if count == 0:
            return 0
        return self._by_value.totals[count - 1]

    def quantile(self, p: Fraction) -> int | Fraction:
        """Return the least face x with cdf(x) >= p."""
        faces, totals = self._by_value
        face: int | Fraction = faces[bisect.bisect_left(totals, p * self._total, hi=len(faces) - 1)]
        return face

    def draw(self, rng: random.Random) -> Face:
        """Return a random face."""
        total = self._total
        if is_sympy(total):
            raise DiceError("a sample needs numbers, but the weights have symbols; substitute them")
        if isinstance(total, Real):
            return self._draw_irrational(rng)
        faces, totals = self._as_given
        return faces[bisect.bisect_right(totals, rng.randrange(int(total)))]

    def _draw_irrational(self, rng: random.Random) -> Face:
        """Draw a uniform number to ever more bits, until it lies within one face's stretch."""
        faces, totals = self._as_given
        last = len(faces) - 1
        low = Fraction(0)
        width = Fraction(1)
        for _ in range(_DRAWS):
            width /= 2**64
            low += width * rng.getrandbits(64)
            place = bisect.bisect_right(totals, low * self._total, hi=last)
            if place == last or (low + width) * self._total <= totals[place]:
                return faces[place]
        raise DiceError(f"rng is not random: {64 * _DRAWS:,} of its bits did not pick a face")


class CumulativeRange:
    """The same lookups for a fair die on a range, by arithmetic."""

    die_face = None
    has_values = True

    def __init__(self, weights: Uniform) -> None:
        self._faces = weights.faces
        self._count = weights.count
        self._rising = weights.faces
        if weights.faces.step < 0:
            self._rising = weights.faces[::-1]

    def value_of(self, face: Face) -> None:
        """Return None: no two faces have one value."""

    def check_order(self) -> None:
        """Do nothing: whole numbers can be put in order."""

    def weight_at(self, value: Fraction | Real) -> int | None:
        """Return the weight 1, if the value is a face."""
        if self.weight_below(value) < self.weight_up_to(value):
            return 1
        return None

    def weight_up_to(self, bound: Fraction | Real | float) -> int:
        """Return the number of faces up to a bound."""
        faces = self._rising
        if bound >= faces[-1]:
            return self._count
        if bound < faces[0]:
            return 0
        return (math.floor(bound) - faces[0]) // faces.step + 1

    def weight_below(self, bound: Fraction | Real | float) -> int:
        """Return the number of faces that are less than a bound."""
        count = self.weight_up_to(bound)
        if count > 0 and self._rising[count - 1] == bound:
            return count - 1
        return count

    def quantile(self, p: Fraction) -> int:
        """Return the least face x with cdf(x) >= p."""
        return self._rising[max(0, math.ceil(p * self._count) - 1)]

    def draw(self, rng: random.Random) -> int:
        """Return a random face."""
        return self._faces[rng.randrange(self._count)]


def cumulative_of(weights: Weights, total: Weight) -> CumulativeTable | CumulativeRange:
    """Return the lookups for these weights."""
    if isinstance(weights, Uniform):
        return CumulativeRange(weights)
    return CumulativeTable(weights, total)
