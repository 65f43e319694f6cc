"""The answers of a game as Reals."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from exactdice.arith.inputs import Number, whole
from exactdice.chains import (
    ROLL,
    absorption_chance,
    certified_after,
    certified_mean_total,
    cycle_visits,
    mean_visits,
)
from exactdice.die import Chances, as_reals
from exactdice.games.end_states import with_end_states
from exactdice.games.lazy_mapping import LazyMapping
from exactdice.games.rule import State
from exactdice.games.state_space import Reward, StateSpace
from exactdice.reals import Real
from exactdice.storing import Stored, stored_as
from exactdice.waiting import Certified

if TYPE_CHECKING:
    from exactdice.games.game import Game


def visiting(
    board: StateSpace, mean: Callable[[int], Any], zero: Any = Fraction(0)
) -> LazyMapping[Any]:
    """Return the visits of each state, given those of a node that is reached and is in no trap."""
    chain = board.chain
    trapped = set().union(*chain.recurrent_classes)
    nodes = {board.states[i]: i for i in board.order if chain.model.kinds[i] == ROLL}

    def value(node: int) -> Any:
        return math.inf if node in trapped else mean(node) if chain.reached[node] else zero

    return LazyMapping(nodes, value, ("state", "mean rolls"))


def _chances_of_states(board: StateSpace, chances: Mapping[int, Real]) -> Chances[Real]:
    named: Chances[Real] = with_end_states(Chances(board.named(chances)), board.end_states)
    return named


@stored_as("certified game")
class CertifiedGame(Stored):
    """Chances and means with a proved error bound, for games whose fractions are too long."""

    def __init__(self, game: "Game") -> None:
        game._law.check_numeric()
        self._game = game

    def _recipe(self) -> tuple[Any, ...]:
        return CertifiedGame, self._game

    @property
    def duration(self) -> Certified:
        """The number of rolls."""
        return self._game.duration.certified

    def _rests(self) -> dict[int, Real]:
        """Return the chance of each end."""
        chain = self._game._board.chain
        if len(chain.ends) == 1 and not chain.recurrent_classes:
            return {chain.ends[0]: Real(1)}
        return {end: chain.certified(absorption_chance, frozenset([end])) for end in chain.ends}

    @property
    def outcomes(self) -> Chances[Real]:
        """The chance of each outcome."""
        if self._game._has_outcomes:
            return as_reals(self._game.outcomes)
        chances = self._rests()
        by_outcome = dict(zip(self._game._board.outcomes(chances), chances.values(), strict=True))
        return as_reals(Chances(by_outcome))  # so that 0 is a Real even where nothing ends

    def expected(self, reward: Reward | None = None) -> Real | float:
        """Return the mean sum of reward(state, face) over a play; by default, of the Gains."""
        game = self._game
        if game._formulas and game._formulas.die is not None and game._kept is None and reward:
            return Real(game.expected(reward))
        return certified_mean_total(game._board.chain, game._board.rewards(game._reward(reward)))

    def after(self, n: Number) -> Chances[Real]:
        """Return the chance of each state and Stop after n rolls."""
        board = self._game._board
        return _chances_of_states(board, certified_after(board.sure.chain, whole(n, "n")))

    @property
    def long_run(self) -> Chances[Real]:
        """The long-run share of the time of each state and Stop."""
        board, shares = self._game._board, self._rests()
        chain = board.chain
        for place, part in enumerate(chain.recurrent_classes):
            is_sure = len(chain.recurrent_classes) == 1 and not chain.ends
            chance = Real(1) if is_sure else chain.certified(absorption_chance, frozenset(part))
            if len(part) == 1:
                shares[part[0]] = chance
            else:
                scale = chance / chain.certified(cycle_visits, place, None)
                shares |= {
                    node: chain.certified(cycle_visits, place, node) * scale for node in part
                }
        return _chances_of_states(board, shares)

    @property
    def visits(self) -> Mapping[State, Real | float]:
        """The mean number of rolls that are made in each state."""
        chain = self._game._board.chain
        return visiting(self._game._board, lambda node: chain.certified(mean_visits, node), Real(0))

    def __repr__(self) -> str:
        return "<the certified answers of a Game>"
