"""The chances of a roll, from the leaves of its tree up.

A total is a table of weights while it has finitely many values, and else a Law.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from gmpy2 import mpq

from exactdice.arith.text import brief
from exactdice.die import arithmetic, pools, sums, unbounded
from exactdice.die.notation.modifiers import total_of_dice
from exactdice.die.notation.parser import parse
from exactdice.die.notation.syntax import (
    Bracket,
    Comparison,
    Constant,
    Dice,
    Function,
    Node,
    Product,
    Sum,
)
from exactdice.die.notation.tokens import Tokens
from exactdice.die.unbounded import Total
from exactdice.die.weight_table import Weights, count_of, in_order, mapped, numeric
from exactdice.errors import DiceError, LimitError, UndecidedError, warn
from exactdice.waiting import LatticeLaw, Law

_ROUNDINGS = {"floor": math.floor, "ceil": math.ceil}


class Evaluation(NamedTuple):
    """What notation stands for."""

    total: Total
    tree: Node
    readings: list[str]  # sentences on what rollers disagree about


def evaluate(text: str) -> Evaluation:
    """Return the total of notation, and warn of what may be meant otherwise."""
    tokens = Tokens(text)
    tree = parse(tokens)
    try:
        total = _total(tree)
    except (LimitError, UndecidedError):
        raise
    except DiceError as error:
        raise DiceError(f"in {brief(text)}, {error}") from None
    for doubt in dict.fromkeys(tokens.doubts):
        warn(doubt)
    return Evaluation(total, tree, list(dict.fromkeys(tokens.readings)))


def _total(node: Node) -> Total:
    match node:
        case Constant(value):
            return {value: 1}
        case Bracket(inner):
            return _total(inner)
        case Dice(number, die, modifiers):
            counts = _finite(_total(number), "be a number of dice")
            return total_of_dice(counts, die, modifiers)
        case Sum(terms):
            return _sum(list(map(_total, terms)))
        case Product(first, others):
            total = _total(first)
            for sign, other in others:
                total = _product(total, sign, _total(other))
            return total
        case Function(name, arguments):
            return _function(name, list(map(_total, arguments)))
        case Comparison(relation, left, right):
            return unbounded.compared(_total(left), relation, _total(right))


def _finite(total: Total, use: str) -> Weights:
    if isinstance(total, Law):
        raise DiceError(f"there is no support for exploding dice to {use}")
    return total


def _sum(totals: list[Total]) -> Total:
    finite = sums.summed([(total, 1) for total in totals if not isinstance(total, Law)])
    laws = [total for total in totals if isinstance(total, Law)]
    if not laws:
        return finite
    return unbounded.summed(laws, finite)


def _product(left: Total, sign: str, right: Total) -> Total:
    if sign == "*":
        return _times(left, right)
    divisor = numeric(_finite(right, "be a divisor"))
    if sign == "/":
        return _times(left, arithmetic.reciprocal(divisor))
    if isinstance(left, Law):
        return _function("floor", [_times(left, arithmetic.reciprocal(divisor))])
    return arithmetic.floor_divided(numeric(left), divisor)


def _times(left: Total, right: Total) -> Total:
    if isinstance(left, Law):
        left, right = right, left
    factors = _finite(left, "be multiplied by each other")
    if not isinstance(right, Law):
        return sums.multiplied(factors, right)
    if min(pools.ordered(factors)) < 0:
        raise DiceError(
            "there is no support for subtracting exploding dice, since the total would have no "
            "least value; a comparison such as 1d6!>1d8! works"
        )
    if count_of(factors) > 1:
        return unbounded.times_die(right, factors)
    factor: int | Fraction = next(iter(numeric(factors)))
    if factor == 0:
        return {0: 1}
    return LatticeLaw(right, 0, mpq(factor))


def _function(name: str, totals: list[Total]) -> Total:
    if name in ("max", "min"):
        return unbounded.extreme(totals, is_highest=name == "max")
    [total] = totals
    if name == "-":
        return _times({-1: 1}, total)
    if name == "abs":
        if isinstance(total, Law) and total.lattice().offset >= 0:
            return total
        return arithmetic.absolute(numeric(_finite(total, "be in abs() with a negative total")))
    if isinstance(total, Law):
        return unbounded.rounded(total, is_up=name == "ceil")
    return in_order(mapped(pools.ordered(total), _ROUNDINGS[name]))
