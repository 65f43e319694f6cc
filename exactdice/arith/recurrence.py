"""Sequences that obey a linear recurrence: any term, exactly or as a ball."""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import Any, TypeVar, cast

import gmpy2
from flint import arb, arb_poly, fmpq, fmpq_poly, fmpz, fmpz_poly
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import over_smooth, to_fmpq, to_mpq
from exactdice.arith.dominant_term import Leading, leading
from exactdice.arith.lazy import Forgetful, lazy
from exactdice.arith.precision import precision
from exactdice.arith.progress import progress
from exactdice.arith.types import Exact
from exactdice.storing import Stored, stored_as
from exactdice.tuning import TUNING

Polynomial = TypeVar("Polynomial", fmpz_poly, fmpq_poly)

_CACHED_BITS = 2**32


def power_of_x(exponent: int, modulus: Polynomial) -> Polynomial:
    """Return x**exponent modulo a monic polynomial."""
    power = type(modulus)([1])
    for bit in progress(f"{exponent:b}", "squaring", exponent.bit_length()):
        power = (power * power).left_shift(int(bit)) % modulus
    return power


@stored_as("recurrence")
class Recurrence(Stored, Forgetful):
    """The sequence a[n] / (scale * ratio**n), where sum(a[n] * z**n) = top(z) / bottom(z).

    Both polynomials have whole coefficients and bottom(0) is 1, so each a[n] is whole.

    >>> fibonacci = Recurrence([0, 1], [1, -1, -1])
    >>> fibonacci.term(100)
    Fraction(354224848179261915075, 1)
    """

    def __init__(
        self, top: Sequence[Any], bottom: Sequence[Any], scale: int = 1, ratio: int = 1
    ) -> None:
        upper, lower = fmpz_poly(list(top)), fmpz_poly(list(bottom))
        common = upper.gcd(lower)
        common *= common[0]  # it divides 1, so this makes bottom(0) positive
        self.top = tuple(map(int, (upper // common).coeffs()))
        self.bottom = tuple(map(int, (lower // common).coeffs()))
        self.scale, self.ratio = int(scale), int(ratio)
        self.order = len(self.bottom) - 1
        self.delay = max(0, len(self.top) - self.order)  # terms before the recurrence takes over

    @staticmethod
    def of(top: Sequence[Exact], bottom: Sequence[Exact]) -> "Recurrence":
        """Return the series of a quotient with rational coefficients, lowest first."""
        return _series(*(fmpq_poly(list(map(to_fmpq, part))) for part in (top, bottom)))

    @staticmethod
    def ending(terms: Sequence[Exact], limit: Exact) -> "Recurrence":
        """Return the sequence that has these terms, and then its limit for ever."""
        steps = [b - a for a, b in zip([0, *map(mpq, terms)], [*terms, limit], strict=True)]
        return Recurrence.of(steps, [1, -1])

    def _recipe(self) -> tuple[Any, ...]:
        return Recurrence, self.top, self.bottom, self.scale, self.ratio

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recurrence) and self._recipe() == other._recipe()

    def __hash__(self) -> int:
        return hash((self.bottom, self.scale, self.ratio))

    @lazy
    def characteristic(self) -> fmpz_poly:
        """The monic polynomial whose roots, over `ratio`, are the rates of the sequence."""
        return fmpz_poly(list(self.bottom[::-1]))

    @lazy
    def head(self) -> list[fmpz]:
        """The first delay + 2 * order of the a[n]."""
        return self.series(self.delay + 2 * self.order)

    def series(self, length: int) -> list[fmpz]:
        """Return the first a[n], by Newton's inversion of the bottom."""
        size = length * limits.digits_in_power(self.ratio, length)
        limits.POLYNOMIAL.check(size, "the start of the recurrence")
        bottom, inverse, known = fmpz_poly(list(self.bottom)), fmpz_poly([1]), 1
        while known < length:
            known = min(2 * known, length)
            inverse = inverse.mul_low(2 - bottom.mul_low(inverse, known), known)
        series = inverse.mul_low(fmpz_poly(list(self.top)), length)
        return [series[n] for n in range(length)]

    @stored_as("term")
    def term(self, n: int) -> Fraction:
        """Return term n exactly.

        If x**m = sum(r[i] * x**i) modulo the characteristic polynomial, then a[2m] is the sum of
        r[i] * r[j] * a[i + j]. That saves the last and costliest squaring.
        """
        if n < len(self.head):
            whole: Any = self.head[n]
        elif not self.order:
            return Fraction(0)
        else:
            digits = limits.check_fraction(self.ratio, n)
            size = digits * self.order
            limits.POLYNOMIAL.check(size, "the exact fraction", limits.USE_CERTIFIED)
            half, odd = divmod(n - self.delay, 2)
            head = self.head[self.delay + odd :]
            with precision(size):
                r = power_of_x(half, self.characteristic).coeffs()
                whole = sum(c * sum(map(mul, r, head[i : i + len(r)])) for i, c in enumerate(r))
        return over_smooth(int(whole), self.scale * mpz(self.ratio) ** n, self.scale * self.ratio)

    @stored_as("ball of a term")
    def ball(self, n: int, bits: int) -> arb:
        """Return a ball around term n, worked out with at least this many bits."""
        if (
            n.bit_length() > max(TUNING.far_term_bits, self.order // 3)
            and n >= len(self.top)
            and self._leading
        ):
            ball = self._leading.ball(n, bits)
            with precision(bits + 2 * n.bit_length()):
                if (
                    ball := ball / (arb(self.ratio) ** fmpz(n) * self.scale)
                ).rel_accuracy_bits() > bits - 8:
                    return ball
        bits = 1 << (bits + 2 * n.bit_length()).bit_length()  # few sizes, so powers are reused
        with precision(bits):
            if n < len(self.head) or not self.order:
                whole = arb(self.head[n] if n < len(self.head) else 0)
                return whole / (arb(self.ratio) ** fmpz(n) * self.scale)
            power = self._ball_power(n - self.delay, bits).coeffs()
            return sum(map(mul, power, self._rates(bits)[2]), arb(0))

    @lazy
    def _leading(self) -> Leading | None:
        return leading(self.top, self.bottom) if self.order <= limits.ORDER.most else None

    @lazy
    def _balls(self) -> dict[tuple[int, int], arb_poly]:
        return {}

    @lazy
    def _moduli(self) -> dict[int, tuple[arb_poly, arb_poly, list[arb]]]:
        return {}

    def _rates(self, bits: int) -> tuple[arb_poly, arb_poly, list[arb]]:
        """Return the polynomial of the rates, x**(2 * order) over it, and the first terms.

        The rates are at most 1 in size, so its powers of x stay short. The quotient comes from
        whole numbers, because a division of balls would lose a few bits for each degree.
        """
        if bits not in self._moduli:
            order, shrink = self.order, 1 / arb(self.ratio)
            inverse = Recurrence([1], self.bottom).series(order + 1)
            modulus, quotient = (
                arb_poly([shrink**k * cast(arb, c) for k, c in enumerate(part)][::-1])
                for part in (self.bottom, inverse)
            )
            places = range(self.delay, self.delay + order)
            first = [self.head[n] * shrink**n / self.scale for n in places]
            self._moduli[bits] = modulus, quotient, first
        return self._moduli[bits]

    def _ball_power(self, exponent: int, bits: int) -> arb_poly:
        """Return x**exponent modulo the polynomial of the rates, under the precision lock.

        The powers 2**k and the leading bits of the exponent are kept, so each probe of a
        bisection costs one product.
        """
        known, order = self._balls, self.order
        size = order * bits * exponent.bit_length() * 6 // 10
        limits.POLYNOMIAL.check(size, "a certified term", "ask for fewer digits or a smaller n")
        modulus, quotient, _ = self._rates(bits)

        def reduced(f: arb_poly) -> arb_poly:
            return (f - (f.right_shift(order) * quotient).right_shift(order) * modulus).truncate(
                order
            )

        if order * len(known) * (256 + bits) > _CACHED_BITS:
            known.clear()
        known.setdefault((1, bits), reduced(arb_poly([0, 1])))
        for k in progress(range(1, exponent.bit_length()), "squaring"):
            if (1 << k, bits) not in known:
                root = known[1 << k - 1, bits]
                if not _is_of_use(root):
                    return arb_poly([arb(0, float("inf"))] * order)
                known[1 << k, bits] = reduced(root * root)
        done = 0
        while done < exponent:
            step = 1 << (exponent - done).bit_length() - 1
            if (done + step, bits) not in known:
                known[done + step, bits] = reduced(known[done, bits] * known[step, bits])
            done += step
        return known[exponent, bits]

    def polynomials(self) -> tuple[fmpz_poly, fmpz_poly]:
        """Return the coprime polynomials whose quotient is the sum of term(n) * z**n."""
        x = fmpq_poly([0, fmpq(1, self.ratio)])
        top, bottom = (fmpq_poly(list(part))(x) for part in (self.top, self.bottom))
        upper, lower = top.numer() * bottom.denom(), bottom.numer() * top.denom() * self.scale
        common = upper.content().gcd(lower.content())
        return upper // common, lower // common

    def total(self) -> mpq:
        """Return the sum of the terms, which must decay."""
        top, bottom = self.polynomials()
        return mpq(int(top(1)), int(bottom(1)))

    def weighted(self, slope: int = 1, offset: int = 0) -> "Recurrence":
        """Return the sequence (slope * n + offset) * term(n)."""
        top, bottom = fmpz_poly(list(self.top)), fmpz_poly(list(self.bottom))
        rising = (top.derivative() * bottom - top * bottom.derivative()).left_shift(1)
        upper = rising * slope + top * bottom * offset
        return Recurrence(upper.coeffs(), (bottom * bottom).coeffs(), self.scale, self.ratio)

    def convolved(self, other: "Recurrence") -> "Recurrence":
        """Return the sums of term(k) * other.term(n - k)."""
        ratio = int(gmpy2.lcm(self.ratio, other.ratio))
        x, y = (fmpz_poly([0, ratio // part.ratio]) for part in (self, other))
        top, bottom = (
            (fmpz_poly(list(mine))(x) * fmpz_poly(list(theirs))(y)).coeffs()
            for mine, theirs in ((self.top, other.top), (self.bottom, other.bottom))
        )
        return Recurrence(top, bottom, self.scale * other.scale, ratio)

    def stretched(self, offset: int, stride: int) -> "Recurrence":
        """Return the sequence that has term n at offset + stride * n, and 0 elsewhere."""
        top, bottom = (part.inflate(stride) for part in self.polynomials())
        return _series(fmpq_poly(top.left_shift(offset)), fmpq_poly(bottom))

    def delayed(self) -> "Recurrence":
        """Return the sequence term(n - 1), taking term(-1) as 1."""
        top, bottom = fmpz_poly(list(self.top)), fmpz_poly(list(self.bottom))
        upper = bottom * self.scale + top * fmpz_poly([0, self.ratio])
        return Recurrence(upper.coeffs(), self.bottom, self.scale, self.ratio)

    def tails(self) -> "Recurrence":
        """Return the sequence 1 - (term(0) + ... + term(n)), which undoes `drops`."""
        top, bottom = fmpz_poly(list(self.top)), fmpz_poly(list(self.bottom))
        upper, lower = bottom * self.scale - top, bottom * fmpz_poly([1, -self.ratio])
        return Recurrence(upper.coeffs(), lower.coeffs(), self.scale, self.ratio)

    def drops(self) -> "Recurrence":
        """Return the sequence term(n - 1) - term(n), taking term(-1) as 1."""
        top, bottom = fmpz_poly(list(self.top)), fmpz_poly(list(self.bottom))
        drops = bottom * self.scale - top * fmpz_poly([1, -self.ratio])
        return Recurrence(drops.coeffs(), self.bottom, self.scale, self.ratio)

    def split_limit(self) -> tuple[mpq, "Recurrence"]:
        """Return the limit of a convergent sequence, and the rest, which decays."""
        steady = fmpz_poly([1, -self.ratio])
        rest, remainder = divmod(fmpz_poly(list(self.bottom)), steady)
        if remainder:
            return mpq(0), self
        top, pole = fmpz_poly(list(self.top)), fmpq(1, self.ratio)
        residue = top(pole) / rest(pole)
        decaying = (top * residue.q - rest * residue.p) // steady
        scale = self.scale * int(residue.q)
        return to_mpq(residue) / self.scale, Recurrence(
            decaying.coeffs(), rest.coeffs(), scale, self.ratio
        )

    @lazy
    def period(self) -> int:
        """The largest d such that the recurrence links only terms that are d apart."""
        return int(fmpz_poly(list(self.bottom)).deflation()[1])

    @lazy
    def sections(self) -> list["Recurrence"]:
        """For each k, the terms k, k + period, ...; it shows when they are all zero."""
        step, ratio = self.period, self.ratio
        return [
            Recurrence(self.top[k::step], self.bottom[::step], self.scale * ratio**k, ratio**step)
            for k in range(step)
        ]

    def generating_function(self, z: Exact) -> Exact:
        """Return the sum of term(n) * z**n, as a sympy expression in lowest terms."""
        import sympy

        top, bottom = (
            sympy.Add(*(int(c) * z**k for k, c in enumerate(part.coeffs())))
            for part in self.polynomials()
        )
        return top / bottom


def _is_of_use(power: arb_poly) -> bool:
    """Tell whether a power still has a correct bit. Squaring one that has none fills the memory."""
    return any(c.rel_accuracy_bits() > 0 for c in power.coeffs()) or not power.coeffs()


def _series(top: fmpq_poly, bottom: fmpq_poly) -> Recurrence:
    """Return the series of top/bottom, with a short ratio that makes its coefficients whole."""
    top, bottom, ratio = top / bottom[0], bottom / bottom[0], 1
    for k, c in enumerate(bottom.coeffs()):
        if (lacking := int((c * fmpz(ratio) ** k).q)) > 1:
            root, is_exact = gmpy2.iroot(lacking, k)
            ratio *= int(root) if is_exact else lacking
    x = fmpq_poly([0, ratio])
    upper = top(x)
    return Recurrence(upper.numer().coeffs(), bottom(x).numer().coeffs(), int(upper.denom()), ratio)
