"""The field of quotients of FLINT's polynomials, in one symbol or in several.

A quotient is kept in lowest terms, so it is 0 just when its numerator is. Common factors are taken
out before a product is formed, as Knuth does for fractions, which keeps the gcds short.
"""

from typing import Any, TypeAlias

FlintPolynomial: TypeAlias = Any  # an fmpz_poly or an fmpz_mpoly; one quotient has one kind


class RationalFunction:
    """The quotient of two coprime polynomials with whole coefficients. `of` makes them coprime."""

    __slots__ = ("denominator", "numerator")

    def __init__(self, numerator: FlintPolynomial, denominator: FlintPolynomial) -> None:
        self.numerator = numerator
        self.denominator = denominator

    @staticmethod
    def of(numerator: FlintPolynomial, denominator: FlintPolynomial = 1) -> "RationalFunction":
        """Return a quotient in lowest terms. The denominator may be an int."""
        denominator = numerator * 0 + denominator
        common = numerator.gcd(denominator)
        return RationalFunction(numerator // common, denominator // common)

    def __bool__(self) -> bool:
        return not self.numerator.is_zero()

    def __neg__(self) -> "RationalFunction":
        return RationalFunction(-self.numerator, self.denominator)

    def __add__(self, other: "RationalFunction") -> "RationalFunction":
        common = self.denominator.gcd(other.denominator)
        own_factor = other.denominator // common
        other_factor = self.denominator // common
        numerator = self.numerator * own_factor + other.numerator * other_factor
        return RationalFunction.of(numerator, self.denominator * own_factor)

    def __sub__(self, other: "RationalFunction") -> "RationalFunction":
        return self + -other

    def __mul__(self, other: "RationalFunction") -> "RationalFunction":
        first = RationalFunction.of(self.numerator, other.denominator)
        second = RationalFunction.of(other.numerator, self.denominator)
        numerator = first.numerator * second.numerator
        return RationalFunction(numerator, first.denominator * second.denominator)

    def __truediv__(self, other: "RationalFunction") -> "RationalFunction":
        return self * other.reciprocal()

    def reciprocal(self) -> "RationalFunction":
        """Return 1 over a quotient that is not 0."""
        return RationalFunction(self.denominator, self.numerator)

    def scaled(self, numerator: int, denominator: int = 1) -> "RationalFunction":
        """Return the quotient times numerator/denominator."""
        return RationalFunction.of(self.numerator * numerator, self.denominator * denominator)
