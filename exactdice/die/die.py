"""The class Die: a finite distribution, with its moments, its sums and its other derived dice."""

import itertools
import math
import numbers
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias, cast

from exactdice import limits
from exactdice.arith.convert import is_sympy, public
from exactdice.arith.inputs import Number, infinity, is_number, probability, rational, whole
from exactdice.arith.sampling import Source, drawn, source_of
from exactdice.arith.sums import sum_of_products
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.die import notation, pools, sums, weight_table
from exactdice.die.chances import Chances, V, abridged, as_key, selected, sides
from exactdice.die.cumulative import CumulativeRange, CumulativeTable
from exactdice.die.explosions import law_of_roll
from exactdice.die.face_lists import is_list, is_notation, read_list
from exactdice.die.weight_table import (
    Face,
    Uniform,
    Weight,
    Weights,
    listed,
    merged,
    numeric,
    ratio,
)
from exactdice.errors import DiceError, warn
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.tables import Column, read_weights
from exactdice.waiting import WaitingTime

DieLike: TypeAlias = int | str | Mapping[Face, Number | Expression] | Iterable[Face]

_DIGITS_OF_A_FORMULA = 500  # what a weight that is no integer is taken to need


def _operator(
    operation: Callable[[Weights, Weights], Weights],
) -> Callable[["Die[V]", "Die[object] | Number"], "Die[V]"]:
    """Return the method for an operator between independent rolls. A number is a constant die."""

    def method(self: "Die[V]", other: "Die[object] | Number") -> "Die[V]":
        if isinstance(other, Die):
            other_weights = other._weights
        elif is_number(other) or is_sympy(other):
            other_weights = {other: 1}
        else:
            return NotImplemented  # type: ignore[no-any-return]
        return Die(operation(numeric(self._weights), numeric(other_weights)))

    return method


def _negated(weights: Weights) -> Weights:
    return sums.multiplied({-1: 1}, weights)


def _plus(left: Weights, right: Weights) -> Weights:
    return sums.summed([(left, 1), (right, 1)])


def _minus(left: Weights, right: Weights) -> Weights:
    return _plus(left, _negated(right))


def _subtracted_from(right: Weights, left: Weights) -> Weights:
    return _minus(left, right)


