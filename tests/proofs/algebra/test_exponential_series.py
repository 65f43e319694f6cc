"""Poisson's law, and other series with a factorial below the line."""

import math
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Piecewise, Rational, Sum, exp, factorial, oo

from exactdice.proofs import identity
from exactdice.proofs.algebra.exponential_series import EXPONENTIAL_SERIES

pytestmark = pytest.mark.usefixtures("algebra_alone")

k, n = sympy.symbols("k n", integer=True, nonnegative=True)
x = sympy.Symbol("x")
z = sympy.Symbol("z", integer=True)
SIGN = (-1) ** n


def series(term, start=0):
    return Sum(term, (k, start, oo))


@pytest.mark.parametrize("kind", [{}, {"positive": True}], ids=str)
def test_poissons_law_is_proved(kind):
    k, n, rate, s = sympy.symbols("k n l s", **kind)
    chance = exp(-rate) * rate**k / factorial(k)
    for left, right in [
        (Sum(chance, (k, 0, oo)), 1),
        (Sum(chance, (k, 2, oo)), 1 - exp(-rate) * (1 + rate)),
        (Sum(chance, (k, n + 1, oo)), 1 - Sum(chance, (k, 0, n))),
        (Sum(k * chance, (k, 0, oo)), rate),
        (Sum(k * chance, (k, 1, oo)), rate),
        (Sum(k**3 * chance, (k, 0, oo)), rate**3 + 3 * rate**2 + rate),
        (Sum((k - rate) ** 2 * chance, (k, 0, oo)), rate),
        (Sum(s**k * chance, (k, 0, oo)), exp(rate * (s - 1))),
        (Sum(exp(s * k) * chance, (k, 0, oo)), exp(rate * (exp(s) - 1))),
        (Sum(chance / (k + 1), (k, 0, oo)), (1 - exp(-rate)) / rate),
    ]:
        verdict = identity(left, right)
        assert verdict.status == "proved", left
        assert verdict.theorems == (EXPONENTIAL_SERIES,)
        assert "< 1" not in verdict.assumptions


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (series(x**k / factorial(k), 1), exp(x)),
        (series(x**k / factorial(k + 1)), exp(x) / x),
        (series(x**k / factorial(2 * k)), exp(x)),
        (series(x**k / factorial(k) ** 2), exp(x)),
        (series(x**k * factorial(k)), exp(x)),
        (series(x**k / factorial(k) + 1), exp(x)),
        (series(x**k / factorial(k + x)), exp(x)),
        (series(x**k / factorial(k), n), exp(x)),
        (series(x**k / factorial(k), z), exp(x)),
        (series(Piecewise((1, k < 500), (2, True)) / factorial(k)), exp(1)),
        (series(1 / (k * factorial(k - 1))), exp(1)),  # its first term is undefined
        # The rate is 0 for odd n, where the left side is 2.
        ((1 - SIGN) * series((1 + SIGN) ** k / factorial(k + 1)), 0),
    ],
    ids=str,
)
def test_a_false_neighbour_is_not_proved(left, right):
    assert identity(left, right).status != "proved"


@given(
    st.lists(st.integers(-3, 3), min_size=1, max_size=4),
    st.fractions(-3, 3, max_denominator=3).filter(bool),
    st.integers(0, 3),
    st.integers(-2, 2),
)
@settings(max_examples=15)
def test_the_value_agrees_with_direct_summation(coefficients, rate, start, shift):
    def polynomial(j):
        return 1 + j * sum(c * j**degree for degree, c in enumerate(coefficients))

    direct = Fraction(0)
    for j in range(max(start, -shift), 80):
        direct += polynomial(j) * rate**j / math.factorial(j + shift)
    total = series(polynomial(k) * Rational(rate) ** k / factorial(k + shift), start)
    value = sympy.sympify(identity(total, total).steps[1].formula)
    assert abs((value - direct).evalf(60, maxn=200)) < 1e-40
    assert identity(total, value).status == "proved"
    assert identity(total, value + Rational(1, 10**70)).status != "proved"
