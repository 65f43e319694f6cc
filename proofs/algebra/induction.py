"""Check a formula for a sequence against its first term and its step, by induction.

Let a(start) = first and a(n + 1) = step(a(n), n). Then a(n) = f(n) for all n >= start, if

    f(start) = first,     step(f(start + k), start + k) = f(start + k + 1) for every whole k >= 0,

and neither f nor the step has a pole there. The normal form decides both equations.

Besides, the sequence is run, and single steps are tried far out. Either may refute the claim, and
for a step that cannot be read as one formula, that is all the evidence there is.
"""

import itertools
from collections.abc import Iterator

import sympy
from sympy.core.function import AppliedUndef

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.assumptions import Conditions
from exactdice.proofs.algebra.balls import Enclosure, is_zero_at
from exactdice.proofs.algebra.boundaries import boundary_values
from exactdice.proofs.algebra.branch_detection import call_on_symbols
from exactdice.proofs.algebra.budget import NO_ANSWER, within
from exactdice.proofs.algebra.counterexamples import cases
from exactdice.proofs.algebra.evaluation import holds_at, value_at
from exactdice.proofs.algebra.expressions import Case, as_expression, variables_of
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.algebra.search import TriedCases, begin_proof, reach_verdict
from exactdice.proofs.algebra.signs import is_nonzero, singular_parts
from exactdice.proofs.algebra.sizes import bits_in, check_expansion, check_factoring
from exactdice.proofs.algebra.step_function import (
    IN_A_ROW,
    TERM,
    InductionStep,
    agrees_with_formula,
    compared_places,
    read_with_index,
    run_step,
    takes_index,
)
from exactdice.proofs.algebra.substitution import write_out
from exactdice.proofs.verdict import Verdict

_COMPARING = 25  # seconds
_MOST_CASES = 40  # for the other symbols
_COMPARED_CASES = 3
_FIRST_TERMS = 64
_FEW_TERMS = 8
_MOST_TERMS = 20_000
_FARTHEST_RUN = 2_000_000
_TERM_OPERATIONS = 300
_TERM_BITS = 100_000

# What is assumed of n must not help the step, which has to hold from `start` on.
_K = sympy.Dummy("k", integer=True, nonnegative=True)


