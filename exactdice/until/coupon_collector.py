"""Rolls until every face has come up k times, by inclusion and exclusion.

Multiply out the product, over the faces, of 1 - y**w * (the sum of (w x)**j / j! for j < k), where
w is the face's weight and W the total. Each term c * y**s * x**j with s > 0 adds
-c * n(n-1)...(n-j+1) * (W - s)**(n-j) / W**n to sf(n). Subsets of equal weight share one term, so
none is listed.
"""

import math
import operator
from collections.abc import Mapping
from functools import partial
from typing import Any

import gmpy2
from flint import arb, fmpq, fmpq_mpoly_ctx, fmpz, fmpz_poly
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import to_ball, to_mpq, to_sympy
from exactdice.arith.inputs import whole
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import balanced, rational_sum
from exactdice.arith.types import Exact
from exactdice.die import Die, DieLike, Face, is_symbolic, sides, weight_counts
from exactdice.games import Formulas, Game, State, Stop, ready
from exactdice.reals import Real, computed
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.until.shared import Tally, next_count, title
from exactdice.waiting import Law, exact_sf

_SUBJECT = "collecting the faces"
_FACTORED = 30  # a generating function with more terms stays a sum


@stored_as("until.collect")
def collect(die: DieLike = 6, times: int = 1) -> Game:
    """Roll until every face has come up `times` times; the outcome is None.

    >>> collect(6).duration.mean
    Fraction(147, 10)
    """
    times, die, formulas = whole(times, "times", 1), Die(die), None
    limits.TIMES.check(times, "the collection")
    if not is_symbolic(die):
        formulas = Formulas(CollectLaw(weight_counts(die), times), lambda: Die([None]), True, die)
    name, own = title("collect", die=die, times=times), partial(step, sides(die) * times, times)
    return ready((collect, die, times), name, own, frozenset(), die, formulas)


def step(needed: int, times: int, tally: Tally, face: Face) -> State:
    """Count every face, until all are complete."""
    if (face, times) in tally:
        return tally
    return Stop() if len(tally) + 1 == needed else tally | {(face, next_count(tally, face))}


@stored_as("harmonic number")
def _harmonic_sum(n: int, order: int) -> mpq:
    """Return the sum of 1/k**order for k from 1 to n."""
    limits.TERMS.check(n, _SUBJECT, limits.USE_CERTIFIED)
    return rational_sum(mpq(1, k) ** order for k in range(1, n + 1))


