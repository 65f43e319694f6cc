"""A rule with choices, written out for the checker from its explored moves alone.

This shares nothing with the solver, so a fault in the solver's tables cannot reach the proof.

After a Swap, a value v is worth 1 - v to the one who moved before. Here each explored node stands
once for each player who can be to move in it, and all values are the first mover's. That leaves an
ordinary game of a maximiser against a minimiser.

A discount d is a last move of each roll, which stops the play with the chance 1 - d. A reroll
within a Turn is no roll of the game: it has no discount, and earns no `per_roll`.
"""

import math
from collections.abc import Hashable
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from exactdice.arith.inputs import rational
from exactdice.arith.types import Exact
from exactdice.chains import END, FIRST, ROLL, Effect
from exactdice.games import Stop
from exactdice.games.decision_space import DecisionSpace
from exactdice.games.stakes import Stakes
from exactdice.proofs.checker import Node
from exactdice.proofs.solutions.names import DistinctNames
from exactdice.waiting import as_ratio


class Position(NamedTuple):
    """An explored node, and who moves there: 0 for the first mover, and 1 for the other."""

    origin: int
    side: int


_START = Position(-1, 0)
_DISCOUNTED = Position(-2, 0)  # the end at which a discount stops the play


class UnfoldedGame(NamedTuple):
    """The game as the first mover sees it. Node i stands for places[i], and node 0 is the start.

    Gains are in units of 1/scale. A payoff, less `never`, is a gain on the move into its end, so
    that both ends and endless plays are worth 0.
    """

    space: DecisionSpace
    stakes: Stakes
    nodes: list[Node[int]]
    places: list[Position]
    scale: int
    never: mpq
    name_of: DistinctNames

    def choices(self) -> list[int]:
        """Return the nodes at which a player decides."""
        return [i for i, node in enumerate(self.nodes) if node.owner]

    def is_reroll(self, node: int) -> bool:
        """Tell whether a node is a roll within a Turn, after its first."""
        return self.places[node].origin in self.space.rerolls

    def inner_nodes(self) -> list[int]:
        """Return the nodes that are neither the start nor an end."""
        return [i for i in range(1, len(self.nodes)) if self.nodes[i].moves]

    def state_nodes(self) -> list[int]:
        """Return the nodes of the states in which the first mover moves."""
        origins = set(self.space.state_nodes.values())
        nodes = []
        for node in self.inner_nodes():
            origin, side = self.places[node]
            if origin in origins and side == 0:
                nodes.append(node)
        return nodes

    def state(self, node: int) -> Hashable:
        """Return the user's name for a state or a choice."""
        state: Hashable = self.space.states[self.places[node].origin]
        return state

    def labels(self, node: int) -> list[Hashable]:
        """Return the user's name for each option of a choice."""
        return list(self.space.labels(self.places[node].origin))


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


_Row: TypeAlias = list[tuple[int, int, mpq]]  # the target, the weight and the gain of each move


def unfold(space: DecisionSpace, stakes: Stakes) -> UnfoldedGame:
    """Return all that the start leads to."""
    search = _Search(space, stakes)
    rows = []
    owners = []
    for place in search.places:  # which grows
        row, owner = search.row_at(place)
        rows.append(row)
        owners.append(owner)
    denominators = {int(stakes.per_roll.denominator)}
    for row in rows:
        denominators.update(int(gain.denominator) for _, _, gain in row)
    scale = math.lcm(*denominators)
    nodes = []
    for row, owner in zip(rows, owners, strict=True):
        moves = [(target, weight, int(gain * scale)) for target, weight, gain in row]
        nodes.append(Node(moves, owner))
    return UnfoldedGame(space, stakes, nodes, search.places, scale, stakes.never, DistinctNames())


class _Search:
    """Gives the moves of a position, and numbers the positions that they lead to."""

    def __init__(self, space: DecisionSpace, stakes: Stakes) -> None:
        self._space = space
        self._settings = stakes
        self._numbers = {_START: 0}
        self.places = [_START]

    def _node_at(self, place: Position) -> int:
        if place not in self._numbers:
            self._numbers[place] = len(self.places)
            self.places.append(place)
        return self._numbers[place]

    def row_at(self, place: Position) -> tuple[_Row, int]:
        """Return the moves of a position, and its owner."""
        if place == _START:
            return [self._move(0, *entry, mpq(0)) for entry in self._space.start], 0
        model = self._space.model
        origin, side = place
        if place == _DISCOUNTED or model.kinds[origin] == END:
            return [], 0
        kind = model.kinds[origin]
        is_reroll = origin in self._space.rerolls
        paid = mpq(0)
        if kind == ROLL and not is_reroll:
            paid = self._settings.per_roll
        row = []
        for k in range(model.row_starts[origin], model.row_starts[origin + 1]):
            weight = model.weights[model.weight_ids[k]]
            row.append(self._move(side, model.targets[k], weight, model.effect(k), paid))
        if is_reroll:
            return row, 0
        if kind == ROLL:
            return self._with_discount(row), 0
        return row, _owner(kind, side, self._settings.minimize)

    def _move(
        self, side: int, target: int, weight: Exact, effect: Effect, paid: mpq
    ) -> tuple[int, int, mpq]:
        gain = paid + as_ratio(effect.gain)
        if side:
            gain = -gain
        if effect.swaps:
            side = 1 - side
        if self._space.model.kinds[target] == END and not self._settings.is_average:
            gain += _payoff(self._space.states[target], side) - self._settings.never
        return self._node_at(Position(target, side)), int(weight), gain

    def _with_discount(self, row: _Row) -> _Row:
        """Return the moves of a roll that goes on with the discount as its chance."""
        discount = self._settings.discount
        if discount == 1:
            return row
        going_on = int(discount.numerator)
        stopping = int(discount.denominator - going_on) * sum(weight for _, weight, _ in row)
        moves = [(target, going_on * weight, gain) for target, weight, gain in row if going_on]
        last_gain = self._settings.per_roll - self._settings.never
        return [*moves, (self._node_at(_DISCOUNTED), stopping, last_gain)]
