"""The class Die: a finite distribution, with its moments, its sums and its other derived dice."""

import itertools
import math
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NoReturn, TypeAlias, cast, overload

from exactdice import limits
from exactdice.arith.convert import is_sympy, public, to_sympy
from exactdice.arith.inputs import Number, infinity, is_number, probability, rational, whole
from exactdice.arith.sampling import Source, drawn, source_of
from exactdice.arith.sums import sum_of_products
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.die import (
    arithmetic,
    explosions,
    float_weights,
    hands,
    mixtures,
    pools,
    reading,
    sums,
    unbounded,
    weight_table,
)
from exactdice.die.chances import Chances, V, abridged, as_key, selected, sides
from exactdice.die.cumulative import CumulativeRange, CumulativeTable, cumulative_of
from exactdice.die.face_lists import is_list, is_notation, looks_like_notation
from exactdice.die.weight_table import (
    Face,
    Uniform,
    Weight,
    Weights,
    listed,
    mapped,
    numeric,
    ratio,
)
from exactdice.errors import DiceError, RandomTruthError, warn
from exactdice.reals import Real, plainest
from exactdice.storing import stored_as
from exactdice.tables import Column, read_weights
from exactdice.waiting import WaitingTime, law_of

DieLike: TypeAlias = (
    int | str | Mapping[Face, Number | Expression] | Iterable[Face] | WaitingTime[Any]
)

_DIGITS_OF_A_FORMULA = 500  # what a weight that is no integer is taken to need


def _operator(
    operation: Callable[[Weights, Weights], Weights], *, is_reflected: bool = False
) -> Callable[["Die[V]", "Die[object] | Number"], "Die[V]"]:
    """Return the method for an operator between independent rolls. A number is a constant die."""

    def method(self: "Die[V]", other: "Die[object] | Number") -> "Die[V]":
        if isinstance(other, Die):
            other_weights = other._weights
        elif is_number(other) or is_sympy(other):
            other_weights = {other: 1}
        else:
            return NotImplemented  # type: ignore[no-any-return]
        if is_reflected:
            return Die(operation(numeric(other_weights), numeric(self._weights)))
        return Die(operation(numeric(self._weights), numeric(other_weights)))

    return method


def _comparison(relation: str) -> Callable[["Die[V]", "Die[object] | Number"], "Die[V]"]:
    """Return the method that compares a roll with a number, or with an independent roll."""

    def method(self: "Die[V]", other: "Die[object] | Number") -> "Die[V]":
        if isinstance(other, Die):
            result = arithmetic.contest(self._weights, other._weights)
        elif isinstance(other, Real) or is_number(other):
            result = arithmetic.contest_with_bounds(self._weights, [(_bound(other), 1)])
        else:
            return NotImplemented  # type: ignore[no-any-return]
        return Comparison(result.truth(relation))

    return method


_plus = _operator(arithmetic.plus)
_minus = _operator(arithmetic.minus)
_subtracted_from = _operator(arithmetic.minus, is_reflected=True)


