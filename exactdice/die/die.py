"""The class Die, and what the higher layers may ask about one."""

import itertools
import math
import numbers
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from exactdice.arith import limits
from exactdice.arith.convert import Exact, is_sympy, public
from exactdice.arith.reading import rational, whole
from exactdice.arith.text import brief
from exactdice.die import notation
from exactdice.die.chances import Chances, abridged, sides
from exactdice.die.sums import summed
from exactdice.die.weights import Face, Uniform, Weights, counted, merged, normalised
from exactdice.errors import DiceError
from exactdice.reals import Real

DieLike: TypeAlias = int | str | Mapping[Face, Any] | Iterable[Face]


class Die(Chances):
    """A finite distribution: an immutable mapping from face to probability.

    It is made from a number of sides, a list of faces, a mapping from face to weight, or dice
    notation. Faces keep the order in which they were given.

    >>> Die({"H": 2, "T": 1})["H"]
    Fraction(2, 3)
    >>> Die("2d6+1").mean
    Fraction(8, 1)
    """

    __slots__ = ()
    _label = "face"

    def __init__(self, faces: DieLike = 6) -> None:
        if isinstance(faces, Die):
            super().__init__(faces._weights, faces._total)
        else:
            table = _weights_from(faces)
            super().__init__(
                table, table.count if isinstance(table, Uniform) else sum(table.values())
            )

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> "Die":
        """Return the die in a text or CSV file that has a face and a weight on each row."""
        from exactdice.die.files import read_weights

        return cls(read_weights(path))

    @property
    def mean(self) -> Exact:
        """The mean face."""
        if isinstance(self._weights, Uniform):
            return Fraction(self._weights.faces[0] + self._weights.faces[-1], 2)
        return public(self._moment(1))

    @property
    def variance(self) -> Exact:
        """The variance of the face."""
        if isinstance(self._weights, Uniform):
            return Fraction((sides(self) ** 2 - 1) * self._weights.faces.step**2, 12)
        return public(self._moment(2) - self._moment(1) ** 2)

    def _moment(self, order: int) -> Exact:
        moment = sum(w * number(face) ** order for face, w in self._weights.items())
        return (rational(moment, "") if isinstance(moment, int) else moment) / self._total

    def total(self, count: int) -> "Die":
        """Return the sum of `count` rolls."""
        table = merged((number(face), w) for face, w in weights(self).items())
        sums = summed([(table, whole(count, "the number of rolls"))])
        return Die(merged((number(face), w) for face, w in sums.items()))

    def rolls(self, count: int) -> "Die":
        """Return the tuple of `count` rolls."""
        count = whole(count, "the number of rolls")
        limits.ROWS.check(count, "a tuple of rolls")
        return _joint([self] * count)

    def together(self, other: DieLike) -> "Die":
        """Return the pair (face, other face)."""
        return _joint([self, Die(other)])

    def map(self, f: Callable[[Face], Face]) -> "Die":
        """Return the die that shows f(face)."""
        if not callable(f):
            raise DiceError(f"map needs a function of the face, got {brief(f)}")
        return Die(merged((f(face), w) for face, w in weights(self).items()))

    def __repr__(self) -> str:
        if not isinstance(self._weights, Uniform):
            return f"Die({abridged(self._weights, sides(self))})"
        faces = self._weights.faces
        return f"Die({sides(self) if faces.start == faces.step == 1 else faces})"


def _weights_from(faces: Any) -> Weights:
    if isinstance(faces, str):
        return notation.from_text(faces)
    if isinstance(faces, numbers.Number) and not isinstance(faces, bool):
        return notation.fair(faces)
    if hasattr(faces, "items"):  # not only a Mapping: a pandas Series would iterate its weights
        limits.FACES.check(len(faces), "the table of weights")
        return normalised(faces.items())
    if isinstance(faces, Iterable):
        return counted(faces)
    raise DiceError(
        "a die is a number of sides, a list of faces, a mapping from face to weight, or notation "
        f"such as '2d6'; got {brief(faces)}"
    )


def _joint(dice: list[Die]) -> Die:
    size = 1
    for die in dice:
        size *= sides(die)
        limits.FACES.check(size, "the die of all the rolls")
    tables = [weights(die) for die in dice]
    products = map(math.prod, itertools.product(*(table.values() for table in tables)))
    return Die(dict(zip(itertools.product(*tables), products, strict=True)))


def number(face: Face) -> Exact:
    """Return a face that is a number as an int, a Fraction or a sympy expression."""
    if type(face) is int or (is_sympy(face) and not face.is_Number):
        return face
    if not isinstance(face, numbers.Real | Decimal) and not is_sympy(face):
        raise DiceError(f"the faces must be numbers for this, but one is {brief(face)}")
    value = rational(face, "a face")
    return int(value) if value.denominator == 1 else public(value)


def with_real_chances(chances: Mapping[Face, Real]) -> Die:
    """Return the die with these irrational chances, which add up to 1. It cannot be rolled."""
    die = Die(1)
    die._weights = chances
    return die


def weights(die: Die) -> Weights:
    """Return the table of whole or polynomial weights."""
    if isinstance(die._weights, Uniform):
        limits.FACES.check(sides(die), "listing the die")
        return dict.fromkeys(die._weights, 1)
    if isinstance(next(iter(die._weights.values())), Real):
        raise DiceError("this needs a die with rational or symbolic chances, not irrational ones")
    return die._weights


def total_weight(die: Die) -> Exact:
    """Return the sum of the weights."""
    return die._total


def weight_counts(die: Die) -> Mapping[Exact, int]:
    """Return how many faces have each weight."""
    return {1: sides(die)} if isinstance(die._weights, Uniform) else Counter(weights(die).values())


def ordered_faces(die: Die) -> range | list[Face]:
    """Return the faces in order, as a range if there may be too many to list."""
    return die._weights.faces if isinstance(die._weights, Uniform) else list(die)


def is_fair(die: Die) -> bool:
    """Tell whether all faces are equally likely."""
    return len(weight_counts(die)) == 1


def is_symbolic(die: Die) -> bool:
    """Tell whether the weights have symbols."""
    return is_sympy(die._total)


def counting_die(value: Any, name: str, limit: limits.Limit) -> Die:
    """Return a die whose faces are whole numbers from 1 on. A plain number is its only face."""
    is_one = isinstance(value, numbers.Number) or (isinstance(value, str) and "d" not in value)
    die = Die([value] if is_one else value)
    limit.check(sides(die), name)
    die = die.map(lambda face: whole(face, name, 1))
    limit.check(max(die), name)
    return Die(sides(die)) if is_fair(die) and max(die) == sides(die) else die
