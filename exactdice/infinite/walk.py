"""The law of a walk's first passage of one wall."""

import math
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from flint import arb, fmpz_poly
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import fraction
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.arith.types import Exact
from exactdice.infinite.wiener_hopf import Ladder
from exactdice.reals import Real, ball_of, computed, plainest
from exactdice.storing import stored_as
from exactdice.tuning import TUNING
from exactdice.waiting import Law, exact_sf

_SUBJECT, _FEWER = "following the walk", "ask about fewer rolls"
_DUST = 1e-40  # a smaller float mass is dropped
_WORK = limits.Limit(limits.STEPS.most // 5, "steps")  # under a minute


@stored_as("walk law")
class WalkLaw(Law):
    """The steps until `distance` plus their sum is at most 0; given an overshoot in `kept`."""

    def __init__(
        self, steps: Mapping[int, int], distance: int, kept: frozenset[int] | None
    ) -> None:
        self._steps, self.distance, self.kept = dict(steps), distance, kept
        self._down, self._total = max(0, -min(steps)), sum(steps.values())
        limits.ORDER.check(
            max(steps) + self._down, "the walk", "choose steps nearer to one another"
        )
        self._drift = sum(step * weight for step, weight in steps.items())
        self.overshoots = tuple(range(self._down) if kept is None else sorted(kept))
        self.has_long_tail = not self._drift
        self._followed: dict[int, tuple[fmpz_poly, list[mpz]]] = {}
        self._lock = threading.RLock()

    def _recipe(self) -> tuple[Any, ...]:
        return WalkLaw, self._steps, self.distance, self.kept

    def given(self, kept: frozenset[int]) -> "WalkLaw":
        """Return the law under a condition."""
        law = WalkLaw(self._steps, self.distance, kept)
        law._ladder = self._ladder
        return law

    @lazy
    def _ladder(self) -> Ladder:
        return Ladder(self._steps, self.distance)

    @stored_as("ball of a walk's crossing")
    def _ball(self, order: int, kept: Sequence[int], among: Sequence[int] | None, bits: int) -> arb:
        return self._ladder.ball(order, kept, among, bits)

    def _answer(self, order: int, kept: tuple[int, ...], among: tuple[int, ...] | None) -> Exact:
        exact = self._ladder.exact(order, kept, among)
        return computed(WalkLaw._ball, self, order, kept, among) if exact is None else exact

    @lazy
    def _chance(self) -> Exact:
        """The chance of the overshoots that count."""
        if self._drift <= 0 and len(self.overshoots) == self._down:
            return mpq(1)
        return self._answer(0, self.overshoots, None) if self._down else mpq(0)

    @property
    def _condition(self) -> Exact:
        return mpq(1) if self.kept is None else self._chance

    @property
    def _among(self) -> tuple[int, ...] | None:
        return None if self.kept is None else self.overshoots

    def outcome(self, overshoot: int) -> Exact:
        """Return the chance of landing so far past the wall."""
        if len(self.overshoots) == 1 and not self.may_not_end():
            return mpq(1)
        return self._answer(0, (overshoot,), self._among)

    def may_not_end(self) -> bool:
        return self._drift > 0 and self.kept is None

    def never(self) -> Exact:
        return 1 - self._chance if self.may_not_end() else mpq(0)

    def last(self) -> int | None:
        return None if self._down else 0

    def mean(self) -> Exact:
        return self._answer(1, self.overshoots, self._among) if self._drift else math.inf

    def variance(self) -> Exact:
        return self._answer(2, self.overshoots, self._among) if self._drift else math.inf

    def earliest(self, p: mpq) -> int:
        return -(-self.distance // self._down)

    def _arrivals(self, n: int, bits: int) -> list[mpz]:
        """Return what has landed within 0 to n rolls: times W**n, or rounded down to so many bits.

        Coefficient k of the polynomial is the mass at the distance k + 1.
        """
        down, span = self._down, max(self._steps) + self._down
        width = self.distance + (span * min(n, math.isqrt(n * bits)) if bits else span * n // 2)
        digits = bits // 3 if bits else limits.digits_in_power(self._total, n) // 2
        advice = _FEWER if bits else limits.USE_CERTIFIED
        _WORK.check(limits.steps(n * width * span // 6, 2 * digits), _SUBJECT, advice)
        limits.POLYNOMIAL.check(width * (digits + 20), _SUBJECT, advice)
        roll = fmpz_poly([self._steps.get(step - down, 0) for step in range(span + 1)])
        with self._lock:
            start = fmpz_poly([1 << bits]).left_shift(self.distance - 1), [mpz(0)]
            masses, landed = self._followed.pop(bits, start)
            for _ in progress(range(len(landed), n + 1), "walking", n):
                masses = masses * roll // self._total if bits else masses * roll
                arrived = sum(int(masses[down - 1 - k]) for k in self.overshoots)
                landed.append((landed[-1] if bits else landed[-1] * self._total) + arrived)
                masses = masses.right_shift(down)
            self._followed[bits] = masses, landed
        return landed

    def _is_early(self, n: int) -> bool:
        return n * self._down < self.distance

    def sf(self, n: int) -> Exact:
        if self._is_early(n):
            return mpq(1)
        reached = mpq(self._arrivals(n, 0)[n], mpz(self._total) ** n)
        if isinstance(self._condition, Real):
            return plainest(1 - Real(reached) / self._condition)
        return 1 - reached / self._condition

    def pmf(self, n: int) -> Exact:
        chance = super().pmf(n) if self._can_end_at(n) else mpq(0)
        return plainest(chance) if isinstance(chance, Real) else chance

    def _can_end_at(self, n: int) -> bool:
        period = math.gcd(*(step + self._down for step in self._steps))
        ends = (n * self._down - self.distance - k for k in self.overshoots)
        return any(end >= 0 and end % period == 0 for end in ends)

    @stored_as("ball of a walk's tail")
    def _ball_sf(self, n: int, bits: int) -> arb:
        """On each roll, each place loses less than one unit."""
        bits = max(192, 1 << (bits - 1).bit_length())
        lost = n * (self.distance + (n + 1) * (max(self._steps) + self._down))
        reached = arb(int(self._arrivals(n, bits)[n]), lost) * arb((1, -bits))
        return 1 - reached / ball_of(Real(self._condition), bits)

    def certified_sf(self, n: int) -> Real:
        if n <= TUNING.exact_walk_rolls or self._is_early(n):
            return Real(self.sf(n))
        exact = None if isinstance(self._condition, Real) else exact_sf
        return computed(WalkLaw._ball_sf, self, n, exact=exact)

    def certified_pmf(self, n: int) -> Real:
        return super().certified_pmf(n) if self._can_end_at(n) else Real(0)

    def search(self, p: mpq) -> int:
        first = self.earliest(p)
        if (
            first <= TUNING.exact_walk_rolls
            and self.certified_sf(min(TUNING.exact_walk_rolls, first + 100)) <= 1 - p
        ):
            return self._search_from(first, p)
        n, is_sure = self._bracket(p)
        return n if is_sure else self._search_from(max(first, n), p)

    def _bracket(self, p: mpq) -> tuple[int, bool]:
        """Return a roll before which cdf < p, and whether it surely is the quantile, by floats.

        They are not negative, so each roll adds a relative error of at most (span + 8) * 2**-51,
        while the sum of those is small. That needs numpy's direct convolution, and no FFT.
        `dropped` bounds the dust, and all that underflows.
        """
        import numpy as np

        down, span = self._down, max(self._steps) + self._down
        rolls = TUNING.walk_block
        goal, rest = float(p * Real(self._condition)), float(fraction(1 - p))
        by_rest = self.kept is None and rest < 0.5
        roll = np.array([self._steps.get(step - down, 0) / self._total for step in range(span + 1)])
        spread = mpq(sum(w * step**2 for step, w in self._steps.items()), self._total)
        likely = (
            self.distance * self._total // abs(self._drift)
            if self._drift
            else int(self.distance**2 / spread / 2 / mpq(max(rest, 1e-20)) ** 2)
        )
        cost = 600 * span * span  # of one block, for each root of the rolls so far
        if abs(self._drift) * self.distance >= self._total or not self._drift:
            limits.ARRAY_STEPS.check(
                likely * (10**4 + math.isqrt(likely) * cost // 60),
                _SUBJECT,
                "ask for a lower quantile",
            )
        block = np.ones(1)
        for _ in range(rolls):
            block = np.convolve(block, roll)
        masses, low, landed, dropped, work = np.ones(1), self.distance, 0.0, 1e-200, 0
        for n in progress(range(0, 2**62, rolls), "walking"):
            slack, playing = (n + 2 * rolls) * (span + 8) * 2.0**-51, masses.sum()
            if slack > 2**-4:
                return n + 1, False
            cut = max(0, rolls * down + 1 - low)  # only the masses before it can land in the block
            near = np.concatenate([np.zeros(low - 1 if cut else 0), masses[:cut]])
            arrivals = np.zeros(rolls)
            for k in range(rolls if cut else 0):
                near = np.convolve(near, roll)
                arrivals[k], near = sum(near[down - 1 - j] for j in self.overshoots), near[down:]
            sums = np.cumsum(arrivals)
            gaps = rest - (playing - sums) if by_rest else landed + sums - goal
            error = slack * (playing + rest if by_rest else landed + sums[-1] + goal) + dropped
            if gaps[-1] >= -error:
                k = int(np.argmax(gaps >= -error))
                return n + k + 1, bool(gaps[k] > error)
            far = np.convolve(masses[cut:], block) if len(masses) > cut else np.zeros(0)
            low = 1 if cut else low - rolls * down
            masses, landed = np.zeros(max(len(near), len(far))), landed + sums[-1]
            masses[: len(near)] += near
            masses[: len(far)] += far
            if not len(heavy := np.flatnonzero(masses > _DUST)):
                return n + rolls + 1, False
            dropped += 2 * _DUST * len(masses)
            masses, low = masses[heavy[0] : heavy[-1] + 1], low + int(heavy[0])
            work += len(masses) * len(block) // 2 + rolls * (cut * span + 4000)
            limits.ARRAY_STEPS.check(2 * work, _SUBJECT, "ask for a lower quantile")
        raise AssertionError("the limit comes first")
