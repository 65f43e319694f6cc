"""Where and when a walk crosses its wall, from the roots inside the unit circle.

With steps from -a to b, let N(z) be the sum of weight * z**(step + a), and W the total weight.
Then W z**a - s N(z) has a roots in the closed unit disc for s near 1, which make a monic factor F.
From the distance x, coefficient a - 1 - k of z**(x + a - 1) modulo F is the mean of s**T over the
plays that land k past the wall. Its first terms in s - 1 give the chance and two moments.

The coefficients of F are found exactly in a number field, or as balls where its degree is too high.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import Any

from flint import acb, acb_poly, arb, fmpq_poly, fmpz_poly

from exactdice import limits
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import doublings, precision
from exactdice.arith.roots import complex_roots
from exactdice.arith.sums import balanced, power
from exactdice.arith.types import Exact
from exactdice.reals import Real, plainest, root_within, value_at
from exactdice.tuning import TUNING

Polynomial = list[Any]  # of balls or of Algebraic numbers, lowest first

_SIZE = 3_000_000  # bits in one number of the field


class Algebraic:
    """A polynomial in a root, modulo the root's own."""

    __slots__ = ("modulus", "value")

    def __init__(self, value: Any, modulus: fmpq_poly) -> None:
        self.value, self.modulus = fmpq_poly(value) % modulus, modulus

    def __add__(self, other: Any) -> "Algebraic":
        return Algebraic(self.value + getattr(other, "value", other), self.modulus)

    def __mul__(self, other: Any) -> "Algebraic":
        return Algebraic(self.value * getattr(other, "value", other), self.modulus)

    def __sub__(self, other: Any) -> "Algebraic":
        return self.__add__(other * -1)

    def __truediv__(self, other: "Algebraic") -> "Algebraic":
        return self * other.value.xgcd(self.modulus)[1]

    __radd__, __rmul__ = __add__, __mul__


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    product: Polynomial = [0] * (len(left) + len(right) - 1)
    for (i, x), (j, y) in itertools.product(enumerate(left), enumerate(right)):
        product[i + j] = x * y + product[i + j]
    return product


def _plus(left: Polynomial, right: Polynomial, sign: int = 1) -> Polynomial:
    return [x + y * sign for x, y in itertools.zip_longest(left, right, fillvalue=0)]


def _divided(top: Polynomial, monic: Polynomial) -> tuple[Polynomial, Polynomial]:
    """Return the quotient, and the remainder with all its coefficients."""
    degree, zero = len(monic) - 1, monic[-1] * 0
    rest = [zero + c for c in top] + [zero] * (degree - len(top))
    for k in reversed(range(degree, len(rest))):
        for j in range(degree):
            rest[k - degree + j] -= rest[k] * monic[j]
    return rest[degree:] or [zero], rest[:degree]


def _inverse(g: Polynomial, monic: Polynomial) -> Polynomial:
    """Return 1/g modulo a polynomial, by Gauss and Jordan."""
    degree, one = len(monic) - 1, monic[-1]
    columns = [_divided([0] * k + g, monic)[1] for k in range(degree)]
    rows = [[*row, one * int(k == 0)] for k, row in enumerate(zip(*columns, strict=True))]

    def size(x: Any) -> Any:
        return abs(x).mid() if isinstance(x, arb) else bool(x.value)

    for k in range(degree):
        pivot = max(range(k, degree), key=lambda i: size(rows[i][k]))
        scale, chosen, rows[pivot] = one / rows[pivot][k], rows[pivot], rows[k]
        rows[k] = [x * scale for x in chosen]
        rows = [
            row if i == k else _plus(row, [x * row[k] for x in rows[k]], -1)
            for i, row in enumerate(rows)
        ]
    return [row[-1] for row in rows]


