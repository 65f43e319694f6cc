"""Check the solution of a game. This module imports nothing of exactdice, and solves nothing.

A game is a list of nodes. Its values v must obey the Bellman equations:

    v(i) = the weighted mean of gain + v(target)       at a roll
    v(i) = the highest or lowest gain + v(target)      at a choice

Where a play can go on for ever, these have other solutions too. A search of the graph rules those
out. The method follows Chatterjee and others, "Fixed point certificates for reachability and
expected rewards in MDPs" (2025).

Values are numerators over one denominator `unit`, so only sums, products and comparisons are used.
"""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

if TYPE_CHECKING:
    from gmpy2 import mpz


class Arithmetic(Protocol):
    """A number of a chain: an integer, a fraction or a polynomial."""

    def __add__(self, other: Any, /) -> "Arithmetic": ...
    def __sub__(self, other: Any, /) -> "Arithmetic": ...
    def __mul__(self, other: Any, /) -> "Arithmetic": ...


Whole: TypeAlias = "int | mpz"  # a number of a game with choices
W = TypeVar("W", covariant=True)


class Node(NamedTuple, Generic[W]):
    """A move is (target, weight, gain). A node without moves is an end.

    If `owner` is 0, the weights are a die. If it is 1, the highest move is taken; if -1, the
    lowest.
    """

    moves: Sequence[tuple[int, W, W]]
    owner: int = 0

    def targets(self) -> list[int]:
        return [target for target, _, _ in self.moves]

    def has_gains(self) -> bool:
        return any(gain for _, _, gain in self.moves)


def _attractor(
    goals: Iterable[int], targets: Sequence[Sequence[int]], needing_all: Iterable[int] = ()
) -> set[int]:
    """Return the least set with the goals, and with each node that has a target in the set.

    A node in `needing_all` must have all its targets in the set.
    """
    sources: list[list[int]] = [[] for _ in targets]
    for node, row in enumerate(targets):
        for target in row:
            sources[target].append(node)
    lacking = [1] * len(targets)
    for node in needing_all:
        lacking[node] = len(targets[node])
    found = set(goals)
    queue = list(found)
    for target in queue:
        for node in sources[target]:
            lacking[node] -= 1
            if lacking[node] == 0 and node not in found:
                found.add(node)
                queue.append(node)
    return found


# Markov chains


def stuck(nodes: Sequence[Node[object]]) -> set[int]:
    """Return the nodes from which no end can be reached."""
    ends = [i for i, node in enumerate(nodes) if not node.moves]
    return set(range(len(nodes))) - _attractor(ends, [node.targets() for node in nodes])


def chain_fault(
    nodes: Sequence[Node[Arithmetic]],
    values: Sequence[Arithmetic],
    given: Mapping[int, Arithmetic],
    unit: Arithmetic = 1,
) -> str:
    """Return "" if values[i] is the mean of the gains from node i and the given value at the end.

    At a stuck node it must be 0, and nothing may be gained there. Every other node leads to an end,
    so the equations have one solution: where two solutions differ most, they would differ as much
    one move on, and so at an end.
    """
    endless = stuck(nodes)
    for i, node in enumerate(nodes):
        if not node.moves:
            if values[i] != unit * given.get(i, 0):
                return f"node {i} has no way on, and the wrong value"
        elif i in endless:
            if values[i] != 0 or i in given or node.has_gains():
                return f"node {i} has no way on, and the wrong value"
        else:
            residual: Arithmetic = 0
            for j, weight, gain in node.moves:
                residual += weight * (gain * unit + values[j] - values[i])
            if residual != 0:
                return f"the equation of node {i} fails"
    return ""


def lumping_fault(nodes: Sequence[Node[Arithmetic]], classes: Sequence[Hashable]) -> str:
    """Return "" if the nodes of one class all have the same chance to move into each class.

    Node i is in classes[i]. Gains play no part.
    """
    first_rows: dict[Hashable, tuple[dict[Hashable, Arithmetic], Arithmetic]] = {}
    for i, node in enumerate(nodes):
        row: dict[Hashable, Arithmetic] = {}
        total: Arithmetic = 0
        for j, weight, _ in node.moves:
            row[classes[j]] = row.get(classes[j], 0) + weight
            total += weight
        first_row, first_total = first_rows.setdefault(classes[i], (row, total))
        if row.keys() != first_row.keys():
            return f"node {i} moves to other classes than the first of its class"
        if any(row[target] * first_total != first_row[target] * total for target in row):
            return f"node {i} has other chances than the first of its class"
    return ""


# Games with choices


class Witness(NamedTuple):
    """Numerators over `unit`, for each node of a game with choices.

    Ends are worth 0, and so is never stopping. A node with a drift gains so much on each move in
    the long run, and is worth an infinity; its value only vouches for that drift.
    """

    drifts: Sequence[Whole]
    values: Sequence[Whole]
    unit: Whole = 1


def _under_policy(
    nodes: Sequence[Node[Whole]], policy: Mapping[int, int], players: Collection[int]
) -> list[Node[Whole]]:
    """Return the nodes with the moves that are left, if these players keep to the policy."""
    restricted = list(nodes)
    for i, (moves, owner) in enumerate(nodes):
        if owner in players:
            restricted[i] = Node([moves[policy[i]]], owner)
    return restricted


