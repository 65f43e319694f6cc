"""Write down equations and claims, each as text and as LaTeX."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import sympy

from exactdice.arith.convert import is_sympy, public, to_sympy
from exactdice.arith.inputs import infinity
from exactdice.arith.text import brief
from exactdice.arith.types import Exact, Expression, Rational
from exactdice.display import escaped
from exactdice.proofs.algebra.expressions import as_expression
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.verdict import Step, Verdict
from exactdice.reals import Real, readable

ExactOrInfinite: TypeAlias = Exact | float

SHOWN = 12  # equations, or terms of one
_STATED = 4  # claims in a statement
_LONG_BITS = 270  # a longer fraction shows as its first digits


class Printed(NamedTuple):
    """A piece of a formula, in both forms."""

    plain: str
    latex: str


class ValueClaim(NamedTuple):
    """What is claimed of one answer, and what is proved."""

    claimed: ExactOrInfinite
    proved: ExactOrInfinite


def claimed_value(value: object) -> ExactOrInfinite:
    """Read a value that a user claims."""
    infinite = infinity(value)
    if infinite is not None:
        return infinite
    return as_expression(value)


def is_same(claimed: ExactOrInfinite, found: ExactOrInfinite) -> bool:
    """Tell whether two numbers, infinities or expressions are equal."""
    if isinstance(claimed, float) or isinstance(found, float):
        return bool(claimed == found)
    if not is_sympy(claimed) and not is_sympy(found):
        return bool(public(claimed) == public(found))
    return is_zero(to_sympy(claimed) - to_sympy(found))


def number_text(value: ExactOrInfinite) -> Printed:
    """Return a number or an expression."""
    if isinstance(value, float):
        if value > 0:
            return Printed(str(value), sympy.latex(sympy.oo))
        return Printed(str(value), sympy.latex(-sympy.oo))
    if not isinstance(value, sympy.Expr):
        bits = max(value.numerator.bit_length(), value.denominator.bit_length())
        if bits > _LONG_BITS:
            return words_text(readable(Real(value), 15))
    expression = to_sympy(value)
    return Printed(text(expression), text(expression, sympy.latex))


def words_text(words: str) -> Printed:
    """Return words that are no mathematics."""
    return Printed(words, rf"\mbox{{{escaped(words)}}}")


def unknown_text(letter: str, state: object) -> Printed:
    """Return the unknown of a state, such as m(3). A tuple needs no second pair of brackets."""
    name = brief(state)
    if isinstance(state, tuple):
        name = name[1:-1]
    return Printed(f"{letter}({name})", f"{letter}({words_text(name).latex})")


def bracketed(term: Printed) -> Printed:
    """Return (term)."""
    return Printed(f"({term.plain})", rf"\left({term.latex}\right)")


def joined(separator: str, terms: Sequence[Printed]) -> Printed:
    """Return the terms with a separator between them."""
    plain = separator.join(term.plain for term in terms)
    latex = separator.join(term.latex for term in terms)
    return Printed(plain, latex)


def product_text(factor: Exact, term: Printed) -> Printed:
    """Return the term with a factor before it."""
    if factor == 1:
        return term
    first = number_text(factor)
    if isinstance(factor, sympy.Add):
        first = bracketed(first)
    return Printed(f"{first.plain} {term.plain}", rf"{first.latex}\,{term.latex}")


def equation(left: Printed, terms: Sequence[Printed]) -> Printed:
    """Return left = the sum of the terms, of which the first few are shown."""
    shown = list(terms[:SHOWN])
    if len(terms) > SHOWN:
        shown.append(Printed("...", r"\cdots"))
    if not terms:
        shown.append(Printed("0", "0"))
    plain, latex = joined(" = ", [left, joined(" + ", shown)])
    return Printed(plain.replace("+ -", "- "), latex.replace("+ -", "- "))


def how_many(count: int) -> str:
    """Return the sentence that follows a heading, if not all of its lines are shown."""
    if count <= SHOWN:
        return ""
    return f" The first {SHOWN} of {count:,} are shown, and all were checked."


def say(proof: Proof, reason: str, lines: Sequence[Printed] = (), *, holds: bool = True) -> None:
    """Add a step whose reason may have a user's text in it."""
    formula, latex = joined("\n", lines)
    proof.steps.append(Step(reason, holds, formula=formula, latex=latex, is_plain=True))


def conclude(proof: Proof, claims: Mapping[str, ValueClaim], assumptions: str) -> Verdict:
    """Compare each claim with what was proved. A counterexample maps a name to the right value."""
    wrong: dict[Expression | str, Rational | float] = {}
    right = []
    for name, (claimed, proved) in claims.items():
        if is_same(claimed, proved):
            right.append(name)
        else:
            wrong[name] = public(proved)
            say(
                proof,
                f"So from the start, {name} is {number_text(proved).plain}, "
                f"and not {number_text(claimed).plain}.",
                holds=False,
            )
    for name in right[: max(0, SHOWN - len(wrong))]:
        say(proof, f"So from the start, {name} is {number_text(claims[name].proved).plain}.")
    return Verdict(
        _statement(claims),
        assumptions,
        tuple(proof.steps),
        counterexample=wrong or None,
        theorems=tuple(proof.theorems),
        _formula="",
    )


def _statement(claims: Mapping[str, ValueClaim]) -> str:
    if not claims:
        return "Nothing is claimed."
    parts = []
    for name in list(claims)[:_STATED]:
        parts.append(f"{name} is {number_text(claims[name].claimed).plain}")
    if len(claims) > _STATED:
        parts.append(f"and so on for {len(claims) - _STATED:,} more")
    statement = "; ".join(parts)
    return f"{statement[0].upper()}{statement[1:]}."
