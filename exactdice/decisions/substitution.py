"""Pass through chains of forced choices, by pointer jumping.

A forced choice has x[i] = gain + sign * x[target]. Putting each target's equation in place of the
target doubles the length that every pointer spans, so log2(n) rounds pass through any chain.
"""

from typing import Generic, NamedTuple, TypeVar, cast

import numpy as np

from exactdice.linalg.arrays import Floats, Indices, WholeArray

Gains = TypeVar("Gains", Floats, WholeArray)


class Substitution(NamedTuple, Generic[Gains]):
    """x[i] = gains[i] + signs[i] * x[targets[i]], for every node."""

    targets: Indices
    signs: Gains
    gains: Gains


def pass_through(size: int, nodes: Indices, moves: Substitution[Gains]) -> Substitution[Gains]:
    """Return each of `size` nodes in terms of one that is not forced, where it leads to one.

    The forced `nodes` have these moves. Any other node stands for itself.
    """
    targets = np.arange(size)
    signs = cast(Gains, np.ones(size, moves.signs.dtype))
    gains = cast(Gains, np.zeros(size, moves.gains.dtype))
    targets[nodes] = moves.targets
    signs[nodes] = moves.signs
    gains[nodes] = moves.gains
    for _ in range(size.bit_length()):
        moving = np.flatnonzero(targets[targets] != targets)
        if len(moving) == 0:
            break
        later = targets[moving]
        gains[moving] += signs[moving] * gains[later]
        signs[moving] *= signs[later]
        targets[moving] = targets[later]
    return Substitution(targets, signs, gains)
