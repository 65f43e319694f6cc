"""Enclose an integral over a finite range in a ball, by Arb's Gauss-Legendre quadrature.

Arb bounds the error by the size of the integrand on an ellipse around the range, where it must be
analytic. So on request the integrand gives no finite ball if a logarithm or a root may meet its
branch cut, the negative axis.
"""

import sympy
from flint import acb

from exactdice.arith.precision import is_below, precision
from exactdice.arith.types import Expression
from exactdice.proofs.algebra.balls import as_number, ball_of

_BITS = 280
_ERROR_BITS = 220
_EVALUATIONS = 10_000

# These have no cuts. A pole does no harm, since the ball there is infinite.
_MEROMORPHIC = (
    *(sympy.exp, sympy.sin, sympy.cos, sympy.tan, sympy.cot, sympy.sec, sympy.csc),
    *(sympy.sinh, sympy.cosh, sympy.tanh, sympy.coth, sympy.erf),
)


def enclose_integral(integral: Expression) -> Expression | None:
    """Return the integral as a narrow ball, or None."""
    if len(integral.limits) != 1 or len(integral.limits[0]) != 3 or integral.free_symbols:
        return None
    variable, low, high = integral.limits[0]
    start = ball_of(low)
    end = ball_of(high)
    point = as_number(acb(0))  # each evaluation gives it another ball
    integrand = integral.function.xreplace({variable: point})
    arguments = _arguments_with_cuts(integrand, point)
    if start is None or end is None or arguments is None:
        return None

    def value_at(ball: acb, must_be_analytic: bool) -> acb:
        point.ball = ball
        if must_be_analytic and not all(map(_is_off_cut, arguments)):
            return acb("nan")
        value = ball_of(integrand, _BITS)
        if value is None:
            return acb("nan")
        return value

    with precision(_BITS):
        if not (value_at(start, True).is_finite() and value_at(end, True).is_finite()):
            return None  # the quadrature would use up its evaluations at that end
        found = acb.integral(value_at, start, end, eval_limit=_EVALUATIONS)
        if not is_below(found.rad(), -_ERROR_BITS):
            return None
    return as_number(found)


def _arguments_with_cuts(integrand: Expression, point: Expression) -> list[Expression] | None:
    """Return what must stay off the negative axis; None if some part may not be analytic."""
    found = []
    for part in sympy.preorder_traversal(integrand):
        if not part.has(point) or part.is_Atom or part.is_Add or part.is_Mul:
            continue
        if isinstance(part, sympy.log):
            found.append(part.args[0])
        elif part.is_Pow:
            if part.base.has(point) and not part.exp.is_Integer:
                found.append(part.base)
        elif not isinstance(part, _MEROMORPHIC):
            return None
    return found


def _is_off_cut(argument: Expression) -> bool:
    ball = ball_of(argument, _BITS)
    return ball is not None and (ball.real > 0 or not ball.imag.contains(0))
