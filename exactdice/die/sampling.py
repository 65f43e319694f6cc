"""Exactly fair draws from any of the usual sources of randomness."""

import random
import sys
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

from exactdice import limits
from exactdice.arith.inputs import whole
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.errors import DiceError

T = TypeVar("T")

Source: TypeAlias = Any  # a random.Random, the module random, or a numpy Generator

_SYSTEM = random.SystemRandom()


class _Borrowed(random.Random):
    """Draws whole numbers from another source's bits. `randrange` rejects, and so has no bias."""

    def __init__(self, bits: Callable[[int], int]) -> None:
        self._bits = bits

    def getrandbits(self, count: int) -> int:
        return self._bits(count)


def source_of(rng: Source) -> random.Random:
    """Return the source as a random.Random. The default is the system's."""
    if isinstance(rng, random.Random):
        return rng
    if rng is None:
        return _SYSTEM
    if rng is random:
        return _Borrowed(random.getrandbits)
    if isinstance(rng, getattr(sys.modules.get("numpy.random"), "Generator", ())):
        return _Borrowed(lambda k: int.from_bytes(cast(Any, rng).bytes(k // 8 + 1)) >> 8 - k % 8)
    raise DiceError(
        f"rng must be a random.Random, the module random or a numpy Generator, got {brief(rng)}"
    )


def drawn(draw: Callable[[random.Random], T], rng: Source, size: object) -> list[T]:
    """Return so many draws."""
    source, count = source_of(rng), whole(size, "size")
    limits.SAMPLES.check(count, "the sample")
    return [draw(source) for _ in progress(range(count), "sampling", count)]
