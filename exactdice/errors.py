"""The ways in which a question can go unanswered, and the warning for one that is in doubt."""

import sys
import warnings
from types import FrameType


class DiceError(ValueError):
    """The input is bad; the message names the cause. It is the base of our other errors.

    Examples:
        >>> from exactdice import Die
        >>> Die(6).quantile(2)
        Traceback (most recent call last):
        exactdice.errors.DiceError: probability must be between 0 and 1, got 2
    """


class LimitError(DiceError):
    """The work is too large.

    Attributes:
        limit: The most that is taken on, where that is known.
        size: What was needed, where that is known.
        advice: The way round.
        cause: The message without the advice.

    Examples:
        >>> from exactdice import Snake
        >>> try:
        ...     Snake().cdf(10**12)
        ... except LimitError as error:
        ...     print(error.advice)
        ask .certified for guaranteed digits
    """

    cause = ""
    advice = ""
    limit: int | None = None
    size: int | None = None

    def __init__(
        self, message: str = "", advice: str = "", limit: int | None = None, size: int | None = None
    ) -> None:
        if advice:
            super().__init__(f"{message}; {advice}")
        else:
            super().__init__(message)
        self.cause = message
        self.advice = advice
        self.limit = limit
        self.size = size


class UndecidedError(DiceError):
    """The answer cannot be certified.

    Attributes:
        prefix: The digits that are certain.

    Examples:
        >>> from exactdice import EndlessGame
        >>> EndlessGame(lambda total, face: total + face).duration.mean
        Traceback (most recent call last):
        exactdice.errors.UndecidedError: no finite part of an endless game certifies its mean ...
    """

    def __init__(self, message: str, prefix: str = "") -> None:
        super().__init__(message)
        self.prefix = prefix


class LooseBounds(UndecidedError):
    """More precision does not bring the bounds on a number together."""


class IrrationalChance(DiceError):
    """A recurrence was asked for, but a chance is no fraction."""


class RandomTruthError(DiceError, TypeError):
    """A comparison of dice was taken as true or false. `sorted` and `max` expect a TypeError."""


class DiceWarning(UserWarning):
    """The input is legal but doubtful; the message names the cause and the way round.

    Examples:
        >>> from exactdice import Die
        >>> with warnings.catch_warnings(record=True, action="always") as caught:
        ...     die = Die("d66")
        >>> caught[0].category.__name__
        'DiceWarning'
    """


def reworded(error: LimitError, prefix: str) -> LimitError:
    """Return the same refusal, with its context before it."""
    return LimitError(prefix + error.cause, error.advice, error.limit, error.size)


def warn(message: str) -> None:
    """Issue a DiceWarning, for the line outside this package that led to it."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("exactdice."):
        frame = frame.f_back
        level += 1
    warnings.warn(message, DiceWarning, stacklevel=level)
