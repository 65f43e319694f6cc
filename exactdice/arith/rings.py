"""The two rings that weights live in: the integers, and polynomials for symbolic weights.

The solvers need only sums, products, exact division and a gcd, so one code serves both rings. A
solution lies in the ring's field of fractions.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeAlias, cast

import gmpy2
from flint import fmpz_mpoly, fmpz_mpoly_ctx
from gmpy2 import mpq, mpz

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Exact, Expression, Integer
from exactdice.tuning import TUNING


class Polynomial(Protocol):
    """What the solvers may do with FLINT's polynomial in several symbols."""

    def __neg__(self) -> "Polynomial": ...
    def __add__(self, other: "Element", /) -> "Polynomial": ...
    def __radd__(self, other: "Element", /) -> "Polynomial": ...
    def __sub__(self, other: "Element", /) -> "Polynomial": ...
    def __rsub__(self, other: "Element", /) -> "Polynomial": ...
    def __mul__(self, other: "Element", /) -> "Polynomial": ...
    def __rmul__(self, other: "Element", /) -> "Polynomial": ...
    def __floordiv__(self, other: "Element", /) -> "Polynomial": ...
    def __rfloordiv__(self, other: "Element", /) -> "Polynomial": ...
    def __pow__(self, exponent: int, /) -> "Polynomial": ...


Element: TypeAlias = Integer | Polynomial


class FieldElement(Protocol):
    """A quotient of two elements: an mpq, or a `Quotient`. The integer 0 may start a sum."""

    @property
    def numerator(self) -> Element: ...
    @property
    def denominator(self) -> Element: ...
    def __add__(self, other: "FieldElement | int", /) -> "FieldElement": ...
    def __radd__(self, other: "FieldElement | int", /) -> "FieldElement": ...
    def __mul__(self, factor: Element, /) -> "FieldElement": ...
    def __rmul__(self, factor: Element, /) -> "FieldElement": ...


class Ring(Protocol):
    """The operations that differ between the two rings."""

    def lift(self, weight: Exact | Element, /) -> Element:
        """Return a weight as an element."""

    def weight(self, element: Element, /) -> Exact:
        """Undo `lift`."""

    def gcd(self, *elements: Element) -> Element:
        """Return the greatest common divisor."""

    def lcm(self, *elements: Element) -> Element:
        """Return a least common multiple."""

    def bits(self, element: Element, /) -> int:
        """Estimate the size."""

    def quotient(self, numerator: Element, denominator: Element, /) -> FieldElement:
        """Return numerator/denominator."""

    def divide(self, value: FieldElement, divisor: Element, /) -> FieldElement:
        """Return value/divisor."""

    def common(self, values: Sequence[FieldElement], /) -> tuple[list[Element], Element]:
        """Return the numerators over one denominator, and that."""

    def exact(self, value: FieldElement, /) -> mpq | Expression:
        """Return the value in lowest terms, as an mpq or a sympy expression."""


class Quotient:
    """A quotient that is not kept in lowest terms.

    On long numbers a full gcd costs more than all the rest of a solution. The denominators of
    one solution mostly divide one another, so their own gcd is quick, and that keeps them short.
    """

    __slots__ = ("denominator", "numerator", "ring")

    def __init__(self, ring: Ring, numerator: Element, denominator: Element) -> None:
        self.ring = ring
        self.numerator = numerator
        self.denominator = denominator

    def __bool__(self) -> bool:
        return bool(self.numerator)

    def __add__(self, other: FieldElement | int) -> "Quotient":
        if not other:
            return self
        if other.denominator == self.denominator:
            return Quotient(self.ring, self.numerator + other.numerator, self.denominator)
        common = self.ring.gcd(other.denominator, self.denominator)
        own_factor = other.denominator // common
        other_factor = self.denominator // common
        numerator = self.numerator * own_factor + other.numerator * other_factor
        return Quotient(self.ring, numerator, self.denominator * own_factor)

    __radd__ = __add__

    def __mul__(self, factor: Element) -> "Quotient":
        return Quotient(self.ring, self.numerator * factor, self.denominator)

    __rmul__ = __mul__


# mpq, under the type by which the solvers know it.
_reduced = cast(Callable[[Integer, Integer], FieldElement], mpq)


