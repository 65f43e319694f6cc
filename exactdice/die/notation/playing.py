"""One real roll of the notation, die by die. It uses none of the formulas for the chances."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias, cast

from exactdice.arith.convert import fraction
from exactdice.arith.types import Exact
from exactdice.die.arithmetic import RELATIONS
from exactdice.die.notation.syntax import (
    Amount,
    Bracket,
    Clamp,
    Comparison,
    Constant,
    Dice,
    Explosion,
    Function,
    Modifier,
    Node,
    Product,
    Reroll,
    Selection,
    Sum,
)
from exactdice.die.weight_table import Uniform, Weights, ratio, total_of

Roller: TypeAlias = Callable[[Weights], Amount]

_FUNCTIONS: dict[str, Callable[..., Amount]] = {
    "max": lambda *totals: max(totals),
    "min": lambda *totals: min(totals),
    "floor": math.floor,
    "ceil": math.ceil,
    "abs": abs,
    "-": lambda total: -total,
}
_PRODUCTS: dict[str, Callable[[Amount, Amount], Amount]] = {
    "*": lambda left, right: left * right,
    "/": Fraction,
    "//": lambda left, right: left // right,
}


def played(node: Node, roll: Roller) -> Amount:
    """Return the total of one roll."""
    match node:
        case Constant(value):
            return value
        case Bracket(inner):
            return played(inner, roll)
        case Dice(number, die, modifiers):
            return sum(_hand(int(played(number, roll)), die, modifiers, roll))
        case Sum(terms):
            return sum(played(term, roll) for term in terms)
        case Product(first, others):
            total = played(first, roll)
            for sign, other in others:
                total = _PRODUCTS[sign](total, played(other, roll))
            return total
        case Function(name, arguments):
            return _FUNCTIONS[name](*(played(argument, roll) for argument in arguments))
        case Comparison(relation, left, right):
            return int(RELATIONS[relation](played(left, roll), played(right, roll)))


def mean_rolls(node: Node) -> Fraction:
    """Estimate the dice that one roll takes, without rerolls and random counts."""
    match node:
        case Constant():
            return Fraction(0)
        case Dice(number, die, modifiers):
            rolls = Fraction(1)
            if isinstance(number, Constant):
                rolls = Fraction(number.value)
            if any(isinstance(modifier, Explosion) for modifier in modifiers):
                rolls /= 1 - fraction(cast(Exact, ratio(die[_highest_face(die)], total_of(die))))
            return rolls
        case Bracket(inner):
            parts: Sequence[Node] = [inner]
        case Sum(parts) | Function(_, parts):
            pass
        case Product(first, others):
            parts = [first, *(other for _, other in others)]
        case Comparison(_, left, right):
            parts = [left, right]
    return sum(map(mean_rolls, parts), Fraction(0))


def _hand(count: int, die: Weights, modifiers: Sequence[Modifier], roll: Roller) -> list[Amount]:
    hand = [roll(die) for _ in range(count)]
    for_new_dice: list[Modifier] = []

    def new_die() -> Amount:
        [face] = _hand(1, die, for_new_dice, roll)
        return face

    for modifier in modifiers:
        if isinstance(modifier, Reroll):
            hand = [_rerolled(face, modifier, new_die) for face in hand]
        elif isinstance(modifier, Selection):
            hand = list(modifier.apply(tuple(sorted(hand))))
        elif isinstance(modifier, Explosion):
            hand = _exploded(hand, _highest_face(die), modifier, new_die)
        else:
            hand = list(map(modifier.apply, hand))
        if isinstance(modifier, Reroll | Clamp):
            for_new_dice.append(modifier)
    return hand


def _highest_face(die: Weights) -> Amount:
    if isinstance(die, Uniform):
        return max(die.faces[0], die.faces[-1])
    highest: Amount = max(die)
    return highest


def _rerolled(face: Amount, reroll: Reroll, new_die: Callable[[], Amount]) -> Amount:
    while reroll.test.passes(face):
        face = new_die()
        if reroll.is_once:
            break
    return face


def _exploded(
    hand: list[Amount], highest: Amount, explosion: Explosion, new_die: Callable[[], Amount]
) -> list[Amount]:
    dice = []
    for face in hand:
        rolls = [face]
        while rolls[-1] == highest:
            rolls.append(new_die())
        if explosion.is_compound:
            dice.append(sum(rolls))
        else:
            dice += rolls
    return dice
