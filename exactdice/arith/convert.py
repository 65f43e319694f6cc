"""Conversions between Fraction, GMP, FLINT and sympy that avoid a needless gcd.

Inside the package an exact value is an mpq, or a sympy expression where the input had symbols.
`public` turns it into what users get.
"""

import numbers
import sys
from fractions import Fraction
from typing import TypeGuard, TypeVar, cast, overload

import gmpy2
from flint import arb, fmpq, fmpz
from gmpy2 import mpq, mpz

from exactdice.arith.lowest_terms import in_lowest_terms
from exactdice.arith.types import Exact, Expression, Integer, Ratio, Rational
from exactdice.errors import DiceError

T = TypeVar("T")


class _Reduced:
    """A quotient known to be reduced. Fraction(x) trusts a numbers.Rational and skips its gcd."""

    def __init__(self, numerator: Integer, denominator: Integer) -> None:
        self.numerator = int(numerator)
        self.denominator = int(denominator)


numbers.Rational.register(_Reduced)


def coprime_fraction(numerator: Integer, denominator: Integer) -> Fraction:
    """Return the Fraction of two coprime integers, of which the second is positive."""
    return Fraction(cast(numbers.Rational, _Reduced(numerator, denominator)))


def fraction(value: Exact) -> Fraction:
    """Return a rational in lowest terms as a Fraction of plain ints."""
    return coprime_fraction(value.numerator, value.denominator)


def is_sympy(value: object) -> TypeGuard[Expression]:
    """Tell whether the value is a sympy object, without importing sympy."""
    sympy = sys.modules.get("sympy")
    # Another thread may be half way through importing sympy.
    return isinstance(value, getattr(sympy, "Basic", ()))


@overload
def public(value: Ratio) -> Fraction: ...
@overload
def public(value: Expression) -> Expression: ...
@overload
def public(value: T) -> T | Rational: ...
def public(value: object) -> object:
    """Return a Fraction for a rational, lowest terms for a sympy expression, else the value."""
    if isinstance(value, int | mpz | mpq):
        return fraction(value)
    if is_sympy(value):
        return in_lowest_terms(value)
    return value


def to_sympy(value: Exact) -> Expression:
    """Return an exact value as a sympy expression."""
    import sympy

    if is_sympy(value):
        return value
    expression: Expression = sympy.Rational(int(value.numerator), int(value.denominator))
    return expression


@overload
def alike(*values: Exact) -> list[mpq | Expression]: ...
@overload
def alike(*values: Exact | T) -> list[mpq | Expression | T]: ...
def alike(*values: object) -> object:
    """Return values that can meet in one formula. An mpq times a sympy expression is a float."""
    if any(map(is_sympy, values)):
        if not all(is_sympy(value) or hasattr(value, "numerator") for value in values):
            raise DiceError("the chances may be irrational or have symbols, but not both")
        return [to_sympy(cast(Exact, value)) for value in values]
    converted = []
    for value in values:
        if isinstance(value, int | Fraction | mpz):
            value = mpq(value)
        converted.append(value)
    return converted


def to_fmpq(value: Exact) -> fmpq:
    """Return a rational as FLINT's type."""
    return fmpq(int(value.numerator), int(value.denominator))


def to_mpq(value: fmpq) -> mpq:
    """Return FLINT's rational as GMP's."""
    return mpq(int(value.p), int(value.q))


def to_ball(value: Exact) -> arb:
    """Return a ball around a rational, at the current precision."""
    numerator = arb(fmpz(int(value.numerator)))
    if value.denominator == 1:
        return numerator
    return numerator / fmpz(int(value.denominator))


def from_ball(point: arb) -> mpq:
    """Return the middle of a ball, exactly."""
    mantissa, exponent = point.mid().man_exp()
    return int(mantissa) * mpq(2) ** int(exponent)


def over_smooth(numerator: Integer, denominator: Integer, radix: Integer) -> Fraction:
    """Return numerator/denominator, where each prime of the denominator divides `radix`.

    A prime that is still common to both sides divides the factor that was cancelled last, so
    the square of that factor is the next probe. The probes stay short when the gcd is.

    >>> over_smooth(360, 6**20, 6) == Fraction(360, 6**20)
    True
    """
    if not numerator:
        return Fraction(0)
    numerator = mpz(numerator)
    denominator = mpz(denominator)
    twos = min(numerator.bit_scan1(), denominator.bit_scan1())
    numerator >>= twos
    denominator >>= twos
    probe = mpz(radix) >> mpz(radix).bit_scan1()
    while True:
        common = gmpy2.gcd(gmpy2.gcd(probe, numerator), denominator)
        if common == 1:
            return coprime_fraction(numerator, denominator)
        numerator = gmpy2.divexact(numerator, common)
        denominator = gmpy2.divexact(denominator, common)
        probe = common * common
