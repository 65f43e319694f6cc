"""Formulas by cases: one for each remainder of n, as for even and odd n."""

from collections.abc import Callable
from typing import TypeAlias

import sympy

from exactdice.arith.types import Expression
from exactdice.formulas.guessing.recurrences import Terms
from exactdice.formulas.guessing.relations import SPARE_EQUATIONS
from exactdice.formulas.guessing.tidying import length

Guesser: TypeAlias = Callable[[Expression, Terms], list[Expression]]

LONGEST_PERIOD = 12


def by_cases(n: Expression, terms: Terms, guesser: Guesser, longest: int) -> list[Expression]:
    """Return a formula with the fewest cases, and at most `longest`, for consecutive terms."""
    for period in range(2, longest + 1):
        formulas = []
        for remainder in range(period):
            own = {place: term for place, term in terms.items() if place % period == remainder}
            formula = on_progression(n, own, period, guesser)
            if formula is None:
                break
            formulas.append(formula)
        else:
            return [_joined(n, formulas)]
    return []


def on_progression(n: Expression, terms: Terms, step: int, guesser: Guesser) -> Expression | None:
    """Return a formula for terms whose places are `step` apart."""
    if len(terms) <= SPARE_EQUATIONS:
        return None
    remainder = min(terms) % step
    formulas = guesser(n, {place // step: term for place, term in terms.items()})
    if not formulas:
        return None
    formula = formulas[0].xreplace({n: (n - remainder) / step})
    if formula.is_rational_function(n):
        return sympy.factor(formula)
    return formula


def _joined(n: Expression, formulas: list[Expression]) -> Expression:
    """Return the shortest writing of the formulas for the remainders 0, 1, 2, ..."""
    remainder = sympy.Mod(n, len(formulas))
    cases = [(formula, sympy.Eq(remainder, r)) for r, formula in enumerate(formulas)]
    last = formulas[-1]
    writings = [sympy.Piecewise(*(case for case in cases if case[0] != last), (last, True))]
    if formulas == list(range(len(formulas))):
        writings.append(remainder)
    # Whole values that lie a constant from 0 to 1 below one formula are its floor.
    if all(_is_whole(formula, n, len(formulas), r) for r, formula in enumerate(formulas)):
        for highest in formulas:
            gaps = [sympy.expand(highest - formula) for formula in formulas]
            if all(gap.is_Rational and 0 <= gap < 1 for gap in gaps):
                writings.append(sympy.floor(highest))
    return min(writings, key=length)


def _is_whole(formula: Expression, n: Expression, period: int, remainder: int) -> bool:
    """Tell whether it is a polynomial with whole values, which its first few values decide."""
    if not formula.is_polynomial(n):
        return False
    count = max(0, sympy.degree(formula, n)) + 1
    return all(formula.subs(n, remainder + period * k).is_Integer for k in range(count))
