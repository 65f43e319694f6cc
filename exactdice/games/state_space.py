"""A Markov chain together with the user's names for its nodes and moves."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar, cast

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import public, to_sympy
from exactdice.arith.inputs import Number, amount, is_number
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.arith.rings import Element
from exactdice.arith.text import brief
from exactdice.arith.types import Exact, Expression, Rational
from exactdice.chains import END, ROLL, Chain, Entry, ModelBuilder, Rewards, VectorGain, h_transform
from exactdice.die import Die, Face, weights
from exactdice.display import diagram
from exactdice.errors import DiceError
from exactdice.games.rule import Choice, Kept, State, Stop, Swap, note_move, start_die
from exactdice.linalg import index_array
from exactdice.storing import Stored, stored_as

V = TypeVar("V")

Reward: TypeAlias = Callable[[State, Face], Number]

_NAMED_STATES = 6  # in the message about an unknown one
_OUTSIDE = -1  # where a diagram's first arrows come from


@stored_as("board")
class StateSpace(Stored):
    """Node i is states[i], and a move with the weight id k rolls faces[k].

    A state in which the other player moves is its Swap. Choices that go round without a roll are
    one of those Choices. `end_states` are the states that were turned into their Stops.
    """

    def __init__(
        self,
        chain: Chain,
        states: Sequence[State],
        faces: Sequence[Face],
        nodes: dict[State, int] | None = None,
        end_states: frozenset[State] = frozenset(),
    ) -> None:
        if nodes is None:
            nodes = {state: node for node, state in enumerate(states)}
        self.chain = chain
        self.states = states
        self.faces = faces
        self.nodes = nodes
        self.end_states = end_states

    def _recipe(self) -> tuple[Any, ...]:
        return StateSpace, self.chain, self.states, self.faces, None, self.end_states

    # Names

    def node_of(self, state: State) -> int:
        """Return the node of a state. One that cannot be left may stand for its Stop."""
        try:
            if state in self.nodes:
                return self.nodes[state]
            return self.nodes[Stop(state)]
        except (KeyError, TypeError):
            known = ", ".join(map(brief, self.states[:_NAMED_STATES]))
            if len(self.states) > _NAMED_STATES:
                known += ", ..."
            raise DiceError(
                f"{brief(state)} is not a state of this game, which has {known}"
            ) from None

    def outcomes(self, ends: Iterable[int]) -> list[Hashable]:
        """Return the outcomes of these ends."""
        return [self.states[end].outcome for end in ends]

    def named(self, table: Mapping[int, V]) -> dict[State, V]:
        """Return a table over nodes by their states, in the order of `order`."""
        kinds = self.chain.model.kinds
        nodes = sorted(table, key=lambda node: (kinds[node], node))
        return {self.states[node]: table[node] for node in nodes}

    @lazy
    def order(self) -> list[int]:
        """The nodes that roll, and then the ends; under a condition, those that it allows."""
        chain = self.chain
        nodes: Iterable[int] = range(len(self.states))
        if chain.condition is not None:
            is_allowed = chain.model.graph.leading_to(chain.condition)
            nodes = [node for node in nodes if is_allowed[node]]
        return sorted(nodes, key=chain.model.kinds.__getitem__)

    # Other chains on the same states

    def with_chain(self, chain: Chain) -> "StateSpace":
        """Return the same states with another start or condition."""
        return StateSpace(chain, self.states, self.faces, self.nodes, self.end_states)

    @lazy
    def h_transformed(self) -> "StateSpace":
        """The chain whose own chances are those under the condition: Doob's h-transform."""
        if self.chain.condition is None:
            return self
        model, start, old_weight_ids = h_transform(self.chain)
        faces = [self.faces[weight_id] for weight_id in old_weight_ids]
        return StateSpace(Chain(model, start), self.states, faces, self.nodes, self.end_states)

    def starting(self, start: State) -> "StateSpace":
        """Return the chain from another start."""
        start_weights: Mapping[State, Exact]
        if isinstance(start, Die) and start in self.nodes:  # a die may be a state itself
            start_weights = {start: 1}
        else:
            start_weights = weights(start_die(start))
        entries = [Entry(self.node_of(state), weight) for state, weight in start_weights.items()]
        chain = self.chain.starting(entries)
        if chain.condition is not None and not chain.ends:
            raise DiceError(f"the condition is impossible from {brief(start)}")
        return self.with_chain(chain)

    def stopping(self, states: Collection[State] | Callable[[State], object]) -> "StateSpace":
        """Return the chain in which a roll that lands on one of these states goes to its Stop."""
        space = self.h_transformed
        model = space.chain.model
        is_chosen = self._test_for(states)
        new_states = list(self.states)
        new_nodes = dict(self.nodes)
        new_targets = list(range(len(self.states)))
        end_states = set(self.end_states)
        for node, state in enumerate(map(_unswapped, self.states)):
            if model.kinds[node] == ROLL and is_chosen(state):
                stop = Stop(state)
                if stop not in new_nodes:
                    new_nodes[stop] = len(new_states)
                    new_states.append(stop)
                new_targets[node] = new_nodes[stop]
                end_states.add(state)
        builder = ModelBuilder.continuing(model)
        builder.redirect(new_targets)
        for _ in range(len(self.states), len(new_states)):
            builder.close_node(END)
        chain = Chain(builder.build(), space.chain.start)
        return StateSpace(chain, new_states, space.faces, new_nodes, frozenset(end_states))

    def _test_for(
        self, states: Collection[State] | Callable[[State], object]
    ) -> Callable[[State], object]:
        """Return the test of whether a state is among these. A single state may stand alone."""
        if callable(states):
            return states
        if isinstance(states, str) or not isinstance(states, Iterable):
            states = [states]
        chosen = {_unswapped(self.states[self.node_of(state)]) for state in states}
        return chosen.__contains__

    # Rewards

    def rewards(self, reward: Reward | None) -> Rewards:
        """Return the rewards of the moves that a play can make; without a function, the Gains."""
        if reward is None and self.players:
            raise DiceError(
                "the Gains are tuples, so a play has no one total; expected() gives each player's "
                "mean, and total(reward) takes a function that gives one number for each roll"
            )
        if reward is None:
            return self._gains()
        if not callable(reward):
            raise DiceError(f"reward must be a function of state and face, got {brief(reward)}")
        model = self.chain.model
        reached = self.chain.reached
        amount_ids = index_array([0]) * len(model.targets)
        amounts: dict[Exact, int] = {mpq(0): 0}
        known: dict[tuple[type, Hashable], int] = {}  # so that each value is checked once

        def amount_id(value: object) -> int:
            if not isinstance(value, Hashable):
                return amounts.setdefault(amount(value, "a reward"), len(amounts))
            key = type(value), value
            if key not in known:
                known[key] = amounts.setdefault(amount(value, "a reward"), len(amounts))
            return known[key]

        for node, state in enumerate(progress(self.states, "adding rewards", len(self.states))):
            state = _unswapped(state)
            if not reached[node] or isinstance(state, Choice):
                continue
            for move in model.graph.moves(node):
                if not reached[model.targets[move]]:
                    continue
                face = self.faces[model.weight_ids[move]]
                try:
                    amount_ids[move] = amount_id(reward(state, face))
                except Exception as error:
                    note_move(error, "reward", state, face)
                    raise
        return Rewards(amount_ids, list(amounts), [0] * len(self.chain.start))

    def _gains(self) -> Rewards:
        model = self.chain.model
        gains = [effect.gain for effect in model.effects]
        gains += [entry.effect.gain for entry in self.chain.start]
        effect_ids = model.effect_ids
        if not effect_ids:
            effect_ids = index_array([0]) * len(model.targets)
        return Rewards(effect_ids, gains, range(len(model.effects), len(gains)))

    @lazy
    def players(self) -> int:
        """The length of the Gains, if they are tuples; else 0."""
        for gain in self._gains().amounts:
            if isinstance(gain, VectorGain):
                return len(gain.amounts)
        return 0

    def gains_by_player(self) -> list[Rewards]:
        """Return the rewards of each player, where the Gains are tuples."""
        gains = self._gains()
        rows = []
        for gain in gains.amounts:
            if isinstance(gain, VectorGain) and len(gain.amounts) == self.players:
                rows.append(gain.amounts)
            elif gain == 0:
                rows.append((mpq(0),) * self.players)
            else:
                raise DiceError(
                    f"one Gain is a tuple of length {self.players}, so each must be, with a "
                    f"number for each player; got {brief(gain)}"
                )
        columns = zip(*rows, strict=True)
        return [Rewards(gains.amount_ids, column, gains.starts) for column in columns]

    @property
    def has_gains(self) -> bool:
        """Whether some move or start has a Gain that is not 0."""
        effects = [*self.chain.model.effects, *(entry.effect for entry in self.chain.start)]
        return any(effect.gain for effect in effects)

    def signed_rolls(self) -> Rewards:
        """Return the rewards of 1 for each of the first mover's rolls, and -1 for the other's."""
        mine, theirs, no_roll = range(3)
        amount_ids = index_array()
        for node, state in enumerate(self.states):
            if isinstance(_unswapped(state), Choice | Kept):
                amount_id = no_roll
            elif isinstance(state, Swap):
                amount_id = theirs
            else:
                amount_id = mine
            amount_ids.extend([amount_id] * len(self.chain.model.graph.moves(node)))
        return Rewards(amount_ids, [mpq(1), mpq(-1), mpq(0)], [no_roll] * len(self.chain.start))

    # The transition matrix

    def chances(self, node: int) -> dict[int, Rational]:
        """Return the chance of each next node, under the condition."""
        merged: dict[int, Element] = {}
        for target, weight in self.h_transformed.chain.model.row(node):
            merged[target] = merged.get(target, 0) + weight
        return self._normalized(merged)

    def _normalized(self, table: Mapping[int, Element]) -> dict[int, Rational]:
        ring = self.h_transformed.chain.ring
        total = ring.lift(sum(table.values()))
        chances = {}
        for node, weight in table.items():
            chances[node] = public(ring.exact(ring.quotient(ring.lift(weight), total)))
        return chances

    def matrix(self) -> Expression:
        """Return P[from, to], in which an end leads to itself."""
        import sympy

        limits.MATRIX.check(len(self.order), "the matrix")
        places = {node: place for place, node in enumerate(self.order)}
        matrix = sympy.zeros(len(places))
        for node, place in places.items():
            chances = self.chances(node)
            if not chances:
                matrix[place, place] = 1
            for target, chance in chances.items():
                matrix[place, places[target]] = to_sympy(chance)
        return cast(Expression, matrix)

    def diagram(self, format: str) -> str:
        """Return the states and their moves, as text."""
        limits.MATRIX.check(len(self.order), "the diagram")
        places = {node: place for place, node in enumerate(self.order)}
        chain = self.h_transformed.chain
        arrows = []
        for node, chance in self._normalized(chain.start_weights).items():
            if chance == 1:
                arrows.append((_OUTSIDE, places[node], ""))
            else:
                arrows.append((_OUTSIDE, places[node], _text(chance)))
        for node, place in places.items():
            for target, chance in self.chances(node).items():
                arrows.append((place, places[target], _text(chance)))
        names = [_text(self.states[node]) for node in places]
        ends = {places[node] for node in places if chain.model.kinds[node] == END}
        return diagram(format, names, ends, arrows)


def _text(value: object) -> str:
    if is_number(value):
        return brief(value)
    return str(value)


def _unswapped(state: State) -> State:
    if isinstance(state, Swap):
        return state.then
    return state
