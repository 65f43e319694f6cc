"""The real roots of polynomials with whole coefficients, as Reals.

An algebraic number is named by its minimal polynomial, which is primitive and has a positive
leading coefficient, and by its place among the real roots. So equal roots are one atom.
"""

from collections.abc import Callable

from flint import arb, fmpq_poly, fmpz_poly
from gmpy2 import mpq

from exactdice.arith.convert import to_mpq
from exactdice.arith.precision import doublings, precision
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
    content = factor.content()
    if factor.leading_coefficient() < 0:
        content = -content
    coefficients = tuple(int(c // content) for c in factor.coeffs())
    match coefficients:
        case (b, a):
            return [Real(mpq(-b, a))]
        case (c, b, a):
            discriminant = b * b - 4 * a * c
            if discriminant < 0:
                return []
            root = Real(sqrt(forms.number(discriminant)))
            return [(-root - b) / (2 * a), (root - b) / (2 * a)]
    count = len(real_roots(coefficients))
    return [Real(forms.atomic("root", (coefficients, index))) for index in range(count)]


def root_within(polynomial: fmpz_poly, ball: Callable[[int], arb]) -> tuple[fmpz_poly, Real]:
    """Return the real root that ball(bits) encloses, after the irreducible factor that has it."""
    _, factors = polynomial.factor()
    candidates = []
    for factor, _ in factors:
        candidates += [(factor, root) for root in roots_of(factor)]
    for bits in doublings(64, "which root this is"):
        if len(candidates) <= 1:
            break
        with precision(bits):
            around = ball(bits)
            candidates = [
                (factor, root)
                for factor, root in candidates
                if ball_of(root, bits).overlaps(around)
            ]
    return candidates[0]


def value_at(polynomial: fmpq_poly, root: Real) -> Real:
    """Return the polynomial at a root that `roots_of` gave."""
    atom = root._form.sole_atom()
    if atom is not None:
        terms = []
        for power, c in enumerate(polynomial.coeffs()):
            terms.append(forms.product(to_mpq(c), [(atom, mpq(power))]))
        return Real(forms.total(terms))
    value = Real(0)
    for c in reversed(polynomial.coeffs()):
        value = value * root + to_mpq(c)
    return value
