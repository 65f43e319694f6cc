"""Write down equations and claims, each as text and as LaTeX."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import sympy
from gmpy2 import mpq

from exactdice.arith.convert import is_sympy, public, to_sympy
from exactdice.arith.inputs import infinity
from exactdice.arith.types import Exact, Expression, Rational
from exactdice.display import escaped, factored
from exactdice.proofs.algebra.expressions import as_expression
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.verdict import Step, Verdict
from exactdice.reals import Real, readable

ExactOrInfinite: TypeAlias = Exact | float

SHOWN = 12  # equations, or terms of one
_COMPARED_BITS = 100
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
    formula: str = ""  # the proved value in the unknowns, such as m(0)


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


def encloses(certified: Real | float, value: mpq | float) -> bool:
    """Tell whether the enclosure of a certified answer holds a value."""
    if isinstance(certified, Real):
        low, high = certified.enclose(_COMPARED_BITS)
        return bool(low <= public(value) <= high)
    return bool(certified == value)


def number_text(value: ExactOrInfinite) -> Printed:
    """Return a number or an expression."""
    if isinstance(value, float):
        if value > 0:
            return Printed("infinity", sympy.latex(sympy.oo))
        return Printed("-infinity", sympy.latex(-sympy.oo))
    if not isinstance(value, sympy.Expr):
        bits = max(value.numerator.bit_length(), value.denominator.bit_length())
        if bits > _LONG_BITS:
            return words_text(readable(Real(value), 15))
    expression = factored(to_sympy(value))
    return Printed(text(expression), text(expression, sympy.latex))


def words_text(words: str) -> Printed:
    """Return words that are no mathematics."""
    return Printed(words, rf"\mbox{{{escaped(words)}}}")


def unknown_text(letter: str, name: str) -> Printed:
    """Return the unknown of the state with this name, such as m(3)."""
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
    if is_sympy(factor) and isinstance(factored(factor), sympy.Add):
        first = bracketed(first)
    return Printed(f"{first.plain} {term.plain}", rf"{first.latex}\,{term.latex}")


def sum_text(terms: Sequence[Printed]) -> Printed:
    """Return the sum of the terms, of which the first few are shown."""
    shown = list(terms[:SHOWN])
    if len(terms) > SHOWN:
        shown.append(Printed("...", r"\cdots"))
    if not terms:
        shown.append(Printed("0", "0"))
    plain, latex = shown[0]
    for term in shown[1:]:
        plain += _with_its_sign(term.plain)
        latex += _with_its_sign(term.latex)
    return Printed(plain, latex)


def _with_its_sign(term: str) -> str:
    if term.startswith("-"):
        return f" - {term[1:].lstrip()}"
    return f" + {term}"


def equation(left: Printed, terms: Sequence[Printed]) -> Printed:
    """Return left = the sum of the terms."""
    return joined(" = ", [left, sum_text(terms)])


def heading(words: str, count: int, noun: str) -> str:
    """Return the words that lead to `count` lines, and that tell if some are left out."""
    if count <= SHOWN:
        return f"{words}:"
    return f"{words} (the first {SHOWN} of {count:,} {noun} are shown, and all were checked):"


def substitution_text(count: int) -> str:
    """Return the clause that says that the values were put into so many equations."""
    if count == 1:
        return "Substituting it makes the equation hold exactly"
    if count == 2:
        return "Substituting them makes both equations hold exactly"
    return f"Substituting them makes all {count:,} equations hold exactly"


def say(proof: Proof, reason: str, lines: Sequence[Printed] = (), *, holds: bool = True) -> None:
    """Add a step whose reason may have a user's text in it."""
    formula, latex = joined("\n", lines)
    proof.steps.append(Step(reason, holds, formula=formula, latex=latex, is_plain=True))


def say_solved(proof: Proof, lines: Sequence[Printed], count: int) -> None:
    """Add the step with the first values of `count` unknowns."""
    if count == 1:
        say(proof, "This value solves the equation:", lines)
    elif count <= SHOWN:
        say(proof, "These values solve the equations:", lines)
    else:
        say(proof, f"These values solve the equations (the first {SHOWN} are shown):", lines)


def conclude(proof: Proof, claims: Mapping[str, ValueClaim], assumptions: str) -> Verdict:
    """Compare each claim with what was proved. A counterexample maps a name to the right value."""
    wrong: dict[Expression | str, Rational | float] = {}
    right = []
    for name, claim in claims.items():
        if is_same(claim.claimed, claim.proved):
            right.append(name)
        else:
            wrong[name] = public(claim.proved)
            claimed = number_text(claim.claimed).plain
            reason = _with_full_stop(f"{_conclusion(name, claim)}, and not {claimed}")
            say(proof, reason, holds=False)
    shown = max(0, SHOWN - len(wrong))
    if len(right) <= shown + 1:  # to say that one is left out takes as long as to show it
        shown = len(right)
    for name in right[:shown]:
        say(proof, _with_full_stop(_conclusion(name, claims[name])))
    if len(right) > shown:
        say(proof, f"The other {len(right) - shown:,} values are as claimed.")
    if not claims:
        say(proof, "There is no claim to check.")
    return Verdict(
        _statement(claims),
        assumptions,
        tuple(proof.steps),
        counterexample=wrong or None,
        theorems=tuple(proof.theorems),
        _formula="",
    )


def _conclusion(name: str, claim: ValueClaim) -> str:
    value = number_text(claim.proved).plain
    if claim.formula and claim.formula != value:
        value = f"{claim.formula} = {value}"
    return f"So from the start, {name} is {value}"


def _statement(claims: Mapping[str, ValueClaim]) -> str:
    if not claims:
        return "Nothing is claimed."
    parts = []
    stated = _STATED
    if len(claims) == _STATED + 1:
        stated = len(claims)
    for name in list(claims)[:stated]:
        parts.append(f"{name} is {number_text(claims[name].claimed).plain}")
    if len(claims) > stated:
        parts.append(f"and so on for {len(claims) - stated:,} more outcomes")
    statement = "; ".join(parts)
    return _with_full_stop(f"{statement[0].upper()}{statement[1:]}")


def _with_full_stop(sentence: str) -> str:
    """A long number ends in three dots, which need no fourth."""
    return sentence.removesuffix(".") + "."
