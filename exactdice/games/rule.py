"""A game as its author states it: a step, a start and a die."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from exactdice.arith.inputs import Number
from exactdice.arith.text import brief
from exactdice.die import Die, Face
from exactdice.errors import DiceError
from exactdice.storing import recipe, stored_as

State: TypeAlias = Any  # anything hashable
Target: TypeAlias = Any  # a state, a Stop, a Choice, a Gain or a Swap
Options: TypeAlias = Mapping[Any, Target]


@stored_as("stop")
@dataclass(frozen=True, slots=True)
class Stop:
    """What a step returns to end the game, with an outcome."""

    outcome: Hashable = None

    def __repr__(self) -> str:
        return f"Stop({self.outcome!r})"

    def __reduce_ex__(self, protocol: Any) -> Any:
        is_ours = type(self) is Stop
        return recipe(Stop, self.outcome) if is_ours else object.__reduce_ex__(self, protocol)


class _Wrapper:
    """A target that is made of its slots. A step makes millions, so they are not frozen."""

    __slots__: tuple[str, ...] = ()

    def _parts(self) -> tuple[Any, ...]:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._parts() == other._parts()

    def __hash__(self) -> int:
        return hash((type(self).__name__, *self._parts()))

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._parts()))})"

    def __reduce__(self) -> tuple[Any, ...]:
        return recipe(type(self), *self._parts())


@stored_as("gain")
class Gain(_Wrapper):
    """Add `amount` to the score, and go on to the target `then`."""

    __slots__ = ("amount", "then")

    def __init__(self, amount: Number, then: Target) -> None:
        self.amount, self.then = amount, then

    def _parts(self) -> tuple[Any, ...]:
        return self.amount, self.then


@stored_as("swap")
class Swap(_Wrapper):
    """The other player moves. It is worth 1 - (the value of `then`) to the one who swaps."""

    __slots__ = ("then",)

    def __init__(self, then: Target) -> None:
        self.then = then

    def _parts(self) -> tuple[Any, ...]:
        return (self.then,)


class Choice:
    """A decision of player 0 or 1: {label: target}, or a function of `at` that returns that.

    `at` names the decision, so that equal names are one.
    """

    __slots__ = ("at", "options", "player")

    def __init__(
        self, options: Options | Callable[[Any], Options], *, player: int = 0, at: Hashable = None
    ) -> None:
        if player not in (0, 1):
            raise DiceError(f"the player of a Choice is 0 or 1, got {brief(player)}")
        self.options, self.player, self.at = options, player, at

    def __repr__(self) -> str:
        labels = brief(list(self.options)) if isinstance(self.options, Mapping) else "..."
        return f"Choice({labels}{'' if self.at is None else f', at={self.at!r}'})"

    def __reduce__(self) -> tuple[Any, ...]:
        return *recipe(_choice, self.player, self.at), (None, {"options": self.options})


@stored_as("choice")
def _choice(player: int, at: Hashable) -> Choice:
    return Choice({}, player=player, at=at)  # the options follow, since they may lead back to it


class Rule(NamedTuple):
    """step(state, face) is a target. `die` may be a function of the state."""

    step: Callable[[State, Face], Target]
    start: Die
    die: Die | Callable[[State], Any]


def checked_rule(step: Any, start: Target, die: Any) -> Rule:
    """Return the rule, with its start and its die as dice."""
    if not callable(step):
        raise DiceError(f"step must be a function of the state and the face, got {brief(step)}")
    return Rule(step, start_die(start), die if callable(die) else Die(die))


def start_die(start: Target) -> Die:
    """Return a start as a die."""
    if isinstance(start, Die):
        return start
    if isinstance(start, Mapping) and not isinstance(start, Hashable):
        raise DiceError(f"the start {brief(start)} is unhashable; for a random start, pass a Die")
    check_hashable(start, "the start is")
    return Die({start: 1})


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
