"""The rule of a family, with all of its parts as functions of n."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.die import Die, Face
from exactdice.games import Gain, Game, Stop, Swap
from exactdice.games.rule import State, Target


class FamilyRule(NamedTuple):
    """A step, a start and a die. `outcome` gives the one whose chance is asked for."""

    step: Callable[[Any, State, Face], Target]
    start: Callable[[Any], Target]
    die: Die[Face] | Callable[[Any, State], Any]
    outcome: Callable[[Any], Hashable] | None = None

    @property
    def name(self) -> str:
        """The name of the step."""
        return getattr(self.step, "__name__", "step")

    def die_at(self, n: Any, state: State) -> Any:
        """Return the die of a state, as the user gave it."""
        if callable(self.die):
            return self.die(n, state)
        return self.die

    def game(self, n: int, max_states: int = limits.STATES) -> Game:
        """Return the game for one n."""

        def step(state: State, face: Face) -> Target:
            return self.step(n, state, face)

        step.__name__ = f"{self.name}, n={brief(n)}"
        if callable(self.die):
            return Game(step, self.start(n), partial(self.die, n), max_states=max_states)
        return Game(step, self.start(n), self.die, max_states=max_states)

    def with_start_apart(self) -> "FamilyRule":
        """Return the same games, in which the first roll is made from a state of its own.

        The start of a walk until its return has a value unlike the states around it.
        """

        def original(n: Any, state: State) -> State:
            if state is _START:
                return self.start(n)
            return state

        def step(n: Any, state: State, face: Face) -> Target:
            return self.step(n, original(n, state), face)

        def die(n: Any, state: State) -> Any:
            return self.die_at(n, original(n, state))

        def start(n: Any) -> Target:
            target = self.start(n)
            if issubclass(type(target), Die | Gain | Stop | Swap):  # which are no states
                return target
            return _START

        return FamilyRule(step, start, die, self.outcome)


class _Start:
    def __repr__(self) -> str:
        return "start"


_START = _Start()


def without_gains(target: Target) -> Target:
    """Return where a target leads. A Gain does not change the rolls or the outcome."""
    while type(target) is Gain:
        target = target.then
    return target
