"""The sparse linear systems of chains, and their solutions over one denominator."""

import operator
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from flint import arb

from exactdice.arith.convert import to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.rings import INTEGERS, Element, Ring
from exactdice.arith.types import Exact
from exactdice.linalg.graph import Graph
from exactdice.linalg.indices import IndexArray, index_array
from exactdice.tuning import TUNING


class Scalar(Protocol):
    """An exact number or a ball. Those that meet in one formula are of one kind."""

    def __add__(self, other: "Scalar | int", /) -> "Scalar": ...
    def __sub__(self, other: "Scalar", /) -> "Scalar": ...
    def __mul__(self, other: "Scalar", /) -> "Scalar": ...
    def __rmul__(self, other: int, /) -> "Scalar": ...
    def __truediv__(self, other: "Scalar", /) -> "Scalar": ...


class Vector(NamedTuple):
    """Entry i is tops[i] / bottom, give or take radius / bottom."""

    numerators: Sequence[Element]
    denominator: Element = 1
    radius: int = 0

    def dot(self, other: "Vector", ring: Ring, *, as_ball: bool) -> Exact:
        """Return the sum of the products of the entries."""
        top, bottom = (
            sum(map(operator.mul, self.numerators, other.numerators)),
            self.denominator * other.denominator,
        )
        if not as_ball:
            return ring.exact(ring.quotient(ring.lift(top), ring.lift(bottom)))
        spread = len(self.numerators) * self.radius * other.radius
        for one, two in ((self, other), (other, self)):
            spread += one.radius and one.radius * sum(map(abs, two.numerators))
        return (to_ball(top) + arb(0, to_ball(spread))) / to_ball(bottom)


class System:
    """pivots[i] * x[i] = right[i] + the sum of weight * x[target] over the moves of node i.

    No move leads to its own node. Every node leads to one whose pivot exceeds the sizes of its
    weights together, and no pivot is below that sum. So there is one solution, and any node can
    be eliminated next. If no weight is negative, neither is any entry of the inverse.
    """

    def __init__(
        self,
        graph: Graph,
        weight_ids: IndexArray,
        weights: Sequence[Element],
        pivots: Sequence[Element],
        ring: Ring = INTEGERS,
    ) -> None:
        self.graph, self.weight_ids, self.weights = graph, weight_ids, weights
        self.pivots, self.ring, self.size = pivots, ring, graph.size

    @staticmethod
    def of_walk(
        graph: Graph,
        all_ids: IndexArray,
        weights: Sequence[Element],
        ring: Ring,
        fixed: Iterable[int],
    ) -> tuple["System", Sequence[Element]]:
        """Return the system of a chain, and each node's total weight.

        A fixed node loses its moves, so that x is `right` there. Its total counts as 0.
        """
        pivots, totals = list[Element](), list[Element]()
        if ring is INTEGERS and graph.is_large:
            from exactdice.linalg import arrays

            row_starts, targets, weight_ids, pivots, totals = arrays.without_loops(
                graph.row_starts, graph.targets, all_ids, weights, index_array(fixed)
            )
        else:
            row_starts, targets, weight_ids, stopped = (
                index_array([0]),
                index_array(),
                index_array(),
                set(fixed),
            )
            for node in range(graph.size):
                pivot = total = 0
                for move in () if node in stopped else graph.moves(node):
                    total += (weight := weights[all_ids[move]])
                    if graph.targets[move] != node:
                        pivot += weight
                        targets.append(graph.targets[move])
                        weight_ids.append(all_ids[move])
                row_starts.append(len(targets))
                pivots.append(pivot or (1 if ring is INTEGERS else ring.lift(1)))
                totals.append(total)
        return System(Graph(row_starts, targets), weight_ids, weights, pivots, ring), totals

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
        low, high = self.graph.row_starts[node], self.graph.row_starts[node + 1]
        weights = map(self.weights.__getitem__, self.weight_ids[low:high])
        return zip(self.graph.targets[low:high], weights, strict=True)

    @lazy
    def transposed(self) -> "System":
        """The system with every move turned round."""
        graph, order = self.graph.backward
        weight_ids = index_array(map(self.weight_ids.__getitem__, order))
        return System(graph, weight_ids, self.weights, self.pivots, self.ring)

    def restricted(self, nodes: Sequence[int]) -> "System":
        """Return the system of the moves among these nodes, which are numbered anew."""
        graph = self.graph
        if graph.is_large and len(nodes) > max(graph.size // 50, TUNING.array_part):
            from exactdice.linalg import arrays

            row_starts, targets, weight_ids = arrays.restricted(
                graph.row_starts, graph.targets, self.weight_ids, nodes
            )
        else:
            places = {node: place for place, node in enumerate(nodes)}
            row_starts, targets, weight_ids = index_array([0]), index_array(), index_array()
            for node in nodes:
                for move in range(graph.row_starts[node], graph.row_starts[node + 1]):
                    if graph.targets[move] in places:
                        targets.append(places[graph.targets[move]])
                        weight_ids.append(self.weight_ids[move])
                row_starts.append(len(targets))
        pivots = [self.pivots[node] for node in nodes]
        return System(Graph(row_starts, targets), weight_ids, self.weights, pivots, self.ring)
