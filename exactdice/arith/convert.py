"""Conversions between Fraction, GMP and FLINT that avoid a needless gcd.

Inside the package an exact value is an mpq, or a sympy expression where the input had symbols.
`public` turns it into what users get.
"""

import numbers
import sys
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

import gmpy2
from flint import arb, fmpq, fmpz, fmpz_mpoly_ctx
from gmpy2 import mpq, mpz

if TYPE_CHECKING:
    from sympy import Expr
else:
    Expr = Any  # sympy is slow to import

# For the inside only, where one formula serves integers, mpqs, polynomials and sympy expressions.
Exact: TypeAlias = Any

Expression: TypeAlias = Expr
Rational: TypeAlias = Fraction | Expr  # the second, where the input had symbols

_LONG_TERMS = 100


class LowestTerms:
    """A quotient known to be reduced. Fraction(x) trusts a numbers.Rational and skips its gcd."""

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator = int(numerator)
        self.denominator = int(denominator)


numbers.Rational.register(LowestTerms)


def fraction(value: Exact) -> Fraction:
    """Return a rational in lowest terms as a Fraction of plain ints."""
    reduced: Any = LowestTerms(value.numerator, value.denominator)
    return Fraction(reduced)


def is_sympy(value: object) -> bool:
    """Tell whether the value is a sympy object, without importing sympy."""
    sympy = sys.modules.get("sympy")
    # Another thread may be half way through importing sympy.
    return isinstance(value, getattr(sympy, "Basic", ()))


def public(value: Exact) -> Exact:
    """Return a Fraction for a rational, lowest terms for a sympy expression, else the value."""
    if isinstance(value, int | mpz | mpq):
        return fraction(value)
    return value.cancel() if is_sympy(value) and not _is_lowest(value) else value


def _is_lowest(value: Exact) -> bool:
    """Tell whether a long quotient of expanded polynomials is reduced. sympy is slow to see it."""
    if not value.is_Mul or len(value.args) != 2:
        return False
    (bottom, exponent), (top, power) = sorted((x.as_base_exp() for x in value.args), key=_is_top)
    if (exponent, power) != (-1, 1) or len(top.args) + len(bottom.args) < _LONG_TERMS:
        return False
    sides, places = [], dict[Exact, int]()
    for side in (top, bottom):
        terms = []
        for term in side.args if side.is_Add else (side,):
            factor, rest = term.as_coeff_mul()
            powers = [part.as_base_exp() for part in rest]
            is_plain = all(x.is_Symbol and k.is_Integer and k.p > 0 for x, k in powers)
            if not (is_plain and factor.is_Integer):
                return False
            terms.append(({places.setdefault(x, len(places)): k.p for x, k in powers}, factor.p))
        sides.append(terms)
    context = fmpz_mpoly_ctx.get(("x", len(places)), "lex")
    first, second = (
        context.from_dict({tuple(own.get(k, 0) for k in places.values()): c for own, c in terms})
        for terms in sides
    )
    return bool(first.gcd(second).is_one())


def _is_top(power: tuple[Exact, Exact]) -> bool:
    return bool(power[1] == 1)


def to_sympy(value: Exact) -> Exact:
    """Return an exact value as a sympy expression."""
    import sympy

    if is_sympy(value):
        return value
    return sympy.Rational(int(value.numerator), int(value.denominator))


def alike(*values: Exact) -> list[Exact]:
    """Return values that can meet in one formula. An mpq times a sympy expression is a float."""
    if any(map(is_sympy, values)):
        return list(map(to_sympy, values))
    return [mpq(x) if isinstance(x, int | Fraction | mpz) else x for x in values]


def to_fmpq(value: Exact) -> fmpq:
    """Return a rational as FLINT's type."""
    return fmpq(int(value.numerator), int(value.denominator))


def to_mpq(value: fmpq) -> mpq:
    """Return FLINT's rational as GMP's."""
    return mpq(int(value.p), int(value.q))


def to_ball(value: Exact) -> arb:
    """Return a ball around a rational, at the current precision."""
    top = arb(fmpz(int(value.numerator)))
    return top if value.denominator == 1 else top / fmpz(int(value.denominator))


def from_ball(point: arb) -> mpq:
    """Return the middle of a ball, exactly."""
    mantissa, exponent = point.mid().man_exp()
    return int(mantissa) * mpq(2) ** int(exponent)


def over_smooth(numerator: int, denominator: int, radix: int) -> Fraction:
    """Return numerator/denominator, where each prime of the denominator divides `radix`.

    A prime that is still common to both sides divides the factor that was cancelled last, so
    the square of that factor is the next probe. The probes stay short when the gcd is.

    >>> over_smooth(360, 6**20, 6) == Fraction(360, 6**20)
    True
    """
    top, bottom, probe = mpz(numerator), mpz(denominator), mpz(radix)
    if not top:
        return Fraction(0)
    twos = min(top.bit_scan1(), bottom.bit_scan1())
    top, bottom, probe = top >> twos, bottom >> twos, probe >> probe.bit_scan1()
    while (common := gmpy2.gcd(gmpy2.gcd(probe, top), bottom)) != 1:
        top, bottom = gmpy2.divexact(top, common), gmpy2.divexact(bottom, common)
        probe = common * common
    return fraction(LowestTerms(top, bottom))
