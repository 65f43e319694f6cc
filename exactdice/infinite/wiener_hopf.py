"""Whether, where and when a walk crosses its wall, by Wiener–Hopf factorization.

Let the steps go from -a to b. Let N(z) be the sum of weight * z**(step + a), and W the total
weight. If z is a root of W z**a - s N(z), then s**n * z**(the place after n rolls) is a martingale.
For s just below 1, there are a such roots inside the unit disc, by Rouché's theorem. At s = 1, take
their limits. They make a monic factor F, so that W z**a - s N(z) = F G.

Stop the martingale at the wall. From the distance x, the mean of s**T over the plays that land k
past the wall is then

    coefficient a - 1 - k of z**(x + a - 1) modulo F.

At s = 1 that is the chance of the overshoot k. The next two terms in s - 1 give the moments of T,
and Hensel lifting finds those terms of F from F at s = 1.

The coefficients of F are found exactly in a number field, or as balls where its degree is too high.
"""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction

from flint import acb, acb_poly, arb, fmpq_poly, fmpz_poly

from exactdice import limits
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import cached_precision, precision
from exactdice.arith.sums import power
from exactdice.infinite.number_field import (
    Algebraic,
    ExactFactor,
    inner_factor,
    rational_one,
    split_roots,
)
from exactdice.infinite.polynomials import K, divided, inverse, minus, remainder, times
from exactdice.reals import Real, plainest, value_at
from exactdice.tuning import TUNING

# What is asked. Pickles hold these numbers.
CHANCE = 0
MEAN = 1
VARIANCE = 2

_LONGEST_BITS = 3_000_000  # of one number of the field


