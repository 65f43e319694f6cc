"""The work on large graphs that numpy and scipy do in bulk."""

import itertools
from array import array
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from scipy.sparse import csgraph, csr_array

from exactdice import limits
from exactdice.linalg.indices import IndexArray

Array: TypeAlias = Any  # of int64, floats or Python's own integers, as the weights allow

_INT64 = 2**63
_LAST_NUMBER = np.iinfo(np.intc).max  # of a node or a move


def view(values: IndexArray | bytes | bytearray) -> Array:
    """Return a flat array or a mask as numpy's, without a copy."""
    return np.frombuffer(values, np.intc if isinstance(values, array) else np.uint8)


def flat(values: Array) -> IndexArray:
    """Return numpy's array of node or move numbers as a flat one, whose C ints they must fit."""
    if values.dtype != np.intc:
        limits.Limit(_LAST_NUMBER, "moves").check(int(values.max(initial=0)), "the game")
    return array("i", np.asarray(values, np.intc).tobytes())


def largest(values: Sequence[Any] | Array) -> int:
    """Return the greatest size among some integers, or 0."""
    if isinstance(values, np.ndarray):
        return max(int(values.max(initial=0)), -int(values.min(initial=0)))
    return int(max(max(values, default=0), -min(values, default=0)))


def integers(values: Sequence[Any] | Array, growth: int) -> Array:
    """Return integers as int64 if `growth` times any of them fits that; else as Python's own.

    int64 wraps round in silence. So the caller states by how much its sums and products can
    outgrow these values.
    """
    if largest(values) * max(1, int(growth)) < _INT64:
        return np.asarray(values, np.int64)
    return np.array(list(map(int, values)), object)


def most_moves(row_starts: Array) -> int:
    """Return the most moves that one node has."""
    return int(np.diff(row_starts).max(initial=0))


def owners(row_starts: Array) -> Array:
    """Return the node of each move."""
    return np.repeat(np.arange(len(row_starts) - 1, dtype=np.intc), np.diff(row_starts))


def starts(counts: Array) -> Array:
    """Return where each of these runs starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(counts)])


def gathered(row_starts: Array, nodes: Array) -> tuple[Array, Array]:
    """Return the moves of these nodes, and where those of each start among them."""
    counts = row_starts[nodes + 1] - row_starts[nodes]
    places = starts(counts)
    return np.repeat(row_starts[nodes] - places[:-1], counts) + np.arange(places[-1]), places


def row_sums(values: Array, row_starts: Array) -> Array:
    """Return the sum over the moves of each node."""
    sums = np.zeros(len(row_starts) - 1, values.dtype)
    filled = np.flatnonzero(np.diff(row_starts))
    sums[filled] = np.add.reduceat(values, row_starts[filled]) if len(filled) else 0
    return sums


def matrix(row_starts: Array, targets: Array, values: Array | None = None) -> Any:
    """Return the graph as scipy's, on the same memory. Two moves to one target stay two entries.

    Much of scipy, even `abs`, adds those up in place. Take only products of it, or pass copies.
    """
    size = len(row_starts) - 1
    return csr_array(
        (np.ones(len(targets)) if values is None else values, targets, row_starts), (size, size)
    )


def turned(
    row_starts: IndexArray, targets: IndexArray
) -> tuple[IndexArray, IndexArray, IndexArray]:
    """Return the arrays of `Graph.backward`."""
    columns = matrix(
        view(row_starts), view(targets), np.arange(len(targets), dtype=np.intc)
    ).tocsc()
    return flat(columns.indptr), flat(columns.indices), flat(columns.data)


def reach(row_starts: IndexArray, targets: IndexArray, sources: IndexArray) -> bytes:
    """Return the mask of `Graph.reach`, by a search from one more node before the sources."""
    size = len(row_starts) - 1
    longer = view(row_starts + array("i", [len(targets) + len(sources)]))
    graph = matrix(longer, np.concatenate([view(targets), view(sources)]))
    seen = np.zeros(size + 1, np.uint8)
    seen[csgraph.breadth_first_order(graph, size, return_predecessors=False)] = 1
    return seen[:size].tobytes()


def condensed(
    row_starts: IndexArray, targets: IndexArray
) -> tuple[IndexArray, IndexArray, IndexArray] | None:
    """Return the arrays of a `Structure`; None if scipy's labels are not in the order of moves."""
    graph = matrix(view(row_starts).copy(), view(targets).copy())
    graph.sum_duplicates()  # scipy's search can loop on a repeated entry
    count, labels = csgraph.connected_components(graph, connection="strong")
    above, below = np.repeat(labels, np.diff(graph.indptr)), labels[graph.indices]
    if np.any(above < below):
        return None
    leaving = np.flatnonzero(above != below)
    parts = csr_array(
        (np.ones(len(leaving), bool), (above[leaving], below[leaving])), (count, count)
    )
    return flat(labels), flat(parts.indptr), flat(parts.indices)


