"""A proof in the making: a list of steps, each of which is checked as it is added."""

from collections.abc import Callable

import sympy

from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.proofs.algebra.expressions import ExpressionLike, as_expression
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.signs import is_positive
from exactdice.proofs.verdict import Counterexample, Step, Verdict

GEOMETRIC_DECAY = "A polynomial in k times r^k tends to 0 if |r| < 1"

_LONG_BITS = 1000
_LATEX_SIGNS = {">=": r"\geq"}


def text(value: Expression, printer: Callable[[Expression], str] = str) -> str:
    """Print an expression, with the length of each very long number in its place."""
    names = {}
    for number in value.atoms(sympy.Rational):
        if max(abs(number.p), number.q).bit_length() > _LONG_BITS:
            name = f"({brief(number.p)}/{brief(number.q)})"
            names[number] = sympy.Symbol(name.replace("<", "").replace(">", ""))
    with sympy.evaluate(not names):
        return printer(value.xreplace(names))


class Proof:
    """Collects steps. Each is really checked, and one that cannot be settled fails."""

    def __init__(self, statement: str, assumptions: str = "") -> None:
        self._statement = statement
        self._assumptions: list[str] = []
        self.steps: list[Step] = []
        self.theorems: list[str] = []
        self.latex: str | None = None  # the statement as one formula
        self.refusal = ""  # why the claim is false or has no meaning, if that has been found
        self.doubt = ""  # why there is no proof, if more is known than that none was found
        self.is_unsettled = False
        if assumptions:
            self.assume(assumptions)

    def assume(self, assumption: str) -> None:
        """Add an assumption, unless it is there already."""
        if assumption not in self._assumptions:
            self._assumptions.append(assumption)

    def cite(self, theorem: str) -> None:
        """Name a known result that the proof rests on."""
        if theorem not in self.theorems:
            self.theorems.append(theorem)

    def discard_steps(self) -> None:
        """Forget an attempt that came to nothing. What it assumed stays."""
        self.steps = []
        self.theorems = []

    def show(
        self, reason: str, left: Expression, sign: str, right: Expression, *, holds: bool = True
    ) -> None:
        """Add a step with a formula, which the caller has checked."""
        formula = text(right)
        latex = text(right, sympy.latex)
        if left != right:  # "0 = 0" would tell nothing
            formula = f"{text(left)} {sign} {formula}"
            latex = f"{text(left, sympy.latex)} {_LATEX_SIGNS.get(sign, sign)} {latex}"
        self.steps.append(Step(reason, holds, formula=formula, latex=latex))

    def equal(self, reason: str, left: ExpressionLike, right: ExpressionLike) -> None:
        """Add the step that two expressions are the same for all values."""
        left = as_expression(left)
        right = as_expression(right)
        self.show(reason, left, "=", right, holds=is_zero(left - right))

    def above(
        self, reason: str, left: ExpressionLike, right: ExpressionLike, *, or_equal: bool = False
    ) -> None:
        """Add the step that one expression exceeds another for all values."""
        left = as_expression(left)
        right = as_expression(right)
        sign = ">"
        if or_equal:
            sign = ">="
        self.show(reason, left, sign, right, holds=is_positive(left - right, or_zero=or_equal))

    def fact(self, reason: str, holds: bool) -> None:
        """Add a step that one exact calculation settles. Only True itself counts as true."""
        self.steps.append(Step(reason, holds is True))

    def induction(
        self,
        n: Expression,
        formula: Expression,
        first: ExpressionLike,
        following: Expression,
        what: str,
    ) -> None:
        """Add the steps by which a formula in n is `first` at 0, and `following` at n + 1."""
        self.equal(f"For {n} = 0, {what} is", formula.subs(n, 0), first)
        self.equal(
            f"If it holds for {n}, it does for {n} + 1, and so by induction for all:",
            following,
            formula.subs(n, n + 1),
        )

    def series(self, first: ExpressionLike, ratio: ExpressionLike, total: ExpressionLike) -> None:
        """Add the steps by which first + first*ratio + ... telescopes to the total."""
        first = as_expression(first)
        ratio = as_expression(ratio)
        total = as_expression(total)
        self.above("The ratio of the series is below 1:", 1, ratio)
        self.above("It is above -1:", ratio, -1)
        self.equal(
            "Term k is the drop of total * ratio^k, so the series telescopes to the total:",
            first,
            total - total * ratio,
        )
        self.cite(GEOMETRIC_DECAY)

    def verdict(self, counterexample: Counterexample | None = None) -> Verdict:
        """Return the verdict."""
        return Verdict(
            self._statement,
            "; ".join(self._assumptions),
            tuple(self.steps),
            counterexample,
            tuple(self.theorems),
            self.latex,
            self.is_unsettled,
        )
