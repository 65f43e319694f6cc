"""A game as its author states it: a step, a start and a die.

step(state, face) returns a target. That is the next state, a Stop or a Choice, perhaps inside
Gains and Swaps.
"""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from numbers import Integral
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

from exactdice import limits
from exactdice.arith.inputs import Number
from exactdice.arith.text import brief
from exactdice.die import Die, DieLike, Face
from exactdice.errors import DiceError
from exactdice.games.turn import NEEDS_BEST_PLAY, Turn
from exactdice.storing import recipe, stored_as

State: TypeAlias = Any  # anything hashable
Target: TypeAlias = Any  # a state, a Stop, a Choice, a Gain or a Swap
StepFunction: TypeAlias = Callable[[State, Face], Target]
DieFunction: TypeAlias = Callable[[State], DieLike | Turn]
Labelled: TypeAlias = Mapping[Face, Target]  # the options of a choice, by their labels


@stored_as("stop")
@dataclass(frozen=True, slots=True)
class Stop:
    """What a step returns to end the game. It is an absorbing state.

    Args:
        outcome: Anything hashable. In a game with choices or swaps, it is the number that is paid.
            With `players`, it is a tuple of those.

    Examples:
        >>> from exactdice import Game
        >>> Game(lambda state, face: Stop(face > 4)).outcomes[True]
        Fraction(1, 3)
    """

    outcome: Hashable = None

    def __repr__(self) -> str:
        return f"Stop({self.outcome!r})"

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        if type(self) is Stop:
            return recipe(Stop, self.outcome)
        return object.__reduce_ex__(self, protocol)  # a user's subclass


class _Wrapper:
    """A target that is made of its slots. A step makes millions, so they are not frozen."""

    __slots__: tuple[str, ...] = ()

    def _parts(self) -> tuple[object, ...]:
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
    """Add to the score, and go on. It keeps a growing score out of the state.

    Args:
        amount: A rational number, a sympy expression, or a tuple with a number for each player.
        then: The next state, or any other target.

    Examples:
        >>> from exactdice import Game
        >>> Game(lambda state, face: Stop() if face == 1 else Gain(face, state)).expected()
        Fraction(20, 1)
    """

    __slots__ = ("amount", "then")

    def __init__(self, amount: Number | tuple[Number, ...], then: Target) -> None:
        self.amount = amount
        self.then = then

    def _parts(self) -> tuple[object, ...]:
        return self.amount, self.then


@stored_as("swap")
class Swap(_Wrapper):
    """The other player moves. It is worth 1 - (the value of `then`) to the one who swaps.

    Args:
        then: The state as the other player sees it, or any other target.

    Examples:
        Two players take turns, and the first to roll a six wins.

        >>> from exactdice import Game
        >>> Game(lambda state, face: Stop(1) if face == 6 else Swap(state)).outcomes[1]
        Fraction(6, 11)
    """

    __slots__ = ("then",)

    def __init__(self, then: Target) -> None:
        self.then = then

    def _parts(self) -> tuple[object, ...]:
        return (self.then,)


class Choice:
    """A decision of one player.

    Args:
        options: {label: target}, or a function of `at` that returns that.
        player: 0 or 1. In a BestPlay with `players`, they count on from there.
        at: The name of the decision; equal names are one decision. By default it is the
            (state, face) that led to it.

    Raises:
        DiceError: If the player is no whole number from 0 on.

    Examples:
        >>> from exactdice import BestPlay
        >>> def step(state, face):
        ...     return Choice({"face": Stop(face), "three": Stop(3)}, at=face)
        >>> BestPlay(step).best(2)
        ('three',)
    """

    __slots__ = ("at", "options", "player")

    def __init__(
        self,
        options: Labelled | Callable[[State], Labelled],
        *,
        player: int = 0,
        at: Hashable = None,
    ) -> None:
        if player not in (0, 1):
            player = player_number(player)
        self.options = options
        self.player = player
        self.at = at

    def __repr__(self) -> str:
        labels = "..."
        if isinstance(self.options, Mapping):
            labels = brief(list(self.options))
        if self.at is None:
            return f"Choice({labels})"
        return f"Choice({labels}, at={self.at!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        function, arguments = recipe(_choice, self.player, self.at)
        slots = {"options": self.options}  # they are set last, since they may lead back to it
        return function, arguments, (None, slots)


def player_number(player: object) -> int:
    """Return the number of a player, if some game can have that player."""
    count = limits.PLAYERS.most
    if isinstance(player, int | Integral) and 0 <= int(player) < count:
        return int(player)
    raise DiceError(f"a player is a whole number from 0 to {count - 1}, got {brief(player)}")


@stored_as("choice")
def _choice(player: int, at: Hashable) -> Choice:
    return Choice({}, player=player, at=at)


class Kept:
    """The name of a reroll in a Turn: the dice that lie on the table, before one more is rolled."""

    __slots__ = ("dice", "rolls_left", "state")

    def __init__(self, state: State, rolls_left: int, dice: tuple[Face, ...]) -> None:
        self.state = state
        self.rolls_left = rolls_left
        self.dice = dice

    def __repr__(self) -> str:
        return f"kept({self.state!r}, {self.rolls_left}, {self.dice!r})"


class StateKind(Enum):
    """What the states of a ready rule hold, so that a proof can put them into words."""

    TALLY = auto()  # a set that has (face, k) once the face has come up k times
    STREAK = auto()  # the last face, and how often in a row it has come up
    MATCH = auto()  # the length of a pattern that is matched
    MATCHES = auto()  # a node of the trie of several patterns
    TARGET_AND_TOTAL = auto()


class Rule(NamedTuple):
    """A step, the die over the targets at which a play starts, and the die that is rolled."""

    step: StepFunction
    start: Die
    die: Die | DieFunction


def checked_rule(step: StepFunction, start: Target, die: DieLike | DieFunction) -> Rule:
    """Return the rule, with its start and its die as dice."""
    if not callable(step):
        raise DiceError(f"step must be a function of the state and the face, got {brief(step)}")
    if isinstance(die, Turn):
        raise DiceError(NEEDS_BEST_PLAY)
    if callable(die):
        return Rule(step, start_die(start), die)
    return Rule(step, start_die(start), Die(die))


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
