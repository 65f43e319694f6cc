"""`formula`: what it finds, what it must not find, and what it refuses."""

import math
import pickle
import random
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import (
    DiceError,
    DiceWarning,
    FirstRepeat,
    LimitError,
    Real,
    UndecidedError,
    formula,
    limits,
    until,
)
from exactdice.formulas import search
from exactdice.formulas.guessing.sequences import Guess
from exactdice.formulas.parameters import Parameters
from exactdice.formulas.samples import Samples
from exactdice.formulas.trial import Trial
from tests.benchmarks.formulas import PROBLEMS, is_right

pytestmark = pytest.mark.usefixtures("short_trials")

LONG = 600  # seconds, so that no result depends on the machine
n = sympy.Symbol("n")


def found(function, start=1, where=None):
    return formula(function, start, where, LONG)


@pytest.fixture
def few_terms(monkeypatch):
    """Give up sooner, where no formula is expected."""
    monkeypatch.setattr(search, "_TERMS", (8, 12, 16))
    monkeypatch.setattr(search, "_POINTS", (64,))


def harmonic(count):
    return sum(F(1, k) for k in range(1, count + 1))


@pytest.mark.parametrize("problem", PROBLEMS, ids=lambda problem: problem.published)
def test_the_textbook_formulas(problem):
    answer = found(problem.function, problem.first)
    assert is_right(answer.expr, problem)
    assert (answer.start, answer.verdict.status) == (problem.start, "checked")
    assert len(str(answer.expr)) <= len(problem.published) + 12


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (lambda n: 0, "0"),
        (lambda n: n > 0, "1"),
        (lambda n: np.int64(n) * sympy.Rational(1, 3), "n/3"),
        (lambda n: Real(n), "n"),
        (lambda n: (-1) ** n * n, "(-1)**n*n"),
        (lambda n: n % 3, "Mod(n, 3)"),
        (lambda n: harmonic(n - 1) + 1, "harmonic(n - 1) + 1"),
        (lambda n: math.comb(2 * n, n) // (n + 1), "catalan(n)"),
        (lambda n: F(n, math.factorial(n + 1)), "n/factorial(n + 1)"),
        (lambda n: F(math.comb(2 * n, n), 4**n), "binomial(2*n, n)/4**n"),
        (lambda n: math.comb(20, n), "binomial(20, n)"),
        (lambda n: min(n, 7), "7"),
        (lambda n: np.True_, "1"),
        (lambda n: math.comb(3 * n, n), "binomial(3*n, n)"),
        (lambda n: FirstRepeat(365).sf(n), "binomial(365, n)*factorial(n)/365**n"),
        (lambda n: sympy.lucas(2 * n + 1), "lucas(2*n + 1)"),
        (lambda n: math.prod(F(3 * k + 1, 3) for k in range(n)), "RisingFactorial(1/3, n)"),
        (lambda n: sum(F(1, 2**k - 1) for k in range(1, n + 1)), "Sum(1/(2**j - 1), (j, 1, n))"),
        (
            lambda j: sum(F(1, math.factorial(k)) for k in range(j + 1)),
            "Sum(1/factorial(i), (i, 0, j))",
        ),
        (lambda n: 2**n * (n % 2), "Piecewise((0, Eq(Mod(n, 2), 0)), (2**n, True))"),
    ],
)
def test_each_kind_is_written_simply(function, text):
    answer = found(function)
    expected = sympy.sympify(text)
    if text.startswith("Piecewise"):  # a power of -1 is as good
        assert all(answer.expr.subs(n, k) == expected.subs(n, k) for k in range(1, 9))
    else:
        assert answer.expr == expected


