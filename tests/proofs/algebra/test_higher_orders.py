"""Induction for recurrences that take several terms."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Piecewise, Sum, factorial, fibonacci, gcd, sqrt, subfactorial

from exactdice import DiceError
from exactdice.proofs import induction

k, n, goal, r = sympy.symbols("k n N r")
BINET = (((1 + sqrt(5)) / 2) ** n - ((1 - sqrt(5)) / 2) ** n) / sqrt(5)
DERANGEMENTS = factorial(n) * Sum((-1) ** k / factorial(k), (k, 0, n))


def derange(older, newer, n):
    return (n + 1) * (older + newer)


@pytest.mark.parametrize(
    ("formula", "first", "step"),
    [
        (fibonacci(n), (0, 1), lambda a, b: a + b),
        (BINET, (0, 1), lambda a, b: a + b),
        (n * (goal - n), (0, goal - 1), lambda a, b: 2 * b - a - 2),
        (1 - r**n, (0, 1 - r), lambda a, b: (1 + r) * b - r * a),
        (subfactorial(n), (1, 0), derange),
        (DERANGEMENTS, (1, 0), derange),
        (factorial(n), (1, 1), lambda a, b: (n + 1) * (a + b)),
        (n**2, (0, 1, 4), lambda a, b, c: a - 3 * b + 3 * c),
        (n, (0,), lambda a: a + 1),
        (sympy.lucas(n), (2, 1), lambda *terms: sum(terms)),
        (n, (0, 1), lambda a, b, gain=2: a + gain),
        (n, (0, 1), sympy.Lambda((k, r, goal), goal + 2)),
    ],
)
def test_a_recurrence_is_proved(formula, first, step, algebra_alone):
    assert induction(formula, n, first=first, step=step).status == "proved"


def test_n_is_the_index_of_the_oldest_term():
    verdict = induction(subfactorial(n), n, first=(1, 2), step=derange, start=2)
    assert repr(verdict) == (
        "<proved: a(n) = subfactorial(n) for all n >= 2, "
        "if a(2) = 1, a(3) = 2 and a(n + 2) = (n + 1)*(a(n) + a(n + 1)).>"
    )


@pytest.mark.parametrize(
    ("formula", "first", "step"),
    [
        (fibonacci(n), (0, 2), lambda a, b: a + b),
        (fibonacci(n), (1, 1), lambda a, b: a + b),
        (2**n, (1, 2), lambda a, b: a + 2 * b),  # its terms are in the wrong order
        (subfactorial(n), (1, 0), lambda a, b, n: (n + 2) * (a + b)),
        (subfactorial(n), (1,), lambda a, n: (n + 1) * a + (-1) ** n),
        (DERANGEMENTS, (1, 0), lambda a, b, n: (n + 1) * b + n * a),
        (n - 5, (-5, -4), lambda a, b: (b**2 - 1) / a),  # it divides by a(5) = 0
        (n - 5, (-5, -4), lambda a, b: (a + 2) * (a + 1) / b),
        (sympy.Integer(1), (1, 1), lambda a, b: (b**2 - a**2) / (b - a) - 1),
    ],
)
def test_a_false_neighbour_is_not_proved(formula, first, step, algebra_alone):
    assert induction(formula, n, first=first, step=step).status != "proved"


@pytest.mark.parametrize(
    ("step", "place"),
    [
        (lambda a, b: b + gcd(a + 2, b + 3), 2),
        (lambda a, b, n: b + gcd(n + 1, 311), 312),
        (lambda a, b, n: b + 1 if n % 2 == 0 else b + 2, 3),
        (lambda a, b, n: b + Piecewise((1, n < 400), (2, True)), 402),
    ],
)
def test_a_step_is_held_to_plain_integers(step, place):
    assert induction(n, n, first=(0, 1), step=step).counterexample == {n: place}


def test_a_step_that_goes_wrong_far_out_fails():
    verdict = induction(n, n, first=(0, 1), step=lambda a, b, n: b + 1 if n < 10**6 else b)
    assert verdict.status == "failed"
    assert verdict.steps[0].reason.startswith(
        "It is false for n = 1000000 or for n = 1000001 or for n = 1000002"
    )


def test_a_step_without_a_formula_is_checked():
    verdict = induction(n, n, first=(0, 1), step=lambda a, b, n: Fraction(b + 1))
    assert verdict.status == "checked"
    assert verdict.statement.endswith("a(n + 2) = step(a(n), a(n + 1), n).")


@pytest.mark.parametrize(
    ("first", "step", "message"),
    [
        ((), lambda: 1, "first is an empty tuple"),
        ([0, 1], lambda a, b: b + 1, "one term or a tuple of terms"),
        ((0, n), lambda a, b: b + 1, "the value at n = 1, so it cannot have n in it"),
        ((0, 1), lambda a: a + 2, "must take 2 terms, or those and n; it requires 1 argument"),
        ((0, 1), lambda a, b=1: a + 2, "a default is never filled"),
        ((0, 1), lambda a, b=1, *more: a + 2, "a default is never filled"),
        ((0, 1), lambda a, b, c, d: a + 2, "it requires 4 arguments"),
        ((0, 1), sympy.Lambda(k, k + 2), "it requires 1 argument"),
        (0, lambda: 1, "it requires 0 arguments"),
        ((0, 1), lambda a, b: b + 1 if a != b else b, "branches on a symbol"),
    ],
)
def test_bad_input_is_refused(first, step, message):
    with pytest.raises(DiceError, match=message):
        induction(n, n, first=first, step=step)


@given(st.lists(st.integers(-2, 3), min_size=2, max_size=3), st.integers(0, 6), st.integers(1, 2))
@settings(max_examples=12)
def test_what_is_proved_agrees_with_the_sequence(algebra_alone, roots, spoiled, start):
    """A sum of powers obeys the recurrence whose characteristic polynomial has those roots."""
    order = len(roots)
    formula = sympy.Add(*(sympy.Integer(root) ** n for root in roots if root))
    polynomial = sympy.Poly(sympy.prod(k - root for root in roots), k)
    weights = [-int(x) for x in polynomial.all_coeffs()[:0:-1]]
    terms = [int(formula.subs(n, start + j)) for j in range(order)]
    if spoiled < order:
        terms[spoiled] += 1
    if spoiled == order:
        weights[0] += 1

    def step(*last):
        return sum(weight * term for weight, term in zip(weights, last, strict=True))

    verdict = induction(formula, n, first=tuple(terms), step=step, start=start)
    for _ in range(8):
        terms.append(step(*terms[-order:]))
    is_true = all(formula.subs(n, place) == term for place, term in enumerate(terms, start))
    assert (verdict.status == "proved") == is_true
