"""Fit a quotient to a table of values f.

With columns u and v, such as 1 and harmonic(n), and unknown polynomials P and Q in the parameters,

    f = (sum of P[i] * u[i]) / (sum of Q[j] * v[j]).

Times its denominator, that is linear in the coefficients. They are taken by rising degree, so the
first relation has the lowest degrees.
"""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import sympy

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Expression
from exactdice.errors import LimitError
from exactdice.formulas.evaluation import Undefined
from exactdice.formulas.guessing.relations import (
    SPARE_EQUATIONS,
    Table,
    Unknown,
    first_relation,
    most_unknowns,
)
from exactdice.formulas.guessing.tidying import gives_values, length, tidied

ONE = sympy.S.One

_TIDIED = 4  # of the fits, those with the fewest terms


class Shape(NamedTuple):
    """The columns of the numerator and of the denominator."""

    top: tuple[Expression, ...]
    bottom: tuple[Expression, ...] = (ONE,)


RATIONAL = Shape((ONE,))


class _Term(NamedTuple):
    monomial: Expression
    column: Expression
    is_in_bottom: bool


class _Fit(NamedTuple):
    terms: int
    formula: Expression


def formulas_for(table: Table, shapes: Iterable[Shape]) -> list[Expression]:
    """Return formulas of these shapes that give every value of the table, the shortest first."""
    fits = dict.fromkeys(fit for shape in shapes for fit in _fits(table, shape))
    formulas = []
    for fit in sorted(fits, key=lambda fit: fit.terms)[:_TIDIED]:
        formula = tidied(fit.formula, table)
        if formula not in formulas:
            formulas.append(formula)
    return sorted(formulas, key=length)


def rational_function(table: Table) -> Expression | None:
    """Return the rational function of the parameters that gives every value, if one is found."""
    return next(iter(formulas_for(table, [RATIONAL])), None)


def _fits(table: Table, shape: Shape) -> Iterator[_Fit]:
    """Yield a fit in which only the numerator has degrees, or both, or only the denominator."""
    growing = [(True, False), (True, True)]
    if len(shape.top) == 1:
        growing.append((False, True))
    most = most_unknowns(len(table))
    if len(table.symbols) > 1:  # the equations on a grid are far from independent
        most //= 2
    for top_grows, bottom_grows in growing:
        all_terms = _terms(table, shape, top_grows=top_grows, bottom_grows=bottom_grows)
        fit = _fit(table, list(itertools.islice(all_terms, most)))
        if fit is not None:
            yield fit
            return


def _terms(table: Table, shape: Shape, *, top_grows: bool, bottom_grows: bool) -> Iterator[_Term]:
    # A polynomial of high degree fits anything on a grid with few values of one parameter.
    highest = tuple(max(0, count - SPARE_EQUATIONS) for count in table.distinct)
    for degree in range(sum(highest) + 1):
        for monomial in _monomials(table.symbols, highest, degree):
            if degree == 0 or bottom_grows:
                for column in shape.bottom:
                    yield _Term(monomial, column, is_in_bottom=True)
            if degree == 0 or top_grows:
                for column in shape.top:
                    yield _Term(monomial, column, is_in_bottom=False)


@lru_cache(maxsize=1000)
def _monomials(
    symbols: tuple[Expression, ...], highest: tuple[int, ...], degree: int
) -> list[Expression]:
    """Return the products of so many symbols, in which none passes its highest power."""
    monomials = []
    for factors in itertools.combinations_with_replacement(symbols, degree):
        if all(factors.count(x) <= most for x, most in zip(symbols, highest, strict=True)):
            monomials.append(sympy.Mul(*factors))
    return monomials


def _fit(table: Table, terms: Sequence[_Term]) -> _Fit | None:
    try:
        unknowns = [_unknown(table, term) for term in terms]
    except (Undefined, LimitError):
        return None
    coefficients = first_relation(unknowns)
    if coefficients is None:
        return None
    top = []
    bottom = []
    for coefficient, term in zip(coefficients, terms, strict=False):
        if coefficient == 0:
            continue
        product = to_sympy(coefficient) * term.monomial * term.column
        if term.is_in_bottom:
            bottom.append(product)
        else:
            top.append(-product)
    formula = sympy.Add(*top) / sympy.Add(*bottom)
    if not gives_values(formula, table):  # the relation may say 0 = 0 at some points
        return None
    return _Fit(len(top) + len(bottom), formula)


def _unknown(table: Table, term: _Term) -> Unknown:
    columns = [table.column(term.monomial)]
    if term.column is not ONE:
        columns.append(table.column(term.column))
    if term.is_in_bottom:
        columns.append(table.values)
    return Unknown(tuple(columns), has_values=term.is_in_bottom)
