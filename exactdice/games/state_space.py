"""A chain together with the user's names for its nodes and moves."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import public, to_sympy
from exactdice.arith.inputs import amount, is_number
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.arith.rings import Element
from exactdice.arith.text import brief
from exactdice.arith.types import Exact, Expression
from exactdice.chains import (
    END,
    ROLL,
    Chain,
    Entry,
    Model,
    ModelBuilder,
    Rewards,
    h_transform,
    induced_chain,
)
from exactdice.die import Die, Face, number, weights
from exactdice.display import diagram
from exactdice.errors import DiceError
from exactdice.games.rule import Choice, State, Stop, Swap, note_move, start_die
from exactdice.linalg import index_array
from exactdice.storing import Stored, stored_as

Reward: TypeAlias = Callable[[State, Face], Any]


@stored_as("board")
class StateSpace(Stored):
    """Node i is states[i], and the code c rolls faces[c].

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
        self.chain, self.states, self.faces = chain, states, faces
        self.end_states = end_states
        self.nodes = {state: node for node, state in enumerate(states)} if nodes is None else nodes

    def _recipe(self) -> tuple[Any, ...]:
        return StateSpace, self.chain, self.states, self.faces, None, self.end_states

    def with_chain(self, chain: Chain) -> "StateSpace":
        """Return the board with another start or condition."""
        return StateSpace(chain, self.states, self.faces, self.nodes, self.end_states)

    def outcomes(self, ends: Iterable[int]) -> list[Hashable]:
        """Return the outcomes of these ends."""
        return [self.states[end].outcome for end in ends]

    def named(self, table: Mapping[int, Element]) -> dict[State, Element]:
        """Return a table over nodes by their states, in the order of `order`."""
        kinds = self.chain.model.kinds
        return {self.states[i]: table[i] for i in sorted(table, key=lambda i: (kinds[i], i))}

    @lazy
    def order(self) -> list[int]:
        """The nodes that roll, and then the ends; under a condition, those that it allows."""
        chain = self.chain
        allowed = (
            chain.model.graph.leading_to(chain.condition) if chain.condition is not None else None
        )
        nodes = (i for i in range(len(self.states)) if allowed is None or allowed[i])
        return sorted(nodes, key=chain.model.kinds.__getitem__)

    @lazy
    def sure(self) -> "StateSpace":
        """The board whose chances are those under the condition, so that it needs none."""
        if self.chain.condition is None:
            return self
        model, start, origins = h_transform(self.chain)
        faces = [self.faces[code] for code in origins]
        return StateSpace(Chain(model, start), self.states, faces, self.nodes, self.end_states)

    def node_of(self, state: State) -> int:
        """Return the node of a state. One that cannot be left may stand for its Stop."""
        try:
            return self.nodes[state] if state in self.nodes else self.nodes[Stop(state)]
        except (KeyError, TypeError):
            known = ", ".join(map(brief, self.states[:6])) + ", ..." * (len(self.states) > 6)
            raise DiceError(
                f"{brief(state)} is not a state of this game, which has {known}"
            ) from None

    def starting(self, start: State) -> "StateSpace":
        """Return the board from another start."""
        is_state = isinstance(start, Die) and start in self.nodes
        table = {start: 1} if is_state else weights(start_die(start))
        chain = self.chain.starting([Entry(self.node_of(x), w) for x, w in table.items()])
        if chain.condition is not None and not chain.ends:
            raise DiceError(f"the condition is impossible from {brief(start)}")
        return self.with_chain(chain)

    def stopping(self, states: Collection[State] | Callable[[State], object]) -> "StateSpace":
        """Return the board on which a roll that lands on these states stops there."""
        board = self.sure
        model, plain = board.chain.model, list(map(_plain, self.states))
        if not callable(states):
            is_one = isinstance(states, str) or not isinstance(states, Iterable)
            chosen = {plain[self.node_of(state)] for state in ([states] if is_one else states)}
            states = chosen.__contains__
        names, nodes, targets = list(self.states), dict(self.nodes), list(range(len(plain)))
        end_states = set(self.end_states)
        for node, state in enumerate(plain):
            if model.kinds[node] == ROLL and states(state):
                end_states.add(state)
                targets[node] = nodes.setdefault(Stop(state), len(names))
                names += [Stop(state)] * (targets[node] == len(names))
        builder = ModelBuilder.continuing(model)
        builder.redirect(targets)
        for _ in range(len(plain), len(names)):
            builder.close_node(END)
        chain = Chain(builder.build(), board.chain.start)
        return StateSpace(chain, names, board.faces, nodes, frozenset(end_states))

    def rewards(self, reward: Reward | None) -> Rewards:
        """Return the rewards of the moves that a play can make; without a function, the Gains."""
        chain, model = self.chain, self.chain.model
        if reward is None:
            gains = [effect.gain for effect in (*model.effects, *(e.effect for e in chain.start))]
            effect_ids = model.effect_ids or index_array([0]) * len(model.targets)
            return Rewards(effect_ids, gains, range(len(model.effects), len(gains)))
        if not callable(reward):
            raise DiceError(f"reward must be a function of state and face, got {brief(reward)}")
        weight_ids, amounts, reached = (
            index_array([0]) * len(model.targets),
            {mpq(0): 0},
            chain.reached,
        )
        known: dict[tuple[type, Any], int] = {}
        for node, state in enumerate(progress(self.states, "adding rewards", len(self.states))):
            if not reached[node] or isinstance(state := _plain(state), Choice):
                continue
            for move in model.graph.moves(node):
                if reached[model.targets[move]]:
                    face = self.faces[model.weight_ids[move]]
                    try:
                        value = reward(state, face)
                        key = type(value), value if isinstance(value, Hashable) else None
                        if key not in known:
                            known[key] = amounts.setdefault(amount(value, "a reward"), len(amounts))
                    except Exception as error:
                        note_move(error, "reward", state, face)
                        raise
                    weight_ids[move] = known[key]
        return Rewards(weight_ids, list(amounts), [0] * len(chain.start))

    def signed_rolls(self) -> Rewards:
        """Return the rewards of 1 for each of the first mover's rolls, and -1 for the other's."""
        mine, theirs, no_roll = range(3)
        weight_ids = index_array()
        for node, state in enumerate(self.states):
            if isinstance(_plain(state), Choice):
                code = no_roll
            elif isinstance(state, Swap):
                code = theirs
            else:
                code = mine
            weight_ids.extend([code] * len(self.chain.model.graph.moves(node)))
        return Rewards(weight_ids, [mpq(1), mpq(-1), mpq(0)], [no_roll] * len(self.chain.start))

    def chances(self, node: int) -> dict[int, Exact]:
        """Return the chance of each next node, under the condition."""
        ring, merged = self.sure.chain.ring, dict[Any, Any]()
        for target, weight in self.sure.chain.model.row(node):
            merged[target] = merged.get(target, 0) + weight
        total = ring.lift(sum(merged.values()))
        return {
            j: public(ring.exact(ring.quotient(ring.lift(w), total))) for j, w in merged.items()
        }

    def matrix(self) -> Expression:
        """Return P[from, to], in which an end leads to itself."""
        import sympy

        limits.MATRIX.check(len(self.order), "the matrix")
        places, matrix = (
            {node: k for k, node in enumerate(self.order)},
            sympy.zeros(len(self.order)),
        )
        for node, place in places.items():
            for target, chance in (self.chances(node) or {node: 1}).items():
                matrix[place, places[target]] = to_sympy(chance)
        return matrix

    def diagram(self, format: str) -> str:
        """Return the states and their moves, as text."""
        limits.MATRIX.check(len(self.order), "the diagram")
        places, chain = {node: k for k, node in enumerate(self.order)}, self.sure.chain
        ring, total = chain.ring, sum(chain.start_weights.values())
        firsts = {
            i: public(ring.exact(ring.quotient(w, total))) for i, w in chain.start_weights.items()
        }
        arrows = [(-1, places[node], "" if p == 1 else _text(p)) for node, p in firsts.items()]
        arrows += [
            (places[i], places[j], _text(p)) for i in places for j, p in self.chances(i).items()
        ]
        ends = {places[node] for node in places if chain.model.kinds[node] == END}
        return diagram(format, [_text(self.states[node]) for node in places], ends, arrows)


