"""Exactly fair draws from any of the usual sources of randomness."""

import random
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Protocol, TypeAlias, TypeVar, cast

from exactdice import limits
from exactdice.arith.inputs import whole
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.errors import DiceError

T = TypeVar("T")


class NumpyGenerator(Protocol):
    """What we ask of numpy.random.Generator."""

    def bytes(self, length: int, /) -> bytes:
        """Return so many random bytes."""


Source: TypeAlias = random.Random | ModuleType | NumpyGenerator | None  # the module is `random`

_SYSTEM = random.SystemRandom()


class _Borrowed(random.Random):
    """Draws whole numbers from another source's bits. `randrange` rejects, and so has no bias."""

    def __init__(self, bits: Callable[[int], int]) -> None:
        self._bits = bits

    def getrandbits(self, count: int) -> int:
        return self._bits(count)


def _numpy_bits(generator: NumpyGenerator, count: int) -> int:
    spare_bits = 8 - count % 8
    return int.from_bytes(generator.bytes(count // 8 + 1)) >> spare_bits


def source_of(rng: Source) -> random.Random:
    """Return the source as a random.Random. The default is the system's."""
    if isinstance(rng, random.Random):
        return rng
    if rng is None:
        return _SYSTEM
    if rng is random:
        return _Borrowed(random.getrandbits)
    numpy_random = sys.modules.get("numpy.random")  # whoever has a Generator has imported that
    if isinstance(rng, getattr(numpy_random, "Generator", ())):
        return _Borrowed(partial(_numpy_bits, cast(NumpyGenerator, rng)))
    raise DiceError(
        f"rng must be a random.Random, the module random or a numpy Generator, got {brief(rng)}"
    )


def drawn(draw: Callable[[random.Random], T], rng: Source, size: object) -> list[T]:
    """Return so many draws."""
    source = source_of(rng)
    count = whole(size, "size")
    limits.SAMPLES.check(count, "the sample")
    return [draw(source) for _ in progress(range(count), "sampling", count)]
