"""Sums and products of independent rolls, by generating functions.

A die with whole faces and weights is the polynomial f(x), the sum of weight * x^face. The sum of
independent rolls has the product of their polynomials, which is a convolution of the weights, and
FLINT multiplies those quickly. The faces are first moved to 0, 1, 2, ..., to keep the degree low.

A random number of rolls with the generating function c is a compound distribution, c(f(x)).

Any other dice are combined pair by pair; symbolic ones in `polynomial_weights`.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import TypeAlias, TypeVar

from flint import fmpz, fmpz_poly

from exactdice import limits
from exactdice.arith.convert import is_sympy
from exactdice.arith.inputs import whole
from exactdice.arith.progress import progress
from exactdice.arith.sums import balanced, power
from exactdice.die.polynomial_weights import PolynomialWeights, combined
from exactdice.die.weight_table import (
    Face,
    Uniform,
    Weight,
    Weights,
    WholeWeights,
    are_whole,
    count_of,
    listed,
    merged,
    number,
    numeric,
    total_of,
)

T = TypeVar("T")

_SUBJECT = "the sum of the rolls"

_WholeTerms: TypeAlias = Sequence[tuple[WholeWeights, int]]  # each die, and how often it is rolled


def _ends(weights: WholeWeights) -> tuple[int, int]:
    """Return the lowest and the highest face."""
    if isinstance(weights, Uniform):
        outermost = weights.faces[0], weights.faces[-1]
        return min(outermost), max(outermost)
    return min(weights), max(weights)


def stride_of(weights: WholeWeights) -> int:
    """Return the greatest common divisor of the gaps between the faces; 0 for one face."""
    if count_of(weights) == 1:
        return 0
    if isinstance(weights, Uniform):
        return abs(weights.faces.step)
    first = next(iter(weights))
    return math.gcd(*(face - first for face in weights))


def polynomial(weights: WholeWeights, low: int, stride: int) -> fmpz_poly:
    """Return the sum of weight * x**((face - low) / stride)."""
    _, high = _ends(weights)
    coefficients = [0] * ((high - low) // stride + 1)
    for face, weight in listed(weights).items():
        coefficients[(face - low) // stride] = weight
    return fmpz_poly(coefficients)


def from_polynomial(product: fmpz_poly, low: int, stride: int) -> WholeWeights:
    """Undo `polynomial`."""
    weights = {}
    for degree in range(product.length()):
        coefficient = product[degree]
        if coefficient:
            weights[low + degree * stride] = int(coefficient)
    return weights


def summed(terms: Sequence[tuple[Weights, int]]) -> Weights:
    """Return the weights of the sum of so many rolls of each die."""
    terms = [(die, times) for die, times in terms if times]
    match terms:
        case [(die, 1)]:
            return die
    terms = [(numeric(die), times) for die, times in terms]
    whole_terms = [(die, times) for die, times in terms if are_whole(die)]
    if len(whole_terms) == len(terms):
        total = _as_shifted_range(whole_terms)
        if total is None:
            total = _by_polynomials(whole_terms)
        if total is not None:
            return total
    least_faces = sum((count_of(die) - 1) * times for die, times in terms) + 1
    limits.FACES.check(least_faces, _SUBJECT)
    limits.ROWS.check(max(times for _, times in terms), _SUBJECT)
    return balanced(_added, (power(_added, die, times) for die, times in terms), {0: 1})


def _as_shifted_range(terms: _WholeTerms) -> WholeWeights | None:
    """Return the sum if it is one fair die plus constants, which needs no table."""
    match [(die, times) for die, times in terms if count_of(die) > 1]:
        case [(Uniform(faces=faces), 1)]:
            shift = sum(min(die) * times for die, times in terms if count_of(die) == 1)
            return Uniform(range(faces.start + shift, faces.stop + shift, faces.step))
    return None


def _by_polynomials(terms: _WholeTerms) -> WholeWeights | None:
    """Return the sum; None if its faces lie too far apart for a polynomial."""
    stride = math.gcd(*(stride_of(die) for die, _ in terms)) or 1
    least = 0
    most = 0
    for die, times in terms:
        low, high = _ends(die)
        least += low * times
        most += high * times
    degree = (most - least) // stride
    if degree >= limits.FACES.most:
        return None
    digits = sum(limits.digits_in_power(total_of(die), times) for die, times in terms)
    limits.POLYNOMIAL.check(digits * degree, _SUBJECT)
    factors = (
        polynomial(die, _ends(die)[0], stride) ** times for die, times in terms if count_of(die) > 1
    )
    return from_polynomial(balanced(operator.mul, factors, fmpz_poly([1])), least, stride)


def _added(left: Weights, right: Weights) -> Weights:
    return pairwise(operator.add, left, right)


def multiplied(left: Weights, right: Weights) -> Weights:
    """Return the weights of the product of two rolls."""
    for constant, die in ((left, right), (right, left)):
        if count_of(constant) != 1:
            continue
        [factor] = numeric(constant)
        if factor == 1:
            return die
        if isinstance(die, Uniform) and type(factor) is int and factor != 0:
            low, high = sorted(end * factor for end in _ends(die))
            return Uniform(range(low, high + 1, abs(factor * die.faces.step)))
    return pairwise(operator.mul, left, right)


def pairwise(operation: Callable[[Face, Face], Face], left: Weights, right: Weights) -> Weights:
    """Return the weights of operation(a, b), pair by pair, with the faces in order."""
    pairs = count_of(left) * count_of(right)
    limits.TERMS.check(pairs * _cost_of_a_pair(left, right), "combining the dice")
    left = listed(numeric(left))
    right = listed(numeric(right))
    symbolic = combined(operation, left, right)
    if symbolic is not None:
        return PolynomialWeights(symbolic.symbols, _by_rising_faces(symbolic.polynomials))
    rights = right.items()
    table: dict[Face, Weight] = {}
    for a, a_weight in progress(left.items(), "combining", count_of(left)):
        for b, b_weight in rights:
            face = operation(a, b)
            table[face] = table.get(face, 0) + a_weight * b_weight
    return {face: _expanded(weight) for face, weight in _by_rising_faces(table).items()}


def _by_rising_faces(table: dict[Face, T]) -> dict[Face, T]:
    """Return a table with its faces as `number` gives them; in order, unless one has symbols."""
    faces = list(table)
    if not any(map(is_sympy, faces)):
        faces.sort()
    return {number(face): table[face] for face in faces}


def _cost_of_a_pair(left: Weights, right: Weights) -> int:
    """Estimate the cost of a product of two weights, in those of short integers."""
    bits = 0
    for die in (left, right):
        if isinstance(die, PolynomialWeights) or type(next(iter(die.values()))) is not int:
            return 100
        total = total_of(die)
        if not isinstance(total, int):
            return 100
        bits += total.bit_length()
    return 1 + bits // 1500


def _expanded(weight: Weight) -> Weight:
    if is_sympy(weight):
        return weight.expand()
    return weight


def compound(die: Weights, counts: Weights) -> Weights:
    """Return the weights of the sum of a random number of rolls.

    With the die's polynomial f and total t, that is the sum of counts[k] * f**k * t**(most - k).
    """
    die = numeric(die)
    counts = merged((whole(k, "the number of rolls"), w) for k, w in listed(counts).items())
    if len(counts) > 1 and are_whole(die) and are_whole(counts):
        return _compound_by_polynomials(die, counts)
    most = max(counts)
    if len(counts) > 1:
        limits.ROWS.check(len(counts) * count_of(die) * most, _SUBJECT)
    total = total_of(die)
    table: dict[Face, Weight] = {}
    for count in sorted(counts):
        sum_of_rolls = listed(summed([(die, count)]))
        factor = counts[count] * total ** (most - count)
        for face, weight in sum_of_rolls.items():
            table[face] = table.get(face, 0) + weight * factor
    return table


def _compound_by_polynomials(die: WholeWeights, counts: WholeWeights) -> WholeWeights:
    """Compose the polynomials by halves, so that the long products are few."""
    most = max(counts)
    total = total_of(die)
    lowest, highest = _ends(die)
    low = min(0, lowest)
    stride = math.gcd(stride_of(die), highest) or 1
    degree = (max(0, highest) - low) * most // stride
    limits.FACES.check(degree + 1, _SUBJECT)
    digits = limits.digits_in_power(total, most) + limits.digits_in_power(total_of(counts), 1)
    limits.POLYNOMIAL.check(degree * digits, _SUBJECT)
    squares = [polynomial(die, low, stride)]  # f, f**2, f**4, ...
    # With negative faces, each roll that is not made is a factor t * x**-low, like those that are.
    idle_degree = -low // stride

    def part(first: int, length: int) -> fmpz_poly:
        """Return the sum over so many counts from `first` on, as if that were 0."""
        if length == 1:
            return fmpz_poly([counts.get(first, 0)])
        level = (length - 1).bit_length() - 1
        while len(squares) <= level:
            squares.append(squares[-1] * squares[-1])
        half = 1 << level
        rest = length - half
        fewer: fmpz_poly = (part(first, half) * fmpz(total) ** rest).left_shift(idle_degree * rest)
        return fewer + part(first + half, rest) * squares[level]

    return from_polynomial(part(0, most + 1), low * most, stride)
