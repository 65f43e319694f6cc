"""The maximum of a rational function on a closed range.

The ends, the poles and the roots of the derivative cut the range into pieces. On each, the function
is strictly monotone, and the sign of the derivative at one rational point tells which way. If the
function climbs toward a pole from either side, there is no maximum. Else a peak is a cut to which
it climbs from each side that has a piece. Exact comparison finds the highest, or proves a tie.
"""

import itertools
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq_poly, fmpz_poly
from gmpy2 import mpq

from exactdice.arith.convert import fraction, to_fmpq, to_mpq
from exactdice.arith.inputs import Number
from exactdice.arith.precision import doublings
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.errors import DiceError, UndecidedError
from exactdice.reals import Real, sign_of, value_at
from exactdice.solving.arguments import (
    Range,
    checked_expression,
    checked_range,
    listing,
    number_text,
    only_symbol,
)
from exactdice.solving.polynomial_roots import Root, roots_in
from exactdice.solving.rational_form import RationalForm, rational_form

_SIFTING_BITS = 256


class _Peak(NamedTuple):
    root: Root
    value: Fraction | Real


def maximize(
    expression: Expression, *, between: tuple[Number, Number]
) -> tuple[Fraction | Real, Fraction | Real]:
    """Return (where, value) for the maximum of a rational function on a closed range.

    Each of the two is a Fraction if it is rational, and else a Real. For a minimum, negate the
    expression.

    Args:
        expression: A quotient of polynomials in one sympy symbol, with rational coefficients.
        between: The ends of the range, which count too.

    Raises:
        DiceError: If the expression is no such quotient, is constant, grows without bound, is
            undefined at its highest point, or has its maximum at several places.
        UndecidedError: If the heights of two peaks cannot be told apart.
        LimitError: If the degree is too high.

    Examples:
        Which coin is likeliest to show two heads in five tosses?

        >>> import sympy
        >>> p = sympy.Symbol("p")
        >>> maximize(10 * p**2 * (1 - p) ** 3, between=(0, 1))
        (Fraction(2, 5), Fraction(216, 625))
    """
    low, high = checked_range(between).ends("maximize")
    expression = checked_expression(expression, "the expression")
    symbol = only_symbol(expression)
    form = rational_form(expression)
    if form is None:
        raise DiceError(
            f"maximize needs a quotient of polynomials in {symbol} with rational coefficients, "
            f"got {brief(expression)}; solve finds where a derivative is 0"
        )
    peaks = []
    for root, climbs in _cuts(form, low, high):
        is_pole = root.factor.gcd(form.denominator).degree() > 0
        if is_pole and any(climbs):
            place = f"{symbol} = {number_text(root.x)}"
            raise DiceError(f"there is no maximum: the expression grows without bound near {place}")
        if all(climbs):
            peaks.append(_Peak(root, _value(form, root)))
    highest = _highest(peaks)
    reached = [peak.root.x for peak in highest if not form.is_undefined_at(peak.root.factor)]
    value = highest[0].value
    if not reached:
        raise DiceError(
            f"there is no maximum: the expression tends to {number_text(value)} at {symbol} = "
            f"{number_text(highest[0].root.x)}, but is undefined there; sympy.cancel may mend that"
        )
    if len(reached) > 1:
        raise DiceError(
            f"the maximum {number_text(value)} is reached at {len(reached):,} values of {symbol}: "
            f"{listing(reached)}; narrow between to one of them"
        )
    return reached[0], value


def _cuts(form: RationalForm, low: mpq, high: mpq) -> list[tuple[Root, list[bool]]]:
    """Return each cut, and for each piece beside it, whether the function climbs toward the cut."""
    top, bottom, _ = form
    slope = top.derivative() * bottom - top * bottom.derivative()  # times bottom**2
    if slope.is_zero():
        value = number_text(mpq(int(top[0]), int(bottom[0])))
        raise DiceError(f"the expression is the constant {value}, so every place is a maximum")
    ends = _vanishing_at(low) * _vanishing_at(high)
    cuts = roots_in(slope * bottom * ends, Range(low, high))
    climbs: list[list[bool]] = [[] for _ in cuts]
    for k, (left, right) in enumerate(itertools.pairwise(cuts)):
        rises = slope(to_fmpq(_rational_between(left.x, right.x))) > 0
        climbs[k].append(not rises)
        climbs[k + 1].append(rises)
    return list(zip(cuts, climbs, strict=True))


def _vanishing_at(x: mpq) -> fmpz_poly:
    return fmpz_poly([-int(x.numerator), int(x.denominator)])


def _rational_between(left: Fraction | Real, right: Fraction | Real) -> Fraction:
    for bits in doublings(16, "the gap between two roots"):
        _, above_left = Real(left).enclose(bits)
        below_right, _ = Real(right).enclose(bits)
        if above_left < below_right:
            break
    return (above_left + below_right) / 2


def _value(form: RationalForm, root: Root) -> Fraction | Real:
    """Return the quotient at a root. It is rational just if it is constant modulo the factor."""
    top = fmpq_poly(form.numerator)
    bottom = fmpq_poly(form.denominator)
    factor = fmpq_poly(root.factor)
    ratio, rest = divmod(top % factor, bottom % factor)
    if rest.is_zero() and ratio.degree() <= 0:
        return fraction(to_mpq(ratio[0]))
    return value_at(top, Real(root.x)) / value_at(bottom, Real(root.x))


def _highest(peaks: list[_Peak]) -> list[_Peak]:
    """Return the peaks that share the greatest height.

    Bounds come first, so that a tie between two lower peaks need not be decided.
    """
    bounds = [Real(peak.value).enclose(_SIFTING_BITS) for peak in peaks]
    floor = max(low for low, _ in bounds)
    contenders = [peak for peak, (_, high) in zip(peaks, bounds, strict=True) if high >= floor]
    highest = contenders[:1]
    for peak in contenders[1:]:
        try:
            side = sign_of(Real(peak.value) - highest[0].value)
        except UndecidedError:
            places = listing([highest[0].root.x, peak.root.x])
            raise UndecidedError(
                f"the peaks at {places} cannot be told apart, and may be equally high; "
                "narrow between to one of them"
            ) from None
        if side > 0:
            highest = [peak]
        elif side == 0:
            highest.append(peak)
    return highest