@stored_as("die")
class Die(Chances[V]):
    """A finite distribution: an immutable mapping from face to probability.

    Faces keep the order in which they were given. `+`, `-`, `*`, `/`, `//` and `%` combine
    independent rolls, so `die + die` is two rolls, and `2 * die` is one roll doubled. `<`, `<=`,
    `>` and `>=` give a die over False and True. `==` tells whether two dice are the same.

    Args:
        faces: A number of sides, a list of faces, a mapping from face to weight, or text: notation
            such as "4d6kh3", or a list such as "H,T" or "H:2,T:1". A weight is any number that is
            not negative, text for one, or a sympy expression. A wait with finitely many values is
            a die too.
        rest: A face that takes what the others leave. The weights are then chances.

    Raises:
        DiceError: If that is no die, or if it has no highest value.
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
        weights = reading.weights_from(faces, rest)
        super().__init__(weights, weight_table.total_of(weights))
        if isinstance(faces, str) and is_notation(faces) and not is_list(faces):
            self._notation = faces.strip()

    def _title(self) -> str:
        if hasattr(self, "_notation"):
            return self._notation
        if isinstance(self._weights, Uniform) and self._weights.faces == range(1, sides(self) + 1):
            return f"d{sides(self)}"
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
        sheet: str | None = None,
    ) -> "Die[V]":
        """Return the die in a text file or a workbook that has a face and a weight on each row.

        Args:
            path: The file. Its encoding, separator, header and decimal sign are found out.
            face: The column of the faces, by header or by number from 1. Several make a tuple.
            weight: The column of the weights, in the same way.
            rest: A face that takes what the others leave.
            sheet: The name of the worksheet; by default the first that is not empty.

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
        table, are_chances = read_weights(path, face_columns, weight, sheet)
        if are_chances and rest is None:
            weight_table.check_chances(table.values(), f"{os.fspath(path)}: ")
        return cls(float_weights.from_file(table, rest, os.fspath(path)), rest=rest)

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

    @property
    def std(self) -> V | Real:
        """The standard deviation: a Fraction if it is rational, and else a Real or an expression.

        Raises:
            DiceError: If a face is no number.

        Examples:
            >>> Die([0, 1]).std, Die(6).std.decimal(5)
            (Fraction(1, 2), '1.70782')
        """
        variance = cast(Weight, self.variance)
        if is_sympy(variance):
            return cast(V, variance ** to_sympy(Fraction(1, 2)))
        return cast("V | Real", plainest(Real(variance) ** Fraction(1, 2)))

    @property
    def modes(self) -> tuple[Face, ...]:
        """The likeliest faces, in the die's order.

        Raises:
            DiceError: If the weights have symbols.

        Examples:
            >>> Die("2d6").modes, Die("3d6").modes
            ((7,), (10, 11))
        """
        self._check_no_symbols()
        weights = listed(self._weights)
        most = max(weights.values())
        return tuple(face for face, weight in weights.items() if weight == most)

    def _check_no_symbols(self) -> None:
        if is_sympy(self._total):
            raise DiceError("this needs numbers, but the weights have symbols; substitute them")

    def _moment(self, order: int) -> Weight:
        weighted = sum(weight * face**order for face, weight in numeric(self._weights).items())
        return ratio(weighted, self._total)

    # The distribution function

    @property
    def _cumulative(self) -> CumulativeTable | CumulativeRange:
        if not hasattr(self, "_known_cumulative"):
            self._known_cumulative = cumulative_of(self._weights, self._total)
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
        return self._cumulative.weight_up_to(_bound(x))

    def at_least(self, x: Number) -> V:
        """Return P(face >= x). The argument and the errors are those of `cdf`.

        Examples:
            >>> Die("2d6").at_least(8)
            Fraction(5, 12)
        """
        self._cumulative.check_order()
        below = self._cumulative.weight_below(_bound(x))
        return self._answer(ratio(self._total - below, self._total))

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
        self._check_no_symbols()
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
        law = explosions.law_of_sum(explosions.exploding_die(self._weights), 1)
        return WaitingTime(law, f"{brief(self)}.exploded()", "total")

    def reroll(
        self, faces: Iterable[Face] | Callable[[Face], object] | Face, *, times: Number = 1
    ) -> "Die[V]":
        """Return the die if some faces are rolled again. The last roll stands.

        Args:
            faces: A collection of faces, a function that tells which, or one face.
            times: The most rerolls. With math.inf, they go on until another face comes.

        Raises:
            DiceError: If times is no whole number from 0 on, or the rerolls would never stop.

        Examples:
            >>> Die(6).reroll([1, 2]).mean
            Fraction(25, 6)
            >>> Die(6).reroll(lambda face: face < 3, times=math.inf).mean
            Fraction(9, 2)
        """
        most = None
        if infinity(times) != math.inf:
            most = whole(times, "times")
        return Die(mixtures.rerolled(self._weights, self._faces_among(faces), most))

    def _faces_among(self, faces: Any) -> set[Face]:
        """Return the faces that a collection lists or a predicate passes, or the one face."""
        if isinstance(faces, Comparison):
            raise DiceError(
                "a comparison of dice is a new roll, and names no faces; pass a function, as in "
                "reroll(lambda face: face < 3)"
            )
        if callable(faces) and faces not in self:
            return set(filter(faces, listed(self._weights)))
        is_one_face = faces in self and not isinstance(faces, list)
        if is_one_face or isinstance(faces, str) or not isinstance(faces, Iterable):
            faces = [faces]
        given = list(itertools.islice(faces, limits.FACES.most + 1))
        limits.FACES.check(len(given), "the list of faces")
        if not self._cumulative.has_values:
            found = {as_key(face) for face in given if face in self}
            unknown = [face for face in given if face not in self]
        else:  # they count by their values, and a number that cannot come up does no harm
            wanted = {rational(face, "a face to reroll") for face in given}
            values = weight_table.face_values(listed(self._weights))
            found = {face for face, value in values.items() if value in wanted}
            unknown = []
            if not found:
                unknown = given
        if unknown:
            warn(f"{brief(unknown[0])} is not a face of {brief(self)}, so it is never rerolled")
        return found

    def pool(self, count: Number) -> "Die[V]":
        """Return the die whose faces are the sorted tuples of `count` rolls.

        Args:
            count: A whole number from 0 on.

        Raises:
            DiceError: If count is no such number.
            LimitError: If there are too many tuples.

        Examples:
            >>> Die(6).pool(3)[1, 2, 2]
            Fraction(1, 72)
            >>> Die(6).pool(5).map(lambda hand: len(set(hand)))[1]  # five of a kind
            Fraction(1, 1296)
        """
        return die_of(hands.pool(self._weights, whole(count, "the number of dice")))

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
        return Die(mapped(self._weights, f))

    def then(self, f: Callable[[Face], "Die[object] | Face"]) -> "Die[V]":
        """Return the die of what follows a roll: f(face) is rolled if it is a die, and else stands.

        Args:
            f: A function of one face. It returns a Die, a plain face, or a wait that `Die` takes.

        Raises:
            DiceError: If f is no function, or a result cannot be hashed.
            LimitError: If the dice have too many faces in all.

        Examples:
            >>> def damage(attack):
            ...     if attack >= 11:
            ...         return Die("1d8+3")
            ...     return 0
            >>> Die(20).then(damage).mean
            Fraction(15, 4)
        """
        if not callable(f):
            raise DiceError(f"then needs a function of the face, got {brief(f)}")
        weights = listed(self._weights)
        picks = ((_weights_of_result(f(face)), weight) for face, weight in weights.items())
        return Die(weight_table.in_order(mixtures.mixed(picks)))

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

    # The operators

    @overload
    def __add__(self, other: "WaitingTime[object]") -> WaitingTime[V]: ...
    @overload
    def __add__(self, other: "Die[object] | Number") -> "Die[V]": ...
    def __add__(self, other: Any) -> Any:
        if not isinstance(other, WaitingTime):
            return _plus(self, other)
        law = unbounded.plus_die(law_of(other), self._weights)
        return WaitingTime(law, f"{other._name} + {self._name()}", other._unit)

    __radd__ = __add__

    @overload
    def __sub__(self, other: "WaitingTime[object]") -> WaitingTime[V]: ...
    @overload
    def __sub__(self, other: "Die[object] | Number") -> "Die[V]": ...
    def __sub__(self, other: Any) -> Any:
        if isinstance(other, WaitingTime):
            return self + -other
        return _minus(self, other)

    @overload
    def __rsub__(self, other: "WaitingTime[object]") -> WaitingTime[V]: ...
    @overload
    def __rsub__(self, other: Number) -> "Die[V]": ...
    def __rsub__(self, other: Any) -> Any:
        if not isinstance(other, WaitingTime):
            return _subtracted_from(self, other)
        law = unbounded.plus_die(law_of(other), (-self)._weights)
        return WaitingTime(law, f"{other._name} - {self._name()}", other._unit)

    __mul__ = __rmul__ = _operator(sums.multiplied)
    __truediv__ = _operator(arithmetic.divided)
    __rtruediv__ = _operator(arithmetic.divided, is_reflected=True)
    __floordiv__ = _operator(arithmetic.floor_divided)
    __rfloordiv__ = _operator(arithmetic.floor_divided, is_reflected=True)
    __mod__ = _operator(arithmetic.remainder)
    __rmod__ = _operator(arithmetic.remainder, is_reflected=True)
    __lt__ = _comparison("<")
    __le__ = _comparison("<=")
    __gt__ = _comparison(">")
    __ge__ = _comparison(">=")

    def __neg__(self) -> "Die[V]":
        return Die(arithmetic.negated(numeric(self._weights)))

    def __abs__(self) -> "Die[V]":
        return Die(arithmetic.absolute(numeric(self._weights)))

    def _name(self) -> str:
        """Return the die as it stands in the name of a wait."""
        if hasattr(self, "_notation"):
            return f"Die({brief(self._notation)})"
        return brief(self)

    def __repr__(self) -> str:
        if not isinstance(self._weights, Uniform):
            return f"Die({abridged(self._weights, sides(self))})"
        faces = self._weights.faces
        if faces.start == faces.step == 1:
            return f"Die({sides(self)})"
        return f"Die({faces})"


