"""Dice notation, such as 2d6+1."""

import re

from exactdice.arith import limits
from exactdice.arith.reading import whole
from exactdice.arith.text import brief
from exactdice.die.sums import summed
from exactdice.die.weights import Uniform, Weights
from exactdice.errors import DiceError

_TERM = r"\s*(?:([0-9]*)[dD]([0-9]+|%)|([0-9]+))\s*"
_SIGNED_TERM = re.compile(rf"([-+]?){_TERM}")
_NOTATION = re.compile(rf"\s*[-+]?{_TERM}(?:[-+]{_TERM})*")


def fair(sides: object) -> Weights:
    """Return the weights of the faces 1 to `sides`."""
    return Uniform(range(1, whole(sides, "the number of sides", 1) + 1))


def from_text(text: str) -> Weights:
    """Return the weights for a number of sides, or for a sum of dice and whole numbers."""
    limits.TOKENS.check(len(text), "the dice notation")
    if "d" not in text.lower() and re.match(r"\s*[-+]?\.?[0-9]", text):
        return fair(text)
    if not _NOTATION.fullmatch(text):
        raise DiceError(
            f"cannot read the die {brief(text)}; give a number of sides, notation such as 2d6+1, "
            "or a list of faces"
        )
    dice: list[tuple[range, int]] = []
    shift = 0
    for minus, count, sides, constant in _SIGNED_TERM.findall(text):
        sign = -1 if minus == "-" else 1
        if constant:
            shift += sign * whole(constant, "a number in the notation")
        else:
            top = whole(100 if sides == "%" else sides, "the number of sides", 1)
            times = whole(count or 1, "the number of dice", 1)
            dice.append((range(1, top + 1) if sign > 0 else range(-top, 0), times))
    match dice:
        case [(faces, 1)]:
            return Uniform(range(faces.start + shift, faces.stop + shift))
    limits.FACES.check(sum((f[-1] - f[0]) * times for f, times in dice) + 1, f"the die {text}")
    return summed([({shift: 1}, 1), *((dict.fromkeys(faces, 1), times) for faces, times in dice)])
