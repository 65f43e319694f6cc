"""Check a formula for a sequence against its first terms and its step, by induction.

Let the first d terms from a(start) on be given, and a(n + d) = step(a(n), ..., a(n + d - 1), n).
The number d is the order. Then a(n) = f(n) for all n >= start, if f has those first terms,

    step(f(n), ..., f(n + d - 1), n) = f(n + d)     for n = start + k and every whole k >= 0,

and neither f nor the step has a pole there. The normal form decides the equations.

Besides, the sequence is run, and single steps are tried far out. Either may refute the claim, and
for a step that cannot be read as one formula, that is all the evidence there is.
"""

import itertools
from collections.abc import Iterator
from functools import cache, partial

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
from exactdice.proofs.algebra.expressions import (
    Case,
    as_expression,
    slope_of,
    split_shift,
    variables_of,
)
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.algebra.search import TriedCases, begin_proof, reach_verdict
from exactdice.proofs.algebra.signs import is_nonzero, singular_parts
from exactdice.proofs.algebra.sizes import bits_in, check_expansion, check_factoring
from exactdice.proofs.algebra.special_functions import MOST_FACTORS
from exactdice.proofs.algebra.step_function import (
    IN_A_ROW,
    InductionStep,
    Terms,
    agrees_with_formula,
    compared_places,
    read_with_index,
    run_step,
    takes_index,
    with_index,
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
    """The claim that a(n) = formula from `start` on, given the first terms and the step."""

    def __init__(
        self, formula: Expression, n: Expression, first: Terms, step: InductionStep, start: int
    ) -> None:
        self._formula = formula
        self._n = n
        self._first = first
        self._step = step
        self._start = start
        self._order = len(first)
        self._symbols: Terms = tuple(sympy.Dummy("a") for _ in first)  # for a(n), a(n + 1), ...
        self._takes_index = takes_index(step, self._order)
        self._is_compared = self._takes_index or self._order > 1
        self._rule: Expression | None  # the step as a formula in those symbols and n, if it has one
        if self._takes_index:
            self._rule = read_with_index(step, self._symbols, n, first, start)
            self._indexed_step = step
        else:
            self._rule = as_expression(call_on_symbols(step, *self._symbols))
            self._indexed_step = with_index(step)
        values = [formula, *first]
        if self._rule is not None:
            values.append(self._rule)
        self._values = tuple(values)

    def verdict(self) -> Verdict:
        """Prove the claim for the step as it was read, or try it on the step itself."""
        n = self._n
        doubt = ""
        if self._rule is None:
            doubt = f"The step cannot be read as one formula in {n}, so it was run on integers."
        elif self._is_compared:
            doubt = self._doubt_about_reading(self._rule)
        if doubt:
            self._rule = None
        others = [value.xreplace({n: _K}) for value in self._values]
        proof, divisors = begin_proof(self._statement(), *others, bound=(_K, *self._symbols))
        proof.assume(f"{n} is whole")
        proof.doubt = doubt
        conditions = Conditions(list(self._first), divisors)
        tried = self._try_cases(proof)
        return reach_verdict(proof, conditions, lambda: self._prove(proof, conditions), tried)

    def _statement(self) -> str:
        n = self._n
        taken = {function.name for function in sympy.Tuple(*self._values).atoms(AppliedUndef)}
        name = "a"
        while name in taken:
            name += "'"
        terms = self._named_terms(name)
        if self._rule is not None:
            following = text(self._rule.xreplace(self._given(terms)))
        elif self._takes_index:
            following = f"step({', '.join(map(text, terms))}, {n})"
        else:
            following = f"step({', '.join(map(text, terms))})"
        first = []
        for place, term in enumerate(self._first, self._start):
            first.append(f"{name}({place}) = {text(term)}")
        return (
            f"{name}({n}) = {text(self._formula)} for all {n} >= {self._start}, "
            f"if {', '.join(first)} and {name}({n} + {self._order}) = {following}"
        )

    def _named_terms(self, name: str) -> Terms:
        """Return a(n), a(n + 1), ..., as they are printed."""
        return tuple(sympy.Function(name)(self._n + j) for j in range(self._order))

    def _given(self, terms: Terms) -> Case:
        """Return the case in which the step gets these terms."""
        return dict(zip(self._symbols, terms, strict=True))

    def _cases(self) -> Iterator[Case]:
        """Yield values for the symbols other than n."""
        symbols = set(variables_of(*self._values)) - {self._n, *self._symbols}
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
            for terms, place in self._compared_terms(case, is_first=compared_cases == 0):
                given = self._given(terms)
                is_same = agrees_with_formula(self._indexed_step, rule, n, given, place, case)
                if is_same is False:
                    return self._misreading(rule, terms, place)
                if is_same:
                    is_compared = True
            if is_compared:
                compared_cases += 1
            if compared_cases == _COMPARED_CASES:
                break
        if compared_cases == 0:
            return "The step could not be compared with its formula on any integers."
        return ""

    def _misreading(self, rule: Expression, terms: Terms, place: int) -> str:
        names = self._named_terms("a")
        read = text(rule.xreplace(self._given(names)))
        values = ", ".join(f"{name} = {text(x)}" for name, x in zip(names, terms, strict=True))
        return (
            f"On symbols the step gives {read}, but not on the integers "
            f"{values} and {self._n} = {place}. So it was run on integers."
        )

    def _compared_terms(self, case: Case, *, is_first: bool) -> Iterator[tuple[Terms, int]]:
        """Yield terms with their n: the claimed ones, then small ones that fall, stay or rise."""
        compared = self._places(case)
        if not is_first:  # the long run of n is tried once; of it, later cases get a few
            skipped = range(self._start + _FEW_TERMS, self._start + IN_A_ROW)
            compared = [place for place in compared if place not in skipped]
        term_at = cache(partial(self._compared_term, case))
        for place in compared:
            yield tuple(term_at(place + j) for j in range(self._order)), place
        for small, j in itertools.product(range(-1, 7), range(4)):
            terms = tuple(sympy.Integer(small + (j - 1) * i) for i in range(self._order))
            yield terms, self._start + j

    def _compared_term(self, case: Case, place: int) -> Expression:
        """Return the claimed term, or any where that is too long."""
        term = None
        if place < self._start + _FIRST_TERMS or not self._formula.has(sympy.Sum, sympy.Product):
            term = self._claimed_term(case, place)
        if term is None or term.has(Enclosure):
            return sympy.Integer(place % 7 + 1)
        return term

    def _claimed_term(self, case: Case, place: int) -> Expression | None:
        return value_at(self._formula, {**case, self._n: sympy.Integer(place)})

    def _places(self, case: Case) -> list[int]:
        """Return the n at which a single step is tried."""
        n = self._n
        claimed = self._given(tuple(self._formula.subs(n, n + j) for j in range(self._order)))
        values = tuple(value.xreplace(claimed) for value in self._values)
        if self._is_compared:
            return compared_places(self._step, values, n, self._start, case)
        boundaries = boundary_values(n, values, case)
        return [int(x) for x in boundaries if x.is_Integer and x >= self._start]

    def _prove(self, proof: Proof, conditions: Conditions) -> bool:
        if self._rule is None:
            return False
        n = self._n
        start = self._start
        for place, term in enumerate(self._first, start):
            base_case = write_out(self._formula, {n: sympy.Integer(place)})
            conditions.terms.append(base_case)
            proof.equal(f"It holds for {n} = {place}:", base_case, term)
        terms = tuple(write_out(self._formula, {n: start + _K + j}) for j in range(self._order))
        following = write_out(self._formula, {n: start + _K + self._order})
        rule = write_out(self._rule, {n: start + _K})
        result = write_out(rule, self._given(terms))
        holds = is_zero(result - following) or _is_zero_by_last_terms(result - following)
        places = " and ".join(f"{start + j} + k" for j in range(self._order))
        reason = f"If it holds for {n} = {places}, it does for the next:"
        proof.show(reason, result, "=", following, holds=holds)
        proof.fact(
            f"No step divides by 0, so by induction it holds for every {n}.",
            not _may_have_poles(terms[0]) and _is_step_defined(rule, self._given(terms)),
        )
        if self._is_compared:
            proof.fact("Besides, on plain integers the step agrees with its formula.", True)
        return True

    def _next_term(self, terms: Terms, place: int, case: Case) -> Expression | None:
        """Return the term after these, which begin at a(place); None if undefined or too long."""
        here = {**case, self._n: sympy.Integer(place)}
        if self._rule is None:
            found = run_step(self._indexed_step, terms, place, here)
        else:
            found = value_at(self._rule, {**here, **self._given(terms)})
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
        last: Terms = ()
        for j in range(count):
            place = self._start + j
            if j < self._order:
                term = value_at(self._first[j], case)
            else:
                term = self._next_term(last, place - self._order, case)
            if term is None:
                return
            here = {**case, self._n: sympy.Integer(place)}
            yield here, holds_at(term, self._formula, here)
            last = (*last, term)[-self._order :]

    def _try_cases(self, proof: Proof) -> TriedCases:
        for rank, case in enumerate(self._cases()):
            count = _FEW_TERMS
            if rank < 4 or rank % 8 == 0:  # a long run costs too much to make for every case
                count = _FIRST_TERMS
            yield from self._try_terms(case, count + self._order - 1)
        for case in itertools.islice(self._cases(), _COMPARED_CASES):
            place = self._broken_step(case)
            if place is None:
                continue
            proof.refusal = self._refusal(place)
            if place - self._start < _MOST_TERMS:
                yield from self._try_terms(case, place - self._start + self._order + 1)
            return

    def _refusal(self, place: int) -> str:
        places = " or ".join(f"for {self._n} = {place + j}" for j in range(self._order + 1))
        way = "from the one to the other"
        if self._order > 1:
            way = "from the others to the last"
        return f"It is false {places}: the step does not take the formula {way}."

    def _broken_step(self, case: Case) -> int | None:
        """Return an n at which the step does not take the formula to its next value."""
        term_at = cache(partial(self._claimed_term, case))
        for place in self._places(case):
            # Nothing bounds the work of a step that has no formula. It may loop n times.
            if self._rule is None and place - self._start > _FARTHEST_RUN:
                break
            terms = [term_at(place + j) for j in range(self._order)]
            exact = tuple(x for x in terms if x is not None and not x.has(Enclosure))
            if len(exact) < self._order:
                continue
            found = self._next_term(exact, place, case)
            claimed = term_at(place + self._order)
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


def _is_step_defined(rule: Expression, terms: Case) -> bool:
    """Each divisor of the step is looked at with the formula in it, before anything cancels."""
    for part in singular_parts(rule, [_K, *terms]):
        if not part.is_Pow:
            return False
        divisor = write_out(part.base, terms)
        check_factoring(divisor)
        if not is_nonzero(sympy.factor(divisor)):
            return False
    return True


def _is_zero_by_last_terms(difference: Expression) -> bool:
    """Tell whether it is 0 once sums that differ only in their last terms have given those up."""
    by_kind: dict[tuple[Expression, ...], dict[int, Expression]] = {}
    for series in difference.atoms(sympy.Sum):
        index, low, high = series.limits[0]
        if len(series.limits) == 1 and _is_rising(high):
            rest, shift = split_shift(high)
            by_kind.setdefault((series.function, index, low, rest), {})[shift] = series
    shortened = {}
    for (term, index, _, rest), by_shift in by_kind.items():
        lowest = min(by_shift)
        for shift, series in by_shift.items():
            if 0 < shift - lowest <= MOST_FACTORS:
                last = [write_out(term, {index: rest + j + 1}) for j in range(lowest, shift)]
                shortened[series] = by_shift[lowest] + sympy.Add(*last)
    return bool(shortened) and is_zero(difference.xreplace(shortened))


def _is_rising(limit: Expression) -> bool:
    """A falling limit may reverse the range, and reach terms that were not searched for poles."""
    slope = slope_of(limit, _K)
    return slope is not None and bool(limit.is_integer and slope.is_positive)
