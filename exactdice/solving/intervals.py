"""Bounds on an expression and on its derivative, over an interval of its symbol.

This is interval arithmetic with forward differentiation. An interval is kept by its ends, and not
as a ball, so that [0, 1] has a square root and a logarithm. The ends are exact floats of Arb, or
infinite, and are rounded outward. All of it runs inside `precision(...)`.

The bounds hold at each point of the interval at which every part of the expression is real.
"""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

from flint import arb, fmpz

from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.errors import DiceError, UndecidedError
from exactdice.reals import Real, ball_of

_INFINITY = arb.pos_inf()


class Interval(NamedTuple):
    """The numbers from low to high. Low is never +inf, and high is never -inf."""

    low: arb
    high: arb

    @property
    def has_zero(self) -> bool:
        """Whether 0 is among the numbers."""
        return not (self.low > 0 or self.high < 0)

    def plus(self, other: "Interval") -> "Interval":
        """Return the bounds on a sum."""
        return Interval(_below(self.low + other.low), _above(self.high + other.high))

    def times(self, other: "Interval") -> "Interval":
        """Return the bounds on a product."""
        return _hull([_product(x, y) for x in self for y in other])

    def negated(self) -> "Interval":
        """Return the bounds on the negative."""
        return Interval(_below(-self.high), _above(-self.low))

    def size(self) -> "Interval":
        """Return the bounds on the absolute value."""
        opposite = self.negated()
        return Interval(max(self.low, opposite.low, arb(0)), max(self.high, opposite.high))

    def reciprocal(self) -> "Interval":
        """Return the bounds on 1/x, for the numbers that are not 0."""
        if not self.has_zero:
            return _hull([_inverse(self.low), _inverse(self.high)])
        if self.low.is_zero() and self.high > 0:
            return Interval(_below(_inverse(self.high)), _INFINITY)
        if self.high.is_zero() and self.low < 0:
            return Interval(-_INFINITY, _above(_inverse(self.low)))
        return _EVERYTHING

    def image(self, rising: Callable[[arb], arb], least: arb = -_INFINITY) -> "Interval":
        """Return the bounds on a rising function, which is never below `least`."""
        return Interval(max(least, _below(rising(self.low))), _above(rising(self.high)))

    def power(self, exponent: int) -> "Interval":
        """Return the bounds on a whole power."""
        if exponent < 0:
            return self.power(-exponent).reciprocal()
        if exponent == 0:
            return _ONE
        if exponent % 2 == 0:
            return self.size().image(lambda x: x ** fmpz(exponent), arb(0))
        return self.image(lambda x: x ** fmpz(exponent))

    def exp(self) -> "Interval":
        """Return the bounds on the exponential."""
        return self.image(arb.exp, arb(0))

    def log(self) -> "Interval":
        """Return the bounds on the logarithm of the numbers above 0."""
        return self.image(arb.log)

    def wave(self, function: Callable[[arb], arb]) -> "Interval":
        """Return the bounds on the sine or the cosine."""
        if not (self.low.is_finite() and self.high.is_finite()):
            return _UNIT
        return around(function(self.low.union(self.high)))


_EVERYTHING = Interval(-_INFINITY, _INFINITY)
_UNIT = Interval(arb(-1), arb(1))
_ZERO = Interval(arb(0), arb(0))
_ONE = Interval(arb(1), arb(1))


def around(ball: arb) -> Interval:
    """Return an interval that holds a ball."""
    return Interval(_below(ball), _above(ball))


def _below(ball: arb) -> arb:
    if ball.is_finite():
        return ball.lower()
    return -_INFINITY


def _above(ball: arb) -> arb:
    if ball.is_finite():
        return ball.upper()
    return _INFINITY


def _inverse(end: arb) -> arb:
    if end.is_finite():
        return 1 / end
    return arb(0)


def _product(x: arb, y: arb) -> arb:
    """An infinite end is only approached, so 0 times it is 0."""
    if x.is_zero() or y.is_zero():
        return arb(0)
    if x.is_finite() and y.is_finite():
        return x * y
    if (x > 0) == (y > 0):
        return _INFINITY
    return -_INFINITY


def _hull(corners: list[arb]) -> Interval:
    """Return the interval of some balls and infinities."""
    lows = [_below(corner) for corner in corners if corner.is_finite() or corner < 0]
    highs = [_above(corner) for corner in corners if corner.is_finite() or corner > 0]
    return Interval(min(lows, default=-_INFINITY), max(highs, default=_INFINITY))


