"""The signs of a user's Python function, and one place at which they change.

Nothing is known of such a function but the values that it gives. If it is continuous, a change of
sign is a root, by the intermediate value theorem. If its values stay apart as the bracket closes,
it jumps or has a pole there, and the user is warned.
"""

import math
import numbers
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeGuard

from flint import arb
from gmpy2 import mpq

from exactdice.arith.convert import fraction, is_sympy
from exactdice.arith.precision import precision
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.errors import DiceError, LimitError, UndecidedError, reworded, warn
from exactdice.reals import Real, ball_of, sign_of
from exactdice.solving.arguments import number_text
from exactdice.solving.sign_change import Function, Sample, SignChange, guiding_bits
from exactdice.storing import stored_as

_STAGE_BITS = 48  # the gap between the values is compared before and after a stage of narrowing


@stored_as("user's function")
class UserFunction(Function):
    """f(x) - target. It pickles if f does."""

    def __init__(self, f: Callable[[Fraction], object], target: Real) -> None:
        self._f = f
        self._target = target

    def _recipe(self) -> tuple[Any, ...]:
        return UserFunction, self._f, self._target

    def sample(self, x: mpq) -> Sample | None:
        result = self._result(x)
        if isinstance(result, float):
            return Sample(x, int(result > 0) - int(result < 0), arb(result))
        difference = result - self._target
        try:
            sign = sign_of(difference)
        except UndecidedError:
            return None
        return Sample(x, sign, ball_of(difference, guiding_bits(x)))

    def _result(self, x: mpq) -> Real | float:
        """Return f(x). The only floats are the infinities, as of a mean."""
        try:
            result = self._f(fraction(x))
        except LimitError as error:
            raise reworded(error, f"the function fails at {number_text(x)}: ") from error
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise DiceError(f"the function fails at {number_text(x)}, with {cause}") from error
        if isinstance(result, Real):
            return result
        if isinstance(result, numbers.Rational) and not isinstance(result, bool):
            return Real(result)
        if isinstance(result, float) and math.isinf(result):
            return result
        if _is_exact_constant(result):
            return Real(result)
        advice = "it must give a Fraction or a Real"
        if isinstance(result, numbers.Real) and not isinstance(result, bool):
            advice += ", since a float may have the wrong sign; write Fraction(1, 2) for 0.5"
        raise DiceError(f"the function gives {brief(result)} at {number_text(x)}; {advice}")


def _is_exact_constant(result: object) -> TypeGuard[Expression]:
    if not is_sympy(result):
        return False
    import sympy

    return bool(result.is_number and result.is_real and not result.has(sympy.Float))


def root_of_function(function: UserFunction, low: mpq, high: mpq) -> Fraction | Real:
    """Return an end that is a root, or else a place between the ends at which the sign changes."""
    first = _at_an_end(function, low)
    last = _at_an_end(function, high)
    if first.sign == last.sign:
        side = {-1: "below", 0: "at", 1: "above"}[first.sign]
        raise DiceError(
            f"the function is {side} its target both at {number_text(low)} and at "
            f"{number_text(high)}; give ends at which it is on opposite sides"
        )
    for end in (first, last):
        if end.sign == 0:
            return fraction(end.x)
    change = SignChange(function, first, last)
    given_bits = (high - low).denominator.bit_length()
    wide = change.narrow(given_bits + _STAGE_BITS)
    narrow = change.narrow(given_bits + 2 * _STAGE_BITS)
    root = change.number()
    if isinstance(root, Real) and _stays_apart(wide, narrow):
        warn(
            f"the function seems to jump over its target near {number_text(narrow[0].x)}, "
            "without meeting it; the answer is the place of the jump"
        )
    return root


def _at_an_end(function: UserFunction, x: mpq) -> Sample:
    sample = function.sample(x)
    if sample is None:
        raise UndecidedError(
            f"the function cannot be told from its target at {number_text(x)}; move that end"
        )
    return sample


def _stays_apart(wide: tuple[Sample, Sample], narrow: tuple[Sample, Sample]) -> bool:
    """Tell whether a much narrower bracket has not even halved the gap between the values."""
    if narrow[1].x - narrow[0].x > (wide[1].x - wide[0].x) / 2 ** (_STAGE_BITS // 2):
        return False
    with precision(_STAGE_BITS):
        wide_gap = abs(wide[1].guide - wide[0].guide)
        narrow_gap = abs(narrow[1].guide - narrow[0].guide)
        return not narrow_gap.is_finite() or bool(2 * narrow_gap > wide_gap)
