"""Geometric series that start at a symbol."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, Sum, oo

from exactdice import DiceError
from exactdice.proofs import identity

k, n = sympy.symbols("k n", integer=True, nonnegative=True)
p = sympy.Symbol("p", positive=True)


@pytest.mark.parametrize("kind", [{}, {"integer": True}, {"positive": True}], ids=str)
def test_a_tail_is_proved_where_it_converges(kind, algebra_alone):
    k, n = sympy.symbols("k n", **kind)
    p, q = sympy.symbols("p q", positive=kind.get("positive"))
    chance = p * (1 - p) ** (k - 1)
    for left, right, assumption in [
        (Sum(chance, (k, n + 1, oo)), (1 - p) ** n, "|1 - p| < 1"),
        (Sum(k * chance, (k, n + 1, oo)), (1 - p) ** n * (n + 1 / p), "|1 - p| < 1"),
        (Sum(q**k, (k, n, oo)), q**n / (1 - q), "|q| < 1"),
        (Sum(k * q**k, (k, n, oo)), q**n * (n - (n - 1) * q) / (1 - q) ** 2, "|q| < 1"),
        (Sum(Rational(5, 6) ** k, (k, n, oo)), 6 * Rational(5, 6) ** n, "every term is defined"),
    ]:
        verdict = identity(left, right)
        assert verdict.status == "proved", left
        assert verdict.assumptions.endswith(assumption)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (Sum(p * (1 - p) ** (k - 1), (k, n, oo)), (1 - p) ** n),
        (Sum(p * (1 - p) ** (k - 1), (k, n + 1, oo)), (p - 1) ** n),
        (Sum(p * (1 + p) ** (k - 1), (k, n + 1, oo)), -((1 + p) ** n)),
        (Sum(Rational(6, 5) ** k, (k, n, oo)), -5 * Rational(6, 5) ** n),
        (Sum((-1) ** k, (k, n, oo)), (-1) ** n / 2),
        ((1 - p) ** (n / 2), (-1) ** (n / 2) * (p - 1) ** (n / 2)),
    ],
    ids=str,
)
def test_a_false_neighbour_is_not_proved(left, right, algebra_alone):
    assert identity(left, right).status != "proved"


def test_a_counterexample_has_its_ratio_below_one():
    x = sympy.Symbol("x")
    tail = Sum(x * (1 - x) ** (k - 1), (k, n + 1, oo))  # which is 0 for x = 0
    verdict = identity(tail, (1 - x) ** n)
    assert verdict.status == "proved"
    assert verdict.assumptions.endswith("every term is defined; |1 - x| < 1")
    assert identity(tail, (1 - x) ** (n + 1)).counterexample == {n: 0, x: 1}


def test_a_series_in_a_branch_that_is_not_taken_excuses_nothing():
    guarded = sympy.Piecewise((Sum(p**k, (k, 0, oo)), p < 1), (0, True))
    assert identity(guarded, 1 / (1 - p)).counterexample == {p: 2}


@given(st.integers(1, 3), st.integers(0, 2), st.integers(0, 2), st.sampled_from([1, -1]))
@settings(max_examples=15)
def test_what_is_proved_agrees_with_direct_summation(algebra_alone, scale, start, power, sign):
    total = Sum(scale * p * (1 - scale * p) ** k, (k, n + start, oo))
    claim = (sign * (1 - scale * p)) ** (n + power)

    def holds(size):
        direct = sum(Fraction(3, 4) * Fraction(1, 4) ** j for j in range(size + start, 60))
        return abs(claim.subs({n: size, p: Rational(3, 4 * scale)}) - direct) < 1e-30

    assert (identity(total, claim).status == "proved") == all(map(holds, range(3)))


@pytest.mark.parametrize("limits", [(k, oo, 0), (k, 0, -oo)])
def test_a_reversed_infinite_range_is_refused(limits):
    """sympy adds its terms, while a reversed finite range subtracts them."""
    with pytest.raises(DiceError, match="reversed"):
        identity(Sum(Rational(1, 2) ** k, limits), 1)
