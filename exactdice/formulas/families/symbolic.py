"""Run a user's function on whole numbers that are symbols: symbolic execution.

A comparison gives a real bool. Where the conditions so far leave it open, the function is run
again for the other answer. So each path through the function ends with the conditions for it.

Whatever would treat a symbol unlike a number is refused, and the refusal is remembered, so that no
`except` can hide it. `is`, `type` and a TypeError of compiled code cannot be seen from here; see
`comparison`.
"""

from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import Any, NoReturn, TypeVar

import sympy

from exactdice import limits
from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.formulas.families.inequalities import (
    Conditions,
    implies,
    linear_terms,
    negated,
    tightened,
)
from exactdice.proofs.algebra.budget import check_time

T = TypeVar("T")

_QUOTIENTS = (0, -1, 1, -2, 2, -3, 3)  # that % and // are tried with
_HIGHEST_POWER = 8


class NotProved(Exception):
    """The proof cannot go on. The message says what stood in the way.

    `suspects` are values of n at which the formula may be false.
    """

    def __init__(self, obstacle: str, *suspects: int) -> None:
        super().__init__(obstacle)
        self.suspects = suspects


class _Refusal(BaseException):
    """It leaves the user's function, past any `except Exception`."""


class Run:
    """One path through a function. It takes the given answers first, and then True."""

    def __init__(self, given: Conditions, answers: list[bool]) -> None:
        self.given = given
        self.conditions: Conditions = ()
        self.answers = answers.copy()
        self.refusal = ""

    def number(self, form: Expression) -> Any:
        """Return what stands for a polynomial in the user's function."""
        if form.is_Integer:
            return int(form)
        return SymbolicInteger(self, form)

    def refuse(self, reason: str) -> NoReturn:
        """End the reading of the function."""
        self.refusal = self.refusal or reason
        raise _Refusal

    def holds(self, condition: Expression) -> bool:
        """Tell whether a polynomial is at least 0 on this path."""
        check_time()
        if linear_terms(condition) is None:
            return self.sign(condition) >= 0
        known = *self.given, *self.conditions
        if implies(known, condition):
            return True
        if implies(known, negated(condition)):
            return False
        if len(self.conditions) == limits.BRANCHES:
            self.refuse("it has too many comparisons in a row, as in a loop over a symbol")
        if len(self.conditions) == len(self.answers):
            self.answers.append(True)
        answer = self.answers[len(self.conditions)]
        if not answer:
            condition = negated(condition)
        self.conditions += (tightened(condition),)
        return answer

    def sign(self, polynomial: Expression) -> int:
        """Return -1, 0 or 1, for a product of linear forms."""
        if linear_terms(polynomial) is not None:
            if self.holds(polynomial - 1):
                return 1
            return int(self.holds(polynomial)) - 1
        constant, factors = sympy.factor_list(polynomial)
        sign = int(sympy.sign(constant))
        for factor, multiplicity in factors:
            if linear_terms(factor) is None:
                self.refuse(f"it needs the sign of {factor}, which is not linear")
            sign *= self.sign(factor) ** multiplicity
        return sign


_CURRENT_RUN: ContextVar[Run | None] = ContextVar("run", default=None)


def paths(work: Callable[[Run], T], given: Conditions) -> list[tuple[Conditions, T]]:
    """Return the further conditions and the result of each path, or raise NotProved."""
    found = []
    waiting: list[list[bool]] = [[]]
    while waiting:
        answers = waiting.pop()
        run = Run(given, answers)
        context = copy_context()
        context.run(_CURRENT_RUN.set, run)
        try:
            result = context.run(work, run)
        except _Refusal:
            pass
        except NotProved:
            if not run.refusal:
                raise
        except Exception as error:
            run.refusal = run.refusal or f"it raised {type(error).__name__}"
        check_time()  # the user's function may have caught that
        if run.refusal:
            raise NotProved(f"the rule cannot be read on symbols: {run.refusal}")
        found.append((run.conditions, result))
        for place in range(len(answers), len(run.answers)):
            waiting.append([*run.answers[:place], False])
        if len(found) + len(waiting) > limits.CASES:
            raise NotProved(f"the rule has more than {limits.CASES} cases")
    return found


def form_of(number: object) -> Expression | None:
    """Return the polynomial that a whole number stands for; None for anything else."""
    if type(number) is SymbolicInteger:
        return number._form
    if type(number) is int or type(number) is bool:
        return sympy.Integer(int(number))
    return None


def _refusing(reason: str) -> Callable[..., Any]:
    def refuse(number: "SymbolicInteger", *arguments: object) -> NoReturn:
        number._run.refuse(reason)

    return refuse


