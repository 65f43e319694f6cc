"""Enclose an infinite sum of numbers in a ball. A ball also shows that the sum converges.

A rational term, maybe with signs that alternate, is split into partial fractions c / (k - r)**j.
For j > 1, the sum of (k - r)**-j is Hurwitz's zeta(j, -r). For j = 1, -digamma(-r) stands in: the
coefficients of those fractions add up to 0, so their infinite parts cancel.

A hypergeometric term is one for which t(k + 1)/t(k) is a rational function. Its terms are added one
by one. If that ratio is at most r < 1 in size for all k >= N, the rest is at most |t(N)|/(1 - r) in
size, as in the ratio test.
"""

import sympy
from flint import acb, acb_poly, acb_series, arb, fmpq_poly

from exactdice.arith.precision import is_below, precision
from exactdice.arith.types import Expression
from exactdice.proofs.algebra.balls import BITS, ball_of, complex_roots
from exactdice.proofs.algebra.budget import check_time
from exactdice.proofs.algebra.expressions import as_rational_function, slope_of
from exactdice.proofs.algebra.series import INDEX
from exactdice.proofs.algebra.sizes import check_expansion, check_factoring, check_power
from exactdice.proofs.algebra.special_functions import as_gammas, as_powers
from exactdice.proofs.algebra.substitution import write_out

_FIRST_TERMS = 8  # are worked out singly, since a term that is 0 does not give the next
_MOST_TERMS = 300_000
_TAIL_BITS = 300
_FARTHEST_POLE = 10**5
_STEEPEST = 20  # the s of a factor gamma(s k + c)


def enclose_series(term: Expression) -> acb | None:
    """Return a ball around the sum of the term for INDEX = 0, 1, 2, ..., or None."""
    ball = _enclose_rational(term)
    if ball is None:
        ball = _enclose_hypergeometric(term)
    if ball is None:
        ball = _enclose_termwise(term)
    return ball


def _enclose_termwise(term: Expression) -> acb | None:
    """Write the term as a sum, and enclose the series of each summand."""
    term = as_powers(term)
    check_expansion(term)
    summands = sympy.Add.make_args(sympy.expand_mul(term, deep=False))
    if len(summands) == 1:
        return None
    total = acb(0)
    for summand in summands:
        ball = enclose_series(summand)
        if ball is None:
            return None
        with precision(BITS):
            total += ball
    return total


def _enclose_rational(term: Expression) -> acb | None:
    """Add the terms in pairs, which removes a sign (-1)**k. That is right if they tend to 0."""
    constant, term = term.as_independent(INDEX, as_Add=False)
    factor = ball_of(constant)
    even = as_rational_function(write_out(term, {INDEX: 2 * INDEX}), INDEX)
    odd = as_rational_function(write_out(term, {INDEX: 2 * INDEX + 1}), INDEX)
    if factor is None or even is None or odd is None:
        return None
    if even.numerator.degree() >= even.denominator.degree():
        return None
    numerator = even.numerator * odd.denominator + odd.numerator * even.denominator
    denominator = even.denominator * odd.denominator
    if numerator.degree() > denominator.degree() - 2:
        return None
    with precision(2 * BITS, terms=denominator.degree() + 1):
        total = _sum_partial_fractions(numerator, denominator)
        if total is None or not total.is_finite():  # some term divides by 0
            return None
        return factor * total.real  # the coefficients are rational, so the sum is real


def _sum_partial_fractions(numerator: fmpq_poly, denominator: fmpq_poly) -> acb | None:
    poles = complex_roots(denominator)
    total = acb(0)
    for place, (pole, order) in enumerate(poles):
        check_time()
        if not abs(pole) < _FARTHEST_POLE:
            return None
        # Expand the term times (k - pole)**order in powers of k - pole. The coefficient of the
        # power order - j is that of the fraction 1 / (k - pole)**j.
        k = acb_series([pole, 1], prec=order)
        taylor = acb_series([0], prec=order)
        for coefficient in reversed(numerator.coeffs()):
            taylor = taylor * k + acb(coefficient / denominator.leading_coefficient())
        for other, other_order in poles[:place] + poles[place + 1 :]:
            taylor /= (k - other) ** other_order
        total -= taylor[order - 1] * (-pole).digamma()
        for j in range(2, order + 1):
            total += taylor[order - j] * acb(j).zeta(-pole)
    return total


