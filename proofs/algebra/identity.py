"""State an identity, a geometric sum or an induction of your own, and get the verdict.

Terms are sympy expressions or rationals. The assumptions are those of the symbols.

An identity is proved in three stages. Its short sums are written out, its infinite sums give way to
their values from `series` and `exponential_series`, and what is left must be 0 in the
`normal_form`, by `finite_sums` or by `harmonic_sums`.
"""

import contextlib
from collections.abc import Iterator
from functools import partial

import sympy

from exactdice.arith.convert import to_sympy
from exactdice.arith.inputs import whole
from exactdice.arith.sums import geometric_sum
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.proofs.algebra.assumptions import Conditions, are_contradictory
from exactdice.proofs.algebra.balls import is_below_one
from exactdice.proofs.algebra.budget import NO_ANSWER
from exactdice.proofs.algebra.counterexamples import boundary_cases, cases
from exactdice.proofs.algebra.evaluation import holds_at, value_at
from exactdice.proofs.algebra.exponential_series import exponential_terms, sum_exponential_series
from exactdice.proofs.algebra.expressions import (
    Case,
    ExpressionLike,
    as_expression,
    symbols_in,
    variables_of,
)
from exactdice.proofs.algebra.finite_sums import note_reversed_ranges, prove_finite_sums
from exactdice.proofs.algebra.harmonic_sums import prove_harmonic_sums
from exactdice.proofs.algebra.induction import Induction
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.algebra.search import (
    TriedCases,
    begin_proof,
    reach_verdict,
    stated_assumptions,
)
from exactdice.proofs.algebra.series import (
    geometric_terms,
    is_infinite_sum,
    sum_geometric_series,
    sum_rational_series,
    term_of,
)
from exactdice.proofs.algebra.signs import is_positive
from exactdice.proofs.algebra.step_function import InductionStep, Terms
from exactdice.proofs.algebra.substitution import write_out
from exactdice.proofs.verdict import Verdict


def identity(left: ExpressionLike, right: ExpressionLike) -> Verdict:
    """Check that two expressions are equal, wherever both are defined.

    A symbol in a limit of a sum is taken as one of 0, 1, 2, ..., unless it is said to be whole or
    not to be. The ratio of a geometric series is assumed to be below 1 in size. The verdict
    lists all that is assumed.

    Args:
        left: A sympy expression, or a number such as 3, "1/6" or a Real.
        right: The same.

    Raises:
        DiceError: If a side is neither. Text is read as a number only.

    Examples:
        >>> k, n, x = sympy.symbols("k n x")
        >>> identity(sympy.Sum(k, (k, 1, n)), n * (n + 1) / 2).status
        'proved'
        >>> identity((x + 1) ** 2, x**2 + 1).counterexample
        {x: 1}
    """
    left = as_expression(left)
    right = as_expression(right)
    made_whole = {symbol: _as_whole(symbol) for symbol in _vague_limits(left, right)}
    left = left.subs(made_whole)
    right = right.subs(made_whole)
    proof, divisors = begin_proof(f"{text(left)} = {text(right)}", left, right)
    proof.latex = f"{text(left, sympy.latex)} = {text(right, sympy.latex)}"
    conditions = Conditions([left, right], divisors)
    return reach_verdict(
        proof,
        conditions,
        partial(_prove_identity, left, right, proof, conditions),
        _within_convergence(_try_identity(left, right, conditions), [left, right], proof),
        {new: old for old, new in made_whole.items()},
    )


def _vague_limits(*sides: Expression) -> set[Expression]:
    """Return the symbols in the limits of sums and products that may or may not be whole."""
    in_limits: set[Expression] = set()
    for side in sides:
        for series in side.atoms(sympy.Sum, sympy.Product):
            for _, low, high in series.limits:
                in_limits |= symbols_in(low, high)
    return {symbol for symbol in in_limits & symbols_in(*sides) if symbol.is_integer is None}


def _as_whole(symbol: Expression) -> Expression:
    """Return the symbol as a whole number, with all else that is assumed of it."""
    stated = {**stated_assumptions(symbol), "integer": True}
    whole_symbol = sympy.Symbol(symbol.name, **stated)
    if whole_symbol.is_nonnegative is None and not whole_symbol.is_nonpositive:
        stated["nonnegative"] = True
    return sympy.Symbol(symbol.name, **stated)


def _try_identity(left: Expression, right: Expression, conditions: Conditions) -> TriedCases:
    for case in cases(left, right):
        yield case, holds_at(left, right, case)
    # By then the proof has summed the series, which shows where a condition on one changes.
    if conditions.ratios:
        for case in boundary_cases(*conditions.terms):
            if case.keys() == set(variables_of(left, right)):
                yield case, holds_at(left, right, case)


