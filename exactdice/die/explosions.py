"""Exploding dice, whose highest face is rolled again and added, with no cut-off.

A die with the highest face m of weight w, and the total weight t, explodes a geometric number of
times and then shows another face. With the polynomial O of those, its generating function is

    E = O(z) / (t - w z^m).

A sum of dice has the product of these. That is rational, so its chances obey a linear recurrence.
The faces are first moved to whole numbers from 0 on.
"""

import math
from fractions import Fraction
from typing import NamedTuple, cast

from flint import fmpz_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import common_measure
from exactdice.die import pools, sums
from exactdice.die.weight_table import Weights, WholeWeights, listed, numeric, total_of
from exactdice.errors import DiceError
from exactdice.waiting import LatticeLaw, Law, SeriesLaw

_SUBJECT = "the exploding dice"


class ExplodingDie(NamedTuple):
    """A die that adds `highest` and rolls again, with a weight, or else shows another face."""

    others: Weights
    highest: int | Fraction
    weight: int


def exploding_die(die: Weights) -> ExplodingDie:
    """Return the die, if it can explode."""
    die = listed(numeric(die))
    has_whole_weights = all(type(weight) is int for weight in die.values())
    if not has_whole_weights or not all(hasattr(face, "denominator") for face in die):
        raise DiceError("an exploding die needs rational faces and weights; else write a Game")
    if len(die) == 1:
        raise DiceError("a die with one face explodes for ever")
    highest = max(die)
    if highest <= 0:
        raise DiceError("an exploding die must add to the total, so that it has a least value")
    others = {face: weight for face, weight in die.items() if face != highest}
    return ExplodingDie(others, highest, cast(int, die[highest]))


class _WholeDie(NamedTuple):
    """An exploding die in units of a stride."""

    others: WholeWeights
    highest: int
    weight: int
    stride: mpq

    @property
    def total(self) -> int:
        return total_of(self.others) + self.weight

    def repeating(self, dice: int, kept: int) -> fmpz_poly:
        """Return t^dice - w^dice * z^(kept * m): the denominator, if all of so many explode."""
        explosions = fmpz_poly([self.weight**dice]).left_shift(kept * self.highest)
        return fmpz_poly([self.total**dice]) - explosions


def _in_strides(die: ExplodingDie) -> _WholeDie:
    stride = common_measure([mpq(face) for face in [*die.others, die.highest]])
    others = {int(face / stride): cast(int, weight) for face, weight in die.others.items()}
    return _WholeDie(others, int(die.highest / stride), die.weight, stride)


def _law(numerator: fmpz_poly, denominator: fmpz_poly, least: int, stride: mpq) -> Law:
    chances = Recurrence.of(
        list(map(int, numerator.coeffs())), list(map(int, denominator.coeffs()))
    )
    return LatticeLaw(SeriesLaw(chances.tails()), least * stride, stride)


def law_of_sum(exploding: ExplodingDie, count: int) -> Law:
    """Return the law of the sum of so many exploding dice."""
    die = _in_strides(exploding)
    lowest = min(die.others)
    limits.DEGREE.check((die.highest - min(0, lowest)) * count, _SUBJECT)
    numerator = sums.polynomial(die.others, lowest, 1) ** count
    return _law(numerator, die.repeating(1, 1) ** count, lowest * count, die.stride)


def law_of_highest(exploding: ExplodingDie, keep: int, count: int) -> Law:
    """Return the law of the sum of the highest `keep` of so many dice, each with its explosions.

    A die that explodes is above all that do not, and what it then adds is a new exploding die. So
    with the generating function F(n) for n dice, of which j explode, and k for `keep`,

        t^n F(n) = the sum over j < k of   C(n, j) (w z^m E)^j * (the best k - j of n - j others)
                 + the sum over j >= k of  C(n, j) w^j (t - w)^(n - j) z^(k m) F(j).

    F(k) is E^k, and the term for j = n goes to the left side.
    """
    die = _in_strides(exploding)
    if min(die.others) < 0:
        raise DiceError("there is no support for keeping exploding dice with negative faces")
    limits.DEGREE.check(die.highest * keep * (count - keep + 1), _SUBJECT)
    limits.POLYNOMIAL.check(count**3 * limits.digits_in_power(die.total, count), _SUBJECT)
    others = sums.polynomial(die.others, 0, 1)
    exploded = (others * die.weight).left_shift(die.highest)  # the numerator of w z^m E
    of_one = die.repeating(1, 1)
    # All F(j) so far are over the denominator of_one**keep * later.
    numerators = {keep: others**keep}
    later = fmpz_poly([1])
    for n in range(keep + 1, count + 1):
        few = fmpz_poly([])
        for j in range(keep):
            best = cast(WholeWeights, pools.kept(die.others, keep - j, n - j, is_highest=True))
            term = exploded**j * of_one ** (keep - j) * sums.polynomial(best, 0, 1)
            few += term * math.comb(n, j)
        many = fmpz_poly([])
        for j, numerator in numerators.items():
            many += numerator * (math.comb(n, j) * die.weight**j * total_of(die.others) ** (n - j))
        newest = few * later + many.left_shift(keep * die.highest)
        factor = die.repeating(n, keep)
        numerators = {j: numerator * factor for j, numerator in numerators.items()}
        numerators[n] = newest
        later *= factor
    return _law(numerators[count], of_one**keep * later, 0, die.stride)
