"""A finite distribution as a table of weights: a face's chance is its weight over the total.

The weights of one table have one of three forms: coprime integers, polynomials without a common
factor, or Reals. A fair die on a range needs no table, however many sides it has.
"""

import itertools
import numbers
import operator
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, SupportsInt, TypeAlias, TypeGuard, cast, overload

import gmpy2
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import alike, is_sympy, public, to_sympy
from exactdice.arith.inputs import is_number, rational, without_floats
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.die.polynomial_weights import PolynomialWeights
from exactdice.errors import DiceError, LimitError, UndecidedError, warn
from exactdice.reals import Real, as_fraction, readable
from exactdice.tables import read_values, spells_number

Face: TypeAlias = Any  # anything hashable
Weight: TypeAlias = Exact | Real
Weights: TypeAlias = Mapping[Face, Weight]
WholeWeights: TypeAlias = Mapping[int, int]  # whole faces with whole weights, as polynomials hold


class Uniform(Mapping[int, int]):
    """Weight 1 on each number of a range, however long, without a table."""

    def __init__(self, faces: range) -> None:
        self.faces = faces
        self.count = (faces[-1] - faces[0]) // faces.step + 1

    def __getitem__(self, face: Face) -> int:
        if not isinstance(face, numbers.Number):
            raise KeyError(face)
        try:
            number = int(cast(SupportsInt, face))
        except (ArithmeticError, TypeError, ValueError):
            raise KeyError(face) from None
        # A range would search all of itself for anything but an int.
        if number != cast(object, face) or number not in self.faces:
            raise KeyError(face)
        return 1

    def __iter__(self) -> Iterator[int]:
        return iter(self.faces)

    def __len__(self) -> int:
        return self.count


def count_of(weights: Weights) -> int:
    """Return the number of faces, which `len` cannot do past 2**63."""
    if isinstance(weights, Uniform):
        return weights.count
    return len(weights)


@overload
def total_of(weights: WholeWeights) -> int: ...
@overload
def total_of(weights: Weights) -> Weight: ...
def total_of(weights: Weights) -> Weight:
    """Return the sum of the weights."""
    if isinstance(weights, Uniform):
        return weights.count
    if isinstance(weights, PolynomialWeights):
        return weights.total()
    return sum(weights.values())


def are_whole(weights: Weights) -> TypeGuard[WholeWeights]:
    """Tell whether all faces and weights are ints."""
    if isinstance(weights, Uniform):
        return True
    if isinstance(weights, PolynomialWeights):
        return False
    return {*map(type, weights), *map(type, weights.values())} == {int}


def ratio(weight: Weight, total: Weight) -> Weight:
    """Return weight/total, for weights of any form."""
    numerator, denominator = alike(weight, total)
    return numerator / denominator


@overload
def listed(weights: WholeWeights) -> WholeWeights: ...
@overload
def listed(weights: Weights) -> Weights: ...
def listed(weights: Weights) -> Weights:
    """Return the weights as a table, unless that is too long."""
    if isinstance(weights, Uniform):
        limits.FACES.check(weights.count, "listing the die")
        return dict.fromkeys(weights, 1)
    return weights


def number(face: Face) -> Exact:
    """Return a face that is a number as an int, a Fraction or a sympy expression."""
    if type(face) is int or (is_sympy(face) and not face.is_Number):
        return face
    if is_die(face):
        raise DiceError(f"the faces must be numbers for this, but {unrolled(face)}")
    if not is_number(face):
        raise DiceError(f"the faces must be numbers for this, but one is {brief(face)}")
    value = rational(face, "a face")
    if value.denominator == 1:
        return int(value)
    return public(value)


def is_die(face: Face) -> bool:
    """Tell whether a face is itself a die: the only mapping here that can be hashed."""
    return isinstance(face, Mapping)


def unrolled(face: Face) -> str:
    """Say that this face is a die that nothing rolls, and how to roll it."""
    return f"the face {brief(face)} is a die, which map does not roll; use then in place of map"


def numeric(weights: Weights) -> Weights:
    """Return the weights with each face as `number` gives it. Text such as 0.5 has its value."""
    if isinstance(weights, Uniform | PolynomialWeights) or set(map(type, weights)) == {int}:
        return weights
    values = face_values(weights)
    return merged((values[face], weight) for face, weight in weights.items())


