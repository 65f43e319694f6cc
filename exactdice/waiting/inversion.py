"""Exactly fair samples of a wait, by inversion: the quantile at a uniform number from 0 to 1.

That number is drawn 64 bits at a time, until all numbers that begin so have the same quantile.
A quantile is slow beside a draw, so the stretch that leads to each value is kept.
"""

import bisect
import math
import random
from operator import attrgetter
from typing import NamedTuple

from gmpy2 import mpq

from exactdice.errors import DiceError
from exactdice.waiting.law import Law, Quantile, as_point

_BITS = 64
_DRAWS = 20  # after so many, a fair source has all but surely picked a value
_KEPT = 100_000  # stretches


class _Stretch(NamedTuple):
    """The first 64 bits, from `start` to before `stop`, that surely give a value."""

    start: int
    stop: int
    value: Quantile


_START = attrgetter("start")


class Sampler:
    """Draws from one law."""

    def __init__(self, law: Law) -> None:
        law.check_numeric()
        self._law = law
        self._stretches: list[_Stretch] = []

    def draw(self, rng: random.Random) -> Quantile:
        """Return a random value, which is math.inf if the wait does not end."""
        bits = rng.getrandbits(_BITS)
        place = bisect.bisect_right(self._stretches, bits, key=_START)
        if place > 0:
            stretch = self._stretches[place - 1]
            if stretch.start <= bits < stretch.stop:
                return stretch.value
        value = self._inverted(bits, rng)
        if len(self._stretches) < _KEPT:
            bisect.insort(self._stretches, self._stretch_of(value, bits), key=_START)
        return value

    def _inverted(self, bits: int, rng: random.Random) -> Quantile:
        scale = 2**_BITS
        for _ in range(_DRAWS):
            if 0 < bits < scale - 1:
                value = self._law.quantile(mpq(bits, scale))
                if value == math.inf or self._is_reached(value, mpq(bits + 1, scale)):
                    return value
            bits = bits << _BITS | rng.getrandbits(_BITS)
            scale <<= _BITS
        raise DiceError(f"rng is not random: {_BITS * _DRAWS:,} of its bits did not pick a value")

    def _is_reached(self, value: Quantile, p: mpq) -> bool:
        return self._law.certified_sf(as_point(value)) <= 1 - p

    def _stretch_of(self, value: Quantile, bits: int) -> _Stretch:
        """Return the stretch of a value that these bits gave, rounded inwards."""
        scale = 2**_BITS
        if value == math.inf:
            return _Stretch(bits + 1, scale, value)  # the quantile does not fall
        tail = self._law.certified_sf(as_point(value))
        _, start = (1 - tail - self._law.certified_pmf(as_point(value))).enclose(_BITS)
        stop, _ = (1 - tail).enclose(_BITS)
        return _Stretch(math.ceil(start * scale), math.floor(stop * scale), value)
