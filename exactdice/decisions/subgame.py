"""A game with choices in whole numbers, in which a play that never stops is worth its gains."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from exactdice.chains.model import Model
from exactdice.linalg import Graph, IndexArray


class ScaledGame(NamedTuple):
    """A whole model. A move with the mark m is worth gains[m] + signs[m] * (its target)."""

    model: Model
    owners: Sequence[int]  # by kind: 1 maximises, -1 minimises, 0 has no choice
    gains: Sequence[int]
    signs: Sequence[int]
    bases: IndexArray  # each node adds amounts[bases[node]]
    amounts: Sequence[int]


class Subgame(NamedTuple):
    """Some of an arena, in lists.

    A node with an owner is worth the best of gains[k] + weights[k] * (target) over its moves k.
    Any other is worth (constant + the sum of weights[k] * (target)) / total. Weights have signs.
    """

    graph: Graph
    weights: Sequence[int]
    gains: Sequence[int]
    constants: Sequence[int]
    totals: Sequence[int]
    owners: Sequence[int]
    hints: list[int]  # a move to try first, for each node
    nodes: Sequence[int]  # the numbers in the arena
    moves: Sequence[int]

    @staticmethod
    def of(arena: ScaledGame) -> "Subgame":
        """Return all of the arena."""
        model, graph = arena.model, arena.model.graph
        effect_ids = model.effect_ids or [0] * len(model.targets)
        weights = [
            model.weights[c] * arena.signs[m]
            for c, m in zip(model.weight_ids, effect_ids, strict=True)
        ]
        owners = [arena.owners[kind] for kind in model.kinds]
        gains, constants, totals = [arena.gains[mark] for mark in effect_ids], [], []
        for node, owner in enumerate(owners):
            moves, base = () if owner else graph.moves(node), arena.amounts[arena.bases[node]]
            totals.append(sum(abs(weights[k]) for k in moves) or 1)
            constants.append(totals[-1] * base + sum(abs(weights[k]) * gains[k] for k in moves))
        hints, nodes, every = list(graph.row_starts), range(graph.size), range(len(gains))
        return Subgame(graph, weights, gains, constants, totals, owners, hints, nodes, every)


def attractor(
    options: Sequence[Sequence[int]], seeds: Iterable[int], needs_all: Sequence[object]
) -> dict[int, int]:
    """Return the nodes that are drawn to the seeds, each with the place of the option that drew it.

    A node joins when one of its options has, or all of them if `needs_all` says so.
    """
    users: list[list[tuple[int, int]]] = [[] for _ in options]
    for node, targets in enumerate(options):
        for place, target in enumerate(targets):
            users[target].append((node, place))
    lacking = [
        len(targets) if is_strict else 1
        for targets, is_strict in zip(options, needs_all, strict=True)
    ]
    joined = dict.fromkeys(seeds, -1)
    for target in (queue := list(joined)):
        for node, place in users[target]:
            lacking[node] -= 1
            if not lacking[node] and node not in joined:
                joined[node] = place
                queue.append(node)
    return joined
