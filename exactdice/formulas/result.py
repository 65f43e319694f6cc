"""What `formula` and a `Family` answer with: an expression that always shows its status."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any

import sympy
from gmpy2 import mpq

from exactdice.arith.convert import fraction, to_sympy
from exactdice.arith.inputs import Number, rational, whole
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.display import escaped
from exactdice.errors import DiceError, warn
from exactdice.formulas.evaluation import Undefined
from exactdice.formulas.guessing.recurrences import PolynomialRecurrence, sequence_name
from exactdice.formulas.guessing.relations import Point
from exactdice.formulas.guessing.sequences import Guess
from exactdice.formulas.parameters import CHANCES, Parameters, point_text
from exactdice.proofs import Verdict
from exactdice.storing import Stored, stored_as


class Claim:
    """A guess, with the least value of each whole parameter from which it is said to hold."""

    def __init__(self, guess: Guess, names: tuple[str, ...], least: dict[str, int]) -> None:
        self.guess = guess
        self.names = names
        self.least = least

    def text(self) -> str:
        """Return the formula and its range, as in "n*harmonic(n) for n >= 1"."""
        text = ", ".join(map(_as_text, self._parts()))
        bounds = ", ".join(f"{name} >= {least}" for name, least in self.least.items())
        if bounds:
            return f"{text} for {bounds}"
        return text

    def latex(self, subject: str = "") -> str:
        """Return the same in LaTeX, after any words on what it is the formula of."""
        parts = list(map(sympy.latex, self._parts()))
        for name, least in self.least.items():
            parts.append(rf"{sympy.latex(sympy.Symbol(name))} \geq {least}")
        if subject:
            parts[0] = rf"\text{{{escaped(subject)}:}} \quad {parts[0]}"
        return r", \quad ".join(parts)

    def is_recurrence(self) -> bool:
        """Tell whether the formula is an equation between terms."""
        return isinstance(self.guess.formula, sympy.Equality)

    def _parts(self) -> list[Expression]:
        parts = [self.guess.formula]
        recurrence = self.guess.recurrence
        if recurrence is not None and self.is_recurrence():
            a = sequence_name(sympy.Symbol(self.names[0]))
            for n, term in enumerate(recurrence.first_terms, recurrence.start):
                parts.append(sympy.Eq(a(n), to_sympy(term), evaluate=False))
        return parts


def _as_text(part: Expression) -> str:
    if isinstance(part, sympy.Equality):
        return f"{part.lhs} = {part.rhs}"
    return str(part)


class Formula(Stored):
    """A formula that is proved, or checked on stated values. Call it for an exact value.

    Examples:
        >>> from exactdice import formula
        >>> squares = formula(lambda n: sum(range(1, 2 * n, 2)))
        >>> squares
        <checked: n**2 for n >= 1>
        >>> squares(5)
        Fraction(25, 1)
    """

    def __init__(
        self,
        claim: Claim,
        verdict: Verdict,
        tried: Iterable[Point] = (),
        where: Callable[..., object] | None = None,
    ) -> None:
        self._claim = claim
        self._verdict = verdict
        self._tried = frozenset(tried)
        self._where = where

    def _recipe(self) -> tuple[Any, ...]:
        """Leave out `where`, which is the user's function. A point outside it was never tried."""
        claim = self._claim
        tried = sorted(self._tried)
        return _restored, *claim.guess, claim.names, claim.least, self._verdict, tried

    @property
    def expr(self) -> Expression:
        """The sympy expression, in plain symbols named as the parameters are.

        For a recurrence it is an equation in a(n).
        """
        return self._claim.guess.formula

    @property
    def start(self) -> int | tuple[int, ...]:
        """The least n from which it holds; a tuple, unless just one parameter is a whole number."""
        least = tuple(self._claim.least.values())
        if len(least) == 1:
            return least[0]
        return least

    @property
    def verdict(self) -> Verdict:
        """The proof, or the values on which it was checked."""
        return self._verdict

    def __call__(self, *values: Number, **named: Number) -> Fraction:
        """Return the exact value. Where an unproved formula was not tried, that brings a warning.

        Raises:
            DiceError: If the formula does not hold there, or is not defined.
            LimitError: If the value is too long.
        """
        names = self._claim.names
        point = self._point(values, named)
        place = point_text(names, point)
        parameters = Parameters(names, 0, self._where)
        if not parameters.allows(point):
            raise DiceError(f"the formula is only for what where allows, and not for {place}")
        try:
            value = self._claim.guess.value(dict(zip(parameters.symbols, point, strict=True)))
        except Undefined:
            raise DiceError(f"the formula {self.expr} is not defined at {place}") from None
        if self._verdict.status != "proved" and point not in self._tried:
            warn(f"the formula is not proved, and was not tried at {place}; see its verdict")
        return fraction(value)

    def _point(self, values: tuple[Number, ...], named: dict[str, Number]) -> Point:
        names = self._claim.names
        if len(values) > len(names) or set(named) != set(names[len(values) :]):
            raise DiceError(f"the formula takes one value for each of: {', '.join(names)}")
        point = []
        for name, value in (dict(zip(names, values, strict=False)) | named).items():
            if name in CHANCES:
                number = rational(value, name)
                if not 0 <= number <= 1:
                    raise DiceError(f"{name} is a chance from 0 to 1, got {brief(value)}")
            else:
                number = mpq(whole(value, name, None))
                least = self._claim.least[name]
                if number < least:
                    raise DiceError(f"the formula holds from {name} = {least}, got {brief(value)}")
            point.append((names.index(name), number))
        return tuple(number for _, number in sorted(point))

    def __repr__(self) -> str:
        return f"<{self._verdict.status}: {self._claim.text()}>"

    def _repr_markdown_(self) -> str:
        return f"**{self._verdict.status.capitalize()}.** $${self._claim.latex()}$$"


@stored_as("formula")
def _restored(
    expression: Expression,
    recurrence: PolynomialRecurrence | None,
    names: tuple[str, ...],
    least: dict[str, int],
    verdict: Verdict,
    tried: list[Point],
) -> Formula:
    return Formula(Claim(Guess(expression, recurrence), names, least), verdict, tried)
