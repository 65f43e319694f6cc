"""The coupon collector's sums, and other finite sums of rational terms."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Piecewise, Rational, Sum, gamma, harmonic

from exactdice.proofs import identity

pytestmark = pytest.mark.usefixtures("algebra_alone")

k, m, n = sympy.symbols("k m n", integer=True, nonnegative=True)
SLIPS = st.sampled_from([0, 0, 1])


@pytest.mark.parametrize("kind", [{}, {"integer": True}, {"positive": True}], ids=str)
def test_the_coupon_collector_is_proved(kind):
    k, m, n = sympy.symbols("k m n", **kind)
    chance = (n - k) / n
    for left, right in [
        (Sum(n / (n - k), (k, 0, n - 1)), n * harmonic(n)),
        (Sum(n / (n - k + 1), (k, 1, n)), n * harmonic(n)),
        (1 + Sum(1 / chance, (k, 1, n - 1)), n * Sum(1 / k, (k, 1, n))),
        (Sum((1 - chance) / chance**2, (k, 0, n - 1)), n**2 * harmonic(n, 2) - n * harmonic(n)),
        (Sum(n / (n - k), (k, 0, m - 1)), n * (harmonic(n) - harmonic(n - m))),
        (Sum(n / k, (k, n - m + 1, n)), n * (harmonic(n) - harmonic(n - m))),
        (Sum(365 / (365 - k), (k, 0, 364)), 365 * harmonic(365)),
    ]:
        assert identity(left, right).status == "proved", left


def test_the_end_of_the_range_that_keeps_out_a_pole_is_assumed():
    verdict = identity(Sum(6 / (6 - k), (k, 0, m - 1)), 6 * (harmonic(6) - harmonic(6 - m)))
    assert verdict.status == "proved"
    assert verdict.assumptions.endswith("every term is defined; 6 - m >= 0")


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (Sum(n / (n - k), (k, 0, n - 2)), n * harmonic(n)),
        (Sum(n / (n - k), (k, 0, n)), n * harmonic(n)),
        (Sum(n / (n - k), (k, 0, m)), n * (harmonic(n) - harmonic(n - m))),
        (Sum(1 / (n - k) ** 2, (k, 0, n - 1)), -harmonic(n, 2)),
        # The range is reversed for m > n, and there the sum is not 0.
        (Sum(n / (k + 1), (k, m, n - 1)), n * abs(harmonic(n) - harmonic(m))),
        # At n = 0 the sum is empty, and its term is undefined.
        (Sum(gamma(n), (k, 1, n)), gamma(n + 1)),
        # Each of these has a pole in its range, whatever n is.
        (Sum(1 / (k - 400), (k, 1, 1000)), harmonic(600) - harmonic(399)),
        (Sum((k**2 - 400**2) / (k - 400), (k, 1, 1000)), 900_500),
        (Sum(1 / (k - n), (k, 0, n + 401)) - Sum(1 / (k - n), (k, 0, n + 400)), Rational(1, 401)),
        # A branch that is not taken may be undefined, so it must not narrow the claim.
        (Piecewise((Sum(1 / (3 - k), (k, 1, n)), n < 3), (7, True)), harmonic(2) - harmonic(2 - n)),
    ],
    ids=str,
)
def test_a_false_neighbour_is_not_proved(left, right):
    assert identity(left, right).status != "proved"


def test_poles_that_may_meet_need_an_assumption():
    total = Sum(1 / ((k + 1) * (k + n + 1)), (k, 0, m - 1))
    verdict = identity(total, (harmonic(m) - harmonic(m + n) + harmonic(n)) / n)
    assert verdict.status == "proved"
    assert "n != 0" in verdict.assumptions


@given(st.integers(0, 2), st.integers(1, 3), st.integers(-1, 2), st.integers(-1, 2), SLIPS)
@settings(max_examples=15)
def test_what_is_proved_agrees_with_direct_summation(power, order, low, cut, slip):
    """With j = n - k, the term k**power / j**order is a sum of powers of j."""
    total = Sum(k**power / (n - k) ** order, (k, low, n - 1 - cut))
    last = n - low + slip
    claim = 0
    for i in range(power + 1):
        multiple = sympy.binomial(power, i) * (-1) ** i * n ** (power - i)
        claim += multiple * (harmonic(last, order - i) - harmonic(max(cut, 0), order - i))

    def holds(size):
        terms = [Fraction(j**power, (size - j) ** order) for j in range(low, size - cut)]
        return sum(terms) == claim.subs(n, size)

    is_true = cut >= 0 and all(map(holds, range(4, 9)))
    assert (identity(total, claim).status == "proved") == is_true
