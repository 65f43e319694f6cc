"""Rolls until one face, or any, has come up k times. For any face, by products of polynomials.

Let t(x) be the sum of x**j / j! for j < k. Of all m rolls, those in which no face comes up k times
have the chance m! times the coefficient of x**m in the product of t(p x) over the faces.
"""

import math
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, cast

import gmpy2
from flint import arb, arb_poly, fmpq, fmpq_poly, fmpz
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import to_mpq
from exactdice.arith.inputs import whole
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import is_below, precision
from exactdice.arith.progress import progress
from exactdice.arith.sums import AffineMap, balanced, nested_value, power
from exactdice.arith.types import Exact
from exactdice.die import Die, DieLike, Face, as_key, is_fair, is_symbolic, sides, weight_counts
from exactdice.games import Formulas, Game, State, Stop, ready
from exactdice.reals import Real, computed
from exactdice.repeats.birthday import BirthdayLaw
from exactdice.storing import stored_as
from exactdice.until.shared import (
    STATES,
    KnownMoments,
    Tally,
    check_face,
    next_count,
    spread,
    title,
)
from exactdice.waiting import Law, TailSumLaw, exact_sf, law_of

_SUBJECT = "the table of repeats"
_FEWER = "choose fewer sides or fewer repeats"
_FIRST_LENGTH = 64


@stored_as("until.count")
def count(times: int, die: DieLike = 6, face: Face = None) -> Game:
    """Roll until `face`, or else any face, has come up `times` times; the outcome is the face."""
    times, die, formulas = whole(times, "times", 1), Die(die), None
    origin = count, times, die, face
    if face is not None:
        check_face(face := as_key(face), die)
        own = KnownMoments(
            origin, partial(_moment, times, die[face]), partial(_hits, times, die[face])
        )
        own.is_symbolic = is_symbolic(die)
        name, formulas = (
            title("count", times, die=die, face=origin[3]),
            Formulas(own, lambda: Die([face]), True),
        )
        return ready(origin, name, partial(count_face, times, face), 0, die, formulas)
    if not is_symbolic(die):
        repeats = RepeatLaw(weight_counts(die), times)
        law = BirthdayLaw(sides(die)) if times == 2 and is_fair(die) else repeats
        formulas = Formulas(law, partial(spread, die, repeats.chance_for), is_fair(die), die)
    return ready(
        origin,
        title("count", times, die=die),
        partial(count_any, times),
        frozenset(),
        die,
        formulas,
    )


def count_face(times: int, wanted: Face, count: int, face: Face) -> State:
    """Count one face."""
    count += face == wanted
    return Stop(wanted) if count == times else count


def count_any(times: int, tally: Tally, face: Face) -> State:
    """Count every face, until one is complete."""
    count = next_count(tally, face)
    return Stop(face) if count == times else tally | {(face, count)}


def _moment(times: int, chance: Exact, order: int) -> Exact:
    """Return the mean or the variance of so many geometric waits."""
    return times / chance if order == 1 else times * (1 - chance) / chance**2


def _hits(times: int, chance: Exact) -> Law:
    """Return the law for one face, on the coin that tells whether it came up."""
    STATES.check(times, "the count")
    return law_of(
        Game(partial(count_face, times, True), 0, {True: chance, False: 1 - chance}).duration
    )


