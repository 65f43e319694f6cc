"""A model with turns, together with the user's names. A position is (state, rolls left, hand)."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from exactdice import limits
from exactdice.arith.inputs import is_number
from exactdice.arith.lazy import lazy
from exactdice.arith.text import brief
from exactdice.chains import Entry
from exactdice.die import Face
from exactdice.errors import DiceError
from exactdice.games.decision_space import DecisionSpace, Policy
from exactdice.games.lazy_mapping import UnknownKey
from exactdice.games.rule import Kept, State, Stop
from exactdice.games.stakes import Stakes
from exactdice.games.state_space import StateSpace
from exactdice.games.strategy import StopAt, under_policy
from exactdice.turns import unfolding
from exactdice.turns.following import followed
from exactdice.turns.model import TurnModel

_FOLLOWING_STEPS = 3  # what following the policy costs, for each sum or comparison of a turn


class TurnSpace(DecisionSpace):
    """Its `model` is the outline. The positions count as choices, under their numbers."""

    turns: TurnModel

    def __init__(
        self,
        turns: TurnModel,
        start: Sequence[Entry],
        states: Sequence[State],
        faces: Sequence[Face],
    ) -> None:
        super().__init__(turns.outline, start, states, faces)
        self.turns = turns

    @lazy
    def choice_nodes(self) -> "ChoiceNodes":
        """The node of each choice, and the number of each position."""
        return ChoiceNodes(self, self._nodes_of_choices())

    def valued_node(self, name: Hashable) -> int:
        """Return the node of a state; or else the number of a position."""
        try:
            return super().valued_node(name)
        except UnknownKey as error:
            found = self.choice_nodes.position(name)
            if isinstance(found, int):
                return found
            raise UnknownKey(f"{error}. Nor is it a position: {found}") from None

    def labels(self, node: int) -> Sequence[Hashable]:
        """Return the label of each option of a choice or a position."""
        if node < self.turns.size:
            return super().labels(node)
        turn, rolls_left, hand = self.turns.position(node)
        menu = self.turns.menu(turn)
        if rolls_left == 0:
            return list(menu.moves_of(hand))
        return list(map(menu.keeps.name, menu.keeps.parts(hand)))

    def under_policy(self, policy: Policy, stop_at: StopAt) -> StateSpace:
        """Return the chain that a policy makes of the model. Each turn is one roll in it."""
        steps = _FOLLOWING_STEPS * self.turns.steps
        limits.STEPS.check(steps, "the game under the policy", limits.FEWER_STATES)
        model, start, origins, faces = followed(self.turns, self.start, self.faces, policy)

        def only_move(node: int, side: int) -> int:
            return model.row_starts[node]

        def stop_of_origin(node: int, side: int) -> Stop:
            return stop_at(*origins[node])

        states = [self.states[origin] for origin, _ in origins]
        return under_policy(model, start, states, faces, only_move, stop_of_origin)

    def must_unfold(self, stakes: Stakes) -> bool:
        """Tell whether the game is beyond backward induction over whole turns."""
        return stakes.is_average or bool(stakes.per_roll_by_player) or self.turns.has_cycles

    def unfolded(self) -> DecisionSpace:
        """Return the same game in ordinary choices and rolls."""
        return UnfoldedSpace(self)


class ChoiceNodes(Mapping[Hashable, int]):
    """The names of the ordinary choices, and then those of the positions, which are not listed.

    The faces of a hand may be given in any order, and as a list.
    """

    def __init__(self, space: TurnSpace, ordinary: Mapping[Hashable, int]) -> None:
        self._states = space.states
        self._state_nodes = space.state_nodes
        self._turns = space.turns
        self._ordinary = ordinary

    def check_names(self) -> None:
        """Refuse a name that stands for both a choice and a position."""
        for name in self._ordinary:
            if isinstance(self.position(name), int):
                raise DiceError(
                    f"the choice {brief(name)} has the name of a decision in a Turn; "
                    "give it another with at="
                )

    def __getitem__(self, name: Hashable) -> int:
        found = self.position(name)
        if isinstance(found, int):
            return found
        try:
            return self._ordinary[name]
        except (KeyError, TypeError):
            raise UnknownKey(f"the game has no choice {brief(name)}: {found}") from None

    def position(self, name: object) -> int | str:
        """Return the number of a position; or else the reason why this is none."""
        if not isinstance(name, tuple) or len(name) != 3:
            return "a decision in a turn is named (state, rolls left, hand)"
        state, rolls_left, faces = name
        try:
            node = self._state_nodes[state]
        except (KeyError, TypeError):
            return f"the start never leads to the state {brief(state)}"
        if not self._turns.is_turn(node):
            return f"the state {brief(state)} has no Turn"
        menu = self._turns.menu(node)
        if not menu.rolls_left:
            return "a Turn of one roll, without options, has nothing to decide"
        if not is_number(rolls_left) or rolls_left not in menu.rolls_left:
            return f"the rolls that are left go from {menu.rolls_left[0]} to {menu.rolls_left[-1]}"
        hand = None
        if isinstance(faces, tuple | list):
            hand = menu.keeps.hand_of(faces)
        if hand is None:
            return f"a hand is a tuple with {menu.keeps.dice} of {brief(menu.keeps.faces)}"
        return self._turns.number_of(node, int(rolls_left), hand)

    def __iter__(self) -> Iterator[Hashable]:
        yield from self._ordinary
        yield from self.positions()

    def positions(self) -> Iterator[Hashable]:
        """Yield the names of the positions, in the order of their numbers."""
        for node in self._turns.turns:
            menu = self._turns.menu(node)
            for rolls_left in menu.rolls_left:
                for hand in menu.keeps.hands:
                    yield self._states[node], rolls_left, hand

    def __len__(self) -> int:
        return len(self._ordinary) + len(self._turns.positions)


class UnfoldedSpace(DecisionSpace):
    """The same game in ordinary choices and rolls. The nodes and positions keep their numbers."""

    def __init__(self, folded: TurnSpace) -> None:
        turns = folded.turns
        model = unfolding.unfolded(turns)
        names = [*folded.states, *folded.choice_nodes.positions()]
        for node, rolls_left, keep in unfolding.rerolls(turns):
            names.append(Kept(folded.states[node], rolls_left, turns.menu(node).keeps.name(keep)))
        super().__init__(model, folded.start, names, folded.faces)
        self.rerolls = range(turns.positions.stop, len(names))
        self._folded = folded

    def labels(self, node: int) -> Sequence[Hashable]:
        """Return the label of each option of a choice."""
        return self._folded.labels(node)

    def under_policy(self, policy: Policy, stop_at: StopAt) -> StateSpace:
        """Return the chain that a policy makes of the model. Each turn is one roll in it."""
        return self._folded.under_policy(policy, stop_at)
