"""Tables over states and Stops, in which an end state is found by its own name too.

A matrix, or `until`, turns a state into its Stop. The user still knows it as that state.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from exactdice.die import Chances, Die, Face
from exactdice.games.rule import State, Stop
from exactdice.storing import stored_as

C = TypeVar("C", bound=Chances[object])


class _ChancesOfStates(Chances[Any]):
    """Its keys are those of any other table. A state among `_end_states` finds its Stop."""

    _end_states: frozenset[State]

    def _key(self, state: State) -> Face:
        try:
            is_stopped = state in self._end_states and state not in self._weights
        except TypeError:  # it is unhashable
            return state
        if is_stopped:
            return Stop(state)
        return state

    def __getitem__(self, state: State) -> Any:
        return super().__getitem__(self._key(state))

    def __contains__(self, state: object) -> bool:
        return super().__contains__(self._key(state))

    def _recipe(self) -> tuple[Any, ...]:
        return with_end_states, Chances(self._weights, self._total), self._end_states

    def __repr__(self) -> str:
        return repr(self._recipe()[1])


class _DieOfStates(_ChancesOfStates, Die[Any]):
    """The same as a Die."""

    def given(self, predicate: Callable[[Face], object] | Face) -> Die[Any]:
        """Return the die conditioned on the faces that pass a predicate, or on one face."""
        return with_end_states(Die(self).given(self._key(predicate)), self._end_states)

    def _recipe(self) -> tuple[Any, ...]:
        return with_end_states, Die(self), self._end_states


@stored_as("chances with end states")
def with_end_states(chances: C, end_states: frozenset[State]) -> C:
    """Return the same Die or table, in which each of these states stands for its Stop."""
    if not end_states:
        return chances
    found: _ChancesOfStates
    if isinstance(chances, Die):
        found = _DieOfStates(chances)
    else:
        found = _ChancesOfStates(chances._weights, chances._total)
    found._end_states = end_states
    return cast(C, found)