@stored_as("ball of a harmonic number")
def _harmonic_ball(n: int, order: int, bits: int) -> arb:
    """Enclose that sum, for the order 1 or 2, by the digamma function or Hurwitz's zeta."""
    limits.ZETA.check(bits * 3 // 10, "this harmonic number", "ask for fewer digits")
    if order == 1:
        return arb(n + 1).digamma() + arb.const_euler()
    return arb.pi() ** 2 / 6 - arb(2).zeta(n + 1)


def _harmonic_number(n: int, order: int) -> Real:
    if n <= TUNING.summed_harmonic_terms:
        return Real(_harmonic_sum(n, order))
    return computed(_harmonic_ball, n, order, exact=_harmonic_sum)


@stored_as("collect law")
class CollectLaw(Law):
    """The wait until each face has come up `times` times; counts[w] faces have the weight w."""

    def __init__(self, counts: Mapping[int, int], times: int) -> None:
        self._counts, self._times = dict(counts), times
        self._sides = sum(counts.values())
        self._total = sum(weight * count for weight, count in counts.items())

    def _recipe(self) -> tuple[Any, ...]:
        return CollectLaw, self._counts, self._times

    def recurrence(self) -> Recurrence:
        """Each sum s is a rate 1 - s/W, which counts once for each power of n that it has."""
        counts: dict[int, int] = {}
        for s, j, _ in self._terms:
            counts[s] = max(counts.get(s, 0), j + 1)
        order = sum(counts.values())
        limits.ORDER.check(order, "the recurrence")
        bottom = math.prod(fmpz_poly([1, s - self._total]) ** count for s, count in counts.items())
        head = fmpz_poly([int(self.sf(n) * mpz(self._total) ** n) for n in range(order)])
        return Recurrence(
            head.mul_low(fmpz_poly(bottom), order).coeffs(),
            fmpz_poly(bottom).coeffs(),
            1,
            self._total,
        )

    def last(self) -> int | None:
        return self._times if self._sides == 1 else None

    @lazy
    def _terms(self) -> list[tuple[int, int, mpq]]:
        """The terms as (s, j, -c * j!), so that each multiplies a binomial coefficient."""
        sums = 1
        for count in self._counts.values():
            sums = min(sums * (count + 1), self._total + 1)
        degree = self._sides * (self._times - 1)
        size = sums * (degree // 2 + 1)
        limits.TERMS.check(size, _SUBJECT, "round the weights, or choose fewer faces")
        digits = limits.digits_in_power(self._times * max(self._counts), degree)
        limits.POLYNOMIAL.check(size * (digits + self._sides // 4), _SUBJECT)
        y, x = fmpq_mpoly_ctx.get(("y", "x"), "lex").gens()
        factors = (
            (1 - y**w * sum(x**j * fmpq(w**j, math.factorial(j)) for j in range(self._times))) ** n
            for w, n in progress(self._counts.items(), "multiplying", len(self._counts))
        )
        product = balanced(operator.mul, factors, y**0)
        return [
            (int(s), int(j), -to_mpq(c) * gmpy2.fac(int(j))) for (s, j), c in product.terms() if s
        ]

    def sf(self, n: int) -> mpq:
        if n < self._sides * self._times or self._sides == 1:
            return mpq(n < self._sides * self._times)
        digits = limits.check_fraction(self._total, n)
        work = limits.steps(len(self._terms), 300 * digits)
        limits.STEPS.check(work, "the exact fraction", limits.USE_CERTIFIED)
        terms = progress(self._terms, "adding", len(self._terms))
        top = sum(c * gmpy2.comb(n, j) * mpz(self._total - s) ** (n - j) for s, j, c in terms)
        return top / mpz(self._total) ** n

    @stored_as("ball of a collection's tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        total, rolls = arb(self._total), arb(n)
        degree = self._sides * (self._times - 1)
        binomials = [rolls.bin(j) for j in range(degree + 1)]
        tops = (
            to_ball(c) * binomials[j] * (total - s) ** fmpz(n - j)
            for s, j, c in self._terms
            if s < self._total
        )
        return sum(tops, arb(0)) / total ** fmpz(n)

    def certified_sf(self, n: int) -> Real:
        if n < self._sides * self._times or self._sides == 1:
            return Real(self.sf(n))
        return computed(CollectLaw._ball_sf, self, n, exact=exact_sf)

    @property
    def _is_harmonic(self) -> bool:
        """Whether the wait is a sum of geometric ones, with the means sides/1 to sides/sides."""
        return self._times == 1 and len(self._counts) == 1

    def _moment(self, order: int) -> mpq:
        """Return E[T] or E[T(T+1)/2], by summing the binomial series of each term."""
        total, sides = self._total, self._sides
        if self._is_harmonic:
            sums = [sides**e * _harmonic_sum(sides, e) for e in {1, order}]
            return sums[0] if order == 1 else (sums[0] ** 2 + sums[1]) / 2
        terms = progress(self._terms, "adding", len(self._terms))
        top = rational_sum(c * (j + 1) ** (order - 1) / mpz(s) ** (j + order) for s, j, c in terms)
        return top * total**order

    @lazy
    def _mean(self) -> mpq:
        return self._moment(1)

    def mean(self) -> mpq:
        return self._mean

    def variance(self) -> mpq:
        return 2 * self._moment(2) - self._mean * (self._mean + 1)

    def certified_mean(self) -> Real | float:
        if not self._is_harmonic:
            return super().certified_mean()
        return self._sides * _harmonic_number(self._sides, 1)

    def certified_variance(self) -> Real | float:
        if not self._is_harmonic:
            return super().certified_variance()
        sides = self._sides
        return sides**2 * _harmonic_number(sides, 2) - sides * _harmonic_number(sides, 1)

    def pgf(self, z: Exact) -> Exact:
        import sympy

        limits.DEGREE.check(len(self._terms), "the generating function")
        total = self._total
        tails = (
            to_sympy(c) * z**j / (total - (total - s) * z) ** (j + 1) for s, j, c in self._terms
        )
        pgf = 1 - (1 - z) * total * sympy.Add(*tails)
        return sympy.factor(pgf) if len(self._terms) <= _FACTORED else pgf
