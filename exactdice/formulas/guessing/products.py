"""Find the powers and factorials in a function of several parameters, such as a binomial chance.

If f(k + 1) / f(k) is a rational function of all parameters, its factors give those that depend on
k: a factor x that rises with k gives (x - 1)!, one that falls gives 1 / x!, and one without k gives
x**k. They are divided out, and the next whole parameter is taken.
"""

import itertools
from collections import Counter
from collections.abc import Sequence

import sympy
from gmpy2 import mpq

from exactdice.arith.types import Expression
from exactdice.formulas.evaluation import Undefined
from exactdice.formulas.guessing.quotients import ONE, rational_function
from exactdice.formulas.guessing.relations import Point, Table


def product_columns(table: Table, wholes: Sequence[Expression]) -> list[Expression]:
    """Return products by which the values may differ from a rational function."""
    table = Table(table.symbols, {point: value for point, value in table.by_point.items() if value})
    product = ONE
    for k in wholes:
        try:
            ratios = _ratios(table, product, k)
        except Undefined:
            return []
        if not ratios:
            return []
        ratio = rational_function(ratios)
        if ratio is None:
            return []
        product *= _product_with_ratio(ratio, k, wholes, ratios)
    product = _with_binomials(sympy.powsimp(product, combine="exp"))
    # n! / (n - k)! has no value for k > n, but k! binomial(n, k) is 0 there.
    return [product, *(_with_binomials(product / x) * x for x in map(sympy.factorial, wholes))]


def _ratios(table: Table, product: Expression, k: Expression) -> Table:
    """Return the ratio of f / product from k to k + 1, wherever both are known and not 0."""
    axis = table.symbols.index(k)
    rests: dict[Point, mpq] = {}
    for point, divisor in zip(table.by_point, table.column(product).exact, strict=True):
        if divisor != 0:
            rests[point] = table.by_point[point] / divisor
    ratios = {}
    for point, rest in rests.items():
        following = (*point[:axis], point[axis] + 1, *point[axis + 1 :])
        if following in rests:
            ratios[point] = rests[following] / rest
    return Table(table.symbols, ratios)


def _product_with_ratio(
    ratio: Expression, k: Expression, wholes: Sequence[Expression], ratios: Table
) -> Expression:
    """Return a product that has this ratio from k to k + 1. Other factors are left to the fit."""
    factors = []
    sign = ONE
    for factor in sympy.Mul.make_args(sympy.factor(ratio)):
        base, exponent = factor.as_base_exp()
        if ratios.column(base).exact[-1] < 0:
            base = -base
            sign *= (-1) ** abs(exponent)
        slope = sympy.diff(base, k)
        is_whole = base.free_symbols <= set(wholes)
        if slope == 0:
            factors.append(base ** (exponent * k))
        elif slope == 1 and is_whole:
            factors.append(sympy.factorial(base - 1) ** exponent)
        elif slope == -1 and is_whole:
            factors.append(sympy.factorial(base) ** -exponent)
    return sympy.Mul(sign**k, *factors)


def _with_binomials(product: Expression) -> Expression:
    """Return the product with binomial(x + y, x) for each (x + y)! / (x! y!), or its inverse."""
    exponents = Counter[Expression]()  # of x!, by x
    for factor in sympy.Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        if isinstance(base, sympy.factorial):
            exponents[base.args[0]] = int(exponent)
    arguments = sorted(exponents, key=lambda x: (len(str(x)), str(x)))
    for (x, y), sign in itertools.product(itertools.combinations(arguments, 2), (1, -1)):
        if min(sign * exponents[x + y], -sign * exponents[x], -sign * exponents[y]) > 0:
            written_out = sympy.factorial(x + y) / (sympy.factorial(x) * sympy.factorial(y))
            product *= (sympy.binomial(x + y, x) / written_out) ** sign
            exponents.update({x + y: -sign, x: sign, y: sign})
    return product