@stored_as("die")
class Die(Chances[V]):
    """A finite distribution: an immutable mapping from face to probability.

    Faces keep the order in which they were given. `+`, `-` and `*` combine independent rolls, so
    `die + die` is two rolls, and `2 * die` is one roll doubled.

    Args:
        faces: A number of sides, a list of faces, a mapping from face to weight, or text: notation
            such as "4d6kh3", or a list such as "H,T" or "H:2,T:1". A weight is any number that is
            not negative, text for one, or a sympy expression.
        rest: A face that takes what the others leave. The weights are then chances.

    Raises:
        DiceError: If that is no die, or if the notation has exploding dice.
        LimitError: If it has too many faces to list.

    Examples:
        >>> Die({"H": 2, "T": 1})["H"]
        Fraction(2, 3)
        >>> Die("4d6kh3").mean
        Fraction(15869, 1296)
        >>> Die({"gem": "5%"}, rest="dust")["dust"]
        Fraction(19, 20)
        >>> (Die(6) + Die(6))[7]
        Fraction(1, 6)
    """

    __slots__ = ("_known_cumulative", "_notation")
    _known_cumulative: CumulativeTable | CumulativeRange  # unset until it is needed
    _notation: str  # unset, unless the die was made from notation
    _label = "face"
    __array_ufunc__ = None  # so that numpy's numbers leave their operators to us

    def __init__(self, faces: DieLike = 6, *, rest: Face = None) -> None:
        if isinstance(faces, Die) and rest is None:
            super().__init__(faces._weights, faces._total)
            if hasattr(faces, "_notation"):
                self._notation = faces._notation
            return
        weights = _weights_from(faces, rest)
        super().__init__(weights, weight_table.total_of(weights))
        if isinstance(faces, str) and is_notation(faces) and not is_list(faces):
            self._notation = faces.strip()

    def _title(self) -> str:
        if hasattr(self, "_notation"):
            return self._notation
        return super()._title()

    def __getstate__(self) -> object:
        """Keep the lookups out of the pickle of a user's subclass, so that they can change."""
        in_dict, in_slots = cast(tuple[object, dict[str, object]], super().__getstate__())
        in_slots.pop("_known_cumulative", None)
        return in_dict, in_slots

    def _recipe(self) -> tuple[Any, ...]:
        if isinstance(self._weights, Uniform):
            return Die, self._weights.faces
        return Die, self._weights

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        face: Column | Sequence[Column] | None = None,
        weight: Column | None = None,
        rest: Face = None,
    ) -> "Die[V]":
        """Return the die in a text or CSV file that has a face and a weight on each row.

        Args:
            path: The file. Its encoding, separator, header and decimal sign are found out.
            face: The column of the faces, by header or by number from 1. Several make a tuple.
            weight: The column of the weights, in the same way.
            rest: A face that takes what the others leave.

        Raises:
            DiceError: If the file cannot be read, or can be read in several ways.

        Examples:
            >>> import pathlib, tempfile
            >>> with tempfile.TemporaryDirectory() as folder:
            ...     path = pathlib.Path(folder, "coin.csv")
            ...     _ = path.write_text("face,count\\nheads,2\\ntails,1\\n")
            ...     Die.read(path)
            Die({'heads': 2, 'tails': 1})
        """
        if face is None:
            face_columns = []
        elif isinstance(face, list | tuple):
            face_columns = list(face)
        else:
            face_columns = [face]
        table, are_chances = read_weights(path, face_columns, weight)
        if are_chances and rest is None:
            weight_table.check_chances(table.values(), f"{os.fspath(path)}: ")
        return cls(table, rest=rest)

    # Moments

    @property
    def mean(self) -> V:
        """The mean face.

        Raises:
            DiceError: If a face is no number.

        Examples:
            >>> Die(6).mean
            Fraction(7, 2)
        """
        if isinstance(self._weights, Uniform):
            faces = self._weights.faces
            return self._answer(Fraction(faces[0] + faces[-1], 2))
        return self._answer(self._moment(1))

    @property
    def variance(self) -> V:
        """The variance of the face.

        Raises:
            DiceError: If a face is no number.

        Examples:
            >>> Die(6).variance
            Fraction(35, 12)
        """
        if isinstance(self._weights, Uniform):
            step = self._weights.faces.step
            return self._answer(Fraction((sides(self) ** 2 - 1) * step**2, 12))
        mean = self._moment(1)
        return self._answer(sum_of_products([(self._moment(2),), (-1, mean, mean)]))

    def _moment(self, order: int) -> Weight:
        weighted = sum(weight * face**order for face, weight in numeric(self._weights).items())
        return ratio(weighted, self._total)

    # The distribution function

    @property
    def _cumulative(self) -> CumulativeTable | CumulativeRange:
        if not hasattr(self, "_known_cumulative"):
            if isinstance(self._weights, Uniform):
                self._known_cumulative = CumulativeRange(self._weights)
            else:
                self._known_cumulative = CumulativeTable(self._weights, self._total)
        return self._known_cumulative

    def pmf(self, x: Face) -> V:
        """Return P(face = x).

        Args:
            x: A face. If all faces are numbers, or text for numbers, they count by their values,
                and x may be a Real, a rational number, or text for a rational number.

        Raises:
            DiceError: If all faces are numbers, and x starts like a number but is none.

        Examples:
            >>> Die("2d6").pmf(7), Die("2d6").pmf("7.0"), Die("2d6").pmf(13)
            (Fraction(1, 6), Fraction(1, 6), Fraction(0, 1))
        """
        value = self._value_of(x)
        if value is not None:
            weight = self._cumulative.weight_at(value)
            if weight is not None:
                return self._answer(ratio(weight, self._total))
        if not weight_table.is_die(x) and self._cumulative.die_face is not None:
            advice = weight_table.unrolled(self._cumulative.die_face)
            warn(f"pmf({brief(x)}) counts only the faces that equal it: {advice}")
        return self[x]

    def _value_of(self, x: Face) -> Fraction | Real | None:
        """Return the number that x stands for, or None if x is to be looked up as a face."""
        if x in self:
            return self._cumulative.value_of(as_key(x))
        if not self._cumulative.has_values:
            return None
        if isinstance(x, Real):
            return x
        if _is_finite_value(x):
            return public(rational(x, "x"))
        return None

    def cdf(self, x: Number) -> V:
        """Return P(face <= x).

        Args:
            x: A Real, a rational number, or text for a rational number.

        Raises:
            DiceError: If x or a face is no number.

        Examples:
            >>> Die("2d6").cdf(4)
            Fraction(1, 6)
        """
        return self._answer(ratio(self._weight_up_to(x), self._total))

    def sf(self, x: Number) -> V:
        """Return P(face > x). The argument and the errors are those of `cdf`.

        Examples:
            >>> Die(20).sf(15)
            Fraction(1, 4)
        """
        return self._answer(ratio(self._total - self._weight_up_to(x), self._total))

    def _weight_up_to(self, x: Number) -> Weight:
        self._cumulative.check_order()
        if isinstance(x, Real):
            return self._cumulative.weight_up_to(x)
        bound = infinity(x)
        if bound is None:
            return self._cumulative.weight_up_to(public(rational(x, "x")))
        if math.isnan(bound):
            raise DiceError("x must be a number, got nan")
        return self._cumulative.weight_up_to(bound)

    def quantile(self, p: Number) -> int | Fraction:
        """Return the least face x with cdf(x) >= p.

        Args:
            p: A chance from 0 to 1, or text for one such as "90%".

        Raises:
            DiceError: If p is no chance, a face is no number, or the weights have symbols.

        Examples:
            >>> Die("3d6").quantile("90%")
            14
        """
        if is_sympy(self._total):
            raise DiceError("this needs numbers, but the weights have symbols; substitute them")
        self._cumulative.check_order()
        return self._cumulative.quantile(public(probability(p)))

    @property
    def median(self) -> int | Fraction:
        """The least face x with cdf(x) >= 1/2. The errors are those of `quantile`.

        Examples:
            >>> Die(6).median
            3
        """
        return self.quantile(Fraction(1, 2))

    def sample(self, rng: Source = None, size: int | None = None) -> Face:
        """Return a random face, without any bias.

        Args:
            rng: A random.Random, the module random, or a numpy Generator. The default is the
                system's source.
            size: If given, the answer is a list of so many faces.

        Raises:
            DiceError: If rng is none of those, or the weights have symbols.

        Examples:
            >>> import random
            >>> Die(6).sample(random.Random(1), size=3)
            [2, 5, 1]
        """
        if size is None:
            return self._cumulative.draw(source_of(rng))
        return drawn(self._cumulative.draw, rng, size)

    # Other dice

    def total(self, count: "Number | Die[object]") -> "Die[V]":
        """Return the sum of `count` rolls.

        Args:
            count: A whole number from 0 on; or a die, or notation, whose faces are such numbers.

        Raises:
            DiceError: If count is none of those, or a face is no number.
            LimitError: If the sum has too many faces or digits.

        Examples:
            >>> Die(6).total(3)[10]
            Fraction(1, 8)
            >>> Die(6).total(Die(4)).mean
            Fraction(35, 4)
        """
        if isinstance(count, str) and is_notation(count):
            count = Die(count)
        if isinstance(count, Die):
            return Die(sums.compound(self._weights, count._weights))
        weights = numeric(self._weights)
        return Die(sums.summed([(weights, whole(count, "the number of rolls"))]))

    def highest(self, keep: int = 1, *, of: int) -> "Die[V]":
        """Return the sum of the highest `keep` of so many rolls.

        Args:
            keep: The number of rolls that count.
            of: The number of rolls.

        Raises:
            DiceError: If more are kept than rolled, or a face is no rational number.
            LimitError: If the pool is too large.

        Examples:
            >>> Die(20).highest(of=2)[20]
            Fraction(39, 400)
        """
        return self._kept(keep, of, is_highest=True)

    def lowest(self, keep: int = 1, *, of: int) -> "Die[V]":
        """Return the sum of the lowest `keep` of so many rolls. The rest is as in `highest`.

        Examples:
            >>> Die(20).lowest(of=2)[20]
            Fraction(1, 400)
        """
        return self._kept(keep, of, is_highest=False)

    def _kept(self, keep: int, count: int, *, is_highest: bool) -> "Die[V]":
        keep = whole(keep, "the number of dice to keep")
        count = whole(count, "the number of dice")
        if keep > count:
            raise DiceError(f"cannot keep {brief(keep)} of only {brief(count)} dice")
        return Die(pools.kept(numeric(self._weights), keep, count, is_highest=is_highest))

    def exploded(self) -> WaitingTime:
        """Return the total if the highest face is rolled again and added, without a cut-off.

        Raises:
            DiceError: If the die has one face, no face above 0, or faces or weights that are not
                rational.

        Examples:
            >>> Die(6).exploded().mean
            Fraction(21, 5)
        """
        roll = notation.Roll({0: 1}, (notation.ExplodingDice(self._weights),))
        return WaitingTime(law_of_roll(roll), f"{brief(self)}.exploded()", "total")

    def rolls(self, count: int) -> "Die[V]":
        """Return the die whose faces are the tuples of `count` rolls.

        Args:
            count: A whole number from 0 on.

        Raises:
            DiceError: If count is no such number.
            LimitError: If there are too many tuples.

        Examples:
            >>> Die("H,T").rolls(3)["H", "T", "H"]
            Fraction(1, 8)
        """
        count = whole(count, "the number of rolls")
        limits.ROWS.check(count, "a tuple of rolls")
        return Die(_joint([self] * count))

    def together(self, other: DieLike) -> "Die[V]":
        """Return the die whose faces are the pairs (face, other face).

        Args:
            other: A die, or anything that `Die` takes.

        Raises:
            LimitError: If there are too many pairs.

        Examples:
            >>> Die(6).together("H,T")[6, "H"]
            Fraction(1, 12)
        """
        return Die(_joint([self, Die(other)]))

    def map(self, f: Callable[[Face], Face]) -> "Die[V]":
        """Return the die that shows f(face).

        Args:
            f: A function of one face. Faces with equal results become one.

        Raises:
            DiceError: If f is no function, or a result cannot be hashed.

        Examples:
            >>> Die(6).map(lambda face: face >= 5)
            Die({False: 2, True: 1})
        """
        if not callable(f):
            raise DiceError(f"map needs a function of the face, got {brief(f)}")
        return Die(merged((f(face), weight) for face, weight in listed(self._weights).items()))

    def given(self, predicate: Callable[[Face], object] | Face) -> "Die[V]":
        """Return the die under a condition.

        Args:
            predicate: A function that tells which faces count, or one face.

        Raises:
            DiceError: If the condition is impossible.

        Examples:
            >>> Die(6).given(lambda face: face > 4).mean
            Fraction(11, 2)
        """
        return Die({face: self._weights[face] for face in selected(self, predicate)})

    __add__ = __radd__ = _operator(_plus)
    __mul__ = __rmul__ = _operator(sums.multiplied)
    __sub__ = _operator(_minus)
    __rsub__ = _operator(_subtracted_from)

    def __neg__(self) -> "Die[V]":
        return Die(_negated(numeric(self._weights)))

    def __repr__(self) -> str:
        if not isinstance(self._weights, Uniform):
            return f"Die({abridged(self._weights, sides(self))})"
        faces = self._weights.faces
        if faces.start == faces.step == 1:
            return f"Die({sides(self)})"
        return f"Die({faces})"


