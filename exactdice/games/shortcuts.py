"""Games that come with the library, and may know a shorter way than listing their states."""

from collections.abc import Callable
from typing import Any

from exactdice.arith.convert import Exact, public
from exactdice.arith.lazy import lazy
from exactdice.die import Die
from exactdice.die.chances import Chances, sides
from exactdice.die.die import is_fair, total_weight, weights
from exactdice.games import rewards
from exactdice.games.duration import ChainLaw
from exactdice.games.game import Game
from exactdice.games.rule import Rule, State
from exactdice.waiting import Law


class Stock(Game):
    """A game whose step is ours, so its states can wait until they are needed."""

    _advice = "choose smaller numbers, or write the rule as a Game with a larger max_states"

    def __init__(self, name: str, step: Callable[[State, Any], State], start: State, die: Any):
        super().__init__(step, start, die)
        self._name = name

    def _prepare(self) -> None:
        pass

    @property
    def rule(self) -> Rule:
        """The rule, by which a simulation plays."""
        return self._rule


class Shortcut(Stock):
    """A game in which the faces differ only by weight, with its law and outcomes from formulas.

    Its states are listed only for a condition that changes the law. A reward sees no state.
    """

    def __init__(
        self,
        name: str,
        step: Callable[[State, Any], State],
        start: State,
        die: Die,
        law: Law,
        outcomes: Callable[[], Die],
    ) -> None:
        super().__init__(name, step, start, die)
        self._die, self._known_law, self._find_outcomes = die, law, outcomes

    @lazy
    def _all_outcomes(self) -> Die:
        return self._find_outcomes()

    @property
    def _is_conditioned(self) -> bool:
        return self._kept is not None and len(self._kept) < sides(self._all_outcomes)

    @lazy
    def _law(self) -> Law:
        # On a fair die the duration is the same whichever face ends the game, by symmetry.
        if self._is_conditioned and not is_fair(self._die):
            return ChainLaw(self._map.chain, self._kept_ends)
        return self._known_law

    @lazy
    def _outcomes(self) -> Chances:
        outcomes = self._all_outcomes
        if self._kept is None:
            return outcomes
        if len(self._kept) == 1:  # which spares listing a huge die
            return Die(self._kept)
        return Die({face: w for face, w in weights(outcomes).items() if face in self._kept})

    def _expected(self, reward: rewards.Reward) -> Exact:
        if self._is_conditioned:
            return super()._expected(lambda _, face: reward(None, face))
        # Wald's identity: the mean total is the mean duration times the mean of one roll.
        die, mean = self._die, self.duration.mean
        terms = [(rewards.earned(reward, None, face), w) for face, w in weights(die).items()]
        return public(mean * rewards.sum_of_products(terms, total_weight(die)))
