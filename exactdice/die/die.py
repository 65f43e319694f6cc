"""The class Die, and what the higher layers may ask about one."""

import bisect
import itertools
import math
import numbers
import operator
import os
import random
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, TypeAlias, cast

from exactdice import limits
from exactdice.arith.convert import is_sympy, public
from exactdice.arith.inputs import Number, infinity, is_number, probability, rational, whole
from exactdice.arith.rings import INTEGERS, Element, Ring
from exactdice.arith.sums import sum_of_products
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.die import notation, pools, sums, weight_table
from exactdice.die.chances import Chances, V, abridged, selected, sides
from exactdice.die.explosions import law_of_roll
from exactdice.die.face_lists import is_list, is_notation, read_list
from exactdice.die.sampling import Source, drawn, source_of
from exactdice.die.weight_table import Face, Uniform, Weights, listed, merged, number, ratio
from exactdice.errors import DiceError, warn
from exactdice.reals import Real
from exactdice.storing import stored_as
from exactdice.tables import Column, read_weights, spells_number
from exactdice.waiting import WaitingTime

DieLike: TypeAlias = int | str | Mapping[Face, Any] | Iterable[Face]


def _operator(
    operation: Callable[[Weights, Weights], Weights], *, reflected: bool = False
) -> Callable[["Die[V]", "Die[Any] | Number"], "Die[V]"]:
    def method(self: "Die[V]", other: "Die[Any] | Number") -> "Die[V]":
        if not (isinstance(other, Die) or is_number(other) or is_sympy(other)):
            return NotImplemented  # type: ignore[no-any-return]
        pair = [self._weights, other._weights if isinstance(other, Die) else {other: 1}]
        return Die(operation(*map(weight_table.numeric, pair[:: -1 if reflected else 1])))

    return method


def _times(left: Weights, right: Weights) -> Weights:
    return sums.combined(operator.mul, left, right)


def _plus(left: Weights, right: Weights) -> Weights:
    return sums.summed([(left, 1), (right, 1)])


def _minus(left: Weights, right: Weights) -> Weights:
    return _plus(left, _times({-1: 1}, right))


_SIGNED = 50  # terms, past which sympy is slow to look for a polynomial's sign
_DRAWS = 20  # of 64 bits each, after which a fair source has all but surely picked a face


