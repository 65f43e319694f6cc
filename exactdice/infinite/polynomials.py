"""Schoolbook arithmetic on short polynomials, whose coefficients are balls or algebraic numbers.

A polynomial is the list of its coefficients, lowest first. One set of formulas then serves both
the exact and the certified answers of a walk.
"""

import itertools
from typing import TypeVar

from flint import arb

from exactdice.infinite.number_field import Algebraic

K = TypeVar("K", arb, Algebraic)


def times(left: list[K], right: list[K]) -> list[K]:
    """Return the product."""
    product = [left[0] * 0] * (len(left) + len(right) - 1)
    for i, x in enumerate(left):
        for j, y in enumerate(right):
            product[i + j] = x * y + product[i + j]
    return product


def minus(left: list[K], right: list[K]) -> list[K]:
    """Return the difference."""
    return [x - y for x, y in itertools.zip_longest(left, right, fillvalue=left[0] * 0)]


def divided(dividend: list[K], monic: list[K]) -> tuple[list[K], list[K]]:
    """Return the quotient and the remainder. The remainder has all its coefficients, even zeros."""
    degree = len(monic) - 1
    zero = monic[-1] * 0
    rest = dividend + [zero] * (degree + 1 - len(dividend))
    for k in reversed(range(degree, len(rest))):
        for j in range(degree):
            rest[k - degree + j] = rest[k - degree + j] - rest[k] * monic[j]
    return rest[degree:], rest[:degree]


def remainder(dividend: list[K], monic: list[K]) -> list[K]:
    """Return the remainder alone."""
    return divided(dividend, monic)[1]


def inverse(polynomial: list[K], monic: list[K]) -> list[K]:
    """Return the u with u * polynomial = 1 modulo `monic`, by Gauss–Jordan elimination."""
    degree = len(monic) - 1
    one = monic[-1]
    zero = one * 0
    columns = [remainder([zero] * k + polynomial, monic) for k in range(degree)]
    columns.append([one] + [zero] * (degree - 1))
    rows = [list(row) for row in zip(*columns, strict=True)]
    for k in range(degree):
        sizes = [_size(row[k]) for row in rows]
        pivot = max(range(k, degree), key=sizes.__getitem__)
        rows[k], rows[pivot] = rows[pivot], rows[k]
        scale = one / rows[k][k]
        rows[k] = [x * scale for x in rows[k]]
        for i, row in enumerate(rows):
            if i != k:
                rows[i] = minus(row, [x * row[k] for x in rows[k]])
    return [row[-1] for row in rows]


def _size(x: arb | Algebraic) -> arb:
    """Return how good a pivot it is. Any exact number but 0 will do."""
    if isinstance(x, arb):
        return abs(x).mid()
    if x.value.is_zero():
        return arb(0)
    return arb(1)