def _within_convergence(tried: TriedCases, sides: list[Expression], proof: Proof) -> TriedCases:
    """Leave out a counterexample in which a ratio is not below 1 in size, and assume that it is.

    Such a series has a sum only where all its terms are 0, as p (1 - p)**k has for p = 0.
    """
    has_branches = any(side.has(sympy.Piecewise) for side in sides)
    for case, holds in tried:
        ratio = None
        if holds is False and not has_branches:
            with contextlib.suppress(*NO_ANSWER):
                ratio = _large_ratio(sides, case)
        if ratio is None:
            yield case, holds
        else:
            _assume_small(ratio, proof)


def _large_ratio(sides: list[Expression], case: Case) -> Expression | None:
    """Return a symbolic ratio of a geometric series that is 1 or more in size in this case."""
    for series in _series_in(sides):
        term = term_of(series)
        if term is None:
            continue
        for _, ratio in geometric_terms(term) or []:
            value = value_at(ratio, case)
            if not ratio.is_number and value is not None and is_below_one(value) is False:
                return ratio
    return None


def _assume_small(ratio: Expression, proof: Proof) -> None:
    proof.assume(f"|{text(ratio)}| < 1")


def _prove_identity(
    left: Expression, right: Expression, proof: Proof, conditions: Conditions
) -> bool:
    """Add the steps of a proof, and tell whether there is one."""
    sides = [write_out(left), write_out(right)]
    totals = _sum_series(sides, proof, conditions)
    if totals is None:
        return False
    for ratio in conditions.ratios:
        if ratio.is_number or (is_positive(1 - ratio) and is_positive(1 + ratio)):
            continue
        _assume_small(ratio, proof)
    conditions.terms = [write_out(side, totals) for side in sides]
    difference = conditions.terms[0] - conditions.terms[1]
    if is_zero(difference):
        proof.show("The difference reduces to 0:", left, "=", right)
        return True
    if not difference.has(sympy.Sum):
        return False
    note_reversed_ranges(difference, proof)
    if prove_finite_sums(difference, proof):
        return True
    return prove_harmonic_sums(difference, proof, conditions)


def _sum_series(sides: list[Expression], proof: Proof, conditions: Conditions) -> Case | None:
    """Return the values of the series that can be summed; None if they cannot all converge."""
    totals = {}
    for series in _series_in(sides):
        term = term_of(series)
        if term is None:
            continue
        parts = geometric_terms(term)
        if parts is None:
            total = _sum_other_series(series, term, proof, conditions)
            if total is not None:
                totals[series] = total
            continue
        conditions.ratios += [part.ratio for part in parts if part.ratio not in conditions.ratios]
        if are_contradictory(conditions.ratios):
            # The series of different branches need not converge together.
            if not any(side.has(sympy.Piecewise) for side in sides):
                proof.refusal = _contradiction(conditions.ratios)
            return None
        index, _, _ = series.limits[0]
        totals[series] = sum_geometric_series(parts, str(index), proof)
    return totals


def _sum_other_series(
    series: Expression, term: Expression, proof: Proof, conditions: Conditions
) -> Expression | None:
    """Return the value of a series that is not geometric, and so needs no assumption."""
    parts = exponential_terms(term, conditions.divisors)
    if parts is None:
        return sum_rational_series(series, term, proof)
    return sum_exponential_series(parts, proof)


def _series_in(sides: list[Expression]) -> list[Expression]:
    """A series that cancels between the sides must converge too, so each side is searched."""
    found: set[Expression] = set()
    for side in sides:
        found.update(_free_series(side, frozenset()))
    return sorted(found, key=text)


def _free_series(value: Expression, bound: frozenset[Expression]) -> Iterator[Expression]:
    """Yield the infinite sums that do not depend on the index of a sum around them."""
    if is_infinite_sum(value) and not value.free_symbols & bound:
        yield value
        return
    bound = bound.union(getattr(value, "variables", ()))
    for argument in value.args:
        yield from _free_series(argument, bound)


def _contradiction(ratios: list[Expression]) -> str:
    for ratio in ratios:
        if are_contradictory([ratio]):
            return f"The series diverges, since its ratio {text(ratio)} is not below 1 in size."
    needed = " and ".join(f"|{text(ratio)}| < 1" for ratio in ratios)
    return f"The assumptions contradict each other: the series need {needed}."


