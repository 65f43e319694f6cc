"""The exact value of a formula at a point.

Every guess is compared with the user's function through here, so what is checked is the very
expression that is shown. sympy's own `subs` is too slow for that, and gives a value to much that
a reader takes as undefined.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import gmpy2
import sympy
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.sums import AffineMap, nested_value, rational_sum
from exactdice.arith.types import Expression
from exactdice.repeats.ramanujan import exact_q

Values: TypeAlias = Mapping[Expression, mpq]  # of the symbols

_SUBJECT = "the value of the formula"


class Undefined(Exception):
    """The formula has no rational value at this point."""


def value_of(expression: Expression, values: Values) -> mpq:
    """Return the value of an expression.

    >>> n = sympy.Symbol("n")
    >>> value_of(n * sympy.harmonic(n), {n: mpq(6)})
    mpq(147,10)
    """
    if isinstance(expression, sympy.Rational):
        return mpq(expression.p, expression.q)
    if expression.is_Symbol:
        return values[expression]
    if isinstance(expression, sympy.Sum):
        return _sum(expression, values)
    if isinstance(expression, sympy.Piecewise):
        return _by_cases(expression, values)
    operation = _OPERATIONS.get(type(expression))
    if operation is None:
        raise Undefined
    return operation(*(value_of(argument, values) for argument in expression.args))


def summation_index(around: Expression) -> Expression:
    """Return a symbol to sum over, whose name does not occur in the expression."""
    if around.has(sympy.Symbol("j")):
        return sympy.Symbol("i")
    return sympy.Symbol("j")


def birthday_sum(n: Expression) -> Expression:
    """Return the sum of n! / ((n - j)! n**j) for j from 0 to n, which is Ramanujan's Q(n) + 1."""
    j = summation_index(n)
    return sympy.Sum(sympy.factorial(n) / (sympy.factorial(n - j) * n**j), (j, 0, n))


def _sum(total: sympy.Sum, values: Values) -> mpq:
    [(index, lower, upper)] = total.limits
    first = _whole(value_of(lower, values))
    last = _whole(value_of(upper, values))
    if last < first - 1:
        raise Undefined
    if last >= 1 and total == birthday_sum(upper):
        return mpq(exact_q(last)) + 1
    limits.BALLS.check(last - first + 1, _SUBJECT)
    terms = (value_of(total.function, {**values, index: mpq(j)}) for j in range(first, last + 1))
    return rational_sum(terms)


def _by_cases(cases: Expression, values: Values) -> mpq:
    for case in cases.args:
        formula, condition = case.args
        if condition == sympy.true:
            return value_of(formula, values)
        if value_of(condition.lhs, values) == value_of(condition.rhs, values):
            return value_of(formula, values)
    raise Undefined


def _whole(value: mpq) -> int:
    if value.denominator != 1:
        raise Undefined
    return int(value.numerator)


def _natural(value: mpq) -> int:
    if value < 0:
        raise Undefined
    return _whole(value)


def _total(*terms: mpq) -> mpq:
    return sum(terms, mpq(0))


def _product(*factors: mpq) -> mpq:
    return math.prod(factors, start=mpq(1))


def _power(base: mpq, exponent: mpq) -> mpq:
    times = _whole(exponent)
    if base == 0 and times < 0:
        raise Undefined
    height = max(abs(base.numerator), base.denominator)
    if height == 1 and times != 0:  # 0, 1 or -1, whose powers repeat
        return base ** (2 + times % 2)
    limits.FRACTION.check(limits.digits_in_power(height, abs(times)), _SUBJECT)
    return base**times


def _sized_as_factorial(value: mpq) -> int:
    n = _natural(value)
    limits.FRACTION.check(limits.digits_in_power(n + 1, n), _SUBJECT)
    return n


def _factorial(value: mpq) -> mpq:
    return mpq(gmpy2.fac(_sized_as_factorial(value)))


def _subfactorial(value: mpq) -> mpq:
    n = _sized_as_factorial(value)
    steps = [AffineMap(k, (-1) ** k, 1) for k in range(n, -1, -1)]  # !k = k * !(k - 1) + (-1)**k
    numerator, _ = nested_value(steps)
    return mpq(numerator)


def _rising_factorial(first: mpq, count: mpq) -> mpq:
    n = _sized_as_factorial(count)
    steps = [AffineMap(first.numerator + k * first.denominator, 0, 1) for k in range(n)]
    numerator, _ = nested_value([*steps, AffineMap(0, 1, 1)])
    return numerator / _power(mpq(first.denominator), count)


def _binomial(top: mpq, bottom: mpq) -> mpq:
    n = _natural(top)
    k = _whole(bottom)
    if not 0 <= k <= n:
        return mpq(0)
    k = min(k, n - k)
    limits.FRACTION.check(limits.digits_in_power(n + 1, k), _SUBJECT)
    return mpq(gmpy2.comb(n, k))


def _catalan(n: mpq) -> mpq:
    return _binomial(2 * n, n) / (n + 1)


def _harmonic(value: mpq, order: mpq | int = 1) -> mpq:
    n = _natural(value)
    power = _natural(mpq(order))
    limits.TERMS.check(n * power, _SUBJECT)
    return rational_sum(mpq(1, k**power) for k in range(1, n + 1))


def _fibonacci(value: mpq) -> mpq:
    n = _natural(value)
    limits.FRACTION.check(n // 4, _SUBJECT)
    return mpq(gmpy2.fib(n))


def _lucas(n: mpq) -> mpq:
    return 2 * _fibonacci(n + 1) - _fibonacci(n)


_OPERATIONS: dict[Any, Callable[..., mpq]] = {
    sympy.Add: _total,
    sympy.Mul: _product,
    sympy.Pow: _power,
    sympy.floor: lambda value: mpq(value.numerator // value.denominator),
    sympy.Mod: lambda value, modulus: mpq(_whole(value) % _whole(modulus)),
    sympy.factorial: _factorial,
    sympy.subfactorial: _subfactorial,
    sympy.RisingFactorial: _rising_factorial,
    sympy.binomial: _binomial,
    sympy.catalan: _catalan,
    sympy.harmonic: _harmonic,
    sympy.fibonacci: _fibonacci,
    sympy.lucas: _lucas,
}
