"""Tell how large a size can still be tried in the time that is left.

A call of the user's function is never interrupted, and may take exponential time. So the times so
far are extended as if they grew exponentially, which is safe for polynomial growth too. Floats are
enough here, since they decide only what is tried.
"""

import math
from collections.abc import Callable
from time import monotonic
from typing import TypeVar

from exactdice.proofs.algebra.budget import within

T = TypeVar("T")

_GRACE_SECONDS = 1  # so that the values that took all the time are still looked at
_AMPLE = 30  # times the last call
_NOISE_SECONDS = 1e-4  # shorter times tell nothing about growth


class Clock:
    """The time that a search may take, and the time that a point of each size took."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._began = monotonic()
        self._timings: dict[int, float] = {}

    def record(self, size: int, began: float, points: int) -> None:
        """Note that the work for some points of a size, from 1 on, ran from `began` until now."""
        seconds = max(_NOISE_SECONDS, (monotonic() - began) / max(1, points))
        self._timings[size] = max(seconds, self._timings.get(size, 0))

    def left(self, share: float = 1) -> float:
        """Return the seconds until this share of the time has passed."""
        return self._began + share * self.seconds - monotonic()

    def in_time(self, guessing: Callable[[], list[T]]) -> list[T]:
        """Return some guesses; none if the time runs out while they are looked for."""
        return within(self.left() + _GRACE_SECONDS, guessing) or []

    def reach(self, after: int, seconds: float) -> int:
        """Return the largest size whose points should each take so long, by those up to `after`."""
        sizes = [size for size in self._timings if size <= after]
        if not sizes:
            return after + 1
        last = max(sizes)
        if seconds <= self._timings[last]:
            return 0
        growth = math.log(2) / last  # of the logarithm of the time, for each unit of size
        earlier = max((size for size in sizes if 4 * size <= 3 * last), default=None)
        if earlier is not None:
            factor = self._timings[last] / self._timings[earlier]
            growth = max(growth, math.log(factor) / (last - earlier))
        step = int(math.log(seconds / self._timings[last]) / growth)
        if seconds > _AMPLE * self._timings[last]:  # one slow call must not end the check
            step = max(step, 1 + last // 16)
        return last + step
