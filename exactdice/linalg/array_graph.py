"""The twins of the loops in `graph` and `system`, for large graphs, in numpy and scipy."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph, csr_array

from exactdice.arith.types import Integer
from exactdice.linalg import arrays
from exactdice.linalg.arrays import flat, view
from exactdice.linalg.indices import CompressedRows, IndexArray, Level, Mask, index_array


class CondensedRows(NamedTuple):
    """The component of each node, and the moves between components."""

    labels: IndexArray
    row_starts: IndexArray
    targets: IndexArray


class WalkRows(NamedTuple):
    """The moves of a system, with each node's pivot and total weight."""

    moves: CompressedRows
    pivots: list[int]
    totals: list[int]


def transposed(row_starts: IndexArray, targets: IndexArray) -> CompressedRows:
    """Return the moves turned round, each with its old index."""
    moves = np.arange(len(targets), dtype=np.intc)
    columns = arrays.matrix(view(row_starts), view(targets), moves).tocsc()
    return CompressedRows(flat(columns.indptr), flat(columns.indices), flat(columns.data))


def reach(row_starts: IndexArray, targets: IndexArray, sources: IndexArray) -> Mask:
    """Return what the sources lead to, by one search from a new node that leads to them all."""
    root = len(row_starts) - 1
    all_starts = row_starts + index_array([len(targets) + len(sources)])
    all_targets = np.concatenate([view(targets), view(sources)])
    graph = arrays.matrix(view(all_starts), all_targets)
    seen = np.zeros(root + 1, np.uint8)
    seen[csgraph.breadth_first_order(graph, root, return_predecessors=False)] = 1
    return seen[:root].tobytes()


def condensation(row_starts: IndexArray, targets: IndexArray) -> CondensedRows | None:
    """Return the components; None if a move leads to a higher label, which scipy may allow."""
    graph = arrays.matrix(view(row_starts).copy(), view(targets).copy())
    graph.sum_duplicates()  # scipy's search can loop on a repeated entry
    count, labels = csgraph.connected_components(graph, connection="strong")
    source_labels = np.repeat(labels, np.diff(graph.indptr))
    target_labels = labels[graph.indices]
    if np.any(source_labels < target_labels):
        return None
    exits = np.flatnonzero(source_labels != target_labels)
    entries = np.ones(len(exits), bool), (source_labels[exits], target_labels[exits])
    dag = csr_array(entries, (count, count))
    return CondensedRows(flat(labels), flat(dag.indptr), flat(dag.indices))


def levels(labels: IndexArray, depths: list[int], mask: Mask) -> list[Level]:
    """Return the components of a mask by their depth."""
    nodes = np.flatnonzero(arrays.flags(mask))
    own_labels = view(labels)[nodes]
    is_single = np.bincount(own_labels)[own_labels] == 1
    used_depths, level_of = np.unique(np.array(depths)[own_labels], return_inverse=True)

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
    move_weights = arrays.integers(weights, arrays.most_moves(row_starts))[weight_ids]
    is_free = np.ones(len(row_starts) - 1, bool)
    is_free[view(fixed)] = False
    is_kept = (sources != targets) & is_free[sources]
    kept_starts = arrays.kept_row_starts(row_starts, is_kept)
    pivots = np.maximum(1, arrays.row_sums(move_weights[is_kept], kept_starts))
    totals = np.where(is_free, arrays.row_sums(move_weights, row_starts), 0)
    kept = CompressedRows(flat(kept_starts), flat(targets[is_kept]), flat(weight_ids[is_kept]))
    return WalkRows(kept, pivots.tolist(), totals.tolist())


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
