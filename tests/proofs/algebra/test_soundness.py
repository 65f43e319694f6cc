import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import I, Piecewise, Rational, Sum, atan, binomial, fibonacci, harmonic, log, oo, sqrt

from exactdice import DiceError
from exactdice.proofs import geometric, identity, induction

k, m, n, j = sympy.symbols("k m n j", integer=True, nonnegative=True)
x, y, p = sympy.symbols("x y p")

TRUE = [
    (Sum(x**k, (k, 0, n)), (1 - x ** (n + 1)) / (1 - x)),
    (Sum(k**3, (k, 1, n)), (n * (n + 1) / 2) ** 2),
    (Sum(binomial(n, k), (k, 0, n)), 2**n),
    (Sum(binomial(n, k) * x**k * y ** (n - k), (k, 0, n)), (x + y) ** n),
    (Sum(k * binomial(n, k) * p**k * (1 - p) ** (n - k), (k, 0, n)), n * p),
    (Sum(binomial(m, k) * binomial(j, n - k), (k, 0, n)), binomial(m + j, n)),
    (Sum(binomial(n, k) ** 2, (k, 0, n)), binomial(2 * n, n)),
    (Sum(harmonic(k), (k, 1, n)), (n + 1) * harmonic(n) - n),
    (Sum(fibonacci(k), (k, 1, n)), fibonacci(n + 2) - 1),
    (Sum(1 / (k * (k + 1)), (k, 1, n)), n / (n + 1)),
    (Sum(k * p * (1 - p) ** (k - 1), (k, 1, oo)), 1 / p),
    (Sum(x**k, (k, 0, oo)), 1 / (1 - x)),
    (4 * atan(Rational(1, 5)) - atan(Rational(1, 239)), sympy.pi / 4),
]


@pytest.mark.parametrize(("left", "right"), TRUE, ids=str)
def test_what_people_bring_is_proved(left, right):
    verdict = identity(left, right)
    assert verdict.status == "proved", verdict
    assert (oo not in left.atoms()) or "< 1" in verdict.assumptions


def test_harmonic_and_fibonacci_inductions():
    total = (n + 1) * harmonic(n) - n
    assert induction(total, n, first=0, step=lambda a: a + harmonic(n + 1)).status == "proved"
    squares = fibonacci(n) * fibonacci(n + 1)
    verdict = induction(squares, n, first=0, step=lambda a: a + fibonacci(n + 1) ** 2)
    assert verdict.status == "proved"


@given(
    st.sampled_from([TRUE[i] for i in (0, 1, 2, 7, 8, 9)]), st.integers(0, 50), st.integers(0, 3)
)
@settings(max_examples=16)
def test_a_falsified_identity_is_never_proved(pair, place, kind):
    left, right = pair
    wrong = [
        right.subs(n, n + 1),
        right + Rational(1, 10**place),
        right + Piecewise((1, sympy.Eq(n, place)), (0, True)),
        right + Sum((-1) ** j * binomial(n, j) * binomial(j, place), (j, 0, n)),
    ][kind]
    assert identity(left, wrong).status != "proved"


def test_exceptions_are_found():
    alternating = Sum((-1) ** k * binomial(m, k) * binomial(k, 7), (k, 0, m))
    assert identity(alternating, 0).counterexample == {m: 7}
    assert identity(binomial(20 - k, 20 - k), 1).status != "proved"
    for left, right in [
        (log(x * y), log(x) + log(y)),
        (sqrt(x * y), sqrt(x) * sqrt(y)),
        (I * x, 0),
    ]:
        assert identity(left, right).status == "failed"
    assert geometric(1, 2 * I, 1 / (1 - 2 * I)).status == "failed"
    assert induction(n, n, first=0, step=lambda a: a + 1 + sympy.floor(n / 7)).status == "failed"
    assert identity(Sum(k * (-1) ** k, (k, 0, oo)), Rational(-1, 4)).status == "failed"
    long = Rational(10**5000 + 1, 3**10_000)
    assert "proved" in str(identity(long, long)) and not identity(long, long + 1)
    assert "whole" in identity(Sum((-1) ** k, (k, 0, 2 * m)), 1).assumptions


def test_a_step_may_not_branch_on_a_symbol():
    with pytest.raises(DiceError, match="Piecewise"):
        induction(2 * n, n, first=0, step=lambda a: a + 1 if n % 2 == 0 else a + 2)


T = Sum(k, (k, 1, n))
TRIANGLE = n * (n + 1) / 2


@pytest.mark.parametrize(
    ("left", "right", "place"),
    [
        (Piecewise((T, T < 10**9), (T + 1, True)), TRIANGLE, 44_721),
        (sympy.Min(T, 10**9), TRIANGLE, 44_721),
        (abs(10**9 - T), 10**9 - TRIANGLE, 44_721),
        (T + sympy.floor(T / 10**9), TRIANGLE, 44_721),
        (T * sympy.sign(10**9 - T), TRIANGLE, 44_721),
        (T + sympy.KroneckerDelta(T, 50_005_000), TRIANGLE, 10_000),
        (Piecewise((T, n**2 < 10**9), (0, True)), TRIANGLE, 31_623),
        (Piecewise((T, 2**n < 10**100), (0, True)), TRIANGLE, 333),
        (Sum(sympy.Min(k, 150), (k, 1, n)), TRIANGLE, 151),
    ],
    ids=str,
)
def test_the_place_where_a_condition_changes_is_found(left, right, place):
    assert identity(left, right).counterexample == {n: place}
