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


class Witness(NamedTuple):
    """Numerators over `unit`, for each node of a game with choices.

    Ends are worth 0, and so is never stopping. A node with a drift gains so much on each move in
    the long run, and is worth an infinity; its value only vouches for that drift.
    """

    drifts: Sequence[Number]
    values: Sequence[Number]
    unit: Number = 1


def _open_moves(
    nodes: Sequence[Node], policy: Mapping[int, int], players: Collection[int]
) -> list[Sequence[tuple[int, Number, Number]]]:
    """Return the moves that can be made from each node, if these players keep to the policy."""
    return [
        [node.moves[policy[i]]] if node.owner in players else node.moves
        for i, node in enumerate(nodes)
    ]


def hopeless(
    nodes: Sequence[Node], policy: Mapping[int, int], player: int, witness: Witness
) -> set[int]:
    """Return the nodes from which the policy can lead `player` to a drift against them."""
    targets = [[target for target, _, _ in moves] for moves in _open_moves(nodes, policy, [player])]
    losing = (i for i, drift in enumerate(witness.drifts) if player * drift < 0)
    return _leading_to(losing, targets, [False] * len(nodes))


def bound_fault(
    nodes: Sequence[Node], policy: Mapping[int, int], player: int, witness: Witness
) -> str:
    """Return "" if the policy secures the witness's values for `player`, against any reply.

    `player` is 1 or -1, as an owner is. Nothing is claimed for the hopeless nodes.

    No move that is left may lower the player's drift on average. One that keeps the drift may not
    lower the gains so far plus the value by more than it. So the player's mean never falls.
    """
    drifts, values, unit = witness
    unclaimed = hopeless(nodes, policy, player, witness)
    tight: list[list[int]] = [[] for _ in nodes]  # the targets of the moves that give nothing away
    for i, moves in enumerate(_open_moves(nodes, policy, [player])):
        if i in unclaimed:
            continue
        if not moves and (values[i] or drifts[i]):
            return f"the end {i} has the wrong value"
        slacks = [
            (drifts[j] - drifts[i], gain * unit + values[j] - values[i] - drifts[i])
            for j, _, gain in moves
        ]
        if nodes[i].owner:
            if any((player * drift, player * value) < (0, 0) for drift, value in slacks):
                return f"an option of node {i} falls short of its value"
            tight[i] = [move[0] for move, s in zip(moves, slacks, strict=True) if s == (0, 0)]
        else:
            for term in (0, 1):
                if sum(move[1] * s[term] for move, s in zip(moves, slacks, strict=True)):
                    return f"the equation of node {i} fails"
            tight[i] = [target for target, _, _ in moves]
    # Never stopping is worth 0. So the other player must not be able to stay for ever, by tight
    # moves, where the value promises more than that.
    safe = (i for i in range(len(nodes)) if not tight[i] or drifts[i] or player * values[i] <= 0)
    if len(_leading_to(safe, tight, [node.owner for node in nodes])) < len(nodes):
        return "the play can stall where never stopping is not worth the value"
    return ""


def gaining_for_ever(nodes: Sequence[Node], policy: Mapping[int, int]) -> set[int]:
    """Return the nodes from which, under the policy, gains or losses may never come to an end."""
    taken = _open_moves(nodes, policy, [1, -1])
    targets = [[target for target, _, _ in moves] for moves in taken]
    never = [False] * len(nodes)
    everything = set(range(len(nodes)))
    gaining = (i for i, moves in enumerate(taken) if any(gain for _, _, gain in moves))
    calm = everything - _leading_to(gaining, targets, never)
    restless = everything - _leading_to(calm, targets, never)
    return _leading_to(restless, targets, never)
