"""Find nodes that have the same equation, so that one is solved for all.

A partition of the nodes is a lumping if any two of one class have the same marks, and the same
total weight on their moves of each effect into each class. For a chain that is ordinary lumpability
(Kemeny and Snell, Finite Markov Chains, ch. 6), and for a game a bisimulation. Such nodes have the
same value.

A hash proposes the partition, and only the comparison of the rows themselves accepts it. With M for
the weights times a hash of their effects, the hashes are

    h = mix(M h + the hash of the marks)

in wrapping 64-bit words. The levels go from the ends up, so a node on no cycle is hashed once. On
cycles the step is repeated, and each round splits classes, until none splits.
"""

import itertools
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from exactdice.linalg import arrays
from exactdice.linalg.arrays import Indices, WholeArray, view
from exactdice.linalg.graph import Graph
from exactdice.tuning import TUNING

Hashes: TypeAlias = NDArray[np.uint64]

_SAMPLED = 8  # one node of so many is hashed before all are
_ROUNDS = 8  # on cycles, the most between two counts of the classes
_PATIENCE = 32  # rounds, before a cycle may be taken for thin


class _Rows(NamedTuple):
    """The equations in int64."""

    row_starts: Indices
    targets: Indices
    weights: Indices
    effects: Indices
    marks: list[Indices]


