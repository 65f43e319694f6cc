"""The digits of an integer in any base, and the period of a fraction's digits."""

import math

import gmpy2
from gmpy2 import mpz

from exactdice import limits
from exactdice.arith.text import integer_text

ALPHABET = "0123456789abcdefghijklmnopqrstuvwxyz"
_VALUES = bytes.maketrans(ALPHABET.encode(), bytes(range(len(ALPHABET))))


def digit_text(number: mpz, base: int, count: int) -> str:
    """Return the `count` digits of a number below base**count, as text."""
    if count == 0:
        return ""
    return integer_text(number, base).zfill(count)


def digit_values(number: mpz, base: int, count: int) -> bytes | list[int]:
    """Return the `count` digits of a number below base**count, in a base of any size."""
    if base <= len(ALPHABET):
        return digit_text(number, base, count).encode().translate(_VALUES)
    if count <= 1:
        return [int(number)] * count
    half = count // 2
    high, low = divmod(number, mpz(base) ** half)
    return [*digit_values(high, base, count - half), *digit_values(low, base, half)]


def preperiod(denominator: int, base: int) -> tuple[int, int]:
    """Return the places before the digits of 1/denominator repeat, and the factor that repeats.

    That factor is 1 when the expansion ends.

    >>> preperiod(28, 10)
    (2, 7)
    """
    places = 0
    rest = mpz(denominator)
    common = gmpy2.gcd(rest, base)
    while common != 1:
        rest, count = gmpy2.remove(rest, common)
        places += count
        common = gmpy2.gcd(rest, base)
    return places, int(rest)


def period(modulus: int, base: int, most: int = limits.PERIOD.most) -> int | None:
    """Return the least k >= 1 with base**k = 1 modulo a coprime modulus; None if above `most`.

    This is Shanks's baby-step giant-step method, in about 2 * sqrt(most) products.
    """
    stride = math.isqrt(min(most, modulus)) + 1
    seen: dict[int, int] = {}  # a residue can be long, so only its hash is kept
    one = mpz(1) % modulus
    power = one
    for k in range(stride):
        seen[hash(power)] = k
        power = power * base % modulus
        if power == one:
            return k + 1
    giant = power
    for reach in range(stride, most + stride, stride):
        if hash(power) in seen:
            length = reach - seen[hash(power)]
            if gmpy2.powmod(base, length, modulus) == one:
                if length > most:
                    return None
                return length
        power = power * giant % modulus
    return None
