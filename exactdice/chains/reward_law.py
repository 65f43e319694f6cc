"""The law of the total reward of a Markov reward process, with no cut-off.

If the total has a least value, a potential makes the rewards not negative (see `reward_graph`), and
they are whole multiples of one stride. Then the moves that earn nothing are eliminated, and one
that earns k strides becomes k rolls. So the total is the duration of another chain: its law is of
phase type too.

If the total has few values that lie far apart, it is the outcome of the product chain on the pairs
(node, total so far).
"""

import math
from typing import Any, NamedTuple

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS, Element, Ring
from exactdice.arith.sums import common_measure
from exactdice.chains.builder import ModelBuilder
from exactdice.chains.chain import Chain
from exactdice.chains.duration import ChainLaw
from exactdice.chains.model import Entry
from exactdice.chains.reward_graph import (
    DONE,
    ENDLESS,
    START,
    RewardGraph,
    RewardMove,
    potential,
    reward_graph,
    reweighted,
)
from exactdice.chains.reward_moments import (
    Rewards,
    certified_mean_total,
    endless_total,
    mean_total,
    variance_of_reward,
)
from exactdice.chains.step_exact import Moves
from exactdice.errors import DiceError
from exactdice.linalg import SparseRow, eliminate
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting import FiniteLaw, LatticeLaw, Law, LazyLaw
from exactdice.waiting.law import Chance, Lattice, Moment

_STATES = limits.Limit(limits.STATES, "states")


@stored_as("total law")
class TotalLaw(LazyLaw):
    """The sum of the rewards over a play. Where they never stop, it is infinite."""

    is_total = True

    def __init__(self, chain: Chain, rewards: Rewards) -> None:
        super().__init__(self._law_of_total)
        self._chain = chain
        self._rewards = rewards
        self.is_symbolic = chain.ring is not INTEGERS or rewards.is_symbolic

    def _recipe(self) -> tuple[Any, ...]:
        return TotalLaw, self._chain, self._rewards

    @property
    def is_count(self) -> bool:  # type: ignore[override]
        return self._law.is_count

    def lattice(self) -> Lattice:
        return self._law.lattice()

    def may_not_end(self) -> bool:
        return endless_total(self._chain, self._rewards) == math.inf

    def never(self) -> Chance:
        if self.may_not_end():
            return self._law.never()
        return mpq(0)

    def mean(self) -> Moment:
        return mean_total(self._chain, self._rewards)

    def certified_mean(self) -> Real | float:
        return certified_mean_total(self._chain, self._rewards)

    def variance(self) -> Moment:
        if endless_total(self._chain, self._rewards) is not None:
            return math.inf
        return self._chain.exact(variance_of_reward, self._rewards)

    def certified_variance(self) -> Real | float:
        if endless_total(self._chain, self._rewards) is not None:
            return math.inf
        return self._chain.certified(variance_of_reward, self._rewards)

    def _law_of_total(self) -> Law:
        chain = self._chain
        if self._rewards.is_symbolic:
            raise DiceError("the chances of a total need rewards that are numbers, not symbols")
        graph = reward_graph(chain, self._rewards)
        least = potential(chain, graph)
        if least is None:
            raise DiceError(
                "this total has no least value, so only its mean and variance are known; its "
                "chances need rewards that are not negative, or finitely many totals"
            )
        gaining = reweighted(graph, least.bounds)
        amounts: set[mpq] = set()
        for moves in gaining.values():
            amounts.update(move.reward for move in moves if move.reward)
        stride = common_measure(amounts)
        is_sparse = max(amounts, default=0) > TUNING.listed_stride * stride
        if least.has_finitely_many_totals and is_sparse:
            return _listed_law(chain, graph)
        return LatticeLaw(
            ChainLaw(_timed_chain(chain, gaining, stride)), least.bounds[START], stride
        )


def _check_states(count: int) -> None:
    advice = "round the rewards, or ask for its mean and variance"
    _STATES.check(count, "the law of the total", advice)


def _new_chain(original: Chain, rows: list[Moves], start: Moves, done: list[int]) -> Chain:
    """Return a chain with these moves. If the original has a condition, it must end in `done`."""
    as_weight = original.ring.weight
    builder = ModelBuilder()
    for row in rows:
        builder.add_row((target, as_weight(weight)) for target, weight in row)
    entries = [Entry(node, as_weight(weight)) for node, weight in start]
    if original.condition is None:
        return Chain(builder.build(), entries)
    return Chain(builder.build(), entries, frozenset(done))


