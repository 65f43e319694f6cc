import math
import pickle
from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from exactdice import DiceError, LimitError, Real, UndecidedError
from exactdice.reals.vocabulary import FUNCTIONS

LEAVES = st.sampled_from(
    ["pi", "e", "phi", "euler_gamma", "catalan", "1", "2", "3", "1/2", "7/5", "-1/3"]
)
APART = ("arc", "binomial", "floor", "ceil", "log2")  # these have tests of their own
NAMES = sorted(name for name in FUNCTIONS if not name.startswith(APART))
TREES = st.recursive(
    LEAVES,
    lambda inner: (
        st.tuples(st.sampled_from(NAMES), inner) | st.tuples(st.sampled_from("+-*/^"), inner, inner)
    ),
    max_leaves=5,
)


def text(tree):
    if isinstance(tree, str):
        return f"({tree})"
    name, *parts = tree
    return f"{name}({text(parts[0])})" if len(parts) == 1 else f"({name.join(map(text, parts))})"


def by_mpmath(tree):
    """Return the value. Examples that are not real, or are near a pole, are passed over."""
    if isinstance(tree, str):
        if tree[0].isalpha():
            return +getattr(mpmath, tree.removesuffix("_gamma"))
        return mpmath.mpf(Fraction(tree).numerator) / Fraction(tree).denominator
    name, *parts = tree
    x, *rest = map(by_mpmath, parts)
    special = {
        "+": mpmath.fadd,
        "-": mpmath.fsub,
        "*": mpmath.fmul,
        "/": mpmath.fdiv,
        "^": mpmath.power,
        "abs": abs,
        "cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)),
    }
    try:
        value = (special.get(name) or getattr(mpmath, name))(x, *rest)
    except (ZeroDivisionError, ValueError):
        value = None
    assume(isinstance(value, mpmath.mpf) and 1e-9 < abs(value) < 300)
    return value


@settings(max_examples=400)
@given(TREES, st.integers(0, 40))
def test_digits_agree_with_mpmath_and_shorter_ones_are_a_prefix(tree, shorter):
    shift = Fraction(1, 7919)  # so that no true value is on a boundary
    with mpmath.workdps(130):
        value = by_mpmath(tree) + mpmath.mpf(1) / 7919
        expected = int(mpmath.floor(abs(value) * mpmath.mpf(10) ** 40)) % 10**40
    number = Real(text(tree)) + shift
    assert number.digits(40) == f"{expected:040}"
    assert number.digits(shorter) == f"{expected:040}"[:shorter]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("argument", ["-7/5", "-1/3", "1/2", "1", "2", "pi"])
def test_each_function_has_mpmaths_value_and_domain(name, argument):
    with mpmath.workdps(60):
        x = by_mpmath(argument)
        function = {"abs": abs, "cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x))}.get(name)
        try:
            value = (function or getattr(mpmath, name))(x)
        except ValueError:
            value = None
        if isinstance(value, mpmath.mpf) and abs(value) < 1e9:
            assert abs(mpmath.mpf(Real(f"{name}({argument})").decimal(45)) - value) < 1e-44
        else:
            with pytest.raises(DiceError):
                Real(f"{name}({argument})")


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("-2^2", -4),
        ("2^3^2", 512),
        ("2**-1", "1/2"),
        ("2e-1", "1/5"),
        ("1 - 2 - 3", -4),
        ("8/4/2", 1),
        ("0.(142857)", "1/7"),
        ("95%", "19/20"),
        ("4*arctan(1)/pi", 1),
        ("ln(e)", 1),
        ("cbrt(-8)", -2),
        ("gamma(5)", 24),
        ("zeta(2)/pi^2", "1/6"),
        ("gamma(1/2)^2/pi", 1),
        ("cos(pi/5) - phi/2", 0),
        ("sin(acos(3/5))", "4/5"),
        ("cos(atan(-3/4))", "4/5"),
        ("cot(atan(4))", "1/4"),
        ("acos(cos(3))", 3),
        ("acosh(cosh(-2))", 2),
        ("atan(tan(1/4)) + atanh(tanh(5))", "21/4"),
        ("2pi/pi", 2),
        ("2 pi - 2π", 0),
        ("2(1+2)", 6),
        ("(1+2)(3+4)/7", 3),
        ("2√2·√2", 4),
        ("√9 + ∛8", 5),
        ("3²", 9),
        ("-2⁻²", "-1/4"),
        ("½", "1/2"),
        ("2½", "5/2"),
        ("5!", 120),
        ("-3! + 2^3!", 58),
        ("factorial(20)", math.factorial(20)),
        ("binomial(52, 5)", 2598960),
        ("binomial(-3, 3) + binomial(3, 5)", -10),
        ("binomial(1/2, 2)", "-1/8"),
        ("floor(pi) + ceil(e) + floor(-1/2)", 5),
        ("log2(8) + log10(1000) + log10(1/100)", 4),
    ],
)
def test_the_grammar_reads_as_python_does_and_folds_rationals(expression, value):
    assert Real(expression).enclose(10) == (Fraction(value),) * 2


