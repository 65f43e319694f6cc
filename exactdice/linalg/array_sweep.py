"""The twin of the substitution in `topological`, for wide levels of whole numbers.

The values are long integers in an array of objects, so that one call of numpy makes all the
products of a level, and one more their sums.
"""

from collections.abc import Collection, Sequence
from typing import TypeAlias

import gmpy2
import numpy as np
from gmpy2 import mpz
from numpy.typing import NDArray

from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS, Element
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Indices, WholeArray, view
from exactdice.linalg.indices import Level
from exactdice.linalg.sweep import check_growth
from exactdice.linalg.system import System, Vector, as_integers
from exactdice.linalg.topological import SolveComponent

LongArray: TypeAlias = NDArray[np.object_]

_FOR_EVER = np.iinfo(np.intc).max  # the last use of a value that is wanted


class ArraySweep:
    """The equations of some levels, in their order, and the values found so far.

    Node i is worth numerators[i] / denominators[ages[i]]. Each denominator divides the next. A
    value is put over the last one when it is used, and is dropped after its last use.
    """

    def __init__(
        self,
        system: System,
        levels: list[Level],
        right: Sequence[Element],
        wanted: Collection[int] | None,
    ) -> None:
        self._levels = levels
        parts = [nodes for level in levels for nodes in (level.singles, *level.components)]
        self._nodes = np.concatenate([np.asarray(nodes, np.intp) for nodes in parts])
        sizes = [len(singles) + sum(map(len, components)) for singles, components in levels]
        self._level_starts = arrays.starts(np.array(sizes))
        self._pivots = arrays.integers(as_integers(system.pivots), 1).take(self._nodes)
        self._constants = arrays.integers(as_integers(right), 1).take(self._nodes)

        moves, self._row_starts = arrays.moves_of(view(system.graph.row_starts), self._nodes)
        self._targets = view(system.graph.targets).take(moves).astype(np.intp)
        weights = arrays.integers(as_integers(system.weights), 1)
        self._weights = weights.take(view(system.weight_ids).take(moves))
        self._largest_entry = max(
            map(arrays.largest, (self._weights, self._constants, self._pivots))
        )

        self._last_uses = np.full(system.size, _FOR_EVER, np.intp)
        if wanted is not None:
            self._last_uses[:] = -1
            move_counts = np.diff(self._row_starts[self._level_starts])
            depths = np.repeat(np.arange(len(levels)), move_counts)
            np.maximum.at(self._last_uses, self._targets, depths)
            self._last_uses[list(wanted)] = _FOR_EVER

        self._numerators = np.zeros(system.size, object)
        self._denominators = [mpz(1)]
        self._ages = np.zeros(system.size, np.intc)

    def solve(self, solve_component: SolveComponent) -> Vector:
        """Return the solution. Only the wanted entries can be relied on."""
        wanted = np.flatnonzero(self._last_uses == _FOR_EVER)
        bounds = self._level_starts.tolist()
        for depth, level in enumerate(progress(self._levels, "solving", len(self._levels))):
            rows = slice(bounds[depth], bounds[depth + 1])
            if not level.components:
                self._equalise_pivots(rows)
            sides = self._right_sides(rows, depth)
            pivots: WholeArray = self._pivots[rows]
            if level.components:
                pivots = np.array(pivots, object)
                self._solve_components(depth, sides, pivots, solve_component)
            self._record(self._nodes[rows], sides, pivots)
            # This level is in use, and about as many values of the last.
            values = 2 * len(sides) + len(wanted)
            moves = len(self._targets)
            denominator = self._denominators[-1]
            check_growth(INTEGERS, denominator, depth, len(bounds) - 1, values=values, moves=moves)
        self._bring_up_to_date(wanted)
        return Vector(self._numerators.tolist(), self._denominators[-1])

    def _equalise_pivots(self, rows: slice) -> None:
        """Multiply these equations up to one pivot, if that can be done in short numbers."""
        pivots = self._pivots[rows]
        pivot = gmpy2.lcm(*set(pivots.tolist()))
        if pivots.dtype != object and pivot * self._largest_entry < 2**63:
            factors = int(pivot) // pivots
            row_starts = self._row_starts[rows.start : rows.stop + 1]
            move_factors = factors.repeat(row_starts[1:] - row_starts[:-1])
            self._weights[row_starts[0] : row_starts[-1]] *= move_factors
            self._constants[rows] *= factors
            pivots *= factors

    def _right_sides(self, rows: slice, depth: int) -> LongArray:
        """Return right + the sum of weight * x[target]. The values of this level are still 0."""
        row_starts = self._row_starts[rows.start : rows.stop + 1]
        moves = slice(row_starts[0], row_starts[-1])
        inputs = self._targets[moves]
        self._bring_up_to_date(inputs)
        terms: LongArray = self._numerators.take(inputs)
        terms *= self._weights[moves]
        self._numerators[inputs[self._last_uses.take(inputs) == depth]] = 0
        sides = arrays.row_sums(terms, row_starts - row_starts[0])
        constants = self._constants[rows]
        if constants.any():
            sides += constants * _as_array(self._denominators[-1:])
        return sides

    def _bring_up_to_date(self, nodes: Indices) -> None:
        """Put these values over the last denominator. A node may be listed more than once."""
        denominators = self._denominators
        now = len(denominators) - 1
        old = nodes[self._ages.take(nodes) != now]
        if len(old):
            old = np.unique(old)
            ages, places = np.unique(self._ages[old], return_inverse=True)
            factors = [denominators[now] // denominators[age] for age in ages.tolist()]
            self._numerators[old] *= _as_array(factors)[places]
            self._ages[old] = now

    def _solve_components(
        self, depth: int, sides: LongArray, pivots: WholeArray, solve_component: SolveComponent
    ) -> None:
        """Put each component's solution in the place of its right sides and pivots."""
        singles, components = self._levels[depth]
        low = len(singles)
        for nodes in components:
            high = low + len(nodes)
            places = np.flatnonzero(self._last_uses[nodes] > depth)
            solution = solve_component(nodes, sides[low:high].tolist(), places.tolist())
            sides[low:high] = 0
            sides[low + places] = _as_array(solution.numerators)
            pivots[low:high] = _as_array([solution.denominator])
            low = high

    def _record(self, nodes: Indices, numerators: LongArray, pivots: WholeArray) -> None:
        """Record a level, in which each value is numerator / (pivot * the last denominator)."""
        distinct = set(pivots.tolist())
        factor = gmpy2.lcm(*distinct)
        if distinct != {factor}:
            numerators = numerators * (_as_array([factor]) // pivots)
        common = gmpy2.gcd(factor, *numerators.tolist())
        if common != 1:
            numerators = numerators // _as_array([common])
        if common != factor:
            self._denominators.append(self._denominators[-1] * (factor // common))
        self._numerators[nodes] = numerators
        self._ages[nodes] = len(self._denominators) - 1


def _as_array(values: Sequence[Element]) -> LongArray:
    """Return the very integers in an array. numpy would convert an mpz that comes alone."""
    return np.fromiter(values, object, len(values))