@stored_as("repeat law")
class RepeatLaw(TailSumLaw):
    """The wait until a face has come up `times` times; counts[w] faces have the weight w."""

    def __init__(self, counts: Mapping[int, int], times: int) -> None:
        limits.TIMES.check(times, "the repeat")
        self._counts, self._times = dict(counts), times
        self._total = sum(weight * count for weight, count in counts.items())
        self._last = sum(counts.values()) * (times - 1) + 1

    def _recipe(self) -> tuple[Any, ...]:
        return RepeatLaw, self._counts, self._times

    def last(self) -> int:
        return self._last

    def earliest(self, p: mpq) -> int:
        """Some k of m rolls must be equal, so cdf(m) <= C(m, k) * the sum of the chances**k."""
        k, counts = self._times, self._counts
        alike = sum(count * mpz(weight) ** k for weight, count in counts.items()) * p.denominator
        needed = p.numerator * mpz(self._total) ** k * gmpy2.fac(k)
        return int(gmpy2.iroot(needed // alike, k)[0])  # C(m, k) is at most m**k / k!

    def _factor(self, weight: int, length: int, one: Any) -> list[Any]:
        """Return the coefficients of t(weight * x)."""
        terms = [one]
        for j in range(1, min(self._times, length)):
            terms.append(terms[-1] * weight / j)
        return terms

    def _product(self, power: Callable[[int, int], Any], times: Callable[[Any, Any], Any]) -> Any:
        classes = progress(self._counts.items(), "multiplying", len(self._counts))
        return balanced(times, (power(weight, count) for weight, count in classes), None)

    @lazy
    def _tables(self) -> dict[int, tuple[int, Any]]:
        """For each precision, with 0 for exact, the longest product so far and its length."""
        return {}

    def _digits(self, length: int) -> int:
        sides = sum(self._counts.values())
        factorials = min(length * len(str(length)), sides * self._times * len(str(self._times)))
        largest = max(self._counts) * min(sides, 1 + 3 * sides // length)
        return length * (limits.digits_in_power(largest, length) + factorials // 2)

    def _exact(self, length: int) -> fmpq_poly:
        known, product = self._tables.get(0, (0, None))
        if known < length:
            limits.POLYNOMIAL.check(self._digits(length), _SUBJECT, limits.USE_CERTIFIED)
            ahead = min(self._last, 2 * known)
            if ahead > length and self._digits(ahead) <= limits.POLYNOMIAL.most:
                length = ahead

            def times(left: fmpq_poly, right: fmpq_poly) -> fmpq_poly:
                return left.mul_low(right, length)

            product = self._product(
                lambda w, count: power(times, fmpq_poly(self._factor(w, length, fmpq(1))), count),
                times,
            )
            self._tables[0] = length, product
        return cast(fmpq_poly, product)

    def _balls(self, length: int, bits: int) -> arb_poly:
        """Return the product in balls. All its terms are positive, so nothing cancels."""
        bits = 1 << (bits + self._last.bit_length()).bit_length()  # few sizes, so they are reused
        known, product = self._tables.get(bits, (0, None))
        if known < length:
            length = min(self._last, max(_FIRST_LENGTH, 1 << (length - 2).bit_length()) + 1)
            with precision(bits):
                product = self._ball_product(length, 1 + bits // 512)
            self._tables[bits] = length, product
        return cast(arb_poly, product)

    def _ball_product(self, length: int, cost: int) -> arb_poly:
        def times(left: arb_poly, right: arb_poly) -> arb_poly:
            limits.BALLS.check(length * cost, _SUBJECT, _FEWER)
            return (left * right).truncate(length)

        def class_power(weight: int, count: int) -> arb_poly:
            factor = self._factor(weight, length, arb(1))
            if count < length:
                return power(times, arb_poly(factor), count)
            # J. C. P. Miller's recurrence for a power. With so many faces no term is negative.
            limits.TERMS.check(length * len(factor) * cost, _SUBJECT, _FEWER)
            terms: list[Any] = [arb(1)]
            for m in progress(range(1, length), "multiplying", length):
                steps = range(1, min(len(factor), m + 1))
                terms.append(sum((count * j + j - m) * factor[j] * terms[m - j] for j in steps) / m)
            return arb_poly(terms)

        return cast(arb_poly, self._product(class_power, times))

    def sf(self, n: int) -> mpq:
        if n >= self._last or n < self._times:
            return mpq(n < self._times)
        return to_mpq(self._exact(n + 1)[n]) * gmpy2.fac(n) / mpz(self._total) ** n

    def tail_sum(self, slope: int) -> mpq:
        """Return the sum of (slope * m + 1) * sf(m), by binary splitting of Horner's rule."""
        product, total = self._exact(self._last), mpz(self._total)
        tops = enumerate(product.numer().coeffs())
        maps = (AffineMap(mpz(m + 1), (slope * m + 1) * total * int(top), total) for m, top in tops)
        top, bottom = nested_value(maps)
        return mpq(top, bottom * int(product.denom()))

    @stored_as("ball of a repeat's tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        return self._balls(n + 1, bits)[n] * arb.fac_ui(n) / arb(self._total) ** n

    def certified_sf(self, n: int) -> Real:
        if n >= self._last or n < self._times:
            return Real(self.sf(n))
        return computed(RepeatLaw._ball_sf, self, n, exact=exact_sf)

    def ball_tail_sum(self, slope: int, bits: int) -> arb:
        """Enclose `tail_sum`. Since sf falls, the terms from m on are below 3 last**2 sf(m)."""
        length, rest = min(_FIRST_LENGTH + 2 * self.earliest(mpq(1)), self._last), arb(0)
        while length < self._last:
            rest = 3 * self._last**2 * self._ball_sf(length, bits)
            if is_below(rest, -bits):
                break
            length, rest = min(2 * length, self._last), arb(0)
        total, factor = arb(0, rest.abs_upper()), arb(1)
        for m, c in enumerate(self._balls(length, bits).coeffs()[:length]):
            total += (slope * m + 1) * c * factor
            factor = factor * (m + 1) / self._total
        return total

    def chance_for(self, weight: int) -> Exact:
        """Return the chance that a certain face of this weight is the one.

        It comes up k - 1 times among m rolls of the other faces, and then once more.
        """
        k, total = self._times, self._total
        others = self._exact(self._last) // fmpq_poly(self._factor(weight, k, fmpq(1)))
        tops = enumerate(others.numer().coeffs())
        maps = (AffineMap(fmpz(m + k), top * total, fmpz(total)) for m, top in tops)
        top, bottom = nested_value(maps)
        return mpq(int(top) * weight**k, math.prod([int(bottom), int(others.denom()), total**k]))