def lump(
    graph: Graph, weights: WholeArray, effects: Indices, marks: list[WholeArray]
) -> Indices | None:
    """Return the representative of each node's class; None if too few nodes were found alike."""
    stages = _stages(graph)
    order = np.argsort(stages, kind="stable")
    stage_ends = np.append(np.flatnonzero(np.diff(stages[order])) + 1, graph.size)
    if graph.size < TUNING.lumped_width * len(stage_ends):
        return None
    rows = _in_int64(graph, weights, effects, marks)
    sample_ends = stage_ends[: np.searchsorted(stage_ends, graph.size // _SAMPLED) + 1]
    if 2 * sample_ends[-1] < graph.size:
        sample = _hashes(rows, order[: sample_ends[-1]], sample_ends, stages)
        if _are_mostly_apart(_class_sizes(sample)):
            return None
    hashes = _hashes(rows, order, stage_ends, stages)
    if _are_mostly_apart(_class_sizes(hashes)):
        return None
    by_hash = np.argsort(hashes)
    is_first = np.append(True, np.diff(hashes[by_hash]) != 0)
    nodes = order[by_hash]
    firsts = np.minimum.reduceat(nodes, np.flatnonzero(is_first))
    representatives = np.empty(graph.size, np.intp)
    representatives[nodes] = firsts[np.cumsum(is_first) - 1]
    if not _is_lumping(rows, representatives):
        return None
    return representatives


def _stages(graph: Graph) -> Indices:
    """Return twice each node's depth, plus 1 if it lies on a cycle."""
    condensation = graph.condensation
    labels = view(condensation.labels)
    is_cyclic = np.bincount(labels)[labels] > 1
    targets = view(graph.targets)
    is_cyclic[targets[arrays.sources(view(graph.row_starts)) == targets]] = True
    stages: Indices = 2 * view(condensation.depths)[labels] + is_cyclic
    return stages


def _in_int64(
    graph: Graph, weights: WholeArray, effects: Indices, marks: list[WholeArray]
) -> _Rows:
    """Number what is too long. Long weights become part of the effect, and only count as 1."""
    short_weights: Indices
    if weights.dtype == object:
        effects = _numbered(list(zip(weights.tolist(), effects.tolist(), strict=True)))
        short_weights = np.ones(len(weights), np.int64)
    else:
        short_weights = weights.astype(np.int64, copy=False)
    short_marks: list[Indices] = []
    for mark in marks:
        if mark.dtype == object:
            short_marks.append(_numbered(mark.tolist()))
        else:
            short_marks.append(mark.astype(np.int64, copy=False))
    return _Rows(view(graph.row_starts), view(graph.targets), short_weights, effects, short_marks)


def _numbered(values: list[object]) -> Indices:
    """Return a small number for each value, the same for equal values."""
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


# The proposal


def _mix(words: Hashes) -> Hashes:
    """Return the words scrambled, as SplitMix64 does."""
    mixed = words + np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(30)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    mixed ^= mixed >> np.uint64(27)
    return mixed


def _hashes(rows: _Rows, nodes: Indices, stage_ends: Indices, stages: Indices) -> Hashes:
    """Return the hashes of the nodes of the first stages, which come in their order."""
    moves, row_starts = arrays.moves_of(rows.row_starts, nodes)
    targets = arrays.places_of(nodes, len(stages)).take(rows.targets.take(moves))
    factors = rows.weights.take(moves).view(np.uint64)
    if rows.effects.any():
        factors *= _mix(rows.effects.take(moves).astype(np.uint64)) | np.uint64(1)
    own = np.zeros(len(nodes), np.uint64)
    for mark in rows.marks:
        own = _mix(own + mark.take(nodes).view(np.uint64))
    hashes = np.zeros(len(nodes), np.uint64)
    for low, high in itertools.pairwise([0, *stage_ends.tolist()]):
        first = row_starts[low]
        own_moves = slice(first, row_starts[high])
        own_starts = row_starts[low : high + 1] - first
        if stages[nodes[low]] % 2:
            entries = factors[own_moves], targets[own_moves], own_starts.astype(np.intc)
            matrix = csr_array(entries, (high - low, len(nodes)))
            _hash_cycles(matrix, own[low:high], hashes, low)
        else:
            terms = factors[own_moves] * hashes.take(targets[own_moves])
            hashes[low:high] = _mix(arrays.row_sums(terms, own_starts) + own[low:high])
    return hashes


def _hash_cycles(matrix: csr_array, own: Hashes, hashes: Hashes, low: int) -> None:
    """Fill in the hashes of these rows, from `low` on. If they do not settle, all will differ."""
    high = low + len(own)
    done = 0
    last_count = 0
    while done < TUNING.lumping_rounds:
        rounds = min(1 + done // 2, _ROUNDS)
        for _ in range(rounds):
            hashes[low:high] = _mix(matrix @ hashes + own)
        done += rounds
        sizes = _class_sizes(hashes[low:high])
        if len(sizes) == last_count:
            return
        last_count = len(sizes)
        # On a thin path, each round splits only a few more nodes off the bulk.
        is_thin = done > _PATIENCE and len(own) - sizes.max() < TUNING.lumped_width * done
        if is_thin or _are_mostly_apart(sizes):
            break
    hashes[low:high] = _mix(np.arange(low, high, dtype=np.uint64))


def _class_sizes(hashes: Hashes) -> Indices:
    in_order = np.sort(hashes)
    ends = np.flatnonzero(in_order[1:] != in_order[:-1])
    return np.diff(np.concatenate([[-1], ends, [len(hashes) - 1]]))


def _are_mostly_apart(class_sizes: Indices) -> bool:
    return 100 * len(class_sizes) > TUNING.reduced_percent * int(class_sizes.sum())


# The proof


def _is_lumping(rows: _Rows, representatives: Indices) -> bool:
    """Tell whether each node has its representative's marks, and its row once summed by class."""
    for mark in rows.marks:
        if not np.array_equal(mark, mark.take(representatives)):
            return False
    size = len(representatives)
    effect_count = int(rows.effects.max(initial=0)) + 1
    # Both factors are C ints, so a column fits an int64.
    columns = representatives.take(rows.targets) * effect_count + rows.effects
    entries = rows.weights.copy(), columns, rows.row_starts.astype(np.int64)
    sums = csr_array(entries, (size, size * effect_count))
    sums.sum_duplicates()  # which also sorts each row
    counts = np.diff(sums.indptr)
    if not np.array_equal(counts, counts.take(representatives)):
        return False
    theirs, _ = arrays.moves_of(sums.indptr, representatives)
    has_their_columns = np.array_equal(sums.indices, sums.indices.take(theirs))
    return has_their_columns and np.array_equal(sums.data, sums.data.take(theirs))
