"""`solve`, against equations that were built from their roots, and against known constants."""

import itertools
import math
import subprocess
import sys
from fractions import Fraction as F

import pytest
import sympy
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Abs, Rational, cos, exp, log, sin, sqrt

from exactdice import DiceError, DiceWarning, LimitError, Real, UndecidedError, solve, until
from exactdice.arith.convert import to_ball
from exactdice.arith.precision import precision
from exactdice.reals import ball_of, substituted
from exactdice.solving.intervals import Evaluator, Interval, NotReal

p, n = sympy.symbols("p n")
UNIT = (0, 1)
sixths = st.integers(-3, 9).map(lambda k: F(k, 6))


@settings(max_examples=40)
@given(st.lists(sixths, min_size=1, max_size=4), st.sets(sixths, max_size=2), st.sets(sixths))
def test_the_roots_that_were_put_in_are_found(zeros, poles, squares):
    squares = [x for x in squares if x.denominator > 1][:2]  # these have irrational roots
    top = sympy.prod([p - x for x in zeros] + [p**2 - x for x in squares]).expand()
    bottom = sympy.Mul(*(p - x for x in poles), p**4 + 1).expand()
    roots = [Real(x) for x in set(zeros) - poles if 0 <= x <= 1]
    roots += [Real(x) ** "1/2" for x in squares if 0 < x < 1]
    if len(roots) == 1:
        assert solve(top / bottom, between=UNIT) == roots[0]
        return
    with pytest.raises(DiceError, match=f"^{len(roots) or 'no'} "):
        solve(top / bottom, between=UNIT)


@pytest.mark.parametrize(
    ("f", "equals", "between", "root"),
    [
        (p**2, "25%", UNIT, F(1, 2)),
        (p**2, 0.25, (-math.inf, 0), F(-1, 2)),
        ((p - Rational(1, 3)) ** 4, 0, UNIT, F(1, 3)),
        (p**2, 1 - p + p**2, UNIT, F(1)),
        (F(1, 4), p / 2, UNIT, F(1, 2)),
        (p**2 + 1 / p, p + 1 / p, UNIT, F(1)),
        (sqrt(p), "1/3", UNIT, F(1, 9)),
        (sqrt(1 - p), 0, UNIT, F(1)),
        (2**p, 8, (0, 10), F(3)),
        (Abs(p - Rational(1, 3)), "1/2", UNIT, F(5, 6)),
        (p * exp(p) / (3 * p - 1), 0, UNIT, F(0)),
        (lambda x: x, "1/3", UNIT, F(1, 3)),
        (lambda x: x * x, 0, UNIT, F(0)),
        (lambda x: (x - F(2, 7)) ** 3, 0, UNIT, F(2, 7)),
        (lambda x: Real(x) ** "1/2", "1/1000003", UNIT, F(1, 1000003**2)),
    ],
)
def test_a_rational_root_is_a_fraction(f, equals, between, root):
    found = solve(f, equals, between=between)
    assert (type(found), found) == (F, root)


@pytest.mark.parametrize(
    ("f", "equals", "between", "text"),
    [
        (p**2 / (p**2 + (1 - p) ** 2), "3/4", UNIT, "(3 - sqrt(3))/2"),
        (p**5, 2, (0, math.inf), "2^(1/5)"),
        ((1 - p) ** 365, "1/2", UNIT, "1 - 2^(-1/365)"),
        (p**102, 3, (-math.inf, 0), "-(3^(1/102))"),
        ((1 - p) ** 10**6, "1/2", UNIT, "1 - 2^(-1/10^6)"),
        (1 - Rational(5, 6) ** n, "1/2", (0, 100), "log(2)/log(6/5)"),
        (p**2, "1/e", UNIT, "exp(-1/2)"),
        (log(p), -1, UNIT, "1/e"),
        (sqrt(1 - p**2), p, UNIT, "sqrt(1/2)"),
        (sin(p), cos(p), UNIT, "pi/4"),
        (1 / (exp(p) - 1), 1, (-1, 1), "log(2)"),
        (lambda x: x**3, 2, (1, 2), "2^(1/3)"),
        (lambda x: Real("e") ** x, Real("pi"), (0, 2), "log(pi)"),
        (lambda x: x * x, F(2, 10**300), UNIT, "sqrt(2)/10^150"),
    ],
)
def test_the_digits_of_an_irrational_root(f, equals, between, text):
    assert solve(f, equals, between=between).scientific(150) == Real(text).scientific(150)


def test_an_algebraic_root_proves_its_ties():
    root = solve(p**3 + p, 1, between=UNIT)
    assert root**3 + root == 1
    assert root.to_sympy().is_real


def tennis_set(p):
    q = 1 - p
    deuce = p**2 / (p**2 + q**2)
    game = p**4 * (1 + 4 * q + 10 * q**2) + 20 * (p * q) ** 3 * deuce
    tiebreak = sum(math.comb(6 + k, k) * p**7 * q**k for k in range(6)) + 924 * (p * q) ** 6 * deuce
    early = sum(math.comb(5 + k, k) * game**6 * (1 - game) ** k for k in range(5))
    return early + 252 * (game * (1 - game)) ** 5 * (game**2 + 2 * game * (1 - game) * tiebreak)


def test_a_set_of_tennis():
    assert solve(tennis_set(p), "50%", between=UNIT) == F(1, 2)
    root = solve(tennis_set(p), "3/4", between=UNIT)
    low, high = root.enclose(150)
    assert tennis_set(low) < F(3, 4) < tennis_set(high)
    assert solve(tennis_set, "3/4", between=UNIT).decimal(40) == root.decimal(40)


