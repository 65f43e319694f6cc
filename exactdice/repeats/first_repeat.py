"""The public names of the repeat puzzle."""

from collections.abc import Callable

from exactdice.arith.reading import whole
from exactdice.arith.search import least
from exactdice.arith.text import brief
from exactdice.die.chances import sides
from exactdice.die.die import Die, DieLike, is_fair
from exactdice.errors import DiceError, LimitError
from exactdice.games import until
from exactdice.repeats.birthday import BirthdayLaw
from exactdice.waiting import Law
from exactdice.waiting.waiting_time import WaitingTime, law_of


class FirstRepeat(WaitingTime):
    """The total rolls until some face has come up `times` times.

    >>> FirstRepeat(365).median, FirstRepeat(365, times=3).median
    (23, 88)
    """

    __slots__ = ()

    def __init__(self, die: DieLike = 6, *, times: int = 2) -> None:
        die, times = Die(die), whole(times, "times", 1)
        law: Law
        if times == 2 and is_fair(die):
            law = BirthdayLaw(sides(die))
        else:
            law = law_of(until.count(times, die).duration)
        super().__init__(law, f"FirstRepeat({brief(die)}{f', times={times}' * (times != 2)})")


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
            raise LimitError(
                f"the search for a die reached {brief(count)} sides: {error}"
            ) from None

    return least(holds, 1)
