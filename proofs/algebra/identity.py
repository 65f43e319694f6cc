"""State an identity, a geometric sum or an induction of your own, and get the verdict.

Terms are sympy expressions or rationals. The assumptions are those of the symbols.
"""

from collections.abc import Callable, Iterator

import sympy

from exactdice.arith.inputs import whole
from exactdice.arith.sums import geometric_sum
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.errors import DiceError
from exactdice.proofs.algebra.assumptions import Conditions, are_contradictory
from exactdice.proofs.algebra.balls import is_below_one
from exactdice.proofs.algebra.counterexamples import boundary_cases, cases
from exactdice.proofs.algebra.evaluation import holds_at, value_at
from exactdice.proofs.algebra.expressions import Case, as_expression, variables_of
from exactdice.proofs.algebra.finite_sums import proves_sum
from exactdice.proofs.algebra.induction import Induction
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.algebra.search import concluded, started, stated_of
from exactdice.proofs.algebra.series import (
    geometric_terms,
    is_infinite_sum,
    sum_geometric_series,
    sum_rational_series,
    term_of,
)
from exactdice.proofs.algebra.signs import is_positive
from exactdice.proofs.algebra.substitution import write_out
from exactdice.proofs.verdict import Verdict


def identity(left: Exact, right: Exact) -> Verdict:
    """Check that two expressions are equal, wherever both are defined.

    >>> x = sympy.Symbol("x")
    >>> identity((x + 1) ** 2, x**2 + 1).counterexample
    {x: 1}
    """
    left, right = as_expression(left), as_expression(right)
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
    whole_ones = {x: _as_whole(x) for x in vague}
    left, right = left.subs(whole_ones), right.subs(whole_ones)
    proof, divisors = started(f"{text(left)} = {text(right)}", left, right)
    proof.latex = f"{text(left, sympy.latex)} = {text(right, sympy.latex)}"
    conditions = Conditions([left, right], divisors)

    def tried() -> Iterator[tuple[Case, bool | None]]:
        for case in cases(left, right):
            yield case, holds_at(left, right, case)
        # By now the series have been summed, which shows where a condition on one changes.
        if conditions.ratios:
            for case in boundary_cases(*conditions.terms):
                if case.keys() == set(variables_of(left, right)):
                    yield case, holds_at(left, right, case)

    return concluded(
        proof,
        conditions,
        lambda: _equated(proof, conditions, left, right),
        tried(),
        {new: old for old, new in whole_ones.items()},
    )


def _as_whole(symbol: Exact) -> Exact:
    """Return the symbol as a whole number, with all else that is assumed of it."""
    stated = {**stated_of(symbol), "integer": True}
    own = sympy.Symbol(symbol.name, **stated)
    if own.is_nonnegative is None and not own.is_nonpositive:
        stated["nonnegative"] = True
    return sympy.Symbol(symbol.name, **stated)


def _equated(proof: Proof, conditions: Conditions, left: Exact, right: Exact) -> bool:
    """Add the steps of a proof, and tell whether there is one."""
    sides = [write_out(left), write_out(right)]
    # A series that cancels between the sides must converge too, so each side is searched.
    found = {series for side in sides for series in _free_series(side, frozenset())}
    values = {}
    for series in sorted(found, key=text):
        term = term_of(series)
        if term is None:
            continue
        parts = geometric_terms(term)
        if parts is None:
            value = sum_rational_series(series, term, proof)
        else:
            conditions.ratios += [x.ratio for x in parts if x.ratio not in conditions.ratios]
            if are_contradictory(conditions.ratios):
                # The series of different branches need not converge together.
                if not any(side.has(sympy.Piecewise) for side in sides):
                    proof.refusal = _contradiction(conditions.ratios)
                return False
            value = sum_geometric_series(parts, str(series.limits[0][0]), proof)
        if value is not None:
            values[series] = value
    for ratio in conditions.ratios:
        if not ratio.is_number and not (is_positive(1 - ratio) and is_positive(1 + ratio)):
            proof.assume(f"|{text(ratio)}| < 1")
    conditions.terms = [write_out(side, values) for side in sides]
    difference = conditions.terms[0] - conditions.terms[1]
    if is_zero(difference):
        proof.show("The difference reduces to 0:", left, "=", right)
        return True
    return difference.has(sympy.Sum) and proves_sum(difference, proof)


def _free_series(value: Exact, bound: frozenset[Exact]) -> Iterator[Exact]:
    """Yield the infinite sums that do not depend on the index of a sum around them."""
    if is_infinite_sum(value) and not value.free_symbols & bound:
        yield value
        return
    bound = bound.union(getattr(value, "variables", ()))
    for argument in value.args:
        yield from _free_series(argument, bound)


def _contradiction(ratios: list[Exact]) -> str:
    for ratio in ratios:
        if are_contradictory([ratio]):
            return f"The series diverges, since its ratio {text(ratio)} is not below 1 in size."
    needed = " and ".join(f"|{text(ratio)}| < 1" for ratio in ratios)
    return f"The assumptions contradict each other: the series need {needed}."


def geometric(first: Exact, ratio: Exact, total: Exact) -> Verdict:
    """Check that first + first*ratio + first*ratio**2 + ... has |ratio| < 1 and this total."""
    first, ratio, total = map(as_expression, (first, ratio, total))
    proof, divisors = started(
        f"The sum of ({text(first)}) * ({text(ratio)})**k for k >= 0 is {text(total)}",
        first,
        ratio,
        total,
    )
    value = geometric_sum(first, ratio)

    def prove() -> bool:
        if ratio.is_number:
            proof.fact("The ratio is below 1 in size.", is_below_one(ratio) is True)
        else:
            proof.above("The ratio is below 1:", 1, ratio)
            proof.above("It is above -1:", ratio, -1)
        proof.equal("So the sum is first / (1 - ratio):", value, total)
        return True

    def holds(case: Case) -> bool | None:
        own = value_at(ratio, case)
        if own is None:
            return None
        return is_below_one(own) and holds_at(value, total, case)

    tried = ((case, holds(case)) for case in cases(first, ratio, total))
    return concluded(proof, Conditions([first, ratio, total], divisors), prove, tried)


def induction(
    formula: Exact, n: Exact, *, first: Exact, step: Callable[..., Exact], start: int = 0
) -> Verdict:
    """Check that a(n) = formula for n >= start, if a(start) = first and a(n + 1) = step(a(n), n).

    The statement has the step as it was read on symbols. That reading is compared with the step on
    plain integers. A step that requires only one argument gets a(n) alone, and is not compared.

    >>> n = sympy.Symbol("n")
    >>> induction(n**2, n, first=0, step=lambda a, n: a + 2 * n + 1)
    <proved: a(n) = n**2 for all n >= 0, if a(0) = 0 and a(n + 1) = 2*n + a(n) + 1.>
    """
    if not isinstance(n, sympy.Symbol) or not callable(step):
        raise DiceError(f"n must be a Symbol and step a function, got {brief(n)} and {brief(step)}")
    formula, first, start = (
        as_expression(formula),
        as_expression(first),
        whole(start, "start", None),
    )
    if any(sympy.check_assumptions(start + j, n) is False for j in (0, 1)):
        raise DiceError(f"the assumptions on {n} rule out {start} or {start + 1}; change start")
    if first.has(n):
        raise DiceError(f"first is the value at {n} = {start}, so it cannot have {n} in it")
    return Induction(formula, n, first, step, start).verdict()
