"""The steps of a proof, and the verdict that follows from them."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from exactdice.arith.types import Exact
from exactdice.display import escaped, with_mathematics

_NOT_SETTLED = "Not settled: the claim was neither proved nor refuted, and may be true."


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