@stored_as("die")
class Die(Chances[V]):
    """A finite distribution: an immutable mapping from face to probability.

    It is made from a number of sides, a list of faces, a mapping from face to weight, or text.
    Faces keep the order in which they were given. With `rest`, the weights are chances, and that
    face takes what they leave.

    >>> Die({"H": 2, "T": 1})["H"]
    Fraction(2, 3)
    >>> Die("4d6kh3").mean
    Fraction(15869, 1296)
    """

    __slots__ = ("_notation", "_running")
    _label = "face"
    __array_ufunc__ = None  # so that numpy's numbers leave their operators to us

    def __init__(self, faces: DieLike = 6, *, rest: Face = None) -> None:
        if isinstance(faces, Die) and rest is None:
            super().__init__(faces._weights, faces._total)
        else:
            table = _weights_from(faces, rest)
            super().__init__(table, weight_table.total_of(table))
        if isinstance(faces, str) and is_notation(faces) and not is_list(faces):
            self._notation = faces.strip()
        elif isinstance(faces, Die) and rest is None and hasattr(faces, "_notation"):
            self._notation = faces._notation

    def _title(self) -> str:
        if hasattr(self, "_notation"):
            return self._notation
        return super()._title()

    def _recipe(self) -> tuple[Any, ...]:
        return Die, self._weights.faces if isinstance(self._weights, Uniform) else self._weights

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

        `face` and `weight` pick columns, by header or by number from 1. Several make a tuple.
        """
        faces = face if isinstance(face, list | tuple) else [] if face is None else [face]
        table, are_chances = read_weights(path, cast(Sequence[Column], faces), weight)
        if are_chances and rest is None:
            weight_table.check_chances(table.values(), f"{os.fspath(path)}: ")
        return cls(table, rest=rest)

    @property
    def mean(self) -> V:
        """The mean face."""
        if isinstance(self._weights, Uniform):
            return cast(V, Fraction(self._weights.faces[0] + self._weights.faces[-1], 2))
        return cast(V, public(self._moment(1)))

    @property
    def variance(self) -> V:
        """The variance of the face."""
        if isinstance(self._weights, Uniform):
            return cast(V, Fraction((sides(self) ** 2 - 1) * self._weights.faces.step**2, 12))
        mean = self._moment(1)
        return cast(V, public(sum_of_products([(self._moment(2),), (-1, mean, mean)])))

    def _moment(self, order: int) -> Exact:
        table = weight_table.numeric(self._weights)
        return ratio(sum(w * face**order for face, w in table.items()), self._total)

    def pmf(self, x: Face) -> V:
        """Return P(face = x)."""
        is_value = x not in self and (
            is_number(x) or (isinstance(x, str) and re.match(r"[-+.\d]", x))
        )
        if is_value and infinity(x) is None and has_values(self):
            return cast(V, by_value(self)[number(rational(x, "x"))])
        if not weight_table.is_die(x) and (inner := self._die_face()) is not None:
            advice = weight_table.unrolled(inner)
            warn(f"pmf({brief(x)}) counts only the faces that equal it: {advice}")
        return self[x]

    def _die_face(self) -> Face:
        """Return a face that is itself a die, or None."""
        if isinstance(self._weights, Uniform):
            return None
        if "die face" not in (known := self._known()):
            known["die face"] = next(filter(weight_table.is_die, self), None)
        return known["die face"]

    def cdf(self, x: Number) -> V:
        """Return P(face <= x)."""
        return cast(V, public(ratio(self._weight_to(x), self._total)))

    def sf(self, x: Number) -> V:
        """Return P(face > x)."""
        return cast(V, public(ratio(self._total - self._weight_to(x), self._total)))

    def _weight_to(self, x: Number) -> Exact:
        faces, running = self._sorted()
        bound = x if isinstance(x, Real) else infinity(x) or public(rational(x, "x"))
        if bound != bound:
            raise DiceError("x must be a number, got nan")
        if not isinstance(faces, range):
            return running[bisect.bisect_right(faces, bound)]
        inside = max(faces[0] - 1, min(bound, faces[-1]))
        return (math.floor(inside) - faces[0]) // faces.step + 1

    def quantile(self, p: Number) -> int | Fraction:
        """Return the least face x with cdf(x) >= p."""
        if is_symbolic(self):
            raise DiceError("this needs numbers, but the weights have symbols; substitute them")
        (faces, running), needed = self._sorted(), public(probability(p)) * self._total
        if isinstance(faces, range):
            return faces[max(0, math.ceil(needed) - 1)]
        return cast(int, faces[bisect.bisect_left(running, needed, 1, len(faces)) - 1])

    @property
    def median(self) -> int | Fraction:
        """The least face x with cdf(x) >= 1/2."""
        return self.quantile(Fraction(1, 2))

    def _sorted(self) -> tuple[Sequence[Exact], list[Exact]]:
        """Return the faces in rising order, and the weight of the first 0, 1, 2, ... of them."""
        if isinstance(table := self._weights, Uniform):
            return table.faces[:: 1 if table.faces.step > 0 else -1], []
        if "sorted" not in (known := self._known()):
            table = pools.ordered(table)
            faces = sorted(table)
            known["sorted"] = faces, [0, *itertools.accumulate(map(table.__getitem__, faces))]
        return cast(tuple[list[Exact], list[Exact]], known["sorted"])

    def _known(self) -> dict[str, Any]:
        if not hasattr(self, "_running"):
            self._running: dict[str, Any] = {}
        return self._running

    def sample(self, rng: Source = None, size: int | None = None) -> Face:
        """Return a random face without bias, or a list of `size`. The default is SystemRandom."""
        return self._drawn(source_of(rng)) if size is None else drawn(self._drawn, rng, size)

    def _drawn(self, rng: random.Random) -> Face:
        if isinstance(self._weights, Uniform):
            return self._weights.faces[rng.randrange(self._total)]
        if is_symbolic(self):
            raise DiceError("a sample needs numbers, but the weights have symbols; substitute them")
        if "ends" not in (known := self._known()):
            known["ends"] = list(self), list(itertools.accumulate(self._weights.values()))[:-1]
        faces, ends = known["ends"]
        if not is_irrational(self):
            return faces[bisect.bisect_right(ends, rng.randrange(self._total))]
        # A uniform number, to ever more bits, until it lies between two ends.
        low, width = Fraction(0), Fraction(1)
        for _ in range(_DRAWS):
            low += (width := width / 2**64) * rng.getrandbits(64)
            place = bisect.bisect_right(ends, low * self._total)
            if place == len(ends) or (low + width) * self._total <= ends[place]:
                return faces[place]
        raise DiceError(f"rng is not random: {64 * _DRAWS:,} of its bits did not pick a face")

    def total(self, count: "Number | Die[Any]") -> "Die[V]":
        """Return the sum of `count` rolls, which may be a die itself."""
        if isinstance(count, str) and is_notation(count):
            count = Die(count)
        if isinstance(count, Die):
            return Die(sums.compound(self._weights, count._weights))
        table = weight_table.numeric(self._weights)
        return Die(sums.summed([(table, whole(count, "the number of rolls"))]))

    def highest(self, keep: int = 1, *, of: int) -> "Die[V]":
        """Return the sum of the highest `keep` of so many rolls."""
        return self._kept(keep, of, is_highest=True)

    def lowest(self, keep: int = 1, *, of: int) -> "Die[V]":
        """Return the sum of the lowest `keep` of so many rolls."""
        return self._kept(keep, of, is_highest=False)

    def _kept(self, keep: int, count: int, *, is_highest: bool) -> "Die[V]":
        keep, count = whole(keep, "the number of dice to keep"), whole(count, "the number of dice")
        if keep > count:
            raise DiceError(f"cannot keep {brief(keep)} of only {brief(count)} dice")
        return Die(
            pools.kept(weight_table.numeric(self._weights), keep, count, is_highest=is_highest)
        )

    def exploded(self) -> WaitingTime:
        """Return the total if the highest face is rolled again and added, without a cut-off."""
        law = law_of_roll(notation.Roll({0: 1}, ((self._weights, 1, 1),)))
        return WaitingTime(law, f"{brief(self)}.exploded()", "total")

    def rolls(self, count: int) -> "Die[V]":
        """Return the tuple of `count` rolls."""
        count = whole(count, "the number of rolls")
        limits.ROWS.check(count, "a tuple of rolls")
        return _joint([self] * count)

    def together(self, other: DieLike) -> "Die[V]":
        """Return the pair (face, other face)."""
        return _joint([self, Die(other)])

    def map(self, f: Callable[[Face], Face]) -> "Die[V]":
        """Return the die that shows f(face)."""
        if not callable(f):
            raise DiceError(f"map needs a function of the face, got {brief(f)}")
        return Die(merged((f(face), w) for face, w in listed(self._weights).items()))

    def given(self, predicate: Callable[[Face], object] | Face) -> "Die[V]":
        """Return the die conditioned on the faces that pass a predicate, or on one face."""
        return Die({face: self._weights[face] for face in selected(self, predicate)})

    __add__ = __radd__ = _operator(_plus)
    __mul__ = __rmul__ = _operator(_times)
    __sub__ = _operator(_minus)
    __rsub__ = _operator(_minus, reflected=True)

    def __neg__(self) -> "Die[V]":
        return Die(_times({-1: 1}, weight_table.numeric(self._weights)))

    def __repr__(self) -> str:
        if not isinstance(self._weights, Uniform):
            return f"Die({abridged(self._weights, sides(self))})"
        faces = self._weights.faces
        return f"Die({sides(self) if faces.start == faces.step == 1 else faces})"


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
    if isinstance(faces, str) and (
        "d" in faces.lower() or not re.match(r"\s*[-+]?\.?[0-9]", faces)
    ):
        if (roll := notation.parse(faces)).exploding:
            raise DiceError(
                f"{brief(faces)} explodes and has no highest total, so it is no Die; "
                "use exploded(), as in Die(6).exploded() + 3, or the command exactdice roll"
            )
        return _weights_from(roll.finite, None)
    if isinstance(faces, str | numbers.Number) and not isinstance(faces, bool):
        return Uniform(range(1, whole(faces, "the number of sides", 1) + 1))
    if isinstance(faces, Iterable):
        return weight_table.counted(faces)
    raise DiceError(
        "a die is a number of sides, a list of faces, a mapping from face to weight, or notation "
        f"such as '2d6'; got {brief(faces)}"
    )


def chances_of(ring: Ring, table: Mapping[Face, Element], total: Element = None) -> Any:
    """Return a solver's weights as a Die, or as Chances if they fall short of a total."""
    if ring is not INTEGERS:
        whole = sum(table.values()) if total is None else total
        common = ring.gcd(whole, *table.values())
        total, *own = (ring.weight(ring.lift(w) // common) for w in (whole, *table.values()))
        if any(len(weight.args) < _SIGNED and weight.is_negative for weight in own):
            total, own = -total, [-weight for weight in own]
        is_whole, table = whole == sum(table.values()), dict(zip(table, own, strict=True))
        if not is_whole:
            return Chances(table, total)
        if any(weight.free_symbols or not weight.is_Rational for weight in own):
            die: Die = Die(1)
            # They are in lowest terms, which sympy is slow to see.
            Chances.__init__(die, table, total)
            return die
    table = {face: int(weight) for face, weight in table.items()}
    return (
        Die(table) if total is None or total == sum(table.values()) else Chances(table, int(total))
    )


def exploding(text: str) -> tuple[WaitingTime, notation.Roll]:
    """Return the total of notation with exploding dice, and its parts."""
    roll = notation.parse(text)
    return WaitingTime(law_of_roll(roll), text, "total"), roll


def _joint(dice: list[Die[Any]]) -> Die[Any]:
    subject, kinds = "the die of all the rolls", Counter(map(id, dice))
    size = math.prod(sides(die) ** kinds.pop(id(die), 0) for die in dice)
    limits.FACES.check(size, subject)
    digits = sum(
        limits.digits_in_power(d._total, 1) if type(d._total) is int else 500 for d in dice
    )
    limits.POLYNOMIAL.check(size * (digits + len(dice)), subject)
    tables = [listed(die._weights) for die in dice]
    products = map(math.prod, itertools.product(*(table.values() for table in tables)))
    return Die(dict(zip(itertools.product(*tables), products, strict=True)))


def weights(die: Die[Any]) -> Weights:
    """Return the table of whole or polynomial weights."""
    if is_irrational(die):
        raise DiceError(
            "this needs a die with rational or symbolic chances, not irrational ones; "
            "a Scheme plays those"
        )
    return listed(die._weights)


def has_values(die: Die[Any]) -> bool:
    """Tell whether each face is a number, or text for one such as 0.5."""
    if isinstance(die._weights, Uniform):
        return True
    return all(is_number(face) or spells_number(face) for face in die)


def by_value(die: Die[Any]) -> Die:
    """Return the die over the numbers that the faces stand for."""
    return Die(weight_table.numeric(die._weights))


def total_weight(die: Die[Any]) -> Exact:
    """Return the sum of the weights."""
    return die._total


def weight_counts(die: Die[Any]) -> Mapping[Exact, int]:
    """Return how many faces have each weight."""
    return {1: sides(die)} if isinstance(die._weights, Uniform) else Counter(weights(die).values())


def ordered_faces(die: Die[Any]) -> range | list[Face]:
    """Return the faces in order, as a range if there may be too many to list."""
    return die._weights.faces if isinstance(die._weights, Uniform) else list(die)


def is_fair(die: Die[Any]) -> bool:
    """Tell whether all faces are equally likely."""
    return len(weight_counts(die)) == 1


def is_symbolic(die: Die[Any]) -> bool:
    """Tell whether the weights have symbols."""
    return is_sympy(die._total)


def is_irrational(die: Die[Any]) -> bool:
    """Tell whether the chances are Reals."""
    return isinstance(die._total, Real)


def counting_die(value: Any, name: str, limit: limits.Limit) -> Die:
    """Return a die whose faces are whole numbers from 1 on. A plain number is its only face."""
    is_text = isinstance(value, str) and not (is_notation(value) or is_list(value))
    die: Die = Die([value] if is_text or isinstance(value, numbers.Number) else value)
    limit.check(sides(die), name)
    die = die.map(lambda face: whole(face, name, 1))
    limit.check(max(die), name)
    return Die(sides(die)) if is_fair(die) and max(die) == sides(die) else die
