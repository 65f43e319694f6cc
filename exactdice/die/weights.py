"""Bring weights to one form: coprime integers, or polynomials with whole coefficients."""

import itertools
import numbers
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import gmpy2
from gmpy2 import mpq

from exactdice.arith import limits
from exactdice.arith.convert import Exact, is_sympy, to_sympy
from exactdice.arith.reading import rational, without_floats
from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.reals.real import Real, as_fraction

Face: TypeAlias = Any  # anything hashable
Weights: TypeAlias = Mapping[Face, Exact]


class Uniform(Mapping[int, int]):
    """Weight 1 on each number of a range, however long, without a table."""

    def __init__(self, faces: range) -> None:
        self.faces = faces
        self.count = (faces[-1] - faces[0]) // faces.step + 1

    def __getitem__(self, face: Face) -> int:
        try:
            number = int(face) if isinstance(face, numbers.Number) else None  # type: ignore[call-overload]
        except (ArithmeticError, TypeError, ValueError):
            number = None
        # A range would search all of itself for anything but an int.
        if number is None or number != face or number not in self.faces:
            raise KeyError(face)
        return 1

    def __iter__(self) -> Iterator[int]:
        return iter(self.faces)

    def __len__(self) -> int:
        return self.count


def counted(faces: Iterable[Face]) -> Weights:
    """Return how often each face is listed."""
    if isinstance(faces, range) and faces:
        return Uniform(faces)
    listed = list(itertools.islice(faces, limits.FACES.most + 1))
    limits.FACES.check(len(listed), "the list of faces")
    if isinstance(faces, set | frozenset):  # the order of a set of text changes from run to run
        listed.sort(key=lambda face: (0, face) if isinstance(face, int) else (1, repr(face)))
    return normalised(Counter(map(_plain, listed)).items())


def merged(pairs: Iterable[tuple[Face, Exact]]) -> Weights:
    """Return the total weight of each face."""
    table: dict[Face, Exact] = {}
    for given, weight in pairs:
        face = _plain(given)
        table[face] = table.get(face, 0) + weight
    return table


def normalised(pairs: Iterable[tuple[Face, object]]) -> Weights:
    """Return the weights in lowest terms, without the faces that cannot come up."""
    weights: dict[Face, Exact] = {}
    for face, given in pairs:
        face = _plain(face)
        weight = given if type(given) is int and given > 0 else _weight(face, given)
        if face in weights:
            raise DiceError(f"the face {brief(face)} is given two weights")
        if weight != 0:
            weights[face] = weight
    if not weights:
        raise DiceError("a die needs at least one face with a weight above 0")
    kinds = set(map(type, weights.values()))
    if not kinds <= {int, mpq}:
        return _polynomials(weights)
    if mpq in kinds:
        scale = gmpy2.lcm(*{weight.denominator for weight in weights.values()})
        size = scale.num_digits() * len(weights)
        limits.MEMORY.check(size, "putting the weights over one denominator")
        weights = {f: int(w.numerator * (scale // w.denominator)) for f, w in weights.items()}
    common = int(gmpy2.gcd(*weights.values()))
    return weights if common == 1 else {face: w // common for face, w in weights.items()}


def _plain(face: Face) -> Hashable:
    """Return the face, with the integers of numpy, GMP and sympy as ints."""
    if type(face) in (int, str):
        return face  # type: ignore[no-any-return]
    try:
        hash(face)
    except TypeError:
        raise DiceError(
            f"a face must be hashable, got {brief(face)}; use a tuple in place of a list"
        ) from None
    is_foreign = isinstance(face, numbers.Integral) and not isinstance(face, int)
    return int(face) if is_foreign else face


def _weight(face: Face, given: Exact) -> Exact:
    name = f"the weight of {brief(face)}"
    if isinstance(given, Real):
        if (given := as_fraction(given)) is None:
            raise DiceError(f"{name} is irrational; a Scheme plays such a chance")
    elif is_sympy(given) and not (given.is_Rational or given.is_Float):
        return _symbolic_weight(given, name)
    weight = rational(given, name)
    if weight < 0:
        raise DiceError(f"{name} cannot be negative, got {brief(weight)}")
    return weight


def _symbolic_weight(given: Exact, name: str) -> Exact:
    import sympy

    if not isinstance(given, sympy.Expr) or given.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan):
        raise DiceError(f"{name} must be a finite number or expression, got {brief(given)}")
    weight = without_floats(given, name).cancel()
    if weight.is_negative or weight.is_real is False:
        raise DiceError(f"{name} cannot be negative or complex, got {brief(given)}")
    return mpq(int(weight.p), int(weight.q)) if weight.is_Rational else weight


def _polynomials(weights: Weights) -> Weights:
    import sympy

    parts = {face: to_sympy(weight).as_numer_denom() for face, weight in weights.items()}
    scale = sympy.lcm_list([bottom for _, bottom in parts.values()])
    tops = {face: top * (scale / bottom).cancel() for face, (top, bottom) in parts.items()}
    common = sympy.gcd_list([top.expand() for top in tops.values()])
    lowest = {face: (top / common).cancel().expand() for face, top in tops.items()}
    if sympy.Add(*lowest.values()) == 0:
        raise DiceError("the weights add up to 0")
    if all(weight.is_Rational for weight in lowest.values()):
        return normalised(lowest.items())
    return lowest
