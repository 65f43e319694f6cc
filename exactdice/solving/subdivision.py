"""All roots of an expression in a range, by subdivision with interval arithmetic.

An interval is settled in one of two ways:

- The bounds on the expression leave out 0. Then it has no root.
- The expression is continuous, and the bounds on its derivative leave out 0. Then it is strictly
  monotone, and the signs at the two ends tell whether it has a root.

Any other interval is split. No interval around a pole is settled, so the expression's numerator is
tried too, and its roots count where the expression is defined. A multiple root is never settled. So
there the search ends in UndecidedError, and a list that is returned is complete.
"""

from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import arb
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import fraction, to_ball
from exactdice.arith.precision import precision
from exactdice.arith.types import Expression
from exactdice.errors import DiceError, LimitError, UndecidedError
from exactdice.reals import Real, ball_of, sign_of, substituted
from exactdice.solving.arguments import number_text
from exactdice.solving.intervals import Bounds, Evaluator, Interval, NotReal, around
from exactdice.solving.sign_change import Function, Sample, SignChange, guiding_bits
from exactdice.storing import stored_as

_NARROWEST = mpq(1, 2**200)  # of the range
_USUAL_PARTS = 100
_CLOSE_BITS = 256  # to which a root of the numerator is enclosed, to see that it is no pole


@stored_as("expression in one symbol")
class _Formula(Function):
    """An expression, with bounds over intervals and signs at points."""

    def __init__(self, expression: Expression) -> None:
        self._expression = expression
        self._evaluator = Evaluator(expression)

    def _recipe(self) -> tuple[Any, ...]:
        return _Formula, self._expression

    def bounds(self, low: mpq, high: mpq) -> Bounds:
        """Return the bounds from low to high, or raise NotReal."""
        bits = max(guiding_bits(low), guiding_bits(high))
        with precision(bits):
            x = Interval(to_ball(low).lower(), to_ball(high).upper())
            return self._evaluator.bounds(x, bits)

    def sample(self, x: mpq) -> Sample | None:
        """The expression must be defined at x. Only a value near 0 is worked out as a Real."""
        with suppress(NotReal):
            value, _, is_continuous = self.bounds(x, x)
            if is_continuous and not value.has_zero:
                return Sample(x, int(value.low > 0) - int(value.high < 0), value.low)
        try:
            exact = substituted(self._expression, x)
            return Sample(x, sign_of(exact), ball_of(exact, 2 * guiding_bits(x)))
        except UndecidedError:
            return None

    def is_defined_at(self, x: Fraction | Real) -> bool:
        """Tell whether every part of the expression is real at x."""
        if isinstance(x, Real):
            low, high = x.enclose(_CLOSE_BITS)
            with suppress(NotReal):
                if self.bounds(mpq(low), mpq(high)).is_continuous:
                    return True
            raise _undecided(x)
        try:
            substituted(self._expression, mpq(x))
        except (LimitError, UndecidedError):
            raise
        except DiceError:
            return False
        return True

    def roots(self, low: mpq, high: mpq) -> list[Fraction | Real] | None:
        """Return the root from low to high, or no root; None if the interval is not settled."""
        value, slope, is_continuous = self.bounds(low, high)
        if not value.has_zero:
            return []
        if not is_continuous:
            return None
        if slope.has_zero:
            if self._mean_value_bounds(low, high, slope).has_zero:
                return None
            return []
        first = self._certain_sample(low)
        last = self._certain_sample(high)
        if first.sign * last.sign < 0:
            return [SignChange(self, first, last).number()]
        return [fraction(end.x) for end in (first, last) if end.sign == 0]

    def _mean_value_bounds(self, low: mpq, high: mpq, slope: Interval) -> Interval:
        """Return f(m) + f'(X) * (X - m), which is the tighter where terms nearly cancel."""
        middle = (low + high) / 2
        at_middle = self.bounds(middle, middle).value
        with precision(guiding_bits(middle)):
            offsets = around(arb(0, to_ball(high - middle).upper()))
            return at_middle.plus(slope.times(offsets))

    def _certain_sample(self, x: mpq) -> Sample:
        sample = self.sample(x)
        if sample is None:
            raise _undecided(x)
        return sample


def _undecided(x: mpq | Real) -> UndecidedError:
    return UndecidedError(
        f"the roots near {number_text(x)} cannot be certified: the two sides may touch there "
        "without crossing, or be undefined; choose a range that leaves this place out"
    )


def all_roots(expression: Expression, low: mpq, high: mpq) -> list[Fraction | Real]:
    """Return the roots from low to high, in rising order, or raise UndecidedError."""
    whole = _Formula(expression)
    numerator = _Formula(_numerator(expression))
    narrowest = (high - low) * _NARROWEST
    pending = [(low, high)]
    roots: list[Fraction | Real] = []
    most = _most_intervals(expression)
    for _ in range(most):
        low, high = pending.pop()
        found = _settled(whole, numerator, low, high)
        if found is not None:
            roots += [x for x in found if not _repeats(x, roots)]
        elif high - low < narrowest:
            raise _undecided(_plain_place(low, high))
        else:
            middle = _short_middle(low, high)
            pending.append((middle, high))
            pending.append((low, middle))
        if not pending:
            return roots
    raise UndecidedError(
        f"{most:,} intervals did not certify the roots, and the search stopped near "
        f"{number_text(_short_middle(low, high))}; choose a narrower range"
    )


def _most_intervals(expression: Expression) -> int:
    """A long expression gets fewer intervals, for the same work."""
    import sympy

    parts = len(expression.atoms(sympy.Expr))
    return limits.SUBDIVISIONS * _USUAL_PARTS // max(parts, _USUAL_PARTS)


def _plain_place(low: mpq, high: mpq) -> mpq:
    """Return a number to name a tiny interval by: a simple fraction, if one lies that near."""
    simple = mpq(fraction(low).limit_denominator(1000))
    if abs(simple - low) < 1000 * (high - low):
        return simple
    return low


def _numerator(expression: Expression) -> Expression:
    """Return the expression times its divisors. What stands inside a root or a function stays."""
    import sympy

    kept = {}
    for part in expression.atoms(sympy.Pow, sympy.Function):
        if not (part.is_Pow and part.args[1].is_Integer):
            kept[part] = sympy.Dummy()
    numerator, _ = expression.xreplace(kept).as_numer_denom()
    return numerator.xreplace({dummy: part for part, dummy in kept.items()})


def _settled(
    whole: _Formula, numerator: _Formula, low: mpq, high: mpq
) -> list[Fraction | Real] | None:
    """Return the roots of the whole in an interval, or None if it has to be split."""
    try:
        found = whole.roots(low, high)
        if found is not None or whole.bounds(low, high).is_continuous:
            return found
        found = numerator.roots(low, high)
    except NotReal:
        raise UndecidedError(
            f"a part of the expression is not real near {number_text((low + high) / 2)}, so its "
            "roots cannot be certified; choose a range in which every part is real"
        ) from None
    if found is None:
        return None
    return [x for x in found if whole.is_defined_at(x)]


def _repeats(x: Fraction | Real, roots: list[Fraction | Real]) -> bool:
    """Tell whether a root is the last one again: an end that two intervals share."""
    return isinstance(x, Fraction) and any(isinstance(y, Fraction) and x == y for y in roots[-1:])


def _short_middle(low: mpq, high: mpq) -> mpq:
    """Return a point in the middle half that is exact in binary, and has few bits."""
    width = high - low
    unit = mpq(2) ** (width.numerator.bit_length() - width.denominator.bit_length() - 3)
    return (low + width / 2) // unit * unit
