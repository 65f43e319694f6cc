"""The shapes that a sequence is tried against: the usual ones, and those that its terms suggest."""

import itertools
from collections.abc import Iterator
from functools import lru_cache

import sympy
from flint import fmpz_poly
from gmpy2 import mpq

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Expression
from exactdice.formulas.evaluation import birthday_sum
from exactdice.formulas.guessing.hypergeometric import hypergeometric_term, literal_term
from exactdice.formulas.guessing.quotients import ONE, Shape
from exactdice.formulas.guessing.recurrences import PolynomialRecurrence

_FIBONACCI_SHIFTS = range(-2, 7)


@lru_cache(maxsize=10)
def usual_shapes(n: Expression) -> list[Shape]:
    """Return the shapes with the sequences that counting and waiting lead to."""
    h1, h2, h3 = (sympy.harmonic(n, order) for order in (1, 2, 3))
    double = sympy.harmonic(2 * n)
    missed = (1 - 1 / n) ** n
    central = sympy.binomial(2 * n, n) / 4**n
    factorial = sympy.factorial(n)
    birthday = birthday_sum(n)
    singles = [
        *(h1, h2, double, 1 / h1),
        *(central, 1 / central, sympy.binomial(2 * n, n)),
        *((1 + 1 / n) ** n, missed, (1 - 2 / n) ** n, (n / (n + 1)) ** n, (n / (n - 1)) ** n),
        *(n**n, n**-n, factorial / n**n, n**n / factorial),
        *(factorial, 1 / factorial, sympy.subfactorial(n), sympy.subfactorial(n) / factorial),
        birthday,
    ]
    groups = [
        (h1, h2),
        (h1, double),
        (h1, h1**2),
        (h1, h1**2, h2),
        (h1, h2, h3),
        (h1, double, h2, sympy.harmonic(2 * n, 2)),
        (central, central**2),
        (missed, missed**2, (1 - 2 / n) ** n),
        ((1 + 1 / n) ** n, (1 + 1 / n) ** (2 * n)),
        (birthday, birthday**2),
    ]
    shapes = [Shape((column,)) for column in singles]
    shapes += [Shape((ONE, column)) for column in singles]
    shapes += [Shape((ONE, *columns)) for columns in groups]
    shapes.append(Shape((ONE, h1), (ONE, h1)))
    return shapes


def shapes_with_power(power: Expression) -> list[Shape]:
    """Return the shapes of the rational functions of a power, up to its square."""
    linear = ONE, power
    square = ONE, power, power**2
    return [Shape(linear), Shape(linear, linear), Shape(square), Shape(square, square)]


def shapes_of_solutions(recurrence: PolynomialRecurrence, n: Expression) -> Iterator[Shape]:
    """Yield shapes in which a recurrence may have its solutions."""
    yield from _sums_of_powers(recurrence.characteristic(), n)
    if recurrence.order == 1:
        below, above = (fmpz_poly(list(c)) for c in recurrence.coefficients)
        term = hypergeometric_term(-below, above, n)
        yield Shape((term,))
        yield Shape((ONE, term))
        yield Shape((ONE, literal_term(-below, above, n)))
        for partial_sum in (sympy.harmonic(n), sympy.subfactorial(n) / sympy.factorial(n)):
            yield Shape((ONE, term, term * partial_sum))


def _sums_of_powers(characteristic: fmpz_poly, n: Expression) -> Iterator[Shape]:
    """Yield the shapes with a power for each rational root, and Fibonacci numbers for a pair."""
    powers = [ONE]
    options: list[tuple[Expression, ...]] = [()]
    _, factors = characteristic.factor()
    for factor, _ in factors:
        monic = [mpq(int(c), int(factor.leading_coefficient())) for c in factor.coeffs()]
        if factor.degree() == 1 and monic[0] not in (0, -1):
            powers.append(to_sympy(-monic[0]) ** n)
        elif factor.degree() == 2:
            options += _fibonacci_columns(-monic[1], monic[0], n)
    for columns in options:
        yield Shape((*powers, *columns))
    yield Shape((*powers, *(power * sympy.harmonic(n) for power in powers)))


def _fibonacci_columns(total: mpq, product: mpq, n: Expression) -> list[tuple[Expression, ...]]:
    """Return columns for two roots with this sum and product, if they are r phi**m and r psi**m."""
    for m in (1, 2, 3):
        rate = total / int(sympy.lucas(m))
        if rate**2 * (-1) ** m == product:
            power = to_sympy(rate) ** n
            kinds = itertools.product((sympy.fibonacci, sympy.lucas), _FIBONACCI_SHIFTS)
            singles = [(power * kind(m * n + shift),) for kind, shift in kinds]
            return [*singles, (power * sympy.fibonacci(m * n), power * sympy.fibonacci(m * n + 1))]
    return []
