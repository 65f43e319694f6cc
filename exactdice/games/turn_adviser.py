"""The answers about a game with turns and without cycles, for one player or two.

Only the value of each state is kept. The advice for a position comes from the values of the states
that its turn can lead to, by working out that one turn again. Rounded values tell the best option
too, unless another is within their error of it.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias, TypeVar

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
from exactdice.turns.induction import Induction, Values

N = TypeVar("N", mpq, Real)
StoredSolution: TypeAlias = tuple[list[mpq | None], list[mpq | None], int | None]


class _SolvedTurn(NamedTuple):
    """What the moves of a turn are worth, and its keeps with 1, 2, ... rolls left."""

    values: Values  # those that it comes from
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

    def solution(self) -> StoredSolution:
        """Return the exact and the rounded value of each node, as far as they are known."""
        return self.induction.exact.by_node, *self.induction.rounded

    def take_over(self, solution: StoredSolution | None) -> None:
        """Go on from those values."""
        if solution is not None:
            exact, rounded, bits = solution
            self.induction.exact = Values(exact)
            self.induction.rounded = Values(rounded, bits)

    def value(self) -> Fraction:
        """Return the value of the start."""
        self.induction.solve(self.induction.exact, [entry.node for entry in self.space.start])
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
        """Return the value of a state or a position, to the player whose roll it is."""
        if node < self.space.turns.size:
            return public(self.induction.value_at(node))
        return self.values(node)[self.policy(node)]

    def certified_value_at(self, node: int) -> Real:
        """Return the value of a state or a position; the first without its fraction, if faster."""
        if node < self.space.turns.size:
            return self.induction.certified_value_at(node)
        return Real(self.value_at(node))

    def values(self, node: int) -> list[Fraction]:
        """Return the value of each option of a choice or a position."""
        worths, _ = self._options(self.induction.exact, node)
        return list(map(public, worths))

    def best(self, node: int) -> list[int]:
        """Return the best options of a choice or a position, in order."""
        exact = self.induction.exact
        rounded = self.induction.rounded
        owner = node
        if node >= self.space.turns.size:
            owner = self.space.turns.position(node).node
        if exact.by_node[owner] is None and rounded.by_node[owner] is not None:
            places = self._may_be_best(rounded, node)
            if len(places) == 1:
                return places
        return self._may_be_best(exact, node)

    def _may_be_best(self, values: Values, node: int) -> list[int]:
        """Return the options that these values do not rule out."""
        worths, player = self._options(values, node)
        doubt = 2 * self.induction.error(values)
        if self.induction.sign(player) == 1:
            least = max(worths) - doubt
            return [place for place, worth in enumerate(worths) if worth >= least]
        most = min(worths) + doubt
        return [place for place, worth in enumerate(worths) if worth <= most]

    def policy(self, node: int) -> int:
        """Return the first of the best options. Of keeps, that is one with the most dice."""
        return self.best(node)[0]

    def _options(self, values: Values, node: int) -> tuple[Sequence[mpq], int]:
        """Return the worth of each option of a choice or a position, and who decides there."""
        turns = self.space.turns
        if node < turns.size:
            self.induction.solve(values, [node])
            return self.induction.worths(values, node), turns.outline.kinds[node] - FIRST
        turn, rolls_left, hand = turns.position(node)
        menu = turns.menu(turn)
        solved = self._solved_turn(values, turn)
        if rolls_left == 0:
            return [solved.worths[move] for move in menu.moves_of(hand).values()], menu.player
        means = solved.stages[rolls_left - 1]
        return [means[keep] for keep in menu.keeps.parts(hand)], menu.player

    def _solved_turn(self, values: Values, node: int) -> _SolvedTurn:
        solved = self._last_turn
        if solved is None or solved.values is not values or solved.node != node:
            induction = self.induction
            induction.solve(values, [node])
            worths = induction.worths(values, node)
            solved = _SolvedTurn(values, node, worths, induction.stages(values, node))
            self._last_turn = solved
        return solved

    def stop_at(self, node: int, side: int) -> Stop:
        """Return the Stop with the first mover's payoff."""
        return paying_stop(self.space.states, node, side)

    def prepare(self, *, everywhere: bool) -> None:
        """Do nothing: the first question about a node solves all that it leads to."""
