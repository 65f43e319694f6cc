"""Sums and products of many terms, by binary splitting.

Long numbers multiply fastest when they are about equally long. So the terms are joined in a
balanced tree, and not from left to right.
"""

import itertools
import math
import operator
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar, overload

import gmpy2
from gmpy2 import mpq, mpz

from exactdice.arith.convert import alike
from exactdice.arith.types import Exact, Expression, Integer, Rational

T = TypeVar("T")

_BATCH = 32  # so many digits are joined as Python's own integers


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
    if not stack:
        return empty
    result = stack.pop()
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


def common_measure(amounts: Collection[mpq]) -> mpq:
    """Return the greatest rational of which all are whole multiples; 1 if all are 0."""
    if not any(amounts):
        return mpq(1)
    numerator = gmpy2.gcd(*(amount.numerator for amount in amounts))
    return mpq(numerator, gmpy2.lcm(*(amount.denominator for amount in amounts)))


@overload
def sum_of_products(terms: Iterable[Sequence[Exact]]) -> mpq | Expression: ...
@overload
def sum_of_products(terms: Iterable[Sequence[Exact | T]]) -> mpq | Expression | T: ...
def sum_of_products(terms: Iterable[Sequence[Any]]) -> object:
    """Return the sum of the products of rationals, sympy expressions or Reals."""

    def add(left: Any, right: Any) -> Any:
        left, right = alike(left, right)
        return left + right

    products = (math.prod(alike(*factors)) for factors in terms)
    return balanced(add, products, mpq(0))


class AffineMap(NamedTuple):
    """The map x -> (slope * x + offset) / divisor."""

    slope: Integer
    offset: Integer
    divisor: Integer


def _composed(outer: AffineMap, inner: AffineMap) -> AffineMap:
    offset = outer.slope * inner.offset + outer.offset * inner.divisor
    return AffineMap(outer.slope * inner.slope, offset, outer.divisor * inner.divisor)


def nested_value(maps: Iterable[AffineMap]) -> tuple[Integer, Integer]:
    """Return the numerator and the denominator of f1(f2(...(0))), which may share a factor.

    >>> nested_value([AffineMap(1, 1, 2), AffineMap(1, 1, 3)])
    (4, 6)
    """
    whole = balanced(_composed, maps, AffineMap(1, 0, 1))
    return whole.offset, whole.divisor


class _Numeral(NamedTuple):
    value: mpz
    scale: mpz  # the base, to the power of the number of digits


def horner(digits: Iterable[Integer], base: int) -> mpz:
    """Return the number that has these digits, highest first. A digit may exceed the base.

    >>> int(horner([1, 0, 12], 10))
    112
    """

    def join(high: _Numeral, low: _Numeral) -> _Numeral:
        return _Numeral(high.value * low.scale + low.value, high.scale * low.scale)

    def batches(rest: Iterator[Integer]) -> Iterator[_Numeral]:
        while batch := list(itertools.islice(rest, _BATCH)):
            value: Integer = 0
            for digit in batch:
                value = value * base + digit
            yield _Numeral(mpz(value), mpz(base) ** len(batch))

    return balanced(join, batches(iter(digits)), _Numeral(mpz(0), mpz(1))).value
