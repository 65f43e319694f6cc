"""The exact solution from its digits, by rational reconstruction.

By Cramer's rule, all entries of the solution have one denominator, which divides the determinant.
`refinement` gives ever more digits. Now and then:

1. The continued fraction of a random combination of the entries proposes a denominator.
2. Each entry times that is rounded to a whole number. One that is not near a whole number proposes
   a missing factor, in the same way.
3. The fractions are put back into the equations, in whole numbers. Only this step is trusted.

So the work grows with the length of the solution, which is often far below the determinant's.
"""

import itertools
import math
from collections.abc import Sequence
from operator import mul

import numpy as np
from gmpy2 import mpz

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.rings import Element
from exactdice.errors import LimitError
from exactdice.linalg.arrays import Limb, from_limbs
from exactdice.linalg.float_solvers import FloatsFail
from exactdice.linalg.graph import Condensation
from exactdice.linalg.refinement import Refinement, Refiner
from exactdice.linalg.sweep import SUBJECT
from exactdice.linalg.system import System, Vector, as_integer, as_integers

_GUARD = 40  # bits by which a fraction must fit better than chance would have it
_GROWTH = 1.2  # of the digits between two tries
_SHORT = 50  # a short solution needs one digit for so many of the determinant
_TRIAL = 30_000_000  # limbs that are spent on a solution that is probably too long


class Reconstruction:
    """A system, factored once in floats. Without a condensation, it is one component."""

    def __init__(self, system: System, condensation: Condensation | None = None) -> None:
        self._refiner = Refiner(system, condensation)
        self._last_denominator = mpz(1)  # which is probably that of the next solution too
        # The determinant is at most the product of the pivots.
        pivots = as_integers(system.pivots)
        self._determinant_bits = int(sum(math.log2(int(pivot)) for pivot in pivots)) + 1

    def solve(
        self, right: Sequence[Element], wanted: Sequence[int], *, transposed: bool
    ) -> Vector | None:
        """Return the wanted entries of the solution, in their order; None if floats fail."""
        refinement = self._refiner.refinement(transposed=transposed)
        most_bits = 2 * self._determinant_bits + 6 * _GUARD  # any true digits would have done
        while True:  # the steps can be narrowed only a few times
            try:
                return self._reconstruct(refinement, right, most_bits).at(wanted)
            except (FloatsFail, OverflowError):
                if not refinement.narrow():
                    return None

    def solve_if_short(self, right: Sequence[Element], *, transposed: bool) -> Vector | None:
        """Return the solution if it is much shorter than the determinant may be; else None."""
        refinement = self._refiner.refinement(transposed=transposed)
        most_bits = 6 * _GUARD + self._determinant_bits // _SHORT
        try:
            return self._reconstruct(refinement, right, most_bits)
        except (FloatsFail, OverflowError, LimitError):
            return None

    def _reconstruct(
        self, refinement: Refinement, right: Sequence[Element], most_bits: int
    ) -> Vector:
        system = refinement.system
        expansion = _BinaryExpansion(system.size, refinement.width())
        try_new_at = 3 * _GUARD
        try_last_at: float = self._last_denominator.bit_length() + 3 * _GUARD
        for shift, limb, _ in progress(refinement.steps(right), "lifting"):
            expansion.extend(shift, limb)
            self._check_memory(system.size, expansion)
            denominator: mpz | None
            if shift >= try_last_at:
                denominator = self._last_denominator
                try_last_at = math.inf
            elif shift >= try_new_at:
                denominator = expansion.guess_denominator()
            else:
                continue
            if denominator is not None:
                solution = expansion.rounded(denominator)
                if solution is not None and _is_solution(system, solution, right):
                    self._last_denominator = mpz(as_integer(solution.denominator))
                    return solution
            if shift > most_bits:
                raise FloatsFail
            try_new_at = int(shift * _GROWTH)
        raise AssertionError("the steps never end")

    def _check_memory(self, size: int, expansion: "_BinaryExpansion") -> None:
        """Refuse to keep too many limbs. Symmetry may shorten even a hopeless solution, so try."""
        most_limbs = limits.MEMORY.most // 20  # an int64 takes the room of 20 digits
        all_bits = size * self._determinant_bits
        if all_bits // expansion.width > 3 * most_limbs:
            most_limbs = _TRIAL
        if len(expansion.limbs) * size > most_limbs:
            needed = max(limits.MEMORY.most + 1, all_bits)
            limits.MEMORY.check(needed, SUBJECT, limits.USE_CERTIFIED)


