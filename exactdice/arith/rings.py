"""The two rings that weights live in: the integers, and polynomials for symbolic weights.

The solver needs only sums, products, exact division and a gcd, so it serves both.
"""

import math
from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, TypeAlias

import gmpy2
from flint import fmpz_mpoly, fmpz_mpoly_ctx
from gmpy2 import mpq, mpz

from exactdice.arith.convert import Exact, to_sympy
from exactdice.tuning import TUNING

Element: TypeAlias = Any  # an integer or an fmpz_mpoly
Value: TypeAlias = Any  # a quotient of elements: an mpq or a Quotient


class Quotient:
    """A quotient that is not kept in lowest terms.

    On long numbers a full gcd costs more than all the rest of a solution. The denominators of
    one solution mostly divide one another, so their own gcd is quick, and that keeps them short.
    """

    __slots__ = ("denominator", "numerator", "ring")

    def __init__(self, ring: "Ring", numerator: Element, denominator: Element) -> None:
        self.ring, self.numerator, self.denominator = ring, numerator, denominator

    def __bool__(self) -> bool:
        return bool(self.numerator)

    def __add__(self, other: Value) -> "Quotient":
        if not other:
            return self
        top, bottom = other.numerator, other.denominator
        if bottom == self.denominator:
            return Quotient(self.ring, self.numerator + top, bottom)
        common = self.ring.gcd(bottom, self.denominator)
        stretch = bottom // common
        top = self.numerator * stretch + top * (self.denominator // common)
        return Quotient(self.ring, top, self.denominator * stretch)

    __radd__ = __add__

    def __mul__(self, factor: Element) -> "Quotient":
        return Quotient(self.ring, self.numerator * factor, self.denominator)

    __rmul__ = __mul__


class Integers:
    """Weights that are whole numbers."""

    lift = staticmethod(mpz)
    gcd = staticmethod(gmpy2.gcd)
    lcm = staticmethod(gmpy2.lcm)
    bits = staticmethod(gmpy2.bit_length)

    def quotient(self, top: Element, bottom: Element) -> Value:
        """Return top/bottom."""
        if bottom.bit_length() < TUNING.reduced_bits:
            return mpq(top, bottom)
        return Quotient(self, mpz(top), mpz(bottom))

    def divide(self, value: Value, divisor: Element) -> Value:
        """Return value/divisor."""
        top, bottom = value.numerator, value.denominator
        if bottom.bit_length() < TUNING.reduced_bits:
            return mpq(top, bottom * divisor)
        common = gmpy2.gcd(top, divisor)
        stretched = bottom if common == divisor else bottom * (divisor // common)
        return Quotient(self, top // common, stretched)

    def common(self, values: Sequence[Value]) -> tuple[list[Element], Element]:
        """Return the numerators over one denominator, and that."""
        bottom, bottoms = mpz(1), {value.denominator for value in values}
        for own in sorted(bottoms, reverse=True):
            if bottom % own:
                bottom = gmpy2.lcm(bottom, own)
        stretches = {own: bottom // own for own in bottoms}
        return [value.numerator * stretches[value.denominator] for value in values], bottom

    def weight(self, value: Element) -> Exact:
        """Undo `lift`."""
        return int(value)

    def exact(self, value: Value) -> Exact:
        """Return the value as an mpq."""
        return mpq(value.numerator, value.denominator)


class Polynomials:
    """Weights that are sympy polynomials with whole coefficients."""

    def __init__(self, weights: Iterable[Exact]) -> None:
        import sympy

        expressions = list(map(to_sympy, weights))
        if all(expression.is_Rational for expression in expressions):
            expressions.append(sympy.Dummy())  # p + (1 - p) has no symbol, but sympy needs one
        polynomials, options = sympy.parallel_poly_from_expr(expressions)
        self._symbols = options.gens
        self._degree = max(polynomial.total_degree() for polynomial in polynomials)
        self._context = fmpz_mpoly_ctx.get(("x", len(self._symbols)), "lex")
        self._lifted: dict[Exact, Element] = {}

    def lift(self, weight: Exact) -> Element:
        """Return a weight as a FLINT polynomial."""
        import sympy

        if isinstance(weight, fmpz_mpoly):
            return weight
        if isinstance(weight, int):
            return self._context.constant(weight)
        if weight not in self._lifted:
            terms = sympy.Poly(to_sympy(weight), *self._symbols).terms()
            self._lifted[weight] = self._context.from_dict({k: int(c) for k, c in terms})
        return self._lifted[weight]

    def gcd(self, *values: Element) -> Element:
        """Return the greatest common divisor."""
        return reduce(lambda a, b: a if a == 1 else a.gcd(b), map(self.lift, values))

    def lcm(self, *values: Element) -> Element:
        """Return a least common multiple."""
        return reduce(lambda a, b: a * (b // a.gcd(b)), map(self.lift, values), self.lift(1))

    def bits(self, value: Element) -> int:
        """Estimate the size."""
        return len(value) * (64 + int(value.total_degree()))

    def terms_in_power(self, n: int) -> int:
        """Estimate the terms of a product of n weights."""
        return math.comb(n * int(self._degree) + len(self._symbols), len(self._symbols))

    def quotient(self, top: Element, bottom: Element) -> Value:
        """Return top/bottom."""
        top, bottom = self.lift(top), self.lift(bottom)
        common = top.gcd(bottom)
        return Quotient(self, top // common, bottom // common)

    def divide(self, value: Value, divisor: Element) -> Value:
        """Return value/divisor."""
        return self.quotient(value.numerator, value.denominator * divisor)

    def common(self, values: Sequence[Value]) -> tuple[list[Element], Element]:
        """Return the numerators over one denominator, and that."""
        bottom = self.lcm(*(value.denominator for value in values))
        return [value.numerator * (bottom // value.denominator) for value in values], bottom

    def exact(self, value: Value) -> Exact:
        """Return the value as a sympy expression in lowest terms."""
        reduced = self.divide(value, 1)
        return self.weight(reduced.numerator) / self.weight(reduced.denominator)

    def weight(self, value: Element) -> Exact:
        """Undo `lift`."""
        import sympy

        terms = {tuple(map(int, powers)): int(c) for powers, c in self.lift(value).terms()}
        return sympy.Poly.from_dict(terms, *self._symbols, domain=sympy.ZZ).as_expr()


Ring = Integers | Polynomials
INTEGERS = Integers()
