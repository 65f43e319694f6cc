"""Write states, conditions and moves, in plain text and in LaTeX."""

from typing import NamedTuple

import sympy

from exactdice.arith.types import Expression
from exactdice.display import escaped
from exactdice.formulas.families.inequalities import Conditions, implies, without_redundant
from exactdice.formulas.families.modes import Place
from exactdice.formulas.families.reading import Arrival, Case, Move
from exactdice.proofs.solutions.names import name_text


class Line(NamedTuple):
    """The same in two scripts."""

    text: str
    latex: str


def line_of(formula: Expression) -> Line:
    """Return a formula."""
    return Line(str(formula), sympy.latex(formula))


def joined(separator: str, lines: list[Line]) -> Line:
    """Return lines with one of our own signs or words between them."""
    in_latex = {" <= ": r" \leq ", " and ": r" \text{ and } "}.get(separator, separator)
    return Line(
        separator.join(line.text for line in lines), in_latex.join(line.latex for line in lines)
    )


def state_line(place: Place, *, has_brackets: bool = True) -> Line:
    """Return a state. As an argument of a function, a tuple needs no brackets of its own."""
    return _member_line(place.mode.state(place.forms), has_brackets=has_brackets)


def _member_line(member: object, *, has_brackets: bool = True) -> Line:
    if isinstance(member, sympy.Expr):
        return line_of(member)
    if not isinstance(member, tuple):
        return Line(name_text(member), rf"\text{{{escaped(name_text(member))}}}")
    inside = joined(", ", list(map(_member_line, member)))
    if not has_brackets:
        return inside
    return Line(f"({inside.text})", f"({inside.latex})")


def conditions_line(conditions: Conditions, given: Conditions = ()) -> Line:
    """Return the conditions that do not follow from the given ones, as in "s + 1 = n"."""
    lines = []
    known = given
    for form in without_redundant(conditions, given):
        if implies(known, form):
            continue
        terms = sympy.Add.make_args(form)
        larger = sympy.Add(*(term for term in terms if not term.could_extract_minus_sign()))
        sides = [line_of(larger - form), line_of(larger)]
        known += (form,)
        if implies((*given, *conditions), -form):
            known += (-form,)
            sides.sort(key=lambda side: side.text.isdigit())
            lines.append(joined(" = ", sides))
        else:
            lines.append(joined(" <= ", sides))
    return joined(" and ", lines)


def conditions_text(case: Case) -> str:
    """Return what sets a case apart."""
    return conditions_line(case.own, case.domain).text


def case_text(case: Case, has_outcome: bool) -> str:
    """Return a case of the rule as a clause."""
    total = case.total_weight()
    moves = ", ".join(_move_text(move, total, has_outcome) for move in case.moves)
    if case.place is None:
        source = "at first"
    else:
        source = f"from {state_line(case.place).text}"
    if case.own:
        source += f", if {conditions_text(case)}"
    if case.sides is not None:
        source += f", with a face f from 1 to {case.sides}"
    return f"{source}: {moves}"


def _move_text(move: Move, total: Expression, has_outcome: bool) -> str:
    arrival = _arrival_text(move.arrival, has_outcome)
    if move.faces is not None:
        first, last = move.faces
        if first == last:
            return f"{arrival} for f = {first}"
        return f"{arrival} for f = {first} to {last}"
    chance = sympy.cancel(move.weight / total)
    if chance == 1:
        return arrival
    return f"{arrival} with chance {chance}"


def _arrival_text(arrival: Arrival, has_outcome: bool) -> str:
    if isinstance(arrival, Place):
        return state_line(arrival).text
    if not has_outcome:
        return "Stop"
    if arrival.is_wanted:
        return "Stop(the outcome)"
    return "Stop(another outcome)"