class _Integers:
    """The `Ring` of whole weights. Short quotients are mpqs, and long ones are left unreduced."""

    lift = staticmethod(mpz)
    weight = staticmethod(int)
    gcd = staticmethod(gmpy2.gcd)
    lcm = staticmethod(gmpy2.lcm)
    bits = staticmethod(gmpy2.bit_length)

    def quotient(self, numerator: Integer, denominator: Integer) -> FieldElement:
        if denominator.bit_length() < TUNING.reduced_bits:
            return _reduced(numerator, denominator)
        return Quotient(INTEGERS, mpz(numerator), mpz(denominator))

    def divide(self, value: mpq, divisor: Integer) -> FieldElement:
        denominator = value.denominator
        if denominator.bit_length() < TUNING.reduced_bits:
            return _reduced(value.numerator, denominator * divisor)
        common = gmpy2.gcd(value.numerator, divisor)
        if common != divisor:
            denominator = denominator * (divisor // common)
        return Quotient(INTEGERS, value.numerator // common, denominator)

    def common(self, values: Sequence[mpq]) -> tuple[list[mpz], mpz]:
        denominators = {value.denominator for value in values}
        common = mpz(1)
        for denominator in sorted(denominators, reverse=True):
            if common % denominator:
                common = gmpy2.lcm(common, denominator)
        factors = {denominator: common // denominator for denominator in denominators}
        return [value.numerator * factors[value.denominator] for value in values], common

    def exact(self, value: mpq) -> mpq:
        return mpq(value.numerator, value.denominator)


# A ring is given only its own elements, which the protocol cannot say.
INTEGERS = cast(Ring, _Integers())


class Polynomials:
    """The `Ring` of weights that are sympy polynomials with whole coefficients."""

    def __init__(self, weights: Iterable[Exact]) -> None:
        import sympy

        expressions = [to_sympy(weight) for weight in weights]
        if all(expression.is_Rational for expression in expressions):
            expressions.append(sympy.Dummy())  # p + (1 - p) has no symbol, but sympy needs one
        polynomials, options = sympy.parallel_poly_from_expr(expressions)
        self._symbols = options.gens
        self._degree = max(polynomial.total_degree() for polynomial in polynomials)
        self._context = fmpz_mpoly_ctx.get(("x", len(self._symbols)), "lex")
        self._lifted: dict[object, fmpz_mpoly] = {}

    def _flint(self, weight: Exact | Element) -> Any:
        """Return a weight as an fmpz_mpoly, whose own stubs do not know of `Polynomial`."""
        import sympy

        if isinstance(weight, fmpz_mpoly):
            return weight
        if isinstance(weight, int):
            return self._context.constant(weight)
        if weight not in self._lifted:
            polynomial = sympy.Poly(to_sympy(cast(Exact, weight)), *self._symbols)
            terms = {exponents: int(c) for exponents, c in polynomial.terms()}
            self._lifted[weight] = self._context.from_dict(terms)
        return self._lifted[weight]

    def lift(self, weight: Exact | Element) -> Polynomial:
        polynomial: Polynomial = self._flint(weight)
        return polynomial

    def weight(self, element: Element) -> Expression:
        import sympy

        terms = {}
        for exponents, coefficient in self._flint(element).terms():
            terms[tuple(map(int, exponents))] = int(coefficient)
        weight: Expression = sympy.Poly.from_dict(terms, *self._symbols, domain=sympy.ZZ).as_expr()
        return weight

    def gcd(self, *elements: Element) -> Polynomial:
        common = self._flint(elements[0])
        for element in elements[1:]:
            if common == 1:
                break
            common = common.gcd(self._flint(element))
        return self.lift(common)

    def lcm(self, *elements: Element) -> Polynomial:
        multiple = self._flint(1)
        for element in map(self._flint, elements):
            multiple = multiple * (element // multiple.gcd(element))
        return self.lift(multiple)

    def bits(self, element: Element) -> int:
        polynomial = self._flint(element)
        return len(polynomial) * (64 + int(polynomial.total_degree()))

    def terms_in_power(self, n: int) -> int:
        """Estimate the terms of a product of n weights."""
        return math.comb(n * int(self._degree) + len(self._symbols), len(self._symbols))

    def quotient(self, numerator: Element, denominator: Element) -> FieldElement:
        common = self._flint(numerator).gcd(self._flint(denominator))
        return Quotient(self, self.lift(numerator) // common, self.lift(denominator) // common)

    def divide(self, value: FieldElement, divisor: Element) -> FieldElement:
        return self.quotient(value.numerator, value.denominator * divisor)

    def common(self, values: Sequence[FieldElement]) -> tuple[list[Element], Element]:
        common = self.lcm(*(value.denominator for value in values))
        return [value.numerator * (common // value.denominator) for value in values], common

    def exact(self, value: FieldElement) -> Expression:
        reduced = self.divide(value, 1)
        return self.weight(reduced.numerator) / self.weight(reduced.denominator)
