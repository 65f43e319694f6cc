"""Dice whose highest face is rolled again and added, with no cut-off."""

import math
from typing import Any

from flint import fmpz_poly

from exactdice import limits
from exactdice.arith.recurrence import Recurrence
from exactdice.die import sums
from exactdice.die.notation import Roll
from exactdice.die.weight_table import Weights, listed, numeric, ratio, total_of
from exactdice.errors import DiceError
from exactdice.waiting import LatticeLaw, Law, SeriesLaw

_SUBJECT = "the exploding dice"


def law_of_roll(roll: Roll) -> Law:
    """Return the law of a finite die plus exploding ones.

    A die with the highest face m, its weight w and the total t has the generating function
    (the other faces) / (t - w * z**m). Faces are first moved to whole numbers from 0 on.
    """
    finite = numeric(roll.finite)
    terms = [
        ({face * factor: w for face, w in listed(numeric(die)).items()}, count, factor)
        for die, count, factor in roll.exploding
    ]
    for die, _, factor in terms:
        if not all(type(w) is int for w in die.values()) or any(
            not hasattr(f, "denominator") for f in die
        ):
            raise DiceError("an exploding die needs rational faces and weights; else write a Game")
        if len(die) == 1:
            raise DiceError("a die with one face explodes for ever")
        if factor < 0 or max(die) <= 0:
            raise DiceError("an exploding die must add to the total, so that it has a least value")
    scale = math.lcm(
        *(f.denominator for die in (listed(finite), *(t[0] for t in terms)) for f in die)
    )

    def whole_faces(die: Weights) -> dict[int, Any]:
        return {int(face * scale): w for face, w in listed(die).items()}

    finite, dice = whole_faces(finite), [(whole_faces(die), count) for die, count, _ in terms]
    stride = math.gcd(sums.stride_of(finite), *(f for die, _ in dice for f in die))
    span = max(finite) - min(finite) + sum((max(d) - min(0, *d)) * count for d, count in dice)
    limits.DEGREE.check(span // stride, _SUBJECT)
    offset = min(finite)
    top, bottom = sums.polynomial(finite, offset, stride), fmpz_poly([total_of(finite)])
    for die, count in dice:
        highest, lowest = max(die), min(die)
        others = {face: w for face, w in die.items() if face != highest}
        top *= sums.polynomial(others, lowest, stride) ** count
        bottom *= (total_of(die) - sums.polynomial({highest: die[highest]}, 0, stride)) ** count
        offset += lowest * count
    law = SeriesLaw(Recurrence.of(top.coeffs(), bottom.coeffs()).tails())
    return LatticeLaw(law, ratio(offset, scale), ratio(stride, scale))
