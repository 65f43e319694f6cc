"""The moves of a play with their rewards, and a potential that makes no reward negative.

A potential p changes the reward of a move from i to j into r + p(j) - p(i). With p = 0 at the
ends, that takes p(start) from every total. It is Johnson's reweighting for shortest paths.
Here p(i) is a bound on what can still be earned from i, found one component at a time.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from exactdice.arith.convert import fraction
from exactdice.arith.rings import Element
from exactdice.chains.chain import Chain
from exactdice.chains.reward_moments import Rewards
from exactdice.errors import DiceError

# Nodes that stand for all of their kind. Those of the model are not negative.
DONE = -1  # nothing more is earned
LOST = -2  # the condition is ruled out
ENDLESS = -3  # the play earns for ever
START = -4


class RewardMove(NamedTuple):
    """A move, with what it earns."""

    target: int
    weight: Element
    reward: mpq


RewardGraph: TypeAlias = dict[int, list[RewardMove]]


class Potential(NamedTuple):
    """A bound on what each node has still to earn, which no move undercuts."""

    bounds: dict[int, mpq]
    has_finitely_many_totals: bool


def reward_graph(chain: Chain, rewards: Rewards) -> RewardGraph:
    """Return the moves of the transient nodes that the play passes, and of its start."""
    model = chain.model
    amounts = [mpq(fraction(amount)) for amount in rewards.amounts]
    names = [LOST] * model.graph.size
    for node, is_reached in enumerate(chain.reached):
        if is_reached:
            names[node] = node
    for node in chain.ends:
        names[node] = DONE
    for nodes in chain.recurrent_classes:
        fate = _fate_of_class(chain, nodes, rewards, amounts)
        for node in nodes:
            names[node] = fate

    graph: RewardGraph = {}
    for node, name in enumerate(names):
        if name == node:
            graph[node] = [
                RewardMove(names[target], weight, amounts[rewards.amount_ids[move]])
                for move, (target, weight) in enumerate(model.row(node), model.row_starts[node])
            ]
    graph[START] = [
        RewardMove(names[entry.node], chain.ring.lift(entry.weight), amounts[amount_id])
        for entry, amount_id in zip(chain.start, rewards.starts, strict=True)
    ]
    return graph


def endless_nodes(chain: Chain, rewards: Rewards) -> frozenset[int]:
    """Return the nodes of the recurrent classes that earn."""
    amounts = [mpq(fraction(amount)) for amount in rewards.amounts]
    classes = chain.recurrent_classes
    earning = [
        nodes for nodes in classes if _fate_of_class(chain, nodes, rewards, amounts) == ENDLESS
    ]
    return frozenset[int]().union(*earning)


def _fate_of_class(chain: Chain, nodes: list[int], rewards: Rewards, amounts: list[mpq]) -> int:
    earned = []
    for node in nodes:
        earned += [amounts[rewards.amount_ids[move]] for move in chain.model.graph.moves(node)]
    if min(earned) < 0:
        raise DiceError("the game may go on for ever with losses, so its total has no law")
    if any(earned):
        return ENDLESS
    return DONE


def potential(chain: Chain, graph: RewardGraph) -> Potential | None:
    """Return a potential; None unless, in each component, no cycle earns or no move loses."""
    bounds = {DONE: mpq(0)}
    is_finite = True
    for nodes in _components(chain, graph):
        heights = _heights(graph, nodes)
        if heights is None:
            if _has_inner_loss(graph, nodes):
                return None
            heights = dict.fromkeys(nodes, mpq(0))
            is_finite = False
        exits = []
        for node in nodes:
            for target, _, reward in graph[node]:
                if target in bounds:
                    exits.append(reward + bounds[target] - heights[node])
        least_exit = min(exits, default=mpq(0))
        for node, height in heights.items():
            bounds[node] = least_exit + height
    return Potential(bounds, is_finite)


def _components(chain: Chain, graph: RewardGraph) -> Iterator[list[int]]:
    """Yield the strongly connected components, each after those that it leads to."""
    for singles, components in chain.model.graph.condensation.levels(chain.reached):
        yield from ([node] for node in singles if node in graph)
        yield from (nodes for nodes in components if nodes[0] in graph)
    yield [START]


def _heights(graph: RewardGraph, nodes: list[int]) -> dict[int, mpq] | None:
    """Return heights such that each inner move earns what it descends; None if a cycle earns."""
    inside = set(nodes)
    heights = {nodes[0]: mpq(0)}
    queue = [nodes[0]]
    for node in queue:
        for target, _, reward in graph[node]:
            if target not in inside:
                continue
            if target not in heights:
                heights[target] = heights[node] - reward
                queue.append(target)
            elif heights[target] != heights[node] - reward:
                return None
    return heights


def _has_inner_loss(graph: RewardGraph, nodes: list[int]) -> bool:
    inside = set(nodes)
    for node in nodes:
        if any(move.reward < 0 and move.target in inside for move in graph[node]):
            return True
    return False


def reweighted(graph: RewardGraph, bounds: dict[int, mpq]) -> RewardGraph:
    """Return the graph under a potential. A move after which no total counts earns nothing."""
    new_graph: RewardGraph = {}
    for node, moves in graph.items():
        new_graph[node] = []
        for target, weight, reward in moves:
            new_reward = mpq(0)
            if target in bounds:
                new_reward = reward + bounds[target] - bounds[node]
            new_graph[node].append(RewardMove(target, weight, new_reward))
    return new_graph


def greatest_total(chain: Chain, graph: RewardGraph) -> mpq | None:
    """Return the most that a play earns until it is done; None if it can pass a cycle that earns.

    No reward may be negative. So in any other component, the inner moves earn nothing.
    """
    most = {DONE: mpq(0)}
    for nodes in _components(chain, graph):
        moves = [move for node in nodes for move in graph[node]]
        exits = [reward + most[target] for target, _, reward in moves if target in most]
        if not exits:
            continue
        inside = set(nodes)
        if any(move.reward and move.target in inside for move in moves):
            return None
        most.update(dict.fromkeys(nodes, max(exits)))
    return most.get(START, mpq(0))
