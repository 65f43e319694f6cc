"""Systems of linear inequalities in whole numbers, by Fourier–Motzkin elimination.

A condition is a linear form with whole coefficients, and says that the form is at least 0. Each
row is divided by the gcd of its coefficients, and its constant is rounded down (a Gomory cut).

A system that is called empty has no whole solution. The converse may fail, so whoever relies on a
solution asks for one.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import TypeAlias

import sympy

from exactdice.arith.types import Expression

Conditions: TypeAlias = tuple[Expression, ...]
Solution: TypeAlias = dict[Expression, int]
_Row: TypeAlias = tuple[int, ...]  # a coefficient for each symbol, and then the constant

_MOST_ROWS = 2_000  # any further ones are dropped, which can only hide that a system is empty
_TRIED_VALUES = 4  # of each symbol, in the search for a solution


@lru_cache(maxsize=10_000)
def linear_terms(form: Expression) -> dict[Expression, int] | None:
    """Return the whole coefficient of each symbol, and of 1; None if the form is not like that."""
    terms = {}
    for part, coefficient in sympy.expand(form).as_coefficients_dict().items():
        if not (coefficient.is_Integer and (part.is_Symbol or part == 1)):
            return None
        terms[part] = int(coefficient)
    return terms


def negated(condition: Expression) -> Expression:
    """Return the condition that holds where this one does not."""
    return -condition - 1


def tightened(condition: Expression) -> Expression:
    """Return the same condition with coprime coefficients: 2 n - 3 >= 0 is n - 2 >= 0."""
    constant, rest = sympy.expand(condition).as_coeff_Add()
    if rest == 0:
        return constant
    divisor, primitive = rest.primitive()
    result: Expression = primitive + int(constant) // int(divisor)
    return result


def is_empty(conditions: Conditions) -> bool:
    """Tell whether the conditions are known to have no whole solution.

    >>> n = sympy.Symbol("n")
    >>> is_empty((2 * n - 1, 1 - 2 * n))
    True
    """
    _, stages = _eliminated(conditions)
    return any(row[-1] < 0 for row in stages[-1])


def implies(conditions: Conditions, condition: Expression) -> bool:
    """Tell whether a condition is known to follow from others."""
    return is_empty((*conditions, negated(condition)))


def solution(conditions: Conditions) -> Solution | None:
    """Return a whole solution with small values, if one is found."""
    symbols, stages = _eliminated(conditions)
    if any(row[-1] < 0 for row in stages[-1]):
        return None
    for values in _back_substituted(stages[:-1], ()):
        found = dict(zip(symbols, values, strict=True))
        if all(condition.xreplace(found) >= 0 for condition in conditions):
            return found
    return None


def equalities(conditions: Conditions) -> list[Expression]:
    """Return the forms among the conditions that can only be 0."""
    return [form for form in conditions if implies(conditions, -form)]


def without_redundant(conditions: Sequence[Expression], given: Conditions = ()) -> Conditions:
    """Return the conditions without any that follow from the rest. The last ones go first."""
    kept = list(dict.fromkeys(conditions))
    for condition in reversed(kept.copy()):
        others = [other for other in kept if other != condition]
        if implies((*given, *others), condition):
            kept = others
    return tuple(kept)


def _eliminated(conditions: Conditions) -> tuple[list[Expression], list[set[_Row]]]:
    """Return the symbols, and the rows in all of them, in all but the last, and so on to none."""
    symbols = sorted({x for condition in conditions for x in condition.free_symbols}, key=str)
    rows = set()
    for condition in conditions:
        terms = linear_terms(condition)
        if terms is None:
            raise ValueError(f"{condition} is no linear form")
        rows.add(_cut([terms.get(part, 0) for part in (*symbols, sympy.S.One)]))
    stages = [rows]
    for axis in reversed(range(len(symbols))):
        lower = [row for row in rows if row[axis] > 0]
        upper = [row for row in rows if row[axis] < 0]
        rows = {row for row in rows if row[axis] == 0}
        for low, high in itertools.islice(itertools.product(lower, upper), _MOST_ROWS):
            rows.add(_cut(-high[axis] * a + low[axis] * b for a, b in zip(low, high, strict=True)))
        stages.append(rows)
    return symbols, stages


def _cut(entries: Iterable[int]) -> _Row:
    row = tuple(entries)
    divisor = math.gcd(*row[:-1]) or 1
    return tuple(entry // divisor for entry in row)


def _back_substituted(
    stages: list[set[_Row]], values: tuple[int, ...]
) -> Iterator[tuple[int, ...]]:
    """Yield ways to go on from the values of the first symbols."""
    if not stages:
        yield values
        return
    axis = len(values)
    lows = []
    highs = []
    for row in stages[-1]:
        rest = row[-1] + sum(a * value for a, value in zip(row, values, strict=False))
        if row[axis] > 0:
            lows.append(-(rest // row[axis]))
        elif row[axis] < 0:
            highs.append(rest // -row[axis])
    lowest = max(lows, default=min(highs, default=0))
    for value in range(lowest, lowest + _TRIED_VALUES):
        if all(value <= high for high in highs):
            yield from _back_substituted(stages[:-1], (*values, value))
