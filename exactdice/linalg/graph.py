"""A directed graph in flat arrays, and its structure.

A large graph goes to numpy and scipy, in `arrays`. A small one does not repay their import.
"""

import itertools
import sys
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from exactdice.arith.components import components
from exactdice.arith.lazy import lazy
from exactdice.linalg.indices import IndexArray, Mask, index_array, nodes_in
from exactdice.tuning import TUNING

_LARGE_IF_LOADED = 20


class Graph:
    """The moves of node i are those from first[i] to first[i + 1], and lead to their `targets`."""

    def __init__(self, row_starts: IndexArray, targets: IndexArray) -> None:
        self.row_starts, self.targets, self.size = row_starts, targets, len(row_starts) - 1

    @property
    def is_large(self) -> bool:
        """Whether arrays are faster than loops."""
        is_loaded = "scipy.sparse.csgraph" in sys.modules
        return len(self.targets) * (_LARGE_IF_LOADED if is_loaded else 1) > TUNING.array_moves

    def moves(self, node: int) -> range:
        """Return the numbers of a node's moves."""
        return range(self.row_starts[node], self.row_starts[node + 1])

    def row(self, node: int) -> IndexArray:
        """Return the targets of a node's moves."""
        return self.targets[self.row_starts[node] : self.row_starts[node + 1]]

    @lazy
    def backward(self) -> tuple["Graph", IndexArray]:
        """The graph with every move turned round, and the old number of each move."""
        if self.is_large:
            from exactdice.linalg import arrays

            row_starts, sources, order = arrays.turned(self.row_starts, self.targets)
            return Graph(row_starts, sources), order
        owners = [node for node in range(self.size) for _ in self.moves(node)]
        order = index_array(sorted(range(len(self.targets)), key=self.targets.__getitem__))
        counts = [0] * (self.size + 1)
        for target in self.targets:
            counts[target + 1] += 1
        return Graph(
            index_array(itertools.accumulate(counts)), index_array(owners[k] for k in order)
        ), order

    def reach(self, sources: Iterable[int]) -> Mask:
        """Return the nodes to which the sources lead, with the sources."""
        if self.is_large:
            from exactdice.linalg import arrays

            return arrays.reach(self.row_starts, self.targets, index_array(sources))
        seen, front = bytearray(self.size), list(sources)
        for node in front:
            if not seen[node]:
                seen[node] = True
                front += self.row(node)
        return seen

    def leading_to(self, goals: Iterable[int]) -> Mask:
        """Return the nodes that lead to the goals, with the goals."""
        return self.backward[0].reach(goals)

    @lazy
    def structure(self) -> "Condensation":
        """The strongly connected parts."""
        if self.is_large:
            from exactdice.linalg import arrays

            if found := arrays.condensed(self.row_starts, self.targets):
                return Condensation(found[0], Graph(found[1], found[2]))
        parts = components([self.row(node) for node in range(self.size)])[::-1]
        labels = index_array([0]) * self.size
        for label, part in enumerate(parts):
            for node in part:
                labels[node] = label
        row_starts, exits = index_array([0]), index_array()
        for label, part in enumerate(parts):
            exits.extend({labels[j] for node in part for j in self.row(node)} - {label})
            row_starts.append(len(exits))
        return Condensation(labels, Graph(row_starts, exits))


Level: TypeAlias = tuple[Sequence[int], list[list[int]]]  # its single nodes, and its larger parts


class Condensation:
    """Node i lies in the part labels[i]. `parts` has the moves between parts, to lower labels."""

    def __init__(self, labels: IndexArray, parts: Graph) -> None:
        self.labels, self.parts = labels, parts

    @lazy
    def closed(self) -> list[list[int]]:
        """The parts that are never left."""
        row_starts = self.parts.row_starts
        classes: dict[int, list[int]] = {
            label: [] for label in nodes_in(bytes(map(int.__eq__, row_starts, row_starts[1:])))
        }
        for node in nodes_in(bytes(map(classes.__contains__, self.labels))):
            classes[self.labels[node]].append(node)
        return list(classes.values())

    @lazy
    def depths(self) -> list[int]:
        """For each part, the longest way through parts that it has before it."""
        depths: list[int] = []
        depth, exits = depths.__getitem__, self.parts.targets
        for low, high in itertools.pairwise(self.parts.row_starts):
            depths.append(1 + max(map(depth, exits[low:high])) if low < high else 0)
        return depths

    def levels(self, nodes: Mask) -> list[Level]:
        """Return whole parts by depth. The moves of a level lead into itself or earlier ones."""
        if len(nodes) * _LARGE_IF_LOADED > TUNING.array_moves and "numpy" in sys.modules:
            from exactdice.linalg import arrays

            return arrays.levels(self.labels, self.depths, nodes)
        parts: dict[int, list[int]] = {}
        for node in nodes_in(nodes):
            parts.setdefault(self.labels[node], []).append(node)
        levels: dict[int, tuple[list[int], list[list[int]]]] = {}
        for label, part in parts.items():
            singles, larger = levels.setdefault(self.depths[label], ([], []))
            if len(part) > 1:
                larger.append(part)
            else:
                singles += part
        return [levels[depth] for depth in sorted(levels)]
