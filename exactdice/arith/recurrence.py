"""Sequences that obey a linear recurrence: any term, exactly or as a ball.

Such a sequence has a rational generating function top(z) / bottom(z). Its characteristic polynomial
f is `bottom` with the coefficients turned round. If

    x**n = sum of r[i] * x**i  modulo f,    then    a[n] = sum of r[i] * a[i].

So a far term takes log n products of polynomials, which is Fiduccia's algorithm. Shifts, partial
sums and convolutions of sequences are arithmetic on their generating functions.
"""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import Any, TypeVar

import gmpy2
from flint import arb, arb_poly, fmpq, fmpq_poly, fmpz, fmpz_poly
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.ball_powers import BallPowers
from exactdice.arith.convert import over_smooth, to_fmpq, to_mpq
from exactdice.arith.dominant_term import DominantTerm, dominant_term_of
from exactdice.arith.lazy import Forgetful, lazy
from exactdice.arith.precision import cached_precision, precision
from exactdice.arith.progress import progress
from exactdice.arith.types import Expression, Integer, Ratio
from exactdice.storing import Stored, stored_as
from exactdice.tuning import TUNING

P = TypeVar("P", fmpz_poly, fmpq_poly)

_KEPT_BITS = 2**32  # of the powers that one sequence keeps


def power_of_x(exponent: int, modulus: P) -> P:
    """Return x**exponent modulo a monic polynomial."""
    power = type(modulus)([1])
    for bit in progress(f"{exponent:b}", "squaring", exponent.bit_length()):
        power = (power * power).left_shift(int(bit)) % modulus
    return power


