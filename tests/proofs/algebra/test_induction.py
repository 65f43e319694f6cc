import cProfile
import sys
from fractions import Fraction

import pytest
import sympy
from sympy import Piecewise, gcd, harmonic

from exactdice import DiceError
from exactdice.proofs import induction

n = sympy.Symbol("n", integer=True, nonnegative=True)


def odd():
    return n % 2


class Holder:
    parity = n % 2


def first_mismatch(step):
    """Return the least n with a(n) != n, if a(0) = 0, by plain integers."""
    term = 0
    for place in range(2000):
        if term != place:
            return place
        term = step(term, place)
    return None


@pytest.mark.parametrize(
    "step",
    [
        lambda t: t + 1 if odd() else t + 2,
        lambda t: t + 1 if Holder.parity else t + 2,
        lambda t: t + gcd(n + 1, 6),
    ],
)
def test_what_is_proved_names_the_step_as_it_was_read(step):
    verdict = induction(n, n, first=0, step=step)
    assert verdict.status == "proved"
    assert verdict.statement == "a(n) = n for all n >= 0, if a(0) = 0 and a(n + 1) = a(n) + 1."


@pytest.mark.parametrize(
    "step",
    [
        lambda t, n: t + 1 if n % 2 else t + 2,
        lambda t, n: t + gcd(n + 1, 6),
        lambda t, n: t + gcd(n + 1, 311),
        lambda t, n: t + gcd(t + 1, 6),
        lambda t, n: t + 1 + isinstance(n, int) * (n // 90),
        lambda t, n: t + Piecewise((1, n < 400), (2, True)),
    ],
)
def test_a_step_that_takes_n_is_held_to_plain_integers(step):
    verdict = induction(n, n, first=0, step=step)
    assert verdict.counterexample == {n: first_mismatch(step)}


def test_a_step_that_goes_wrong_far_out_fails():
    verdict = induction(n, n, first=0, step=lambda t, n: t + 1 if n < 10**6 else t + 2)
    assert verdict.status == "failed"
    assert verdict.steps[0].reason.startswith("It is false for n = 1000000 or for n = 1000001")


def test_a_step_that_is_one_formula_is_proved_and_another_is_checked():
    verdict = induction(harmonic(n), n, first=0, step=lambda t, m: t + 1 / (m + 1))
    assert verdict.status == "proved"
    assert verdict.statement.endswith("a(n + 1) = a(n) + 1/(n + 1).")
    verdict = induction(harmonic(n), n, first=0, step=lambda t, m: t + Fraction(1, m + 1))
    assert verdict.status == "checked"
    assert verdict.statement.endswith("a(n + 1) = step(a(n), n).")


def test_a_bug_in_the_step_is_not_hidden():
    with pytest.raises(TypeError, match="unsupported operand"):
        induction(n, n, first=0, step=lambda t, n: t + None)


def test_only_required_arguments_are_filled():
    assert induction(3 * n, n, first=0, step=lambda t, gain=3: t + gain).status == "proved"
    with pytest.raises(DiceError, match="requires 3 arguments"):
        induction(n, n, first=0, step=lambda t, n, more: t + 1)


def test_a_profiler_is_left_running():
    with cProfile.Profile() as profiler:
        before = sys.getprofile()
        induction(n, n, first=1, step=lambda t: t + 1)
        assert sys.getprofile() is before
    assert profiler.getstats()
