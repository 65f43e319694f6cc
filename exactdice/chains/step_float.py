"""Search for a quantile of a chain's duration in floats, with a proved bound on their error.

The masses go through x(n + 1) = x(n) P. No float is negative, so nothing cancels, and each
operation adds at most one rounding to the relative error (Higham, Accuracy and Stability of
Numerical Algorithms, ch. 3). A roll rounds three times for a chance, and once for each term of a
node's sum. Relative errors add up like that only while they are small.

If the matrix is small and the way is long, it is squared. The search then strides by its powers,
and goes back to a shorter stride once it has overshot.

The threads of BLAS spin between calls, which on a busy machine takes the time from the thread that
works. So a dense product goes to BLAS only in rows and tiles that are too small for threads.
"""

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.chains.step_exact import FEWER_ROLLS
from exactdice.chains.step_matrix import CALL_STEPS, StepMatrix
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Flags, Floats
from exactdice.tuning import TUNING

_FARTHEST = 2**26  # rolls; past this, the bound on the rounding tells no roll from the next
_ROUNDING = 2.0**-51  # of one operation, with room to spare
_GIVEN_ERROR = 2.0**-50  # of the chances that the search is given, relative to them
_MOST_ERROR = 2.0**-4  # up to this, relative errors are taken to add up
_TINY = 1e-150  # smaller entries of a power are dropped, so that no product underflows
_LOST = 1e-100  # more than all that underflows or is dropped can add up to
_TILE = 64  # OpenBLAS starts threads for more than 64**3 products
_STEPS_BEFORE_GUESS = 3 * 10**9  # then it pays to guess whether the search is hopeless


class _Progress(Enum):
    """Where a roll stands to the quantile."""

    SURELY_BEFORE = -1
    UNSURE = 0
    SURELY_REACHED = 1


class _Power(NamedTuple):
    stride: int
    matrix: csr_array | Floats


class QuantileSearch:
    """The search for the first roll by which the goals have the chance `ended`.

    `left` is what that leaves to the other nodes. Where it is small, it has more true digits.
    """

    def __init__(self, matrix: StepMatrix, ended: float, left: float) -> None:
        self._size = matrix.size
        self._start: Floats = (matrix.start / matrix.start_total).astype(float)
        chances = (matrix.weights / matrix.totals[matrix.sources]).astype(float)
        self._one_roll = _Power(1, arrays.matrix(matrix.column_starts, matrix.sources, chances))
        self._roll_cost = len(chances) + matrix.size + CALL_STEPS
        self._may_square = matrix.size <= TUNING.squared_float_nodes
        self._terms = arrays.most_moves(matrix.column_starts)  # of one node's sum
        if self._may_square:
            self._terms += matrix.size
        self._watches_rest = matrix.is_closed and left * (1 + _GIVEN_ERROR) < 0.01
        if self._watches_rest:  # negated, so that it grows
            self._low = -left * (1 + _GIVEN_ERROR)
            self._high = -left * (1 - _GIVEN_ERROR)
        else:
            self._low = ended * (1 - _GIVEN_ERROR)
            self._high = ended * (1 + _GIVEN_ERROR)

    def _progress_at(self, masses: Floats, n: int) -> _Progress:
        relative_error = ((n + 2) * (self._terms + 8) + self._size) * _ROUNDING
        if relative_error > _MOST_ERROR:
            return _Progress.UNSURE
        if self._watches_rest:
            value = -masses[:-1].sum()
        else:
            value = masses[-1]
        error = abs(value) * relative_error + _LOST
        if value + error < self._low:
            return _Progress.SURELY_BEFORE
        if value - error >= self._high:
            return _Progress.SURELY_REACHED
        return _Progress.UNSURE

    def run(self, likely_rolls: Callable[[], int]) -> tuple[int, bool]:
        """Return a lower bound on the quantile, and whether that surely is the quantile."""
        masses = self._start
        n = 0
        found = self._progress_at(masses, n)
        if found is not _Progress.SURELY_BEFORE:
            return 0, found is _Progress.SURELY_REACHED
        powers = [self._one_roll]
        # Square only once the strides have cost about as much as that would.
        strides_left = self._size**3 // 8 // self._roll_cost + TUNING.unsquared_rolls
        for step in progress(range(_FARTHEST), "rolling"):
            stride, matrix = powers[-1]
            ahead = _rolled(matrix, masses)
            found = self._progress_at(ahead, n + stride)
            if found is _Progress.SURELY_BEFORE:
                masses = ahead
                n += stride
            elif stride == 1:
                return n + 1, found is _Progress.SURELY_REACHED
            else:
                powers.pop()
                strides_left = _FARTHEST
            if n > _FARTHEST:
                break
            if self._may_square:
                strides_left -= 1
                if strides_left < 0:
                    powers.append(self._squared(powers[-1]))
                    strides_left = self._size // 8
            elif step * self._roll_cost > limits.ARRAY_STEPS.most:
                break
            elif step == _STEPS_BEFORE_GUESS // self._roll_cost:
                work = likely_rolls() * self._roll_cost
                limits.ARRAY_STEPS.check(work, "following the game", FEWER_ROLLS)
        return n + 1, False

    def _squared(self, power: _Power) -> _Power:
        """Square a power at least once, and until a dense stride is cheaper than its rolls."""
        stride, dense = power
        if isinstance(dense, csr_array):
            dense = dense.toarray()
        while stride == power.stride or stride * self._roll_cost < self._size**2:
            stride *= 2
            dense = _square(dense)
            dense[dense < _TINY] = 0
        return _Power(stride, dense)


def _rolled(matrix: csr_array | Floats, masses: Floats) -> Floats:
    """Return the product of a matrix and a vector."""
    product: Floats
    if isinstance(matrix, csr_array):
        product = matrix @ masses
    else:
        product = (matrix[:, None, :] @ masses).ravel()  # row by row
    return product


def _square(dense: Floats) -> Floats:
    """Return the square of a matrix, tile by tile. Tiles of zeros are skipped."""
    size = len(dense)
    count = -(-size // _TILE)
    shape = count, _TILE, count, _TILE
    tiles = np.pad(dense, (0, count * _TILE - size)).reshape(shape).swapaxes(1, 2).copy()
    is_used = tiles.max(axis=(2, 3)) > 0
    square = np.zeros((count * _TILE, count * _TILE))
    for i, square_row in enumerate(square.reshape(shape).swapaxes(1, 2)):
        for j in range(count):
            both = _span(is_used[i] & is_used[:, j])
            square_row[j] = (tiles[i, both] @ tiles[both, j]).sum(axis=0)
    return square[:size, :size]


def _span(flags: Flags) -> slice:
    """Return the shortest slice that has all the true flags."""
    places = np.flatnonzero(flags)
    if len(places) == 0:
        return slice(0)
    return slice(places[0], places[-1] + 1)
