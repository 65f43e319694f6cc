"""Guesses for a function of one whole number, from the simplest kind to the least simple.

1. `closed_forms`: a rational function, another of the usual shapes, or a function of some r**n.
2. `recurrences_in`, and their `solutions`. A recurrence gives many more terms, and suggests shapes.
3. `cases_and_sums`.

The first third of the terms may be exceptions, so each is also tried without those.
"""

import itertools
import operator
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import sympy
from flint import fmpz_poly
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
_LATE_START = 2  # (1 - 1/n)**n has no value at 0, and (n/(n - 1))**n none at 1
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


def closed_forms(n: Expression, terms: Terms) -> list[Guess]:
    """Return quotients that give the terms, or their later part."""
    return list(map(Guess, _quotients(n, _all_and_later(terms), _usual_groups(n, terms))))


def recurrences_in(terms: Terms) -> list[PolynomialRecurrence]:
    """Return recurrences that the terms obey, or their later part."""
    if _step(terms) == 1:
        for kept in _all_and_later(terms):
            found = recurrences(kept)
            if found:
                return [recurrence.reaching_back(terms) for recurrence in found]
    return []


def solutions(n: Expression, recurrence: PolynomialRecurrence, count: int) -> list[Guess]:
    """Return formulas for the sequence of a recurrence, which was found from so many terms."""
    extended = recurrence.terms(max(_EXTENDED_TERMS, count))
    related = [recurrence, *recurrences(extended)]
    formulas = _solved_without_cases(n, related, extended)
    characteristic = recurrence.characteristic()
    if not formulas or characteristic(-1) == 0:  # cases may be simpler than (-1)**n
        formulas += by_cases(n, extended, _rational_forms, LONGEST_PERIOD)
    if not formulas and _may_have_cases(recurrence):
        formulas = by_cases(n, extended, _forms_without_cases, _GENERAL_CASES)
    if formulas:
        return list(map(Guess, sorted(formulas, key=length)))
    for other in related:
        formula = _in_square_roots(n, other)
        if formula is not None:
            return [Guess(formula, other)]
    if recurrence.degree == 0:  # its differences are no simpler than itself
        return []
    return list(map(Guess, _sums(n, extended)))


def cases_and_sums(n: Expression, terms: Terms) -> list[Guess]:
    """Return a formula by cases, or a sum. Terms that are some step apart are one case."""
    step = _step(terms)
    if step is None:
        return []
    if step > 1:
        formula = on_progression(n, terms, step, _forms_without_cases)
        if formula is None:
            return []
        return [Guess(formula)]
    formulas = by_cases(n, terms, _rational_forms, LONGEST_PERIOD)
    if not formulas:
        formulas = by_cases(n, terms, _forms_without_cases, _GENERAL_CASES)
    if not formulas and len(terms) >= _TERMS_FOR_SUMS:
        formulas = list(_sums(n, terms))
    return list(map(Guess, formulas))


def _step(terms: Terms) -> int | None:
    """Return how far apart the terms are, if that is constant."""
    steps = {later - earlier for earlier, later in itertools.pairwise(terms)}
    if len(steps) != 1:
        return None
    return steps.pop()


def _all_and_later(terms: Terms) -> list[Terms]:
    return [terms, dict(list(terms.items())[len(terms) // 3 :])]


def _table(n: Expression, terms: Terms) -> Table:
    return Table([n], {(mpq(place),): term for place, term in terms.items()})


def _quotients(
    n: Expression, parts: list[Terms], groups: Iterable[list[Shape]]
) -> list[Expression]:
    """Return the formulas from the first group of shapes that fits one of the parts."""
    tables = [_table(n, part) for part in parts]
    for shapes in groups:
        for table in tables:
            formulas = formulas_for(table, shapes)
            if formulas:
                return formulas
    return []


def _usual_groups(n: Expression, terms: Terms) -> Iterator[list[Shape]]:
    yield [RATIONAL]
    yield usual_shapes(n)
    powers = [to_sympy(rate) ** n for rate in rates(list(terms.values()))]
    yield [shape for power in powers for shape in shapes_with_power(power)]


def _solved_without_cases(
    n: Expression, related: list[PolynomialRecurrence], extended: Terms
) -> list[Expression]:
    """Return quotients for the terms that some recurrences give, but perhaps not the first few."""
    suggested = dict.fromkeys(shape for one in related for shape in shapes_of_solutions(one, n))
    groups: Iterable[list[Shape]] = [[RATIONAL], list(suggested)]
    if related[0].degree > 0:  # or else every solution is a sum of powers
        groups = itertools.chain(groups, _usual_groups(n, extended))
    later = dict(list(extended.items())[_LATE_START:])
    return _quotients(n, [extended, later], groups)


def _may_have_cases(recurrence: PolynomialRecurrence) -> bool:
    """Tell whether the characteristic roots come as r and -r or the like, or tell too little."""
    characteristic = recurrence.characteristic()
    if characteristic.degree() < recurrence.order or characteristic.deflation()[1] > 1:
        return True
    return characteristic.gcd(characteristic(fmpz_poly([0, -1]))).degree() > 0


def _rational_forms(n: Expression, terms: Terms) -> list[Expression]:
    return formulas_for(_table(n, terms), [RATIONAL])


def _forms_without_cases(n: Expression, terms: Terms) -> list[Expression]:
    formulas = _quotients(n, _all_and_later(terms), _usual_groups(n, terms))
    if formulas:
        return formulas
    for recurrence in recurrences_in(terms):
        extended = recurrence.terms(max(_EXTENDED_TERMS, len(terms)))
        formulas = _solved_without_cases(n, [recurrence], extended)
        if formulas:
            return formulas
    return []


def _in_square_roots(n: Expression, recurrence: PolynomialRecurrence) -> Expression | None:
    """Return Binet's formula, for constant coefficients and real, quadratic roots."""
    if recurrence.degree > 0 or recurrence.free:
        return None
    characteristic = recurrence.characteristic()
    factors = [factor for factor, _ in characteristic.factor()[1]]
    if max(factor.degree() for factor in factors) != 2:
        return None
    if any(factor[1] ** 2 < 4 * factor[0] * factor[2] for factor in factors):
        return None

    coefficients = [int(c) for c in characteristic.coeffs()]
    terms = list(recurrence.first_terms)
    origin = recurrence.start
    while 0 < origin <= _LATE_START:  # run it backwards, so that the exponent is n itself
        later_part = sum(map(operator.mul, coefficients[1:], terms), mpq(0))
        terms = [-later_part / coefficients[0], *terms[:-1]]
        origin -= 1
    bottom = coefficients[::-1]
    top = [sum(bottom[i] * terms[k - i] for i in range(k + 1)) for k in range(len(terms))]
    formula = general_term(Recurrence.of(top, bottom), n).xreplace({n: n - origin})
    for place, term in recurrence.terms(2 * recurrence.order).items():
        if sympy.expand(formula.subs(n, place).doit()) != to_sympy(term):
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