class Ladder:
    """The crossing of a walk whose steps go both ways and have no common factor."""

    def __init__(self, steps: Mapping[int, int], distance: int) -> None:
        self._down, self._distance = -min(steps), distance
        limits.ORDER.check(
            max(steps) + self._down, "the walk", "choose steps that are nearer to one another"
        )
        self._rolls = [steps.get(step, 0) for step in range(-self._down, max(steps) + 1)]
        self._whole = fmpz_poly([sum(self._rolls)]).left_shift(self._down) - fmpz_poly(self._rolls)
        self._has_one = sum(step * weight for step, weight in steps.items()) <= 0
        self._known: dict[tuple[int, bool], list[Polynomial]] = {}

    @lazy
    def _factors(self) -> list[tuple[fmpz_poly, int]]:
        """The factors but for z - 1. No other root is on the circle, as the steps are coprime."""
        return [(f, count) for f, count in self._whole.factor()[1] if f(1) != 0]

    def _roots(self, factor: fmpz_poly, bits: int) -> tuple[list[acb], list[acb]]:
        """Return the roots inside the circle, and those outside."""
        for own in doublings(bits, "which roots lie inside the unit circle"):
            with precision(own):
                roots = [root for root, count in complex_roots(factor) for _ in range(count)]
                sides = [r for r in roots if abs(r) < 1], [r for r in roots if abs(r) > 1]
            if sum(map(len, sides)) == len(roots):
                return sides
        raise AssertionError("doublings end by raising")

    @lazy
    def _field(self) -> tuple[Polynomial, Real] | None:
        """F exactly, and the root that its coefficients are polynomials in; if that is feasible."""
        known, mixed = fmpq_poly([-1, 1] if self._has_one else [1]), fmpz_poly([1])
        for factor, count in self._factors:
            inside, outside = self._roots(factor, 64)
            if inside and outside:
                mixed *= factor**count
            elif inside:
                known *= (fmpq_poly(factor) / factor.leading_coefficient()) ** count
        degree = math.comb(mixed.degree(), self._down - known.degree())
        size = degree * self._distance * (mixed.height_bits() + known.numer().height_bits() - 1)
        is_trivial = degree == 1 and known == fmpq_poly([-1, 1])
        if (
            degree > TUNING.field_degree
            or (size > _SIZE and not is_trivial)
            or mixed.gcd(mixed.derivative()).degree()
        ):
            return None
        inner, root = (
            self._inner_factor(mixed)
            if degree > 1
            else ([Algebraic([1], fmpq_poly([0, 1]))], Real(0))
        )
        return _times(inner, known.coeffs()), root

    def _inner_factor(self, mixed: fmpz_poly) -> tuple[Polynomial, Real]:
        """Return the monic factor with the inner roots, by Lagrange's resolvent.

        Scale the roots to algebraic integers. For each set S of as many roots, let e(S) be their
        polynomial's coefficients and t(S) a mix of those. M = the product of x - t(S), and the sum
        of e(S) M / (x - t(S)), are whole. If t tells the inner set apart, e is their quotient by
        M'.
        """
        lead = mixed.leading_coefficient()
        for attempt, bits in enumerate(doublings(256, "the factor with the inner roots")):

            def chosen(bits: int, attempt: int = attempt) -> list[tuple[acb, list[acb]]]:
                inside, outside = self._roots(mixed, bits)
                sets = itertools.combinations(
                    [root * lead for root in inside + outside], len(inside)
                )
                each = (acb_poly.from_roots(list(roots)).coeffs()[:-1] for roots in sets)
                return [(-acb_poly(e[::-1])(attempt // 3), e) for e in each]

            with precision(bits):
                found = chosen(bits)
                parts = ((acb_poly([-t, 1]), [acb_poly([c]) for c in e]) for t, e in found)
                bottom, tops = balanced(_joined, parts, (acb_poly([1]), []))
                whole: list[Any] = [part.unique_fmpz_poly() for part in (bottom, *tops)]
                if None not in whole and not any(t.overlaps(found[0][0]) for t, _ in found[1:]):
                    break
        factor, root = root_within(whole[0], lambda bits: chosen(bits)[0][0].real)
        one = Algebraic([1], fmpq_poly(factor))
        scale, count = one / (one * fmpq_poly(whole[0].derivative())), len(whole) - 1
        return [
            *(scale * (fmpq_poly(top) / lead ** (count - k)) for k, top in enumerate(whole[1:])),
            one,
        ], root

    def _terms(self, bits: int, *, with_moments: bool) -> list[Polynomial]:
        """Return, by overshoot, the chances, and the sums of T and T(T - 1)/2 over the plays."""
        if (bits, with_moments) not in self._known:
            if bits or self._field is None:
                limits.STEPS.check(
                    limits.steps(50 * self._down**3, bits), "the walk", "ask for fewer digits"
                )
                roots = [r for f, n in self._factors for r in self._roots(f, bits)[0] * n]
                f = [c.real for c in acb_poly.from_roots(roots + [acb(1)] * self._has_one).coeffs()]
            else:
                f = self._field[0]
            modulus = _times(_times(f, f), f) if with_moments else f
            z = _divided([0, 1], modulus)[1]
            far = power(
                lambda x, y: _divided(_times(x, y), modulus)[1], z, self._distance + self._down - 1
            )
            found = self._expanded(f, far) if with_moments else [far]
            self._known[bits, with_moments] = [part[::-1] for part in found]
        return self._known[bits, with_moments]

    def _expanded(self, f: Polynomial, far: Polynomial) -> list[Polynomial]:
        """Lift the factors F G to the second order in s - 1, after Hensel, and reduce by that F."""
        g = _divided(list(map(int, self._whole.coeffs())), f)[0]
        inverse = _inverse(g, f)
        f1 = _divided(_times(self._rolls, inverse), f)[1]  # F = f - (s-1) f1 + (s-1)**2 f2
        g1 = _divided(_plus(_times(f1, g), self._rolls, -1), f)[0]
        f2 = _divided(_times(_times(f1, g1), inverse), f)[1]
        above, chances = _divided(far, f)
        higher, first = _divided(_times(f1, above), f)
        return [chances, first, _divided(_plus(_times(f1, higher), _times(f2, above), -1), f)[1]]

    def _moment(
        self, order: int, kept: Sequence[int], among: Sequence[int] | None, bits: int
    ) -> Any:
        terms = self._terms(bits, with_moments=order > 0)
        sums = [sum(part[k] for k in kept) for part in terms]
        if among is not None:
            scale = sum(terms[0][k] for k in among)
            sums = [part / scale for part in sums]
        return sums[order] if order < 2 else sums[2] * 2 + sums[1] - sums[1] * sums[1]

    def exact(self, order: int, kept: Sequence[int], among: Sequence[int] | None) -> Exact:
        """Return the chance, mean or variance of some overshoots, given others, if in reach."""
        if self._field is None:
            return None
        return plainest(value_at(self._moment(order, kept, among, 0).value, self._field[1]))

    def ball(self, order: int, kept: Sequence[int], among: Sequence[int] | None, bits: int) -> arb:
        """Return a ball around the same."""
        bits = 1 << (bits + self._distance.bit_length()).bit_length()
        with precision(bits):
            return arb(self._moment(order, kept, among, bits))


def _joined(
    left: tuple[acb_poly, list[acb_poly]], right: tuple[acb_poly, list[acb_poly]]
) -> tuple[acb_poly, list[acb_poly]]:
    """Add two lists of fractions, each with one denominator."""
    return left[0] * right[0], [
        a * right[0] + b * left[0] for a, b in zip(left[1], right[1], strict=True)
    ]