@stored_as("recurrence")
class Recurrence(Stored, Forgetful):
    """The sequence a[n] / (scale * ratio**n), where sum(a[n] * z**n) = top(z) / bottom(z).

    Both polynomials have whole coefficients, lowest first, and bottom(0) is 1. So each a[n] is
    whole. Pickles of version 1 pin the names of the attributes.

    >>> fibonacci = Recurrence([0, 1], [1, -1, -1])
    >>> fibonacci.term(100)
    Fraction(354224848179261915075, 1)
    """

    def __init__(
        self,
        top: Sequence[int | fmpz],
        bottom: Sequence[int | fmpz],
        scale: Integer = 1,
        ratio: Integer = 1,
    ) -> None:
        numerator = fmpz_poly(list(top))
        denominator = fmpz_poly(list(bottom))
        common = numerator.gcd(denominator)
        common *= common[0]  # it divides 1, so this makes bottom(0) positive
        self.top = tuple(map(int, (numerator // common).coeffs()))
        self.bottom = tuple(map(int, (denominator // common).coeffs()))
        self.scale = int(scale)
        self.ratio = int(ratio)
        self.order = len(self.bottom) - 1
        self.delay = max(0, len(self.top) - self.order)  # terms before the recurrence takes over

    @staticmethod
    def of(top: Sequence[Ratio], bottom: Sequence[Ratio]) -> "Recurrence":
        """Return the series of a quotient with rational coefficients, lowest first."""
        numerator = fmpq_poly([to_fmpq(c) for c in top])
        denominator = fmpq_poly([to_fmpq(c) for c in bottom])
        return _series_of(numerator, denominator)

    @staticmethod
    def ending(terms: Sequence[Ratio], limit: Ratio) -> "Recurrence":
        """Return the sequence that has these terms, and then its limit for ever."""
        differences = []
        before = mpq(0)
        for term in map(mpq, [*terms, limit]):
            differences.append(term - before)
            before = term
        return Recurrence.of(differences, [1, -1])

    def _recipe(self) -> tuple[Any, ...]:
        return Recurrence, self.top, self.bottom, self.scale, self.ratio

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recurrence) and self._recipe() == other._recipe()

    def __hash__(self) -> int:
        return hash((self.bottom, self.scale, self.ratio))

    @property
    def _numerator(self) -> fmpz_poly:
        return fmpz_poly(list(self.top))

    @property
    def _denominator(self) -> fmpz_poly:
        return fmpz_poly(list(self.bottom))

    @lazy
    def characteristic(self) -> fmpz_poly:
        """The monic polynomial whose roots, over `ratio`, are the rates of the sequence."""
        return fmpz_poly(list(self.bottom[::-1]))

    # Exact terms

    @lazy
    def head(self) -> list[fmpz]:
        """The first delay + 2 * order of the a[n]."""
        return self.series(self.delay + 2 * self.order)

    def series(self, length: int) -> list[fmpz]:
        """Return the first a[n], by Newton's inversion of the denominator."""
        size = length * limits.digits_in_power(self.ratio, length)
        limits.POLYNOMIAL.check(size, "the start of the recurrence")
        denominator = self._denominator
        inverse = fmpz_poly([1])
        known = 1
        while known < length:
            known = min(2 * known, length)
            inverse = inverse.mul_low(2 - denominator.mul_low(inverse, known), known)
        series = inverse.mul_low(self._numerator, length)
        return [series[n] for n in range(length)]

    @stored_as("term")
    def term(self, n: int) -> Fraction:
        """Return term n exactly."""
        if n < len(self.head):
            whole = self.head[n]
        elif self.order == 0:
            return Fraction(0)
        else:
            whole = self._far_whole_term(n)
        return over_smooth(int(whole), self.scale * mpz(self.ratio) ** n, self.scale * self.ratio)

    def _far_whole_term(self, n: int) -> fmpz:
        """Return a[n].

        If x**m = sum(r[i] * x**i) modulo the characteristic polynomial, then a[2m] is the sum of
        r[i] * r[j] * a[i + j]. That saves the last and costliest squaring.
        """
        size = limits.check_fraction(self.ratio, n) * self.order
        limits.POLYNOMIAL.check(size, "the exact fraction", limits.USE_CERTIFIED)
        half, odd = divmod(n - self.delay, 2)
        head = self.head[self.delay + odd :]
        total = fmpz(0)
        with precision(size):  # for its threads
            r = power_of_x(half, self.characteristic).coeffs()
            for i, factor in enumerate(r):
                total += factor * sum(map(mul, r, head[i : i + len(r)]))
        return total

    # Terms as balls

    @stored_as("ball of a term")
    def ball(self, n: int, bits: int) -> arb:
        """Return a ball around term n, worked out with at least this many bits."""
        ball = self._ball_by_dominant_term(n, bits)
        if ball is not None:
            return ball
        bits = cached_precision(bits + 2 * n.bit_length() + 1)
        with precision(bits):
            if n < len(self.head):
                return self._scaled(arb(self.head[n]), n)
            if self.order == 0:
                return arb(0)
            return self._ball_by_powers(n, bits)

    def _scaled(self, whole_term: arb, n: int) -> arb:
        return whole_term / (arb(self.ratio) ** fmpz(n) * self.scale)

    @lazy
    def _dominant_term(self) -> DominantTerm | None:
        if self.order > limits.ORDER.most:
            return None
        return dominant_term_of(self.top, self.bottom)

    def _ball_by_dominant_term(self, n: int, bits: int) -> arb | None:
        """Return the ball, if n is so far out that the largest rate alone gives its bits."""
        is_far = n.bit_length() > max(TUNING.far_term_bits, self.order // 3)
        if not is_far or n < len(self.top) or self._dominant_term is None:
            return None
        whole_term = self._dominant_term.ball(n, bits)
        with precision(bits + 2 * n.bit_length()):
            ball = self._scaled(whole_term, n)
            if ball.rel_accuracy_bits() > bits - 8:
                return ball
        return None

    @lazy
    def _ball_tables(self) -> dict[int, tuple[BallPowers, list[arb]]]:
        """For each precision, the powers of x, and the first terms that obey the recurrence."""
        return {}

    def _ball_by_powers(self, n: int, bits: int) -> arb:
        """Apply Fiduccia's algorithm to the terms themselves, under the precision lock."""
        exponent = n - self.delay
        size = limits.digits_in_bits(2 * self.order * bits * exponent.bit_length())
        limits.POLYNOMIAL.check(size, "a certified term", "ask for fewer digits or a smaller n")
        tables = self._ball_tables
        if bits not in tables:
            tables[bits] = self._ball_table(bits)
        if sum(powers.kept_bits for powers, _ in tables.values()) > _KEPT_BITS:
            for powers, _ in tables.values():
                powers.forget()
        powers, first_terms = tables[bits]
        return sum(map(mul, powers.power(exponent).coeffs(), first_terms), arb(0))

    def _ball_table(self, bits: int) -> tuple[BallPowers, list[arb]]:
        """The modulus is the polynomial of the rates. Those are at most 1, so powers stay short.

        Barrett's quotient comes from whole numbers, because a division of balls would lose a few
        bits for each degree.
        """
        shrink = 1 / arb(self.ratio)

        def in_the_rates(coefficients: Sequence[int | fmpz]) -> arb_poly:
            scaled = [shrink**k * c for k, c in enumerate(coefficients)]
            return arb_poly(scaled[::-1])

        inverse = Recurrence([1], self.bottom).series(self.order + 1)
        powers = BallPowers(in_the_rates(self.bottom), in_the_rates(inverse), self.order, bits)
        places = range(self.delay, self.delay + self.order)
        return powers, [self.head[n] * shrink**n / self.scale for n in places]

    # The generating function

    def polynomials(self) -> tuple[fmpz_poly, fmpz_poly]:
        """Return the coprime polynomials whose quotient is the sum of term(n) * z**n."""
        shrunk = fmpq_poly([0, fmpq(1, self.ratio)])
        top = fmpq_poly(list(self.top))(shrunk)
        bottom = fmpq_poly(list(self.bottom))(shrunk)
        numerator = top.numer() * bottom.denom()
        denominator = bottom.numer() * top.denom() * self.scale
        common = numerator.content().gcd(denominator.content())
        return numerator // common, denominator // common

    def generating_function(self, z: Expression) -> Expression:
        """Return the sum of term(n) * z**n, as a sympy expression in lowest terms."""
        numerator, denominator = self.polynomials()
        return _as_expression(numerator, z) / _as_expression(denominator, z)

    def total(self) -> mpq:
        """Return the sum of the terms, which must decay."""
        numerator, denominator = self.polynomials()
        return mpq(int(numerator(1)), int(denominator(1)))

    # Sequences that follow from this one

    def _with_series(self, numerator: fmpz_poly, denominator: fmpz_poly) -> "Recurrence":
        return Recurrence(numerator.coeffs(), denominator.coeffs(), self.scale, self.ratio)

    @property
    def _steady_factor(self) -> fmpz_poly:
        """The denominator of a constant sequence."""
        return fmpz_poly([1, -self.ratio])

    def weighted(self, slope: int = 1, offset: int = 0) -> "Recurrence":
        """Return the sequence (slope * n + offset) * term(n). The factor n is z * d/dz."""
        top = self._numerator
        bottom = self._denominator
        times_n = (top.derivative() * bottom - top * bottom.derivative()).left_shift(1)
        return self._with_series(times_n * slope + top * bottom * offset, bottom * bottom)

    def convolved(self, other: "Recurrence") -> "Recurrence":
        """Return the sums of term(k) * other.term(n - k)."""
        ratio = int(gmpy2.lcm(self.ratio, other.ratio))
        x = fmpz_poly([0, ratio // self.ratio])
        y = fmpz_poly([0, ratio // other.ratio])
        numerator = self._numerator(x) * other._numerator(y)
        denominator = self._denominator(x) * other._denominator(y)
        return Recurrence(numerator.coeffs(), denominator.coeffs(), self.scale * other.scale, ratio)

    def plus(self, other: "Recurrence", factor: Ratio = 1) -> "Recurrence":
        """Return the sequence term(n) + factor * other.term(n)."""
        top, bottom = self.polynomials()
        other_top, other_bottom = other.polynomials()
        common = bottom.gcd(other_bottom)
        numerator = fmpq_poly(top * (other_bottom // common))
        numerator += fmpq_poly(other_top * (bottom // common)) * to_fmpq(factor)
        return _series_of(numerator, fmpq_poly(bottom * (other_bottom // common)))

    def stretched(self, offset: int, stride: int) -> "Recurrence":
        """Return the sequence that has term n at offset + stride * n, and 0 elsewhere.

        The terms that a negative offset would move before the start must be 0.
        """
        numerator, denominator = self.polynomials()
        numerator = numerator.inflate(stride)
        if offset >= 0:
            numerator = numerator.left_shift(offset)
        else:
            numerator = numerator.right_shift(-offset)
        return _series_of(fmpq_poly(numerator), fmpq_poly(denominator.inflate(stride)))

    def delayed(self) -> "Recurrence":
        """Return the sequence term(n - 1), taking term(-1) as 1."""
        shifted = self._numerator * fmpz_poly([0, self.ratio])
        return self._with_series(self._denominator * self.scale + shifted, self._denominator)

    def tails(self) -> "Recurrence":
        """Return the sequence 1 - (term(0) + ... + term(n)), which undoes `drops`."""
        numerator = self._denominator * self.scale - self._numerator
        return self._with_series(numerator, self._denominator * self._steady_factor)

    def drops(self) -> "Recurrence":
        """Return the sequence term(n - 1) - term(n), taking term(-1) as 1."""
        numerator = self._denominator * self.scale - self._numerator * self._steady_factor
        return self._with_series(numerator, self._denominator)

    def split_limit(self) -> tuple[mpq, "Recurrence"]:
        """Return the limit of a convergent sequence, and the rest, which decays.

        The limit is the partial fraction at the pole of a constant sequence.
        """
        other_poles, remainder = divmod(self._denominator, self._steady_factor)
        if remainder:
            return mpq(0), self
        pole = fmpq(1, self.ratio)
        residue = self._numerator(pole) / other_poles(pole)
        numerator = (self._numerator * residue.q - other_poles * residue.p) // self._steady_factor
        scale = self.scale * int(residue.q)
        decaying = Recurrence(numerator.coeffs(), other_poles.coeffs(), scale, self.ratio)
        return to_mpq(residue) / self.scale, decaying

    @lazy
    def period(self) -> int:
        """The largest d such that the recurrence links only terms that are d apart."""
        _, period = self._denominator.deflation()
        return int(period)

    @lazy
    def sections(self) -> list["Recurrence"]:
        """For each k, the terms k, k + period, ...; it shows when they are all zero."""
        step = self.period
        sections = []
        for k in range(step):
            scale = self.scale * self.ratio**k
            section = Recurrence(self.top[k::step], self.bottom[::step], scale, self.ratio**step)
            sections.append(section)
        return sections


def _as_expression(polynomial: fmpz_poly, z: Expression) -> Expression:
    import sympy

    terms = [int(c) * z**k for k, c in enumerate(polynomial.coeffs())]
    expression: Expression = sympy.Add(*terms)
    return expression


def _series_of(numerator: fmpq_poly, denominator: fmpq_poly) -> Recurrence:
    """Return the series of a quotient, with a short ratio that makes its coefficients whole."""
    numerator = numerator / denominator[0]
    denominator = denominator / denominator[0]
    ratio = 1
    for k, c in enumerate(denominator.coeffs()):
        lacking = int((c * fmpz(ratio) ** k).q)
        if lacking > 1:
            root, is_exact = gmpy2.iroot(lacking, k)
            if is_exact:
                ratio *= int(root)
            else:
                ratio *= lacking
    stretch = fmpq_poly([0, ratio])
    top = numerator(stretch)
    bottom = denominator(stretch)
    return Recurrence(top.numer().coeffs(), bottom.numer().coeffs(), int(top.denom()), ratio)