def levels(
    labels: IndexArray, depths: list[int], mask: bytes | bytearray
) -> list[tuple[Sequence[int], list[list[int]]]]:
    """Return `Structure.levels`."""
    nodes = np.flatnonzero(view(mask))
    own = view(labels)[nodes]
    depth, is_single = np.array(depths)[own], np.bincount(own)[own] == 1
    used, rank = np.unique(depth, return_inverse=True)
    order = np.flatnonzero(is_single)[np.argsort(rank[is_single], kind="stable")]
    singles, ends = flat(nodes[order]), starts(np.bincount(rank[order], minlength=len(used)))
    found: list[tuple[Sequence[int], list[list[int]]]] = [
        (singles[low:high], []) for low, high in itertools.pairwise(ends.tolist())
    ]
    order = np.flatnonzero(~is_single)[np.argsort(own[~is_single], kind="stable")]
    for part in np.split(order, np.flatnonzero(np.diff(own[order])) + 1) if len(order) else ():
        found[rank[part[0]]][1].append(nodes[part].tolist())
    return found


def without_loops(
    row_starts: IndexArray,
    targets: IndexArray,
    weight_ids: IndexArray,
    weights: Sequence[int],
    fixed: IndexArray,
) -> tuple[IndexArray, IndexArray, IndexArray, list[int], list[int]]:
    """Return the arrays of `System.of`, its pivots and the totals."""
    begin, target, code = view(row_starts), view(targets), view(weight_ids)
    owner, weight = owners(begin), integers(weights, most_moves(begin))[code]
    is_free = np.ones(len(begin) - 1, bool)
    is_free[view(fixed)] = False
    is_kept = (owner != target) & is_free[owner]
    rest = starts(is_kept)[begin]
    pivots = np.maximum(1, row_sums(weight[is_kept], rest))
    totals = np.where(is_free, row_sums(weight, begin), 0)
    return flat(rest), flat(target[is_kept]), flat(code[is_kept]), pivots.tolist(), totals.tolist()


def restricted(
    row_starts: IndexArray, targets: IndexArray, weight_ids: IndexArray, nodes: Sequence[int]
) -> tuple[IndexArray, IndexArray, IndexArray]:
    """Return the arrays of the moves among some nodes, which are numbered anew."""
    chosen, places = np.asarray(nodes), np.full(len(row_starts) - 1, -1, np.intc)
    places[chosen] = np.arange(len(chosen))
    moves, begin = gathered(view(row_starts), chosen)
    inner = places[view(targets)[moves]]
    is_kept = inner >= 0
    return (
        flat(starts(is_kept)[begin]),
        flat(inner[is_kept]),
        flat(view(weight_ids)[moves[is_kept]]),
    )


def widest_front(row_starts: IndexArray, targets: IndexArray) -> int:
    """Return the most nodes at one distance from a far one. So many part the graph in two."""
    graph = matrix(view(row_starts), view(targets))
    far = csgraph.breadth_first_order(graph, 0, directed=False, return_predecessors=False)[-1]
    distances = csgraph.dijkstra(graph, directed=False, indices=far, unweighted=True)
    return int(np.bincount(distances[np.isfinite(distances)].astype(np.intp)).max())
