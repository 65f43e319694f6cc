"""Sums with a symbol at either end of the range, such as the hockey stick."""

import math

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Sum, binomial, fibonacci, gamma

from exactdice.proofs import identity, induction

k, m, n, r = sympy.symbols("k m n r", integer=True, nonnegative=True)
x = sympy.Symbol("x")
z = sympy.Symbol("z", integer=True)
f = sympy.Function("f")
BITS = st.integers(0, 1)


@pytest.mark.parametrize("kind", [{}, {"nonnegative": True}, {"positive": True}], ids=str)
def test_the_hockey_stick_is_proved(kind, algebra_alone):
    k, n, r = sympy.symbols("k n r", **kind)
    for left, right in [
        (Sum(binomial(k, r), (k, r, n)), binomial(n + 1, r + 1)),
        (Sum(binomial(k, r), (k, r, n - 1)), binomial(n, r + 1)),
        (Sum(binomial(r + k, k), (k, 0, n)), binomial(r + n + 1, n)),
        (Sum(binomial(n - k, r), (k, 0, n - r)), binomial(n + 1, r + 1)),
    ]:
        assert identity(left, right).status == "proved", left


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (Sum(binomial(k, r), (k, 0, n)), binomial(n + 1, r + 1)),
        (Sum(binomial(k, r), (k, 0, z)), binomial(z + 1, r + 1)),
        (Sum(binomial(k, z), (k, m, n)), binomial(n + 1, z + 1) - binomial(m, z + 1)),
        (Sum(binomial(r + k, k), (k, 0, n)), binomial(r + n + 1, r + 1)),
        (Sum(x**k, (k, m, n)), (x**m - x ** (n + 1)) / (1 - x)),
        (Sum(fibonacci(k), (k, n, 2 * n)), fibonacci(2 * n + 2) - fibonacci(n + 1)),
        (Sum(z**2, (z, -n, n)), n * (n + 1) * (2 * n + 1) / 3),
        (Sum(f(n - k), (k, 0, n)), Sum(f(k), (k, 0, n))),
    ],
    ids=str,
)
def test_either_end_may_move(left, right, algebra_alone):
    assert identity(left, right).status == "proved"


def test_the_hockey_stick_is_proved_by_induction(algebra_alone):
    def step(total, n):
        return total + binomial(x + n + 1, n + 1)

    assert induction(binomial(x + n + 1, n), n, first=1, step=step).status == "proved"


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (Sum(binomial(k, r), (k, r + 1, n)), binomial(n + 1, r + 1)),
        (Sum(binomial(k, r), (k, r, n + 1)), binomial(n + 1, r + 1)),
        (Sum(binomial(k, r), (k, 1, n)), binomial(n + 1, r + 1)),  # false only for r = 0
        (Sum(binomial(k - 1, r - 1), (k, r, n)), binomial(n, r)),  # the same
        (Sum(binomial(k, z), (k, z, n)), binomial(n + 1, z + 1)),  # false only for z = -1
        (Sum(binomial(k, x), (k, 0, n)), binomial(n + 1, x + 1)),
        (Sum(binomial(z + k, k), (k, 0, n)), binomial(z + n + 1, z + 1)),
        (Sum(1, (k, m, n)), sympy.Max(n - m + 1, 0)),  # a reversed range is not empty
        (Sum(f(n - k), (k, 1, n)), Sum(f(k), (k, 1, n))),
        # Both sides are 0 at n = 0, only since 1/gamma is.
        (Sum(1, (k, 1, n)) / gamma(n), (n + 1) / gamma(n)),
        (Sum(binomial(n, k), (k, 0, n)) / gamma(n), 2 ** (n + 1) / gamma(n)),
        (binomial(z, z), 1),
        (binomial(z + 1, x + 1), binomial(z, x) + binomial(z, x + 2)),
    ],
    ids=str,
)
def test_a_false_neighbour_is_not_proved(left, right, algebra_alone):
    assert identity(left, right).status != "proved"


def test_a_lower_index_that_may_be_negative_is_refuted():
    verdict = identity(Sum(binomial(k, z), (k, z, n)), binomial(n + 1, z + 1))
    assert verdict.counterexample[z] == -1


def test_a_proof_says_what_a_reversed_range_means(algebra_alone):
    def first_step(low):
        return identity(Sum(1, (k, low, n)), n - low + 1).steps[0].reason

    assert first_step(m).startswith("As in sympy, a sum from a to b < a - 1 is minus")
    assert first_step(1) == "It holds for n = 0."


def direct_sum(term, low, high):
    """A reversed range counts the terms between its ends as negative."""
    return sum(map(term, range(low, high + 1))) - sum(map(term, range(high + 1, low)))


@given(st.integers(0, 2), st.integers(0, 2), BITS, BITS, BITS)
@settings(max_examples=20)
def test_what_is_proved_agrees_with_direct_summation(algebra_alone, up, late, slip, cut, from_r):
    total = Sum(binomial(k + up, r), (k, from_r * r + late, n))
    before = binomial(from_r * r + late + up, r + 1)
    claim = binomial(n + up + 1 + slip, r + 1) - cut * before

    def holds(row, column):
        found = direct_sum(lambda j: math.comb(j + up, column), from_r * column + late, row)
        return found == claim.subs({n: row, r: column})

    is_true = all(holds(row, column) for row in range(6) for column in range(6))
    assert (identity(total, claim).status == "proved") == is_true