def geometric(first: ExpressionLike, ratio: ExpressionLike, total: ExpressionLike) -> Verdict:
    """Check that first + first*ratio + first*ratio**2 + ... has |ratio| < 1 and this total.

    Args:
        first: The first term: a sympy expression, or a number such as 3, "1/6" or a Real.
        ratio: The ratio. The assumptions on its symbols must keep it below 1 in size.
        total: The claimed sum.

    Raises:
        DiceError: If one of them is no expression and no number.

    Examples:
        >>> geometric("1/6", "1/6", "1/5").status
        'proved'
        >>> geometric(1, 2, -1).status
        'failed'
    """
    first = as_expression(first)
    ratio = as_expression(ratio)
    total = as_expression(total)
    statement = f"The sum of ({text(first)}) * ({text(ratio)})**k for k >= 0 is {text(total)}"
    proof, divisors = begin_proof(statement, first, ratio, total)
    return reach_verdict(
        proof,
        Conditions([first, ratio, total], divisors),
        partial(_prove_geometric, first, ratio, total, proof),
        _try_geometric(first, ratio, total),
    )


def _prove_geometric(first: Expression, ratio: Expression, total: Expression, proof: Proof) -> bool:
    if ratio.is_number:
        proof.fact("The ratio is below 1 in size.", is_below_one(ratio) is True)
    else:
        proof.above("The ratio is below 1:", 1, ratio)
        proof.above("It is above -1:", ratio, -1)
    proof.equal("So the sum is first / (1 - ratio):", geometric_sum(first, ratio), total)
    return True


def _try_geometric(first: Expression, ratio: Expression, total: Expression) -> TriedCases:
    found = to_sympy(geometric_sum(first, ratio))
    for case in cases(first, ratio, total):
        converges = None
        ratio_here = value_at(ratio, case)
        if ratio_here is not None:
            converges = is_below_one(ratio_here)
        if converges:
            yield case, holds_at(found, total, case)
        else:
            yield case, converges


def induction(
    formula: ExpressionLike,
    n: Expression,
    *,
    first: ExpressionLike | tuple[ExpressionLike, ...],
    step: InductionStep,
    start: int = 0,
) -> Verdict:
    """Check that a(n) = formula for n >= start, if a(start) = first and a(n + 1) = step(a(n), n).

    With a tuple of k first terms, the recurrence is a(n + k) = step(a(n), ..., a(n + k - 1), n).

    The statement has the step as it was read on symbols. That reading is compared with the step on
    plain integers, unless the step takes one term and nothing else.

    Args:
        formula: The claimed a(n), as a sympy expression or a number.
        n: The symbol of the index.
        first: The term a(start), or a tuple of the k terms from there on; without n.
        step: A function of the last k terms, oldest first, that returns the next. It gets n too,
            which is the index of the oldest, only if it requires k + 1 positional arguments. A
            parameter with a default is not filled, except the first, with a single term.
        start: The first index.

    Raises:
        DiceError: If the assumptions on n rule out one of start, ..., start + k, if `first` is
            empty or has n in it, or if the step takes neither k nor k + 1 arguments, or does not
            take n and branches on a symbol.

    Examples:
        >>> n = sympy.Symbol("n")
        >>> induction(n**2, n, first=0, step=lambda a, n: a + 2 * n + 1)
        <proved: a(n) = n**2 for all n >= 0, if a(0) = 0 and a(n + 1) = 2*n + a(n) + 1.>
        >>> induction(2**n - 1, n, first=(0, 1), step=lambda a, b: 3 * b - 2 * a).status
        'proved'
    """
    if not isinstance(n, sympy.Symbol) or not callable(step):
        raise DiceError(f"n must be a Symbol and step a function, got {brief(n)} and {brief(step)}")
    formula = as_expression(formula)
    terms = _first_terms(first)
    start = whole(start, "start", None)
    places = range(start, start + len(terms) + 1)
    if any(sympy.check_assumptions(place, n) is False for place in places):
        raise DiceError(
            f"the assumptions on {n} rule out {' or '.join(map(str, places))}; change start"
        )
    for place, term in enumerate(terms, start):
        if term.has(n):
            raise DiceError(f"first is the value at {n} = {place}, so it cannot have {n} in it")
    return Induction(formula, n, terms, step, start).verdict()


def _first_terms(first: object) -> Terms:
    if isinstance(first, list):
        raise DiceError(f"first must be one term or a tuple of terms, got the list {brief(first)}")
    if not isinstance(first, tuple):
        return (as_expression(first),)
    if not first:
        raise DiceError("first is an empty tuple; give one term for each that the step takes")
    return tuple(map(as_expression, first))
