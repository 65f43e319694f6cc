"""From a rule to a model, where the die of a state may be a Turn.

The search is that of `Explorer`. A turn's own moves are kept apart, in two flat arrays, since there
may be a hundred million. The explorer's model gets one move to each node that the turn leads to.
"""

from collections.abc import Callable, Hashable

from exactdice.games.decision_space import DecisionSpace
from exactdice.games.explore import Explorer
from exactdice.games.rule import Gain, Labelled, Rule, State, note_move
from exactdice.games.sides import Sides
from exactdice.games.stakes import Stakes
from exactdice.games.turn import Turn
from exactdice.games.turn_menus import MenuTable, Offer, Refused
from exactdice.games.turn_space import TurnSpace
from exactdice.linalg import index_array
from exactdice.turns import unfolding
from exactdice.turns.model import NO_TURN, TurnModel


class TurnExplorer(Explorer):
    """An Explorer that also takes turns. It cannot roll back."""

    def __init__(
        self,
        rule: Rule,
        max_states: int,
        advice: str,
        choose: Callable[[Hashable, Labelled], Labelled],
    ) -> None:
        super().__init__(rule, max_states, advice, choose)
        self._menus = MenuTable()
        self._menu_ids = index_array()
        self._row_starts = index_array([0])
        self._targets = index_array()
        self._turn_effect_ids = index_array()
        self._outline_moves = 0  # those of the model that stand for turns
        self._whole_gains: dict[int, int] = {}  # the id of the effect of such a Gain alone

    def decision_space(self, stakes: Stakes) -> DecisionSpace:
        """Find every node, and return the game with its names."""
        model = self.finished()
        if not self._menus.menus:
            plain = DecisionSpace(model, self.start, self.states, self.faces)
            plain.choice_nodes = self.choices  # which saves making them again
            return plain
        self._menus.warn_of_unused_options()
        self._pass_other_nodes()
        moves = self._row_starts, self._targets, self._turn_effect_ids
        turns = TurnModel(model, self._menus.menus, self._menu_ids, *moves)
        space = TurnSpace(turns, self.start, self.states, self.faces)
        space.choice_nodes.check_names()
        if space.must_unfold(stakes):
            self._limits.check_unfolded_moves(unfolding.count_moves(turns))
        return space

    def _count_moves(self) -> int:
        return super()._count_moves() - self._outline_moves

    def _pass_other_nodes(self) -> None:
        """Note that the nodes since the last turn are none."""
        count = self.done - len(self._menu_ids)
        self._menu_ids.extend([NO_TURN] * count)
        self._row_starts.extend([len(self._targets)] * count)

    def _take_turn(self, turn: Turn, state: State) -> Sides:
        """Find the moves of a turn. Return no faces, but the weights of its moves in the model."""
        self._pass_other_nodes()
        offer = self._menus.offer(turn, state)
        targets, effect_ids, refused = self._moves(state, offer)
        self._menu_ids.append(self._menus.menu_id(offer, refused, state))
        self._targets.fromlist(targets)
        self._turn_effect_ids.fromlist(effect_ids)
        self._limits.check_turn_moves(self.states, len(self._targets))
        self._row_starts.append(len(self._targets))

        distinct = list(set(targets))
        self.model.targets.fromlist(distinct)
        self._outline_moves += len(distinct)
        _, [weight_id] = self._sides.of_labels([None])
        return (), [weight_id] * len(distinct)

    def _moves(self, state: State, offer: Offer) -> tuple[list[int], list[int], Refused]:
        """Return the target and the effect of each face that is allowed, and the other faces.

        This is the inner loop of a large game. So it handles the usual target itself: a known
        state, perhaps in a Gain of a whole number.
        """
        step = self._rule.step
        does_pick = offer.menu.does_pick
        known_state = self.nodes.get
        known_gain = self._whole_gains.get
        targets: list[int] = []
        effect_ids: list[int] = []
        refused: list[int] = []
        for face in offer.faces:
            try:
                after = step(state, face)
            except Exception as error:
                note_move(error, "step", state, face)
                raise
            if after is None and does_pick:
                refused.append(len(targets) + len(refused))
                continue
            try:
                if type(after) is Gain and type(after.amount) is int:
                    target = known_state(after.then)
                    effect_id = known_gain(after.amount)
                else:
                    target = known_state(after)
                    effect_id = 0
            except TypeError:
                target = effect_id = None  # the general way names what is unhashable
            if target is None or effect_id is None:
                target, effect_id = self._resolved(after, state, face)
                if type(after) is Gain and type(after.amount) is int:
                    self._whole_gains[after.amount] = self._effect_with(0, after)
            targets.append(target)
            effect_ids.append(effect_id)
        return targets, effect_ids, tuple(refused)
