"""The highest or lowest dice of a pool, without listing the pool."""

import itertools
import math
import operator

from flint import fmpz, fmpz_poly

from exactdice import limits
from exactdice.arith.convert import is_sympy
from exactdice.arith.progress import progress
from exactdice.arith.types import Exact
from exactdice.die import sums
from exactdice.die.weight_table import Weights, listed, merged, numeric, total_of
from exactdice.errors import DiceError

_SUBJECT = "keeping dice of the pool"


def ordered(die: Weights) -> Weights:
    """Return the weights, if the faces are numbers that can be put in order."""
    die = listed(numeric(die))
    if any(map(is_sympy, die)):
        raise DiceError("the faces must be rational numbers for this, but one has a symbol")
    return die


def extreme(dice: list[Weights], *, is_highest: bool) -> Weights:
    """Return the weights of the highest or lowest of different dice, by the product of cdfs."""
    dice = list(map(ordered, dice))
    faces = sorted(set().union(*dice), reverse=not is_highest)
    limits.TERMS.check(len(faces) * len(dice), _SUBJECT)
    sofar = (itertools.accumulate([die.get(face, 0) for face in faces]) for die in dice)
    within = [0, *map(math.prod, zip(*sofar, strict=True))]
    pairs = zip(faces, itertools.pairwise(within), strict=True)
    return dict(sorted((face, b - a) for face, (a, b) in pairs if b != a))


def kept(die: Weights, keep: int, count: int, *, is_highest: bool) -> Weights:
    """Return the weights of the sum of the highest or lowest `keep` of `count` rolls.

    Fix the face v of the last die that is kept, and the number a < keep of dice above it. With
    the polynomial A of the faces above v, counted from v, the sum's polynomial gains
    x**(keep*v) * A**a times the ways to roll the other dice. That is Horner's rule in A.
    """
    if keep in (0, count):
        return sums.summed([(die, keep)])
    limits.FACES.check((sums.count_of(die) - 1) * keep + 1, _SUBJECT)
    if not is_highest:
        mirrored = kept({-f: w for f, w in ordered(die).items()}, keep, count, is_highest=True)
        return {-face: mirrored[face] for face in reversed(list(mirrored))}
    die = ordered(die)
    faces, is_whole = sorted(die), sums.are_whole(die)
    stride = (sums.stride_of(die) or 1) if is_whole else 1
    span = (faces[-1] - faces[0]) * keep // stride
    is_whole = is_whole and span < limits.FACES.most
    total = total_of(die)
    digits = limits.digits_in_power(total, count) if type(total) is int else 100 * count
    terms = int(span if is_whole else len(faces) * keep)
    limits.POLYNOMIAL.check(digits * terms, _SUBJECT)
    work = len(faces) * (
        keep * keep * 5 + (keep - 1) * terms * (1 if is_whole else 10 * len(faces))
    )
    limits.STEPS.check(limits.steps(work, 10 * digits), _SUBJECT)
    product, table, below = fmpz_poly([]), [], 0
    for place, face in enumerate(progress(faces, "keeping", len(faces))):
        own, lower = (fmpz(w) if is_whole else w for w in (die[face], below))
        ways = _ways(own, lower, keep, count)
        below += die[face]
        if keep == 1:
            table.append((face, int(ways[0]) if is_whole else ways[0]))
        elif is_whole:
            above = sums.polynomial(
                {face: 0} | {f: die[f] for f in faces[place + 1 :]}, face, stride
            )
            part = fmpz_poly([])
            for c in reversed(ways):
                part = part * above + c
            product += part.left_shift(keep * (face - faces[0]) // stride)
        else:
            higher, some = {f - face: die[f] for f in faces[place + 1 :]}, {keep * face: 1}
            for c in ways if higher else ways[:1]:
                table += [(f, w * c) for f, w in some.items()]
                some = dict(sums.combined(operator.add, some, higher)) if higher else some
    return (
        dict(sorted(merged(table).items()))
        if table
        else sums.from_polynomial(product, keep * faces[0], stride)
    )


def _ways(weight: Exact, below: Exact, keep: int, count: int) -> list[Exact]:
    """For each a, place a higher dice, and roll the rest no higher, with keep - a or more equal.

    Let g(a) be the ways for the count - a others. Then g(a - 1) follows from g(a), by whether the
    dice before the last already have the most that may lie below.
    """
    spare = count - keep
    short = below ** (spare + 1)
    ways = [(weight + below) ** (spare + 1) - short]  # for a = keep - 1
    for rest in range(spare + 1, count):
        short = short * weight
        ways.append(ways[-1] * (weight + below) - math.comb(rest, spare) * short)
    return [math.comb(count, a) * g for a, g in enumerate(reversed(ways))]
