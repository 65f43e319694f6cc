"""Write down equations and claims, each as text and as LaTeX."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from exactdice.arith.convert import is_sympy, public, to_sympy
from exactdice.arith.inputs import infinity
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.display import escaped
from exactdice.proofs.algebra.expressions import as_expression
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof, text
from exactdice.proofs.verdict import Step, Verdict
from exactdice.reals import Real, readable

SHOWN = 12  # equations
_LONG_BITS = 270  # a longer fraction shows as its first digits


def claimed_value(value: Any) -> Exact:
    return infinity(value) or as_expression(value)


def is_same(claimed: Exact, found: Exact) -> bool:
    """Tell whether two numbers, infinities or expressions are equal."""
    if isinstance(claimed, float) or isinstance(found, float):
        return bool(claimed == found)
    if not is_sympy(claimed) and not is_sympy(found):
        return bool(public(claimed) == public(found))
    return is_zero(to_sympy(claimed) - to_sympy(found))


def number_text(value: Exact) -> tuple[str, str]:
    """Return a number as text and as LaTeX."""
    if isinstance(value, float):
        return str(value), sympy.latex(sympy.oo if value > 0 else -sympy.oo)
    if (
        not is_sympy(value)
        and max(value.numerator.bit_length(), value.denominator.bit_length()) > _LONG_BITS
    ):
        digits = readable(Real(value), 15)
        return digits, label_text(digits)
    return text(to_sympy(value)), text(to_sympy(value), sympy.latex)


def label_text(words: str) -> str:
    return rf"\mbox{{{escaped(words)}}}"


def _lines(pairs: Sequence[tuple[str, str]]) -> tuple[str, str]:
    return "\n".join(line for line, _ in pairs), "\n".join(line for _, line in pairs)


def say(
    proof: Proof, reason: str, holds: bool = True, lines: Sequence[tuple[str, str]] = ()
) -> None:
    proof.steps.append(Step(reason, holds, True, *_lines(lines), is_plain=True))


def term_text(factor: Exact, name: tuple[str, str]) -> tuple[str, str]:
    plain, tex = number_text(factor)
    if getattr(factor, "is_Add", False):
        plain, tex = f"({plain})", rf"\left({tex}\right)"
    return name if factor == 1 else (f"{plain} {name[0]}", rf"{tex}\,{name[1]}")


def equation(left: tuple[str, str], terms: Sequence[tuple[str, str]]) -> tuple[str, str]:
    shown = [*terms[:SHOWN], *[("...", r"\cdots")] * (len(terms) > SHOWN)] or [("0", "0")]
    plain, tex = (f"{left[k]} = " + " + ".join(term[k] for term in shown) for k in (0, 1))
    return plain.replace("+ -", "- "), tex.replace("+ -", "- ")


def unknown_text(letter: str, state: object) -> tuple[str, str]:
    name = brief(state) if not isinstance(state, tuple) else brief(state)[1:-1]
    return f"{letter}({name})", f"{letter}({label_text(name)})"


def how_many(count: int) -> str:
    return f" The first {SHOWN} of {count:,} are shown, and all were checked." * (count > SHOWN)


def concluded(proof: Proof, found: Mapping[str, tuple[Exact, Exact]], assumptions: str) -> Verdict:
    """Compare each claim with what was proved. A counterexample maps a name to the right value."""
    wrong = {
        name: public(own) for name, (claimed, own) in found.items() if not is_same(claimed, own)
    }
    for name in [*wrong, *(x for x in found if x not in wrong)][: max(SHOWN, len(wrong))]:
        claimed, own = found[name]
        ending = f", and not {number_text(claimed)[0]}" * (name in wrong)
        say(
            proof, f"So from the start, {name} is {number_text(own)[0]}{ending}.", name not in wrong
        )
    parts = [
        f"{name} is {number_text(claimed)[0]}" for name, (claimed, _) in list(found.items())[:4]
    ]
    statement = (
        "; ".join(parts + [f"and so on for {len(found) - 4:,} more"] * (len(found) > 4))
        or "nothing is claimed"
    )
    return Verdict(
        f"{statement[0].upper()}{statement[1:]}.",
        assumptions,
        tuple(proof.steps),
        wrong or None,
        tuple(proof.theorems),
        "",
    )


def factor_text(term: tuple[str, str]) -> tuple[str, str]:
    """Put a bare number in brackets, so that it can follow a factor."""
    return term if term[0][0] in "vc(" else (f"({term[0]})", rf"\left({term[1]}\right)")
