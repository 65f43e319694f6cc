"""Weights that were computed in floats, read by the rule of `arith.computed_floats`."""

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction

from gmpy2 import mpq

from exactdice.arith import computed_floats
from exactdice.arith.computed_floats import Chance, LongFloat, Reading
from exactdice.arith.inputs import is_number, rational
from exactdice.arith.text import brief
from exactdice.die.weight_table import Face
from exactdice.errors import DiceError, warn

_CURE = "fractions such as 1/3 are exact"


def from_pairs(pairs: Iterable[tuple[Face, object]], rest: Face) -> list[tuple[Face, object]]:
    """Return the faces with their weights, in which long floats are made exact if they can be.

    With a face for the rest, any chances add up to 1, so the sum vouches for nothing.
    """
    given = list(pairs)
    if rest is not None or {type(weight) for _, weight in given} <= {int, mpq}:
        return given
    floats = [computed_floats.from_float(weight) for _, weight in given]
    if not any(floats):
        return given
    chances: list[Chance] = []
    for (face, weight), long in zip(given, floats, strict=True):
        if long is not None:
            chances.append(long)
        elif is_number(weight):
            chances.append(rational(weight, _name(face)))
        else:
            try:
                chances.append(rational(weight, _name(face)))
            except DiceError:  # beside a symbol or an irrational, the long floats stand alone
                return given
    exact, reading = computed_floats.read_chances(chances)
    if reading is Reading.REFUSED:
        raise computed_floats.refusal({_name(face): weight for face, weight in given})
    if reading is not Reading.EXACT:
        warn(f"the die has {computed_floats.doubt(reading)}; {_CURE}")
    return [(face, chance) for (face, _), chance in zip(given, exact, strict=True)]


def from_file(
    table: Mapping[Hashable, mpq | Fraction], rest: Face, path: str
) -> Mapping[Face, object]:
    """Return the weights in a file, in which a long decimal is taken for a float."""
    chances = list(map(computed_floats.from_file, table.values()))
    if not any(isinstance(chance, LongFloat) for chance in chances):
        return dict(zip(table, chances, strict=True))
    exact, reading = computed_floats.read_chances(chances)
    if rest is not None and reading is Reading.AS_PRINTED:  # nothing is rescaled
        reading = Reading.AS_WRITTEN
    if reading is not Reading.EXACT:
        warn(f"{path}: the die has {computed_floats.doubt(reading)}; {_CURE}")
    return dict(zip(table, exact, strict=True))


def _name(face: Face) -> str:
    return f"the weight of {brief(face)}"