def _text(value: object) -> str:
    return brief(value) if is_number(value) else str(value)


def _plain(state: State) -> State:
    return state.then if isinstance(state, Swap) else state


def payoff(stop: Stop) -> Exact:
    """Return the number that a Stop pays."""
    if stop.outcome is None:
        return 0
    try:
        return number(public(amount(stop.outcome, "an outcome")))
    except DiceError as error:
        raise DiceError(
            f"in a game with choices or swaps, {error}; {stop} pays no number"
        ) from None


def under_policy(
    model: Model,
    start: Sequence[Entry],
    states: Sequence[State],
    faces: Sequence[Face],
    choose: Callable[[int, int], int],
    *,
    pays: bool,
) -> StateSpace:
    """Return the board without choices and swaps.

    If it `pays`, ends are the first mover's payoffs.
    """

    def end(node: int, side: int) -> Stop:
        stop: Stop = states[node]
        return stop if not pays else Stop(1 - payoff(stop) if side else payoff(stop))

    new, entries, origins = induced_chain(model, start, choose, end)
    names: list[Any] = []
    for node, side in (divmod(origin, 2) for origin in origins):
        if model.kinds[node] == END:
            names.append(end(node, side))
        else:
            state = states[node] if model.kinds[node] == ROLL else Choice({}, at=states[node])
            names.append(Swap(state) if side else state)
    return StateSpace(Chain(new, entries), names, [*faces, None])