@pytest.mark.parametrize("pattern", ["HH", "HHH", "HT"])
def test_a_closed_form_at_a_given_n(pattern):
    def wait(p):
        return until.pattern(pattern, die={"H": p, "T": 1 - p}).duration

    root = solve(wait(p).closed_form().subs(n, 12), "1/2", between=(0, "0.49"))
    low, high = root.enclose(100)
    assert wait(low).cdf(12) < F(1, 2) < wait(high).cdf(12)


def test_two_close_roots_of_a_high_degree_are_both_seen():
    with pytest.raises(DiceError, match=r"^2 values"):
        solve(p**110, 2 * (3 * p - 1) ** 2, between=UNIT)


@pytest.mark.parametrize(
    ("f", "equals", "between", "words"),
    [
        (p**3, p, (-1, 1), "3 values of p from -1 to 1 solve the equation: -1, 0, 1;"),
        (exp(2 * p - 2), p, UNIT, "equation: 0.203187869979..., 1;"),
        (sin(p), 0, (0, 100), "32 values"),
        (sqrt(p), p, UNIT, "equation: 0, 1;"),
        ((p**2 - 1) / (p - 1), 2, (0, 2), "no p from 0 to 2"),
        ((exp(p) - 1) ** 3 / p, 5, (0, "1/2"), "no p"),
        ((p**2 - 1) / (p - 1), p + 1, UNIT, "all values"),
        (p * n, 1, UNIT, "symbols n, p"),
        (2, 1, UNIT, "constant"),
        ("p**2", 1, UNIT, "sympy expression or a function"),
        (sympy.Eq(p, 1), 0, UNIT, "two sides"),
        (p + sympy.oo, 0, UNIT, "infinite or undefined"),
        (p, None, UNIT, "equals must be"),
        (p, 1 / 3, UNIT, "probably rounded"),
        (p, 0, (1, 0), "below the second"),
        (p, 0, 1, "pair of numbers"),
        (exp(p), 2, (0, math.inf), "finite ends"),
        (lambda x: x, p, UNIT, "must be a number"),
        (lambda x: x + 1, 0, UNIT, "above its target both at 0 and at 1"),
        (lambda x: x - 0.5, 0, UNIT, "gives -0.5 at 0"),
        (lambda x: x > 0, "1/2", UNIT, "gives False at 0"),
        (lambda x: 1 / (3 * x - 1), 0, UNIT, "fails at 1/3, with ZeroDivisionError"),
    ],
)
def test_what_is_refused(f, equals, between, words):
    with pytest.raises(DiceError) as caught:
        solve(f, equals, between=between)
    assert type(caught.value) is DiceError
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("f", "words"),
    [
        (exp(p) - 1 - p, "near 0 "),
        (sqrt(p) - Rational(1, 2), "not real"),
        ((-2) ** p + 2, "not real"),
        (sympy.floor(p), "floor"),
    ],
)
def test_what_cannot_be_certified(f, words):
    with pytest.raises(UndecidedError, match=words):
        solve(f, between=(-1, 1))


def test_a_function_may_be_infinite_and_keeps_its_limit_error():
    def mean(x):
        if x == 0:
            return math.inf
        return 1 / x

    assert solve(mean, 7, between=UNIT) == F(1, 7)
    with pytest.raises(LimitError, match="fails at 0"):
        solve(lambda x: until.pattern([6]).duration.cdf(10**12), between=UNIT)


def test_a_jump_is_found_with_a_warning():
    with pytest.warns(DiceWarning, match="jump"):
        place = solve(lambda x: math.floor(x * x), "3/2", between=(1, 2))
    assert place.decimal(60) == Real("sqrt(2)").decimal(60)


def test_a_long_fraction_is_recognised_when_it_matters():
    assert solve(lambda x: x, F(1, 10**30), between=UNIT).scientific(3) == "1.00e-30"


def expressions():
    def grown(parts):
        exponents = st.sampled_from([-2, -1, 2, 3, Rational(1, 2), Rational(-1, 3), p])
        return st.one_of(
            st.builds(sympy.Add, parts, parts),
            st.builds(sympy.Mul, parts, parts),
            st.builds(sympy.Pow, parts, exponents),
            *(st.builds(f, parts) for f in (exp, log, sin, cos)),
            st.builds(lambda x: Abs(x, evaluate=False), parts),
        )

    return st.recursive(st.sampled_from([p, 1 - p, 2 * p - 1, -p / 3]), grown, max_leaves=4)


@given(expressions(), sixths, st.sampled_from([F(1, 6), F(1, 2), F(2)]))
def test_bounds_hold_the_values_and_the_secants(expression, low, width):
    high = low + width
    with precision(200):
        x = Interval(to_ball(low).lower(), to_ball(high).upper())
        try:
            bounds = Evaluator(expression).bounds(x, 200)
        except (NotReal, UndecidedError):
            return
        values = []
        for k in range(4):
            try:
                values.append(ball_of(substituted(expression, low + width * k / 3), 200))
            except DiceError:
                assert not bounds.is_continuous
        for value in values:
            assert not (value < bounds.value.low or value > bounds.value.high)
        if bounds.is_continuous:
            for before, after in itertools.pairwise(values):
                secant = (after - before) * arb(3) / to_ball(width)
                assert not (secant < bounds.slope.low or secant > bounds.slope.high)


def test_a_function_is_solved_without_sympy():
    code = "exactdice.solve(lambda x: x * x, 2, between=(1, 2)); assert 'sympy' not in sys.modules"
    subprocess.run([sys.executable, "-c", f"import exactdice, sys; {code}"], check=True)


def test_a_root_sign_over_an_exact_zero_is_real():
    p = sympy.Symbol("p")
    root = solve(sqrt(p**4 + p**2) + p, 1, between=(-1, 1))  # p**4 + 2 p = 1
    assert root.decimal(10) == "0.4746266175"
