"""The highest or lowest dice of a pool, by order statistics, without listing the pool.

The highest of independent dice is at most x if each is. So its cdf is the product of theirs.

For the sum of the highest `keep` of `count` rolls, fix the face v of the last die that is kept, and
the number a < keep of dice above it. With the polynomial A of the faces above v, counted from v,
the sum's polynomial is

    the sum over v and a of  ways(v, a) * x^(keep * v) * A^a.

For each v, that is Horner's rule in A. Of the other n = count - a dice, none is above v, and at
least keep - a show v. So if v has the weight w, and the faces below it have the weight b,

    ways(v, a) = C(count, a) * the sum over j >= keep - a of  C(n, j) * w^j * b^(n - j).
"""

import itertools
import math
import operator
from collections.abc import Iterator
from typing import TypeVar, cast

from flint import fmpz, fmpz_poly

from exactdice import limits
from exactdice.arith.convert import is_sympy
from exactdice.arith.progress import progress
from exactdice.die import sums
from exactdice.die.weight_table import (
    Face,
    Weight,
    Weights,
    WholeWeights,
    are_whole,
    count_of,
    listed,
    merged,
    numeric,
    total_of,
)
from exactdice.errors import DiceError

_SUBJECT = "keeping dice of the pool"

W = TypeVar("W", fmpz, Weight)


def ordered(die: Weights) -> Weights:
    """Return the weights, if the faces are numbers that can be put in order."""
    die = listed(numeric(die))
    if any(map(is_sympy, die)):
        raise DiceError("the faces must be rational numbers for this, but one has a symbol")
    return die


def extreme(dice: list[Weights], *, is_highest: bool) -> Weights:
    """Return the weights of the highest or lowest of different dice."""
    dice = list(map(ordered, dice))
    faces = sorted(set[Face]().union(*dice), reverse=not is_highest)
    limits.TERMS.check(len(faces) * len(dice), _SUBJECT)
    cdfs = []
    for die in dice:
        cdfs.append(itertools.accumulate([die.get(face, 0) for face in faces]))
    weights = {}
    before: Weight = 0
    for face, factors in zip(faces, zip(*cdfs, strict=True), strict=True):
        within: Weight = math.prod(factors)
        if within != before:
            weights[face] = within - before
        before = within
    return dict(sorted(weights.items()))


def kept(die: Weights, keep: int, count: int, *, is_highest: bool) -> Weights:
    """Return the weights of the sum of the highest or lowest `keep` of `count` rolls."""
    if keep in (0, count):
        return sums.summed([(die, keep)])
    limits.FACES.check((count_of(die) - 1) * keep + 1, _SUBJECT)
    die = ordered(die)
    if is_highest:
        return _highest(die, keep, count)
    mirrored = _highest({-face: weight for face, weight in die.items()}, keep, count)
    return {-face: mirrored[face] for face in reversed(list(mirrored))}


def _highest(die: Weights, keep: int, count: int) -> Weights:
    if are_whole(die):
        stride = sums.stride_of(die) or 1
        degree = (max(die) - min(die)) * keep // stride
        if degree < limits.FACES.most:
            _check_work(die, keep, count, terms=degree, term_cost=1)
            return _highest_by_polynomials(die, keep, count, stride)
    _check_work(die, keep, count, terms=len(die) * keep, term_cost=10 * len(die))
    return _highest_by_tables(die, keep, count)


def _check_work(die: Weights, keep: int, count: int, *, terms: int, term_cost: int) -> None:
    total = total_of(die)
    digits = 100 * count
    if type(total) is int:
        digits = limits.digits_in_power(total, count)
    limits.POLYNOMIAL.check(digits * terms, _SUBJECT)
    work = len(die) * (keep * keep * 5 + (keep - 1) * terms * term_cost)
    limits.STEPS.check(limits.steps(work, 10 * digits), _SUBJECT)


def _highest_by_polynomials(die: WholeWeights, keep: int, count: int, stride: int) -> Weights:
    faces = sorted(die)
    ways_by_face = _ways_by_face([fmpz(die[face]) for face in faces], keep, count)
    if keep == 1:
        return {face: int(ways[0]) for face, ways in zip(faces, ways_by_face, strict=True)}
    total = fmpz_poly([])
    for place, ways in enumerate(ways_by_face):
        face = faces[place]
        higher = {face: 0} | {above: die[above] for above in faces[place + 1 :]}
        above = sums.polynomial(higher, face, stride)
        horner = fmpz_poly([])
        for coefficient in reversed(ways):
            horner = horner * above + coefficient
        total += horner.left_shift(keep * (face - faces[0]) // stride)
    return sums.from_polynomial(total, keep * faces[0], stride)


def _highest_by_tables(die: Weights, keep: int, count: int) -> Weights:
    faces = sorted(die)
    terms: list[tuple[Face, Weight]] = []
    for place, ways in enumerate(_ways_by_face([die[face] for face in faces], keep, count)):
        face = faces[place]
        terms.append((keep * face, ways[0]))
        if keep == 1 or place == len(faces) - 1:
            continue
        higher = {above - face: die[above] for above in faces[place + 1 :]}
        power: Weights = {keep * face: 1}  # x^(keep * v) * A^a
        for coefficient in ways[1:]:
            power = sums.pairwise(operator.add, power, higher)
            terms += [(total, weight * coefficient) for total, weight in power.items()]
    return dict(sorted(merged(terms).items()))


def _ways_by_face(weights: list[W], keep: int, count: int) -> Iterator[list[W]]:
    """Yield ways(v, a) for a = 0, 1, ..., for each face v from the lowest on."""
    below = cast(W, 0)
    for weight in progress(weights, "keeping", len(weights)):
        yield _ways(weight, below, keep, count)
        below = below + weight


def _ways(weight: W, below: W, keep: int, count: int) -> list[W]:
    """Return ways(v, a) for a = 0, 1, ..., keep - 1.

    Let g(n) be the weight of n dice that show v or less, with at most s = count - keep below v.
    One more die spoils that only if it is below v, and just s of the others already are:

        g(n + 1) = g(n) * (w + b) - C(n, s) * w^(n - s) * b^(s + 1).
    """
    spare = count - keep
    short = below ** (spare + 1)
    ways = [(weight + below) ** (spare + 1) - short]  # for a = keep - 1
    for rest in range(spare + 1, count):
        short = short * weight
        ways.append(ways[-1] * (weight + below) - math.comb(rest, spare) * short)
    return [math.comb(count, a) * g for a, g in enumerate(reversed(ways))]