@pytest.mark.parametrize(
    ("expression", "error", "cause"),
    [
        ("9^9^9", LimitError, "limit"),
        ("9^9^9^9^9", LimitError, "limit"),
        ("(" * 10_000 + "1" + ")" * 10_000, LimitError, "nesting"),
        ('__import__("os")', DiceError, "unknown name"),
        ("log(-1)", DiceError, "positive"),
        ("1/(pi-pi)", DiceError, "division by zero"),
        ("(-2)^pi", DiceError, "no real power"),
        ("(-2)^(sin(1)^2 + cos(1)^2)", UndecidedError, "boundary"),
        ("1/0", DiceError, "division by zero"),
        ("pie", DiceError, "did you mean pi"),
        ("2 3", DiceError, "expected one of"),
        ("6/2(1+2)", DiceError, r"'6/\(2\*\(1\+2\)\)' or '6/2\*\(1\+2\)'"),
        ("1/2pi + 1", DiceError, r"'1/\(2\*pi\)\+ 1' or '1/2\*pi\+ 1'"),
        ("e^2pi", DiceError, "may mean"),
        ("√2pi", DiceError, "may mean"),
        ("5!!", DiceError, "double factorial"),
        ("(-1)!", DiceError, "no factorial"),
        ("binomial(5)", DiceError, "two arguments"),
        ("99999999!", LimitError, "factorial"),
        ("binomial(10^12, 10^11)", LimitError, "binomial"),
        ("sin 2", DiceError, "needs brackets"),
        ("(1", DiceError, "never closed"),
        ("1)", DiceError, "no bracket is open"),
        ("0,5", DiceError, "decimal sign"),
        ("", DiceError, "ends where"),
        (1 / 3, DiceError, '"1/3"'),
        (sympy.Symbol("x"), DiceError, "symbol"),
        (sympy.I, DiceError, "cannot be made"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_expressions_name_their_cause(expression, error, cause):
    with pytest.raises(error, match=cause):
        Real(expression)


def test_sympy_expressions_are_read_without_sympys_numerics():
    assert math.floor(Real(sympy.tanh(1000))) == 0
    assert Real(sympy.sqrt(2) / sympy.pi + sympy.exp(-1)) == Real("sqrt(2)/pi + 1/e")


def test_arithmetic_and_comparison():
    x = Real("pi")
    assert 3 < x < Fraction(22, 7) < math.inf
    assert (2 * x - x) / x == 1
    assert 2**x > x**2 - 2 > abs(-x)
    assert (math.ceil(x), int(-x)) == (4, -3)
    assert x != "words"
    low, high = x.enclose(100)
    assert low < x < high <= low + Fraction(1, 2**100)
    assert pickle.loads(pickle.dumps(x + 1)) == x + 1
    with pytest.raises(TypeError):
        hash(x)


def test_an_inverse_undoes_a_function_only_on_its_own_branch():
    assert Real("acos(cos(4))").decimal(30) == Real("2*pi - 4").decimal(30)
    assert Real("atan(tan(2))").decimal(30) == Real("2 - pi").decimal(30)


SHORTCUTS = {
    "zeta(0)": lambda: mpmath.zeta(0),
    "zeta(-4) + 1": lambda: mpmath.zeta(-4) + 1,
    "zeta(-7)": lambda: mpmath.zeta(-7),
    "zeta(6)": lambda: mpmath.zeta(6),
    "zeta(5)": lambda: mpmath.zeta(5),
    "(zeta(1001) - 1) * 2^1001": lambda: mpmath.zeta(1001, 2) * 2**1001,
    "erf(0) + 1": lambda: mpmath.erf(0) + 1,
    "gamma(-pi)": lambda: mpmath.gamma(-mpmath.pi),
    "gamma(5)": lambda: mpmath.gamma(5),
    "gamma(-7/3)": lambda: mpmath.gamma(mpmath.mpf(-7) / 3),
    "binomial(pi, -1) + 1": lambda: mpmath.binomial(mpmath.pi, -1) + 1,
    "binomial(1/2, 5/2) + 1": lambda: mpmath.binomial(0.5, 2.5) + 1,
    "sin(asin(1/3))": lambda: mpmath.mpf(1) / 3,
    "tan(atan(7/3))": lambda: mpmath.mpf(7) / 3,
    "asin(0) + atan(0) + 1": lambda: 1,
    "asin(-1)": lambda: -mpmath.pi / 2,
    "asin(sin(7/5))": lambda: mpmath.mpf(7) / 5,
    "asin(sin(8/5))": lambda: mpmath.pi - mpmath.mpf(8) / 5,
    "(1009^6)^(1/4)": lambda: mpmath.mpf(1009) ** 1.5,
    "0^pi + 0^(1/2) + 1": lambda: 1,
    "(-3)^(10^7 + 1) / 3^(10^7)": lambda: -3,
    "(-3)^(10^7) / 3^(10^7)": lambda: 1,
}


@pytest.mark.parametrize("text", SHORTCUTS)
def test_the_exact_values_and_shortcuts_agree_with_mpmath(text):
    with mpmath.workdps(60):
        expected = Fraction(mpmath.nstr(mpmath.mpf(SHORTCUTS[text]()), 60))
    assert abs(round(Real(text), 50) - expected) < Fraction(1, 10**48)
