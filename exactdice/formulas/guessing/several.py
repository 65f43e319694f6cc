"""Guesses for a function of several parameters, or of a chance.

The columns are built on *counts*: linear forms in the whole parameters that are never negative,
such as k, n and n - k. They are harmonic numbers of counts, and powers whose exponent is a count.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence

import sympy
from gmpy2 import mpq

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Expression
from exactdice.formulas.guessing.products import product_columns
from exactdice.formulas.guessing.quotients import ONE, RATIONAL, Shape
from exactdice.formulas.guessing.rates import rates
from exactdice.formulas.guessing.relations import Point, Table


def groups_of_shapes(table: Table, wholes: Sequence[Expression]) -> list[list[Shape]]:
    """Return shapes to fit, the likeliest first. The symbols that are not whole are chances."""
    groups = [[RATIONAL]]
    if not wholes:
        return groups
    groups.append([Shape((product,)) for product in product_columns(table, wholes)])
    counts = list(wholes)
    for x, y in itertools.permutations(wholes, 2):
        if min(table.column(x - y).exact) >= 0:
            counts.append(x - y)
    groups.append(harmonic_shapes(counts))
    bases = constant_bases(table, wholes) + symbolic_bases(table.symbols, wholes)
    for shapes_for in (linear_power_shapes, square_power_shapes):
        for base in bases:
            exponents = [x for x in wholes if not base.has(x) or len(wholes) == 1]
            groups.append(shapes_for(base, exponents))
    return groups


def harmonic_shapes(counts: Sequence[Expression]) -> list[Shape]:
    """Return the shapes with the harmonic numbers of one count or of all, of order 1 or up to 2."""
    shapes = []
    for some in [*([count] for count in counts), counts]:
        first = [sympy.harmonic(count) for count in some]
        second = [sympy.harmonic(count, 2) for count in some]
        shapes.append(Shape((ONE, *first)))
        shapes.append(Shape((ONE, *first, *second)))
    return list(dict.fromkeys(shapes))


def linear_power_shapes(base: Expression, exponents: Sequence[Expression]) -> list[Shape]:
    """Return the shapes with one power of the base, or with two of which one may be below."""
    powers = [base**exponent for exponent in exponents]
    shapes = [Shape((ONE, x), (ONE, x)) for x in powers]
    shapes += [Shape((ONE, x)) for x in powers]
    shapes += [Shape((ONE, x, y)) for x, y in itertools.combinations(powers, 2)]
    return shapes + [Shape((ONE, x, y), (ONE, y)) for x, y in itertools.permutations(powers, 2)]


def square_power_shapes(base: Expression, exponents: Sequence[Expression]) -> list[Shape]:
    """Return the same with all products of two powers, as a variance has them."""
    shapes = []
    for top, bottom in linear_power_shapes(base, exponents):
        shapes.append(Shape(_products_of_two(top), _products_of_two(bottom)))
    return shapes


def _products_of_two(columns: tuple[Expression, ...]) -> tuple[Expression, ...]:
    return tuple(x * y for x, y in itertools.combinations_with_replacement(columns, 2))


def symbolic_bases(symbols: Sequence[Expression], wholes: Sequence[Expression]) -> list[Expression]:
    """Return the chances, odds and numbers of faces that the parameters may stand for."""
    chances = [symbol for symbol in symbols if symbol not in wholes]
    bases = []
    for p in chances:
        bases += [p, 1 - p, (1 - p) / p, 1 - 2 * p]
    for p, q in itertools.combinations(chances, 2):
        bases += [q / p, 1 - p - q, p * q, (1 - p) * (1 - q)]
    for n in wholes:
        bases += [n, 1 - 1 / n, 1 + 1 / n, n - 1, n + 1, 1 - 2 / n]
    return bases


def constant_bases(table: Table, wholes: Sequence[Expression]) -> list[Expression]:
    """Return the rates that show along the two longest lines in each whole parameter."""
    found: list[mpq] = []
    for symbol in wholes:
        lines = sorted(_lines(table, table.symbols.index(symbol)), key=len, reverse=True)
        if len(lines) >= 2:
            second = rates(lines[1])
            found += [rate for rate in rates(lines[0]) if rate in second]
    return [to_sympy(rate) for rate in sorted(set(found), reverse=True)]


def _lines(table: Table, axis: int) -> list[list[mpq]]:
    """Return the runs of values in which one parameter rises by 1, and the others stay."""
    runs: dict[Point, list[mpq]] = defaultdict(list)  # by the point that would come next
    for point in sorted(table.by_point, key=lambda point: point[axis]):
        following = (*point[:axis], point[axis] + 1, *point[axis + 1 :])
        runs[following] = [*runs.pop(point, []), table.by_point[point]]
    return [run for run in runs.values() if len(set(run)) > 1]
