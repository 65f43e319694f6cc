"""The values and decisions of a game, worked out exactly as far as they have been asked for.

A small game is solved whole. In a large one, floats first rule options out, and then only the
subgame that a question depends on is solved.

Where a play has a chance of both infinities, the subgame is solved twice, with that chance counted
as minus infinity and as plus infinity. A value is undefined where the two differ.
"""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from gmpy2 import mpq

from exactdice.arith.lazy import lazy
from exactdice.arith.types import Integer
from exactdice.chains.model import PLAIN, Effect, Entry, Model
from exactdice.chains.transforms import unfolded
from exactdice.decisions.attractor import attractor
from exactdice.decisions.scaling import Objective, gain_of, scaled_game
from exactdice.decisions.subgame import MAXIMISER, NOBODY, Subgame
from exactdice.decisions.topological import SubgameSolution
from exactdice.errors import DiceError, LimitError
from exactdice.linalg import Mask
from exactdice.tuning import TUNING

if TYPE_CHECKING:
    from exactdice.decisions.action_elimination import ActionElimination

# A quotient that is not yet reduced, an infinity, or None if the value is undefined.
_StoredValue: TypeAlias = tuple[Integer, Integer] | float | None


class Undefined(DiceError):
    """The value is no number, and neither of the infinities."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "the value is undefined: the play may go on for ever with both gains and losses, so "
            "their sum has no mean"
        )


class PlayersDiffer(Exception):
    """A swap is not just a sign in this game, so it must be unfolded."""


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
        self._values: dict[int, _StoredValue] = {}  # less `never`
        self._decisions: dict[int, tuple[list[int], int]] = {}  # the best moves, and the policy's
        self._spent = 0.0  # on subgames, in nodes
        self._has_tried_whole = False

    @lazy
    def _bounds(self) -> "ActionElimination | None":
        """The options that floats leave; None in a small game."""
        if len(self._model.targets) <= TUNING.pruned_moves:
            return None
        from exactdice.decisions.action_elimination import ActionElimination

        return ActionElimination(self._game)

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

    def _solve(self, positions: Collection[int]) -> None:
        """Work out these values, and the choices that they lead to.

        Once the questions have cost as much as the whole game would, that is worked out.
        """
        if self._bounds is None:
            self._solve_subgame(Subgame.whole(self._game), None)
            return
        size = self._model.graph.size
        if self._spent > 2 * size and not self._has_tried_whole:
            self._has_tried_whole = True
            with suppress(LimitError):
                self._solve_subgame(_reduced(self._bounds, range(size)), None)
                return
        subgame = _reduced(self._bounds, positions)
        self._spent += subgame.graph.size + size / 100
        asked = set(positions)
        wanted = {node for node, position in enumerate(subgame.original_nodes) if position in asked}
        self._solve_subgame(subgame, wanted)

    def _solve_subgame(self, subgame: Subgame, wanted: Collection[int] | None) -> None:
        low = SubgameSolution(subgame, wanted, mixed_sign=-1)
        high = low
        undefined = low.undefined
        if low.is_mixed:
            if self._swaps_are_signs:
                raise PlayersDiffer
            low = SubgameSolution(subgame, None, mixed_sign=-1)
            high = SubgameSolution(subgame, None, mixed_sign=1)
            undefined = low.undefined | high.undefined | _differing_nodes(low, high)
        if wanted is None:
            wanted = range(subgame.graph.size)
        denominator = low.denominator * self._game.scale
        values: dict[int, _StoredValue] = {}
        for node in wanted:
            position = subgame.original_nodes[node]
            if node in undefined:
                values[position] = None
            elif node in low.infinite:
                values[position] = low.infinite[node]
            else:
                values[position] = low.numerators[node], denominator
        decisions = self._new_decisions(subgame, low, high, undefined)
        # All at once: parts of two policies may lead to each other for ever, though neither stalls.
        self._decisions.update(decisions)
        self._values.update(values)

    def _new_decisions(
        self, subgame: Subgame, low: SubgameSolution, high: SubgameSolution, undefined: set[int]
    ) -> dict[int, tuple[list[int], int]]:
        """Return the choices that were still open. Each owner reckons with the worse solution."""
        original_moves = subgame.original_moves
        targets = subgame.graph.targets
        decisions = {}
        for node in low.best:
            position = subgame.original_nodes[node]
            if position in self._decisions:
                continue
            if subgame.owners[node] == MAXIMISER:
                cautious = low
            else:
                cautious = high
            best = []
            if node not in undefined:
                for move in cautious.best[node]:
                    if targets[move] not in undefined:
                        best.append(original_moves[move])
            decisions[position] = best, original_moves[cautious.policy[node]]
        return decisions

    def _known_value(self, position: int) -> mpq | float:
        """Return a value that has been worked out, less `never`."""
        stored = self._values[position]
        if stored is None:
            raise Undefined
        value: mpq | float
        if isinstance(stored, float):
            value = stored
        else:
            value = mpq(*stored)
        if self._bounds is not None:
            self._bounds.check(position, value)
        return value

    def _worths(self, moves: list[tuple[int, Effect]]) -> list[mpq | float]:
        """Return what these (target, effect) are worth to the one who makes the move."""
        lacking = {target for target, _ in moves} - self._values.keys()
        if lacking:
            self._solve(lacking)
        worths = []
        for target, effect in moves:
            worth = self._known_value(target)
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
        if self._bounds is None:
            return False
        errors = self._bounds.errors
        if everywhere:
            return bool(errors.max() < math.inf)
        return all(errors[entry.node] < math.inf for entry in self._start)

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
        first_move = self._model.row_starts[position]
        if position not in self._decisions:
            bounds = self._bounds
            if bounds is not None and 0 < bounds.errors[position] < math.inf:
                live = bounds.live_moves(position)
                if self._are_alike(live):
                    return Decision([move - first_move for move in live], live[0] - first_move)
            self._solve([position])
        best, policy = self._decisions[position]
        best_actions = set(map(self._action, best))
        moves = self._model.graph.moves(position)
        places = [move - first_move for move in moves if self._action(move) in best_actions]
        return Decision(places, policy - first_move)

    def _action(self, move: int) -> tuple[int, int]:
        """Return what a move does: its target and its effect."""
        return self._model.targets[move], self._model.effect_id(move)

    def _are_alike(self, moves: list[int]) -> bool:
        return len(moves) == 1 or len(set(map(self._action, moves))) == 1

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
        bounds = self._bounds
        if bounds is None:
            if not self._values:
                self._solve(())
            return
        undecided = set(bounds.undecided()) - self._decisions.keys()
        if undecided and not everywhere:
            met = _reduced(bounds, [entry.node for entry in self._start])
            undecided &= set(met.original_nodes)
        undecided = {node for node in undecided if not self._are_alike(bounds.live_moves(node))}
        if undecided:
            self._solve(undecided)


def _reduced(bounds: "ActionElimination", wanted: Collection[int]) -> Subgame:
    from exactdice.decisions.reduction import reduced_subgame  # which needs numpy

    return reduced_subgame(bounds, wanted)


def _differing_nodes(low: SubgameSolution, high: SubgameSolution) -> set[int]:
    """Return the nodes whose values differ, in two solutions that have all values."""
    nodes = set()
    for node, (first, second) in enumerate(zip(low.numerators, high.numerators, strict=True)):
        is_equal = first * high.denominator == second * low.denominator
        if not is_equal or low.infinite.get(node) != high.infinite.get(node):
            nodes.add(node)
    return nodes
