"""A proof in the making: a list of steps, each of which is checked as it is added."""

from collections.abc import Callable, Mapping

import sympy

from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.proofs.algebra.normal_form import expression, is_positive, is_zero
from exactdice.proofs.verdict import Step, Verdict

_LONG_BITS = 1000


def text(value: Exact, printer: Callable[[Exact], str] = str) -> str:
    """Return an expression, with the length of each very long number in its place."""
    long = (x for x in value.atoms(sympy.Rational) if max(abs(x.p), x.q).bit_length() > _LONG_BITS)
    names = {
        x: sympy.Symbol(f"({brief(x.p)}/{brief(x.q)})".replace("<", "").replace(">", ""))
        for x in long
    }
    with sympy.evaluate(not names):
        return printer(value.xreplace(names))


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
