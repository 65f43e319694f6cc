"""From a user's claim to its verdict: seek a proof, a witness for it, and a counterexample.

    What is found                                     The verdict
    A case in which the claim is false                failed, with that counterexample
    A proof, and values that meet its assumptions     proved
    No proof, but cases in which it holds             checked
    No proof, and no case that can be worked out      failed, and not settled

Cases are tried even after a proof, so a fault in the algebra need not become a wrong verdict.
"""

import itertools
from collections.abc import Callable, Collection, Iterator
from typing import TypeAlias

import sympy

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.assumptions import Conditions, find_witness
from exactdice.proofs.algebra.budget import NO_ANSWER, within
from exactdice.proofs.algebra.expressions import Case, symbols_in
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.algebra.signs import is_nonzero
from exactdice.proofs.verdict import Step, Verdict

# Cases, each with whether the claim holds in it; None if that cannot be told.
TriedCases: TypeAlias = Iterator[tuple[Case, bool | None]]

# Seconds, after which no further step is begun.
_PROVING = 25
_TRYING = 10
_CONFIRMING = 2

_FIRST_CASES = 12
_SHOWN_CASES = 12


def begin_proof(
    statement: str, *values: Expression, bound: Collection[Expression] = ()
) -> tuple[Proof, list[Expression]]:
    """Return a proof with the assumptions of the values, and the divisors that it takes as not 0.

    Nothing is assumed of the `bound` symbols.
    """
    proof = Proof(f"{statement}.")
    symbols = symbols_in(*values) - set(bound)
    for symbol in sorted(symbols, key=str):
        properties = _properties_of(symbol)
        if properties:
            proof.assume(f"{symbol} is {' and '.join(properties)}")
    divisors: set[Expression] = set()
    for value in values:
        divisors.update(_divisors(value))
    assumed = []
    for divisor in sorted(divisors, key=text):
        if divisor.free_symbols and divisor.free_symbols <= symbols and _may_be_zero(divisor):
            proof.assume(f"{text(divisor)} != 0")
            assumed.append(divisor)
    proof.assume("every term is defined")
    return proof, assumed


def stated_assumptions(symbol: Expression) -> dict[str, bool]:
    """Return the assumptions that a symbol was made with, and not all that follow from them."""
    return dict(getattr(symbol, "_assumptions_orig", symbol.assumptions0))


def _properties_of(symbol: Expression) -> list[str]:
    properties = []
    for name, holds in sorted(stated_assumptions(symbol).items()):
        words = name.replace("integer", "whole (an integer)")
        if not holds:
            properties.append(f"not {words}")
        elif name != "commutative":
            properties.append(words)
    return properties


def _divisors(value: Expression) -> Iterator[Expression]:
    """A divisor in one branch of a Piecewise may be 0 where another branch is taken."""
    if value.is_Pow and value.exp.is_negative:
        yield value.base
    if not isinstance(value, sympy.Piecewise):
        for argument in value.args:
            yield from _divisors(argument)


def _may_be_zero(divisor: Expression) -> bool:
    return not within(_CONFIRMING, lambda: is_nonzero(divisor))


def reach_verdict(
    proof: Proof,
    conditions: Conditions,
    prove: Callable[[], bool],
    tried: TriedCases,
    user_symbols: Case | None = None,
) -> Verdict:
    """Return the verdict on a claim.

    `prove` adds the steps to the proof, and tells whether they are complete. `user_symbols` gives
    the user's own symbol for each that stands in for one.
    """
    passed: list[Case] = []
    is_proved = None
    # Most false claims fail at once, and the search for their proof would be long.
    counterexample = _find_counterexample(itertools.islice(tried, _FIRST_CASES), passed, _TRYING)
    if counterexample is None:
        is_proved = within(_PROVING, lambda: _is_proved(proof, conditions, prove))
        if is_proved:
            counterexample = _find_counterexample(tried, passed, _CONFIRMING)
        else:
            proof.discard_steps()
            counterexample = _find_counterexample(tried, passed, _TRYING)
    if counterexample is not None:
        return _refute(proof, counterexample, user_symbols or {})
    if proof.refusal:
        proof.steps = []
        proof.fact(proof.refusal, False)
    elif not is_proved:
        _report_cases(proof, passed)
    return proof.verdict()


def _is_proved(proof: Proof, conditions: Conditions, prove: Callable[[], bool]) -> bool:
    try:
        if not prove() or not proof.verdict():
            return False
        if find_witness(conditions) is None:
            proof.doubt = "No values were found that meet all the assumptions together."
            return False
    except NO_ANSWER:
        return False  # sympy gave up, which is no proof
    return True


def _find_counterexample(tried: TriedCases, passed: list[Case], seconds: float) -> Case | None:
    """Return the next case in which the claim is false. Those in which it holds join `passed`."""

    def search() -> Case | None:
        for case, holds in tried:
            if holds is False:
                return case
            if holds:
                passed.append(case)
        return None

    return within(seconds, search)


def _refute(proof: Proof, counterexample: Case, user_symbols: Case) -> Verdict:
    proof.discard_steps()
    if counterexample:
        proof.fact(f"It is false for {_case_text(counterexample)}.", False)
    else:
        proof.fact("It is false.", False)
    return proof.verdict({user_symbols.get(x, x): value for x, value in counterexample.items()})


def _report_cases(proof: Proof, passed: list[Case]) -> None:
    """Say how far a claim holds that was neither proved nor refuted."""
    reason = proof.doubt or "No proof was found."
    if not passed:
        proof.is_unsettled = True
        proof.fact(f"{reason} No case could be worked out.", False)
        return
    where = "to 60 digits"
    if passed[0]:  # a claim without symbols has only the empty case
        shown = ", ".join(f"({_case_text(case)})" for case in passed[:_SHOWN_CASES])
        where = f"in the {len(passed)} cases that were tried, such as {shown}"
    proof.steps = [Step(f"{reason} It holds {where}.", holds=True, is_general=False)]


def _case_text(case: Case) -> str:
    return ", ".join(f"{x} = {text(value)}" for x, value in case.items())
