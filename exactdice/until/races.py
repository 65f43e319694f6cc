"""The first of several independent waits."""

from typing import Any

from exactdice.arith.convert import public
from exactdice.arith.lazy import lazy
from exactdice.arith.sums import sum_of_products
from exactdice.arith.text import brief
from exactdice.die import Chances, Die
from exactdice.errors import DiceError
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.until.shared import Process
from exactdice.waiting import Certified, RaceLaw, WaitingTime, counting_law


def first(*waits: WaitingTime[Any]) -> "Race":
    """Race independent waits. The outcome is the index of the least; a tie goes to the first.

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
    return Race(
        RaceLaw(list(map(counting_law, waits))), f"until.first({', '.join(w._name for w in waits)})"
    )


@stored_as("race")
class Race(Process[RaceLaw]):
    """Who wins a race, and when."""

    @lazy
    def _outcomes(self) -> Chances:
        law = self._law
        if law.may_not_end():
            chances = {k: public(law.chance(k)) for k in range(len(law.laws))}
            return Chances({k: chance for k, chance in chances.items() if chance != 0})
        found = [law.chance(k) for k in range(len(law.laws) - 1)]
        rest = sum_of_products([(1,), *((-1, chance) for chance in found)])
        return Die(dict(enumerate([*found, rest])))

    @property
    def outcomes(self) -> Chances:
        """The chance that each wait is the first. It is a Die if the race surely ends."""
        return self._outcomes

    @property
    def certified(self) -> "CertifiedRace":
        """The same answers as Reals, for races whose fractions are too long or do not exist."""
        return CertifiedRace(self._law)


class CertifiedRace:
    """The answers of a race, from its first rolls and a bound on the rest."""

    def __init__(self, law: RaceLaw) -> None:
        self._law, self.duration = law, Certified(law)

    @property
    def outcomes(self) -> Chances[Real]:
        """The chance that each wait is the first."""
        law = self._law
        return Chances({k: law.certified_chance(k) for k in range(len(law.laws)) if law.can_win(k)})

    def __repr__(self) -> str:
        return "<the certified answers of a race>"
