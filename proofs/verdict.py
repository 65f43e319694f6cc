"""The steps of a proof, and the verdict that follows from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from exactdice.arith.types import Expression, Rational
from exactdice.display import escaped, markdown_text, with_mathematics

# The value of each symbol in a case that refutes a claim; or, for a game, the right value under the
# name of each wrong claim. Only an infinity is a float.
Counterexample: TypeAlias = Mapping[Expression | str, Rational | float]

_NOT_SETTLED = "Not settled: the claim was neither proved nor refuted, and may be true."

# The commands of amsmath that sympy writes, and what plain LaTeX has for them.
_WITHOUT_AMSMATH = {
    r"\operatorname": r"\mathrm",
    r"\text{": r"\mbox{",
    r"\begin{cases}": r"\left\{\begin{array}{ll}",
    r"\end{cases}": r"\end{array}\right.",
    r"\substack": "",
}
_DEFINE_BINOM = r"\def\binom#1#2{{#1 \choose #2}} "


class Step(NamedTuple):
    """One check of a proof.

    Attributes:
        reason: What was checked, in words.
        holds: Whether the check succeeded.
        is_general: False if it holds on stated cases only.
        formula: The formulas that follow the reason, one to a line.
        latex: The same in LaTeX.
        is_plain: Whether the reason has a user's text in it, and so no mathematics.

    Examples:
        >>> from exactdice.proofs import identity
        >>> print(identity(1, 2).steps[0])
        It is false. [FAILS]
    """

    reason: str
    holds: bool
    is_general: bool = True
    formula: str = ""
    latex: str = ""
    is_plain: bool = False

    def __str__(self) -> str:
        parts = [self.reason, self.formula]
        if not self.holds:
            parts.append("[FAILS]")
        return " ".join(part for part in parts if part)


@dataclass(frozen=True)
class Verdict:
    """A statement and how far it holds. It is false only if it failed. Print it for the steps.

    Attributes:
        statement: What is claimed.
        assumptions: What the claim takes for granted.
        steps: The checks that were made.
        counterexample: The values of the symbols for which the claim is false, or the right value
            of each wrong claim about a game. It is None if none was found.
        theorems: The known results that it rests on, and that the machine did not check.

    Examples:
        >>> from exactdice.proofs import identity
        >>> print(identity("1/2", 0.5))
        proved
        1/2 = 1/2.
        Assumptions: every term is defined.
          1. The difference reduces to 0:
               1/2
    """

    statement: str
    assumptions: str
    steps: tuple[Step, ...]
    counterexample: Counterexample | None = None
    theorems: tuple[str, ...] = ()
    # The statement in LaTeX. It is None if the words of the verdict have formulas in them, and ""
    # if they are plain text.
    _formula: str | None = None
    _is_unsettled: bool = False  # older pickles lack this, and get the default from the class

    @property
    def status(self) -> Literal["proved", "checked", "failed"]:
        """Proved for all values, checked on stated cases only, or failed.

        Examples:
            >>> import sympy
            >>> from exactdice.proofs import identity
            >>> k = sympy.Symbol("k", integer=True)
            >>> identity(sympy.Mod(k**3 - k, 6), 0).status
            'checked'
        """
        if not self.steps or not all(step.holds for step in self.steps):
            return "failed"
        if all(step.is_general for step in self.steps):
            return "proved"
        return "checked"

    def __bool__(self) -> bool:
        return self.status != "failed"

    def __str__(self) -> str:
        lines: list[str] = [self.status]
        if self._is_unsettled:
            lines.append(_NOT_SETTLED)
        lines.append(self.statement)
        if self.assumptions:
            lines.append(self._assumptions_text())
        for number, step in enumerate(self.steps, 1):
            lines.append(f"{number:3}. {_without_formula(step)}")
            lines += [f"       {line}" for line in step.formula.splitlines()]
        if self.theorems:
            lines.append(self._theorems_text())
        return "\n".join(lines)

    def __repr__(self) -> str:
        if self._is_unsettled:
            return f"<{self.status}, not settled: {self.statement}>"
        return f"<{self.status}: {self.statement}>"

    def latex(self) -> str:
        r"""Return the working as LaTeX that needs no package.

        Examples:
            >>> from exactdice.proofs import identity
            >>> print(identity(1, 2).latex())
            \textbf{Failed.} \[ 1 = 2 \]
            Assumptions: every term is defined.
            \begin{enumerate}
            \item It is false. (This step fails.)
            \end{enumerate}
        """
        if self._formula:
            claim = _displayed(self._formula)
        else:
            claim = self._latex_words(self.statement)
        lines = [rf"\textbf{{{self._heading()}}} {claim}"]
        if self.assumptions:
            lines.append(self._latex_words(self._assumptions_text()))
        lines.append(r"\begin{enumerate}")
        lines += map(self._latex_item, self.steps)
        lines.append(r"\end{enumerate}")
        if self.theorems:
            lines.append(escaped(self._theorems_text()))
        return "\n".join(lines)

    def _latex_words(self, words: str) -> str:
        if self._formula is None:
            return with_mathematics(words)
        return escaped(words)

    def _latex_item(self, step: Step) -> str:
        if step.holds and not step.is_plain:
            reason = self._latex_words(step.reason)
        else:
            reason = escaped(step.reason)
        parts = [r"\item", reason, *map(_displayed, step.latex.splitlines())]
        if not step.holds:
            parts.append("(This step fails.)")
        return " ".join(parts)

    def _repr_markdown_(self) -> str:
        if self._formula:
            claim = f"$${self._formula}$$"
        else:
            claim = markdown_text(self.statement)
        blocks = [f"**{self._heading()}** {claim}"]
        if self.assumptions:
            blocks.append(markdown_text(self._assumptions_text()))
        for number, step in enumerate(self.steps, 1):
            blocks.append(f"**{number}.** {markdown_text(_without_formula(step))}")
            blocks += [f"$${line}$$" for line in step.latex.splitlines()]
        if self.theorems:
            blocks.append(markdown_text(self._theorems_text()))
        return "\n\n".join(blocks)

    def _heading(self) -> str:
        if self._is_unsettled:
            return f"{self.status.capitalize()}. {_NOT_SETTLED}"
        return f"{self.status.capitalize()}."

    def _assumptions_text(self) -> str:
        return f"Assumptions: {self.assumptions}."

    def _theorems_text(self) -> str:
        return f"It rests on: {'; '.join(self.theorems)}."


def _without_formula(step: Step) -> str:
    return str(step._replace(formula=""))


def _displayed(formula: str) -> str:
    """Return a formula on a line of its own, in LaTeX that needs no package."""
    for command, plain in _WITHOUT_AMSMATH.items():
        formula = formula.replace(command, plain)
    if r"\binom" in formula:
        formula = _DEFINE_BINOM + formula
    return rf"\[ {formula} \]"
