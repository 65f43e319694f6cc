"""The weights of a sum of independent rolls."""

import math
import operator
from collections.abc import Sequence

from flint import fmpz_poly

from exactdice.arith import limits
from exactdice.arith.convert import Exact, is_sympy
from exactdice.arith.sums import balanced, power
from exactdice.die.weights import Weights

_SUBJECT = "the sum of the rolls"


def summed(terms: Sequence[tuple[Weights, int]]) -> Weights:
    """Return the weights of the sum of so many rolls of each die. The faces are numbers."""
    terms = [(weights, times) for weights, times in terms if times]
    if all(type(x) is int for weights, _ in terms for pair in weights.items() for x in pair):
        stride = math.gcd(*(f - next(iter(weights)) for weights, _ in terms for f in weights)) or 1
        span = sum((max(weights) - min(weights)) * times for weights, times in terms) // stride
        if span < limits.FACES.most:
            return _by_polynomials(terms, stride, span)
    limits.ROWS.check(max(times for _, times in terms), _SUBJECT)
    return balanced(
        _convolved, (power(_convolved, weights, times) for weights, times in terms), {0: 1}
    )


def _by_polynomials(terms: Sequence[tuple[Weights, int]], stride: int, span: int) -> Weights:
    digits = sum(limits.digits_in_power(sum(weights.values()), times) for weights, times in terms)
    limits.POLYNOMIAL.check(digits * span, _SUBJECT)
    powers, least = [], 0
    for weights, times in terms:
        low = min(weights)
        least += low * times
        if len(weights) > 1:
            row = [weights.get(face, 0) for face in range(low, max(weights) + 1, stride)]
            powers.append(fmpz_poly(row) ** times)
    product = balanced(operator.mul, powers, fmpz_poly([1]))
    return {least + k * stride: int(c) for k, c in enumerate(product.coeffs()) if c}


def _convolved(left: Weights, right: Weights) -> Weights:
    is_symbolic = is_sympy(next(iter(left.values()))) or is_sympy(next(iter(right.values())))
    limits.TERMS.check(len(left) * len(right) * (100 if is_symbolic else 1), _SUBJECT)
    result: dict[Exact, Exact] = {}
    for a, first in left.items():
        for b, second in right.items():
            result[a + b] = result.get(a + b, 0) + first * second
    return {face: w.expand() for face, w in result.items()} if is_symbolic else result
