"""The steps of a proof, and the verdict that follows from them."""

import html
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import sympy
from exactdice.proofs.normal_form import expression, is_positive, is_zero

from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.display import escaped, with_mathematics

_LONG_BITS = 1000
_NOT_SETTLED = "Not settled: the claim was neither proved nor refuted, and may be true."


def text(value: Exact, printer: Callable[[Exact], str] = str) -> str:
    """Return an expression, with the length of each very long number in its place."""
    long = (x for x in value.atoms(sympy.Rational) if max(abs(x.p), x.q).bit_length() > _LONG_BITS)
    names = {
        x: sympy.Symbol(f"({brief(x.p)}/{brief(x.q)})".replace("<", "").replace(">", ""))
        for x in long
    }
    with sympy.evaluate(not names):
        return printer(value.xreplace(names))


class Step(NamedTuple):
    """One check. A step that is not general holds on stated cases only.

    `is_plain` says that the reason has a user's text in it, and so no mathematics.
    """

    reason: str
    holds: bool
    is_general: bool = True
    formula: str = ""
    latex: str = ""
    is_plain: bool = False

    def __str__(self) -> str:
        return " ".join(filter(None, [self.reason, self.formula, "[FAILS]" * (not self.holds)]))


@dataclass(frozen=True)
class Verdict:
    """A statement and how far it holds. It is false only if it failed.

    `theorems` are the known results that it rests on, and that the machine did not check.
    """

    statement: str
    assumptions: str
    steps: tuple[Step, ...]
    counterexample: Mapping[Exact, Exact] | None = None
    theorems: tuple[str, ...] = ()
    _formula: str | None = None  # the statement in LaTeX; "" if it is plain text
    _is_unsettled: bool = False  # older pickles lack this, and get the default from the class

    @property
    def status(self) -> Literal["proved", "checked", "failed"]:
        """Proved for all values, checked on stated cases only, or failed."""
        if not self.steps or not all(step.holds for step in self.steps):
            return "failed"
        return "proved" if all(step.is_general for step in self.steps) else "checked"

    def __bool__(self) -> bool:
        return self.status != "failed"

    def __str__(self) -> str:
        lines = [self.status, self.statement]
        if self._is_unsettled:
            lines.insert(1, _NOT_SETTLED)
        lines += [f"Assumptions: {self.assumptions}."] * bool(self.assumptions)
        for number, step in enumerate(self.steps, 1):
            lines.append(f"{number:3}. {step._replace(formula='')}")
            lines += [f"       {line}" for line in step.formula.splitlines()]
        lines += [f"It rests on: {'; '.join(self.theorems)}."] * bool(self.theorems)
        return "\n".join(lines)

    def __repr__(self) -> str:
        if self._is_unsettled:
            return f"<{self.status}, not settled: {self.statement}>"
        return f"<{self.status}: {self.statement}>"

    def _heading(self) -> str:
        if self._is_unsettled:
            return f"{self.status.capitalize()}. {_NOT_SETTLED}"
        return f"{self.status.capitalize()}."

    def latex(self) -> str:
        """Return the working as LaTeX that needs no package."""
        write = with_mathematics if self._formula is None else escaped
        claim = rf"\[ {_bare(self._formula)} \]" if self._formula else write(self.statement)
        lines = [rf"\textbf{{{self._heading()}}} {claim}"]
        lines += [write(f"Assumptions: {self.assumptions}.")] * bool(self.assumptions)
        lines.append(r"\begin{enumerate}")
        for step in self.steps:
            reason = (
                write(step.reason) if step.holds and not step.is_plain else escaped(step.reason)
            )
            formulas = "".join(rf" \[ {_bare(line)} \]" for line in step.latex.splitlines())
            lines.append(rf"\item {reason}{formulas}{' (This step fails.)' * (not step.holds)}")
        lines.append(r"\end{enumerate}")
        lines += [escaped(f"It rests on: {'; '.join(self.theorems)}.")] * bool(self.theorems)
        return "\n".join(lines)

    def _repr_markdown_(self) -> str:
        claim = f"$${self._formula}$$" if self._formula else _markdown(self.statement)
        blocks = [f"**{self._heading()}** {claim}"]
        blocks += [_markdown(f"Assumptions: {self.assumptions}.")] * bool(self.assumptions)
        for number, step in enumerate(self.steps, 1):
            blocks.append(f"**{number}.** {_markdown(str(step._replace(formula='')))}")
            blocks += [f"$${line}$$" for line in step.latex.splitlines()]
        blocks += [_markdown(f"It rests on: {'; '.join(self.theorems)}.")] * bool(self.theorems)
        return "\n\n".join(blocks)


