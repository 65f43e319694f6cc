"""A rule with choices, written out for the checker from its explored moves alone.

This shares nothing with the solver, so a fault in the solver's tables cannot reach the proof.
"""

import math
from typing import NamedTuple

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.inputs import rational
from exactdice.chains import END, FIRST, ROLL, Effect
from exactdice.games import BestPlay, Stop
from exactdice.proofs.checker import Node

START = -1, 0

Place = tuple[int, int]  # an explored node, and 1 while the other player moves there


class Unfolded(NamedTuple):
    """The game as the first mover sees it. Node i stands for places[i], and node 0 is the start.

    Gains are in units of 1/scale. A payoff, less `never`, is a gain on the move into its end, so
    that both ends and endless plays are worth 0.
    """

    nodes: list[Node]
    places: list[Place]
    scale: int
    never: mpq


def _payoff(stop: Stop, side: int) -> mpq:
    """Return what a Stop pays the first mover."""
    outcome = rational(stop.outcome or 0, "an outcome")
    if side:
        return 1 - outcome
    return outcome


def _owner(kind: int, side: int, minimize: bool) -> int:
    """Return 1 if the first mover's value is made as high as it can be, and -1 if as low."""
    owner = 1
    if kind != FIRST:
        owner = -owner
    if minimize:
        owner = -owner
    if side:
        owner = -owner
    return owner


def unfolded(game: BestPlay) -> Unfolded:
    """Return all that the start leads to."""
    model = game._model
    per_roll, never, minimize = game._settings
    limits.ROWS.check(len(model.kinds), "the proof of best play")
    places = [START]
    numbers = {START: 0}

    def move(
        side: int, target: int, weight: int, effect: Effect, paid: mpq
    ) -> tuple[int, int, mpq]:
        gain = effect.gain + paid
        if side:
            gain = -gain
        place = target, side ^ effect.swaps
        if model.kinds[target] == END:
            gain += _payoff(game._states[target], place[1]) - never
        if place not in numbers:
            numbers[place] = len(places)
            places.append(place)
        return numbers[place], weight, gain

    nodes = [Node([move(0, *entry, mpq(0)) for entry in game._start])]
    while len(nodes) < len(places):
        node, side = places[len(nodes)]
        kind = model.kinds[node]
        owner = 0
        paid = mpq(0)
        if kind == ROLL:
            paid = per_roll
        elif kind != END:
            owner = _owner(kind, side, minimize)
        moves = [
            move(side, model.targets[k], model.weights[model.weight_ids[k]], model.effect(k), paid)
            for k in range(model.row_starts[node], model.row_starts[node + 1])
        ]
        nodes.append(Node(moves, owner))

    scale = math.lcm(*{int(gain.denominator) for node in nodes for _, _, gain in node.moves})
    whole = [
        Node([(target, weight, int(gain * scale)) for target, weight, gain in moves], owner)
        for moves, owner in nodes
    ]
    return Unfolded(whole, places, scale, never)
