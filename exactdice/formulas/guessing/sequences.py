"""Guesses for a function of one whole number, from the simplest kind to the least simple.

1. A rational function, or another of the usual shapes, or a function of some power r**n.
2. If the terms obey a recurrence, it gives many more, and suggests shapes. Those are tried, then
   cases, square roots and a sum. The recurrence itself is the last resort.
3. Cases by the remainder of n, or a sum.

Each is tried on all terms, and then without the first third, which may be exceptions.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import sympy
from gmpy2 import mpq

from exactdice.arith.convert import to_sympy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.types import Expression
from exactdice.formulas.evaluation import Undefined, Values, summation_index, value_of
from exactdice.formulas.guessing.cases import LONGEST_PERIOD, by_cases, on_progression
from exactdice.formulas.guessing.quotients import RATIONAL, Shape, formulas_for
from exactdice.formulas.guessing.rates import rates
from exactdice.formulas.guessing.recurrences import PolynomialRecurrence, Terms, recurrences
from exactdice.formulas.guessing.relations import Table
from exactdice.formulas.guessing.shapes import shapes_of_solutions, shapes_with_power, usual_shapes
from exactdice.formulas.guessing.tidying import length
from exactdice.waiting.closed_form import general_term

_EXTENDED_TERMS = 64
_TERMS_FOR_SUMS = 24  # with fewer, a sum would come before closed forms that need a few more
_GENERAL_CASES = 3  # with more cases than this, each must be a rational function


class Guess(NamedTuple):
    """A formula. If it is an equation or has square roots, a recurrence gives its values."""

    formula: Expression
    recurrence: PolynomialRecurrence | None = None

    def value(self, point: Values) -> mpq:
        """Return the value at a point, or raise Undefined."""
        if self.recurrence is None:
            return value_of(self.formula, point)
        [n] = point.values()
        return self.recurrence.term(int(n))


def guesses(n: Expression, terms: Terms, is_plausible: Callable[[Guess], bool]) -> Iterator[Guess]:
    """Yield guesses. No work is spent on the solutions of a recurrence that is not plausible."""
    steps = {later - earlier for earlier, later in itertools.pairwise(terms)}
    yield from map(Guess, _closed_forms(n, terms))
    if steps == {1}:
        for recurrence in _recurrences(terms):
            as_equation = Guess(recurrence.equation(n), recurrence)
            if is_plausible(as_equation):
                yield from _solutions(n, recurrence, terms)
                yield as_equation
        yield from map(Guess, _cases(n, terms))
        if len(terms) >= _TERMS_FOR_SUMS:
            yield from map(Guess, _sums(n, terms))
    elif len(steps) == 1:
        formula = on_progression(n, terms, steps.pop(), _forms_without_cases)
        if formula is not None:
            yield Guess(formula)


def _all_and_later(terms: Terms) -> list[Terms]:
    return [terms, dict(list(terms.items())[len(terms) // 3 :])]


def _closed_forms(n: Expression, terms: Terms, more: Iterable[Shape] = ()) -> list[Expression]:
    """Return quotients that give the terms, or their later part."""
    tables = [_table(n, kept) for kept in _all_and_later(terms)]
    for shapes in _groups_of_shapes(n, terms, list(more)):
        for table in tables:
            formulas = formulas_for(table, shapes)
            if formulas:
                return formulas
    return []


def _groups_of_shapes(n: Expression, terms: Terms, more: list[Shape]) -> Iterator[list[Shape]]:
    yield [RATIONAL]
    yield more
    yield usual_shapes(n)
    powers = [to_sympy(rate) ** n for rate in rates(list(terms.values()))]
    yield [shape for power in powers for shape in shapes_with_power(power)]


def _recurrences(terms: Terms) -> list[PolynomialRecurrence]:
    for kept in _all_and_later(terms):
        found = recurrences(kept)
        if found:
            return [recurrence.reaching_back(terms) for recurrence in found]
    return []


def _solutions(n: Expression, recurrence: PolynomialRecurrence, terms: Terms) -> Iterator[Guess]:
    """Yield formulas for the sequence of a recurrence."""
    extended = recurrence.terms(max(_EXTENDED_TERMS, len(terms)))
    related = [recurrence, *recurrences(extended)]
    shapes = [shape for other in related for shape in shapes_of_solutions(other, n)]
    formulas = _closed_forms(n, extended, dict.fromkeys(shapes))
    if not formulas or recurrence.characteristic()(-1) == 0:  # cases may beat (-1)**n
        formulas += _cases(n, extended)
    yield from map(Guess, sorted(formulas, key=length))
    for other in related:
        formula = _in_square_roots(n, other)
        if formula is not None:
            yield Guess(formula, other)
            break
    if recurrence.degree > 0:  # or else the differences are no simpler than the terms
        yield from map(Guess, _sums(n, extended))


def _cases(n: Expression, terms: Terms) -> list[Expression]:
    formulas = by_cases(n, terms, _rational_forms, LONGEST_PERIOD)
    if formulas:
        return formulas
    return by_cases(n, terms, _forms_without_cases, _GENERAL_CASES)


def _table(n: Expression, terms: Terms) -> Table:
    return Table([n], {(mpq(place),): term for place, term in terms.items()})


def _rational_forms(n: Expression, terms: Terms) -> list[Expression]:
    return formulas_for(_table(n, terms), [RATIONAL])


def _forms_without_cases(n: Expression, terms: Terms) -> list[Expression]:
    formulas = _closed_forms(n, terms)
    if formulas:
        return formulas
    for recurrence in _recurrences(terms):
        extended = recurrence.terms(max(_EXTENDED_TERMS, len(terms)))
        formulas = _closed_forms(n, extended, shapes_of_solutions(recurrence, n))
        if formulas:
            return formulas
    return []


def _in_square_roots(n: Expression, recurrence: PolynomialRecurrence) -> Expression | None:
    """Return Binet's formula, if the coefficients are constant and the roots real and quadratic."""
    if recurrence.degree > 0 or recurrence.free:
        return None
    characteristic = recurrence.characteristic()
    _, factors = characteristic.factor()
    for factor, _ in factors:
        if factor.degree() > 2 or factor[1] ** 2 < 4 * factor[0] * factor[2]:
            return None
    bottom = [int(c) for c in reversed(characteristic.coeffs())]
    terms = recurrence.first_terms
    top = [sum(bottom[i] * terms[k - i] for i in range(k + 1)) for k in range(len(terms))]
    closed = general_term(Recurrence.of(top, bottom), n)
    formula = sympy.Add(*sympy.Add.make_args(closed)).xreplace({n: n - recurrence.start})
    for place, term in recurrence.terms(2 * recurrence.order).items():
        if sympy.expand(formula.subs(n, place)) != to_sympy(term):
            return None
    return formula


def _sums(n: Expression, terms: Terms) -> Iterator[Expression]:
    """Yield the first term plus the sum of the differences, if those have a formula."""
    first = min(terms)
    differences = {place: terms[place] - terms[place - 1] for place in terms if place > first}
    j = summation_index(n)
    for difference in _forms_without_cases(n, differences)[:1]:
        if difference.has(sympy.Sum):
            return
        lowest = first + 1
        constant = terms[first]
        # Earlier terms are taken into the sum, if that leaves no constant.
        rest = constant
        for place in range(first, -1, -1)[:2]:
            try:
                rest -= value_of(difference, {n: mpq(place)})
            except Undefined:
                break
            if rest == 0 and constant != 0:
                lowest = place
                constant = rest
        yield to_sympy(constant) + sympy.Sum(difference.xreplace({n: j}), (j, lowest, n))
