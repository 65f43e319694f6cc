"""The first of several independent waits. `waiting.race` has the mathematics."""

from typing import NoReturn

from exactdice.arith.convert import public
from exactdice.arith.lazy import lazy
from exactdice.arith.sums import sum_of_products
from exactdice.arith.text import brief
from exactdice.arith.types import Rational
from exactdice.die import Chances, Die
from exactdice.errors import DiceError
from exactdice.games import Condition, LawProcess
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.waiting import RaceLaw, WaitingTime, counting_law


def first(*waits: WaitingTime[Rational | Real]) -> "Race":
    """Race independent waits. The outcome is the index of the least; a tie goes to the first.

    Args:
        waits: Durations of games, or any other waits on 0, 1, 2, ...

    Raises:
        DiceError: If there is none, or one is no such wait.

    Examples:
        >>> from exactdice import until
        >>> six = until.pattern([6]).duration
        >>> first(six, six).outcomes[0]
        Fraction(6, 11)
    """
    if not waits:
        raise DiceError("give at least one wait, such as game.duration")
    for wait in waits:
        if not isinstance(wait, WaitingTime):
            raise DiceError(f"a race is between waits, such as game.duration; got {brief(wait)}")
    law = RaceLaw([counting_law(wait) for wait in waits])
    names = ", ".join(wait._name for wait in waits)
    return Race(law, f"until.first({names})")


@stored_as("race")
class Race(LawProcess[RaceLaw]):
    """Who wins a race, and when. `until.first` returns one.

    Where the fractions are too long or do not exist, `certified` gives the digits.

    Examples:
        >>> from exactdice import until
        >>> race = until.first(until.run(2).duration, until.collect(3).duration)
        >>> race.certified.outcomes[0].decimal(4), race.duration.median
        ('0.5192', 4)
    """

    @lazy
    def _outcomes(self) -> Chances[Rational | Real]:
        law = self._law
        runners = range(len(law.laws))
        if law.may_not_end():
            chances = {runner: public(law.chance(runner)) for runner in runners}
            return Chances({runner: chance for runner, chance in chances.items() if chance != 0})
        found = [law.chance(runner) for runner in runners[:-1]]
        last = sum_of_products([(1,), *((-1, chance) for chance in found)])  # it takes the rest
        return Die(dict(enumerate([*found, last])))

    @property
    def outcomes(self) -> Chances[Rational | Real]:
        """The chance that each wait is the first. It is a Die if the race surely ends."""
        return self._outcomes

    def _certified_outcomes(self) -> Chances[Real]:
        law = self._law
        runners = filter(law.can_win, range(len(law.laws)))
        return Chances({runner: law.certified_chance(runner) for runner in runners})

    def given(self, outcome: Condition) -> NoReturn:
        """Refuse, since a race keeps the waits of its runners and not their states.

        Raises:
            DiceError: Always. The message gives the way round.
        """
        raise DiceError(
            "a race takes no condition, since it keeps the runners' waits and not their states; "
            "write it as one Game, whose state has every runner's, and use its given()"
        )