class Induction:
    """The claim that a(n) = formula from `start` on, if a(start) = first and the step holds."""

    def __init__(
        self, formula: Expression, n: Expression, first: Expression, step: InductionStep, start: int
    ) -> None:
        self._formula = formula
        self._n = n
        self._first = first
        self._step = step
        self._start = start
        self._takes_index = takes_index(step)
        self._rule: Expression | None  # the step as a formula in TERM and n, if it has one
        if self._takes_index:
            self._rule = read_with_index(step, n, first, start)
        else:
            self._rule = as_expression(call_on_symbols(step, TERM))
        values = [formula, first]
        if self._rule is not None:
            values.append(self._rule)
        self._values = tuple(values)

    def verdict(self) -> Verdict:
        """Prove the claim for the step as it was read, or try it on the step itself."""
        n = self._n
        doubt = ""
        if self._rule is None:
            doubt = f"The step cannot be read as one formula in {n}, so it was run on integers."
        elif self._takes_index:
            doubt = self._doubt_about_reading(self._rule)
        if doubt:
            self._rule = None
        others = [value.xreplace({n: _K, TERM: _K}) for value in self._values]
        proof, divisors = begin_proof(self._statement(), *others, bound=_K)
        proof.assume(f"{n} is whole")
        proof.doubt = doubt
        conditions = Conditions([self._first], divisors)
        tried = self._try_cases(proof)
        return reach_verdict(proof, conditions, lambda: self._prove(proof, conditions), tried)

    def _statement(self) -> str:
        n = self._n
        taken = {function.name for function in sympy.Tuple(*self._values).atoms(AppliedUndef)}
        name = "a"
        while name in taken:
            name += "'"
        following = f"step({name}({n}), {n})"
        if self._rule is not None:
            following = text(self._rule.xreplace({TERM: sympy.Function(name)(n)}))
        return (
            f"{name}({n}) = {text(self._formula)} for all {n} >= {self._start}, "
            f"if {name}({self._start}) = {text(self._first)} and {name}({n} + 1) = {following}"
        )

    def _cases(self) -> Iterator[Case]:
        """Yield values for the symbols other than n."""
        symbols = set(variables_of(*self._values)) - {self._n, TERM}
        parts = set()  # those without n have boundaries of their own
        for value in self._values:
            for part in sympy.preorder_traversal(value):
                if isinstance(part, sympy.Expr | sympy.Rel) and part.free_symbols <= symbols:
                    parts.add(part)
        return itertools.islice(cases(*symbols, *parts), _MOST_CASES)

    def _doubt_about_reading(self, rule: Expression) -> str:
        """Compare the step with its formula on integers. Return "" if they agree throughout."""
        doubt = within(_COMPARING, lambda: self._compare(rule))
        if doubt is None:
            return "The step could not be compared with its formula in time."
        return doubt

    def _compare(self, rule: Expression) -> str:
        n = self._n
        compared_cases = 0
        for case in self._cases():
            is_compared = False
            for term, place in self._compared_terms(case, is_first=compared_cases == 0):
                is_same = agrees_with_formula(self._step, rule, n, term, place, case)
                if is_same is False:
                    read = text(rule.xreplace({TERM: sympy.Function("a")(n)}))
                    return (
                        f"On symbols the step gives {read}, but not on the integers "
                        f"a({n}) = {text(term)} and {n} = {place}. So it was run on integers."
                    )
                if is_same:
                    is_compared = True
            if is_compared:
                compared_cases += 1
            if compared_cases == _COMPARED_CASES:
                break
        if compared_cases == 0:
            return "The step could not be compared with its formula on any integers."
        return ""

    def _compared_terms(self, case: Case, *, is_first: bool) -> Iterator[tuple[Expression, int]]:
        """Yield (a(n), n): the claimed terms, or any where those are too long; then small ones."""
        has_sums = self._formula.has(sympy.Sum, sympy.Product)
        compared = self._places(case)
        if not is_first:  # the long run of n is tried once; of it, later cases get a few
            skipped = range(self._start + _FEW_TERMS, self._start + IN_A_ROW)
            compared = [place for place in compared if place not in skipped]
        for place in compared:
            term = None
            if place < self._start + _FIRST_TERMS or not has_sums:
                term = value_at(self._formula, {**case, self._n: sympy.Integer(place)})
            if term is None or term.has(Enclosure):
                term = sympy.Integer(place % 7 + 1)
            yield term, place
        for small, j in itertools.product(range(-1, 7), range(4)):
            yield sympy.Integer(small), self._start + j

    def _places(self, case: Case) -> list[int]:
        """Return the n at which a single step is tried."""
        values = tuple(value.xreplace({TERM: self._formula}) for value in self._values)
        if self._takes_index:
            return compared_places(self._step, values, self._n, self._start, case)
        boundaries = boundary_values(self._n, values, case)
        return [int(x) for x in boundaries if x.is_Integer and x >= self._start]

    def _prove(self, proof: Proof, conditions: Conditions) -> bool:
        if self._rule is None:
            return False
        n = self._n
        start = self._start
        current = write_out(self._formula, {n: start + _K})
        following = write_out(self._formula, {n: start + _K + 1})
        rule = write_out(self._rule, {n: start + _K})
        base_case = write_out(self._formula, {n: sympy.Integer(start)})
        conditions.terms.append(base_case)
        proof.equal(f"It holds for {n} = {start}:", base_case, self._first)
        result = write_out(rule, {TERM: current})
        holds = is_zero(result - following) or _are_equal_by_last_terms(result, following)
        reason = f"If it holds for {n} = {start} + k, it does for the next:"
        proof.show(reason, result, "=", following, holds=holds)
        proof.fact(
            f"No step divides by 0, so by induction it holds for every {n}.",
            not _may_have_poles(current) and _is_step_defined(rule, current),
        )
        if self._takes_index:
            proof.fact("Besides, on plain integers the step agrees with its formula.", True)
        return True

    def _next_term(self, term: Expression, place: int, case: Case) -> Expression | None:
        """Return a(place + 1), or None if it is undefined or too long."""
        here = {**case, self._n: sympy.Integer(place)}
        if self._rule is None:
            found = run_step(self._step, term, place, here)
        else:
            found = value_at(self._rule, {**here, TERM: term})
        if found is None or bits_in(found) > _TERM_BITS:
            return None
        if found.is_Rational:
            return found
        try:
            check_expansion(found)
        except NO_ANSWER:
            return None
        found = sympy.expand(found)
        if sympy.count_ops(found) > _TERM_OPERATIONS:
            return None
        return found

    def _try_terms(self, case: Case, count: int) -> TriedCases:
        """Run the sequence, and hold each of its terms against the formula."""
        term = value_at(self._first, case)
        for place in range(self._start, self._start + count):
            if term is None:
                return
            here = {**case, self._n: sympy.Integer(place)}
            yield here, holds_at(term, self._formula, here)
            term = self._next_term(term, place, case)

    def _try_cases(self, proof: Proof) -> TriedCases:
        for rank, case in enumerate(self._cases()):
            if rank < 4 or rank % 8 == 0:  # a long run costs too much to make for every case
                yield from self._try_terms(case, _FIRST_TERMS)
            else:
                yield from self._try_terms(case, _FEW_TERMS)
        for case in itertools.islice(self._cases(), _COMPARED_CASES):
            place = self._broken_step(case)
            if place is None:
                continue
            proof.refusal = (
                f"It is false for {self._n} = {place} or for {self._n} = {place + 1}: "
                "the step does not take the formula from the one to the other."
            )
            if place - self._start < _MOST_TERMS:
                yield from self._try_terms(case, place - self._start + 2)
            return

    def _broken_step(self, case: Case) -> int | None:
        """Return an n at which the step does not take the formula to its next value."""
        for place in self._places(case):
            # Nothing bounds the work of a step that has no formula. It may loop n times.
            if self._rule is None and place - self._start > _FARTHEST_RUN:
                break
            term = value_at(self._formula, {**case, self._n: sympy.Integer(place)})
            if term is None or term.has(Enclosure):
                continue
            found = self._next_term(term, place, case)
            claimed = value_at(self._formula, {**case, self._n: sympy.Integer(place + 1)})
            if found is not None and claimed is not None and is_zero_at(found - claimed) is False:
                return place
        return None


