import ast
import json
from fractions import Fraction
from pathlib import Path

import pytest
import sympy

from exactdice import Snake, WaitingTime, proofs
from exactdice.arith import sums
from exactdice.proofs import claims
from exactdice.proofs.catalogue import digits, geometric_sums, rejection, repeats
from exactdice.proofs.catalogue import snake as snake_claims
from exactdice.repeats import birthday
from exactdice.schemes import rejection as rejection_rule
from exactdice.schemes import tree
from exactdice.snake import snake as snake_module

a = geometric_sums.a
r = geometric_sums.r
THIRD = sympy.Rational(1, 3)
WRONG = {
    "geometric-finite": a * (1 - r ** (geometric_sums.n + 1)) / (1 - r),
    "geometric-infinite": a / (1 + r),
    "d6-fifth": THIRD,
    "d6-quarter": THIRD,
    "rejection-unit": 1 / rejection.N,
    "rejection-fraction": rejection.a / rejection.N,
    "rejection-ends": rejection.b / rejection.N,
    "rejection-rounds": rejection.N / rejection.b - 1,
    "rejection-exact-fit": 2,
    "digit-chance": digits.a(digits.i) / digits.N ** (digits.i - 1),
    "digit-remainder": digits.N ** -(digits.k + 1),
    "digit-throws": (digits.N + 1) / digits.N,
    "seventh-from-d6": "04",
    "seventh-from-coin": "010",
    "repeat-tail": (1 - 1 / repeats.n) ** repeats.i,
    "repeat-sum": 2,
    "repeat-mean": 1,
    "repeat-variance": 2 * repeats.n - repeats.Q**2,
    "least-die-by-mean": 13,
    "least-die-by-chance": 9,
    "snake-invertible": 0,
    "snake-powers": 1 - snake_claims.Power * snake_claims.M,
    "snake-recurrence": 14,
    "snake-closed-form": 2,
    "snake-mean": 12,
    "snake-variance": 121,
    "snake-spectral-radius": "0.9083578428",
    "snake-rule-of-thumb": THIRD,
    "snake-mean-any-die": (snake_claims.s**2 + 8) / 4,
    "erratum-tail-constant": 11,
    "erratum-float-tobase": (23, 22, 23),
}


def test_prove_proves_every_claim(run):
    listed = json.loads(run("prove", "--format", "json"))
    assert {claim["name"]: claim["status"] for claim in listed} == dict.fromkeys(WRONG, "proved")
    assert all(claim["statement"] for claim in listed)


@pytest.mark.parametrize("name", claims())
def test_a_wrong_version_of_each_claim_fails_at_a_step_of_its_own(name, without_cross_checks):
    wrong = claims()[name](WRONG[name])
    assert wrong.status == "failed"
    assert "stopped with" not in str(wrong)


@pytest.mark.parametrize(
    ("module", "function", "bug", "claim"),
    [
        (sums, "geometric_sum", lambda first, ratio: first / (1 + ratio), "geometric-infinite"),
        (rejection_rule, "rejection_chance", lambda a, b, n: a / n, "rejection-fraction"),
        (tree, "bet_shares", lambda digit, base: [digit, base - digit], "digit-chance"),
        (tree, "block_chance", lambda block, scale: block / scale, "seventh-from-d6"),
        (birthday, "fresh_chance", lambda n, seen: (n - seen - 1) / n, "repeat-mean"),
        (birthday, "variance_from", lambda n, q: 2 * n - q, "repeat-variance"),
        (snake_module, "recurrence_of", lambda _: Snake(5)._law.recurrence(), "snake-recurrence"),
        (snake_module, "slide", lambda offsets, face: 1 / 0, "snake-mean"),
    ],
)
def test_a_bug_in_a_formula_fails_a_proof(
    monkeypatch, run, without_cross_checks, module, function, bug, claim
):
    monkeypatch.setattr(module, function, bug)
    assert "failed" in run("prove", claim, status=1)


@pytest.mark.parametrize(
    ("member", "claim"),
    [
        ("sf", "repeat-tail"),
        ("pmf", "repeat-sum"),
        ("pmf", "snake-recurrence"),
        ("cdf", "rejection-fraction"),
        ("cdf", "digit-throws"),
        ("pmf", "digit-chance"),
    ],
)
def test_a_bug_in_an_answer_fails_a_cross_check(monkeypatch, member, claim):
    monkeypatch.setattr(WaitingTime, member, lambda wait, n: Fraction(1, 11))
    verdict = claims()[claim]()
    faults = [step.reason for step in verdict.steps if not step.holds]
    assert faults[0].startswith("Besides, ")


def test_no_verdict_rests_on_what_python_leaves_out_under_its_option_o():
    paths = list(Path(proofs.__file__).parent.glob("**/*.py"))
    assert len(paths) > 30
    for path in paths:
        source = path.read_text("utf-8")
        assert "__debug__" not in source, path
        assert not any(isinstance(node, ast.Assert) for node in ast.walk(ast.parse(source))), path
