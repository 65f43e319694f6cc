"""Input at the edges: it gets the right answer, a warning or a quick refusal."""

import itertools
import subprocess
import sys
from fractions import Fraction as F

import gmpy2
import numpy
import pytest
import sympy

from exactdice import (
    DiceError,
    DiceWarning,
    Die,
    FirstRepeat,
    Game,
    LimitError,
    Real,
    Scheme,
    Snake,
    Stop,
    until,
)


def test_a_real_meets_other_numbers_without_a_float():
    assert (Snake().cdf(500) ** Real("1/2")).decimal(24) == "0.999999999999999999999316"
    x = Snake().certified.cdf(500)
    assert sympy.Integer(1) > x and Real(sympy.Integer(1) - x).scientific(4) == "1.367e-21"
    assert sympy.Rational(1, 3) == Real("1/3")
    assert float(Real("1+2^-53+pi*2^-20000")) == 1.0000000000000002
    for third in (F(numpy.int64(1), 3), F(gmpy2.mpq(1, 3)), type("Own", (F,), {})(1, 3)):
        assert Real(third).decimal(3) == "0.333"
    for blurred in (sympy.Float(1 + 2**-50), numpy.float32(1 / 3)):
        with pytest.raises(DiceError):
            Real(blurred)


@pytest.mark.parametrize(
    ("text", "digits"),
    [
        ("log10(2)", "0.30102"),
        ("log2(8)", "3.00000"),
        ("2pi", "6.28318"),
        ("√2", "1.41421"),
        ("3² + ½", "9.50000"),
        ("5! - factorial(3) + binomial(4, 2)", "120.00000"),
        ("floor(pi) + ceil(e)", "6.00000"),
    ],
)
def test_numbers_as_people_write_them(text, digits):
    assert Real(text).decimal(5) == digits


def test_ambiguous_numbers_and_rounding():
    for text in ("6/2(1+2)", "1/2pi"):
        with pytest.raises(DiceError, match=" or "):
            Real(text)
    assert [round(Real(x), 1) for x in ("1/4", "7/20", "-pi")] == [F(1, 5), F(2, 5), F(-31, 10)]
    assert f"{Real('1/4 + pi/10^50'):.1f}" == "0.3"


def test_chances_that_miss_one():
    with pytest.warns(DiceWarning, match="13/20"):
        Die({"hit": "60%", "crit": "5%"})
    assert Die({"a": "33%", "b": "66.5%"})["a"] == F(66, 199)
    assert Die({"gem": "5%"}, rest="nothing")["nothing"] == F(19, 20)


def test_a_die_in_the_wrong_place():
    with pytest.raises((DiceError, DiceWarning), match="roll"):
        Game(lambda state, face: Die([Stop(), 0]))
    with pytest.raises((DiceError, DiceWarning), match="Die"):
        Scheme(Die(8), die=[Die(5), Die(6)])


@pytest.mark.parametrize(
    ("work", "words"),
    [
        (lambda: until.pattern(itertools.repeat(6)), "limit"),
        (lambda: Die({1: 10**100, 2: 1}).rolls(20), "limit"),
        (lambda: Real("catalan").digits(49_000_000), "limit"),
        (lambda: Die(10).rolls(10), "10,000,000,000"),
    ],
)
def test_too_much_work_is_refused(work, words):
    with pytest.raises(LimitError, match=words):
        work()


def test_closed_forms_take_the_place_of_work(run):
    assert "6/5" in run("scheme", "1e-100000", "--mean")
    assert until.run(10**6).duration.mean == (gmpy2.mpz(6) ** 10**6 - 1) // 5
    assert until.pattern([6] * 100_000).duration.mean == (gmpy2.mpz(6) ** 100_001 - 6) // 5
    assert until.count(2, 10**12).duration.median == FirstRepeat(10**12).median


def test_small_spellings():
    assert Game(lambda s, f: Stop()).expected(lambda s, f: numpy.bool_(f > 3)) == F(1, 2)
    assert Snake(start="2D3").mean == Snake(start="2d3").mean


def test_long_digits_in_a_late_thread_without_a_terminal():
    code = """
import sys, threading, time, exactdice
sys.stderr = type("Bare", (), {"write": print, "flush": int})()
def work():
    time.sleep(0.2)
    print(len(exactdice.Real("pi").digits(300_000, base=6)))
threading.Thread(target=work).start()
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "300000\n"
