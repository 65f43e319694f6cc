"""The real roots of polynomials with whole coefficients, as Reals."""

from collections.abc import Callable

from flint import arb, fmpq_poly, fmpz_poly
from gmpy2 import mpq

from exactdice.arith.convert import to_mpq
from exactdice.arith.precision import precision
from exactdice.arith.roots import real_roots
from exactdice.reals import forms
from exactdice.reals.products import sqrt
from exactdice.reals.real import Real, ball_of


def roots_of(factor: fmpz_poly) -> list[Real]:
    """Return the real roots of an irreducible polynomial, in rising order.

    Up to degree 2 they are written out, so that equal ones are seen to be equal at once.

    >>> roots_of(fmpz_poly([-1, 2, 1]))[-1] == Real("sqrt(2) - 1")
    True
    """
    sign = 1 if factor.leading_coefficient() > 0 else -1
    key = tuple(sign * int(c // factor.content()) for c in factor.coeffs())
    match key:
        case (b, a):
            return [Real(mpq(-b, a))]
        case (c, b, a):
            if b * b < 4 * a * c:
                return []
            spread = Real(sqrt(forms.number(b * b - 4 * a * c)))
            return [(side * spread - b) / (2 * a) for side in (-1, 1)]
    return [Real(forms.atomic("root", (key, k))) for k in range(len(real_roots(key)))]


def root_within(polynomial: fmpz_poly, ball: Callable[[int], arb]) -> tuple[fmpz_poly, Real]:
    """Return the real root that ball(bits) encloses, after the irreducible factor that has it."""
    found = [(factor, root) for factor, _ in polynomial.factor()[1] for root in roots_of(factor)]
    bits = 64
    while len(found) > 1:
        with precision(bits):
            around = ball(bits)
            found = [pair for pair in found if ball_of(pair[1], bits).overlaps(around)]
        bits *= 2
    return found[0]


def value_at(polynomial: fmpq_poly, root: Real) -> Real:
    """Return the polynomial at a root that `roots_of` gave."""
    if (atom := root._form.sole_atom()) is not None:
        terms = enumerate(polynomial.coeffs())
        return Real(forms.total(forms.product(to_mpq(c), [(atom, mpq(k))]) for k, c in terms))
    value = Real(0)
    for c in reversed(polynomial.coeffs()):
        value = value * root + to_mpq(c)
    return value
