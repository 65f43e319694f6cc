"""The operators of dice, on the weights of independent rolls whose faces are numbers.

A comparison needs no list of pairs. With the cdf of one die,

    P(A < B) = the sum, over the faces b of B, of  P(B = b) * P(A < b).
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from exactdice.arith.convert import is_sympy
from exactdice.die import pools, sums
from exactdice.die.cumulative import cumulative_of
from exactdice.die.weight_table import (
    Face,
    Weight,
    Weights,
    count_of,
    in_order,
    listed,
    merged,
    number,
    total_of,
)
from exactdice.errors import DiceError
from exactdice.reals import Real

RELATIONS: dict[str, Callable[[Face, Face], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">=": operator.ge,
    ">": operator.gt,
}


def negated(die: Weights) -> Weights:
    """Return the weights of -die."""
    return sums.multiplied({-1: 1}, die)


def absolute(die: Weights) -> Weights:
    """Return the weights of |die|."""
    return in_order(merged((abs(face), weight) for face, weight in listed(die).items()))


def plus(left: Weights, right: Weights) -> Weights:
    """Return the weights of left + right."""
    return sums.summed([(left, 1), (right, 1)])


def minus(left: Weights, right: Weights) -> Weights:
    """Return the weights of left - right."""
    return plus(left, negated(right))


def reciprocal(die: Weights) -> Weights:
    """Return the weights of 1 / die."""
    _check_divisor(die)
    inverses: dict[Face, Weight] = {}
    for face, weight in listed(die).items():
        if is_sympy(face):
            inverses[1 / face] = weight
        else:
            inverses[number(Fraction(1, face))] = weight
    return inverses


def divided(left: Weights, right: Weights) -> Weights:
    """Return the weights of left / right, exactly."""
    return sums.multiplied(left, reciprocal(right))


def floor_divided(left: Weights, right: Weights) -> Weights:
    """Return the weights of left / right, rounded down."""
    _check_divisor(right)
    return sums.pairwise(operator.floordiv, left, right)


def remainder(left: Weights, right: Weights) -> Weights:
    """Return the weights of left % right, which has the sign of the divisor."""
    _check_divisor(right)
    return sums.pairwise(operator.mod, left, right)


def _check_divisor(die: Weights) -> None:
    if 0 not in die:
        return
    if count_of(die) == 1:
        raise DiceError("cannot divide by zero")
    raise DiceError("cannot divide by a die that can show zero")


class Contest(NamedTuple):
    """The weights with which one roll is below another, ties with it, or is above it."""

    below: Weight
    tie: Weight
    above: Weight

    def truth(self, relation: str) -> Weights:
        """Return the weights of False and True, for one of the RELATIONS."""
        weights: dict[Face, Weight] = {False: 0, True: 0}
        for sign, weight in zip((-1, 0, 1), self, strict=True):
            holds = RELATIONS[relation](sign, 0)
            weights[holds] = weights[holds] + weight
        return weights


def contest(left: Weights, right: Weights) -> Contest:
    """Compare two rolls. Only the die with fewer faces is listed."""
    if count_of(left) < count_of(right):
        above, tie, below = contest(right, left)
        return Contest(below, tie, above)
    return contest_with_bounds(left, list(pools.ordered(right).items()))


def contest_with_bounds(
    die: Weights, bounds: list[tuple[Fraction | Real | float, Weight]]
) -> Contest:
    """Compare a roll with a bound, which is one of these, by their weights."""
    total = total_of(die)
    cumulative = cumulative_of(die, total)
    cumulative.check_order()
    below: Weight = 0
    tie: Weight = 0
    above: Weight = 0
    for bound, weight in bounds:
        up_to = cumulative.weight_up_to(bound)
        under = cumulative.weight_below(bound)
        below += weight * under
        tie += weight * (up_to - under)
        above += weight * (total - up_to)
    return Contest(below, tie, above)
