"""State an identity, a geometric sum or an induction of your own, and get the verdict.

Terms are sympy expressions or rationals. The assumptions are those of the symbols.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator

import sympy
from exactdice.proofs.branches import stepped
from exactdice.proofs.deadline import within
from exactdice.proofs.expanding import series_value, written_out
from exactdice.proofs.normal_form import expression, is_nonzero, is_positive, is_zero, obstacles
from exactdice.proofs.summing import proves_sum
from exactdice.proofs.trials import Case
from exactdice.proofs.verdict import Proof, Step, Verdict, text

from exactdice.arith.convert import Exact
from exactdice.arith.reading import whole
from exactdice.arith.sums import geometric_sum
from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.proofs import trials

Trials = Iterable[tuple[Case, bool | None]]

_PROVING, _TRYING, _CONFIRMING = 25, 20, 2  # seconds
_FIRST_TERMS, _SHOWN_CASES = 64, 12


def identity(left: Exact, right: Exact) -> Verdict:
    """Check that two expressions are equal, wherever both are defined.

    >>> x = sympy.Symbol("x")
    >>> identity((x + 1) ** 2, x**2 + 1).counterexample
    {x: 1}
    """
    left, right = expression(left), expression(right)
    # A limit of a sum that is not said to be whole is taken as one of 0, 1, 2, ... .
    ends = (
        end
        for x in (left, right)
        for s in x.atoms(sympy.Sum, sympy.Product)
        for own in s.limits
        for end in own[1:]
    )
    vague = {x for end in ends for x in end.free_symbols if x.is_integer is None} & (
        left.free_symbols | right.free_symbols
    )
    whole_ones = {
        x: sympy.Symbol(
            x.name, integer=True, **{"positive" if x.is_positive else "nonnegative": True}
        )
        for x in vague
    }
    left, right = left.subs(whole_ones), right.subs(whole_ones)
    proof = _started(f"{text(left)} = {text(right)}", left, right)
    proof.latex = f"{text(left, sympy.latex)} = {text(right, sympy.latex)}"
    tried = ((case, trials.holds_at(left, right, case)) for case in trials.cases(left, right))
    return _concluded(
        proof,
        lambda: _equated(proof, left, right),
        tried,
        {new: old for old, new in whole_ones.items()},
    )


def _equated(proof: Proof, left: Exact, right: Exact) -> bool:
    """Add the steps of a proof, and tell whether there is one."""
    difference = written_out(left - right)
    for series in sorted(difference.atoms(sympy.Sum), key=str):
        if series.has(sympy.oo) and series.free_symbols <= difference.free_symbols:
            if (found := series_value(series, proof)) is None:
                return False
            for ratio in found[1]:
                if not any(trials.is_below_one(ratio.subs(case)) for case in trials.cases(ratio)):
                    proof.refusal = (
                        "The series diverges, since its ratio "
                        f"{text(ratio)} is not below 1 in size."
                    )
                    return False
                if not ratio.is_number and not (is_positive(1 - ratio) and is_positive(1 + ratio)):
                    proof.assume(f"|{text(ratio)}| < 1")
            difference = difference.xreplace({series: found[0]})
    if is_zero(difference):
        proof.shown("The difference reduces to 0:", left, "=", right)
        return True
    return difference.has(sympy.Sum) and proves_sum(difference, proof)


def geometric(first: Exact, ratio: Exact, total: Exact) -> Verdict:
    """Check that first + first*ratio + first*ratio**2 + ... has |ratio| < 1 and this total."""
    first, ratio, total = map(expression, (first, ratio, total))
    proof = _started(
        f"The sum of ({text(first)}) * ({text(ratio)})**k for k >= 0 is {text(total)}",
        first,
        ratio,
        total,
    )
    value = geometric_sum(first, ratio)

    def prove() -> bool:
        if ratio.is_number:
            proof.fact("The ratio is below 1 in size.", trials.is_below_one(ratio) is True)
        else:
            proof.above("The ratio is below 1:", 1, ratio)
            proof.above("It is above -1:", ratio, -1)
        proof.equal("So the sum is first / (1 - ratio):", value, total)
        return True

    def holds(case: Case) -> bool | None:
        own = trials.value_at(ratio, case)
        return (
            None
            if own is None
            else trials.is_below_one(own) and trials.holds_at(value, total, case)
        )

    return _concluded(
        proof, prove, ((case, holds(case)) for case in trials.cases(first, ratio, total))
    )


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
    rule = expression(stepped(step, a))
    if any(sympy.check_assumptions(start + j, n) is False for j in (0, 1)):
        raise DiceError(f"the assumptions on {n} rule out {start} or {start + 1}; change start")
    if first.has(n):
        raise DiceError(f"first is the value at {n} = {start}, so it cannot have {n} in it")
    others = [x.subs({n: k, a: k}) for x in (formula, first, rule)]
    proof = _started(f"a({n}) = {text(formula)} for all {n} >= {start}", *others, but=k)
    proof.assume(f"{n} is whole")

    def prove() -> bool:
        now, after = (formula.subs(n, start + k + j) for j in (0, 1))
        own = rule.subs(n, start + k)
        proof.equal(f"It holds for {n} = {start}:", written_out(formula.subs(n, start)), first)
        reason, result = (
            f"If it holds for {n} = {start} + k, it does for the next:",
            own.subs(a, now),
        )
        holds = is_zero(result - after) or _by_last_terms(result, after)
        proof.shown(reason, result, "=", after, holds=holds)
        # A divisor of the step is looked at with the formula in it, before anything cancels.
        divisors = [x.base.subs(a, now) if x.is_Pow else None for x in obstacles(own, [k, a])]
        poles = [x for x in obstacles(now, [k]) if not isinstance(x, sympy.Sum)]
        proof.fact(
            f"No step divides by 0, so by induction it holds for every {n}.",
            not poles and all(x is not None and is_nonzero(sympy.factor(x)) for x in divisors),
        )
        return True

    def terms() -> Iterator[tuple[Case, bool | None]]:
        points = (
            tuple((x, v) for x, v in case.items() if x != k) for case in trials.cases(*others)
        )
        for rank, point in enumerate(itertools.islice(dict.fromkeys(points), 40)):
            case: Case = dict(point)
            value = trials.value_at(first, case)
            for place in range(start, start + (_FIRST_TERMS if rank % 8 == 0 or rank < 4 else 8)):
                if (
                    value is None
                    or sympy.count_ops(value) > 300
                    or (value.is_Rational and max(abs(value.p), value.q).bit_length() > 10**5)
                ):
                    break
                here = {**case, n: sympy.Integer(place)}
                yield here, trials.holds_at(value, formula, here)
                value = trials.value_at(rule.subs(here).subs(a, value), {})
                value = value if value is None else sympy.expand(value)

    return _concluded(proof, prove, terms())


def _by_last_terms(result: Exact, after: Exact) -> bool:
    """Tell whether they are equal once each sum of `after` has given up its last term."""
    shorter = {
        s: sympy.Sum(s.function, (index, low, high - 1)) + s.function.subs(index, high)
        for s in after.atoms(sympy.Sum)
        for index, low, high in s.limits[:1]
        if len(s.limits) == 1 and high.is_integer and not s.function.has(*high.free_symbols)
    }
    return bool(shorter) and is_zero(result - after.xreplace(shorter))


def _started(statement: str, *values: Exact, but: Exact = None) -> Proof:
    proof = Proof(f"{statement}.")
    for symbol in sorted(set().union(*(value.free_symbols for value in values)) - {but}, key=str):
        stated = getattr(symbol, "_assumptions_orig", symbol.assumptions0)
        words = [
            ("" if holds else "not ") + name.replace("integer", "whole")
            for name, holds in sorted(stated.items())
            if (name, holds) != ("commutative", True)
        ]
        if words:
            proof.assume(
                f"{symbol} is {' and '.join(words).replace('whole', 'whole (an integer)')}"
            )
    for divisor in sorted(
        {x.base for value in values for x in value.atoms(sympy.Pow) if x.exp.is_negative}, key=str
    ):
        if (
            divisor.free_symbols
            and divisor.free_symbols <= set().union(*(v.free_symbols for v in values)) - {but}
            and not is_nonzero(divisor)
        ):
            proof.assume(f"{text(divisor)} != 0")
    proof.assume("every term is defined")
    return proof


def _concluded(
    proof: Proof, prove: Callable[[], bool], tried: Trials, names: Case | None = None
) -> Verdict:
    """Look for a counterexample, even after a proof. Without a proof, cases give "checked"."""

    def attempt() -> bool:
        try:
            return prove() and bool(proof.verdict())
        except (
            ArithmeticError,
            ValueError,
            TypeError,
            NotImplementedError,
            RecursionError,
            sympy.polys.polyerrors.BasePolynomialError,
        ):
            return False  # sympy gave up, which is no proof

    passed: list[Case] = []

    def search() -> Case | None:
        for case, holds in tried:
            if holds is False:
                return case
            passed.extend([case] * bool(holds))
        return None

    is_proved = within(_PROVING, attempt)
    if not is_proved:
        proof.steps, proof.theorems = [], []
    if (case := within(_CONFIRMING if is_proved else _TRYING, search)) is not None:
        proof.steps = []
        proof.fact(
            f"It is false for {_shown(case)}." if case else proof.refusal or "It is false.", False
        )
        return proof.verdict({(names or {}).get(x, x): value for x, value in case.items()})
    if not is_proved and passed and not proof.refusal:
        shown = ", ".join(f"({_shown(case)})" for case in passed[:_SHOWN_CASES])
        where = (
            f"in the {len(passed)} cases that were tried, such as {shown}"
            if passed[0]
            else "to 60 digits"
        )
        proof.steps = [Step(f"No proof was found. It holds {where}.", holds=True, is_general=False)]
    elif not is_proved:
        proof.fact(proof.refusal or "No proof was found, and no case could be worked out.", False)
    return proof.verdict()


def _shown(case: Case) -> str:
    return ", ".join(f"{x} = {value}" for x, value in case.items())
