"""From a user's claim to its verdict: seek a proof, a witness for it, and a counterexample."""

import itertools
from collections.abc import Callable, Iterator

import sympy

from exactdice.arith.types import Exact
from exactdice.proofs.algebra.assumptions import Conditions, witness
from exactdice.proofs.algebra.budget import NO_ANSWER, within
from exactdice.proofs.algebra.expressions import Case
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.algebra.signs import is_nonzero
from exactdice.proofs.verdict import Step, Verdict

Trials = Iterator[tuple[Case, bool | None]]

# Seconds, after which no further step is begun.
_PROVING = 25
_TRYING = 10
_CONFIRMING = 2
_FIRST_CASES = 12
_SHOWN_CASES = 12


def started(statement: str, *values: Exact, but: Exact = None) -> tuple[Proof, list[Exact]]:
    """Return a proof with the assumptions of the values, and the divisors that are not 0."""
    proof = Proof(f"{statement}.")
    symbols = set().union(*(value.free_symbols for value in values)) - {but}
    for symbol in sorted(symbols, key=str):
        words = [
            ("" if holds else "not ") + name.replace("integer", "whole")
            for name, holds in sorted(stated_of(symbol).items())
            if (name, holds) != ("commutative", True)
        ]
        if words:
            proof.assume(
                f"{symbol} is {' and '.join(words).replace('whole', 'whole (an integer)')}"
            )
    divisors = []
    for divisor in sorted({x for value in values for x in _divisors(value)}, key=text):
        if divisor.free_symbols and divisor.free_symbols <= symbols and _may_be_zero(divisor):
            proof.assume(f"{text(divisor)} != 0")
            divisors.append(divisor)
    proof.assume("every term is defined")
    return proof, divisors


def stated_of(symbol: Exact) -> dict[str, bool]:
    """Return the assumptions that a symbol was made with."""
    return dict(getattr(symbol, "_assumptions_orig", symbol.assumptions0))


def _divisors(value: Exact) -> Iterator[Exact]:
    """A divisor in one branch of a Piecewise may be 0 where another branch is taken."""
    if value.is_Pow and value.exp.is_negative:
        yield value.base
    if not isinstance(value, sympy.Piecewise):
        for argument in value.args:
            yield from _divisors(argument)


def _may_be_zero(divisor: Exact) -> bool:
    return not within(_CONFIRMING, lambda: is_nonzero(divisor))


def concluded(
    proof: Proof,
    conditions: Conditions,
    prove: Callable[[], bool],
    tried: Trials,
    names: Case | None = None,
) -> Verdict:
    """Look for a counterexample, even after a proof. Without a proof, cases give "checked"."""

    def attempt() -> bool:
        try:
            if not (prove() and proof.verdict()):
                return False
            if witness(conditions) is None:
                proof.doubt = "No values were found that meet all the assumptions together."
                return False
        except NO_ANSWER:
            return False  # sympy gave up, which is no proof
        return True

    passed: list[Case] = []

    def search(count: int | None = None) -> Case | None:
        for case, holds in itertools.islice(tried, count):
            if holds is False:
                return case
            if holds:
                passed.append(case)
        return None

    # Most false claims fail at once, and the search for their proof would be long.
    is_proved = None
    case = within(_TRYING, lambda: search(_FIRST_CASES))
    if case is None:
        is_proved = within(_PROVING, attempt)
        if is_proved:
            case = within(_CONFIRMING, search)
        else:
            proof.steps = []
            proof.theorems = []
            case = within(_TRYING, search)
    if case is not None:
        proof.steps = []
        proof.theorems = []
        if case:
            proof.fact(f"It is false for {_shown(case)}.", False)
        else:
            proof.fact("It is false.", False)
        return proof.verdict({(names or {}).get(x, x): value for x, value in case.items()})
    if proof.refusal:
        proof.steps = []
        proof.fact(proof.refusal, False)
    elif not is_proved:
        _without_proof(proof, passed)
    return proof.verdict()


def _without_proof(proof: Proof, passed: list[Case]) -> None:
    reason = proof.doubt or "No proof was found."
    if not passed:
        proof.is_unsettled = True
        proof.fact(f"{reason} No case could be worked out.", False)
        return
    where = "to 60 digits"
    if passed[0]:
        shown = ", ".join(f"({_shown(case)})" for case in passed[:_SHOWN_CASES])
        where = f"in the {len(passed)} cases that were tried, such as {shown}"
    proof.steps = [Step(f"{reason} It holds {where}.", holds=True, is_general=False)]


def _shown(case: Case) -> str:
    return ", ".join(f"{x} = {text(value)}" for x, value in case.items())
