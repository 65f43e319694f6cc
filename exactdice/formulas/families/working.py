"""The verdict of a proof, as a student would write it."""

from collections.abc import Iterator, Sequence

import sympy

from exactdice.arith.types import Expression
from exactdice.formulas.families.modes import N, Place
from exactdice.formulas.families.proof import Proof
from exactdice.formulas.families.quantities import CHANCE, MEAN, Quantity, worth
from exactdice.formulas.families.reading import FACE, Arrival, Case
from exactdice.formulas.families.writing import (
    Line,
    case_text,
    conditions_line,
    conditions_text,
    joined,
    line_of,
    state_line,
)
from exactdice.formulas.result import Claim
from exactdice.proofs.verdict import Step, Verdict


def verdict_of(proof: Proof, claim: Claim, subject: str) -> Verdict:
    """Return the working. The claim may start before the proof, at games that were solved."""
    has_outcome = proof.quantity is CHANCE
    rule = [case_text(case, has_outcome) for case in [*proof.starts, *proof.cases]]
    assumptions = "the rule is as it was read on symbols:\n    " + ";\n    ".join(rule)
    steps = [
        _step(
            "The rule was read by running it on symbols. It gives the same moves on plain "
            f"integers, at {proof.compared} points on, beside and far from each boundary."
        ),
        _domain_step(proof),
    ]
    if proof.rank is not None:
        steps.append(_rank_step(proof.rank))
    for quantity in proof.functions:
        steps += _steps_for(proof, quantity)
    for n in range(claim.least["n"], proof.least):
        steps.append(_step(f"The game for n = {n} was solved by itself, and has this value too."))
    theorems = ["first-step analysis (the law of total expectation, for the first roll)"]
    if proof.quantity not in (MEAN, CHANCE):
        theorems.append("the law of total variance")
    statement = f"{subject} is {claim.text()}."
    return Verdict(
        statement, assumptions, tuple(steps), None, tuple(theorems), claim.latex(subject)
    )


def _step(reason: str, lines: Sequence[Line] = ()) -> Step:
    text = "\n".join(line.text for line in lines)
    latex = "\n".join(line.latex for line in lines)
    return Step(reason, holds=True, formula=text, latex=latex, is_plain=True)


def _rank_step(rank: Expression) -> Step:
    if rank == 0:
        return _step("Every play ends, since each roll may stop it.")
    change = f"lower {rank}"
    if rank.could_extract_minus_sign():
        change = f"raise {-rank}"
    return _step(f"Every play ends, since each roll may stop it or {change}, which is bounded.")


def _domain_step(proof: Proof) -> Step:
    lines = []
    for mode, domain in proof.domains.items():
        state = state_line(Place(mode, mode.variables))
        conditions = conditions_line(domain, (N - proof.least,))
        if conditions.text:
            state = joined(": ", [state, conditions])
        lines.append(state)
    reason = (
        f"For each n >= {proof.least}, these states are finitely many. The start is among them, "
        "and no move leaves them, except to a Stop:"
    )
    return _step(reason, lines)


def _steps_for(proof: Proof, quantity: Quantity) -> Iterator[Step]:
    lines = []
    for mode in proof.domains:
        place = Place(mode, mode.variables)
        lines.append(joined(" = ", [_name(quantity, place), line_of(proof.value(quantity, place))]))
    yield _step(f"This is defined in all of them. We show that it is the {quantity.words}:", lines)
    for case in proof.cases:
        opening = "The"
        if case.own:
            opening = f"If {conditions_text(case)}, the"
        reason = f"{opening} equation of the first roll holds identically:"
        yield _step(reason, _equations(proof, quantity, case))
    if quantity is MEAN:
        reason = (
            "So every play ends, for in a set that is never left, the least m would be at least "
            "1 more than itself. Then the equations have no other solution."
        )
    else:
        reason = "Since every play ends, the equations have no other solution."
    result = joined(" = ", [_name(quantity, None), line_of(proof.value(quantity, None))])
    yield _step(f"{reason} At the start:", [result])


def _name(quantity: Quantity, place: Place | None) -> Line:
    if place is None:
        return Line(quantity.letter, quantity.letter)
    state = state_line(place, has_brackets=False)
    return Line(f"{quantity.letter}({state.text})", f"{quantity.letter}({state.latex})")


def _equations(proof: Proof, quantity: Quantity, case: Case) -> list[Line]:
    """Return the equation of a case in the names of the values, and then in their formulas."""
    in_latex: dict[Expression, str] = {}

    def stand_in(line: Line) -> Expression:
        symbol = sympy.Symbol(line.text)
        in_latex[symbol] = line.latex
        return symbol

    def by_name(asked: Quantity, place: Place | None) -> Expression:
        return stand_in(_name(asked, place))

    def by_formula(asked: Quantity, place: Place | None) -> Expression:
        return stand_in(_in_brackets(line_of(proof.value(asked, place)), "[", "]"))

    lines = []
    for values in (by_name, by_formula):
        terms = []
        for move in case.moves:
            term = worth(quantity, values, case.place, move.arrival)
            weight = move.total_weight()
            if move.faces is not None and _depends_on_face(move.arrival):
                term = sympy.Sum(term, (FACE, *move.faces))
                weight = move.weight
            if term != 0:
                terms.append(_times(sympy.cancel(weight / case.total_weight()), term, in_latex))
        left = _written(values(quantity, case.place), in_latex)
        lines.append(joined(" = ", [left, joined(" + ", terms or [line_of(sympy.S.Zero)])]))
    return lines


def _in_brackets(line: Line, left: str, right: str) -> Line:
    return Line(f"{left}{line.text}{right}", rf"\left{left}{line.latex}\right{right}")


def _depends_on_face(arrival: Arrival) -> bool:
    return isinstance(arrival, Place) and any(form.has(FACE) for form in arrival.forms)


def _written(formula: Expression, in_latex: dict[Expression, str]) -> Line:
    return Line(str(formula), sympy.latex(formula, symbol_names=in_latex))


def _times(chance: Expression, term: Expression, in_latex: dict[Expression, str]) -> Line:
    """Return a chance before a term, as in "1/2 (m(s + 1) + 1)"."""
    written = _written(term, in_latex)
    if chance == 1:
        return written
    if term.is_Add:
        written = _in_brackets(written, "(", ")")
    first = line_of(sympy.together(chance))
    if term == 1:
        return first
    return joined(" ", [first, written])
