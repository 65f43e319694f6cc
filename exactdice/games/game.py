"""The public class of games."""

import copy
from collections.abc import Callable, Hashable
from typing import Any, Self

from exactdice.arith import limits
from exactdice.arith.convert import Exact, public
from exactdice.arith.lazy import Forgetful, lazy
from exactdice.arith.reading import whole
from exactdice.arith.text import brief
from exactdice.die import Die
from exactdice.die.chances import Chances, selected
from exactdice.die.weights import Face
from exactdice.errors import DiceError
from exactdice.games import rewards
from exactdice.games.duration import ChainLaw
from exactdice.games.explore import Map, explore
from exactdice.games.rule import State, checked_rule
from exactdice.waiting import Law, WaitingTime


class Game(Forgetful):
    """A dice game with finitely many states, solved exactly.

    step(state, face) returns the next state or a Stop. `start` is a state or a Die over states.
    `die` is a die, or a function that gives the die for a state.

    >>> from exactdice import Stop
    >>> Game(lambda sixes, face: (Stop() if sixes else 1) if face == 6 else 0).duration.mean
    Fraction(42, 1)
    """

    _advice = "if it is finite, raise max_states; else cap what grows in the state, or Stop there"
    _kept: frozenset[Hashable] | None = None  # the outcomes that are taken as given

    def __init__(
        self,
        step: Callable[[State, Face], State],
        start: State = 0,
        die: Any = 6,
        *,
        max_states: int = limits.STATES,
    ) -> None:
        self._rule = checked_rule(step, start, die)
        self._most = whole(max_states, "max_states", 1)
        self._name = f"Game({getattr(step, '__name__', 'step')})"
        self._prepare()

    def _prepare(self) -> None:
        """Find the states at once, before anything that `step` refers to can change."""
        self._map  # noqa: B018

    @lazy
    def _map(self) -> Map:
        return explore(self._rule, self._most, self._advice)

    @property
    def _kept_ends(self) -> list[int] | None:
        if self._kept is None:
            return None
        return [node for node, outcome in self._map.chain.ends.items() if outcome in self._kept]

    @lazy
    def _law(self) -> Law:
        return ChainLaw(self._map.chain, self._kept_ends)

    @lazy
    def _outcomes(self) -> Chances:
        chain = self._map.chain
        ends = self._kept_ends or list(chain.ends)
        if chain.traps and self._kept is None:
            return Chances({chain.ends[node]: public(chain.arrivals([node])) for node in ends})
        if len(ends) == 1:
            return Die([chain.ends[ends[0]]])
        return Die({chain.ends[node]: chain.arrivals([node]) for node in ends})

    @property
    def outcomes(self) -> Chances:
        """The chance of each outcome. It is a Die if the game surely ends."""
        return self._outcomes

    @property
    def duration(self) -> WaitingTime:
        """The number of rolls."""
        return WaitingTime(self._law, self._name)

    def given(self, outcome: Any) -> Self:
        """Return the game conditioned on an outcome, or on the outcomes that pass a predicate."""
        game = copy.copy(self)  # which forgets what was worked out
        game._kept = frozenset(selected(self.outcomes, outcome))
        game._name = f"{self._name}.given({getattr(outcome, '__name__', None) or brief(outcome)})"
        if "_map" in vars(self):
            game._map = self._map
        return game

    def expected(self, reward: rewards.Reward) -> Exact:
        """Return the mean of the sum of reward(state, face) over the rolls of a play."""
        if not callable(reward):
            raise DiceError(f"reward must be a function of state and face, got {brief(reward)}")
        return self._expected(reward)

    def _expected(self, reward: rewards.Reward) -> Exact:
        return rewards.expected(self._rule, self._map, self._kept_ends, reward)

    def __repr__(self) -> str:
        return f"<{self._name}>"