def face_values(faces: Collection[Face]) -> dict[Face, Exact]:
    """Return the number that each face stands for, or raise DiceError."""
    texts = [face for face in faces if isinstance(face, str)]
    values = read_values(texts)
    if values is None:
        # A word shows the cause better than 0.5 does, if there is one.
        words = [text for text in texts if not spells_number(text)]
        raise DiceError(
            f"the faces must be numbers for this, but one is {brief([*words, *texts][0])}"
        )
    spelled = dict(zip(texts, values, strict=True))
    return {face: number(spelled.get(face, face)) for face in faces}


def counted(faces: Iterable[Face]) -> Weights:
    """Return how often each face is listed."""
    if isinstance(faces, range) and faces:
        return Uniform(faces)
    found = list(itertools.islice(faces, limits.FACES.most + 1))
    limits.FACES.check(max(len(found), operator.length_hint(faces)), "the list of faces")
    if isinstance(faces, set | frozenset):  # the order of a set of text changes from run to run
        integers = sorted(face for face in found if isinstance(face, int))
        found = integers + sorted((face for face in found if not isinstance(face, int)), key=repr)
    return normalised(Counter(map(plain_face, found)).items())


def merged(pairs: Iterable[tuple[Face, Weight]]) -> Weights:
    """Return the total weight of each face."""
    table: dict[Face, Weight] = {}
    for given, weight in pairs:
        face = plain_face(given)
        table[face] = table.get(face, 0) + weight
    return table


def mapped(weights: Weights, f: Callable[[Face], Face]) -> Weights:
    """Return the weights of f(face)."""
    return merged((f(face), weight) for face, weight in listed(weights).items())


def in_order(weights: Weights) -> Weights:
    """Return the weights with their faces rising, if those are all ints and Fractions."""
    if isinstance(weights, Uniform) or not set(map(type, weights)) <= {int, bool, Fraction}:
        return weights
    return {face: weights[face] for face in sorted(weights)}


def normalised(pairs: Iterable[tuple[Face, object]], rest: Face = None) -> Weights:
    """Return the weights in lowest terms, without the faces that cannot come up."""
    weights: dict[Face, Weight] = {}
    has_percent = False
    weight: Weight
    for face, given in pairs:
        face = plain_face(face)
        if type(given) is int and given > 0:
            weight = given
        else:
            weight = _weight(face, given)
            has_percent |= isinstance(given, str) and "%" in given
        if face in weights:
            raise DiceError(f"the face {brief(face)} is given two weights")
        if isinstance(weight, Real) or weight != 0:
            weights[face] = weight
    if rest is not None:
        weights |= _rest(weights, plain_face(rest))
    elif has_percent:
        check_chances(weights.values())
    if not weights:
        raise DiceError("a die needs at least one face with a weight above 0")
    kinds = set(map(type, weights.values()))
    if Real in kinds:
        return _reals(weights)
    if not kinds <= {int, mpq}:
        return _polynomials(cast(Mapping[Face, Exact], weights))
    if mpq in kinds:
        return coprime(_without_denominators(cast(Mapping[Face, int | mpq], weights)))
    return coprime(cast(Mapping[Face, int], weights))


