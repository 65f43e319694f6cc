"""The attractor of a set of nodes, as in the theory of games on graphs.

It is the least set that has those nodes, every node with some option into the set, and every node
of the opponent with all its options in the set. From there, one side can force a way to the nodes.
A search backwards from them finds it in linear time.
"""

from collections.abc import Iterable, Sequence

SEED = -1  # in place of an option


def attractor(
    options: Sequence[Sequence[int]], seeds: Iterable[int], needs_all: Iterable[int] = ()
) -> dict[int, int]:
    """Return the nodes that are drawn to the seeds, each with the place of the option that drew it.

    A node joins when one of its options has, or all of them if it is in `needs_all`.

    >>> attractor([[1, 2], [1], []], seeds=[2]), attractor([[1, 2], [1], []], [2], needs_all=[0])
    ({2: -1, 0: 1}, {2: -1})
    """
    moves_into: list[list[tuple[int, int]]] = [[] for _ in options]
    for node, targets in enumerate(options):
        for place, target in enumerate(targets):
            moves_into[target].append((node, place))
    lacking = [1] * len(options)
    for node in needs_all:
        lacking[node] = len(options[node])
    joined = dict.fromkeys(seeds, SEED)
    queue = list(joined)
    for target in queue:
        for node, place in moves_into[target]:
            lacking[node] -= 1
            if lacking[node] == 0 and node not in joined:
                joined[node] = place
                queue.append(node)
    return joined


def can_stop(options: Sequence[Sequence[int]], needs_all: Iterable[int] = ()) -> dict[int, int]:
    """Return the attractor of the nodes that have no options."""
    ends = [node for node, targets in enumerate(options) if not targets]
    return attractor(options, ends, needs_all)
