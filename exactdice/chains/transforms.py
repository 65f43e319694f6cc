"""Models that follow from others.

- The induced chain: once a policy fixes every choice, a Markov decision process or a stochastic
  game is a Markov chain.
- The unfolded game: each node stands once for each player who may be the one to move there, so
  that no move swaps the players.
- Doob's h-transform: a chain under a condition on its end is again a Markov chain, with
  P'(i, j) = P(i, j) h(j) / h(i), where h(i) is the chance of the condition from i.

In the first two, a position is 2 * node + side. The side is 1 while the players are swapped.
"""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from exactdice.arith.progress import progress
from exactdice.arith.rings import Element
from exactdice.chains.builder import ModelBuilder
from exactdice.chains.chain import Chain
from exactdice.chains.fundamental import EXACT
from exactdice.chains.model import END, FIRST, PLAIN, ROLL, SECOND, Effect, Entry, Model

_KIND_AFTER_SWAP = {ROLL: ROLL, END: END, FIRST: SECOND, SECOND: FIRST}


class DerivedModel(NamedTuple):
    """A new model with its start, and where each of its nodes or weight ids comes from."""

    model: Model
    start: list[Entry]
    origins: list[int]


def _for_first_mover(effect: Effect, side: int) -> Effect:
    """Return the gain of an effect as the first mover counts it."""
    if effect.gain == 0:
        return PLAIN
    if side:
        return Effect(-effect.gain)
    return Effect(effect.gain)


def induced_chain(
    model: Model,
    start: Sequence[Entry],
    choose: Callable[[int, int], int],
    end: Callable[[int, int], Hashable],
) -> DerivedModel:
    """Return the chain under a policy, with the first mover's gains, and each node's position.

    choose(node, side) is the move at a choice. Ends for which end(node, side) is equal become one.
    Choices that go round without a roll become a node that is never left. Its moves have one more
    weight id, after those of the model.
    """
    return _PolicySearch(model, choose, end).run(start)


class _PolicySearch:
    """A breadth-first search for the rolls and ends that a policy meets, through its choices."""

    def __init__(
        self, model: Model, choose: Callable[[int, int], int], end: Callable[[int, int], Hashable]
    ) -> None:
        self._model = model
        self._choose = choose
        self._end = end
        self._origins: list[int] = []  # the position of each new node
        self._ends: dict[Hashable, int] = {}
        # For each position, the new node that it comes to, and the effect of the way there.
        self._arrivals: dict[int, tuple[int, Effect]] = {}
        # For a position on a cycle of choices, the effects once round it.
        self._cycles: dict[int, list[Effect]] = {}
        # For each side and effect id, the side after such a move and its gain.
        self._effects: list[list[tuple[int, Effect]]] = []
        for side in (0, 1):
            self._effects.append(
                [(side ^ effect.swaps, _for_first_mover(effect, side)) for effect in model.effects]
            )

    def run(self, start: Sequence[Entry]) -> DerivedModel:
        """Return the chain from this start."""
        entries = []
        for node, weight, effect in start:
            target, later = self._arrival(2 * node + effect.swaps)
            entries.append(Entry(target, weight, _for_first_mover(effect, 0).then(later)))
        builder = ModelBuilder(self._model.weights)
        unit_weight = builder.weight_id(1)
        for node, position in enumerate(progress(self._origins, "following the policy")):
            if position in self._cycles:
                for effect in self._cycles[position]:
                    builder.add_move(node, unit_weight, builder.effect_id(effect))
                builder.close_node(ROLL)
            else:
                self._copy_node(builder, position)
        return DerivedModel(builder.build(), entries, self._origins)

    def _copy_node(self, builder: ModelBuilder, position: int) -> None:
        """Add a roll or an end. Each move goes on through the choices that follow it."""
        model = self._model
        node, side = divmod(position, 2)
        for move in model.graph.moves(node):
            next_position, effect = self._follow(move, side)
            target, later = self._arrivals.get(next_position) or self._arrival(next_position)
            if effect is not PLAIN:
                later = effect.then(later)
            builder.add_move(target, model.weight_ids[move], builder.effect_id(later))
        builder.close_node(model.kinds[node])

    def _follow(self, move: int, side: int) -> tuple[int, Effect]:
        """Return the position after a move, and its gain."""
        next_side, gain = self._effects[side][self._model.effect_id(move)]
        return 2 * self._model.targets[move] + next_side, gain

    def _arrival(self, position: int) -> tuple[int, Effect]:
        """Pass through choices. Return the new node that they lead to, and their effect."""
        way: dict[int, Effect] = {}
        while position not in self._arrivals and position not in way:
            node, side = divmod(position, 2)
            if self._model.kinds[node] in (ROLL, END):
                break
            next_position, effect = self._follow(self._choose(node, side), side)
            way[position] = effect
            position = next_position
        if position in way:
            passed = list(way)
            cycle = passed[passed.index(position) :]
            self._cycles[position] = [way.pop(choice) for choice in cycle]
        if position not in self._arrivals:
            self._arrivals[position] = self._new_node(position), PLAIN
        target, effect = self._arrivals[position]
        for choice, own_effect in reversed(way.items()):
            if own_effect is not PLAIN:
                effect = own_effect.then(effect)
            self._arrivals[choice] = target, effect
        return target, effect

    def _new_node(self, position: int) -> int:
        """Return the node of a position that is met for the first time. Equal ends share one."""
        node, side = divmod(position, 2)
        new_node = len(self._origins)
        if self._model.kinds[node] == END:
            new_node = self._ends.setdefault(self._end(node, side), new_node)
        if new_node == len(self._origins):
            self._origins.append(position)
        return new_node


