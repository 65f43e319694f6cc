"""Guess the value of every state of a mode, as one formula in n and the mode's variables.

The counts in its harmonic numbers and exponents are the distances to the boundaries of the domain,
the widths between opposite boundaries, and the *escapes*: the weights with which a state is left.
"""

import itertools
import random
from collections.abc import Iterator, Sequence

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Expression
from exactdice.formulas.families.identities import is_defined
from exactdice.formulas.families.inequalities import Conditions
from exactdice.formulas.families.modes import N
from exactdice.formulas.guessing.quotients import RATIONAL, Shape, formulas_for
from exactdice.formulas.guessing.rates import rates
from exactdice.formulas.guessing.relations import Table
from exactdice.formulas.guessing.several import (
    constant_bases,
    harmonic_shapes,
    linear_power_shapes,
    square_power_shapes,
    symbolic_bases,
)
from exactdice.proofs.algebra.budget import check_time

_FITTED_POINTS = 200


def bases_in(table: Table) -> list[Expression]:
    """Return the numbers whose powers the values seem to have."""
    if len(table.symbols) == 1:
        return list(map(to_sympy, reversed(rates(table.values.exact))))
    return constant_bases(table, table.symbols)


def value_function(
    table: Table, domain: Conditions, bases: Sequence[Expression], escapes: Sequence[Expression]
) -> Expression | None:
    """Return a formula that gives the values, and is defined in the whole domain."""
    if len(table) > _FITTED_POINTS:
        some = sorted(random.Random(0).sample(list(table.by_point), _FITTED_POINTS))
        table = Table(table.symbols, {point: table.by_point[point] for point in some})
    for shapes in _groups_of_shapes(domain, bases, escapes):
        check_time()
        for formula in formulas_for(table, shapes):
            if is_defined(formula, domain):
                return formula
    return None


def _groups_of_shapes(
    domain: Conditions, bases: Sequence[Expression], escapes: Sequence[Expression]
) -> Iterator[list[Shape]]:
    yield [RATIONAL]
    distances = [form for form in domain if form.free_symbols != {N}]
    widths = [x + y for x, y in itertools.combinations(distances, 2) if (x + y).free_symbols == {N}]
    exponents = list(dict.fromkeys(form.as_coeff_Add()[1] for form in [*distances, *widths, N]))
    for base in bases:
        yield linear_power_shapes(base, exponents)
        yield square_power_shapes(base, exponents)
    counts = [form + 1 for form in [*distances, *widths]] or [N]
    yield harmonic_shapes(list(dict.fromkeys(counts)))
    for escape in escapes:  # the sum of 1 / escape, from the state to a boundary
        ends = [escape - x - 1 for x in distances if (escape - x).free_symbols <= {N}]
        yield harmonic_shapes([escape, *(end for end in ends if end.has(N))])
    for base in symbolic_bases([N], [N]):
        yield linear_power_shapes(base, exponents)
