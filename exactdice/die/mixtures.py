"""Dice that depend on an earlier roll: mixtures, and rerolls.

In a mixture, a first roll picks a die, which is then rolled. By the law of total probability,

    P(x) = the sum, over the dice D, of  P(D is picked) * P(D shows x).
"""

import math
from collections.abc import Collection, Iterable
from typing import cast

from gmpy2 import mpz

from exactdice import limits
from exactdice.arith.convert import alike
from exactdice.arith.progress import progress
from exactdice.die.weight_table import (
    Face,
    Weight,
    Weights,
    count_of,
    listed,
    normalised,
    ratio,
    total_of,
)
from exactdice.errors import DiceError

_SUBJECT = "rolling one die after another"
_DIGITS_PER_REROLL = 10**5  # what a reroll counts as, if the weights are no integers


def mixed(picks: Iterable[tuple[Weights, Weight]]) -> Weights:
    """Return the weights of a roll of one of these dice, which is picked by its own weight."""
    dice = []
    shares = []
    terms = 0
    for die, share in picks:
        terms += count_of(die)
        limits.TERMS.check(terms, _SUBJECT)
        dice.append(die)
        shares.append(share)
    factors = _shares_of_a_unit_weight(shares, [total_of(die) for die in dice], terms)
    table: dict[Face, Weight] = {}
    for die, factor in progress(zip(dice, factors, strict=True), "mixing", len(dice)):
        for face, weight in listed(die).items():
            table[face] = table.get(face, 0) + factor * weight
    return table


def _shares_of_a_unit_weight(
    shares: list[Weight], totals: list[Weight], terms: int
) -> list[Weight]:
    """Return numbers in proportion to share / total. They are whole if all of those are."""
    numbers = shares + totals
    if all(type(number) is int for number in numbers):
        whole_totals = cast(list[int], totals)
        common = math.lcm(*set(whole_totals))
        limits.POLYNOMIAL.check(terms * mpz(common).num_digits(), _SUBJECT)
        pairs = zip(shares, whole_totals, strict=True)
        return [share * (common // total) for share, total in pairs]
    numbers = alike(*numbers)
    return list(map(ratio, numbers[: len(shares)], numbers[len(shares) :]))


def rerolled(die: Weights, faces: Collection[Face], times: int | None) -> Weights:
    """Return the weights if these faces are rolled again, up to so many times; None is for ever.

    With the weight r of those faces and the total t, one of them stands only after `times`
    rerolls: its weight is multiplied by r^times. Any other may come at each of the rolls, which
    makes a factor of

        t^times + t^(times - 1) * r + ... + r^times.
    """
    die = listed(die)
    others = {face: weight for face, weight in die.items() if face not in faces}
    if times is None and not others:
        raise DiceError("every face is rolled again, so the rolling would never stop")
    if times is None:
        return others
    if len(others) in (0, len(die)):
        return die
    total = total_of(die)
    again = total - total_of(others)
    digits = _DIGITS_PER_REROLL * times
    if type(total) is int:
        digits = limits.digits_in_power(total, times)
    limits.FRACTION.check(digits, "the rerolled die", "reroll without end, by times=math.inf")
    limits.POLYNOMIAL.check(digits * len(die), "the rerolled die")
    # The geometric sum is a quotient. All weights are multiplied by its denominator, t - r.
    stays = again**times * (total - again)
    comes = total ** (times + 1) - again ** (times + 1)
    weights = {}
    for face, weight in die.items():
        if face in others:
            weights[face] = weight * comes
        else:
            weights[face] = weight * stays
    return normalised(weights.items())
