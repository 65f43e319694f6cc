"""The public names of the birthday problem, and the choice among its methods."""

from collections.abc import Callable
from typing import Any

from exactdice.arith.inputs import whole
from exactdice.arith.search import least
from exactdice.arith.text import brief
from exactdice.die import Die, DieLike, is_fair, is_symbolic, sides, weight_counts
from exactdice.errors import DiceError, LimitError, reworded
from exactdice.games import law_by_states
from exactdice.repeats.birthday import BirthdayLaw
from exactdice.repeats.multiple import RepeatLaw
from exactdice.repeats.tally import repeat_rule
from exactdice.storing import stored_as
from exactdice.waiting import Law, WaitingTime


def repeat_law(die: Die, times: int) -> Law:
    """Return the law of the rolls until some face has come up so many times."""
    if is_symbolic(die):
        return law_by_states(repeat_rule(die, times))
    if times == 2 and is_fair(die):
        return BirthdayLaw(sides(die))
    counts = {int(weight): count for weight, count in weight_counts(die).items()}
    return RepeatLaw(counts, times)


class FirstRepeat(WaitingTime):
    """The total rolls until some face has come up `times` times.

    Args:
        die: Any die. A fair one may have any number of sides.
        times: How often the face must come up, from 1 on.

    Raises:
        DiceError: If the die is bad, or `times` is no such number.
        LimitError: If `times` is too large.

    Examples:
        >>> FirstRepeat(365).median, FirstRepeat(365, times=3).median
        (23, 88)
    """

    __slots__ = ()

    def __init__(self, die: DieLike = 6, *, times: int = 2) -> None:
        die = Die(die)
        times = whole(times, "times", 1)
        name = f"FirstRepeat({brief(die)})"
        if times != 2:
            name = f"FirstRepeat({brief(die)}, times={times})"
        super().__init__(repeat_law(die, times), name)

    def _recipe(self) -> tuple[Any, ...]:
        return _restored, self._law, self._name


@stored_as("first repeat")
def _restored(law: Law, name: str) -> FirstRepeat:
    repeat = FirstRepeat.__new__(FirstRepeat)
    WaitingTime.__init__(repeat, law, name)
    return repeat


def fewest_sides(condition: Callable[[FirstRepeat], object], *, times: int = 2) -> int:
    """Return the least number of sides for which a fair die's FirstRepeat meets the condition.

    Args:
        condition: A function of a FirstRepeat. Once it holds, it must hold for every larger die.
        times: As for FirstRepeat.

    Raises:
        DiceError: If the condition is no function.
        LimitError: If the search reaches a die that is too large for what the condition asks.

    Examples:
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
