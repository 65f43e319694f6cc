"""numpy's arrays for compressed rows, and integers in them that cannot wrap round."""

from array import array
from collections.abc import Sequence
from typing import TypeAlias, TypeVar, cast

import numpy as np
from gmpy2 import mpz
from numpy.typing import NDArray
from scipy.sparse import csgraph, csr_array

from exactdice import limits
from exactdice.arith.types import Integer
from exactdice.linalg.indices import IndexArray, Mask, index_array

Indices: TypeAlias = NDArray[np.signedinteger]
Flags: TypeAlias = NDArray[np.bool_]
Floats: TypeAlias = NDArray[np.float64]
Limb: TypeAlias = NDArray[np.int64]  # one signed digit of each of many long numbers
WholeArray: TypeAlias = NDArray[np.int64] | NDArray[np.object_]  # Python's own, if int64 is short

A = TypeVar("A", bound=NDArray[np.generic])

_INT64_BOUND = 2**63
_LAST_INDEX = np.iinfo(np.intc).max


def view(values: IndexArray) -> Indices:
    """Return a flat array as numpy's, without a copy."""
    return np.frombuffer(values, np.intc)


def flags(mask: Mask) -> Flags:
    """Return a copy of a mask as numpy's array."""
    return np.frombuffer(mask, np.uint8).astype(bool)


def flat(values: Indices) -> IndexArray:
    """Return numpy's array of indices as a flat one, whose C ints they must fit."""
    if values.dtype != np.intc:
        limits.Limit(_LAST_INDEX, "moves").check(int(values.max(initial=0)), "the game")
    indices = index_array()
    indices.frombytes(np.asarray(values, np.intc).tobytes())
    return indices


def largest(values: Sequence[Integer] | WholeArray) -> int:
    """Return the greatest absolute value among some integers, or 0."""
    if isinstance(values, np.ndarray):
        return max(int(values.max(initial=0)), -int(values.min(initial=0)))
    return max(int(max(values, default=0)), -int(min(values, default=0)))


def integers(values: Sequence[Integer] | WholeArray, growth: int) -> WholeArray:
    """Return integers as int64 if `growth` times any of them fits that; else as Python's own.

    int64 wraps round in silence. So the caller states by how much its sums and products can
    outgrow these values.
    """
    try:
        if isinstance(values, list):
            short = np.fromiter(values, np.int64, len(values))
        else:
            short = np.asarray(values, np.int64)
        if largest(short) * max(1, int(growth)) < _INT64_BOUND:
            return short
    except OverflowError:
        pass
    return np.array(list(map(int, values)), object)


def listed(values: WholeArray) -> Sequence[int]:
    """Return a sequence of Python's integers. If they are short, numpy can view it."""
    if values.dtype == object:
        return cast(list[int], values.tolist())
    return array("q", values.astype(np.int64, copy=False).tobytes())


def from_limbs(limbs: Sequence[Limb], width: int) -> list[mpz]:
    """Return, for each entry, the number that has these signed digits, highest first.

    The width is in bits, and makes whole bytes. Digits below 2**62 in size leave room for the
    carry.
    """
    if width % 8 or not 0 < width < 64 or max(map(largest, limbs)) >= 2**62:
        raise OverflowError("the digits do not fit their limbs")
    size = len(limbs[0])
    stride = width // 8
    length = len(limbs) * stride + 8
    digits = np.empty((size, length), np.uint8)
    carry = np.zeros(size, "<i8")
    for place, limb in enumerate(reversed(limbs)):
        carry += limb
        # All eight bytes are written, and the next limb overwrites those above the width.
        digits[:, place * stride : place * stride + 8] = carry.view(np.uint8).reshape(size, 8)
        carry >>= width
    digits[:, -8:] = carry.view(np.uint8).reshape(size, 8)
    data = digits.tobytes()
    return [
        mpz(int.from_bytes(data[low : low + length], "little", signed=True))
        for low in range(0, len(data), length)
    ]


def most_moves(row_starts: Indices) -> int:
    """Return the most moves that one node has."""
    return int(np.diff(row_starts).max(initial=0))


def sources(row_starts: Indices) -> Indices:
    """Return the node from which each move starts."""
    return np.repeat(np.arange(len(row_starts) - 1, dtype=np.intc), np.diff(row_starts))


def starts(counts: Indices | Flags) -> Indices:
    """Return where each run of these lengths starts, and where the last ends."""
    return np.concatenate([[0], np.cumsum(counts)])


def kept_row_starts(row_starts: Indices, is_kept: Flags) -> Indices:
    """Return where the rows start once only some moves are kept."""
    return starts(is_kept)[row_starts]


def moves_of(row_starts: Indices, nodes: Indices) -> tuple[Indices, Indices]:
    """Return the moves of these nodes, and where those of each start among them."""
    firsts = row_starts.take(nodes)
    counts = row_starts[1:].take(nodes) - firsts
    own_starts = starts(counts)
    offsets = np.repeat(firsts - own_starts[:-1], counts)
    return offsets + np.arange(own_starts[-1]), own_starts


def places_of(nodes: Indices, size: int) -> Indices:
    """Return, for each of `size` nodes, its place among these; or -1."""
    places = np.full(size, -1, np.intc)
    places[nodes] = np.arange(len(nodes))
    return places


def row_sums(values: A, row_starts: Indices) -> A:
    """Return the sum over the moves of each node."""
    is_filled = row_starts[:-1] != row_starts[1:]  # reduceat takes an empty row for one entry
    if is_filled.all() and len(values):
        return cast(A, np.add.reduceat(values, row_starts[:-1], dtype=values.dtype))
    sums = np.zeros_like(values, shape=len(is_filled))
    if len(values):
        sums[is_filled] = np.add.reduceat(values, row_starts[:-1][is_filled])
    return cast(A, sums)


def matrix(row_starts: Indices, targets: Indices, values: A | None = None) -> csr_array:
    """Return the graph as scipy's, on the same memory. Two moves to one target stay two entries.

    Much of scipy, even `abs`, adds those up in place. Take only products of it, or pass copies.
    """
    size = len(row_starts) - 1
    if values is None:
        return csr_array((np.ones(len(targets)), targets, row_starts), (size, size))
    return csr_array((values, targets, row_starts), (size, size))


def turned_round(row_starts: Indices, targets: Indices) -> tuple[Indices, Indices]:
    """Return the row starts and the targets of the graph in which every move is turned round."""
    columns = matrix(row_starts, targets, np.empty(len(targets), np.int8)).tocsc()
    return columns.indptr, columns.indices


def reach(graph: tuple[Indices, Indices], sources: Indices) -> Flags:
    """Return what the sources lead to, by one search from a new node that leads to them all."""
    row_starts, targets = graph
    root = len(row_starts) - 1
    all_starts = np.append(row_starts, np.intc(len(targets) + len(sources)))
    all_targets = np.concatenate([targets, sources], dtype=np.intc)
    seen = np.zeros(root + 1, bool)
    searched = matrix(all_starts, all_targets, np.empty(len(all_targets)))
    seen[csgraph.breadth_first_order(searched, root, return_predecessors=False)] = True
    return seen[:root]
