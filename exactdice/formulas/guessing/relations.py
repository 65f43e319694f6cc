"""Find the first linear relation among columns of exact numbers.

The search runs modulo a prime, where long fractions cost nothing. What it finds is solved again
over the rationals, on the columns that take part. So the prime may hide a relation, but cannot
invent one.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import gmpy2
from flint import fmpq_mat, nmod_mat
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import to_fmpq, to_mpq
from exactdice.arith.sums import common_measure
from exactdice.arith.types import Expression
from exactdice.formulas.evaluation import value_of
from exactdice.proofs.algebra.budget import check_time

Point: TypeAlias = tuple[mpq, ...]  # a value for each parameter

# It has no special form, since 2**61 - 1 would divide the terms of everyday sequences.
PRIME = 3_141_592_653_589_793_239

SPARE_EQUATIONS = 4


class Column(NamedTuple):
    """A number for each point, exactly and modulo the prime."""

    exact: Sequence[mpq]
    residues: Sequence[int]


class Unknown(NamedTuple):
    """A coefficient that is looked for. It multiplies the product of the columns."""

    columns: tuple[Column, ...]
    has_values: bool  # whether the function's own values are among them


def column_of(numbers: Iterable[mpq]) -> Column:
    """Return the column of these numbers."""
    exact = list(numbers)
    return Column(exact, [residue(number) for number in exact])


def residue(number: mpq) -> int:
    """Return a number modulo the prime; 0 if the prime divides its denominator."""
    inverse = gmpy2.powmod(number.denominator, PRIME - 2, PRIME)
    return int(number.numerator * inverse % PRIME)


class Table:
    """The values of a function at some points, and those of any formula beside them."""

    def __init__(self, symbols: Sequence[Expression], values: Mapping[Point, mpq]) -> None:
        self.symbols = tuple(symbols)
        self.by_point = values
        self.points = [dict(zip(symbols, point, strict=True)) for point in values]
        self.values = column_of(values.values())
        self.distinct = [len(set(own)) for own in zip(*values, strict=True)]  # by parameter
        self._columns: dict[Expression, Column] = {}

    def __len__(self) -> int:
        return len(self.points)

    def column(self, formula: Expression) -> Column:
        """Return the values of a formula, or raise Undefined."""
        if formula not in self._columns:
            numbers = []
            for point in self.points:
                check_time()
                numbers.append(value_of(formula, point))
            self._columns[formula] = column_of(numbers)
        return self._columns[formula]


def most_unknowns(equations: int) -> int:
    """Return how many unknowns leave the spare equations. One of them only sets the scale."""
    return max(0, equations - SPARE_EQUATIONS + 1)


def first_relation(unknowns: Sequence[Unknown]) -> list[mpq] | None:
    """Return the coefficients of the relation that needs the shortest start of the unknowns.

    They are whole and coprime, and end with the last that is not 0. A relation in which the
    function's values take no part is passed over.
    """
    if not unknowns:
        return None
    check_time()
    columns = list(map(_residues, unknowns))
    echelon, rank = nmod_mat(columns, PRIME).transpose().rref()
    pivots: list[int] = []
    for place in range(len(unknowns)):
        if len(pivots) < rank and echelon[len(pivots), place]:
            pivots.append(place)
            continue
        support = [pivot for row, pivot in enumerate(pivots) if echelon[row, place]]
        support.append(place)
        if not any(unknowns[member].has_values for member in support):
            continue
        # An equation 0 = 0 is no evidence, except that the function is 0.
        equations = sum(map(any, zip(*(columns[member] for member in support), strict=True)))
        if len(support) > max(1, most_unknowns(equations)):
            return None
        return _solved_exactly(unknowns, support)
    return None


def _residues(unknown: Unknown) -> Sequence[int]:
    product = unknown.columns[0].residues
    for column in unknown.columns[1:]:
        product = [a * b % PRIME for a, b in zip(product, column.residues, strict=True)]
    return product


def _solved_exactly(unknowns: Sequence[Unknown], support: list[int]) -> list[mpq] | None:
    """Return the relation on these unknowns, if it holds over the rationals and is short."""
    columns = []
    for place in support:
        factors = zip(*(column.exact for column in unknowns[place].columns), strict=True)
        columns.append([to_fmpq(math.prod(row, start=mpq(1))) for row in factors])
    echelon, rank = fmpq_mat(columns).transpose().rref()
    last = len(support) - 1
    if rank != last or any(echelon[row, row] == 0 for row in range(rank)):
        return None
    coefficients = [mpq(0)] * (support[last] + 1)
    for row in range(rank):
        coefficients[support[row]] = -to_mpq(echelon[row, last])
    coefficients[support[last]] = mpq(1)
    measure = common_measure(coefficients)
    coefficients = [coefficient / measure for coefficient in coefficients]
    bits = max(coefficient.numerator.bit_length() for coefficient in coefficients)
    if limits.digits_in_bits(bits) > limits.COEFFICIENT_DIGITS:
        return None
    return coefficients
