"""Arrays of long integers that are added, multiplied by small numbers, and compared.

The first axis of such an array has the limbs of a number, lowest first:

    x = sum of limbs[k] * 2**(k * width).

Sums and multiples go limb by limb, as numpy's own `+` and `*`. The limbs need not be in range, so
the carries can wait until they would outgrow int64. A number may also be a single limb of Python's
own, which is quicker for a few numbers, or for very long ones.
"""

from collections.abc import Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from gmpy2 import mpz
from numpy.typing import NDArray

from exactdice.arith.types import Integer
from exactdice.linalg.arrays import from_limbs

LongArray: TypeAlias = NDArray[Any]

_USABLE_BITS = 61  # of int64: one more is for a difference, one for its carry, and one is the sign
_LEAST_WIDTH = 16


class LongIntegers(Protocol):
    """A way to hold long integers in arrays."""

    def array_of(self, numbers: Sequence[Integer]) -> LongArray:
        """Return the array of some numbers."""

    def numbers_in(self, values: LongArray) -> list[mpz]:
        """Return the numbers of an array with one axis beside the limbs."""

    def carried(self, values: LongArray) -> LongArray:
        """Return the same numbers, ready to grow again."""

    def raise_to(self, values: LongArray, others: LongArray) -> None:
        """Make each value the greater of itself and the other. The others are spoilt."""


class Objects:
    """Each number is one limb of any length."""

    def array_of(self, numbers: Sequence[Integer]) -> LongArray:
        """Return the array of some numbers."""
        return np.fromiter(numbers, object, len(numbers)).reshape(1, -1)

    def numbers_in(self, values: LongArray) -> list[mpz]:
        """Return the numbers of an array with one axis beside the limbs."""
        return list(values[0])

    def carried(self, values: LongArray) -> LongArray:
        """Return the values, which never outgrow their limb."""
        return values

    def raise_to(self, values: LongArray, others: LongArray) -> None:
        """Make each value the greater of itself and the other."""
        np.maximum(values, others, out=values)


class Limbs:
    """Limbs of int64. Between two carries, none may grow by more than the factor `growth`.

    After a carry, no limb is larger than 2**width in size. So none ever reaches 2**61.
    """

    def __init__(self, growth: int) -> None:
        if not self.can_grow_by(growth):
            raise OverflowError("limbs of int64 cannot grow by so much")
        self._width = (_USABLE_BITS - growth.bit_length()) // 8 * 8  # in whole bytes

    @staticmethod
    def can_grow_by(growth: int) -> bool:
        """Tell whether int64 has room for this growth, beside a limb of a useful width."""
        return growth.bit_length() + _LEAST_WIDTH <= _USABLE_BITS

    def array_of(self, numbers: Sequence[Integer]) -> LongArray:
        """Return the array of some numbers."""
        count = max(max(numbers), -min(numbers)).bit_length() // self._width + 1
        stride = self._width // 8
        data = b"".join(
            [int(number).to_bytes(count * stride, "little", signed=True) for number in numbers]
        )
        by_limb = np.frombuffer(data, np.uint8).reshape(len(numbers), count, stride)
        padded = np.zeros((count, len(numbers), 8), np.uint8)
        padded[:, :, :stride] = by_limb.transpose(1, 0, 2)
        limbs = padded.view("<i8")[:, :, 0].astype(np.int64)
        is_negative = limbs[-1] >> (self._width - 1)
        limbs[-1] -= is_negative << self._width  # in two's complement, the top limb has the sign
        return limbs

    def numbers_in(self, values: LongArray) -> list[mpz]:
        """Return the numbers of an array with one axis beside the limbs."""
        return from_limbs(list(values[::-1]), self._width)

    def carried(self, values: LongArray) -> LongArray:
        """Return the same numbers with every limb in range, and more limbs if they need them."""
        base = 1 << self._width
        limbs = list(values)
        place = 0
        while place < len(limbs) - 1 or np.abs(limbs[place]).max() > base:
            carry = limbs[place] >> self._width
            limbs[place] = limbs[place] & (base - 1)
            place += 1
            if place == len(limbs):
                limbs.append(carry)
            else:
                limbs[place] = limbs[place] + carry
        return np.stack(limbs)

    def raise_to(self, values: LongArray, others: LongArray) -> None:
        """Make each value the greater of itself and the other. The others are spoilt.

        Once the carries of a difference have come up to its top limb, the limbs below are not
        negative, and are worth less than one of the top. So the top has the sign.
        """
        others -= values
        top = others[0].copy()
        for limb in others[1:]:
            top >>= self._width
            top += limb
        top >>= 63  # all ones if the difference is negative, and else 0
        others &= ~top
        values += others