def _listed_law(chain: Chain, graph: RewardGraph) -> Law:
    """Return the law of a total with finitely many values, by the product chain."""
    graph = graph | {ENDLESS: [RewardMove(ENDLESS, 1, mpq(0))]}
    pairs = [(START, mpq(0))]
    places = {pairs[0]: 0}
    rows = []
    for node, total in progress(pairs, "listing the totals"):
        row = []
        for target, weight, reward in graph.get(node, []):
            if target >= 0 or target == DONE:
                pair = target, total + reward
            else:
                pair = target, mpq(0)  # the total does not matter here
            if pair not in places:
                places[pair] = len(pairs)
                pairs.append(pair)
            row.append((places[pair], weight))
        rows.append(row)
        _check_states(len(pairs))
    done = [place for (node, _), place in places.items() if node == DONE]
    product = _new_chain(chain, rows, [(0, 1)], done)
    weights, total_weight = product.outcomes()
    chances = {}
    for end, weight in weights.items():
        node, total = pairs[end]
        chances[total] = product.ring.exact(product.ring.quotient(weight, total_weight))
    return FiniteLaw(chances)


class _Delay(NamedTuple):
    """The play is at `node` once it has earned so many more strides."""

    node: int
    strides: int


def _timed_chain(chain: Chain, graph: RewardGraph, stride: mpq) -> Chain:
    """Return the chain whose duration is the total in strides. Its nodes are delays."""
    equations, delays = _first_step_equations(chain, graph, stride)
    longest: dict[int, int] = {}
    for node, strides in delays.values():
        longest[node] = max(longest.get(node, 0), strides)
    _check_states(sum(longest.values()))
    landings = [node for node in longest if node >= 0]
    next_delays = _next_delays(chain.ring, equations, landings)

    # Arriving at a node of the model takes no roll. So it has no delay of 0, and the last roll of
    # a delay is already the node's own.
    places: dict[_Delay, int] = {}
    for node, most in longest.items():
        if node < 0:
            places[_Delay(node, 0)] = len(places)
        for strides in range(1, most + 1):
            places[_Delay(node, strides)] = len(places)

    def moves_from(node: int) -> Moves:
        return [(places[delays[column]], weight) for column, weight in next_delays[node].items()]

    rows: list[Moves] = []
    for (node, strides), place in places.items():
        if node >= 0 and strides == 1:
            rows.append(moves_from(node))
        elif strides > 0:
            rows.append([(places[_Delay(node, strides - 1)], 1)])
        elif node == ENDLESS:
            rows.append([(place, 1)])
        else:
            rows.append([])
    done = [place for delay, place in places.items() if delay == (DONE, 0)]
    return _new_chain(chain, rows, moves_from(START), done)


def _first_step_equations(
    chain: Chain, graph: RewardGraph, stride: mpq
) -> tuple[dict[int, SparseRow], dict[int, _Delay]]:
    """Return each node's weights by column, and the delay that each new column stands for.

    A move that earns nothing keeps its target as its column. Any other gets a new one.
    """
    first_column = chain.model.graph.size
    columns: dict[_Delay, int] = {}
    equations = {}
    for node, moves in graph.items():
        equation: SparseRow = {}
        for target, weight, reward in moves:
            column = target
            if reward or target < 0:
                delay = _Delay(target, int(reward / stride))
                column = columns.setdefault(delay, first_column + len(columns))
            if column != node:
                equation[column] = equation.get(column, 0) + chain.ring.lift(weight)
        equations[node] = equation
    return equations, {column: delay for delay, column in columns.items()}


def _next_delays(
    ring: Ring, equations: dict[int, SparseRow], landings: list[int]
) -> dict[int, SparseRow]:
    """Return the weight of each delay that can come next, from the start and from each landing.

    All nodes of the model are eliminated. A landing gets a copy that leads to it, and that stays.
    """
    pivots: dict[int, Element] = {node: sum(row.values()) for node, row in equations.items()}
    kept = {START: START}
    for node in landings:
        copy = START - 1 - node
        kept[node] = copy
        equations[copy] = {node: ring.lift(1)}
        pivots[copy] = ring.lift(1)
    for _ in progress(eliminate(ring, pivots, equations, set(kept.values())), "eliminating"):
        pass
    return {node: equations[copy] for node, copy in kept.items()}
