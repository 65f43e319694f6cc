"""The digits of a solution, from floats and exact residuals, with a proved bound on the rest.

This is the numeric-symbolic iterative refinement of Wan, "An algorithm to solve integer linear
systems exactly using numerical methods" (2006). With a residual r, which starts as the right side,
each step gains `width` bits of every entry:

    r = 2**width * r;   limb = round(the float solution of A limb = r);   r = r - A limb

The last line is in whole numbers, so a poor guess costs time and never a digit. If X has the limbs
as its digits, then A X = 2**shift * right - r. So X / 2**shift is off by at most
|A^-1| |r| / 2**shift in the maximum norm, and `Refinement._inverse_norm` proves a bound on |A^-1|.
"""

import itertools
import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from gmpy2 import mpz

from exactdice import limits
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.arith.rings import Element
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Floats, Indices, Limb, WholeArray, view
from exactdice.linalg.float_solvers import FloatFactors, FloatsFail
from exactdice.linalg.graph import Condensation
from exactdice.linalg.product import ExactProduct
from exactdice.linalg.system import System, Vector, as_integer, as_integers

# The bits that one step gains.
_WIDEST = 40
_NARROWEST = 8
_SLACK = 4  # the bits by which a step may overshoot

_SUBJECT = "the certified solution"
_ADVICE = "ask for fewer digits"


class RefinementStep(NamedTuple):
    """The sum x of limb / 2**shift so far has A x = right - residual / 2**max(0, shift)."""

    shift: int
    limb: Limb
    residual: WholeArray


class _Approximation(NamedTuple):
    """Some entries of an X with A X = 2**shift * right - r, and the largest entry of |r|."""

    entries: list[mpz]
    shift: int
    residual: int


class Refiner:
    """A system and its transpose, which share their factors in floats.

    Without a condensation, the system is taken to be one component.
    """

    def __init__(self, system: System, condensation: Condensation | None = None) -> None:
        labels: Indices
        if condensation is None:
            labels = np.zeros(system.size, np.intc)
        else:
            labels = view(condensation.labels)
        product = ExactProduct(system)
        self._system = system
        self._factors = FloatFactors(product.in_floats, labels)
        self._plain = Refinement(system, product, self._factors, transposed=False)

    @lazy
    def _transposed(self) -> "Refinement":
        system = self._system.transposed
        return Refinement(system, ExactProduct(system), self._factors, transposed=True)

    def refinement(self, *, transposed: bool) -> "Refinement":
        """Return the refinement of the system, or of its transpose."""
        if transposed:
            return self._transposed
        return self._plain