@stored_as("comparison")
class Comparison(Die[V]):
    """A die over False and True. It is random, so it has no truth value of its own."""

    __slots__ = ()

    def _recipe(self) -> tuple[Any, ...]:
        return Comparison, self._weights

    def __bool__(self) -> NoReturn:
        raise RandomTruthError(
            "a comparison of dice is a die over False and True, so it is neither; "
            "[True] gives its chance, and then() lets it decide what follows"
        )


def die_of(weights: Weights) -> Die[Any]:
    """Return the die of a table whose faces are checked. Whole weights need only a gcd."""
    if set(map(type, weights.values())) != {int}:
        return Die(weights)
    die: Die = Die(1)
    lowest = weight_table.coprime(cast(Mapping[Face, int], weights))
    Chances.__init__(die, lowest, weight_table.total_of(lowest))
    return die


def _bound(x: Number) -> Fraction | Real | float:
    """Return a number with which faces are compared. The float is an infinity."""
    if isinstance(x, Real):
        return x
    bound = infinity(x)
    if bound is None:
        return public(rational(x, "x"))
    if math.isnan(bound):
        raise DiceError("x must be a number, got nan")
    return bound


def _weights_of_result(result: object) -> Weights:
    """Return what the function of `then` gave, as a die."""
    if isinstance(result, Die):
        return result._weights
    if isinstance(result, WaitingTime):
        return reading.weights_from(result)
    if isinstance(result, Chances):
        raise DiceError(
            f"then cannot roll {brief(result)}, which is no Die; Die(chances) rescales them to 1"
        )
    if isinstance(result, str) and looks_like_notation(result):
        warn(
            f"the face {brief(result)} is read as text, but looks like dice notation; to roll it, "
            f"return Die({brief(result)}), and for the text, Die([{brief(result)}])"
        )
    return {weight_table.plain_face(result): 1}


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
