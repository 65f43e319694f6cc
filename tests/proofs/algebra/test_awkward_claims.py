"""Claims in which a rewriting, a bound variable or sympy's own answer could mislead."""

import pytest
import sympy
from sympy import Integral, Limit, Product, Rational, Sum, binomial, exp, fibonacci, gamma, oo

from exactdice.proofs import identity, induction

k, m, n = sympy.symbols("k m n", integer=True, nonnegative=True)
r = sympy.Symbol("r", integer=True, positive=True)
z, t = sympy.Symbol("z", integer=True), sympy.Symbol("t", real=True)
f, A = sympy.Function("f"), sympy.IndexedBase("A")
ENTRY = sympy.MatrixSymbol("M", 2, 2)[0, 1]
SERIES = Sum((r + 1) ** -k, (k, 0, oo))
SIGN = (-1) ** n


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (SERIES + Sum(f(r) * SERIES, (r, 1, n)), (r + 1) / r * (1 + Sum(f(r), (r, 1, n)))),
        ((1 - SIGN) * (1 + SIGN) ** (z**2 - 13 * m**2 + 1), 0),  # 2 * 0**0 at 18 and 5
        (f(n) * (1 - SIGN) * (1 + SIGN) ** (z + 1), 0),
        ((1 - SIGN) * (gamma(2 + SIGN) + (1 + SIGN) / gamma(1 + SIGN)), 0),
    ],
    ids=str,
)
def test_a_false_claim_is_not_proved(left, right):
    assert identity(left, right).status != "proved"


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (Sum(binomial(k - 1, k) / 2**k, (k, 0, oo)), 0),  # its first term is 1
        (Sum(1 / (k - 3) - 1 / (k - 2), (k, 0, oo)), Rational(-1, 3)),
        (Sum(f(k), (k, 1, n)), 0),
        (Sum(A[k], (k, 0, n)), (n + 1) * A[n]),
    ],
    ids=str,
)
def test_a_false_claim_fails(left, right):
    assert identity(left, right).status == "failed"


@pytest.mark.parametrize(
    ("left", "right", "status"),
    [
        (Sum(A[k], (k, 0, 1)), A[0] + A[1], "proved"),
        (Sum(A[k + 1] - A[k], (k, 0, n)), A[n + 1] - A[0], "proved"),
        ((ENTRY + 1) ** 2, ENTRY**2 + 2 * ENTRY + 1, "proved"),
        (Sum(10**z, (z, -oo, -1)), Rational(1, 9), "proved"),
        (Sum(fibonacci(k + 2) - fibonacci(k + 1) - fibonacci(k), (k, 0, oo)), 0, "proved"),
        (Integral(t * exp(-t / 200) / 200, (t, 0, oo)), 200, "checked"),
        (Integral(abs(t - 180), (t, 0, 360)), 180**2, "checked"),
        (Limit((1 - 1 / r) ** (365 * r), r, oo), exp(-365), "checked"),
        (Sum(1 / k, (k, 1, 6000)), sympy.harmonic(6000), "proved"),
        (Product(1 + 1 / k, (k, 1, 4000)), 4001, "checked"),
    ],
    ids=lambda x: type(x).__name__,
)
def test_a_true_claim_holds(left, right, status):
    assert identity(left, right).status == status


def test_a_true_claim_is_not_refuted_by_a_slip_of_sympy():
    assert identity(Sum(binomial(k - 1, k) / 2**k, (k, 0, oo)), 1).counterexample is None


def test_a_break_is_found_where_the_sums_together_are_too_long_to_write_out():
    total = Sum(k, (k, 1, n))
    claim = total + sympy.KroneckerDelta(total, 4000 * 4001 // 2)
    assert identity(claim, n * (n + 1) / 2).counterexample == {n: 4000}


def test_an_induction_over_indexed_terms_or_a_far_pole():
    assert induction(Sum(A[k], (k, 0, n)), n, first=A[0], step=lambda a: a + A[n + 1])
    with_pole = Sum((k * k - 250_000) / (k - 500), (k, 1, n))
    assert induction(with_pole, n, first=0, step=lambda a: a + n + 501).status != "proved"
