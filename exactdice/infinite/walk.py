"""The public class of random walks with one wall, and their standard form.

Whatever the user's start, wall and faces, the walk is scaled and mirrored so that its steps are
whole numbers without a common factor, it starts at a distance above 0, and it ends at 0 or below.
How far below is its overshoot.
"""

import math
from fractions import Fraction
from typing import Any, Self, TypeAlias

import gmpy2
from gmpy2 import mpq

from exactdice.arith.convert import public
from exactdice.arith.lazy import lazy
from exactdice.arith.types import Rational
from exactdice.die import Chances, Die, Face, is_symbolic, number, selected, weights
from exactdice.errors import DiceError
from exactdice.games import Condition, LawProcess, Rule, Stop, conditioned_name
from exactdice.infinite.first_passage import WalkLaw
from exactdice.reals import Real
from exactdice.storing import stored_as

Amount: TypeAlias = int | Fraction


def common_unit(die: Die) -> mpq:
    """Return the greatest rational of which every face is a whole multiple."""
    numerator = gmpy2.gcd(*(face.numerator for face in die))
    denominator = gmpy2.lcm(*(face.denominator for face in die))
    return mpq(numerator, denominator)


@stored_as("walk")
def walk_to(
    name: str, start: Amount, wall: Amount, die: Die, kept: frozenset[int] | None = None
) -> "Walk":
    """Return the walk from a start to a wall; given an overshoot in `kept`, unless that is None."""
    if is_symbolic(die):
        raise DiceError("a walk without a bound needs numbers as weights, since its drift decides")
    stride = common_unit(die)  # one step away from the wall
    if start < wall:
        stride = -stride
    steps = {int(face / stride): int(weight) for face, weight in weights(die).items()}
    distance = int(math.ceil((start - wall) / stride))
    return Walk(WalkLaw(steps, distance, kept), name, start, wall, die, stride)


class Walk(LawProcess[WalkLaw]):
    """A random walk with one wall. `until.total` and `until.ruin` return one where it has no bound.

    Its answers are Fractions where they are rational, and else Reals.

    Examples:
        >>> from exactdice import until
        >>> walk = until.ruin(1, "inf", die={1: 2, -1: 1})
        >>> walk.outcomes[0], walk.given(0).duration.mean
        (Fraction(1, 2), Fraction(3, 1))
    """

    def __init__(
        self, law: WalkLaw, name: str, start: Amount, wall: Amount, die: Die, stride: mpq
    ) -> None:
        super().__init__(law, name)
        self._start = start
        self._wall = wall
        self._die = die
        self._stride = stride

    def _recipe(self) -> tuple[Any, ...]:
        return walk_to, self._name, self._start, self._wall, self._die, self._law.kept

    @lazy
    def _overshoots(self) -> dict[Face, int]:
        """The overshoot that each outcome stands for."""
        overshoots = {}
        for overshoot in self._law.overshoots:
            landing = self._start - (self._law.distance + overshoot) * self._stride
            overshoots[number(public(landing))] = overshoot
        return overshoots

    @property
    def outcomes(self) -> Chances[Rational | Real]:
        """The chance of ending on each sum. It is a Die if the walk surely ends."""
        chances = {}
        for landing, overshoot in self._overshoots.items():
            chances[landing] = self._law.overshoot_chance(overshoot)
        if self._law.may_not_end():
            return Chances(chances)
        return Die(chances)

    def given(self, outcome: Condition) -> Self:
        """Return the walk under a condition on where it ends.

        Args:
            outcome: An outcome, or a function that tells which outcomes count.

        Raises:
            DiceError: If the condition is impossible.
        """
        landings = selected(Chances(dict.fromkeys(self._overshoots, 1)), outcome)
        law = self._law.given(frozenset(self._overshoots[landing] for landing in landings))
        name = conditioned_name(self._name, outcome)
        return type(self)(law, name, self._start, self._wall, self._die, self._stride)

    @property
    def rule(self) -> Rule:
        """The rule, by which a simulation plays."""
        return Rule(self._step, Die([self._start]), self._die)

    def _step(self, place: Amount, face: Amount) -> Amount | Stop:
        after = place + face
        if self._start < self._wall:
            has_crossed = after >= self._wall
        else:
            has_crossed = after <= self._wall
        if has_crossed:
            return Stop(after)
        return after
