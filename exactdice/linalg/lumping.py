"""Find the nodes of a level that have the same equation, so that one is solved for all.

Two nodes have the same value if they have the same pivot and right side, and the same weights on
moves to nodes with the same values. The levels go in the order in which they are solved, so the
targets have their representatives already. Nodes in larger components stand for themselves.

A hash proposes which rows are equal, and a comparison of the rows themselves decides.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactdice.arith.rings import Element
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Indices, flat, view
from exactdice.linalg.graph import Graph
from exactdice.linalg.indices import IndexArray, Level
from exactdice.linalg.system import System


class Lumped(NamedTuple):
    """A system whose moves lead to representatives, and levels that have only those."""

    system: System
    levels: list[Level]
    representatives: IndexArray  # of each node


def lump(system: System, levels: list[Level], right: Sequence[Element]) -> Lumped:
    """Return the system in which equal nodes are solved once."""
    size = system.size
    row_starts = view(system.graph.row_starts)
    targets = view(system.graph.targets)
    weight_classes = _classes(system.weights)[view(system.weight_ids)]
    # Both classes are below `size`, which is a C int, so the pair fits an int64.
    node_keys = _classes(system.pivots) * size + _classes(right)
    key_bound = size * max(1, len(system.weights))  # above the key of every move
    representatives = _first_representatives(levels, size)
    lumped_levels = []
    for singles, components in levels:
        nodes: Indices = np.asarray(singles, np.intp)
        if 1 < len(nodes) < 2**62 // key_bound:  # so that `_sorted_by_row` fits an int64
            moves, own_starts = arrays.moves_of(row_starts, nodes)
            move_keys = weight_classes[moves] * size + representatives[targets[moves]]
            move_keys = _sorted_by_row(move_keys, own_starts, key_bound)
            equals = _equal_rows(node_keys[nodes], move_keys, own_starts)
            representatives[nodes] = nodes[equals]
            nodes = nodes[equals == np.arange(len(nodes))]
        lumped_levels.append(Level(nodes.tolist(), components))
    graph = Graph(system.graph.row_starts, flat(representatives[targets]))
    lumped = System(graph, system.weight_ids, system.weights, system.pivots)
    return Lumped(lumped, lumped_levels, flat(representatives))


def _classes(values: Sequence[Element]) -> Indices:
    """Return a small number for each value, the same for equal values."""
    places = {value: place for place, value in enumerate(set(values))}
    return np.fromiter(map(places.__getitem__, values), np.int64, len(values))


def _first_representatives(levels: list[Level], size: int) -> Indices:
    """Let each node stand for itself. Those in no level are 0 or of no use, and share one."""
    is_solved = np.zeros(size, bool)
    for singles, components in levels:
        for nodes in (singles, *components):
            is_solved[np.asarray(nodes, np.intp)] = True
    representatives = np.arange(size)
    representatives[~is_solved] = np.argmin(is_solved)
    return representatives


def _sorted_by_row(keys: Indices, row_starts: Indices, key_bound: int) -> Indices:
    """Sort the keys within each row, by one sort in which the rows are set apart."""
    counts = np.diff(row_starts)
    offsets = np.repeat(np.arange(len(counts)) * key_bound, counts)
    return np.sort(offsets + keys) - offsets


def _equal_rows(node_keys: Indices, move_keys: Indices, row_starts: Indices) -> Indices:
    """Return, for each row, the first one with its hash if that is equal to it; else itself."""
    rows = np.arange(len(node_keys))
    counts = np.diff(row_starts)
    hashes = arrays.row_sums(_hashes(move_keys), row_starts) + _hashes(~node_keys)
    _, firsts, classes = np.unique(hashes, return_index=True, return_inverse=True)
    proposed = firsts[classes]
    is_alike = (counts[proposed] == counts) & (node_keys[proposed] == node_keys)
    proposed = np.where(is_alike, proposed, rows)
    shifts = np.repeat(row_starts[proposed] - row_starts[:-1], counts)
    differs = move_keys != move_keys[np.arange(len(move_keys)) + shifts]
    return np.where(arrays.row_sums(differs.astype(np.intc), row_starts), rows, proposed)


def _hashes(keys: Indices) -> NDArray[np.uint64]:
    """Return hashes of int64 keys. They wrap round, and decide nothing."""
    mixed = keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    return mixed * np.uint64(0xBF58476D1CE4E5B9)
