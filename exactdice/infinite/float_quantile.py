"""Where the quantile of a walk's first passage lies, by floats with a proved error bound.

The walk is followed in blocks of rolls. Mass that is too far to cross within a block takes the
whole block in one convolution. Only the mass near the wall goes roll by roll.

No float is negative, so nothing cancels, and each roll adds a relative error of at most
(span + 8) * 2**-51, while the sum of those is small. That needs numpy's direct convolution, and no
FFT. Tiny masses at the edges are dropped, and a bound on them joins the error.

A roll is the quantile for sure if the cdf has passed p by more than the error there, and is short
of it by more than the error on every roll before. Otherwise the caller goes on exactly.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import fraction
from exactdice.arith.progress import progress
from exactdice.reals import Real
from exactdice.tuning import TUNING

if TYPE_CHECKING:
    import numpy

FloatMasses: TypeAlias = "numpy.typing.NDArray[numpy.float64]"

_SUBJECT = "following the walk"
_ADVICE = "ask for a lower quantile"
_DUST = 1e-40  # a smaller mass at an edge is dropped
_UNDERFLOW = 1e-200  # it bounds all that is lost below the smallest float
_LARGEST_SLACK = 2**-4  # the error bound holds while it is below this


def bracket(
    steps: Mapping[int, int], distance: int, kept: Sequence[int] | None, goal: Real, rest: mpq
) -> tuple[int, bool]:
    """Return a roll before which cdf < p, and whether it surely is the quantile.

    Only the overshoots in `kept` count, unless that is None. The quantile is the first roll by
    which a mass of `goal` has crossed so. `rest` is 1 - p.
    """
    import numpy as np

    float_goal = float(goal)
    float_rest = float(fraction(rest))
    _refuse_far_quantile(steps, distance, float_rest)
    walk = _FloatWalk(steps, distance, kept)
    # Near p = 1, what is still in play has a smaller error than what has crossed.
    is_by_rest = kept is None and float_rest < 0.5
    crossed = 0.0
    for done in progress(itertools.count(0, walk.rolls), "walking"):
        slack = (done + 2 * walk.rolls) * (walk.span + 8) * 2.0**-51
        if slack > _LARGEST_SLACK:
            return done + 1, False
        playing = walk.masses.sum()
        near, arrivals = walk.roll_near_masses()
        arrived = np.cumsum(arrivals)
        if is_by_rest:
            excesses = float_rest - (playing - arrived)
            error = slack * (playing + float_rest) + walk.dropped
        else:
            excesses = crossed + arrived - float_goal
            error = slack * (crossed + arrived[-1] + float_goal) + walk.dropped
        if excesses[-1] >= -error:
            first = int(np.argmax(excesses >= -error))
            return done + first + 1, bool(excesses[first] > error)
        crossed += arrived[-1]
        if not walk.finish_block(near):
            return done + walk.rolls + 1, False
    raise AssertionError("the limit comes first")


def _refuse_far_quantile(steps: Mapping[int, int], distance: int, rest: float) -> None:
    """Refuse at once where the drift, or without one the diffusion, shows that it is too far."""
    total = sum(steps.values())
    drift = abs(sum(step * weight for step, weight in steps.items()))
    if drift == 0:
        variance = mpq(sum(step**2 * weight for step, weight in steps.items()), total)
        rolls = int(distance**2 / variance / 2 / mpq(max(rest, 1e-20)) ** 2)
    elif drift * distance >= total:
        rolls = distance * total // drift
    else:  # the drift is too weak to tell
        return
    span = max(steps) - min(steps)
    steps_of_a_roll = 10**4 + math.isqrt(rolls) * 10 * span**2
    limits.ARRAY_STEPS.check(rolls * steps_of_a_roll, _SUBJECT, _ADVICE)


class _FloatWalk:
    """masses[k] is the chance that the walk is still in play, at the distance nearest + k."""

    def __init__(self, steps: Mapping[int, int], distance: int, kept: Sequence[int] | None) -> None:
        import numpy as np

        self._down = -min(steps)
        self.span = max(steps) + self._down
        self._overshoots: Sequence[int] = range(self._down)
        if kept is not None:
            self._overshoots = kept
        total = sum(steps.values())
        self._roll = np.array([steps.get(k - self._down, 0) / total for k in range(self.span + 1)])
        self.rolls = TUNING.walk_block
        self._block: FloatMasses = np.ones(1)
        for _ in range(self.rolls):
            self._block = np.convolve(self._block, self._roll)
        self.masses: FloatMasses = np.ones(1)
        self._nearest = distance
        self.dropped = _UNDERFLOW
        self._work = 0

    @property
    def _near_count(self) -> int:
        """How many of the first places can reach the wall within a block."""
        return max(0, self.rolls * self._down + 1 - self._nearest)

    def roll_near_masses(self) -> tuple[FloatMasses, FloatMasses]:
        """Return those masses after a block, from the distance 1 on, and what crosses each roll."""
        import numpy as np

        arrivals = np.zeros(self.rolls)
        if self._near_count == 0:
            return np.zeros(0), arrivals
        down = self._down
        near = np.concatenate([np.zeros(self._nearest - 1), self.masses[: self._near_count]])
        for k in range(self.rolls):
            near = np.convolve(near, self._roll)
            arrivals[k] = sum(near[down - 1 - overshoot] for overshoot in self._overshoots)
            near = near[down:]
        return near, arrivals

    def finish_block(self, near: FloatMasses) -> bool:
        """Move the far masses too, join both, and drop the dust. Tell whether any mass is left."""
        import numpy as np

        near_count = self._near_count
        far: FloatMasses = np.zeros(0)
        if len(self.masses) > near_count:
            far = np.convolve(self.masses[near_count:], self._block)
        nearest = max(1, self._nearest - self.rolls * self._down)  # both start there
        masses = np.zeros(max(len(near), len(far)))
        masses[: len(near)] += near
        masses[: len(far)] += far
        heavy = np.flatnonzero(masses > _DUST)
        if len(heavy) == 0:
            return False
        self.dropped += 2 * _DUST * len(masses)
        self.masses = masses[heavy[0] : heavy[-1] + 1]
        self._nearest = nearest + int(heavy[0])
        self._work += len(self.masses) * len(self._block) // 2
        self._work += self.rolls * (near_count * self.span + 4000)
        limits.ARRAY_STEPS.check(2 * self._work, _SUBJECT, _ADVICE)
        return True
