"""Sums and products of many terms, arranged so that the operands stay balanced."""

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from gmpy2 import mpq, mpz

from exactdice.arith.convert import alike
from exactdice.arith.types import Exact, Rational

T = TypeVar("T")

# The map x -> (a*x + b)/c, as (a, b, c).
Affine = tuple[Exact, Exact, Exact]


def geometric_sum(first: Exact, ratio: mpq | Rational) -> Exact:
    """Return first + first*ratio + first*ratio**2 + ..., for |ratio| < 1.

    Works on fractions and on symbols, so the proofs check this very function.
    """
    return first / (1 - ratio)


def balanced(combine: Callable[[T, T], T], items: Iterable[T], empty: T) -> T:
    """Fold the items in order, as a balanced tree: binary splitting, in logarithmic memory."""
    stack: list[T] = []
    for count, item in enumerate(items, 1):
        while count % 2 == 0:
            item = combine(stack.pop(), item)
            count //= 2
        stack.append(item)
    result = stack.pop() if stack else empty
    while stack:
        result = combine(stack.pop(), result)
    return result


def power(multiply: Callable[[T, T], T], base: T, exponent: int) -> T:
    """Return the product of `exponent` copies of the base, for an exponent from 1 on."""
    result = base
    for bit in f"{exponent:b}"[1:]:
        result = multiply(result, result)
        if bit == "1":
            result = multiply(result, base)
    return result


def rational_sum(terms: Iterable[mpq]) -> mpq:
    """Return the sum of many rationals with unlike denominators."""
    return balanced(operator.add, terms, mpq(0))


def sum_of_products(terms: Iterable[Sequence[Exact]]) -> Exact:
    """Return the sum of the products of rationals, sympy expressions or Reals."""
    products = (math.prod(alike(*term)) for term in terms)
    return balanced(lambda a, b: operator.add(*alike(a, b)), products, mpq(0))


def compose(outer: Affine, inner: Affine) -> Affine:
    """Return the map x -> outer(inner(x))."""
    (a, b, c), (d, e, f) = outer, inner
    return a * d, a * e + b * f, c * f


def horner(digits: Iterable[int], base: int) -> mpz:
    """Return the number that has these digits, highest first. A digit may exceed the base.

    >>> int(horner([1, 0, 12], 10))
    112
    """

    def join(high: tuple[mpz, mpz], low: tuple[mpz, mpz]) -> tuple[mpz, mpz]:
        return high[0] * low[1] + low[0], high[1] * low[1]

    def batches(rest: Iterator[int]) -> Iterator[tuple[mpz, mpz]]:
        while batch := list(itertools.islice(rest, 32)):
            number = 0
            for digit in batch:
                number = number * base + digit
            yield mpz(number), mpz(base) ** len(batch)

    return balanced(join, batches(iter(digits)), (mpz(0), mpz(1)))[0]
