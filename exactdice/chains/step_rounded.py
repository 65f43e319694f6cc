"""Follow a large play in fixed point, with a proved bound on what rounding loses.

A mass is a whole number of units of 2**-bits. In a roll, each node divides its mass by its total
weight, rounds down, and sends that share times a move's weight along each move. So it loses less
than its total, in units. A stochastic matrix enlarges no error, and the losses only add up.

The masses are cut into limbs, highest first, so that numpy works on int64. A division is then long
division, limb by limb.

Long weights do not fit that. Then a mass is one of Python's integers, and each move's chance is
rounded down to whole units, once. A roll loses less than one unit for each move and each node.
"""

import threading
from typing import NamedTuple

import numpy as np
from flint import arb
from scipy.sparse import csr_array

from exactdice import limits
from exactdice.arith.precision import cached_precision
from exactdice.arith.progress import progress
from exactdice.chains.step_exact import FEWER_ROLLS
from exactdice.chains.step_matrix import CALL_STEPS, StepMatrix
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Indices, WholeArray

_SUBJECT = "following the game"
_LEAST_BITS = 160
_HEAVIEST_SHORT = 2**37  # heavier totals would leave a limb less than three bytes


class _Play(NamedTuple):
    """A play after some rolls. Each array has a row for each limb."""

    masses: WholeArray
    history: list[WholeArray]  # the limbs of the goals' mass, after each roll so far
    width: int  # of a limb, in bits


class _RoundedMoves(NamedTuple):
    """The moves by columns, with their chances in units. Those below one unit are left out."""

    column_starts: Indices
    sources: Indices
    chances: WholeArray


class RoundedStepper:
    """The masses of a play after any number of rolls, as balls."""

    def __init__(self, matrix: StepMatrix) -> None:
        self.matrix = matrix
        self._plays: dict[int, _Play] = {}
        self._lock = threading.RLock()
        inflows = arrays.row_sums(matrix.weights, matrix.column_starts)
        self._heaviest = max(arrays.largest(matrix.totals), arrays.largest(inflows))
        self._is_short = matrix.weights.dtype == np.int64 and self._heaviest < _HEAVIEST_SHORT
        self._rounded_moves: dict[int, _RoundedMoves] = {}
        self._loss = matrix.size + len(matrix.sources)  # of one roll, in units
        if self._is_short:
            self._loss = matrix.size + int(matrix.totals.sum())

    def chance_within(self, n: int, bits: int) -> arb:
        """Return a ball around the chance of having reached a goal within n rolls."""
        with self._lock:
            play = self._play(n, bits)
            [ball] = self._balls(play.history[n][:, None], play.width, n)
        return ball

    def masses(self, n: int, bits: int) -> list[arb]:
        """Return balls around the chance of each node after n rolls. Ask for one n only."""
        with self._lock:
            play = self._play(n, bits)
            return self._balls(play.masses, play.width, n)

    def _balls(self, limbs: WholeArray, width: int, n: int) -> list[arb]:
        if self._is_short:
            values = list(map(int, arrays.from_limbs(list(limbs), width)))
        else:
            values = list(map(int, limbs[0]))
        lost = (n + 1) * self._loss
        unit = arb((1, -width * len(limbs)))
        return [arb(value, lost) * unit for value in values]

    def _play(self, n: int, bits: int) -> _Play:
        """Return the play after n rolls or more, with guard bits for the losses."""
        bits = cached_precision(bits, least=_LEAST_BITS)
        bits += (self._loss.bit_length() + 32) // 8 * 8
        width = bits
        if self._is_short:
            # A limb times the heaviest total or inflow stays below 2**61, and so fits an int64.
            width = (61 - self._heaviest.bit_length()) // 8 * 8
        count = -(-bits // width)
        self._check_limits(n, count, bits)
        # The rolls change it in place. So it is not kept meanwhile, in case they are interrupted.
        play = self._plays.pop(bits, None) or self._start(count, width)
        if self._is_short:
            self._advance_limbs(play, n)
        else:
            self._advance_long(play, n)
        self._plays[bits] = play
        return play

    def _check_limits(self, n: int, limb_count: int, bits: int) -> None:
        size = self.matrix.size
        steps = 2 * len(self.matrix.sources) + 12 * size
        if not self._is_short:
            steps *= 30 + bits // 30
            digits = limits.digits_in_bits(bits) * len(self.matrix.sources)
            limits.MEMORY.check(digits, _SUBJECT, "ask for fewer digits")
        limits.ARRAY_STEPS.check(n * limb_count * (steps + 2 * CALL_STEPS), _SUBJECT, FEWER_ROLLS)
        digits = (80 * size + 20 * n) * limb_count + 300 * n
        limits.MEMORY.check(digits, _SUBJECT, "ask for fewer digits")

    def _start(self, limb_count: int, width: int) -> _Play:
        rest = (self.matrix.start << limb_count * width) // self.matrix.start_total
        limbs = []
        for _ in range(limb_count - 1):
            limbs.append(rest & (1 << width) - 1)
            rest = rest >> width
        limbs.append(rest)
        masses: WholeArray = np.array(limbs[::-1], object)
        if self._is_short:
            masses = masses.astype(np.int64)
        return _Play(masses, [masses[:, -1].copy()], width)

    def _moves_in_units(self, bits: int) -> _RoundedMoves:
        if bits not in self._rounded_moves:
            matrix = self.matrix
            totals = matrix.totals.astype(object)[matrix.sources]
            chances = (matrix.weights.astype(object) << bits) // totals
            is_kept = chances != 0
            column_starts = arrays.kept_row_starts(matrix.column_starts, is_kept)
            moves = _RoundedMoves(column_starts, matrix.sources[is_kept], chances[is_kept])
            self._rounded_moves[bits] = moves
        return self._rounded_moves[bits]

    def _advance_long(self, play: _Play, n: int) -> None:
        masses, history, width = play
        column_starts, sources, chances = self._moves_in_units(width)
        for _ in progress(range(len(history), n + 1), "rolling", n):
            masses[0] = arrays.row_sums(chances * masses[0][sources], column_starts) >> width
            history.append(masses[:, -1].copy())

    def _advance_limbs(self, play: _Play, n: int) -> None:
        masses, history, width = play
        matrix = self.matrix
        totals = matrix.totals
        shape = matrix.size, matrix.size
        moves = csr_array((matrix.weights, matrix.sources, matrix.column_starts), shape)
        for _ in progress(range(len(history), n + 1), "rolling", n):
            remainder = 0
            for limb in masses:
                limb += remainder << width
                share = limb // totals
                remainder = limb - share * totals
                limb[:] = moves @ share
            for place in range(len(masses) - 1, 0, -1):  # carry
                masses[place - 1] += masses[place] >> width
                masses[place] &= (1 << width) - 1
            history.append(masses[:, -1].copy())