class Bounds(NamedTuple):
    """The slope bounds the derivative only if the expression is continuous on all the interval."""

    value: Interval
    slope: Interval
    is_continuous: bool = True

    def plus(self, other: "Bounds") -> "Bounds":
        """Return the bounds on a sum."""
        is_continuous = self.is_continuous and other.is_continuous
        return Bounds(self.value.plus(other.value), self.slope.plus(other.slope), is_continuous)

    def times(self, other: "Bounds") -> "Bounds":
        """Return the bounds on a product."""
        slope = self.slope.times(other.value).plus(self.value.times(other.slope))
        is_continuous = self.is_continuous and other.is_continuous
        return Bounds(self.value.times(other.value), slope, is_continuous)

    def inside(self, value: Interval, derivative: Interval, is_continuous: bool = True) -> "Bounds":
        """Return the bounds on a function of this, by the chain rule."""
        return Bounds(value, derivative.times(self.slope), self.is_continuous and is_continuous)


class NotReal(Exception):
    """A part of the expression is not real, except perhaps at single points of the interval."""


class Evaluator:
    """Bounds an expression in one symbol. Its constants are read once."""

    def __init__(self, expression: Expression) -> None:
        self._expression = expression
        self._constants: dict[Expression, Real | None] = {}

    def bounds(self, x: Interval, bits: int) -> Bounds:
        """Return the bounds over x, or raise NotReal."""
        known: dict[Expression, Bounds] = {}

        def of(part: Expression) -> Bounds:
            if part not in known:
                constant = self._constant(part)
                if constant is not None:
                    known[part] = Bounds(around(ball_of(constant, bits)), _ZERO)
                elif part.is_Symbol:
                    known[part] = Bounds(x, _ONE)
                else:
                    known[part] = _operation(part, of)
            return known[part]

        return of(self._expression)

    def _constant(self, part: Expression) -> Real | None:
        if part not in self._constants:
            self._constants[part] = _as_constant(part)
        return self._constants[part]


def _as_constant(part: Expression) -> Real | None:
    if part.free_symbols:
        return None
    try:
        return Real(part)
    except DiceError as error:
        raise UndecidedError(f"the roots cannot be certified: {error}") from None


def _operation(part: Expression, of: Callable[[Expression], Bounds]) -> Bounds:
    """Return the bounds on a node of the tree, from those on its arguments."""
    import sympy

    if part.is_Add:
        return reduce(Bounds.plus, map(of, part.args))
    if part.is_Mul:
        return reduce(Bounds.times, map(of, part.args))
    if part.is_Pow:
        base, exponent = part.args
        if exponent.is_Integer:
            return _whole_power(of(base), int(exponent))
        return _power(of(base), of(exponent))
    if isinstance(part, sympy.exp):
        return _exp(of(part.args[0]))
    if isinstance(part, sympy.log) and len(part.args) == 1:
        return _log(of(part.args[0]))
    if isinstance(part, sympy.Abs):
        return _size(of(part.args[0]))
    if isinstance(part, sympy.sin):
        u = of(part.args[0])
        return u.inside(u.value.wave(arb.sin), u.value.wave(arb.cos))
    if isinstance(part, sympy.cos):
        u = of(part.args[0])
        return u.inside(u.value.wave(arb.cos), u.value.wave(arb.sin).negated())
    raise UndecidedError(
        f"the roots of an expression with {brief(part)} cannot be certified; "
        "a Python function of a Fraction needs only opposite signs at the ends"
    )


def _whole_power(u: Bounds, exponent: int) -> Bounds:
    derivative = u.value.power(exponent - 1).times(around(arb(exponent)))
    return u.inside(u.value.power(exponent), derivative, exponent >= 0 or not u.value.has_zero)


def _exp(u: Bounds) -> Bounds:
    value = u.value.exp()
    return u.inside(value, value)


def _log(u: Bounds) -> Bounds:
    if not u.value.high > 0:
        raise NotReal
    return u.inside(u.value.log(), u.value.reciprocal(), bool(u.value.low > 0))


def _size(u: Bounds) -> Bounds:
    derivative = _UNIT
    if u.value.low >= 0:
        derivative = _ONE
    elif u.value.high <= 0:
        derivative = _ONE.negated()
    return u.inside(u.value.size(), derivative)


def _power(base: Bounds, exponent: Bounds) -> Bounds:
    """Return the bounds on exp(exponent * log(base)).

    A constant exponent above 0 keeps it continuous down to the base 0. Below that, a power is real
    where its exponent is whole. These bounds leave such points out, so they need an exponent that
    is never whole.
    """
    if base.value.high < 0:
        raise NotReal
    if base.value.low.is_zero() and base.value.high.is_zero() and exponent.value.low > 0:
        return Bounds(_ZERO, _EVERYTHING, base.is_continuous and exponent.is_continuous)
    if base.value.low < 0 and exponent.value.low.ceil() <= exponent.value.high:
        return Bounds(_EVERYTHING, _EVERYTHING, is_continuous=False)
    general = _exp(exponent.times(_log(base)))
    is_constant = exponent.slope.low.is_zero() and exponent.slope.high.is_zero()
    if not (base.value.low.is_zero() and is_constant and exponent.value.low > 0):
        return general
    lowered = exponent.value.plus(_ONE.negated())
    derivative = exponent.value.times(lowered.times(base.value.log()).exp())
    return base.inside(general.value, derivative, exponent.is_continuous)
