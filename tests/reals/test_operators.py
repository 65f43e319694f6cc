"""A Real never passes through a float, whatever meets it."""

import math
import operator
import pickle
from decimal import Decimal
from fractions import Fraction

import gmpy2
import mpmath
import numpy
import pytest
import sympy
from flint import fmpz_poly
from hypothesis import given
from hypothesis import strategies as st

from exactdice import DiceError, LimitError, Real, Snake, UndecidedError
from exactdice.reals import roots_of


class Ratio(Fraction):
    pass


TINY = Fraction(1, 10**30)
NEAR = 2 + TINY  # as a float it is 2
EXACT = [
    *((x, 2) for x in (2, numpy.int64(2), numpy.uint8(2), gmpy2.mpz(2), sympy.Integer(2))),
    *((x, 1) for x in (True, numpy.True_)),
    *((kind(2.5), "5/2") for kind in (float, numpy.float64, numpy.float32, sympy.Float, Decimal)),
    *((kind(NEAR), NEAR) for kind in (Fraction, Ratio, gmpy2.mpq, sympy.Rational)),
    (Fraction(gmpy2.mpq(NEAR)), NEAR),
    (Fraction(numpy.int64(3), 10), "3/10"),
    (Decimal("2." + "0" * 29 + "1"), NEAR),
    (gmpy2.mpfr(2.5), "5/2"),
    (0.1, "1/10"),
]
ROUNDED = [
    1 / 3,
    numpy.float32(1 / 3),
    numpy.float16(1 / 3),
    numpy.float32(1e10 / 3),
    numpy.longdouble(1) / 3,
    sympy.Float(1 + 2**-50),
    sympy.Float(1 / 3, 3),
    mpmath.mpf(1 + 2**-50),
    gmpy2.mpfr(1 / 3),
]
OPERATORS = "add sub mul truediv pow lt le gt ge eq ne".split()  # noqa: SIM905


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize(("number", "value"), EXACT, ids=lambda x: type(x).__name__)
def test_each_operator_is_right_with_each_type_on_each_side(name, number, value):
    apply, value = getattr(operator, name), Fraction(value)
    x = Real(value) + Real("pi") * TINY**2
    with mpmath.workdps(120):
        plain = mpmath.mpf(value.numerator) / value.denominator
        near = plain + mpmath.pi / mpmath.mpf(10) ** 60
        for found, expected in (
            (apply(x, number), apply(near, plain)),
            (apply(number, x), apply(plain, near)),
        ):
            if isinstance(expected, bool):
                assert bool(found) is expected
            else:
                assert abs(mpmath.mpf(found.decimal(100)) - expected) < 1e-99
    assert Real(value) == number and number == Real(value)


@pytest.mark.parametrize("name", OPERATORS)
@pytest.mark.parametrize("number", ROUNDED, ids=lambda x: type(x).__name__)
def test_a_rounded_float_is_refused_by_each_operator(name, number):
    with pytest.raises(DiceError, match="probably rounded"):
        getattr(operator, name)(Real("pi"), number)
    with pytest.raises(DiceError, match="probably rounded"):
        Real(number)


@pytest.mark.parametrize("name", ["floordiv", "mod"])
@pytest.mark.parametrize("number", [number for number, _ in EXACT], ids=lambda x: type(x).__name__)
def test_floor_division_is_right_too(name, number):
    value, apply = Fraction(Real(number).enclose(1)[0]), getattr(operator, name)
    x = -Real(value) * 3 - Real("pi") * TINY
    assert apply(x, number) == {"floordiv": -4, "mod": x + 4 * value}[name]
    assert apply(number, x) == {"floordiv": -1, "mod": x + value}[name]


def test_a_long_fraction_as_a_base():
    assert (Snake().cdf(500) ** Real("1/2")).decimal(24) == "0.999999999999999999999316"
    assert (0.5 ** Real("pi")).decimal(5) == "0.11331"


def test_sympy_leaves_a_real_to_us():
    x = Snake().certified.cdf(500)
    assert sympy.Integer(1) > x
    assert Real(sympy.Integer(1) - x).scientific(4) == "1.367e-21"
    assert sympy.Rational(1, 3) == Real("1/3") != sympy.Symbol("x") != x
    assert sympy.sqrt(2) == Real("√2")
    assert -sympy.oo < x < Decimal("Infinity") and x < numpy.float32("inf")
    with pytest.raises(sympy.SympifyError, match="to_sympy"):
        sympy.sqrt(x)


