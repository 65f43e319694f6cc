"""The answers about a game with turns and without cycles, for one player or two.

Only the value of each state is kept. The advice for a position comes from the values of the states
that its turn can lead to, by working out that one turn again.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeVar

from gmpy2 import mpq

from exactdice.arith.convert import public
from exactdice.chains import FIRST
from exactdice.decisions.scaling import gain_of
from exactdice.games.adviser import Adviser
from exactdice.games.rule import Stop
from exactdice.games.stakes import Stakes, check_player
from exactdice.games.strategy import paying_stop
from exactdice.games.turn_space import TurnSpace
from exactdice.games.zero_sum import checked_payoffs
from exactdice.reals import Real
from exactdice.turns.induction import Induction

N = TypeVar("N", mpq, Real)


class _SolvedTurn(NamedTuple):
    """What the moves of a turn are worth, and its keeps with 1, 2, ... rolls left."""

    node: int
    worths: list[mpq]
    stages: list[list[mpq]]


class TurnAdviser(Adviser):
    """No play is endless, so every best option earns the value, and the policy takes the first."""

    space: TurnSpace

    def __init__(self, space: TurnSpace, stakes: Stakes) -> None:
        self.space = space
        check_player(max(menu.player for menu in space.turns.menus), players=None)
        values = list(map(checked_payoffs(space).get, range(space.turns.size)))
        self.induction = Induction(
            space.turns, values, stakes.per_roll, stakes.discount, stakes.minimize
        )
        self._last_turn: _SolvedTurn | None = None

    def solution(self) -> list[mpq | None]:
        """Return the exact value of each node, as far as it is known."""
        return self.induction.values

    def take_over(self, solution: list[mpq | None] | None) -> None:
        """Go on from those values."""
        if solution is not None:
            self.induction.values = solution

    def value(self) -> Fraction:
        """Return the value of the start."""
        self.induction.solve([entry.node for entry in self.space.start])
        return public(self._mean_at_start(self.induction.value_at))

    def certified_value(self) -> Real:
        """Return the value of the start, without its fraction where that is faster."""
        return self._mean_at_start(self.certified_value_at)

    def _mean_at_start(self, value_at: Callable[[int], N]) -> N:
        total = sum(int(entry.weight) for entry in self.space.start)
        terms = []
        for node, weight, effect in self.space.start:
            worth = value_at(node)
            if effect.swaps:
                worth = 1 - worth
            terms.append((worth + gain_of(effect)) * mpq(int(weight), total))
        return sum(terms[1:], terms[0])

    def value_at(self, node: int) -> Fraction:
        """Return the value of a state, to the player who rolls there."""
        return public(self.induction.value_at(node))

    def certified_value_at(self, node: int) -> Real:
        """Return the value of a state, without its fraction where that is faster."""
        return self.induction.certified_value_at(node)

    def values(self, node: int) -> list[Fraction]:
        """Return the value of each option of a choice or a position."""
        worths, _ = self._options(node)
        return list(map(public, worths))

    def best(self, node: int) -> list[int]:
        """Return the best options of a choice or a position, in order."""
        worths, player = self._options(node)
        if self.induction.sign(player) == 1:
            best = max(worths)
        else:
            best = min(worths)
        return [place for place, worth in enumerate(worths) if worth == best]

    def policy(self, node: int) -> int:
        """Return the first of the best options. Of keeps, that is one with the most dice."""
        return self.best(node)[0]

    def _options(self, node: int) -> tuple[Sequence[mpq], int]:
        """Return the worth of each option of a choice or a position, and who decides there."""
        turns = self.space.turns
        outline = turns.outline
        if node < turns.size:
            self.induction.solve([node])
            moves = outline.graph.moves(node)
            worths = [self.induction.worth(outline.targets[k], outline.effect(k)) for k in moves]
            return worths, outline.kinds[node] - FIRST
        turn, rolls_left, hand = turns.position(node)
        menu = turns.menu(turn)
        solved = self._solved_turn(turn)
        if rolls_left == 0:
            return [solved.worths[move] for move in menu.moves_of(hand).values()], menu.player
        means = solved.stages[rolls_left - 1]
        return [means[keep] for keep in menu.keeps.parts(hand)], menu.player

    def _solved_turn(self, node: int) -> _SolvedTurn:
        solved = self._last_turn
        if solved is None or solved.node != node:
            turns = self.space.turns
            stages = self.induction.stages(node)
            worths = []
            for move in range(turns.row_starts[node], turns.row_starts[node + 1]):
                effect = turns.outline.effects[turns.effect_ids[move]]
                worths.append(self.induction.worth(turns.targets[move], effect))
            solved = _SolvedTurn(node, worths, stages)
            self._last_turn = solved
        return solved

    def stop_at(self, node: int, side: int) -> Stop:
        """Return the Stop with the first mover's payoff."""
        return paying_stop(self.space.states, node, side)

    def prepare(self, *, everywhere: bool) -> None:
        """Do nothing: the first question about a node solves all that it leads to."""