class Refinement:
    """The refinement of one system. `transposed` tells that the factors are of its transpose."""

    def __init__(
        self, system: System, product: ExactProduct, factors: FloatFactors, *, transposed: bool
    ) -> None:
        self.system = system
        self._product = product
        self._factors = factors
        self._is_transposed = transposed
        self._width: int | None = None

    def _guess(self, right: WholeArray | Floats) -> Floats:
        return self._factors.solve(right, self._is_transposed)

    def width(self) -> int:
        """Return the bits that a step gains. They make whole bytes."""
        if self._width is None:
            self._width = self._measure_width()
        if self._width < _NARROWEST:
            raise FloatsFail
        return self._width

    def _measure_width(self) -> int:
        """See how many bits floats get right of a known solution."""
        known = np.random.default_rng(0).integers(2**16, size=self.system.size)
        error = np.abs(self._guess(self._product.times(known)) - known).max()
        bits = min(_WIDEST, 15 - math.log2(error + 2**-40))
        room = self._product.room - _SLACK
        if room >= 2 * _NARROWEST:  # narrower steps in int64 beat wider ones in Python's integers
            bits = min(bits, room)
        return int(bits) // 8 * 8

    def narrow(self) -> bool:
        """Take smaller steps after a failure; tell whether there are any."""
        self._width = (self._width or 0) - 8
        return self._width >= _NARROWEST

    def steps(self, right: Sequence[Element]) -> Iterator[RefinementStep]:
        """Yield steps for ever. The shift grows by the width, and may start below 0."""
        width = self.width()
        # In int64, the residual and each change are below 2**62, so their difference fits.
        residual = arrays.integers(as_integers(right), 2)
        first_shift = -(self._solution_bits(residual) // width * width)
        for shift in itertools.count(first_shift, width):
            if shift > 0:
                residual = _shifted(residual, width)
            if shift >= 0:
                limb = self._next_limb(residual, width)
                residual = residual - self._product.times(limb)
            else:
                limb = self._next_limb(residual.astype(object) / (1 << -shift), width)
                residual = residual - (self._product.times(limb).astype(object) << -shift)
            yield RefinementStep(shift, limb, residual)

    def _solution_bits(self, right: WholeArray) -> int:
        """Estimate the bits before the point of the solution's largest entry."""
        bits = _largest_size(right).bit_length()
        if bits > 61:
            scaled = right / (1 << bits)  # Python's integers, which may be too long for floats
        else:
            scaled = right / 2.0**bits
        _, exponent = math.frexp(np.abs(self._guess(scaled)).max())
        return max(0, bits + exponent)

    def _next_limb(self, residual: WholeArray | Floats, width: int) -> Limb:
        limb = np.rint(self._guess(residual))
        if np.abs(limb).max() >= 2 ** (width + _SLACK):
            raise FloatsFail
        return limb.astype(np.int64)

    def _approximate(
        self, right: Sequence[Element], places: Indices | slice, bits: int
    ) -> _Approximation:
        """Return some entries of the solution, with a shift of at least `bits`."""
        width = self.width()
        work = (bits // width + 1) * (len(self.system.weight_ids) + self.system.size)
        limits.ARRAY_STEPS.check(30 * work, _SUBJECT, _ADVICE)
        limbs = []
        for shift, limb, residual in progress(self.steps(right), "refining", bits // width):
            limbs.append(limb[places])
            limits.MEMORY.check(40 * len(limbs) * len(limbs[0]), _SUBJECT, _ADVICE)
            if shift >= bits:
                entries = arrays.from_limbs(limbs, width)
                return _Approximation(entries, shift, _largest_size(residual))
        raise AssertionError("the steps never end")

    @lazy
    def _inverse_norm(self) -> int:
        """A bound on the row sums of the inverse.

        Let A t = 2**shift - residual >= c > 0 in every entry. If t is positive and no weight is
        negative, no entry of the inverse is. Then its row sums are at most max(t) / c. Here c is
        2**(shift - 1).
        """
        ones = [1] * self.system.size
        t, shift, residual = self._approximate(ones, slice(None), self._product.row_bits + 10)
        if 2 * residual > 1 << shift or min(t) <= 0:
            raise FloatsFail
        if min(as_integers(self.system.weights), default=0) < 0:
            raise FloatsFail
        return int(max(t) >> (shift - 1)) + 1

    def enclose(self, right: Vector, wanted: Collection[int] | None, bits: int) -> Vector | None:
        """Return the solution to about so many bits after the point; None if floats fail."""
        while True:  # the steps can be narrowed only a few times
            try:
                return self._enclose(right, wanted, bits)
            except (FloatsFail, OverflowError):
                if not self.narrow():
                    return None

    def _enclose(self, right: Vector, wanted: Collection[int] | None, bits: int) -> Vector:
        norm = self._inverse_norm
        denominator = as_integer(right.denominator)
        lost_bits = norm.bit_length() + self._product.row_bits
        least_shift = max(0, bits + lost_bits - denominator.bit_length())
        numerators: list[Element]
        if wanted is None:
            found = self._approximate(right.numerators, slice(None), least_shift)
            numerators = list(found.entries)
        else:
            found = self._approximate(right.numerators, np.fromiter(wanted, np.intp), least_shift)
            numerators = [0] * self.system.size
            for node, entry in zip(wanted, found.entries, strict=True):
                numerators[node] = entry
        radius = norm * (found.residual + (right.radius << found.shift))
        return Vector(numerators, denominator << found.shift, radius)


def _largest_size(values: WholeArray) -> int:
    """Return the largest absolute value. In int64, these are below 2**63."""
    return int(np.abs(values).max())


def _shifted(residual: WholeArray, width: int) -> WholeArray:
    """Return the residual times 2**width: in int64 if that is below 2**62."""
    if _largest_size(residual).bit_length() + width < 62:
        residual = residual.astype(np.int64)
    else:
        residual = residual.astype(object)
    residual <<= width
    return residual
