"""A game as its author states it: a step, a start and a die."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from exactdice.arith.text import brief
from exactdice.die import Die
from exactdice.die.weights import Face
from exactdice.errors import DiceError

State: TypeAlias = Any  # anything hashable


@dataclass(frozen=True, slots=True)
class Stop:
    """What a step returns to end the game, with an outcome."""

    outcome: Hashable = None

    def __repr__(self) -> str:
        return f"Stop({self.outcome!r})"


class Rule(NamedTuple):
    """step(state, face) is the next state or a Stop. `die` may be a function of the state."""

    step: Callable[[State, Face], State]
    start: Die
    die: Die | Callable[[State], Any]

    def die_at(self, state: State) -> Die:
        """Return the die that is rolled in a state."""
        if isinstance(self.die, Die):
            return self.die
        try:
            die = self.die(state)
            return die if isinstance(die, Die) else Die(die)
        except Exception as error:
            error.add_note(f"while choosing the die for the state {brief(state)}")
            raise


def checked_rule(step: Any, start: State, die: Any) -> Rule:
    """Return the rule, with its start and its die as dice."""
    if not callable(step):
        raise DiceError(f"step must be a function of the state and the face, got {brief(step)}")
    if isinstance(start, Mapping) and not isinstance(start, Hashable):
        raise DiceError(f"the start {brief(start)} is unhashable; for a random start, pass a Die")
    if not isinstance(start, Die):
        check_hashable(start, "the start is")
        start = Die({start: 1})
    return Rule(step, start, die if callable(die) else Die(die))


def check_hashable(state: State, source: str) -> None:
    """Raise DiceError for a state or an outcome that cannot be a key."""
    try:
        hash(state)
    except TypeError:
        raise DiceError(
            f"{source} {brief(state)}, which is unhashable; "
            "use a tuple for a list and a frozenset for a set"
        ) from None


def note_move(error: BaseException, function: str, state: State, face: Face) -> None:
    """Tell, on an exception from the user's function, what the function was given."""
    error.add_note(f"in {function}, for the state {brief(state)} and the face {brief(face)}")
