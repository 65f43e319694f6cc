"""Sparse linear systems A x = right in whole numbers, and vectors over one denominator.

    pivots[i] * x[i] = right[i] + the sum of weight * x[target] over the moves of node i

So A has the pivots on its diagonal, and the negated weights elsewhere. No pivot is below the sum of
the absolute weights in its row, and every node leads to one whose pivot is above that sum: A is
weakly chained diagonally dominant. So there is one solution, and elimination meets no zero pivot
in any order. If no weight is negative, A is an M-matrix, and no entry of its inverse is negative.

The equations (I - Q) x = b of an absorbing Markov chain are of this form, once each row is
multiplied by its denominator. Polynomials may take the place of whole numbers. The transpose of
such an M-matrix, and any lumping of that, is an M-matrix too, which is all that the solvers need.
"""

import operator
from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

from flint import arb
from gmpy2 import mpq

from exactdice.arith.convert import to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.rings import INTEGERS, Element, Ring
from exactdice.arith.types import Expression, Integer
from exactdice.linalg.graph import Graph
from exactdice.linalg.indices import CompressedRows, IndexArray, index_array
from exactdice.tuning import TUNING


def as_integer(element: Element) -> Integer:
    """Return an element of a ring that the caller knows to be the integers."""
    return cast(Integer, element)


def as_integers(elements: Sequence[Element]) -> Sequence[Integer]:
    """Return the very same sequence, whose ring the caller knows to be the integers."""
    return cast(Sequence[Integer], elements)


class Vector(NamedTuple):
    """Entry i is numerators[i] / denominator, give or take radius / denominator.

    Only a vector of integers can have a radius.
    """

    numerators: Sequence[Element]
    denominator: Element = 1
    radius: Integer = 0

    def at(self, places: Iterable[int]) -> "Vector":
        """Return the vector of some entries."""
        return Vector([self.numerators[place] for place in places], self.denominator, self.radius)

    def scaled(self, factors: Sequence[Element]) -> "Vector":
        """Return each entry times its factor. No factor may be negative."""
        numerators = [x * factor for x, factor in zip(self.numerators, factors, strict=True)]
        if not self.radius:
            return Vector(numerators, self.denominator)
        return Vector(numerators, self.denominator, self.radius * max(as_integers(factors)))

    def exact_dot(self, other: "Vector", ring: Ring) -> mpq | Expression:
        """Return the inner product of two vectors without a radius."""
        numerator = sum(map(operator.mul, self.numerators, other.numerators))
        denominator = self.denominator * other.denominator
        return ring.exact(ring.quotient(ring.lift(numerator), ring.lift(denominator)))

    def ball_dot(self, other: "Vector") -> arb:
        """Return a ball around the inner product of two vectors of integers."""
        numerator = sum(map(operator.mul, self.numerators, other.numerators))
        denominator = as_integer(self.denominator * other.denominator)
        # (a + d)(b + e) - ab = de + db + ea
        error = len(self.numerators) * self.radius * other.radius
        if self.radius:
            error += self.radius * other._absolute_sum()
        if other.radius:
            error += other.radius * self._absolute_sum()
        return (to_ball(numerator) + arb(0, to_ball(error))) / to_ball(denominator)

    def _absolute_sum(self) -> Integer:
        return sum(numerator.__abs__() for numerator in as_integers(self.numerators))


