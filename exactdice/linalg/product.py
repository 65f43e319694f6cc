"""The exact product of a system's matrix with a vector, in int64 wherever that cannot overflow."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from exactdice.linalg import arrays
from exactdice.linalg.arrays import Limb, WholeArray, view
from exactdice.linalg.float_solvers import FloatsFail
from exactdice.linalg.system import System, as_integers

_HEAVIEST = 2**900  # past this, a weight is no float


class ExactProduct:
    """The matrix of a system in whole numbers, on arrays.

    `row_bits` is the length of the largest sum of the absolute values in one row. So a vector whose
    entries have at most `room` bits has a product below 2**62.
    """

    def __init__(self, system: System) -> None:
        self._row_starts = view(system.graph.row_starts)
        self._targets = view(system.graph.targets)
        # A row's weights together, and its pivot, each take at most half of an int64.
        growth = 2 * arrays.most_moves(self._row_starts)
        weights = arrays.integers(as_integers(system.weights), growth)
        self._weights = weights[view(system.weight_ids)]
        self._pivots = arrays.integers(as_integers(system.pivots), 2)
        row_sums = arrays.row_sums(np.abs(self._weights), self._row_starts) + self._pivots
        self.row_bits = int(row_sums.max()).bit_length()
        self.room = 62 - self.row_bits
        self._short_moves = None
        if self.room > 0 and self._weights.dtype == self._pivots.dtype == np.int64:
            self._short_moves = arrays.matrix(self._row_starts, self._targets, self._weights)

    def times(self, x: Limb) -> WholeArray:
        """Return A x. If that is in int64, it is below 2**62 in size."""
        product: WholeArray
        if self._short_moves is not None and arrays.largest(x).bit_length() <= self.room:
            product = self._pivots * x - self._short_moves @ x
        else:
            long_x = x.astype(object)
            terms = self._weights * long_x[self._targets]
            product = self._pivots * long_x - arrays.row_sums(terms, self._row_starts)
        return product

    def in_floats(self) -> csr_array:
        """Return the matrix, rounded. Raise FloatsFail if an entry is too large for that."""
        if arrays.largest(self._pivots) > _HEAVIEST:
            raise FloatsFail
        weights = self._weights.astype(float)
        moves = arrays.matrix(self._row_starts.copy(), self._targets.copy(), weights)
        moves.sum_duplicates()
        return diags_array(self._pivots.astype(float), format="csr") - moves