def _may_have_poles(formula: Expression) -> bool:
    """A finite sum is no obstacle by itself, but one of its terms may divide by 0."""
    if any(not isinstance(part, sympy.Sum) for part in singular_parts(formula, [_K])):
        return True
    for series in formula.atoms(sympy.Sum):
        offsets = []
        term = series.function
        for index, low, _ in series.limits:
            offset = sympy.Dummy(integer=True, nonnegative=True)
            offsets.append(offset)
            term = write_out(term, {index: low + offset})
        if any(part.is_Pow for part in singular_parts(term, offsets)):
            return True
    return False


def _is_step_defined(rule: Expression, current: Expression) -> bool:
    """Each divisor of the step is looked at with the formula in it, before anything cancels."""
    for part in singular_parts(rule, [_K, TERM]):
        if not part.is_Pow:
            return False
        divisor = write_out(part.base, {TERM: current})
        check_factoring(divisor)
        if not is_nonzero(sympy.factor(divisor)):
            return False
    return True


def _are_equal_by_last_terms(result: Expression, following: Expression) -> bool:
    """Tell whether they are equal once each sum of `following` has given up its last term."""
    shortened = {}
    for series in following.atoms(sympy.Sum):
        if len(series.limits) > 1:
            continue
        index, low, high = series.limits[0]
        term = series.function
        if high.is_integer and not term.has(*high.free_symbols):
            shortened[series] = sympy.Sum(term, (index, low, high - 1)) + term.subs(index, high)
    if not shortened:
        return False
    return is_zero(result - following.xreplace(shortened))