def _without_denominators(weights: Mapping[Face, int | mpq]) -> dict[Face, int]:
    scale = gmpy2.lcm(*{weight.denominator for weight in weights.values()})
    size = scale.num_digits() * len(weights)
    limits.MEMORY.check(size, "putting the weights over one denominator")
    return {face: int(w.numerator * (scale // w.denominator)) for face, w in weights.items()}


def coprime(weights: Mapping[Face, int]) -> Weights:
    """Return whole weights without a common factor."""
    common = gmpy2.gcd(*weights.values())
    if common == 1:
        return weights
    return {face: int(weight // common) for face, weight in weights.items()}


def check_chances(chances: Iterable[Weight], source: str = "") -> None:
    """Warn if what was written as chances misses 1 by over 1%."""
    total: Weight = sum(alike(*chances))
    if is_sympy(total) or not total > 0 or Fraction(99, 100) <= total <= Fraction(101, 100):
        return
    cure = "check them"
    if total < 1:
        cure = "rest= or --rest names a face for what is left"
    warn(
        f"{source}the chances add up to {brief(total)} ({readable(Real(total) * 100, 4)}%), "
        f"not 1, so they are rescaled; {cure}"
    )


def _rest(chances: Weights, face: Face) -> Weights:
    """Return the face with the chance that the others leave; nothing if they leave none."""
    if face in chances:
        raise DiceError(f"{brief(face)} is to take the rest, but it has a chance of its own")
    total: Weight = sum(alike(0, *chances.values()))
    if is_sympy(total):
        is_above_one = bool((1 - total).is_negative)
    else:
        is_above_one = total > 1
    if is_above_one:
        raise DiceError(
            "with rest the weights are chances, but they "
            f"add up to {brief(total)}, which is above 1"
        )
    left = _weight(face, 1 - total)
    if isinstance(left, Real) or left != 0:
        return {face: left}
    return {}


def _reals(weights: Weights) -> Weights:
    """Return Reals, unless the weights are rational multiples of one another."""
    if any(is_sympy(weight) and weight.free_symbols for weight in weights.values()):
        raise DiceError("the weights may be irrational or have symbols, but not both")
    table = {face: Real(weight) for face, weight in weights.items()}
    first = next(iter(table.values()))
    if all(as_fraction(weight / first) is not None for weight in table.values()):
        return normalised((face, as_fraction(weight / first)) for face, weight in table.items())
    return table


def plain_face(face: Face) -> Face:
    """Return the face, with the integers of numpy, GMP and sympy as ints."""
    if type(face) in (int, str):
        return face
    try:
        hash(face)
    except TypeError:
        raise DiceError(
            f"a face must be hashable, got {brief(face)}; use a tuple in place of a list"
        ) from None
    if isinstance(face, numbers.Integral) and not isinstance(face, int):
        return int(face)
    return face


def _weight(face: Face, given: object) -> Weight:
    """Return a weight, checked. It is a Real only if it is not known to be rational, nor 0."""
    name = f"the weight of {brief(face)}"
    if isinstance(given, str):
        given = _from_text(given, name)
    if isinstance(given, Real):
        known = as_fraction(given)
        if known is None:
            return _irrational_weight(given, name)
        given = known
    elif is_sympy(given) and not (given.is_Rational or given.is_Float):
        return _symbolic_weight(given, name)
    weight = rational(given, name)
    if weight < 0:
        raise DiceError(f"{name} cannot be negative, got {brief(weight)}")
    return weight


def _irrational_weight(weight: Real, name: str) -> Real | int:
    if weight < 0:
        raise DiceError(f"{name} cannot be negative, got {brief(weight)}")
    if not weight:
        return 0
    return weight


def _from_text(text: str, name: str) -> mpq | Real:
    try:
        return rational(text, name)
    except LimitError:
        raise
    except DiceError as plain:
        try:
            return Real(text)
        except (LimitError, UndecidedError):
            raise
        except DiceError as error:
            raise DiceError(f"{plain} ({error})") from None


def _symbolic_weight(given: object, name: str) -> Exact:
    import sympy

    if not isinstance(given, sympy.Expr) or given.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan):
        raise DiceError(f"{name} must be a finite number or expression, got {brief(given)}")
    weight = without_floats(given, name).cancel()
    if weight.is_negative or weight.is_real is False:
        raise DiceError(f"{name} cannot be negative or complex, got {brief(given)}")
    if weight.is_Rational:
        return mpq(int(weight.p), int(weight.q))
    return weight


def _polynomials(weights: Mapping[Face, Exact]) -> Weights:
    """Return rational functions as polynomials without a common factor."""
    import sympy

    quotients = {face: to_sympy(weight).as_numer_denom() for face, weight in weights.items()}
    scale = sympy.lcm_list([denominator for _, denominator in quotients.values()])
    scaled = {}
    for face, (numerator, denominator) in quotients.items():
        scaled[face] = numerator * (scale / denominator).cancel()
    common = sympy.gcd_list([weight.expand() for weight in scaled.values()])
    lowest = {face: (weight / common).cancel().expand() for face, weight in scaled.items()}
    if any(weight.is_Rational and weight < 0 for weight in lowest.values()):
        lowest = {face: -weight for face, weight in lowest.items()}  # a gcd may have either sign
    if sympy.Add(*lowest.values()) == 0:
        raise DiceError("the weights add up to 0")
    if all(weight.is_Rational for weight in lowest.values()):
        return normalised(lowest.items())
    return lowest
