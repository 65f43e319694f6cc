"""Rolls until some face has come up k times, on any die: the generalized birthday problem.

Let t(x) be the sum of x**j / j! for j < k. It is the exponential generating function of the ways
in which one face comes up fewer than k times. So, with the weights w and their total W,

    sf(m) = m! / W**m * (the coefficient of x**m in the product of t(w x) over the faces).

Faces of one weight make a power of one factor. The product is needed only up to x**m, and all its
terms are positive, so balls lose nothing to cancellation. See Klamkin and Newman, "Extensions of
the birthday surprise", 1967.
"""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import gmpy2
from flint import arb, arb_poly, fmpq, fmpq_poly
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import to_mpq
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import cached_precision, is_below, precision
from exactdice.arith.progress import progress
from exactdice.arith.sums import AffineMap, balanced, nested_value, power
from exactdice.reals import Real, computed
from exactdice.storing import stored_as
from exactdice.waiting import TailSumLaw, exact_sf

C = TypeVar("C", fmpq, arb)
P = TypeVar("P", fmpq_poly, arb_poly)

_SUBJECT = "the table of repeats"
_FEWER = "choose fewer sides or fewer repeats"
_FIRST_LENGTH = 64


@stored_as("repeat law")
class RepeatLaw(TailSumLaw):
    """The wait until a face has come up `times` times; counts[w] faces have the weight w."""

    def __init__(self, counts: Mapping[int, int], times: int) -> None:
        limits.TIMES.check(times, "the repeat")
        self._counts = dict(counts)
        self._times = times
        self._total = sum(weight * count for weight, count in counts.items())
        self._last = sum(counts.values()) * (times - 1) + 1  # by the pigeonhole principle

    def _recipe(self) -> tuple[Any, ...]:
        return RepeatLaw, self._counts, self._times

    def last(self) -> int:
        return self._last

    def earliest(self, p: mpq) -> int:
        """Some k of m rolls must be equal, so cdf(m) <= C(m, k) * the sum of the chances**k."""
        k = self._times
        powers = sum(count * mpz(weight) ** k for weight, count in self._counts.items())
        needed = p.numerator * mpz(self._total) ** k * gmpy2.fac(k)
        root, _ = gmpy2.iroot(needed // (powers * p.denominator), k)  # C(m, k) <= m**k / k!
        return int(root)

    # The product

    def _factor(self, weight: int, length: int, one: C) -> list[C]:
        """Return the first coefficients of t(weight * x)."""
        terms = [one]
        for j in range(1, min(self._times, length)):
            terms.append(terms[-1] * weight / j)
        return terms

    def _product(self, power_of: Callable[[int, int], P], times: Callable[[P, P], P], one: P) -> P:
        """Return the product of power_of(weight, count) over the weights."""
        classes = progress(self._counts.items(), "multiplying", len(self._counts))
        return balanced(times, (power_of(weight, count) for weight, count in classes), one)

    @lazy
    def _exact_products(self) -> list[tuple[int, fmpq_poly]]:
        """One entry: the longest product so far, after its length."""
        return [(0, fmpq_poly())]

    @lazy
    def _ball_products(self) -> dict[int, tuple[int, arb_poly]]:
        """The same for each precision."""
        return {}

    def _digits(self, length: int) -> int:
        """Estimate the digits in so many exact coefficients."""
        sides = sum(self._counts.values())
        factorials = min(length * len(str(length)), sides * self._times * len(str(self._times)))
        largest = max(self._counts) * min(sides, 1 + 3 * sides // length)
        return length * (limits.digits_in_power(largest, length) + factorials // 2)

    def _exact(self, length: int) -> fmpq_poly:
        """Return at least so many coefficients of the product."""
        known, product = self._exact_products[0]
        if known >= length:
            return product
        limits.POLYNOMIAL.check(self._digits(length), _SUBJECT, limits.USE_CERTIFIED)
        doubled = min(self._last, 2 * known)
        if doubled > length and self._digits(doubled) <= limits.POLYNOMIAL.most:
            length = doubled

        def times(left: fmpq_poly, right: fmpq_poly) -> fmpq_poly:
            return left.mul_low(right, length)

        def power_of(weight: int, count: int) -> fmpq_poly:
            return power(times, fmpq_poly(self._factor(weight, length, fmpq(1))), count)

        product = self._product(power_of, times, fmpq_poly([1]))
        self._exact_products[0] = length, product
        return product

    def _balls(self, length: int, bits: int) -> arb_poly:
        """Return the same in balls. Lengths and precisions are rounded up, to be reused."""
        bits = cached_precision(bits + self._last.bit_length() + 1)
        if bits in self._ball_products:
            known, product = self._ball_products[bits]
            if known >= length:
                return product
        degree = max(_FIRST_LENGTH, 1 << (length - 2).bit_length())
        length = min(self._last, degree + 1)
        with precision(bits):
            product = self._ball_product(length, 1 + bits // 512)
        self._ball_products[bits] = length, product
        return product

    def _ball_product(self, length: int, cost: int) -> arb_poly:
        def times(left: arb_poly, right: arb_poly) -> arb_poly:
            limits.BALLS.check(length * cost, _SUBJECT, _FEWER)
            return (left * right).truncate(length)

        def power_of(weight: int, count: int) -> arb_poly:
            factor = self._factor(weight, length, arb(1))
            if count < length:
                return power(times, arb_poly(factor), count)
            limits.TERMS.check(length * len(factor) * cost, _SUBJECT, _FEWER)
            return _high_power(factor, count, length)

        return self._product(power_of, times, arb_poly([1]))

    # The answers

    def sf(self, n: int) -> mpq:
        if n < self._times:
            return mpq(1)
        if n >= self._last:
            return mpq(0)
        return to_mpq(self._exact(n + 1)[n]) * gmpy2.fac(n) / mpz(self._total) ** n

    @stored_as("ball of a repeat's tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        return self._balls(n + 1, bits)[n] * arb.fac_ui(n) / arb(self._total) ** n

    def certified_sf(self, n: int) -> Real:
        if n < self._times or n >= self._last:
            return Real(self.sf(n))
        return computed(RepeatLaw._ball_sf, self, n, exact=exact_sf)

    def tail_sum(self, slope: int) -> mpq:
        """Return the sum of (slope * m + 1) * sf(m), by binary splitting of Horner's rule."""
        product = self._exact(self._last)
        total = mpz(self._total)
        maps = (
            AffineMap(mpz(m + 1), (slope * m + 1) * total * int(coefficient), total)
            for m, coefficient in enumerate(product.numer().coeffs())
        )
        numerator, denominator = nested_value(maps)
        return mpq(numerator, denominator * int(product.denom()))

    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        """Enclose `tail_sum`. Since sf falls, the terms from m on are below 3 last**2 sf(m)."""
        length = _FIRST_LENGTH + 2 * self.earliest(mpq(1))
        rest = arb(0)
        while length < self._last:
            bound = 3 * self._last**2 * self._ball_sf(length, bits)
            if is_below(bound, -bits):
                rest = arb(0, bound.abs_upper())
                break
            length *= 2
        length = min(length, self._last)
        total = rest
        scale = arb(1)  # m! / W**m
        for m, coefficient in enumerate(self._balls(length, bits).coeffs()[:length]):
            total += (slope * m + 1) * coefficient * scale
            scale = scale * (m + 1) / self._total
        return total

    def chance_for(self, weight: int) -> mpq:
        """Return the chance that a certain face of this weight is the one that repeats.

        It comes up k - 1 times among m rolls of the other faces, and then once more.
        """
        k = self._times
        total = mpz(self._total)
        others = self._exact(self._last) // fmpq_poly(self._factor(weight, k, fmpq(1)))
        maps = (
            AffineMap(mpz(m + k), int(coefficient) * total, total)
            for m, coefficient in enumerate(others.numer().coeffs())
        )
        numerator, denominator = nested_value(maps)
        return mpq(numerator * weight**k, denominator * int(others.denom()) * total**k)


def _high_power(factor: list[arb], exponent: int, length: int) -> arb_poly:
    """Return the first coefficients of a power, by J. C. P. Miller's recurrence.

    The factor starts with 1. The exponent is at least the length, so no term is negative.
    """
    terms = [arb(1)]
    for m in progress(range(1, length), "multiplying", length):
        total = arb(0)
        for j in range(1, min(len(factor), m + 1)):
            total += (exponent * j + j - m) * factor[j] * terms[m - j]
        terms.append(total / m)
    return arb_poly(terms)
