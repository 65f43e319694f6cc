"""The numbers that a checker needs, to see how much a policy secures. Nothing here is trusted.

If one player keeps to a policy, the other faces a Markov decision process. The drifts and the
values of the best reply obey its optimality inequalities, which the checker can verify one by one.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from exactdice.arith.types import Integer
from exactdice.decisions.strategy_iteration import ComponentGame, GameMove, iterate_strategies
from exactdice.decisions.subgame import NOBODY
from exactdice.linalg import as_integer, as_integers


class BestReply(NamedTuple):
    """The drift and the value of each node, over one denominator."""

    drifts: list[Integer]
    values: list[Integer]
    denominator: Integer


def best_reply(
    nodes: Sequence[tuple[Sequence[tuple[int, int, int]], int]],
    policy: Mapping[int, int],
    player: int,
) -> BestReply:
    """Return what each node is worth if `player` keeps to the policy, and the other replies best.

    A node is its (target, weight, gain) moves, and its owner.
    """
    game = ComponentGame()
    allowed = []
    for node, (moves, owner) in enumerate(nodes):
        row = [GameMove(*move) for move in moves]
        if owner == NOBODY:
            game.add(row, constant=sum(move.weight * move.gain for move in row))
        else:
            game.add(row, owner, hint=policy[node])
        if owner == player:
            allowed.append([policy[node]])
        else:
            allowed.append(list(range(len(row))))
    drifts, values = iterate_strategies(game, allowed)
    drift_denominator = as_integer(drifts.denominator)
    value_denominator = as_integer(values.denominator)
    return BestReply(
        [numerator * value_denominator for numerator in as_integers(drifts.numerators)],
        [numerator * drift_denominator for numerator in as_integers(values.numerators)],
        drift_denominator * value_denominator,
    )