class System:
    """The matrix A. Move k of the graph has the weight weights[weight_ids[k]], and is no loop."""

    def __init__(
        self,
        graph: Graph,
        weight_ids: IndexArray,
        weights: Sequence[Element],
        pivots: Sequence[Element],
        ring: Ring = INTEGERS,
    ) -> None:
        self.graph = graph
        self.weight_ids = weight_ids
        self.weights = weights
        self.pivots = pivots
        self.ring = ring
        self.size = graph.size

    @staticmethod
    def of_walk(
        graph: Graph,
        weight_ids: IndexArray,
        weights: Sequence[Element],
        ring: Ring,
        fixed: Iterable[int],
    ) -> tuple["System", Sequence[Element]]:
        """Return the system of the random walk on a weighted graph, and each node's total weight.

            total[i] * x[i] = right[i] + the sum of weight * x[target] over the moves of node i

        Loops move to the left, into the pivot. A fixed node loses its moves, and its total counts
        as 0. Where no move is left, the equation is x[i] = right[i].
        """
        moves = CompressedRows(graph.row_starts, graph.targets, weight_ids)
        if ring is not INTEGERS or not graph.is_large:
            return _small_walk(moves, weights, ring, set(fixed))
        from exactdice.linalg import array_graph, arrays

        weights = arrays.listed(arrays.integers(as_integers(weights), 1))
        kept, pivots, totals = array_graph.walk_rows(moves, weights, index_array(fixed))
        return System(Graph(kept.row_starts, kept.targets), kept.ids, weights, pivots), totals

    @staticmethod
    def of_rows(rows: Iterable[Iterable[tuple[int, int]]], pivots: Sequence[int]) -> "System":
        """Return the system with these (target, whole weight) from each node."""
        row_starts = index_array([0])
        targets = index_array()
        weights = []
        for row in rows:
            for target, weight in row:
                targets.append(target)
                weights.append(weight)
            row_starts.append(len(targets))
        return System(Graph(row_starts, targets), index_array(range(len(weights))), weights, pivots)

    def row(self, node: int) -> Iterable[tuple[int, Element]]:
        """Return the (target, weight) of a node's moves."""
        low = self.graph.row_starts[node]
        high = self.graph.row_starts[node + 1]
        weights = map(self.weights.__getitem__, self.weight_ids[low:high])
        return zip(self.graph.targets[low:high], weights, strict=True)

    @lazy
    def transposed(self) -> "System":
        """The system with every move turned round."""
        graph, old_moves = self.graph.transposed
        weight_ids = index_array(map(self.weight_ids.__getitem__, old_moves))
        return System(graph, weight_ids, self.weights, self.pivots, self.ring)

    def restricted(self, nodes: Sequence[int]) -> "System":
        """Return the system of the moves among these nodes, which are numbered anew."""
        moves = CompressedRows(self.graph.row_starts, self.graph.targets, self.weight_ids)
        # The arrays span all nodes, however few are asked for.
        if self.graph.is_large and len(nodes) > max(self.size // 50, TUNING.array_component):
            from exactdice.linalg import array_graph

            kept = array_graph.restricted(moves, nodes)
        else:
            kept = _small_restriction(moves, nodes)
        graph = Graph(kept.row_starts, kept.targets)
        pivots = [self.pivots[node] for node in nodes]
        return System(graph, kept.ids, self.weights, pivots, self.ring)


def _small_walk(
    moves: CompressedRows, weights: Sequence[Element], ring: Ring, fixed: set[int]
) -> tuple[System, list[Element]]:
    row_starts, targets, weight_ids = moves
    one: Element = 1
    if ring is not INTEGERS:
        one = ring.lift(1)
    kept_starts = index_array([0])
    kept_targets = index_array()
    kept_ids = index_array()
    pivots = []
    totals = []
    for node in range(len(row_starts) - 1):
        pivot: Element = 0
        total: Element = 0
        if node not in fixed:
            for move in range(row_starts[node], row_starts[node + 1]):
                weight = weights[weight_ids[move]]
                total += weight
                if targets[move] != node:
                    pivot += weight
                    kept_targets.append(targets[move])
                    kept_ids.append(weight_ids[move])
        kept_starts.append(len(kept_targets))
        pivots.append(pivot or one)
        totals.append(total)
    return System(Graph(kept_starts, kept_targets), kept_ids, weights, pivots, ring), totals


def _small_restriction(moves: CompressedRows, nodes: Sequence[int]) -> CompressedRows:
    row_starts, targets, weight_ids = moves
    places = {node: place for place, node in enumerate(nodes)}
    kept_starts = index_array([0])
    kept_targets = index_array()
    kept_ids = index_array()
    for node in nodes:
        for move in range(row_starts[node], row_starts[node + 1]):
            if targets[move] in places:
                kept_targets.append(places[targets[move]])
                kept_ids.append(weight_ids[move])
        kept_starts.append(len(kept_targets))
    return CompressedRows(kept_starts, kept_targets, kept_ids)
