"""The values and decisions of a game, worked out exactly as far as they have been asked for.

A small game is solved whole. In a large one, or one with long fractions, floats first rule options
out. Then only the subgame that a question depends on is solved.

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
from exactdice.decisions.subgame import MAXIMISER, ScaledGame, Subgame
from exactdice.decisions.topological import SubgameSolution
from exactdice.errors import DiceError, LimitError

if TYPE_CHECKING:
    from exactdice.decisions.action_elimination import ActionElimination

# A quotient that is not yet reduced, an infinity, or None if the value is undefined.
_StoredValue: TypeAlias = tuple[Integer, Integer] | float | None

# What a move does: its target, and the id of its effect.
Action: TypeAlias = tuple[int, int]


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


class BestActions(NamedTuple):
    """What the best options of a choice do, and the one to take."""

    best: set[Action]
    policy: Action


class LazySolution:
    """What has been worked out so far. Its values are less `never`, and without the scale."""

    def __init__(self, game: ScaledGame, *, is_large: bool, swaps_are_signs: bool) -> None:
        self._game = game
        self._model = game.model
        self._is_large = is_large
        self._swaps_are_signs = swaps_are_signs
        self._values: dict[int, _StoredValue] = {}
        self._decisions: dict[int, tuple[list[int], int]] = {}  # the best moves, and the policy's
        self._spent = 0.0  # on subgames, in nodes
        self._has_tried_whole = False

    @lazy
    def _bounds(self) -> "ActionElimination | None":
        """The options that floats leave; None in a small game."""
        if not self._is_large:
            return None
        from exactdice.decisions.action_elimination import ActionElimination

        return ActionElimination(self._game)

    def _solve(self, nodes: Collection[int]) -> None:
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
                self._solve_subgame(_live_subgame(self._bounds, range(size)), None)
                return
        subgame = _live_subgame(self._bounds, nodes)
        self._spent += subgame.graph.size + size / 100
        subgame = _contracted(self._bounds, subgame, nodes)
        self._solve_subgame(subgame, _places(subgame, nodes))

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
            original = subgame.original_nodes[node]
            if node in undefined:
                values[original] = None
            elif node in low.infinite:
                values[original] = low.infinite[node]
            else:
                values[original] = low.numerators[node], denominator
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
            original = subgame.original_nodes[node]
            if original in self._decisions:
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
            decisions[original] = best, original_moves[cautious.policy[node]]
        return decisions

    def _known_value(self, node: int) -> mpq | float:
        """Return a value that has been worked out."""
        stored = self._values[node]
        if stored is None:
            raise Undefined
        value: mpq | float
        if isinstance(stored, float):
            value = stored
        else:
            value = mpq(*stored)
        if self._bounds is not None:
            self._bounds.check(node, value)
        return value

    def values(self, nodes: Sequence[int]) -> list[mpq | float]:
        """Return the values of some nodes, or raise Undefined."""
        lacking = set(nodes) - self._values.keys()
        if lacking:
            self._solve(lacking)
        return list(map(self._known_value, nodes))

    def is_proved_finite(self, nodes: Sequence[int] | None) -> bool:
        """Tell whether floats have shown that these values are numbers. None asks about all."""
        if self._bounds is None:
            return False
        errors = self._bounds.errors
        if nodes is None:
            return bool(errors.max() < math.inf)
        return all(errors[node] < math.inf for node in nodes)

    def best_actions(self, choice: int) -> BestActions:
        """Return the decision at a choice. Where its value is undefined, no option is best."""
        if choice not in self._decisions:
            bounds = self._bounds
            if bounds is not None and 0 < bounds.errors[choice] < math.inf:
                live = self._actions(bounds.live_moves(choice))
                if len(live) == 1:
                    return BestActions(live, min(live))
            self._solve([choice])
        best, policy = self._decisions[choice]
        return BestActions(self._actions(best), min(self._actions([policy])))

    def _actions(self, moves: list[int]) -> set[Action]:
        model = self._model
        return {(model.targets[move], model.effect_id(move)) for move in moves}

    def prepare(self, start: Sequence[int] | None) -> None:
        """Work out the choices that floats left open: those that a start meets, or else all."""
        bounds = self._bounds
        if bounds is None:
            if not self._values:
                self._solve(())
            return
        undecided = set(bounds.undecided()) - self._decisions.keys()
        if undecided and start is not None:
            undecided &= set(_live_subgame(bounds, start).original_nodes)
        undecided = {node for node in undecided if len(self._actions(bounds.live_moves(node))) > 1}
        if undecided:
            self._solve(undecided)


def _live_subgame(bounds: "ActionElimination", wanted: Collection[int]) -> Subgame:
    from exactdice.decisions.live_moves import live_subgame  # which needs numpy

    return live_subgame(bounds, wanted)


def _contracted(bounds: "ActionElimination", subgame: Subgame, wanted: Collection[int]) -> Subgame:
    from exactdice.decisions.stretches import contracted  # which only large games need

    is_left = bounds.is_left(subgame.original_nodes).tolist()
    return contracted(subgame, _places(subgame, wanted), is_left)


def _places(subgame: Subgame, nodes: Collection[int]) -> set[int]:
    """Return where some nodes of the whole game lie in a subgame."""
    asked = set(nodes)
    return {place for place, node in enumerate(subgame.original_nodes) if node in asked}


def _differing_nodes(low: SubgameSolution, high: SubgameSolution) -> set[int]:
    """Return the nodes whose values differ, in two solutions that have all values."""
    nodes = set()
    for node, (first, second) in enumerate(zip(low.numerators, high.numerators, strict=True)):
        is_equal = first * high.denominator == second * low.denominator
        if not is_equal or low.infinite.get(node) != high.infinite.get(node):
            nodes.add(node)
    return nodes
