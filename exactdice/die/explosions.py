"""Exploding dice, whose highest face is rolled again and added, with no cut-off.

A die with the highest face m of weight w, and the total weight t, explodes a geometric number of
times and then shows another face. So its probability generating function is

    (the sum of weight * z^face over the other faces) / (t - w z^m).

A sum of dice has the product of these. That is rational, so its chances obey a linear recurrence.
The faces are first moved to whole numbers from 0 on.
"""

import math
from typing import cast

from flint import fmpz_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.recurrence import Recurrence
from exactdice.die import sums
from exactdice.die.notation import ExplodingDice, Roll
from exactdice.die.weight_table import Weights, WholeWeights, listed, numeric, total_of
from exactdice.errors import DiceError
from exactdice.waiting import LatticeLaw, Law, SeriesLaw


def law_of_roll(roll: Roll) -> Law:
    """Return the law of a finite die plus exploding ones."""
    finite = numeric(roll.finite)
    exploding = [(_multiplied_faces(dice), dice.rolls) for dice in roll.exploding]
    denominators = {face.denominator for face in listed(finite)}
    for die, _ in exploding:
        denominators.update(face.denominator for face in die)
    scale = math.lcm(*denominators)
    return _law_of_whole_dice(
        _scaled(finite, scale), [(_scaled(die, scale), count) for die, count in exploding], scale
    )


def _multiplied_faces(dice: ExplodingDice) -> Weights:
    """Return the die with its factor in its faces, if it can explode."""
    die = {face * dice.factor: weight for face, weight in listed(numeric(dice.die)).items()}
    has_whole_weights = all(type(weight) is int for weight in die.values())
    if not has_whole_weights or not all(hasattr(face, "denominator") for face in die):
        raise DiceError("an exploding die needs rational faces and weights; else write a Game")
    if len(die) == 1:
        raise DiceError("a die with one face explodes for ever")
    if dice.factor < 0 or max(die) <= 0:
        raise DiceError("an exploding die must add to the total, so that it has a least value")
    return die


def _scaled(die: Weights, scale: int) -> WholeWeights:
    return {int(face * scale): cast(int, weight) for face, weight in listed(die).items()}


def _law_of_whole_dice(
    finite: WholeWeights, exploding: list[tuple[WholeWeights, int]], scale: int
) -> Law:
    """Return the law of the total, over `scale`."""
    stride = sums.stride_of(finite)
    span = max(finite) - min(finite)
    for die, count in exploding:
        stride = math.gcd(stride, *die)
        span += (max(die) - min(0, *die)) * count
    stride = stride or 1  # a factor 0 can leave a constant
    limits.DEGREE.check(span // stride, "the exploding dice")
    least = min(finite)
    numerator = sums.polynomial(finite, least, stride)
    denominator = fmpz_poly([total_of(finite)])
    for die, count in exploding:
        highest = max(die)
        others = {face: weight for face, weight in die.items() if face != highest}
        explosion = sums.polynomial({highest: die[highest]}, 0, stride)
        numerator *= sums.polynomial(others, min(die), stride) ** count
        denominator *= (total_of(die) - explosion) ** count
        least += min(die) * count
    chances = Recurrence.of(
        list(map(int, numerator.coeffs())), list(map(int, denominator.coeffs()))
    )
    return LatticeLaw(SeriesLaw(chances.tails()), mpq(least, scale), mpq(stride, scale))
