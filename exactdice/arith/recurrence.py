"""Sequences that obey a linear recurrence: any term, exactly or as a ball."""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul

from flint import arb, arb_poly, fmpq, fmpq_poly, fmpz, fmpz_poly
from gmpy2 import mpq, mpz

from exactdice.arith import limits
from exactdice.arith.convert import Exact, over_smooth, to_mpq
from exactdice.arith.lazy import Forgetful, lazy
from exactdice.arith.precision import precision
from exactdice.arith.progress import progress

_CACHED_BITS = 2**32


def power_of_x(exponent: int, modulus: fmpz_poly | fmpq_poly) -> fmpz_poly | fmpq_poly:
    """Return x**exponent modulo a monic polynomial."""
    power = type(modulus)([1])
    for bit in progress(f"{exponent:b}", "squaring", exponent.bit_length()):
        power = (power * power).left_shift(int(bit)) % modulus
    return power


class Recurrence(Forgetful):
    """The sequence a[n] / (scale * ratio**n), where sum(a[n] * z**n) = top(z) / bottom(z).

    Both polynomials have whole coefficients and bottom(0) is 1, so each a[n] is whole.

    >>> fibonacci = Recurrence([0, 1], [1, -1, -1])
    >>> fibonacci.term(100)
    Fraction(354224848179261915075, 1)
    """

    def __init__(
        self, top: Sequence[int], bottom: Sequence[int], scale: int = 1, ratio: int = 1
    ) -> None:
        upper, lower = fmpz_poly(list(top)), fmpz_poly(list(bottom))
        common = upper.gcd(lower)
        common *= common[0]  # it divides 1, so this makes bottom(0) positive
        self.top = tuple(map(int, (upper // common).coeffs()))
        self.bottom = tuple(map(int, (lower // common).coeffs()))
        self.scale, self.ratio = int(scale), int(ratio)
        self.order = len(self.bottom) - 1
        self.delay = max(0, len(self.top) - self.order)  # terms before the recurrence takes over

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recurrence) and self.__getstate__() == other.__getstate__()

    def __hash__(self) -> int:
        return hash((self.bottom, self.scale, self.ratio))

    @lazy
    def characteristic(self) -> fmpz_poly:
        """The monic polynomial whose roots, over `ratio`, are the rates of the sequence."""
        return fmpz_poly(list(self.bottom[::-1]))

    @lazy
    def head(self) -> list[fmpz]:
        """The first delay + 2 * order of the a[n], by Newton's inversion of the bottom."""
        length = self.delay + 2 * self.order
        bottom, inverse, known = fmpz_poly(list(self.bottom)), fmpz_poly([1]), 1
        while known < length:
            known = min(2 * known, length)
            inverse = inverse.mul_low(2 - bottom.mul_low(inverse, known), known)
        series = inverse.mul_low(fmpz_poly(list(self.top)), length)
        return [series[n] for n in range(length)]

    def term(self, n: int) -> Fraction:
        """Return term n exactly.

        If x**m = sum(r[i] * x**i) modulo the characteristic polynomial, then a[2m] is the sum of
        r[i] * r[j] * a[i + j]. That saves the last and costliest squaring.
        """
        if n < len(self.head):
            whole = self.head[n]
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

    def ball(self, n: int, bits: int) -> arb:
        """Return a ball around term n, worked out with at least this many bits."""
        bits = 1 << (bits + 2 * n.bit_length()).bit_length()  # few sizes, so powers are reused
        with precision(bits):
            if n < len(self.head) or not self.order:
                whole = arb(self.head[n] if n < len(self.head) else 0)
            else:
                r = self._ball_power(n - self.delay, bits).coeffs()
                whole = sum(map(mul, r, self.head[self.delay :]), arb(0))
            return whole / (arb(self.ratio) ** fmpz(n) * self.scale)

    @lazy
    def _balls(self) -> dict[tuple[int, int], arb_poly]:
        return {}

    def _ball_power(self, exponent: int, bits: int) -> arb_poly:
        """Return x**exponent modulo the characteristic polynomial, under the precision lock.

        The powers 2**k and the leading bits of the exponent are kept, so each probe of a
        bisection costs one product.
        """
        known, modulus = self._balls, arb_poly(self.characteristic)
        size = self.order * bits * exponent.bit_length() * 6 // 10
        limits.MEMORY.check(size, "a certified term", "ask for fewer digits or a smaller n")
        if self.order * sum(256 + kept for _, kept in known) > _CACHED_BITS:
            known.clear()
        known.setdefault((1, bits), arb_poly([0, 1]) % modulus)
        for k in progress(range(1, exponent.bit_length()), "squaring"):
            if (1 << k, bits) not in known:
                root = known[1 << k - 1, bits]
                known[1 << k, bits] = root * root % modulus
        done = 0
        while done < exponent:
            step = 1 << (exponent - done).bit_length() - 1
            if (done + step, bits) not in known:
                known[done + step, bits] = known[done, bits] * known[step, bits] % modulus
            done += step
        return known[exponent, bits]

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

        x = fmpq_poly([0, fmpq(1, self.ratio)])
        top, bottom = (fmpq_poly(list(part))(x) for part in (self.top, self.bottom))
        upper, lower = top.numer() * bottom.denom(), bottom.numer() * top.denom() * self.scale
        common = upper.content().gcd(lower.content())
        top, bottom = (
            sympy.Add(*(int(c // common) * z**k for k, c in enumerate(part.coeffs())))
            for part in (upper, lower)
        )
        return top / bottom
