"""The numbers that a checker needs, to see how much a policy secures. Nothing here is trusted."""

from collections.abc import Mapping, Sequence

from exactdice.arith.types import Exact
from exactdice.decisions.strategy_iteration import ComponentGame, iterated

Moves = Sequence[tuple[int, int, int]]  # target, weight, gain


def best_reply(
    nodes: Sequence[tuple[Moves, int]], policy: Mapping[int, int], player: int
) -> tuple[list[Exact], list[Exact], Exact]:
    """Return the drifts, the values and their denominator, if only `player` keeps to the policy.

    A node is its moves and its owner. The other owner's choices are the best reply.
    """
    duel = ComponentGame()
    allowed = []
    for node, (moves, owner) in enumerate(nodes):
        if owner:
            duel.add(list(moves), owner, hint=policy[node])
        else:
            duel.add(list(moves), constant=sum(weight * gain for _, weight, gain in moves))
        if owner == player:
            allowed.append([policy[node]])
        else:
            allowed.append(list(range(len(moves))))
    drifts, values = iterated(duel, allowed)
    return (
        [top * values.denominator for top in drifts.numerators],
        [top * drifts.denominator for top in values.numerators],
        drifts.denominator * values.denominator,
    )
