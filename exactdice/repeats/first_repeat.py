"""The public names of the repeat puzzle."""

from collections.abc import Callable
from typing import Any

from exactdice.arith.inputs import whole
from exactdice.arith.search import least
from exactdice.arith.text import brief
from exactdice.die import Die, DieLike
from exactdice.errors import DiceError, LimitError, reworded
from exactdice.storing import stored_as
from exactdice.waiting import Law, WaitingTime, law_of


class FirstRepeat(WaitingTime):
    """The total rolls until some face has come up `times` times.

    >>> FirstRepeat(365).median, FirstRepeat(365, times=3).median
    (23, 88)
    """

    __slots__ = ()

    def __init__(self, die: DieLike = 6, *, times: int = 2) -> None:
        from exactdice import until

        die, times = Die(die), whole(times, "times", 1)
        name = f"FirstRepeat({brief(die)}{f', times={times}' * (times != 2)})"
        super().__init__(law_of(until.count(times, die).duration), name)

    def _recipe(self) -> tuple[Any, ...]:
        return _restored, self._law, self._name


@stored_as("first repeat")
def _restored(law: Law, name: str) -> FirstRepeat:
    repeat = FirstRepeat.__new__(FirstRepeat)
    WaitingTime.__init__(repeat, law, name)
    return repeat


def fewest_sides(condition: Callable[[FirstRepeat], object], *, times: int = 2) -> int:
    """Return the least number of sides for which a fair die's FirstRepeat meets the condition.

    Once the condition holds, it must hold for every larger die.

    >>> fewest_sides(lambda repeat: repeat.mean > 5)
    12
    """
    if not callable(condition):
        raise DiceError(
            f"the condition must be a function of a FirstRepeat, got {brief(condition)}"
        )

    def holds(count: int) -> bool:
        try:
            return bool(condition(FirstRepeat(count, times=times)))
        except LimitError as error:
            raise reworded(error, f"the search for a die reached {brief(count)} sides: ") from None

    return least(holds, 1)