@pytest.mark.parametrize(("side", "nearest"), [("+", 1 + 2**-52), ("-", 1.0)])
def test_the_nearest_float_next_to_a_tie(side, nearest):
    assert float(Real(f"1 + 2^-53 {side} pi*2^-20000")) == nearest


@given(st.fractions(-999, 999, max_denominator=2000), st.integers(-2, 5))
def test_rounding_a_rational_is_pythons(value, places):
    assert (round(Real(value), places), round(Real(value))) == (round(value, places), round(value))


@given(
    st.integers(-(10**7), 10**7).map(lambda k: k / 1024),
    st.sampled_from(
        [".0f", ".3f", "+,.2f", "012.1f", "*^20.4e", ".0E", ".3g", "g", " .9G", "z.0f"]
    ),
)
def test_formats_are_those_of_a_float(value, spec):
    assert format(Real(Fraction(value)), spec) == format(value, spec)


@pytest.mark.parametrize("value", [0.5, 1234.5, -1234.5])
def test_zeros_that_pad_a_number_are_grouped_as_a_floats_are(value):
    for width in range(1, 20):
        for spec in (f"0{width},.1f", f"0={width}_.0f", f"0>{width},.1f", f"+0{width},.2E"):
            assert format(Real(Fraction(value)), spec) == format(value, spec)


@pytest.mark.parametrize("side", [1, -1])
def test_floats_at_the_ends_of_their_range(side):
    halfway = Real("2^1024 - 2^970")
    assert float(side * (halfway - Real("pi"))) == side * float(2**1024 - 2**971)
    with pytest.raises(OverflowError):
        float(side * (halfway + Real("pi")))
    assert str(float(side * Real("pi/10^400"))) == str(side * 0.0)


def test_rounding_is_certain():
    assert (
        f"{Real('2/3'):.7f} {Real('1/pi'):.2%} {Real('log10(2)'):.5f}" == "0.6666667 31.83% 0.30103"
    )
    assert round(Real("1/2 + exp(-500)")) == 1 and round(Real("sqrt(2)^2/4")) == 0
    assert f"{Real('sin(1)^2 + cos(1)^2'):.3f}" == "1.000"
    with pytest.raises(UndecidedError, match="half way"):
        round(Real("sin(1)^2 + cos(1)^2 - 1/2"))
    with pytest.raises(DiceError, match="format"):
        format(Real(1), "d")


@pytest.mark.parametrize(
    "text", ["1/3", "2pi - √5", "exp(1/3)/log(5)", "cos(pi/7) + atan(2)", "erf(3) + gamma(1/3)^2"]
)
def test_to_sympy_is_the_same_number(text):
    assert Real(Real(text).to_sympy()) == Real(text)
    assert not Real(text).to_sympy().has(sympy.Float)


def test_a_number_without_a_formula_says_so():
    with pytest.raises(DiceError, match="no formula"):
        Snake().certified.sf(10**12).to_sympy()


def test_algebraic_numbers_have_digits_comparisons_and_a_sympy_form():
    [root] = pickle.loads(pickle.dumps(roots_of(fmpz_poly([-1, -1, 0, 0, 0, 1]))))
    with mpmath.workdps(3000):
        assert (
            abs(mpmath.mpf(root.decimal(2900)) ** 5 - mpmath.mpf(root.decimal(2900)) - 1) < 1e-300
        )
    assert root**5 == root + 1 != root**4 and Real(root.to_sympy()) == root
    assert roots_of(fmpz_poly([-2, 0, 0, 1])) == [Real("cbrt(2)")]
    assert math.floor((root**5 - root) * 7) == 7


@pytest.mark.parametrize(
    "name", ["catalan", "euler_gamma", "sin(1)", "log(3)", "exp(pi)", "erf(1)"]
)
def test_digits_that_would_take_too_long_are_refused(name):
    with pytest.raises(LimitError, match="fewer digits"):
        Real(name).digits(49_000_000)