def unfolded(model: Model, start: Sequence[Entry]) -> tuple[Model, list[Entry]]:
    """Return the model on positions, as the first mover sees it, and its start."""
    effects = []
    for effect in model.effects:
        effects += [_for_first_mover(effect, 0), _for_first_mover(effect, 1)]
    builder = ModelBuilder(model.weights, effects)
    for node, kind in enumerate(model.kinds):
        for side, seen_kind in enumerate([kind, _KIND_AFTER_SWAP[kind]]):
            for move in model.graph.moves(node):
                effect_id = model.effect_id(move)
                target = 2 * model.targets[move] + (side ^ model.effects[effect_id].swaps)
                builder.add_move(target, model.weight_ids[move], 2 * effect_id + side)
            builder.close_node(seen_kind)
    entries = []
    for node, weight, effect in start:
        entries.append(Entry(2 * node + effect.swaps, weight, _for_first_mover(effect, 0)))
    return builder.build(), entries


def h_transform(chain: Chain) -> DerivedModel:
    """Return the chain in which the condition is sure, and the origin of each weight id.

    The nodes stay. One that rules the condition out keeps its moves, and is never reached.
    """
    model = chain.model
    ring = chain.ring
    h: Sequence[Element] = [1] * model.graph.size
    chances = chain.condition_chances(EXACT)
    if chances is not None:
        h = chances.numerators
    builder = ModelBuilder(effects=model.effects)
    for node, kind in enumerate(model.kinds):
        for move, weight in _tilted_weights(model, node, h).items():
            weight_id = builder.weight_id(ring.weight(weight), label=model.weight_ids[move])
            builder.add_move(model.targets[move], weight_id, model.effect_id(move))
        builder.close_node(kind)
    start = []
    for entry in chain.start:
        if h[entry.node]:
            start_weight = ring.weight(ring.lift(entry.weight) * h[entry.node])
            start.append(entry._replace(weight=start_weight))
    return DerivedModel(builder.build(), start, builder.labels)


def _tilted_weights(model: Model, node: int, h: Sequence[Element]) -> dict[int, Element]:
    """Return weight * h[target] for each move of a node that stays possible, in lowest terms."""
    weights = {}
    for move, (target, weight) in enumerate(model.row(node), model.row_starts[node]):
        if not h[node]:
            weights[move] = weight
        elif h[target]:
            weights[move] = weight * h[target]
    if not weights:
        return weights
    common = model.ring.gcd(*weights.values())
    return {move: weight // common for move, weight in weights.items()}
