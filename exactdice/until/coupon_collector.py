"""Rolls until every face has come up k times: the coupon collector's problem.

The method is inclusion and exclusion, over the sets of faces that are still short. Multiply out

    the product, over the faces, of 1 - y**w * (the sum of (w x)**j / j! for j < k),

where w is the face's weight and W the total. Each term c * y**s * x**j with s > 0 adds

    -c * n (n - 1) ... (n - j + 1) * (W - s)**(n - j) / W**n

to sf(n). Sets of equal weight share one term, so none is listed.

On a fair die with m sides and k = 1, the wait is a sum of geometric ones. Then the mean is m H(m),
with the harmonic number H, and the variance is m**2 H(m, 2) - m H(m).
"""

import math
import operator
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

import gmpy2
from flint import arb, fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz, fmpz_poly
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import to_ball, to_mpq, to_sympy
from exactdice.arith.inputs import whole
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.sums import balanced, rational_sum
from exactdice.arith.types import Expression
from exactdice.die import Die, DieLike, Face, is_symbolic, sides, weight_counts
from exactdice.games import Call, Formulas, Game, ReadyGame, StateKind, Stop, checked_rule
from exactdice.reals import Real, computed
from exactdice.repeats import Tally, next_count
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.until.shared import title
from exactdice.waiting import Law, exact_sf

_SUBJECT = "collecting the faces"
_FACTORED = 30  # a generating function with more terms stays a sum


@stored_as("until.collect")
def collect(die: DieLike = 6, times: int = 1) -> Game:
    """Roll until every face has come up so many times. The outcome is None.

    Args:
        die: The die.
        times: How often, from 1 on.

    Raises:
        DiceError: If `times` is no such number.
        LimitError: If it is too large.

    Examples:
        >>> collect(6).duration.mean
        Fraction(147, 10)
    """
    times = whole(times, "times", 1)
    die = Die(die)
    limits.TIMES.check(times, "the collection")
    formulas = None
    if not is_symbolic(die):
        counts = {int(weight): count for weight, count in weight_counts(die).items()}
        law = CollectLaw(counts, times)
        formulas = Formulas(law, lambda: Die([None]), is_symmetric=True, wald_die=die)
    rule = checked_rule(partial(step, sides(die) * times, times), frozenset(), die)
    name = title("collect", die=die, times=times)
    return ReadyGame(Call(collect, (die, times)), name, rule, formulas, StateKind.TALLY)


def step(needed: int, times: int, tally: Tally, face: Face) -> Tally | Stop:
    """Count every face, until all are complete."""
    if (face, times) in tally:
        return tally
    if len(tally) + 1 == needed:
        return Stop()
    return tally | {(face, next_count(tally, face))}


@stored_as("harmonic number")
def _harmonic_sum(n: int, order: int) -> mpq:
    """Return the sum of 1/k**order for k from 1 to n."""
    limits.TERMS.check(n, _SUBJECT, limits.USE_CERTIFIED)
    return rational_sum(mpq(1, k) ** order for k in range(1, n + 1))


@stored_as("ball of a harmonic number")
def _harmonic_ball(n: int, order: int, bits: int) -> arb:
    """Enclose that sum, for the order 1 or 2, by the digamma function or Hurwitz's zeta."""
    limits.ZETA.check(limits.digits_in_bits(bits), "this harmonic number", "ask for fewer digits")
    if order == 1:
        return arb(n + 1).digamma() + arb.const_euler()
    return arb.pi() ** 2 / 6 - arb(2).zeta(n + 1)


def _harmonic_number(n: int, order: int) -> Real:
    if n <= TUNING.summed_harmonic_terms:
        return Real(_harmonic_sum(n, order))
    return computed(_harmonic_ball, n, order, exact=_harmonic_sum)


class _Term(NamedTuple):
    """It adds factor * C(n, j) * (W - s)**(n - j) / W**n to sf(n)."""

    s: int
    j: int
    factor: mpq