class SymbolicInteger:
    """A polynomial with whole coefficients, which acts as the int that it stands for.

    It is no subclass of int, whose value `range` and indexing would read in silence.
    """

    __slots__ = ("_own_form", "_own_run")

    def __init__(self, run: Run, form: Expression) -> None:
        self._own_run = run
        self._own_form = form

    def _check_is_current(self) -> None:
        """It has a meaning only in the run that made it. So any other run that meets it ends."""
        current = _CURRENT_RUN.get()
        if current is None:
            raise DiceError("the rule keeps a value from one call to the next; use its arguments")
        if current is not self._own_run:
            current.refuse("it keeps a symbol from one call to the next")

    @property
    def _run(self) -> Run:
        self._check_is_current()
        return self._own_run

    @property
    def _form(self) -> Expression:
        self._check_is_current()
        return self._own_form

    def _other(self, other: object) -> Expression:
        form = form_of(other)
        if form is None:
            self._run.refuse(f"it mixes a symbol with a {type(other).__name__}")
        return form

    def _new(self, form: Expression) -> Any:
        return self._run.number(sympy.expand(form))

    # Arithmetic

    def __add__(self, other: object) -> Any:
        return self._new(self._form + self._other(other))

    def __sub__(self, other: object) -> Any:
        return self._new(self._form - self._other(other))

    def __rsub__(self, other: object) -> Any:
        return self._new(self._other(other) - self._form)

    def __mul__(self, other: object) -> Any:
        return self._new(self._form * self._other(other))

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Any:
        return self._new(-self._form)

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        if self >= 0:
            return self
        return -self

    def __pow__(self, exponent: object, modulus: object = None) -> Any:
        if type(exponent) is not int or not 0 <= exponent <= _HIGHEST_POWER or modulus is not None:
            self._run.refuse("it takes a power of a symbol")
        return self._new(self._form**exponent)

    def _divided(self, top: Expression, bottom: Expression) -> tuple[int, Any]:
        """Return the quotient and the remainder, where the quotient is known to be small."""
        if not self._run.holds(bottom - 1):
            self._run.refuse(f"it divides by {bottom}, which may not be positive")
        for quotient in _QUOTIENTS:
            remainder = top - quotient * bottom
            if self._run.holds(remainder) and self._run.holds(bottom - 1 - remainder):
                break
        else:
            self._run.refuse(f"it divides {top} by {bottom}, and the quotient has no small bound")
        return quotient, self._new(remainder)

    def __divmod__(self, other: object) -> tuple[int, Any]:
        return self._divided(self._form, self._other(other))

    def __rdivmod__(self, other: object) -> tuple[int, Any]:
        return self._divided(self._other(other), self._form)

    def __floordiv__(self, other: object) -> int:
        return self.__divmod__(other)[0]

    def __rfloordiv__(self, other: object) -> int:
        return self.__rdivmod__(other)[0]

    def __mod__(self, other: object) -> Any:
        return self.__divmod__(other)[1]

    def __rmod__(self, other: object) -> Any:
        return self.__rdivmod__(other)[1]

    # Comparisons

    def __ge__(self, other: object) -> bool:
        return self._run.holds(self._form - self._other(other))

    def __le__(self, other: object) -> bool:
        return self._run.holds(self._other(other) - self._form)

    def __gt__(self, other: object) -> bool:
        return not self <= other

    def __lt__(self, other: object) -> bool:
        return not self >= other

    def __eq__(self, other: object) -> bool:
        if other is None or type(other) in (str, tuple, frozenset):
            return False
        return self._run.sign(self._form - self._other(other)) == 0

    def __bool__(self) -> bool:
        return self._run.sign(self._form) != 0

    # What only a number can do

    def __getattr__(self, name: str) -> NoReturn:
        self._run.refuse(f"it asks a symbol for its attribute {name}")

    __class__ = property(
        _refusing("it tests the type of a symbol, as isinstance, Fraction and Die do")
    )
    __hash__ = _refusing("it looks a symbol up in a set or a dict")
    __index__ = _refusing("it uses a symbol as an index, or in a range")
    __int__ = __float__ = __complex__ = _refusing("it converts a symbol to a plain number")
    __round__ = __trunc__ = __floor__ = __ceil__ = _refusing("it rounds a symbol")
    __str__ = __repr__ = __format__ = _refusing("it writes a symbol as text")
    __truediv__ = __rtruediv__ = _refusing("it divides a symbol with /")
    __rpow__ = _refusing("it has a symbol as an exponent")
    __and__ = __rand__ = __or__ = __ror__ = __xor__ = __rxor__ = _refusing("it reads bits")
    __lshift__ = __rlshift__ = __rshift__ = __rrshift__ = __invert__ = __and__
