"""A hash of the options of a choice, to notice two different decisions under one name.

To keep the options themselves would take too much memory. Python's own hash will not do for the
states in them, since -1 has that of -2, also inside a tuple or a user's class. So each state gets a
number when it is first seen, and those numbers are hashed. Equal options always share the result.
What lies deep, or behind a name or a function, is not looked at.
"""

from collections.abc import Mapping

from exactdice.die import Die
from exactdice.games.rule import Choice, Gain, Swap, Target

_DEEPEST = 8  # levels of targets inside targets


class Fingerprints:
    """Gives the fingerprints of one rule's options."""

    def __init__(self) -> None:
        self._numbers: dict[object, int] = {}

    def of(self, target: Target, depth: int = 0) -> int:
        """Return the hash of some options, or of one target."""
        if depth > _DEEPEST:
            return 0
        if isinstance(target, Choice):
            if target.at is not None or callable(target.options):
                return hash(("choice", self._number(target.at)))
            return self.of(target.options, depth + _DEEPEST // 2)
        if isinstance(target, Gain):
            return hash((self._number(target.amount), self.of(target.then, depth + 1)))
        if isinstance(target, Swap):
            return hash(("swap", self.of(target.then, depth + 1)))
        if isinstance(target, Mapping) and not isinstance(target, Die):
            options = target.items()
            return sum(hash((self._number(key), self.of(then, depth + 1))) for key, then in options)
        return self._number(target)

    def _number(self, value: object) -> int:
        """Return a number from 1 on, which only equal values share."""
        try:
            return self._numbers.setdefault(value, len(self._numbers) + 1)
        except (TypeError, ValueError):
            return 0  # it is unhashable, which is named when the move is made