class WienerHopf:
    """The crossing of a walk whose steps go both ways and have no common factor.

    Its questions are about the overshoots in `kept`, given one in `among` unless that is None.
    """

    def __init__(self, steps: Mapping[int, int], distance: int) -> None:
        self._down = -min(steps)
        self._distance = distance
        limits.ORDER.check(
            max(steps) + self._down, "the walk", "choose steps that are nearer to one another"
        )
        self._roll = [steps.get(step, 0) for step in range(-self._down, max(steps) + 1)]  # N
        total = fmpz_poly([sum(self._roll)])
        self._kernel = total.left_shift(self._down) - fmpz_poly(self._roll)  # F G at s = 1
        # 1 is always a root. It belongs to F unless the walk drifts away.
        self._has_root_one = sum(step * weight for step, weight in steps.items()) <= 0
        self._exact_terms: dict[bool, list[list[Algebraic]]] = {}
        self._ball_terms: dict[tuple[int, bool], list[list[arb]]] = {}

    def exact(
        self, order: int, kept: Sequence[int], among: Sequence[int] | None
    ) -> Fraction | Real | None:
        """Return the CHANCE, MEAN or VARIANCE, or None if the number field is out of reach."""
        factor = self._exact_factor
        if factor is None:
            return None
        has_moments = order != CHANCE
        if has_moments not in self._exact_terms:
            self._exact_terms[has_moments] = self._terms(factor.coefficients, has_moments)
        answer = _answer(self._exact_terms[has_moments], order, kept, among)
        return plainest(value_at(answer.value, factor.root))

    def ball(self, order: int, kept: Sequence[int], among: Sequence[int] | None, bits: int) -> arb:
        """Return a ball around the same."""
        bits = cached_precision(bits + self._distance.bit_length() + 1)
        has_moments = order != CHANCE
        key = bits, has_moments
        with precision(bits):
            if key not in self._ball_terms:
                self._ball_terms[key] = self._terms(self._ball_factor(bits), has_moments)
            return _answer(self._ball_terms[key], order, kept, among)

    # F at s = 1

    @lazy
    def _irreducible_factors(self) -> list[tuple[fmpz_poly, int]]:
        """All but z - 1. No other root is on the circle, since the steps are coprime."""
        _, factors = self._kernel.factor()
        return [(factor, multiplicity) for factor, multiplicity in factors if factor(1) != 0]

    def _ball_factor(self, bits: int) -> list[arb]:
        work = limits.steps(50 * self._down**3, bits)
        limits.STEPS.check(work, "the walk", "ask for fewer digits")
        roots = []
        for factor, multiplicity in self._irreducible_factors:
            inside, _ = split_roots(factor, bits)
            roots += inside * multiplicity
        if self._has_root_one:
            roots.append(acb(1))
        return [coefficient.real for coefficient in acb_poly.from_roots(roots).coeffs()]

    @lazy
    def _exact_factor(self) -> ExactFactor | None:
        """F, if its field is small enough."""
        z_minus_one = fmpq_poly([-1, 1])
        rational = fmpq_poly([1])  # the factors whose roots are all inside
        if self._has_root_one:
            rational = z_minus_one
        mixed = fmpz_poly([1])  # those with roots on both sides
        for factor, multiplicity in self._irreducible_factors:
            inside, outside = split_roots(factor, 64)
            if inside and outside:
                mixed *= factor**multiplicity
            elif inside:
                monic = fmpq_poly(factor) / factor.leading_coefficient()
                rational = rational * monic**multiplicity

        field_degree = math.comb(mixed.degree(), self._down - rational.degree())
        height = mixed.height_bits() + rational.numer().height_bits() - 1
        is_long = field_degree * self._distance * height > _LONGEST_BITS
        has_short_powers = field_degree == 1 and rational == z_minus_one
        if field_degree > TUNING.field_degree or (is_long and not has_short_powers):
            return None
        if mixed.gcd(mixed.derivative()).degree() > 0:  # the resolvent needs distinct roots
            return None

        if field_degree == 1:
            inner, root = rational_one()
        else:
            inner, root = inner_factor(mixed)
        one = inner[-1]
        return ExactFactor(times(inner, [one * c for c in rational.coeffs()]), root)

    # The series in s - 1

    def _terms(self, f: list[K], has_moments: bool) -> list[list[K]]:
        """Return, by overshoot, the chances; and the sums of T and T (T - 1) / 2 over the plays."""
        modulus = f
        if has_moments:
            modulus = times(times(f, f), f)

        def product(left: list[K], right: list[K]) -> list[K]:
            return remainder(times(left, right), modulus)

        one = f[-1]
        z = remainder([one * 0, one], modulus)
        far = power(product, z, self._distance + self._down - 1)
        terms = [far]
        if has_moments:
            terms = self._lifted_terms(f, far)
        return [term[::-1] for term in terms]

    def _lifted_terms(self, f: list[K], far: list[K]) -> list[list[K]]:
        """Return three terms of `far` modulo F, where F = f - (s - 1) f1 + (s - 1)**2 f2 + ...

        G is g + (s - 1) g1 + ..., and comparing the terms of F G gives f1, g1 and f2 in turn.
        """
        one = f[-1]
        roll = [one * weight for weight in self._roll]
        g, _ = divided([one * c for c in self._kernel.coeffs()], f)
        g_inverse = inverse(g, f)
        f1 = remainder(times(roll, g_inverse), f)
        g1, _ = divided(minus(times(f1, g), roll), f)
        f2 = remainder(times(times(f1, g1), g_inverse), f)

        quotient, constant_term = divided(far, f)
        next_quotient, linear_term = divided(times(f1, quotient), f)
        square_term = remainder(minus(times(f1, next_quotient), times(f2, quotient)), f)
        return [constant_term, linear_term, square_term]


def _answer(
    terms: list[list[K]], order: int, kept: Sequence[int], among: Sequence[int] | None
) -> K:
    sums = [_sum_over(term, kept) for term in terms]
    if among is not None:
        condition_chance = _sum_over(terms[CHANCE], among)
        sums = [total / condition_chance for total in sums]
    if order == VARIANCE:
        _, mean, mean_pairs = sums
        return mean_pairs * 2 + mean - mean * mean
    return sums[order]


def _sum_over(term: list[K], overshoots: Sequence[int]) -> K:
    total = term[0] * 0
    for overshoot in overshoots:
        total = total + term[overshoot]
    return total
