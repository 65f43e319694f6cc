"""`maximize`, against known maxima and against a grid."""

import math
from fractions import Fraction as F

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import DiceError, LimitError, Real, maximize

p = sympy.Symbol("p")
UNIT = (0, 1)


@pytest.mark.parametrize(
    ("expression", "between", "where", "value"),
    [
        (p**2 * (1 - p) ** 3, UNIT, F(2, 5), F(108, 3125)),
        (p**3, (-1, 1), F(1), F(1)),
        (-(p**3), (-1, 1), F(-1), F(1)),
        (-1 / p - 4 / (1 - p), UNIT, F(1, 3), F(-9)),
        (-1 / (3 * p - 1) ** 2, UNIT, F(1), F(-1, 4)),
        (1 / (p - 1), UNIT, F(0), F(-1)),
        (p - p**3, UNIT, Real("1/sqrt(3)"), Real("2/sqrt(27)")),
        (-((p**3 - 2) ** 2), (0, 2), Real("2^(1/3)"), F(0)),
        (p / (p**2 + 2), (0, 9), Real("sqrt(2)"), Real("sqrt(2)/4")),
        ((p**2 - 1) ** 2 + p / 10**90, (-2, 2), F(2), 9 + F(2, 10**90)),
    ],
)
def test_known_maxima(expression, between, where, value):
    found = maximize(expression, between=between)
    assert found == (where, value)
    assert tuple(map(type, found)) == (type(where), type(value))


def test_a_maximum_of_a_high_degree():
    where, value = maximize(p - p**150, between=UNIT)
    known = Real("150^(-1/149)")
    assert where.decimal(50) == known.decimal(50)
    assert value.decimal(50) == (known * F(149, 150)).decimal(50)


@settings(max_examples=30)
@given(st.lists(st.integers(-9, 9), min_size=2, max_size=6).filter(any))
def test_no_point_of_a_grid_is_higher(coefficients):
    def f(x):
        return sum(c * x**k for k, c in enumerate(coefficients)) / (x**2 + x + 3) + x / 101

    where, value = maximize(f(p), between=(-2, 2))
    assert -2 <= where <= 2
    assert abs(f(Real(where).enclose(100)[0]) - value) < F(1, 2**80)
    assert all(f(F(k, 10)) <= value for k in range(-20, 21))


@pytest.mark.parametrize(
    ("expression", "between", "words"),
    [
        (1 / p, UNIT, "without bound near p = 0"),
        (1 / (2 * p**2 - 1), UNIT, "without bound near p = 0.707106781186..."),
        (1 / (1 - 2 * p), UNIT, "without bound near p = 1/2"),
        ((2 * p - 1) ** 2, UNIT, "the maximum 1 is reached at 2 values of p: 0, 1;"),
        (3 * p**2 - p**4 - p**6, (-3, 3), "-0.848975394258..., 0.848975394258...;"),
        ((p**2 - 1) / (p - 1), UNIT, "tends to 2 at p = 1"),
        ((p + 1) ** 2 - p**2 - 2 * p, UNIT, "the constant 1"),
        (5, UNIT, "a constant"),
        (sympy.exp(p), UNIT, "quotient of polynomials"),
        (lambda x: x, UNIT, "sympy expression"),
        (p, (0, math.inf), "finite ends"),
    ],
)
def test_what_is_refused(expression, between, words):
    with pytest.raises(DiceError) as caught:
        maximize(expression, between=between)
    assert words in str(caught.value)


def test_a_giant_degree_is_refused():
    with pytest.raises(LimitError):
        maximize(p - p**10**9, between=UNIT)
