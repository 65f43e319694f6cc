"""The first-passage time of a random walk: the steps until it is at 0 or below.

The drift is the mean step. With a drift towards the wall, the walk surely crosses it. With none it
does so too, but its mean time is infinite. With a drift away, it may never cross. `wiener_hopf`
gives that chance, the chance of each overshoot, and the moments.

The tail comes from following the walk. The masses in play are the coefficients of a polynomial. A
roll multiplies it by the die's, and what has crossed is then cut off. For a ball, each coefficient
is rounded down to a fixed point, so that the numbers stay short.
"""

import math
import threading
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import arb, fmpz_poly
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import cached_precision
from exactdice.arith.progress import progress
from exactdice.infinite.float_quantile import bracket
from exactdice.infinite.wiener_hopf import CHANCE, MEAN, VARIANCE, WienerHopf
from exactdice.reals import Real, ball_of, computed, plainest
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting import Chance, Law, Moment, exact_sf

_SUBJECT = "following the walk"
_WORK = limits.Limit(limits.STEPS.most // 5, "steps")  # under a minute
_EXACT = 0  # in place of a number of bits
_FEWEST_BITS = 192


@stored_as("walk law")
class WalkLaw(Law):
    """The steps until `distance` plus their sum is at most 0; given an overshoot in `kept`.

    steps[k] is the weight of the step k.
    """

    def __init__(
        self, steps: Mapping[int, int], distance: int, kept: frozenset[int] | None
    ) -> None:
        self._steps = dict(steps)
        self.distance = distance
        self.kept = kept
        self._down = max(0, -min(steps))  # the longest step towards the wall
        self._span = max(steps) + self._down
        limits.ORDER.check(self._span, "the walk", "choose steps nearer to one another")
        self._total = sum(steps.values())
        self._drift = sum(step * weight for step, weight in steps.items())
        self.has_long_tail = self._drift == 0
        if kept is None:
            self.overshoots = tuple(range(self._down))
        else:
            self.overshoots = tuple(sorted(kept))
        self._followed: dict[int, tuple[fmpz_poly, list[mpz]]] = {}  # by the bits
        self._lock = threading.RLock()

    def _recipe(self) -> tuple[Any, ...]:
        return WalkLaw, self._steps, self.distance, self.kept

    def given(self, kept: frozenset[int]) -> "WalkLaw":
        """Return the law under a condition. It shares the factorization."""
        law = WalkLaw(self._steps, self.distance, kept)
        law._wiener_hopf = self._wiener_hopf
        return law

    # Whether and where it crosses, and the moments

    @lazy
    def _wiener_hopf(self) -> WienerHopf:
        return WienerHopf(self._steps, self.distance)

    @stored_as("ball of a walk's crossing")
    def _ball(self, order: int, kept: Sequence[int], among: Sequence[int] | None, bits: int) -> arb:
        return self._wiener_hopf.ball(order, kept, among, bits)

    def _answer(
        self, order: int, kept: tuple[int, ...], among: tuple[int, ...] | None
    ) -> Fraction | Real:
        exact = self._wiener_hopf.exact(order, kept, among)
        if exact is None:
            return computed(WalkLaw._ball, self, order, kept, among)
        return exact

    @lazy
    def _crossing_chance(self) -> mpq | Fraction | Real:
        """The chance of the overshoots that count, without the condition."""
        if self._drift <= 0 and len(self.overshoots) == self._down:
            return mpq(1)
        if self._down == 0:
            return mpq(0)
        return self._answer(CHANCE, self.overshoots, None)

    @property
    def _condition_chance(self) -> mpq | Fraction | Real:
        if self.kept is None:
            return mpq(1)
        return self._crossing_chance

    @property
    def _condition(self) -> tuple[int, ...] | None:
        if self.kept is None:
            return None
        return self.overshoots

    def overshoot_chance(self, overshoot: int) -> mpq | Fraction | Real:
        """Return the chance of landing so far past the wall."""
        if len(self.overshoots) == 1 and not self.may_not_end():
            return mpq(1)
        return self._answer(CHANCE, (overshoot,), self._condition)

    def may_not_end(self) -> bool:
        return self._drift > 0 and self.kept is None

    def never(self) -> Chance:
        if self.may_not_end():
            return 1 - self._crossing_chance
        return mpq(0)

    def last(self) -> int | None:
        if self._down == 0:  # it cannot cross at all
            return 0
        return None

    def mean(self) -> Moment:
        if self._drift == 0:
            return math.inf
        return self._answer(MEAN, self.overshoots, self._condition)

    def variance(self) -> Moment:
        if self._drift == 0:
            return math.inf
        return self._answer(VARIANCE, self.overshoots, self._condition)

    # When it crosses

    def _check_work(self, n: int, bits: int) -> None:
        if bits == _EXACT:
            width = self.distance + self._span * n // 2
            digits = limits.digits_in_power(self._total, n) // 2
            advice = limits.USE_CERTIFIED
        else:  # far from the middle, the masses are rounded to 0
            width = self.distance + self._span * min(n, math.isqrt(n * bits))
            digits = bits // 3
            advice = "ask about fewer rolls"
        _WORK.check(limits.steps(n * width * self._span // 6, 2 * digits), _SUBJECT, advice)
        limits.POLYNOMIAL.check(width * (digits + 20), _SUBJECT, advice)

    def _crossed(self, n: int, bits: int) -> mpz:
        """Return the mass that has crossed within n rolls: times W**n, or else times 2**bits.

        Coefficient k of `masses` is the mass at the distance k + 1.
        """
        self._check_work(n, bits)
        down = self._down
        roll = fmpz_poly([self._steps.get(k - down, 0) for k in range(self._span + 1)])
        with self._lock:
            start = fmpz_poly([1 << bits]).left_shift(self.distance - 1)
            # It is taken out while it changes, so that an interrupt leaves nothing half done.
            masses, crossed = self._followed.pop(bits, (start, [mpz(0)]))
            for _ in progress(range(len(crossed), n + 1), "walking", n):
                masses = masses * roll
                earlier = crossed[-1]
                if bits == _EXACT:
                    earlier *= self._total
                else:
                    masses = masses // self._total
                crossed.append(earlier + sum(int(masses[down - 1 - k]) for k in self.overshoots))
                masses = masses.right_shift(down)
            self._followed[bits] = masses, crossed
        return crossed[n]

    def _is_too_early(self, n: int) -> bool:
        return n * self._down < self.distance

    def _can_end_at(self, n: int) -> bool:
        """Tell whether n steps can add up to a way across. They may be periodic."""
        period = math.gcd(*(step + self._down for step in self._steps))
        for overshoot in self.overshoots:
            spare = n * self._down - self.distance - overshoot
            if spare >= 0 and spare % period == 0:
                return True
        return False

    def sf(self, n: int) -> Chance:
        if self._is_too_early(n):
            return mpq(1)
        crossed = mpq(self._crossed(n, _EXACT), mpz(self._total) ** n)
        condition_chance = self._condition_chance
        if isinstance(condition_chance, Real):
            return plainest(1 - Real(crossed) / condition_chance)
        return 1 - crossed / condition_chance

    def pmf(self, n: int) -> Chance:
        if not self._can_end_at(n):
            return mpq(0)
        chance = super().pmf(n)
        if isinstance(chance, Real):
            return plainest(chance)
        return chance

    @stored_as("ball of a walk's tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        """On each roll, the rounding takes less than one unit from each place."""
        bits = cached_precision(bits, _FEWEST_BITS)
        lost = n * (self.distance + (n + 1) * self._span)
        crossed = arb(int(self._crossed(n, bits)), lost) * arb((1, -bits))
        return 1 - crossed / ball_of(Real(self._condition_chance), bits)

    def certified_sf(self, n: int) -> Real:
        if n <= TUNING.exact_walk_rolls or self._is_too_early(n):
            return Real(self.sf(n))
        if isinstance(self._condition_chance, Real):
            return computed(WalkLaw._ball_sf, self, n)
        return computed(WalkLaw._ball_sf, self, n, exact=exact_sf)

    def certified_pmf(self, n: int) -> Real:
        if not self._can_end_at(n):
            return Real(0)
        return super().certified_pmf(n)

    def earliest(self, p: mpq) -> int:
        return int(math.ceil(mpq(self.distance, self._down)))

    def search(self, p: mpq) -> int:
        """Bisect on exact tails if the quantile is near. Else floats say where it is."""
        first = self.earliest(p)
        near = min(TUNING.exact_walk_rolls, first + 100)
        if first <= near and self.certified_sf(near) <= 1 - p:
            return self._search_from(first, p)
        goal = p * Real(self._condition_chance)
        n, is_sure = bracket(self._steps, self.distance, self._condition, goal, 1 - p)
        if is_sure:
            return n
        return self._search_from(max(first, n), p)
