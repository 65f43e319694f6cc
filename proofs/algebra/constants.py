"""Show that an expression without symbols is exactly 0.

The library's Reals decide that for algebraic numbers. A Machin-like formula, such as
4 atan(1/5) - atan(1/239) - pi/4, is decided by Gaussian integers. atan(p/q) is the angle of
q + p i, so a whole combination of such arcs is the angle of a product of these. If the product is
real, its angle is a multiple of pi. So is the value, which adds a multiple of pi; and if it lies
between -1 and 1, it is 0.
"""

import sympy

from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.reals import Real

_MOST_ARCS = 10**5  # each is a factor of the product


def is_zero_constant(value: Expression) -> bool:
    """Tell whether a number is 0. False means "not shown"."""
    coefficients = sympy.expand(value).as_coefficients_dict()
    try:
        if all(_is_arc(term) and factor.is_Rational for term, factor in coefficients.items()):
            return _is_machin_like_formula(value, coefficients)
        return Real(value) == 0
    except DiceError:
        return False


def _is_arc(term: Expression) -> bool:
    return term == sympy.pi or (isinstance(term, sympy.atan) and term.args[0].is_Rational)


def _is_machin_like_formula(value: Expression, coefficients: dict[Expression, Expression]) -> bool:
    """Tell whether a rational combination of pi and arctangents of rationals is 0."""
    scale = sympy.ilcm(1, *(factor.q for factor in coefficients.values()))
    counts = {}
    for arc, factor in coefficients.items():
        if arc != sympy.pi:
            counts[arc.args[0]] = int(factor * scale)
    if sum(map(abs, counts.values())) > _MOST_ARCS:
        return False
    product = sympy.ZZ_I(1)
    for tangent, count in counts.items():
        # The conjugate has the opposite angle.
        product *= sympy.ZZ_I(tangent.q, tangent.p * sympy.sign(count)) ** abs(count)
    return product.y == 0 and -1 < Real(value * scale) < 1
