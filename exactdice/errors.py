"""The ways in which a question can go unanswered, and the warning for one that is in doubt."""

import sys
import warnings
from types import FrameType


class DiceError(ValueError):
    """The input is bad; the message names the cause."""


class LimitError(DiceError):
    """The work is too large.

    `limit` is the most that is taken on and `size` what was needed, where they are known.
    `advice` is the way round, and `cause` the message without it.
    """

    cause = advice = ""
    limit: int | None = None
    size: int | None = None

    def __init__(
        self, message: str = "", advice: str = "", limit: int | None = None, size: int | None = None
    ) -> None:
        super().__init__(f"{message}; {advice}" if advice else message)
        self.cause, self.advice, self.limit, self.size = message, advice, limit, size


class UndecidedError(DiceError):
    """The answer cannot be certified. `prefix` holds the digits that are certain."""

    def __init__(self, message: str, prefix: str = "") -> None:
        super().__init__(message)
        self.prefix = prefix


class LooseBounds(UndecidedError):
    """More precision does not bring the bounds on a number together."""


class IrrationalChance(DiceError):
    """A recurrence was asked for, but a chance is no fraction."""


class DiceWarning(UserWarning):
    """The input is legal but doubtful; the message names the cause and the way round."""


def reworded(error: LimitError, prefix: str) -> LimitError:
    """Return the same refusal, with its context before it."""
    return LimitError(prefix + error.cause, error.advice, error.limit, error.size)


def warn(message: str) -> None:
    """Issue a DiceWarning, for the line outside this package that led to it."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("exactdice."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DiceWarning, stacklevel=level)
