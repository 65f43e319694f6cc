"""Linear recurrences whose coefficients are polynomials in n: P-recursive sequences.

    c[0](n) a(n) + c[1](n) a(n + 1) + ... + c[r](n) a(n + r) + free(n) = 0

A recurrence needs fewer terms to show than its closed form does. It then gives as many more as
the search for that form wants.
"""

import functools
import itertools
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import sympy
from flint import fmpz_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Expression
from exactdice.formulas.evaluation import Undefined
from exactdice.formulas.guessing.relations import (
    Column,
    Unknown,
    column_of,
    first_relation,
    most_unknowns,
)
from exactdice.storing import Stored, stored_as

Terms: TypeAlias = Mapping[int, mpq]  # a(n) by n, in rising order
Polynomial: TypeAlias = tuple[int, ...]  # the coefficients, lowest first; none for 0

_STEPS_PER_TERM = 100  # a sum of fractions takes a gcd, which is slower than an addition


@stored_as("polynomial recurrence")
@dataclass(frozen=True)
class PolynomialRecurrence(Stored):
    """A recurrence, with its first r terms from a(start) on. c[r] is not 0 from there on."""

    coefficients: tuple[Polynomial, ...]
    free: Polynomial
    start: int
    first_terms: tuple[mpq, ...]

    def _recipe(self) -> tuple[Any, ...]:
        return PolynomialRecurrence, self.coefficients, self.free, self.start, self.first_terms

    @property
    def order(self) -> int:
        """The number of earlier terms that a term depends on."""
        return len(self.coefficients) - 1

    @property
    def degree(self) -> int:
        """The highest power of n that multiplies a term."""
        return max(map(len, self.coefficients)) - 1

    def characteristic(self) -> fmpz_poly:
        """Return the polynomial whose roots are the limits of a(n + 1) / a(n), by Poincaré."""
        degree = self.degree
        return fmpz_poly([fmpz_poly(list(c))[degree] for c in self.coefficients])

    def _all_terms(self) -> Iterator[mpq]:
        yield from self.first_terms
        window = deque(self.first_terms, maxlen=self.order)
        for n in itertools.count(self.start):
            window.append(-self._earlier_part(n, window) / _at(self.coefficients[-1], n))
            yield window[-1]

    def _earlier_part(self, n: int, window: Sequence[mpq]) -> mpq:
        total = mpq(_at(self.free, n))
        for coefficient, term in zip(self.coefficients[:-1], window, strict=True):
            total += _at(coefficient, n) * term
        return total

    def terms(self, count: int) -> Terms:
        """Return the first terms."""
        return dict(enumerate(itertools.islice(self._all_terms(), count), self.start))

    def term(self, n: int) -> mpq:
        """Return a(n), or raise Undefined before the start."""
        if n < self.start:
            raise Undefined
        wanted = n - self.start
        limits.TERMS.check(wanted, "the recurrence")
        for index, term in enumerate(self._all_terms()):
            if index == wanted:
                break
            if index % 1000 == 999:  # the terms grow at least in proportion to n
                bits = term.numerator.bit_length() + term.denominator.bit_length()
                digits = limits.digits_in_bits(bits * wanted // index)
                steps = limits.steps(wanted * self.order * _STEPS_PER_TERM, digits)
                limits.STEPS.check(steps, "the recurrence")
        return term

    def equation(self, n: Expression) -> Expression:
        """Return the recurrence as sympy's equation, solved for its last term."""
        a = sequence_name(n)
        leading = in_symbol(self.coefficients[-1], n)
        parts = [sympy.factor(-in_symbol(self.free, n) / leading)]
        for shift, coefficient in enumerate(self.coefficients[:-1]):
            parts.append(sympy.factor(-in_symbol(coefficient, n) / leading) * a(n + shift))
        equation: Expression = sympy.Eq(a(n + self.order), sympy.Add(*parts), evaluate=False)
        return equation

    def reaching_back(self, terms: Terms) -> "PolynomialRecurrence":
        """Return the recurrence from the earliest of these terms from which it holds."""
        recurrence = self
        while recurrence.start - 1 in terms:
            n = recurrence.start - 1
            *window, last = terms[n], *recurrence.first_terms
            leading = _at(self.coefficients[-1], n)
            if leading == 0 or self._earlier_part(n, window) + leading * last != 0:
                break
            recurrence = replace(recurrence, start=n, first_terms=tuple(window))
        return recurrence


def sequence_name(n: Expression) -> Any:
    """Return the sympy function that stands for the sequence."""
    if str(n) == "a":
        return sympy.Function("b")
    return sympy.Function("a")


def in_symbol(polynomial: Polynomial, n: Expression) -> Expression:
    """Return a polynomial as an expression."""
    return sympy.Add(*(to_sympy(c) * n**power for power, c in enumerate(polynomial)))


def _at(polynomial: Polynomial, n: int) -> int:
    value = 0
    for coefficient in reversed(polynomial):
        value = value * n + coefficient
    return value


def recurrences(terms: Terms) -> list[PolynomialRecurrence]:
    """Return the smallest recurrence without a free term and with one, the smaller first.

    The terms must be consecutive.

    >>> recurrences({n: mpq(n * 2**n) for n in range(1, 9)})[0].terms(3)
    {1: mpq(2,1), 2: mpq(8,1), 3: mpq(24,1)}
    """
    found = []
    for has_free_term in (False, True):
        smallest = None
        most = len(terms)
        for order in range(1, len(terms) // 2):
            relation = _relation(terms, order, most, has_free_term=has_free_term)
            if relation is None:
                continue
            recurrence = _recurrence(terms, relation, order, has_free_term=has_free_term)
            if recurrence is not None:
                smallest = recurrence
                most = len(relation) - 1
        if smallest is not None and bool(smallest.free) == has_free_term:
            found.append((most, smallest))
    found.sort(key=lambda pair: (pair[0], pair[1].order))
    return [recurrence for _, recurrence in found]


def _relation(terms: Terms, order: int, most: int, *, has_free_term: bool) -> list[mpq] | None:
    """Return the coefficients by degree, and within one by shift. The free term comes last."""
    rows = len(terms) - order
    most = min(most, most_unknowns(rows))
    if most <= order:
        return None
    values = column_of(terms.values())
    unknowns: list[Unknown] = []
    for degree in range(most // order):
        power = column_of(mpq(n**degree) for n in list(terms)[:rows])
        for shift in range(order + 1):
            window = slice(shift, shift + rows)
            shifted = Column(values.exact[window], values.residues[window])
            unknowns.append(Unknown((power, shifted), has_values=True))
        if has_free_term:
            unknowns.append(Unknown((power,), has_values=False))
    return first_relation(unknowns[:most])


def _recurrence(
    terms: Terms, relation: list[mpq], order: int, *, has_free_term: bool
) -> PolynomialRecurrence | None:
    """Return the recurrence of a relation in lowest terms, if it has two terms or more."""
    width = order + 1 + has_free_term
    polynomials = [fmpz_poly([int(c) for c in relation[i::width]]) for i in range(width)]
    free = fmpz_poly(0)
    if has_free_term:
        free = polynomials.pop()
    shifts = [shift for shift, polynomial in enumerate(polynomials) if not polynomial.is_zero()]
    if len(shifts) < 2:
        return None

    # If the earliest term that takes part is a(n + 2), put n - 2 for n.
    earlier_n = fmpz_poly([-shifts[0], 1])
    kept = [
        polynomial(earlier_n) for polynomial in [*polynomials[shifts[0] : shifts[-1] + 1], free]
    ]

    # Where the last coefficient is 0, the next term does not follow. So it starts after that.
    start = _past_whole_roots(kept[-2], min(terms) + shifts[0])
    first_places = range(start, start + shifts[-1] - shifts[0])
    if first_places[-1] > min(terms) + len(terms) // 2:
        return None
    common = functools.reduce(fmpz_poly.gcd, kept)
    *coefficients, rest = [_plain(polynomial // common) for polynomial in kept]
    return PolynomialRecurrence(
        tuple(coefficients), rest, start, tuple(terms[n] for n in first_places)
    )


def _past_whole_roots(polynomial: fmpz_poly, least: int) -> int:
    """Return the first n from `least` on from which the polynomial is never 0."""
    return max([least, *(int(root) + 1 for root, _ in polynomial.roots())])


def _plain(polynomial: fmpz_poly) -> Polynomial:
    return tuple(map(int, polynomial.coeffs()))
