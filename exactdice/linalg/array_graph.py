"""The twins of the loops in `graph` and `system`, for large graphs, in numpy and scipy."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph, csr_array

from exactdice.arith.types import Integer
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Indices, flat, view
from exactdice.linalg.indices import CompressedRows, IndexArray, Level, Mask


class WalkRows(NamedTuple):
    """The moves of a system, with each node's pivot and total weight."""

    moves: CompressedRows
    pivots: Sequence[int]
    totals: Sequence[int]


def transposed(row_starts: IndexArray, targets: IndexArray) -> CompressedRows:
    """Return the moves turned round, each with its old index."""
    moves = np.arange(len(targets), dtype=np.intc)
    columns = arrays.matrix(view(row_starts), view(targets), moves).tocsc()
    return CompressedRows(flat(columns.indptr), flat(columns.indices), flat(columns.data))


def reach(row_starts: IndexArray, targets: IndexArray, sources: IndexArray) -> Mask:
    """Return what the sources lead to."""
    return arrays.reach((view(row_starts), view(targets)), view(sources)).tobytes()


def component_labels(row_starts: IndexArray, targets: IndexArray) -> IndexArray | None:
    """Return each node's component; None if a move leads to a higher label, as scipy may allow."""
    graph = arrays.matrix(view(row_starts).copy(), view(targets).copy())
    graph.sum_duplicates()  # scipy's search can loop on a repeated entry
    _, labels = csgraph.connected_components(graph, connection="strong")
    if np.any(np.repeat(labels, np.diff(graph.indptr)) < labels.take(graph.indices)):
        return None
    return flat(labels)


def _exits(row_starts: IndexArray, targets: IndexArray, labels: Indices) -> tuple[Indices, Indices]:
    """Return the components from which, and to which, the moves between components lead."""
    source_labels = np.repeat(labels, np.diff(view(row_starts)))
    target_labels = labels.take(view(targets))
    is_exit = source_labels != target_labels
    return source_labels[is_exit], target_labels[is_exit]


def closed_components(
    row_starts: IndexArray, targets: IndexArray, components: IndexArray
) -> list[list[int]]:
    """Return the components that have no exit, each with its nodes in order."""
    labels = view(components)
    left, _ = _exits(row_starts, targets, labels)
    is_closed = np.ones(len(labels), bool)
    is_closed[left] = False
    nodes = np.flatnonzero(is_closed.take(labels))
    nodes = nodes[np.argsort(labels[nodes], kind="stable")]
    cuts = np.flatnonzero(np.diff(labels[nodes])) + 1
    in_order = nodes.tolist()
    bounds = [0, *cuts.tolist(), len(nodes)]
    return [in_order[low:high] for low, high in itertools.pairwise(bounds)]


def depths(row_starts: IndexArray, targets: IndexArray, labels: IndexArray) -> IndexArray:
    """Return the most exits that a path from each component can take.

    An exit from i leads to a lower j. Give it the length 2 (i - j) - 1, which is positive. With one
    more from each closed component to -1, a path of k exits from i to -1 has the length
    2 (i + 1) - k. So the shortest takes the most, and Dijkstra's search finds it. The lengths are
    small whole numbers, which floats hold exactly.
    """
    count = int(view(labels).max()) + 1
    higher, lower = _exits(row_starts, targets, view(labels))
    is_closed = np.ones(count, bool)
    is_closed[higher] = False
    closed = np.flatnonzero(is_closed).astype(np.intc)
    higher = np.concatenate([higher, closed]) + 1
    lower = np.concatenate([lower + 1, np.zeros_like(closed)])
    backward = csr_array((np.ones(len(lower), bool), (lower, higher)), (count + 1, count + 1))
    lengths = 2.0 * (backward.indices - arrays.sources(backward.indptr)) - 1
    with_lengths = arrays.matrix(backward.indptr, backward.indices, lengths)
    distances = csgraph.dijkstra(with_lengths, indices=0)
    exits = 2 * np.arange(count + 1) - distances.astype(np.int64)
    return flat(exits[1:] - 1)


def levels(labels: IndexArray, depths: IndexArray, mask: Mask) -> list[Level]:
    """Return the components of a mask by their depth."""
    nodes = np.flatnonzero(arrays.flags(mask))
    own_labels = view(labels)[nodes]
    is_single = np.bincount(own_labels)[own_labels] == 1
    used_depths, level_of = np.unique(view(depths)[own_labels], return_inverse=True)

    by_level = np.flatnonzero(is_single)[np.argsort(level_of[is_single], kind="stable")]
    singles = flat(nodes[by_level])
    bounds = arrays.starts(np.bincount(level_of[by_level], minlength=len(used_depths)))
    found = [Level(singles[low:high], []) for low, high in itertools.pairwise(bounds.tolist())]

    by_label = np.flatnonzero(~is_single)[np.argsort(own_labels[~is_single], kind="stable")]
    if len(by_label):
        cuts = np.flatnonzero(np.diff(own_labels[by_label])) + 1
        for component in np.split(by_label, cuts):
            found[level_of[component[0]]].components.append(nodes[component].tolist())
    return found


def walk_rows(moves: CompressedRows, weights: Sequence[Integer], fixed: IndexArray) -> WalkRows:
    """Return what `System.of_walk` needs: the moves without loops and those of fixed nodes."""
    row_starts = view(moves.row_starts)
    targets = view(moves.targets)
    weight_ids = view(moves.ids)
    sources = arrays.sources(row_starts)
    move_weights = arrays.integers(weights, arrays.most_moves(row_starts)).take(weight_ids)
    is_free = np.ones(len(row_starts) - 1, bool)
    is_free[view(fixed)] = False
    is_kept = (sources != targets) & is_free.take(sources)
    totals = np.where(is_free, arrays.row_sums(move_weights, row_starts), 0)
    left_out = np.flatnonzero(~is_kept)
    pivots = totals.copy()
    np.subtract.at(pivots, sources[left_out], move_weights[left_out])
    pivots = np.maximum(1, pivots)
    kept_starts = arrays.kept_row_starts(row_starts, is_kept)
    kept = CompressedRows(flat(kept_starts), flat(targets[is_kept]), flat(weight_ids[is_kept]))
    return WalkRows(kept, arrays.listed(pivots), arrays.listed(totals))


def restricted(moves: CompressedRows, nodes: Sequence[int]) -> CompressedRows:
    """Return the moves among some nodes, which are numbered anew."""
    chosen = np.asarray(nodes)
    places = arrays.places_of(chosen, len(moves.row_starts) - 1)
    own_moves, row_starts = arrays.moves_of(view(moves.row_starts), chosen)
    targets = places[view(moves.targets)[own_moves]]
    is_kept = targets >= 0
    return CompressedRows(
        flat(arrays.kept_row_starts(row_starts, is_kept)),
        flat(targets[is_kept]),
        flat(view(moves.ids)[own_moves[is_kept]]),
    )


def widest_front(row_starts: IndexArray, targets: IndexArray) -> int:
    """Return the most nodes at one distance from a far one. Such a front separates the graph."""
    graph = arrays.matrix(view(row_starts), view(targets))
    far = csgraph.breadth_first_order(graph, 0, directed=False, return_predecessors=False)[-1]
    distances = csgraph.dijkstra(graph, directed=False, indices=far, unweighted=True)
    return int(np.bincount(distances[np.isfinite(distances)].astype(np.intp)).max())
