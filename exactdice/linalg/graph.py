"""A directed graph in flat arrays: what its nodes lead to, and its condensation.

The condensation has a node for each strongly connected component, and no cycles. So the components
can be solved one after another, each after those that it leads to.

The plain loops are here. A large graph goes to their twins in `array_graph`, which use numpy and
scipy; a small one does not repay the import of those.
"""

import itertools
from collections.abc import Iterable

from exactdice.arith.components import components
from exactdice.arith.lazy import lazy
from exactdice.linalg.indices import IndexArray, Level, Mask, index_array, nodes_in
from exactdice.tuning import TUNING


class Graph:
    """Node i has the moves from row_starts[i] up to row_starts[i + 1], to their `targets`."""

    def __init__(
        self, row_starts: IndexArray, targets: IndexArray, *, on_arrays: bool = False
    ) -> None:
        self.row_starts = row_starts
        self.targets = targets
        self.size = len(row_starts) - 1
        self.on_arrays = on_arrays  # it was made by numpy, which then is quicker at any size

    @property
    def is_large(self) -> bool:
        """Whether arrays are faster than loops."""
        return self.on_arrays or len(self.targets) > TUNING.array_moves

    def moves(self, node: int) -> range:
        """Return the indices of a node's moves."""
        return range(self.row_starts[node], self.row_starts[node + 1])

    def row(self, node: int) -> IndexArray:
        """Return the targets of a node's moves."""
        return self.targets[self.row_starts[node] : self.row_starts[node + 1]]

    @lazy
    def transposed(self) -> tuple["Graph", IndexArray]:
        """The graph with every move turned round, and the old index of each move."""
        if self.is_large:
            from exactdice.linalg import array_graph

            columns = array_graph.transposed(self.row_starts, self.targets)
            return Graph(columns.row_starts, columns.targets), columns.ids
        sources = []
        for node in range(self.size):
            sources += [node] * len(self.moves(node))
        counts = [0] * (self.size + 1)
        for target in self.targets:
            counts[target + 1] += 1
        order = index_array(sorted(range(len(self.targets)), key=self.targets.__getitem__))
        row_starts = index_array(itertools.accumulate(counts))
        return Graph(row_starts, index_array([sources[move] for move in order])), order

    def reach(self, sources: Iterable[int]) -> Mask:
        """Return the nodes to which the sources lead, with the sources."""
        if self.is_large:
            from exactdice.linalg import array_graph

            return array_graph.reach(self.row_starts, self.targets, index_array(sources))
        seen = bytearray(self.size)
        queue = list(sources)
        for node in queue:
            if not seen[node]:
                seen[node] = True
                queue += self.row(node)
        return seen

    def leading_to(self, goals: Iterable[int]) -> Mask:
        """Return the nodes that lead to the goals, with the goals."""
        backward, _ = self.transposed
        return backward.reach(goals)

    @lazy
    def condensation(self) -> "Condensation":
        """The strongly connected components, and the moves between them."""
        if self.is_large:
            from exactdice.linalg import array_graph

            labels = array_graph.component_labels(self.row_starts, self.targets)
            if labels is not None:
                return Condensation(self, labels)
        labels = index_array([0]) * self.size
        last_first = components([self.row(node) for node in range(self.size)])[::-1]
        for label, component in enumerate(last_first):
            for node in component:
                labels[node] = label
        return Condensation(self, labels)


class Condensation:
    """Node i lies in the component labels[i]. A move out of a component leads to a lower label."""

    def __init__(self, graph: Graph, labels: IndexArray) -> None:
        self.labels = labels
        # A twin of the graph does not refer back to this, so both are freed at once.
        self._graph = Graph(graph.row_starts, graph.targets, on_arrays=graph.on_arrays)

    @lazy
    def count(self) -> int:
        """The number of components."""
        return max(self.labels, default=-1) + 1

    @lazy
    def _exits(self) -> list[set[int]]:
        """For each component, the others to which it has a move."""
        labels = self.labels
        exits: list[set[int]] = [set() for _ in range(self.count)]
        for node, label in enumerate(labels):
            exits[label].update(map(labels.__getitem__, self._graph.row(node)))
            exits[label].discard(label)
        return exits

    @lazy
    def closed_components(self) -> list[list[int]]:
        """The components that are never left, each with its nodes in order."""
        graph = self._graph
        if graph.is_large:
            from exactdice.linalg import array_graph

            return array_graph.closed_components(graph.row_starts, graph.targets, self.labels)
        closed: dict[int, list[int]] = {}
        for label, exits in enumerate(self._exits):
            if not exits:
                closed[label] = []
        for node in nodes_in(bytes(map(closed.__contains__, self.labels))):
            closed[self.labels[node]].append(node)
        return list(closed.values())

    @lazy
    def depths(self) -> IndexArray:
        """For each component, the most other components through which a path from it can go."""
        graph = self._graph
        if graph.is_large:
            from exactdice.linalg import array_graph

            return array_graph.depths(graph.row_starts, graph.targets, self.labels)
        depths = index_array()
        for exits in self._exits:
            depths.append(1 + max(map(depths.__getitem__, exits), default=-1))
        return depths

    def levels(self, nodes: Mask) -> list[Level]:
        """Return some whole components by depth. Their exits lead to earlier levels."""
        if self._graph.is_large:
            from exactdice.linalg import array_graph

            return array_graph.levels(self.labels, self.depths, nodes)
        by_label: dict[int, list[int]] = {}
        for node in nodes_in(nodes):
            by_label.setdefault(self.labels[node], []).append(node)
        by_depth: dict[int, tuple[list[int], list[list[int]]]] = {}
        for label, component in by_label.items():
            singles, larger = by_depth.setdefault(self.depths[label], ([], []))
            if len(component) > 1:
                larger.append(component)
            else:
                singles += component
        return [Level(*by_depth[depth]) for depth in sorted(by_depth)]