def test_cases_with_binomials():
    back_at_zero = found(lambda n: F(math.comb(n, n // 2), 2**n) * (n % 2 == 0))
    assert isinstance(back_at_zero.expr, sympy.Piecewise)
    assert [back_at_zero.expr.subs(n, k) for k in (4, 5, 6)] == [F(3, 8), 0, F(5, 16)]


def test_square_roots_come_before_a_recurrence():
    wait = until.pattern([6, 6]).duration
    answer = found(lambda n: wait.sf(n))
    assert answer.expr.has(sympy.sqrt(5))
    assert answer.expr.subs(n, 9).doit() == answer(9) == wait.sf(9)


def test_a_recurrence_is_the_last_resort():
    def franel(n):
        return sum(math.comb(n, k) ** 3 for k in range(n + 1))

    answer = found(franel)
    a = sympy.Function("a")
    assert answer.expr.lhs == a(n + 2)
    assert answer.expr.rhs.subs(n, 3).subs({a(3): 56, a(4): 346}) == 2252
    assert "a(1) = 2, a(2) = 10 for n >= 1" in repr(answer)
    with pytest.warns(DiceWarning):
        assert pickle.loads(pickle.dumps(answer))(1001) == franel(1001)
    with pytest.raises(LimitError):
        answer(10**6)


def test_zeros_at_the_start_are_no_evidence():
    wait = until.collect(6).duration
    answer = found(lambda n: wait.cdf(n))
    assert answer.expr.subs(n, 77) == wait.cdf(77)


@pytest.mark.parametrize(
    ("function", "where", "published", "start"),
    [
        (lambda k, n: until.ruin(k, n).duration.mean, lambda k, n: k < n, "k*(n - k)", (1, 2)),
        (lambda k, n: until.run(k, n).duration.mean, None, "(n**k - 1)/(n - 1)", (1, 2)),
        (
            lambda n, p: until.pattern("H" * n, die={"H": p, "T": 1 - p}).duration.mean,
            *(None, "(1 - p**n)/((1 - p)*p**n)", 1),
        ),
        (
            lambda k, n: until.ruin(k, n, die={1: 2, -1: 3}).outcomes[n],
            *(lambda k, n: k < n, "((3/2)**k - 1)/((3/2)**n - 1)", (1, 2)),
        ),
        (
            lambda k, n, p: math.comb(n, k) * p**k * (1 - p) ** (n - k),
            *(lambda k, n, p: k <= n, "binomial(n, k)*p**k*(1 - p)**(n - k)", (1, 1)),
        ),
        (
            lambda k, n: sum(F(n, n - seen) for seen in range(k)),
            *(lambda k, n: k <= n, "n*(harmonic(n) - harmonic(n - k))", (1, 1)),
        ),
        (lambda k, n: math.comb(n, k), None, "binomial(n, k)", (1, 1)),
        (lambda k, n: FirstRepeat(n).sf(k), None, "binomial(n, k)*factorial(k)/n**k", (1, 1)),
        (lambda p, q: p / (1 - (1 - p) * (1 - q)), None, "p/(p + q - p*q)", ()),
        (lambda n: n * n // 4, lambda n: n % 2 == 0, "n**2/4", 2),
        (lambda n: math.comb(n, n // 2), lambda n: n % 2 == 0, "binomial(n, n/2)", 2),
    ],
)
def test_several_parameters_and_where(function, where, published, start):
    answer = found(function, where=where)
    assert answer.start == start
    for point in (
        {"k": 3, "n": 40, "p": "2/7", "q": "1/9"},
        {"k": 21, "n": 22, "p": "1/3", "q": 1},
    ):
        point = sympy.sympify(point)
        assert answer.expr.subs(point) == sympy.sympify(published).subs(point)


@settings(max_examples=8)
@given(
    st.lists(st.integers(-5, 5), min_size=3, max_size=3),
    st.sampled_from(["1", "harmonic(n)", "(7/3)**n", "(-2)**n", "factorial(n)"]),
    st.integers(0, 4),
    st.integers(0, 2),
)
def test_a_planted_formula_is_found_after_its_exceptions(coefficients, column, pole, exceptions):
    a, b, c = coefficients
    planted = (a * n + b) * sympy.sympify(column) / (n + pole) + c

    def function(k):
        return planted.subs(n, k) + F(k <= exceptions, 97)

    answer = found(function)
    assert answer.start == exceptions + 1
    assert answer.expr.subs("k", 501).doit() == planted.subs(n, 501)


@pytest.mark.usefixtures("few_terms")
@pytest.mark.parametrize(("seed", "values"), [(0, 2), (1, 2), (2, 3), (3, 10), (4, 10**9)])
def test_random_sequences_have_no_formula(seed, values):
    with pytest.raises(UndecidedError, match="no formula"):
        found(lambda n: random.Random(f"{seed} {n}").randrange(values))


@pytest.mark.usefixtures("few_terms")
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda n: until.total(n, 100).duration.mean, r"\(101/100\)\*\*\(n - 1\) fits at first"),
        (lambda n: until.ruin(30, 60).duration.sf(n), "1 fits at first, but not n = 30"),
        (lambda n: until.collect(n).duration.median, "no formula"),
        (lambda n: n // 2 + (n > 100 and n % 2), "fits at first"),
        (lambda p: min(1 / p, 70), "no formula"),
        (lambda k, n: k * min(n, 100), "k.n fits at first"),
    ],
)
def test_natural_false_formulas_are_refuted(function, message):
    with pytest.raises(UndecidedError, match=message):
        found(function)


@pytest.mark.usefixtures("few_terms")
@pytest.mark.parametrize("function", [lambda n: min(n, 10**9), lambda n: n * n % 2**64])
def test_a_refuted_guess_does_not_come_back_in_a_form_that_cannot_reach_its_failure(
    monkeypatch, function
):
    monkeypatch.setattr(limits, "TRIED_SIZE", 10**12)
    monkeypatch.setattr(limits, "TERMS", limits.Limit(1000, "terms"))
    with pytest.raises(UndecidedError, match="fits at first"):
        found(function)


def test_a_far_counterexample_at_the_start_of_one_parameter_is_not_forgotten():
    """It lies where exceptions are allowed, so it must move the start."""
    parameters = Parameters(("k", "n"), 1, None)
    samples = Samples(lambda k, n: k * n + ((k, n) == (1, 4000)), parameters, LONG)
    samples.first(64)
    far = mpq(1), mpq(4000)
    samples.value(far)
    samples.counterexamples.add(far)
    trial = Trial(Guess(sympy.sympify("k*n")), samples, leeway=2)
    assert trial.try_known_values()
    assert min(k for k, _ in trial.matches) == 2


def test_the_verdict_lists_just_the_values_that_were_tried():
    tried = set()
    answer = found(lambda n: tried.add(n) or n * n)
    listed = set()
    for part in answer.verdict.steps[1].reason.removesuffix(".").split(" = ")[1].split(", "):
        first, _, last = part.partition(" to ")
        listed.update(range(int(first), int(last or first) + 1))
    assert listed == tried
    assert max(tried) >= limits.TRIED_SIZE
    assert answer(max(tried)) == max(tried) ** 2
    with pytest.warns(DiceWarning, match="not tried at n = 123456"):
        assert answer(n=123456) == 123456**2
    assert "Checked" in answer._repr_markdown_()


def test_a_function_that_gets_too_large_ends_the_check_aloud():
    def function(n):
        limits.Limit(100, "rolls").check(n, "this")
        return n

    assert "past the limit of 100" in str(found(function).verdict)


def test_an_exponential_function_is_not_followed_past_the_time(monkeypatch):
    """The clock is the function's own count of steps."""
    now = [0.0]
    for module in ("clock", "samples", "trial"):
        monkeypatch.setattr(f"exactdice.formulas.{module}.monotonic", lambda: now[0])

    def function(n):
        now[0] += 2**n * 1e-6
        return n

    answer = formula(function, seconds=10)
    assert 2 < now[0] <= 10
    assert "the time ran out" in str(answer.verdict)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (0.5, "0.5 at n = 3, a float"),
        (np.float32(2), "at n = 3, a float"),
        (sympy.Float(2), "at n = 3, a float"),
        (math.inf, "inf at n = 3; a formula needs finite"),
        (sympy.oo, "at n = 3; a formula needs finite"),
        (Real("pi"), "at n = 3, which is not known to be rational"),
        (sympy.sqrt(2), "at n = 3, which is not known to be rational"),
        (sympy.Symbol("p"), "at n = 3, which has a symbol"),
        (None, "None at n = 3"),
        ("1/2", "'1/2' at n = 3"),
    ],
)
def test_a_value_that_is_no_fraction_is_named_with_its_n(value, message):
    with pytest.raises(DiceError, match=message):
        found(lambda n: value if n == 3 else n)


def test_bad_input():
    with pytest.raises(DiceError, match="raised ZeroDivisionError at k = 1, n = 1") as caught:
        found(lambda k, n: F(1, n - k))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    with pytest.raises(DiceError, match="IndexError at n = 20"):
        found(lambda n: list(range(20))[n])
    assert found(lambda n: list(range(20))[n], where=lambda n: n < 20).expr == n
    for arguments, message in [
        ((5,), "needs a function"),
        ((lambda n=1: n,), "no parameter"),
        ((lambda n: n, 1.5), "start"),
        ((lambda n: n, 1, True), "where must be"),
        ((lambda n: n, 1, lambda: True), "where raised TypeError at n = 1"),
        ((lambda n: n, 1, lambda n: False), "where allows no more"),
        ((lambda n: n, 1, None, 0), "seconds"),
        ((lambda n: n, 1, None, math.inf), "seconds"),
        ((lambda a, b, c, d, e, f: 1,), "6 parameters"),
    ]:
        with pytest.raises(DiceError, match=message):
            formula(*arguments)


def test_a_formula_is_called_only_where_it_holds():
    answer = found(lambda k, n, p: k / (1 - 2 * p) + n, where=lambda k, n, p: k < n)
    with pytest.warns(DiceWarning):
        assert answer(2, p="1/4", n=5) == 9
    for arguments, message in [
        ((0, 5, "1/4"), "holds from k = 1"),
        ((5, 5, "1/4"), "only for what where allows"),
        ((2, 5, "1/2"), "not defined at k = 2, n = 5, p = 1/2"),
        ((2, 5, 2), "p is a chance"),
        ((2, 5), "one value for each of: k, n, p"),
    ]:
        with pytest.raises(DiceError, match=message):
            answer(*arguments)
    with pytest.raises(LimitError):
        found(harmonic)(10**12)


def test_long_values_end_the_check_aloud(monkeypatch):
    monkeypatch.setattr(limits, "TRIED_DIGITS", 50)
    assert "the values have more than 50 digits" in str(found(lambda n: 10**n).verdict)
