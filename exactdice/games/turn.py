"""A turn as its author states it: roll some dice, keep any, and roll the rest again."""

import math
from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Any, TypeAlias

from exactdice import limits
from exactdice.arith.inputs import whole
from exactdice.arith.text import brief
from exactdice.die import Die, DieLike, Face, sides, weights
from exactdice.die.hands import Hand, sorted_faces
from exactdice.errors import DiceError, LimitError
from exactdice.storing import Stored, stored_as

OptionsFunction: TypeAlias = Callable[[Any], Iterable[Hashable]]
ReadFunction: TypeAlias = Callable[[Any, Hand], Hashable]

NEEDS_BEST_PLAY = "a Turn has choices, so it needs a BestPlay, whose `game` is a Game"
_STEPS_PER_ROLL = 500  # what a roll costs, however few its keeps
_FEWER_HANDS = "take fewer dice, or let the faces that count alike be one"


class Turn(Stored):
    """Roll some dice, keep any, and roll the rest again. It stands where a BestPlay takes a die.

    A turn counts as one roll of the game. A hand is the sorted tuple of the faces. Without options,
    the step gets the last hand as its face. With them, the player also picks one, and the step gets
    (option, read(option, hand)). It returns None if that is not allowed.

    The BestPlay names each decision of a turn (state, rolls left, hand). Its labels are the dice to
    keep, as tuples; or with no roll left, the options.

    Args:
        dice: How many dice are rolled.
        die: Each of them.
        rolls: The most rolls, with the first.
        options: A collection, or a function that gives one for a state. A set is put in order.
        read: read(option, hand) is all that the step needs to know of the hand; by default, the
            hand itself. The step is called once for each distinct reading, so fewer are quicker.
        player: Who decides, as in a Choice.

    Raises:
        DiceError: If an argument is not of its kind, or the die has symbols.
        LimitError: If the dice have too many hands.

    Examples:
        The chance of five of a kind, and what to keep for it:

        >>> from exactdice import BestPlay, Stop
        >>> play = BestPlay(lambda state, hand: Stop(len(set(hand)) == 1), die=Turn())
        >>> play.value, play.best((0, 2, (1, 1, 3, 6, 6)))
        (Fraction(347897, 7558272), ((1, 1), (6, 6)))
    """

    __slots__ = ("dice", "die", "options", "player", "read", "rolls")

    def __init__(
        self,
        dice: int = 5,
        die: DieLike = 6,
        *,
        rolls: int = 3,
        options: Iterable[Hashable] | OptionsFunction | None = None,
        read: ReadFunction | None = None,
        player: int = 0,
    ) -> None:
        self.dice = whole(dice, "the number of dice", 1)
        self.die: Die[Face] = Die(die)
        self.rolls = whole(rolls, "rolls", 1)
        self.player = whole(player, "the player of a Turn")
        limits.PLAYERS.check(self.player + 1, "the turn")
        self._check_size()
        self.options: tuple[Hashable, ...] | OptionsFunction | None
        if options is None:
            self.options = None
        elif callable(options) and not isinstance(options, Iterable):  # an Enum is both
            self.options = options
        else:
            self.options = ordered_options(options, "the options of a Turn are")
        if read is not None and options is None:
            raise DiceError("read needs options; without them, the step gets the hand itself")
        if read is not None and not callable(read):
            raise DiceError(f"read must be a function of an option and a hand, got {brief(read)}")
        self.read = read

    def _check_size(self) -> None:
        faces = sides(self.die)
        most = limits.KEEPS.most
        fewer = min(self.dice, faces)
        # There are C(faces + dice, dice) keeps, and that is at least 2**fewer.
        if fewer > math.log2(most) or math.comb(faces + self.dice, fewer) > most:
            cause = (
                f"a turn of {brief(self.dice)} dice with {brief(faces)} faces has too many hands: "
                f"with their keeps, they pass the limit of {most:,}"
            )
            raise LimitError(cause, _FEWER_HANDS, most)
        keeps = math.comb(faces + self.dice, fewer)
        limits.HAND_CARDS.check(keeps * self.dice, "the turn", _FEWER_HANDS)
        die_weights = list(weights(self.die).values())
        if set(map(type, die_weights)) != {int}:
            raise DiceError(
                f"the die of a Turn needs rational chances, since the best keep depends on them; "
                f"got {brief(self.die)}"
            )
        digits = limits.digits_in_power(sum(map(int, die_weights)), self.dice * self.rolls)
        steps = limits.steps(self.rolls * (keeps * fewer + _STEPS_PER_ROLL), digits)
        limits.STEPS.check(steps, "the turn", "take fewer rolls")
        limits.MEMORY.check(self.rolls * keeps * digits, "the turn", "take fewer rolls")

    def _recipe(self) -> tuple[Any, ...]:
        return _restored, self.dice, self.die, self.rolls, self.options, self.read, self.player

    def __repr__(self) -> str:
        return f"<Turn of {self.dice} dice and {self.rolls} rolls>"


@stored_as("turn")
def _restored(
    dice: int,
    die: Die[Face],
    rolls: int,
    options: tuple[Hashable, ...] | OptionsFunction | None,
    read: ReadFunction | None,
    player: int,
) -> Turn:
    return Turn(dice, die, rolls=rolls, options=options, read=read, player=player)


def ordered_options(options: object, source: str) -> tuple[Hashable, ...]:
    """Return the options of a turn, checked. A set has no order of its own, so it is sorted."""
    if isinstance(options, str | bytes) or not isinstance(options, Iterable):
        raise DiceError(f"{source} {brief(options)}; give a list, a tuple or a set of them")
    listed: Collection[Hashable] = tuple(options)
    try:
        listed = dict.fromkeys(listed)
    except TypeError:
        raise DiceError(
            f"{source} {brief(listed)}, of which one is unhashable; "
            "use a tuple for a list and a frozenset for a set"
        ) from None
    if not listed:
        raise DiceError(f"{source} empty; a turn needs at least one option")
    if isinstance(options, set | frozenset):
        return tuple(sorted_faces(listed))
    return tuple(listed)
