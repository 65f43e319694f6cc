"""Lists and sets of nodes in little memory: flat arrays of indices, and masks.

Both come from the standard library, so a small graph needs no numpy, and numpy can view them
without a copy.
"""

import itertools
from array import array
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    IndexArray: TypeAlias = array[int]
else:
    IndexArray = array  # which takes no subscript before Python 3.12

Mask: TypeAlias = bytes | bytearray  # a set of nodes: 1 for each that is in it, and else 0

_SPARSE = 8  # where fewer than one node of so many is in a mask, to search beats to go through it


class CompressedRows(NamedTuple):
    """Node i has the moves from row_starts[i] up to row_starts[i + 1], each with an id."""

    row_starts: IndexArray
    targets: IndexArray
    ids: IndexArray


class Level(NamedTuple):
    """Strongly connected components of which none leads to another."""

    singles: Sequence[int]  # those of one node, which may lead to itself
    components: list[list[int]]  # the larger ones


def index_array(values: Iterable[int] = ()) -> IndexArray:
    """Return the indices of nodes or moves as a flat array of C ints."""
    return array("i", values)


def full_mask(size: int) -> Mask:
    """Return the set of all nodes."""
    return bytes([1]) * size


def nodes_in(mask: Mask) -> list[int]:
    """Return the nodes of a mask, in order."""
    if _SPARSE * mask.count(1) > len(mask):
        return list(itertools.compress(range(len(mask)), mask))
    nodes = []
    node = mask.find(1)
    while node >= 0:
        nodes.append(node)
        node = mask.find(1, node + 1)
    return nodes


def intersection(left: Mask, right: Mask) -> Mask:
    """Return the nodes that are in both masks."""
    return (int.from_bytes(left) & int.from_bytes(right)).to_bytes(len(left))
