"""Iterative refinement on the leading bits of long weights, with a proved bound on the error.

Row i is divided by 2**s(i), where s(i) is the length of its pivot. That gives a matrix B whose
entries are below 1, however long the rows were:

    A x = right    is    B x = right / 2**s,
    y A = right    is    z B = right,    with y = z / 2**s.

Each entry of B is cut off after `precision` bits, and most of the tiny ones vanish. Floats guess at
a solution X, and its residual in the cut matrix is found in whole numbers. Each entry of that
matrix is off by less than one unit, so each entry of the true residual is at most

    the largest entry of that one + (the most entries in an equation) * max |X|    units.

The error of X is at most that times the norm of the inverse. B has no positive entry off its
diagonal. So if t > 0 and B t >= c > 0 in every entry, that norm is at most max(t) / c.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from flint import arb
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from exactdice import limits
from exactdice.arith.precision import magnitude
from exactdice.arith.progress import progress
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Indices, view
from exactdice.linalg.ball_vector import BallVector
from exactdice.linalg.float_solvers import FloatFactors, FloatsFail
from exactdice.linalg.indices import IndexArray
from exactdice.linalg.system import System, as_integers

_GUARD = 64  # bits, for the norm of the inverse and the number of entries
_FLOAT_BITS = 80  # of an entry, that are passed to floats
_LIMB_BITS = 52
_LEAST_GAIN = 8  # the bits by which a step must shrink the residual

Longs: TypeAlias = NDArray[np.object_]  # Python's integers


class _Approximation(NamedTuple):
    """A vector X of whole numbers, and a bound on each entry of 2**precision * (right - B X)."""

    entries: Longs
    residual: int


class _CutMatrix(NamedTuple):
    """2**precision * B or its transpose, cut to whole numbers, without the moves that vanish."""

    pivots: Longs
    row_starts: Indices
    targets: Indices
    weights: Longs
    most_entries: int  # of one equation, with those that vanish

    def times(self, x: Longs) -> Longs:
        """Return the product with a vector."""
        terms = self.weights * x[self.targets]
        product: Longs = self.pivots * x - arrays.row_sums(terms, self.row_starts)
        return product


class TruncatedSystem:
    """A system without negative weights, to so many bits. The labels are of its components."""

    def __init__(self, system: System, labels: IndexArray, bits: int) -> None:
        self._precision = bits + _GUARD
        self._size = system.size
        work = len(system.weight_ids) + system.size
        limits.MEMORY.check(work * (bits // 3), "the certified solution", "ask for fewer digits")
        limits.ARRAY_STEPS.check(work * (bits + bits**2 // 500), "the certified solution")
        pivots = list(map(int, as_integers(system.pivots)))
        self._scales = [pivot.bit_length() for pivot in pivots]
        self._row_starts = view(system.graph.row_starts)
        self._targets = view(system.graph.targets)
        cuts = np.array(self._scales) - self._precision
        weights = np.array(system.weights, object)[view(system.weight_ids)]
        self._weights = _shifted_down(weights, cuts[arrays.sources(self._row_starts)])
        self._pivots = _shifted_down(np.array(pivots, object), cuts)
        self._factors = FloatFactors(self._in_floats, view(labels))
        self._known: dict[bool, tuple[_CutMatrix, arb]] = {}

    def _in_floats(self) -> csr_array:
        """Return B, rounded."""
        cut = self._precision - _FLOAT_BITS
        chances = (self._weights >> cut).astype(float) / 2.0**_FLOAT_BITS
        moves = arrays.matrix(self._row_starts.copy(), self._targets.copy(), chances)
        moves.sum_duplicates()
        moves.eliminate_zeros()
        pivots = (self._pivots >> cut).astype(float) / 2.0**_FLOAT_BITS
        return diags_array(pivots, format="csr") - moves

    def _matrix(self, transposed: bool) -> _CutMatrix:
        rows = arrays.sources(self._row_starts)
        columns = self._targets
        if transposed:
            rows, columns = columns, rows
        most_entries = 1 + int(np.bincount(rows).max(initial=0))
        kept = np.flatnonzero(self._weights)
        kept = kept[np.argsort(rows[kept], kind="stable")]
        row_starts = arrays.starts(np.bincount(rows[kept], minlength=self._size))
        weights = self._weights[kept]
        return _CutMatrix(self._pivots, row_starts, columns[kept], weights, most_entries)

    def _approximate(
        self, matrix: _CutMatrix, right: Longs, enough: int, transposed: bool
    ) -> _Approximation:
        """Refine until the residual is below `enough`, or below what the cuts may add to it."""
        x = np.zeros(self._size, object)
        residual = right << self._precision
        largest = arrays.largest(residual)
        cut_error = 0
        for _ in progress(range(largest.bit_length()), "refining"):
            if largest <= max(enough, cut_error):
                break
            cut = max(0, largest.bit_length() - _FLOAT_BITS)
            guess = self._factors.solve(residual >> cut, transposed)
            # The change of X is guess * 2**(cut - precision), which is limb * 2**shift.
            _, exponent = np.frexp(np.abs(guess).max())
            shift = max(0, int(exponent) + cut - self._precision - _LIMB_BITS)
            limb = np.rint(np.ldexp(guess, cut - self._precision - shift)).astype(np.int64)
            change = limb.astype(object)
            x = x + (change << shift)
            residual = residual - (matrix.times(change) << shift)
            before = largest
            largest = arrays.largest(residual)
            cut_error = matrix.most_entries * arrays.largest(x)
            if largest > max(enough, cut_error, before >> _LEAST_GAIN):
                raise FloatsFail
        return _Approximation(x, largest + cut_error)

    def _matrix_and_norm(self, transposed: bool) -> tuple[_CutMatrix, arb]:
        """Return the cut matrix, and a bound on the row sums of the true one's inverse."""
        if transposed not in self._known:
            matrix = self._matrix(transposed)
            unit = 1 << _LIMB_BITS
            half = (unit << self._precision) // 2
            ones = np.full(self._size, unit, object)
            t, residual = self._approximate(matrix, ones, half // 2, transposed)
            if residual > half or t.min() <= 0:
                raise FloatsFail
            self._known[transposed] = matrix, arb(t.max()) / (unit // 2)
        return self._known[transposed]

    def solve(
        self, right: Sequence[arb], wanted: Collection[int] | None, *, transposed: bool
    ) -> BallVector:
        """Return the solution, with 0 for each entry that is not wanted, or raise FloatsFail."""
        matrix, norm = self._matrix_and_norm(transposed)
        if not transposed:
            right = [ball * _power(-s) for ball, s in zip(right, self._scales, strict=True)]
        # In units of 2**exponent, the largest entry of the right side has all the bits.
        sizes = [magnitude(ball) for ball in right if not ball.is_zero()]
        exponent = max(sizes, default=0) - self._precision
        in_units = [ball * _power(-exponent) for ball in right]
        whole = np.array([_floor_of_middle(ball) for ball in in_units], object)
        right_error = max(ball.rad() for ball in in_units) + 1
        enough = matrix.most_entries << self._precision  # what whole entries of X leave
        x, residual = self._approximate(matrix, whole, enough, transposed)
        radius = norm * (arb(residual) * _power(-self._precision) + right_error)
        error = arb(0, radius.upper())
        balls = [arb(0)] * self._size
        if wanted is None:
            wanted = range(self._size)
        for node in wanted:
            balls[node] = (arb(x[node]) + error) * _power(exponent)
            if transposed:
                balls[node] *= _power(-self._scales[node])
        return BallVector(balls)


def _shifted_down(values: Longs, cuts: Indices) -> Longs:
    """Return the floor of each value / 2**cut. A cut may be negative."""
    shifted: Longs = values >> np.maximum(cuts, 0)
    short = np.flatnonzero(cuts < 0)
    shifted[short] = values[short] << -cuts[short]
    return shifted


def _power(exponent: int) -> arb:
    return arb((1, exponent))


def _floor_of_middle(ball: arb) -> int:
    mantissa, exponent = map(int, ball.mid().man_exp())
    if exponent < 0:
        return mantissa >> -exponent
    return mantissa << exponent
