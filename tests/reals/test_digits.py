import itertools
import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import flint
import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactdice import LimitError, Real, UndecidedError
from exactdice.arith.precision import precision
from exactdice.reals import constants
from exactdice.tuning import TUNING


@pytest.mark.parametrize(
    ("number", "base", "digits"),
    [
        ("1/pi", 6, "1524310221333414141131214012545534211352"),
        ("1/e", 6, "2112434411011530044352350551433002141141"),
        ("1/π", 2, "010100010111110011000001101101"),
        ("1/e", 2, "010111100010110101011000110110"),
        ("pi", 16, "243f6a8885a308d313198a2e03707344"),  # Blowfish's table
        ("sqrt(2)", 16, "6a09e667f3bcc908"),  # SHA-512's first word
        ("sin(1)", 16, "d76aa478"),  # MD5's first word
        ("pi", 10, "1415"),
        ("exp(2^-40)", 10, "0000000000009094947017733"),
        ("sin(pi/6)", 10, "5" + "0" * 99),
        ("sqrt(2)^2/4", 10, "5" + "0" * 99),
        ("log(8)/log(2)/4", 10, "75" + "0" * 99),
        ("1 - 10^-500", 10, "9" * 500 + "0" * 20),
        ("tanh(100)", 10, "9" * 86 + "7232"),
        ("1/" + "7" * 5000, 10, "0" * 4999 + "1"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_known_digits(number, base, digits):
    assert Real(number).digits(len(digits), base=base) == digits


@pytest.mark.parametrize(("number", "end"), [("1/pi", "33430534"), ("1/e", "02110543")])
def test_a_million_digits(number, end):
    assert Real(number).digits(10**6, base=6).endswith(end)


@pytest.mark.parametrize(
    ("number", "floor"),
    [
        ("log(2^61 - 1, 2)", 60),
        ("log(3^40, 3)", 40),
        ("log(8, 2)", 3),
        ("tanh(1000)", 0),
        ("1/(665857 - 470832*sqrt(2))", 1331713),
        ("-pi", -4),
        ("sqrt(3 + 2*sqrt(2)) - sqrt(2)", 1),
        ("phi^2 - phi", 1),
    ],
)
def test_floors_at_and_near_whole_numbers(number, floor):
    assert math.floor(Real(number)) == floor


def test_ways_of_writing():
    assert Real("pi").digits(7, start=762) == "9999998"
    assert Real("-1/e").decimal(5) == "-0.36787"
    assert Real("exp(pi*sqrt(163))").decimal(14) == "262537412640768743.99999999999925"
    assert Real("1/pi").scientific(5) == "3.1830e-1"
    assert Real("10^(-10^10)").scientific(3) == "1.00e-10000000000"
    assert Real("1 - 10^(-10^10)").decimal(30) == "0." + "9" * 30
    assert Real("1/7").expansion(base=6) == "0.(05)"
    assert Real("-29/12").expansion() == "-2.41(6)"
    assert Real("1/7").digits(6, start=6 * 10**30 + 1) == "142857"


def test_a_boundary_that_cannot_be_decided_gives_its_certain_prefix():
    number = Real("sin(1)^2 + cos(1)^2 - 0.877")
    with pytest.raises(UndecidedError) as caught:
        number.digits(5)
    assert pickle.loads(pickle.dumps(caught.value)).prefix == caught.value.prefix == "12"
    stream = number.stream()
    assert [next(stream), next(stream)] == [1, 2]
    with pytest.raises(UndecidedError):
        next(stream)
    with pytest.raises(UndecidedError):
        assert number == "0.123"


@given(st.fractions(-50, 50, max_denominator=500), st.integers(2, 70), st.integers(1, 40))
def test_rational_digits_are_those_of_long_division(value, base, start):
    rest, digits = abs(value) % 1, []
    for _ in range(start + 39):
        digit, rest = divmod(rest * base, 1)
        digits.append(digit)
    assert list(itertools.islice(Real(value).stream(base=base, start=start), 40)) == digits[-40:]
    assert Real(Real(value).expansion()) == value


@pytest.mark.parametrize("base", [2, 6, 36, 1000, 2**70])
def test_a_stream_spells_the_floor(base):
    digits = itertools.islice(Real("e - 2").stream(base=base), 300)
    with mpmath.workprec(400 * base.bit_length()):
        expected = int(mpmath.floor((mpmath.e - 2) * base**300))
    assert sum(d * base**k for k, d in enumerate(list(digits)[::-1])) == expected


@pytest.mark.parametrize("bits", [2, 53, 1000, TUNING.mpmath_bits])
def test_mpmath_and_arb_enclose_the_same_constants(bits):
    with precision(2 * bits + 64):
        assert constants.from_mpmath("pi", bits).contains(flint.arb.pi())
        assert constants.from_mpmath("e", bits).contains(flint.arb.const_e())


@pytest.mark.parametrize("name", ["pi", "e"])
def test_long_runs_from_arb_agree_with_mpmath(name):
    with mpmath.workprec(250_000):
        expected = int(mpmath.floor(mpmath.ldexp(1 / getattr(mpmath, name), 240_000)))
    assert int(Real(f"1/{name}").digits(60_000, base=16), 16) == expected


def test_threads_get_right_digits_and_leave_the_settings_alone():
    with mpmath.workdps(5000):
        expected = int(mpmath.floor(mpmath.log(mpmath.pi + 1) % 1 * mpmath.mpf(10) ** 4000))

    def settings():
        return mpmath.mp.prec, mpmath.iv.prec, flint.ctx.prec, flint.ctx.threads, flint.ctx.cap

    before, counts = settings(), [10, 90_000, 300, 4000, 50, 70_000, 1000, 7] * 3
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda count: Real("log(pi + 1)").digits(count), counts))
    assert settings() == before
    assert all(str(expected).startswith(digits[:4000]) for digits in found)
    assert all(found[1].startswith(digits) for digits in found)


@pytest.mark.parametrize("number", ["1/pi", "1/7"])
def test_too_many_digits_are_refused(number):
    with pytest.raises(LimitError):
        Real(number).digits(10**12)


def test_floats_are_the_nearest():
    assert float(Real("pi")) == math.pi
    assert float(Real("exp(-10^9)")) == 0
    assert float(Real("1/3")) == 1 / 3
    assert float(Real("sqrt(2) * 2^-1070")) == float(Fraction(23, 2**1074))
    assert float(Real("1 + 2^-53 + exp(-5000)")) == 1 + 2**-52
    assert float(Real("2^-1075 + exp(-800)")) == 2**-1074
