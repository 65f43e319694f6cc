import math
from decimal import Decimal
from fractions import Fraction

import gmpy2
import numpy
import pytest
import sympy

from exactdice import DiceError, LimitError
from exactdice.arith.inputs import rational, whole


@pytest.mark.parametrize(
    "value",
    [
        *("19/20", "0.95", "95%", " 95 % ", "9.5e-1", ".95", 0.95, Decimal("0.95")),
        *(Fraction(19, 20), sympy.Rational(19, 20), gmpy2.mpq(19, 20), numpy.float64(0.95)),
    ],
)
def test_every_kind_of_number_is_read_exactly(value):
    assert rational(value, "p") == Fraction(19, 20)


@pytest.mark.parametrize("value", ["1e6", "1_000_000", "10^6", "10**6", 1e6, numpy.int64(10**6)])
def test_whole_numbers_are_plain_ints(value):
    assert type(whole(value, "n")) is int
    assert whole(value, "n") == 10**6


@pytest.mark.parametrize("value", [1 / 3, 1 / math.pi, 0.1 + 0.2])
def test_a_rounded_float_is_refused_with_a_hint(value):
    with pytest.raises(DiceError, match="as text"):
        rational(value, "p")


@pytest.mark.parametrize(
    "value", [math.nan, math.inf, Decimal("NaN"), "1/0", "", "1/2/3", None, 1j]
)
def test_what_is_no_number_is_refused(value):
    with pytest.raises(DiceError):
        rational(value, "p")


@pytest.mark.parametrize("value", ["1e999999999999", "9^99999999999", "1e-999999999999"])
def test_a_giant_exponent_is_refused_before_it_is_written_out(value):
    with pytest.raises(LimitError):
        rational(value, "p")