def hopeless(
    nodes: Sequence[Node[Whole]], policy: Mapping[int, int], player: int, witness: Witness
) -> set[int]:
    """Return the nodes from which the policy can lead `player` to a drift against them."""
    targets = [node.targets() for node in _under_policy(nodes, policy, [player])]
    losing = [i for i, drift in enumerate(witness.drifts) if player * drift < 0]
    return _attractor(losing, targets)


def bound_fault(
    nodes: Sequence[Node[Whole]], policy: Mapping[int, int], player: int, witness: Witness
) -> str:
    """Return "" if the policy secures the witness's values for `player`, against any reply.

    `player` is 1 or -1, as an owner is. Nothing is claimed for the hopeless nodes.

    No move that is left may lower the player's drift on average. One that keeps the drift may not
    lower the gains so far plus the value by more than it. So the player's mean never falls.
    """
    drifts, values, unit = witness
    unclaimed = hopeless(nodes, policy, player, witness)
    tight: list[list[int]] = [[] for _ in nodes]  # the targets of the moves that give nothing away
    for i, (moves, owner) in enumerate(_under_policy(nodes, policy, [player])):
        if i in unclaimed:
            continue
        if not moves and (values[i] != 0 or drifts[i] != 0):
            return f"the end {i} has the wrong value"
        total_drift_slack: Whole = 0
        total_value_slack: Whole = 0
        for j, weight, gain in moves:
            drift_slack = drifts[j] - drifts[i]
            value_slack = gain * unit + values[j] - values[i] - drifts[i]
            if owner == 0:
                total_drift_slack += weight * drift_slack
                total_value_slack += weight * value_slack
                tight[i].append(j)
            elif drift_slack == 0 and value_slack == 0:
                tight[i].append(j)
            elif (player * drift_slack, player * value_slack) < (0, 0):
                return f"an option of node {i} falls short of its value"
        if total_drift_slack != 0 or total_value_slack != 0:
            return f"the equation of node {i} fails"
    if _can_stall(nodes, tight, player, witness):
        return "the play can stall where never stopping is not worth the value"
    return ""


def _can_stall(
    nodes: Sequence[Node[Whole]], tight: Sequence[Sequence[int]], player: int, witness: Witness
) -> bool:
    """Tell whether the other player can stay for ever, by tight moves, where the value is above 0.

    Never stopping is worth 0, so there the value would promise `player` too much.
    """
    drifts, values, _ = witness
    safe = [i for i in range(len(nodes)) if not tight[i] or drifts[i] or player * values[i] <= 0]
    choices = [i for i, node in enumerate(nodes) if node.owner != 0]
    return len(_attractor(safe, tight, needing_all=choices)) < len(nodes)


def gaining_for_ever(nodes: Sequence[Node[Whole]], policy: Mapping[int, int]) -> set[int]:
    """Return the nodes from which, under the policy, gains or losses may never come to an end."""
    chain = _under_policy(nodes, policy, [1, -1])
    targets = [node.targets() for node in chain]
    everything = set(range(len(nodes)))
    gaining = [i for i, node in enumerate(chain) if node.has_gains()]
    done_gaining = everything - _attractor(gaining, targets)
    never_done = everything - _attractor(done_gaining, targets)
    return _attractor(never_done, targets)


# The mean reward for each roll


def mean_reward_fault(
    nodes: Sequence[Node[Whole]],
    policy: Mapping[int, int],
    witness: Witness,
    rerolls: Collection[int] = (),
) -> str:
    """Return "" if the drifts are the best mean gains for each roll, and the policy earns them.

    The values are relative ones. A roll keeps the drift on average, and adds just that drift to the
    gains so far plus the value. No option betters the drift, nor with the same drift that sum, and
    the policy's keep both. The values are bounded, so in the long run only the drift counts. A
    reroll belongs to an earlier roll, and adds nothing to that sum.
    """
    drifts, values, unit = witness
    choices = [i for i, node in enumerate(nodes) if node.owner != 0]
    timeless = {*choices, *rerolls}
    others = set(range(len(nodes))) - timeless
    if len(_attractor(others, [node.targets() for node in nodes], timeless)) < len(nodes):
        return "the choices can go round without a roll"
    if len({nodes[i].owner for i in choices}) > 1:
        return "there are two players"
    for i, (moves, owner) in enumerate(nodes):
        if not moves and drifts[i] != 0:
            return f"the end {i} has a mean gain"
        total_drift_slack: Whole = 0
        total_value_slack: Whole = 0
        for place, (j, weight, gain) in enumerate(moves):
            drift_slack = drifts[j] - drifts[i]
            value_slack = gain * unit + values[j] - values[i]
            if owner == 0:
                total_drift_slack += weight * drift_slack
                if i not in rerolls:
                    value_slack -= drifts[i]
                total_value_slack += weight * value_slack
            elif (owner * drift_slack, owner * value_slack) > (0, 0):
                return f"an option of node {i} is better than its value"
            elif place == policy[i] and (drift_slack, value_slack) != (0, 0):
                return f"the policy falls short at node {i}"
        if total_drift_slack != 0 or total_value_slack != 0:
            return f"the equations of node {i} fail"
    return ""