@stored_as("collect law")
class CollectLaw(Law):
    """The wait until each face has come up `times` times; counts[w] faces have the weight w."""

    def __init__(self, counts: Mapping[int, int], times: int) -> None:
        self._counts = dict(counts)
        self._times = times
        self._sides = sum(counts.values())
        self._total = sum(weight * count for weight, count in counts.items())

    def _recipe(self) -> tuple[Any, ...]:
        return CollectLaw, self._counts, self._times

    @property
    def _degree(self) -> int:
        """The highest j."""
        return self._sides * (self._times - 1)

    def _check_size(self) -> None:
        sums = 1
        for count in self._counts.values():
            sums = min(sums * (count + 1), self._total + 1)
        terms = sums * (self._degree // 2 + 1)
        limits.TERMS.check(terms, _SUBJECT, "round the weights, or choose fewer faces")
        digits = limits.digits_in_power(self._times * max(self._counts), self._degree)
        limits.POLYNOMIAL.check(terms * (digits + self._sides // 4), _SUBJECT)

    @lazy
    def _terms(self) -> list[_Term]:
        self._check_size()
        y, x = fmpq_mpoly_ctx.get(("y", "x"), "lex").gens()

        def factor_of(weight: int) -> fmpq_mpoly:
            short = sum(x**j * fmpq(weight**j, math.factorial(j)) for j in range(self._times))
            return 1 - y**weight * short

        classes = progress(self._counts.items(), "multiplying", len(self._counts))
        powers = (factor_of(weight) ** count for weight, count in classes)
        terms = []
        for (s, j), c in balanced(operator.mul, powers, y**0).terms():
            if s > 0:
                terms.append(_Term(int(s), int(j), -to_mpq(c) * gmpy2.fac(int(j))))
        return terms

    # The tail

    def last(self) -> int | None:
        if self._sides == 1:
            return self._times
        return None

    def sf(self, n: int) -> mpq:
        if n < self._sides * self._times:
            return mpq(1)
        if self._sides == 1:
            return mpq(0)
        digits = limits.check_fraction(self._total, n)
        work = limits.steps(len(self._terms), 300 * digits)
        limits.STEPS.check(work, "the exact fraction", limits.USE_CERTIFIED)
        scaled = mpq(0)
        for s, j, factor in progress(self._terms, "adding", len(self._terms)):
            scaled += factor * gmpy2.comb(n, j) * mpz(self._total - s) ** (n - j)
        return scaled / mpz(self._total) ** n

    @stored_as("ball of a collection's tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        total = arb(self._total)
        binomials = [arb(n).bin(j) for j in range(self._degree + 1)]
        scaled = arb(0)
        for s, j, factor in self._terms:
            if s < self._total:
                scaled += to_ball(factor) * binomials[j] * (total - s) ** fmpz(n - j)
        return scaled / total ** fmpz(n)

    def certified_sf(self, n: int) -> Real:
        if n < self._sides * self._times or self._sides == 1:
            return Real(self.sf(n))
        return computed(CollectLaw._ball_sf, self, n, exact=exact_sf)

    def recurrence(self) -> Recurrence:
        """Each sum s is a rate 1 - s/W, which counts once for each power of n that it has."""
        multiplicities: dict[int, int] = {}
        for s, j, _ in self._terms:
            multiplicities[s] = max(multiplicities.get(s, 0), j + 1)
        order = sum(multiplicities.values())
        limits.ORDER.check(order, "the recurrence")
        denominator = fmpz_poly([1])
        for s, multiplicity in multiplicities.items():
            denominator *= fmpz_poly([1, s - self._total]) ** multiplicity
        head = fmpz_poly([int(self.sf(n) * mpz(self._total) ** n) for n in range(order)])
        numerator = head.mul_low(denominator, order)
        return Recurrence(numerator.coeffs(), denominator.coeffs(), 1, self._total)

    def pgf(self, z: Expression) -> Expression:
        import sympy

        limits.DEGREE.check(len(self._terms), "the generating function")
        total = self._total
        tails = []
        for s, j, factor in self._terms:
            tails.append(to_sympy(factor) * z**j / (total - (total - s) * z) ** (j + 1))
        pgf: Expression = 1 - (1 - z) * total * sympy.Add(*tails)
        if len(self._terms) <= _FACTORED:
            pgf = sympy.factor(pgf)
        return pgf

    # The moments

    @property
    def _is_harmonic(self) -> bool:
        """Whether the die is fair and each face is needed once."""
        return self._times == 1 and len(self._counts) == 1

    def _rising_moment(self, order: int) -> mpq:
        """Return E[T] or E[T (T + 1) / 2], by summing the binomial series of each term."""
        terms = progress(self._terms, "adding", len(self._terms))
        scaled = rational_sum(
            factor * (j + 1) ** (order - 1) / mpz(s) ** (j + order) for s, j, factor in terms
        )
        return scaled * mpz(self._total) ** order

    @lazy
    def _mean(self) -> mpq:
        if self._is_harmonic:
            return self._sides * _harmonic_sum(self._sides, 1)
        return self._rising_moment(1)

    def mean(self) -> mpq:
        return self._mean

    def variance(self) -> mpq:
        if self._is_harmonic:
            return self._sides**2 * _harmonic_sum(self._sides, 2) - self._mean
        return 2 * self._rising_moment(2) - self._mean * (self._mean + 1)

    def certified_mean(self) -> Real | float:
        if not self._is_harmonic:
            return super().certified_mean()
        return self._sides * _harmonic_number(self._sides, 1)

    def certified_variance(self) -> Real | float:
        if not self._is_harmonic:
            return super().certified_variance()
        sides = self._sides
        return sides**2 * _harmonic_number(sides, 2) - sides * _harmonic_number(sides, 1)
