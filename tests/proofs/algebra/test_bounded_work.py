import itertools
import threading

import pytest
import sympy
from sympy import Integral, Rational, Sum, binomial, catalan, factorial, fibonacci, lucas

from exactdice.proofs import identity, induction
from exactdice.proofs.algebra import budget
from exactdice.proofs.algebra.normal_form import is_zero

k, n = sympy.symbols("k n", integer=True, nonnegative=True)
x, y = sympy.symbols("x y")


@pytest.mark.parametrize(
    ("left", "right", "status"),
    [
        (2 ** (2 ** (n + 1)), 4 ** (2**n), "proved"),
        (catalan(n), binomial(2 * n, n) / (n + 1), "proved"),
        (factorial(2**n), 2**n * factorial(2**n - 1), "proved"),
        (fibonacci(2 ** (n + 1)), fibonacci(2**n) * lucas(2**n), "proved"),
        (n ** (n**n), n ** (n * n ** (n - 1)), "checked"),
        ((x + 1) ** 100_000, (x**2 + 2 * x + 1) ** 50_000, "checked"),
        (Sum(1 / (k * (k + 1)), (k, 1, 10**9)), Rational(10**9, 10**9 + 1), "checked"),
        (Integral(1 / (1 + x**2), (x, 0, 1)), sympy.pi / 4, "checked"),
    ],
    ids=str,
)
def test_a_true_claim_with_huge_numbers_gets_its_verdict(left, right, status):
    assert identity(left, right).status == status


def test_a_false_claim_with_huge_numbers_is_refuted():
    assert identity(2**2**2 ** (n + 5), 3**n).counterexample == {n: 0}
    assert identity((x + y + 1) ** 5000, x + y + 1).counterexample == {x: 0, y: 1}
    assert induction(2**2**2**n, n, first=4, step=lambda t: t**t).counterexample == {n: 1}
    hard = Integral(sympy.sin(x) ** 9 / (2 + sympy.cos(x) ** 3), (x, 0, 1))
    assert identity(hard, 1).counterexample == {}


def test_a_step_is_not_run_where_its_numbers_would_be_huge():
    places = set()

    def step(total, m):
        places.add(repr(m))
        return total + 2**m

    assert induction(2**n, n, first=1, step=step).status == "proved"
    assert "1000" in places and "1000000" not in places


def test_no_thread_is_started(monkeypatch):
    started = []
    monkeypatch.setattr(threading.Thread, "start", lambda thread: started.append(thread))
    assert identity((n + 1) ** 2, n**2 + 2 * n + 1).status == "proved"
    assert started == []


def test_when_time_is_up_nothing_is_claimed_and_nothing_is_left_behind(monkeypatch):
    clock = itertools.count(step=1000)
    monkeypatch.setattr(budget, "monotonic", lambda: next(clock))
    assert repr(identity(Sum(k, (k, 1, n)), n * (n + 1) / 2)).startswith("<failed, not settled")

    def interrupted():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        budget.within(1, interrupted)
    assert is_zero((x + 1) ** 2 - x**2 - 2 * x - 1)
