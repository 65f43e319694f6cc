"""The weights of sums and products of independent rolls."""

import math
import operator
from collections.abc import Callable, Sequence

from flint import fmpz, fmpz_poly

from exactdice import limits
from exactdice.arith.convert import is_sympy
from exactdice.arith.inputs import whole
from exactdice.arith.progress import progress
from exactdice.arith.sums import balanced, power
from exactdice.arith.types import Exact
from exactdice.die.weight_table import (
    Face,
    Uniform,
    Weights,
    listed,
    merged,
    number,
    numeric,
    total_of,
)

_SUBJECT = "the sum of the rolls"


def count_of(weights: Weights) -> int:
    """Return the number of faces, which `len` cannot do past 2**63."""
    return weights.count if isinstance(weights, Uniform) else len(weights)


def ends(weights: Weights) -> tuple[Face, Face]:
    """Return the lowest and the highest face."""
    faces = (weights.faces[0], weights.faces[-1]) if isinstance(weights, Uniform) else weights
    return min(faces), max(faces)


def are_whole(weights: Weights) -> bool:
    """Tell whether all faces and weights are ints, so that polynomials can hold them."""
    return isinstance(weights, Uniform) or {*map(type, weights), *map(type, weights.values())} == {
        int
    }


def stride_of(weights: Weights) -> int:
    """Return the greatest common divisor of the gaps between whole faces."""
    if isinstance(weights, Uniform):
        return abs(weights.faces.step) if weights.count > 1 else 0
    first = next(iter(weights))
    return math.gcd(*(face - first for face in weights))


def polynomial(weights: Weights, low: int, stride: int) -> fmpz_poly:
    """Return the sum of weight * x**((face - low) / stride)."""
    row = [0] * ((ends(weights)[1] - low) // stride + 1)
    for face, weight in listed(weights).items():
        row[(face - low) // stride] = weight
    return fmpz_poly(row)


def from_polynomial(product: fmpz_poly, low: int, stride: int) -> Weights:
    """Undo `polynomial`."""
    return {low + k * stride: int(c) for k in range(product.length()) if (c := product[k])}


def summed(terms: Sequence[tuple[Weights, int]]) -> Weights:
    """Return the weights of the sum of so many rolls of each die."""
    match terms := [(weights, times) for weights, times in terms if times]:
        case [(weights, 1)]:
            return weights
    terms = [(numeric(weights), times) for weights, times in terms]
    match [(weights, times) for weights, times in terms if count_of(weights) > 1]:
        case [(Uniform() as die, 1)] if all(are_whole(weights) for weights, _ in terms):
            shift = sum(ends(weights)[0] * times for weights, times in terms if weights is not die)
            return Uniform(range(die.faces.start + shift, die.faces.stop + shift, die.faces.step))
    if all(are_whole(weights) for weights, _ in terms):
        stride = math.gcd(*(stride_of(weights) for weights, _ in terms)) or 1
        span = sum(-operator.sub(*ends(weights)) * times for weights, times in terms) // stride
        if span < limits.FACES.most:
            return _by_polynomials(terms, stride, span)
    limits.FACES.check(sum((count_of(w) - 1) * times for w, times in terms) + 1, _SUBJECT)
    limits.ROWS.check(max(times for _, times in terms), _SUBJECT)
    return balanced(_added, (power(_added, weights, times) for weights, times in terms), {0: 1})


def _by_polynomials(terms: Sequence[tuple[Weights, int]], stride: int, span: int) -> Weights:
    digits = sum(limits.digits_in_power(total_of(weights), times) for weights, times in terms)
    limits.POLYNOMIAL.check(digits * span, _SUBJECT)
    powers = (polynomial(w, ends(w)[0], stride) ** times for w, times in terms if count_of(w) > 1)
    least = sum(ends(weights)[0] * times for weights, times in terms)
    return from_polynomial(balanced(operator.mul, powers, fmpz_poly([1])), least, stride)


def _added(left: Weights, right: Weights) -> Weights:
    return combined(operator.add, left, right)


def combined(operation: Callable[[Face, Face], Face], left: Weights, right: Weights) -> Weights:
    """Return the weights of operation(a, b), pair by pair, with the faces in order."""
    for one, other in ((left, right), (right, left)):
        if operation is operator.mul and count_of(one) == 1:
            [factor] = numeric(one)
            if factor == 1:
                return other
            if isinstance(other, Uniform) and type(factor) is int and factor:
                low, high = sorted(end * factor for end in ends(other))
                return Uniform(range(low, high + 1, abs(factor * other.faces.step)))
    is_plain = all(type(next(iter(side.values()))) is int for side in (left, right))
    digits = sum(total_of(side).bit_length() for side in (left, right)) // 3 if is_plain else 0
    pairs = count_of(left) * count_of(right)
    limits.TERMS.check(pairs * (1 + digits // 500 if is_plain else 100), "combining the dice")
    rights = listed(numeric(right)).items()
    result: dict[Exact, Exact] = {}
    for a, first in progress(listed(numeric(left)).items(), "combining", count_of(left)):
        for b, second in rights:
            face = operation(a, b)
            result[face] = result.get(face, 0) + first * second
    faces = result if any(map(is_sympy, result)) else sorted(result)
    return {number(f): result[f].expand() if is_sympy(result[f]) else result[f] for f in faces}


def compound(die: Weights, counts: Weights) -> Weights:
    """Return the weights of the sum of a random number of rolls.

    With the die's polynomial f and total t, that is the sum of c[k] * f**k * t**(most - k). It is
    split in halves, so that the long products are few.
    """
    die, counts = (
        numeric(die),
        merged((whole(k, "the number of rolls"), w) for k, w in listed(counts).items()),
    )
    most, total = max(counts), total_of(die)
    if not (are_whole(die) and are_whole(counts)) or len(counts) == 1:
        limits.ROWS.check(len(counts) * count_of(die) * most * (len(counts) > 1), _SUBJECT)
        parts = ((summed([(die, k)]), w * total ** (most - k)) for k, w in sorted(counts.items()))
        return merged((face, own * w) for part, w in parts for face, own in listed(part).items())
    low, high = min(0, ends(die)[0]), ends(die)[1]
    stride = math.gcd(stride_of(die), high) or 1
    span = (max(0, high) - low) * most // stride
    limits.FACES.check(span + 1, _SUBJECT)
    digits = limits.digits_in_power(total, most) + limits.digits_in_power(total_of(counts), 1)
    limits.POLYNOMIAL.check(span * digits, _SUBJECT)
    # With negative faces, each roll that is not made is a factor t * x**-low, like those that are.
    powers, idle = [polynomial(die, low, stride)], -low // stride

    def part(first: int, length: int) -> fmpz_poly:
        if length == 1:
            return fmpz_poly([counts.get(first, 0)])
        level = (length - 1).bit_length() - 1
        while len(powers) <= level:
            powers.append(powers[-1] * powers[-1])
        rest = length - (1 << level)
        lower = (part(first, 1 << level) * fmpz(total) ** rest).left_shift(idle * rest)
        return lower + part(first + (1 << level), rest) * powers[level]

    return from_polynomial(part(0, most + 1), low * most, stride)
