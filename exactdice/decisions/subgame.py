"""A stochastic game as its Bellman equations, in whole numbers.

    v(s) = max or min over the moves of (gain + sign * v(target))       at a choice
    v(s) = (constant + the sum of weight * sign * v(target)) / total    at a roll or an end

With one player, it is a Markov decision process. A play that never stops is worth its gains, so
the equations may have several solutions, or a value may be infinite. The sign is -1 on a move that
swaps the players.
"""

from collections.abc import Sequence
from typing import NamedTuple

from exactdice.chains.model import Model
from exactdice.linalg import Graph, IndexArray

# The owner of a node. It is also the sign with which the owner counts a value.
MAXIMISER = 1
MINIMISER = -1
NOBODY = 0


class ScaledGame(NamedTuple):
    """A whole model, with all that can be earned multiplied by `scale`.

    A move with the effect id e is worth gains[e] + signs[e] * v(target). A roll or an end adds
    amounts[amount_ids[node]].
    """

    model: Model
    owners: Sequence[int]  # by the kind of node
    scale: int
    gains: Sequence[int]
    signs: Sequence[int]
    amount_ids: IndexArray
    amounts: Sequence[int]


class Subgame(NamedTuple):
    """Some of a `ScaledGame`, as the lists of its Bellman equations."""

    graph: Graph
    # For each move:
    weights: Sequence[int]  # with its sign; at a choice, the sign alone
    gains: Sequence[int]  # at a roll, the constant has these already
    original_moves: Sequence[int]
    # For each node:
    constants: Sequence[int]
    totals: Sequence[int]  # 1 at a choice and at an end
    owners: Sequence[int]
    hints: list[int]  # the move to try first; a solver may put a better one in its place
    original_nodes: Sequence[int]

    @staticmethod
    def whole(game: ScaledGame) -> "Subgame":
        """Return all of a game."""
        model = game.model
        graph = model.graph
        whole_weights = model.whole_weights
        weights = []
        gains = []
        for move, weight_id in enumerate(model.weight_ids):
            effect_id = model.effect_id(move)
            weights.append(whole_weights[weight_id] * game.signs[effect_id])
            gains.append(game.gains[effect_id])
        owners = [game.owners[kind] for kind in model.kinds]
        constants = []
        totals = []
        for node, owner in enumerate(owners):
            total = 0
            earned = 0
            if owner == NOBODY:
                for move in graph.moves(node):
                    total += abs(weights[move])
                    earned += abs(weights[move]) * gains[move]
            total = total or 1
            totals.append(total)
            constants.append(total * game.amounts[game.amount_ids[node]] + earned)
        return Subgame(
            graph=graph,
            weights=weights,
            gains=gains,
            original_moves=range(len(weights)),
            constants=constants,
            totals=totals,
            owners=owners,
            hints=list(graph.row_starts),
            original_nodes=range(graph.size),
        )