class _BinaryExpansion:
    """The digits of a vector so far: it is near (the numbers with these limbs) / 2**shift."""

    def __init__(self, size: int, width: int) -> None:
        self.width = width
        self.limbs: list[Limb] = []
        self._shift = 0
        self._mix = np.random.default_rng(0).integers(1, 16, size)
        self._mixed_digits: list[int] = []  # of the inner product with `_mix`

    def extend(self, shift: int, limb: Limb) -> None:
        """Add one digit to every entry."""
        self._shift = shift
        self.limbs.append(limb)
        # This fits an int64 up to 2**23 nodes. It only guides: `_is_solution` verifies the result.
        high = int((limb >> 8) @ self._mix)
        low = int((limb & 255) @ self._mix)
        self._mixed_digits.append(256 * high + low)

    def guess_denominator(self) -> mpz | None:
        """Return the denominator of a random combination of the entries, if it shows yet."""
        mixed = mpz(0)
        for digit in self._mixed_digits:
            mixed = (mixed << self.width) + digit
        return _nearby_denominator(mixed, self._shift)

    def rounded(self, denominator: mpz) -> Vector | None:
        """Return the vector over this denominator, times any factors that its entries need."""
        while True:  # each round at least doubles the denominator, until the digits are too few
            bits = denominator.bit_length()
            spare_limbs = max(0, self._shift - bits - 2 * _GUARD) // self.width
            shift = self._shift - spare_limbs * self.width
            if shift < bits + _GUARD:
                return None
            entries = from_limbs(self.limbs[: len(self.limbs) - spare_limbs], self.width)
            numerators = _whole_multiples(entries, shift, denominator)
            if len(numerators) == len(entries):
                return Vector(numerators, denominator)
            factor = self._missing_factor(len(numerators), denominator)
            if factor is None or factor == 1:
                return None
            denominator *= factor

    def _missing_factor(self, node: int, denominator: mpz) -> mpz | None:
        """Return the denominator that one entry has left, after it is multiplied by this one."""
        [entry] = from_limbs([limb[node : node + 1] for limb in self.limbs], self.width)
        bits = denominator.bit_length()
        return _nearby_denominator((entry * denominator) >> bits, self._shift - bits)


def _whole_multiples(entries: list[mpz], shift: int, factor: mpz) -> list[mpz]:
    """Round each entry * factor / 2**shift. Stop before the first that is not nearly whole."""
    half = mpz(1) << (shift - 1)
    error_bits = shift - _GUARD + 10
    multiples = []
    for entry in entries:
        scaled = entry * factor
        nearest = (scaled + half) >> shift
        if abs(scaled - (nearest << shift)) >> error_bits:
            break
        multiples.append(nearest)
    return multiples


def _nearby_denominator(numerator: mpz, shift: int) -> mpz | None:
    """Return the denominator of a fraction that is uncannily near to numerator / 2**shift, if any.

    In the continued fraction, that shows as one very large partial quotient.
    """
    dividend = mpz(1) << shift
    divisor = numerator & (dividend - 1)
    previous = mpz(0)
    denominator = mpz(1)  # of the convergent
    while 2 * denominator.bit_length() + _GUARD < shift:
        is_near = divisor.bit_length() <= denominator.bit_length() + _GUARD
        if is_near and dividend >> _GUARD > divisor:
            return denominator
        quotient, remainder = divmod(dividend, divisor)
        dividend = divisor
        divisor = remainder
        previous, denominator = denominator, previous + quotient * denominator
    return None


def _is_solution(system: System, x: Vector, right: Sequence[Element]) -> bool:
    """Check every equation in whole numbers."""
    targets = system.graph.targets
    weight_ids = system.weight_ids
    weight_of = system.weights.__getitem__
    value_of = x.numerators.__getitem__
    for node, (low, high) in enumerate(itertools.pairwise(system.graph.row_starts)):
        terms = map(mul, map(weight_of, weight_ids[low:high]), map(value_of, targets[low:high]))
        if system.pivots[node] * value_of(node) != sum(terms, right[node] * x.denominator):
            return False
    return True
