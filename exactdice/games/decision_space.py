"""A model with choices, together with the user's names for its nodes and moves."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from exactdice.arith.lazy import lazy
from exactdice.chains import END, ROLL, Entry, Model
from exactdice.die import Face
from exactdice.games.lazy_mapping import node_named
from exactdice.games.rule import State, Stop
from exactdice.games.state_space import StateSpace
from exactdice.games.strategy import StopAt, under_policy

if TYPE_CHECKING:
    from exactdice.turns.model import TurnModel

# The place of the option that is taken at a node, on a side. The side is 1 after an odd number of
# swaps, and else 0.
Policy: TypeAlias = Callable[[int, int], int]


class DecisionSpace:
    """Node i is states[i]: a state, a Stop, or the name of a choice.

    A move with the weight id k has the face or the label faces[k].
    """

    # The rolls that belong to an earlier one, as in a Turn. They earn no `per_roll`.
    rerolls = range(0)
    turns: "TurnModel | None" = None  # if some rolls of the model only stand for turns

    def __init__(
        self, model: Model, start: Sequence[Entry], states: Sequence[State], faces: Sequence[Face]
    ) -> None:
        self.model = model
        self.start = start
        self.states = states
        self.faces = faces

    @lazy
    def state_nodes(self) -> Mapping[Hashable, int]:
        """The node of each state."""
        nodes = {}
        for node, kind in enumerate(self.model.kinds):
            if kind == ROLL and node not in self.rerolls:
                nodes[self.states[node]] = node
        return nodes

    @lazy
    def choice_nodes(self) -> Mapping[Hashable, int]:
        """The node of each choice."""
        return self._nodes_of_choices()

    def _nodes_of_choices(self) -> dict[Hashable, int]:
        nodes = {}
        for node, kind in enumerate(self.model.kinds):
            if kind not in (ROLL, END):
                nodes[self.states[node]] = node
        return nodes

    def valued_node(self, name: Hashable) -> int:
        """Return the node whose value is asked for under a name."""
        return node_named(self.state_nodes, name, "state")

    def labels(self, node: int) -> Sequence[Hashable]:
        """Return the label of each option of a choice."""
        model = self.model
        return [self.faces[model.weight_ids[move]] for move in model.graph.moves(node)]

    def under_policy(self, policy: Policy, stop_at: StopAt) -> StateSpace:
        """Return the chain that a policy makes of the model."""

        def move(node: int, side: int) -> int:
            return self.model.row_starts[node] + policy(node, side)

        names = self._names_in_chain()
        return under_policy(self.model, self.start, names, self.faces, move, stop_at)

    def _names_in_chain(self) -> Sequence[State]:
        return self.states

    def unfolded(self) -> "DecisionSpace":
        """Return the same game in ordinary choices and rolls."""
        return self

    def with_model(self, model: Model, start: Sequence[Entry]) -> "DecisionSpace":
        """Return the names on another model, which may have one more end. It has no faces."""
        names = [*self._names_in_chain(), Stop()]
        return DecisionSpace(model, start, names, [None] * len(model.weights))


class ActionSpace(DecisionSpace):
    """A Markov decision process from arrays. Its states choose, and its actions roll."""

    @lazy
    def state_nodes(self) -> Mapping[Hashable, int]:
        """The node of each state. With a horizon, each has an end, where no step is left."""
        nodes = dict(self.choice_nodes)
        for state, end in enumerate(self.model.ends):
            nodes[0, state] = end
        return nodes

    def _names_in_chain(self) -> Sequence[State]:
        """Name each action for its state, since a policy leaves only one."""
        names = list(self.states)
        for node, kind in enumerate(self.model.kinds):
            if kind == ROLL:
                names[node] = _without_action(names[node])
        return names


def _without_action(name: tuple[int, ...]) -> State:
    """Return the state of (state, action), or the pair of (steps left, state, action)."""
    if len(name) == 2:
        return name[0]
    return name[:-1]
