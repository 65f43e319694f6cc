"""Enclose an infinite sum of numbers in a ball. A ball also shows that the sum converges.

| Term | Method |
|---|---|
| Rational, maybe with signs that alternate | Partial fractions, by digamma and Hurwitz's zeta |
| With a rational t(k + 1)/t(k) that ends below 1 in size | Many terms, and a geometric tail |
"""

from typing import Any

import sympy
from flint import acb, acb_poly, acb_series, arb

from exactdice.arith.precision import is_below, precision
from exactdice.arith.types import Exact
from exactdice.proofs.algebra.balls import BITS, ball_of
from exactdice.proofs.algebra.budget import check_time
from exactdice.proofs.algebra.normal_form import as_gammas, as_powers, rational_quotient, slope_of
from exactdice.proofs.algebra.series import INDEX
from exactdice.proofs.algebra.sizes import check_expansion, check_factoring, check_power
from exactdice.proofs.algebra.substitution import written_out

_FIRST_TERMS = 8  # are worked out singly, since a term that is 0 does not give the next
_MOST_TERMS = 300_000
_TAIL_BITS = 300
_FARTHEST_POLE = 10**5
_STEEPEST = 20  # the s of a factor gamma(s k + c)


def enclosed_sum(term: Exact) -> acb | None:
    """Return a ball around the sum of the term for INDEX = 0, 1, 2, ..., or None."""
    ball = _by_partial_fractions(term)
    if ball is None:
        ball = _by_ratio(term)
    if ball is not None:
        return ball
    term = as_powers(term)
    check_expansion(term)
    parts = sympy.Add.make_args(sympy.expand_mul(term, deep=False))
    if len(parts) == 1:
        return None
    total = acb(0)
    for part in parts:
        ball = enclosed_sum(part)
        if ball is None:
            return None
        with precision(BITS):
            total += ball
    return total


def _by_partial_fractions(term: Exact) -> acb | None:
    """Add the terms in pairs, which removes a sign (-1)**k. That is right if they tend to 0.

    The sum of (k - r)**-j is zeta(j, -r). For j = 1, -digamma(-r) stands in: the coefficients of
    those fractions add up to 0, so their infinite parts cancel.
    """
    constant, term = term.as_independent(INDEX, as_Add=False)
    factor = ball_of(constant)
    even = rational_quotient(written_out(term, {INDEX: 2 * INDEX}), INDEX)
    odd = rational_quotient(written_out(term, {INDEX: 2 * INDEX + 1}), INDEX)
    if factor is None or even is None or odd is None or even[0].degree() >= even[1].degree():
        return None
    top = even[0] * odd[1] + odd[0] * even[1]
    bottom = even[1] * odd[1]
    if top.degree() > bottom.degree() - 2:
        return None
    with precision(2 * BITS, terms=bottom.degree() + 1):
        poles: Any = bottom.complex_roots()  # FLINT's stubs leave out the orders
        total = acb(0)
        for place, (pole, order) in enumerate(poles):
            check_time()
            if not abs(pole) < _FARTHEST_POLE:
                return None
            near = acb_series([pole, 1], prec=order)
            laurent = acb_series([0], prec=order)
            for coefficient in top.coeffs()[::-1]:
                laurent = laurent * near + acb(coefficient / bottom.leading_coefficient())
            for other, count in poles[:place] + poles[place + 1 :]:
                laurent /= (near - other) ** count
            total -= laurent[order - 1] * (-pole).digamma()
            for j in range(2, order + 1):
                total += laurent[order - j] * acb(j).zeta(-pole)
        if not total.is_finite():  # some term divides by 0
            return None
        return factor * total.real  # the coefficients are rational, so the sum is real


def term_ratio(term: Exact) -> Exact | None:
    """Return t(k + 1)/t(k), if each factor of the term makes it a rational function."""
    if not term.has(INDEX):
        return sympy.S.One
    if term.is_polynomial(INDEX):
        return term.subs(INDEX, INDEX + 1) / term
    if term.is_Mul:
        ratios = [term_ratio(factor) for factor in term.args]
        if any(ratio is None for ratio in ratios):
            return None
        return sympy.Mul(*ratios)
    if isinstance(term, sympy.gamma):
        slope = slope_of(term.args[0], INDEX)
        if slope is None or not slope.is_Integer or abs(slope) > _STEEPEST:
            return None
        if slope < 0:
            return 1 / sympy.Mul(*(term.args[0] + j for j in range(slope, 0)))
        return sympy.Mul(*(term.args[0] + j for j in range(slope)))
    if isinstance(term, sympy.binomial) and not term.args[0].has(INDEX):
        top, bottom = term.args
        if (bottom - INDEX).is_Integer and bottom.is_nonnegative:
            return (top - bottom) / (bottom + 1)
    base, exponent = term.as_base_exp()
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


def _by_ratio(term: Exact) -> acb | None:
    """If |t(k + 1)/t(k)| <= r < 1 for all k >= N, the rest is at most |t(N)|/(1 - r) in size."""
    ratio = term_ratio(as_gammas(term))
    if ratio is None:
        return None
    check_factoring(ratio)
    sides = [sympy.Poly(side, INDEX).all_coeffs() for side in ratio.as_numer_denom()]
    if len(sides[0]) > len(sides[1]):
        return None
    sides[0] = [sympy.S.Zero] * (len(sides[1]) - len(sides[0])) + sides[0]
    top = _balls(sides[0])
    bottom = _balls(sides[1])
    first = _balls([written_out(term, {INDEX: k}) for k in sympy.Range(_FIRST_TERMS + 1)])
    if top is None or bottom is None or first is None:
        return None
    with precision(2 * BITS):
        if not abs(top[0]) < abs(bottom[0]):
            return None
        # With the coefficients in this order, the ratio is up(1/k)/down(1/k).
        up = acb_poly(top)
        down = acb_poly(bottom)
        *earlier, current = first
        total = sum(earlier, acb(0))
        for k in range(_FIRST_TERMS, _MOST_TERMS):
            check_time()
            if not current.is_finite():
                return None
            inverse = acb(1) / k
            if is_below(abs(current), -_TAIL_BITS):
                later = acb(inverse.real.union(0))
                most = (abs(up(later)) / abs(down(later))).upper()
                if most < 1:
                    error = arb(0, (abs(current) / (1 - most)).upper())
                    if all(ball.imag.is_zero() for ball in (*top, *bottom, current)):
                        return total + error
                    return total + acb(error, error)
            total += current
            current *= up(inverse) / down(inverse)
    return None


def _balls(numbers: list[Exact]) -> list[acb] | None:
    balls = []
    for number in numbers:
        ball = ball_of(number, 2 * BITS)
        if ball is None or not ball.is_finite():
            return None
        balls.append(ball)
    return balls
