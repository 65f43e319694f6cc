import pickle

import pytest
import sympy
from sympy import Mod, Piecewise, Rational, Sum, binomial, exp, fibonacci, log, oo, pi, sqrt

from exactdice.proofs import Verdict, identity

k, n = sympy.symbols("k n", integer=True, nonnegative=True)
a, p = sympy.symbols("a p", positive=True)


def series(term, start=0):
    return Sum(term, (k, start, oo))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (series(a**k) + series(a**-k, 1), 0),
        (series((2 * p) ** k) + series((p - 2) ** k), 1 / (1 - 2 * p) + 1 / (3 - p)),
        (series(a**k) + series(a**-k), 1 / (1 - a) + series(a**-k)),
    ],
    ids=str,
)
def test_assumptions_that_contradict_each_other_fail(left, right):
    verdict = identity(left, right)
    assert verdict.status == "failed"
    assert verdict.steps[0].reason.startswith("The assumptions contradict each other")


def test_nothing_is_proved_without_values_that_meet_the_assumptions():
    never_defined = 1 / Mod(n, 2) + 1 / Mod(n + 1, 2)
    assert identity(never_defined, never_defined).status == "failed"
    assert identity(series(1 / k, 1), series(1 / k, 1)).status == "failed"


def test_a_limit_that_is_taken_as_whole_keeps_its_own_assumptions():
    below = sympy.Symbol("m", negative=True)
    verdict = identity(Sum(1, (k, 1, below)), below)
    assert verdict.assumptions == "m is whole (an integer) and negative; every term is defined"


@pytest.mark.parametrize(
    ("term", "total", "assumption"),
    [
        ((2 * p) ** k, 1 / (1 - 2 * p), "|2*p| < 1"),
        (p * (1 - 6 * p) ** k, Rational(1, 6), "|1 - 6*p| < 1"),
        ((p**2 - 200) ** k, 1 / (201 - p**2), "|p**2 - 200| < 1"),
        ((99 * a + 99 * p) ** k, 1 / (1 - 99 * a - 99 * p), "|99*a + 99*p| < 1"),
    ],
    ids=str,
)
def test_a_series_that_converges_for_some_values_is_proved_for_those(term, total, assumption):
    verdict = identity(series(term), total)
    assert verdict.status == "proved"
    assert verdict.assumptions.endswith(assumption)


@pytest.mark.parametrize(("term", "total"), [((1 + p) ** k, -1 / p), (fibonacci(k), -1)], ids=str)
def test_a_series_that_converges_for_no_value_fails(term, total):
    assert identity(series(term), total).steps[0].reason.startswith("The series diverges")


@pytest.mark.parametrize(
    ("term", "total", "status"),
    [
        (fibonacci(k) / 2**k, 2, "proved"),
        (k * fibonacci(k) / 2**k, 10, "proved"),
        (1 / ((2 * k + 1) * (2 * k + 2) * (2 * k + 3)), log(2) - Rational(1, 2), "checked"),
        ((-1) ** k / (2 * k + 1) ** 3, pi**3 / 32, "checked"),
        (1 / (k**2 + 1), (1 + pi * sympy.coth(pi)) / 2, "checked"),
        (1 / binomial(2 * k, k), Rational(4, 3) + 2 * pi * sqrt(3) / 27, "checked"),
        (k * (-50) ** k / sympy.factorial(k), -50 * exp(-50), "proved"),
    ],
    ids=str,
)
def test_a_series_is_told_from_a_number_that_is_very_near(term, total, status):
    assert identity(series(term), total).status == status
    assert identity(series(term), total + Rational(1, 10**55)).counterexample == {}


def test_a_condition_on_a_series_is_refuted_where_it_changes():
    verdict = identity(Piecewise((1, series((2 * p) ** k) > 10**9), (0, True)), 0)
    assert 1 / (1 - 2 * verdict.counterexample[p]) > 10**9


def test_a_late_jump_in_the_exponent_is_not_taken_for_a_geometric_series():
    exponent = Piecewise((k, k < 300), (k + 1, True))
    assert identity(series(Rational(1, 2) ** exponent), 2).status != "proved"


def test_a_claim_that_is_not_settled_does_not_read_like_a_false_one():
    verdict = identity(series(1 / fibonacci(2**k)), (7 - sqrt(5)) / 2)  # Millin's; it is true
    note = "Not settled: the claim was neither proved nor refuted, and may be true."
    assert (verdict.status, verdict.counterexample) == ("failed", None)
    assert str(pickle.loads(pickle.dumps(verdict))).splitlines()[:2] == ["failed", note]
    assert repr(verdict).startswith("<failed, not settled: ")
    assert note in verdict.latex().splitlines()[0]
    assert note in verdict._repr_markdown_().splitlines()[0]
    assert note not in str(identity(1, 2))


def test_a_verdict_from_an_older_pickle_is_not_called_unsettled():
    verdict = identity(1, 2)
    old = Verdict.__new__(Verdict)
    vars(old).update({name: x for name, x in vars(verdict).items() if name != "_is_unsettled"})
    assert (old, str(old)) == (verdict, str(verdict))
