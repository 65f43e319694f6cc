"""The steps of a proof, and the verdict that follows from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

import sympy

from exactdice.arith.convert import Exact
from exactdice.proofs import algebra


class Step(NamedTuple):
    """One check. A step that is not general holds on stated cases only."""

    reason: str
    holds: bool
    is_general: bool = True
    formula: str = ""
    latex: str = ""

    def __str__(self) -> str:
        return " ".join(filter(None, [self.reason, self.formula, "[FAILS]" * (not self.holds)]))


@dataclass(frozen=True)
class Verdict:
    """A statement and how far it holds. It is false only if it failed."""

    statement: str
    assumptions: str
    steps: tuple[Step, ...]
    counterexample: Mapping[Exact, Exact] | None = None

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
        lines += [f"Assumptions: {self.assumptions}."] * bool(self.assumptions)
        for number, step in enumerate(self.steps, 1):
            lines.append(f"{number:3}. {step._replace(formula='')}")
            lines += [f"       {step.formula}"] * bool(step.formula)
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<{self.status}: {self.statement}>"


class Proof:
    """Collects steps. Each is really checked, and one that sympy cannot settle fails."""

    def __init__(self, statement: str, assumptions: str = "") -> None:
        self._statement, self._assumptions = statement, assumptions
        self.steps: list[Step] = []

    def _relation(self, reason: str, holds: bool, left: Exact, sign: str, right: Exact) -> None:
        sides = [right] if left == right else [left, right]  # "0 = 0" would tell nothing
        tex = {">=": r"\geq"}.get(sign, sign)
        formula, latex = f" {sign} ".join(map(str, sides)), f" {tex} ".join(map(sympy.latex, sides))
        self.steps.append(Step(reason, holds, True, formula, latex))

    def equal(self, reason: str, left: Exact, right: Exact) -> None:
        """Add the step that two expressions are the same for all values."""
        left, right = algebra.expression(left), algebra.expression(right)
        self._relation(reason, algebra.is_zero(left - right), left, "=", right)

    def above(self, reason: str, left: Exact, right: Exact, *, or_equal: bool = False) -> None:
        """Add the step that one expression exceeds another for all values."""
        left, right = algebra.expression(left), algebra.expression(right)
        holds = algebra.is_positive(left - right, or_zero=or_equal)
        self._relation(reason, holds, left, ">=" if or_equal else ">", right)

    def fact(self, reason: str, holds: bool) -> None:
        """Add a step that one exact calculation settles."""
        self.steps.append(Step(reason, holds is True))

    def series(self, term: Exact, index: Exact, total: Exact) -> None:
        """Add the steps by which sympy sums a series from 0 on, and its condition is met."""
        value = sympy.summation(term, (index, 0, sympy.oo))
        for piecewise in value.atoms(sympy.Piecewise):
            branch, condition = piecewise.args[0]
            if isinstance(condition, sympy.StrictLessThan):
                self.above("The series converges, since", condition.rhs, condition.lhs)
                value = value.xreplace({piecewise: branch})
        holds = not value.has(sympy.Sum) and algebra.is_zero(value - total)
        shown = sympy.Sum(term, (index, 0, sympy.oo))
        self._relation("sympy sums the series:", holds, shown, "=", algebra.expression(total))

    def verdict(self, counterexample: Mapping[Exact, Exact] | None = None) -> Verdict:
        """Return the verdict."""
        return Verdict(self._statement, self._assumptions, tuple(self.steps), counterexample)
