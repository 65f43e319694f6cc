"""State an identity, a geometric sum or an induction of your own, and get the verdict.

Terms are sympy expressions or rationals. The assumptions are those of the symbols.
"""

from collections.abc import Callable, Iterable

import sympy
from exactdice.proofs.algebra import expression
from exactdice.proofs.verdict import Proof, Step, Verdict

from exactdice.arith.convert import Exact
from exactdice.arith.reading import whole
from exactdice.arith.sums import geometric_sum
from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.proofs import algebra

Case = dict[Exact, Exact]

_FIRST_TERMS = 8
_PROPERTIES = ("positive", "nonnegative", "negative", "nonpositive", "integer")


def identity(left: Exact, right: Exact) -> Verdict:
    """Check that two expressions are equal, wherever both are defined.

    >>> x = sympy.Symbol("x")
    >>> identity((x + 1) ** 2, x**2 + 1).counterexample
    {x: 1}
    """
    left, right = expression(left), expression(right)
    proof = _started(f"{left} = {right}", left, right)
    proof.equal("The difference reduces to 0:", left, right)
    return _concluded(proof, _differences(left, right))


def geometric(first: Exact, ratio: Exact, total: Exact) -> Verdict:
    """Check that first + first*ratio + first*ratio**2 + ... has |ratio| < 1 and this total."""
    first, ratio, total = map(expression, (first, ratio, total))
    proof = _started(
        f"The sum of ({first}) * ({ratio})**k for k >= 0 is {total}", first, ratio, total
    )
    proof.above("The ratio is below 1:", 1, ratio)
    proof.above("It is above -1:", ratio, -1)
    value = geometric_sum(first, ratio)
    proof.equal("So the sum is first / (1 - ratio):", value, total)

    def holds(case: Case) -> bool | None:
        room = algebra.sign_at(1 - ratio**2, case)
        return None if room is None else room > 0 and _is_equal(value, total, case)

    return _concluded(proof, ((case, holds(case)) for case in algebra.cases(first, ratio, total)))


def induction(
    formula: Exact, n: Exact, *, first: Exact, step: Callable[[Exact], Exact], start: int = 0
) -> Verdict:
    """Check that a(n) = formula for all n >= start, if a(start) = first and a(n+1) = step(a(n)).

    >>> n = sympy.Symbol("n")
    >>> induction(n * (n + 1) / 2, n, first=0, step=lambda a: a + n + 1).status
    'proved'
    """
    if not isinstance(n, sympy.Symbol) or not callable(step):
        raise DiceError(f"n must be a Symbol and step a function, got {brief(n)} and {brief(step)}")
    formula, first, start = expression(formula), expression(first), whole(start, "start", None)
    # What is assumed of n must not help the step, which has to hold from `start` on.
    k, a = sympy.Dummy("k", integer=True, nonnegative=True), sympy.Dummy("a")
    rule = expression(step(a))
    if any(sympy.check_assumptions(start + j, n) is False for j in (0, 1)):
        raise DiceError(f"the assumptions on {n} rule out {start} or {start + 1}; change start")
    now, after = (formula.subs(n, start + k + j) for j in (0, 1))
    stepped = rule.subs(n, start + k).subs(a, now)
    proof = _started(f"a({n}) = {formula} for all {n} >= {start}", formula, first)
    proof.equal(f"It holds for {n} = {start}:", formula.subs(n, start), first)
    proof.equal(f"If it holds for {n} = {start} + k, it does for the next:", stepped, after)
    divisors = [rule.subs(n, start + k), now]
    proof.fact("No step divides by 0.", all(_has_no_pole(x, k, a, now) for x in divisors))

    def terms() -> Iterable[tuple[Case, bool | None]]:
        for case in list(algebra.cases(formula.subs(n, k), first, rule.subs({n: k, a: k})))[:12]:
            case.pop(k, None)
            value = first.subs(case)
            for place in range(start, start + _FIRST_TERMS):
                yield (
                    {**case, n: sympy.Integer(place)},
                    _is_equal(value, formula, {**case, n: place}),
                )
                value = rule.subs({**case, n: place}).subs(a, value)

    return _concluded(proof, terms())


def _has_no_pole(value: Exact, k: Exact, a: Exact, now: Exact) -> bool:
    """Tell whether each divisor that changes from step to step is surely not 0."""
    if value.has(sympy.tan, sympy.cot, sympy.sec, sympy.csc):
        return False
    bases = [power.base for power in value.atoms(sympy.Pow) if power.exp.is_negative]
    bases += [g.args[0] for g in value.atoms(sympy.gamma)]
    bases += [g.args[0] + 1 for g in value.atoms(sympy.factorial)]
    moving = (base.subs(a, now) for base in bases if base.has(k, a))
    return all(algebra.is_positive(base) or sympy.factor(base).is_nonzero for base in moving)


def _started(statement: str, *values: Exact) -> Proof:
    symbols = sorted(set().union(*(value.free_symbols for value in values)), key=str)
    known = ((x, [name for name in _PROPERTIES if getattr(x, f"is_{name}")]) for x in symbols)
    assumed = [f"{x} is {' and '.join(names[:1] + names[2:])}" for x, names in known if names]
    return Proof(f"{statement}.", "; ".join([*assumed, "every term is defined"]))


def _is_equal(left: Exact, right: Exact, case: Case) -> bool | None:
    sign = algebra.sign_at(left.subs(case).doit() - right.subs(case).doit(), {})
    return None if sign is None else sign == 0


def _differences(left: Exact, right: Exact) -> Iterable[tuple[Case, bool | None]]:
    return ((case, _is_equal(left, right, case)) for case in algebra.cases(left, right))


def _concluded(proof: Proof, trials: Iterable[tuple[Case, bool | None]]) -> Verdict:
    """Look for a counterexample, even after a proof. Without a proof, cases give "checked"."""
    passed: dict[str, None] = {}
    for case, holds in trials:
        shown = ", ".join(f"{x} = {value}" for x, value in case.items())
        if holds is False:
            proof.fact(f"It is false for {shown}." if case else "It is false.", False)
            return proof.verdict(case)
        if holds:
            passed[f"({shown})"] = None
    if passed and not proof.verdict():
        reason = f"No proof was found. It holds in these cases only: {', '.join(passed)}."
        proof.steps = [Step(reason, holds=True, is_general=False)]
    return proof.verdict()
