import math
import pickle
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import DiceError, Die, LimitError, Snake
from tests import naive

FIFTY = Fraction(801556197262429597289249636175318886447, 808281277464764060643139600456536293376)
ROW = "6 4 2 5 3 2 1 6 1 4 4 4 1 3 3 2 6 2 4 1 3 1 1 5 5 5 1 3 6 1 5 6 1 3 5 4 1 3 3 4 5 1 5 1 3 5 4 1 2 1"  # noqa: E501
PLACES = st.lists(st.integers(1, 6), min_size=1, max_size=3)
n = sympy.Symbol("n")


def test_known_values():
    snake = Snake()
    first = [
        "1/6",
        "7/36",
        "25/108",
        "91/324",
        "337/972",
        "1267/2916",
        "137593/279936",
        "890029/1679616",
    ]
    assert [snake.cdf(k) for k in range(1, 9)] == list(map(Fraction, first))
    assert (snake.cdf(0), snake.cdf(50), snake.mean, snake.variance) == (0, FIFTY, 11, 110)
    assert [snake.quantile(p) for p in (0, "1/2", 0.9, "99%", 1)] == [0, 8, 25, 49, math.inf]
    assert snake.estimate(50).decimal(8) == "0.92606682"
    assert Snake(10).certified.sf(100).decimal(10) == "0.0261785680"


@pytest.mark.parametrize("sides", [1, 2, 3, 7, 12, 40])
def test_the_moments_for_any_fair_die(sides):
    mean = Fraction(sides**2 + sides + 2, 4)
    assert (Snake(sides).mean, Snake(sides).variance) == (mean, mean * (mean - 1))


@given(naive.loaded_dice(), PLACES, PLACES, st.integers(0, 5))
def test_cdf_counts_the_rows_on_which_the_walkers_meet(weights, starts, magicians, count):
    def meets(a, b):
        return naive.chance_of(lambda r: naive.visited(r, a) & naive.visited(r, b), weights, count)

    expected = sum(meets(a, b) for a in starts for b in magicians) / len(starts) / len(magicians)
    assert Snake(weights, start=Die(starts), magician=Die(magicians)).cdf(count) == expected


@pytest.mark.parametrize("die", [6, {1: 1, 3: 2, 4: 5}])
def test_the_recurrence_agrees_with_the_matrix_formula(die):
    snake, width = Snake(die), max(Die(die))
    matrix = snake.matrix()
    unit = sympy.eye(width * (width + 1) // 2)
    start = sympy.Matrix([sympy.Rational(k < width, width) for k in range(unit.rows)])
    formula = ((unit - matrix**333) * (unit - matrix).inv() * start)[0]
    assert snake.cdf(333) == Fraction(int(formula.p), int(formula.q))


@settings(max_examples=40)
@given(naive.loaded_dice(), PLACES)
def test_the_closed_form_holds_from_0_on(weights, starts):
    snake = Snake(weights, start=Die(starts))
    form = pickle.loads(pickle.dumps(snake.closed_form()))
    assert form.free_symbols <= {n}
    for k in (0, 1, 2, 5, 41):
        assert form.subs(n, k).doit() == sympy.Rational(snake.cdf(k))


def test_the_closed_form_of_the_d6_evaluates_and_prints():
    form = Snake().closed_form()
    assert form.subs(n, 50).doit() == sympy.Rational(FIFTY)
    assert float(form.subs(n, 50)) == pytest.approx(float(FIFTY))
    assert r"\sum" in sympy.latex(form)


def test_the_tail_corrects_the_published_constant():
    constant, rate = pickle.loads(pickle.dumps(Snake().tail()))
    assert constant.decimal(24) == "1.016919183840699597158742"
    assert rate.decimal(31) == "0.9083578427694448356915083604177"
    assert Snake(2).tail() == (1, Fraction(1, 2))


def test_a_huge_row_has_the_digits_of_the_dominant_term():
    constant, rate = Snake().tail()
    with mpmath.workdps(80):
        tail = mpmath.mpf(constant.decimal(70)) * mpmath.mpf(rate.decimal(70)) ** 10**12
        mantissa, exponent = mpmath.nstr(tail, 50).split("e")
    assert Snake().certified.sf(10**12).scientific(30) == f"{mantissa[:31]}e{exponent}"
    assert Snake().certified.cdf(10**12).digits(2000) == "9" * 2000
    with pytest.raises(LimitError, match="certified"):
        Snake().cdf(10**12)


@pytest.mark.parametrize("snake", [Snake([2, 4]), Snake([2, 4], start=3), Snake(1)], ids=repr)
def test_the_tail_says_when_no_single_root_dominates(snake):
    with pytest.raises(DiceError, match="no single root dominates"):
        snake.tail()


@pytest.mark.parametrize(
    "row", [ROW, ROW.replace(" ", ""), ROW.replace(" ", ", "), [*map(int, ROW.split())]]
)
def test_the_published_walks(row):
    assert Snake.walk(row, 1) == [1, 7, 8, 14, 17, 23, 24, 29, 35, 40, 44, 45, 48, 49]
    assert Snake.walk(row, 2) == [2, 6, *Snake.walk(row, 8)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Snake(0),
        lambda: Snake([0, 1]),
        lambda: Snake(["H"]),
        lambda: Snake([1.5]),
        lambda: Snake(start=0),
        lambda: Snake(10**9),
        lambda: Snake().cdf(-1),
        lambda: Snake().cdf(2.5),
        lambda: Snake().quantile("7/6"),
        lambda: Snake.walk([1, 0], 1),
        lambda: Snake.walk([1, 2], 0),
    ],
)
def test_bad_input_is_refused(make):
    with pytest.raises(DiceError):
        make()
