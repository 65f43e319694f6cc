"""The chain whose duration is the total reward of another, counted in strides.

No reward is negative. The moves that earn nothing are eliminated, and one that earns k strides
becomes a delay of k rolls.
"""

from typing import NamedTuple

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.rings import Element, Ring
from exactdice.chains.builder import ModelBuilder
from exactdice.chains.chain import Chain
from exactdice.chains.model import Entry
from exactdice.chains.reward_graph import (
    DONE,
    ENDLESS,
    START,
    RewardGraph,
)
from exactdice.chains.step_exact import Moves
from exactdice.linalg import SparseRow, eliminate

_BITS_OF_A_PRODUCT = 200  # a product of longer numbers counts as many
_STATES = limits.Limit(limits.STATES, "states")


class FillsIn(Exception):
    """Eliminating the moves that earn nothing takes more work than it is allowed."""


def check_states(count: int) -> None:
    """Refuse a chain for a total that has too many states."""
    advice = "round the rewards, or ask for its mean and variance"
    _STATES.check(count, "the law of the total", advice)


def new_chain(original: Chain, rows: list[Moves], start: Moves, done: list[int]) -> Chain:
    """Return a chain with these moves. If the original has a condition, it must end in `done`."""
    as_weight = original.ring.weight
    builder = ModelBuilder()
    for row in rows:
        builder.add_row((target, as_weight(weight)) for target, weight in row)
    entries = [Entry(node, as_weight(weight)) for node, weight in start]
    if original.condition is None:
        return Chain(builder.build(), entries)
    return Chain(builder.build(), entries, frozenset(done))


class _Delay(NamedTuple):
    """The play is at `node` once it has earned so many more strides."""

    node: int
    strides: int


def timed_chain(chain: Chain, graph: RewardGraph, stride: mpq, most_work: float) -> Chain:
    """Return the chain whose duration is the total in strides. Its nodes are delays."""
    equations, delays = _first_step_equations(chain, graph, stride)
    longest: dict[int, int] = {}
    for node, strides in delays.values():
        longest[node] = max(longest.get(node, 0), strides)
    check_states(sum(longest.values()))
    landings = [node for node in longest if node >= 0]
    next_delays = _next_delays(chain.ring, equations, landings, most_work)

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
    return new_chain(chain, rows, moves_from(START), done)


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
    ring: Ring, equations: dict[int, SparseRow], landings: list[int], most_work: float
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
    work = 0
    for step in progress(eliminate(ring, pivots, equations, set(kept.values())), "eliminating"):
        parts = 1 + ring.bits(pivots[step.node]) // _BITS_OF_A_PRODUCT
        work += len(step.row) * len(step.operations) * parts**2
        if work > most_work:
            raise FillsIn
    return {node: equations[copy] for node, copy in kept.items()}