def term_ratio(term: Expression) -> Expression | None:
    """Return t(k + 1)/t(k), if each factor of the term makes it a rational function."""
    if not term.has(INDEX):
        return sympy.S.One
    if term.is_polynomial(INDEX):
        return term.subs(INDEX, INDEX + 1) / term
    if term.is_Mul:
        ratios = [term_ratio(factor) for factor in term.args]
        known = [ratio for ratio in ratios if ratio is not None]
        if len(known) < len(ratios):
            return None
        return sympy.Mul(*known)
    if isinstance(term, sympy.gamma):
        return _gamma_ratio(term.args[0])
    if isinstance(term, sympy.binomial) and not term.args[0].has(INDEX):
        a, b = term.args
        if (b - INDEX).is_Integer and b.is_nonnegative:
            return (a - b) / (b + 1)
    return _power_ratio(*term.as_base_exp())


def _gamma_ratio(argument: Expression) -> Expression | None:
    """Return gamma(x + s) / gamma(x), where x gains a whole number s from k to k + 1."""
    slope = slope_of(argument, INDEX)
    if slope is None or not slope.is_Integer or abs(slope) > _STEEPEST:
        return None
    if slope < 0:
        return 1 / sympy.Mul(*(argument + j for j in range(int(slope), 0)))
    return sympy.Mul(*(argument + j for j in range(int(slope))))


def _power_ratio(base: Expression, exponent: Expression) -> Expression | None:
    if not base.has(INDEX):
        slope = slope_of(exponent, INDEX)
        if slope is None or base == 0:
            return None
        check_power(base, slope)
        return base**slope
    if not exponent.is_Integer or exponent == 1:
        return None
    ratio = term_ratio(base)
    if ratio is None:
        return None
    check_power(ratio, exponent)
    return ratio**exponent


def _enclose_hypergeometric(term: Expression) -> acb | None:
    ratio = term_ratio(as_gammas(term))
    if ratio is None:
        return None
    check_factoring(ratio)
    numerator, denominator = ratio.as_numer_denom()
    above = sympy.Poly(numerator, INDEX).all_coeffs()
    below = sympy.Poly(denominator, INDEX).all_coeffs()
    if len(above) > len(below):
        return None
    up = _enclose_all([sympy.S.Zero] * (len(below) - len(above)) + above)
    down = _enclose_all(below)
    first = _enclose_all([write_out(term, {INDEX: k}) for k in sympy.Range(_FIRST_TERMS + 1)])
    if up is None or down is None or first is None:
        return None
    with precision(2 * BITS):
        if not abs(up[0]) < abs(down[0]):  # their quotient is the limit of the ratio
            return None
        return _sum_by_ratio(first, up, down)


def _sum_by_ratio(first_terms: list[acb], up: list[acb], down: list[acb]) -> acb | None:
    """Add terms until the rest is bounded. t(k + 1)/t(k) is up(1/k) / down(1/k)."""
    numerator = acb_poly(up)
    denominator = acb_poly(down)
    *earlier, current = first_terms
    total = sum(earlier, acb(0))
    for k in range(len(earlier), _MOST_TERMS):
        check_time()
        if not current.is_finite():
            return None
        inverse = acb(1) / k
        if is_below(abs(current), -_TAIL_BITS):
            later = acb(inverse.real.union(0))  # it holds 1/j for every j >= k
            most = (abs(numerator(later)) / abs(denominator(later))).upper()
            if most < 1:
                error = arb(0, (abs(current) / (1 - most)).upper())
                if all(ball.imag.is_zero() for ball in (*up, *down, current)):
                    return total + error
                return total + acb(error, error)
        total += current
        current *= numerator(inverse) / denominator(inverse)
    return None


def _enclose_all(numbers: list[Expression]) -> list[acb] | None:
    balls = []
    for number in numbers:
        ball = ball_of(number, 2 * BITS)
        if ball is None or not ball.is_finite():
            return None
        balls.append(ball)
    return balls
