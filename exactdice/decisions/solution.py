"""The values and decisions at the nodes of a model, from those of the game that is solved.

Between the two, the model may be unfolded, so that each node stands once for each player. Then it
is put in whole numbers, and a large one is reduced to its `quotient`.
"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gmpy2 import mpq

from exactdice.arith.lazy import lazy
from exactdice.chains.model import PLAIN, Effect, Entry, Model
from exactdice.chains.transforms import unfolded
from exactdice.decisions.attractor import attractor
from exactdice.decisions.lazy_solution import Action, LazySolution, Undefined
from exactdice.decisions.scaling import Objective, gain_of, is_large, scaled_game
from exactdice.decisions.subgame import NOBODY
from exactdice.linalg import Mask

if TYPE_CHECKING:
    from exactdice.decisions.quotient import Quotient


class Decision(NamedTuple):
    """The places of a choice's best options, and of the one to take.

    Where the value is undefined, none is best, and the policy secures as much as its owner can.
    """

    best: list[int]
    policy: int


def has_swaps(model: Model, start: Sequence[Entry]) -> bool:
    """Tell whether a move or a start swaps the players."""
    effects = model.effects + [entry.effect for entry in start]
    return any(effect.swaps for effect in effects)


class _Solved(NamedTuple):
    """Position i has the value of node stand_ins[i] of the game that is solved."""

    solution: LazySolution
    stand_ins: Sequence[int]
    quotient: "Quotient | None"


class Solution:
    """What has been worked out so far, with the players alike, or unfolded to tell them apart.

    The public methods take the nodes of the model as it was given. The others take positions,
    which are the nodes after any unfolding.
    """

    def __init__(
        self, model: Model, start: Sequence[Entry], objective: Objective, *, is_unfolded: bool
    ) -> None:
        self.is_unfolded = is_unfolded
        self._swaps_are_signs = has_swaps(model, start) and not is_unfolded
        if is_unfolded:
            model, start = unfolded(model, start)
        self._model = model
        self._start = start
        self._never = objective.never
        self._game = scaled_game(model, objective, is_unfolded=is_unfolded)

    @lazy
    def _solved(self) -> _Solved:
        game = self._game
        stand_ins: Sequence[int] = range(self._model.graph.size)
        quotient = None
        # Floats go by the size before the reduction: their hints repay even a small quotient.
        uses_floats = is_large(self._model)
        if uses_floats:
            from exactdice.decisions.quotient import quotient_of  # which needs numpy

            quotient = quotient_of(game)
        if quotient is not None:
            game = quotient.game
            stand_ins = quotient.stand_ins
        solution = LazySolution(game, is_large=uses_floats, swaps_are_signs=self._swaps_are_signs)
        return _Solved(solution, stand_ins, quotient)

    @lazy
    def _start_stand_ins(self) -> list[int]:
        return [self._solved.stand_ins[entry.node] for entry in self._start]

    @lazy
    def _reached(self) -> Mask:
        return self._model.graph.reach(entry.node for entry in self._start)

    def _usual_side(self, node: int) -> int:
        """Return a side on which the play can come to a node, the first mover's if it can."""
        if self.is_unfolded and not self._reached[2 * node]:
            return 1
        return 0

    def _position(self, node: int, side: int) -> int:
        if self.is_unfolded:
            return 2 * node + side
        return node

    def _worths(self, moves: list[tuple[int, Effect]]) -> list[mpq | float]:
        """Return what these (target, effect) are worth to the one who makes the move."""
        solution, stand_ins, _ = self._solved
        values = solution.values([stand_ins[target] for target, _ in moves])
        worths = []
        for worth, (_, effect) in zip(values, moves, strict=True):
            if not isinstance(worth, float):
                worth += self._never
            if effect.swaps:
                worth = 1 - worth
            if not isinstance(worth, float):
                worth += gain_of(effect)
            worths.append(worth)
        return worths

    def value(self) -> mpq | float:
        """Return the value of the start."""
        worths = self._worths([(entry.node, entry.effect) for entry in self._start])
        infinities = set()
        weighted = mpq(0)
        total = 0
        for entry, worth in zip(self._start, worths, strict=True):
            if isinstance(worth, float):
                infinities.add(worth)
            else:
                weighted += int(entry.weight) * worth
                total += int(entry.weight)
        if len(infinities) > 1:
            raise Undefined
        if infinities:
            return infinities.pop()
        return weighted / total

    def value_at(self, node: int) -> mpq | float:
        """Return the value of a node, to the one who moves there."""
        side = self._usual_side(node)
        [worth] = self._worths([(self._position(node, side), PLAIN)])
        if side:
            return 1 - worth
        return worth

    def is_proved_finite(self, everywhere: bool) -> bool:
        """Tell whether floats have shown that the start's value, or every value, is a number."""
        if everywhere:
            return self._solved.solution.is_proved_finite(None)
        return self._solved.solution.is_proved_finite(self._start_stand_ins)

    def values(self, node: int) -> list[mpq | float]:
        """Return the value of each option of a choice, to the one who makes it."""
        model = self._model
        side = self._usual_side(node)
        moves = model.graph.moves(self._position(node, side))
        worths = self._worths([(model.targets[move], model.effect(move)) for move in moves])
        if side:
            return [1 - worth for worth in worths]
        return worths

    def decision(self, node: int, side: int | None) -> Decision:
        """Return the decision at a choice; without a side, on the usual one."""
        if side is None:
            side = self._usual_side(node)
        position = self._position(node, side)
        moves = self._model.graph.moves(position)
        solution, stand_ins, quotient = self._solved
        if quotient is not None:
            obvious = quotient.obvious_option(position)
            if obvious is not None:
                return Decision(list(range(len(moves))), obvious)
        best, policy = solution.best_actions(stand_ins[position])
        actions = list(map(self._action, moves))
        places = [place for place, action in enumerate(actions) if action in best]
        return Decision(places, actions.index(policy))

    def _action(self, move: int) -> Action:
        """Return what a move does in the game that is solved."""
        return self._solved.stand_ins[self._model.targets[move]], self._model.effect_id(move)

    def is_shared(self, node: int) -> bool:
        """Tell whether the players are told apart, and both can come to a node."""
        if not self.is_unfolded:
            return False
        return bool(self._reached[2 * node] and self._reached[2 * node + 1])

    @lazy
    def _can_always_leave(self) -> Collection[int]:
        """The positions from which the play can leave their component, whatever is chosen."""
        graph = self._model.graph
        labels = graph.condensation.labels
        outside = graph.size
        options: list[list[int]] = []
        for position, label in enumerate(labels):
            targets = list(graph.row(position))
            for place, target in enumerate(targets):
                if labels[target] != label:
                    targets[place] = outside
            options.append(targets)
        options.append([])
        owners = self._game.owners
        kinds = self._model.kinds
        choices = [position for position, kind in enumerate(kinds) if owners[kind] != NOBODY]
        return attractor(options, [outside], needs_all=choices)

    def may_take(self, node: int, side: int, place: int) -> bool:
        """Tell whether an option surely earns the value, if it is taken in place of the policy's.

        To be among the best is not enough, since going round for ever keeps the value too. But
        after an option into `_can_always_leave`, the play can leave the component whatever is
        chosen later. So however many choices are changed in this way, it surely meets them only
        finitely often, each time keeps its mean value, and from then on follows the policy. An
        infinite value is not kept like that.
        """
        decision = self.decision(node, side)
        if place not in decision.best:
            return False
        model = self._model
        position = self._position(node, side)
        first_move = model.row_starts[position]
        if self._action(first_move + place) == self._action(first_move + decision.policy):
            return True
        target = model.targets[first_move + place]
        labels = model.graph.condensation.labels
        if labels[target] != labels[position]:
            return True
        [value] = self._worths([(position, PLAIN)])
        return target in self._can_always_leave and not isinstance(value, float)

    def prepare(self, everywhere: bool) -> None:
        """Work out the choices that floats left open: all, or those that the start meets."""
        if everywhere:
            self._solved.solution.prepare(None)
        else:
            self._solved.solution.prepare(self._start_stand_ins)