def _markdown(words: str) -> str:
    plain = "".join(
        f"&#{ord(c)};" if c in "\\`*_[]#~|" else c for c in html.escape(words, quote=False)
    )
    return plain.replace("$", "<span>$</span>")


def _bare(formula: str) -> str:
    """Do without the commands of amsmath that sympy writes."""
    for command, plain in (
        (r"\operatorname", r"\mathrm"),
        (r"\text{", r"\mbox{"),
        (r"\begin{cases}", r"\left\{\begin{array}{ll}"),
        (r"\end{cases}", r"\end{array}\right."),
        (r"\substack", ""),
    ):
        formula = formula.replace(command, plain)
    return r"\def\binom#1#2{{#1 \choose #2}} " * (r"\binom" in formula) + formula


class Proof:
    """Collects steps. Each is really checked, and one that cannot be settled fails."""

    def __init__(self, statement: str, assumptions: str = "") -> None:
        self._statement, self._assumptions = statement, [assumptions] * bool(assumptions)
        self.steps: list[Step] = []
        self.theorems: list[str] = []
        self.latex: str | None = None
        self.refusal = ""  # why the claim is false or has no meaning, if that has been found
        self.doubt = ""  # why there is no proof, if more is known than that none was found
        self.is_unsettled = False

    def assume(self, assumption: str) -> None:
        """Add an assumption."""
        self._assumptions.append(assumption)

    def cite(self, theorem: str) -> None:
        """Name a known result that the proof rests on."""
        if theorem not in self.theorems:
            self.theorems.append(theorem)

    def shown(
        self, reason: str, left: Exact, sign: str, right: Exact, *, holds: bool = True
    ) -> None:
        """Add a step with a formula, which the caller has checked."""
        sides = [right] if left == right else [left, right]  # "0 = 0" would tell nothing
        tex = {">=": r"\geq"}.get(sign, sign)
        formula = f" {sign} ".join(map(text, sides))
        self.steps.append(
            Step(reason, holds, True, formula, f" {tex} ".join(text(x, sympy.latex) for x in sides))
        )

    def equal(self, reason: str, left: Exact, right: Exact) -> None:
        """Add the step that two expressions are the same for all values."""
        left, right = expression(left), expression(right)
        self.shown(reason, left, "=", right, holds=is_zero(left - right))

    def above(self, reason: str, left: Exact, right: Exact, *, or_equal: bool = False) -> None:
        """Add the step that one expression exceeds another for all values."""
        left, right = expression(left), expression(right)
        holds = is_positive(left - right, or_zero=or_equal)
        self.shown(reason, left, ">=" if or_equal else ">", right, holds=holds)

    def fact(self, reason: str, holds: bool) -> None:
        """Add a step that one exact calculation settles."""
        self.steps.append(Step(reason, holds is True))

    def induction(
        self, n: Exact, formula: Exact, first: Exact, following: Exact, what: str
    ) -> None:
        """Add the steps by which a formula in n is `first` at 0, and `following` at n + 1."""
        self.equal(f"For {n} = 0, {what} is", formula.subs(n, 0), first)
        self.equal(
            f"If it holds for {n}, it does for {n} + 1, and so by induction for all:",
            following,
            formula.subs(n, n + 1),
        )

    def series(self, first: Exact, ratio: Exact, total: Exact) -> None:
        """Add the steps by which first + first*ratio + ... telescopes to the total."""
        first, ratio, total = map(expression, (first, ratio, total))
        self.above("The ratio of the series is below 1:", 1, ratio)
        self.above("It is above -1:", ratio, -1)
        self.equal(
            "Term k is the drop of total * ratio^k, so the series telescopes to the total:",
            first,
            total - total * ratio,
        )
        self.cite("A polynomial in k times r^k tends to 0 if |r| < 1")

    def verdict(self, counterexample: Mapping[Exact, Exact] | None = None) -> Verdict:
        """Return the verdict."""
        assumptions, theorems = "; ".join(self._assumptions), tuple(self.theorems)
        return Verdict(
            self._statement,
            assumptions,
            tuple(self.steps),
            counterexample,
            theorems,
            self.latex,
            self.is_unsettled,
        )
