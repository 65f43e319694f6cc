"""Check the solution of a game. This module imports nothing of exactdice, and solves nothing.

A game is a list of nodes. Values may be fractions, or the numerators over one denominator `unit`:
only sums, products and comparisons are used. The method follows Chatterjee and others, "Fixed point
certificates for reachability and expected rewards in MDPs" (2025).
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

Number = Any  # a fraction or an integer; for a chain also a polynomial


class Node(NamedTuple):
    """A move is (target, weight, gain). A node without moves is an end.

    If `owner` is 0, the weights are a die. If it is 1, the highest move is taken; if -1, the
    lowest.
    """

    moves: Sequence[tuple[int, Number, Number]]
    owner: int = 0


def _leading_to(
    goals: Iterable[int], options: Sequence[Sequence[int]], needs_all: Sequence[object]
) -> set[int]:
    """Return the goals and the nodes that have an option among these, or all options."""
    users: list[list[int]] = [[] for _ in options]
    for node, targets in enumerate(options):
        for target in targets:
            users[target].append(node)
    lacking = [
        len(targets) if strict else 1 for targets, strict in zip(options, needs_all, strict=True)
    ]
    found = set(goals)
    queue = list(found)
    for target in queue:
        for node in users[target]:
            lacking[node] -= 1
            if lacking[node] == 0 and node not in found:
                found.add(node)
                queue.append(node)
    return found


def stuck(nodes: Sequence[Node]) -> set[int]:
    """Return the nodes from which no end can be reached."""
    targets = [[target for target, _, _ in node.moves] for node in nodes]
    ends = (i for i, node in enumerate(nodes) if not node.moves)
    return set(range(len(nodes))) - _leading_to(ends, targets, [False] * len(nodes))


def chain_fault(
    nodes: Sequence[Node], values: Sequence[Number], given: Mapping[int, Number], unit: Number = 1
) -> str:
    """Return "" if values[i] is the mean of the gains from node i and the given value at the end.

    At a stuck node it must be 0, and nothing may be gained there. Every other node leads to an end,
    so the equations have one solution: where two solutions differ most, they would differ as much
    one move on, and so at an end.
    """
    endless = stuck(nodes)
    for i, (moves, _) in enumerate(nodes):
        if not moves or i in endless:
            if values[i] != given.get(i, 0) * unit or (
                moves and (i in given or any(g for _, _, g in moves))
            ):
                return f"node {i} has no way on, and the wrong value"
        elif sum(w * (gain * unit + values[j] - values[i]) for j, w, gain in moves) != 0:
            return f"the equation of node {i} fails"
    return ""


def play_fault(
    nodes: Sequence[Node],
    policy: Mapping[int, int],
    drifts: Sequence[Number],
    values: Sequence[Number],
    unit: Number = 1,
) -> str:
    """Return "" if the policy is the best for both players, and earns these values.

    Ends are worth 0, and so is never stopping. A node with a drift gains or loses so much on each
    move for ever, and is worth an infinity; its value only vouches for that drift.
    """
    if len({drift > 0 for drift in drifts if drift}) > 1:
        return "there are endless gains and endless losses"
    tied: list[list[int]] = []
    for i, (moves, owner) in enumerate(nodes):
        slacks = [
            (drifts[j] - drifts[i], gain * unit + values[j] - values[i] - drifts[i])
            for j, _, gain in moves
        ]
        if not moves and (values[i] or drifts[i]):
            return f"the end {i} has the wrong value"
        if not owner and any(
            sum(move[1] * s[k] for move, s in zip(moves, slacks, strict=True)) for k in (0, 1)
        ):
            return f"the equation of node {i} fails"
        if owner and (
            slacks[policy[i]] != (0, 0) or any((owner * a, owner * b) > (0, 0) for a, b in slacks)
        ):
            return f"the policy does not take the best option at node {i}"
        tied.append([k for k, slack in enumerate(slacks) if not owner or slack == (0, 0)])
    for side in (1, -1):
        # Never stopping is worth 0. So if one player keeps to the policy, the other must not be
        # able to stay for ever, by tied options, where the value is worse than that for the other.
        options = [
            [node.moves[k][0] for k in ([policy[i]] if node.owner == -side else tied[i])]
            for i, node in enumerate(nodes)
        ]
        safe = (i for i in range(len(nodes)) if drifts[i] or side * values[i] >= 0)
        if len(_leading_to(safe, options, [node.owner == side for node in nodes])) < len(nodes):
            return "the play can stall where never stopping is not worth the value"
    return _swinging(nodes, policy, {i for i, drift in enumerate(drifts) if drift})


def _swinging(nodes: Sequence[Node], policy: Mapping[int, int], infinite: Collection[int]) -> str:
    """Under the policy, each play must come to an end, a drift, or where nothing is gained."""
    taken = [[node.moves[policy[i]]] if node.owner else node.moves for i, node in enumerate(nodes)]
    options, never = [[target for target, _, _ in moves] for moves in taken], [False] * len(nodes)
    earning = _leading_to(
        (i for i, moves in enumerate(taken) if any(g for _, _, g in moves)), options, never
    )
    calm = (i for i in range(len(nodes)) if i in infinite or i not in earning)
    return "" if len(_leading_to(calm, options, never)) == len(nodes) else "the gains have no sum"
