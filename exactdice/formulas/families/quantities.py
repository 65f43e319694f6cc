"""What can be asked of a family, with its first-step equation. P is the chance of a move s to t.

    mean        m(s) = sum of P (1 + m(t))                          m(Stop) = 0
    variance    v(s) = sum of P ((1 + m(t) - m(s))**2 + v(t))       v(Stop) = 0
    chance      h(s) = sum of P h(t)                                h(Stop) = 1 or 0

The second is the law of total variance. The start is like a state, but costs no roll.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import sympy

from exactdice.arith.types import Expression
from exactdice.formulas.families.modes import Place
from exactdice.formulas.families.reading import Arrival, End
from exactdice.formulas.families.rule import FamilyRule
from exactdice.games import Game


class Quantity(NamedTuple):
    """A number that each state has."""

    letter: str
    words: str

    def of(self, game: Game, rule: FamilyRule, n: int) -> object:
        """Return it for the start of the game with this n."""
        if self is MEAN:
            return game.duration.mean
        if self is VARIANCE:
            return game.duration.variance
        assert rule.outcome is not None
        return game.outcomes[rule.outcome(n)]


MEAN = Quantity("m", "mean number of rolls")
VARIANCE = Quantity("v", "variance of the number of rolls")
CHANCE = Quantity("h", "chance of the outcome")

# The value of a quantity in a state; or at the start, for None.
Values: TypeAlias = Callable[[Quantity, Place | None], Expression]


def worth(quantity: Quantity, values: Values, here: Place | None, arrival: Arrival) -> Expression:
    """Return what a move adds to the equation of a state or of the start, for each unit of P."""

    def after(asked: Quantity) -> Expression:
        if not isinstance(arrival, End):
            return values(asked, arrival)
        return sympy.Integer(int(asked is CHANCE and arrival.is_wanted))

    rolls = int(here is not None)
    if quantity is MEAN:
        return rolls + after(MEAN)
    if quantity is VARIANCE:
        return (rolls + after(MEAN) - values(MEAN, here)) ** 2 + after(VARIANCE)
    return after(CHANCE)
