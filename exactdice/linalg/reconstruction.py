"""The exact solution from its digits: guess the denominator, round, and verify in integers."""

import math
from collections.abc import Sequence
from operator import mul

import numpy as np
from gmpy2 import mpz

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.rings import Element
from exactdice.linalg.arrays import Array
from exactdice.linalg.refinement import FloatsFail, Refinement, joined
from exactdice.linalg.system import System
from exactdice.linalg.topological import Answer

_GUARD = 40  # bits by which a fraction must fit better than chance would have it
_GROWTH = 1.2  # of the digits between two tries
_TRIAL = 30_000_000  # limbs that are spent on a solution that is probably too long
_SUBJECT = "the exact solution"


class Lifting:
    """A strongly connected system, factored once in floats."""

    def __init__(self, system: System) -> None:
        self._system, self._refinement = system, Refinement(system)
        self._denominator = mpz(1)  # of the last solution, and so probably of the next

    def solve(
        self, right: Sequence[Element], wanted: Sequence[int], *, forward: bool
    ) -> Answer | None:
        """Return the wanted entries of the solution; None if floats fail."""
        while True:  # the steps can be narrowed only a few times
            try:
                tops, bottom = self._lifted(right, forward)
                return [tops[place] for place in wanted], bottom
            except (FloatsFail, OverflowError):
                if not self._refinement.narrow(forward):
                    return None

    def _lifted(self, right: Sequence[Element], forward: bool) -> Answer:
        system, width = self._system, self._refinement.width(forward)
        # The determinant is at most the product of the pivots. With symmetry, far less is needed.
        longest = int(sum(map(math.log2, map(int, system.pivots)))) + 1
        most = limits.MEMORY.most // 20  # an int64 takes the room of 20 digits
        is_hopeless = system.size * longest // width > 3 * most
        known = self._denominator.bit_length() + 3 * _GUARD
        limbs: list[Array] = []
        mix, probes = np.random.default_rng(0).integers(1, 16, system.size), []
        due = 3 * _GUARD
        for shift, limb, _ in progress(self._refinement.steps(right, forward), "lifting"):
            limbs.append(limb)
            # This fits an int64 up to 2**23 nodes. It only guides: `_holds` verifies the result.
            probes.append(int((limb >> 8) @ mix) * 256 + int((limb & 255) @ mix))
            if len(limbs) * system.size > (_TRIAL if is_hopeless else most):
                size = max(limits.MEMORY.most + 1, system.size * longest)
                limits.MEMORY.check(size, _SUBJECT, limits.USE_CERTIFIED)
            if shift >= min(due, known):
                probe = mpz(0)
                for digit in probes:
                    probe = (probe << width) + digit
                bottom = self._denominator if shift >= known else _denominator(probe, shift)
                known = known if shift < known else 3 * longest + 9 * _GUARD
                if bottom and (found := self._rounded(limbs, width, shift, bottom, right, forward)):
                    self._denominator = found[1]
                    return found
                if shift > 2 * longest + 6 * _GUARD:
                    raise FloatsFail
                due = int(shift * _GROWTH)
        raise AssertionError("the steps never end")

    def _rounded(
        self,
        limbs: list[Array],
        width: int,
        shift: int,
        bottom: mpz,
        right: Sequence[Element],
        forward: bool,
    ) -> Answer | None:
        """Return the solution over this denominator, times any factor that an entry needs."""
        while True:  # each round at least doubles the denominator, until the digits are too few
            spare = max(0, shift - bottom.bit_length() - 2 * _GUARD) // width
            places = shift - spare * width
            if places < bottom.bit_length() + _GUARD:
                return None
            half, tops = mpz(1) << places - 1, []
            for node, x in enumerate(joined(limbs[: len(limbs) - spare], width)):
                scaled = x * bottom + half
                tops.append(scaled >> places)
                if abs(scaled - (tops[-1] << places) - half) >> places - _GUARD + 10:
                    [whole] = joined([limb[node : node + 1] for limb in limbs], width)
                    missing = _denominator(
                        whole * bottom >> bottom.bit_length(), shift - bottom.bit_length()
                    )
                    if not missing or missing == 1:
                        return None
                    bottom *= missing
                    break
            else:
                return (tops, bottom) if self._holds(tops, bottom, right, forward) else None

    def _holds(self, tops: list[mpz], bottom: mpz, right: Sequence[Element], forward: bool) -> bool:
        system = self._system.transposed if forward else self._system
        first, targets, weight_ids = (
            system.graph.row_starts,
            system.graph.targets,
            system.weight_ids,
        )
        weight, value = system.weights.__getitem__, tops.__getitem__
        return all(
            pivot * top
            == sum(
                map(mul, map(weight, weight_ids[low:high]), map(value, targets[low:high])),
                b * bottom,
            )
            for pivot, top, b, low, high in zip(
                system.pivots, tops, right, first, first[1:], strict=False
            )
        )


def _denominator(top: mpz, shift: int) -> mpz | None:
    """Return the denominator of a fraction that is uncannily near to top / 2**shift, if any.

    In the continued fraction, that shows as one very large quotient.
    """
    above, below = mpz(1) << shift, top & (mpz(1) << shift) - 1
    before, bottom = mpz(0), mpz(1)
    while 2 * bottom.bit_length() + _GUARD < shift:
        if below.bit_length() <= bottom.bit_length() + _GUARD and above >> _GUARD > below:
            return bottom
        quotient, rest = divmod(above, below)
        above, below, before, bottom = below, rest, bottom, before + quotient * bottom
    return None
