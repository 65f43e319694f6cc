"""Read an expression in one symbol as a rational function, and note where it is undefined.

The tree is walked as it is written, so (p**2 - 1)/(p - 1) is p + 1, and undefined at 1.

A closed form has square roots that cancel, as those in Binet's formula do. So a value is kept as a
sum of rational functions, each times a product of distinct square roots. The expression is rational
if no root is left at the end. That holds for either sign of each root, and also where it is
imaginary.
"""

import itertools
from typing import NamedTuple, TypeAlias

from flint import fmpz_poly

from exactdice import limits
from exactdice.arith.rational_functions import RationalFunction
from exactdice.arith.sums import power
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.errors import DiceError

_Radicands: TypeAlias = frozenset[Expression]
_Value: TypeAlias = dict[_Radicands, RationalFunction]  # no coefficient is 0

_NO_ROOTS: _Radicands = frozenset()
_MOST_PRODUCTS = 64  # of square roots in one value
_SUBJECT = "the rational function"


class RationalForm(NamedTuple):
    """A quotient in lowest terms. It is the expression wherever none of the divisors is 0."""

    numerator: fmpz_poly
    denominator: fmpz_poly
    divisors: list[fmpz_poly]

    def is_undefined_at(self, factor: fmpz_poly) -> bool:
        """Tell whether the expression is undefined at the roots of an irreducible polynomial."""
        return any(factor.gcd(divisor).degree() > 0 for divisor in self.divisors)


class _NotRational(Exception):
    """A part of the expression is none that the reader knows."""


def rational_form(expression: Expression) -> RationalForm | None:
    """Return the expression as a quotient with whole coefficients, if it is seen to be one."""
    reader = _Reader()
    try:
        quotient = _without_roots(reader.read(expression, 0))
    except _NotRational:
        return None
    return RationalForm(quotient.numerator, quotient.denominator, reader.divisors)


def _constant(numerator: int, denominator: int = 1) -> RationalFunction:
    return RationalFunction.of(fmpz_poly([numerator]), denominator)


def _without_roots(value: _Value) -> RationalFunction:
    if any(value):
        raise _NotRational
    return value.get(_NO_ROOTS, _constant(0))


def _add(total: _Value, radicands: _Radicands, term: RationalFunction) -> None:
    """Add a term to a sum, in place."""
    if radicands in total:
        term = term + total.pop(radicands)
    degree = max(term.numerator.degree(), term.denominator.degree())
    limits.EQUATION.check(degree, _SUBJECT)
    bits = max(term.numerator.height_bits(), term.denominator.height_bits())
    limits.FRACTION.check(limits.digits_in_bits((degree + 1) * bits), _SUBJECT)
    if term:
        total[radicands] = term
    if len(total) > _MOST_PRODUCTS:
        raise _NotRational


class _Reader:
    """Walks the tree. A part that occurs several times is read once."""

    def __init__(self) -> None:
        self.divisors: list[fmpz_poly] = []
        self._known: dict[Expression, _Value] = {}
        self._radicands: dict[Expression, RationalFunction] = {}

    def read(self, expression: Expression, depth: int) -> _Value:
        """Return the value of a part, which the caller must not change."""
        limits.NESTING.check(depth, "the nesting of the expression")
        if expression not in self._known:
            self._known[expression] = self._value(expression, depth + 1)
        return self._known[expression]

    def _value(self, expression: Expression, depth: int) -> _Value:
        value: _Value = {}
        base, exponent = expression.as_base_exp()
        if expression.is_Symbol:
            _add(value, _NO_ROOTS, RationalFunction.of(fmpz_poly([0, 1])))
        elif expression.is_Rational:
            _add(value, _NO_ROOTS, _constant(int(expression.p), int(expression.q)))
        elif expression.is_Add:
            for term in expression.args:
                for radicands, coefficient in self.read(term, depth).items():
                    _add(value, radicands, coefficient)
        elif expression.is_Mul:
            value = {_NO_ROOTS: _constant(1)}
            for factor in expression.args:
                value = self._product(value, self.read(factor, depth))
        elif exponent.is_Integer and exponent != 1:
            value = self._power(self.read(base, depth), int(exponent), base)
        elif exponent.is_Rational and exponent.q == 2:  # sympy's I is (-1)**(1/2)
            value = self._power(self._square_root(base, depth), int(exponent.p), base)
        else:
            raise _NotRational
        return value

    def _square_root(self, radicand: Expression, depth: int) -> _Value:
        inside = _without_roots(self.read(radicand, depth))
        if not inside:
            return {}
        self._radicands[radicand] = inside
        return {frozenset([radicand]): _constant(1)}

    def _product(self, left: _Value, right: _Value) -> _Value:
        total: _Value = {}
        for left_roots, right_roots in itertools.product(left, right):
            term = left[left_roots] * right[right_roots]
            for radicand in left_roots & right_roots:
                term *= self._radicands[radicand]
            _add(total, left_roots ^ right_roots, term)
        return total

    def _power(self, value: _Value, exponent: int, base: Expression) -> _Value:
        if exponent == 0:
            return {_NO_ROOTS: _constant(1)}
        if exponent < 0:
            value = self._reciprocal(value, base)
        return power(self._product, value, abs(exponent))

    def _reciprocal(self, value: _Value, base: Expression) -> _Value:
        """Return 1/value, for a single term: 1/(c * sqrt(d)) is sqrt(d)/(c * d)."""
        if not value:
            raise DiceError(f"the expression divides by {brief(base)}, which is always 0")
        if len(value) > 1:
            raise _NotRational
        [(radicands, divisor)] = value.items()
        self.divisors.append(divisor.numerator)
        for radicand in radicands:
            self.divisors.append(self._radicands[radicand].numerator)
            divisor *= self._radicands[radicand]
        return {radicands: divisor.reciprocal()}
