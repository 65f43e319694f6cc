"""The real roots of a polynomial with whole coefficients, in a closed range.

The polynomial is factored, so a rational root is a factor of degree 1, and a multiple root comes
once. The roots of any other factor are irrational and simple. They are isolated by the bisection of
Collins and Akritas. By Descartes' rule, the roots of f between 0 and 1 are at most the changes of
sign in the coefficients of (x + 1)**deg * f(1/(x + 1)), and exactly as many if those are 0 or 1.

A root of a low degree becomes an algebraic Real, whose ties can be proved. That takes all complex
roots of its factor, which is slow at a high degree. There the root is known by its bracket.
"""

import itertools
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, arb_poly, fmpq_poly, fmpz_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import fraction, to_ball, to_fmpq
from exactdice.arith.precision import doublings, precision
from exactdice.reals import Real, roots_of
from exactdice.solving.arguments import Range
from exactdice.solving.sign_change import Function, Sample, SignChange, guiding_bits
from exactdice.storing import stored_as

_ALGEBRAIC_DEGREE = 100
_SUBJECT = "telling the roots apart"


class Root(NamedTuple):
    """A real root, and the irreducible polynomial that has it."""

    x: Fraction | Real
    factor: fmpz_poly


def roots_in(polynomial: fmpz_poly, within: Range) -> list[Root]:
    """Return the distinct roots of a polynomial that is not 0, in rising order."""
    _, factors = polynomial.factor()
    roots = []
    for factor, _ in factors:
        roots += [Root(x, factor) for x in _roots_of_factor(factor, within)]
    return sorted(roots, key=lambda root: Real(root.x))


def _roots_of_factor(factor: fmpz_poly, within: Range) -> list[Fraction | Real]:
    candidates: list[Fraction | Real] = []
    if factor.degree() == 1:
        candidates.append(fraction(mpq(-int(factor[0]), int(factor[1]))))
    elif brackets := _isolated(factor, within):
        if factor.degree() > _ALGEBRAIC_DEGREE:
            f = _Irreducible(tuple(map(int, factor.coeffs())))
            return [SignChange(f, f.sample(a), f.sample(b)).number() for a, b in brackets]
        candidates += roots_of(factor)
    return [x for x in candidates if within.holds(x)]


def _root_bound(f: fmpz_poly) -> mpq:
    """Return a power of 2 above the size of every root, by Fujiwara's bound."""
    leading, *others = reversed(f.coeffs())
    exponent = 0
    for k, c in enumerate(others, 1):
        exponent = max(exponent, (c.bit_length() - leading.bit_length() + 1) // k + 1)
    return mpq(2) ** (exponent + 1)


def _isolated(f: fmpz_poly, within: Range) -> list[tuple[mpq, mpq]]:
    """Return a bracket for each root in the range. No root may be rational or multiple."""
    high = _root_bound(f)
    low = -high
    if within.low is not None:
        low = max(low, within.low)
    if within.high is not None:
        high = min(high, within.high)
    if low >= high:
        return []
    digits = limits.digits_in_bits(guiding_bits(low) + guiding_bits(high)) // 3
    limits.POLYNOMIAL.check(digits * f.degree() ** 2 // 2, _SUBJECT)
    stretched = fmpq_poly(f)(fmpq_poly([to_fmpq(low), to_fmpq(high - low)])).numer()
    pending = [(stretched, low, high)]  # each polynomial has the bracket's roots between 0 and 1
    brackets = []
    work = 0
    while pending:
        g, low, high = pending.pop()
        work += limits.steps(g.degree() ** 2 // 8 + 100, limits.digits_in_bits(g.height_bits()))
        limits.STEPS.check(work, _SUBJECT)
        changes = _sign_changes(_shifted(fmpz_poly(g.coeffs()[::-1])))
        if changes == 1:
            brackets.append((low, high))
        elif changes > 1:
            middle = (low + high) / 2
            left = fmpz_poly([c << (g.degree() - k) for k, c in enumerate(g.coeffs())])
            pending.append((_shifted(left), middle, high))
            pending.append((left, low, middle))
    return brackets


def _shifted(f: fmpz_poly) -> fmpz_poly:
    """Return f(x + 1)."""
    return f(fmpz_poly([1, 1]))


def _sign_changes(f: fmpz_poly) -> int:
    signs = [c > 0 for c in f.coeffs() if c]
    return sum(before != after for before, after in itertools.pairwise(signs))


@stored_as("irreducible polynomial")
class _Irreducible(Function):
    """A polynomial without a rational root. So enough bits always decide its sign."""

    def __init__(self, coefficients: tuple[int, ...]) -> None:
        self._coefficients = coefficients

    def _recipe(self) -> tuple[Any, ...]:
        return _Irreducible, self._coefficients

    def sample(self, x: mpq) -> Sample:
        wanted = guiding_bits(x)
        for bits in doublings(2 * wanted, "the sign of a polynomial"):
            size = limits.digits_in_bits(bits) * len(self._coefficients)
            limits.POLYNOMIAL.check(size, "this algebraic number", "ask for fewer digits")
            with precision(bits):
                value: arb = arb_poly(list(self._coefficients))(to_ball(x))
            if value.rel_accuracy_bits() > wanted // 2:
                break
        return Sample(x, int(value > 0) - int(value < 0), value)
