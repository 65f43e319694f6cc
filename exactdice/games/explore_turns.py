"""From a rule to a model, where the die of a state may be a Turn.

The search is that of `Explorer`. A turn's own moves are kept apart, in two flat arrays, since there
may be a hundred million. The explorer's model gets one move to each node that the turn leads to.
"""

from collections.abc import Callable, Hashable

from exactdice.arith.lazy import lazy
from exactdice.die import Face
from exactdice.errors import warn
from exactdice.games.decision_space import DecisionSpace
from exactdice.games.explore import Explorer
from exactdice.games.rule import Gain, Labelled, Rule, State, Target, note_move
from exactdice.games.sides import Sides
from exactdice.games.stakes import Stakes
from exactdice.games.turn import Turn
from exactdice.games.turn_menus import MenuTable, Offer, Refused
from exactdice.games.turn_space import TurnSpace
from exactdice.linalg import index_array
from exactdice.turns import unfolding
from exactdice.turns.model import NO_TURN, TurnModel, move_array

_UNKNOWN = -1
_EXACT_IN_FLOATS = 2**53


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
        self._targets = move_array()
        self._turn_effect_ids = move_array()
        self._outline_moves = 0  # those of the model that stand for turns
        self._whole_gains: dict[object, int] = {}  # the id of the effect of such a Gain alone

    def decision_space(self, stakes: Stakes) -> DecisionSpace:
        """Find every node, and return the game with its names."""
        model = self.finished()
        if Turn in map(type, self.states):
            warn("a Turn is taken as a state; to play it, pass it as die=, or let that return it")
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

    @lazy
    def _outline_weight_id(self) -> int:
        """The id of the weight 1, without a face."""
        _, [weight_id] = self._sides.of_labels([None])
        return weight_id

    def _count_moves(self) -> int:
        return super()._count_moves() - self._outline_moves

    def _pass_other_nodes(self) -> None:
        """Note that the nodes since the last turn are none."""
        count = self.done - len(self._menu_ids)
        if count:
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
        return (), index_array([self._outline_weight_id] * len(distinct))

    def _moves(self, state: State, offer: Offer) -> tuple[list[int], list[int], Refused]:
        """Return the target and the effect of each face that is allowed, and the other faces.

        This is the inner loop of a large game. So it handles the usual target itself: a known
        state, perhaps in a Gain of a known whole number.
        """
        step = self._rule.step
        does_pick = offer.menu.does_pick
        nodes = self.nodes
        whole_gains = self._whole_gains
        targets: list[int] = []
        effect_ids: list[int] = []
        refused: list[int] = []
        for face in offer.faces:
            try:
                after = step(state, face)
            except Exception as error:
                note_move(error, "step", state, face)
                raise
            try:
                if type(after) is Gain:
                    effect_id = whole_gains[after.amount]
                    target = nodes[after.then]
                elif after is None and does_pick:
                    refused.append(len(targets) + len(refused))
                    continue
                else:
                    effect_id = 0
                    target = nodes[after]
            except (KeyError, TypeError):
                target = _UNKNOWN
            if target == _UNKNOWN:
                target, effect_id = self._general_move(after, state, face)
            targets.append(target)
            effect_ids.append(effect_id)
        return targets, effect_ids, tuple(refused)

    def _general_move(self, after: Target, state: State, face: Face) -> tuple[int, int]:
        """Return the node of any target and the id of its effect. Remember a whole Gain.

        The amount 2.0 will find the entry of 2, which is right. But a float past 2**53 may be
        rounded, and must go on to be refused. So no amount that large is remembered.
        """
        move = self._resolved(after, state, face)
        is_whole_gain = type(after) is Gain and type(after.amount) is int
        if is_whole_gain and abs(after.amount) < _EXACT_IN_FLOATS:
            self._whole_gains[after.amount] = self._effect_with(0, after)
        return move