def has_values(die: Die[object]) -> bool:
    """Tell whether each face is a number, or text for one such as 0.5."""
    return die._cumulative.has_values


def _is_finite_value(x: object) -> bool:
    """Tell whether x is a number, or text that starts like one, and no infinity."""
    if infinity(x) is not None:
        return False
    if isinstance(x, str):
        first = x.lstrip()[:1]
        return first.isnumeric() or first in ("+", "-", ".", "\N{MINUS SIGN}", "\N{EN DASH}")
    return is_number(x)


def _weights_from(faces: Any, rest: Face) -> Weights:
    if isinstance(faces, str) and is_list(faces):
        faces = read_list(faces)
    if isinstance(faces, Uniform):
        return faces
    if hasattr(faces, "items"):  # not only a Mapping: a pandas Series would iterate its weights
        limits.FACES.check(len(faces), "the table of weights")
        return weight_table.normalised(faces.items(), rest)
    if rest is not None:
        raise DiceError(
            f"rest needs a chance for each other face, as in {{'gem': '5%'}}; got {brief(faces)}"
        )
    if isinstance(faces, str) and not _is_number_of_sides(faces):
        return _weights_of_notation(faces)
    if isinstance(faces, str | numbers.Number) and not isinstance(faces, bool):
        return Uniform(range(1, whole(faces, "the number of sides", 1) + 1))
    if isinstance(faces, Iterable):
        return weight_table.counted(faces)
    raise DiceError(
        "a die is a number of sides, a list of faces, a mapping from face to weight, or notation "
        f"such as '2d6'; got {brief(faces)}"
    )


def _is_number_of_sides(text: str) -> bool:
    return "d" not in text.lower() and re.match(r"\s*[-+]?\.?[0-9]", text) is not None


def _weights_of_notation(text: str) -> Weights:
    roll = notation.parse(text)
    if roll.exploding:
        raise DiceError(
            f"{brief(text)} explodes and has no highest total, so it is no Die; "
            "use exploded(), as in Die(6).exploded() + 3, or the command exactdice roll"
        )
    return _weights_from(roll.finite, None)


def _joint(dice: list[Die[object]]) -> Weights:
    """Return the weights of the tuple of one roll of each die."""
    subject = "the die of all the rolls"
    size = math.prod(base**times for base, times in Counter(map(sides, dice)).items())
    limits.FACES.check(size, subject)
    digits = 0
    for die in dice:
        if type(die._total) is int:
            digits += limits.digits_in_power(die._total, 1)
        else:
            digits += _DIGITS_OF_A_FORMULA
    limits.POLYNOMIAL.check(size * (digits + len(dice)), subject)
    tables = [listed(die._weights) for die in dice]
    products = map(math.prod, itertools.product(*(table.values() for table in tables)))
    return dict(zip(itertools.product(*tables), products, strict=True))
