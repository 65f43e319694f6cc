"""Find the nodes of a level that have the same equation, so that one is solved for all.

A hash proposes which rows are equal, and a comparison of the rows themselves decides.
"""

from collections.abc import Sequence

import numpy as np

from exactdice.arith.rings import Element
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Array, flat, view
from exactdice.linalg.graph import Graph, Level
from exactdice.linalg.indices import IndexArray
from exactdice.linalg.system import System


def _numbered(values: Sequence[Element]) -> Array:
    """Return equal numbers for equal values."""
    places = {value: place for place, value in enumerate(set(values))}
    return np.fromiter(map(places.__getitem__, values), np.int64, len(values))


def _mixed(keys: Array) -> Array:
    """Return hashes. They wrap round, and decide nothing."""
    keys = keys.view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return (keys ^ (keys >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)


def lumped(
    system: System, levels: list[Level], right: Sequence[Element]
) -> tuple[Graph, list[Level], IndexArray]:
    """Return the graph and levels with one node for each set of twins, and each node's twin."""
    first, targets, size = view(system.graph.row_starts), view(system.graph.targets), system.size
    weights = _numbered(system.weights)[view(system.weight_ids)]
    # Both numbers are below `size`, which is a C int, so the pair fits an int64.
    own = _numbered(system.pivots) * size + _numbered(right)
    span = size * max(1, len(system.weights))
    twins = np.arange(size)
    is_solved = np.zeros(size, bool)
    for singles, parts in levels:
        for part in (singles, *parts):
            is_solved[np.asarray(part, np.intp)] = True
    twins[~is_solved] = np.argmin(is_solved)  # these are all 0, or of no use
    kept: list[Level] = []
    for singles, parts in levels:
        nodes = np.asarray(singles, np.intp)
        if 1 < len(nodes) < 2**62 // span:  # so that the keys with their offsets fit an int64
            moves, begin = arrays.gathered(first, nodes)
            counts = np.diff(begin)
            offsets = np.repeat(np.arange(len(nodes)) * span, counts)
            keys = np.sort(offsets + weights[moves] * size + twins[targets[moves]]) - offsets
            hashes = arrays.row_sums(_mixed(keys), begin) + _mixed(~own[nodes])
            _, firsts, inverse = np.unique(hashes, return_index=True, return_inverse=True)
            like, each = firsts[inverse], np.arange(len(nodes))
            like = np.where((counts[like] == counts) & (own[nodes[like]] == own[nodes]), like, each)
            theirs = np.arange(len(keys)) + np.repeat(begin[like] - begin[:-1], counts)
            like = np.where(
                arrays.row_sums((keys != keys[theirs]).astype(np.intc), begin), each, like
            )
            twins[nodes] = nodes[like]
            nodes = nodes[like == each]
        kept.append((nodes.tolist(), parts))
    return Graph(system.graph.row_starts, flat(twins[targets])), kept, flat(twins)
